"""Each special reading needs evidence, and gives way to the plain one without it."""

import pytest

from core.sheets.meaning import meaning_of, work_out


def dated(header, *rows):
    return "|".join([f"Date,{header}", *(f"2025-06-{day:02},{row}" for day, row in enumerate(rows, 2))])


LEDGERS = {
    "signs": (dated("Text,Amount", "a,-40", "b,900", "c,-55"), "Money out 95 · Money in 900 · Net 805"),
    "signs and marks": (
        dated("Type,Amount", "DEBIT,-40", "CREDIT,900", "DEBIT,-55"),
        "Money out 95 · Money in 900 · Net 805",
    ),
    "initials spelt out in the header": (
        dated("Sum,D/K", "40,D", "900,K", "55,D"),
        "Debits 95 · Credits 900",
    ),
    "initials with no header": (dated("Umsatz,", "40,S", "900,H", "55,S"), "Debits 95 · Credits 900"),
    "only credits marked": (
        dated("Text,Amount,Ind", "a,40,", "b,400,CR", "c,55,"),
        "Debits 95 · Credits 400",
    ),
    "marks in no known language, settled by the balance": (
        dated("Lak,Vorn,Tesh", "41,ux,959", "900,iv,1859", "55,ux,1804", "12,ux,1792", "30,iv,1822"),
        "Money out 108 · Money in 930 · Net 822",
    ),
    "two unknown columns, settled by the balance": (
        dated("Iv,Ux,Tesh", ",41,959", "900,,1859", ",55,1804", ",12,1792", "30,,1822"),
        "Ux 108 · Iv 930 · Net 822",
    ),
    "a debit column that is negative": (dated("Soll,Haben", "-40,", ",900", "-55,"), "Soll 95 · Haben 900"),
    "a third value that is neither": (
        dated("收/支,金额", "支出,25", "收入,300", "/,4000", "支出,60"),
        "支出 85 · 收入 300 · Net 215",
    ),
    "only one side, beside rows that are neither": (
        dated("收/支,金额", "支出,25", "不计收支,4000", "支出,60"),
        "Money out 85",
    ),
    "a card whose refunds and payments outnumber its charges": (
        dated("Text,Amount", "Shop,118", "Refund,-64", "Autopay,-200"),
        "Charges 118 · Payments and credits 264",
    ),
    "a card": (
        dated("Text,Amount", "Shop,18", "Bar,64", "Payment thank you,-200", "Shoes,120"),
        "Charges 202 · Payments and credits 200",
    ),
    "a converted amount beside the original": (
        dated("Amount,Currency,Charged", "-10,EUR,-900", "-300,RUB,-300", "-15,EUR,-1350"),
        "Money out RUB 2,550",
    ),
}
PLAIN = {
    "debit and credit as kinds of card": (
        dated("Amount,Card Funding", "20,debit", "35,credit", "45,debit"),
        "Amount 100",
    ),
    "initials that are grades": (dated("Amount,Grade", "20,D", "35,C", "45,D"), "Amount 100"),
    "both signs, with nothing to say which is spending": (
        dated("Text,Amount", "a,100", "b,250", "c,-120", "d,70"),
        "Amount 300 · of which positive 420 · negative -120",
    ),
    "a unit that is a department": (
        "Unit,Posts FTE|Operations,4|Finance,6.5|Operations,3",
        "Posts FTE 13.50",
    ),
    "numbers under a header that says date": (
        "Supplier,Payment Date,Net|a,383,9.5|b,149,94|c,597,20",
        "Net 123.50",
    ),
    "a cost of one thing is no cost of sales": (
        "Shop,Sales,Advertising cost|a,900,40|b,750,95",
        "Sales 1,650 · Advertising cost 135",
    ),
    "unknown headers that multiply": (
        "Nom,Ib,Ob,Zub|a,2,10.5,21|b,3,4.25,12.75|c,5,8,40",
        "Zub 73.75 · Ib 10",
    ),
    "a total beside its twin in the base currency": (
        "Customer,Total,BCTotal|a,100,100|b,2290,5170|c,350,350",
        "BCTotal 5,620\n",
    ),
    "the original currency, which is not the amount's": (
        "Shop,Amount,Original currency,Original sum|a,81.5,CZK,2112|b,25.8,EUR,26.5|c,77.9,CZK,2025",
        "Amount 185.20",
    ),
    "hours in a column for each person": (
        dated("Gino,Liam,Nik", "2h,3h,1h", "4h,1h,2h"),
        "Hours 13 · Gino 6 h · Liam 4 h · Nik 3 h",
    ),
    "text that happens to end in Total": (
        "Subject,Hours|Login,4|Report,7|Wrong subtotal,0.5|Export,3",
        "Hours 14.50",
    ),
    "small numbers that follow from one another by chance": (
        "Subject,First,Missed,Second,Late|a,7,2,8,1|b,6,4,6,2|c,9,1,7,3|d,5,2,9,1",
        "Second 30",
    ),
    "things that each have a year": ("Car,Year,Value|a,2015,9000|b,2017,14000|c,2017,12500", "Value 35,500"),
    "a budget that is the only money": ("Task,Hours,Rate,Budget|a,5,50,250|b,20,60,1200", "Budget 1,450"),
}
OWNERS = {
    "what is owed": (
        "Invoice,Customer,Total,Amount Due|I1,a,9000,0|I2,b,3000,3000|I3,c,1000,400",
        "Amount Due 3,400 · Total 13,000",
    ),
    "what is owed, with credit notes and dates": (
        dated("Customer,Original,Outstanding value", "a,1000,400", "b,-600,-100", "a,900,900", "b,-250,-80"),
        "Outstanding value 1,120",
    ),
    "what is not yet paid": ("Invoice,Total,Paid|I1,900,900|I2,300,100|I3,150,0", "Unpaid 350"),
    "pay, and not the yearly salary on each run": (
        "Name,Pay Date,Annual Salary,Gross Pay,Net Pay|Ann,2026-09-28,60000,5000,4000|"
        "Bob,2026-09-28,48000,4000,3200|Ann,2026-10-28,60000,5000,4000|Bob,2026-10-28,48000,4000,3200",
        "Gross Pay 18,000 · Net Pay 14,400",
    ),
    "a processor's gross, refunds, fees and net": (
        "Type,Amount,Fee,Net|charge,1000,30,970|charge,500,15,485|refund,-100,0,-100|payout,-1355,0,-1355",
        "Gross 1,500 · Refunds 100 · Fees 45 · Net before payouts 1,355 · Paid out 1,355",
    ),
    "tickets by status": (
        "Clave,Estado,Votos|H-1,Resuelta,0|H-2,Abierta,1|H-3,Abierta,0",
        "Abierta 2 · Resuelta 1",
    ),
    "closing stock": (
        "Item,Opening,In,Out,Closing|a,10,5,3,12|b,40,20,35,25|c,7,30,2,35",
        "Closing 72",
    ),
    "a balance sheet": (
        "Account,Total|Assets,|Cash,6120|Stock,3410|Total assets,9530|Liabilities,|Loan,1800|Tax,479|"
        "Total liabilities,2279|Equity,|Capital,6311|Net Income,940|Total equity,7251",
        "Total assets 9,530 · Total liabilities 2,279 · Total equity 7,251",
    ),
    "this month, and not its sum with the month beside it": (
        "Account,Nov 2026,Oct 2026|Sales,820,760|Rent,55,50|Wages,365,350|Net profit,400,360",
        "Nov 2026: Sales 820 · Costs 420 · Net profit 400",
    ),
    "a printed result that its lines fall just short of": (
        "Line,Amount|Revenue,28970000|Cost of sales,15310500|Rent,5376620|Net profit,8267864",
        "Revenue 29M · Net profit 8.27M",
    ),
    "a firm's lines, month by month": (
        "Month,Category,Budget,Actual|Oct-25,Revenue,120,126|Oct-25,COGS,50,54|Oct-25,Payroll,30,37|"
        "Nov-25,Revenue,125,131|Nov-25,COGS,52,55|Nov-25,Payroll,30,38",
        "Revenue 257 · Costs 184 · Net 73",
    ),
    "one of several columns, by name": (
        "Line,Leeds,York|Revenue,910,1020|Rent,130,130|Salaries,415,425|Net profit,365,465",
        "Leeds: Revenue 910 · Costs 545 · Net profit 365",
    ),
    "prices and quantities in one grid": (
        "Item,Line,Jan,Feb|a,Price,900,950|a,Units sold,4,6|b,Price,310,300|b,Units sold,9,7",
        "Value 14,190",
    ),
}
CASES = LEDGERS | PLAIN | OWNERS


