"""Dates that are printed without their year, and the period that gives it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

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


@dataclass(frozen=True)
class Dated:
    days: dict[str, date]
    """By the text as it is printed."""
    source: str
    """The words that gave the year."""
    guessed_order: str = ""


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


def with_years(texts: Sequence[str], around: Sequence[str], order: str = "") -> Dated | None:
    """`around` is the rest of the document, line by line. None if that names no year."""
    fitting = [each for each in _ORDERS if all(each in day_and_month(text) for text in texts)]
    fitting = [order] if order in fitting else fitting
    tries = []
    for each in fitting:
        if ending := min(_endings(around, each), default=None):
            rank, _, end, slack, source = ending
            days = {text: _latest(*day_and_month(text)[each], end + slack) for text in texts}
            # Read the wrong way round, a month's days are spread over a year.
            spread = (max(*days.values(), end) - min(*days.values(), end)).days
            tries.append((rank, spread, each, Dated(days, source)))
    if not tries:
        return None
    (_, spread, chosen, best), *others = sorted(tries, key=lambda found: found[:2])
    in_doubt = any(other[3].days != best.days and other[1] < spread + 20 for other in others)
    return Dated(best.days, best.source, chosen if in_doubt else "")


def _latest(day: int, month: int, limit: date) -> date:
    for year in range(limit.year, limit.year - 9, -1):
        with suppress(ValueError):
            if (found := date(year, month, day)) <= limit:
                return found
    return date(limit.year, month, 28)


def _endings(lines: Iterable[str], order: str) -> Iterator[tuple[int, int, date, timedelta, str]]:
    """Dates at which the statement may end, each with its rank and place. The lowest is the likeliest."""
    previous = ""
    for place, line in enumerate(lines):
        is_named = bool(_OF_THE_STATEMENT.search(f"{previous} {line}"))
        for match in _FULL.finditer(line):
            if moment := read_date(match[0]).get(order):
                if _UNTIL.search(line[: match.start()]):
                    yield 1 - is_named, place, moment.date(), _AFTER_A_PERIOD, match[0]
                else:
                    yield 3 - is_named, place, moment.date(), _AFTER_A_DATE, match[0]
        for match in _MONTH_AND_YEAR.finditer(line):
            if month := month_number(match[1]):
                yield 4, place, date(int(match[2]), month, 28), _AFTER_A_DATE, match[0]
        for match in _YEAR.finditer(line) if is_named else ():
            yield 5, place, date(int(match[1]), 12, 31), timedelta(), match[0]
        previous = line
