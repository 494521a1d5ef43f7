"""Steps that insert, delete, move and sort."""

import re
import unicodedata
from bisect import bisect
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from core.errors import UserError
from core.sheets import ROW, Column, TableInfo, column_index, column_letter, literal
from core.sheets import editing as ed
from core.sheets.language import counted, first_few, listed, month_number
from core.sheets.revising._bench import Bench
from core.sheets.revising._finding import (
    columns_of,
    dividers,
    in_table,
    letters_of,
    place_of,
    records,
    require_results,
    rows_spanned,
    rows_where,
)
from core.sheets.revising._step import Plan, Step

BLANK = "blank"
_DIRECTION = re.compile(r"(?P<name>.+?)\s+(?:(?P<down>desc)|asc)(?:ending)?", re.IGNORECASE)
_SPAN = re.compile(r"\s*(\d{1,7})(?:\s*[-:–]\s*(\d{1,7}))?\s*")


def insert_rows(bench: Bench, step: Step) -> Plan:
    if not step.at.strip().isdecimal():
        raise UserError("Say which number the first new row is to have, such as 3.")
    count = 1 if step.count is None else step.count
    return Plan([ed.InsertRows(bench.sheet(step.sheet), int(step.at), count)])


def insert_columns(bench: Bench, step: Step) -> Plan:
    count = 1 if step.count is None else step.count
    return Plan([ed.InsertColumns(bench.sheet(step.sheet), position_of(bench, step), count)])


def position_of(bench: Bench, step: Step) -> str:
    """The letter that a new column gets, from `C`, `before Amount` or `after Amount`."""
    found = re.fullmatch(r"(?:(after)\s+|before\s+)?(.*)", step.at.strip(), re.IGNORECASE | re.DOTALL)
    assert found
    letter = next(iter(letters_of(bench, step, [found[2]])))
    return column_letter(column_index(letter) + bool(found[1]))


def delete_columns(bench: Bench, step: Step) -> Plan:
    sheet, named = bench.sheet(step.sheet), letters_of(bench, step, step.columns)
    shown = [f"{letter} ({name})" if name else letter for letter, name in named.items()]
    summary = f"Deleted column{'s' * (len(shown) > 1)} {listed(shown, most=6)}{_on(sheet)}"
    return Plan([ed.DeleteColumns(sheet, list(named))], summary)


def move_columns(bench: Bench, step: Step) -> Plan:
    """Side by side and in the order given. With no `at`, they take up the places that they have now."""
    sheet, named = bench.sheet(step.sheet), letters_of(bench, step, step.columns)
    moving, at = list(map(column_index, named)), step.at.strip().casefold()
    if at in ("first", "last"):
        own = [column_index(c.letter) for c in in_table(bench, step, bool)[0].columns if c.letter]
        before = min(own) if at == "first" else max(own) + 1
    else:
        before = column_index(position_of(bench, step)) if at else 0
    now = list(range(max(*moving, before - 1) + 1))
    if at:
        others = [column for column in now if column not in moving]
        wanted = [*(c for c in others if c < before), *moving, *(c for c in others if c >= before)]
    else:
        heirs = dict(zip(sorted(moving), moving, strict=True))
        wanted = [heirs.get(column, column) for column in now]
    edits = [ed.MoveColumn(sheet, column_letter(a), column_letter(b)) for a, b in _transfers(now, wanted)]
    if not edits:
        raise UserError("The columns are already in that order, so nothing was changed.")
    places = [
        f"{name or letter} to {column_letter(wanted.index(column_index(letter)))}"
        for letter, name in named.items()
    ]
    return Plan(edits, f"Moved {listed(places, most=6)}{_on(sheet)}")


def _transfers(now: list[int], wanted: list[int]) -> Iterator[tuple[int, int]]:
    """As few moves of one column as will do, since each rewrites the sheet."""
    blocks = SequenceMatcher(None, now, wanted, autojunk=False).get_matching_blocks()
    placed = {column for start, _, size in blocks for column in now[start : start + size]}
    for place, column in enumerate(wanted):
        if column not in placed:
            source = now.index(column)
            now.remove(column)
            now.insert(to := now.index(wanted[place - 1]) + 1 if place else 0, column)
            if source != to:
                yield source, to


