"""Which headings belong to which columns."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from core.sheets.reading.formats.pdf._column import ALIGNED, Column, Span, cut
from core.sheets.reading.formats.pdf._lines import Cell, Extent, Line, overlap
from core.sheets.reading.formats.pdf._runs import Run

_REACH = 9  # in font sizes, from a heading to a column that it does not overlap


def name_columns(columns: list[Column], header: Sequence[Line], run: Run) -> None:
    top, bottom = header[0].y - 8 * header[0].size, run.lines[0].y - 0.5 * run.lines[0].size
    for word in reversed([word for word in run.lines[0].page.sideways if top < word.y < bottom]):
        home: Extent = _ruled_box(word, word.y - 2, run.header[0]) or word
        if overlap(home, best := max(columns, key=lambda column: overlap(home, column))) > -word.size:
            best.headings.append(Cell([word]))
    boxes = {id(c): _ruled_box(c, line.y - 0.3 * line.size, line) for line in header for c in line.cells}
    adrift: list[Cell] = []
    spanning: list[Cell] = []
    for line in reversed(header):
        named = {column: list(column.headings) for column in columns}
        for cell in line.cells:
            box = boxes[id(cell)]
            if any(boxes[id(other)] == box and overlap(cell, other) < 0 for x in header for other in x.cells):
                box = None  # It holds several columns.
            reach: Extent = box or cell
            under = [
                k
                for k in columns
                if overlap(reach, k) > 0.5 or any(overlap(reach, h) > 0.5 for h in named[k])
            ]
            if sum(bool(named[column]) for column in under) > 1 and not _is_fused(cell, under):
                for column in under if box else _underlined(cell, line, columns) or under:
                    column.headings.append(cell)
            elif under:
                spanning += [cell] if named[under[0]] and not box else []
                for part, column in _shared_out(cell, under):
                    column.headings.append(part)
            elif any(named.values()) and not any(overlap(cell, other) > 0 for other in adrift):
                spanning.append(cell)
                adrift.append(cell)
            else:
                adrift.append(cell)
    _place_adrift(columns, adrift, header[0].size)
    _tell_apart(columns, spanning)
    for column in columns:
        column.is_listed = bool(column.headings) and not any(column.headings[0] is cell for cell in spanning)


def _ruled_box(cell: Extent, y: float, line: Line) -> Span | None:
    rules = [rule.at for rule in line.page.uprights if rule.start < y < rule.end]
    middle = (cell.x0 + cell.x1) / 2
    left, right = [x for x in rules if x < middle], [x for x in rules if x > middle]
    return Span(max(left) + 1, min(right) - 1) if left and right and len(rules) > 2 else None


def _underlined(cell: Cell, line: Line, columns: Sequence[Column]) -> list[Column]:
    """The columns of a group whose heading has a rule of its own."""
    for rule in line.page.levels:
        span = Span(rule.start, rule.end)
        if line.y < rule.at < line.y + line.size and [c for c in line.cells if overlap(c, span) > 0] == [
            cell
        ]:
            return [column for column in columns if overlap(column, span) > 0]
    return []


def _is_fused(cell: Cell, under: Sequence[Column]) -> bool:
    """Whether it is several headings, each flush with its column, and not one over a group."""
    return len(cell.words) > 1 and any(
        all(any(abs(edge(word) - edge(column)) < ALIGNED for word in cell.words) for column in under)
        for edge in (attrgetter("x0"), attrgetter("x1"))
    )


def _shared_out(cell: Cell, under: Sequence[Column]) -> Iterator[tuple[Cell, Column]]:
    """Close headings run together, while a long one reaches over the ragged end of its own column."""
    homes = [max(under, key=lambda column: overlap(word, column)) for word in cell.words]
    cuts = [False]
    for (left, right), (last, word) in zip(pairwise(homes), pairwise(cell.words), strict=True):
        is_aligned = abs(word.x0 - right.x0) < ALIGNED or abs(last.x1 - left.x1) < ALIGNED
        cuts.append(left is not right and (is_aligned or "text" not in (left.kind, right.kind)))
    fullest = max(len(column.lines) for column in under)
    likely = under if any(cuts) else [column for column in under if 2 * len(column.lines) > fullest]
    for part in cut(cell, cuts):
        yield part, max(likely, key=lambda column: overlap(part, column))


def _place_adrift(columns: list[Column], adrift: Sequence[Cell], size: float) -> None:
    """A heading that is aligned otherwise than its column, or whose column no entry's first line fills."""
    stacks: list[Column] = []
    for cell in adrift:
        if not (stack := next((each for each in stacks if overlap(cell, each) > 0), None)):
            stacks.append(stack := Column(cell.x0, cell.x1))
        stack.headings.append(cell)
    everything = sorted([*columns, *stacks], key=lambda column: column.x0)
    pairs = [
        (-overlap(stack, column) * (3 if (column is left) == (column.kind == "figure") else 1), stack, column)
        for left, right in pairwise(everything)
        for stack, column in ((left, right), (right, left))
        if stack in stacks and column in columns and not column.headings
    ]
    for _, stack, column in sorted(pairs, key=lambda pair: pair[0]):
        reach = _REACH * size * (1 if column.kind == "figure" else 3)
        if stack in stacks and not column.headings and -overlap(stack, column) < reach:
            column.headings = stack.headings
            stacks.remove(stack)
    columns += stacks
    columns.sort(key=lambda column: column.x0)


def _tell_apart(columns: Sequence[Column], spanning: Sequence[Cell]) -> None:
    """A group's short heading reaches only some of its columns, whose headings other groups repeat."""
    own = Counter(column.headings[0].text for column in columns if column.headings and column.cells)
    level = Counter(round(cell.words[0].y) for cell in spanning).most_common(1)
    groups = [cell for cell in spanning if round(cell.words[0].y) == level[0][0]]
    for column in columns if len(groups) > 1 else ():
        if column.headings and own[column.headings[0].text] > 1:
            nearest = max(groups, key=lambda cell: overlap(cell, column))
            if not any(abs(cell.words[0].y - nearest.words[0].y) < 1 for cell in column.headings):
                column.headings.append(nearest)
