import re

import openpyxl
import pytest

from core.errors import UserError
from core.sheets.editing import RemoveSheet, RenameSheet, ReorderRows, SetWidths, WouldLoseError
from core.sheets.writing import Field, PivotSpec, Sheet, write_workbook
from tests.support.libreoffice import assert_whole
from tests.support.workbooks import building, changed_parts, parts, values, workbook

REVERSED = ReorderRows("Data", [4, 3, 2], "A2:C4")
ROWS = {"A1": "Item", "A2": "a", "A3": "b", "A4": "c", "B1": "Units", "B2": 1, "B3": 2, "B4": 4}


def test_a_record_takes_along_all_that_belongs_to_it(source, target, edit):
    with building(source) as (book, sheet):
        for address, value in ROWS.items():
            sheet.write(address, value, book.add_format({"bold": address == "A2"}))
        for row, units in ((2, 1), (3, 2), (4, 4)):
            sheet.write_formula(f"C{row}", f"=B{row}/SUM(B$2:B$4)*B7", None, units)
        sheet.write("D2", "a remark with no header")
        sheet.write("B7", 7)
        sheet.set_row(1, 30)
        sheet.write_comment("B2", "low")
        sheet.write_url("A3", "https://example.org/b", string="b")
        sheet.data_validation("B2:B3", {"validate": "custom", "value": "=B2>0"})
        book.add_worksheet("Other").write_formula("A1", "=Data!B2&INDEX(Data!A2:A4,1)", None, "1a")
    edit(REVERSED)
    sheet = openpyxl.load_workbook(target)["Data"]
    assert [cell.value for cell in sheet[4]] == ["a", 1, "=B4/SUM(B$2:B$4)*B7", "a remark with no header"]
    assert (sheet["A4"].font.b, sheet.row_dimensions[4].height, sheet["B4"].comment.text) == (True, 30, "low")
    (rule,) = sheet.data_validations.dataValidation
    assert (str(rule.sqref), rule.formula1) == ("B3:B4", "B3>0")
    assert values(target, "A1", formulas=True, sheet=1) == ["=Data!B4&INDEX(Data!A2:A4,1)"]
    assert values(target, "A1", sheet=1) == ["1c"]


@pytest.mark.parametrize(
    "formulas", [("=B2", "=C2+B3", "=C3+B4"), ("=SUM(B$2:B2)", "=SUM(B$2:B3)", "=SUM(B$2:B4)")]
)
def test_a_running_total_stays_and_is_worked_out_again(source, target, edit, formulas):
    running = dict(zip(("C2", "C3", "C4"), zip(formulas, (1, 3, 7), strict=True), strict=True))
    doubled = {f"D{row}": (f"=C{row}*2", total * 2) for row, total in ((2, 1), (3, 3), (4, 7))}
    workbook(source, ROWS | running | doubled | {"A9": ("=C4", 7)})
    assert "formulas in C" in edit(REVERSED).notes[0]
    assert values(target, "C2", "C3", "C4", "D2", "D4", "A9") == [4, 6, 7, 8, 14, 7]


def test_what_lies_beyond_an_empty_column_is_not_sorted(source, target, edit):
    workbook(source, ROWS | {"E2": "Rate", "F2": 2, "C2": ("=B2*F2", 2)})
    edit(REVERSED)
    assert values(target, "A2", "E2", "C4", formulas=True) == ["c", "Rate", "=B4*F2"]


def test_a_range_of_some_rows_or_a_merge_stops_a_sort(source, edit):
    workbook(source, ROWS | {"B6": ("=SUM(B2:B3)", 3)})
    with pytest.raises(WouldLoseError, match="one range by Data!B6"):
        edit(REVERSED)
    with building(source) as (_, sheet):
        sheet.merge_range("A2:A3", "a")
    with pytest.raises(UserError, match="A2:A3 is merged"):
        edit(REVERSED)


