"""Dates that are printed without their year, and the period that gives it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from core.sheets.language import month_number, read_date

_ORDERS = ("dmy", "mdy")
_NAME = r"[^\W\d_]{3,10}\.?"
_NUMBERED = re.compile(r"(\d\d?)/(\d\d?)|(\d\d)-(\d\d)|(\d\d?)\.(\d\d?)\.")
# Without its last dot, this may as well be an amount.
DOTTED = re.compile(r"(\d\d)\.(\d\d)")
_NAMED = re.compile(
    rf"(?:(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<month>{_NAME})|(?P<month2>{_NAME}) ?(?P<day2>\d\d?))"
)
_FULL = re.compile(
    rf"(?<![\w./-])(?:\d{{1,4}}([-/.])\d\d?\1\d{{2,4}}|\d\d?(?:st|nd|rd|th|er|\.)?[- ]?(?:de )?{_NAME},?[- ]?"
    rf"(?:de )?(?:\d{{4}}|\d\d)|{_NAME} ?\d\d?(?:st|nd|rd|th)?(?:, ?| )\d{{4}})(?![\w/:]|[.,]\d)"
)
_UNTIL = re.compile(r"(?:\d|[^\W\d]{3}) ?(?:[-–—~]|to|through|thru|until|bis|au|al?|até|t/m|tot) ?$", re.I)
_MONTH_AND_YEAR = re.compile(rf"({_NAME}),? ((?:19|20)\d\d)\b")
_YEAR = re.compile(r"(?<![\d.,/-])(20\d\d)(?![\d,/-]|\.\d)")
_OF_THE_STATEMENT = re.compile(
    r"statement|closing|period|ending|as (?:of|at)|auszug|zeitraum|relevé|arrêté|extra[ct]+o|corte", re.I
)
# An entry may be posted a little after the date that a statement bears, and a period's end is exact.
_AFTER_A_DATE, _AFTER_A_PERIOD = timedelta(45), timedelta(7)
_UNNAMED = 3  # the rank of a date that nothing calls the statement's
_ALIKE_DAYS = 20
_LIKELY_YEARS = range(1950, 2100)


@dataclass(frozen=True)
class Dated:
    days: dict[tuple[int, str], date]
    """By the page, and the text as it is printed."""
    source: str
    """The words that gave the year."""
    guessed_order: str = ""


class _Ending(NamedTuple):
    """A date at which a statement may end. The lowest is the likeliest."""

    rank: int
    page: int
    place: int
    day: date
    slack: timedelta
    text: str
    wording: str


@lru_cache(maxsize=4096)
def day_and_month(text: str) -> dict[str, tuple[int, int]]:
    """Under each order in which the text is a date with no year."""
    if match := _NUMBERED.fullmatch(text) or DOTTED.fullmatch(text):
        first, second = (int(part) for part in match.groups() if part)
        readings = {"dmy": (first, second), "mdy": (second, first)}
    elif (match := _NAMED.fullmatch(text)) and (month := month_number(match["month"] or match["month2"])):
        readings = dict.fromkeys(_ORDERS, (int(match["day"] or match["day2"]), month))
    else:
        return {}
    return {order: (d, m) for order, (d, m) in readings.items() if 0 < d <= 31 and 0 < m <= 12}


def is_day(text: str) -> bool:
    """With or without a year. Three numbers with spaces between are figures, and a month is a label."""
    if DOTTED.fullmatch(text) or re.fullmatch(r"[\d ]+|\D*\d{4}|.*[(*].*", text):
        return False
    return bool(day_and_month(text) or read_date(text))


class Periods:
    """What a document says of when it is from. `lines` are its pages' lines, less the entries."""

    def __init__(self, lines: Sequence[tuple[int, str]]) -> None:
        self._endings = cache(lambda order: sorted(_endings(lines, order)))

    def with_years(self, printed: Mapping[int, Collection[str]], order: str = "") -> Dated | None:
        """`printed` has each page's dates. None if the document names no year."""
        texts = {text for page in printed.values() for text in page}
        fitting = [each for each in _ORDERS if all(each in day_and_month(text) for text in texts)]
        tries = filter(
            None, (self._under(each, printed) for each in ([order] if order in fitting else fitting))
        )
        ranked = sorted(tries, key=lambda found: found[:2])
        if not ranked:
            return None
        _, spread, best = ranked[0]
        in_doubt = any(other.days != best.days and wide < spread + _ALIKE_DAYS for _, wide, other in ranked)
        return best if in_doubt else replace(best, guessed_order="")

    def _under(self, order: str, printed: Mapping[int, Collection[str]]) -> tuple[int, int, Dated] | None:
        endings = self._endings(order)
        if not endings:
            return None
        first = next((each for each in endings if each.page <= min(printed)), endings[0])
        # One file may hold a year of statements, each with its period in the same words.
        alike = {e.day: e for e in reversed(endings) if (e.rank, e.wording) == (first.rank, first.wording)}
        days, widest = dict[tuple[int, str], date](), 0
        for page, texts in printed.items():
            before = sorted((e for e in alike.values() if e.page <= page), key=lambda e: (e.page, -e.place))
            ending = before[-1] if before and first.rank < _UNNAMED else first
            found = {text: _latest(*day_and_month(text)[order], ending.day + ending.slack) for text in texts}
            days |= {(page, text): day for text, day in found.items()}
            # Read the wrong way round, a month's days are spread over a year.
            widest = max(widest, (max(*found.values(), ending.day) - min(*found.values(), ending.day)).days)
        return first.rank, widest, Dated(days, first.text, order)


def _latest(day: int, month: int, limit: date) -> date:
    for year in range(limit.year, limit.year - 9, -1):
        with suppress(ValueError):
            if (found := date(year, month, day)) <= limit:
                return found
    return date(limit.year, month, 28)


def _endings(lines: Iterable[tuple[int, str]], order: str) -> Iterator[_Ending]:
    previous = ""
    for place, (page, line) in enumerate(lines):
        is_named, previous = bool(_OF_THE_STATEMENT.search(f"{previous} {line}")), line
        found = []
        for match in _FULL.finditer(line):
            if (moment := read_date(match[0]).get(order)) and _UNTIL.search(line[: match.start()]):
                found.append((1 - is_named, moment.date(), _AFTER_A_PERIOD, match[0]))
            elif moment:
                found.append((_UNNAMED - is_named, moment.date(), _AFTER_A_DATE, match[0]))
        for match in _MONTH_AND_YEAR.finditer(line):
            if month := month_number(match[1]):
                found.append((_UNNAMED + 1, date(int(match[2]), month, 28), _AFTER_A_DATE, match[0]))
        for match in _YEAR.finditer(line) if is_named else ():
            found.append((_UNNAMED + 2, date(int(match[1]), 12, 31), timedelta(), match[0]))
        wording = re.sub(r"[\W\d]", "", _FULL.sub("", line)) if found else ""
        for at, (rank, day, slack, text) in enumerate(found):
            if day.year in _LIKELY_YEARS:
                yield _Ending(rank, page, 100 * place + at, day, slack, text, wording)
