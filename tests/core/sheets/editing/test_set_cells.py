import re
from datetime import date, datetime, time

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import UserError
from core.sheets.editing import FormatCells, SetCells, Typed, WouldLoseError, edit_workbook, read_range
from tests.support.workbooks import (
    SHEET,
    building,
    changed_parts,
    link_part,
    parts,
    rewrite,
    values,
    workbook,
)

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"


def test_only_the_cell_changes(source, target, edit):
    with building(source) as (book, sheet):
        sheet.write_column("A1", [1, 2, 3], book.add_format({"bold": True}))
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Data!$A$1:$A$3"})
        sheet.insert_chart("C1", chart)
        sheet.insert_textbox("K1", "Note")
        sheet.add_sparkline("B1", {"range": "A1:A3"})
        sheet.data_validation("A1:A3", {"validate": "integer", "criteria": ">", "value": 0})
    assert edit(SetCells("data", "a2", 42)).lines == ["Data!A2: 2 → 42"]
    assert changed_parts(source, target) == {SHEET}
    expected = parts(source)[SHEET].replace(b"<v>2<", b"<v>42<").replace(b'r="2" spans="1:1"', b'r="2"')
    assert parts(target)[SHEET] == expected


def test_new_cells_go_in_order_and_widen_the_dimension(source, target, edit):
    workbook(source, {"B2": 1, "D2": 2, "B5": 3})
    edit(*(SetCells("", address, 9) for address in ("C2", "A1", "B4", "AA7")))
    xml = parts(target)[SHEET].decode()
    assert re.findall(r'<c r="(\w+)"', xml) == ["A1", "B2", "C2", "D2", "B4", "B5", "AA7"]
    assert '<dimension ref="A1:AA7"/>' in xml


def test_an_empty_sheet_a_grid_and_a_name(source, target, edit):
    with building(source) as (book, _):
        book.define_name("Rate", "=Data!$E$1")
    edit(SetCells("", "B2", [[1, "x"], [True, None]]), SetCells("", "rate", 0.2))
    assert values(target, "B2", "C2", "B3", "C3", "E1") == [1, "x", True, None, 0.2]


