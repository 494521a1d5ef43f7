"""Tables whose own figures, and no word in them, show what may be added up."""

from datetime import date

import pytest

from core.sheets.findings import analyse, summarise
from core.sheets.meaning import meaning_of
from core.sheets.operations import Output, Task, ask
from core.sheets.questions import Asked, Question, answer
from skills._operation import reply_of
from tests.core.sheets.meaning.test_everyday_files import lines
from tests.support.tables import tables_of, write_csv

QUARTERS = ("03-31", "06-30", "09-30", "12-31")
PRICES = (3.5, 12, 48.25, 7, 120, 19.9, 2600, 33, 5.25, 74)
SHEET = {"Total Assets": 900, "Current Assets": 600, "Fixed Assets": 300, "Total Liabilities": 250}


def quarterly(*shares):
    rows = (
        (f"{year}-{end}", size * share)
        for year, size in ((2022, 1030), (2023, 1110), (2024, 1270))
        for end, share in zip(QUARTERS, shares, strict=True)
    )
    return lines("Date,Revenue", *rows)


def cash_plan(sign):
    return lines(
        "Line,Jan,Feb,Mar",
        ("Opening balance", 500, 815, 1020),
        ("Alpha", 700, 650, 720),
        ("Beta", 45, 0, 30),
        ("Gamma", *(sign * n for n in (310, 325, 415))),
        ("Delta", *(sign * n for n in (120, 120, 135))),
        ("Closing balance", 815, 1020, 1220),
    )


