"""The figures of a pivot: computed, put in order, and tied back to the source."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from core.errors import UserError
from core.sheets import Column, Tables
from core.sheets.language import counted, format_cell, format_number, listed, month_number
from core.sheets.operations._calendar import fiscal_note
from core.sheets.operations._currencies import currency_column
from core.sheets.operations._grouping import BLANK, Dimension
from core.sheets.operations._labels import label_key
from core.sheets.operations._pivot_request import Measure, PivotRequest
from core.sheets.operations._roles import is_level
from core.sheets.operations._task import caveats, provenance
from core.sheets.operations._totals import Amount, add_up, combined, currencies_in

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_WEEKDAY = re.compile(rf"(?:{'|'.join(_WEEKDAYS)})(?:[a-z]*day)?", re.IGNORECASE | re.ASCII)
_NUMBERED = re.compile(r"(?:Q|H|FY ?)\d+|\d{4}(?:[-/ ]?[QH]?\d+)?")


@dataclass(frozen=True)
class Group:
    labels: tuple[Any, ...]
    values: tuple[Any, ...]
    rows: int
    currency: str = ""


@dataclass(frozen=True)
class Groups:
    request: PivotRequest
    """As it was run: grouped by currency too, where the rows have several."""
    kept: Sequence[Group]
    """In the order to show them."""
    dropped: Sequence[Group]
    """Those beyond `top N`."""
    overall: dict[str, Group]
    """The grand total, by currency."""
    currency: Column | None

    def share(self, group: Group) -> float | None:
        part, whole = group.values[0], self.overall[group.currency].values[0]
        has_share = self.request.measures[0].additive and whole and whole > 0 and part is not None
        return float(part) / float(whole) if has_share else None

    def shown(self, measure: Measure, value: Any, currency: str = "") -> str:
        if currency and measure.unit_column and measure.unit_column.numeric and value is not None:
            return Amount(measure.unit_column, self.currency).shown({currency: value})
        return figure(measure, value)


def figure(measure: Measure, value: Any) -> str:
    column = measure.unit_column
    return format_cell(value, column) if column and not column.numeric else format_number(value, column)


def label(dimension: Dimension, value: Any) -> str:
    return BLANK if value is None else format_cell(value, dimension.column)


def compute_groups(tables: Tables, request: PivotRequest) -> Groups:
    currency = _mixed_currency(tables, request)
    if currency and Dimension(currency) not in request.dimensions:
        request = replace(request, dimensions=(Dimension(currency), *request.dimensions))
    groups = _query(tables, request, request.dimensions, currency)
    if not any(group.rows for group in groups):
        reason = f"match {request.condition.description}" if request.condition else "are in the table"
        raise UserError(f"No rows of {request.table.file} {reason}.")
    overall = _query(tables, request, (Dimension(currency),) if currency else (), currency)
    kept, dropped = _top(groups, request.top) if request.top else (_in_order(groups, request), [])
    return Groups(request, kept, dropped, {group.currency: group for group in overall}, currency)


def _mixed_currency(tables: Tables, request: PivotRequest) -> Column | None:
    amounts = dict.fromkeys(filter(None, (measure.unit_column for measure in request.measures)))
    mixes = [currencies_in(tables, request.table, amount, request.where) for amount in amounts]
    found = [column for column, currencies in mixes if len(currencies) > 1]
    if len(set(found)) > 1:
        raise UserError("Those figures each have their own currencies. Ask for one at a time.")
    return found[0] if found else None


def _query(
    tables: Tables, request: PivotRequest, by: Sequence[Dimension], currency: Column | None
) -> list[Group]:
    selected = [
        *(dimension.sql for dimension in by),
        *(measure.sql for measure in request.measures),
        "count(*)",
    ]
    where = f" WHERE {request.where}" if request.condition else ""
    grouping = " GROUP BY ALL ORDER BY ALL" if by else ""
    sql = f"SELECT {', '.join(selected)} FROM {request.table.sql}{where}{grouping}"
    at = by.index(Dimension(currency)) if currency else None
    return [
        Group(row[: len(by)], row[len(by) : -1], row[-1], "" if at is None else row[at] or BLANK)
        for row in tables.query(sql).rows
    ]


def _top(groups: Sequence[Group], count: int) -> tuple[list[Group], list[Group]]:
    kept, dropped = [], [group for group in groups if group.values[0] is None]
    ranked = sorted(
        (g for g in groups if g.values[0] is not None), key=lambda g: g.values[0], reverse=count > 0
    )
    for _, alike in groupby(sorted(ranked, key=lambda g: g.currency), key=lambda g: g.currency):
        in_currency = list(alike)
        kept += in_currency[: abs(count)]
        dropped += in_currency[abs(count) :]
    return kept, dropped


def _in_order(groups: Sequence[Group], request: PivotRequest) -> list[Group]:
    """Time runs forwards; other labels go from the largest down, within the label before them."""
    keys = [_order_of(groups, level, dimension) for level, dimension in enumerate(request.dimensions)]
    return sorted(groups, key=lambda group: (group.currency, *(key(group) for key in keys)))


def _order_of(groups: Sequence[Group], level: int, dimension: Dimension) -> Callable[[Group], Any]:
    position = natural_order(dimension, {group.labels[level] for group in groups})
    if position:
        return lambda group: (group.labels[level] is None, position.get(group.labels[level], 0))
    sizes: dict[tuple[Any, ...], float] = {}
    for group in groups:
        size = float(group.values[0]) if hasattr(group.values[0], "__float__") else 0.0
        sizes[group.labels[: level + 1]] = sizes.get(group.labels[: level + 1], 0) + size
    return lambda g: (g.labels[level] is None, -sizes[g.labels[: level + 1]], str(g.labels[level]))


def natural_order(dimension: Dimension, values: set[Any]) -> dict[Any, int]:
    """Each value's place, where they have an order of their own: dates, numbers, months or weekdays."""
    values = values - {None}
    if dimension.period or dimension.type not in ("text", "boolean"):
        ordered = sorted(values)
    elif dimension.type == "boolean":
        ordered = []
    elif all(map(month_number, values)):
        ordered = sorted(values, key=lambda value: month_number(value) or 0)
    elif all(map(_WEEKDAY.fullmatch, values)):
        ordered = sorted(values, key=lambda value: _WEEKDAYS.index(value[:3].casefold()))
    else:
        numbered = all(map(_NUMBERED.fullmatch, values))
        ordered = sorted(values, key=lambda value: (len(value), value)) if numbered else []
    return {value: place for place, value in enumerate(ordered)}


