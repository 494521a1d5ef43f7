"""The periods that have both actual figures and a budget, which alone are compared."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal

from core.errors import UserError
from core.sheets.findings import Point, series_of
from core.sheets.language import (
    NO_YEAR,
    Grain,
    Period,
    counted,
    month_index,
    read_periods,
)
from core.sheets.language import words as say
from core.sheets.operations._calendar import GRAINS, Calendar
from core.sheets.operations._task import stem_of
from core.sheets.operations.budgeting._lines import Cell
from core.sheets.operations.budgeting._sources import Source, Sources

_MONTHLY = say.Words("monthly per-month *monatlich mensuel mensual mensal mensile *ежемесяч 每月 月度")
_DAYS_SHORT = 10


@dataclass(frozen=True)
class Aligned:
    actual: Sequence[Cell]
    plan: Sequence[Cell]
    """Where both have periods, each cell's day is the start of one of the actual figures' own."""
    calendar: Calendar | None = None
    span: str = ""
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _days(cells: Sequence[Cell]) -> list[date]:
    return sorted({cell.day for cell in cells if cell.day and cell.amount})


def _grain(source: Source, days: Sequence[date]) -> Grain:
    timeline = source.meaning.timeline
    if timeline and not timeline.grain:
        return (
            "month"
            if len(days) == 1 and days[0].day == 1
            else series_of(timeline, [Point(d, d, 1, ()) for d in days]).grain
        )
    return (timeline and timeline.grain) or (source.period.grain if source.period else "month")


def _span(calendar: Calendar, starts: Sequence[date]) -> str:
    return " to ".join(dict.fromkeys(map(calendar.name, (min(starts), max(starts)))))


def align(
    sources: Sources,
    actual: Sequence[Cell],
    plan: Sequence[Cell],
    wanted: Period | None,
    fiscal_start: int,
    in_full: bool,
) -> Aligned:
    ours, theirs = _days(actual), _days(plan)
    if wanted and not ours:
        raise UserError(f"{sources.actual[0].table.file} has no dates or periods to choose from.")
    if not ours:
        calendar = (
            Calendar(_grain(sources.plan[0], theirs), yearless=theirs[0].year <= NO_YEAR + 1)
            if theirs
            else None
        )
        own = _period_named(sources.actual[0])
        if calendar and own and own.grain == calendar.grain:
            dated = replace(sources, actual=[replace(sources.actual[0], period=own)])
            return align(
                dated, [replace(c, day=own.start) for c in actual], plan, None, fiscal_start, in_full
            )
        text = "The actual figures name no period, so they are set against all of the budget, {}."
        return Aligned(
            actual, plan, warnings=[text.format(_span(calendar, theirs))] if calendar and theirs[1:] else []
        )
    own_grain = _grain(sources.actual[0], ours)
    if not theirs:
        return _against_one_figure(sources, actual, plan, wanted, own_grain, in_full)
    grain = max(own_grain, _grain(sources.plan[0], theirs), "month", key=GRAINS.index)
    opening = fiscal_start if sources.plan[0].meaning.date else 1
    calendar = Calendar(grain, opening, ours[0].year <= NO_YEAR + 1)
    yearless = min(ours[0], theirs[0]).year <= NO_YEAR + 1

    def key(day: date) -> int:
        index = month_index(calendar.start(day))
        return index % 12 if yearless else index

    # A budget with no year is for the latest twelve months.
    starts = {key(day): calendar.start(day) for day in _chosen(ours, wanted)}
    shared = {at: start for at, start in starts.items() if at in set(map(key, theirs))}
    planned = replace(calendar, yearless=theirs[0].year <= NO_YEAR + 1)
    if not shared:
        raise UserError(
            f"The actual figures are for {_span(calendar, list(starts.values()))} and the budget is for "
            f"{_span(planned, theirs)}, so no period has both."
        )
    span = _span(calendar, list(shared.values()))
    found = Aligned(
        [
            replace(c, day=calendar.start(c.day))
            for c in actual
            if c.day and calendar.start(c.day) == shared.get(key(c.day))
        ],
        [replace(c, day=shared[key(c.day)]) for c in plan if c.day and key(c.day) in shared],
        calendar,
        span,
    )
    if not wanted and (idle := set(map(key, theirs)) - set(shared)):
        found.notes.append(f"Left out: the budget for {counted(len(idle), grain)} with no actual figures.")
    if not wanted and (extra := sorted({calendar.start(day) for day in ours} - set(shared.values()))):
        found.warnings.append(
            f"Left out, as there is no budget for them: actual figures of {_span(calendar, extra)}."
        )
    if undated := [cell for cell in (*actual, *plan) if not cell.day and cell.amount]:
        found.warnings.append(
            f"Left out, as they have no date: amounts of {sum(c.amount for c in undated):,.2f}."
        )
    found.warnings.extend(
        _stops_short(calendar, own_grain, [d for d in ours if calendar.start(d) in shared.values()])
    )
    return found


def _chosen(days: Sequence[date], wanted: Period | None) -> list[date]:
    if not wanted:
        return list(days)
    calendar = Calendar(wanted.grain)
    if min(wanted.start, days[0]).year <= NO_YEAR + 1:
        fitting = [day for day in days if calendar.start(day).month == wanted.start.month]
        found = [day for day in fitting if calendar.start(day) == calendar.start(fitting[-1])]
    else:
        found = [day for day in days if calendar.start(day) == wanted.start]
    if not found:
        months = Calendar("month", yearless=days[0].year <= NO_YEAR + 1)
        raise UserError(f"There are no actual figures for that period. They cover {_span(months, days)}.")
    return found


def _stops_short(calendar: Calendar, own: Grain, days: Sequence[date]) -> list[str]:
    closes, steps = calendar.start(days[-1], 1), Calendar(own, yearless=calendar.yearless)
    slack = timedelta(_DAYS_SHORT if own in ("day", "week") else 0)
    if own == calendar.grain or steps.start(days[-1], 1) + slack >= closes:
        return []
    last, whole = steps.name(days[-1]), calendar.name(calendar.start(days[-1]))
    return [f"The actual figures end with {last}, and are set against all of the budget for {whole}."]


def _period_named(source: Source) -> Period | None:
    """By its header, sheet or title. A year in a file's name says too little."""
    table = source.table
    for name in (source.amount.name, table.sheet or "", table.title, stem_of(table)):
        periods = [
            p for word in (name, *name.replace("_", " ").split()) for p in read_periods([word]).values()
        ]
        spelt = {period.start.month for period in periods if period.grain == "month"}
        if periods and len(spelt) < 2 and (periods[0].grain != "year" or name != stem_of(table)):
            return periods[0] if periods[0].grain in ("month", "quarter", "year") else None
    return None


