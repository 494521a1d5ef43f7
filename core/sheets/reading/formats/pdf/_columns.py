"""A table's columns: the gutters that run down through its entries, and the headings above them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from core.sheets.reading.formats.pdf._column import ALIGNED, Column, cut
from core.sheets.reading.formats.pdf._lines import Cell, Line, overlap
from core.sheets.reading.formats.pdf._naming import name_columns
from core.sheets.reading.formats.pdf._pages import Word
from core.sheets.reading.formats.pdf._runs import Run

_CROSSING = 0.3  # of the lines that leave a gutter open, as many may run through it
_NEARLY_FLUSH = range(-6, 7)  # a trailing minus or a bracket hangs over
_SIGN = re.compile(r"[-−+(]|[^\w\s]|[A-Z]{3}")


def columns_of(runs: Sequence[Run]) -> list[Column]:
    """For runs that are laid out alike. This also cuts the cells that run from one column into the next."""
    header = _named_lines(runs[0].header)
    entries = [line for run in runs for line in run.entries] or [x for run in runs for x in run.lines]
    openers = [
        line for run in runs for line in run.lines if line.cells[0].kind == "date" and not line.figures
    ]
    days = [line.cells[0] for line in (*entries, *openers) if line.cells[0].kind == "date"]
    if 3 * len(days) > len(entries):
        # Words in the place of the date are a title or a subtotal's, and run across the columns.
        plain = [
            x for x in entries if x.cells[0].kind == "date" or overlap(x.cells[0], days[0]) < 0 or x.cells[3:]
        ]
        entries = plain if 3 * len(plain) > len(entries) else entries
    lines = [*entries, *openers]
    _cut_at_headings(lines, header)
    _cut_before_figures(lines)
    columns = _between_gutters(lines)
    edges = [(column.x0, column.x1) for column in columns]
    for number, line in enumerate(lines):
        line.cells = [part for cell in line.cells for part in _parts(cell, edges)]
        for cell in line.cells:
            if column := place(cell, columns):
                column.cells.append(cell)
                column.lines.add(number)
    columns = [column for column in columns if column.cells]
    if header:
        name_columns(columns, header, runs[0])
    return _without_unnamed(columns, len(entries), bool(header))


def place(cell: Cell, columns: Sequence[Column]) -> Column | None:
    """None for what stands beside the table."""
    best = max(columns, key=lambda column: overlap(cell, column))
    if cell.kind == "text" and overlap(cell, best) > 0:
        first = next(column for column in columns if overlap(cell, column) > 0)
        return (
            first
            if cell.x0 < first.x0 + ALIGNED and len(cell.words) > 1 and first.x1 - first.x0 > 60
            else best
        )
    is_inside = columns[0].x0 - 25 < cell.x1 and cell.x0 < columns[-1].x1 + 25
    return best if is_inside else None


def _named_lines(header: Sequence[Line]) -> Sequence[Line]:
    """Without the columns' numbers, and the formulas under those."""
    return header[: next((at for at, line in enumerate(header) if at and line.is_numbering), len(header))]


def _cut_at_headings(lines: Sequence[Line], header: Sequence[Line]) -> None:
    """Where words start right under a heading, line after line, a column starts, however close the last."""
    fused = [cell for line in lines for cell in line.cells if cell.kind == "text" and cell.words[1:]]
    inner = Counter(round(word.x0) for cell in fused for word in cell.words[1:])
    words = [word for line in lines for cell in line.cells for word in cell.words]
    cuts: list[tuple[float, bool]] = []
    for heading, word in ((cell, word) for line in header for cell in line.cells for word in cell.words):
        if any(inner[round(word.x0) + step] for step in (-1, 0, 1)):
            there = [each for each in words if each.x0 < word.x0 + 1 < each.x1]
            starts = sum(abs(each.x0 - word.x0) < 1 for each in there)
            if starts > max(1, 0.7 * len(there), len(lines) / 4):
                cuts.append((word.x0, word is heading.words[0]))

    def is_cut(cell: Cell, at: int) -> bool:
        # The words of one heading may by chance be as long as those under them.
        found = [is_own for x, is_own in cuts if abs(cell.words[at].x0 - x) < 1]
        return (
            cell.kind == "text" and bool(at and found) and (found[0] or Cell(cell.words[:at]).kind != "text")
        )

    for line in lines if cuts else ():
        line.cells = [
            part
            for cell in line.cells
            for part in cut(cell, [is_cut(cell, at) for at in range(len(cell.words))])
        ]


def _cut_before_figures(lines: Sequence[Line]) -> None:
    """An amount that ends flush with those of other lines is in their column, however close the words."""
    ends = Counter(round(cell.x1) for line in lines for cell in line.cells if cell.is_money)

    def parts(cell: Cell) -> list[Cell]:
        is_flush = sum(ends[round(cell.x1) + step] for step in _NEARLY_FLUSH) > max(1, len(lines) / 5)
        if cell.kind == "text" and is_flush and cell.words[1:] and Cell(cell.words[-1:]).is_money:
            return [Cell(cell.words[:-1]), Cell(cell.words[-1:])]
        return [cell]

    for line in lines:
        line.cells = [part for cell in line.cells for part in parts(cell)]


