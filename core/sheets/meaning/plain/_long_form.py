"""Months or years across the columns, as in a budget, become a timeline."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise

from core.sheets import Column
from core.sheets.language import NO_YEAR, Period, grain_of, read_periods
from core.sheets.language import words as say
from core.sheets.meaning._measure import MONEY, Kind, Latest, Measure
from core.sheets.meaning._model import PERIOD, LongForm, Meaning, Timeline
from core.sheets.meaning.evidence._profile import Evidence, Profile
from core.sheets.meaning.plain._kinds import is_about_levels, is_scale
from core.sheets.meaning.plain._labels import named_timeline
from core.sheets.meaning.plain._weights import is_aside

_FEWEST_PERIODS = 2
_MOST_COMPARATIVES = 3
_MOST_DAYS_WITHIN_A_YEAR = 300
_MARKS = {"E": "estimate", "F": "forecast", "B": "budget"}
_MARKED_YEAR = re.compile(r"\d\d([EFB])\b", re.IGNORECASE)


def period_columns(seen: Evidence) -> dict[str, Period]:
    """The number columns headed by periods of the commonest length. Quarters beside months are subtotals."""
    profiles = [p for p in seen.profiles if (p.column.numeric or not p.filled) and not p.column.mixed_units]
    # A statement may give each year again, as shares of its total.
    shares = [
        p for p in profiles if p.filled and max(-p.min, p.max) <= 1 and seen.named(p.name.rpartition(" (")[0])
    ]
    profiles = [p for p in profiles if p not in shares]
    names = [
        p.name for p in profiles if seen.corrections.get(p.name, "amount") in ("amount", "balance", "price")
    ]
    periods = read_periods(names)
    if not periods or _are_questions([p for p in profiles if p.name in periods], names):
        return {}
    grains = Counter(grain for grain, _ in {(p.grain, p.start) for p in periods.values()})
    grain, count = grains.most_common(1)[0]
    periods = {name: period for name, period in periods.items() if period.grain == grain}
    periods = _with_estimates_apart(periods) if grain == "year" else periods
    lengths = Counter(period.rest for period in periods.values())
    # 2023 Actual beside 2024 Budget is not one series.
    return periods if count >= _FEWEST_PERIODS and max(lengths.values()) >= _FEWEST_PERIODS else {}


def _with_estimates_apart(periods: dict[str, Period]) -> dict[str, Period]:
    """2025E and 2026F, after years that happened, are a series of their own."""
    marks = {name: match[1].upper() for name in periods if (match := _MARKED_YEAR.search(name))}
    if len(periods) - len(marks) < _FEWEST_PERIODS:
        return periods
    return periods | {
        name: replace(periods[name], rest=f"{periods[name].rest} {_MARKS[mark]}".strip())
        for name, mark in marks.items()
    }


def _are_questions(headed: Sequence[Profile], names: Sequence[str]) -> bool:
    """In a survey, Q1 and Q2 are not quarters."""
    numbered = all(say.words_of(profile.name)[:1] == ("q",) for profile in headed)
    fifth = any(say.words_of(name)[:2] == ("q", "5") for name in names)
    return numbered and (fifth or all(is_scale(profile) for profile in headed if profile.filled))


def in_long_form(
    seen: Evidence, plain: Meaning, periods: Mapping[str, Period]
) -> tuple[Meaning, list[Measure]]:
    """With a measure for each figure that the periods have."""
    series: dict[str, dict[date, Column]] = {}
    for profile in seen.profiles:
        if (period := periods.get(profile.name)) and profile.filled:
            series.setdefault(period.rest, {}).setdefault(period.start, profile.column)
    if not series:
        return plain, []
    series = dict(sorted(series.items(), key=lambda item: -len(item[1])))
    starts = sorted({start for columns in series.values() for start in columns})
    measures = [
        _measure(seen, plain, f"_value{number}", rest, list(columns.values()))
        for number, (rest, columns) in enumerate(series.items(), 1)
    ]
    names = {name: period.start for name, period in periods.items() if not period.rest}
    if not names and starts[-1].year <= NO_YEAR + 1:  # Mar Planned and Mar Actual
        names = {Timeline("", grain_of(periods)).name(start): start for start in starts}
    in_file = list(next(iter(series.values())))
    # Nobody adds up years, or this month and the one that follows it for comparison.
    comparative = len(in_file) <= _MOST_COMPARATIVES and in_file[0] == starts[-1]
    annual = all((b - a).days > _MOST_DAYS_WITHIN_A_YEAR for a, b in pairwise(starts))
    if (comparative or annual) and not _is_totalled_across(plain, list(periods)):
        first = next((m for m in measures if say.ACTUAL.found_in(m.name)), measures[0])
        latest = Latest(PERIOD, snapshots=True, of=f"nullif({first.sql}, 0)")
        measures = [replace(m, latest=latest) if m.adds_up else m for m in measures]
    timeline = named_timeline(PERIOD, names, grain_of(periods))
    long = LongForm(tuple(starts), tuple(tuple(map(found.get, starts)) for found in series.values()))
    order = {
        m: (-len(columns), *_precedence(m)) for m, columns in zip(measures, series.values(), strict=True)
    }
    measures.sort(key=order.__getitem__)
    return replace(plain, long=long, timeline=timeline, figures=(*measures, *plain.figures)), measures


def _precedence(measure: Measure) -> tuple[bool, bool]:
    """Pay comes before hours, and total pay before its parts."""
    kind = "" if is_aside(measure.name) else say.amount_kind(measure.name)
    return kind not in MONEY, not (kind == "amount" and say.WHOLE.found_in(measure.name))


def _is_totalled_across(plain: Meaning, names: Sequence[str]) -> bool:
    sums = (r for r in plain.relations if r.only_adds)
    return any(all(term.name in names for term in relation.terms) for relation in sums)


def _measure(seen: Evidence, plain: Meaning, sql: str, rest: str, columns: Sequence[Column]) -> Measure:
    context = " ".join(seen.context)
    own = next(filter(None, map(plain.figure_of, columns)), Measure("", ""))
    told = {seen.corrections.get(column.name) for column in columns}
    percent = all(column.percent for column in columns)
    measure = Measure("", sql, currency=own.currency, percent=percent, apart=own.apart, shaped=True)
    level = percent or say.is_level(rest) or (is_about_levels(seen) and not say.amount_kind(rest))
    if "price" in told or (level and not told & {"amount", "balance"}):
        return replace(measure, name=rest.capitalize() or context or "Value", kind="level")
    measure = replace(measure, name=rest.capitalize() or "Total")
    across = _is_totalled_across(plain, [column.name for column in columns])
    held = say.is_held(rest or context) and not across
    if "balance" in told or (held and "amount" not in told and not say.amount_kind(rest or context)):
        return replace(measure, kind="stock", latest=Latest(PERIOD, snapshots=True, of=f"nullif({sql}, 0)"))
    kind: Kind = say.amount_kind(rest) or "amount"
    return replace(measure, kind=kind)
