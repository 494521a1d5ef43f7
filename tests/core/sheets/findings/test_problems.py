"""Problems are reported with their addresses, and clean data raises none."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.sheets.findings import analyse, report_data, report_page, report_sheets, summarise
from core.sheets.meaning import meaning_of
from core.sheets.writing import write_workbook
from tests.support.tables import tables_of, write_csv

HEADER = ["Invoice No", "Vendor", "Net", "Tax", "Total"]


@pytest.fixture
def rows():
    """Row 2 of the file is the first."""
    nets = [100 + n * 37 % 90 for n in range(40)]
    return [
        [f"A{n}", ("Globex", "Initech")[n % 2], net, net // 5, net + net // 5] for n, net in enumerate(nets)
    ]


def test_clean_rows_raise_nothing(tell, rows):
    text = tell(HEADER, *rows)
    assert "⚠" not in text and "✓ No blanks or duplicates. Net + Tax = Total on every row." in text


def test_a_row_that_breaks_the_arithmetic(tell, rows):
    rows[7][4] += 9
    assert "⚠ Net + Tax = Total fails on 1 row: E9." in tell(HEADER, *rows)


def test_a_duplicate_row_and_its_worth(tell, rows):
    assert "Row 42 repeats row 2, worth 120." in tell(HEADER, *rows, rows[0])


def test_a_number_used_twice(tell, rows):
    rows[9][0] = "A3"
    assert "such as A3 in A5 and A11" in tell(HEADER, *rows)


def test_only_blanks_in_the_main_figure_are_worth_a_line(tell, rows):
    rows[3][1] = ""
    assert "lank" not in tell(HEADER, *rows)
    rows[3][4] = ""
    assert "⚠ Total is blank in E5." in tell(HEADER, *rows)


def test_an_outlier(tell, rows):
    rows[4][2:] = [50_000, 10_000, 60_000]
    assert "⚠ Total for Globex (E6) is 60K" in tell(HEADER, *rows)


def test_a_negative_among_positives(tell, rows):
    rows[4][2:] = [-50, -10, -60]
    assert "1 negative value, -60 in all: E6." in tell(HEADER, *rows)


@pytest.mark.parametrize(("label", "flagged"), [("GLOBEX.", True), ("Glboex", True), ("Globex 2", False)])
def test_labels_that_look_alike(tell, rows, label, flagged):
    rows[0][1] = label
    assert (f"“{label}” and “Globex”" in tell(HEADER, *rows)) == flagged


HEADERS = ["Date", "Year", "Month", "Region", "Currency", "Unit", "Sales", "Profit", "Budget", "Price", "Qty"]
HEADERS += ["Debit", "Credit", "Balance", "Jan", "Feb", "2023", "2024", "Value", "ID", 'a"b', "Metric"]
HEADERS += ["Status", "Order No", "Total", "1-30", "31-60", "90+", "Discount", "Week 1", "Week 2", "Win rate"]
CELLS = [
    st.integers(-3, 3),
    st.integers(0, 10**9),
    st.integers(2022, 2024),
    st.decimals(-1000, 1000, places=2),
    st.dates(),
    st.sampled_from(["2024-01-01", "2024-02-01", "2025-02-01"]),
    st.sampled_from(["All", "North", "it's {x}", "South"]),
    st.sampled_from(["Revenue", "Costs", "Profit", "Rate %", "Actual", "Budget"]),
    st.sampled_from(["USD", "EUR"]),
    st.sampled_from(["Open", "Cancelled", "In", "Out"]),
    st.sampled_from(["$5", "€7.50"]),
    st.sampled_from(["Jan", "Feb", "Mar"]),
]


@settings(max_examples=25)
@given(data=st.data())
def test_any_table_gets_a_reply_and_a_workbook(tmp_path_factory, data):
    header = data.draw(st.lists(st.sampled_from(HEADERS), min_size=2, max_size=6, unique=True))
    cells = [data.draw(st.sampled_from(CELLS)) for _ in header]
    first = data.draw(st.tuples(*cells))
    rest = data.draw(st.lists(st.tuples(*(st.one_of(cell, cell, st.none()) for cell in cells)), max_size=20))
    folder = tmp_path_factory.mktemp("any")
    tables = tables_of(folder, write_csv(folder / "file.csv", [header, first, *rest]), header="1")
    analysis = analyse(meaning_of(tables))
    summary = summarise(analysis)
    write_workbook(folder / "out.xlsx", report_sheets(analysis, report_page(analysis, date(2026, 1, 1))))
    assert len(summary.body) + len(summary.footer) <= 15
    assert report_data(analysis)["tables"][0]["rows"] == tables.main.rows
