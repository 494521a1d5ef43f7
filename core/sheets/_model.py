"""What the reader found in a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from core.sheets._sql import quote

# Part of every cache's key: raise it whenever the same file would be read differently.
READER_VERSION = 9
ROW = "_row"
INTERNAL_SCHEMA = "_read"
HOURS = "h"  # the unit of every duration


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
    hidden: bool = False  # in its sheet, unless read with hidden=keep
    utc_offset: int | None = None  # minutes east of UTC of every stored time, where the file says
    # From each stored time on, the minutes that turn it back into the time as written, as in summer.
    clock_shifts: tuple[tuple[str, int], ...] = ()

    @property
    def numeric(self) -> bool:
        return self.type in ("integer", "decimal")

    @property
    def sql(self) -> str:
        return quote(self.name)

    def as_written(self, sql: str = "") -> str:
        """SQL for the time that days and months go by. `sql` is the column, if its name won't do."""
        sql = sql or self.sql
        steps = [f"WHEN {sql} >= '{start}' THEN {minutes}" for start, minutes in reversed(self.clock_shifts)]
        return f"({sql} + to_minutes(CASE {' '.join(steps)} ELSE 0 END))" if steps else sql

    def in_utc(self, sql: str = "") -> str:
        """SQL for the moment, to set against a column of another table."""
        sql = sql or self.sql
        return f"({sql} - to_minutes({self.utc_offset}))" if self.utc_offset else sql


@dataclass(frozen=True)
class Note:
    """An assumption or a problem, worded for the person who sent the file."""

    kind: str
    message: str
    column: str = ""
    cells: tuple[str, ...] = ()  # the first addresses; `count` says how many there are
    count: int = 0
    severity: str = "info"  # or "warning"


# A result is a difference, such as Gross profit; a balance opens, closes or is carried forward; an aside is
# an "of which" line, a ratio, an average, a memo, a running total, a repeated key figure or an assumption.
RowKind = Literal["total", "result", "balance", "aside"]
Span = tuple[int, int]  # the first and last of a run of the file's rows


@dataclass(frozen=True)
class RowSum:
    """A row that was left out since it repeats others, and what it is made of.

    Its terms are the data rows within the spans, whatever subtotals lie between.
    """

    row: int  # its number in the file; its cells are in Tables.totals(table)
    label: str
    kind: RowKind
    added: tuple[Span, ...] = ()
    subtracted: tuple[Span, ...] = ()
    columns: tuple[str, ...] = ()  # those in which the printed figure agrees with its terms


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
    tree: tuple[RowSum, ...] = ()  # every row that was left out, in file order
    hidden: bool = False  # on a hidden sheet that neither sheet= nor hidden=keep asked for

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
