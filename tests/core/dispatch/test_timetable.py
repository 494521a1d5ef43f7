from datetime import UTC, datetime

import pytest

from core.dispatch._timetable import Timetable, read_timetable
from core.errors import UserError


@pytest.mark.parametrize(
    ("typed", "cron", "zone"),
    [
        ("weekdays 9:00 Europe/Berlin", "0 9 * * 1-5", "Europe/Berlin"),
        ("every day at 17:30", "30 17 * * *", "UTC"),
        ("9.15 tokyo", "15 9 * * *", "Asia/Tokyo"),
        ("Mondays and Thursday 8am america/new_york", "0 8 * * mon,thu", "America/New_York"),
        ("mon-fri 12am", "0 0 * * mon-fri", "UTC"),
        ("weekly 12:30 pm", "30 12 * * 1", "UTC"),
        ("monthly on the 3rd 9:00", "0 9 3 * *", "UTC"),
        ("monthly last day 18:00 UTC", "0 18 L * *", "UTC"),
        ("hourly", "0 * * * *", "UTC"),
        ("“*/15 8-17 * * MON-FRI” Europe/London", "*/15 8-17 * * MON-FRI", "Europe/London"),
        ("cron 0 9 1 * *", "0 9 1 * *", "UTC"),
    ],
)
def test_words_and_cron_lines(typed, cron, zone):
    assert read_timetable(typed) == Timetable(cron, zone)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "time of day"),
        ("daily 25:00", "not a time of day"),
        ("daily 9:00 Europe/Berln", "Did you mean Europe/Berlin"),
        ("daily 9:00 EST", "not a time zone"),
        ("fortnightly 9:00", "fortnightly"),
        ("monthly 31 9:00", "every month has"),
        ("0 9 30 2 *", "ever fires"),
        ("61 9 * * *", "ever fires"),
    ],
)
def test_a_fault_is_named(typed, cause):
    with pytest.raises(UserError, match=cause):
        read_timetable(typed)


def moments(typed, start, count):
    timetable, moment, found = read_timetable(typed), start, {}
    while len(found) < count:
        moment = timetable.next_after(moment)
        found.setdefault(timetable.label(moment), f"{moment.astimezone(UTC):%d %H:%M}")
    return list(found.values())


def test_nine_stays_nine_across_daylight_saving():
    assert moments("daily 9:00 Berlin", datetime(2027, 3, 27, tzinfo=UTC), 2) == ["27 08:00", "28 07:00"]


def test_a_skipped_or_repeated_hour_still_fires_once_a_day():
    for start in (datetime(2027, 3, 26, 12, tzinfo=UTC), datetime(2027, 10, 29, 12, tzinfo=UTC)):
        days = [moment[:2] for moment in moments("daily 2:30 Berlin", start, 3)]
        assert days in (["27", "28", "29"], ["30", "31", "01"])


def test_an_hourly_job_runs_in_both_of_the_repeated_hours():
    start = datetime(2027, 10, 30, 23, 30, tzinfo=UTC)
    assert moments("hourly Berlin", start, 3) == ["31 00:00", "31 01:00", "31 02:00"]


@pytest.mark.parametrize("place", ["New York", "America/New York", "new_york"])
def test_a_city_may_have_several_words(place):
    timetable = read_timetable(f"weekdays 9am {place}")
    assert (timetable.cron, timetable.zone) == ("0 9 * * 1-5", "America/New_York")