@pytest.mark.parametrize("name", CASES)
def test_the_headline(reply, name):
    text, headline = CASES[name]
    assert reply(text).startswith(headline)


def test_nothing_is_a_cost_because_it_is_not_revenue(reply):
    text = reply(dated("Category,Amount", "Income,900", "Expenses,40", "Savings,300", "Zorb,55"))
    assert text.startswith("Amount Income 900 · Savings 300") and "Net" not in text
    assert "? Category has both money in and money out" in text


def test_costs_over_budget_are_named_before_income_that_is_ahead(reply):
    text = reply(
        "Line,Actual,Budget|Income,,|Sales,145,160|Services,21,20|Total "
        "Income,166,180|Expenses,,|Payroll,108,100|"
        "Rent,10,10|Ads,16,8|Total Expenses,134,118|Net Income,32,62"
    )
    assert "Costs most over: Ads and Payroll (+8 each)" in text and "over: Services" not in text


def test_a_sum_that_differs_from_the_files_total_is_not_the_headline(reply):
    text = reply("Item,Amount|a,1210|b,3420|c,555|d,710|Total,5795")
    assert text.startswith("Amount (the file's own total) 5,795") and "5,895" in text


def test_a_column_that_explains_a_broken_sum_spares_the_warning(reply):
    rows = [f"p{n},{n + 2},{10 + n},{(n + 2) * (10 + n)},0" for n in range(12)]
    assert "fails" not in reply("|".join(["Item,Qty,Price,Total,Discount", *rows, "q,4,25,90,10"]))
    assert "Qty × Price = Total fails on 1 row" in reply(
        "|".join(["Item,Qty,Price,Total,Discount", *rows, "q,4,25,90,0"])
    )


def test_rows_in_another_order_are_no_gap_in_the_balance(reply):
    amounts = [-7 * n - 3 for n in range(40)]
    rows = [f"2025-06-{n // 2 + 1:02},{a},{9000 + sum(amounts[: n + 1])}" for n, a in enumerate(amounts)]
    rows[10], rows[11] = rows[11], rows[10]
    text = reply("|".join(["Date,Amount,Balance", *rows]))
    assert "Balance closed at 3,420" in text and "doesn't follow" not in text


@pytest.mark.parametrize("name", CASES)
def test_the_cached_meaning_is_the_one_that_was_worked_out(table, name):
    tables = table(CASES[name][0])
    assert tables.stored_meaning(tables.main)
    assert meaning_of(tables) == work_out(tables, tables.main, {})
