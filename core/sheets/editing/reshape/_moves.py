"""Where an edit takes each cell of one sheet: lines inserted or deleted, or in a new order."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from core.sheets.editing.package._box import WHOLE_SHEET, Box

Axis = Literal["rows", "columns"]


class TornError(Exception):
    """The cells of a range go different ways, so no range stands for them afterwards."""


@dataclass(frozen=True)
class Shift:
    sheet: str
    axis: Axis
    lines: tuple[int, ...]
    """The deleted rows or columns in order, or the one before which lines are inserted."""
    inserted: int = 0
    within: Box = WHOLE_SHEET
    """Rows may close up inside one table, so that what lies beside it stays."""

    def ends(self, box: Box) -> tuple[int, int]:
        return (box.top, box.bottom) if self.axis == "rows" else (box.left, box.right)

    def span(self, first: int, last: int) -> tuple[int, int] | None:
        """None if nothing is left of these lines. A range that reaches the sheet's edge goes on doing so."""
        (start, edge), limit = self.ends(WHOLE_SHEET), self.ends(self.within)[1]
        if (first, last) == (start, edge):
            return first, last
        if self.inserted:
            first += self.inserted * (first >= self.lines[0])
            last = min(last + self.inserted * (last >= self.lines[0]), edge)
        else:
            reaches_edge = first < last == edge
            first -= bisect_left(self.lines, first) if first <= limit else 0
            last -= bisect_right(self.lines, last) if last <= limit and not reaches_edge else 0
        return (first, last) if first <= last else None

    def line(self, line: int) -> int | None:
        edge = self.within.bottom if self.axis == "rows" else self.within.right
        if self.inserted:
            line += self.inserted * (line >= self.lines[0])
            return line if line <= edge else None
        earlier = bisect_right(self.lines, line) if line <= edge else 0
        return None if earlier and self.lines[earlier - 1] == line else line - earlier

    def nearest(self, line: int) -> int:
        """A line's new place, or that of the next one if it is deleted."""
        new = self.line(line)
        return (line if self.inserted else line - bisect_left(self.lines, line)) if new is None else new

    def box(self, box: Box) -> Box | None:
        if box.right < self.within.left or box.left > self.within.right:
            return box
        span = self.span(*self.ends(box))
        if span == self.ends(box):
            return box
        if box.left < self.within.left or box.right > self.within.right:
            raise TornError
        if span is None:
            return None
        if self.axis == "rows":
            return Box(span[0], box.left, span[1], box.right)
        return Box(box.top, span[0], box.bottom, span[1])

    def pieces(self, box: Box) -> list[Box]:
        """The cells of an area afterwards, in as many boxes as that takes."""
        try:
            return [moved] if (moved := self.box(box)) else []
        except TornError:
            middle, sides = _split_columns(box, self.within)
            return sorted([*self.pieces(middle), *sides], key=lambda piece: piece.left)

    def disturbs(self, box: Box) -> bool:
        """Whether lines come or go inside it."""
        first, last = self.ends(box)
        if self.inserted:
            return first < self.lines[0] <= last
        return box.meets(self.within) and bisect_right(self.lines, last) > bisect_left(self.lines, first)

    def origin(self, row: int, column: int) -> tuple[int, int]:
        """Where a cell was before. For an inserted one it is the sheet's last cell, which was empty."""
        if not self.within.holds(row, column):
            return row, column
        line = row if self.axis == "rows" else column
        if self.inserted:
            if 0 <= line - self.lines[0] < self.inserted:
                return WHOLE_SHEET.bottom, WHOLE_SHEET.right
            line -= self.inserted * (line >= self.lines[0] + self.inserted)
        else:
            line += bisect_right(self._gaps, line)
        return (line, column) if self.axis == "rows" else (row, line)

    @cached_property
    def _gaps(self) -> list[int]:
        return [line - earlier for earlier, line in enumerate(self.lines)]


