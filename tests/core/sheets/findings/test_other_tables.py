"""Figures from the tables beside the main one."""

from datetime import date

import pytest
import xlsxwriter

from core.sheets.findings import analyse, summarise
from core.sheets.meaning import meaning_of
from tests.support.tables import tables_of, write_xlsx


def told(tmp_path, **sheets):
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "book.xlsx", **sheets))
    summary = summarise(analyse(meaning_of(tables)))
    return "\n".join([summary.title, *summary.body])


@pytest.mark.parametrize(("names", "added"), [(("Jan", "Feb"), True), (("Low", "High"), False)])
def test_like_sheets_are_added_only_if_they_are_periods(tmp_path, names, added):
    sheets = {name: [["Item", "Amount"], ["a", 400 + 110 * n], ["b", 600]] for n, name in enumerate(names)}
    text = told(tmp_path, **sheets)
    assert text.startswith(f"book › {names[0]}") and f"{names[0]} 1,000 and {names[1]} 1,110." in text
    assert ("Both sheets: Amount 2,110" in text) == added


def test_income_beside_costs(tmp_path):
    rows = [
        ["Item", "Expenses", None, "Source", "Income"],
        ["Hall", 1210, None, "Tickets", 2050],
        ["Food", 432, None, "Bar", 315],
        ["Band", 655, None, "Total", 2365],
        ["Ads", 18],
        ["Total", 2315],
    ]
    assert "Income 2,365 · Expenses 2,315 · Net 50" in told(tmp_path, Budget=rows)


def test_a_side_is_named_and_quoted_with_no_printed_total(tmp_path):
    rows = [["Income", "Actual"], ["Pay", 3100], ["Gifts", 150], ["Tips", 9], [], []]
    rows += [["Expenses", "Actual", "Due on"], ["Rent", 1000, "first"], ["Food", 480, "weekly"]]
    text = told(tmp_path, Budget=rows)
    assert "Income 3,259 · Expenses 1,480 · Net 1,779" in text


def test_both_sides_of_a_balance_sheet(tmp_path):
    rows = [
        ["Aktiva", "EUR", "Passiva", "EUR"],
        ["Kasse", 500, "Kapital", 6100],
        ["Bank", 4700, "Kredit", 2100],
    ]
    text = told(tmp_path, Bilanz=[*rows, ["Waren", 3000], ["Summe", 8200, "Summe", 8200]])
    assert "Aktiva: EUR 8,200" in text and "Also on this sheet: Passiva 8,200." in text


SALES = [["Item", "Amount"], *([f"item {n}", 10 + n * n] for n in range(9))]


@pytest.mark.parametrize(
    ("sheet", "rows", "said"),
    [
        ("Expenses", [["Payee", "Amount"], ["a", 40], ["b", 65]], "Amount 105"),
        ("Products", [["Item", "Price", "Stock"], ["a", 3, 100], ["b", 6, 50]], "Value 600"),
    ],
)
def test_the_sheet_of_costs_or_stock_beside_sales(tmp_path, sheet, rows, said):
    assert f"Also in sheet {sheet}: {said}." in told(tmp_path, Sales=SALES, **{sheet: rows})


def test_a_copy_is_not_quoted(tmp_path):
    assert "each sheet" not in told(tmp_path, Data=SALES, Copy=SALES)


def test_a_wider_table_under_narrow_ones(tmp_path):
    narrow = [
        [None, "Kind", 2024, 2023],
        [None, "Tea", 650, 540],
        [None, "Soup", 145, 153],
        [None, "Total", 795, 693],
    ]
    wide = [["Kind", "Item", "Jan", "Feb", "Mar", "Apr", "May"]]
    wide += [["Tea", f"tea {n}", *(100 * n + m * m for m in range(5))] for n in (1, 3, 7, 12, 20, 31)]
    text = told(tmp_path, Menu=[*narrow, [], ["Units by month", *[None] * 5, "Top sellers"], *wide])
    assert "6 rows · Jan–May\nTotal 37,180" in text


@pytest.mark.parametrize(("title", "summed"), [("Sales by branch", True), ("Branches", False)])
def test_branches_across_are_added_if_the_title_says_what_they_hold(tmp_path, title, summed):
    rows = [["Branch", "Ely", "Rye", "Ayr"], [202406, 30, 47, 60], [202407, 80, 70, 5], [202408, 9, 50, 88]]
    text = told(tmp_path, Sheet1=[[title], *rows])
    assert "Jun–Aug 2024" in text and ("Total 439" in text) == summed


def test_an_extract_beside_the_table_is_not_quoted(tmp_path):
    rows = [
        ["Sales rep", "Sales"],
        *SALES[1:],
        [],
        [],
        ["Best", "Sales", "Prize"],
        ["a", 74, "x"],
        ["b", 59, "y"],
    ]
    text = told(tmp_path, Sheet1=rows)
    assert "\nSales 294\n" in text and "Also" not in text


