import json
from collections import Counter
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import UserError
from core.sheets.operations import compare
from tests.support.operations import csv_tables, perform, said, workbook_of
from tests.support.tables import tables_of, write_csv, write_xlsx

LEDGER = [
    ["Line", "Invoice", "Customer", "Amount"],
    [1, "INV-1", "Acme", "100.10"],
    [2, "INV-2", "Bolt", "200.00"],
    [3, "INV-3", "Core", "300.00"],
    [4, "INV-4", "Acme", "50.00"],
]
BANK = [
    ["amount", "invoice", "Customer"],
    ["7.07", "INV-5", "Dyne"],
    ["50", "INV-4", "Acme plc"],
    ["210.00", "INV-2", "Bolt"],
    ["100.1", "INV-1", "Acme"],
]


def counts(outcome):
    return [outcome.data[name] for name in ("only_left", "only_right", "changed", "same")]


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    return csv_tables(tmp_path_factory.mktemp("books"), ledger=LEDGER, bank=BANK)


def test_finds_the_key_whatever_the_order_of_rows_and_columns(books, tmp_path):
    outcome = perform(compare, books, "", tmp_path)
    assert (outcome.data["key"], counts(outcome)) == (["Invoice"], [1, 1, 2, 1])
    assert "Amount differs by -282.93" in outcome.headline
    assert "only ledger.csv has it: Line" in said(outcome)
    book = workbook_of(outcome)
    assert [row[2] for row in book["Summary"][-5:]] == [650.1, -300, 7.07, 10, 367.17]
    assert book["Changed cells"][1:] == [
        ["INV-2", 3, 4, "Amount", 200, 210, 10],
        ["INV-4", 5, 3, "Customer", "Acme", "Acme plc", None],
    ]
    assert book["Only in A"][1] == [4, 3, "INV-3", "Core", 300]
    sheet = openpyxl.load_workbook(outcome.saved.paths[0])["Changed"]
    marked = [cell.value for row in sheet.iter_rows(min_row=2) for cell in row if cell.fill.fill_type]
    assert marked == [200, 210, "Acme", "Acme plc"]


def test_columns_can_be_ignored(books, tmp_path):
    assert counts(perform(compare, books, "on invoice ignore customer", tmp_path)) == [1, 1, 1, 2]


def test_repeated_keys_pair_identical_rows_first(tmp_path):
    left = [["Ref", "Amount"], ["a", 10], ["a", 20], ["a", 30], ["", 5], ["b", 1]]
    right = [["Ref", "Amount"], ["b", 1], ["a", 30], ["a", 11], ["", 6]]
    outcome = perform(compare, csv_tables(tmp_path, a=left, b=right), "on Ref", tmp_path)
    assert counts(outcome) == [2, 1, 1, 2]
    assert "keys repeat" in said(outcome)


def test_a_key_of_several_columns_beats_a_line_number_or_a_figure(tmp_path):
    rows = [
        [region, month, 17 * n + 3]
        for n, (region, month) in enumerate((r, m) for r in "NSE" for m in ("Jan", "Feb"))
    ]
    later = [[*rows[0][:2], 999], *rows[1:]][::-1]
    left, right = (
        [["Seq", "Region", "Month", "Units"], *([n, *r] for n, r in enumerate(t))] for t in (rows, later)
    )
    outcome = perform(compare, csv_tables(tmp_path, a=left, b=right), "ignore Seq", tmp_path)
    assert (outcome.data["key"], counts(outcome)) == (["Region", "Month"], [0, 0, 1, 5])
    assert perform(compare, csv_tables(tmp_path, a=left, b=right), "", tmp_path).data["key"] == [
        "Region",
        "Month",
    ]


def test_formats_and_names_may_differ(tmp_path):
    book = write_xlsx(
        tmp_path / "a.xlsx", [["Report"], [], ["Code", "Amount"], [7, 0.1 + 0.2], [8, 1200.5], [9, 3]]
    )
    text = write_csv(
        tmp_path / "b.csv", [["Ref", "Value"], ["007", "$0.30"], ["008", "$1,200.50"], ["009", "$4.00"]]
    )
    tables = tables_of(tmp_path, book, text)
    assert counts(perform(compare, tables, "on Code = Ref match Amount = Value", tmp_path)) == [0, 0, 1, 2]
    with pytest.raises(UserError, match="No column is in both"):
        perform(compare, tables, "", tmp_path)


def test_sheets_of_one_file(tmp_path):
    tables = tables_of(
        tmp_path, write_xlsx(tmp_path / "b.xlsx", **{"Jan": BANK[:4], "Feb 24": BANK, "Mar": BANK})
    )
    assert counts(perform(compare, tables, "jan vs feb 24", tmp_path)) == [0, 1, 0, 3]
    assert perform(compare, tables, "“Feb 24” Mar on Invoice", tmp_path).headline.startswith("No differences")
    for text, message in (("", "Say which two"), ("Jan April", "no file or sheet “April”")):
        with pytest.raises(UserError, match=message):
            perform(compare, tables, text, tmp_path)


def test_two_sheets_are_taken_in_their_order(tmp_path):
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "b.xlsx", Before=BANK[:3], After=BANK + BANK[1:] * 3))
    assert counts(perform(compare, tables, "", tmp_path)) == [0, 14, 0, 2]


