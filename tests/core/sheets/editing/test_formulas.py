"""What is refused, what is left for Excel, and the rules of Excel's on which LibreOffice can't be asked."""

import datetime
from pathlib import Path

import pytest

from core.errors import UserError
from core.sheets.editing import SetCells, edit_workbook, evaluate_formula
from tests.support.workbooks import SHEET, building, parts, values, workbook

SALES = Path(__file__).parents[4] / "examples" / "sales.xlsx"
CELLS = {"A1": 3, "A2": 1, "A3": 2, "B1": "x", "B2": True, "B3": "1,250", "D1": "007", "D2": 7}


def test_array_idioms_on_the_example(target):
    formulas = ['=SUM(COUNTIF(C5:C993,{"North","East"}))', '=SUMPRODUCT(--(TRIM(C5:C993)="West"))']
    edit_workbook(SALES, target, [SetCells("", f"M{row}", each) for row, each in enumerate(formulas, 5)])
    assert values(target, "M5", "M6") == [536, 259]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ('=SUMIF(TEXT(A1:A3,"yyyy"),"2024",A1:A3)', r"argument 1 of SUMIF.*like SUMPRODUCT\("),
        ("=MAXIFS(A1:A3,YEAR(A1:A3),2024)", r"argument 2 of MAXIFS.*like MAX\(IF"),
        ("=SUMIF(A1:A3,1,A1:A3*2)", "argument 3 of SUMIF"),
        ('=COUNTIF({1,2},">1")', "argument 1 of COUNTIF"),
        ("=COUNTIF(FILTER(A1:A3,A1:A3>1),2)", "argument 1 of COUNTIF"),
        ("=RANK(A1,-A1:A3)", "argument 2 of RANK"),
        ("=SUBTOTAL(9,5)", "argument 2 of SUBTOTAL"),
        ("=SUMIF(A1:A3,1,)", "argument 3 of SUMIF"),
        ("=CEILING(A1)", "at least 2"),
        ("=NETWORKDAYS(A1)", "at least 2"),
        ("=IFERROR(A1,1,2)", "at most 2"),
        ("=SUMIFS(A1:A3,A1:A3,1,A1:A3)", "each range needs its condition"),
        ('=IFS(A1>1,"a","b")', "last resort"),
        ("=LET(x,1,y,2)", "result comes last"),
        ("=LET(x1,1,x1)", "look like a cell"),
        ("=SUM({1,A2})", "only constants"),
        ("=SUM({1+1})", "only constants"),
        ("=SUM({1,2;3})", "different lengths"),
        ("=SUM((1,2))", "not a cell or a range"),
        ("=A1 2", "lacks an operator"),
        ("=IF(A1=>1,1,2)", "incomplete"),
        ("=SUMM(A1:A3)", "Did you mean SUM"),
        ("=#SPILL!", "can't be written"),
        ("=" + "ABS(" * 70 + "1" + ")" * 70, "64 levels"),
    ],
)
def test_what_excel_would_refuse_is_refused_with_a_hint(source, target, edit, formula, message):
    workbook(source, CELLS)
    with pytest.raises(UserError, match=message):
        edit(SetCells("", "F1", formula))
    assert not target.exists()


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("=AGGREGATE(9,6,A1:A3)", "<f>_xlfn.AGGREGATE(9,6,A1:A3)"),
        ("=SUMIF(INDEX(A1:B3,0,1),1)", "<f>SUMIF(INDEX(A1:B3,0,1),1)"),
        ("=SUM((A1,A3),A1:A3 A2:B2)", "SUM((A1,A3),A1:A3 A2:B2)"),
        ("=SUM(A1#)", "SUM(_xlfn.ANCHORARRAY(A1))"),
        ("=LAMBDA(x,x*2)(A1)", "_xlfn.LAMBDA(_xlpm.x,_xlpm.x*2)(A1)"),
        ("=SUMPRODUCT(--(A1:A3>1))", "<f>SUMPRODUCT("),
        ("=SUMPRODUCT(IF(A1:A3>1,1,0))", '<f t="array" ref="F1">SUMPRODUCT('),
        ("=SUM(LEN(B1:B3))", '<f t="array" ref="F1">SUM('),
    ],
)
def test_how_a_formula_is_stored(source, target, edit, typed, stored):
    workbook(source, CELLS)
    edit(SetCells("", "F1", typed))
    assert stored in parts(target)[SHEET].decode()


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("=IPMT(0.05,2,12,A1,0,1)", "can't be sure of IPMT with these arguments"),
        ('=TEXT(A1,"0.0E+00")', "can't be sure of TEXT"),
        ("=IFERROR(BESSELJ(A1,1),0)", "can't calculate the function BESSELJ"),
        ("=IFERROR(B3*2,0)", "“1,250” counts as a number depends on Excel's regional settings"),
        ("=VLOOKUP(2,A1:B3,2)", "unsorted"),
    ],
)
def test_what_is_not_proven_is_left_for_excel_and_spoils_nothing_else(source, target, edit, formula, reason):
    workbook(source, CELLS)
    report = edit(SetCells("", "F1", formula), SetCells("", "F2", "=F1+1"), SetCells("", "F3", "=A1+1"))
    assert values(target, "F1", "F2", "F3") == [None, None, 4]
    assert report.stale == 2 and reason in report.notes[0]
    assert b'fullCalcOnLoad="1"' in parts(target)["xl/workbook.xml"]
    with pytest.raises(UserError, match=reason):
        evaluate_formula(source, "", formula)


