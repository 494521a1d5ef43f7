"""Periods to group by, and dates as people type them."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from core.errors import UserError
from core.sheets.language import MONTH_NAMES, full_year, month_number

PERIODS = {
    "day": "day", "days": "day", "daily": "day",
    "week": "week", "weeks": "week", "weekly": "week",
    "month": "month", "months": "month", "monthly": "month",
    "quarter": "quarter", "quarters": "quarter", "quarterly": "quarter", "qtr": "quarter",
    "year": "year", "years": "year", "yearly": "year", "annual": "year", "annually": "year", "fy": "year",
}  # fmt: skip
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN = {"day": 1, "week": 7}
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Span:
    """Whole days, from `first` to `last` inclusive."""

    first: date
    last: date

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"


def period_sql(column: str, period: str, fiscal_start: int) -> str:
    """SQL for a period's label. Labels sort in time order."""
    if period in _DAYS_IN:
        return f"CAST(date_trunc('{period}', {column}) AS DATE)"
    if period == "month":
        return f"strftime({column}, '%Y-%m')"
    prefix = "" if fiscal_start == 1 else "FY"
    shifted = column if fiscal_start == 1 else f"{column} + INTERVAL {13 - fiscal_start} MONTH"
    year = f"strftime({shifted}, '{prefix}%Y')"
    return year if period == "year" else f"{year} || '-Q' || quarter({shifted})"


def fiscal_note(fiscal_start: int) -> str:
    return f"Fiscal years start in {MONTH_NAMES[fiscal_start - 1]} and are named for the year they end in."


def parse_span(typed: str, fiscal_start: int = 1, today: date | None = None) -> Span | None:
    """The days that `typed` covers, or None if it is not a date or a period."""
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\bof\b", "", typed.casefold())
    parts = re.findall(r"\d+|[a-z]+", text)
    try:
        return (
            _relative(parts, fiscal_start, today or date.today())
            or _fiscal(parts, fiscal_start)
            or _named_month(parts)
            or _numeric(parts, typed)
        )
    except (ValueError, OverflowError):
        return None


def _months(year: int, month: int, count: int) -> Span:
    """`count` months; `month` may run outside 1 to 12."""
    first_year, first_month = divmod(year * 12 + month - 1, 12)
    last_year, last_month = divmod(year * 12 + month + count - 2, 12)
    last_day = calendar.monthrange(last_year, last_month + 1)[1]
    return Span(date(first_year, first_month + 1, 1), date(last_year, last_month + 1, last_day))


def _one_day(year: int, month: int, day: int) -> Span:
    return Span(date(year, month, day), date(year, month, day))


def _year(digits: str) -> int:
    if len(digits) not in (2, 4):
        raise ValueError(digits)
    return full_year(digits)


def _relative(parts: list[str], fiscal_start: int, today: date) -> Span | None:
    match parts:
        case ["today"]:
            return Span(today, today)
        case ["yesterday"]:
            return Span(today - _DAY, today - _DAY)
        case ["last" | "past", count, "days"]:
            return Span(today - _DAY * (int(count) - 1), today)
        case ["this" | "last" | "next" as which, "week" | "month" | "quarter" | "year" as period]:
            step = {"last": -1, "this": 0, "next": 1}[which]
            if period == "week":
                monday = today + timedelta(days=-today.weekday(), weeks=step)
                return Span(monday, monday + 6 * _DAY)
            length = _MONTHS_IN[period]
            first_month = today.month - (today.month - fiscal_start) % length
            return _months(today.year, first_month + step * length, length)
    return None


def _fiscal(parts: list[str], fiscal_start: int) -> Span | None:
    first_month = 1 if fiscal_start == 1 else fiscal_start - 12
    if len(parts) == 2 and parts[0] == "fy":
        return _months(_year(parts[1]), first_month, 12)
    match [part for part in parts if part != "fy"]:
        case ["q" | "h" as kind, number, year] | [year, "q" | "h" as kind, number]:
            length = 3 if kind == "q" else 6
            if 1 <= int(number) <= 12 // length:
                return _months(_year(year), first_month + (int(number) - 1) * length, length)
    return None


def _named_month(parts: list[str]) -> Span | None:
    names = [part for part in parts if part.isalpha()]
    month = month_number(names[0], english=True) if len(names) == 1 else None
    if month is None:
        return None
    match [part for part in parts if part.isdigit()]:
        case [year] if len(year) == 4:
            return _months(int(year), month, 1)
        case [year, day] if len(year) == 4:
            return _one_day(int(year), month, int(day))
        case [day, year]:
            return _one_day(_year(year), month, int(day))
    return None


def _numeric(parts: list[str], typed: str) -> Span | None:
    match parts:
        case [year] if len(year) == 4:
            return _months(int(year), 1, 12)
        case [year, month] | [month, year] if len(year) == 4 and 1 <= int(month) <= 12:
            return _months(int(year), int(month), 1)
        case [year, month, day] if len(year) == 4:
            return _one_day(int(year), int(month), int(day))
        case [first, second, year]:
            return _either_order(int(first), int(second), _year(year), typed)
    return None


def _either_order(first: int, second: int, year: int, typed: str) -> Span | None:
    readings = set()
    for month, day in ((first, second), (second, first)):
        with suppress(ValueError):
            readings.add(_one_day(year, month, day))
    if len(readings) > 1:
        choices = " or ".join(sorted(f"{span} ({span.first.day} {span.first:%B})" for span in readings))
        raise UserError(f"“{typed}” could be {choices}. Write the one you mean, year first.")
    return next(iter(readings), None)
