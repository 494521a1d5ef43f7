"""One column of a table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from core.sheets.reading.formats.pdf._lines import Cell

ALIGNED = 2.5


@dataclass(eq=False)
class Column:
    x0: float
    x1: float
    cells: list[Cell] = field(default_factory=list)
    lines: set[int] = field(default_factory=set)
    headings: list[Cell] = field(default_factory=list)  # from the bottom up
    is_listed: bool = False  # it has a heading of its own, and so is kept even if it is empty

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
class Span:
    x0: float
    x1: float


def cut(cell: Cell, before: Sequence[bool]) -> list[Cell]:
    edges = [0, *(at for at, cuts in enumerate(before) if at and cuts), len(cell.words)]
    return [Cell(cell.words[a:b]) for a, b in pairwise(edges)] if edges[2:] else [cell]
