"""How one piece of text spells a date."""

import re
import unicodedata
from datetime import datetime, timedelta
from functools import lru_cache

from core.sheets.language._months import full_year, month_number

ORDERS = ("dmy", "mdy", "ymd")
# These also run in the engine.
MORNING, AFTERNOON = "上午|午前|오전", "下午|午後|오후"
_GAP = "[ \u00a0\u202f]"
_HALF = rf"(?:{_GAP}?([AaPp])\.?{_GAP}?[Mm]?\.?)??"  # lazy, as the P of PST is no half of the day
_ZONE = r"(?:Z|UTC|[A-Z]{1,3}T)?(?: ?[+-]\d\d(?::?\d\d)?)?(?: UTC| \(\D+\))?"
CLOCK = rf"(\d{{1,2}}):(\d\d)(?::(\d\d(?:\.\d+)?))?{_HALF}"
# SAS puts a colon after the date, and Oracle writes 10.15.00.
CLOCK_SUFFIX = (
    rf"(?:[T:]|,? +| *(?:{MORNING}|{AFTERNOON}) ?)"
    rf"([01]?\d|2[0-4])[:.]([0-5]\d)(?:[:.](\d\d(?:\.\d+)?))?{_HALF} ?{_ZONE}$"
)
_YEARS = range(1000, 10_000)

_CLOCK = re.compile(CLOCK)
_SUFFIX = re.compile(CLOCK_SUFFIX)
_NUMERIC = re.compile(r"(\d{1,4})([-/. ]) ?(\d{1,2})\2 ?(\d{1,4})\.?")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d{1,2}) ?[月월](?: ?(\d{1,2}) ?[日일])?")
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911}  # the year before each one's first
_ERA_YEAR = re.compile(rf"({'|'.join(_ERAS)}) ?(\d{{1,3}}|元)(?= ?年)")
_TAIWANESE_YEAR = re.compile(r"1[0-2]\d(?=年|/\d\d/\d\d$)")
_WEEKDAY = re.compile(r" ?(?:\([月火水木金土日]\)|(?:星期|[周週])[一二三四五六日天])$")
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
    if match[4] in ("p", "P") or re.search(AFTERNOON, match[0]):
        hours = hours % 12 + 12
    elif match[4] or re.search(MORNING, match[0]):
        hours %= 12
    return timedelta(hours=hours, minutes=int(match[2]), seconds=float(match[3] or 0))


def _in_common_era(text: str) -> str:
    """Rewrites a year of a Japanese era, or of Taiwan's calendar, which often goes unnamed."""
    if match := _ERA_YEAR.match(text):
        year = _ERAS[match[1]] + (1 if match[2] == "元" else int(match[2]))
    elif match := _TAIWANESE_YEAR.match(text):
        year = _ERAS["民國"] + int(match[0])
    else:
        return text
    return f"{year}{text[match.end() :]}"


def _readings(text: str) -> dict[str, Parts]:
    text = _in_common_era(_WEEKDAY.sub("", text))
    if match := _NUMERIC.fullmatch(text):
        first, middle, last = match[1], int(match[3]), match[4]
        if len(first) == 4:
            return dict.fromkeys(ORDERS, (int(first), middle, int(last)))
        readings = {
            "dmy": (full_year(last), middle, int(first)),
            "mdy": (full_year(last), int(first), middle),
        }
        return readings | {"ymd": (full_year(first), middle, int(last))}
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
    month = month_number(words[0]) if len(words) == 1 and words[0].isalpha() else None
    if month is None:
        return None
    match numbers:
        # "Jan-24" is Excel's month and year; "Jan 24" and "24-Jan" are days without a year.
        case [year] if len(year) == 4 or (tokens[0] == words[0] and re.search(r"[-'’/]\d\d$", plain)):
            return full_year(year), month, 1
        case [year, day] if len(year) == 4:
            return int(year), month, int(day)
        case [day, year]:
            return full_year(year), month, int(day)
    return None
