import subprocess
import sys
from datetime import date, datetime
from decimal import Decimal

import pytest

from core.errors import UserError
from core.sheets import Tables, column_index, column_letter, literal, quote, to_json
from tests.support.tables import tables_of, write_csv

ROWS = [
    ["Region", "Year", 'Net "Sales"', "query"],
    ["N", 2023, "1.5", "a"],
    ["N", 2024, 2, "b"],
    ["S", 2024, 4, "c"],
]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return write_csv(tmp_path_factory.mktemp("tables") / "Q1 sales.csv", ROWS)


@pytest.fixture(scope="module")
def tables(source):
    return tables_of(source.parent, source, source)


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT * FROM data;", 3),
        ("-- note\nWITH n AS (FROM q1_sales WHERE Region = 'N') SELECT query FROM n", 2),
        ("FROM data SELECT DISTINCT Region", 2),
        ("(SELECT 1) UNION ALL (SELECT 2)", 2),
        ("PIVOT data ON Year USING count(*) GROUP BY Region", 2),
        ("DESCRIBE data", 4),
        ("SUMMARIZE data", 4),
        ("SELECT 'a; (delete from b) ' AS \"update\"", 1),
        ("SELECT (Year) copy FROM data", 3),
        ("SELECT histogram(coalesce(Year, 0)), Region FROM data GROUP BY Region", 2),
    ],
)
def test_queries_run_and_are_counted_past_the_limit(tables, sql, rows):
    result = tables.query(sql, max_rows=1)
    assert (len(result.rows), result.row_count) == (1, rows)


@pytest.mark.parametrize(
    "sql",
    [
        "DROP VIEW data",
        "CREATE TABLE t AS SELECT 1",
        "SELECT 1; DROP VIEW data",
        "WITH gone AS (DELETE FROM _file0.t0 RETURNING *) SELECT * FROM gone",
        "COPY data TO '{folder}/out.csv'",
        "WITH c AS (COPY data TO '{folder}/out.csv') SELECT 1",
        "FROM read_csv('{source}')",
        "FROM '{source}'",
        "FROM glob('{folder}/*')",
        "ATTACH '{folder}/out.db'",
        "SET enable_external_access = true",
        "PRAGMA database_list",
        "FROM histogram('duckdb_' || 'databases', path)",
        "FROM histogram(lower(['duckdb_' || 'databases'][1]), path)",
        "FROM 'duck'\n'db_databases'",
        "FROM duckdb_databases()",
        'FROM system.main."DuckDB_Settings"()',
        "SELECT current_setting('allowed_paths')",
        "FROM query('FROM duckdb_' || 'databases()')",
        "",
    ],
)
def test_nothing_but_reading_the_tables_is_allowed(tables, source, sql):
    with pytest.raises(UserError) as refusal:
        tables.query(sql.format(source=source, folder=source.parent))
    assert str(source.parent) not in str(refusal.value)
    assert tables.query("FROM data").row_count == 3
    assert not list(source.parent.glob("out.*"))


def test_mistakes_are_explained(tables):
    with pytest.raises(UserError, match=r"no table sale\. Tables: data, q1_sales, q1_sales_2"):
        tables.query("FROM sale")
    with pytest.raises(UserError, match=r"Regoin.*Region"):
        tables.query("SELECT Regoin FROM data")
    with pytest.raises(UserError, match="no file"):
        _ = Tables([]).main


def test_files_of_one_name_stay_apart(tables):
    assert [tables.of_file(position)[0].name for position in (0, 1)] == ["q1_sales", "q1_sales_2"]
    assert [table.file for table in tables] == ["Q1 sales.csv", "Q1 sales.csv (2)"]


def test_streams_and_descriptions(tables):
    sql = f"SELECT _row, {tables.main.columns[2].sql} FROM {tables.main.source}"
    assert tables.describe(sql).types == ["integer", "decimal"]
    pairs = list(
        zip(tables.stream(sql), tables.stream("SELECT Year FROM data WHERE Year > ?", [0]), strict=True)
    )
    assert pairs[0] == ((2, Decimal("1.5")), (2023,))


@pytest.mark.parametrize(
    "value", ["it's", -5, Decimal("-1.50"), True, None, date(2024, 1, 31), datetime(2024, 1, 31, 9)]
)
def test_literals_and_names_survive_sql(tables, value):
    result = tables.query(f"SELECT {literal(value)} AS {quote(chr(34) + 'x')}")
    assert (result.columns, result.rows) == (['"x'], [(value,)])


def test_json_values_and_letters():
    assert to_json([Decimal("1.50"), Decimal(2), float("nan"), date(2024, 1, 31)]) == [
        1.5,
        2,
        None,
        "2024-01-31",
    ]
    assert [column_letter(column_index(letters)) for letters in ("A", "Z", "AA", "XFD")] == [
        "A",
        "Z",
        "AA",
        "XFD",
    ]


def test_importing_the_package_loads_no_engine():
    code = "import sys, core.sheets; sys.exit('duckdb' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
