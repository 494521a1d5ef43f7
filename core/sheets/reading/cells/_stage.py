"""Loads sheets into the engine, where all work on single cells is done.

A sheet's column I becomes up to three: `tI` for its text, `nI` for its numbers and `dI` for its dates.
`r` is the row number.
"""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import count, zip_longest
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from core.errors import UserError
from core.sheets._options import ReadLimits
from core.sheets._sql import literal
from core.sheets.language._numbers import INVISIBLE
from core.sheets.reading.cells._sheet import Facts, Row

MAX_LINE_BYTES = 4 * 2**20
PADDING = " \t\r\n\u00a0\u2002\u2003\u2007\u2009\u202f\u3000" + INVISIBLE
_MOST_GLANCED_AT = 20
_ENGINE_TYPES = {"r": "BIGINT", "t": "VARCHAR", "n": "DOUBLE", "d": "TIMESTAMP"}
_PART_OF_TYPE = {float: "n", int: "n", date: "d", datetime: "d"}


@dataclass(frozen=True)
class Grid:
    relation: str
    fields: tuple[str, ...]
    facts: Facts

    @property
    def columns(self) -> list[int]:
        return sorted({int(field[1:]) for field in self.fields})

    def fields_of(self, columns: Iterable[int]) -> list[str]:
        present = set(self.fields)
        return [field for column in columns for part in "ndt" if (field := f"{part}{column}") in present]


def trimmed(text: str) -> str:
    """SQL for text without its padding. The engine's own trim leaves tabs, line ends and invisible marks."""
    return f"trim({text}, {literal(PADDING)})"


def any_filled(fields: Iterable[str]) -> str:
    """SQL that is true for a row with something other than spaces in one of the fields."""
    names = list(fields)
    texts = [name for name in names if name[0] == "t"]
    # Text that starts with a visible ASCII character needn't be trimmed to tell.
    tests = [f"{name} BETWEEN '!' AND '~'" for name in texts[:_MOST_GLANCED_AT]]
    tests += [f"{name} IS NOT NULL" for name in names if name[0] != "t"]
    if texts:
        joined = f"concat({', '.join(texts)})"
        tests.append(f"{trimmed(joined)} <> ''")
    return f"({' OR '.join(tests) or 'false'})"


class Stage:
    """The engine and scratch folder of one read, and its count of cells."""

    def __init__(self, db: DuckDBPyConnection, folder: Path, name: str, limits: ReadLimits) -> None:
        self.db = db
        self.folder = folder
        self.name = name
        self.limits = limits
        self._cells = 0
        self._serial = count()

    def new_name(self) -> str:
        return f"s{next(self._serial)}"

    def fetch(self, sql: str) -> list[tuple[Any, ...]]:
        return self.db.execute(sql).fetchall()

    def check_room(self, cells: int) -> None:
        if self._cells + cells > self.limits.max_cells:
            raise UserError(
                f"{self.name} has more than {self.limits.max_cells:,} filled cells, which is the limit. "
                "Send fewer rows, columns or sheets."
            )

    def admit(self, grid: Grid) -> Grid:
        """Counts a loaded sheet against the limit on cells."""
        if grid.fields:
            [counts] = self.fetch(f"SELECT count(COLUMNS(* EXCLUDE r)) FROM {grid.relation}")
            self.check_room(sum(counts))
            self._cells += sum(counts)
        return grid

    def load_rows(self, rows: Iterable[Row], facts: Facts) -> Grid:
        """Loads Python values by way of a CSV file, the engine's quickest way in."""
        filled = [row for row in with_faults(rows, facts) if row[1].count("") < len(row[1])]
        fields: dict[str, Sequence[Any]] = {}
        for index, values in enumerate(_transpose([values for _, values in filled])):
            fields |= {f"{part}{index}": cells for part, cells in _split_by_type(values).items()}
        if not fields:
            return Grid("", (), facts)
        name = self.new_name()
        path = self.folder / name
        with path.open("w", newline="", encoding="utf-8", errors="replace") as stream:
            csv.writer(stream).writerows(zip((number for number, _ in filled), *fields.values(), strict=True))
        self.db.execute(f"CREATE TABLE {name} AS FROM {scan_csv(path, ['r', *fields])}")
        path.unlink()
        return Grid(name, tuple(fields), facts)


def scan_csv(
    path: Path, fields: Sequence[str], delimiter: str = ",", newline: str = r"\r\n", more: str = ""
) -> str:
    columns = ", ".join(f"{field}: '{_ENGINE_TYPES[field[0]]}'" for field in fields)
    # The default buffer, 16 of the longest lines, takes longer to set up than a small file takes to read.
    line = min(MAX_LINE_BYTES, path.stat().st_size + 1024)
    return (
        f"read_csv({literal(str(path))}, columns={{{columns}}}, auto_detect=false, header=false, "
        f"""delim={literal(delimiter)}, quote='"', escape='"', new_line='{newline}', compression='none', """
        f"hive_partitioning=false, max_line_size={line}, buffer_size={2 * line}{more})"
    )


def with_faults(rows: Iterable[Row], facts: Facts) -> Iterable[Row]:
    if not facts.faults:
        return rows
    by_number = {number: list(values) for number, values in rows}
    for (number, column), text in facts.faults.items():
        values = by_number.setdefault(number, [])
        values.extend([""] * (column + 1 - len(values)))
        values[column] = text
    return sorted(by_number.items())


def _transpose(rows: list[Sequence[Any]]) -> Iterator[Sequence[Any]]:
    """Columns. The few rows that a stray cell makes very long don't pad all the others."""
    if not rows:
        return
    usual = sorted(map(len, rows))[len(rows) * 9 // 10 - 1]
    longer = {index: row for index, row in enumerate(rows) if len(row) > usual}
    yield from zip_longest(*(row[:usual] if len(row) > usual else row for row in rows), fillvalue="")
    for column in range(usual, max(map(len, rows))):
        found = {
            index: row[column] for index, row in longer.items() if len(row) > column and row[column] != ""
        }
        yield [found.get(index, "") for index in range(len(rows))] if found else ()


def _split_by_type(values: Sequence[Any]) -> dict[str, Sequence[Any]]:
    types = set(map(type, values))
    if types - {str, *_PART_OF_TYPE}:
        values = [value if type(value) in _PART_OF_TYPE else _as_text(value) for value in values]
    parts = {_PART_OF_TYPE[kind] for kind in types & _PART_OF_TYPE.keys()}
    texts = [value if type(value) is str else "" for value in values] if parts else values
    split = {"t": texts} if any(texts) else {}
    for part in sorted(parts):
        split[part] = [value if _PART_OF_TYPE.get(type(value)) == part else "" for value in values]
    return split


def _as_text(value: object) -> str:
    match value:
        case bool():
            return "TRUE" if value else "FALSE"
        case time():
            return value.isoformat("seconds")
        case timedelta():
            minutes, seconds = divmod(round(abs(value).total_seconds()), 60)
            return f"{'-' if value < timedelta() else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return "" if value is None else str(value)
