import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import UserError
from core.sheets.editing import SetCells, edit_workbook, evaluate_formula, read_range
from tests.support.workbooks import SHEET, building, changed_parts, parts, rewrite, values, workbook

NUMBERS = {"A1": 3, "A2": 1, "A3": 2}


def test_dependents_get_new_results_and_others_are_left_alone(source, target, edit):
    formulas = {
        "B1": ("=SUM(A:A)", 6),
        "B2": ('=IF(B1>9,"big","small")', "small"),
        "B3": ("=MYSTERY(A2)", 77),
    }
    workbook(source, NUMBERS | formulas)
    report = edit(SetCells("", "A1", 30))
    assert values(target, "B1", "B2", "B3") == [33, "big", 77]
    assert report.lines[1:] == ["Data!B1: 6 → 33", "Data!B2: small → big"]
    assert changed_parts(source, target) == {SHEET}


@pytest.mark.parametrize(
    ("formula", "before", "after"),
    [
        ("='It''s'!B2*2", 2, 10),
        ("=SUM('It''s:Last'!B2)", 1, 5),
        ("=Total", 3, 7),
        ("=SUM(Costs[Net amount])", 3, 7),
        ("=SUM('It''s'!2:2)", 1, 5),
        ("=INDIRECT(\"'It''s'!B\"&2)", 1, 5),
        ("=OFFSET('It''s'!A1,1,1)", 1, 5),
    ],
)
def test_dependents_are_found_however_they_refer(source, target, edit, formula, before, after):
    with building(source) as (book, sheet):
        sheet.write_formula("A1", formula, None, before)
        columns = [{"header": "Item"}, {"header": "Net amount"}]
        table = {"name": "Costs", "columns": columns, "data": [["a", 1], ["b", 2]]}
        book.add_worksheet("It's").add_table("A1:B3", table)
        book.add_worksheet("Last")
        book.define_name("Total", "=SUM(Costs[Net amount])")
    edit(SetCells("It's", "B2", 5))
    assert values(target, "A1") == [after]


@pytest.mark.parametrize(
    ("formula", "stored", "reason"),
    [
        ("=A1*2", 99, "could not reproduce the result that the file holds for Data!B1"),
        ("=IFERROR(MYSTERY(A1),6)", 6, "function MYSTERY"),
        ("=A1*[1]Rates!A1", 6, "another workbook"),
    ],
)
def test_an_unproven_engine_leaves_no_old_value(source, target, edit, formula, stored, reason):
    workbook(source, NUMBERS | {"B1": (formula, stored), "B2": ("=B1+1", 7), "B3": ("=A2", 1)})
    report = edit(SetCells("", "A1", 30))
    assert values(target, "A1", "B1", "B2", "B3") == [30, None, None, 1]
    assert values(target, "B1", formulas=True) == [formula]
    assert b'fullCalcOnLoad="1"' in parts(target)["xl/workbook.xml"]
    assert (report.stale, report.effects) == (2, ())
    assert "refresh on opening" in report.notes[0] and reason in report.notes[0]


def test_a_new_formula_does_not_build_on_a_placeholder_result(source, target, edit):
    workbook(source, NUMBERS | {"B1": ("=SUM(A1:A3)", 0)})
    assert edit(SetCells("", "C1", "=B1*2")).stale == 1
    assert values(target, "C1") == [None]


@settings(max_examples=15)
@given(st.lists(st.integers(-99, 99), min_size=2, max_size=40), st.data())
def test_running_totals_match_python(tmp_path_factory, numbers, data):
    def columns(numbers):
        doubled = [number * 2 for number in numbers]
        return doubled, [sum(doubled[:end]) for end in range(1, len(numbers) + 1)]

    cells = {}
    for row, (number, double, total) in enumerate(zip(numbers, *columns(numbers), strict=True), 1):
        cells |= {
            f"A{row}": number,
            f"B{row}": (f"=A{row}*2", double),
            f"C{row}": (f"=SUM(B$1:B{row})", total),
        }
    folder = tmp_path_factory.mktemp("totals")
    position = data.draw(st.integers(0, len(numbers) - 1))
    numbers[position] = 1000
    edit_workbook(
        workbook(folder / "a.xlsx", cells), folder / "b.xlsx", [SetCells("", f"A{position + 1}", 1000)]
    )
    assert [cell.value for cell in read_range(folder / "b.xlsx", "", "C:C")] == columns(numbers)[1]


def test_a_formula_is_shifted_across_a_range(source, target, edit):
    workbook(source, NUMBERS)
    edit(SetCells("", "B1:B3", '=a1*$A$1&"A1"'))
    assert values(target, "B3", formulas=True) == ['=A3*$A$1&"A1"']
    assert values(target, "B1", "B3") == ["9A1", "6A1"]


