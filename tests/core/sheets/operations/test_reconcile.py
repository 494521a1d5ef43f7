import itertools
import random
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import UserError
from core.sheets.operations import compare, reconcile
from core.sheets.operations.reconciling._assignment import assign
from core.sheets.operations.reconciling._matching import match
from core.sheets.operations.reconciling._model import Entry
from core.sheets.operations.reconciling._statement import Reconciliation
from tests.support.operations import csv_tables, perform, said, workbook_of
from tests.support.statements import statements

BANK = (
    "Date,Description,Amount|2026-11-03,WEWORK 1182,-500|2026-11-10,ACME ACH,1200|2026-11-30,SERVICE FEE,-35"
)
BOOKS = {
    "signed": "Date,Name,Amount|2026-11-02,WeWork,-500|2026-11-09,Acme Corp,1200|2026-11-01,Staples,-35",
    "reversed": "Date,Name,Amount|2026-11-02,WeWork,500|2026-11-09,Acme,-1200|2026-11-01,Staples,35",
    "two sides": "Date,Name,Debit,Credit|2026-11-02,WeWork,,500|2026-11-09,Acme,1200,|2026-11-01,Staples,,35",
    "marked, in German": (
        "Datum,Text,Betrag,S/H|02.11.2026,WeWork,500,H|09.11.2026,Acme,1200,S|01.11.2026,Staples,35,H"
    ),
    "a whole journal": (
        "Date,Account,Memo,Debit,Credit|2026-11-02,Bank,WeWork,,500|2026-11-09,Bank,Acme,1200,"
        "|2026-11-01,Bank,Staples,,35|2026-11-02,Rent,WeWork,500,|2026-11-09,Sales,Acme,,1200"
        "|2026-11-01,Office,Staples,35,"
    ),
}


def entries(*lines):
    """Each is a day of the month, cents and a text."""
    return [Entry(row, 739_000 + day, cents, text) for row, (day, cents, text) in enumerate(lines, 1)]


def rows(result):
    return [([e.row for e in found.left], [e.row for e in found.right]) for found in result.matches]


@pytest.mark.parametrize("kind", BOOKS)
def test_books_of_any_convention_give_the_same_result(job, kind):
    found = job(reconcile, "the bank statement with my books please", bank=BANK, ledger=BOOKS[kind])
    assert found.data["pairs"] == [[[2], [2]], [[3], [3]]]
    assert "SERVICE FEE (-35, 30 Nov)" in said(found) and "Staples (-35, 1 Nov)" in said(found)


def test_the_workbook_leads_from_one_balance_to_the_other(job):
    bank = (
        "Date,Details,Paid out,Paid in,Balance|2026-11-02,ELM LTD,,300.10,1300.10|2026-11-04,ASH,100,,1200.10"
        "|2026-11-06,OAK 77,54.30,,1145.80|2026-11-07,FEE,5,,1140.80"
    )
    books = (
        "Date,Name,Amount|2026-11-01,Elm,300.10|2026-11-04,Ash,-100|2026-11-06,Oak,-45.30|2026-11-09,Fir,80"
    )
    found = job(reconcile, books=books, bank=bank)
    sheets = workbook_of(found)
    lines = {row[0]: row[2] for row in sheets["Statement"] if row[2] is not None}
    assert lines["Closing balance in bank.csv"] == 1140.80
    assert lines["Balance that books.csv should show, if they opened alike"] == 1234.80
    assert sheets["Matched"][1][-1] == "Same amount, 1 day apart, names agree"
    assert found.data["suggestions"] == [{"left": 4, "right": 4, "kind": "digits"}]
    assert (found.data["only_left"], found.data["only_right"], found.data["row_count"]) == (2, 2, 4)


def test_currencies_never_meet(job):
    lines = "Date,Name,Currency,Amount|2026-11-01,Ash,{},-10|2026-11-02,Elm,EUR,-20"
    found = job(reconcile, bank=lines.format("USD"), books=lines.format("EUR"))
    assert found.data["pairs"] == [[[3], [3]]]


def test_compare_points_here_when_it_has_no_key(tmp_path):
    files = {"bank": BANK, "books": BOOKS["signed"]}
    rows = {name: [line.split(",") for line in text.split("|")] for name, text in files.items()}
    assert "use /reconcile" in said(perform(compare, csv_tables(tmp_path, **rows), "", tmp_path))


def test_the_window_can_be_widened_and_a_missing_column_is_named(job):
    late = BOOKS["signed"].replace("2026-11-09", "2026-11-01")
    assert "dated 9 days apart" in said(job(reconcile, bank=BANK, books=late))
    assert job(reconcile, "within 10 days", bank=BANK, books=late).data["matched"] == 2
    with pytest.raises(UserError, match=r"books\.csv has no column of dates. Add one headed Date"):
        job(reconcile, bank=BANK, books="Name,Amount|Ash,5|Elm,6")
    with pytest.raises(UserError, match="can't follow “roughly”"):
        job(reconcile, "roughly", bank=BANK, books=late)


def test_the_best_assignment_beats_the_nearest_first():
    result = match(entries((1, 500, ""), (6, 500, "")), entries((5, 500, ""), (10, 500, "")), 5)
    assert rows(result) == [([1], [1]), ([2], [2])]


def test_references_and_names_go_before_dates():
    bank = entries((3, -500, "CHECK 1042"), (3, -500, "AMZN MKTP 77"), (3, -500, "WEWORK"))
    books = entries((3, -500, "We Work"), (1, -500, "Plumber 001042"), (2, -500, "Amazon"))
    assert rows(match(bank, books, 5)) == [([1], [2]), ([2], [3]), ([3], [1])]


