"""Reads as one column what a report spreads over several for the look of it.

QuickBooks Desktop shows an account's depth by its column, accountants set a group's total one column to
the right of its lines, and an invoice puts "Subtotal" and "Tax" under the prices.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from math import isclose

from core.sheets._address import column_letter
from core.sheets._model import Note
from core.sheets.reading.cells._lines import SHORT_SHEET_ROWS, Line, among, column_kinds, kind_of
from core.sheets.reading.cells._sheet import Look
from core.sheets.reading.cells._stage import Grid, any_filled
from core.sheets.reading.layout._block import Block, figure_of, is_summary

_INDENT_A_COLUMN = 4
_MAX_FOOT_LINES = 12


@dataclass(frozen=True)
class _Move:
    source: int
    target: int
    rows: frozenset[int] = frozenset()  # all of them, unless given
    indent: int = 0


def straighten(grid: Grid, block: Block) -> tuple[Grid, Block, list[Note]]:
    notes = []
    for find in (_label_moves, _figure_moves, _foot_moves):
        moves = list(find(block))
        for move in moves:
            grid, block = _moved_grid(grid, move), _moved_block(block, move)
        for target in dict.fromkeys(move.target for move in moves if not move.rows):
            spanned = [target, *(move.source for move in moves if move.target == target)]
            message = f"Read columns {column_letter(min(spanned))}–{column_letter(max(spanned))} as one."
            notes.append(Note("joined_columns", message, count=len(spanned)))
    return grid, block, notes


def _label_moves(block: Block) -> Iterator[_Move]:
    """The first columns, if no row has more than one label in them and at most one has a name."""
    lines, group = [*block.body, *block.sections], list[int]()
    named = {column for line in block.header for column in line.cells}
    kinds = column_kinds(
        [*block.body[:SHORT_SHEET_ROWS], *block.body[-2:], *block.sections[:SHORT_SHEET_ROWS]]
    )
    for column in takewhile(lambda c: kinds[c] == "text", kinds):
        shared = any(column in line.cells and line.cells.keys() & group for line in lines)
        if shared or (
            column in named
            and group
            and (named & {*group} or any(kinds[c] == "text" for c in kinds if c > column))
        ):
            break
        group.append(column)
    if len(group) < 2:
        return
    entries = block.entries
    holding = [
        column for column in group if any(column in line.cells for line in entries if len(line.cells) > 1)
    ]
    seen = (
        len(block.body)
        + len(block.sections)
        + len(block.repeats)
        + len(block.unused)
        + sum(line.gap for line in lines)
    )
    if holding[1:] and seen < block.body[-1].number - block.body[0].number:
        return  # a row that I haven't looked at may have two
    # A column of section titles beside a column of lines is worth keeping, to group by.
    if "number" in kinds.values() and (group[2:] or holding != group[1:]):
        target = next((column for column in group if column in named), group[0])
        steps = {column: _INDENT_A_COLUMN * at for at, column in enumerate(group)}
        yield _Move(target, target, indent=steps[target])
        yield from (_Move(column, target, indent=steps[column]) for column in group if column != target)


def _figure_moves(block: Block) -> Iterator[_Move]:
    kinds = column_kinds(block.body[:SHORT_SHEET_ROWS])
    if "date" in kinds.values() or block.body[-1].number - block.body[0].number > SHORT_SHEET_ROWS:
        return
    target, group = -1, set[int]()
    for inner, outer in pairwise(column for column in kinds if kinds[column] == "number"):
        group = group if inner in group else {inner}
        names = [{line.cells[c] for c in (*group, outer) if c in line.cells} for line in block.header]
        apart = not any(outer in line.cells and line.cells.keys() & group for line in block.body)
        if apart and all(len(each) < 2 for each in names) and _adds_up(block.body, inner, outer):
            target = min(group)
            group.add(outer)
            yield _Move(outer, target, indent=-_INDENT_A_COLUMN)


def _adds_up(lines: Sequence[Line], inner: int, outer: int) -> bool:
    """Whether a figure in the outer column is ever made of those just above it in the inner one."""
    run: list[float] = []
    for line in lines:
        if (figure := figure_of(line.cells.get(inner))) is not None:
            run.append(figure)
        elif total := figure_of(line.cells.get(outer)):
            if run[1:] and any(isclose(abs(total), abs(made)) for made in (sum(run), sum(run) - 2 * run[-1])):
                return True
            run = []
    return False


def _foot_moves(block: Block) -> Iterator[_Move]:
    """The labels of a form's last lines, which would spoil the type of the column that they stand in."""
    kinds = column_kinds(line for line in block.body[:50] if not _is_foot_line(line))
    foot = list(takewhile(_is_foot_line, reversed(block.body[-_MAX_FOOT_LINES:])))
    target = next((column for column in kinds if kinds[column] == "text"), None)
    if target is not None and any(map(is_summary, foot)) and foot[1:]:
        for column in {min(line.cells) for line in foot if kinds.get(min(line.cells), "text") != "text"}:
            rows = (line.number for line in foot if min(line.cells) == column and target not in line.cells)
            if moved := frozenset(rows):
                yield _Move(column, target, moved)


def _is_foot_line(line: Line) -> bool:
    label, *others = map(kind_of, line.cells.values())
    return label == "text" and 0 < len(others) < 3 and set(others) <= {"number", "marker"}


def _moved_block(block: Block, move: _Move) -> Block:
    def moved(line: Line) -> Line:
        if move.source not in line.cells or (move.rows and line.number not in move.rows):
            return line
        cells = {
            move.target if column == move.source else column: cell for column, cell in line.cells.items()
        }
        # A figure's column sets the depth of its row's label.
        source, target = (min(cells),) * 2 if move.indent < 0 else (move.source, move.target)
        bold, indent = line.looks.get(source, Look())
        looks = {**line.looks, target: Look(bold, indent + move.indent)}
        return replace(line, cells=dict(sorted(cells.items())), looks=looks)

    parts = {part: [*map(moved, getattr(block, part))] for part in ("header", "body", "sections")}
    return replace(block, **parts)  # type: ignore[arg-type]


def _moved_grid(grid: Grid, move: _Move) -> Grid:
    sources = grid.fields_of([move.source])
    if move.source == move.target or not sources:
        return grid
    taken = among("r", move.rows) if move.rows else any_filled(sources)
    picks = {field: field for field in grid.fields}
    for part in "ndt":
        source, target = (
            field if (field := f"{part}{c}") in picks else "NULL" for c in (move.source, move.target)
        )
        if source != target:
            picks[f"{part}{move.target}"] = f"CASE WHEN {taken} THEN {source} ELSE {target} END"
        if source != "NULL":
            picks[source] = f"CASE WHEN NOT coalesce({taken}, false) THEN {source} END"
    fields = ", ".join(f"{sql} AS {field}" for field, sql in picks.items())
    facts = grid.facts
    sums = {
        row: replace(found, column=move.target, formulas=found.formulas | {move.target})
        if found.column == move.source and not move.rows
        else found
        for row, found in facts.sums.items()
    }
    return Grid(f"(SELECT r, {fields} FROM {grid.relation})", tuple(picks), replace(facts, sums=sums))
