"""What every operation takes, and what it gives back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any

from core.errors import UserError
from core.sheets import Column, Note, TableInfo, Tables, to_json
from core.sheets.language import counted, listed
from core.sheets.meaning import Meaning, meaning_of
from core.sheets.operations.output._saving import Output, Saved
from core.sheets.questions import Phrase, Stacked, Step, Subject, is_dated, stacked

DATA_ROWS = 1_000
_MOST_NOTES = 5
_UNUSABLE = ("errors", "markers", "uncalculated", "unreadable")
_PLAIN_FROM_THE_RANGE = ("titles", "blank_rows", "hidden_columns")


@dataclass(frozen=True)
class Task:
    tables: Tables
    text: str
    """What was asked for, in the words of the command of the same name."""
    output: Output
    fiscal_start: int = 1
    """The month in which the fiscal year starts."""
    today: date = field(default_factory=date.today)
    """The day from which “last month” and “overdue” are counted."""
    one_sheet: bool = False
    """A sheet was chosen, so those for other months stay out."""

    def __post_init__(self) -> None:
        if self.fiscal_start not in range(1, 13):
            raise UserError(f"The fiscal year starts in a month from 1 to 12, not {self.fiscal_start}.")

    @property
    def meaning(self) -> Meaning:
        """Of the main table."""
        return meaning_of(self.tables)

    @cached_property
    def subject(self) -> Subject:
        meaning = self.meaning if self.one_sheet else stacked(self.meaning)
        return Subject(meaning, self.fiscal_start, self.today)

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
    steps: Sequence[Step] = ()
    """What to ask next, for buttons."""


def visible(table: TableInfo, asked: Sequence[Column] = ()) -> tuple[TableInfo, list[str]]:
    """The table without the hidden columns that nobody asked for, and a warning that names them."""
    hidden = [column for column in table.columns if column.hidden and column not in asked]
    if not hidden or len(hidden) == len(table.columns):
        return table, []
    names = listed([column.name for column in hidden if column.letter])
    shown = replace(table, columns=tuple(column for column in table.columns if column not in hidden))
    return shown, [
        f"Left out, as hidden in {table.file}: {names}. To include hidden columns, add hidden=keep."
    ]


def stem_of(table: TableInfo) -> str:
    return PurePath(table.file).stem


def source_of(table: TableInfo) -> str:
    """Such as `sales.xlsx, Sheet1!A1:P701`."""
    if isinstance(table, Stacked):
        return f"{table.file}, sheets {table.sheet}"
    return f"{table.file}, {f'{table.sheet}!' if table.sheet else ''}{table.range}"


def provenance(tables: Tables, table: TableInfo, columns: Sequence[Column]) -> list[str]:
    """What the reader assumed about `columns` or left out, and where the figures are from."""
    note = f"From {source_of(table)} ({counted(table.rows, 'row')})."
    read = table.members if isinstance(table, Stacked) else (table.name,)
    if others := [other for other in tables.of_file(table.file) if other.name not in read]:
        other = max(others, key=lambda other: other.rows * len(other.columns))
        option = f"range={other.range}" if other.sheet == table.sheet else f'sheet="{other.sheet}"'
        note += f" Not included: {counted(len(others), 'other table')} in the file, such as {option}."
    return [*assumptions(table, columns), note]


def caveats(table: TableInfo, columns: Sequence[Column], *, totalled: bool = False) -> list[str]:
    """The reader's warnings that bear on `columns`. What is `totalled` here counts nothing twice."""
    notes = [note for note in _notes_on(table, columns) if note.severity == "warning"]
    return _messages(table, [note for note in notes if not (totalled and note.kind == "overlapping_groups")])


def assumptions(table: TableInfo, columns: Sequence[Column]) -> list[str]:
    lesser = [note for note in _notes_on(table, columns) if note.severity != "warning"]
    return _messages(table, [note for note in lesser if note.kind not in _PLAIN_FROM_THE_RANGE])


def _notes_on(table: TableInfo, columns: Sequence[Column]) -> Iterator[Note]:
    """Some notes stand for several columns, and name one or none of them."""
    for note in table.notes:
        if note.kind == "decimal":
            bears = any(column.numeric for column in columns)
        elif note.kind == "date_order":
            bears = any(map(is_dated, columns))
        elif note.kind in _UNUSABLE and not note.column:
            bears = any(column.unusable for column in columns)
        else:
            bears = note.column in ("", *(column.name for column in columns))
        if bears:
            yield note


def _messages(table: TableInfo, notes: Sequence[Note]) -> list[str]:
    messages = list(dict.fromkeys(note.message for note in notes))
    if len(messages) > _MOST_NOTES:
        messages[_MOST_NOTES - 1 :] = [
            f"{len(messages) - _MOST_NOTES + 1} more notes on {table.file} are in the workbook from /clean."
        ]
    return messages


def table_data(columns: Sequence[str], rows: Sequence[Sequence[Any]], row_count: int) -> dict[str, Any]:
    return {"columns": list(columns), "rows": to_json(list(rows[:DATA_ROWS])), "row_count": row_count}
