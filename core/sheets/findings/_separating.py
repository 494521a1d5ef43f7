"""Keeps apart the rows that must not be added together: totals, scenarios, currencies and units."""

import math
from collections.abc import Sequence
from dataclasses import replace

from core.sheets import ROW, Column, literal
from core.sheets._countries import groups_among_countries
from core.sheets.findings._frame import BLANK, Frame, Group, Measure
from core.sheets.findings._model import Finding, Harvest, Headline
from core.sheets.findings._series import read_series, standing
from core.sheets.language import counted, first_few, short
from core.sheets.language import words as say

_MOST_UNITS_SHOWN = 4
# Published totals often differ a little from their rounded or suppressed parts.
_NEARLY_ALL = 0.9
_FEWEST_PARTS = 3
_FEWEST_RISES = 20
_MOST_TOTALS = 50
_MOST_SCENARIOS = 5


def one_of(column: Column, keys: Sequence[object]) -> str:
    if list(keys) == [None]:
        return f"{column.sql} IS NULL"
    return f"{column.sql} = {literal(keys[0])}" if len(keys) == 1 else f"{column.sql} IN ({_list(keys)})"


def _list(keys: Sequence[object]) -> str:
    return ", ".join(map(literal, keys))


def _without(frame: Frame, column: Column) -> Frame:
    return replace(frame, dimensions=tuple(other for other in frame.dimensions if other != column))


def drop_total_rows(frame: Frame, found: Harvest) -> Frame:
    """Leaves out a category such as All, which repeats the others."""
    for dimension in frame.dimensions:
        groups = frame.groups(dimension)
        totals = _total_groups(groups)
        if totals:
            rows = sum(group.rows for group in totals)
            which = (
                f"the “{short(totals[0].label)}” rows"
                if totals[0].rows > 1
                else f"“{short(totals[0].label)}”"
            )
            which += f" and {counted(len(totals) - 1, 'other group')}" if totals[1:] else ""
            text = f"Left out {which} in {short(dimension.name)}, so as not to count the rest twice."
            sql = frame.groups_sql(dimension)
            found.add(Finding("double count", text, sql, 0.95, "warning", dimension.name, count=rows))
            frame = frame.where(f"({one_of(dimension, [group.key for group in totals])}) IS NOT TRUE")
    return frame


def _is_named_total(group: Group) -> bool:
    return isinstance(group.key, str) and say.names_a_total(group.key)


def _total_groups(groups: Sequence[Group]) -> list[Group]:
    if regions := groups_among_countries([group.key for group in groups if isinstance(group.key, str)]):
        return [group for group in groups if group.key in regions or _is_named_total(group)]
    # A total is among the largest, or among the smallest where figures are negative.
    ends = groups if len(groups) <= 2 * _MOST_TOTALS else [*groups[:_MOST_TOTALS], *groups[-_MOST_TOTALS:]]
    named = [group for group in ends if _is_named_total(group)]
    whole = sum(group.values[0] or 0 for group in groups)
    if named and len(groups) - len(named) >= 2:
        size = sum(group.values[0] or 0 for group in named)
        plain_total = any(say.TOTAL.found_in(group.key) for group in named)
        return named if plain_total or abs(size) >= _NEARLY_ALL * abs(whole - size) else []
    top = groups[0].values[0] if groups else None
    if top and len(groups) > _FEWEST_PARTS and groups[0].key is not None:
        # Round figures, such as 1,000 = 500 + 300 + 200, add up by chance.
        unrounded = len(f"{top:.2f}".replace(".", "").strip("-0")) >= 4
        if unrounded and math.isclose(top, whole - top, rel_tol=1e-6):
            return [groups[0]]
    return []


def mark_running_total(frame: Frame, found: Harvest) -> Frame:
    """A count that never falls from one date to the next, over many dates, already holds the earlier ones."""
    series = read_series(frame) if frame.main.kind in ("quantity", "unknown") else None
    if series is None or series.grain not in ("day", "week") or len(series.days) < _FEWEST_RISES:
        return frame
    values = [day.value for day in series.days]
    if values != sorted(values) or len(set(values)) < _FEWEST_RISES:
        return frame
    text = f"{short(frame.main.name)} never falls, so it is read as a running total."
    found.add(Finding("basis", text, series.sql, tone="note"))
    return replace(frame, measures=tuple(replace(measure, kind="stock") for measure in frame.measures[:1]))


