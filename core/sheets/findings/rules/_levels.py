"""Figures that are compared but never added: prices, rates, scores and balances."""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from core.sheets import Column
from core.sheets.findings import _exhibits as exhibits
from core.sheets.findings._frame import Frame, label_of
from core.sheets.findings._model import Finding, Harvest, Headline
from core.sheets.findings._series import Series, read_series
from core.sheets.findings._study import Study
from core.sheets.findings._wording import LONGEST_NOUN, movement, noun, sentence
from core.sheets.language import counted, first_few, short
from core.sheets.language import words as say
from core.sheets.meaning import MOST_CATEGORIES, Measure, one_of

_MOST_HEADLINES = 3
_SMALLEST_GROUP = 5
# Standard errors between the best and worst group. It is high, as many pairs are looked at.
_CLEAR_GAP = 3.5
_NOTABLE_MOVE = 0.15
_A_YEAR = timedelta(days=365)
_NEAR = timedelta(days=5)
_LOWEST_TOP, _TOP_OF_SCALE = 4, 10


class _Average(NamedTuple):
    label: str
    mean: float
    variance: float
    size: int


def find(study: Study, found: Harvest) -> None:
    frame, series, given = study.frame, study.series, list(found.headlines)
    if frame.unlike_rows and series and series.days[1:] and study.meaning.reading == "indicators":
        _compare_series(frame, series, frame.dimensions[0], found)
    elif not frame.main.adds_up:
        _find_levels(frame, found)
    elif series and series.days[1:] and frame.main.kind == "stock" and study.when:
        _describe_course(frame, series, found)
    found.headlines = given or found.headlines


def _find_levels(frame: Frame, found: Harvest) -> None:
    overall = _overall_rows(frame)
    series = read_series(overall)
    several_dates = series is not None and len(series.days) > 1
    # The price of a desk on Monday and of a mug on Friday make no series.
    subjects = any(say.SUBJECT.found_in(d.name) and overall.groups(d)[1:] for d in frame.dimensions)
    if series and several_dates and not subjects and all(day.rows == 1 for day in series.days):
        _latest(overall, series, found)
        _describe_course(overall, series, found)
        if overall is not frame:
            found.add(best_gap(frame), Finding("basis", _basis(frame, overall), series.sql, tone="note"))
    elif series and several_dates and (key := _series_key(frame, series)):
        _compare_series(frame, series, key, found)
    else:
        _describe_spread(frame, found)


def _overall_rows(frame: Frame) -> Frame:
    """Where the file has its own All rows, they are the overall figure. An average of the parts is not."""
    overall = frame
    for dimension in frame.dimensions:
        keys = [
            g.key for g in overall.groups(dimension) if isinstance(g.key, str) and say.names_a_total(g.key)
        ]
        if keys:
            overall = overall.where(one_of(dimension, keys[:1]))
    return overall


def _basis(frame: Frame, overall: Frame) -> str:
    narrowed = [d for d in frame.dimensions if len(overall.groups(d)) == 1 < len(frame.groups(d))]
    labels = dict.fromkeys(f"“{short(overall.groups(dimension)[0].label)}”" for dimension in narrowed)
    return f"The headline and trend are for {first_few(list(labels))}."


def _describe_course(frame: Frame, series: Series, found: Harvest) -> None:
    """One figure for each date: how it moved, and its extremes."""
    main = frame.main
    points = [day for day in series.days if day.values[0] is not None]
    zeros = [point for point in points if not point.value]
    if zeros and (say.PRICE.found_in(main.name) or say.QUOTE.found_in(main.name)):
        points = [point for point in points if point.value]
        text = (
            f"{short(main.name)} is 0 on {counted(len(zeros), 'date')}, first {series.name(zeros[0].start)}"
        )
        found.add(Finding("outlier", f"{text}. Taken as missing.", series.sql, 0.8, "warning"))
    if len(points) < 2:
        return
    first, last = points[0], points[-1]
    year_ago = min(points, key=lambda point: abs(last.start - _A_YEAR - point.start))
    # With seasons, only the same time of year is a fair comparison.
    base = year_ago if abs(last.start - _A_YEAR - year_ago.start) <= _NEAR else first
    moved = movement(main, base.value, last.value)
    subject = "it" if len(main.name) > LONGEST_NOUN and len(frame.measures) == 1 else noun(main.name)
    text = f"{subject} {moved} since {series.name(base.start)}, from {main.show(base.value)}"
    found.add(Finding("trend", sentence(text), series.sql, 0.8))
    for other, old, new in list(zip(frame.measures, base.values, last.values, strict=True))[
        1:_MOST_HEADLINES
    ]:
        if old and new and abs(new / old - 1) >= _NOTABLE_MOVE:
            text = (
                f"{noun(other.name)} {movement(other, old, new)} over the same time, from {other.show(old)}"
            )
            found.add(Finding("trend", sentence(text), series.sql, 0.72))
    low, high = (pick(points, key=lambda point: point.value) for pick in (min, max))
    if {low.value, high.value} != {base.value, last.value}:
        ends = [f"{main.show(point.value)} ({series.name(point.start)})" for point in (high, low)]
        found.add(Finding("range", f"The high was {ends[0]} and the low {ends[1]}.", series.sql, 0.7))
    found.exhibits.append(exhibits.over_time(frame, series, points, series.grain, 0.9))


