"""A sheet as its file holds it, before any table is looked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from core.sheets._address import Area, column_index
from core.sheets._model import Note

# A row's number and its values from column A on. A blank is "".
Row = tuple[int, Sequence[Any]]
# The number formats down a column, each with the rows it covers.
FormatRuns = list[tuple[range, str]]

_ROW_OVERHEAD = 4  # an empty row costs as much as this many cells
STYLED_ROWS = 5000  # in longer sheets, bold and indentation aren't looked at
# A formula that only adds and subtracts cells of one column. The column's letters are its group.
COLUMN_SUM = (
    r"[-+(]*(?:ROUND\([-+(]*)?(?:SUM\(|SUBTOTAL\((?:10)?9,)?\$?([A-Z]+)\$?\d+"
    r"(?:[-+:,() ]+(?:SUM\()?\$?\1\$?\d+)+\)*(?:,\d\))?"
)


class Look(NamedTuple):
    bold: bool = False
    indent: int = 0


@dataclass(frozen=True)
class ColumnSum:
    """A formula that adds and subtracts other cells of its own column."""

    column: int
    spans: tuple[tuple[int, int, int], ...]  # first row, last row and sign
    skips_subtotals: bool
    formulas: frozenset[int]  # the columns of its row that hold any formula

    @classmethod
    def parse(cls, formula: str, formulas: frozenset[int]) -> "ColumnSum":
        """`formula` matches COLUMN_SUM."""
        spans, brackets, sign, letters = [], [1], 1, ""
        for mark, name, top, bottom in re.findall(
            r"([-()])|([A-Z]+)(\d+)(?::[A-Z]+(\d+))?", formula.replace("$", "")
        ):
            if name:
                first, last = sorted((int(top), int(bottom or top)))
                spans.append((first, last, sign * brackets[-1]))
                letters = name
            elif mark == "(":
                brackets.append(sign * brackets[-1])
            elif mark == ")" and brackets[1:]:
                brackets.pop()
            sign = -sign if mark == "-" else 1
        return cls(column_index(letters), tuple(spans), "SUBTOTAL" in formula, formulas)


@dataclass
class Facts:
    """What a file says about a sheet besides its values. Each format's reader fills in what it can."""

    name: str | None = None
    hidden: bool = False
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    merges: list[Area] = field(default_factory=list)
    # Error cells and formulas without a value, which calamine gives as blanks: (row, column) to text.
    faults: dict[tuple[int, int], str] = field(default_factory=dict)
    # For each column, the rows at which the number format of its numbers changes.
    formats: dict[int, list[tuple[int, str]]] = field(default_factory=dict)
    sums: dict[int, ColumnSum] = field(default_factory=dict)  # by row
    looks: dict[tuple[int, int], Look] = field(default_factory=dict)  # bold or indented cells
    dates_1904: bool = False
    delimiter: str = ""
    records: bool = False  # written by a program: the first row is the header, decimals have points
    leads: bool = False  # holds the main table, whatever its size
    notes: list[Note] = field(default_factory=list)
    area_notes: list[tuple[Area, Note]] = field(default_factory=list)  # for any table that meets the area

    def see_format(self, row: int, column: int, number_format: str) -> None:
        runs = self.formats.setdefault(column, [])
        if not runs or runs[-1][1] != number_format:
            runs.append((row, number_format))

    def formats_in(self, column: int, rows: range) -> FormatRuns:
        runs = self.formats.get(column, [])
        ends = [*(start for start, _ in runs[1:]), rows.stop]
        spans = [
            (range(max(start, rows.start), min(end, rows.stop)), number_format)
            for (start, number_format), end in zip(runs, ends, strict=False)
        ]
        return [(span, number_format) for span, number_format in spans if span]


def is_sparse(rows: int, columns: int, filled: int) -> bool:
    """Whether calamine, which holds a sheet as a full rectangle, would spend its memory on blanks."""
    return rows * (columns + _ROW_OVERHEAD) > max(4_000_000, 10 * filled)
