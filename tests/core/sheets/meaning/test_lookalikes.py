"""Tables that look like one kind and are another."""

import pytest

BEFORE = "2025-03-01,130.44,223.77|2025-03-04,354.21,-200.15|2025-03-09,154.06,-2.2|2025-03-12,151.86,-40.5"
DAYS = "2025-03-01,2100,4000,1900,1900|2025-03-02,3050,2000,-1050,850|2025-03-03,610,1700,1090,1940"
YEAR_ENDS = "|".join(
    f"{2 * n + k},{firm},{2021 + n}-12-31,{(k + 1) * 900 + n * 70},{410 + n * 13}"
    for n in range(3)
    for k, firm in enumerate(("Acme", "Bolt"))
)
STOCK_BY_DAY = "|".join(
    f"2025-01-0{day},{name},{size + 5 * day},{8 + day * day},{3 + day * day},{size + 5 + 5 * day}"
    for day in (1, 2, 3)
    for name, size in (("Nut", 100), ("Bolt", 117))
)
VALUATIONS = "|".join(
    f"2025-0{month}-01,{name},{size + 68 * month}"
    for month in range(1, 6)
    for name, size in (("Current", 2000), ("Pension", 41000))
)
PAIRS = "Product,Measure,Jan,Feb|Fan,Price,5,6|,Units sold,10,20|TV,Price,100,90|,Units sold,2,3"


@pytest.mark.parametrize(
    ("text", "headline"),
    [
        (f"Date,Balance,Amount|{BEFORE}", "Money out 242.85 · Money in 223.77"),
        (f"Day,Costs,Sold,Result,So far|{DAYS}|2025-03-04,75,900,825,2765", "Sold 8,600 · Result 2,765"),
        (
            "2025-01-03,Shop,-23.5,976.5|2025-01-04,Pay,2000,2976.5|2025-01-05,Rent,-801.2,2175.3",
            "Money out 824.70",
        ),
        (
            "Date,Amount,Balance|2025-03-09,2.83,1719|2025-01-08,1394,682|2025-05-14,-617.6,52",
            "Money out 617.60",
        ),
        ("Ref,Amount due,Status|a,120,Paid|b,75,Open|c,31,Open|d,9,Cancelled", "Unpaid 106 · Paid 120"),
        (f",Firm,Date,Total assets,Equity|{YEAR_ENDS}", "2023: Total assets 2,980"),
        ("Product,Cost,Price,Margin|Nut,2,3,1|Bolt,4,6.5,2.5|Gear,10,15,5|Cog,7,9,2", "Average"),
        ("Account,Amount|Sales,9000|Rent,1200|Salaries,3100", "Sales 9,000 · Costs 4,300"),
        ("Team,Amount|Sales,9000|Marketing,1200|Payroll,3100", "Amount 13,300"),
        (PAIRS, "Value 640"),
        ("Line,Mon,Tue,Wed|Sales,410,520,330|Orders,45,80,21", "Sales 1,260 · Orders 146"),
        (f"Date,Account,Value|{VALUATIONS}", "May 2025: Value 43,680"),
        ("Order,Item,Discount,Sale price|7,a,5,120|9,b,0,75|12,a,3,31", "Sale price 226"),
        ("Line,Jan,Feb|Units sold,120,150|Revenue,5000,6200", "Feb: Units sold 150 · Revenue 6,200"),
        (
            "Rep,Type,Amount|a,Target,50|a,Achieved,41|b,Target,70|b,Achieved,93",
            "Amount Achieved 134 · Target 120",
        ),
        (f"Date,Product,Opening,In,Out,Closing|{STOCK_BY_DAY}", "3 Jan 2025: Closing 257"),
        ("Line,Jan,Feb|Salary,3000,3000|Rent,900,900|Gym,45,40", "Salary 6,000 · Rent 1,800"),
        ("Name,Ann,Bo,Cy|Salary,4500,3900,3300|Age,41,22,57", "Salary 4,500 · Age 41"),
        ("Input,Value|Loan,250000|Interest,0.045|Instalment,1266.71", "Loan 250,000 · Interest"),
        ("Line,Jan,Feb|Leads,120,150|Billed,5000,6200|Churn,0.02,0.03", "Feb: Leads 150 · Billed 6,200"),
        (
            "Who,Part,Amount|a,Basic,2000|a,Tax,410|a,Net pay,1700|b,Basic,900|b,Tax,77|b,Net pay,950",
            "Basic 2,900",
        ),
        ("Item,Amount|Cash,5000|Accounts receivable,2300|Accounts payable,1810", "Cash 5,000"),
        (
            "Date,Type,Total|2025-01-02,Buy,700|2025-01-05,Sell,310|2025-01-09,Buy,45",
            "Total Buy 745 · Sell 310",
        ),
        (
            "Item,Amount,Paid how|Rent,900,Monthly|Car,600,Yearly|Phone,30,Monthly",
            "Amount Monthly 930 · Yearly 600",
        ),
        ("Team,Scenario,Amount|IT,Low,100|IT,High,130|HR,Low,40|HR,High,55", "Amount High 185 · Low 140"),
        (
            "Pupil,Fee,Paid 1,Paid 2,Balance|a,900,300,150,450|b,700,110,200,390|c,500,90,80,330",
            "Balance 1,170 · Fee",
        ),
        (
            "Line,Jan,Feb|Opening cash,1000,1200|Receipts,900,700|Wages,700,750|Closing cash,1200,1150",
            "Receipts 1,600",
        ),
        (f"Who,{','.join(map(str, range(1, 31)))}|a{',8,4' * 15}|b{',6,7' * 15}", "All days 375"),
        (
            "Item,Qty,Unit price,Unit cost,Outlay|a,2,10,6.5,13|b,3,20,11,33|c,5,8,3.2,16|d,4,9,7,28",
            "Value 156",
        ),
        ("Item,Expense,Closing|a,0,14708.55|b,0.01,3384.7|c,0,912.4", "Closing 19,005.65"),
    ],
)
def test_the_headline(reply, text, headline):
    assert reply(text).startswith(headline)


def test_a_balance_shown_before_each_entry_closes_after_the_last(reply):
    assert "Balance closed at 111.36" in reply(f"Date,Balance,Amount|{BEFORE}")


@pytest.mark.parametrize(("earned", "spent"), [("Sales", "Rent"), ("Salary", "Groceries")])
def test_accounts_of_both_sides_stay_apart(reply, earned, spent):
    rows = f"2025-01-03,{earned},5000|2025-01-05,{spent},1200|2025-01-09,{earned},700"
    assert reply(f"Date,Account,Amount|{rows}").startswith(f"Amount {earned} 5,700 · {spent} 1,200")


def test_sizes_are_labels(table):
    sizes = [f"{n}cm" for n in range(14, 44)] + ["24-28", "1.2 pot", "No 3"]
    tables = table("Size,Amount|" + "|".join(f"{size},10" for size in sizes))
    assert tables.main.columns[0].type == "text" and not tables.main.notes
