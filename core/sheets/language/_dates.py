"""How one piece of text spells a date."""

import re
import unicodedata
from datetime import datetime, timedelta
from functools import lru_cache

from core.sheets.language._durations import AFTERNOON, HALF, MORNING, clock_time
from core.sheets.language._months import full_year, month_number
from core.sheets.language._numbers import INVISIBLE
from core.sheets.language.words import run_together

ORDERS = ("dmy", "mdy", "ymd")
_ZONE = r"((?:Z|UTC|[A-Z]{1,3}T)?(?: ?[+-]\d\d?(?::?\d\d)?)?(?: UTC)?)(?: ?[(\[]\D+[)\]]| Uhr)?"
# It also runs in the engine. SAS puts a colon after the date, and Oracle writes 10.15.00.
CLOCK_SUFFIX = (
    rf"(?:[T:]|,? +(?:(?:at|um|à|às|klo?\.?|[-|/]) )?| *(?:{MORNING}|{AFTERNOON}) ?)"
    rf"([01]?\d|2[0-4])[:.h]([0-5]\d)(?:[:.](\d\d(?:\.\d+)?))?{HALF} ?{_ZONE}$"
)
# Hours east of UTC. CST is taken as America's; IST, which names three zones, is left out.
_ZONES = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "SAST": 2, "SGT": 8, "HKT": 8, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5, "ACDT": 10.5, "AEST": 10,
    "AEDT": 11, "NZST": 12, "NZDT": 13, "BRT": -3, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6,
    "CST": -6, "PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10,
}  # fmt: skip
# What banks and people add to a date: a second one from which it counts, a footnote's mark, a comment.
_REMARK = re.compile(
    r" +(?:as (?:of|at)|w\.e\.f\.?|effective|valuta|value|valeur)\b.*"
    r"| *(?:\*+|\([^()]*\))$",
    re.I,
)
# Rarer ways to write a time beside its date, and how to make each usual. They too run in the engine.
_REWRITES = (
    (r"(:\d\d:\d\d)[,:](\d{3})", r"\1.\2"),
    (r"^(\w{3},? +\w{3} +\d\d?) (\d\d:\d\d:\d\d)( [A-Z+-]\S*|) (\d{4})$", r"\1 \4 \2\3"),
    (r"^(\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?),? (.{5,}\d)( [A-Z]{3,4}|)$", r"\2 \1\3"),
    (r"^((?:19|20)\d\d)-?([01]\d)-?([0-3]\d)[-T ;]([0-2]\d)[:.]?([0-5]\d)[:.]?(\d\d)", r"\1-\2-\3 \4:\5:\6"),
    (r" ?(\d\d?)[時时시] ?(\d\d)[分분] ?(\d\d)[秒초]$", r" \1:\2:\3"),
    (r" ?(\d\d?)[時时시] ?(\d\d)[分분]$", r" \1:\2"),
    (r"(\d{4},?(?: at)? \d\d?) ?([AaPp][Mm])$", r"\1:00 \2"),
)
_WEEKDAYS = """
    monday tuesday wednesday thursday friday saturday sunday montag dienstag mittwoch donnerstag freitag
    samstag sonntag lundi mardi mercredi jeudi vendredi samedi dimanche lunes martes miercoles jueves viernes
    sabado domingo lunedi martedi mercoledi giovedi venerdi sabato domenica segunda terca quarta quinta sexta
    maandag dinsdag woensdag donderdag vrijdag zaterdag zondag пн вт ср чт пт сб вс"""
_WEEKDAY_STARTS = {name[:length] for name in _WEEKDAYS.split() for length in (2, 3, 4, 5, None)}
_WORD_AT_AN_END = re.compile(r"^([^\W\d]+)(?:-feira)?\W+|[\s,]+([^\W\d]+)\.?$")
_TIDY = str.maketrans("–‐‑−\\", "----/", INVISIBLE)
# Iran's and the Hijri calendar's years can't be taken for ours; Thailand's run 543 ahead.
_YEARS, _OTHER_CALENDARS, _THAI_YEARS = range(1000, 10_000), range(1300, 1500), range(2443, 2644)

