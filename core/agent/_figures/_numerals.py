"""What a run of digits and separators can mean."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from core.sheets.language import decimal_marks

_LOOKALIKES = str.maketrans("٫٬٪．％＋－−‑’\u00a0\u202f\u2009", ".,%.%+---'   ")
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")
_WIDE_COMMA = re.compile("(?<=[０-９])，(?=[０-９]{3})")

NUMERAL = r"(?:[1-9]\d{0,2}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.)%])\.\d+)"


@dataclass(frozen=True)
class Reading:
    value: float
    step: float
    """What one unit of the last written digit is worth."""

    def times(self, factor: float) -> "Reading":
        return Reading(self.value * factor, self.step * factor)


def normalise(text: str) -> str:
    """ASCII digits and separators, with every character still in its place."""
    text = _WIDE_COMMA.sub(",", text)
    return _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text.translate(_LOOKALIKES))


def read(numeral: str, decimal_mark: str = "") -> list[Reading]:
    """`1.234` has two readings, unless the text around it has shown which mark is the decimal one."""
    readings = _by_mark(numeral)
    if len(set(readings.values())) < 2:
        return list(set(readings.values()))
    if decimal_mark:
        return [readings[decimal_mark]]
    # Nobody pads 5 to "5,000" or 12.5 to "12,500"; reading them so would let a small count vouch for them.
    if numeral.endswith("00" if "." in numeral else "0"):
        return [max(readings.values(), key=lambda reading: reading.value)]
    return list(readings.values())


def decimal_mark_of(numerals: Iterable[str]) -> str:
    """The mark on which all the unambiguous numerals agree, if there is one."""
    marks = {mark for numeral in numerals if len(readings := _by_mark(numeral)) == 1 for mark in readings}
    return marks.pop() if len(marks) == 1 else ""


def _by_mark(numeral: str) -> dict[str, Reading]:
    readings = {}
    for mark in decimal_marks(numeral):
        whole, _, fraction = numeral.partition(mark)
        digits = re.sub(r"\D", "", whole)
        readings[mark] = Reading(float(f"0{digits}.{fraction}"), 10.0 ** -len(fraction))
    return readings
