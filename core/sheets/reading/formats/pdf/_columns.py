"""A table's columns: the gutters that run down through its entries, and the headings above them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter

from core.sheets.reading.formats.pdf._lines import Cell, Extent, Line, overlap
from core.sheets.reading.formats.pdf._pages import Word
from core.sheets.reading.formats.pdf._runs import Run

_CROSSING = 0.2  # of the lines that leave a gutter open, as many may run through it
_ALIGNED = 2.5
_REACH = 9  # in font sizes, from a heading to a column that it does not overlap
_SIGN = re.compile(r"[-−+(]|[^\w\s]|[A-Z]{3}")


@dataclass(eq=False)
class Column:
    x0: float
    x1: float
    cells: list[Cell] = field(default_factory=list)
    lines: set[int] = field(default_factory=set)
    headings: list[Cell] = field(default_factory=list)  # from the bottom up

    @property
    def name(self) -> str:
        name = " ".join(cell.text for cell in reversed(self.headings))
        return re.sub(r"(?<=[a-zäöüß]{2})- (?=[a-zäöüß])", "", name)

    @property
    def kind(self) -> str:
        kinds = Counter(cell.kind for cell in self.cells)
        return next((k for k, _ in kinds.most_common() if k != "blank"), "figure" if kinds else "text")

    def absorb(self, other: "Column") -> None:
        self.x0, self.x1 = min(self.x0, other.x0), max(self.x1, other.x1)
        self.cells += other.cells
        self.lines |= other.lines


@dataclass(frozen=True)
class _Span:
    x0: float
    x1: float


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
        entries = [
            x
            for x in entries
            if x.cells[0].kind == "date" or overlap(x.cells[0], days[0]) < 0 or len(x.cells) > 3
        ]
    lines = [*entries, *openers]
    _cut_at_headings(lines, header)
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
        _name(columns, header, runs[0])
    return _without_unnamed(columns, len(entries), bool(header))


def place(cell: Cell, columns: Sequence[Column]) -> Column | None:
    """None for what stands beside the table."""
    best = max(columns, key=lambda column: overlap(cell, column))
    if cell.kind == "text" and overlap(cell, best) > 0:
        first = next(column for column in columns if overlap(cell, column) > 0)
        return (
            first
            if cell.x0 < first.x0 + _ALIGNED and len(cell.words) > 1 and first.x1 - first.x0 > 60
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
            for part in _cut(cell, [is_cut(cell, at) for at in range(len(cell.words))])
        ]


def _cut(cell: Cell, before: Sequence[bool]) -> list[Cell]:
    edges = [0, *(at for at, cuts in enumerate(before) if at and cuts), len(cell.words)]
    return [Cell(cell.words[a:b]) for a, b in pairwise(edges)] if edges[2:] else [cell]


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
        ends_one = at == len(cell.words) - 1 and any(abs(word.x1 - x1) < _ALIGNED for _, x1 in later)
        return ends_one and Cell([word]).kind == "figure"

    return _cut(cell, [starts_a_column(at, word) for at, word in enumerate(cell.words)]) if later else [cell]


def _name(columns: list[Column], header: Sequence[Line], run: Run) -> None:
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


def _ruled_box(cell: Extent, y: float, line: Line) -> _Span | None:
    rules = [rule.at for rule in line.page.uprights if rule.start < y < rule.end]
    middle = (cell.x0 + cell.x1) / 2
    left, right = [x for x in rules if x < middle], [x for x in rules if x > middle]
    return _Span(max(left) + 1, min(right) - 1) if left and right and len(rules) > 2 else None


def _underlined(cell: Cell, line: Line, columns: Sequence[Column]) -> list[Column]:
    """The columns of a group whose heading has a rule of its own."""
    for rule in line.page.levels:
        span = _Span(rule.start, rule.end)
        if line.y < rule.at < line.y + line.size and [c for c in line.cells if overlap(c, span) > 0] == [
            cell
        ]:
            return [column for column in columns if overlap(column, span) > 0]
    return []


def _is_fused(cell: Cell, under: Sequence[Column]) -> bool:
    """Whether it is several headings, each flush with its column, and not one over a group."""
    return len(cell.words) > 1 and any(
        all(any(abs(edge(word) - edge(column)) < _ALIGNED for word in cell.words) for column in under)
        for edge in (attrgetter("x0"), attrgetter("x1"))
    )


def _shared_out(cell: Cell, under: Sequence[Column]) -> Iterator[tuple[Cell, Column]]:
    """Close headings run together, while a long one reaches over the ragged end of its own column."""
    homes = [max(under, key=lambda column: overlap(word, column)) for word in cell.words]
    cuts = [False]
    for (left, right), (last, word) in zip(pairwise(homes), pairwise(cell.words), strict=True):
        is_aligned = abs(word.x0 - right.x0) < _ALIGNED or abs(last.x1 - left.x1) < _ALIGNED
        cuts.append(left is not right and (is_aligned or "text" not in (left.kind, right.kind)))
    fullest = max(len(column.lines) for column in under)
    likely = under if any(cuts) else [column for column in under if 2 * len(column.lines) > fullest]
    for part in _cut(cell, cuts):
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
