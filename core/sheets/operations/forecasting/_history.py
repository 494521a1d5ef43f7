"""A figure's past in whole, evenly spaced periods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from core.errors import UserError
from core.sheets.findings import Point, periods_of, series_of
from core.sheets.language import NO_YEAR, Grain, first_few, listed, month_index
from core.sheets.meaning import ROWS, Meaning, Measure
from core.sheets.operations._calendar import GRAINS, Calendar
from core.sheets.operations._task import Task
from core.sheets.operations._totals import totals, with_periods
from core.sheets.operations.forecasting._methods import FEWEST_PERIODS
from core.sheets.questions import Dimension


@dataclass(frozen=True)
class History:
    calendar: Calendar
    starts: Sequence[date]
    values: Sequence[float]
    partial: Sequence[float]
    """What each period after the last holds so far, of those that have begun."""
    notes: Sequence[str]
    warnings: Sequence[str]


def _by_period(meaning: Meaning, measure: Measure, where: str, sql: str) -> dict[date, tuple[float, int]]:
    dated, when = with_periods(meaning, measure, sql)
    if when is None:
        columns = listed([column.name for column in meaning.table.columns if column.letter], most=20)
        raise UserError(
            f"{meaning.table.file} has no column that dates {measure.name}. Add one headed Date or Month, or "
            f"if it is there, send “/columns NAME is date”. Its columns: {columns}."
        )
    found = totals(dated, where, [measure], [Dimension(when)])
    groups = [g for g in found.rows if g.labels[-1] and g.values[0] is not None] if found else []
    return {g.labels[-1]: (float(g.values[0]), g.rows) for g in sorted(groups, key=lambda g: g.labels[-1])}


def read_history(task: Task, measure: Measure, where: str, wanted: Grain | None, bound: bool) -> History:
    """By the `wanted` period if `bound` to it. Otherwise that is a wish, and the file's own come first."""
    meaning = task.meaning
    daily = _by_period(meaning, measure, where, "{}")
    days = list(daily)
    # Months still to come are often filled with zeros.
    while days[1:] and measure.adds_up and not daily[days[-1]][0]:
        days.pop()
    if not days or not meaning.timeline:
        raise UserError(f"No dated row has a value for {measure.name}, so there is nothing to forecast from.")
    series = series_of(meaning.timeline, [Point(day, day, daily[day][1], ()) for day in days])
    kept, own = [point.start for point in series.days], series.grain
    if wanted and bound and (GRAINS.index(wanted) < GRAINS.index(own) or (meaning.long and wanted != own)):
        raise UserError(f"{meaning.table.file} gives its figures by {own}, so I can forecast only by {own}.")
    grain = wanted if wanted and bound else own if own != "day" else _suiting(kept, wanted)
    opening = task.fiscal_start if grain != own else kept[0].month if meaning.long and own == "year" else 1
    calendar = Calendar(grain, opening, kept[0].year <= NO_YEAR + 1)
    found = daily if meaning.long else _by_period(meaning, measure, where, calendar.sql)
    found = {calendar.start(day): figures for day, figures in found.items()}
    starts = [calendar.start(kept[0])]
    while (following := calendar.start(starts[-1], 1)) <= kept[-1]:
        starts.append(following)
    flows = measure.adds_up and not measure.latest
    notes, warnings = [], []
    if strays := [str(point.start) for point in series.strays]:
        warnings.append(f"Left out, as far from the other dates: {first_few(strays)}.")
    opens, closes = _covered(task, measure, calendar, own, kept)
    begun = [start for start in starts if calendar.start(start, 1) > closes and (flows or own == "day")]
    if flows and starts[0] < opens and starts[0] not in begun:
        notes.append(f"{calendar.name(starts.pop(0))} is left out, as the file has only part of it.")
    starts, partial = starts[: len(starts) - len(begun)], [found.get(start, (0.0, 0))[0] for start in begun]
    gaps = [calendar.name(start) for start in starts if start not in found]
    if 2 * len(gaps) > len(starts):
        raise UserError(
            f"There is too little history to forecast {measure.name}: "
            f"{len(gaps):,} of the {len(starts):,} {grain}s have no rows."
        )
    if gaps:
        how = "zero" if flows and own == "day" else "the same as the period before"
        (notes if grain == "day" else warnings).append(
            f"With no rows, and taken as {how}: {first_few(gaps)}."
        )
    values: list[float] = []
    for start in starts:
        missing = values[-1] if values and not (flows and own == "day") else 0.0
        values.append(found[start][0] if start in found else missing)
    return History(calendar, starts, values, partial, notes, warnings)


def _suiting(days: Sequence[date], wanted: Grain | None) -> Grain:
    """Months, unless the past is too short for them and nobody has spoken of any."""
    if wanted in ("day", "week"):
        return wanted
    few = month_index(days[-1]) - month_index(days[0]) <= FEWEST_PERIODS
    weeks = {day.isocalendar()[:2] for day in days}
    return "week" if few and not wanted and len(weeks) > 2 * FEWEST_PERIODS else "month"


def _covered(
    task: Task, measure: Measure, calendar: Calendar, own: Grain, days: Sequence[date]
) -> tuple[date, date]:
    """The first day of the time that the file has in full, and the day after its last."""
    meaning, steps = task.meaning, calendar if calendar.grain == own else Calendar(own)
    assert meaning.timeline
    # A customer who has stopped buying doesn't end the file, so all its rows say how far it goes.
    dated = _by_period(meaning, measure if measure.shaped else ROWS, "", "{}")
    first, last = calendar.start(days[0]), calendar.start(days[-1], 1)
    points = [Point(day, day, rows, ()) for day, (_, rows) in dated.items() if first <= day < last]
    series = replace(series_of(meaning.timeline, points), grain=own)
    whole = [period for period in periods_of(series) if not period.partial]
    if own == "day" and calendar.grain in ("day", "week"):
        weekend = timedelta(2 * all(point.start.weekday() < 5 for point in points))
        return points[0].start, points[-1].start + timedelta(1) + weekend
    if not whole:
        return last, first
    if own == "day":
        return whole[0].start, whole[-1].end + timedelta(1)
    opens, closes = steps.start(whole[0].start), steps.start(whole[-1].start, 1)
    running = steps.start(whole[-1].start) <= task.today < closes - timedelta(1)
    return opens, steps.start(whole[-1].start) if running else closes
