"""Each form of /edit, and natural variants of it, by what it does to the file."""

from datetime import datetime

import openpyxl
import pytest

from core.errors import UserError
from core.sheets.editing import WouldLoseError
from core.sheets.revising import EXAMPLES, NotUnderstoodError
from tests.support.tables import write_xlsx

ITEMS = ["Nut", "Bolt", "Nutmeg", "Nut", "Washer"]
MONEY = '"$"#,##0.00'


@pytest.mark.parametrize(
    ("words", "cell", "formula", "value", "code"),
    [
        ("add column Tax = Amount * 20%", "I4", "=F4 * 20%", 1.5, MONEY),
        ("Please add a column called Tax = 20% of amout.", "I4", "=20% * F4", 1.5, MONEY),
        ("add a Ratio column, cost over amount", "I6", "=G6 / F6", 0.5, "0.0%"),
        ("add column Share = Qty / SUM(Qty) after Qty", "E5", "=D5 / SUM($D$4:$D$8)", 10 / 71, "0.0%"),
        ("insert column Profit before Date = Amount-Cost", "A5", "=G5-H5", 500, MONEY),
        ("add Each = [Amount] / qty", "I4", "=F4 / D4", 2.5, MONEY),
        ("new column Due = Date + 30", "I4", "=A4 + 30", datetime(2024, 2, 3), "dd/mm/yyyy"),
        ('add column Big = IF(Unit Price > 100, 1, 0)', "I5", "=IF(E5 > 100, 1, 0)", 1, "General"),
        ('add column Label = Item & " Qty"', "I4", '=B4 & " Qty"', "Nut Qty", "General"),
        ("add column All = SUMIF(Item, Item, Amount)", "I4", "=SUMIF($B$4:$B$8, B4, $F$4:$F$8)", 10, MONEY),
        ("add column Checked = No", "I8", "No", "No", "General"),
    ],
)  # fmt: skip
def test_a_new_column_is_live_and_fits_in(change, words, cell, formula, value, code):
    result = change(words)
    made = result.sheet(formulas=True)[cell]
    assert (made.value, made.number_format) == (formula, code)
    assert result.sheet()[cell].value == (pytest.approx(value) if isinstance(value, float) else value)
    assert result.sheet()[f"{cell[0]}3"].font.i and result.sheet()[f"{cell[0]}9"].value is None


@pytest.mark.parametrize(
    ("words", "items"),
    [
        ("delete rows where Item = Nut", ["Bolt", "Nutmeg", "Washer"]),
        ("remove all rows where amount > 1000 and region is north", ITEMS[:4]),
        ("delete rows with no status", ["Bolt", "Nut", "Washer"]),
        ("keep only rows where Region = North", ["Nut", "Washer"]),
        ("delete rows 4-5 and 7", ["Nutmeg", "Washer"]),
        ("delete the last row", ITEMS[:4]),
        ("insert 2 rows at 5", ["Nut", None, None, *ITEMS[1:]]),
        ("add three blank rows below row 7", [*ITEMS[:4], None, None, None, "Washer"]),
        ("insert a row at 5, then delete empty rows", ITEMS),
        ("sort by Amount desc", ["Washer", "Bolt", "Nutmeg", "Nut", "Nut"]),
        ("Sort the table by unit price from highest to lowest", ["Bolt", "Washer", "Nutmeg", "Nut", "Nut"]),
        ("sort by status, then by date, newest first", ["Bolt", "Nut", "Washer", "Nutmeg", "Nut"]),
        ("order by column B", ["Bolt", "Nut", "Nut", "Nutmeg", "Washer"]),
        ("remove duplicates by Item", ["Nut", "Bolt", "Nutmeg", "Washer"]),
        ("dedupe on Status keeping the last", ["Nut", "Nutmeg", "Nut", "Washer"]),
        ("replace nut with Screw", ["Screw", "Bolt", "Nutmeg", "Screw", "Washer"]),
        ('find "meg" and replace with "s" in Item', ["Nut", "Bolt", "Nuts", "Nut", "Washer"]),
        ("uppercase Item", [item.upper() for item in ITEMS]),
        ("set Item to Tap where Qty >= 10", ["Nut", "Tap", "Nutmeg", "Nut", "Tap"]),
        ("change Norht to North; delete rows where Region = North and sort by Qty", ["Nut", "Nutmeg"]),
        ("add column Gap = Cost - Amount\nsort by Gap", ["Washer", "Bolt", "Nutmeg", "Nut", "Nut"]),
    ],
)
def test_the_rows_afterwards(change, words, items):
    result, total = change(words), 4 + len(items)
    assert result.column("B", 4, total - 1) == items and result.column("A", total, total) == ["Total"]
    assert result.sheet("Summary")["A1"].value == sum(filter(None, result.column("F", 4, total - 1)))


