"""Rows that repeat others with no label to say so."""

import random

import pytest
import xlsxwriter

from core.sheets.reading.layout.totals._search import find_tree
from core.sheets.reading.layout.totals._sums import Entry
from core.sheets.reading.layout.totals._suspects import Suspect


def with_formulas(path, rows):
    """A cell given as (formula, value) is saved with both."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for top, row in enumerate(rows):
            for left, cell in enumerate(row):
                if isinstance(cell, tuple):
                    sheet.write_formula(top, left, cell[0], None, cell[1])
                else:
                    sheet.write(top, left, cell)
    return path


@pytest.mark.parametrize("formula", ["=SUM(B3:B4)", "=B3+B4", "=SUBTOTAL(9,$B$3:$B$4)", "=SUM(B3,B4)"])
def test_a_formula_marks_a_subtotal_that_round_figures_could_not(read, tmp_path, formula):
    rows = [
        ["Line", "Cost"],
        ["Travel", (formula, 30)],
        ["Air", 10],
        ["Rail", 20],
        ["Rent", 70],
        ["Total", 100],
    ]
    file = read(with_formulas(tmp_path / "plan.xlsx", rows))
    assert file.values("Line") == ["Air", "Rail", "Rent"]
    assert file.main.sections == ((2, "Travel"), (4, ""))
    assert "“Travel”" in file.note("totals").message and file.note("total_mismatch") is None


@pytest.mark.parametrize(
    "row",
    [
        ["Tax", ("=B2*0.1", 1), 8, 3],
        ["Both", ("=SUM(C4:D4)", 11), 8, 3],
        ["Elsewhere", *((f"=SUM({letter}50:{letter}60)", 9) for letter in "BCD")],
        ["One of three", ("=B2+B3", 30), 8, 3],
        ["2024-03-01", ("=B2+B3", 30), ("=C2+C3", 6), ("=D2+D3", 9)],
    ],
)
def test_other_formulas_are_data(read, tmp_path, row):
    rows = [["Line", "A", "B", "C"], ["Air", 10, 1, 2], ["Rail", 20, 5, 7], row, ["Rent", 70, 2, 4]]
    assert read(with_formulas(tmp_path / "plan.xlsx", rows)).main.rows == 4


def test_a_line_that_is_the_total_less_the_others_is_data(read, tmp_path):
    rows = [["Line", "Sales"], ["Plans", ("=B4-B3", 461.5)], ["Ads", 1027.25], ["Total", 1488.75]]
    assert read(with_formulas(tmp_path / "plan.xlsx", rows)).values("Line") == ["Plans", "Ads"]


def test_a_sum_that_takes_in_a_subtotal_is_followed_and_reported(read, tmp_path):
    rows = [["Line", "Cost"], ["Pay", ("=B3+B4", 30)], ["Al", 10], ["Bo", 20], ["Total", ("=SUM(B2:B4)", 60)]]
    file = read(with_formulas(tmp_path / "plan.xlsx", rows))
    assert (sum(file.values("Cost")), file.main.tree[0].columns) == (60, ("Cost",))
    assert file.note("total_twice").message.startswith("The total in row 5 adds both row 2 and the lines")


def test_formulas_mark_subtotals_in_a_long_sheet(read, tmp_path):
    rows = [["Team", "Name", "Days"]]
    for team in "ABCD":
        first = len(rows) + 2
        rows.append([team, "Everyone", (f"=SUM(C{first}:C{first + 199})", 400)])
        rows += [[team, f"Person {number}", 2] for number in range(200)]
    file = read(with_formulas(tmp_path / "leave.xlsx", rows))
    assert (sum(file.values("Days")), file.note("totals").count) == (1600, 4)


def tree(chance, depth):
    """Rows as (is a subtotal, value), with each subtotal above its members."""
    if not depth or (depth < 3 and chance.random() < 0.3):
        return [(False, chance.randint(10_000, 9_999_999))]
    members = [tree(chance, depth - 1) for _ in range(chance.randint(1 + (depth == 3) * 2, 6))]
    return [(True, sum(member[0][1] for member in members)), *(row for member in members for row in member)]


def entries(values):
    return [Entry(row, row, (value,), 1, False, False, Suspect()) for row, value in enumerate(values)]


@pytest.mark.parametrize("step", [1, -1])
def test_the_rows_left_of_any_tree_add_up_to_its_root(step):
    for seed in range(80):
        rows = tree(random.Random(seed), 3)
        if len({v for is_sum, v in rows if is_sum} - {v for is_sum, v in rows if not is_sum}) < 2:
            continue  # a lone sum is judged by its label and place
        values = [value for _, value in rows][::step]
        gone = find_tree(entries(values), [1.0])
        assert sum(value for row, value in enumerate(values) if row not in gone) == rows[0][1], seed


def test_unrelated_figures_have_no_subtotals():
    for seed in range(200):
        chance = random.Random(seed)
        largest = chance.choice([3, 20, 500, 10_000, 10**6])
        values = [int(largest * chance.random() ** 3) for _ in range(chance.choice([6, 12, 50, 300]))]
        values = chance.choice([values, sorted(values), [value - largest // 4 for value in values]])
        assert not find_tree(entries(values), [1.0]), seed


def test_groups_among_countries_are_counted_with_a_warning(read):
    rows = "Brazil,2174\nEuro area - 20 countries (from 2023),15545\nFrance,3031\nWorld,105435\nZambia,28\n"
    file = read(f"Country Name,GDP\n{rows}")
    assert (file.main.rows, file.note("overlapping_groups").severity) == (5, "warning")
    assert "“World” as well as countries" in file.note("overlapping_groups").message


def test_regions_that_do_not_overlap_get_none(read):
    assert read("Region,Sales\nEurope,5\nNorth America,9\nJapan,2\n").note("overlapping_groups") is None