@settings(max_examples=25)
@given(
    st.text(min_size=1).filter(lambda text: text[0] not in "='")
    | st.sampled_from(["_x000D_", " <&> ", "\r\n"])
)
def test_any_text_round_trips(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("text")
    edit_workbook(workbook(folder / "a.xlsx", {}), folder / "b.xlsx", [SetCells("", "A1", text)])
    assert read_range(folder / "b.xlsx", "", "A1")[0].value == text
    assert openpyxl.load_workbook(folder / "b.xlsx").active["A1"].data_type == "s"


@pytest.mark.parametrize(
    ("typed", "value", "number_format"),
    [
        (Typed("-1,234.50"), -1234.5, "#,##0.00"),
        (Typed("1.234,5"), 1234.5, "#,##0.0"),
        (Typed("12,5"), 12.5, "General"),
        (Typed("1,234", decimal="comma"), 1.234, "General"),
        (Typed("(1 200)"), -1200, "#,##0"),
        (Typed("12.5%"), 0.125, "0.0%"),
        (Typed("$5"), 5, '"$"#,##0'),
        (Typed("true"), True, "General"),
        (Typed("2024-03-31"), datetime(2024, 3, 31), "yyyy-mm-dd"),
        (Typed("31/03/2024"), datetime(2024, 3, 31), "yyyy-mm-dd"),
        (Typed("01/02/2024", dates="mdy"), datetime(2024, 1, 2), "yyyy-mm-dd"),
        (Typed("5 Mar 2024"), datetime(2024, 3, 5), "yyyy-mm-dd"),
        (Typed("2024-03-31 14:30"), datetime(2024, 3, 31, 14, 30), "yyyy-mm-dd hh:mm"),
        (Typed("9:05"), time(9, 5), "h:mm"),
        *(
            (Typed(text), text, "General")
            for text in ("007", "4111111111111111", "+442071234567", "1.2.3", "12E5")
        ),
        (Typed("'=A1"), "=A1", "General"),
    ],
)
def test_typed_text(source, target, edit, typed, value, number_format):
    workbook(source, {})
    edit(SetCells("", "A1", typed))
    cell = openpyxl.load_workbook(target).active["A1"]
    assert (cell.value, cell.number_format) == (value, number_format)
    assert cell.data_type != "f"


def test_what_could_be_misread_is_said(source, edit):
    with building(source) as (book, sheet):
        sheet.write("A1", 0.1, book.add_format({"num_format": "0%"}))
        sheet.write("A2", "01", book.add_format({"num_format": "@"}))
        sheet.data_validation("A3", {"validate": "list", "source": ["Open", "Paid"]})
        sheet.data_validation(
            "A4", {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": 1}
        )
    for address, text, note in [
        ("A1", "12", "If you meant 12%"),
        ("A2", "12", "stored as text"),
        ("A3", "Late", "allows Open, Paid"),
        ("A4", "2", "numbers between 0 and 1"),
        ("A5", "1,234", "decimal=comma"),
    ]:
        assert note in edit(SetCells("", address, Typed(text))).notes[0]
    assert not edit(SetCells("", "A3", "paid"), SetCells("", "A4", 0.5)).notes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (SetCells("Dat", "A1", 1), "Did you mean Data"),
        (SetCells("", "B", 1), "not a cell or a range"),
        (SetCells("", "A0", 1), "outside a sheet"),
        (SetCells("", "XFE1", 1), "outside a sheet"),
        (SetCells("", "A1:Z999999", 1), "One edit can change up to"),
        (SetCells("", "A1:B2", [[1, 2]]), "values are 1 × 2"),
        (SetCells("", "A1", float("nan")), "not a number"),
        (SetCells("", "A1", "x" * 40_000), "32,767"),
        (SetCells("", "A1", Typed("01/02/2024")), "02 January or 01 February"),
        (SetCells("", "A1", Typed("2024-02-30")), "not a real date"),
        (FormatCells("", "A1", "dollars"), "not a number format"),
        (FormatCells("", "A1", highlight="shiny"), "not a colour"),
    ],
)
def test_a_refused_edit_writes_nothing(source, target, edit, change, message):
    workbook(source, {})
    with pytest.raises(UserError, match=message):
        edit(SetCells("", "C3", 1), change)
    assert not target.exists()


def test_the_1904_system(source, target, edit):
    workbook(source, {"A1": 0, "B1": ("=YEAR(A1)", 1904)}, date_1904=True)
    edit(SetCells("", "A1", date(2024, 1, 1)))
    assert b"<v>43830</v>" in parts(target)[SHEET]
    assert values(target, "A1", "B1") == [datetime(2024, 1, 1), 2024]


def test_prefixes_inline_strings_and_cells_without_addresses(source, target, edit):
    xml = (
        f"<x:worksheet xmlns:x='{MAIN}'><x:sheetData><!-- <x:row> -->\n<x:row>\n"
        "<x:c t='inlineStr'><x:is><x:r><x:t>a</x:t></x:r><x:r><x:t><![CDATA[<b>]]></x:t></x:r></x:is></x:c>"
        "<x:c/><x:c><x:v>2</x:v></x:c></x:row><x:row/><x:row><x:c r='A3'><x:f>C1*2</x:f><x:v>4</x:v></x:c>"
        "</x:row></x:sheetData></x:worksheet>"
    )
    rewrite(workbook(source, {}), SHEET, lambda _: xml)
    edit(SetCells("", "C1", 5), SetCells("", "B2", "new"), SetCells("", "D1", date(2024, 1, 1)))
    assert values(target, "A1", "C1", "B2", "A3") == ["a<b>", 5, "new", 10]


def test_macros_survive_and_formulas_are_still_recalculated(source, target, edit):
    link_part(workbook(source, {"A1": 1, "B1": ("=A1*2", 2)}), "vbaProject.bin", "vbaProject", "macro")
    macro_type = "vnd.ms-excel.sheet.macroEnabled.main"
    plain_type = "vnd.openxmlformats-officedocument.spreadsheetml.sheet.main"
    rewrite(source, "[Content_Types].xml", lambda xml: xml.replace(plain_type, macro_type))
    edit(SetCells("", "A1", 4))
    assert (changed_parts(source, target), values(target, "B1")) == ({SHEET}, [8])


