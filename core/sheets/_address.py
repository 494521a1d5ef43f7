"""A1 addresses. Columns count from 0, and rows from 1 as they do on screen."""

import re
from dataclasses import dataclass

LAST_ROW = 2**31 - 1
_AREA = re.compile(r"([A-Z]{1,3})([1-9]\d{0,8})?:([A-Z]{1,3})([1-9]\d{0,8})?")


@dataclass(frozen=True)
class Area:
    """A rectangle of cells, edges included."""

    top: int
    left: int
    bottom: int
    right: int

    def meets(self, other: "Area") -> bool:
        rows_meet = self.top <= other.bottom and other.top <= self.bottom
        return rows_meet and self.left <= other.right and other.left <= self.right

    def __str__(self) -> str:
        return f"{cell_address(self.top, self.left)}:{cell_address(self.bottom, self.right)}"


def column_letter(index: int) -> str:
    """0 is A, 26 is AA."""
    before, last = divmod(index, 26)
    return (column_letter(before - 1) if before else "") + chr(ord("A") + last)


def column_index(letters: str) -> int:
    """A is 0, AA is 26."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def cell_address(row: int, column: int) -> str:
    return f"{column_letter(column)}{row}"


def parse_area(text: str) -> Area | None:
    """Reads B3:F20, B3:F or B:F."""
    match = _AREA.fullmatch(re.sub(r"[$\s]", "", text).upper())
    if not match:
        return None
    left, right = sorted((column_index(match[1]), column_index(match[3])))
    top, bottom = sorted((int(match[2] or 1), int(match[4] or LAST_ROW)))
    return Area(top, left, bottom, right)
