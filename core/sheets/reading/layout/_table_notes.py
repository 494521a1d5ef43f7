"""Tells the sender what was left out of a table, and what in it is wrong."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core.sheets._address import cell_address, column_letter
from core.sheets._model import Column, Note
from core.sheets.language import counted, first_few
from core.sheets.reading.cells._lines import Line, cell_text, kind_of
from core.sheets.reading.cells._sheet import Facts
from core.sheets.reading.cells._wording import MAX_ADDRESSES, quoted, row_numbers
from core.sheets.reading.cells._words import ERRORS, MARKER, UNCALCULATED
from core.sheets.reading.columns._plan import Plan
from core.sheets.reading.layout._block import Block

_NOTHING = re.compile(r"\W{0,3}[-–—−]+\W{0,3}|00[-./]00[-./]0+|0000-00-00[0: ]*")
_MAX_SEPARATE_COLUMNS = 2


@dataclass(frozen=True)
class Unusable:
    """The cells of a column that hold one text that isn't a value."""

    column: Column
    text: str
    count: int
    rows: Sequence[int]


def left_out(kind: str, what: str, lines: Sequence[Line], advice: str = "") -> Note:
    cells = tuple(cell_address(line.number, min(line.cells)) for line in lines[:MAX_ADDRESSES])
    message = f"Left out {what} ({row_numbers(line.number for line in lines)}).{advice}"
    return Note(kind, message, cells=cells, count=len(lines))


def layout_notes(block: Block, facts: Facts, columns: Sequence[int], header_given: bool) -> Iterator[Note]:
    first, last = block.body[0].number, block.body[-1].number
    # A statement's labels and amounts need none, and its first line is plainly one of them.
    statement = block.sections and len(columns) < 4 and kind_of(block.body[0].first) == "text"
    if not (block.header or header_given or statement):
        message = (
            f"Found no header, so columns are named by letter. If row {first} is one, add header={first}."
        )
        yield Note("no_header", message, severity="warning")
    if len(columns) == 1 and facts.name is not None and (mark := _common_separator(block)):
        message = (
            f"Each row is one cell, with its values parted by “{mark}”. "
            "Send the CSV file itself, or part them in Excel with Data › Text to Columns."
        )
        yield Note("one_column", message, severity="warning")
    if block.above and block.header and block.above[-1].number < block.header[0].number:
        yield left_out("titles", "the lines above the header", block.above, " Change with header=ROW.")
    elif block.above:
        yield left_out("titles", "the lines above the table", block.above)
    if block.sections:
        names = first_few([quoted(cell_text(line.first)) for line in block.sections], most=2)
        yield left_out("sections", f"section titles {names}", block.sections)
    if block.repeats:
        yield left_out("repeated_headers", "repeated page headers", block.repeats)
    if letters := [column_letter(column) for column in sorted(block.dropped)]:
        message = (
            f"Read the tables side by side as one, without their repeated labels ({first_few(letters)})."
        )
        yield Note("joined_columns", message, count=len(letters))
    if block.unused:
        yield left_out("unused_rows", "rows that aren't filled in", block.unused)
    if block.details:
        yield left_out("details", "the items under each entry, which add up to it", block.details)
    if block.below:
        figures = any(kind_of(cell) == "number" for line in block.below for cell in line.cells.values())
        yield left_out(
            "footnotes", "cells below the table" if figures else "notes below the table", block.below
        )
    inside = [
        line
        for line in (*block.body, *block.sections, *block.repeats, *block.unused)
        if first < line.number <= last
    ]
    if blanks := [line.number - step - 1 for line in inside for step in range(line.gap)]:
        message = f"Skipped {counted(len(blanks), 'blank row')} ({row_numbers(blanks)})."
        yield Note("blank_rows", message, count=len(blanks))
    if hidden := [row for row in facts.hidden_rows if first <= row <= last]:
        message = f"Counted {counted(len(hidden), 'hidden row')} ({row_numbers(hidden)})."
        yield Note("hidden_rows", message, count=len(hidden), severity="warning")
    if letters := [column_letter(column) for column in facts.hidden_columns if column in columns]:
        message = f"Read {counted(len(letters), 'hidden column')} ({first_few(letters)})."
        yield Note("hidden_columns", message, count=len(letters))