def _latest(frame: Frame, series: Series, found: Harvest) -> None:
    last = series.days[-1]
    for measure, value in list(zip(frame.measures, last.values, strict=True))[:_MOST_HEADLINES]:
        if value is not None:
            when = "" if found.headlines else f"{series.name(last.start)}: "
            found.headlines.append(Headline(when + short(measure.name, 60), value, measure, series.sql))


def _series_key(frame: Frame, series: Series) -> Column | None:
    """The dimension that, with the date, picks out one row: a ticker, a city."""
    for dimension in frame.dimensions:
        pairs = f"count(DISTINCT ({dimension.sql}, {series.timeline.sql}))"
        [(rows, distinct)] = frame.ask(frame.select(["count(*)", pairs]))
        if rows == distinct >= 2 * len(frame.groups(dimension)):
            return dimension
    return None


def _compare_series(frame: Frame, series: Series, key: Column, found: Harvest) -> None:
    main, first, last = frame.main, series.days[0].start, series.days[-1].start
    ends = [f"max({main.sql}) FILTER ({series.timeline.sql} = '{day}') AS \"{day}\"" for day in (first, last)]
    sql = frame.select([key.sql, *ends], "GROUP BY 1 ORDER BY 3 DESC NULLS LAST, 1")
    rows = [(label_of(key, name), old, new) for name, old, new in frame.ask(sql) if None not in (name, new)]
    if frame.unlike_rows or len(rows) <= _MOST_HEADLINES:
        for label, _, new in rows[:_MOST_HEADLINES]:
            subject = "" if frame.unlike_rows else f"{short(main.name)}, "
            when = "" if found.headlines else f"{subject}{series.name(last)}: "
            found.headlines.append(Headline(when + short(label), new, _row_measure(frame, label, new), sql))
    else:
        high, low = (f"{short(label)} ({main.show(new)})" for label, _, new in (rows[0], rows[-1]))
        text = sentence(f"{noun(main.name)}, {series.name(last)}: highest for {high}, lowest for {low}")
        found.add(Finding("range", text, sql, 0.8, column=key.name))
    moves = sorted(
        (new - old if main.percent else new / old, label, old, new)
        for label, old, new in rows
        if (old or 0) > 0
    )
    for _, label, old, new in dict.fromkeys([*moves[-1:], *moves[:1]]):
        shown = _row_measure(frame, label, old, new)
        moved = f"{movement(shown, old, new)} since {series.name(first)}"
        subject = short(label) if frame.unlike_rows else f"{noun(main.name)} for {short(label)}"
        text = sentence(f"{subject} {moved}, from {shown.show(old)} to {shown.show(new)}")
        found.add(Finding("trend", text, sql, 0.7, column=key.name))
    if rows:
        found.exhibits.append(exhibits.series_by(frame, series, key))


def _row_measure(frame: Frame, label: str, *values: float) -> Measure:
    if not frame.unlike_rows:
        return frame.main
    return replace(frame.main, name=label, percent=say.RATE.found_in(label) and max(map(abs, values)) <= 1)


def _describe_spread(frame: Frame, found: Harvest) -> None:
    averages = [
        (m, value) for m, value in zip(frame.measures, frame.totals(), strict=True) if value is not None
    ]
    scale = _same_scale(frame)
    if len(scale) >= max(_MOST_HEADLINES, len(frame.measures) / 2):
        ranked = sorted(((value, m) for m, value in averages if m in scale), key=lambda pair: pair[0])
        best, worst = (f"{short(m.name)} ({m.show(value)})" for value, m in (ranked[-1], ranked[0]))
        found.add(Finding("range", f"{best} averages highest and {worst} lowest.", frame.totals_sql, 0.8))
        names, values = [m.name for _, m in ranked[::-1]], [value for value, _ in ranked[::-1]]
        found.exhibits.append(
            exhibits.across("Average answers", Measure("Average", "", "level"), names, values)
        )
    for measure, value in averages[: 1 if frame.unpivoted or len(averages) > _MOST_HEADLINES else None]:
        named = measure.name.lower().startswith(("average", "avg", "mean"))
        label = short(measure.name) if named else f"Average {noun(measure.name)}"
        found.headlines.append(Headline(label, value, measure, frame.totals_sql))
    gap, extremes = best_gap(frame), _extremes(frame)
    found.add(gap, extremes)
    shown = [d for d in frame.dimensions if gap and d.name == gap.column] or frame.dimensions[:1]
    named_rows = [d for d in frame.dimensions if len(frame.groups(d)) >= 0.9 * frame.table.rows]
    for dimension in dict.fromkeys([*named_rows[: bool(extremes and extremes.column)], *shown]):
        found.exhibits += filter(
            None, [exhibits.by_group(replace(frame, measures=frame.measures[:1]), dimension, 0.6)]
        )