_SUFFIX = re.compile(CLOCK_SUFFIX)
_ISO_DAY = re.compile(r"20[0-9][0-9]-(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])")  # sure to exist
_SHORTEST_STAMP = len("1/1/24 1:05")
_WORD_AND_NUMBER = re.compile(r"([A-Za-z]+)[- ]?[0-9]+")
_USUAL = re.compile(r"\d{4}-\d\d-\d\d(?:$|[T ]\d\d:\d\d:\d\d(?![,:]))")
# Quicken writes 1/ 5'24.
_NUMERIC = re.compile(r"'?(\d{1,4}) ?([-/. ]) ?(\d{1,2}) ?(?:\2|') ?(\d{1,4})(?:\.|Z|[+-]\d\d:\d\d)?")
_YEAR_WORD = re.compile(r"(?<=\d) ?(?:г|года|р|року|r|roku)\.?$")
_VIETNAMESE = re.compile(r"(?:ngày )?(\d\d?) (?:tháng|thg) (\d\d?)(?:,| năm)? (\d{4})", re.IGNORECASE)
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d{1,2}) ?[月월](?: ?(\d{1,2}) ?[日일])?")
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911}  # the year before each one's first
_ERA_YEAR = re.compile(rf"({'|'.join(_ERAS)}) ?(\d{{1,3}}|元)(?= ?年)")
_ERA_LETTER = re.compile(r"([RH])(\d\d?)(?=/\d\d?/\d\d?$|\.\d\d\.\d\d$)")
_TAIWANESE_YEAR = re.compile(r"1[0-2]\d(?=年|/\d\d/\d\d$)")
_WEEKDAY = re.compile(r" ?(?:\([月火水木金土日]\)|(?:星期|[周週])[一二三四五六日天])$")
_YEAR_MONTH = re.compile(r"(?P<y>(?:19|20)\d\d)[-/M](?P<m>\d\d)|(?P<m2>\d\d?)[-/](?P<y2>(?:19|20)\d\d)")
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|del?)\b")

Parts = tuple[int, int, int]


@lru_cache(maxsize=4096)
def read_date(text: str) -> dict[str, datetime]:
    """The text's meaning under each order in which it has one. An unmistakable date has all three."""
    # Quick answers for the commonest cells: ISO dates, and references such as INV-1001.
    if _ISO_DAY.fullmatch(text):
        return dict.fromkeys(ORDERS, datetime.fromisoformat(text))
    if (named := _WORD_AND_NUMBER.fullmatch(text)) and not month_number(named[1]):
        return {}
    text, clock = _REMARK.sub("", unicodedata.normalize("NFKC", text).translate(_TIDY).strip()), timedelta()
    if rewrite := rewrite_for(text):
        text = re.sub(*rewrite, text)
    if suffix := _SUFFIX.search(text):
        text, clock = text[: suffix.start()], clock_time(suffix)
    found = {}
    for order, (year, month, day) in (_readings(text) or _without_weekday(text)).items():
        try:
            if year in _YEARS and year not in _OTHER_CALENDARS:
                found[order] = datetime(year - 543 * (year in _THAI_YEARS), month, day) + clock
        except (ValueError, OverflowError):
            continue
    return found


def rewrite_for(text: str) -> tuple[str, str] | None:
    """The pattern and replacement that put this text's time in the usual form, if it needs one."""
    if len(text) < _SHORTEST_STAMP or _USUAL.match(text):
        return None
    return next((rewrite for rewrite in _REWRITES if re.search(rewrite[0], text)), None)


def clock_suffix(text: str) -> re.Match[str] | None:
    """The time after a date: hours, minutes, seconds, A or P, and the zone."""
    return _SUFFIX.search(text)


def utc_offset(zone: str) -> int | None:
    """Minutes east of UTC, for Z, +02:00, GMT-5 or PST."""
    if match := re.search(r"([+-])(\d\d?):?(\d\d)?(?!\d)", zone):
        return int(f"{match[1]}1") * (int(match[2]) * 60 + int(match[3] or 0))
    return int(_ZONES[zone.strip()] * 60) if zone.strip() in _ZONES else None


def is_year_month(text: str) -> bool:
    return bool(_YEAR_MONTH.fullmatch(text))


def _in_common_era(text: str) -> str:
    """Rewrites a year of a Japanese era, or of Taiwan's calendar, which often goes unnamed."""
    if match := _ERA_YEAR.match(text):
        year = _ERAS[match[1]] + (1 if match[2] == "元" else int(match[2]))
    elif match := _ERA_LETTER.match(text):
        year = _ERAS["令和" if match[1] == "R" else "平成"] + int(match[2])
    elif match := _TAIWANESE_YEAR.match(text):
        year = _ERAS["民國"] + int(match[0])
    else:
        return text
    return f"{year}{text[match.end() :]}"


def _without_weekday(text: str) -> dict[str, Parts]:
    for match in _WORD_AT_AN_END.finditer(text):
        if run_together(match[1] or match[2]) in _WEEKDAY_STARTS:
            return _readings(text[: match.start()] + text[match.end() :])
    return {}


def _readings(text: str) -> dict[str, Parts]:
    text = _in_common_era(_YEAR_WORD.sub("", _WEEKDAY.sub("", text)))
    if match := _VIETNAMESE.fullmatch(text):
        return dict.fromkeys(ORDERS, (int(match[3]), int(match[2]), int(match[1])))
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