def _common_separator(block: Block) -> str:
    """What is left when Excel opens a CSV file whose separator it doesn't expect."""
    texts = [line.text for line in (*block.header, *block.body)]
    counts = ((mark, [text.count(mark) for text in texts]) for mark in ",;|")
    return next((mark for mark, found in counts if found[2:] and min(found) >= found[0] > 1), "")


def column_notes(plans: Sequence[Plan]) -> Iterator[Note]:
    """An assumption that holds for many columns is stated once, with one example."""
    notes = [note for plan in plans for note in plan.notes]
    for kind in dict.fromkeys(note.kind for note in notes):
        alike = sorted((note for note in notes if note.kind == kind), key=lambda note: not note.column)
        if kind in ("decimal", "date_order") or len(alike) > _MAX_SEPARATE_COLUMNS + 1:
            first = max(alike, key=lambda note: note.severity == "warning")
            more = (
                f" Likewise in {counted(len(alike) - 1, 'more column')}."
                if alike[1:] and first.column
                else ""
            )
            alike = [replace(first, message=first.message + more)]
        yield from alike


def unusable_notes(found: Sequence[Unusable]) -> Iterator[Note]:
    """One note for each kind of fault and column; or for all columns at once, if many share the fault."""
    by_kind: dict[str, dict[str, list[Unusable]]] = {}
    for cells in found:
        by_kind.setdefault(_fault_kind(cells.text), {}).setdefault(cells.column.name, []).append(cells)
    for kind, columns in by_kind.items():
        if len(columns) > _MAX_SEPARATE_COLUMNS:
            yield _unusable_note(
                kind, [cells for column in columns.values() for cells in column], list(columns)
            )
        else:
            yield from (_unusable_note(kind, cells, [name]) for name, cells in columns.items())


def _fault_kind(text: str) -> str:
    if text == UNCALCULATED:
        return "uncalculated"
    return "errors" if text in ERRORS else "markers" if MARKER.fullmatch(text) else "unreadable"


def _unusable_note(kind: str, found: list[Unusable], names: list[str]) -> Note:
    count = sum(cells.count for cells in found)
    places = sorted((row, len(c.column.letter), c.column.letter) for c in found for row in c.rows)
    addresses = tuple(f"{letter}{row}" for row, _, letter in places[:MAX_ADDRESSES])
    texts = first_few(
        list(dict.fromkeys(c.text if kind == "errors" else quoted(c.text) for c in found)), most=2
    )
    short = all(len(name) <= 25 for name in names)
    where = (
        first_few(names, most=4)
        if len(names) == 1 or (short and len(names) <= 4)
        else f"{len(names)} columns"
    )
    first = found[0].column
    wanted = f" as a {'number' if first.numeric else first.type.replace('datetime', 'date')}"
    what = {
        "uncalculated": f"{counted(count, 'formula')} with no saved value",
        "errors": f"{counted(count, 'error cell')}, {texts}",
        "markers": f"{counted(count, 'cell')} marked {texts}",
        "unreadable": f"{counted(count, 'cell')} not readable{wanted if len(names) == 1 else ''}, {texts}",
    }[kind]
    outcome = (
        "Counted as missing, not as zero." if any(c.column.numeric for c in found) else "Counted as missing."
    )
    if kind == "uncalculated":
        outcome += " Open and save the file in Excel to fill them in."
    # A dash is how accounts print nothing, and 00/00/0000 how programs print no date.
    severity = "info" if all(_NOTHING.fullmatch(cells.text) for cells in found) else "warning"
    message = f"{where}: {what} ({first_few(addresses, count)}). {outcome}"
    return Note(kind, message, names[0] if len(names) == 1 else "", addresses, count, severity)