def warnings_of(groups: Groups) -> list[str]:
    request = groups.request
    warnings = []
    if groups.currency:
        warnings.append(
            f"{groups.currency.name} has {listed(sorted(groups.overall))}, which are never added together."
        )
    for level, dimension in enumerate(request.dimensions):
        warnings.append(
            lookalike_warning(dimension, {g.labels[level] for g in (*groups.kept, *groups.dropped)})
        )
    return [*filter(None, warnings), *caveats(request.table, request.columns)]


def lookalike_warning(dimension: Dimension, values: set[Any]) -> str:
    spellings: dict[str, list[str]] = {}
    for value in sorted(values - {None}) if dimension.column.type == "text" else ():
        spellings.setdefault(label_key(value), []).append(f"“{value}”")
    alike = next((found for found in spellings.values() if len(found) > 1), None)
    return (
        f"{dimension.name} has {listed(alike)} as separate labels. /clean merge labels joins them."
        if alike
        else ""
    )


def notes_of(tables: Tables, groups: Groups) -> list[str]:
    request = groups.request
    dated = [dimension for dimension in request.dimensions if dimension.period]
    notes = [fiscal_note(dimension.fiscal_start) for dimension in dated if dimension.fiscal][:1]
    notes += ["Weeks start on Monday." for dimension in dated if dimension.period == "week"]
    notes += [
        f"{measure.name} is summed. If it is a price or a rate, ask for “average {measure.name}”."
        for measure in request.measures
        if measure.function == "sum" and measure.column and is_level(tables, request.table, measure.column)
    ]
    return [*notes, _tie(tables, groups), *provenance(tables, request.table, request.columns)]


def _tie(tables: Tables, groups: Groups) -> str:
    request, table = groups.request, groups.request.table
    every = [*groups.kept, *groups.dropped]
    outside = f"({request.where}) IS NOT TRUE"
    what = f"the {len(every):,} groups" if len(every) > 1 else "these rows"
    at, summed = next(
        ((i, m.column) for i, m in enumerate(request.measures) if m.function == "sum"), (0, None)
    )
    if summed is None:
        inside = sum(group.rows for group in every)
        left_out = tables.query(f"SELECT count(*) FROM {table.sql} WHERE {outside}").rows[0][0]
        verdict = "Ties out" if inside + left_out == table.rows else "Does not tie out"
        rest = f", and the filter leaves out {left_out:,}" if request.condition else ""
        return f"{verdict}: {what} cover {inside:,} of the source's {counted(table.rows, 'row')}{rest}."
    amount = Amount(summed, groups.currency or currency_column(tables, table, summed))
    # Where the filter leaves one currency, the groups aren't labelled with it.
    only = "" if groups.currency else next(iter(amount.in_source(tables, table, request.where)), "")
    inside_sums = add_up((group.currency or only, group.values[at]) for group in every)
    outside_sums = amount.in_source(tables, table, outside) if request.condition else {}
    what += f" and the {amount.shown(outside_sums)} filtered out" if request.condition else ""
    return amount.tie(what, combined(inside_sums, outside_sums), amount.in_source(tables, table))
