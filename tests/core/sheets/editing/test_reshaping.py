"""What follows when rows and columns come and go, and what stops that."""

import re

import openpyxl
import pytest

from core.errors import UserError
from core.sheets.editing import (
    DeleteColumns,
    DeleteRows,
    FillColumn,
    InsertColumns,
    InsertRows,
    MoveColumn,
    SetCells,
    WouldLoseError,
    range_after,
)
from core.sheets.writing import Field, PivotSpec, Sheet, write_workbook
from tests.support.libreoffice import assert_whole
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

NUMBERS = {f"{column}{row}": row * (10**place) for place, column in enumerate("ABC") for row in range(1, 7)}


def text(path, part=SHEET):
    return parts(path)[part].decode()


@pytest.fixture
def busy(source):
    """One of everything that points at cells."""
    with building(source) as (book, sheet):
        sheet.write_row("A1", ["Item", "Units", "Price"])
        for row in range(2, 7):
            sheet.write_row(f"A{row}", [f"item {row}", row, row * 10])
        sheet.merge_range("A8:C9", "A footnote")
        sheet.autofilter("A1:C6")
        sheet.filter_column("C", "x > 0")
        sheet.freeze_panes(1, 1)
        sheet.set_column("C:C", 30)
        sheet.set_row(4, 45)
        sheet.data_validation("B2:B6", {"validate": "list", "source": "=$C$2:$C$6"})
        rule = {"type": "formula", "criteria": "=$C2>$B$6", "format": book.add_format({"bold": True})}
        sheet.conditional_format("A2:C6", rule)
        sheet.write_comment("B4", "Counted twice")
        sheet.write_url("E1", "internal:Data!C5", string="Go")
        sheet.add_sparkline("D5", {"range": "Data!B5:C5"})
        sheet.print_area("A1:C9")
        sheet.repeat_rows(0)
        sheet.set_h_pagebreaks([5])
        chart = book.add_chart({"type": "line"})
        chart.add_series({"name": "=Data!$C$1", "categories": "=Data!$A$2:$A$6", "values": "=Data!$C$2:$C$6"})
        sheet.insert_chart("F12", chart)
        sheet.insert_textbox("F30", "", {"textlink": "=$C$6"})
        book.add_worksheet("Other").write_formula("A1", "=SUM(Prices)", None, 200)
        book.add_worksheet("Apart").write("A1", "untouched")
        book.define_name("Prices", "=Data!$C$2:$C$6")


def test_everything_follows_inserted_rows_and_columns(busy, source, target, edit):
    report = edit(InsertRows("Data", 4, 2), InsertColumns("Data", "B"))
    assert report.summaries == ("Inserted 2 rows at 4 on Data", "Inserted 1 column at B on Data")
    book = openpyxl.load_workbook(target)
    sheet = book["Data"]
    assert [cell.value for cell in sheet[6]][:4] == ["item 4", None, 4, 40]
    assert (str(sheet.merged_cells), sheet.auto_filter.ref) == ("A10:D11", "A1:D8")
    assert sheet.auto_filter.filterColumn[0].colId == 3
    assert (sheet.column_dimensions["D"].width > 29, sheet.row_dimensions[7].height) == (True, 45)
    (validation,) = sheet.data_validations.dataValidation
    assert (str(validation.sqref), validation.formula1) == ("C2:C8", "$D$2:$D$8")
    (rules,) = sheet.conditional_formatting
    assert (str(rules.sqref), rules.rules[0].formula) == ("A2:D8", ["$D2>$C$8"])
    assert sheet["C6"].comment.text == "Counted twice" and sheet["F1"].hyperlink.location == "Data!D7"
    assert "<x:Row>5</x:Row><x:Column>2</x:Column>" in text(target, "xl/drawings/vmlDrawing1.vml")
    assert "<xm:f>Data!C7:D7</xm:f><xm:sqref>E7</xm:sqref>" in text(target)
    assert (sheet.print_area, sheet.row_breaks.brk[0].id) == ("'Data'!$A$1:$D$11", 7)
    assert (book.defined_names["Prices"].attr_text, sheet.freeze_panes) == ("Data!$D$2:$D$8", "B2")
    chart, drawing = text(target, "xl/charts/chart1.xml"), text(target, "xl/drawings/drawing1.xml")
    assert re.findall("<c:f>(.*?)<", chart) == ["Data!$D$1", "Data!$A$2:$A$8", "Data!$D$2:$D$8"]
    assert '<c:ptCount val="7"/>' in chart and '<c:pt idx="6"><c:v>60</c:v>' in chart
    assert re.search(r"<xdr:from><xdr:col>6<.*?<xdr:row>13<", drawing) and 'textlink="$D$8"' in drawing
    assert values(target, "A1", sheet=1) == [200]
    kept = {"xl/worksheets/sheet2.xml", "xl/worksheets/sheet3.xml", "xl/styles.xml", "xl/sharedStrings.xml"}
    assert not kept & changed_parts(source, target)
    assert_whole(target)


