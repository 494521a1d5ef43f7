from datetime import datetime

import pytest

from core.errors import UserError
from core.sheets.operations import clean, pivot
from tests.support.operations import csv_tables, perform, said, workbook_of
from tests.support.tables import tables_of


def test_types_the_table_and_logs_each_cell(messy, tmp_path):
    outcome = perform(clean, messy, "", tmp_path)
    book = workbook_of(outcome)
    assert book["Clean"][:3] == [
        ["Supplier", "Code", "Paid", "Amount"],
        ["Acme Ltd", "007", datetime(2024, 1, 31), 1200.5],
        ["Acme Ltd", "008", datetime(2024, 2, 1), 1000.25],
    ]
    log = {row[0]: row[2:] for row in book["Changes"]}
    assert log["A5"] == [" Acme Ltd ", "Acme Ltd", "Spaces trimmed"]
    assert log["D5"] == ["$1,000.25", "1000.25", "Text to number"]
    assert log["D6"] == ["(200.00)", "-200", "Text to number"]
    assert log["D7"] == ["n/a", None, "Unusable, now blank"]
    assert book["Totals"][1] == ["Amount", 2100.75, 800.25, 0, 2100.75]
    assert "800.25 of that was typed as text" in said(outcome)


def test_duplicates_and_similar_labels_are_only_flagged(messy, tmp_path):
    outcome = perform(clean, messy, "", tmp_path)
    book = workbook_of(outcome)
    assert [row[0] for row in book["Clean"][1:]] == [
        "Acme Ltd",
        "Acme Ltd",
        "ACME LTD.",
        "Bolt",
        "Bolt",
        "Bolt",
    ]
    assert book["To review"][1:] == [
        ["Similar label", "Supplier", "ACME LTD.", "Acme Ltd", 1],
        ["Duplicate row", None, "Row 9", "Row 8", 1],
    ]
    assert outcome.examples == ["/clean remove duplicates", "/clean merge labels"]


@pytest.mark.parametrize("text", ["remove duplicates and merge labels", "—dedupe --merge-labels"])
def test_on_request_they_are_removed_and_merged(messy, tmp_path, text):
    outcome = perform(clean, messy, text, tmp_path)
    book = workbook_of(outcome)
    assert [row[0] for row in book["Clean"][1:]] == ["Acme Ltd"] * 3 + ["Bolt"] * 2
    assert ["A6", "Supplier", "ACME LTD.", "Acme Ltd", "Label merged"] in book["Changes"]
    assert ["Row 9", None, "Same as row 8", None, "Duplicate removed"] in book["Changes"]
    assert book["Totals"][1] == ["Amount", 2100.75, 800.25, 50, 2050.75]
    assert "Ties out" in said(outcome) and "2,050.75 after" in said(outcome)


def test_typos_take_a_request_of_their_own(tmp_path):
    names = ["Germany"] * 3 + ["Germnay", "Austria", "Australia", "Iran", "Iraq"]
    tables = csv_tables(tmp_path, t=[["Country", "Sales"], *([name, 10 * n] for n, name in enumerate(names))])

    def countries(text):
        return [row[0] for row in workbook_of(perform(clean, tables, text, tmp_path))["Clean"][1:]]

    assert countries("merge labels") == names
    assert countries("merge typos") == ["Germany"] * 4 + names[4:]


def test_mixed_currencies_keep_their_symbols(tmp_path):
    tables = csv_tables(
        tmp_path, t=[["Team", "Amount"], ["Ops", "$10.00"], ["Web", "€5.00"], ["Ops", "$1.00"]]
    )
    rows = workbook_of(perform(clean, tables, "", tmp_path))["Clean"]
    assert rows[1:] == [["Ops", 10, "$"], ["Web", 5, "€"], ["Ops", 1, "$"]]


def test_an_unknown_wish_is_not_ignored(messy, tmp_path):
    with pytest.raises(UserError, match="outliers"):
        perform(clean, messy, "remove outliers", tmp_path)


def test_the_next_command_uses_what_was_merged_or_removed(messy, tmp_path):
    assert perform(clean, messy, "", tmp_path).saved.table is None
    cleaned = tables_of(tmp_path, perform(clean, messy, "all", tmp_path).saved.table)
    rows = perform(pivot, cleaned, "Amount by Supplier", tmp_path).data["rows"]
    assert rows == [["Acme Ltd", 2000.75], ["Bolt", 50]]


def test_duplicates_by_key_keep_the_fullest_row_and_log_the_rest(job):
    people = "Name,Email,Phone|Jo,jo@a.example,|Joanna,JO @a.example,555|Al,,1|Bo,,2|Cy,cy@a.example,3"
    sheets = workbook_of(job(clean, "please remove all duplicates by email", people=people))
    assert [row[0] for row in sheets["Clean"][1:]] == ["Joanna", "Al", "Bo", "Cy"]
    assert sheets["Removed"][1] == [2, 3, "Jo", "jo@a.example", None]
    with pytest.raises(UserError, match="no column “fax”"):
        job(clean, "remove duplicates by fax", people=people)


def test_bank_lines_are_grouped_by_payee(job):
    lines = {
        "STAPLES 68356": "Staples",
        "POS DEBIT 11/03 STAPLES #11920 BOSTON MA": "Staples",
        "Staples Inc": "Staples",
        "SQ *BLUE BOTTLE 0042": "BLUE BOTTLE",
        "AMERICAN AIRLINES 001": "AMERICAN AIRLINES",
        "AMERICAN EXPRESS ACH PMT": "AMERICAN EXPRESS",
        "SEPA Lastschrift O'Neill GmbH 4711": "O'Neill",
        "CHECK 1042": "CHECK",
    }
    bank = "Date,Description,Amount|" + "|".join(f"2026-11-03,{line},-10" for line in lines)
    sheets = workbook_of(job(clean, "group by payee", bank=bank))
    assert {row[1]: row[3] for row in sheets["Clean"][1:]} == lines
    assert {row[1]: row[0] for row in sheets["Mapping"][1:]} == lines
    assert ["Staples", -30, 3] in sheets["Payees"]
