import zipfile
from datetime import date, datetime, time
from decimal import Decimal

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

from core.errors import UserError
from core.sheets import Column, Result, TableInfo
from core.sheets.charts import ChartSpec
from core.sheets.writing import Field, Figure, PivotSpec, Sheet, _book, _table, write_workbook

AWKWARD_TEXT = [
    "=1+1",
    "007",
    "<r>a</r>",
    "a & b",
    " padded ",
    "two\nlines",
    "_x0041_",
    "\x07",
    "北京",
    "{=A1}",
]


@pytest.fixture
def write(tmp_path):
    def write(*sheets, source="", **options):
        write_workbook(tmp_path / "out.xlsx", sheets, source)
        return openpyxl.load_workbook(tmp_path / "out.xlsx", **options)

    return write


@pytest.fixture(params=["first rows", "fast path"])
def either_path(request, monkeypatch):
    """All rows but the first go through the fast path, in batches of a few."""
    if request.param == "fast path":
        monkeypatch.setattr(_table, "HEAD_ROWS", 1)
        monkeypatch.setattr(_table, "_BATCH_CELLS", 7)


def part(tmp_path, name):
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        return archive.read(name).decode()


def test_text_stays_text(write, either_path, tmp_path):
    sheet = write(Sheet("S", [Field("=A1")], [[text] for text in ["first", *AWKWARD_TEXT]])).active
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    rows = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python()
    assert [row[0] for row in rows] == ["=A1", "first", *AWKWARD_TEXT]


def test_values_keep_their_types_and_formats(write, either_path):
    fields = [
        Field("Day", "date"),
        Field("When", "datetime"),
        Field("At", "time"),
        Field("Paid", "boolean"),
        Field("Year", "integer"),
        Field("Price", "decimal", '"€"#,##0.00'),
    ]
    row = [date(2024, 2, 29), datetime(2024, 3, 1, 9, 30), time(18, 15), True, 2024, Decimal("12.50")]
    sheet = write(Sheet("S", fields, [row, [None] * 6, row])).active
    assert [cell.value for cell in sheet[4]] == [datetime(2024, 2, 29), *row[1:]]
    assert [cell.value for cell in sheet[3]] == [None] * 6
    assert [sheet[at].number_format for at in ("A4", "E4", "F4")] == ["yyyy-mm-dd", "0", '"€"#,##0.00']
    assert (sheet.freeze_panes, sheet.auto_filter.ref, sheet.dimensions) == ("A2", "A1:F4", "A1:F4")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (12345678901234567, "12345678901234567"),
        (float("inf"), "inf"),
        (date(1850, 1, 2), "1850-01-02"),
        ([1, 2], "[1, 2]"),
        (Decimal("1E+3"), 1000),
        (Figure(0.25, "0%"), 0.25),
    ],
)
def test_values_that_excel_would_spoil(write, either_path, value, expected):
    assert write(Sheet("S", [Field("A")], [[value], [value]])).active["A3"].value == expected


def test_text_too_long_for_a_cell_says_that_it_was_cut(write, either_path):
    text = write(Sheet("S", [Field("A")], [["a"], ["x" * 40_000]])).active["A3"].value
    assert len(text) == 32_767 and "cut" in text[-40:]


def test_totals_are_formulas_with_exact_cached_values(write, either_path):
    sheet = Sheet("S", [Field("Name"), Field("Cost", "decimal", total=True)], [["a", Decimal("0.1")]] * 30)
    assert write(sheet).active["B32"].value == "=SUBTOTAL(109,B2:B31)"
    values = write(sheet, data_only=True).active
    assert (values["A32"].value, values["B32"].value, values.auto_filter.ref) == ("Total", 3, "A1:B31")


def test_highlights_fill_only_their_cells(write, either_path):
    marks = {(0, 0): "added", (8, 1): "changed", (9, 0): "removed"}
    sheet = write(
        Sheet("S", [Field("A"), Field("B")], [[None, n] for n in range(10)], highlights=marks)
    ).active
    filled = [cell.coordinate for row in sheet.iter_rows(min_row=2) for cell in row if cell.fill.fill_type]
    assert filled == ["A2", "B10", "A11"]


def test_widths_fit_a_large_number_far_down(write, either_path):
    rows = [[Decimal(1)]] * 20 + [[Decimal("-123456789012.34")]]
    assert write(Sheet("S", [Field("A", "decimal")], rows)).active.column_dimensions["A"].width >= 20


def test_rows_past_excels_limit_go_on_to_further_sheets(write, either_path, monkeypatch):
    monkeypatch.setattr(_book, "EXCEL_ROWS", 11)
    book = write(
        Sheet("Rows", [Field("N", "integer")], ([n] for n in range(25)), highlights={(12, 0): "added"})
    )
    assert book.sheetnames == ["Rows", "Rows (2)", "Rows (3)"]
    assert [cell.value for sheet in book for cell in sheet["A"][1:]] == list(range(25))
    assert book["Rows (2)"]["A4"].fill.fill_type == "solid"