@pytest.mark.parametrize(
    ("formula", "result"),
    [
        ("=SUM(B1:B3)", 0),
        ("=B2=1", False),
        ("=B2>B1", True),
        ('=B2&""', "TRUE"),
        ("=COUNT(B1:B3,D1:D2)", 1),
        ("=COUNTIF(B1:B3,1)", 0),
        ("=COUNTIF(D1:D2,7)", 2),
        ('=IFNA(MATCH("7",D2:D3,0),"no")', "no"),
        ('=IFNA(MATCH(7,D1:D1,0),"no")', "no"),
        ("=MONTH(C1)&YEAR(C1)", "11900"),
        ("=WEEKNUM(DATE(2023,12,31))", 53),
        ('=UPPER("straße")', "STRAßE"),
        ("=0.1+0.2-0.3", 0),
        ('="#N/A"', "#N/A"),
    ],
)
def test_excels_own_rules(source, formula, result):
    found = evaluate_formula(workbook(source, CELLS), "", formula)
    assert (found, type(found)) == (result, type(result))


def test_dates_from_1904(source):
    workbook(source, {"A1": "2024-02-29"}, date_1904=True)
    assert evaluate_formula(source, "", '=TEXT(EOMONTH(A1+1,0),"yyyy-mm-dd")&YEAR(TODAY())') == (
        f"2024-03-31{datetime.date.today().year}"
    )


def test_an_old_formula_takes_the_cell_of_a_range_in_its_own_row(source, target, edit):
    with building(source) as (book, sheet):
        sheet.write_column("A1", [3, 1, 2])
        book.define_name("Units", "=Data!$A$1:$A$3")
        sheet.write_formula("C2", "=Units*10", None, 10)
        sheet.write_formula("D2", "=SUM(LEN(A1:A3))", None, 1)
    report = edit(SetCells("", "A2", 55))
    assert values(target, "C2", "D2") == [550, None] and "not an array formula" in report.notes[0]


@pytest.mark.parametrize(("filtered", "totals"), [(False, [70, 50]), (True, [50, 50])])
def test_subtotals_pass_over_each_other_and_over_hidden_rows(source, target, edit, filtered, totals):
    with building(source) as (_, sheet):
        sheet.write_column("A1", ["Amount", 10, 20, None, 40])
        sheet.write_formula("A4", "=SUBTOTAL(109,A2:A3)", None, 10)
        sheet.set_row(2, options={"hidden": True})
        if filtered:
            sheet.autofilter("A1:A5")
            sheet.filter_column("A", "x != 20")
    edit(SetCells("", "C1", "=SUBTOTAL(9,A2:A5)"), SetCells("", "D1", "=SUBTOTAL(109,A2:A5)"))
    assert values(target, "C1", "D1") == totals


@pytest.mark.parametrize("placeholder", ["", 0])
def test_a_file_that_stores_no_results_gets_them(source, target, edit, placeholder):
    with building(source) as (_, sheet):
        sheet.write_column("A1", [3, 4])
        sheet.write_formula("B1", "=A1*2", None, placeholder)
        sheet.write_formula("B2", "=B1+A2", None, placeholder)
    assert not edit(SetCells("", "A2", 10)).stale
    assert values(target, "B1", "B2") == [6, 16]


def test_an_unproven_formulas_stored_result_can_be_built_on(source, target, edit):
    workbook(source, {"A1": 3, "B1": ("=BESSELJ(A1,1)", 0.339)})
    edit(SetCells("", "C1", "=B1*1000"))
    assert values(target, "C1") == [339]