def split_scenarios(frame: Frame) -> Frame:
    """Actual and Budget as values of one column become a measure and its budget."""
    for dimension in frame.dimensions:
        keys = [group.key for group in frame.groups(dimension) if isinstance(group.key, str)]
        if len(keys) > _MOST_SCENARIOS:
            continue
        actual = [key for key in keys if say.ACTUAL.found_in(key)]
        plans = [key for words in (say.PLAN, say.FORECAST) for key in keys if words.found_in(key)]
        if actual and plans:
            plan = frame.main.only(one_of(dimension, plans[:1]), name=plans[0])
            main = frame.main.only(one_of(dimension, actual[:1]), name=actual[0], plan=plan)
            return replace(_without(frame, dimension), measures=(main,))
    return frame


def split_symbols(frame: Frame, amount: Column, found: Harvest) -> Frame:
    """Gives each row the currency that its cell was written in, and totals each currency apart."""
    currency = Column(f"{amount.name} currency", "text")
    symbols = sorted(amount.mixed_units, key=len, reverse=True)
    cases = " ".join(f'WHEN contains(typed."before", {literal(s)}) THEN {literal(s)}' for s in symbols)
    relation = (
        f"(SELECT cells.*, CASE {cases} END AS {currency.sql} FROM {frame.table.source} AS cells "
        f"LEFT JOIN {frame.ask.tables.changes(frame.table)} AS typed "
        f'ON typed."row" = cells.{ROW} AND typed."column" = {literal(amount.name)})'
    )
    labelled = replace(frame, relation=relation, measures=(Measure(amount.name, amount.sql),))
    if not {group.key for group in labelled.groups(currency)} >= set(symbols):
        return frame
    return split_units(labelled, currency, found)


def split_units(frame: Frame, column: Column, found: Harvest) -> Frame:
    """Gives a headline for each currency, unit or metric, and goes on with the commonest."""
    groups = [group for group in frame.groups(column) if group.values[0] is not None]
    if len(groups) < 2:
        return frame
    groups = [replace(group, label=BLANK if group.key is None else str(group.key)) for group in groups]
    groups.sort(key=lambda group: (group.key is None, say.is_level(group.label), -group.rows))
    codes = say.CURRENCY.found_in(column.name) or say.CURRENCY_CODE.is_all_of(groups[0].label)
    parts = [_in_unit(frame, column, group, codes) for group in groups[:_MOST_UNITS_SHOWN]]
    periods = set()
    for part, group in zip(parts, groups, strict=False):
        current, when = standing(part, read_series(part))
        if part.main.adds_up:
            name = "" if codes and group.key else short(group.label)
            lead = "" if found.headlines or (not codes and name == part.main.name) else short(frame.main.name)
            label = " ".join(filter(None, ["" if when in periods or not when else f"{when}:", lead, name]))
            found.headlines.append(Headline(label, current.totals()[0] or 0, part.main, current.totals_sql))
            periods.add(when)
    what = "currencies" if codes else "units" if say.UNIT.is_all_of(column.name) else "kinds of figure"
    text = (
        f"{len(groups)} {what} are mixed ({first_few([short(group.label, 20) for group in groups])}), "
        f"so there is no overall total."
    )
    text += f" Findings cover {short(groups[0].label)} only." if groups[0].rows > 1 else ""
    found.add(Finding("mixed units", text, frame.groups_sql(column), 1, "warning", column.name))
    return parts[0]


def _in_unit(frame: Frame, column: Column, group: Group, codes: bool) -> Frame:
    def convert(measure: Measure) -> Measure:
        if codes:
            currency = "" if group.key is None or measure.kind == "quantity" else group.label
            return replace(measure, currency=currency, plan=measure.plan and convert(measure.plan))
        kind = "stock" if say.STOCK.found_in(group.label) else measure.kind
        name = f"{measure.name} ({group.label})" if say.UNIT.is_all_of(column.name) else group.label
        return replace(measure, name=name, kind="level" if say.is_level(group.label) else kind)

    measures = tuple(map(convert, frame.measures if codes else frame.measures[:1]))
    return replace(_without(frame, column), measures=measures).where(one_of(column, [group.key]))
