"""Rows that have an amount and are no entry, and entries that only look like something else."""

from datetime import date, timedelta
from random import Random

import pytest

from core.sheets.meaning import meaning_of
from core.sheets.questions import Asked, Question, answer
from tests.support.tables import tables_of, write_csv


def day(n):
    return date(2025, 3, 1) + timedelta(n)


def statement(*entries):
    """Each entry is a label, an amount, and what it does to the balance."""
    rows, balance = [["Date", "Details", "Amount", "Balance"]], 500
    for n, (label, amount, moved) in enumerate(entries):
        rows.append([day(n), label, amount, balance := balance + moved])
    return rows


MOVES = [("Card", -41, -41), ("Sale", 310, 310), ("Card", -17, -17), ("Card", -73, -73), ("Sale", 95, 95)]
WITH_MEMOS = statement(*MOVES[:2], ("Hold", -17, 0), MOVES[2], ("Hold", -73, 0), *MOVES[3:])


def test_rows_that_move_no_balance_are_left_out(tell):
    text = tell(*WITH_MEMOS)
    assert text.startswith("Money out 131 · Money in 405 · Net 274")
    assert "Left out “Hold” in Details, as those rows don't change Balance." in text
    assert "Balance closed at 774" in text and "Balance follows from row to row." in text


def test_other_commands_leave_them_out_too(tmp_path):
    meaning = meaning_of(tables_of(tmp_path, write_csv(tmp_path / "file.csv", WITH_MEMOS)))
    amount = next(figure for figure in meaning.figures if figure.name == "Amount")
    assert answer(meaning, Question((Asked(amount),))).total() == "274"


def test_a_balance_that_catches_up_later_leaves_nothing_out(tell):
    late = [("Fee", -3, 0), ("Card", -20, -23)]
    assert tell(*statement(*MOVES, *late, *late, *MOVES)).startswith("Money out 308 · Money in 810")


def test_turnover_and_balance_rows_among_the_entries(tell):
    lines = [("Algsaldo", 900, "K"), ("Pood", 41, "D"), ("Palk", 700, "K"), ("Üür", 350, "D")]
    lines += [("Käive", 391, "D"), ("Käive", 700, "K"), ("Lõppsaldo", 1209, "K")]
    rows = [[day(n), *line] for n, line in enumerate(lines)]
    assert tell(["Date", "Details", "Amount", "D/K"], *rows).startswith("Debits 391 · Credits 700")


def test_a_shops_turnover_is_an_entry(tell):
    lines = [
        ("Opening balance", 90),
        ("Rent", -41),
        ("Stock", -17),
        ("Turnover", 700),
        ("Closing balance", 732),
    ]
    rows = [[day(n), *line] for n, line in enumerate(lines)]
    assert "Money in 700" in tell(["Date", "Details", "Amount"], *rows)


@pytest.mark.parametrize(("last", "out"), [(["", 12, "tax", ""], 131), (["Card", 12, "", ""], 143)])
def test_a_note_under_the_entries_is_no_entry(tell, last, out):
    rows = [
        [d, label, max(-n, 0) or "", max(n, 0) or "", left] for d, label, n, left in statement(*MOVES)[1:]
    ]
    text = tell(["Date", "Details", "Paid out", "Paid in", "Balance"], *rows, [day(9), *last])
    assert text.startswith(f"Paid out {out} · Paid in 405")


def test_transaction_numbers_are_no_accounts(tell):
    rows = [
        ["T-901", -250, 640],
        ["T-901", -7, 633],
        ["T-877", 80, 115],
        ["T-850", 36, 36],
        ["T-850", -1, 35],
    ]
    text = tell(["Date", "Transfer ID", "Amount", "Balance"], *([day(9 - n), *r] for n, r in enumerate(rows)))
    assert text.startswith("Money out 258 · Money in 116") and "over every" not in text


def test_subtotals_that_head_the_groups_of_a_long_sheet(tell):
    random, rows, total = Random(4), [], 0
    for store in "North", "South", "East", "West", "Docks":
        counts = [random.randint(1, 90) for _ in range(130)]
        rows += [[store, "", "", "", sum(counts)]]
        rows += [[store, f"A-{n}", f"Part {n}", "pcs", count] for n, count in enumerate(counts)]
        total += sum(counts)
    text = tell(["Store", "Code", "Item", "Unit", "On hand"], *rows)
    assert f"{total:,}" in text.splitlines()[0] and "Left out 5 total rows" in text


def test_a_stray_space_makes_no_outline(tell):
    rows = [
        [f"{' ' * (n == 20)}Task {n}", day(n), "Ann", "" if 18 < n < 22 else "UI", 70412] for n in range(40)
    ]
    assert "Left out" not in tell(["Summary", "Created", "Owner", "Area", "Parent"], *rows)


def test_no_account_of_a_trial_balance_is_the_total_of_the_others(tell):
    rows = [["Capital", -51234.17], ["Bank", 20417.55], ["Profit & Loss Account", 7315.21]]
    rows += [["Debtors", 9120.4], ["Sales", -30500.75], ["Wages", 44881.76]]
    assert "Left out" not in tell(["Account", "This year"], *rows)


@pytest.mark.parametrize(
    ("back", "headline"),
    [("Restock", "Quantity out 11 · Quantity in 60 · Net 49"), ("Top-up", "Top-up 60")],
)
def test_withdrawals_are_not_added_to_other_movements(tell, back, headline):
    moves = [(back, 40), ("Withdrawal", 4), (back, 20), ("Withdrawal", 7)]
    text = tell(["Date", "Type", "Quantity"], *([day(n), *move] for n, move in enumerate(moves)))
    assert headline in text and "71" not in text


def till(items):
    return [[day(order), f"R-{order}", item, len(item)] for order in range(15) for item in items]


def test_a_till_has_a_row_for_each_unit(tell):
    header = ["Date", "Order ID", "Item", "Amount"]
    text = tell(header, *till(["Tea", "Tea", "Scone"]))
    assert "several of the same item" in text and "repeat" not in text and "duplicates" not in text
    assert "30 rows repeat an earlier row" in tell(header, *till(["Tea", "Scone"]) * 2)
