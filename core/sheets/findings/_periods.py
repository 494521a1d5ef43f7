"""Reads a period out of a header or a label: Jan, Mar-24, Q1 2024, 2023/24, 2024年3月."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from core.sheets.findings._vocabulary import words_of

Grain = Literal["day", "week", "month", "quarter", "year"]
# Stands in where months come with no year. It is never shown.
NO_YEAR = 1904
YEARS = range(1900, 2101)
_MONTH_NAMES = (
    "january januar janvier enero janeiro gennaio januari январь",
    "february februar fevrier febrero fevereiro febbraio februari февраль",
    "march marz maerz mrz mars marzo marco maart mrt март",
    "april avril abril aprile апрель",
    "may mai mayo maio maggio mei маи",
    "june juni juin junio junho giugno июнь",
    "july juli juillet julio julho luglio июль",
    "august aout agosto augustus август",
    "september septembre septiembre setembro settembre сентябрь",
    "october oktober octobre octubre outubro ottobre октябрь",
    "november novembre noviembre novembro ноябрь",
    "december dezember decembre diciembre dezembro dicembre декабрь",
)
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3], name[:4])
} | {f"{numeral}月": number for number, numeral in enumerate([*"一二三四五六七八九十", "十一", "十二"], 1)}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ANY_YEAR = r"(?:fy ?)?(?P<year>(?:19|20)?\d\d)"
_NAME = f"(?P<name>{'|'.join(_MONTHS)})"
_MONTH = r"(?P<month>0?[1-9]|1[0-2])"
_PATTERNS: tuple[tuple[Grain, str], ...] = (
    ("day", rf"{_YEAR} {_MONTH} (?P<day>[0-3]\d)(?: 00 00 00)?"),
    ("month", rf"(?:{_YEAR}\S? )?{_MONTH}[月월]"),
    ("month", rf"{_YEAR} {_NAME}"),
    ("month", rf"(?:\d\d? )?{_NAME} {_YEAR}"),
    ("month", rf"{_NAME}(?: {_ANY_YEAR})?"),
    ("quarter", r"(?:fy )?(?P<year>(?:19|20)?\d\d) ?q (?P<quarter>[1-4])"),
    ("quarter", rf"(?:q|qtr|quarter) (?P<quarter>[1-4])(?: {_ANY_YEAR})?"),
    ("month", rf"{_YEAR}(?:m? |(?=\d\d)){_MONTH}"),
    ("month", rf"{_MONTH} {_YEAR}"),
    ("month", rf"(?:month|period) {_MONTH}"),
    ("year", rf"(?:fy )?{_YEAR}(?:[年년abef]|年度| (?:19|20)?\d\d)?"),
    ("year", r"fy (?P<year>\d\d)(?: \d\d)?"),
    ("week", r"(?:week|wk|kw|woche|semaine|semana) (?P<week>[0-4]?\d|5[0-3])"),
)
_SPLIT_YEAR = re.compile(r"(?:19|20)(\d\d) ?[-–/] ?(?:19|20)?(\d\d)(?![-/\d])")


@dataclass(frozen=True)
class Period:
    start: date
    grain: Grain
    rest: str
    """The other words, such as the Actual of Jan Actual."""


def warm_up() -> None:
    """Compile the patterns, so that processes forked from this one need not."""
    read_periods(["none of them"])


def read_periods(labels: Sequence[str]) -> dict[str, Period]:
    """The labels that name a period. Months with no year run on from one year to the next, in this order."""
    spans = [match for label in labels if (match := _SPLIT_YEAR.search(label))]
    # 2003-04 is a year only if its neighbours are: 2004-05, not 2003-05.
    split_years = bool(spans) and all(int(match[2]) == (int(match[1]) + 1) % 100 for match in spans)
    found = {label: period for label in labels if (period := _read(label, split_years))}
    first: dict[tuple[Grain, str], date] = {}
    for label, period in found.items():
        opening = first.setdefault((period.grain, period.rest), period.start)
        if period.start.year == NO_YEAR and period.start < opening:
            found[label] = Period(period.start.replace(year=NO_YEAR + 1), period.grain, period.rest)
    return found


def _read(label: str, split_years: bool) -> Period | None:
    text = " ".join(words_of(label))
    for grain, pattern in _PATTERNS:
        if split_years and grain != "year" and _SPLIT_YEAR.search(label):
            continue
        if match := re.search(rf"(?<!\S){pattern}(?!\S)", text):
            parts = match.groupdict()
            year = int(parts.get("year") or NO_YEAR)
            month = _MONTHS.get(parts.get("name", "")) or int(parts.get("month", 1))
            month += 3 * (int(parts.get("quarter", 1)) - 1)
            try:
                start = date(year + 2000 * (year < 100), month, int(parts.get("day", 1)))
            except ValueError:
                return None
            start += timedelta(weeks=int(parts.get("week", 0)))
            return Period(start, grain, " ".join((text[: match.start()] + text[match.end() :]).split()))
    return None


def grain_of(periods: Mapping[str, Period]) -> Grain:
    return next(iter(periods.values())).grain


def month_index(day: date) -> int:
    return day.year * 12 + day.month - 1


def month_start(index: int) -> date:
    return date(index // 12, index % 12 + 1, 1)
