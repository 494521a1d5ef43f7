"""How an amount changed over time, like for like, and what drove the change."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, groupby, pairwise
from statistics import correlation, fmean, median

from core.sheets import literal, quote
from core.sheets.findings._exhibits import over_time
from core.sheets.findings._frame import Frame
from core.sheets.findings._model import Finding, Harvest
from core.sheets.findings._series import Point, Series, periods_of, read_series
from core.sheets.findings._study import Study
from core.sheets.findings._wording import movement, noun, sentence
from core.sheets.findings.rules._changes import SMALL_CHANGE, Comparison, days_in, find_change, find_mover
from core.sheets.findings.rules._coverage import check_coverage, empty_months, undated, year_name, year_of
from core.sheets.language import counted, first_few, month_index, month_start
from core.sheets.language.words import NOT_SALES
from core.sheets.meaning import ROWS

_FEWEST_ROWS_A_MONTH = 3
_FEWEST_FOR_TREND = 5
_STEADY = 0.65
_BREAK = 0.25
_FEWEST_SEASONS = 3
# Two years show a season only if they have nearly the same shape.
_SAME_SHAPE = 0.9
_STEADY_SWING = 0.15
_SEASONAL_SWING = 1.5
_ONE_MONTH = 0.8
_RIVAL = 0.97
_MARGIN_SHIFT = 0.03
_WEEKS_COMPARED = 4
_PARTING_STAKE = 0.74
_PERIODS_AT_EACH_END = 3
_FEWEST_DAYS_DRAWN = 7
# Recent invoices are always the unpaid ones, and a list of tickets is seldom all that came in.
NO_COURSE = ("open items", "tickets", "inventory")


def find(study: Study, found: Harvest) -> None:
    frame, series, meaning = study.frame, study.series, study.meaning
    if not frame.main.adds_up and meaning.date and set(meaning.with_role("id")) - set(frame.dimensions):
        # Calls have no amount to add up, but how many came in matters.
        series = read_series(frame := replace(frame, measures=(ROWS,)))
        series = (
            series if series and series.grain == "day" and max(day.rows for day in series.days) > 1 else None
        )
    if not series or not frame.main.adds_up or frame.main.kind == "stock" or frame.unlike_rows:
        return
    _exhibit(frame, series, found)
    # The assets bought in one year and in the next are not one figure that rose or fell.
    each_once = any(
        meaning.of(column).distinct == meaning.table.rows for column in meaning.with_role("label")
    )
    if series.grain == "year" and each_once and not meaning.long:
        return
    if frame.main.kind != "debit" and meaning.reading not in NO_COURSE:
        # That the latest rows are the unpaid ones explains no change.
        frame = replace(frame, dimensions=tuple(d for d in frame.dimensions if d != meaning.status))
        _find_trends(frame, series, study.fiscal_start, found)


def _exhibit(frame: Frame, series: Series, found: Harvest) -> None:
    periods = periods_of(series)
    whole = sum(not period.partial for period in periods)
    if _is_dense(series) and whole >= 2:
        stake = 0.8 if whole >= 4 or (frame.unpivoted and len(frame.measures) > 1) else 0.45
        found.exhibits.append(over_time(frame, series, periods, series.period_grain, stake))
    elif series.short and len(series.days) >= _FEWEST_DAYS_DRAWN:
        found.exhibits.append(over_time(frame, series, series.days, series.grain, 0.4))


def _is_dense(series: Series) -> bool:
    """A few scattered payments make no trend, however they are added up."""
    if series.grain != "day":
        return True
    months = month_index(series.days[-1].start) - month_index(series.days[0].start) + 1
    return sum(day.rows for day in series.days) >= _FEWEST_ROWS_A_MONTH * months


def _find_trends(frame: Frame, series: Series, fiscal_start: int, found: Harvest) -> None:
    if not _is_dense(series):
        return
    periods = periods_of(series)
    whole = [period for period in periods if not period.partial]
    # One month's book may hold a few entries that were booked late.
    of_one_month = series.grain == "day" and max(p.rows for p in periods) > _ONE_MONTH * sum(
        p.rows for p in periods
    )
    if len(whole) < 2 or of_one_month:
        found.add(_peak_day(frame, series))
        return
    found.add(undated(frame, series), *check_coverage(series, periods, fiscal_start))
    comparison = year_on_year(series, whole, fiscal_start) or _in_sequence(series, whole)
    # A month with no entries may have had none, or be missing from the file, and the change depends on which.
    since = (comparison.before if comparison else whole)[0].start
    if series.grain == "day" and any(month > since for month in empty_months(periods)):
        found.add(_peak_month(frame, series, periods))
        return
    change = find_change(frame, series, comparison) if comparison else _range(frame, series, whole)
    found.add(change)
    costs = frame.find("net") and frame.find("cost")
    if costs or not (change and change.column):
        lines = replace(frame, measures=(frame.measures[costs or 0],))
        found.add(find_mover(lines, series, comparison or _ends(series, whole)))
    found.add(_season(frame, series, whole), *_bottom_line(frame, series, whole, comparison))
    if series.grain == "year" and len(whole) > 2:
        found.add(_since_first(frame, series, whole))


def year_on_year(series: Series, whole: Sequence[Point], fiscal_start: int) -> Comparison | None:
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
        return Comparison(
            before, after, f"{{what}} {{moved}} in {year_name(year, fiscal_start)} on {previous}"
        )
    if any(month_index(b.start) - month_index(a.start) != step for a, b in pairwise(after)):
        shared = counted(len(after), series.period_grain)
        return Comparison(
            before, after, f"{{what}} {{moved}} on {previous}, over the {shared} that both years have"
        )
    ends = [
        f"Q{(p.start.month + 2) // 3}" if step == 3 and series.timeline.grain else f"{p.start:%b}"
        for p in after
    ]
    span = ends[0] if len(ends) == 1 else f"{ends[0]}–{ends[-1]}"
    return Comparison(before, after, f"{span} {{what}} {{moved}} on {previous}")


def _in_sequence(series: Series, whole: Sequence[Point]) -> Comparison | None:
    """With no earlier year to go by: a steady drift, a sudden break, or just the last two periods."""

    def name(point: Point) -> str:
        return series.name(point.start, series.period_grain).replace("{", "{{").replace("}", "}}")

    if series.grain == "week":
        count = min(_WEEKS_COMPARED, len(whole) // 2)
        template = f"{{what}} {{moved}} in the last {count} weeks on the {count} before"
        return Comparison(whole[-2 * count : -count], whole[-count:], template)
    latest = Comparison(
        whole[-2:-1], whole[-1:], f"{{what}} {{moved}} in {name(whole[-1])} on {name(whole[-2])}"
    )
    if series.grain == "year" or len(whole) < _FEWEST_FOR_TREND:
        return latest
    # Per day, so that February doesn't look like a slump.
    *earlier, last = paces = [point.value / days_in([point]) for point in whole]
    pairs = list(combinations(paces, 2))
    direction = sum((after > before) - (after < before) for before, after in pairs) / len(pairs)
    gain = min((last - paces[0]) * direction, 2 * (last - median(paces)) * direction)
    if abs(direction) >= _STEADY and gain > SMALL_CHANGE * abs(paces[0]):
        return Comparison(
            whole[:1], whole[-1:], f"{{what}} {{moved}} from {name(whole[0])} to {name(whole[-1])}"
        )
    high, low = max(earlier), min(earlier)
    return latest if last > high + _BREAK * abs(high) or last < low - _BREAK * abs(low) else None


def _ends(series: Series, whole: Sequence[Point]) -> Comparison:
    count = max(1, min(_PERIODS_AT_EACH_END, len(whole) // 2))
    template = f"{{what}} {{moved}} from the first {counted(count, series.period_grain)} to the last {count}"
    return Comparison(whole[:count], whole[-count:], template)


def _bottom_line(
    frame: Frame, series: Series, whole: Sequence[Point], comparison: Comparison | None
) -> Iterator[Finding | None]:
    """Profit is worth a line of its own where it is lost, or parts ways with revenue."""
    index = frame.find("net") or frame.find("profit")
    if not index or frame.main.kind != "revenue":
        return
    losses = [series.name(p.start, series.period_grain) for p in whole if (p.values[index] or 0) < 0]
    if 0 < len(losses) < len(whole):
        what = (
            f"Outgoings exceeded {noun(frame.main.name)}"
            if NOT_SALES.found_in(frame.main.name)
            else "There was a loss"
        )
        yield Finding(
            "loss",
            f"{what} in {first_few(losses)}.",
            series.periods_sql,
            0.6 + 0.3 * len(losses) / len(whole),
        )
    # A year's profit may be typed once, under its first month.
    if comparison and sum(bool(point.values[index]) for point in whole) > 1:
        before, after = (
            [sum(point.values[at] or 0 for point in side) for at in (0, index)]
            for side in (comparison.before, comparison.after)
        )
        if min(before[0], after[0]) > 0 and abs(after[1] / after[0] - before[1] / before[0]) >= _MARGIN_SHIFT:
            alone = replace(frame, measures=(frame.measures[index],), dimensions=())
            change = find_change(alone, series, comparison)
            yield change and replace(change, stake=max(change.stake, _PARTING_STAKE))


def _season(frame: Frame, series: Series, whole: Sequence[Point]) -> Finding | None:
    """A peak that falls in the same month, or the one beside it, in every full year."""
    years = [list(months) for _, months in groupby(whole, lambda point: point.start.year)]
    years = [months for months in years if len(months) == 12]
    if series.period_grain != "month" or len(years) < 2:
        return None
    shapes = [[point.value for point in months] for months in years]
    if len(years) < _FEWEST_SEASONS and (
        min(map(len, map(set, shapes))) < 2 or correlation(*shapes) < _SAME_SHAPE
    ):
        return None
    peaks = sorted(max(months, key=lambda point: point.value).start.month for months in years)
    totals = [sum(months[index].value for months in years) for index in range(12)]
    if peaks[-1] - peaks[0] > 1 or min(totals) <= 0 or max(totals) < _SEASONAL_SWING * min(totals):
        return None
    peak = totals.index(max(totals))
    if any(size > _RIVAL * totals[peak] for at, size in enumerate(totals) if 1 < (at - peak) % 12 < 11):
        return None
    high, low = (f"{month_start(12 + totals.index(pick(totals))):%b}" for pick in (max, min))
    text = f"The peak season is {high}, at {max(totals) / min(totals):.1f} times the level of {low}."
    return Finding("season", text, series.periods_sql, 0.6)


def _range(frame: Frame, series: Series, whole: Sequence[Point]) -> Finding:
    low, high = (pick(whole, key=lambda point: point.value) for pick in (min, max))
    main, grain = frame.main, series.period_grain
    what, usual = noun(main.name), fmean(point.value for point in whole)
    usual = round(usual) if main.kind == "rows" else usual
    span = f"period BETWEEN {literal(whole[0].start)} AND {literal(whole[-1].start)}"
    average = f"avg(coalesce({quote(main.name)}, 0)) OVER () AS average"
    sql = f"SELECT *, {average} FROM ({series.periods_sql}) WHERE {span} ORDER BY 1"
    if high.value - low.value <= _STEADY_SWING * abs(usual):
        text = f"{what} held steady at {'about ' * (low.value != high.value)}{main.show(usual)} a {grain}"
        return Finding("trend", sentence(text), sql, 0.4)
    ends = [f"{main.show(point.value)} ({series.name(point.start, grain)})" for point in (high, low)]
    first, last = (series.name(point.start, grain) for point in (whole[0], whole[-1]))
    since = f" from {first} to {last}" * (len(whole) < len(periods_of(series)))
    text = (
        f"{what} averaged {main.show(usual)} a {grain}{since} with no steady trend: "
        f"high {ends[0]}, low {ends[1]}"
    )
    return Finding("trend", sentence(text), sql, 0.45)


def _since_first(frame: Frame, series: Series, whole: Sequence[Point]) -> Finding:
    first, last, peak = whole[0], whole[-1], max(whole, key=lambda point: point.value)
    moved = movement(frame.main, first.value, last.value)
    text = f"Since {series.name(first.start)}, {noun(frame.main.name)} {moved}"
    if peak not in (first, last):
        text += f"; the peak was {frame.main.show(peak.value)} in {series.name(peak.start)}"
    return Finding("trend", sentence(text), series.sql, 0.54)


def _peak_month(frame: Frame, series: Series, months: Sequence[Point]) -> Finding:
    peak = max(months, key=lambda month: month.value)
    what, when = noun(frame.main.name), series.name(peak.start, "month")
    text = f"The biggest month for {what} was {when}, with {frame.main.show(peak.value)}."
    return Finding("peak", text, series.periods_sql, 0.45)


def _peak_day(frame: Frame, series: Series) -> Finding | None:
    total = sum(day.value for day in series.days)
    peak = max(series.days, key=lambda day: day.value)
    if (
        series.grain != "day"
        or sum(bool(day.value) for day in series.days) < 3
        or len(series.days) < 7
        or peak.value < 2 * total / len(series.days)
        or total <= 0
    ):
        return None
    text = (
        f"The biggest day for {noun(frame.main.name)} was {series.name(peak.start)}, "
        f"with {frame.main.show(peak.value)}."
    )
    return Finding("peak", text, series.sql, 0.4)
