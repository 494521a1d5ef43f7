"""Warns of years and months that the data covers only in part."""

from collections.abc import Sequence
from datetime import date
from itertools import takewhile

from core.sheets.findings._frame import Frame
from core.sheets.findings._model import Finding
from core.sheets.findings._series import Point, Series
from core.sheets.language import counted, first_few, month_index, month_start

_NOTABLE_UNDATED = 0.03


def check_coverage(series: Series, periods: Sequence[Point], fiscal_start: int) -> list[Finding | None]:
    return [
        _partial_years(series, periods, fiscal_start),
        _partial_end(series, periods),
        _gaps(series, periods),
    ]


def year_of(point: Point, fiscal_start: int) -> int:
    """A fiscal year is named for the year that it ends in."""
    return (month_index(point.start) + (13 - fiscal_start) % 12) // 12


def year_name(year: int, fiscal_start: int) -> str:
    return str(year) if fiscal_start == 1 else f"FY{year}"


def _partial_years(series: Series, periods: Sequence[Point], fiscal_start: int) -> Finding | None:
    grain = series.period_grain
    full = {"month": 12, "quarter": 4}.get(grain)
    if full is None or len(periods) <= full:
        return None
    years = [year_of(period, fiscal_start) for period in periods]
    edges = [year for year in (years[0], years[-1]) if years.count(year) < full]
    parts = [
        f"{year_name(year, fiscal_start)} has only {counted(years.count(year), grain)}" for year in edges
    ]
    text = f"{' and '.join(parts)}: don't compare full years."
    return Finding("partial period", text, series.periods_sql, 0.7, "warning") if parts else None


def _partial_end(series: Series, periods: Sequence[Point]) -> Finding | None:
    last = periods[-1]
    if not last.partial:
        return None
    if thin := list(takewhile(lambda p: p.partial, periods[-2:0:-1]))[::-1]:
        since, rows = series.name(thin[0].start, "month"), sum(p.rows for p in (*thin, last))
        text = f"From {since} on there are only {rows:,} rows, so the trend leaves those months out."
        return Finding("partial period", text, series.periods_sql, 0.75, "warning")
    why = (
        f"stops on day {series.days[-1].start.day}"
        if series.grain == "day" and series.days[-1].start < last.end
        else f"has only {counted(last.rows, 'row')}"
    )
    text = f"{series.name(last.start, series.period_grain)} {why}, so the trend leaves it out."
    return Finding("partial period", text, series.sql, 0.65, "warning")


def empty_months(periods: Sequence[Point]) -> list[date]:
    present = {month_index(period.start) for period in periods}
    return [month_start(index) for index in range(min(present), max(present)) if index not in present]


def undated(frame: Frame, series: Series) -> Finding | None:
    sql = frame.where(f"{series.timeline.sql} IS NULL").totals_sql
    [(rows, size, *_)] = frame.ask(sql) if not frame.unpivoted else [(0, 0)]
    if not size or abs(size) < _NOTABLE_UNDATED * abs(frame.totals()[0] or 0):
        return None
    text = f"The trend leaves out {counted(rows, 'row')} with no date ({frame.main.show(size)})."
    return Finding("undated", text, sql, 0.75, "warning", count=rows)


def _gaps(series: Series, periods: Sequence[Point]) -> Finding | None:
    missing = empty_months(periods)
    if series.period_grain != "month" or not missing:
        return None
    text = f"Nothing is recorded for {first_few([series.name(month, 'month') for month in missing])}."
    return Finding("missing period", text, series.periods_sql, 0.6, "warning")
