"""Pairs the rows of two tables and finds those that differ, in time that grows with their number."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from core.sheets import ROW, TableInfo, Tables
from core.sheets.operations._totals import column_list
from core.sheets.operations.matching._pairing import LEFT, RIGHT, Pair, keyed, row_text, seeking


@dataclass(frozen=True)
class Record:
    number: int
    """Its row in the file."""
    values: Sequence[Any]


@dataclass(frozen=True)
class Change:
    left: Record
    right: Record
    pairs: Sequence[Pair]
    """Where they differ."""


@dataclass(frozen=True)
class Differences:
    only_left: Sequence[Record]
    only_right: Sequence[Record]
    changed: Sequence[Change]


def find_differences(
    tables: Tables, left: TableInfo, right: TableInfo, key: Sequence[Pair], pairs: Sequence[Pair]
) -> Differences:
    """Where a key repeats, identical rows pair up first, and the rest in the order of their files."""
    places = ", ".join(f"CASE WHEN {pair.differs} THEN {index} END" for index, pair in enumerate(pairs))
    sought = f"(SELECT *, FALSE AS _loose FROM {keyed(right, RIGHT, key)})"
    sql = f"""
        WITH _left AS MATERIALIZED ({_numbered(seeking(left, right, key), LEFT, pairs)}),
        _right AS MATERIALIZED ({_numbered(sought, RIGHT, pairs)}),
        _twins AS MATERIALIZED (
            SELECT _left.n AS a, _right.n AS b FROM _left JOIN _right USING (content, copy)
        ),
        _rest_left AS ({_untwinned("_left", "a")}),
        _rest_right AS ({_untwinned("_right", "b")}),
        _links AS (
            SELECT _rest_left.n AS _a, _rest_right.n AS _b
            FROM _rest_left FULL JOIN _rest_right USING (k, turn)
        )
        SELECT _a, _b, [{places}], {column_list(left.columns, "l.")}, {column_list(right.columns, "r.")}
        FROM _links
        LEFT JOIN {left.source} l ON l.{ROW} = _a LEFT JOIN {right.source} r ON r.{ROW} = _b
        ORDER BY _a, _b
    """
    only_left, only_right, changed = [], [], []
    for left_row, right_row, places_found, *values in tables.stream(sql):
        before = Record(left_row, values[: len(left.columns)])
        after = Record(right_row, values[len(left.columns) :])
        if right_row is None:
            only_left.append(before)
        elif left_row is None:
            only_right.append(after)
        elif differing := [pairs[index] for index in places_found if index is not None]:
            changed.append(Change(before, after, differing))
    return Differences(only_left, only_right, changed)


def count_repeated(tables: Tables, table: TableInfo, side: int, key: Sequence[Pair]) -> int:
    """How many values of the key are on more than one row."""
    sql = f"SELECT _key FROM {keyed(table, side, key)} WHERE _key NOT NULL GROUP BY 1 HAVING count(*) > 1"
    return tables.query(sql, max_rows=0).row_count


def _numbered(keyed_rows: str, side: int, pairs: Sequence[Pair]) -> str:
    rows = (
        f"SELECT {ROW} AS n, _key AS k, _loose, "
        f"md5_number({row_text(pairs, side, 't')}) AS content FROM {keyed_rows} t"
    )
    return f"SELECT *, row_number() OVER (PARTITION BY content ORDER BY n) AS copy FROM ({rows})"


def _untwinned(rows: str, twin: str) -> str:
    return (
        f"SELECT n, k, row_number() OVER (PARTITION BY k ORDER BY _loose, n) AS turn "
        f"FROM {rows} ANTI JOIN _twins ON n = _twins.{twin}"
    )