@pytest.mark.parametrize(
    ("typed", "stored", "result"),
    [
        ("=round(A1*1,5;0)", "ROUND(A1*1.5,0)", 5),
        ("=IF(A1>1,“yes; ×”,“no”)", 'IF(A1&gt;1,"yes; ×","no")', "yes; ×"),
        ("=xlookup(1,A1:A3,A1:A3)", "_xlfn.XLOOKUP(1,A1:A3,A1:A3)", 1),
        ("=LET(x,A1,x*2)", "_xlfn.LET(_xlpm.x,A1,_xlpm.x*2)", 6),
        ("=SUM(A1:A3*A1:A3)", 't="array" ref="C1">SUM(A1:A3*A1:A3)', 14),
        ("=1/0", "1/0", "#DIV/0!"),
    ],
)
def test_formulas_as_people_type_them(source, target, edit, typed, stored, result):
    workbook(source, NUMBERS)
    edit(SetCells("", "C1", typed))
    assert stored in parts(target)[SHEET].decode()
    assert values(target, "C1") == [result]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("=SUM(A1", "parenthesis"),
        ("=A1+", "incomplete"),
        ("=", "incomplete"),
        ('="open', "stray"),
        ('="\x01"', "control character"),
        ("=1,5", "comma outside"),
        ("=Nope!A1", "the sheets are: Data"),
        ("=Price*2", "not a name"),
        ("=Sales[Cost]", "no table's column"),
        ("=ROUND(A1)", "at least 2"),
        ("=[Other.xlsx]Data!A1", "outside the workbook"),
        ("=WEBSERVICE(A1)", "outside the workbook"),
        ("=SUM(A1:A3)", "circular"),
        ("=B1", "circular"),
    ],
)
def test_formulas_that_would_harm_the_file_are_refused(source, edit, formula, message):
    workbook(source, NUMBERS | {"B1": ("=A2", 1)})
    with pytest.raises(UserError, match=message):
        edit(SetCells("", "A2", formula))


def test_an_array_formula_is_changed_whole_or_not_at_all(source, target, edit):
    with building(source) as (_, sheet):
        sheet.write_column("A1", [1, 2])
        sheet.write_array_formula("B1:B2", "{=A1:A2*2}", None, 2)
        sheet.write("B2", 4)
        sheet.write_formula("C1", "=B2+1", None, 5)
    edit(SetCells("", "A2", 5))
    assert values(target, "B1", "B2", "C1") == [2, 10, 11]
    with pytest.raises(UserError, match="all of B1:B2"):
        edit(SetCells("", "B1", 0))
    edit(SetCells("", "B1:B2", 0))
    assert values(target, "B1", "B2", formulas=True) == [0, 0]
    rewrite(source, SHEET, lambda xml: xml.replace("<v>4<", "<v>9<"))
    edit(SetCells("", "A2", 5))
    assert values(target, "B1", "B2", "C1") == [None, None, None]


def test_a_spill_grows_shrinks_and_reaches_its_dependents(source, target, edit):
    workbook(source, NUMBERS | {"E1": ("=C3*10", 0)})
    edit(SetCells("", "C1", "=SORT(UNIQUE(A1:A3))"))
    assert values(target, "C1", "C2", "C3", "E1") == [1, 2, 3, 30]
    assert openpyxl.load_workbook(target).active["C1"].value.ref == "C1:C3"
    target.replace(source)
    edit(SetCells("", "A1", 1))
    assert values(target, "C1", "C2", "C3", "E1") == [1, 2, None, 0]
    edit(SetCells("", "C1", 7))
    assert values(target, "C1", "C2", "C3", "E1") == [7, None, None, 0]


def test_a_blocked_spill_overwrites_nothing(source, target, edit):
    workbook(source, NUMBERS | {"C2": "keep"})
    assert "#SPILL!" in edit(SetCells("", "C1", "=SORT(A1:A3)")).notes[0]
    assert values(target, "C1", "C2") == [None, "keep"]


def test_evaluating_and_reading(source):
    workbook(source, NUMBERS | {"B1": ("=A1*2", 6)})
    assert evaluate_formula(source, "", "SUM(A:A)+B1") == 12
    assert evaluate_formula(source, None, "=SORT(A1:A3)") == [[1], [2], [3]]
    assert evaluate_formula(source, "Data", "=MATCH(9,A1:A3,0)") == "#N/A"
    with pytest.raises(UserError, match="MYSTERY"):
        evaluate_formula(source, "", "=MYSTERY(1)")
    cells = read_range(source, "", "A1:C1")
    assert [(cell.address, cell.value, cell.formula) for cell in cells] == [("A1", 3, ""), ("B1", 6, "=A1*2")]