def delete_rows(bench: Bench, step: Step) -> Plan:
    sheet, cells = place_of(bench, step)
    if step.where.casefold() == BLANK:
        table = in_table(bench, step, bool)[0]
        first, last = rows_spanned(table.data_range)
        gaps = sorted(set(range(first, last + 1)) - set(records(bench, table)))
        return Plan([ed.DeleteRows(sheet, gaps, table.data_range, only_empty=True)])
    if step.where or step.sql:
        rows = rows_where(bench, step)
        why = f" where {rows.description}" if step.where else ""
        count = f"{len(rows.numbers):,} of {counted(rows.table.rows, 'row')}"
        return _deleting(bench, rows.table, rows.numbers, f"Deleted {count}{why}{_on(sheet)}")
    spans = [_SPAN.fullmatch(span) for span in cells.split(",")]
    if not all(spans):
        raise UserError(f"“{cells}” is not a list of rows. Write one like 3:5, 9, or give a condition.")
    ends = [sorted((int(span[1]), int(span[2] or span[1]))) for span in spans if span]
    return Plan([ed.DeleteRows(sheet, sorted({row for a, b in ends for row in range(a, b + 1)}))])


def remove_duplicates(bench: Bench, step: Step) -> Plan:
    if step.how not in ("", "first", "last"):
        raise UserError("Say whether to keep the first or the last of each.")
    table, columns = columns_of(bench, step, step.columns)
    keys = columns or table.columns
    rows, kept, repeats = _keyed(bench, table, keys), set(), []
    for row, *values in reversed(rows) if step.how == "last" else rows:
        key = tuple(" ".join(v.casefold().split()) if isinstance(v, str) else v for v in values)
        # Rows that lack the key are not thereby the same record.
        if key in kept and any(value is not None for value in key):
            repeats.append(row)
        kept.add(key)
    same = f"the same {listed([column.name for column in columns])}" if columns else "the same values"
    if not repeats:
        raise UserError(f"No two rows have {same}, so nothing was changed.")
    other = "a later" if step.how == "last" else "an earlier"
    summary = f"Deleted {counted(len(repeats), 'row')} with {same} as {other} one{_on(table.sheet)}"
    return _deleting(bench, table, sorted(repeats), summary)


def sort_rows(bench: Bench, step: Step) -> Plan:
    directions = [_DIRECTION.fullmatch(key.strip()) for key in step.by]
    table, columns = columns_of(
        bench, step, [d["name"] if d else k for d, k in zip(directions, step.by, strict=True)]
    )
    rows, between = _keyed(bench, table, columns), dividers(bench, table)
    descending = [bool(direction and direction["down"]) for direction in directions]
    for position, column in reversed(list(enumerate(columns, 1))):
        rows = _sorted(rows, position, column, descending[position - 1])
    order = sorted((row[0] for row in rows), key=lambda row: bisect(between, row))
    keys = ", then ".join(
        f"{c.name} ({_direction(c, down)})" for c, down in zip(columns, descending, strict=True)
    )
    sheet, notes = table.sheet or "", []
    if order == sorted(order):
        raise UserError(f"The rows are already in order of {keys}, so nothing was changed.")
    if len(groups := {bisect(between, row) for row in order}) > 1:
        notes.append(
            f"Subtotals and headings stay, so each of the {len(groups):,} groups is sorted by itself."
        )
    edits: list[ed.Edit] = []
    for column in _labelled_once(table):
        edits.append(ed.PutValues(sheet, column.letter, _labels(bench, table, column)))
        notes.append(f"{column.name} was given once for each group, and is now on every row.")
    edits.append(ed.ReorderRows(sheet, order, table.data_range))
    return Plan(edits, f"Sorted {counted(len(order), 'row')} by {keys}{_on(sheet)}", notes)


