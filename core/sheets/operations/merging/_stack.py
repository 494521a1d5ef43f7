"""Tables one under another, lined up by column name."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.sheets import ROW, Column, Tables, literal
from core.sheets.language import counted, first_few, format_amount, listed
from core.sheets.meaning import among, with_units
from core.sheets.operations._task import Outcome, Preview, Task, source_of
from core.sheets.operations._totals import by_part, fields_of, is_plain_sum, quoted, totals
from core.sheets.operations.matching._columns import renaming_note, shared_columns
from core.sheets.operations.matching._pairing import Pair, is_identifier, text_of
from core.sheets.operations.matching._sides import MOST_LISTED, Side, assumptions_of, caveats_of, sources_of
from core.sheets.operations.output._saving import distinct, save_with_checks
from core.sheets.questions import Answer, is_dated
from core.sheets.writing import Field, Sheet

# Of many tables the reply gives only so much, and the checks file gives it all.
_FIRST_FEW = 4
_MOST_WARNINGS = 2


@dataclass(frozen=True)
class _Stacked:
    """A column of the result."""

    column: Column
    parts: Mapping[int, Column]
    """The column that it is in each table that has it."""

    def sql(self, side: int) -> str:
        part = self.parts.get(side)
        if part is None:
            return "NULL"
        if self.column.type == "text":
            return text_of(part, part.as_written())
        value = part.in_utc() if self.zones_differ else part.as_written()
        return f"CAST({value} AS TIMESTAMP)" if self.column.type == "datetime" else value

    @property
    def zones_differ(self) -> bool:
        offsets = {part.utc_offset for part in self.parts.values()}
        return None not in offsets and len(offsets) > 1

    def text(self, side: int) -> str:
        return text_of(part, part.in_utc()) if (part := self.parts.get(side)) else "NULL"


@dataclass(frozen=True)
class _Rows:
    tables: Tables
    sides: Sequence[Side]
    layout: Sequence[_Stacked]
    dropped: frozenset[tuple[int, int]]

    def __iter__(self) -> Iterator[Sequence[Any]]:
        for at, side in enumerate(self.sides):
            cells = ", ".join(column.sql(at) for column in self.layout)
            sql = f"SELECT {cells}, {literal(side.name)}, {ROW} FROM {side.table.source} ORDER BY {ROW}"
            yield from (row for row in self.tables.stream(sql) if (at, row[-1]) not in self.dropped)


def stack(task: Task, sides: Sequence[Side], *, dedupe: bool) -> Outcome:
    tables = task.tables
    sides = _with_currencies(tables, sides)
    layout = _layout(sides)
    everywhere = [column for column in layout if len(column.parts) == len(sides)]
    overlaps = _overlaps(tables, sides, everywhere)
    clashes = _clashes(tables, sides, everywhere, overlaps)
    dropped = frozenset((side, row) for side, row, _, _ in overlaps if dedupe)
    columns = [column.column for column in layout]
    rows, own = _Rows(tables, sides, layout, dropped), _totals(sides, layout, dropped)
    count = sum(side.table.rows for side in sides) - len(dropped)
    *_, source, source_row = distinct([*(column.name for column in columns), "Source", "Source row"])
    fields = [*fields_of(columns), Field(source), Field(source_row, "integer", "0")]
    checks = [_overlap_sheet(sides, {"Same row": overlaps, **clashes})] if overlaps or clashes else []
    pairs = [Pair(stacked.column, part) for stacked in layout for part in stacked.parts.values()]
    notes = [*renaming_note(pairs), *assumptions_of(sides)]
    warnings = [*_unread(tables, sides), *_overlap_warnings(overlaps, clashes, dedupe)]
    warnings += [*_layout_warnings(sides, layout), *caveats_of(sides)]
    preview = _preview(sides, own, dropped)
    if len(sides) > MOST_LISTED:
        checks.append(_sources_sheet(sides, dropped, own))
        if others := [*warnings[_MOST_WARNINGS:], *notes]:
            checks.append(
                Sheet("Notes", [Field("Note", wrap=True)], [[text] for text in (*warnings, *notes)])
            )
            notes = [f"See the checks file for {counted(len(others), 'more note')}."]
        warnings = warnings[:_MOST_WARNINGS]
        preview = replace(preview, rows=preview.rows[:_FIRST_FEW], more=len(sides) - _FIRST_FEW)
    saved = save_with_checks(
        task.output, "merged", Sheet("Merged", fields, rows, count), checks, sources_of(sides)
    )
    return Outcome(
        f"Stacked {listed([side.name for side in sides], most=4)}: {counted(count, 'row')}{_together(own)}.",
        preview=preview,
        warnings=warnings,
        notes=[*notes, f"From {sources_of(sides)}."],
        saved=saved,
        data={
            "mode": "stack",
            "row_count": count,
            "columns": [c.name for c in columns],
            "overlaps": len(overlaps),
        },
    )


def _with_currencies(tables: Tables, sides: Sequence[Side]) -> list[Side]:
    """Where the tables' currencies differ, each row gets a column that says its own."""
    mixed = [stacked for stacked in _layout(sides) if stacked.column.mixed_units]
    return [
        replace(side, table=with_units(tables, side.table, [s.parts[at] for s in mixed if at in s.parts]))
        for at, side in enumerate(sides)
    ]