def test_a_cheque_that_cleared_late_takes_no_other():
    result = match(
        entries((20, -500, "CHECK 1042")), entries((1, -500, "Ash 1042"), (19, -500, "Elm 1043")), 5
    )
    assert not result.matches and [(s.right.row, s.kind) for s in result.suggestions] == [(1, "late")]


def test_one_entry_matches_several_either_way():
    bank = entries((5, 60_050, "ACME"), (9, -300, "ELM"), (10, -700, "ELM"), (20, 81_234, "DEPOSIT"))
    books = entries(
        (2, 10_000, "Acme"), (3, 55_050, "Acme"), (4, -5_000, "Acme credit"), (8, -1000, "Elm"),
        (18, 41_111, "Fir"), (19, 40_123, "Oak"),
    )  # fmt: skip
    assert rows(match(bank, books, 5)) == [([1], [1, 2, 3]), ([2, 3], [4]), ([4], [5, 6])]


def test_round_amounts_of_strangers_that_happen_to_add_up_are_no_match():
    books = entries((2, 5000, "Ash"), (3, 5000, "Elm"), (3, 1234, "Fir"))
    assert not match(entries((4, 10_000, "OAK")), books, 5).matches


def test_a_trade_is_no_name():
    names = ["Ash Foods", "Elm Foods", "Fir Foods"]
    bank, books = (
        [(1, 100 * n, name) for n, name in enumerate([*names, last], 1)]
        for last in ("Oak Foods", "Yew Foods")
    )
    assert [found.alike for found in match(entries(*bank), entries(*books), 5).matches] == [True] * 3 + [
        False
    ]


@pytest.mark.parametrize(
    ("bank", "kind"),
    [
        ((3, 97_100, "STRIPE"), "fee"),
        ((3, -100_000, "STRIPE"), "sign"),
        ((3, 10_000, "STRIPE"), "point"),
        ((20, 100_000, "STRIPE"), "late"),
        ((3, 100_000, "INTEREST"), "names"),
    ],
)
def test_a_near_miss_is_only_suggested(bank, kind):
    result = match(entries(bank), entries((2, 100_000, "Stripe")), 5)
    assert not result.matches and [suggestion.kind for suggestion in result.suggestions] == [kind]


def test_made_up_statements_are_matched_as_they_were_made():
    made = [statements(seed, 300, days=30) for seed in range(10)]
    scores = [each.score(each.matched()) for each in made]
    found, false = (sum(each) / len(scores) for each in zip(*scores, strict=True))
    assert found >= 0.98 and false < 0.005


def test_the_assignment_is_the_cheapest_there_is():
    rng = random.Random(1)
    for _ in range(150):
        supply, room = ([rng.randint(1, 2) for _ in range(3)] for _ in range(2))
        costs = [{right: rng.randrange(12) for right in range(3) if rng.random() < 0.7} for _ in supply]
        flows = assign(supply, room, costs, 10)
        ours = 10 * sum(supply) + sum(n * (costs[a][b] - 10) for b in range(3) for a, n in flows[b].items())
        units = [left for left, count in enumerate(supply) for _ in range(count)]
        choices = itertools.product(*([None, *costs[left]] for left in units))
        fitting = (c for c in choices if all(c.count(right) <= room[right] for right in range(3)))
        assert ours == min(sum(costs[a].get(b, 10) for a, b in zip(units, c, strict=True)) for c in fitting)


LINES = st.lists(
    st.tuples(
        st.integers(0, 12),
        st.sampled_from([-700, -500, -300, -200, 100, 200, 300, 500, 12_345, 12_354]),
        st.sampled_from(["", "Ash", "ASH 101", "Elm 101", "CHECK 202", "Fee", "支付宝"]),
    ),
    max_size=14,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(LINES, LINES, st.integers(0, 6), st.integers(0, 1))
def test_the_statement_always_adds_up(ours, theirs, window, bank):
    sides = entries(*ours), entries(*theirs)
    result = match(*sides, window)
    books = [type("Book", (), {"name": name, "sign": 1}) for name in "AB"]
    *steps, end = Reconciliation(books, bank, [result], window, 2).statement(result)
    assert sum(line.amount for line in steps) == end.amount
    assert end.amount == Decimal(sum(entry.amount for entry in sides[1 - bank])) / 100
    for side, name in enumerate(("left", "right")):
        used = [entry for found in result.matches for entry in getattr(found, name)]
        assert sorted(e.row for e in (*used, *result.unmatched[side])) == [e.row for e in sides[side]]
    assert all(abs(a.day - b.day) <= window for m in result.matches for a in m.left for b in m.right)


def test_a_pair_is_unsure_where_another_entry_fits_as_well(job):
    bank = "Date,Description,Amount|2026-11-04,ELM GYM,-50|2026-11-10,ACME ACH,1200"
    books = "Date,Name,Amount|2026-11-02,Elm Gym,-50|2026-11-04,Elm Gym,-50|2026-11-09,Acme,1200"
    found = job(reconcile, bank=bank, books=books)
    assert found.data["unsure"] == [0] and "row 2 fits as well as row 3" in said(found)
    reasons = [row[-1] for row in workbook_of(found)["Matched"][1:]]
    assert reasons[0].startswith("Unsure: row 2 of B") and reasons[1].startswith("Same amount")


@pytest.mark.parametrize(
    ("days", "others", "unsure"),
    [((1, 8, 15), (4, 11, 18), 0), ((1, 1), (2,), 0), ((1, 2, 20), (2, 3, 20), 2)],
    ids=["weekly", "twins", "neighbours"],
)
def test_equal_payments_are_unsure_only_if_they_could_change_places(days, others, unsure):
    left, right = (entries(*((day, -5000, "Elm Gym") for day in side)) for side in (days, others))
    assert sum(bool(found.rival) for found in match(left, right, 5).matches) == unsure
