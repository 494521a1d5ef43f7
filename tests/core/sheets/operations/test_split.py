import zipfile
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import UserError
from core.sheets.operations import _split, split
from tests.support.operations import csv_tables, perform, said, workbook_of

AWKWARD = ["a/b", "a:b", "A/B", "../up", "CON", "History", "x" * 300, "x" * 301, "東京", "q'", ""]


def test_a_sheet_for_each_value_with_its_total(orders, tmp_path):
    outcome = perform(split, orders, "by segment", tmp_path)
    book = workbook_of(outcome)
    assert [row[0] for row in book["Trade"]] == ["Order ID", "A-2", "A-5", "A-6", "Total"]
    assert (book["Trade"][-1][6], book["Retail"][-1][6]) == (1499950.25, 3040.5)
    assert outcome.preview.rows[-1] == ["Total", "7", "1,502,990.75"]


@pytest.mark.parametrize(
    ("text", "suffix"), [("by year as files", "xlsx"), ("into csv files by year", "csv")]
)
def test_a_file_for_each_period(orders, tmp_path, text, suffix):
    [path] = perform(split, orders, text, tmp_path, fiscal_start=4).saved.paths
    assert zipfile.ZipFile(path).namelist() == [f"FY2024.{suffix}", f"FY2025.{suffix}"]


def test_file_names_are_safe_and_distinct(tmp_path):
    tables = csv_tables(tmp_path, t=[["Team", "Place", "Sales"], *(["t", name, 5] for name in AWKWARD)])
    names = zipfile.ZipFile(perform(split, tables, "by Place csv", tmp_path).saved.paths[0]).namelist()
    assert len({name.casefold() for name in names}) == len(AWKWARD)
    assert not any(set(name) & set("/:\\") or name.startswith(".") or len(name) > 150 for name in names)
    assert {"東京.csv", "(blank).csv", "CON_.csv"} <= set(names)


def test_messy_rows_leave_the_total_row_behind(messy, tmp_path):
    outcome = perform(split, messy, "by Supplier", tmp_path)
    assert [(part["name"], part["rows"]) for part in outcome.data["parts"]] == [
        ("ACME LTD.", 1),
        ("Acme Ltd", 2),
        ("Bolt", 3),
    ]
    assert "2,100.75" in said(outcome)


def test_a_part_in_several_currencies_has_no_total(currencies, tmp_path):
    assert len(workbook_of(perform(split, currencies, "by Team", tmp_path))["Ops"]) == 3


def test_too_many_values(orders, tmp_path, monkeypatch):
    monkeypatch.setattr(_split, "MOST_FILES", 3)
    with pytest.raises(UserError, match=r"7 values.*by month"):
        perform(split, orders, "by Date", tmp_path)


@settings(max_examples=8)
@given(st.lists(st.tuples(st.sampled_from(AWKWARD), st.integers(-(10**9), 10**9)), min_size=2, max_size=15))
def test_every_row_is_in_exactly_one_part(tmp_path_factory, records):
    folder = tmp_path_factory.mktemp("split")
    tables = csv_tables(folder, t=[["Team", "Place", "Sales"], *(["t", *record] for record in records)])
    outcome = perform(split, tables, "by Place", folder)
    parts = [rows for rows in workbook_of(outcome).values() if rows[0][0] == "Team"]
    assert all(len({row[1] for row in rows[1:-1]}) == 1 for rows in parts)
    assert Counter((row[1] or "", row[2]) for rows in parts for row in rows[1:-1]) == Counter(records)
    assert sum(rows[-1][2] for rows in parts) == sum(amount for _, amount in records)
    assert outcome.preview.rows[-1][:2] == ["Total", str(len(records))]
