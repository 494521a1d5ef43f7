"""Bar, line and pie charts of a pivot's groups."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from core.errors import UserError
from core.sheets.charts import ChartKind, ChartSpec
from core.sheets.language import counted
from core.sheets.operations.pivoting._pivot import described
from core.sheets.operations.pivoting._plot import Plot
from core.sheets.operations.pivoting._sheets import figure_field, values_sheet
from core.sheets.operations.pivoting._wording import added
from core.sheets.questions import Answer, Dimension, Group, is_dated, natural_order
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


def chart_groups(found: Answer, kind: ChartKind | None) -> Plot:
    request, measure = found.question, found.question.figures[0]
    axis, legend = _layout(found, kind)
    series = _series(found, axis, legend)
    present = list(dict.fromkeys(group.labels[axis] for group in found.rows))
    dimension = request.groups[axis]
    position = {} if request.top or request.order else natural_order(dimension, set(present))
    timed = bool(position) and (is_dated(dimension.column) or len(present) > _MOST_LABELS["bar"])
    points = len(_with_gaps(dimension, sorted(position, key=position.__getitem__))) if timed else 0
    along = timed and (len(present) >= _FEWEST_POINTS_ON_LINE or points > _MOST_BARS_IN_ORDER)
    kind = kind or ("line" if along else "bar")
    remarks: list[str] = []
    if position and kind != "pie":
        keys = _in_sequence(dimension, position, present, kind, remarks)
    else:
        keys = _largest(series, present, _MOST_LABELS[kind], found, kind, remarks)
    series = _fewest_series(series, remarks)
    as_dates = kind == "line" and dimension.type in ("date", "datetime") and bool(position)
    labels = keys if as_dates else [key if key == _OTHER else dimension.label(key) for key in keys]
    values = {name: [points.get(key) for key in keys] for name, points in series.items()}
    units = [None if asked.counts else asked.measure for asked in request.figures]
    spec = ChartSpec(
        kind,
        request.title(),
        labels,
        values,
        currency=units[0].currency if units[0] and len({u and u.currency for u in units}) == 1 else "",
        percent=all(unit and unit.percent for unit in units),
    )
    measures = request.figures if legend is None else [measure] * len(values)
    fields = [replace(figure_field(one), name=name) for one, name in zip(measures, values, strict=True)]
    heading = Field(dimension.name, dimension.type if as_dates else "text")
    sheet = Sheet(
        "Chart", [heading, *fields], list(zip(labels, *values.values(), strict=True)), title=spec.title
    )
    outcome = described(found)
    outcome = replace(outcome, notes=[*remarks, *outcome.notes])
    return Plot(request.topic, spec, [sheet, replace(values_sheet(found), name="Values")], outcome)


def one_part_only(found: Answer) -> UserError:
    apart, value = next(part for part in next(iter(found.overall.values())).parts if part[0] in found.apart)
    what = "currencies" if apart.kind == "currency" else "parts that are never added together"
    advice = f"Chart one, by adding “where {apart.column.name} = {value}”."
    advice = advice if apart.column in found.meaning.table.columns else "Use a bar chart."
    return UserError(f"The rows are in several {what}. {advice}")


def _layout(found: Answer, kind: ChartKind | None) -> tuple[int, int | None]:
    """Which dimension runs along the axis, and which, if any, has a series for each label."""
    dimensions, measures = found.question.groups, found.question.figures
    for measure in measures:
        if not measure.counts and measure.measure.column and not measure.measure.column.numeric:
            raise UserError(f"{measure.name} isn't a number, so it can't be charted. Try /pivot.")
    ways = len(dimensions) + (len(measures) > 1)
    if ways > (1 if kind == "pie" else 2) or (kind == "pie" and found.apart):
        if found.apart:
            raise one_part_only(found)
        if kind == "pie":
            raise UserError("A pie shows one figure by one column. Use a bar chart for more.")
        raise UserError("A chart shows one figure by two columns, or several by one. Use /pivot for more.")
    if kind == "pie" and not found.adds_up():
        raise UserError(f"A pie shows parts of a whole, which {measures[0].name} is not. Use a bar chart.")
    if len(dimensions) == 1:
        return 0, None
    by_part = any(dimensions[0].column == apart.column for apart in found.apart)
    time_is_second = is_dated(dimensions[1].column) and not is_dated(dimensions[0].column)
    return (1, 0) if by_part or time_is_second else (0, 1)


def _series(found: Answer, axis: int, legend: int | None) -> Series:
    request = found.question
    if legend is None:
        return {
            measure.name: {group.labels[axis]: group.values[index] for group in found.rows}
            for index, measure in enumerate(request.figures)
        }
    position = natural_order(request.groups[legend], {group.labels[legend] for group in found.rows})
    series: Series = {}
    for group in sorted(found.rows, key=lambda group: position.get(group.labels[legend], 0)):
        name = request.groups[legend].label(group.labels[legend])
        series.setdefault(name, {})[group.labels[axis]] = group.values[0]
    return series


def _in_sequence(
    dimension: Dimension,
    position: Mapping[Any, int],
    present: Sequence[Any],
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
    if None in present and kind == "line":
        remarks.append(f"Rows with no {dimension.column.name} are in the total but not on the line.")
    return keys + [None] * (None in present and kind != "line")


def _with_gaps(dimension: Dimension, keys: list[Any]) -> list[Any]:
    """With the periods that have no rows, so that equal steps along the axis are equal times."""
    per_year = _PERIODS_IN_YEAR.get(dimension.period)
    if not per_year or dimension.names:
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
    series: Series, present: Sequence[Any], most: int, found: Answer, kind: ChartKind, remarks: list[str]
) -> list[Any]:
    """The labels to show. A pie gets one more for the rest, as it must show the whole."""
    if kind == "pie" and len(present) > most:
        most -= 1
    sizes = {key: sum(abs(float(points.get(key) or 0)) for points in series.values()) for key in present}
    chosen = set(sorted(present, key=lambda key: -sizes[key])[:most])
    keys = [key for key in present if key in chosen]
    if kind == "pie":
        rest: list[Group] = [
            *(group for group in found.rows if group.labels[0] not in chosen),
            *found.dropped,
        ]
        for points in series.values() if rest else ():
            points[_OTHER] = added([group.values[0] for group in rest])
        return keys + [_OTHER] * bool(rest)
    if len(present) > most:
        remarks.append(f"The chart shows the largest {most} of {len(present):,}; the workbook has them all.")
    return keys


def _fewest_series(series: Series, remarks: list[str]) -> Series:
    if len(series) <= _MOST_SERIES + 1:
        return series
    ranked = sorted(series, key=lambda name: -sum(abs(float(value or 0)) for value in series[name].values()))
    remarks.append(
        f"The chart shows the largest {_MOST_SERIES} of {len(series):,} series; the workbook has them all."
    )
    return {name: points for name, points in series.items() if name in ranked[:_MOST_SERIES]}
