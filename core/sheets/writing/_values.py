"""Turns Python's values into the three things that a cell can hold: text, a number or a truth value."""

import math
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

Stored = str | float | int | bool | None

LONGEST_TEXT = 32_767
# Excel keeps 15 digits, so a longer whole number survives only as text.
LARGEST_WHOLE = 10**15 - 1
_CUT = "… [cut at Excel's limit for a cell]"
_DAY = timedelta(days=1)
_DAY_ZERO = datetime(1899, 12, 30)
# Programs disagree on earlier days, as Excel counts a 29 February 1900.
_FIRST_SERIAL = 61


def stored(value: Any) -> Stored:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return value if abs(value) <= LARGEST_WHOLE else str(value)
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, date):
        return _serial(value)
    if isinstance(value, time):
        return (datetime.combine(_DAY_ZERO, value, None) - _DAY_ZERO) / _DAY
    text = str(value)
    if not text.isascii():
        text = text.encode(errors="replace").decode()
    return cut(text, LONGEST_TEXT - len(_CUT)) + _CUT if is_too_long(text) else text


def is_too_long(text: str) -> bool:
    return len(text) * 2 > LONGEST_TEXT and len(text.encode("utf-16-le", "replace")) > 2 * LONGEST_TEXT


def cut(text: str, length: int) -> str:
    """Excel counts in UTF-16 units."""
    return text.encode("utf-16-le")[: 2 * length].decode("utf-16-le", "ignore")


def _serial(value: date) -> float | str:
    if isinstance(value, datetime):
        days = (value.replace(tzinfo=None) - _DAY_ZERO) / _DAY
    else:
        days = value.toordinal() - _DAY_ZERO.toordinal()
    return days if days >= _FIRST_SERIAL else str(value)