def test_merged_cells(source, target, edit):
    with building(source) as (_, sheet):
        sheet.merge_range("A1:C1", "Title")
    with pytest.raises(UserError, match="Set A1 instead"):
        edit(SetCells("", "B1", 1))
    assert edit(SetCells("", "A1:D1", 7)).changed == 2
    assert [cell.address for cell in read_range(target, "", "1:1")] == ["A1", "D1"]


def test_a_protected_sheet_asks_first_and_stays_protected(source, target, edit):
    with building(source) as (book, sheet):
        sheet.set_column("B:B", None, book.add_format({"locked": False}))
        sheet.protect()
    edit(SetCells("", "B2", 1))
    with pytest.raises(WouldLoseError, match="protected"):
        edit(SetCells("", "A1", 1))
    edit(SetCells("", "A1", 1), accept_losses=True)
    assert openpyxl.load_workbook(target).active.protection.sheet


def test_overwriting_the_first_cell_of_a_shared_formula(source, target, edit):
    workbook(source, {"A1": 1, "A2": 2, "A3": 3, **{f"B{n}": (f"=A{n}*$A$1", n) for n in (1, 2, 3)}})
    first = '<f t="shared" ref="B1:B3" si="0">A1*'
    rewrite(
        source,
        SHEET,
        lambda xml: re.sub(r"<f>A[23].*?</f>", '<f t="shared" si="0"/>', xml.replace("<f>A1*", first)),
    )
    report = edit(SetCells("", "B1", 0), SetCells("", "A3", 10))
    assert values(target, "B1", "B2", "B3", formulas=True) == [0, "=A2*$A$1", "=A3*$A$1"]
    assert values(target, "B2", "B3") == [2, 10]
    assert report.notes == ("This replaced a formula.",)


def test_the_calc_chain_forgets_cells_that_are_no_longer_formulas(source, target, edit):
    workbook(source, {"A1": ("=1", 1), "A2": ("=2", 2)})
    link_part(
        source,
        "calcChain.xml",
        "calcChain",
        f'<calcChain xmlns="{MAIN}"><c r="A1" i="1"/><c r="A2"/></calcChain>',
    )
    edit(SetCells("", "A1", 5))
    assert re.findall(rb"<c .*?>", parts(target)["xl/calcChain.xml"]) == [b'<c r="A2" i="1"/>']
    edit(SetCells("", "A1:A2", 5))
    assert not any(b"calcChain" in name.encode() + data for name, data in parts(target).items())


def test_formats_and_highlights_keep_the_rest_of_the_style(source, target, edit):
    with building(source) as (book, sheet):
        sheet.write_row("A1", [1, 2], book.add_format({"italic": True}))
        sheet.write_formula("A2", "=A1", None, 1)
    edit(FormatCells("", "A1:A3", '0.0 "kg"', "yellow"))
    cells = openpyxl.load_workbook(target, data_only=True).active
    first = cells["A1"]
    assert (first.number_format, first.fill.fgColor.rgb, first.font.i) == ('0.0 "kg"', "FFFFF2A8", True)
    assert (cells["B1"].number_format, cells["B1"].fill.patternType, cells["A2"].value) == (
        "General",
        None,
        1,
    )
    assert changed_parts(source, target) == {SHEET, "xl/styles.xml"}
    again = target.with_name("again.xlsx")
    edit_workbook(target, again, [FormatCells("", "A1", '0.0 "kg"', "yellow")])
    assert not changed_parts(target, again)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"PK\x03\x04broken", "damaged"),
        (b"<html><table>", "/convert xlsx"),
        (b"%PDF-1", "neither"),
    ],
)
def test_files_that_are_not_workbooks(source, edit, content, message):
    source.write_bytes(content)
    with pytest.raises(UserError, match=message):
        edit(SetCells("", "A1", 1))
