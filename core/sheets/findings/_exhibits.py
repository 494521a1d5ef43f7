"""The breakdowns that go in the workbook, each with its chart."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from core.sheets import Column, TableInfo, literal
from core.sheets.charts import ChartKind, ChartSpec
from core.sheets.findings._frame import Frame, Group, label_of
from core.sheets.findings._model import Exhibit
from core.sheets.findings._series import Point, Series
from core.sheets.findings._wording import heading
from core.sheets.language import Grain, short
from core.sheets.meaning import ROWS, Measure, one_of
from core.sheets.writing import Field, Sheet

_MOST_BARS = 12
_MOST_LINES = 5
_MOST_POINTS = 260
_MOST_COLUMN_PERIODS = 6
_BINS = 10
_PERCENT = "0.0%"


def number_format(measure: Measure, values: Sequence[float | None]) -> str:
    if measure.percent:
        return _PERCENT
    symbol = measure.currency.replace('"', "")
    prefix = f'"{symbol}{" " if symbol.isalpha() else ""}"' if symbol else ""
    return prefix + ("#,##0" if all(value == int(value) for value in values if value) else "#,##0.00")


def _table(
    name: str, first: Field, labels: Sequence[Any], columns: Sequence[tuple[Measure, Sequence[Any]]]
) -> Sheet:
    fields = [Field(m.name, "decimal", number_format(m, values), total=m.adds_up) for m, values in columns]
    return Sheet(name, [first, *fields], list(zip(labels, *(values for _, values in columns), strict=True)))


def _chart(
    kind: ChartKind, name: str, labels: Sequence[Any], columns: Sequence[tuple[Measure, Sequence[Any]]]
) -> ChartSpec:
    main = columns[0][0]
    series = {measure.name: values[: len(labels)] for measure, values in columns}
    return ChartSpec(kind, name, labels, series, currency=main.currency, percent=main.percent)


def _columns(frame: Frame, rows: Sequence[Group] | Sequence[Point]) -> list[tuple[Measure, Sequence[Any]]]:
    return [(measure, [row.values[index] for row in rows]) for index, measure in enumerate(frame.measures)]


def _drawn(columns: Sequence[tuple[Measure, Sequence[Any]]]) -> list[tuple[Measure, Sequence[Any]]]:
    """The main measure, and those that are in its unit."""
    main = columns[0][0]
    money = ("revenue", "profit", "cost", "net", "debit", "credit")

    def alike(measure: Measure) -> bool:
        related = main.kind in money and (measure.kind in money or measure.column is None)
        return measure.currency == main.currency and (related or measure.kind == main.kind == "unknown")

    return [columns[0], *((m, values) for m, values in columns[1:] if alike(m) and any(values))]


def _top(groups: Sequence[Group], adds_up: bool) -> list[Group]:
    """The rest become one row, so that the total still ties to the source."""
    rest = groups[_MOST_BARS:]
    if len(rest) < 2 or not adds_up:
        return list(groups[: _MOST_BARS + 1 if adds_up else _MOST_BARS])
    values = [sum(value or 0 for value in column) for column in zip(*(g.values for g in rest), strict=True)]
    return [*groups[:_MOST_BARS], Group(None, f"{len(rest):,} others", sum(g.rows for g in rest), values)]


def by_group(frame: Frame, dimension: Column, stake: float, when: str = "") -> Exhibit | None:
    every = [group for group in frame.groups(dimension) if any(value is not None for value in group.values)]
    if sum(bool(group.values[0]) for group in every) < 2 or (
        frame.main.kind == "rows" and every[0].rows == 1
    ):
        return None
    main = frame.main
    groups = _top(every, main.adds_up)
    labels, columns = [group.label for group in groups], _columns(frame, groups)
    averaged = not main.adds_up and any(group.rows > 1 for group in groups)
    drawn = _drawn(columns)[:2]
    what = " and ".join(short(measure.name, 36 // len(drawn)) for measure, _ in drawn)
    name = f"{'Average ' if averaged else ''}{what} by {heading(dimension)}"
    name += f" in {when}" if when else ""
    if len(every) > _MOST_BARS + main.adds_up:
        name += f", top {_MOST_BARS} of {len(every):,}"
    charted = labels[:_MOST_BARS] if len(every) > len(groups) else labels
    chart = _chart("bar", name, charted, drawn)
    sheet = _table(name, Field(dimension.name), labels, [*columns, *_ratios(frame, groups)])
    return Exhibit(replace(sheet, chart=chart), stake)


def _ratios(frame: Frame, groups: Sequence[Group]) -> list[tuple[Measure, Sequence[Any]]]:
    sizes = [float(group.values[0] or 0) for group in groups]
    ratios: list[tuple[Measure, Sequence[Any]]] = []
    if frame.main.adds_up and min(sizes) >= 0 and sum(sizes) > 0:
        ratios.append((Measure("Share", "", percent=True), [size / sum(sizes) for size in sizes]))
    if (profit := frame.find("profit")) and frame.main.kind == "revenue":
        margins = [
            (g.values[profit] or 0) / size if size > 0 else None
            for g, size in zip(groups, sizes, strict=True)
        ]
        ratios.append((Measure("Margin", "", "level", percent=True), margins))
    return ratios


def against_plan(pair: Frame, dimension: Column) -> Exhibit:
    def gap(group: Group) -> float:
        return (group.values[0] or 0) - (group.values[1] or 0)

    every = sorted((g for g in pair.groups(dimension) if any(g.values)), key=lambda group: -abs(gap(group)))
    groups = _top(every, adds_up=True)
    actual, plan = pair.measures
    labels, columns = [group.label for group in groups], _columns(pair, groups)
    name = f"{short(actual.name)} against {short(plan.name)} by {heading(dimension)}"
    gaps = (replace(actual, name="Variance"), [gap(group) for group in groups])
    sheet = _table(name, Field(dimension.name), labels, [*columns, gaps])
    return Exhibit(replace(sheet, chart=_chart("bar", name, labels[:_MOST_BARS], columns)), 0.95)


def _thinned(points: Sequence[Point]) -> Sequence[Point]:
    """Evenly spaced readings of a long series, with its high, its low and its last."""
    step = -(-len(points) // _MOST_POINTS)
    kept = {points[-1].start, *(pick(points, key=lambda point: point.value).start for pick in (min, max))}
    return [point for index, point in enumerate(points) if index % step == 0 or point.start in kept]


def _time_axis(series: Series, days: Sequence[date], grain: Grain) -> tuple[Field, list[Any]]:
    if series.timeline.names or series.yearless or grain in ("quarter", "year"):
        return Field(grain.title()), [series.name(day, grain) for day in days]
    if grain == "month":
        return Field("Month", "date", "mmm yyyy"), [day.replace(day=1) for day in days]
    return Field("Date", "date", "d mmm yyyy"), list(days)


def over_time(frame: Frame, series: Series, points: Sequence[Point], grain: Grain, stake: float) -> Exhibit:
    flows = frame.main.adds_up and frame.main.kind != "stock"
    shown = points if flows else _thinned(points)
    first, labels = _time_axis(series, [point.start for point in shown], grain)
    columns = _columns(frame, shown)
    if flows and grain == "day":  # on a day with only money in, none went out
        columns = [(measure, [value or 0 for value in values]) for measure, values in columns]
    drawn = _drawn(columns)
    name = f"{short(frame.main.name, 70)} {f'by {grain}' if len(shown) == len(points) else 'over time'}"
    if len(drawn) > 1:
        *others, last = (short(measure.name, 20) for measure, _ in drawn)
        name = f"{', '.join(others)} and {last} by {grain}"
    # A partial period would draw as a slump.
    partial = [point.partial for point in shown]
    drawn = [
        (m, [None if skip else v for v, skip in zip(values, partial, strict=True)]) for m, values in drawn
    ]
    end = len(shown) - partial[-1]
    kind: ChartKind = "bar" if flows and len(shown) <= _MOST_COLUMN_PERIODS else "line"
    chart = _chart(kind, name, labels[partial[0] : end], [(m, values[partial[0] :]) for m, values in drawn])
    if not flows:
        columns = [(replace(measure, kind="level"), values) for measure, values in columns]
    notes = [(index, 0) for index, skip in enumerate(partial) if skip]
    sheet = _table(
        name + (" (partial periods are shaded, and not drawn)" if notes else ""), first, labels, columns
    )
    return Exhibit(replace(sheet, chart=chart, highlights=dict.fromkeys(notes, "warning")), stake)


def series_by(frame: Frame, series: Series, key: Column) -> Exhibit:
    """A line for each of the highest few series. Unlike figures can't share an axis, so one is drawn."""
    keys = [g.key for g in frame.groups(key) if g.key is not None and g.values[0] is not None][:_MOST_LINES]
    days = [point.start for point in _thinned(series.days)]
    sql = frame.where(one_of(key, keys)).select([key.sql, series.timeline.sql, frame.main.sql])
    readings = {(name, day): value for name, day, value in frame.ask(sql)}
    columns: list[tuple[Measure, Sequence[Any]]] = [
        (replace(frame.main, name=label_of(key, name)), [readings.get((name, day)) for day in days])
        for name in keys
    ]
    first, labels = _time_axis(series, days, series.grain)
    name = columns[0][0].name if frame.unlike_rows else f"{short(frame.main.name)} by {heading(key)}"
    chart = _chart("line", name, labels, columns[:1] if frame.unlike_rows else columns)
    return Exhibit(replace(_table(name, first, labels, columns), chart=chart), 0.9)


