"""How one piece of text spells a date."""

import re
import unicodedata
from datetime import datetime, timedelta
from functools import lru_cache

ORDERS = ("dmy", "mdy", "ymd")
# Both patterns also run in the engine.
CLOCK = r"(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([AaPp])?\.?[Mm]?\.?"
CLOCK_SUFFIX = rf"(?:T|,? +){CLOCK} ?(?:Z|UTC|GMT|[CEMP][ESD]S?T|[+-]\d\d(?::?\d\d)?)?$"
_CENTURY_PIVOT = 50  # two-digit years below it are 20xx
_YEARS = range(1000, 10_000)

_MONTH_NAMES = (
    "january januar janner janvier enero janeiro gennaio januari января январь",
    "february februar fevrier febrero fevereiro febbraio februari февраля февраль",
    "march marz maerz mrz mars marzo marco maart mrt марта",
    "april avril abril aprile апреля апрель",
    "may mai mayo maio maggio mei maj мая маи",
    "june juni juin junio junho giugno июня июнь",
    "july juli juillet julio julho luglio июля июль",
    "august aout agosto augustus augusti августа",
    "september septembre septiembre setembro settembre сентября сентябрь",
    "october oktober octobre octubre outubro ottobre октября октябрь",
    "november novembre noviembre novembro ноября ноябрь",
    "december dezember decembre diciembre dezembro dicembre декабря декабрь",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, start=1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # juin or juillet
}
_CLOCK = re.compile(CLOCK)
_SUFFIX = re.compile(CLOCK_SUFFIX)
_NUMERIC = re.compile(r"(\d{1,4})([-/. ]) ?(\d{1,2})\2 ?(\d{1,4})\.?")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d{1,2}) ?[月월](?: ?(\d{1,2}) ?[日일])?")
_YEAR_MONTH = re.compile(r"(?P<y>(?:19|20)\d\d)[-/M](?P<m>\d\d)|(?P<m2>\d\d?)[-/](?P<y2>(?:19|20)\d\d)")
_FILLER = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|del?)\b")

Parts = tuple[int, int, int]


@lru_cache(maxsize=4096)
def read_date(text: str) -> dict[str, datetime]:
    """The text's meaning under each order in which it has one. An unmistakable date has all three."""
    text, clock = unicodedata.normalize("NFKC", text).strip(), timedelta()
    if suffix := _SUFFIX.search(text):
        text, clock = text[: suffix.start()], _duration(suffix)
    found = {}
    for order, (year, month, day) in _readings(text).items():
        try:
            if year in _YEARS:
                found[order] = datetime(year, month, day) + clock
        except (ValueError, OverflowError):
            continue
    return found


def has_clock(text: str) -> bool:
    return bool(_SUFFIX.search(text))


def read_clock(text: str) -> timedelta | None:
    """A time of day or a duration."""
    match = _CLOCK.fullmatch(text) or re.fullmatch(r"(\d{3,5}):(\d\d):(\d\d)()", text)
    return _duration(match) if match and int(match[2]) < 60 else None


def is_year_month(text: str) -> bool:
    return bool(_YEAR_MONTH.fullmatch(text))


def _duration(match: re.Match[str]) -> timedelta:
    hours = int(match[1])
    if match[4]:
        hours = hours % 12 + (12 if match[4] in "pP" else 0)
    return timedelta(hours=hours, minutes=int(match[2]), seconds=float(match[3] or 0))


def _year(digits: str) -> int:
    if len(digits) != 2:
        return int(digits)
    return int(digits) + (2000 if int(digits) < _CENTURY_PIVOT else 1900)


def _readings(text: str) -> dict[str, Parts]:
    if match := _NUMERIC.fullmatch(text):
        first, middle, last = match[1], int(match[3]), match[4]
        if len(first) == 4:
            return dict.fromkeys(ORDERS, (int(first), middle, int(last)))
        readings = {"dmy": (_year(last), middle, int(first)), "mdy": (_year(last), int(first), middle)}
        return readings | {"ymd": (_year(first), middle, int(last))}
    if match := _EAST_ASIAN.fullmatch(text):
        return dict.fromkeys(ORDERS, (int(match[1]), int(match[2]), int(match[3] or 1)))
    if match := _YEAR_MONTH.fullmatch(text):
        return dict.fromkeys(ORDERS, (int(match["y"] or match["y2"]), int(match["m"] or match["m2"]), 1))
    named = _with_month_name(text) if len(text) < 40 else None
    return dict.fromkeys(ORDERS, named) if named else {}


def _with_month_name(text: str) -> Parts | None:
    plain = "".join(c for c in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(c))
    tokens = re.findall(r"[0-9]+|[^-0-9\s.,/'’]+", _FILLER.sub(" ", plain))
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    words = [token for token in tokens if token not in numbers]
    if len(words) != 1 or words[0] not in _MONTHS:
        return None
    month = _MONTHS[words[0]]
    match numbers:
        # "Jan-24" is Excel's month and year; "Jan 24" and "24-Jan" are days without a year.
        case [year] if len(year) == 4 or (tokens[0] == words[0] and re.search(r"[-'’/]\d\d$", plain)):
            return _year(year), month, 1
        case [year, day] if len(year) == 4:
            return int(year), month, int(day)
        case [day, year]:
            return _year(year), month, int(day)
    return None