def _against_one_figure(
    sources: Sources,
    actual: Sequence[Cell],
    plan: Sequence[Cell],
    wanted: Period | None,
    grain: Grain,
    in_full: bool,
) -> Aligned:
    """The budget has no periods, though its name may say what it is for."""
    source, days = sources.plan[0], _days(actual)
    named, called = (
        _period_named(source),
        f"{source.amount.name} {source.table.sheet or ''} {source.table.title}",
    )
    days = _chosen(days, wanted or named)
    months = Calendar(max(grain, "month", key=GRAINS.index), yearless=days[0].year <= NO_YEAR + 1)
    kept = set(days) if wanted or named else {cell.day for cell in actual}
    found = Aligned([cell for cell in actual if cell.day in kept], plan, span=_span(months, days))
    if named and len(found.actual) < len(actual):
        found.notes.append(
            f"Only the actual figures of {found.span} are taken, as the budget is for that time."
        )
    count = (month_index(months.start(days[-1], 1)) - month_index(months.start(days[0]))) or 1
    covers = {"month": 1, "quarter": 3, "year": 12}[named.grain] if named else 0
    covers = 1 if _MONTHLY.found_in(called) else 12 if say.YEARLY.found_in(called) else covers
    if covers and covers != count and not in_full:
        share = Decimal(count) / covers
        scaled = [
            replace(c, amount=c.amount * share, quantity=c.quantity and c.quantity * share) for c in plan
        ]
        found = replace(found, plan=scaled)
        found.warnings.append(
            f"The budget is for {counted(covers, 'month')}, so it is scaled evenly to {count}. "
            "To take it as it stands, add “in full”."
        )
    elif not covers and (count > 1 or wanted):
        found.warnings.append(
            f"The budget names no period, so it is taken to be for {found.span}. "
            "If it isn't, head its column Monthly budget or Annual budget."
        )
    found.warnings.extend([] if in_full else _stops_short(months, grain, days))
    return found