@pytest.mark.parametrize(
    ("words", "header"),
    [
        ("delete column B", "Date Region Qty Unit Price Amount Cost Status"),
        ("remove the Status column", "Date Item Region Qty Unit Price Amount Cost"),
        ("drop columns cost, Region and H", "Date Item Qty Unit Price Amount"),
        ("delete columns B to C", "Date Qty Unit Price Amount Cost Status"),
        ("delete Cost", "Date Item Region Qty Unit Price Amount Status"),
        ("insert 2 columns after Qty", "Date Item Region Qty None None Unit Price Amount Cost Status"),
        ("rename Qty to Units sold", "Date Item Region Units sold Unit Price Amount Cost Status"),
    ],
)
def test_the_columns_afterwards(change, words, header):
    result = change(words)
    assert " ".join(str(cell.value) for cell in result.sheet()[3]) == header
    assert result.sheet("Summary")["A1"].value == 2738


@pytest.mark.parametrize(
    ("words", "letter", "column"),
    [
        ("increase Unit Price by 10%", "E", [2.75, 132, 4.4, 2.75, 33]),
        ("Qty = Qty * 2 where Region = North", "F", [15, 1200, 28, 2.5, 3000]),
        ("round Unit Price", "E", [3, 120, 4, 3, 30]),
        ("set Cost = Qty + 1", "G", [4, 11, 8, 2, 51]),
        ("replace 2.5 with 2", "E", [2, 120, 4, 2, 30]),
        ("fill blanks in Status with On hold", "H", ["On hold", "Open", "On hold", "Open", "Paid"]),
        ("fill down Status", "H", [None, "Open", "Open", "Open", "Paid"]),
        ("clear Status where Item = Bolt", "H", [None, None, None, "Open", "Paid"]),
        ("convert Qty to text", "D", ["3", "10", "7", "1", "50"]),
        ("convert Amount to values and delete column Qty", "E", [7.5, 1200, 28, 2.5, 1500]),
    ],
)
def test_a_column_is_changed_in_place(change, words, letter, column):
    assert change(words).column(letter) == column


def test_sheets(change):
    result = change("rename Sales to Q1 data, then delete the Notes sheet and set A2 to 5 on Summary")
    assert result.sheet().parent.sheetnames == ["Q1 data", "Summary"]
    assert [cell.value for cell in result.sheet("Summary", formulas=True)["A"]] == ["='Q1 data'!F9", 5]


def test_looks(change):
    words = "bold the header, freeze the top row and first column, set column B width to 30"
    sheet = change(f"{words}, format Qty as 0.0 and make row 9 red").sheet()
    assert (sheet["H3"].font.b, sheet["H3"].font.i, sheet["A4"].font.b) == (True, True, False)
    assert (sheet.freeze_panes, sheet.column_dimensions["B"].width) == ("B4", 30)
    assert (sheet["D8"].number_format, sheet["F9"].font.color.rgb) == ("0.0", "FFC00000")
    widths = change("autofit columns").sheet().column_dimensions
    assert widths["D"].width < 8 < 11 < widths["A"].width < 14


@pytest.mark.parametrize(
    ("words", "cells", "rule"),
    [
        ("highlight rows where Amount > 1,000", "A4:H8", "AND(ISNUMBER($F4),$F4>1000)"),
        ("highlight Qty over 5 in green", "D4:D8", "AND(ISNUMBER($D4),$D4>5)"),
        ("make rows where item is nut bold", "A4:H8", '$B4="Nut"'),
        ("highlight duplicates in Item", "B4:B8", "duplicateValues"),
        ("highlight top 2 Amount", "F4:F8", "top10"),
        ("add a colour scale to Cost", "G4:G8", "colorScale"),
    ],
)
def test_a_highlight_by_condition_is_a_conditional_format(change, words, cells, rule):
    (rules,) = change(words).sheet().conditional_formatting
    assert (str(rules.sqref), rule in (*rules.rules[0].formula, rules.rules[0].type)) == (cells, True)


def test_a_condition_with_no_plain_rule_gives_fixed_marks_and_says_so(change):
    result = change("highlight rows where Region = North and Qty > 5")
    assert [cell.fill.fill_type for cell in result.sheet()["C"][3:8]] == [None] * 4 + ["solid"]
    assert "fixed" in result.said


