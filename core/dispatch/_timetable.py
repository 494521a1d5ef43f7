"""Reading when a schedule runs, from words or a cron line, and finding its moments."""

import calendar
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

from core.errors import UserError

_DAYS = tuple(name.lower() for name in calendar.day_name)
_DAY_SETS = {
    "daily": "*",
    "day": "*",
    "weekdays": "1-5",
    "weekday": "1-5",
    "weekends": "0,6",
    "weekend": "0,6",
}
_FILLERS = frozenset({"every", "each", "on", "at", "the", "and", "of", "cron"})
_TIME = re.compile(r"(?<![\w:/*-])(\d{1,2})(?:[:.](\d\d)\s*(am|pm)?|\s*(am|pm))(?![\w:])")
_CRON_FIELD = re.compile(r"[\d*][\w*/,#-]*")
_CRON_FIELDS = 5
_LAST_COMMON_DAY = 28
_LONGEST_CITY_WORDS = 3
_EXAMPLES = "Try “weekdays 9:00 Europe/Berlin”, “monday 8am”, “monthly 1 9:00”, “hourly”, or a cron line."


@dataclass(frozen=True)
class Timetable:
    cron: str
    zone: str

    @property
    def has_seconds(self) -> bool:
        return len(self.cron.split()) > _CRON_FIELDS

    def next_after(self, moment: datetime) -> datetime:
        return self._step(moment, backwards=False)

    def last_before(self, moment: datetime) -> datetime:
        return self._step(moment, backwards=True)

    def _step(self, moment: datetime, backwards: bool) -> datetime:
        from croniter import croniter

        moments = croniter(self.cron, moment.astimezone(ZoneInfo(self.zone)), second_at_beginning=True)
        found: datetime = moments.get_prev(datetime) if backwards else moments.get_next(datetime)
        return found

    def label(self, moment: datetime) -> str:
        """Names one firing. When clocks go back, 2:30 comes twice, and a daily job must not."""
        hours = self.cron.split()[-4]
        return f"{moment.astimezone(UTC if '*' in hours else ZoneInfo(self.zone)):%Y%m%dT%H%M%S}"


def read_timetable(text: str, usual_zone: str = "") -> Timetable:
    words = [word for word in re.sub("[\"'“”‘’`]", " ", text).split() if word.lower() not in _FILLERS]
    words, zone = _split_zone(words)
    is_cron = len(words) >= _CRON_FIELDS and all(map(_CRON_FIELD.fullmatch, words[:2]))
    timetable = Timetable(
        " ".join(words) if is_cron else _cron_of(" ".join(words).lower()), zone or usual_zone or "UTC"
    )
    try:
        if len(timetable.cron.split()) > _CRON_FIELDS + 1:
            raise ValueError("too many fields")
        timetable.next_after(datetime.now(UTC))
    except (ValueError, KeyError):
        raise UserError(f"“{timetable.cron}” is not a cron line that ever fires. {_EXAMPLES}") from None
    return timetable


def _split_zone(words: list[str]) -> tuple[list[str], str | None]:
    """A city's name is enough. An abbreviation such as EST would not keep to daylight saving."""
    zones = {zone.lower(): zone for zone in available_timezones() if "/" in zone or zone in ("UTC", "GMT")}
    cities = {
        name.rpartition("/")[2]: zone for name, zone in sorted(zones.items()) if not name.startswith("etc/")
    }
    for size in range(min(len(words), _LONGEST_CITY_WORDS), 0, -1):
        name = "_".join(words[-size:]).lower()
        if found := zones.get(name) or cities.get(name):
            return words[:-size], found
    word = words[-1] if words else ""
    if re.fullmatch(r"[A-Za-z]+/[\w/+-]+|[A-Z]{1,3}T", word) and word not in ("SAT", "OCT"):
        guess = "".join(f" Did you mean {zones[near]}?" for near in get_close_matches(word.lower(), zones, 1))
        raise UserError(f"“{word}” is not a time zone that I know. Name one such as Europe/Berlin.{guess}")
    return words, None


def _cron_of(text: str) -> str:
    if text in ("hourly", "hour"):
        return "0 * * * *"
    time = _TIME.search(text)
    if time is None:
        raise UserError(f"I need a time of day. {_EXAMPLES}")
    hour, minute, half = int(time[1]), int(time[2] or 0), time[3] or time[4]
    if hour > (12 if half else 23) or minute > 59:
        raise UserError(f"“{time[0]}” is not a time of day.")
    hour = hour % 12 + (12 if half == "pm" else 0) if half else hour
    words = [word for word in re.split(r"[\s,]+", text.replace(time[0], " ")) if word]
    if "monthly" in words or "month" in words:
        return (
            f"{minute} {hour} {_day_of_month([word for word in words if not word.startswith('month')])} * *"
        )
    days = [_weekdays(word) for word in words if word not in ("weekly", "week")]
    return f"{minute} {hour} * * {','.join(days) or ('1' if words else '*')}"


def _day_of_month(words: list[str]) -> str:
    day = "".join(word for word in words if word != "day") or "1"
    if day in ("last", "end"):
        return "L"
    if (
        not (match := re.fullmatch(r"(\d{1,2})(?:st|nd|rd|th)?", day))
        or not 1 <= int(match[1]) <= _LAST_COMMON_DAY
    ):
        raise UserError(f"Give a day that every month has, from 1 to {_LAST_COMMON_DAY}, or “last”.")
    return str(int(match[1]))


def _weekdays(word: str) -> str:
    if word in _DAY_SETS:
        return _DAY_SETS[word]
    ends = [
        [day for day in _DAYS if len(end) >= 3 and f"{day}s".startswith(end)] for end in word.split("-", 1)
    ]
    if not all(ends):
        raise UserError(f"I don't understand “{word}”. {_EXAMPLES}")
    return "-".join(end[0][:3] for end in ends)
