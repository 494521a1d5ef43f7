import zipfile
from collections import defaultdict
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import UserError
from core.sheets.operations import pivot
from tests.support.operations import csv_tables, perform, said, workbook_of
from tests.support.tables import tables_of

BY_SEGMENT = [["Trade", 1499950.25], ["Retail", 3040.5]]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Sales by Segment", BY_SEGMENT),
        ("sum of sales per segmnet", BY_SEGMENT),
        ("“Sales” for each segment", BY_SEGMENT),
        ("Segment", BY_SEGMENT),
        ("sales segment", BY_SEGMENT),
        ("Segment, Sales", BY_SEGMENT),
        ("Segment by Sales", BY_SEGMENT),
        ("count by Segment", [["Retail", 4], ["Trade", 3]]),
        ("count of Sales by Segment", [["Retail", 3], ["Trade", 3]]),
        ("avg units sold by Segment", [["Trade", pytest.approx(38 / 3)], ["Retail", 8.25]]),
        ("median units by Segment", [["Retail", 6], ["Trade", 5]]),
        ("min and max Sales by Segment", [["Retail", 40.4, 2000], ["Trade", -300, 1500000]]),
        ("latest Date by Segment", [["Retail", "2025-01-06"], ["Trade", "2025-01-05"]]),
        ("count distinct Country by Segment", [["Retail", 3], ["Trade", 3]]),
        ("Units Sold by year", [["2024", 39], ["2025", 32]]),
        ("quarterly units sold", [["2024-Q1", 35], ["2024-Q2", 4], ["2025-Q1", 32]]),
        ("units by month of Date in Q1 2024", [["2024-01", 10], ["2024-02", 5], ["2024-03", 20]]),
        ("units by week where Date in 2025", [["2024-12-30", 30], ["2025-01-06", 2]]),
        ("Sales where Country = France by Segment", [["Retail", 1000.1], ["Trade", 250.25]]),
        ("top 2 countries by units sold", [["Côte d'Ivoire", 30], ["Germany", 23]]),
        ("Sales by Country —bottom 1", [["Trinidad and Tobago", 40.4]]),
        ("units by Segment year for Germany", [["Retail", "2024", 20], ["Trade", "2024", 3]]),
        ("Sales", [[1502990.75]]),
    ],
)
def test_figures(orders, tmp_path, text, rows):
    outcome = perform(pivot, orders, text, tmp_path, form="json")
    assert outcome.data["rows"] == rows
    assert (
        perform(pivot, orders, outcome.data["understood"].removeprefix("/pivot"), tmp_path, form="json").data[
            "rows"
        ]
        == rows
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Sales by Region", "no column “Region”"),
        ("count of Clients by Segment", "no column “Clients”"),
        ("average Country by Segment", "holds text"),
        ("Sales by month of Country", "holds no dates"),
        ("Sales by Segment where Sales > 9bn", "No rows"),
        ("Sales by Segment top 0", "from 1 up"),
    ],
)
def test_refusals(orders, tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        perform(pivot, orders, text, tmp_path)


def test_of_two_date_columns_the_reply_names_the_one_used(tmp_path):
    rows = [
        ["Order Date", "Ship Date", "Sales"],
        ["2024-01-30", "2024-02-02", 5],
        ["2024-02-10", "2024-02-12", 7],
    ]
    tables = csv_tables(tmp_path, dates=rows)
    assert "Months go by Order Date." in said(perform(pivot, tables, "Sales by month", tmp_path))
    for text in ("Sales by ship month", "Sales by Ship Date by month"):
        assert perform(pivot, tables, text, tmp_path).data["rows"] == [["2024-02", 12]]


def test_summing_a_price_is_pointed_out(orders, tmp_path):
    assert perform(pivot, orders, "price by Segment", tmp_path).headline.startswith("Average Sale Price")
    assert "its sum means little" in said(perform(pivot, orders, "sum price by Segment", tmp_path))
    assert "average" not in said(perform(pivot, orders, "Sales by Segment", tmp_path))


def test_fiscal_periods(orders, tmp_path):
    outcome = perform(pivot, orders, "units by quarter", tmp_path, fiscal_start=4)
    assert outcome.data["rows"] == [["FY2024-Q4", 35], ["FY2025-Q1", 4], ["FY2025-Q4", 32]]
    assert "start in April" in said(outcome)
    calendar = perform(pivot, orders, "units by calendar year", tmp_path, fiscal_start=4)
    assert calendar.data["rows"] == [["2024", 39], ["2025", 32]]


def test_top_keeps_the_rest_in_the_total(orders, tmp_path):
    outcome = perform(pivot, orders, "Units Sold by Country top 1", tmp_path)
    assert outcome.preview.rows == [
        ["Côte d'Ivoire", "30", "42.3%"],
        ["4 others", "41", "57.7%"],
        ["Total", "71", "100.0%"],
    ]
    assert workbook_of(outcome)["Pivot"][-1][:2] == ["Total", 71]


def test_an_overall_average_is_of_the_rows_not_of_the_groups(orders, tmp_path):
    outcome = perform(pivot, orders, "average Units Sold by Segment", tmp_path)
    assert outcome.preview.rows[-1] == ["Overall", "10.14"]


def test_the_workbook_has_a_grid_and_on_request_a_native_pivot(orders, tmp_path):
    outcome = perform(pivot, orders, "Units Sold by Segment, year", tmp_path, native=True)
    book = workbook_of(outcome)
    assert book["Grid"][-4:] == [
        ["Segment", "2024", "2025", "Total"],
        ["Trade", 8, 30, 38],
        ["Retail", 31, 2, 33],
        ["Total", 39, 32, 71],
    ]
    assert len(book["Data"]) == 8
    assert "xl/pivotTables/pivotTable1.xml" in zipfile.ZipFile(outcome.saved.paths[0]).namelist()


def test_messy_input(messy, tmp_path):
    outcome = perform(pivot, messy, "amount by supplier", tmp_path)
    assert outcome.data["rows"] == [["Acme Ltd", 2200.75], ["Bolt", 100], ["ACME LTD.", -200]]
    assert "separate labels" in said(outcome) and "n/a" in said(outcome) and "A3:D9" in said(outcome)


def test_currencies_are_never_added_together(currencies, tmp_path):
    outcome = perform(pivot, currencies, "Amount by Team", tmp_path)
    assert outcome.data["rows"] == [
        ["EUR", "Ops", 20],
        ["EUR", "Sales", 0.5],
        ["USD", "Ops", 100],
        ["USD", "Sales", 3],
    ]
    assert "EUR 20.50 and USD 103.00" in outcome.headline and "123.5" not in str(workbook_of(outcome))
    assert perform(pivot, currencies, "Qty", tmp_path).data["rows"] == [[53]]
    only = perform(pivot, currencies, "Amount where Currency = USD", tmp_path)
    assert only.data["rows"] == [[103]] and only.headline.endswith("USD 103.00")


def test_currency_symbols_within_a_column_are_kept_apart(tmp_path):
    rows = [["Team", "Amount"], ["Ops", "$10.00"], ["Ops", "€5.00"], ["Web", "$1.00"], ["Web", "€2.00"]]
    outcome = perform(pivot, csv_tables(tmp_path, mixed=rows), "Amount", tmp_path)
    assert outcome.data["rows"] == [["$", 11], ["€", 7]]


def test_only_the_files_own_total_ties_out(orders, messy, tmp_path):
    assert "Ties out" not in said(perform(pivot, orders, "Sales by Country", tmp_path))
    tie = "Ties out: the file's own total, in row 10, is 2,100.75."
    assert tie in said(perform(pivot, messy, "Amount by Supplier", tmp_path)).replace("$", "")


@settings(max_examples=8)
@given(
    st.lists(
        st.tuples(st.sampled_from("NS "), st.sampled_from("xyz"), st.integers(-(10**12), 10**12)), min_size=2
    )
)
def test_groups_tie_to_the_source(tmp_path_factory, records):
    folder = tmp_path_factory.mktemp("pivot")
    expected = defaultdict(Decimal)
    for region, kind, cents in records:
        expected[region.strip() or None, kind] += Decimal(cents) / 100
    rows = [[kind, region.strip(), f"{Decimal(cents) / 100:.2f}"] for region, kind, cents in records]
    outcome = perform(
        pivot, csv_tables(folder, t=[["Kind", "Region", "Sales"], *rows]), "Sales by Region, Kind", folder
    )
    assert {(a, b): Decimal(str(value)) for a, b, value in outcome.data["rows"]} == expected
    assert workbook_of(outcome)["Pivot"][-1][2] == float(sum(expected.values()))


def test_a_public_workbook_against_openpyxl(shared, tmp_path):
    path = shared / "corpus/tables/Financial Sample.xlsx"
    expected = defaultdict(float)
    for row in list(openpyxl.load_workbook(path, read_only=True, data_only=True).active.values)[1:]:
        expected[row[0], row[1]] += row[11]
    outcome = perform(pivot, tables_of(tmp_path, path), "Profit by Segment, Country", tmp_path)
    assert {(a, b): value for a, b, value in outcome.data["rows"]} == pytest.approx(dict(expected))


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("how many countries by segment", [["Retail", 3], ["Trade", 3]]),
        ("number of units by segment", [["Trade", 38], ["Retail", 33]]),
        ("show me the top 1 segments by units", [["Trade", 38]]),
        ("sum(units sold) group by segment excluding France", [["Trade", 33], ["Retail", 23]]),
    ],
)
def test_spoken_wording(orders, tmp_path, text, rows):
    assert perform(pivot, orders, text, tmp_path).data["rows"] == rows
