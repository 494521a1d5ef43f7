"""What every operation takes, and what it gives back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from core.errors import UserError
from core.sheets import Column, TableInfo, Tables, to_json
from core.sheets.operations._output import Output, Saved
from core.sheets.operations._words import Phrase, counted

DATA_ROWS = 1_000
_MOST_CAVEATS = 6


@dataclass(frozen=True)
class Task:
    tables: Tables
    text: str
    """What was asked for, in the words of the command of the same name."""
    output: Output
    fiscal_start: int = 1
    """The month in which the fiscal year starts."""

    def __post_init__(self) -> None:
        if self.fiscal_start not in range(1, 13):
            raise UserError(f"The fiscal year starts in a month from 1 to 12, not {self.fiscal_start}.")

    def phrase(self, table: TableInfo) -> Phrase:
        return Phrase.of(self.text, [column.name for column in table.columns])


@dataclass(frozen=True)
class Preview:
    """A few rows, formatted for reading on a phone."""

    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    more: int = 0
    """How many further rows the saved result has."""


@dataclass(frozen=True)
class Outcome:
    headline: str
    details: Sequence[str] = ()
    preview: Preview | None = None
    warnings: Sequence[str] = ()
    """What could make the figures mislead."""
    notes: Sequence[str] = ()
    """How the totals tie back, and where they came from."""
    saved: Saved = field(default_factory=Saved)
    image: Path | None = None
    examples: Sequence[str] = ()
    """Commands to try next, built from the file's own columns."""
    data: Mapping[str, Any] = field(default_factory=dict)


def stem_of(table: TableInfo) -> str:
    return PurePath(table.file).stem


def source_of(table: TableInfo) -> str:
    """Such as `sales.xlsx, Sheet1!A1:P701`."""
    return f"{table.file}, {f'{table.sheet}!' if table.sheet else ''}{table.range}"


def source_note(tables: Tables, table: TableInfo) -> str:
    note = f"From {source_of(table)} ({counted(table.rows, 'row')})."
    others = [other for other in tables.of_file(table.file) if other.name != table.name]
    if not others:
        return note
    other = others[0]
    option = f"range={other.range}" if other.sheet == table.sheet else f'sheet="{other.sheet}"'
    return (
        f"{note} Not included: {counted(len(others), 'other table')} in the file; to use one, add {option}."
    )


def caveats(table: TableInfo, columns: Iterable[Column], *, name_file: bool = False) -> list[str]:
    """What the reader assumed, left out or couldn't use, as far as it bears on `columns`."""
    used = {"", *(column.name for column in columns)}
    notes = sorted(
        (note for note in table.notes if note.column in used), key=lambda note: note.severity != "warning"
    )
    prefix = f"{table.file}: " if name_file else ""
    messages = list(dict.fromkeys(prefix + note.message for note in notes))
    if len(messages) > _MOST_CAVEATS:
        left_out = len(messages) - _MOST_CAVEATS + 1
        messages[_MOST_CAVEATS - 1 :] = [
            f"{left_out} more notes on reading {table.file}: /clean lists them all."
        ]
    return messages


def table_data(columns: Sequence[str], rows: Sequence[Sequence[Any]], row_count: int) -> dict[str, Any]:
    return {"columns": list(columns), "rows": to_json(list(rows[:DATA_ROWS])), "row_count": row_count}
