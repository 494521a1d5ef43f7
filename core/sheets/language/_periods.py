"""Reads a period out of a header or a label: Jan, Mar-24, Q1 2024, 2023/24, 2024年3月."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from difflib import get_close_matches
from typing import Literal

from core.sheets.language._months import full_year, month_number, names_of_month
from core.sheets.language.words import YEAR, words_of

Grain = Literal["day", "week", "month", "quarter", "year"]
# Stands in where months come with no year. It is never shown.
NO_YEAR = 1904
YEARS = range(1900, 2101)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ANY_YEAR = r"(?:fy ?)?(?P<year>(?:19|20)?\d\d)"
_NAME = r"@(?P<name>\S+)"  # as _marked leaves it
_MONTH = r"(?P<month>0?[1-9]|1[0-2])"
_ON = r"(?P<on>[0-3]?\d)"  # a day stands for its month, unless another of that month is there too
_PATTERNS: tuple[tuple[Grain, str], ...] = (
    ("day", rf"{_YEAR} {_MONTH} (?P<day>[0-3]\d)(?: 00 00 00)?"),
    ("month", rf"(?:{_YEAR}\S? )?{_MONTH}[月월]"),
    ("month", rf"{_YEAR} {_NAME}"),
    ("month", rf"{_NAME} {_ON}(?: ?(?:st|nd|rd|th))? {_YEAR}"),
    ("month", rf"(?:{_ON} )?{_NAME} {_YEAR}"),
    ("month", rf"(?P<on>1[3-9]|[23]\d) {_MONTH} {_YEAR}"),
    ("month", rf"{_MONTH} (?P<on>1[3-9]|[23]\d) {_YEAR}"),
    ("month", rf"{_NAME}(?: {_ANY_YEAR})?"),
    ("quarter", r"(?:fy )?(?P<year>(?:19|20)?\d\d) ?q (?P<quarter>[1-4])"),
    ("quarter", rf"(?:q|qtr|quarter) (?P<quarter>[1-4])(?: {_ANY_YEAR})?"),
    ("month", rf"{_YEAR}(?:m? |(?=\d\d)){_MONTH}"),
    ("month", rf"{_MONTH} {_YEAR}"),
    ("month", rf"(?:month|period|monat|mois|mes|mese|maand|bulan|thang|месяц) {_MONTH}(?: {_YEAR})?"),
    ("year", rf"(?:fy )?{_YEAR}(?:[年년abef]|年度| (?:19|20)?\d\d)?"),
    ("year", r"fy (?P<year>\d\d)(?: \d\d)?"),
    ("week", r"(?:week|wk|kw|woche|semaine|semana) (?P<week>1?\d?\d)"),
)
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii"
_MOST_NUMBERED = 100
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
    if len(set(found.values())) < len(found):
        days = {label: day for label in found if (day := _read(label, split_years, by_day=True))}
        found = days if len(set(days.values())) > len(set(found.values())) else found
    found = _with_misspelt(labels, found) or _numbered_months(labels)
    starts = Counter(rest for rest, _ in {(p.rest, p.start) for p in found.values() if p.grain == "month"})
    found = {
        label: period
        for label, period in found.items()
        if starts[period.rest] > 1 or not _may_be_a_word(label, period)
    }
    first: dict[tuple[Grain, str], date] = {}
    for label, period in found.items():
        opening = first.setdefault((period.grain, period.rest), period.start)
        if period.start.year == NO_YEAR and period.start < opening:
            found[label] = Period(period.start.replace(year=NO_YEAR + 1), period.grain, period.rest)
    return found


def _numbered_months(labels: Sequence[str]) -> dict[str, Period]:
    """I to XII, or M1 to M12. Only the whole run of twelve, and no more, says that they are months."""
    spelt = {" ".join(words_of(label)): label for label in labels[:_MOST_NUMBERED]}
    for run in (_ROMAN.split(), *([f"{letter} {n}" for n in range(1, 14)] for letter in "mtp")):
        if all(name in spelt for name in run[:12]) and run[12] not in spelt:
            return {spelt[run[n]]: Period(date(NO_YEAR, n + 1, 1), "month", "") for n in range(12)}
    return {}


def _with_misspelt(labels: Sequence[str], found: Mapping[str, Period]) -> dict[str, Period]:
    """Between March and May, Arpil is April."""
    every = dict(found)
    for before, label, after in zip(labels, labels[1:], labels[2:], strict=False):
        first, last = found.get(before), found.get(after)
        if label in found or not (first and last and first.grain == last.grain == "month"):
            continue
        start = month_start(month_index(first.start) + 1)
        alike = len(words_of(label)) == len(words_of(before)) and first.rest == last.rest
        if alike and (last.start.month - start.month) % 12 == 1 and _resembles(label, start.month):
            every[label] = Period(start, "month", first.rest)
    return {label: every[label] for label in labels if label in every}


def _resembles(label: str, month: int) -> bool:
    return any(get_close_matches(word, names_of_month(month), cutoff=0.65) for word in words_of(label))


def _read(label: str, split_years: bool, by_day: bool = False) -> Period | None:
    text = _marked(words_of(label))
    for grain, pattern in _PATTERNS:
        if split_years and grain != "year" and _SPLIT_YEAR.search(label):
            continue
        if match := re.search(rf"(?<!\S){pattern}(?!\S)", text):
            parts = match.groupdict()
            if by_day and parts.get("on"):
                parts["day"] = parts["on"]
            rest = (text[: match.start()] + text[match.end() :]).replace("@", "").split()
            # A heading above may give the year: 2024 Actual, and under it Jan.
            years = [word for word in rest if re.fullmatch(_YEAR, word)]
            if not parts.get("year") and len(years) == 1 and grain != "week":
                parts["year"] = years[0]
                rest = [word for word in rest if word not in years and not YEAR.is_all_of(word)]
            year = full_year(parts.get("year") or str(NO_YEAR))
            month = month_number(parts.get("name", "")) or int(parts.get("month", 1))
            month += 3 * (int(parts.get("quarter", 1)) - 1)
            try:
                start = date(year, month, int(parts.get("day", 1)))
            except ValueError:
                return None
            start += timedelta(weeks=int(parts.get("week", 0)))
            return Period(start, "day" if "day" in parts else grain, " ".join(rest))
    return None


def _marked(words: Sequence[str]) -> str:
    """With @ before each month's name. Beside an English one, as in Money out Jan, no other counts."""
    english = any(month_number(word, english=True) for word in words)
    return " ".join(f"@{word}" if month_number(word, english=english) else word for word in words)


def _may_be_a_word(label: str, period: Period) -> bool:
    """List price and Money out hold a Polish November and a Portuguese October."""
    words = [word for word in words_of(label) if month_number(word)]
    foreign = words and not any(month_number(word, english=True) for word in words)
    return bool(foreign) and period.grain == "month" and (period.start.year == NO_YEAR or bool(period.rest))


def grain_of(periods: Mapping[str, Period]) -> Grain:
    return next(iter(periods.values())).grain


def month_index(day: date) -> int:
    return day.year * 12 + day.month - 1


def month_start(index: int) -> date:
    return date(index // 12, index % 12 + 1, 1)
