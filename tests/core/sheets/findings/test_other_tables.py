"""Figures from the tables beside the main one."""

import pytest

from core.sheets.findings import analyse, summarise
from core.sheets.meaning import meaning_of
from tests.support.tables import tables_of, write_xlsx


def told(tmp_path, **sheets):
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "book.xlsx", **sheets))
    summary = summarise(analyse(meaning_of(tables)))
    return "\n".join([summary.title, *summary.body])


@pytest.mark.parametrize(("names", "ending"), [(("Jan", "Feb"), "; 2,110 in all."), (("Low", "High"), ".")])
def test_like_sheets_are_added_only_if_they_are_periods(tmp_path, names, ending):
    sheets = {name: [["Item", "Amount"], ["a", 400 + 110 * n], ["b", 600]] for n, name in enumerate(names)}
    text = told(tmp_path, **sheets)
    assert text.startswith(f"book › {names[0]}") and f"{names[0]} 1,000 and {names[1]} 1,110{ending}" in text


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
