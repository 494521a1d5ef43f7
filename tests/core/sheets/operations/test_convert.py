import csv
import hashlib
import io
import json
import zipfile
from datetime import date
from decimal import Decimal

import duckdb
import pytest

from core.errors import UserError
from core.sheets.operations import convert, split
from tests.support.operations import csv_tables, perform, said, sheets_of, workbook_of
from tests.support.tables import tables_of, write_xlsx

ROWS = [
    ["Code", "Paid", "Memo", "Amount", "Units"],
    ["007", "2024-01-31", "=SUM(A1)", "1234567890123.45", 3],
    ["010", "", 'say "é"\nagain', "", 40],
]


@pytest.fixture(scope="module")
def typed(tmp_path_factory):
    return csv_tables(tmp_path_factory.mktemp("typed"), typed=ROWS)


@pytest.fixture(scope="module")
def long(tmp_path_factory):
    rows = [[f"n{n}", "ab"[n % 2], hashlib.md5(b"%d" % n).hexdigest(), n * 3] for n in range(1500)]
    return csv_tables(tmp_path_factory.mktemp("long"), long=[["Name", "Team", "Digest", "Sales"], *rows])


def test_json_keeps_every_digit(typed, tmp_path):
    [path] = perform(convert, typed, "to JSON", tmp_path).saved.paths
    assert [list(record.values()) for record in json.loads(path.read_text(), parse_float=Decimal)] == [
        ["007", "2024-01-31", "=SUM(A1)", Decimal("1234567890123.45"), 3],
        ["010", None, 'say "é"\nagain', None, 40],
    ]


def test_parquet_keeps_the_types(typed, tmp_path):
    [path] = perform(convert, typed, ".parquet", tmp_path).saved.paths
    with duckdb.connect() as database:
        assert database.read_parquet(str(path)).fetchall() == [
            ("007", date(2024, 1, 31), "=SUM(A1)", Decimal("1234567890123.45"), 3),
            ("010", None, 'say "é"\nagain', None, 40),
        ]


def test_text_stays_text_in_csv_and_xlsx(typed, tmp_path):
    [path] = perform(convert, typed, "csv", tmp_path).saved.paths
    assert path.name == "typed - converted.csv"
    assert "007,2024-01-31,'=SUM(A1),1234567890123.45,3" in path.read_text()
    assert workbook_of(perform(convert, typed, "", tmp_path))["Data"][1][::2] == ["007", "=SUM(A1)", 3]


def test_each_sheet_becomes_a_file(tmp_path):
    tables = tables_of(tmp_path, write_xlsx(tmp_path / "b.xlsx", 東京=ROWS, 大阪=ROWS))
    assert [path.name for path in perform(convert, tables, "", tmp_path).saved.paths] == [
        "b - 東京.csv",
        "b - 大阪.csv",
    ]


def test_a_messy_sheet_ties_out(messy, tmp_path):
    outcome = perform(convert, messy, "csv", tmp_path)
    assert outcome.data["row_count"] == 6 and "Ties out" in said(outcome) and "2,100.75" in said(outcome)


def test_an_unknown_format(typed, tmp_path):
    with pytest.raises(UserError, match="xlsx, csv, json or parquet"):
        perform(convert, typed, "pdf", tmp_path)


def rows_in(path):
    if path.suffix == ".xlsx":
        return next(iter(sheets_of(path).values()))[1:]
    archive = zipfile.ZipFile(path)
    texts = [archive.read(name).decode("utf-8-sig") for name in archive.namelist()]
    return [row for text in texts for row in list(csv.reader(io.StringIO(text)))[1:]]


@pytest.mark.parametrize(
    ("form", "limit", "several"), [("xlsx", 40_000, True), ("csv", 50_000, False), ("csv", 15_000, True)]
)
def test_a_large_result_is_zipped_or_split_but_whole(long, tmp_path, form, limit, several):
    outcome = perform(convert, long, form, tmp_path, limit=limit)
    paths = outcome.saved.paths
    assert (len(paths) > 1) == several and all(path.stat().st_size <= limit for path in paths)
    assert [row[0] for path in paths for row in rows_in(path)] == [f"n{n}" for n in range(1500)]
    assert outcome.saved.notes


def test_zips_of_parts_fit_too(long, tmp_path):
    paths = perform(split, long, "by Team csv", tmp_path, limit=40_000).saved.paths
    assert len(paths) == 2 and all(path.stat().st_size <= 40_000 for path in paths)
    assert sum(len(rows_in(path)) for path in paths) == 1500


def test_a_limit_that_nothing_fits(typed, tmp_path):
    with pytest.raises(UserError, match="limit of 500 bytes"):
        perform(convert, typed, "xlsx", tmp_path, limit=500)


def test_parts_that_are_written_again_to_fit_keep_their_own_rows(long, tmp_path):
    found = {}
    for path in perform(split, long, "by Team", tmp_path, limit=40_000).saved.paths:
        for name, (_, *rows) in sheets_of(path).items():
            found.setdefault(name, []).extend(row[0] for row in rows if row[0] != "Total")
    del found["Source"]
    first = long.main.columns[0].sql
    teams = long.query(f"SELECT Team::VARCHAR, list({first}) FROM data GROUP BY 1").rows
    assert {name: sorted(ids) for name, ids in found.items()} == {name: sorted(ids) for name, ids in teams}