def test_what_lay_in_deleted_rows_goes_with_them(busy, source, target, edit):
    edit(DeleteRows("Data", [2, 4, 5, 8]))
    sheet = openpyxl.load_workbook(target)["Data"]
    assert [cell.value for cell in sheet["A"]] == ["Item", "item 3", "item 6", None, "A footnote"]
    assert not any(cell.comment for row in sheet.iter_rows() for cell in row)
    assert "<v:shape " not in text(target, "xl/drawings/vmlDrawing1.vml") and "sparkline" not in text(target)
    (rules,) = sheet.conditional_formatting
    assert (str(rules.sqref), rules.rules[0].formula, str(sheet.merged_cells)) == (
        "A2:C3",
        ["$C2>$B$3"],
        "A5:C5",
    )
    assert values(target, "A1", sheet=1) == [90]
    assert "item 4" not in text(target, "xl/sharedStrings.xml")


def test_all_that_would_break_is_named_and_nothing_is_written(busy, target, edit):
    with pytest.raises(WouldLoseError) as refusal:
        edit(DeleteColumns("Data", ["C"]))
    for what in ("the name Prices", "conditional format", "validation rule", "a chart on Data"):
        assert what in str(refusal.value)
    assert not target.exists()
    edit(DeleteColumns("Data", ["C"]), accept_losses=True)
    assert openpyxl.load_workbook(target).defined_names["Prices"].attr_text == "Data!#REF!"
    assert values(target, "A1", sheet=1) != [200]


@pytest.mark.parametrize(
    ("change", "before", "after"),
    [
        (
            InsertRows("Data", 3),
            "=SUM(Data!A2:$B$4,Data!3:5,Data!A:A)",
            "=SUM(Data!A2:$B$5,Data!4:6,Data!A:A)",
        ),
        (InsertRows("Data", 3), '=data!A3&"Data!A3"&A3', '=data!A4&"Data!A3"&A3'),
        (InsertRows("Data", 3), "=SUM(Data!A2:A1048576)+[1]Data!A5", "=SUM(Data!A2:A1048576)+[1]Data!A5"),
        (InsertRows("Data", 2), "=HLOOKUP(1,Data!A1:C6,3,0)", "=HLOOKUP(1,Data!A1:C7,4,0)"),
        (InsertColumns("Data", "B"), "=VLOOKUP(1,Data!A:C,{1,3},0)", "=VLOOKUP(1,Data!A:D,{1,4},0)"),
        (
            DeleteColumns("Data", ["B"]),
            "=INDEX(Data!A1:C6,MATCH(2,Data!A:A,0),3)",
            "=INDEX(Data!A1:B6,MATCH(2,Data!A:A,0),2)",
        ),
        (DeleteRows("Data", [1, 2, 6]), "=SUM(Data!A2:B6)+LOG10(Data!C4)", "=SUM(Data!A1:B3)+LOG10(Data!C2)"),
        (
            InsertRows("Data", 5),
            '=INDIRECT("Data!A2")+SUM(Data:Other!B2)',
            '=INDIRECT("Data!A2")+SUM(Data:Other!B2)',
        ),
        (InsertRows("Data", 2), '=INDIRECT("Data!A2")', "written as text"),
        (InsertRows("Data", 2), '=INDIRECT("Data!A"&B1)', "written as text"),
        (InsertRows("Data", 2), "=SUM(Data:Other!B2)", "read as one range"),
        (DeleteColumns("Data", ["B"]), "=VLOOKUP(1,Data!A:C,2,0)", "#REF!"),
        (DeleteColumns("Data", ["A"]), "=VLOOKUP(1,Data!A:C,2,0)", "#REF!"),
    ],
)
def test_a_formula_reads_the_same_cells_or_stops_the_edit(source, target, edit, change, before, after):
    with building(source) as (book, sheet):
        for address, number in NUMBERS.items():
            sheet.write(address, number)
        book.add_worksheet("Other").write_formula("A1", before, None, 0)
    if after.startswith("="):
        edit(change)
        assert values(target, "A1", formulas=True, sheet=1) == [after]
    else:
        with pytest.raises(WouldLoseError, match=f"Other!A1.*{after}|{after}.*Other!A1"):
            edit(change)


