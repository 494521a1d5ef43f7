"""Compares two tables that share a key."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.errors import UserError
from core.sheets import Tables, to_json
from core.sheets.language import counted, format_cell, listed
from core.sheets.operations._task import Outcome, Preview, Task, stem_of
from core.sheets.operations.comparing._bridge import Bridge, build_bridge
from core.sheets.operations.comparing._listing import cells_sheet, changed_cells, lone_sheet, rows_sheet
from core.sheets.operations.comparing._netting import names_debit_or_credit, netted
from core.sheets.operations.matching._columns import (
    parse_pairs,
    renamed_columns,
    renaming_note,
    shared_columns,
    unpaired,
)
from core.sheets.operations.matching._differences import (
    Differences,
    count_repeated,
    find_differences,
)
from core.sheets.operations.matching._pairing import Pair, find_key
from core.sheets.operations.matching._sides import Side, assumptions_of, caveats_of, parse_sides, sources_of
from core.sheets.operations.output._saving import save
from core.sheets.operations.pivoting._sheets import figure_field
from core.sheets.questions import Asked, Phrase, could_be_column, match_column
from core.sheets.writing import Field, Sheet

_IGNORING = ("ignore", "ignoring", "except")
_MATCHING = ("match", "matching")
_STEPS = ("In A", "Only in A", "Only in B", "Changed", "In B")
_CHANGES_SHOWN = 3


@dataclass(frozen=True)
class _Comparison:
    left: Side
    right: Side
    key: Sequence[Pair]
    pairs: Sequence[Pair]
    found: Differences
    bridge: Bridge | None

    @property
    def same(self) -> int:
        return self.left.table.rows - len(self.found.only_left) - len(self.found.changed)

    @property
    def counts(self) -> list[int]:
        """The rows at each step from A to B."""
        found = self.found
        return [
            self.left.table.rows,
            len(found.only_left),
            len(found.only_right),
            len(found.changed),
            self.right.table.rows,
        ]


def compare(task: Task) -> Outcome:
    """`task.text` is `[SHEET SHEET] [on KEY] [match A = B] [ignore COLUMNS]`."""
    tables = task.tables
    sides, clauses = parse_sides(task, _IGNORING + _MATCHING)
    if len(sides) > 2:
        names = [side.name for side in sides]
        raise UserError(
            f"Say which two to compare, of {listed(names)}, as in “/compare {names[0]} {names[1]}”."
        )
    if not names_debit_or_credit(task.text):
        sides = list(map(netted, sides, sides[::-1]))
    left, right = sides
    key, pairs, left_out = _columns(tables, left, right, clauses)
    found = find_differences(tables, left.table, right.table, key, pairs)
    bridge, obstacle = build_bridge(sides, pairs, found)
    result = _Comparison(left, right, key, pairs, found, bridge)
    source = f"A is {sources_of([left])}. B is {sources_of([right])}."
    return Outcome(
        _headline(result) + _uncompared_figure(result),
        details=[f"A is {left.name} and B is {right.name}. {_matched_on(key)}", *_first_changes(result)],
        preview=_preview(result),
        warnings=[
            *filter(None, [obstacle]),
            *_better_reconciled(result),
            *_repeats(tables, sides, key),
            *left_out,
            *caveats_of(sides),
        ],
        notes=[*renaming_note(pairs), *(bridge.notes if bridge else ()), *assumptions_of(sides), source],
        saved=save(task.output, f"{stem_of(right.table)} - comparison", _sheets(result), source),
        data={
            "key": [pair.name for pair in key],
            "only_left": len(found.only_left),
            "only_right": len(found.only_right),
            "changed": len(found.changed),
            "same": result.same,
            "totals": list(_totals_data(bridge)) if bridge else [],
        },
    )


def _columns(
    tables: Tables, left: Side, right: Side, clauses: dict[str, Phrase]
) -> tuple[list[Pair], list[Pair], list[str]]:
    """The key, the columns to compare, and a warning for each side's columns that can't be."""

    def clause(words: Sequence[str]) -> Phrase:
        return next((clauses[word] for word in words if word in clauses), Phrase.of(""))

    key = parse_pairs(left.table, right.table, clause(["on"]))
    pairs = shared_columns(
        left.table, right.table, key + parse_pairs(left.table, right.table, clause(_MATCHING))
    )
    pairs += renamed_columns(tables, left.table, right.table, pairs)
    pairs.sort(key=lambda pair: left.table.columns.index(pair.left))
    ignored = {
        match_column(left.table if could_be_column(left.table, part.text) else right.table, part.text)
        for part in clause(_IGNORING).split({",", "and"})
    }
    alone = {
        side.name: listed([column.name for column in columns if column not in ignored])
        for side, columns in zip((left, right), unpaired(left.table, right.table, pairs), strict=True)
    }
    pairs = [pair for pair in pairs if pair in key or not {pair.left, pair.right} & ignored]
    if not pairs:
        columns = " ".join(f"{name} has {names}." for name, names in alone.items() if names)
        raise UserError(f"No column is in both. {columns} Pair them up, as in “on A = B match C = D”.")
    warnings = [f"Not compared, as only {name} has it: {names}." for name, names in alone.items() if names]
    if len(warnings) == 2:
        warnings[-1] += " To pair two, add “match ONE = OTHER”."
    return key or find_key(tables, left.table, right.table, pairs), pairs, warnings


def _headline(result: _Comparison) -> str:
    _, only_left, only_right, changed, _ = result.counts
    if not only_left + only_right + changed:
        columns = counted(len(result.pairs), "column")
        return f"No differences: {counted(result.same, 'row')} the same in {columns}."
    summary = (
        f"Rows: {changed:,} changed, {only_left:,} only in {result.left.name}, "
        f"{only_right:,} only in {result.right.name}, {result.same:,} the same."
    )
    if not (bridge := result.bridge):
        return summary
    gaps = [bridge.signed(bridge.gap, part) for part in bridge.parts if bridge.gap.get(part)]
    name = bridge.measure.name
    return f"{summary} {f'{name} differs by {listed(gaps)}' if gaps else f'The {name} totals agree'}."


def _uncompared_figure(result: _Comparison) -> str:
    """Rows that are "the same" would otherwise be taken to have the same amounts."""
    figure = next((measure.column for measure in result.left.meaning.usual if measure.adds_up), None)
    compared = figure is None or any(pair.numeric or pair.left == figure for pair in result.pairs)
    return "" if compared else " No amounts were compared."


def _matched_on(key: Sequence[Pair]) -> str:
    if not key:
        return "No column tells the rows apart, so whole rows are matched. Add “on COLUMN” to name a key."
    return f"Matched on {listed([pair.name for pair in key])}."


def _better_reconciled(result: _Comparison) -> Iterator[str]:
    """Two lists of dated amounts that nothing but an amount or a date pairs up."""
    meanings = result.left.meaning, result.right.meaning
    dated = all(meaning.date and any(m.adds_up for m in meaning.usual) for meaning in meanings)
    keyed = any(
        meanings[0].of(pair.left).role in ("id", "label", "text") for pair in result.key if pair.left.letter
    )
    if dated and not keyed and result.same < max(result.left.table.rows, result.right.table.rows):
        yield "No real key pairs these rows. For a statement against the books, use /reconcile."


def _first_changes(result: _Comparison) -> Iterator[str]:
    cells = changed_cells(result.found, result.key, result.pairs, _CHANGES_SHOWN)
    for key, _, _, changes in cells:
        name = " · ".join(format_cell(value, pair.left) for value, pair in zip(key, result.key, strict=True))
        shown = [f"{result.pairs[at].name} {_from_to(result.pairs[at], *values)}" for at, *values in changes]
        yield f"{name}: {listed(shown, most=2)}"


def _from_to(pair: Pair, before: Any, after: Any) -> str:
    shown = [format_cell(before, pair.left) or "blank", format_cell(after, pair.right) or "blank"]
    if pair.left.utc_offset != pair.right.utc_offset and None not in (
        pair.left.utc_offset,
        pair.right.utc_offset,
    ):
        offsets = (pair.left.utc_offset or 0, pair.right.utc_offset or 0)
        shown = [f"{text} UTC{offset / 60:+g}" for text, offset in zip(shown, offsets, strict=True)]
    if shown[0] == shown[1]:  # the difference is finer than the format
        shown = [str(to_json(before)), str(to_json(after))]
    return " → ".join(shown)


def _preview(result: _Comparison) -> Preview:
    rows = [[step, f"{count:,}"] for step, count in zip(_STEPS, result.counts, strict=True)]
    if not (bridge := result.bridge):
        return Preview(["", "Rows"], rows)
    for index, (row, sums) in enumerate(zip(rows, bridge.steps, strict=True)):
        for part in bridge.parts:
            is_total = index in (0, len(rows) - 1)
            row.append("" if sums is None else bridge.signed(sums, part).removeprefix("+" * is_total))
    return Preview(["", "Rows", *(bridge.name(part) or bridge.measure.name for part in bridge.parts)], rows)


def _repeats(tables: Tables, sides: Sequence[Side], key: Sequence[Pair]) -> Iterator[str]:
    counts = [
        (count_repeated(tables, side.table, at, key), side.name) for at, side in enumerate(sides) if key
    ]
    if repeated := [f"{count:,} in {name}" for count, name in counts if count]:
        yield f"Some keys repeat ({listed(repeated)}). Identical rows pair first, then the rest in order."


def _totals_data(bridge: Bridge) -> Iterator[dict[str, Any]]:
    for part in bridge.parts:
        steps = zip(("left", "only_left", "only_right", "changed", "right"), bridge.steps, strict=True)
        figures = {name: None if sums is None else to_json(sums.get(part, 0)) for name, sums in steps}
        yield {"column": bridge.measure.name, "currency": bridge.name(part) or None, **figures}


def _sheets(result: _Comparison) -> list[Sheet]:
    found = result.found
    sheets = [
        rows_sheet(found, result.pairs),
        cells_sheet(found, result.key, result.pairs),
        lone_sheet("Only in A", result.left, found.only_left),
        lone_sheet("Only in B", result.right, found.only_right),
    ]
    return [_summary(result), *(sheet for sheet in sheets if sheet.row_count)]


def _summary(result: _Comparison) -> Sheet:
    fields = [Field("Step"), Field("Rows", "integer", "#,##0")]
    rows: list[list[Any]] = [[step, count] for step, count in zip(_STEPS, result.counts, strict=True)]
    if bridge := result.bridge:
        figure = figure_field(Asked(bridge.measure))
        fields += [
            replace(figure, name=f"{figure.name} {bridge.name(part)}".strip()) for part in bridge.parts
        ]
        for row, sums in zip(rows, bridge.steps, strict=True):
            row += [None if sums is None else sums.get(part, 0) for part in bridge.parts]
    note = f"{_matched_on(result.key)} {counted(result.same, 'row')} the same."
    return Sheet(
        "Summary", fields, rows, title=f"{result.left.name} (A) against {result.right.name} (B)", note=note
    )