def test_two_uploads_with_one_name(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
    tables = tables_of(
        tmp_path, write_csv(tmp_path / "a/x.csv", BANK[:4]), write_csv(tmp_path / "b/x.csv", BANK)
    )
    assert counts(perform(compare, tables, "", tmp_path)) == [0, 1, 0, 3]


def test_one_table_is_not_enough(orders, tmp_path):
    with pytest.raises(UserError, match="two files or two sheets"):
        perform(compare, orders, "", tmp_path)


def test_the_gap_is_by_currency(tmp_path):
    left = [["Ref", "Currency", "Amount"], ["a", "USD", 10], ["b", "USD", 25]]
    right = [["Ref", "Currency", "Amount"], ["a", "USD", 12], ["b", "EUR", 25]]
    outcome = perform(compare, csv_tables(tmp_path, a=left, b=right), "", tmp_path)
    assert [(total["currency"], total["changed"]) for total in outcome.data["totals"]] == [
        ("EUR", 25),
        ("USD", -23),
    ]


RECORDS = st.lists(
    st.tuples(st.sampled_from("abcd"), st.sampled_from([-5, 1, 250, 10**11 + 1])), min_size=2, max_size=12
)


@settings(max_examples=8)
@given(RECORDS, RECORDS)
def test_counts_and_the_gap_tie_out(tmp_path_factory, left, right):
    def rows(records):
        return [["Ref", "Amount"], *([key, f"{Decimal(cents) / 100:.2f}"] for key, cents in records)]

    folder = tmp_path_factory.mktemp("compare")
    outcome = perform(compare, csv_tables(folder, a=rows(left), b=rows(right)), "on Ref", folder, form="json")
    same = (Counter(left) & Counter(right)).total()
    paired = (Counter(key for key, _ in left) & Counter(key for key, _ in right)).total()
    assert counts(outcome) == [len(left) - paired, len(right) - paired, paired - same, same]
    [total] = outcome.data["totals"]
    steps = sum(Decimal(str(total[step])) for step in ("only_left", "only_right", "changed"))
    assert steps * 100 == sum(cents for _, cents in right) - sum(cents for _, cents in left)


STATEMENT = [(f"2025-03-{n:02d}", f"{n:04d}", f"{(-1) ** n * n * 10.5:.2f}") for n in range(1, 11)]
BOOKED = [*STATEMENT[1:-1], ("2025-03-10", "0010", "195.00")]  # lacks -10.50, and has 90.00 too much


@pytest.fixture(scope="module")
def bank_and_ledger(tmp_path_factory):
    ledger = [
        [day, int(ref), *(("", amount) if amount[0] != "-" else (amount[1:], ""))]
        for day, ref, amount in BOOKED
    ]
    return csv_tables(
        tmp_path_factory.mktemp("bank"),
        bank=[["Booking date", "Reference", "Amount"], *STATEMENT],
        ledger=[["Posted", "Ref", "Debit", "Credit"], *ledger],
    )


def test_columns_pair_by_abbreviation_by_values_and_as_a_net_amount(bank_and_ledger, tmp_path):
    outcome = perform(compare, bank_and_ledger, "", tmp_path)
    assert (outcome.data["key"], counts(outcome)) == (["Reference"], [1, 0, 1, 8])
    assert "Amount differs by +100.50" in outcome.headline
    assert "Booking date = Posted, Reference = Ref and Amount = Credit less Debit" in said(outcome)


def test_an_amount_in_the_key_is_still_totalled(bank_and_ledger, tmp_path):
    outcome = perform(compare, bank_and_ledger, "on ref, amount = less", tmp_path)
    assert counts(outcome) == [2, 1, 0, 8]
    assert "Amount differs by +100.50" in outcome.headline


def test_files_named_without_their_extension(bank_and_ledger, tmp_path):
    outcome = perform(compare, bank_and_ledger, "ledger with bank ignore debit", tmp_path)
    assert "A is ledger.csv" in said(outcome)
    assert outcome.headline.endswith("No amounts were compared.")


def test_small_counts_that_look_alike_are_not_one_column(tmp_path):
    def rows(name, step):
        return [["ID", name], *([f"K{n}", n * step % 7] for n in range(30))]

    outcome = perform(compare, csv_tables(tmp_path, a=rows("Boxes", 1), b=rows("Floor", 3)), "", tmp_path)
    assert counts(outcome) == [0, 0, 0, 30]
    assert "only a.csv has it: Boxes" in said(outcome)


def test_every_difference_is_listed_and_marked_across_batches_and_parts(tmp_path, monkeypatch):
    monkeypatch.setattr("core.sheets.operations.matching._differences._FEWEST_AT_ONCE", 70)
    monkeypatch.setattr("core.sheets.writing._table.HEAD_ROWS", 10)
    header, ids = ["Ref", "Cost", "Amount"], range(1, 301)
    before = [header, *([f"r{n}", n, n] for n in ids)]
    after = [header, *([f"r{n}", n + n % 2, n + 1 - n % 2] for n in reversed(ids))]
    outcome = perform(compare, csv_tables(tmp_path, a=before, b=after), "on Ref", tmp_path, limit=20_000)
    books = [openpyxl.load_workbook(path) for path in outcome.saved.paths]
    rows = [row for book in books if "Changed" in book for row in book["Changed"].iter_rows(min_row=2)]
    marked = [(row[2].value, c.column_letter, c.value) for row in rows for c in row if c.fill.fill_type]
    assert len(books) > 1
    assert marked == [(f"r{n}", "ED"[n % 2], value) for n in ids for value in (n, n + 1)]


def test_changed_amounts_with_a_format_are_numbers_in_json(tmp_path):
    files = {name: [["Ref", "Amount"], ["r1", amount]] for name, amount in (("a", "$5.50"), ("b", "$7.00"))}
    outcome = perform(compare, csv_tables(tmp_path, **files), "on Ref", tmp_path, form="json")
    [cell] = json.loads(outcome.saved.paths[-1].read_text())
    assert (cell["In A"], cell["In B"], cell["Difference"]) == (5.5, 7, 1.5)
