"""Tables one under another, lined up by column name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.sheets import ROW, Column, Tables, literal
from core.sheets.language import counted, listed
from core.sheets.operations._columns import renaming_note, shared_columns
from core.sheets.operations._currencies import currency_column, with_units
from core.sheets.operations._output import distinct, save_with_checks
from core.sheets.operations._pairing import Pair, text_of
from core.sheets.operations._roles import is_dated, is_identifier, main_measure
from core.sheets.operations._sides import Side, assumptions_of, caveats_of, sources_of
from core.sheets.operations._task import Outcome, Preview, Task
from core.sheets.operations._totals import Amount, Sums, Tally, combined, fields_of
from core.sheets.writing import Field, Sheet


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
            return text_of(part, part.sql)
        return f"CAST({part.sql} AS TIMESTAMP)" if self.column.type == "datetime" else part.sql

    def text(self, side: int) -> str:
        return text_of(part, part.sql) if (part := self.parts.get(side)) else "NULL"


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
    amount, sums = _amounts(tables, sides, layout)
    rows = Tally(_Rows(tables, sides, layout, dropped), columns, amount)
    count = sum(side.table.rows for side in sides) - len(dropped)
    *_, source, source_row = distinct([*(column.name for column in columns), "Source", "Source row"])
    fields = [*fields_of(columns), Field(source), Field(source_row, "integer", "0")]
    checks = [_overlap_sheet(sides, {"Same row": overlaps, **clashes})] if overlaps or clashes else []
    saved = save_with_checks(
        task.output, "merged", Sheet("Merged", fields, rows, count), checks, sources_of(sides)
    )
    pairs = [Pair(stacked.column, part) for stacked in layout for part in stacked.parts.values()]
    notes = [*renaming_note(pairs), *assumptions_of(sides), f"From {sources_of(sides)}."]
    if amount:
        removed = _Rows(tables, sides, layout, frozenset()) if dropped else ()
        names = [side.name for side in sides]
        gone = amount.in_rows(columns, (row for row in removed if (names.index(row[-2]), row[-1]) in dropped))
        what = "the merged rows" + (f" and the {amount.shown(gone)} removed" if dropped else "")
        notes.insert(0, amount.tie(what, combined(rows.sums, gone), combined(*sums)))
    warnings = [*_overlap_warnings(overlaps, clashes, dedupe), *_layout_warnings(sides, layout)]
    return Outcome(
        f"Stacked {listed([side.name for side in sides], most=4)}: {counted(rows.count, 'row')}"
        + (f", with {amount.column.name} of {amount.shown(rows.sums)}." if amount else "."),
        preview=_preview(sides, amount, sums),
        warnings=warnings + caveats_of(sides),
        notes=notes,
        saved=saved,
        data={
            "mode": "stack",
            "row_count": rows.count,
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


def _amounts(
    tables: Tables, sides: Sequence[Side], layout: Sequence[_Stacked]
) -> tuple[Amount | None, list[Sums]]:
    """The main figure, and each table's own total of it. None where the currencies can't be kept apart."""
    main = main_measure(tables, sides[0].table)
    figure = next((stacked for stacked in layout if main and stacked.parts.get(0) == main), None)
    if figure is None or not figure.column.numeric:
        return None, []
    column, parts = figure.column, figure.parts
    own = {
        at: Amount(part, currency_column(tables, sides[at].table, part))
        for at, part in parts.items()
        if part.numeric
    }
    labels = {
        next(
            (
                stacked.column
                for stacked in layout
                if amount.currency and stacked.parts.get(at) == amount.currency
            ),
            None,
        )
        for at, amount in own.items()
    }
    if len(labels) != 1 or (column.mixed_units and labels == {None}):
        return None, []
    sums = [own[at].in_source(tables, side.table) if at in own else {} for at, side in enumerate(sides)]
    return Amount(column, labels.pop()), sums


Repeat = tuple[int, int, int, int]
"""A table and a row in it, then the earlier table and row that it repeats."""


def _repeats(tables: Tables, sides: Sequence[Side], columns: Sequence[_Stacked]) -> list[Repeat]:
    """Rows whose `columns` an earlier table also has. A third copy doesn't count against two."""

    def rows(at: int, side: Side) -> str:
        values = ", ".join(f"coalesce({column.text(at)}, '')" for column in columns)
        content = f"concat_ws(chr(31), {values})"
        return f"SELECT {at} AS side, {ROW} AS n, {content} AS content FROM {side.table.source}"

    return tables.query(
        f"""
        SELECT side, n, first(side) OVER alike AS first_side, first(n) OVER alike
        FROM (
            SELECT *, row_number() OVER (PARTITION BY side, content ORDER BY n) AS copy
            FROM ({" UNION ALL ".join(rows(at, side) for at, side in enumerate(sides))})
            WHERE trim(content, chr(31)) <> ''
        )
        WINDOW alike AS (PARTITION BY content, copy ORDER BY side) QUALIFY side > first_side ORDER BY 1, 2
        """
    ).rows


def _overlaps(tables: Tables, sides: Sequence[Side], everywhere: Sequence[_Stacked]) -> list[Repeat]:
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


def _overlap_warnings(
    overlaps: Sequence[Repeat], clashes: Mapping[str, Sequence[Repeat]], dedupe: bool
) -> Iterator[str]:
    if overlaps:
        action = "Removed." if dedupe else "Kept, so counted twice; to drop them, add “remove duplicates”."
        yield f"Overlap: {counted(len(overlaps), 'row')} also in an earlier table. {action}"
    for kind, repeats in clashes.items():
        yield f"{kind} as in an earlier table, with different values: {counted(len(repeats), 'row')}. Kept."


def _layout_warnings(sides: Sequence[Side], layout: Sequence[_Stacked]) -> Iterator[str]:
    for at, side in enumerate(sides):
        if missing := [stacked.column.name for stacked in layout if at not in stacked.parts]:
            yield f"Left blank for {side.name}, which lacks the column: {listed(missing)}."
    for stacked in layout:
        name, kinds = stacked.column.name, {part.type for part in stacked.parts.values()}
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


def _preview(sides: Sequence[Side], amount: Amount | None, sums: Sequence[Sums]) -> Preview:
    rows = [[side.name, f"{side.table.rows:,}"] for side in sides]
    if amount is None or any(len(totals) > 1 for totals in sums):
        return Preview(["From", "Rows"], rows)
    return Preview(
        ["From", "Rows", amount.column.name],
        [[*row, amount.shown(t)] for row, t in zip(rows, sums, strict=True)],
    )
