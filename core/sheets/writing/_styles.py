"""The look of generated workbooks: cell formats, number formats and column widths."""

import math
from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from unicodedata import east_asian_width

from core.sheets.writing._sheet import Field, Figure

INK = "#1B3A5C"
MUTED = "#5F6B78"
RULE = "#D9DEE4"
NARROWEST, WIDEST = 9, 60
_FILTER_BUTTON = 3
_LONGEST_HEADER_LINE = 28
_MOST_DECIMALS = 6
_FILLS = {
    "changed": "#FFF2B3",
    "added": "#D5F0DA",
    "removed": "#F9D7D5",
    "warning": "#FDE0C2",
    "subtotal": "#EEF2F6",
}
_TIME_FORMATS = ((datetime, "yyyy-mm-dd hh:mm:ss"), (date, "yyyy-mm-dd"), (time, "hh:mm:ss"))
_LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 16, "font_color": INK, "valign": "vcenter"},
    "heading": {"bold": True, "font_size": 12, "font_color": INK},
    "note": {"font_color": MUTED},
    "header": {"bold": True, "font_color": "white", "bg_color": INK, "text_wrap": True, "valign": "vcenter"},
    "total": {"bold": True, "top": 1, "bg_color": "#EEF2F6"},
    "plain": {},
    "ruled": {"bottom": 1, "bottom_color": RULE, "valign": "top"},
}


class Styles:
    """Makes each of a workbook's formats once."""

    def __init__(self, book: Any) -> None:
        self._book = book
        self._made: dict[tuple[Any, ...], Any] = {}

    def get(self, look: str, number_format: str = "", highlight: str = "", **more: Any) -> Any:
        key = (look, number_format, highlight, *more.items())
        if key not in self._made:
            fill = {"bg_color": _FILLS[highlight], "bold": highlight == "subtotal"} if highlight else {}
            digits = {"num_format": number_format} if number_format else {}
            self._made[key] = self._book.add_format(_LOOKS[look] | fill | digits | more)
        return self._made[key]


def number_format(field: Field, sample: Sequence[Any]) -> str:
    """The field's own format, or one that shows these values in full."""
    if field.number_format:
        return field.number_format
    values = [value for value in sample if value is not None]
    for kind, pattern in _TIME_FORMATS:
        if field.type == kind.__name__ or (values and all(isinstance(value, kind) for value in values)):
            return pattern
    numbers = [value for value in values if type(value) in (int, float, Decimal)]
    if field.type == "text" and not numbers:
        return ""
    if field.type == "boolean":
        return ""
    if field.type == "integer" or (numbers and all(type(value) is int for value in numbers)):
        # Years and identifiers must not get a thousands separator.
        return "#,##0" if field.total else "0"
    places = max(
        (len(f"{value:.{_MOST_DECIMALS}f}".rstrip("0").partition(".")[2]) for value in numbers), default=2
    )
    if any(0 < abs(float(value)) < 10**-4 for value in numbers):
        return "General"
    if places == _MOST_DECIMALS:  # the result of a division
        places = 2 if any(abs(float(value)) >= 100 for value in numbers) else 4
    return "#,##0." + "0" * max(2, places)


def format_of_value(value: Any, column_format: str) -> str:
    """A date in a column of other things still has to show as a date."""
    if isinstance(value, Figure):
        return value.number_format or number_format(Field(""), [value.value])
    if isinstance(value, date | time) and not set(column_format.lower()) & set("ymdh"):
        return number_format(Field(""), [value])
    return column_format


def text_width(text: str) -> float:
    if "\n" in text:
        return max(map(text_width, text.split("\n")))
    if text.isascii():
        return len(text) * (1.25 if text.isupper() else 1.05)
    return sum(2.1 if east_asian_width(character) in "WF" else 1.05 for character in text)


def line_count(text: str, width: float) -> int:
    """Lines break between words, so they are seldom full."""
    widths = map(text_width, text.split("\n"))
    return sum(1 if needed <= width else math.ceil(needed / (0.9 * width - 2)) for needed in widths)


def column_width(field: Field, sample: Sequence[Any], pattern: str) -> float:
    header = min(text_width(field.name) + _FILTER_BUTTON, _LONGEST_HEADER_LINE)
    widest = max((_value_width(value, pattern) for value in sample if value is not None), default=0)
    return min(max(NARROWEST, header + 1, widest + 2), WIDEST)


def _value_width(value: Any, pattern: str) -> float:
    if isinstance(value, Figure):
        return _value_width(value.value, format_of_value(value, pattern))
    if isinstance(value, date | time):
        shown = format_of_value(value, pattern).split(";")[0].rpartition("]")[2].replace("\\", "")
        return max(len(shown) + 5 * (shown.count("mmmm") + shown.count("dddd")), len(str(value)[:19])) + 1
    if type(value) in (int, float, Decimal):
        first = pattern.split(";")[0]
        places = first.partition(".")[2].count("0") if "0" in first else _MOST_DECIMALS
        # Room for a sign or brackets, and for a currency or unit.
        extras = 1 + min(6, sum(character not in '#0,."\\' for character in first))
        return len(f"{value:,.{places}f}") + extras
    return text_width(str(value))
