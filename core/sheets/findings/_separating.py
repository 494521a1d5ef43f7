"""Keeps apart the rows that must not be added together: totals, scenarios, currencies and units."""

import math
from collections.abc import Sequence
from dataclasses import replace

from core.sheets import Column, literal
from core.sheets.findings import _vocabulary as say
from core.sheets.findings._frame import Frame, Group, Measure
from core.sheets.findings._model import Finding, Harvest, Headline
from core.sheets.findings._wording import counted, listed, short

_MOST_UNITS_SHOWN = 4
# Published totals often differ a little from their rounded or suppressed parts.
_NEARLY_ALL = 0.9
_FEWEST_PARTS = 3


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
            which = f"the “{short(totals[0].label)}” rows" if rows > 1 else f"“{short(totals[0].label)}”"
            text = f"Left out {which} in {short(dimension.name)}: adding them would count the rest twice."
            sql = frame.groups_sql(dimension)
            found.add(Finding("double count", text, sql, 0.95, "warning", dimension.name, count=rows))
            frame = frame.where(f"({one_of(dimension, [group.key for group in totals])}) IS NOT TRUE")
    return frame


def _total_groups(groups: Sequence[Group]) -> list[Group]:
    named = [group for group in groups if isinstance(group.key, str) and say.names_a_total(group.key)]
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


def split_scenarios(frame: Frame) -> Frame:
    """Actual and Budget as values of one column become a measure and its budget."""
    for dimension in frame.dimensions:
        keys = [group.key for group in frame.groups(dimension) if isinstance(group.key, str)]
        actual = [key for key in keys if say.ACTUAL.found_in(key)]
        plans = [key for words in (say.PLAN, say.FORECAST) for key in keys if words.found_in(key)]
        if actual and plans and len(keys) <= 5:
            plan = frame.main.only(one_of(dimension, plans[:1]), name=plans[0])
            main = frame.main.only(one_of(dimension, actual[:1]), name=actual[0], plan=plan)
            return replace(_without(frame, dimension), measures=(main,))
    return frame


def split_units(frame: Frame, column: Column, found: Harvest) -> Frame:
    """Gives a headline for each currency, unit or metric, and goes on with the commonest."""
    groups = [group for group in frame.groups(column) if group.values[0] is not None]
    if len(groups) < 2:
        return frame
    groups.sort(key=lambda group: (group.key is None, say.is_level(group.label), -group.rows))
    codes = say.CURRENCY.found_in(column.name) or say.CURRENCY_CODE.is_all_of(groups[0].label)
    sql = frame.groups_sql(column)
    for group in groups[:_MOST_UNITS_SHOWN]:
        measure = _in_unit(frame.main, group, codes)
        if measure.adds_up and not (frame.timeline and measure.kind == "stock"):
            first = short(frame.main.name) + (":" if not codes else "") if not found.headlines else ""
            label = first if codes and group.key else f"{first} {short(group.label)}".strip()
            found.headlines.append(Headline(label, group.values[0] or 0, measure, sql))
    chosen = groups[0]
    what = "currencies" if codes else "units" if say.UNIT.is_all_of(column.name) else "kinds of figure"
    text = (
        f"{short(column.name)} holds {len(groups)} {what} ({listed([short(g.label) for g in groups])}), "
        f"so there is no overall total. Findings cover {short(chosen.label)} only"
    )
    text += "." if frame.unpivoted else f" ({counted(chosen.rows, 'row')})."
    found.add(Finding("mixed units", text, sql, 1, "warning", column.name))
    measures = tuple(_in_unit(measure, chosen, codes) for measure in frame.measures)
    return replace(_without(frame, column), measures=measures).where(one_of(column, [chosen.key]))


def _in_unit(measure: Measure, group: Group, codes: bool) -> Measure:
    if codes:
        currency = "" if group.key is None or measure.kind == "quantity" else str(group.key)
        plan = _in_unit(measure.plan, group, codes) if measure.plan else None
        return replace(measure, currency=currency, plan=plan)
    kind = (
        "level" if say.is_level(group.label) else "stock" if say.STOCK.found_in(group.label) else measure.kind
    )
    return replace(measure, name=f"{measure.name} ({group.label})", kind=kind)
