"""What the reply says, and doesn't, of files as businesses keep them."""

import pytest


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
MONTHS = "I,II,III,IV,V,VI,VII,VIII,IX,X,XI,XII"

CASES = {
    "an order's number in Vietnamese": ("Mã đơn hàng,Tên,Tổng tiền|121,An,800|95,Bo,1000|4021,An,350", "Tổng tiền 2,150", "4,237"),
    "a first column of numbers in no known language": ("Zz,Yy,Xx|121,An,800.5|95,Bo,1000|4021,An,350", "Xx 2,150.50", "4,237"),
    "Turkish letters": ("Ürün,Miktarı,Birim Fiyatı|Un,3,12.5|Tuz,2,4", "Value 45.50", "16.50"),
    "months in Roman numerals": (lines(f"Nazwa,{MONTHS}", ("A", *[100] * 12), ("B", *range(12))), "Total 1,266", "II 101"),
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
        "Amount 195 · Unpaid 105 · Paid 90",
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
    "hours with a status": ("Task,Hours,Status|Plan,8,Draft|Test,6.5,Approved|Plan,2,Draft", "Hours 16.50", "Draft 2"),
    "revenue beside its total cost": (
        "Month,Revenue ($),Ads cost ($),Total expense ($),Expense type|Jan,500,70,900,Fixed|Feb,800,90,950,Other",
        "Total expense ($) 1,850 · Profit -550",
        "Other",
    ),
    "revenue beside advertising": ("Campaign,Spend,Revenue|A,70,900|B,45,650", "Spend 115", "Margin"),
    "thousands as k": ("Client,Amount|A,1200|B,44k|C,350|D,80", "Amount 45,630", "not readable"),
    "entries sent again as they changed": (lines("Entry ID,Hours,Updated", *VERSIONS), "2 repeats", "No blanks or"),
    "a leader with two spellings": ("Brand,Amount|Ita,90|Soya,60|SoyA,50|Oat,5", "look alike", "Ita"),
    "two states": (lines("Region,Amount", *[("Brasil - BA", n) for n in range(9)], ("Brasil - AM", 4)), "Amount 40", "alike"),
    "a statement whose typed lines don't add up": (
        "Line,Amount|Sales revenue,2439|Cost of goods sold,1188|Gross margin,951|Payroll,964"
        "|Net income before taxes,287|Income tax,72|Net income,215",
        "Net income 215",
        "?",
    ),
    "a mark after the last header": ("Date,Text,Amount|2025-01-02,Tea,9.5|2025-01-03,Bus,8|2025-01-04,Paid,100,CR", "17.50", "More cells"),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_the_reply(reply, case):
    text, said, unsaid = CASES[case]
    told = reply(text)
    assert said in told and unsaid not in told, told