def test_shared_formulas_and_the_calculation_chain_follow(source, target, edit):
    workbook(source, NUMBERS | {f"D{row}": (f"=A{row}+$B$6", row + 60) for row in (1, 2, 3)})
    rewrite(source, SHEET, lambda xml: xml.replace("<f>A1+", '<f t="shared" ref="D1:D3" si="0">A1+'))
    rewrite(source, SHEET, lambda xml: re.sub(r"<f>A.\+\$B\$6</f>", '<f t="shared" si="0"/>', xml))
    link_part(
        source, "calcChain.xml", "calcChain", '<calcChain><c r="D1" i="1"/><c r="D2"/><c r="D3"/></calcChain>'
    )
    edit(DeleteRows("", [1]))
    assert values(target, "D1", "D2", formulas=True) == ["=A1+$B$5", "=A2+$B$5"]
    assert re.findall(r'r="(\w+)"', text(target, "xl/calcChain.xml")) == ["D1", "D2"]


@pytest.mark.parametrize("change", [InsertRows("", 3, 9), DeleteRows("", [2, 4])])
def test_copied_formulas_follow_as_one(source, target, edit, change):
    """Those in D share one text, those in E each have their own, and F only looks like such a copy."""
    kinds = {"D": "=A{0}+$B$6", "E": '=SUM(A{0}:C{0})&"<"&B6', "F": "=A{0}+{0}"}
    cells = {f"{column}{row}": (text.format(row), 0) for column, text in kinds.items() for row in range(1, 6)}
    workbook(source, NUMBERS | {at: cell for at, cell in cells.items() if at not in ("F1", "F2", "F3")})
    rewrite(source, SHEET, lambda xml: xml.replace("<f>A1+$", '<f t="shared" ref="D1:D5" si="0">A1+$'))
    rewrite(source, SHEET, lambda xml: re.sub(r"<f>A.\+\$B\$6</f>", '<f t="shared" si="0"/>', xml))
    edit(change)
    third, fifth = (12, 14) if isinstance(change, InsertRows) else (2, 3)
    assert (
        f'ref="D1:D{fifth}" si="0">A1+$B${fifth + 1}<' in text(target) and text(target).count('si="0"/>') > 1
    )
    assert values(target, f"E{third}", f"F{fifth}", formulas=True) == [
        f'=SUM(A{third}:C{third})&"<"&B{fifth + 1}',
        f"=A{fifth}+5",
    ]


def test_results_that_a_blank_row_cannot_change_are_kept_though_the_engine_lacks_a_function(
    source, target, edit
):
    workbook(source, NUMBERS | {"E1": ("=SUM(A1:A6)", 21), "E2": ("=NOSUCH(E1)", 7), "E6": ("=ROW()", 6)})
    assert not edit(InsertRows("", 3)).stale
    assert values(target, "E1", "E2", "E7") == [21, 7, 7]
    assert edit(DeleteRows("", [3])).stale and values(target, "E2") == [None]