CASES = {
    "figures for the year to date": (quarterly(1, 2, 3, 4), "Dec 2024: Revenue 5,080", "34,100"),
    "a business that is busiest at the year's end": (quarterly(10, 11, 12, 40), "Revenue 248,930", "to date"),
    "a business that grows through each year": (quarterly(100, 110, 121, 135), "1,589,060", "to date"),
    "a business with strong seasons": (quarterly(41, 58, 72, 115), "Revenue 975,260", "to date"),
    "people rolled forward": (
        "Movement,Headcount|Opening balance,120|Hires,14|Transfers,3|Leavers,9|Closing balance,128",
        "Headcount out 9 · Headcount in 17",
        "Money",
    ),
    "a debt carried forward for each tenant": (
        "Invoice,Tenant,Amount,Outstanding|A1,Ash,110,110|A2,Ash,235,345|A3,Ash,70,415|,,,115|A4,Ash,42,157|"
        "B1,Birch,900,900|,,,300|,,,50|C1,Cedar,61,61",
        "Outstanding 268",
        "Outstanding 61",
    ),
    "remarks across a dated entry": (
        lines(
            "Date,Hours,Rate,Miles,Amount",
            *((f"2024-03-{n:02}", 2 + n % 3, 40, 9 + 3 * n, 100) for n in range(1, 27)),
            ("2024-03-27", "fixed", "flat fee", "unknown", 400),
        ),
        "Amount 3,000",
        "layout",
    ),
    "AR and AP as teams": (
        "Name,Team,Salary|a,AR,410|b,AP,395|c,AR,450|d,AP,380",
        "Salary 1,635",
        "opposite",
    ),
    "a commission on sales beside the total": (
        "Order,Sales Commission,Gross Total|A1,12.5,900|A2,31,1450|A3,7.25,610",
        "Gross Total 2,960 · Sales Commission",
        "⚠",
    ),
    "classes of account with no signs": (
        "Type,Account,Balance|Asset,Bank,700|Asset,Stock,55|Liability,Loan,300|Liability,Tax,20|"
        "Revenue,Sales,900|Revenue,Fees,45|Expense,Rent,400|Expense,Pay,90",
        "Asset 755",
        "2,510",
    ),
    "a balance typed under the month's total": (
        "Item,Jan,Feb|Rent,1296,|Food,1009.27,|Shops,397,|Phone,145,|Fuel,206,|,,|Spend,3053.27,|Bank,,50000",
        "Total 3,053.27",
        "53,053",
    ),
    "a schedule of more than a year's weeks": (
        lines(
            "Team," + ",".join(f"Week {n}" for n in range(1, 61)), ("Art", *[10] * 60), ("Code", *[7] * 60)
        ),
        "Total 1,020",
        "901",
    ),
    "a part refund in a status": (
        "Order,Status,Amount|A1,Paid,120|A2,Refunded (0.11),50|A3,Paid,75",
        "Amount 245",
        "the rest is",
    ),
    "sales that run on from day to day": (
        lines("Day,Sales", *((n, 100 * n + n * n % 23) for n in range(1, 31))),
        "Sales 3,003",
        "46,",
    ),
    "the same under dates": (
        lines("Date,Sales", *((f"2025-01-{n:02}", 100 * n + n * n % 23) for n in range(1, 31))),
        "30 Jan 2025: Sales 3,003",
        "46,",
    ),
    "a cash plan with spaces that don't break": (cash_plan(1).replace(" ", "\xa0"), "Net 720", "5,905"),
    "a cash plan with dashes under its header": (
        cash_plan(1).replace("|", "|,-,-,-|", 1),
        "Net 720",
        "3,570",
    ),
    "a cash plan that doesn't add up": (cash_plan(1).replace("500", "n/a"), "totalled apart", "3,570"),
    "a cash plan": (cash_plan(1), "Money out 1,425 · Money in 2,145 · Net 720", "3,570"),
    "a cash plan with signs": (cash_plan(-1), "Money out 1,425 · Money in 2,145 · Net 720", "Total"),
    "a price under a code": (
        lines(
            "Part,LP1,Unit price,Qty,Damaged qty",
            *((f"P{n}", p * 0.9, p, n % 4 + 1, n % 2) for n, p in enumerate(PRICES)),
        ),
        "Qty 23",
        "LP1",
    ),
    "a debt that is carried from row to row": (
        "Invoice,Vendor,Amount,Outstanding|A1,Ash,110,110|A2,Ash,235,345|A3,Ash,70,415|,,,115|A4,Ash,42,157|"
        "B1,Birch,900,900|,,,300|,,,50|C1,Cedar,61,61",
        "Outstanding 268",
        "2,453",
    ),
    "a loan's schedule": (
        "No,Balance,Repaid|1,1000,137.5|2,862.5,143|3,719.5,151.25|4,568.25,158|5,410.25,166.25",
        "closed at 244",
        "closed at 1,000",
    ),
    "estimates after the years that happened": (
        "Line,2022,2023,2024,2025E,2026E|North,110,125,140,400,500|South,75,80,92,300,350",
        "2024: Total 232",
        "850",
    ),
    "a balance sheet that shrank, with its years down the rows": (
        lines(
            "Year,Metric,Value",
            *((year, name, n * size) for year, n in ((2023, 3), (2024, 2)) for name, size in SHEET.items()),
        ),
        "2024: Assets 1,800 · Liabilities 500",
        "total row",
    ),
    "totals that are each a cent out, over many years": (
        lines(
            "Line," + ",".join(map(str, range(2015, 2025))),
            *(
                (name, *(f"{size + step * n:.2f}" for n in range(10)))
                for name, size, step in (
                    ("Gate", 17.41, 1.5),
                    ("Shop", 5.23, 0.25),
                    ("Total", 22.65, 1.75),
                    ("Crew", 9.17, 1),
                    ("Turf", 3.32, 0.5),
                    ("Total", 12.49, 1.5),
                )
            ),
        ),
        "Total (row 4) 38.39",
        "52",
    ),
    "a stock list with jottings in a spare column": (
        lines("Item,Price,,Quantity", *((f"Pipe {n}", 10 + n, "" if n else "$77", 2) for n in range(12))),
        "Value 372",
        "77",
    ),
    "receivables and payables in two currencies": (
        "Item,Type,Currency,Amount|a,AR,EUR,110|b,AP,EUR,45|c,AR,USD,70|d,AP,USD,25|e,AR,EUR,13",
        "AR EUR 123 · AP EUR 45",
        "168",
    ),
    "a row that repeats the debits, and another the credits": (
        "Name,Debit,Credit|Cash,1234.5,|Left,2507.75,|Bank,871,|Stock,402.25,|Loan,,1500|Right,,2507.75|"
        "Tax,,95.75|Capital,,912",
        "Debit 2,507.75 · Credit 2,507.75",
        "5,015",
    ),
    "tickets with estimates": (
        "Issue,Status,Remaining Estimate|T-1,Done,3600|T-2,To Do,7200|T-3,Done,1800|T-4,Done,900",
        "Done 3 · To Do 1",
        "6,300",
    ),
    "a vendor with two bills": (
        lines(
            "VendorID,Date,Amount", *((f"V{n % 29}", f"2025-01-{n + 1:02}", 100 + 7 * n) for n in range(30))
        ),
        "Amount 6,045",
        "unique",
    ),
    "a year's profit typed under its first month": (
        "Line,Jan,Feb,Mar,Apr,May,Jun|Sales,900,950,1200,1300,1450,1600|Rent,300,300,300,300,300,300|"
        "Wages,250,260,270,270,280,290|Actual profit,3105,,,,,",
        "7,400",
        "100%",
    ),
    "tickets with their parents' numbers": (
        "Issue,Status,Parent|T-1,Done,10061|T-2,To Do,10061|T-3,Done,10074|T-4,Done,10061",
        "Done 3 · To Do 1",
        "30,196",
    ),
    "a Value that often doesn't divide by its quantity": (
        "Item,Value,Quantity|TV,2600,13|Phone,3000,6|Box,700,7|Cam,250,3|Pen,180,9|Cup,40,7|Hat,90,3",
        "If Value is the price of one",
        "Value 6,860",
    ),
    "the one figure that the file totals": (
        "Name,Pay,Cost|Ann,410,1475|Bob,325,2210|Cy,280,935|Total,,4620",
        "Cost 4,620 · Pay",
        "⚠",
    ),
    "a price that grows with the quantity": (
        lines("Item,Qty,Price", *((f"P{n}", n, 500 * n) for n in (30, 20, 55, 35, 60, 25))),
        "Price 112,500",
        "Value",
    ),
    "low prices of large lots": (
        "Item,Qty,Price|Cap,50000,0.02|Label,12000,0.5|Jar,8000,1.25|Box,3000,2|Seal,90000,0.01",
        "Value 23,900",
        "3.78",
    ),
    "debits with many words among them": (
        "Account,Debit,Credit|Cash,600,|Sales,,600|Fees,,45|Rent,200,see below|Pay,90,Total costs|"
        "Loan,35,Left over|Tax,10,Capital|Bank,,12",
        "Credit has many words among its figures",
        "935",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_reply(reply, case):
    text, said, unsaid = CASES[case]
    told = reply(text)
    assert said in told and unsaid not in told, told


@pytest.mark.parametrize(
    ("case", "figure", "total"),
    [
        ("figures for the year to date", "Revenue", 5080),
        ("a debt that is carried from row to row", "Outstanding", 268),
    ],
)
def test_other_commands_total_it_as_the_reply_does(table, case, figure, total):
    meaning = meaning_of(table(CASES[case][0]))
    asked = Asked(next(each for each in meaning.figures if each.name == figure))
    [group] = answer(meaning, Question((asked,))).overall.values()
    assert group.values[0] == total


def test_only_the_figures_that_climb_are_year_to_date(table):
    rows = (
        (f"{year}-{end}", 1000 * n, 500 + n) for year in (2023, 2024) for n, end in enumerate(QUARTERS, 1)
    )
    meaning = meaning_of(table(lines("Date,Revenue,Rent", *rows)))
    [group] = answer(meaning, Question(tuple(map(Asked, meaning.figures[:2])))).overall.values()
    assert list(group.values) == [4000, 4020]


def test_a_period_is_asked_for_beside_a_total_that_was_kept(tmp_path):
    rows = [
        ["Region", "Jan", "Feb"],
        ["North", 100, 140],
        ["South", 113, 147],
        ["West", 9, 5],
        ["Total", 222, 292],
    ]
    tables = tables_of(tmp_path, write_csv(tmp_path / "kept.csv", rows), totals="keep")
    outcome = ask(Task(tables, "total in Jan", Output(tmp_path.joinpath), 1, date(2025, 6, 1)))
    assert "222" in reply_of(outcome).text


def test_the_reply_says_when_it_shows_only_the_largest_sides(table):
    names = ["Income", "Rent", "Travel", "Food", "Fuel", "Gifts"] * 2
    rows = ((f"2025-01-{n + 1:02}", name, 900 - 50 * n) for n, name in enumerate(names))
    summary = summarise(analyse(meaning_of(table(lines("Date,Category,Amount", *rows)))))
    assert "Those are the 4 largest of 6 totals." in " ".join(summary.footer)


def test_a_running_total_has_its_figure_on_each_numbered_day(tmp_path, table):
    tables = table(CASES["sales that run on from day to day"][0])
    outcome = ask(Task(tables, "sales by day top 2", Output(tmp_path.joinpath), 1, date(2025, 6, 1)))
    assert "3,003" in reply_of(outcome).text and "2,913" in reply_of(outcome).text


def test_a_balance_beside_figures_to_date_is_still_taken_at_its_latest(table):
    rows = (
        (f"{year}-{end}", 1000 * n, year - 1500 + 7 * n * n)
        for year in (2023, 2024)
        for n, end in enumerate(QUARTERS, 1)
    )
    meaning = meaning_of(table(lines("Date,Revenue,Cash balance", *rows)))
    [group] = answer(meaning, Question(tuple(map(Asked, meaning.figures[:2])))).overall.values()
    assert list(group.values) == [4000, 636]