@dataclass(frozen=True)
class Transfer(Shift):
    """The one column in `lines` goes to another place, and those between make room."""

    to: int = 0

    def line(self, line: int) -> int:
        return _transferred(line, self.lines[0], self.to)

    def origin(self, row: int, column: int) -> tuple[int, int]:
        return row, _transferred(column, self.to, self.lines[0])

    def pieces(self, box: Box) -> list[Box]:
        low, high = sorted((self.lines[0], self.to))
        if box.right < low or box.left > high or (box.left <= low and box.right >= high):
            return [box]
        columns = map(self.line, range(box.left, box.right + 1))
        return [box._replace(left=left, right=right) for left, right in runs(columns)]

    def box(self, box: Box) -> Box:
        new, *others = self.pieces(box)
        if others:
            raise TornError
        return new

    def span(self, first: int, last: int) -> tuple[int, int]:
        pieces = self.pieces(Box(1, first, 1, last))
        return pieces[0].left, pieces[-1].right

    def disturbs(self, box: Box) -> bool:
        """Whether its columns are parted, or come in another order."""
        source, step = self.lines[0], 1 if self.to > self.lines[0] else -1
        passes_one = box.left <= source <= box.right and box.left <= source + step <= box.right
        return passes_one or len(self.pieces(box)) > 1


def _transferred(column: int, source: int, to: int) -> int:
    if column == source:
        return to
    return column - (source < column <= to) + (to <= column < source)


@dataclass(frozen=True)
class Reorder:
    sheet: str
    within: Box
    new_rows: Mapping[int, int]
    """For each row that moves."""
    staying: frozenset[int] = frozenset()
    """Columns such as a running balance, whose formulas belong to their place and not to a record."""

    def line(self, row: int) -> int:
        return self.new_rows.get(row, row)

    def box(self, box: Box) -> Box:
        if not self._parts(box):
            return box
        if box.height > 1 or not self.within.covers(box):
            raise TornError
        return box._replace(top=self.line(box.top), bottom=self.line(box.top))

    def pieces(self, box: Box) -> list[Box]:
        if not self._parts(box):
            return [box]
        middle, sides = _split_columns(box, self.within)
        top, bottom = max(box.top, self.within.top), min(box.bottom, self.within.bottom)
        spans = [(box.top, top - 1), *runs(map(self.line, range(top, bottom + 1))), (bottom + 1, box.bottom)]
        return sorted([*sides, *(middle._replace(top=a, bottom=b) for a, b in spans if a <= b)])

    def disturbs(self, box: Box) -> bool:
        return box.height > 1 and box.meets(self.within)

    def origin(self, row: int, column: int) -> tuple[int, int]:
        moved = self.within.holds(row, column) and column not in self.staying
        return (self._old_rows.get(row, row) if moved else row), column

    def _parts(self, box: Box) -> bool:
        """Whether some of its cells leave its rows."""
        within = self.within
        if not box.meets(within) or (box.top <= within.top and box.bottom >= within.bottom):
            return False
        if box.width <= len(self.staying) and self.staying.issuperset(range(box.left, box.right + 1)):
            return False
        rows = range(max(box.top, within.top), min(box.bottom, within.bottom) + 1)
        return any(not box.top <= self.line(row) <= box.bottom for row in rows)

    @cached_property
    def _old_rows(self) -> dict[int, int]:
        return {new: old for old, new in self.new_rows.items()}


Move = Shift | Reorder


def moved_cell(move: Move, row: int, column: int) -> tuple[int, int] | None:
    if not move.within.holds(row, column) or (isinstance(move, Reorder) and column in move.staying):
        return row, column
    by_rows = isinstance(move, Reorder) or move.axis == "rows"
    line = move.line(row if by_rows else column)
    return None if line is None else (line, column) if by_rows else (row, line)


def runs(lines: Iterable[int]) -> Iterator[tuple[int, int]]:
    """The first and last of each stretch of consecutive numbers."""
    ordered = sorted(set(lines))
    start = 0
    for position, line in enumerate(ordered, 1):
        if position == len(ordered) or ordered[position] > line + 1:
            yield ordered[start], line
            start = position


def _split_columns(box: Box, band: Box) -> tuple[Box, list[Box]]:
    middle = box._replace(left=max(box.left, band.left), right=min(box.right, band.right))
    sides = (box._replace(right=band.left - 1), box._replace(left=band.right + 1))
    return middle, [side for side in sides if side.left <= side.right]
