"""One sheet as the audit's rules see it: lines of cells, running down or across."""

from typing import Literal, NamedTuple

from core.sheets.editing.formulas._graph import Graph
from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import Box
from core.sheets.editing.package._styles import format_kind

AGGREGATES = frozenset({"SUM", "SUBTOTAL", "AVERAGE", "MIN", "MAX", "MEDIAN", "COUNT", "COUNTA"})

At = tuple[int, int]
Content = Literal["formula", "number", "date", "text", "empty"]


class Direction(NamedTuple):
    rows: int
    columns: int

    def step(self, at: At, count: int = 1) -> At:
        return at[0] + self.rows * count, at[1] + self.columns * count

    @property
    def crosswise(self) -> "Direction":
        return Direction(self.columns, self.rows)

    def shares_line(self, box: Box, at: At) -> bool:
        """Whether `box` lies wholly in the column, or the row, of this cell."""
        return box.left == box.right == at[1] if self.rows else box.top == box.bottom == at[0]


DOWN, ACROSS = Direction(1, 0), Direction(0, 1)


class Survey:
    def __init__(self, book: Book, graph: Graph, name: str) -> None:
        self.book = book
        self.sheet = book.sheet(name)
        self._graph = graph
        self._numbers = {(row, column): n for (sheet, row, column), n in graph.at.items() if sheet == name}
        self.formulas = {at: graph.formulas[number] for at, number in self._numbers.items()}

    def shape(self, at: At) -> str:
        formula = self.formulas.get(at)
        return formula.template.shape if formula else ""

    def content(self, at: At) -> Content:
        if at in self.formulas:
            return "formula"
        cell = self.sheet.get(*at)
        if cell.value is None:
            return "empty"
        if cell.type != "n":
            return "text"
        return "date" if format_kind(self.book.styles.number_format(cell.style)) == "date" else "number"

    def reads(self, at: At) -> list[Box]:
        """The parts of this sheet that the cell's formula reads."""
        reads = self._graph.reads[self._numbers[at]] if at in self._numbers else []
        return [read.place.box for read in reads if read.place.sheet == self.sheet.name]

    def reads_own_line(self, at: At, direction: Direction) -> bool:
        return any(direction.shares_line(box, at) for box in self.reads(at))

    def is_copied(self, at: At, direction: Direction) -> bool:
        """Whether a neighbour in this direction has the same formula."""
        return any(self.shape(direction.step(at, count)) == self.shape(at) != "" for count in (-1, 1))
