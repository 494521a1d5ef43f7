"""A frame's figures along its dates, in periods that are fair to compare."""

import math
from calendar import monthrange
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby, pairwise, takewhile
from statistics import median

from core.sheets.findings._frame import Frame
from core.sheets.language import NO_YEAR, Grain, month_index, month_start
from core.sheets.meaning import Timeline

_STRAY_GAP_DAYS = 366
_STRAY_SHARE = 0.03
_THIN_PERIOD = 0.6
_SHORT_SPAN_DAYS = 62
_WEEK = 7
_UNCOVERED = 0.2  # of the other months' rows fall on the days that a partial month lacks
_RUN_OFF, _FEWEST_USUAL_ROWS, _LONGEST_RUN_OFF = 0.5, 6, 6
_RUN_IN = 0.1
_REAL_DATES = (date(1900, 1, 1), date(2200, 1, 1))  # systems write the others for "never"


@dataclass(frozen=True)
class Point:
    start: date
    end: date
    rows: int
    values: Sequence[float | None]
    partial: bool = False

    @property
    def value(self) -> float:
        return self.values[0] or 0


@dataclass(frozen=True)
class Series:
    timeline: Timeline
    sql: str
    days: Sequence[Point]
    """One for each date that has figures."""
    strays: Sequence[Point]
    """The few dates that lie years from the rest, which are probably typing slips."""
    grain: Grain
    periods_sql: str
    """Like `sql`, but by month where that is by day."""

    def name(self, day: date, grain: Grain | None = None) -> str:
        return self.timeline.name(day, grain or self.grain)

    @property
    def yearless(self) -> bool:
        return self.timeline.grain is not None and self.days[0].start.year in (NO_YEAR, NO_YEAR + 1)

    @property
    def period_grain(self) -> Grain:
        return "month" if self.grain == "day" else self.grain

    @property
    def short(self) -> bool:
        return (self.days[-1].start - self.days[0].start).days < _SHORT_SPAN_DAYS

    @property
    def span(self) -> str:
        first, last = self.days[0].start, self.days[-1].start
        grain = "month" if self.grain in ("day", "week") and not self.short else self.grain
        opening, closing = self.name(first, grain), self.name(last, grain)
        if first == last:
            return opening
        if first.year == last.year and not self.timeline.names:
            same_month = grain in ("day", "week") and first.month == last.month
            opening = str(first.day) if same_month else opening.removesuffix(f" {first.year}")
        return f"{opening} to {closing}" if "-" in closing or "–" in closing else f"{opening}–{closing}"


def read_series(frame: Frame) -> Series | None:
    if frame.timeline is None:
        return None
    sql = frame.select([f"{frame.timeline.sql} AS period", *frame.figures], "GROUP BY 1 ORDER BY 1")
    days = [Point(day, day, rows, values) for day, rows, *values in frame.ask(sql) if day is not None]
    days = [day for day in days if any(value is not None for value in day.values)]
    # Months still to come are often filled with zeros.
    while len(days) > 1 and frame.main.adds_up and not any(days[-1].values):
        days.pop()
    if not days:
        return None
    series = series_of(frame.timeline, days)
    month = f"date_trunc('month', {frame.timeline.sql})::DATE AS period"
    monthly = frame.select([month, *frame.figures], "GROUP BY 1 ORDER BY 1")
    return replace(series, sql=sql, periods_sql=monthly if series.grain == "day" else sql)


def series_of(timeline: Timeline, days: list[Point]) -> Series:
    """Of figures that are totalled already, so it has no SQL."""
    usual = _without_strays([day for day in days if _REAL_DATES[0] < day.start < _REAL_DATES[1]] or days)
    strays = [day for day in days if not usual[0].start <= day.start <= usual[-1].start]
    spacing = _grain([day.start for day in usual])
    # Mar 2021 and Mar 2022 are two financial years.
    grain = (
        spacing if (timeline.grain, spacing) == ("month", "year") and usual[2:] else timeline.grain or spacing
    )
    return Series(timeline, "", usual, strays, grain, "")


