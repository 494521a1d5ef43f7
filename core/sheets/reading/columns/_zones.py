"""Puts a table's times on one clock, so that equality, order and differences are those of the moments."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from core.sheets._model import Note
from core.sheets._sql import literal
from core.sheets.language import listed, utc_offset
from core.sheets.reading.columns._plan import Plan
from core.sheets.reading.columns._survey import Survey, zone_of

_ALWAYS = datetime(1000, 1, 1)
_SUMMER_TIME = (30, 60)  # minutes


@dataclass(frozen=True)
class _Zoned:
    offset: str  # SQL for each cell's minutes east of UTC
    usual: int | None  # None if the column is in several zones
    changes: tuple[tuple[datetime, int], ...] = ()  # each offset, from the moment in UTC when it holds


def on_one_clock(surveys: Sequence[Survey], plans: Sequence[Plan]) -> list[Plan]:
    """The clock is that of the first column with offsets; or UTC, if any column is in several zones."""
    written = [_zones_written(survey, plan) for survey, plan in zip(surveys, plans, strict=True)]
    zoned = list(map(_zones_in, surveys, plans, written))
    if len({name for names in written for name in names}) > 1:
        plans = list(map(_with_unknown_zones, plans, written))
    usual = [column.usual for column in zoned if column]
    clock = 0 if None in usual else next(iter(usual), 0) or 0
    return [_moved(plan, zones, clock) if zones else plan for plan, zones in zip(plans, zoned, strict=True)]


def _zones_written(survey: Survey, plan: Plan) -> list[str]:
    if not survey.zoned or plan.column.type != "datetime" or plan.column.utc_offset == 0:
        return []
    found = survey.stage.fetch(f"SELECT DISTINCT {zone_of(survey.stamp)} FROM {survey.rows}")
    return sorted(text for (text,) in found if text)


def _with_unknown_zones(plan: Plan, written: Sequence[str]) -> Plan:
    if not (unknown := [text.strip() for text in written if utc_offset(text) is None]):
        return plan
    message = (
        f"{plan.column.name}: I can't tell which zone {listed(unknown, 'or')} is, so those times are "
        "as written, and may be hours out against the others. Write an offset instead, such as +05:30."
    )
    return replace(
        plan, notes=(*plan.notes, Note("time_zone", message, plan.column.name, severity="warning"))
    )


def _zones_in(survey: Survey, plan: Plan, written: Sequence[str]) -> _Zoned | None:
    if plan.column.utc_offset == 0:  # Unix time
        return _Zoned("0", 0, ((_ALWAYS, 0),))
    minutes = {text: east for text in written if (east := utc_offset(text)) is not None}
    offsets = sorted(set(minutes.values()))
    if not offsets:
        return None
    cases = " ".join(f"WHEN {literal(text)} THEN {offset}" for text, offset in sorted(minutes.items()))
    offset = f"CASE {zone_of(survey.stamp)} {cases} END"
    if len(offsets) == 1:
        return _Zoned(offset, offsets[0], ((_ALWAYS, offsets[0]),))
    if len(offsets) > 2 or offsets[1] - offsets[0] not in _SUMMER_TIME:
        return _Zoned(offset, None)
    return _with_summer_time(survey, plan.value, offset, offsets)


def _with_summer_time(survey: Survey, value: str, offset: str, offsets: list[int]) -> _Zoned:
    """Two offsets are one zone if they take turns at most twice a year."""
    cells = (
        f"SELECT *, shown - to_minutes(east) AS moment, "
        f"east <> coalesce(lag(east) OVER (ORDER BY moment, east), 9999) AS turns "
        f"FROM (SELECT {value} AS shown, {offset} AS east FROM {survey.rows}) "
        "WHERE east IS NOT NULL AND shown IS NOT NULL"
    )
    # The better clock is the one that moves fewer rows to another day, and then fewer rows at all.
    costs = ", ".join(
        f"[count_if((moment + to_minutes({east}))::DATE <> shown::DATE), count_if(east <> {east}), {east}]"
        for east in offsets
    )
    [(years, changes, best)] = survey.stage.fetch(
        "SELECT year(max(moment)) - year(min(moment)) + 1, "
        f"list((moment, east) ORDER BY moment) FILTER (turns), least({costs}) FROM ({cells})"
    )
    if not changes or len(changes) - 1 > 2 * years:
        return _Zoned(offset, None)
    return _Zoned(offset, best[-1], tuple(changes))


def _moved(plan: Plan, zones: _Zoned, clock: int) -> Plan:
    name = plan.column.name
    shifts = tuple((str(start + timedelta(minutes=clock)), east - clock) for start, east in zones.changes)
    unmoved = zones.usual is not None and not any(shift for _, shift in shifts)
    if unmoved:
        message = f"{name}: times, days and months are as written, in {_named(clock)}."
    elif zones.usual is None:
        message = f"{name} is in several time zones, so its times, days and months are in UTC."
    else:
        message = f"{name}: days and months are as written. In SQL, its times are in {_named(clock)}."
    return replace(
        plan,
        column=replace(plan.column, utc_offset=clock, clock_shifts=() if unmoved else shifts),
        value=plan.value if unmoved else f"{plan.value} + to_minutes(coalesce({clock} - {zones.offset}, 0))",
        notes=(*plan.notes, Note("time_zone", message, name)),
    )


def _named(offset: int) -> str:
    hours, minutes = divmod(abs(offset), 60)
    return f"UTC{'−' if offset < 0 else '+'}{hours:02}:{minutes:02}" if offset else "UTC"
