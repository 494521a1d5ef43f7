from datetime import date

import openpyxl
import pytest

from core.sheets.editing import audit_workbook
from tests.support.workbooks import link_part, rewrite, workbook

MONTHS = "BCDEFG"


def orders():
    """A list with a calculated column, a running balance, a share and a totals row."""
    cells = dict(
        zip(
            ["A1", "B1", "C1", "D1", "E1", "F1"],
            ["Day", "Units", "Price", "Value", "Balance", "Share"],
            strict=True,
        )
    )
    for row in range(2, 10):
        cells |= {f"A{row}": date(2024, 1, row), f"B{row}": row, f"C{row}": 2.5, f"D{row}": f"=B{row}*C{row}"}
        cells |= {f"E{row}": f"=E{row - 1}+D{row}", f"F{row}": f"=D{row}/$D$10"}
    return cells | {"E2": "=D2", "A10": "Total", **{f"{c}10": f"=SUM({c}2:{c}9)" for c in "BDF"}}


def profit_and_loss():
    """Months across, with inputs, growth, subtotals, quarters and a year."""
    labels = [
        "Line",
        "Product",
        "Service",
        "Revenue",
        "Staff",
        "Rent",
        "Other",
        "Costs",
        "Profit",
        "Margin",
        "To date",
    ]
    cells = {f"A{row}": label for row, label in enumerate(labels, 1)} | {"H1": "Q1", "I1": "Q2", "J1": "Half"}
    for before, c in zip("A" + MONTHS, MONTHS, strict=False):
        cells |= {f"{c}1": 2019 + ord(c) - ord("B"), f"{c}2": 100 if c == "B" else f"={before}2*1.1"}
        cells |= {f"{c}3": 50, f"{c}5": 30, f"{c}6": 10, f"{c}7": f"={c}4*0.1", f"{c}11": f"=SUM($B9:{c}9)"}
    for c in MONTHS + "HIJ":
        cells |= {f"{c}4": f"=SUM({c}2:{c}3)", f"{c}8": f"=SUM({c}5:{c}7)"}
        cells |= {f"{c}9": f"={c}4-{c}8", f"{c}10": f"={c}9/{c}4"}
    for row in (2, 3, 5, 6, 7):
        cells |= {
            f"H{row}": f"=SUM(B{row}:D{row})",
            f"I{row}": f"=SUM(E{row}:G{row})",
            f"J{row}": f"=H{row}+I{row}",
        }
    return cells


def subtotals():
    cells = {"A1": "Id", "B1": "Jan", "C1": "Feb", "D1": "Both", "E1": "Average"}
    for top in (2, 7):
        for row in range(top, top + 4):
            cells |= {f"A{row}": 100 + row, f"B{row}": row, f"C{row}": 5, f"D{row}": f"=SUM(B{row}:C{row})"}
        cells |= {f"{c}{top + 4}": f"=SUBTOTAL(9,{c}{top}:{c}{top + 3})" for c in "BCD"}
    cells |= {f"E{row}": f"=AVERAGE(B{row - 1}:B{row})" for row in (3, 4, 5)}
    return cells | {"B12": "=B6+B11", "B13": "=B12*0.2", "B14": "=SUM(B12:B13)"}


def loan():
    cells = {"A1": "Month", "B1": "Opening", "C1": "Interest", "D1": "Closing", "F1": 0.01, "F2": 500}
    for row in range(2, 12):
        cells |= {f"A{row}": f"=A{row - 1}+1", f"B{row}": f"=D{row - 1}", f"C{row}": f"=B{row}*$F$1"}
        cells |= {f"D{row}": f"=B{row}+C{row}-$F$2", f"H{row}": f"=ROWS(H$2:H{row})"}
    return cells | {"A2": 1, "B2": 9000, "J2": "=IF(F1>0,NA(),1)"}


def audit(path, cells):
    book = openpyxl.Workbook()
    for address, value in cells.items():
        book.active[address] = value
    book.save(path)
    return audit_workbook(path).findings


@pytest.mark.parametrize("model", [orders, profit_and_loss, subtotals, loan])
def test_sound_models_raise_no_alarm(source, model):
    assert audit(source, model()) == ()


