from datetime import date, datetime

import openpyxl
import pytest

from core.errors import UserError
from core.sheets.editing import AddSheet, FillColumn, SetCells, WouldLoseError
from core.sheets.writing import Field, PivotSpec, Sheet, write_workbook
from tests.support.workbooks import building, changed_parts, parts, values, workbook

TABLE = "xl/tables/table1.xml"


@pytest.fixture
def sales(source):
    with building(source) as (book, sheet):
        columns = [
            {"header": "Item", "total_string": "Total"},
            {"header": "Units", "total_function": "sum", "total_value": 5},
        ]
        data = [["a", 2], ["b", 3]]
        sheet.add_table("B2:C5", {"name": "Sales", "columns": columns, "data": data, "total_row": True})
        book.add_worksheet("Summary").write_formula(
            "A1", '=MAX(Sales[Units])&"Sales[Units]"', None, "3Sales[Units]"
        )
        book.define_name("All", "=Sales[Units]")


def table(path):
    return openpyxl.load_workbook(path).worksheets[0].tables["Sales"]


def test_renaming_a_header_renames_the_column_everywhere(sales, target, edit):
    edit(SetCells("", "C2", "Units [k]"), SetCells("", "C3", 10))
    assert table(target).column_names == ["Item", "Units [k]"]
    assert values(target, "A1", formulas=True, sheet=1) == ["=MAX(Sales[Units '[k']])&\"Sales[Units]\""]
    assert b">Sales[Units '[k']]<" in parts(target)["xl/workbook.xml"]
    assert values(target, "C5") == [13]


def test_a_number_as_a_header_becomes_text(sales, target, edit):
    edit(SetCells("", "B2", 2024))
    assert values(target, "B2") == table(target).column_names[:1] == ["2024"]


@pytest.mark.parametrize(
    ("value", "message"), [("item", "already a column"), (None, "must be text"), ("=1", "must be text")]
)
def test_headers_stay_distinct_text(sales, edit, value, message):
    with pytest.raises(UserError, match=message):
        edit(SetCells("", "C2", value))


def test_the_totals_row_stays_in_step(sales, target, edit):
    edit(SetCells("", "B5", "All"), SetCells("", "C5", "=AVERAGE([Units])"))
    label, total = table(target).tableColumns
    assert (label.totalsRowLabel, total.totalsRowFunction) == ("All", "custom")
    assert (total.totalsRowFormula.attr_text, values(target, "C5")) == ("AVERAGE(Sales[Units])", [2.5])


def test_a_new_column_joins_the_table(sales, target, edit):
    edit(FillColumn("Data", "Double", "=[@Units]*2", number_format="0.0"))
    grown = table(target)
    assert (grown.ref, grown.autoFilter.ref, grown.column_names[-1]) == ("B2:D5", "B2:D4", "Double")
    assert grown.tableColumns[-1].calculatedColumnFormula.attr_text == "Sales[[#This Row],[Units]]*2"
    assert values(target, "D2", "D3", "D4", "D5") == ["Double", 4, 6, None]


def test_a_new_column_beside_plain_rows(source, target, edit):
    with building(source) as (book, sheet):
        sheet.write("A1", "Title")
        sheet.write_row("A3", ["Item", "Units"], book.add_format({"bold": True}))
        sheet.write_row("A4", ["a", 2])
        sheet.write_row("A5", ["b", 3])
        sheet.write("A7", "A footnote")
        sheet.autofilter("A3:B5")
    edit(FillColumn("", "Double", "=B4*2"), FillColumn("", "Remark", ["=1+1", None], "A4:B5"))
    cells = openpyxl.load_workbook(target, data_only=True).active
    assert [cell.value for cell in cells["C"]][2:] == ["Double", 4, 6, None, None]
    assert (cells["D4"].value, cells["C3"].font.b, cells.auto_filter.ref) == ("=1+1", True, "A3:D5")
    with pytest.raises(UserError, match="1 values for the 2 rows"):
        edit(FillColumn("", "Short", [1]))
    with pytest.raises(UserError, match="already a column"):
        edit(FillColumn("", "units", "=1"))


def test_adding_a_sheet(source, target, edit):
    workbook(source, {"A1": 1})
    edit(AddSheet("R&D", [["Day", "Note"], [date(2024, 1, 2), "=1+1"]]), SetCells("R&D", "C2", "=Data!A1+1"))
    assert values(target, "A2", "B2", "C2", sheet=1) == [datetime(2024, 1, 2), "=1+1", 2]
    assert "xl/worksheets/sheet1.xml" not in changed_parts(source, target)
    for name in ("data", "a/b", "x" * 32, " "):
        with pytest.raises(UserError, match="sheet"):
            edit(AddSheet(name, [[1]]))


def test_a_pivot_table_is_kept_and_marked_to_refresh(source, target, edit):
    fields = [Field("Item"), Field("Units", "integer")]
    write_workbook(source, [Sheet("Data", fields, [("a", 1)], pivot=PivotSpec(["Item"], [("Units", "sum")]))])
    assert "old figures stay in the pivot table" in edit(SetCells("Data", "B2", 5)).notes[0]
    [cache] = [name for name in changed_parts(source, target) if "pivot" in name]
    assert b'refreshOnLoad="1"' in parts(target)[cache]
    assert not edit(SetCells("Data", "H9", 5)).notes
    with pytest.raises(WouldLoseError, match="pivot table's output"):
        edit(SetCells("Pivot table", "A1:D9", 5))
