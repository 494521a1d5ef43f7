"""Bar, line and pie charts of a pivot's groups."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from core.errors import UserError
from core.sheets import Tables
from core.sheets.charts import ChartKind, ChartSpec
from core.sheets.language import counted
from core.sheets.operations._grouping import Dimension
from core.sheets.operations._groups import (
    Group,
    Groups,
    compute_groups,
    label,
    natural_order,
    notes_of,
    warnings_of,
)
from core.sheets.operations._pivot import (
    data_of,
    headline,
    measure_field,
    preview,
    subject,
    title,
    values_sheet,
)
from core.sheets.operations._pivot_request import PivotRequest
from core.sheets.operations._plot import Plot
from core.sheets.operations._roles import is_dated
from core.sheets.operations._task import Outcome
from core.sheets.operations._totals import add_up
from core.sheets.writing import Field, Sheet

_MOST_LABELS = {"bar": 20, "pie": 8, "line": 40}
_MOST_BARS_IN_ORDER = 60
_MOST_SERIES = 6
_FEWEST_POINTS_ON_LINE = 4
_PERIODS_IN_YEAR = {"month": 12, "quarter": 4, "year": 1}
_MOST_GAPS = 120
_OTHER = "(other)"

Series = dict[str, dict[Any, Any]]
"""Each series' values, by label."""


def chart_groups(tables: Tables, request: PivotRequest, kind: ChartKind | None) -> Plot:
    groups = compute_groups(tables, request)
    request, measure = groups.request, groups.request.measures[0]
    axis, legend = _layout(groups, kind)
    series = _series(groups, axis, legend)
    found = list(dict.fromkeys(group.labels[axis] for group in groups.kept))
    dimension = request.dimensions[axis]
    position = {} if request.top else natural_order(dimension, set(found))
    timed = bool(position) and (is_dated(dimension.column) or len(found) > _MOST_LABELS["bar"])
    kind = kind or ("line" if timed and len(found) >= _FEWEST_POINTS_ON_LINE else "bar")
    remarks: list[str] = []
    if position and kind != "pie":
        keys = _in_sequence(dimension, position, found, kind, remarks)
    else:
        keys = _largest(series, found, _MOST_LABELS[kind], groups, kind, remarks)
    series = _fewest_series(series, remarks)
    as_dates = kind == "line" and dimension.type in ("date", "datetime") and bool(position)
    labels = keys if as_dates else [key if key == _OTHER else label(dimension, key) for key in keys]
    values = {name: [points.get(key) for key in keys] for name, points in series.items()}
    units = [measure.unit_column for measure in request.measures]
    spec = ChartSpec(
        kind,
        title(request),
        labels,
        values,
        currency=units[0].currency if units[0] and len({u and u.currency for u in units}) == 1 else "",
        percent=all(unit and unit.percent for unit in units),
    )
    measures = request.measures if legend is None else [measure] * len(values)
    fields = [replace(measure_field(one), name=name) for one, name in zip(measures, values, strict=True)]
    heading = Field(dimension.name, dimension.type if as_dates else "text")
    sheet = Sheet(
        "Chart", [heading, *fields], list(zip(labels, *values.values(), strict=True)), title=spec.title
    )
    outcome = Outcome(
        headline(groups),
        preview=preview(groups),
        warnings=warnings_of(groups),
        notes=[*remarks, *notes_of(tables, groups)],
        data=data_of(groups),
    )
    return Plot(subject(request), spec, [sheet, replace(values_sheet(groups), name="Values")], outcome)


def _layout(groups: Groups, kind: ChartKind | None) -> tuple[int, int | None]:
    """Which dimension runs along the axis, and which, if any, has a series for each label."""
    dimensions, measures = groups.request.dimensions, groups.request.measures
    for measure in measures:
        if measure.unit_column and not measure.unit_column.numeric:
            raise UserError(f"{measure.name} isn't a number, so it can't be charted. Try /pivot.")
    ways = len(dimensions) + (len(measures) > 1)
    if ways > (1 if kind == "pie" else 2) or (kind == "pie" and groups.currency):
        if groups.currency:
            name, first = groups.currency.name, next(iter(groups.overall))
            raise UserError(
                f"The rows are in several currencies. Chart one, by adding “where {name} = {first}”."
            )
        if kind == "pie":
            raise UserError("A pie shows one figure by one column. Use a bar chart for more.")
        raise UserError("A chart shows one figure by two columns, or several by one. Use /pivot for more.")
    if kind == "pie" and not measures[0].additive:
        raise UserError(f"A pie shows parts of a whole, which {measures[0].name} is not. Use a bar chart.")
    if len(dimensions) == 1:
        return 0, None
    by_currency = groups.currency is not None and dimensions[0] == Dimension(groups.currency)
    time_is_second = is_dated(dimensions[1].column) and not is_dated(dimensions[0].column)
    return (1, 0) if by_currency or time_is_second else (0, 1)