def _keyed(bench: Bench, table: TableInfo, columns: Sequence[Column]) -> list[tuple[Any, ...]]:
    """Each row's number and values. A cell that doesn't fit its column's type is its own text."""
    require_results(table, columns)
    rows = bench.tables.query(
        f"SELECT {ROW}, {', '.join(c.sql for c in columns)} FROM {table.source} ORDER BY 1"
    )
    names = ", ".join(literal(column.name) for column in columns)
    sql = f"""SELECT "row", "column", "before" FROM {bench.tables.changes(table)} WHERE kind = 'unusable'"""
    with bench.tables.groundwork():
        unusable = bench.tables.query(f'{sql} AND "column" IN ({names})').rows
    odd = {(row, name): text for row, name, text in unusable}
    if not odd:
        return rows.rows
    return [
        (row, *(odd.get((row, column.name), value) for column, value in zip(columns, values, strict=True)))
        for row, *values in rows.rows
    ]


def _sorted(rows: list[tuple[Any, ...]], at: int, column: Column, descending: bool) -> list[tuple[Any, ...]]:
    """Empty cells, and text among numbers, come last either way."""
    is_text = column.type == "text"
    fitting = [row for row in rows if row[at] is not None and isinstance(row[at], str) == is_text]
    odd = [row for row in rows if row[at] is not None and isinstance(row[at], str) != is_text]
    keys: dict[Any, Any] = {}
    if is_text:
        texts = {row[at] for row in fitting}
        are_months = len(texts) > 1 and all(map(month_number, texts))
        keys = {text: month_number(text) if are_months else _alphabetical(text) for text in texts}
    fitting.sort(key=lambda row: keys[row[at]] if is_text else row[at], reverse=descending)
    return fitting + odd + [row for row in rows if row[at] is None]


def _alphabetical(text: str) -> tuple[list[str | int], str]:
    """Whatever the case and accents, and with Item 9 before Item 10."""
    bare = "".join(
        char for char in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(char)
    )
    pieces = re.split(r"([0-9]{1,30})", bare)
    return [int(piece) if position % 2 else piece for position, piece in enumerate(pieces)], text.casefold()


def _direction(column: Column, descending: bool) -> str:
    if column.numeric:
        return "largest first" if descending else "smallest first"
    if column.type in ("date", "datetime", "time"):
        return "latest first" if descending else "earliest first"
    return "descending" if descending else "ascending"


def _deleting(bench: Bench, table: TableInfo, rows: list[int], summary: str) -> Plan:
    sheet, gone = table.sheet or "", set(rows)
    edits: list[ed.Edit] = [ed.DeleteRows(sheet, rows, table.data_range)]
    # A group's label that stood on a deleted row passes to the first row that is left.
    for column in _labelled_once(table):
        labels, heirs, last_kept = _labels(bench, table, column), {}, None
        for row, label in labels.items():
            if row not in gone:
                if row - 1 in gone and labels[row - 1] == label != last_kept:
                    heirs[row - bisect(rows, row)] = label
                last_kept = label
        edits += [ed.PutValues(sheet, column.letter, heirs)] if heirs else []
    which = first_few([str(row) for row in rows[:8]], len(rows), most=8)
    return Plan(edits, summary, details=[f"Deleted {'rows' if len(rows) > 1 else 'row'}: {which}."])


def _labelled_once(table: TableInfo) -> list[Column]:
    """Columns in which a label holds for the rows under it."""
    names = {note.column for note in table.notes if note.kind == "filled_down"}
    return [column for column in table.columns if column.name in names]


def _labels(bench: Bench, table: TableInfo, column: Column) -> dict[int, Any]:
    return dict(bench.tables.query(f"SELECT {ROW}, {column.sql} FROM {table.source} ORDER BY 1").rows)


def _on(sheet: str | None) -> str:
    return f" on {sheet}" if sheet else ""
