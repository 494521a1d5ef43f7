import zipfile

import pytest

from core.errors import UserError
from core.sheets.operations import chart
from core.sheets.operations.pivoting import _answering
from tests.support.operations import csv_tables, perform


@pytest.fixture
def spec_of(monkeypatch, tmp_path):
    """What would be drawn. Drawing is slow, and has tests of its own."""

    def spec(tables, text):
        drawn = []
        monkeypatch.setattr(_answering, "write_png", lambda path, spec: drawn.append(spec))
        perform(chart, tables, text, tmp_path)
        return drawn[0]

    return spec


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("", "line"),
        ("Sales by month", "line"),
        ("Sales by year", "bar"),
        ("Sales by Country", "bar"),
        ("Sales by month as a bar chart", "bar"),
        ("pie chart of Sales by Segment", "pie"),
        ("Sales vs Units Sold", "scatter"),
        ("Sales vs Units Sold by Segment", "bar"),
        ("distribution of Sales", "histogram"),
    ],
)
def test_chooses_a_fitting_kind(spec_of, orders, text, kind):
    assert spec_of(orders, text).kind == kind


def test_time_runs_along_the_axis_with_its_gaps(spec_of, orders):
    spec = spec_of(orders, "units by Segment, quarter")
    assert spec.labels == ["2024-Q1", "2024-Q2", "2024-Q3", "2024-Q4", "2025-Q1"]
    assert spec.series == {"Trade": [5, 3, None, None, 30], "Retail": [30, 1, None, None, 2]}


def test_a_pie_shows_the_whole(spec_of, orders):
    spec = spec_of(orders, "pie units by Country top 2")
    assert (spec.labels, spec.series) == (
        ["Côte d'Ivoire", "Germany", "(other)"],
        {"Units Sold": [30, 23, 18]},
    )


def test_a_value_on_an_edge_is_in_the_higher_bin(spec_of, tmp_path):
    rows = [["Name", "Weight"], *zip("abcdef", ["0.1", "0.2", "0.3", "0.3", "0.55", "0.6"], strict=True)]
    assert spec_of(csv_tables(tmp_path, t=rows), "histogram Weight").series == {"Rows": [1, 1, 2, 0, 1, 1]}


def test_a_scatter_has_the_rows_with_both_values(spec_of, orders):
    spec = spec_of(orders, "Sales vs units where Segment = Retail")
    assert (spec.labels, list(map(float, spec.series["Sales"]))) == ([10, 20, 1], [1000.1, 2000, 40.4])


def test_each_currency_is_a_series(spec_of, currencies):
    assert spec_of(currencies, "Amount by Team").series == {"EUR": [20, 0.5], "USD": [100, 3]}
    for text in ("pie Amount by Team", "histogram Amount"):
        with pytest.raises(UserError, match="where Currency = EUR"):
            spec_of(currencies, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pie average Sales by Segment", "parts of a whole"),
        ("scatter Sales", "two columns"),
        ("histogram Country", "doesn't hold numbers"),
        ("Sales by Segment, Country, year", "Use /pivot"),
    ],
)
def test_refusals(spec_of, orders, text, message):
    with pytest.raises(UserError, match=message):
        spec_of(orders, text)


def test_draws_an_image_and_a_native_chart(tmp_path):
    tables = csv_tables(tmp_path, t=[["地区", "销售额"], ["华东", 5], ["华北", 7], ["华东", 1]])
    outcome = perform(chart, tables, "销售额 by 地区", tmp_path)
    assert outcome.image.read_bytes().startswith(b"\x89PNG")
    assert "xl/charts/chart1.xml" in zipfile.ZipFile(outcome.saved.paths[0]).namelist()
    assert outcome.data["rows"] == [["华北", 7], ["华东", 6]]
