"""How one piece of text spells a time of day, or a length of time."""

import re
from datetime import timedelta

# These also run in the engine.
MORNING, AFTERNOON = "上午|午前|오전", "下午|午後|오후"
_GAP = "[ \u00a0\u202f]"
HALF = rf"(?:{_GAP}?([AaPp])\.?{_GAP}?[Mm]?\.?)??"  # lazy, as the P of PST is no half of the day
HOURS = r"h|hrs?|hours?|std|stunden?|heures?|horas?|uur|godz|ч|小时|小時|時間|시간"
_MINUTES = r"m|mins?|mn|minutes?|minuten|minutos?|мин|分钟|分鐘|分|분"
_SECONDS = r"s|secs?|seconds?|sek|сек|秒|초"
_AMOUNT = r"\d{1,6}(?:[.,]\d{1,2}|\.\d+)?|\.\d+"
_CLOCK = re.compile(
    rf"(?:{MORNING}|{AFTERNOON})? ?(\d{{1,2}}):([0-5]\d)(?::(\d\d(?:\.\d+)?))?{HALF}(?: Uhr)?"
)
_FRENCH_CLOCK = re.compile(r"([01]?\d|2[0-3]) ?[hH] ?([0-5]\d)?")
# Python and .NET put whole days in front.
_ELAPSED = re.compile(
    rf"(?:(?P<d>\d{{1,4}})(?: days?,? |\.(?=\d\d:\d\d:)))?(?P<h>\d{{1,6}}):(?P<m>[0-5]\d)"
    rf"(?::(?P<s>\d\d(?:\.\d+)?))?(?: ?(?:{HOURS})\.?)?",
    re.IGNORECASE,
)
_WORDED = re.compile(
    rf"(?:PT)?(?:(?P<h>{_AMOUNT}) ?(?:{HOURS})\.?,? ?)?"
    rf"(?:(?P<m>{_AMOUNT})(?: ?(?:{_MINUTES})\.?,? ?|(?(h)(?<=\D\d\d)$|(?!))))?"
    rf"(?:(?P<s>{_AMOUNT}) ?(?:{_SECONDS})\.?)?",
    re.IGNORECASE,
)
_DAY = timedelta(days=1)
_ONE_LETTER = re.compile(r"-?[\d.,]+ ?[mMsSH]")  # metres, millions, the 1990s, a pencil


def clock_time(match: re.Match[str]) -> timedelta:
    """From a match of hours, minutes, seconds and A or P."""
    hours, worded = int(match[1]), not match[0].isascii()
    if match[4] in ("p", "P") or (worded and re.search(AFTERNOON, match[0])):
        hours = hours % 12 + 12
    elif match[4] or (worded and re.search(MORNING, match[0])):
        hours %= 12
    return timedelta(hours=hours, minutes=int(match[2]), seconds=float(match[3] or 0))


def read_time_of_day(text: str) -> timedelta | None:
    """13:05, 1:05 PM or 13h05, as the time since midnight."""
    if french := _FRENCH_CLOCK.fullmatch(text):
        return timedelta(hours=int(french[1]), minutes=int(french[2] or 0))
    match = _CLOCK.fullmatch(text)
    return time if match and (time := clock_time(match)) <= _DAY else None


def read_duration(text: str) -> timedelta | None:
    """37:30, -0:45, 2h, 0,5 Std, 1h 30m, 1h30, 45m or PT1H30M."""
    unsigned = text.removeprefix("-").removeprefix("−").removeprefix("+")
    match = _ELAPSED.fullmatch(unsigned) or _WORDED.fullmatch(unsigned)
    parts = {name: float(n.replace(",", ".")) for name, n in match.groupdict().items() if n} if match else {}
    if not parts:
        return None
    days, hours, minutes, seconds = (parts.get(name, 0) for name in "dhms")
    length = timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)
    return -length if text[0] in "-−" else length


def read_clock(text: str) -> timedelta | None:
    """Either of the two, where the text can be nothing else."""
    if _ONE_LETTER.fullmatch(text):
        return None
    time_of_day = read_time_of_day(text)
    return read_duration(text) if time_of_day is None else time_of_day