def _without_strays(days: list[Point]) -> list[Point]:
    gaps = [(after.start - before.start).days for before, after in pairwise(days)]
    if len(gaps) < 10:
        return days
    far = max(_STRAY_GAP_DAYS / 2, 30 * median(gaps))
    allowed = max(1, _STRAY_SHARE * sum(day.rows for day in days))
    breaks = [index + 1 for index, gap in enumerate(gaps) if gap > far]
    first = max((at for at in breaks if sum(day.rows for day in days[:at]) <= allowed), default=0)
    last = min((at for at in breaks if sum(day.rows for day in days[at:]) <= allowed), default=len(days))
    return days[first:last] or days


def _grain(dates: Sequence[date]) -> Grain:
    steps = [month_index(after) - month_index(before) for before, after in pairwise(dates)]
    days = [day.day for day in dates]
    if steps and all(steps) and (max(days) - min(days) <= 3 or min(days) >= 26):
        step = math.gcd(*steps)
        return "year" if step % 12 == 0 else "quarter" if step % 3 == 0 else "month"
    return "week" if len(dates) >= 4 and len({day.weekday() for day in dates}) == 1 else "day"


def periods_of(series: Series) -> list[Point]:
    """Days are added up into months. A first or last period that the data covers in part is marked."""
    if series.grain != "day":
        return _mark_thin_end(list(series.days))
    gaps = sorted((after.start - before.start).days for before, after in pairwise(series.days))
    # Weekends and quiet spells don't make a month partial.
    slack = gaps[int(0.95 * len(gaps))] - 1 if gaps else 0
    first, last = series.days[0].start, series.days[-1].start
    months = []
    for index, members in groupby(series.days, lambda day: month_index(day.start)):
        days, start = list(members), month_start(index)
        end = start.replace(day=monthrange(start.year, start.month)[1])
        values = [
            sum(value or 0 for value in column) for column in zip(*(d.values for d in days), strict=True)
        ]
        partial = (first - start).days > slack + (start.month == 1) or (end - last).days > slack
        months.append(Point(start, end, sum(day.rows for day in days), values, partial))
    if months[1:]:
        later, earlier = (
            [d for d in series.days if not m.start <= d.start <= m.end] for m in (months[0], months[-1])
        )
        if _share(later, range(1, first.day)) > _UNCOVERED and first.day > _WEEK:
            months[0] = replace(months[0], partial=True)
        if (
            _share(earlier, range(last.day + 1, months[-1].end.day + 1)) > _UNCOVERED
            and (months[-1].end - last).days > _WEEK
        ):
            months[-1] = replace(months[-1], partial=True)
    return _mark_run_in(_mark_run_off(months))


def _share(days: Sequence[Point], of_month: range) -> float:
    return sum(day.rows for day in days if day.start.day in of_month) / sum(day.rows for day in days)


def _mark_run_off(months: list[Point]) -> list[Point]:
    """After the records end, a few late payments or bookings made ahead trickle on."""
    for at in range(max(3, len(months) - _LONGEST_RUN_OFF), len(months)):
        usual = median(month.rows for month in months[:at][-12:])
        # A quiet season was as quiet a year before.
        seasonal = any(
            month_index(m.start) == month_index(months[at].start) - 12 and m.rows < _RUN_OFF * usual
            for m in months
        )
        if (
            usual >= _FEWEST_USUAL_ROWS
            and not seasonal
            and all(m.rows < _RUN_OFF * usual for m in months[at:])
        ):
            return [*months[:at], *(replace(month, partial=True) for month in months[at:])]
    return months


def _mark_run_in(months: list[Point]) -> list[Point]:
    """Before the records begin, a few old cases that were carried over."""
    few = min(_FEWEST_USUAL_ROWS, _RUN_IN * max(month.rows for month in months))
    thin = len(list(takewhile(lambda month: month.rows < few, months)))
    return [*(replace(month, partial=True) for month in months[:thin]), *months[thin:]]


def _mark_thin_end(points: list[Point]) -> list[Point]:
    """In regular returns, a last period with far fewer rows than any other has not all come in yet."""
    if len(points) >= 3 and points[-1].rows < _THIN_PERIOD * min(point.rows for point in points[-7:-1]):
        points[-1] = replace(points[-1], partial=True)
    return points
