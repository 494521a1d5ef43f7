"""Turns months or years across the columns, as in a budget, into a timeline."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from core.sheets import Column, literal
from core.sheets.findings import _kinds as kind
from core.sheets.findings._frame import Frame, Measure, Timeline
from core.sheets.findings._profile import ColumnProfile
from core.sheets.findings._shaping import pick_measures
from core.sheets.language import Period, grain_of, read_periods
from core.sheets.language import words as say

PERIOD = "_period"
_FEWEST_PERIODS = 2


def period_columns(profiles: Sequence[ColumnProfile]) -> dict[str, Period]:
    """The number columns headed by periods of the commonest length. Quarters beside months are subtotals."""
    names = [p.name for p in profiles if (p.column.numeric or not p.filled) and not p.column.mixed_units]
    periods = read_periods(names)
    if not periods or _are_questions([p for p in profiles if p.name in periods], names):
        return {}
    grains = Counter(grain for grain, _ in {(p.grain, p.start) for p in periods.values()})
    grain, count = grains.most_common(1)[0]
    periods = {name: period for name, period in periods.items() if period.grain == grain}
    lengths = Counter(period.rest for period in periods.values())
    # 2023 Actual beside 2024 Budget is not one series.
    if count < _FEWEST_PERIODS or max(lengths.values()) < _FEWEST_PERIODS:
        return {}
    return periods


def _are_questions(headed: Sequence[ColumnProfile], names: Sequence[str]) -> bool:
    """In a survey, Q1 and Q2 are not quarters."""
    numbered = all(say.words_of(profile.name)[:1] == ("q",) for profile in headed)
    fifth = any(say.words_of(name)[:2] == ("q", "5") for name in names)
    return numbered and (fifth or all(kind.is_scale(profile) for profile in headed if profile.filled))


def unpivot(frame: Frame, profiles: Sequence[ColumnProfile], periods: Mapping[str, Period]) -> Frame:
    series: dict[str, dict[date, Column]] = {}
    for profile in profiles:
        if (period := periods.get(profile.name)) and profile.filled:
            series.setdefault(period.rest, {}).setdefault(period.start, profile.column)
    if not series:
        return frame
    starts = sorted({start for columns in series.values() for start in columns})
    kept = [p.sql for p in profiles if p.column.type in ("text", "boolean") and p.name not in periods]
    kept += [column.sql for column in frame.dimensions if column.sql not in kept]
    lists = [f"unnest([{', '.join(map(literal, starts))}]) AS {PERIOD}"]
    measures = []
    context, levels = (
        " ".join(kind.describe(frame.table, profiles)),
        kind.is_about_levels(frame.table, profiles),
    )
    for number, (rest, columns) in enumerate(sorted(series.items(), key=lambda item: -len(item[1])), 1):
        cells = ", ".join(f"{columns[start].sql}::DOUBLE" if start in columns else "NULL" for start in starts)
        lists.append(f"unnest([{cells}]) AS _value{number}")
        measures.append(_measure(f"_value{number}", rest, list(columns.values()), context, levels))
    relation = f"(SELECT {', '.join([*kept, *lists])} FROM {frame.table.sql})"
    amounts = [measure for measure in measures if measure.adds_up]
    chosen = pick_measures(amounts) if amounts else measures[:1]
    return replace(
        frame, relation=relation, measures=tuple(chosen), timeline=_timeline(periods), unpivoted=True
    )


def _measure(sql: str, rest: str, columns: Sequence[Column], context: str, levels: bool) -> Measure:
    percent = all(column.percent for column in columns)
    currency = next((column.currency for column in columns if column.currency), "")
    if percent or say.is_level(rest) or (levels and not say.amount_kind(rest)):
        return Measure(rest.capitalize() or context or "Value", sql, "level", currency, percent)
    its_kind = kind.STOCK if say.STOCK.found_in(rest or context) else say.amount_kind(rest) or "amount"
    return Measure(rest.capitalize() or "Total", sql, its_kind, currency)


def _timeline(periods: Mapping[str, Period]) -> Timeline:
    return Timeline.of_labels(
        PERIOD, {name: p.start for name, p in periods.items() if not p.rest}, grain_of(periods)
    )
