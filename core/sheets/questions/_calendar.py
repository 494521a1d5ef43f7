"""Periods to group by, and dates as people type them."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from core.errors import UserError
from core.sheets.language import MONTH_NAMES, full_year, month_index, month_number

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
_LONGEST = 40


@dataclass(frozen=True)
class Span:
    """Whole days, from `first` to `last` inclusive."""

    first: date
    last: date

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"

    @property
    def months(self) -> int:
        """How many it is, if it is whole months."""
        whole = self.first.day == 1 and (self.last + _DAY).day == 1
        return month_index(self.last) - month_index(self.first) + 1 if whole else 0

    @property
    def grain(self) -> str:
        """The period that it is, if it is one."""
        by_days = {0: "day", 6: "week"}.get((self.last - self.first).days, "")
        return {1: "month", 3: "quarter", 12: "year"}.get(self.months, by_days)

    @property
    def name(self) -> str:
        """As short as `parse_span` can read it."""
        if self.months == 12 and self.first.month == 1:
            return str(self.first.year)
        if self.months:
            return " to ".join(dict.fromkeys(f"{day:%b %Y}" for day in (self.first, self.last)))
        return str(self)

    def moved(self, months: int) -> "Span":
        return Span(months_on(self.first, months), months_on(self.last, months))

    @property
    def previous(self) -> "Span":
        """The same length of time, just before."""
        if self.months:
            return self.moved(-self.months)
        return Span(self.first - (self.last - self.first) - _DAY, self.first - _DAY)


def months_on(day: date, months: int) -> date:
    """The end of a month stays the end of a month."""
    last = _months(day.year, day.month + months, 1).last
    return last if (day + _DAY).day == 1 else last.replace(day=min(day.day, last.day))


def span_around(day: date, period: str, fiscal_start: int = 1, step: int = 0) -> Span:
    """The period that has this day in it, or the one so many steps on."""
    if period in _DAYS_IN:
        length = _DAYS_IN[period]
        first = day + _DAY * (step * length - (day.weekday() if period == "week" else 0))
        return Span(first, first + _DAY * (length - 1))
    length = _MONTHS_IN[period]
    return _months(day.year, day.month - (day.month - fiscal_start) % length + step * length, length)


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
    start, to, end = typed.partition(" to ")
    if to and end.casefold() != "date":
        first, last = (parse_span(part, fiscal_start, today) for part in (start, end[:_LONGEST]))
        return Span(first.first, last.last) if first and last and first.first <= last.last else None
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
        case [period, "to", "date"] if period in PERIODS:
            return Span(span_around(today, PERIODS[period], fiscal_start).first, today)
        case ["this" | "last" | "next" as which, period] if period in PERIODS:
            return span_around(
                today, PERIODS[period], fiscal_start, {"last": -1, "this": 0, "next": 1}[which]
            )
        case [count, period, "ago"] if period in PERIODS:
            return span_around(today, PERIODS[period], fiscal_start, -int(count))
        case ["next", count, period] if period in PERIODS:
            days = _DAYS_IN.get(PERIODS[period], 0) * int(count)
            months = _MONTHS_IN.get(PERIODS[period], 0) * int(count)
            return Span(today, months_on(today, months) + _DAY * days)
        case ["last" | "past", count, period] if period in PERIODS and int(count):
            if days := _DAYS_IN.get(PERIODS[period], 0) * int(count):
                return Span(today - _DAY * (days - 1), today)
            # Whole periods, as with last month. On its last day, a period is whole.
            first, last = (
                span_around(today + _DAY, PERIODS[period], fiscal_start, -n) for n in (int(count), 1)
            )
            return Span(first.first, last.last)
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