@pytest.mark.parametrize(("gone", "balances"), [([3, 4], [1, 3, 8, 14]), ([1, 2], [3, 7, 12, 18])])
def test_a_running_balance_closes_over_deleted_rows(source, target, edit, gone, balances):
    running = {f"D{row}": (f"=D{row - 1}+A{row}", row * (row + 1) // 2) for row in range(2, 7)}
    workbook(source, NUMBERS | running | {"D1": ("=A1", 1)})
    assert "Running formulas" in edit(DeleteRows("", gone)).notes[0]
    assert values(target, "D1", "D2", "D3", "D4") == balances


def test_rows_inserted_just_above_a_total_are_added_in(source, target, edit):
    workbook(source, NUMBERS | {"A7": ("=SUM(A1:A6)", 21), "B7": ("=ROWS(B1:B6)", 6)})
    edit(InsertRows("", 7), SetCells("", "A7", 100))
    assert values(target, "A8", "B8") == [121, 6]


def test_an_array_formula_moves_whole_or_not_at_all(source, target, edit):
    with building(source) as (_, sheet):
        sheet.write_column("A2", [1, 2, 3])
        sheet.write_array_formula("C2:C4", "{=A2:A4*2}", None, 2)
    edit(InsertRows("", 1))
    assert '<f t="array" ref="C3:C5">A3:A5*2</f>' in text(target)
    with pytest.raises(UserError, match="C2:C4 is filled by one array formula"):
        edit(DeleteRows("", [3]))


@pytest.fixture
def tables(source):
    with building(source) as (book, sheet):
        double = {
            "header": "Double",
            "formula": "=Sales[@[Units]]*2",
            "total_function": "sum",
            "total_value": 12,
        }
        columns = [
            {"header": "Item", "total_string": "Total"},
            {"header": "Units"},
            double,
            {"header": "Note"},
        ]
        data = [["a", 1], ["b", 2], ["c", 3]]
        sheet.add_table("A2:D6", {"name": "Sales", "columns": columns, "data": data, "total_row": True})
        for row in (3, 4, 5):
            sheet.write_formula(f"C{row}", "=Sales[[#This Row],[Units]]*2", None, 2 * row - 4)
        sheet.add_table("F2:G5", {"name": "Beside", "data": [["x", 7], ["y", 8], ["z", 9]]})
        book.add_worksheet("Other").write_formula("A1", "=COUNTA(Sales[[Units]:[Note]])", None, 6)


def table(path, name="Sales"):
    return openpyxl.load_workbook(path).worksheets[0].tables[name]


def test_a_table_gains_rows_with_its_formulas_and_columns_with_a_name(tables, target, edit):
    edit(InsertRows("Data", 3), InsertColumns("Data", "B"), SetCells("Data", "C3", 10))
    assert (table(target).ref, table(target).autoFilter.ref) == ("A2:E7", "A2:E6")
    assert table(target).column_names == ["Item", "Column1", "Units", "Double", "Note"]
    assert values(target, "B2", "D3", "D7") == ["Column1", 20, 32]
    assert_whole(target)


def test_a_filled_column_is_inserted_in_a_table(tables, target, edit):
    edit(FillColumn("Data", "Half", "=B3/2+C3", "A3:D5", "0.0", before="B"))
    assert table(target).column_names[:3] == ["Item", "Half", "Units"]
    assert values(target, "B3", formulas=True) == ["=C3/2+D3"] and values(target, "B5") == [7.5]


def test_a_table_loses_columns_rows_and_at_last_itself(tables, target, edit):
    edit(DeleteColumns("Data", ["D"]), DeleteRows("Data", [6]), DeleteColumns("Data", ["E", "F"]))
    assert (table(target).ref, table(target).totalsRowCount) == ("A2:C5", None)
    assert values(target, "A1", formulas=True, sheet=1) == ["=COUNTA(Sales[[Units]:[Double]])"]
    assert "xl/tables/table2.xml" not in parts(target)
    assert_whole(target)


def test_records_are_deleted_without_harm_to_the_table_beside(tables, target, edit):
    assert "Only columns A to D" in edit(DeleteRows("Data", [3], "A3:D5")).notes[0]
    assert values(target, "A3", "A5", "C5", "A6", "F3", "G5") == ["b", "Total", 10, None, "x", 9]
    assert (table(target).ref, table(target, "Beside").ref) == ("A2:D5", "F2:G5")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (DeleteRows("Data", [2]), "header of the table Sales"),
        (DeleteRows("Data", [3, 4, 5]), "no rows"),
        (DeleteColumns("Data", ["B"]), "Data!C3"),
        (InsertRows("Data", 0), "run from 1"),
        (InsertRows("Data", 1, 0), "from 1 to 100,000"),
        (InsertColumns("Data", "A", 16_380), "past its last column"),
    ],
)
def test_what_a_table_or_the_sheet_cannot_take_is_refused(tables, edit, change, cause):
    with pytest.raises(UserError, match=cause):
        edit(change)


def test_a_pivot_tables_source_and_place_follow(source, target, edit):
    fields = [Field("Item"), Field("Note"), Field("Units", "integer")]
    rows = [("a", "x", 1), ("b", "y", 2)]
    write_workbook(source, [Sheet("Data", fields, rows, pivot=PivotSpec(["Item"], [("Units", "sum")]))])
    cache, pivot = "xl/pivotCache/pivotCacheDefinition1.xml", "xl/pivotTables/pivotTable1.xml"
    place = re.search(r'location ref="(\w+)', text(source, pivot))[1]
    edit(
        InsertRows("Data", 1),
        InsertColumns("Data", "B"),
        DeleteColumns("Data", ["C"]),
        InsertColumns("Pivot table", "A"),
    )
    assert 'ref="A2:C4"' in text(target, cache) and values(target, "B2") == ["Column1"]
    assert f'location ref="B{place[1:]}' in text(target, pivot)
    with pytest.raises(WouldLoseError, match="uses the column Units"):
        edit(DeleteColumns("Data", ["C"]))
    with pytest.raises(UserError, match="cut through the pivot table"):
        edit(DeleteRows("Pivot table", [int(place[1:])]))


