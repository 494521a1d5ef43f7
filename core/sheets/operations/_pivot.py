"""Figures by group."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from core.sheets import ROW, to_json
from core.sheets.language import counted, format_amount, listed
from core.sheets.operations._currencies import with_units
from core.sheets.operations._examples import pivot_examples
from core.sheets.operations._grouping import BLANK, Dimension, usual_dimensions
from core.sheets.operations._groups import (
    Group,
    Groups,
    compute_groups,
    figure,
    label,
    natural_order,
    notes_of,
    warnings_of,
)
from core.sheets.operations._output import QueryRows, distinct, save
from core.sheets.operations._pivot_request import Measure, PivotRequest, parse_pivot
from core.sheets.operations._task import Outcome, Preview, Task, source_of, stem_of, table_data
from core.sheets.operations._totals import add_up, column_list, fields_of
from core.sheets.writing import Field, PivotSpec, Sheet

_MOST_ROWS_SHOWN = 16
_ROWS_SHOWN_OF_MANY = 10
_MOST_MEASURES_SHOWN = 3
_MOST_GRID_COLUMNS = 60
_NATIVE_FUNCTIONS = frozenset({"sum", "count", "average", "min", "max"})


def pivot(task: Task, *, native: bool = False) -> Outcome:
    """`task.text` is such as `Profit by Segment, month where Country = France top 5`.

    `native` adds the rows and an Excel pivot table over them.
    """
    table = with_units(task.tables, task.tables.main)
    request = parse_pivot(task.tables, table, task.phrase(table), task.fiscal_start)
    if not task.text.strip():
        request = replace(request, dimensions=usual_dimensions(task.tables, table, prefer_time=False))
    groups = compute_groups(task.tables, request)
    sheets, warnings = [values_sheet(groups)], warnings_of(groups)
    if task.output.format == "xlsx":
        sheets += _grid(groups)
        if native and (obstacle := _native_obstacle(groups.request)):
            warnings.append(f"There is no Excel pivot table, as {obstacle}.")
        elif native:
            sheets.append(_native_sheet(task, groups))
    return Outcome(
        headline(groups),
        preview=preview(groups) if groups.request.dimensions or len(request.measures) > 1 else None,
        warnings=warnings,
        notes=notes_of(task.tables, groups),
        saved=save(task.output, f"{stem_of(table)} - {subject(request)}", sheets, source_of(table)),
        examples=() if task.text.strip() and request.dimensions else pivot_examples(task.tables, table),
        data=data_of(groups),
    )


def subject(request: PivotRequest) -> str:
    by = ", ".join(dimension.name for dimension in request.dimensions)
    return listed([measure.name for measure in request.measures]) + (f" by {by}" if by else "")


def title(request: PivotRequest) -> str:
    limit = f", {'top' if request.top > 0 else 'bottom'} {abs(request.top)}" if request.top else ""
    return subject(request) + limit + (f" where {request.condition.description}" if request.condition else "")


def headline(groups: Groups) -> str:
    request, first = groups.request, groups.request.measures[0]
    whole = _overall(groups, 0)
    which = f"{first.name} is " if len(request.measures) > 1 else ""
    if not request.dimensions:
        return f"{title(request)}: {which}{whole}"
    scope = "in total" if first.additive else "overall"
    scope = f"across all {len(groups.kept) + len(groups.dropped):,}" if groups.dropped else scope
    summary = f"{title(request)}: {which}{whole} {scope}."
    ranked = [group for group in groups.kept if group.values[0] is not None]
    if len(groups.kept) + len(groups.dropped) < 2 or not ranked or groups.currency:
        return summary
    lowest = request.top < 0 or first.function == "min"
    best = (min if lowest else max)(ranked, key=lambda group: group.values[0])
    level = [group for group in (*ranked, *groups.dropped) if group.values[0] == best.values[0]]
    names = listed([" · ".join(map(label, request.dimensions, group.labels)) for group in level], most=3)
    share = groups.share(best)
    shown = figure(first, best.values[0]) + (
        f" ({format_amount(share, percent=True)})" if share is not None else ""
    )
    return f"{summary} {'Lowest' if lowest else 'Highest'}: {names}, {shown}{' each' * (len(level) > 1)}."


def _overall(groups: Groups, index: int) -> str:
    measure = groups.request.measures[index]
    shown = [groups.shown(measure, group.values[index], key) for key, group in groups.overall.items()]
    return listed([text for text in shown if text]) or "no values"


def preview(groups: Groups) -> Preview:
    request = groups.request
    measures = request.measures[:_MOST_MEASURES_SHOWN]
    if not request.dimensions:
        return Preview(
            ["Figure", "Value"], [[m.name, _overall(groups, i)] for i, m in enumerate(request.measures)]
        )
    with_share = len(measures) == len(request.dimensions) == 1 and measures[0].additive
    count = len(groups.kept) if len(groups.kept) <= _MOST_ROWS_SHOWN else _ROWS_SHOWN_OF_MANY

    def row(labels: Sequence[str], group: Group) -> list[str]:
        padding = [""] * (len(request.dimensions) - len(labels))
        share = [format_amount(groups.share(group), percent=True)] if with_share else []
        return [*labels, *padding, *map(figure, measures, group.values), *share]

    rows = [row(list(map(label, request.dimensions, group.labels)), group) for group in groups.kept[:count]]
    rest = [*groups.kept[count:], *groups.dropped]
    rows += [row([name], group) for name, group in _remainders(request.measures, rest)]
    word = "Total" if measures[0].additive else "Overall"
    rows += [row([f"{word} {currency}".strip()], group) for currency, group in groups.overall.items()]
    names = request.headings[: len(request.dimensions) + len(measures)]
    return Preview([*names, *["Share"] * with_share], rows)


def _remainders(measures: Sequence[Measure], rest: Sequence[Group]) -> Iterator[tuple[str, Group]]:
    """One line, in each currency, for the groups that aren't listed."""
    for currency in dict.fromkeys(group.currency for group in rest):
        alike = [group for group in rest if group.currency == currency]
        values = tuple(
            add_up(("", group.values[index]) for group in alike).get("") if measure.additive else None
            for index, measure in enumerate(measures)
        )
        yield f"{counted(len(alike), 'other')} {currency}".strip(), Group((), values, 0, currency)