@pytest.mark.parametrize(
    ("model", "change", "kind", "address", "words"),
    [
        (orders, {"D5": 99}, "constant", "D5", "typed 99, but its column suggests =B5*C5"),
        (orders, {"D2": 99}, "constant", "D2", "=B2*C2"),
        (orders, {"D3": 99}, "constant", "D3", "=B3*C3"),
        (orders, {"D9": 99}, "constant", "D9", "=B9*C9"),
        (orders, {"D5": "=B5*C4"}, "pattern", "D5", "suggests =B5*C5"),
        (orders, {"D2": "=B2+C2"}, "pattern", "D2", "=B2*C2"),
        (orders, {"D9": "=B9*C9+100"}, "pattern", "D9", "=B9*C9"),
        (orders, {"E6": "=E4+D6"}, "pattern", "E6", "=E5+D6"),
        (orders, {"B10": "=SUM(B2:B7)"}, "short_range", "B10", "leaves out B8:B9"),
        (orders, {"D10": "=SUM(D3:D9)"}, "short_range", "D10", "leaves out D2"),
        (orders, {"H1": "=AVERAGE(C2:C8)"}, "short_range", "H1", "leaves out C9"),
        (orders, {"B4": "4"}, "text_number", "B4", "B10 skips it"),
        (orders, {"H1": "=1/H2"}, "error", "H1", "#DIV/0!"),
        (orders, {"H1": "#N/A"}, "error", "H1", "holds #N/A"),
        (orders, {"H1": "=IFERROR(#REF!*2,0)"}, "error", "H1", "hides a #REF!"),
        (orders, {"H1": "=H2+1", "H2": "=SUM(J1:J3)", "J2": "=H1"}, "circular", "H1", "through H2, J2"),
        (orders, {"B10": "=SUM(B2:B10)"}, "circular", "B10", "depends on itself"),
        (orders, {"H1": "='[Rates.xlsx]FX rates'!A1"}, "external", "H1", "reads Rates.xlsx"),
        (profit_and_loss, {"E9": 120}, "constant", "E9", "its row suggests =E4-E8"),
        (profit_and_loss, {"B8": 55}, "constant", "B8", "=SUM(B5:B7)"),
        (profit_and_loss, {"E2": "=D2*1.2"}, "pattern", "E2", "=D2*1.1"),
        (profit_and_loss, {"D8": "=SUM(D5:D6)"}, "short_range", "D8", "leaves out D7"),
        (subtotals, {"B11": "=SUBTOTAL(9,B7:B9)"}, "short_range", "B11", "leaves out B10"),
        (loan, {"C7": 12}, "constant", "C7", "=B7*$F$1"),
    ],
)
def test_one_fault_gives_one_finding(source, model, change, kind, address, words):
    findings = audit(source, model() | change)
    assert [(finding.kind, finding.address) for finding in findings] == [(kind, address)]
    assert words in findings[0].message


def test_an_errors_origin_comes_before_the_cells_that_pass_it_on(source):
    workbook(source, {"A1": ("=SUM(B1:B9)", "#DIV/0!"), "B5": ("=1/C1", "#DIV/0!")})
    first, second = audit_workbook(source).findings
    assert (first.place, second.message) == ("Data!B5", "shows #DIV/0!, passed on from B5")


def test_a_link_is_named_by_its_file(source):
    link_part(workbook(source, {"A1": ("=[1]FX!A1", 2)}), "link.xml", "externalLink", "<externalLink/>")
    listed = '</sheets><externalReferences><externalReference r:id="externalLink"/></externalReferences>'
    rewrite(source, "xl/workbook.xml", lambda xml: xml.replace("</sheets>", listed))
    target = '<Relationship Target="file:///C:\\My%20rates.xlsx" TargetMode="External"/>'
    rewrite(source, "xl/_rels/link.xml.rels", lambda _: f"<Relationships>{target}</Relationships>")
    assert [finding.message for finding in audit_workbook(source).findings] == ["reads My rates.xlsx"]


def test_hidden_sheets(source):
    book = openpyxl.Workbook()
    book.active["A1"] = "=Old!A1"
    book.create_sheet("Old").sheet_state = "hidden"
    book.create_sheet("Deep").sheet_state = "veryHidden"
    book.save(source)
    assert [f"{finding.place} {finding.message}" for finding in audit_workbook(source).findings] == [
        "Old is hidden, and feeds 1 formula on other sheets",
        "Deep is hidden, even from Excel's Unhide list",
    ]