def test_a_chart_is_of_the_rows_or_of_live_totals(change):
    (chart,) = change("add a line chart of Amount and Cost by Date").sheet()._charts
    assert [series.val.numRef.f for series in chart.series] == ["Sales!$F$4:$F$8", "Sales!$G$4:$G$8"]
    assert [series.smooth for series in chart.series] == [False, False]
    with pytest.raises(UserError, match="Unit Price can't simply be added up"):
        change("chart Unit Price by Item")
    result = change("chart Amount by Item as a pie")
    rows = [("Item", "Amount"), ("Washer", 1500), ("Bolt", 1200), ("Nutmeg", 28), ("Nut", 10)]
    assert (
        list(result.sheet("Chart").values) == rows and result.sheet("Chart")._charts[0].tagname == "pieChart"
    )
    assert result.sheet("Chart", formulas=True)["B2"].value.startswith("=SUMIFS(")
    assert [row[1] for row in change("chart Amount by month").sheet("Chart").values][1:] == [
        35.5,
        1502.5,
        1200,
    ]


@pytest.mark.parametrize(
    "words",
    [
        *(
            "",
            "make it look nicer",
            "delete everything",
            "remove the outliers",
            "sort by Qty\nthen be clever",
        ),
        *("add a Margin column, profit over revenue", "add a column with the month of each date"),
    ],
)
def test_other_words_change_nothing(change, tmp_path, words):
    with pytest.raises(NotUnderstoodError):
        change(words)
    assert not (tmp_path / "edited.xlsx").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("delete column Tax", "no column “Tax”"),
        ("delete rows where Qty > 500", "No row has Qty > 500"),
        ("replace Draft with Final", "It is on Notes"),
        ("replace Open with Work in progress", "in quotes"),
        ("remove duplicates", "No two rows"),
        ("trim spaces", "already like that"),
        ("sort by Qty on sheet Plan", "no sheet Plan"),
        ("divide Qty by 0", "gives #DIV/0!"),
        ("add column qty = 1", "already a column"),
    ],
)
def test_a_refusal_names_its_cause(change, words, cause):
    with pytest.raises(UserError, match=cause):
        change(words)


def test_a_loss_needs_consent(change):
    with pytest.raises(WouldLoseError, match="Sales!F4"):
        change("delete column Qty")
    with pytest.raises(WouldLoseError, match="5 formulas"):
        change("round Amount")
    assert change("round Amount", force=True).column("F") == [8, 1200, 28, 3, 1500]


def test_the_examples_that_it_offers_are_understood(change):
    for example in EXAMPLES:
        assert change(example.replace("Invoice", "Item")).revision.summaries


@pytest.mark.parametrize(
    ("words", "order"),
    [
        ("move Status after Item", "ABHCDEFG"),
        ("move Amount and Qty to the front", "FDABCEGH"),
        ("put the date column last", "BCDEFGHA"),
        ("make Region the first column", "CABDEFGH"),
        ("move column B before column H", "ACDEFGBH"),
        ("swap Qty and Cost", "ABCGEFDH"),
        ("reorder columns: Item, Amount, Date", "BFACDEGH"),
    ],
)
def test_columns_move_with_their_formulas(change, sales, words, order):
    before, result = openpyxl.load_workbook(sales, data_only=True)["Sales"], change(words)
    for row in (3, 5, 9):
        assert [cell.value for cell in result.sheet()[row]] == [before[f"{c}{row}"].value for c in order]
    quantity, price, amount = ("ABCDEFGH"[order.index(letter)] for letter in "DEF")
    assert result.sheet(formulas=True)[f"{amount}5"].value == f"={quantity}5*{price}5"
    assert result.sheet("Summary", formulas=True)["A1"].value == f"=Sales!{amount}9"


def test_a_csv_keeps_its_fields_when_columns_move(change, tmp_path):
    (file := tmp_path / "a.csv").write_bytes(b'Item;Note;Cost\r\nNut;"a;b";1,5\r\nBolt;c;2\r\n')
    result = change("move Cost before Note", file=file)
    assert result.path.read_bytes() == b'Item;Cost;Note\r\nNut;1,5;"a;b"\r\nBolt;2;c\r\n'


def test_a_column_named_for_a_figure_that_follows_gets_its_formula(change, tmp_path):
    (file := tmp_path / "a.csv").write_text("Item,Revenue,Profit\nNut,200,50\nBolt,80,8\nTap,90,45\n")
    assert "margin = Profit / Revenue" in change("add a margin column", file=file).said
    assert "with no values" in change("add an empty column Margin", file=file).said


def test_rows_pasted_into_one_column_are_edited_only_as_they_stand(change, tmp_path):
    path = write_xlsx(tmp_path / "pasted.xlsx", [["Item,Qty,Cost"], ["Nut,3,5"], ["Pin,7,2"], ["Cam,1,9"]])
    with pytest.raises(UserError, match="is one cell"):
        change("add column Total = Qty * Cost", file=path)
    assert change("replace Pin with Peg", file=path).column("A", 3, 3) == ["Peg,7,2"]