@pytest.fixture
def months(source):
    with building(source, "Jan") as (book, january):
        february, march, total = (book.add_worksheet(name) for name in ("Feb", "Mar", "Total"))
        for number, sheet in enumerate((january, february, march), 1):
            sheet.write_row("A1", [number, f"only in {sheet.name}"])
            sheet.print_area("A1:B1")
        total.write_formula("A1", "=SUM(Jan:Mar!A1)", None, 6)
        total.write_formula("A2", '=feb!A1&"Feb!A1"', None, "2Feb!A1")
        total.write_url("A3", "internal:Feb!A1")
        for host, shown in ((total, "Feb"), (january, "Jan")):
            chart = book.add_chart({"type": "bar"})
            chart.add_series({"values": f"={shown}!$A$1:$A$1"})
            host.insert_chart("D2", chart)
        january.write_comment("A1", "gone too")
        total.activate()


@pytest.mark.parametrize(("name", "written"), [("Q1", "'Q1'"), ("Bob's R&D", "'Bob''s R&D'"), ("FEB", "FEB")])
def test_a_new_name_reaches_all_that_names_the_sheet(months, source, target, edit, name, written):
    edit(RenameSheet("feb", name))
    book = openpyxl.load_workbook(target)
    assert book.sheetnames == ["Jan", name, "Mar", "Total"] and book[name].print_area
    assert book["Total"]["A2"].value == f'={written}!A1&"Feb!A1"'
    assert book["Total"]["A3"].hyperlink.location == f"{written}!A1"
    assert book["Total"]._charts[0].series[0].val.numRef.f == f"{written}!$A$1:$A$1"
    assert values(target, "A1", sheet=3) == [6] and "xl/worksheets/sheet2.xml" not in changed_parts(
        source, target
    )


def test_a_removed_sheet_leaves_nothing_behind(months, target, edit):
    edit(RemoveSheet("Jan"))
    book = openpyxl.load_workbook(target)
    assert (book.sheetnames, book.active.title) == (["Feb", "Mar", "Total"], "Total")
    assert (book["Total"]["A1"].value, values(target, "A1", sheet=2)) == ("=SUM('Feb:Mar'!A1)", [5])
    assert book["Mar"].print_area == "'Mar'!$A$1:$B$1"
    assert not any(
        re.search(rb"\bJan\b|gone too", data) for name, data in parts(target).items() if "theme" not in name
    )
    assert_whole(target)


def test_a_sheet_that_is_read_or_alone_stays(months, edit):
    with pytest.raises(WouldLoseError, match=r"Total!A2.*a chart on Total"):
        edit(RemoveSheet("Feb"))
    with pytest.raises(UserError, match="only visible sheet"):
        edit(*map(RemoveSheet, ("Total", "Jan", "Feb", "Mar")))
    with pytest.raises(UserError, match="already a sheet"):
        edit(RenameSheet("Jan", "mar"))


def test_a_pivot_table_follows_a_name_and_takes_its_cache_when_it_goes(source, target, edit):
    fields = [Field("Item"), Field("Units", "integer")]
    write_workbook(source, [Sheet("Data", fields, [("a", 1)], pivot=PivotSpec(["Item"], [("Units", "sum")]))])
    edit(RenameSheet("Data", "All rows"))
    assert b'sheet="All rows"' in parts(target)["xl/pivotCache/pivotCacheDefinition1.xml"]
    with pytest.raises(WouldLoseError, match="source of a pivot table"):
        edit(RemoveSheet("Data"))
    edit(RemoveSheet("Pivot table"))
    assert not any("pivot" in name.lower() or b"pivotCache" in data for name, data in parts(target).items())
    assert_whole(target)


def test_fitted_widths_leave_room_for_a_number_above_the_table(source, target, edit):
    with building(source) as (book, sheet):
        sheet.write("A1", "A title that is far longer than its column needs to be")
        sheet.write("B2", 1234567, book.add_format({"font_size": 22, "num_format": "#,##0"}))
        for row, cells in enumerate([("Item", "Qty", "Note"), ("a", 1, "x"), ("b", 2, "y")], 3):
            sheet.write_row(row, 0, cells)
    edit(SetWidths("Data"))
    widths = openpyxl.load_workbook(target)["Data"].column_dimensions
    assert widths["A"].width < 10 and widths["B"].width > 18
