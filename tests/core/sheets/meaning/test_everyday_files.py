"""What the reply says, and doesn't, of files as businesses keep them."""

from datetime import date

import pytest

from core.sheets.meaning import meaning_of
from core.sheets.operations import Output, Task, ask
from core.sheets.questions import Asked, Question, answer
from skills._operation import reply_of
from tests.support.tables import tables_of, write_csv


def lines(header, *rows):
    return "|".join([header, *(",".join(map(str, row)) for row in rows)])


ACCOUNTS = [
    ("Bank", "Asset", 900, 1200),
    ("Stock", "Asset", 300, 350),
    ("Deferred revenue", "Liability", -150, -100),
    ("Loan", "Liability", -400, -380),
    ("Shares", "Equity", -100, -100),
    ("Current year earnings", "Equity", -550, -970),
]
TRIAL = [
    ("Bank", "Asset", 700),
    ("Stock", "Asset", 55),
    ("Loan", "Liability", -300),
    ("Tax", "Liability", -20),
]
TRIAL += [
    ("Sales", "Revenue", -900),
    ("Fees", "Revenue", -45),
    ("Rent", "Expense", 400),
    ("Pay", "Expense", 90),
]
PARTS = [("Nut", 12.5, 4), ("Pin", 3.2, 0), ("Cam", 41, 0), ("Rod", 7.75, 0), ("Cog", 20, 3)]
STOCK = [
    (f"P{n}", 2 + n, 10 + 7 * n, (2 + n) * (10 + 7 * n), 900 * n, f"2025-0{n}-1{n}") for n in range(1, 7)
]
BILLS = [
    ("A1", "2025-02-01", 90, "Paid"),
    ("A2", "2025-02-09", 35, "Overdue"),
    ("A3", "2025-03-01", 70, "Open"),
]
BOUGHT = [
    (a, b, n, a * n, b * n, "Ash") for a, b, n in ((10, 9, 3), (21, 17, 2), (8, 7, 5), (33, 30, 4), (5, 4, 7))
]
VERSIONS = [(f"T-{n % 12}", n % 12 + 1, f"2025-01-{n + 1:02} 10:00") for n in range(14)]
REPORT = [("Income", "Sales", 900), ("Income", "Fees", 55), ("Income", "Total Income", 955)]
REPORT += [
    ("Less Costs", "Rent", 310),
    ("Less Costs", "Gross salary", 220),
    ("Less Costs", "Total Costs", 530),
]
REPORT += [("", "Net Profit", 425)]
MONTHS = "I,II,III,IV,V,VI,VII,VIII,IX,X,XI,XII"