def _same_scale(frame: Frame) -> Sequence[Measure]:
    """Answers on one scale, such as 1 to 5, which may be ranked against each other."""
    whole = [measure for measure in frame.measures if measure.column and measure.column.type == "integer"]
    if len(whole) < _MOST_HEADLINES:
        return []
    [tops] = frame.ask(frame.select([f"max({measure.sql})" for measure in whole]))
    scales = [
        None if top is None or not _LOWEST_TOP <= top <= _TOP_OF_SCALE else 5 if top <= 5 else _TOP_OF_SCALE
        for top in tops
    ]
    usual = max((5, _TOP_OF_SCALE), key=scales.count)
    return [measure for measure, scale in zip(whole, scales, strict=True) if scale == usual]


def _extremes(frame: Frame) -> Finding | None:
    main = frame.main
    for dimension in frame.dimensions:
        groups = [group for group in frame.groups(dimension) if group.key and group.values[0] is not None]
        varied = len({group.values[0] for group in groups}) >= max(2, len(groups) / 10)
        if len(groups) >= max(3, 0.8 * frame.table.rows) and varied:
            ends = []
            for end in (groups[0], groups[-1]):
                ties = sum(group.values[0] == end.values[0] for group in groups) - 1
                names = short(end.label) + (f" and {ties} more" if ties else "")
                ends.append(f"{names} ({main.show(end.values[0] or 0)})")
            text = f"Highest: {ends[0]}. Lowest: {ends[1]}."
            return Finding("range", text, frame.groups_sql(dimension), 0.75, column=dimension.name)
    sql = frame.select([f"{function}({main.sql})" for function in ("min", "max", "median")])
    [(low, high, middle)] = frame.ask(sql)
    if low == high or (low, high) == (0, 1):
        return None
    text = f"{noun(main.name)} runs from {main.show(low)} to {main.show(high)}; median {main.show(middle)}"
    return Finding("range", sentence(text), sql, 0.4)


def best_gap(frame: Frame, needed: float = _CLEAR_GAP) -> Finding | None:
    """The clearest difference between two groups' averages, if any is too large to be chance."""
    gaps = []
    figures = [sql for m in frame.measures for sql in (m.aggregate, f"var_samp({m.sql})", f"count({m.sql})")]
    for dimension in frame.dimensions:
        if len(frame.groups(dimension)) > MOST_CATEGORIES:
            continue
        sql = frame.select([dimension.sql, *figures], "GROUP BY 1 ORDER BY 1")
        rows = [row for row in frame.ask(sql) if row[0] is not None and not say.names_a_total(str(row[0]))]
        for index, measure in enumerate(frame.measures):
            groups = [
                _Average(label_of(dimension, key), *rest[3 * index : 3 * index + 3]) for key, *rest in rows
            ]
            clarity, text = _widest_gap(
                measure, [g for g in groups if g.size >= _SMALLEST_GROUP and g.mean is not None]
            )
            if clarity >= needed:
                gaps.append((index == 0, clarity, Finding("ratio", text, sql, 0.65, column=dimension.name)))
    return max(gaps, key=lambda gap: gap[:2])[2] if gaps else None


def _widest_gap(measure: Measure, groups: Sequence[_Average]) -> tuple[float, str]:
    """In standard errors, and in words."""
    if len({group.mean for group in groups}) < 2:
        return 0, ""
    low, high = (pick(groups, key=lambda group: group.mean) for pick in (min, max))
    error = math.sqrt(low.variance / low.size + high.variance / high.size)
    ends = [f"{measure.show(group.mean)} for {short(group.label)}" for group in (high, low)]
    text = sentence(f"{noun(measure.name)} averages {ends[0]}, {ends[1]}")
    return (high.mean - low.mean) / error if error else math.inf, text