def _between_gutters(lines: Sequence[Line]) -> list[Column]:
    changes: list[tuple[float, int, int]] = []  # at x, in the lines that are covered and those that are open
    for line in lines:
        changes += [step for cell in line.cells for step in ((cell.x0, 1, 0), (cell.x1, -1, 0))]
        gaps = [(left.x1, right.x0) for left, right in pairwise(line.cells) if left.x1 < right.x0]
        changes += [step for start, end in gaps for step in ((start, 0, 1), (end, 0, -1))]
    changes.sort()
    columns: list[Column] = []
    covered = opened = 0
    for (x, covers, opens), (following, _, _) in pairwise(changes):
        covered, opened = covered + covers, opened + opens
        if following > x and covered > _CROSSING * opened:
            if columns and x - columns[-1].x1 < 0.5:
                columns[-1].x1 = following
            else:
                columns.append(Column(x, following))
    # A column that few lines fill looks like a gutter, but its cells touch no other column.
    cells = (cell for line in lines for cell in line.cells)
    sparse: list[Column] = []
    for cell in sorted((c for c in cells if all(overlap(c, k) <= 0 for k in columns)), key=lambda c: c.x0):
        if sparse and cell.x0 < sparse[-1].x1:
            sparse[-1].x1 = max(sparse[-1].x1, cell.x1)
        else:
            sparse.append(Column(cell.x0, cell.x1))
    return sorted([*columns, *sparse], key=lambda column: column.x0)


def _parts(cell: Cell, edges: Sequence[tuple[float, float]]) -> list[Cell]:
    """A long text may come within a space of the next column."""
    if cell.kind != "text" or len(cell.words) < 2:
        return [cell]
    later = [(x0, x1) for x0, x1 in edges if cell.words[0].x1 < x0 < cell.x1]

    def starts_a_column(at: int, word: Word) -> bool:
        if any(abs(word.x0 - x0) < 1 for x0, _ in later):
            return True
        fills_one = any(
            abs(word.x0 - x0) < word.size / 2 and abs(cell.x1 - x1) < word.size for x0, x1 in later
        )
        ends_one = at == len(cell.words) - 1 and any(abs(word.x1 - x1) < ALIGNED for _, x1 in later)
        return (fills_one and any(map(str.isdigit, word.text))) or (
            ends_one and Cell([word]).kind == "figure"
        )

    return cut(cell, [starts_a_column(at, word) for at, word in enumerate(cell.words)]) if later else [cell]


def _without_unnamed(columns: list[Column], entries: int, has_header: bool) -> list[Column]:
    """A description often has parts that line up, such as a town, and a figure a sign that stands apart."""
    for left, right in pairwise(list(columns)):
        are_signs = left.cells and all(_SIGN.fullmatch(cell.text) for cell in left.cells)
        if are_signs and not left.headings and right.kind == "figure" and left.lines <= right.lines:
            right.x0 = left.x0
            columns.remove(left)
    kept: list[Column] = []
    for column, following in zip(columns, [*columns[1:], None], strict=True):
        last = kept[-1] if kept else None
        is_rare = 2 * len(column.lines) < entries
        is_amounts = column.kind == "figure" and any(cell.is_money for cell in column.cells)
        if column.headings:
            kept.append(column)
        elif has_header and is_rare and not is_amounts and not (last and following):
            if last and last.kind != "date" and column.x0 - last.x1 < 30:
                last.absorb(column)
        elif last and _is_part_of(column, last, is_rare, has_header, following):
            last.absorb(column)
        elif (
            has_header
            and following
            and following.headings
            and following.kind == column.kind == "text"
            and (last or not column.lines & following.lines)
        ) or (
            has_header and following and following.kind == column.kind and not column.lines & following.lines
        ):
            following.absorb(column)
        else:
            kept.append(column)
    return kept


def _is_part_of(
    column: Column, last: Column, is_rare: bool, has_header: bool, following: Column | None
) -> bool:
    if last.kind == "figure":
        is_mark = all(len(cell.text) < 4 and cell.kind != "figure" for cell in column.cells)
        takes_turns = has_header and column.kind == "figure" and not column.lines & last.lines
        return takes_turns or (is_mark and column.lines <= last.lines and column.x0 - last.x1 < 30)
    if last.kind != "text" or following is None:
        return False
    if column.kind == "text" or not is_rare:
        return column.kind == "text"
    # A foreign amount in a description is followed by the one that counts.
    is_followed = has_header and bool(following.headings) and following.kind == "figure"
    return (is_followed and bool(column.lines & following.lines)) or not any(c.is_money for c in column.cells)