def test_a_statement_names_the_division_that_it_reads(tmp_path):
    rows = [
        ["Line", "North 2023", "North 2024", "South 2023", "South 2024"],
        ["Revenue", 1000, 1210, 400, 450],
        ["Cost of sales", 620, 700, 310, 300],
        ["Gross profit", 380, 510, 90, 150],
    ]
    assert "2024, North: Revenue 1,210" in told(tmp_path, Sheet1=rows)


STATEMENT = [["Line", "Amount"], ["Sales", 900], ["Fees", 55], ["Total revenue", 955], ["Rent", 310]]
STATEMENT += [["Pay", 220], ["Total expenses", 530], ["Net profit", 425]]
POSITION = [
    ["Line", "Amount"],
    *([name, 100 + 7 * n] for n, name in enumerate("ABCDEFG")),
    ["Total assets", 847],
]
POSITION += [
    ["Loan", 300],
    ["Bills", 41],
    ["Total liabilities", 341],
    ["Shares", 6],
    ["Kept", 500],
    ["Total equity", 506],
]


def test_the_statement_of_income_leads_and_the_balance_sheet_is_quoted(tmp_path):
    text = told(tmp_path, Result=STATEMENT, Position=POSITION)
    assert text.startswith("book › Result") and "Net profit 425" in text
    assert "Also in sheet Position: Total assets 847 · Total liabilities 341 · Total equity 506." in text


def test_sheets_whose_dates_follow_one_another_are_added(tmp_path):
    def week(day):
        return [["Date", "Amount"], [date(2025, 3, day), 40 + day], [date(2025, 3, day + 2), 15]]

    assert "Both sheets: Amount 123" in told(tmp_path, First=week(3), Second=week(10))
    assert "Both sheets" not in told(tmp_path, First=week(3), Second=week(4))


@pytest.mark.parametrize(("listed", "priced"), [("ABC", True), ("AB", False), ("ABCA", False)])
def test_quantities_are_valued_only_where_each_has_one_price(tmp_path, listed, priced):
    sold = [["Date", "Product", "Units"], *([date(2025, 1, n + 1), "ABC"[n % 3], n + 11] for n in range(12))]
    prices = [["Product", "Unit price"], *([name, 2.5 * (n + 1)] for n, name in enumerate(listed))]
    text = told(tmp_path, Sales=sold, Products=prices)
    assert ("Value 1,010" in text) == ("Value" in text) == priced


def test_a_pivot_table_gives_way_to_its_source(tmp_path):
    rows = [[name, 10 + 3 * n] for n, name in enumerate("ABCD")]
    text = told(tmp_path, Pivot=[["Row Labels", "Sum of Amount"], *rows], Data=[["Item", "Amount"], *rows])
    assert text.startswith("book › Data")


@pytest.mark.parametrize(
    ("beside", "said"), [([["Bill", "Cost"], ["a", 7], ["b", 9]], "Cost 16"), ([], "4 rows")]
)
def test_a_table_whose_columns_are_all_hidden_does_not_lead(tmp_path, beside, said):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.set_column("A:B", options={"hidden": True})
        for at, row in enumerate([["Name", "Pay"], ["A", 911], ["B", 455], ["C", 702], ["D", 333]]):
            sheet.write_row(at, 0, row)
        for at, row in enumerate(beside):
            sheet.write_row(at, 3, row)
    summary = summarise(analyse(meaning_of(tables_of(tmp_path, tmp_path / "book.xlsx"))))
    text = " ".join([summary.title, *summary.body])
    assert said in text and "2,401" not in text


def test_a_summary_that_lists_the_other_sheets_leads(tmp_path):
    parts = [["Part", "Qty", "Cost"], *([f"Part {n}", 1 + n % 3, 11 * n] for n in range(1, 20))]
    labour = [["Job", "Cost"], ["Paint", 410], ["Floor", 95]]
    total = [["Kind", "Cost"], ["Materials", 2090], ["Labour", 505], ["Total", 2595]]
    assert "Cost 2,595" in told(tmp_path, Materials=parts, Labour=labour, Total=total)


def test_one_of_two_lists_under_a_sheets_title_is_not_given_as_the_whole(tmp_path):
    header = ["Part", "Link", "Cost"]
    motor = [["Rail", "a", 7.5], ["Board", "b", 18], ["Screen", "c", 4.25], ["Relay", "d", 10]]
    magnet = [["Plate", "e", 3], ["Wood", "f", 5], ["Magnet", "g", 22], ["Screws", "h", 1]]
    rows = [[*left, None, *right] for left, right in zip([header, *motor], [header, *magnet], strict=True)]
    text = told(tmp_path, Sheet=[["Cost of models"], [], *rows])
    assert "A3:C7 only" in text and "39.75" in text and "E3:G7 31" in text
