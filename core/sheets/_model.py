"""What the reader found in a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.sheets._sql import quote

# Part of every cache's key: raise it whenever the same file would be read differently.
READER_VERSION = 3
ROW = "_row"
INTERNAL_SCHEMA = "_read"


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # text, integer, decimal, date, datetime, time or boolean
    letter: str = ""
    nulls: int = 0  # blank cells and unusable ones
    number_format: str = ""
    currency: str = ""  # as written: "$", "€", "CHF"
    unit: str = ""
    percent: bool = False  # values are fractions: 65% is 0.65
    unusable: int = 0  # markers, error cells and text that isn't of the column's type
    mixed_units: tuple[str, ...] = ()  # several currencies or units in the column: its sum means nothing

    @property
    def numeric(self) -> bool:
        return self.type in ("integer", "decimal")

    @property
    def sql(self) -> str:
        return quote(self.name)


@dataclass(frozen=True)
class Note:
    """An assumption or a problem, worded for the person who sent the file."""

    kind: str
    message: str
    column: str = ""
    cells: tuple[str, ...] = ()  # the first addresses; `count` says how many there are
    count: int = 0
    severity: str = "info"  # or "warning"


@dataclass(frozen=True)
class TableInfo:
    name: str
    file: str
    sheet: str | None
    range: str
    data_range: str
    rows: int
    columns: tuple[Column, ...]
    notes: tuple[Note, ...] = ()
    title: str = ""
    sections: tuple[tuple[int, str], ...] = ()  # each title, with the row after which it holds
    position: int = 0  # its place in the file, by sheet and then by row

    @property
    def sql(self) -> str:
        """The view that has just the table's columns."""
        return quote(self.name)

    @property
    def source(self) -> str:
        """A view with the same columns and ROW, the row's number in the file."""
        return f"{INTERNAL_SCHEMA}.{quote(self.name)}"


@dataclass(frozen=True)
class CachedFile:
    name: str
    path: Path


@dataclass(frozen=True)
class Result:
    columns: list[str]
    types: list[str]
    rows: list[tuple[Any, ...]]
    row_count: int
