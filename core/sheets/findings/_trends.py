"""How an amount changed over time, like for like, and what drove the change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, groupby, pairwise
from statistics import median

from core.sheets import literal
from core.sheets.findings._coverage import check_coverage, year_name, year_of
from core.sheets.findings._frame import BLANK, Frame, label_of
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._periods import month_index, month_start
from core.sheets.findings._series import Point, Series, periods_of
from core.sheets.findings._wording import counted, listed, movement, noun, sentence, short, signed

_FEWEST_ROWS_A_MONTH = 3
_FEWEST_FOR_TREND = 5
_STEADY = 0.65
_SMALL_CHANGE = 0.03
_BREAK = 0.25
_FEWEST_SEASONS = 3
_SEASONAL_SWING = 1.5
_MARGIN_SHIFT = 0.03
_WEEKS_COMPARED = 4
_DRIVER_DIMENSIONS = 3
_DRIVER_SHARE = 0.4


@dataclass(frozen=True)
class _Comparison:
    before: Sequence[Point]
    after: Sequence[Point]
    template: str
    """With {what} and {moved} to fill in."""


def is_dense(series: Series) -> bool:
    """A few scattered payments make no trend, however they are added up."""
    if series.grain != "day":
        return True
    months = month_index(series.days[-1].start) - month_index(series.days[0].start) + 1
    return sum(day.rows for day in series.days) >= _FEWEST_ROWS_A_MONTH * months


def find_trends(frame: Frame, series: Series, fiscal_start: int, found: Harvest) -> None:
    if not is_dense(series):
        return
    periods = periods_of(series)
    whole = [period for period in periods if not period.partial]
    if len(whole) < 2:
        found.add(_peak_day(frame, series))
        return
    comparison = _year_on_year(series, whole, fiscal_start) or _in_sequence(series, whole)
    found.add(_change(frame, series, comparison) if comparison else _range(frame, series, whole))
    found.add(_season(frame, series, whole), *_bottom_line(frame, series, whole, comparison))
    if series.grain == "year" and len(whole) > 2:
        found.add(_since_first(frame, series, whole))
    found.add(*check_coverage(series, periods, fiscal_start))


def _year_on_year(series: Series, whole: Sequence[Point], fiscal_start: int) -> _Comparison | None:
    """The months that the last two years both have, or an earlier pair if this year has barely begun."""
    if series.period_grain not in ("month", "quarter"):
        return None
    by_month = {month_index(point.start): point for point in whole}
    matched = [point for point in whole if month_index(point.start) - 12 in by_month]
    if not matched:
        return None
    year = year_of(matched[-1], fiscal_start)
    after, earlier = ([p for p in matched if year_of(p, fiscal_start) == y] for y in (year, year - 1))
    if len(after) < 3 <= len(earlier) and series.period_grain == "month":
        after, year = earlier, year - 1
    before = [by_month[month_index(point.start) - 12] for point in after]
    step = 3 if series.period_grain == "quarter" else 1
    previous = year_name(year - 1, fiscal_start)
    if len(after) * step == 12:
        return _Comparison(
            before, after, f"{{what}} {{moved}} in {year_name(year, fiscal_start)} on {previous}"
        )
    if any(month_index(b.start) - month_index(a.start) != step for a, b in pairwise(after)):
        shared = counted(len(after), series.period_grain)
        return _Comparison(
            before, after, f"{{what}} {{moved}} on {previous}, over the {shared} that both years have"
        )
    ends = [
        f"Q{(p.start.month + 2) // 3}" if step == 3 and series.timeline.grain else f"{p.start:%b}"
        for p in after
    ]
    span = ends[0] if len(ends) == 1 else f"{ends[0]}–{ends[-1]}"
    return _Comparison(before, after, f"{span} {{what}} {{moved}} on {previous}")


def _in_sequence(series: Series, whole: Sequence[Point]) -> _Comparison | None:
    """With no earlier year to go by: a steady drift, a sudden break, or just the last two periods."""

    def name(point: Point) -> str:
        return series.name(point.start, series.period_grain).replace("{", "{{").replace("}", "}}")

    if series.grain == "week":
        count = min(_WEEKS_COMPARED, len(whole) // 2)
        template = f"{{what}} {{moved}} in the last {count} weeks on the {count} before"
        return _Comparison(whole[-2 * count : -count], whole[-count:], template)
    latest = _Comparison(
        whole[-2:-1], whole[-1:], f"{{what}} {{moved}} in {name(whole[-1])} on {name(whole[-2])}"
    )
    if series.grain == "year" or len(whole) < _FEWEST_FOR_TREND:
        return latest
    # Per day, so that February doesn't look like a slump.
    *earlier, last = paces = [point.value / _days([point]) for point in whole]
    pairs = list(combinations(paces, 2))
    direction = sum((after > before) - (after < before) for before, after in pairs) / len(pairs)
    gain = min((last - paces[0]) * direction, 2 * (last - median(paces)) * direction)
    if abs(direction) >= _STEADY and gain > _SMALL_CHANGE * abs(paces[0]):
        return _Comparison(
            whole[:1], whole[-1:], f"{{what}} {{moved}} from {name(whole[0])} to {name(whole[-1])}"
        )
    high, low = max(earlier), min(earlier)
    return latest if last > high + _BREAK * abs(high) or last < low - _BREAK * abs(low) else None


def _days(points: Sequence[Point]) -> int:
    """1 for each period that the file gives whole, as its length says nothing then."""
    return sum((point.end - point.start).days + 1 for point in points)


def _during(series: Series, points: Sequence[Point]) -> str:
    dates = series.timeline.sql
    if sum(points[0].start <= day.start <= points[-1].end for day in series.days) == sum(
        any(point.start <= day.start <= point.end for point in points) for day in series.days
    ):
        return f"{dates} BETWEEN {literal(points[0].start)} AND {literal(points[-1].end)}"
    return " OR ".join(f"{dates} BETWEEN {literal(point.start)} AND {literal(point.end)}" for point in points)


def _change(frame: Frame, series: Series, comparison: _Comparison) -> Finding | None:
    main = frame.main
    sides = (("before", comparison.before), ("after", comparison.after))
    figures = [
        f"coalesce({main.aggregate} FILTER ({_during(series, side)}), 0) AS {name}" for name, side in sides
    ]
    sql = frame.select(figures)
    [(before, after)] = frame.ask(sql)
    if not before and not after:
        return None
    change = (after - before) / abs(before) if before else 1
    text = comparison.template.format(what=noun(main.name), moved=movement(main, before, after))
    daily = (1 + change) * _days(comparison.before) / _days(comparison.after) - 1 if before > 0 else change
    if abs(change) >= _SMALL_CHANGE > daily * (1 if change > 0 else -1) and abs(daily - change) > 0.01:
        text += f", but {movement(main, 1, 1 + daily)} per day"
        change = daily
    elif abs(change) >= _SMALL_CHANGE and (driver := _driver(frame, figures, before, after)):
        text, sql = text + driver[0], driver[1]
    return Finding("trend", sentence(text), sql, 0.55 + min(abs(change), 1) * 0.3)


def _driver(frame: Frame, figures: Sequence[str], before: float, after: float) -> tuple[str, str] | None:
    """The group that accounts for much of the change, and for more of it than its size would explain."""
    candidates = []
    for dimension in frame.dimensions[:_DRIVER_DIMENSIONS]:
        sql = frame.select([dimension.sql, *figures], "GROUP BY 1 ORDER BY 1")
        for key, old, new in frame.ask(sql):
            share = (new - old) / (after - before)
            excess = share - (old / before if before else 0)
            if share >= _DRIVER_SHARE and excess >= 0.1 and (label := label_of(dimension, key)) != BLANK:
                candidates.append((excess, f", led by {short(label)} ({signed(frame.main, new - old)})", sql))
    return max(candidates)[1:] if candidates else None


def _bottom_line(
    frame: Frame, series: Series, whole: Sequence[Point], comparison: _Comparison | None
) -> Iterator[Finding | None]:
    """Profit is worth a line of its own where it is lost, or parts ways with revenue."""
    index = frame.find("net") or frame.find("profit")
    if not index or frame.main.kind != "revenue":
        return
    losses = [series.name(p.start, series.period_grain) for p in whole if (p.values[index] or 0) < 0]
    if 0 < len(losses) < len(whole):
        yield Finding(
            "loss", f"There was a loss in {listed(losses)}.", series.sql, 0.6 + 0.3 * len(losses) / len(whole)
        )
    if comparison:
        before, after = (
            [sum(point.values[at] or 0 for point in side) for at in (0, index)]
            for side in (comparison.before, comparison.after)
        )
        if min(before[0], after[0]) > 0 and abs(after[1] / after[0] - before[1] / before[0]) >= _MARGIN_SHIFT:
            alone = replace(frame, measures=(frame.measures[index],), dimensions=())
            yield _change(alone, series, comparison)


def _season(frame: Frame, series: Series, whole: Sequence[Point]) -> Finding | None:
    """A peak that falls in the same month, or the one beside it, in every full year."""
    years = [list(months) for _, months in groupby(whole, lambda point: point.start.year)]
    years = [months for months in years if len(months) == 12]
    if series.period_grain != "month" or len(years) < _FEWEST_SEASONS:
        return None
    peaks = sorted(max(months, key=lambda point: point.value).start.month for months in years)
    totals = [sum(months[index].value for months in years) for index in range(12)]
    if peaks[-1] - peaks[0] > 1 or min(totals) <= 0 or max(totals) < _SEASONAL_SWING * min(totals):
        return None
    high, low = (f"{month_start(12 + totals.index(pick(totals))):%b}" for pick in (max, min))
    text = f"The peak season is {high}, at {max(totals) / min(totals):.1f} times the level of {low}."
    return Finding("season", text, series.sql, 0.6)


def _range(frame: Frame, series: Series, whole: Sequence[Point]) -> Finding:
    low, high = (pick(whole, key=lambda point: point.value) for pick in (min, max))
    main, grain = frame.main, series.period_grain
    if low.value == high.value:
        return Finding(
            "trend", sentence(f"{noun(main.name)} held at {main.show(low.value)} a {grain}"), series.sql, 0.3
        )
    ends = [f"{main.show(point.value)} in {series.name(point.start, grain)}" for point in (low, high)]
    return Finding(
        "trend", f"No steady trend: {noun(main.name)} ranged from {ends[0]} to {ends[1]}.", series.sql, 0.45
    )


def _since_first(frame: Frame, series: Series, whole: Sequence[Point]) -> Finding:
    first, last, peak = whole[0], whole[-1], max(whole, key=lambda point: point.value)
    moved = movement(frame.main, first.value, last.value)
    text = f"Since {series.name(first.start)}, {noun(frame.main.name)} {moved}"
    if peak not in (first, last):
        text += f"; the peak was {frame.main.show(peak.value)} in {series.name(peak.start)}"
    return Finding("trend", sentence(text), series.sql, 0.54)


def _peak_day(frame: Frame, series: Series) -> Finding | None:
    total = sum(day.value for day in series.days)
    peak = max(series.days, key=lambda day: day.value)
    if (
        series.grain != "day"
        or len(series.days) < 7
        or peak.value < 2 * total / len(series.days)
        or total <= 0
    ):
        return None
    text = f"The biggest day was {series.name(peak.start)}, with {frame.main.show(peak.value)}."
    return Finding("peak", text, series.sql, 0.4)
