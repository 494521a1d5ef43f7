"""One table's lines, before its columns have types."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from core.sheets.language import spell_number
from core.sheets.reading.cells._lines import Cell, Line, cell_text, kind_of
from core.sheets.reading.cells._words import BALANCE, TOTAL_WORD

_NUMBERED_TITLE = re.compile(r"Tab(le|elle|leau|la)\b")


@dataclass
class Block:
    """On a long sheet, rows between the lines of `body` are data too."""

    span: range  # the columns it may use
    above: list[Line]
    header: list[Line]
    body: list[Line] = field(default_factory=list)
    sections: list[Line] = field(default_factory=list)
    repeats: list[Line] = field(default_factory=list)  # page headers
    unused: list[Line] = field(default_factory=list)  # a template's rows, with only their formulas' zeros
    details: list[Line] = field(default_factory=list)  # the items of its entries, under their own header
    below: list[Line] = field(default_factory=list)
    dropped: set[int] = field(default_factory=set)  # columns that repeat its labels

    @property
    def title(self) -> str:
        texts = [cell_text(line.first).lstrip("# ") for line in self.above if len(line.cells) == 1]
        return next(filter(_NUMBERED_TITLE.match, texts), texts[0] if texts else "")

    @property
    def is_numbered(self) -> bool:
        return bool(_NUMBERED_TITLE.match(self.title))

    @property
    def spare_end(self) -> range:
        """From its last row to the last that isn't filled in."""
        return range(self.body[-1].number, max((line.number for line in self.unused), default=0))

    @property
    def entries(self) -> list[Line]:
        """The rows that aren't totals or balances by their labels."""
        return [line for line in self.body if not is_summary(line)]


def is_summary(line: Line) -> bool:
    labels = [cell for cell in line.cells.values() if isinstance(cell, str)][:2]
    return any(TOTAL_WORD.search(label) or BALANCE.fullmatch(label) for label in labels)


@lru_cache(maxsize=4096)
def figure_of(cell: Cell | None) -> float | None:
    """Near enough to lay a table out by: where a text could be either, its point is the decimal mark."""
    if isinstance(cell, str) and (spelling := spell_number(cell)):
        return float(spelling.value("."))
    return cell if isinstance(cell, float) else None


def same_words(line: Line, header: Line) -> bool:
    """A header may have its group's total at its end, which differs each time."""
    if line.cells.keys() != header.cells.keys():
        return False
    if cell_text(line.first).lower() != cell_text(header.first).lower():  # which spares nearly every row
        return False
    ours, theirs = ([cell_text(cell).lower() for cell in each.cells.values()] for each in (line, header))
    totalled = len(ours) > 3 and kind_of(ours[-1]) == kind_of(theirs[-1]) in ("number", "clock")
    return ours == theirs or (totalled and ours[:-1] == theirs[:-1] and kind_of(ours[-2]) == "text")
