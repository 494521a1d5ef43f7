"""Pairs the rows of two tables and finds those that differ, in time that grows with their number."""

import math
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from core.sheets import ROW, TableInfo, Tables
from core.sheets.operations.matching._pairing import LEFT, RIGHT, Pair, keyed, row_text, seeking

_FEWEST_AT_ONCE = 20_000
_MOST_BATCHES = 32


def _numbers() -> "array[int]":
    return array("q")


def batches(numbers: Sequence[int]) -> Iterator[str]:
    """Each is the text of a list, which the engine takes far faster than the list itself."""
    size = max(_FEWEST_AT_ONCE, math.ceil(len(numbers) / _MOST_BATCHES))
    return (str(list(numbers[start : start + size])) for start in range(0, len(numbers), size))


@dataclass(frozen=True)
class Links:
    """Rows of two tables that belong together, by their numbers in the files and in the left one's order."""

    tables: Tables
    left: TableInfo
    right: TableInfo
    lefts: "array[int]" = field(default_factory=_numbers)
    rights: "array[int]" = field(default_factory=_numbers)

    def __len__(self) -> int:
        return len(self.lefts)

    def add(self, left: int, right: int) -> None:
        self.lefts.append(left)
        self.rights.append(right)

    def select(self, cells: Sequence[str], most: int | None = None) -> Iterator[tuple[Any, ...]]:
        """The two numbers, then `cells`, which are SQL over the rows `l` and `r`.

        A batch at a time, since joining whole tables holds them both in memory.
        """
        sql = (
            f"SELECT _a, _b, {', '.join(cells)} "
            "FROM (SELECT unnest(?::BIGINT[]) AS _a, unnest(?::BIGINT[]) AS _b) "
            f"JOIN {self.left.source} l ON l.{ROW} = _a JOIN {self.right.source} r ON r.{ROW} = _b "
            "ORDER BY _a"
        )
        for both in zip(batches(self.lefts[:most]), batches(self.rights[:most]), strict=True):
            yield from self.tables.stream(sql, both)


@dataclass(frozen=True)
class Differences:
    """Only row numbers are kept, as every row may differ."""

    only_left: Sequence[int]
    only_right: Sequence[int]
    changed: Links
    places: Sequence[Sequence[int]]
    """For each changed row, which of the compared columns differ."""


def find_differences(
    tables: Tables, left: TableInfo, right: TableInfo, key: Sequence[Pair], pairs: Sequence[Pair]
) -> Differences:
    """Where a key repeats, identical rows pair up first, and the rest in the order of their files."""
    sought = f"(SELECT *, FALSE AS _loose FROM {keyed(right, RIGHT, key)})"
    sql = f"""
        WITH _left AS MATERIALIZED ({_numbered(seeking(left, right, key), LEFT, pairs)}),
        _right AS MATERIALIZED ({_numbered(sought, RIGHT, pairs)}),
        _twins AS MATERIALIZED (
            SELECT _left.n AS a, _right.n AS b FROM _left JOIN _right USING (content, copy)
        ),
        _rest_left AS ({_untwinned("_left", "a")}),
        _rest_right AS ({_untwinned("_right", "b")})
        SELECT _rest_left.n, _rest_right.n FROM _rest_left FULL JOIN _rest_right USING (k, turn) ORDER BY 1, 2
    """
    only_left, only_right, linked = _numbers(), _numbers(), Links(tables, left, right)
    for left_row, right_row in tables.stream(sql):
        if right_row is None:
            only_left.append(left_row)
        elif left_row is None:
            only_right.append(right_row)
        else:
            linked.add(left_row, right_row)
    changed, places = Links(tables, left, right), []
    patterns: dict[str, list[int]] = {}
    marks = ", ".join(f"if({pair.differs}, '1', '0')" for pair in pairs)
    for left_row, right_row, pattern in linked.select([f"concat({marks})"]):
        if pattern not in patterns:
            patterns[pattern] = [at for at, mark in enumerate(pattern) if mark == "1"]
        if differing := patterns[pattern]:
            changed.add(left_row, right_row)
            places.append(differing)
    return Differences(only_left, only_right, changed, places)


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