def test_sheet_names_are_safe_and_distinct(write):
    wanted = ["a/b", "A:B", "'quoted'", "", "History", "x" * 40, "x" * 41, "売上"]
    names = write(*(Sheet(name, [Field("A")], []) for name in wanted)).sheetnames
    assert names == ["a b", "A B (2)", "quoted", "Sheet", "History (2)", "x" * 31, "x" * 27 + " (2)", "売上"]


def test_the_source_is_noted_without_moving_a_plain_table(write):
    plain = write(Sheet("S", [Field("A")], [[1]]), source="in.csv, A1:A2")
    assert (plain["S"]["A1"].value, plain["Source"]["A1"].value) == ("A", "Source: in.csv, A1:A2")
    titled = write(Sheet("S", [Field("A")], [[1]], title="Costs"), source="in.csv")
    assert [cell.value for cell in titled["S"]["A"]] == ["Costs", "Source: in.csv", None, "A", 1]
    assert titled.sheetnames == ["S"]


def test_a_result_takes_the_formats_of_its_source_columns(write):
    columns = (Column("Cost", "decimal", currency="£"), Column("Rate", "decimal", percent=True))
    like = TableInfo("t", "t.csv", None, "A1:B2", "A2:B2", 1, columns)
    sheet = write(Sheet.of("S", Result(["Rate", "Cost"], ["decimal"] * 2, [(0.65, 2.5)], 1), like)).active
    assert [cell.number_format for cell in sheet[2]] == ["0.0%", '"£"#,##0.00']


def test_a_chart_points_at_its_sheets_cells(write, tmp_path):
    chart = ChartSpec("bar", "Q1!B2", ["a", "b"], {"Cost": [1, 2]})
    rows = [["a", 9, Decimal(1)], ["b", 9, Decimal(2)]]
    book = write(Sheet("S", [Field("Name"), Field("Other"), Field("Cost")], rows, chart=chart))
    xml = part(tmp_path, "xl/charts/chart1.xml")
    assert book.sheetnames == ["S"] and "<c:f>S!$C$2:$C$3</c:f>" in xml and "<c:f>Q1" not in xml


@pytest.mark.parametrize("kind", ["bar", "line", "pie", "scatter", "histogram"])
def test_a_chart_of_other_figures_gets_cells_of_its_own(write, tmp_path, kind):
    book = write(Sheet("S", [Field("A")], [["x"]], chart=ChartSpec(kind, "T", [1, 2], {"Y": [5, 6]})))
    assert list(book["Chart data"].values) == [("Label", "Y"), (1, 5), (2, 6)]
    assert "'Chart data'!$B$2:$B$3" in part(tmp_path, "xl/charts/chart1.xml")


def test_a_pivot_table_covers_every_row(write, either_path, tmp_path):
    pivot = PivotSpec(["Name"], [("Cost", "sum")])
    book = write(Sheet("Rows", [Field("Name"), Field("Cost", "integer")], [["a", 1]] * 9, pivot=pivot))
    assert book.sheetnames == ["Rows", "Pivot table"]
    assert 'ref="A1:B10" sheet="Rows"' in part(tmp_path, "xl/pivotCache/pivotCacheDefinition1.xml")


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (Sheet("S", [Field("A")], [[1, 2]]), "a row has 2 values"),
        (Sheet("S", [Field("A")], [[1]], row_count=5), "should have 5 rows"),
        (Sheet("S", [], []), "columns"),
        (Sheet("S", [Field("A")], [[1]], pivot=PivotSpec(["B"], [("A", "sum")])), "needs a column B"),
    ],
)
def test_a_faulty_sheet_is_refused(write, tmp_path, sheet, cause):
    with pytest.raises(UserError, match=cause):
        write(sheet)
    assert not list(tmp_path.iterdir())


def test_cut_cells_are_reported_wherever_they_are(tmp_path):
    rows = [["x" * 40_000], ["😀" * 20_000], *[["short"]] * 1200, ["y" * 32_768], ["z" * 32_767]]
    [note] = write_workbook(tmp_path / "t.xlsx", [Sheet("Data", [Field("Text")], rows)])
    assert "3 cells at Excel's limit of 32,767 characters (Data!A2, Data!A3 and Data!A1204)" in note.message
    assert write_workbook(tmp_path / "t.xlsx", [Sheet("Data", [Field("Text")], rows[-1:])]) == []


def test_any_headers_make_a_valid_pivot_table(tmp_path):
    names = ["Re\x07gion", "qty", "Qty", "QTY (2)", "Sum of Qty (2)", "", "_x000D_", "x" * 300]
    fields = [Field(names[0]), *(Field(name, "integer") for name in names[1:])]
    pivot = PivotSpec([names[0]], [("Qty", "sum"), ("Qty", "sum")], columns=[names[0]])
    write_workbook(tmp_path / "a.xlsx", [Sheet("Data", fields, [("North", *range(7))], pivot=pivot)])
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    [table] = book["Pivot table"]._pivots
    headers = [cell.value for cell in book["Data"][1]]
    assert headers[:6] == ["Re gion", "qty", "Qty (2)", "QTY (2) (2)", "Sum of Qty (2)", "Column"]
    assert [field.name for field in table.cache.cacheFields] == headers
    assert [(each.fld, each.name) for each in table.dataFields] == [
        (2, "Sum of Qty (2) (2)"),
        (2, "Sum of Qty (2) (3)"),
    ]
