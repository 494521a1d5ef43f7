"""A page's tables, passed through the reader so that figures and dates are values and not text."""

import re
import tempfile
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.sheets import (
    ROW,
    CachedFile,
    Column,
    Note,
    ReadLimits,
    ReadOptions,
    TableInfo,
    Tables,
    column_letter,
)
from core.sheets.reading import build_cache
from core.sheets.writing import Field, Sheet
from core.web._page_tables import PageTable

_MAX_HEADER_ROWS = 10
_ADDRESS = re.compile(r"\b([A-Z]{1,3})(\d+)\b")
_SECTION = Column("Section", "text")


@dataclass(frozen=True)
class TypedTable:
    name: str
    columns: Sequence[Column]
    numbered_rows: Mapping[int, Sequence[Any]]
    """By their row in the page's table."""
    notes: Sequence[Note]

    @property
    def rows(self) -> list[Sequence[Any]]:
        return list(self.numbered_rows.values())

    def worded(self, note: Note) -> str:
        """A note with its cells' addresses in the sheet, which has one header row and no section titles."""
        letters = {column.letter: column_letter(index) for index, column in enumerate(self.columns)}
        numbers = {str(number): row for row, number in enumerate(self.numbered_rows, start=2)}

        def moved(cell: re.Match[str]) -> str:
            known = cell[0] in note.cells and cell[1] in letters and cell[2] in numbers
            return f"{letters[cell[1]]}{numbers[cell[2]]}" if known else cell[0]

        return _ADDRESS.sub(moved, note.message)

    def sheet(self) -> Sheet:
        return Sheet(self.name, [Field.of(column) for column in self.columns], self.rows, len(self.rows))


def typed_tables(table: PageTable, name: str, options: ReadOptions) -> list[TypedTable]:
    """Usually one; none if the reader finds no data in it.

    Total rows stay, as the page has them. Commands leave them out when they read the workbook.
    """
    marked = f"1-{table.header_rows}" if 0 < table.header_rows <= _MAX_HEADER_ROWS else ""
    options = replace(options, header=options.header or ("none" if table.lists_facts else marked))
    found = _read(table, name, replace(options, totals="keep"))
    if any(note.kind == "unreadable" for each in found for note in each.notes):
        # The word Total in a column of years is no fault, so take the notes of an ordinary reading.
        usual = _read(table, name, options)
        if len(usual) == len(found):
            return [replace(kept, notes=other.notes) for kept, other in zip(found, usual, strict=True)]
    return found


def _read(table: PageTable, name: str, options: ReadOptions) -> list[TypedTable]:
    with tempfile.TemporaryDirectory() as folder:
        source, cache = Path(folder, "table.html"), Path(folder, "table.duckdb")
        source.write_text(_html(table), encoding="utf-8")
        try:
            build_cache(source, name, cache, options, ReadLimits())
        except UserError:
            return []
        with closing(Tables([CachedFile(name, cache)])) as tables:
            return [_typed(tables, info, name) for info in sorted(tables, key=lambda info: info.position)]


def _html(table: PageTable) -> str:
    rows = (
        "".join(f'<td rowspan="{cell.down}" colspan="{cell.across}">{escape(cell.text)}</td>' for cell in row)
        for row in table.rows
    )
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _typed(tables: Tables, info: TableInfo, name: str) -> TypedTable:
    names = ", ".join(column.sql for column in info.columns)
    found = tables.query(f"SELECT {ROW}, {names} FROM {info.source} ORDER BY 1").rows
    rows = {number: list(values) for number, *values in found}
    _restore_text(tables, info, rows)
    columns = [_with_unit(column) for column in info.columns]
    if info.sections:
        starts, titles = [row for row, _ in info.sections], [None, *(title for _, title in info.sections)]
        columns.append(_SECTION)
        for number, values in rows.items():
            values.append(titles[bisect_left(starts, number)] or None)
    return TypedTable(name, columns, rows, info.notes)


def _restore_text(tables: Tables, info: TableInfo, rows: dict[int, list[Any]]) -> None:
    """A cell keeps the page's words where a value would lose them: "n/a", or € in a column of $."""
    places = {column.name: index for index, column in enumerate(info.columns)}
    changes = tables.query(f'SELECT "row", "column", "before", kind FROM {tables.changes(info)}')
    for number, name, text, kind in changes.rows:
        if number in rows and (kind == "unusable" or info.columns[places[name]].mixed_units):
            rows[number][places[name]] = text


def _with_unit(column: Column) -> Column:
    if column.mixed_units:
        return Column(column.name, "text", column.letter)
    if column.unit and column.unit not in column.name.replace("(", " ").replace(")", " ").split():
        return replace(column, name=f"{column.name} ({column.unit})")
    return column