def test_new_rows_look_like_records_and_not_like_the_header(source, target, edit):
    with building(source) as (book, sheet):
        sheet.write("A1", "Price", book.add_format({"bold": True}))
        sheet.write_column("A2", [1, 2], book.add_format({"num_format": "0.00"}))
        sheet.freeze_panes(1, 0)
    edit(InsertRows("", 2), InsertRows("", 1))
    sheet = openpyxl.load_workbook(target).active
    assert (sheet["A3"].number_format, sheet["A3"].font.b, sheet.freeze_panes) == ("0.00", False, "A3")


def test_a_protected_sheet_asks_first(source, edit):
    with building(source) as (_, sheet):
        sheet.write_column("A1", [1, 2])
        sheet.protect("", {"insert_rows": True})
    edit(InsertRows("", 1))
    with pytest.raises(WouldLoseError, match="protected"):
        edit(DeleteRows("", [1]))


def test_prefixed_xml_and_cells_without_addresses_move_too(source, target, edit):
    workbook(source, {"A1": 1, "B1": 2, "A2": 3, "B2": ("=A1+A2", 4)})
    rewrite(source, SHEET, lambda xml: re.sub(r' r="\w+"', "", xml))
    rewrite(source, SHEET, lambda xml: re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace("xmlns=", "xmlns:x="))
    edit(InsertRows("", 2), InsertColumns("", "A"))
    assert values(target, "B1", "C1", "B3", "C3", formulas=True) == [1, 2, 3, "=B1+B3"]


@pytest.mark.parametrize(
    ("cells", "after"), [("B3:F20", "B5:F22"), ("B3:F", "B5:F"), ("3:4", "5:6"), ("B:F", "B:F")]
)
def test_a_range_by_which_a_file_is_read_can_follow(cells, after):
    assert range_after(InsertRows("", 1, 2), cells) == after


def test_everything_follows_a_column_that_moves(busy, target, edit):
    edit(MoveColumn("Data", "A", "C"))
    book = openpyxl.load_workbook(target)
    sheet = book["Data"]
    assert [cell.value for cell in sheet[4]][:3] == [4, 40, "item 4"]
    assert (str(sheet.merged_cells), sheet["A8"].value) == ("A8:C9", "A footnote")
    assert (sheet.auto_filter.ref, sheet.auto_filter.filterColumn[0].colId) == ("A1:C6", 1)
    assert sheet.column_dimensions["B"].width > 29 and sheet["A4"].comment.text == "Counted twice"
    (validation,), (rules,) = sheet.data_validations.dataValidation, sheet.conditional_formatting
    assert (str(validation.sqref), validation.formula1) == ("A2:A6", "$B$2:$B$6")
    assert (str(rules.sqref), rules.rules[0].formula) == ("A2:C6", ["$B2>$A$6"])
    assert book.defined_names["Prices"].attr_text == "Data!$B$2:$B$6"
    assert_whole(target)


def test_a_tables_definition_follows_a_column_that_moves_within_it(source, target, edit):
    with building(source) as (_, sheet):
        columns = [{"header": name} for name in ("Item", "Units", "Price")]
        sheet.add_table("A1:C3", {"columns": columns, "data": [["Nut", 2, 5], ["Bolt", 3, 7]]})
    edit(MoveColumn("Data", "C", "A"))
    assert openpyxl.load_workbook(target)["Data"].tables["Table1"].column_names == ["Price", "Item", "Units"]
    assert values(target, "A1", "A2") == ["Price", 5]
    with pytest.raises(UserError, match="into or out of"):
        edit(MoveColumn("Data", "A", "E"))


@pytest.mark.parametrize(
    ("formula", "moved"),
    [
        ("=SUM(A1:C1)+VLOOKUP(2,A1:C6,3,0)", "=SUM(A1:C1)+VLOOKUP(2,A1:C6,2,0)"),
        ("=SUM(A1:B1)", None),
        ("=VLOOKUP(2,A1:C6,A3,0)", None),
        ("=VLOOKUP(20,B1:C6,2,0)", None),
        ("=INDEX(A1:C1,3)", None),
        ("=SUMPRODUCT(A1:C1,E1:G1)", None),
    ],
)
def test_a_formula_that_a_moved_column_would_mislead_stops_the_edit(source, target, edit, formula, moved):
    workbook(source, NUMBERS | {"A9": formula})
    if moved:
        edit(MoveColumn("Data", "C", "B"))
        assert openpyxl.load_workbook(target)["Data"]["A9"].value == moved
    else:
        with pytest.raises(WouldLoseError, match="Data!A9"):
            edit(MoveColumn("Data", "C", "B"))
