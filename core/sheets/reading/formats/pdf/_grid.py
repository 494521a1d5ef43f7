"""A table's text, by row and column."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from core.sheets.reading.formats.pdf._lines import Line, kind_of_text
from core.sheets.reading.formats.pdf._years import day_and_month


@dataclass(eq=False)
class Row:
    cells: dict[int, str]
    line: Line
    """The one that has its figures."""
    role: Literal["entry", "section", "summary"] = "entry"
    day: str = ""
    """A date that opens one of its wrapped lines."""
    in_foot: bool = False
    """It is the sum of all the entries, or comes after that."""

    @property
    def page(self) -> int:
        return self.line.page.number


@dataclass
class Grid:
    names: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    """Of each column: money, figure, date or text."""
    listed: set[int] = field(default_factory=set)
    doubled: dict[int, int] = field(default_factory=dict)
    """The columns in which a row has a second amount, each with the first page where one does."""

    def of_kind(self, *kinds: str) -> list[int]:
        return [at for at, kind in enumerate(self.kinds) if kind in kinds]

    @property
    def entries(self) -> list[Row]:
        return [row for row in self.rows if row.role == "entry"]


def is_dated(row: Row, columns: Sequence[int]) -> bool:
    texts = [row.cells[at] for at in columns if at in row.cells]
    return any(kind_of_text(text) == "date" or day_and_month(text) for text in texts)
