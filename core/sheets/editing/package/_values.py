"""Values between Python, a workbook's serial numbers, and text for people."""

import math
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from core.errors import UserError
from core.sheets.editing._types import Value
from core.sheets.editing.package._styles import FormatKind, format_kind

_SECONDS_A_DAY = 86_400
_EPOCHS = {False: datetime(1899, 12, 30), True: datetime(1904, 1, 1)}
# The 1900 system counts a 29 February 1900, so serials before this one are a day out.
_FIRST_OF_MARCH_1900 = 61
_LAST_SERIAL = 2_957_003
_LONGEST_SHOWN = 80


def to_serial(value: date | time, date1904: bool) -> float:
    if isinstance(value, time):
        return (value.hour * 3600 + value.minute * 60 + value.second) / _SECONDS_A_DAY
    moment = value.replace(tzinfo=None) if isinstance(value, datetime) else datetime.combine(value, time())
    if moment.year < (first_year := 1904 if date1904 else 1900):
        raise UserError(f"This workbook can't hold a date before {first_year}. Put it in quotes, as text.")
    serial = (moment - _EPOCHS[date1904]) / timedelta(days=1)
    return serial - 1 if serial < _FIRST_OF_MARCH_1900 and not date1904 else serial


def iso_to_serial(text: str, date1904: bool) -> float:
    return to_serial(datetime.fromisoformat(text) if "-" in text[:5] else time.fromisoformat(text), date1904)


def from_serial(number: float, kind: FormatKind, date1904: bool) -> Value:
    if kind == "time" and 0 <= number < 1:
        return (datetime.min + timedelta(seconds=round(number * _SECONDS_A_DAY))).time()
    if kind == "date" and 0 <= number <= _LAST_SERIAL:
        days = number + 1 if number < _FIRST_OF_MARCH_1900 and not date1904 else number
        moment = _EPOCHS[date1904] + timedelta(seconds=round(days * _SECONDS_A_DAY))
        return moment if moment.time() != time() else moment.date()
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def number_text(number: int | float | Decimal) -> str:
    try:
        if math.isfinite(number):
            return repr(number).removesuffix(".0") if isinstance(number, float) else str(number)
    except OverflowError:
        pass
    raise UserError(f"{str(number)[:20]} is not a number that a cell can hold.")


def natural_format(value: Value) -> str:
    """The format without which a value would not be recognised."""
    if isinstance(value, datetime):
        return "yyyy-mm-dd hh:mm"
    return "yyyy-mm-dd" if isinstance(value, date) else "hh:mm:ss" if isinstance(value, time) else ""


def show(value: Value, number_format: str = "") -> str:
    if value is None:
        return "(empty)"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float | Decimal):
        if format_kind(number_format) == "percent":
            return f"{float(value) * 100:,.6g}%"
        grouping = "," if "," in number_format else ""
        digits = 15 if isinstance(value, int) or abs(float(value)) >= 1e9 else 12
        return f"{float(value):{grouping}.{digits}g}"
    text = " ".join(str(value).split()) or '""'
    return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 1] + "…"
