"""Rectangles of cells. Rows count from 1 and columns from 0."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, Self

from core.errors import UserError
from core.sheets import column_index, column_letter

LAST_ROW = 1_048_576
LAST_COLUMN = 16_383
_RANGE = re.compile(r"([A-Z]{1,3})?([0-9]{1,7})?(?::([A-Z]{1,3})?([0-9]{1,7})?)?")
_LIKE_A_CELL = re.compile(r"[A-Z]{1,3}[0-9]+|R[0-9]*(?:C[0-9]*)?|[RC][0-9].*|C|TRUE|FALSE", re.IGNORECASE)

letter_of = cache(column_letter)
index_of = cache(column_index)


def address(row: int, column: int) -> str:
    return f"{letter_of(column)}{row}"


def qualified(sheet: str, cells: object) -> str:
    """As a formula would write it, such as 'Q1 plan'!B2."""
    if sheet and (not re.fullmatch(r"[^\W\d]\w*", sheet) or _LIKE_A_CELL.fullmatch(sheet)):
        sheet = "'" + sheet.replace("'", "''") + "'"
    return f"{sheet}!{cells}" if sheet else str(cells)


class Box(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def at(cls, row: int, column: int) -> Self:
        return cls(row, column, row, column)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads B2, B2:D9, B:D and 2:9."""
        match = _RANGE.fullmatch(re.sub(r"[$\s]", "", text).upper())
        left, top, right, bottom = match.groups() if match else (None,) * 4
        if left and top and ":" not in text:
            right, bottom = left, top
        if not (left or top) or bool(left) != bool(right) or bool(top) != bool(bottom):
            raise UserError(f"“{text}” is not a cell or a range. Write one like B2 or B2:B10.")
        rows = sorted((int(top or 1), int(bottom or LAST_ROW)))
        columns = sorted((index_of(left or "A"), index_of(right or "XFD")))
        if rows[0] < 1 or rows[1] > LAST_ROW or columns[1] > LAST_COLUMN:
            raise UserError(f"{text} is outside a sheet, which runs from A1 to XFD1048576.")
        return cls(rows[0], columns[0], rows[1], columns[1])

    def __str__(self) -> str:
        first = address(self.top, self.left)
        return first if self.size == 1 else f"{first}:{address(self.bottom, self.right)}"

    @property
    def height(self) -> int:
        return self.bottom - self.top + 1

    @property
    def width(self) -> int:
        return self.right - self.left + 1

    @property
    def size(self) -> int:
        return self.height * self.width

    def holds(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def covers(self, other: "Box") -> bool:
        return self.holds(other.top, other.left) and self.holds(other.bottom, other.right)

    def meets(self, other: "Box") -> bool:
        rows_meet = self.top <= other.bottom and other.top <= self.bottom
        return rows_meet and self.left <= other.right and other.left <= self.right

    def around(self, other: "Box") -> "Box":
        """The smallest box that covers both."""
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def within(self, used: "Box") -> "Box":
        """Whole columns and whole rows cut down to the part of the sheet that is used."""
        bottom = used.bottom if self.height == LAST_ROW else self.bottom
        return self._replace(bottom=bottom, right=used.right if self.width > LAST_COLUMN else self.right)

    def cells(self) -> Iterator[tuple[int, int]]:
        for row in range(self.top, self.bottom + 1):
            for column in range(self.left, self.right + 1):
                yield row, column


WHOLE_SHEET = Box(1, 0, LAST_ROW, LAST_COLUMN)


class Place(NamedTuple):
    sheet: str
    box: Box

    def __str__(self) -> str:
        return qualified(self.sheet, self.box)

    def meets(self, other: "Place") -> bool:
        return self.sheet == other.sheet and self.box.meets(other.box)