CASES = {
    "an order's number in Vietnamese": (
        "Mã đơn hàng,Tên,Tổng tiền|121,An,800|95,Bo,1000|4021,An,350",
        "Tổng tiền 2,150",
        "4,237",
    ),
    "a first column of numbers in no known language": (
        "Zz,Yy,Xx|121,An,800.5|95,Bo,1000|4021,An,350",
        "Xx 2,150.50",
        "4,237",
    ),
    "Turkish letters": ("Ürün,Miktarı,Birim Fiyatı|Un,3,12.5|Tuz,2,4", "Value 45.50", "16.50"),
    "months in Roman numerals": (
        lines(f"Nazwa,{MONTHS}", ("A", *[100] * 12), ("B", *range(12))),
        "Total 1,266",
        "II 101",
    ),
    "a balance sheet by class, with days in its headers": (
        lines("account,type,jan_31_2026,feb_28_2026", *ACCOUNTS),
        "Feb 2026: Assets 1,550 · Liabilities 480 · Equity 1,070",
        "Revenue",
    ),
    "a trial balance by class that is out": (
        lines("Account,Class,Closing balance", *TRIAL),
        "Income 945 less expenses 490 is a profit of 455.",
        "Assets",
    ),
    "age bands with underscores": (
        "client,ca_annuel,encours_total,dont_non_echu,dont_0_30j,dont_30_60j,dont_plus_90j"
        "|Ash,9000,700,500,120,50,30|Elm,4000,310,200,60,40,10",
        "310 is overdue",
        "13,000",
    ),
    "stock valued beside a year's sales": (
        lines("Item,Unit cost,Stock qty,Stock value,Sales 12m,Moved on", *STOCK),
        "Stock value 1,261",
        "rose",
    ),
    "a cost where there is no stock": (lines("Item,Cost,Stock", *PARTS), "Value 110", "84.45"),
    "a reorder quantity": ("Item,Stock,Reorder qty|Nut,4,50|Pin,90,20", "Stock 94", "below"),
    "invoices with a status": (
        lines("Invoice,Due date,Amount,Status", *BILLS),
        "Amount 195 · Owed 105 · Paid 90",
        "?",
    ),
    "a price paid beside a list price": (
        lines("Original price,Paid price,Qty,Original total,Paid total,Supplier", *BOUGHT),
        "Paid total 244",
        "Unpaid",
    ),
    "a way of paying": ("Factura,Total,Forma de pago|F1,90,1|F2,45,2|F3,60,1", "Total 195", "Unpaid"),
    "orders that are all paid": (
        "Order,Status,Total,Outstanding balance|a,paid,220,220|b,paid,415,415|c,paid,180,0",
        "Total 815 · Outstanding",
        "Unpaid",
    ),
    "hours with a status": (
        "Task,Hours,Status|Plan,8,Draft|Test,6.5,Approved|Plan,2,Draft",
        "Hours 16.50",
        "Draft 2",
    ),
    "revenue beside its total cost": (
        "Month,Revenue ($),Ads cost ($),Total expense ($),Expense type"
        "|Jan,500,70,900,Fixed|Feb,800,90,950,Other",
        "Total expense ($) 1,850 · Profit -550",
        "Other",
    ),
    "revenue beside advertising": ("Campaign,Spend,Revenue|A,70,900|B,45,650", "Spend 115", "Margin"),
    "thousands as k": ("Client,Amount|A,1200|B,44k|C,350|D,80", "Amount 45,630", "not readable"),
    "entries sent again as they changed": (
        lines("Entry ID,Hours,Updated", *VERSIONS),
        "2 repeats",
        "No blanks or",
    ),
    "a leader with two spellings": ("Brand,Amount|Ita,90|Soya,60|SoyA,50|Oat,5", "look alike", "Ita"),
    "two states": (
        lines("Region,Amount", *[("Brasil - BA", n) for n in range(9)], ("Brasil - AM", 4)),
        "Amount 40",
        "alike",
    ),
    "a statement whose typed lines don't add up": (
        "Line,Amount|Sales revenue,2439|Cost of goods sold,1188|Gross margin,951|Payroll,964"
        "|Net income before taxes,287|Income tax,72|Net income,215",
        "Net income 215",
        "?",
    ),
    "a mark after the last header": (
        "Date,Text,Amount|2025-01-02,Tea,9.5|2025-01-03,Bus,8|2025-01-04,Paid,100,CR",
        "17.50",
        "More cells",
    ),
    "rows that are all alike": (
        lines("Item,Price,Weight", *((name, 5, 1.234) for name in "abcdef")),
        "Weight",
        "Left out",
    ),
    "tax that was paid": ("Supplier,Total,Tax paid|Ash,900,12|Elm,450,0|Oak,75,3", "Total 1,425", "Unpaid"),
    "the amount again in cents": (
        "Payer,Amount,Value in cents|A,25.51,2551|B,47.57,4757|C,3.1,310",
        "Amount 76.18",
        "7,618",
    ),
    "payments that failed": (
        "Amount,Fee,Net,Status|100,3.2,96.8,settled|250,7.5,242.5,failed"
        "|80,2.6,77.4,settled|45,1.7,43.3,settled",
        "Gross 225 · Fees 7.50 · Net 217.50",
        "475",
    ),
    "a report set out as a list": (
        lines(
            "Section,Label,Period,Amount",
            *(
                (section, label, day, size * times)
                for section, label, size in REPORT
                for day, times in (("2025-01-31", 1), ("2025-02-28", 2))
            ),
        ),
        "Costs 1,590 · Income 2,865 · Net 1,275",
        "5,730",
    ),
    "stock at its cost per unit, with the day it came": (
        "Item,Stock,Unit,Cost per unit,Received"
        "|Rice,20,kg,3,2025-01-04|Oil,4,L,11,2025-02-01|Rice,5,kg,3,2025-03-09",
        "Value 119",
        "mixed",
    ),
    "a balance that its status contradicts": (
        "Invoice,Amount,Status,Outstanding|A,90,Unpaid,0|B,45,Overdue,0|C,70,Paid,0|D,15,Unpaid,0",
        "Amount 220",
        "Outstanding 0",
    ),
    "a tax and a credit beside the sales": (
        "Date,Product sales,Product sales tax,Shipping credits"
        "|2025-01-02,900,61,0|2025-01-03,450,0,5|2025-01-04,75,6,0",
        "Product sales 1,425",
        "Net",
    ),
    "credit notes among revenue and costs": (
        "Month,Category,Amount|2025-01-01,Revenue,900|2025-01-01,Revenue,-5|2025-01-01,Direct Cost,400"
        "|2025-02-01,Direct Cost,-3|2025-02-01,Indirect Cost,120|2025-02-01,Revenue,80",
        "Revenue 975 · Costs 517 · Net 458",
        "1,492",
    ),
    "a general ledger with one column": (
        lines(
            "Entry,Date,Account,Amount",
            *((n, "2025-01-02", f"A {n}", (-1) ** bool(n % 3) * (9 + n)) for n in range(12)),
        ),
        "Amount -66",
        "Money",
    ),
    "refunds as a kind of expense": (
        "Expense type,Amount|Ads,90|Refunds,45|Ads,70",
        "Amount 205",
        "the rest",
    ),
    "inventory among a firm's assets": (
        "Year,Inventory,Total assets,Total liabilities,Equity|2023,41,900,500,400|2024,45,970,530,440",
        "2024: Total assets 970 · Total liabilities 530 · Equity 440",
        "Inventory fell",
    ),
    "a fee under the subtotal": (
        "Item,Qty,Unit cost,Total|Tech,1,4000,4000|Traps,100,41,4100|Lures,52,3.75,195"
        "|,,SUBTOTAL,8295|Fee,,,1244.25|,,TOTAL,9539.25",
        "TOTAL (row 7) 9,539.25",
        "17,834",
    ),
    "cancelled orders": (
        "Order,Status,Total|a,Delivered,90|b,Cancelled,45|c,Accepted,70",
        "Without Cancelled: Total 160",
        "Owed",
    ),
    "a rate that converts": (
        "Betrag,Zz,Betrag CHF|18,1,18|80,1.08,86.4|428,1.05,449.4|9.5,1.1,10.45|61,0.98,59.78",
        "Betrag CHF 624.03",
        "Zz 5",
    ),
    "a threshold beside the quantity": (
        "Produit,Quantité,Unité,Seuil|Riz,0.8,kg,2|Thé,8,kg,2.5|Pain,3,pièce,1",
        "Riz is below its seuil",
        "kg kg",
    ),
    "sales in the name of a small cost centre": (
        "Centre,Amount|Rent,900|Utilities,400|Rent,950|Packaging for sales,20|Utilities,380",
        "Amount 2,650",
        "?",
    ),
    "a month's book with late entries": (
        lines(
            "Date,Amount",
            ("2024-09-01", 5),
            ("2024-09-30", 9),
            *((f"2024-10-{n:02}", n) for n in range(1, 32)),
        ),
        "Amount 510",
        "rose",
    ),
    "years that end in March": (
        "Line,Mar 22,Mar 21,Mar 20|Sales,204,157,140|Costs,166,130,121|Net profit,38,27,19",
        "Sales 204",
        "Nothing is recorded",
    ),
    "pay beside weekly hours": (
        "Name,2025-01-01,2025-01-08,Pay,Bonus,Total pay"
        "|A,41,39,651,67,718|B,42,41,420,17,437|C,30,35,300,5,305",
        "Total pay 1,460",
        "228",
    ),
    "a payment that was reversed": (
        "Date,Amount,Debit/Credit,Status,|2025-01-02,90,Debit,SETTLED, |2025-01-03,45,Credit,REVERSED"
        "|2025-01-04,70,Credit,SETTLED",
        "Debits 90 · Credits 70",
        "More cells",
    ),
    "parts of an hour at a rate": (
        "Person,Hours,Hourly rate,Total pay|A,0.5,21.5,10.75|B,0.25,22,5.5|C,0.75,24,18|D,0.5,30,15",
        "Total pay 49.25",
        "97.50",
    ),
    "a few old cases before the log begins": (
        lines(
            "Date,Hours",
            ("2024-12-01", 1),
            *((f"2025-0{m}-{d:02}", d) for m in (1, 2, 3) for d in range(1, 29)),
        ),
        "Hours 1,219",
        "Dec 2024",
    ),
    "several days of one month across": (
        "Shop,3 Jan 2025,10 Jan 2025,17 Jan 2025,7 Feb 2025|A,11,20,35,47|B,5,61,7,80",
        "Total 266",
        "143",
    ),
    "year ends in figures": (
        "Shop,12/31/2022,12/31/2021,12/31/2020|A,11,20,35|B,5,61,7",
        "2022: Total 16",
        "12 31",
    ),
    "months by number, with a budget for those to come": (
        "Month,Budget,Actual|1,100,90|2,120,135|3,110,95|4,400,0|5,450,0",
        "came in 10 (3%) under the budget of 330",
        "1,180",
    ),
    "tickets with a number among their fields": (
        "Summary,Issue key,Status,Priority,Zz|Fix the rate,A-1,Open,High,6400|Stock count 5%,A-2,Done,Low,21",
        "Done 1",
        "6,400",
    ),
    "spare rows that repeat": (
        "Date,Tax rate,Total|2025-01-02,21,90|2025-01-09,10,45|,21,0|,21,0",
        "Total 135",
        "⚠ Row",
    ),
    "a part that was bought twice": (
        lines("Item,Part no,Cost", *((f"Part {n}", f"P-{n % 24}", 3.5 + n) for n in range(25))),
        "Cost 387.50",
        "unique",
    ),
    "low stock in another unit": (
        "Item,Quantity,Unit,Reorder level|Rice,20,kg,3|Salt,0,kg,0|Flour,0,kg,0|Oil,1,L,4",
        "Oil is below its reorder level.\n• 2 of 4 items are out of stock.",
        "?",
    ),
    "metrics down the rows": (
        lines(
            "Year,Metric,Value",
            *(
                (year, name, size + year % 10)
                for year in (2024, 2025)
                for name, size in (("Revenue", 900), ("Profit before tax", 310), ("Net income", 220))
            ),
        ),
        "Revenue 905 · Net income 225 · Profit before tax 315",
        "Costs",
    ),
    "cash flows down the rows": (
        "Year,Metric,Value|2024,Operating,90|2024,Financing,-45|2025,Operating,97|2025,Financing,-41",
        "Operating 97 · Financing -41",
        "56",
    ),
    "metrics whose values have a unit": (
        "Year,Metric,Value (INR Cr.)|2024,Revenue,900|2024,Net income,200"
        "|2025,Revenue,950|2025,Net income,230",
        "Revenue 950 · Net income 230",
        "1,180",
    ),
    "goods whose names look like metrics": (
        "Item,Qty,Unit price|Price labels,3,900|Stock cards,2,450|Paper,1,75|Price labels,1,900",
        "Value 4,575",
        "different kinds",
    ),
    "accounts whose names look like sides": (
        "Account,Debit,Credit|Rent expense,700,0|Sales revenue,0,900|Bank,200,0"
        "|Rent expense,100,0|Bank,0,100",
        "Rent expense",
        "?",
    ),
    "an amount that counts goods": (
        "Invoice,Amount,Unit price,Status|A,3,900,Complete|B,2,450,Open|C,1,75,Complete",
        "Value 3,675 · Amount 6",
        "Owed",
    ),
    "a volume beside a cost": (
        "Item,Volume amount,Expense cost|Milk,1000,3.5|Rice,500,2.25",
        "Expense cost 5.75 ·",
        "?",
    ),
    "kinds of buying and selling": (
        "Type,Total amount|BUY - MARKET,90|SELL - LIMIT,45|BUY - MARKET,70|CUSTODY FEE,-1",
        "BUY - MARKET 160 · SELL - LIMIT 45",
        "204",
    ),
    "numbers that start with a currency's code": (
        "Request,Status|INR26020061,Open|INR26020079,Done|INR26020080,Done",
        "Done 2",
        "78",
    ),
    "revenue above its parts": (
        "Line,2023,2024|Revenue,115904,120854|Sales revenue,114986,119405|Other revenue,918,1449"
        "|Cost of revenue,86544,89485|Gross profit,29360,31369|Expenses,24085,25204|Net income,5275,6165",
        "Revenue 120,854",
        "240",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_reply(reply, case):
    text, said, unsaid = CASES[case]
    told = reply(text)
    assert said in told and unsaid not in told, told


@pytest.mark.parametrize(("name", "summed"), [("car_sales", True), ("sales_prices", False), ("cars", False)])
def test_prices_add_up_in_a_list_of_sales(tmp_path, name, summed):
    path = write_csv(tmp_path / f"{name}.csv", [["Model", "Price"], ["Ka", 900], ["Up", 450], ["Ka", 750]])
    assert meaning_of(tables_of(tmp_path, path)).lead[0].adds_up == summed


def test_a_balance_sheet_is_never_added_over_its_dates(table):
    meaning = meaning_of(table(lines("account,type,jan_31_2026,feb_28_2026", *ACCOUNTS)))
    totals = answer(meaning, Question((Asked(meaning.usual[0]),))).overall
    assert sorted(group.values[0] for group in totals.values()) == [-1070, -480, 1550]


SIDES = [
    (f"2025-0{month}-28", side, size * month)
    for month in (1, 2)
    for side, size in (("Income", 90), ("Expense", 40))
]
OFFERED = {
    "a change by the column of sides": (
        lines("Date,Kind,Amount", *SIDES),
        "/pivot change in Amount by Kind",
        "180",
    ),
    "low stock with no word for stock": (
        CASES["a threshold beside the quantity"][0],
        "/filter low stock",
        "Riz",
    ),
    "a few months far apart": ("Date,Amount|2019-01-05,7|2025-03-09,9", "/chart Amount by month", "16"),
    "months with no year": (
        "Line,Mar Planned,Mar Actual,Apr Planned,Apr Actual|A,11,20,35,47|B,5,61,7,80",
        "/pivot Actual by month",
        "127",
    ),
}


@pytest.mark.parametrize("case", OFFERED)
def test_what_the_reply_offers_next_is_answered(tmp_path, table, case):
    text, command, said = OFFERED[case]
    outcome = ask(Task(table(text), command, Output(tmp_path.joinpath), 1, date(2025, 6, 1)))
    assert said in reply_of(outcome).text
