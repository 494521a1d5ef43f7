"""What a person means by the text that they type into a cell."""

import contextlib
import re
from datetime import date, datetime, time
from typing import NamedTuple

from core.errors import UserError
from core.sheets.editing._types import Typed, Value
from core.sheets.language import CURRENCY_SIGNS, full_year, read_date, spell_number

# Of all that may stand around a number in a file, what Excel takes from the keyboard.
_AROUND = re.compile(
    rf"\(?(?P<sign>[-−+])?(?P<before>[{CURRENCY_SIGNS}])?\s?[-−]?0\s?(?P<after>[%{CURRENCY_SIGNS}])?\)?"
)
_DATE = re.compile(r"([0-9]{1,4})([-/.])([0-9]{1,2})\2([0-9]{1,4})(?:[ T]([0-9]{1,2}:[0-9:]+))?")
_TIME = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?")
_WORDED_DATE = re.compile(r"(?:\d\d?\W+[^\W\d]+|[^\W\d]+\W+\d\d?)\W+\d{4}")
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
    spelling = spell_number(text)
    amount = spelling and _AROUND.fullmatch(f"{text[: spelling.lead]}0{text[len(text) - spelling.trail :]}")
    if not spelling or not amount or spelling.exponent[1:2].isdigit():  # 12E3 is a code
        return None
    written = spelling.digits
    mark = ("," if decimal in ("comma", ",") else ".") if decimal else spelling.marks[0]
    if mark not in spelling.marks:
        return None
    whole, _, fraction = written.partition(mark)
    digits = re.sub(r"\D", "", whole)
    # Codes: Excel would drop the zeros of 007, the plus of a phone number and the end of a card number.
    phone = amount["sign"] == "+" and len(digits) > 7 and not re.search("[.,]", written)
    if (len(digits) > 1 and digits[0] == "0") or len(digits) > _EXCEL_DIGITS or phone:
        return None
    value = spelling.value(mark)
    places = "." + "0" * len(fraction) if fraction else ""
    doubt = ""
    if not decimal and spelling.ambiguous:
        reading = "with three decimals" if fraction else "in thousands"
        doubt = (
            f"I read {written} as a number {reading}. If that is wrong, put decimal=comma before the cell."
        )
    if amount["after"] == "%":
        return Meaning(value, f"0{places}%", doubt)
    before, after = (f'"{amount[side]}"' if amount[side] else "" for side in ("before", "after"))
    grouped = before or after or digits != whole
    return Meaning(value, f"{before}#,##0{places}{after}" if grouped else "", doubt)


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
    if _WORDED_DATE.fullmatch(text) and (worded := read_date(text)):
        return Meaning(worded["dmy"].date())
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