def _layout(sides: Sequence[Side]) -> list[_Stacked]:
    found: dict[Column, dict[int, Column]] = {}
    for at, side in enumerate(sides):
        so_far = replace(sides[0].table, columns=tuple(found))
        known = {pair.right: pair.left for pair in shared_columns(so_far, side.table)}
        for column in side.table.columns:
            found.setdefault(known.get(column, column), {})[at] = column
    return [_Stacked(_common(first, parts, sides), parts) for first, parts in found.items()]


def _common(first: Column, parts: Mapping[int, Column], sides: Sequence[Side]) -> Column:
    """A column that can hold every table's values. One that is all blank has no say."""
    filled = [part for at, part in parts.items() if part.nulls < sides[at].table.rows] or [first]
    column = replace(filled[0], name=first.name)
    symbols = {symbol for part in filled for symbol in (part.currency, *part.mixed_units)} - {""}
    if len(symbols) > 1:
        column = replace(column, currency="", number_format="", unit="", mixed_units=tuple(sorted(symbols)))
    if len({part.type for part in filled}) == 1:
        return column
    if all(part.numeric for part in filled):
        return replace(
            column, type="decimal", number_format=next(p for p in filled if p.type == "decimal").number_format
        )
    return Column(first.name, "datetime" if all(map(is_dated, filled)) else "text", first.letter)


def _totals(
    sides: Sequence[Side], layout: Sequence[_Stacked], dropped: frozenset[tuple[int, int]]
) -> list[Answer | None]:
    """Each table's own total of the first one's main figure, over the rows that are kept."""
    main = next((measure.column for measure in sides[0].meaning.usual if measure.adds_up), None)
    stacked = next(
        (each for each in layout if main and each.parts.get(0) == main and each.column.numeric), None
    )
    found = []
    for at, side in enumerate(sides):
        figure = side.meaning.figure_of(stacked.parts[at]) if stacked and at in stacked.parts else None
        gone = [row for which, row in dropped if which == at]
        found.append(totals(side.meaning, f"NOT {among(gone)}" if gone else "", [figure]) if figure else None)
    return found


def _together(own: Sequence[Answer | None]) -> str:
    """Nothing where the tables' totals don't add up, as with balances or currencies that can't be told."""
    known = [total for total in own if total]
    measures = [total.question.figures[0].measure for total in known]
    untold = any(m.column and m.column.mixed_units and not m.apart for m in measures)
    if untold or not all(is_plain_sum(m) and m.kind != "stock" for m in measures):
        return ""
    parts: dict[tuple[str, str], list[Any]] = {}
    for part, value in (item for total in known for item in by_part(total).items()):
        parts.setdefault(part, []).append(value)
    shown = []
    for (currency, rest), values in sorted(parts.items()):
        exact = values if float not in map(type, values) else list(map(float, values))
        shown.append(f"{format_amount(sum(exact), currency=currency)} {rest}".strip())
    return f", with {measures[0].name} of {listed(shown)}" if shown else ""


Repeat = tuple[int, int, int, int]
"""A table and a row in it, then the earlier table and row that it repeats."""


def _repeats(tables: Tables, sides: Sequence[Side], columns: Sequence[_Stacked]) -> list[Repeat]:
    """Rows whose `columns` an earlier table also has. A third copy doesn't count against two."""
    # A query for each table: the engine reserves megabytes for every branch of a union.
    firsts: dict[str, tuple[int, int]] = {}
    repeats: list[Repeat] = []
    for at, side in enumerate(sides):
        values = ", ".join(f"coalesce({column.text(at)}, '')" for column in columns)
        rows = f"SELECT {ROW} AS n, concat_ws(chr(31), {values}) AS content FROM {side.table.source}"
        for row, copy in tables.stream(
            "SELECT n, md5(content) || row_number() OVER (PARTITION BY md5(content) ORDER BY n) "
            f"FROM ({rows}) WHERE trim(content, chr(31)) <> '' ORDER BY n"
        ):
            if first := firsts.get(copy):
                repeats.append((at, row, *first))
            elif side is not sides[-1]:
                firsts[copy] = at, row
    return repeats