def _series(groups: Groups, axis: int, legend: int | None) -> Series:
    request = groups.request
    if legend is None:
        return {
            measure.name: {group.labels[axis]: group.values[index] for group in groups.kept}
            for index, measure in enumerate(request.measures)
        }
    position = natural_order(request.dimensions[legend], {group.labels[legend] for group in groups.kept})
    series: Series = {}
    for group in sorted(groups.kept, key=lambda group: position.get(group.labels[legend], 0)):
        name = label(request.dimensions[legend], group.labels[legend])
        series.setdefault(name, {})[group.labels[axis]] = group.values[0]
    return series


def _in_sequence(
    dimension: Dimension,
    position: Mapping[Any, int],
    found: Sequence[Any],
    kind: ChartKind,
    remarks: list[str],
) -> list[Any]:
    keys = _with_gaps(dimension, sorted(position, key=position.__getitem__))
    if len(keys) > len(position):
        remarks.append(f"{counted(len(keys) - len(position), dimension.period)} had no rows.")
    if kind == "bar" and len(keys) > _MOST_BARS_IN_ORDER:
        raise UserError(
            f"{len(keys):,} bars would be too many to read. Use a line, a longer period or “top 20”."
        )
    if None in found and kind == "line":
        remarks.append(f"Rows with no {dimension.column.name} are in the total but not on the line.")
    return keys + [None] * (None in found and kind != "line")


def _with_gaps(dimension: Dimension, keys: list[Any]) -> list[Any]:
    """With the periods that have no rows, so that equal steps along the axis are equal times."""
    per_year = _PERIODS_IN_YEAR.get(dimension.period)
    if not per_year:
        return keys
    prefix = "FY" if dimension.fiscal else ""

    def number(key: str) -> int:
        year, _, part = key.removeprefix(prefix).partition("-")
        return int(year) * per_year + int(part.lstrip("Q") or 1) - 1

    def name(count: int) -> str:
        year, part = divmod(count, per_year)
        return f"{prefix}{year:04}" + {12: f"-{part + 1:02}", 4: f"-Q{part + 1}", 1: ""}[per_year]

    every = range(number(keys[0]), number(keys[-1]) + 1)
    return list(map(name, every)) if len(every) - len(keys) <= _MOST_GAPS else keys


def _largest(
    series: Series, found: Sequence[Any], most: int, groups: Groups, kind: ChartKind, remarks: list[str]
) -> list[Any]:
    """The labels to show. A pie gets one more for the rest, as it must show the whole."""
    if kind == "pie" and len(found) > most:
        most -= 1
    sizes = {key: sum(abs(float(points.get(key) or 0)) for points in series.values()) for key in found}
    chosen = set(sorted(found, key=lambda key: -sizes[key])[:most])
    keys = [key for key in found if key in chosen]
    if kind == "pie":
        rest: list[Group] = [
            *(group for group in groups.kept if group.labels[0] not in chosen),
            *groups.dropped,
        ]
        for points in series.values() if rest else ():
            points[_OTHER] = add_up(("", group.values[0]) for group in rest).get("")
        return keys + [_OTHER] * bool(rest)
    if len(found) > most:
        remarks.append(f"The chart shows the largest {most} of {len(found):,}; the workbook has them all.")
    return keys


def _fewest_series(series: Series, remarks: list[str]) -> Series:
    if len(series) <= _MOST_SERIES + 1:
        return series
    ranked = sorted(series, key=lambda name: -sum(abs(float(value or 0)) for value in series[name].values()))
    remarks.append(
        f"The chart shows the largest {_MOST_SERIES} of {len(series):,} series; the workbook has them all."
    )
    return {name: points for name, points in series.items() if name in ranked[:_MOST_SERIES]}
