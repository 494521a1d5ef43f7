"""What a person means by the text that they type into a cell."""

import contextlib
import re
from datetime import date, datetime, time
from decimal import Decimal
from typing import NamedTuple

from core.errors import UserError
from core.sheets._years import full_year
from core.sheets.editing._types import Typed, Value

_AMOUNT = re.compile(
    r"(?P<open>\()?(?P<sign>[-−+])?(?P<before>[$€£¥₹])?\s?(?P<inner_sign>[-−])?"
    r"(?P<digits>[0-9][0-9.,'’\s]*?|[.,][0-9]+)(?P<exponent>[eE][-+][0-9]{1,2})?\s?(?P<after>[%$€£¥₹])?(?(open)\))"
)
_DATE = re.compile(r"([0-9]{1,4})([-/.])([0-9]{1,2})\2([0-9]{1,4})(?:[ T]([0-9]{1,2}:[0-9:]+))?")
_TIME = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?")
_WORDED_DATES = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_EXCEL_DIGITS = 15


class Meaning(NamedTuple):
    value: Value
    number_format: str = ""
    """For a cell that has none."""
    doubt: str = ""
    """What was assumed, for the reply."""


def interpret(typed: Typed) -> Meaning:
    text = typed.text.strip()
    if text.upper() in ("TRUE", "FALSE"):
        return Meaning(text.upper() == "TRUE")
    return _moment(text, typed.dates) or _number(text, typed.decimal) or Meaning(text or None)


def _number(text: str, decimal: str) -> Meaning | None:
    amount = _AMOUNT.fullmatch(text)
    if not amount:
        return None
    written = amount["digits"]
    mark = _decimal_mark(written, decimal)
    whole, _, fraction = written.partition(mark)
    if not re.fullmatch(r"[0-9]*|[0-9]{1,3}(?:\D[0-9]{2,3})*\D[0-9]{3}", whole) or re.search(r"\D", fraction):
        return None
    digits = re.sub(r"\D", "", whole)
    # Codes: Excel would drop the zeros of 007, the plus of a phone number and the end of a card number.
    phone = amount["sign"] == "+" and len(digits) > 7 and not re.search("[.,]", written)
    if (len(digits) > 1 and digits[0] == "0") or len(digits) > _EXCEL_DIGITS or phone:
        return None
    negative = amount["open"] or amount["inner_sign"] or amount["sign"] in ("-", "−")
    value = Decimal(f"{'-' * bool(negative)}{digits or 0}.{fraction}{amount['exponent'] or ''}")
    places = "." + "0" * len(fraction) if fraction else ""
    doubt = ""
    if not decimal and re.fullmatch(r"[1-9][0-9]{0,2}[.,][0-9]{3}", written):
        reading = "with three decimals" if fraction else "in thousands"
        doubt = (
            f"I read {written} as a number {reading}. If that is wrong, put decimal=comma before the cell."
        )
    if amount["after"] == "%":
        return Meaning(value.scaleb(-2), f"0{places}%", doubt)
    before, after = (f'"{amount[side]}"' if amount[side] else "" for side in ("before", "after"))
    grouped = before or after or digits != whole
    return Meaning(value, f"{before}#,##0{places}{after}" if grouped else "", doubt)


def _decimal_mark(written: str, decimal: str) -> str:
    if decimal:
        return "," if decimal in ("comma", ",") else "."
    if "," in written and "." in written:
        return max(",.", key=written.rfind)
    lone_comma = written.count(",") == 1 and not re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", written)
    return "," if lone_comma or written.count(".") > 1 else "."


def _moment(text: str, order: str) -> Meaning | None:
    if clock := _TIME.fullmatch(text):
        return Meaning(
            time(int(clock[1]), int(clock[2]), int(clock[3] or 0)), "h:mm:ss" if clock[3] else "h:mm"
        )
    if found := _DATE.fullmatch(text):
        day = _day(text, found[1], found[3], found[4], order or ("dmy" if found[2] == "." else ""))
        at = _moment(found[5], order) if found[5] else None
        if day and at and isinstance(at.value, time):
            return Meaning(datetime.combine(day, at.value))
        return Meaning(day) if day and not found[5] else None
    for pattern in _WORDED_DATES if text[-4:].isdigit() and len(text) > 9 else ():
        with contextlib.suppress(ValueError):
            return Meaning(datetime.strptime(re.sub(r"[-,\s]+", " ", text), pattern).date())
    return None


def _day(text: str, first: str, second: str, third: str, order: str) -> date | None:
    if len(first) == 4 and len(third) <= 2:
        readings = {"ymd": (first, second, third)}
    elif len(first) <= 2 and (len(third) == 4 or (len(third) == 2 and "/" in text)):
        readings = {"dmy": (third, second, first), "mdy": (third, first, second)}
        readings = {order: readings[order]} if order in readings else readings
    else:
        return None
    days = set()
    for year, month, day in readings.values():
        with contextlib.suppress(ValueError):
            days.add(date(full_year(year.zfill(2)), int(month), int(day)))
    if not days:
        raise UserError(f"{text} is not a real date. Write one like 2024-03-31, or put it in quotes as text.")
    if len(days) > 1:
        early, late = sorted(days)
        raise UserError(f"{text} could be {early:%d %B} or {late:%d %B}. Write it as {early} or {late}.")
    return days.pop()