def across(name: str, measure: Measure, labels: Sequence[str], sizes: Sequence[float]) -> Exhibit:
    """The totals of several columns, side by side."""
    columns = [(measure, sizes)]
    sheet = _table(name, Field("Column"), labels, columns)
    return Exhibit(replace(sheet, chart=_chart("bar", name, labels, columns)), 0.8)


def spread(frame: Frame) -> Exhibit | None:
    """A histogram, for figures with nothing to group them by."""
    main = frame.main
    [(low, high, count)] = frame.ask(frame.select([f"{f}({main.sql})" for f in ("min", "max", "count")]))
    if count < _BINS or low == high:
        return None
    width = (high - low) / _BINS
    place = f"least(floor(({main.sql} - {literal(low)}::DOUBLE) / {width!r}), {_BINS - 1})"
    counts = dict(frame.ask(frame.where(f"{main.sql} IS NOT NULL").select([place, "count(*)"], "GROUP BY 1")))
    labels = [f"{main.show(low + index * width)}+" for index in range(_BINS)]
    columns = [(ROWS, [counts.get(index, 0) for index in range(_BINS)])]
    sheet = _table(f"Rows by {short(main.name)}", Field(main.name), labels, columns)
    return Exhibit(replace(sheet, chart=_chart("histogram", sheet.name, labels, columns)), 0)


def filled_cells(table: TableInfo) -> Exhibit:
    """Something to show for a table with no figures."""
    columns = [column for column in table.columns if not column.hidden][: 2 * _MOST_BARS]
    labels, filled = [column.name for column in columns], [table.rows - column.nulls for column in columns]
    return replace(
        across("Filled cells by column", Measure("Filled cells", "", "level"), labels, filled), stake=0
    )
