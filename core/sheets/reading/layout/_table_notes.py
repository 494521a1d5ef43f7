"""Tells the sender what was left out of a table, and what in it is wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from core.sheets._address import cell_address, column_letter
from core.sheets._model import Column, Note
from core.sheets.language import counted, first_few
from core.sheets.reading.cells._lines import Line, cell_text, kind_of
from core.sheets.reading.cells._sheet import Facts
from core.sheets.reading.cells._wording import MAX_ADDRESSES, figure, quoted, row_numbers
from core.sheets.reading.cells._words import ERRORS, MARKER, UNCALCULATED
from core.sheets.reading.columns._plan import Plan
from core.sheets.reading.layout._layout import Block
from core.sheets.reading.layout._sums import Sum
from core.sheets.reading.layout._suspects import Label
from core.sheets.reading.layout._totals import Total, Verdict

_MAX_MISMATCH_NOTES = 3
_MAX_SEPARATE_COLUMNS = 2
_ROUNDED_MEAN = 0.005
_FEW_ROWS = 2


@dataclass(frozen=True)
class Unusable:
    """The cells of a column that hold one text that isn't a value."""

    column: Column
    text: str
    count: int
    rows: Sequence[int]


def _left_out(kind: str, what: str, lines: Sequence[Line], advice: str = "") -> Note:
    cells = tuple(cell_address(line.number, min(line.cells)) for line in lines[:MAX_ADDRESSES])
    message = f"Left out {what} ({row_numbers(line.number for line in lines)}).{advice}"
    return Note(kind, message, cells=cells, count=len(lines))


def layout_notes(block: Block, facts: Facts, columns: Sequence[int], header_given: bool) -> Iterator[Note]:
    first, last = block.body[0].number, block.body[-1].number
    if not block.header and not header_given:
        message = (
            f"Found no header, so columns are named by letter. If row {first} is one, add header={first}."
        )
        yield Note("no_header", message, severity="warning")
    if block.above and block.header and block.above[-1].number < block.header[0].number:
        yield _left_out("titles", "the lines above the header", block.above, " Change with header=ROW.")
    elif block.above:
        yield _left_out("titles", "the lines above the table", block.above)
    if block.sections:
        names = first_few([quoted(cell_text(line.first)) for line in block.sections], most=2)
        yield _left_out("sections", f"section titles {names}", block.sections)
    if block.repeats:
        yield _left_out("repeated_headers", "repeated page headers", block.repeats)
    if block.below:
        figures = any(kind_of(cell) == "number" for line in block.below for cell in line.cells.values())
        yield _left_out(
            "footnotes", "cells below the table" if figures else "notes below the table", block.below
        )
    inside = [line for line in (*block.body, *block.sections, *block.repeats) if first < line.number <= last]
    if blanks := [line.number - step - 1 for line in inside for step in range(line.gap)]:
        message = f"Skipped {counted(len(blanks), 'blank row')} ({row_numbers(blanks)})."
        yield Note("blank_rows", message, count=len(blanks))
    if hidden := [row for row in facts.hidden_rows if first <= row <= last]:
        message = f"Counted {counted(len(hidden), 'hidden row')} ({row_numbers(hidden)})."
        yield Note("hidden_rows", message, count=len(hidden), severity="warning")
    if letters := [column_letter(column) for column in facts.hidden_columns if column in columns]:
        message = f"Read {counted(len(letters), 'hidden column')} ({first_few(letters)})."
        yield Note("hidden_columns", message, count=len(letters))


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


def total_notes(verdict: Verdict, measures: Sequence[Column]) -> Iterator[Note]:
    totals = sorted(verdict.totals, key=lambda total: total.entry.row)
    if totals:
        labels = list(dict.fromkeys(quoted(total.suspect.text) for total in totals if total.suspect.text))
        noun = "balance row" if all(t.suspect.label is Label.BALANCE for t in totals) else "total row"
        what = f"{counted(len(totals), noun)} {first_few(labels, most=2)}".strip()
        advice = f" To count {'them' if totals[1:] else 'it'}, add totals=keep."
        yield _left_out("totals", what, [total.suspect.line for total in totals], advice)
    mismatches = [note for total in totals if (note := _mismatch(total, measures))]
    yield from sorted(mismatches, key=lambda note: note.severity != "warning")[:_MAX_MISMATCH_NOTES]
    if verdict.categories[_FEW_ROWS:]:
        lines = [suspect.line for suspect in verdict.categories]
        message = (
            f"{counted(len(lines), 'row')} labelled {quoted(verdict.categories[0].text)} "
            f"({row_numbers(line.number for line in lines)}) are counted, as they don't add up their "
            "neighbours. If they are totals, sums count twice: filter them out."
        )
        yield Note("total_category", message, count=len(lines), severity="warning")
    for total in verdict.doubtful:
        row, text = total.entry.row, total.suspect.text
        message = (
            f"Row {row}{f' ({quoted(text)})' if text else ''} is counted as data, but looks like the sum of "
            "the rows above. If it is a total, leave it out with range=."
        )
        cell = cell_address(row, min(total.suspect.line.cells))
        likely = total.suspect.label is not Label.OTHER or (total.check and total.check.digits > 1)
        yield Note("possible_total", message, cells=(cell,), severity="warning" if likely else "info")


def _mismatch(total: Total, measures: Sequence[Column]) -> Note | None:
    check, printed = total.check, total.entry.values
    if not check:
        return None
    off = [i for i in (*check.wrong, *check.rounded) if not _rounds_to(check.values[i], printed[i] or 0)]
    sums = [i for i in check.wrong if i in off and not measures[i].percent]
    wrong = [i for i in sums if not _is_statistic(printed[i] or 0, check, i)]
    shown = wrong or [i for i in check.rounded if i in off]
    if not shown:
        return None
    column, cells = measures[shown[0]], tuple(f"{measures[index].letter}{total.entry.row}" for index in shown)
    message = (
        f"The total in {cells[0]} ({column.name}) says {figure(printed[shown[0]] or 0)}, "
        f"but its rows add up to {figure(check.values[shown[0]])}"
        f"{'' if wrong else ', probably from rounding'}."
        f"{f' Also off: {first_few(cells[1:])}.' if cells[1:] else ''}"
    )
    return Note("total_mismatch", message, column.name, cells, len(cells), "warning" if wrong else "info")


def _rounds_to(added: float, printed: float) -> bool:
    """The true sum, printed with fewer decimals."""
    places = len(f"{printed:f}".rstrip("0").partition(".")[2])
    return round(added, places) == printed or figure(added) == figure(printed)


def _is_statistic(printed: float, check: Sum, column: int) -> bool:
    """A totals row may hold a column's count or mean; beside true sums, also a weighted mean."""
    added, mean = check.values[column], check.values[column] / check.count
    if check.count < 2:
        return False
    if printed == check.count or abs(printed - mean) <= abs(mean) * _ROUNDED_MEAN:
        return True
    return check.agrees and abs(printed - mean) < abs(printed - added) / 2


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
    message = f"{where}: {what} ({first_few(addresses, count)}). {outcome}"
    return Note(kind, message, names[0] if len(names) == 1 else "", addresses, count, "warning")