def data_of(groups: Groups) -> dict[str, Any]:
    request = groups.request
    names = distinct(request.headings)
    rows = [(*group.labels, *group.values) for group in groups.kept]
    totals = [
        {"currency": key or None, "values": to_json(group.values)} for key, group in groups.overall.items()
    ]
    return table_data(names, rows, len(rows)) | {"totals": totals}


def dimension_field(dimension: Dimension) -> Field:
    return Field(dimension.name, dimension.type) if dimension.period else Field.of(dimension.column)


def measure_field(measure: Measure, total: bool = False) -> Field:
    if measure.unit_column is None:
        return Field(measure.name, "integer", "#,##0", total)
    field = replace(Field.of(measure.unit_column, total), name=measure.name)
    fractional = measure.function in ("average", "median") and field.type == "integer"
    if fractional:
        return replace(field, type="decimal", number_format="#,##0.00")
    plain_sum = measure.function == "sum" and field.type == "integer" and not field.number_format
    return replace(field, number_format="#,##0") if plain_sum else field


def values_sheet(groups: Groups) -> Sheet:
    request = groups.request
    totalled = bool(request.dimensions) and not groups.currency
    with_share = bool(request.dimensions) and request.measures[0].additive
    fields = [*map(dimension_field, request.dimensions)]
    fields += [measure_field(measure, totalled and measure.additive) for measure in request.measures]
    fields += [Field("Share", "decimal", "0.0%", totalled)] * with_share
    lines = [([BLANK if value is None else value for value in group.labels], group) for group in groups.kept]
    if request.measures[0].additive:
        padding = [None] * (len(request.dimensions) - 1)
        lines += [([name, *padding], group) for name, group in _remainders(request.measures, groups.dropped)]
    rows = [[*labels, *group.values, *[groups.share(group)] * with_share] for labels, group in lines]
    overall = [
        f"{measure.name} over all rows: {_overall(groups, index)}"
        for index, measure in enumerate(request.measures)
        if request.dimensions and not (totalled and measure.additive)
    ]
    named = [
        replace(field, name=name)
        for field, name in zip(fields, distinct(f.name for f in fields), strict=True)
    ]
    return Sheet("Pivot", named, rows, title=title(request), note="\n".join(overall))


def _grid(groups: Groups) -> list[Sheet]:
    """The first figure with the last dimension across the top, as pivots are usually read."""
    request, measure = groups.request, groups.request.measures[0]
    if len(request.dimensions) < 2 or groups.currency or request.top:
        return []
    *down, across = request.dimensions
    heads = list(dict.fromkeys(group.labels[-1] for group in groups.kept))
    if len(heads) > _MOST_GRID_COLUMNS:
        return []
    position = natural_order(across, set(heads))
    heads.sort(key=lambda head: (head is None, position.get(head, 0)))
    cells: dict[tuple[Any, ...], dict[Any, Any]] = {}
    for group in groups.kept:
        cells.setdefault(group.labels[:-1], {})[group.labels[-1]] = group.values[0]
    rows = [
        [*(BLANK if value is None else value for value in labels), *map(found.get, heads)]
        + ([add_up(("", value) for value in found.values()).get("")] if measure.additive else [])
        for labels, found in cells.items()
    ]
    names = [label(across, head) for head in heads] + ["Total"] * measure.additive
    fields = [
        *map(dimension_field, down),
        *(replace(measure_field(measure, measure.additive), name=n) for n in names),
    ]
    return [Sheet("Grid", fields, rows, title=title(replace(request, measures=(measure,))))]


def _native_obstacle(request: PivotRequest) -> str:
    if not request.dimensions:
        return "there is nothing to group by"
    lacking = [measure.function for measure in request.measures if measure.function not in _NATIVE_FUNCTIONS]
    return f"Excel's have no {lacking[0]}" if lacking else ""


def _native_sheet(task: Task, groups: Groups) -> Sheet:
    request, table = groups.request, groups.request.table
    periods = [dimension for dimension in request.dimensions if dimension.period]
    *_, row_name = names = distinct(
        [*(c.name for c in table.columns), *(p.name for p in periods), "Source row"]
    )
    added = dict(zip(periods, names[len(table.columns) :], strict=False))
    selected = ", ".join([column_list(table.columns), *(period.sql for period in periods), ROW])
    fields = [*fields_of(table.columns), *(Field(name, period.type) for period, name in added.items())]
    by = [added.get(dimension, dimension.name) for dimension in request.dimensions]
    across = by[-1:] if len(by) > 1 and len(request.measures) == 1 else []
    values = [
        (measure.column.name if measure.column else row_name, measure.function)
        for measure in request.measures
    ]
    return Sheet(
        "Data",
        [*fields, Field(row_name, "integer", "0")],
        QueryRows(task.tables, f"SELECT {selected} FROM {table.source} WHERE {request.where} ORDER BY {ROW}"),
        row_count=sum(group.rows for group in groups.overall.values()),
        pivot=PivotSpec(by[: len(by) - len(across)], values, across),
    )