def _overlaps(tables: Tables, sides: Sequence[Side], everywhere: Sequence[_Stacked]) -> list[Repeat]:
    with tables.groundwork():
        return _repeats(tables, sides, everywhere) if everywhere else []


def _clashes(
    tables: Tables, sides: Sequence[Side], everywhere: Sequence[_Stacked], overlaps: Sequence[Repeat]
) -> dict[str, list[Repeat]]:
    """Rows that reuse an identifier from an earlier table, with different values."""
    identical = {repeat[:2] for repeat in overlaps}
    for stacked in (column for column in everywhere if is_identifier(column.column)):
        counts = [
            f"SELECT count(DISTINCT {stacked.sql(at)}) FROM {side.table.sql}" for at, side in enumerate(sides)
        ]
        if all(
            tables.query(sql).rows[0][0] == side.table.rows for sql, side in zip(counts, sides, strict=True)
        ):
            found = [repeat for repeat in _repeats(tables, sides, [stacked]) if repeat[:2] not in identical]
            return {f"Same {stacked.column.name}": found} if found else {}
    return {}


def _overlap_sheet(sides: Sequence[Side], kinds: Mapping[str, Sequence[Repeat]]) -> Sheet:
    rows = [
        (kind, sides[side].name, row, sides[first_side].name, first_row)
        for kind, repeats in kinds.items()
        for side, row, first_side, first_row in repeats
    ]
    fields = [
        Field("Overlap"),
        Field("In"),
        Field("Row", "integer", "0"),
        Field("Also in"),
        Field("At row", "integer", "0"),
    ]
    return Sheet("Overlaps", fields, rows)


def _sources_sheet(
    sides: Sequence[Side], dropped: frozenset[tuple[int, int]], own: Sequence[Answer | None]
) -> Sheet:
    gone = Counter(at for at, _ in dropped)
    rows = [
        (side.name, source_of(side.table), side.table.rows - gone[at], quoted(own[at]))
        for at, side in enumerate(sides)
    ]
    return Sheet("Sources", [Field("From"), Field("Range"), Field("Rows", "integer"), Field("Total")], rows)


def _unread(tables: Tables, sides: Sequence[Side]) -> list[str]:
    """A workbook's tables past the most that are read would otherwise go missing unseen."""
    files = [file for file, count in Counter(side.table.file for side in sides).items() if count > 1]
    return [note.message for file in files for note in tables.notes(file) if note.kind == "too_many_tables"]


def _overlap_warnings(
    overlaps: Sequence[Repeat], clashes: Mapping[str, Sequence[Repeat]], dedupe: bool
) -> Iterator[str]:
    if overlaps:
        action = "Removed." if dedupe else "Kept, so counted twice; to drop them, add “remove duplicates”."
        yield f"Overlap: {counted(len(overlaps), 'row')} also in an earlier table. {action}"
    for kind, repeats in clashes.items():
        yield f"{kind} as in an earlier table, with different values: {counted(len(repeats), 'row')}. Kept."


def _layout_warnings(sides: Sequence[Side], layout: Sequence[_Stacked]) -> Iterator[str]:
    lacking: dict[str, list[str]] = {}
    for at, side in enumerate(sides):
        if missing := [stacked.column.name for stacked in layout if at not in stacked.parts]:
            lacking.setdefault(listed(missing), []).append(side.name)
    for columns, names in lacking.items():
        verb = "lack" if names[1:] else "lacks"
        yield f"Left blank for {first_few(names)}, which {verb} the column: {columns}."
    for stacked in layout:
        name, kinds = stacked.column.name, {part.type for part in stacked.parts.values()}
        if stacked.zones_differ:
            yield f"{name} is in different time zones, so it is merged in UTC."
        if len(symbols := {part.currency for part in stacked.parts.values()} - {""}) > 1:
            each = listed(
                [f"{part.currency or 'none'} in {sides[at].name}" for at, part in stacked.parts.items()]
            )
            yield f"{name} is in {len(symbols)} currencies ({each}), which are never added together."
        if (
            len(kinds) > 1
            and stacked.column.type == "text"
            and any(p.type != "text" and p.nulls < sides[at].table.rows for at, p in stacked.parts.items())
        ):
            yield f"{name} holds different kinds of value ({listed(sorted(kinds))}), so it is merged as text."


def _preview(
    sides: Sequence[Side], own: Sequence[Answer | None], dropped: frozenset[tuple[int, int]]
) -> Preview:
    gone = Counter(at for at, _ in dropped)
    rows = [[side.name, f"{side.table.rows - gone[at]:,}"] for at, side in enumerate(sides)]
    if own[0] is None or any(total and total.apart for total in own):
        return Preview(["From", "Rows"], rows)
    rows = [[*row, total.total() if total else ""] for row, total in zip(rows, own, strict=True)]
    return Preview(["From", "Rows", own[0].question.figures[0].name], rows)
