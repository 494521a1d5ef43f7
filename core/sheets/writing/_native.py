"""Excel's own charts and pivot tables, which stay live when the cells change."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.errors import UserError
from core.sheets.charts import ChartSpec, steps_of
from core.sheets.writing._sheet import PivotSpec, Sheet
from core.sheets.writing._styles import INK, MUTED, RULE
from core.sheets.writing._table import TableWriter
from core.sheets.writing._values import cut, stored

CHART_ROWS = 17
_SIZE = {"width": 620, "height": 320}
_MOST_MARKERS = 36
_PIVOT_COLUMNS = 60
_TYPES = {"bar": "column", "histogram": "column", "line": "line", "pie": "pie", "scatter": "scatter"}
_FONT = {"color": MUTED, "size": 9}
_LONGEST_FIELD = 230  # of 255, with room for "Average of" and a number
# XlsxWriter escapes these in cells but not in a pivot's XML. Excel reads _x000D_ as a character too.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_FUNCTIONS = {"sum", "count", "average", "min", "max"}


@dataclass(frozen=True)
class ChartCells:
    """Where a chart's labels and series stand in a table."""

    table: TableWriter
    labels: int
    series: Sequence[int]

    def span(self, column: int, count: int) -> list[Any]:
        top = self.table.header_row + 1
        return [self.table.page.name, top, column, top + count - 1, column]


def find_cells(spec: ChartSpec, table: TableWriter) -> ChartCells | None:
    """The columns whose first rows are what the chart shows, if the table has them all."""
    rows = table.head[: len(spec.labels)]
    if len(rows) < len(spec.labels) or spec.kind == "waterfall":
        return None
    names = [field.name for field in table.sheet.fields]
    columns = [[stored(value) for value in column] for column in zip(*rows, strict=True)]
    found = []
    for name, values in [(names[0], spec.labels), *spec.series.items()]:
        wanted = [stored(value) for value in values]
        matches = [index for index, column in enumerate(columns) if column == wanted]
        if not matches:
            return None
        found.append(next((index for index in matches if names[index] == name), matches[0]))
    return ChartCells(table, found[0], found[1:])


def charted_columns(spec: ChartSpec) -> Mapping[str, Sequence[Any]]:
    """A waterfall is drawn as stacked bars: an unseen one, then the part above zero and the part below."""
    if spec.kind != "waterfall":
        return spec.series
    steps, origin = steps_of(spec)
    spans = [sorted((step.start if step.start != origin else 0, step.end)) for step in steps]
    return {
        "Unseen": [max(low, 0) + min(high, 0) for low, high in spans],
        "Above zero": [max(high, 0) - max(low, 0) for low, high in spans],
        "Below zero": [min(low, 0) - min(high, 0) for low, high in spans],
    }


def _make_waterfall(book: Any, spec: ChartSpec, cells: ChartCells) -> Any:
    chart, (steps, origin) = book.add_chart({"type": "bar", "subtype": "stacked"}), steps_of(spec)
    for index, (name, column) in enumerate(zip(charted_columns(spec), cells.series, strict=True)):
        points = [{"fill": {"color": step.color}} for step in steps]
        ranges = {
            "categories": cells.span(cells.labels, len(steps)),
            "values": cells.span(column, len(steps)),
        }
        chart.add_series(
            {"name": name, **ranges, "gap": 50, **({"points": points} if index else {"fill": {"none": True}})}
        )
    _finish(chart, spec, cells, {"min" if origin > 0 else "max": origin} if origin else {})
    return chart


def make_chart(book: Any, spec: ChartSpec, cells: ChartCells) -> Any:
    if spec.kind == "waterfall":
        return _make_waterfall(book, spec, cells)
    chart = book.add_chart({"type": "bar" if spec.horizontal else _TYPES[spec.kind]})
    count = len(spec.labels)
    shown = list(zip(spec.series, cells.series, strict=True))[: 1 if spec.kind == "pie" else None]
    for index, (name, column) in enumerate(shown):
        ranges = {"categories": cells.span(cells.labels, count), "values": cells.span(column, count)}
        if count > len(cells.table.head):  # XlsxWriter would cache blanks for the rows that it never saw
            ranges |= {"categories_data": [], "values_data": []}
        chart.add_series({"name": _literal(name), **ranges, **_series_look(spec, index)})
    _finish(chart, spec, cells, {})
    return chart


def _finish(chart: Any, spec: ChartSpec, cells: ChartCells, limits: Mapping[str, float]) -> None:
    chart.set_title({"name": _literal(spec.title), "name_font": {"size": 12, "color": INK}})
    legend = {"position": "right" if spec.kind == "pie" else "bottom", "font": _FONT}
    chart.set_legend(legend if len(spec.series) > 1 or spec.kind == "pie" else {"none": True})
    chart.set_chartarea({"border": {"color": RULE}})
    chart.set_size(_SIZE)
    if spec.kind != "pie":
        _set_axes(chart, spec, cells, limits)


def _literal(text: str) -> str:
    """XlsxWriter takes a name such as Q1!B2 for a reference."""
    return re.sub(r"!(?=\$?[A-Z]+\$?\d)", "!\u200b", text)


def _series_look(spec: ChartSpec, index: int) -> dict[str, Any]:
    color = spec.color(index)
    marker = {"type": "circle", "size": 5, "fill": {"color": color}, "border": {"color": color}}
    if spec.kind == "pie":
        points = [{"fill": {"color": spec.color(point)}} for point in range(len(spec.labels))]
        return {"points": points, "data_labels": {"percentage": True, "position": "outside_end"}}
    if spec.kind == "scatter":
        return {"marker": marker}
    if list(spec.series)[index] in spec.band:
        return {"line": {"color": MUTED, "width": 1, "dash_type": "dash"}, "marker": {"type": "none"}}
    if spec.kind == "line":
        few = len(spec.labels) <= _MOST_MARKERS
        return {"line": {"color": color, "width": 2}, "marker": marker if few else {"type": "none"}}
    return {"fill": {"color": color}, "gap": 5 if spec.kind == "histogram" else 50}


def _set_axes(chart: Any, spec: ChartSpec, cells: ChartCells, limits: Mapping[str, float]) -> None:
    def axis(title: str, **rest: Any) -> dict[str, Any]:
        named = {"name": _literal(title), "name_font": _FONT | {"bold": False}} if title else {}
        return {"num_font": _FONT, **named, **rest}

    labels = axis(
        spec.x_title, line={"color": RULE}, label_position="low", major_gridlines={"visible": False}
    )
    if pattern := cells.table.formats[cells.labels]:
        labels["num_format"] = pattern
    if spec.kind != "scatter":
        labels["text_axis"] = True
    grid = {"visible": True, "line": {"color": RULE}}
    values = axis(
        spec.y_title, line={"none": True}, major_gridlines=grid, num_format=_axis_format(spec), **limits
    )
    if spec.horizontal:
        chart.set_y_axis(labels | {"reverse": True})
        chart.set_x_axis(values | {"label_position": "high"})
    else:
        chart.set_x_axis(labels)
        chart.set_y_axis(values)


def _axis_format(spec: ChartSpec) -> str:
    largest = max((abs(value) for values in spec.series.values() for value in values if value), default=0)
    if spec.percent:
        return "0%" if largest >= 0.1 else "0.0%"
    symbol = '"{}"'.format(spec.currency.replace('"', "")) if spec.currency else ""
    if largest >= 10**6:
        return symbol + ('#,##0,,"M"' if largest >= 10**7 else '0.0,,"M"')
    return symbol + ('#,##0,"K"' if largest >= 10**5 else "#,##0" if largest >= 10 else "#,##0.00")


def with_pivot_headers(sheet: Sheet) -> Sheet:
    """The headers name a pivot's fields, so they must be short, printable and unlike in more than case."""
    if not (spec := sheet.pivot):
        return sheet
    given = [field.name for field in sheet.fields]
    for name in (*spec.rows, *spec.columns, *(name for name, _ in spec.values)):
        if name not in given:
            raise UserError(f"The pivot table needs a column {name}, which sheet {sheet.name} lacks.")
    taken: set[str] = set()
    names = [_unlike(taken, " ".join(_UNPRINTABLE.sub(" ", name).split()) or "Column") for name in given]
    new = dict(reversed(list(zip(given, names, strict=True))))
    rows = list(dict.fromkeys(new[name] for name in spec.rows))
    columns = list(dict.fromkeys(new[name] for name in spec.columns if new[name] not in rows))
    return replace(
        sheet,
        fields=[replace(field, name=name) for field, name in zip(sheet.fields, names, strict=True)],
        pivot=replace(spec, rows=rows, columns=columns, values=[(new[n], how) for n, how in spec.values]),
    )


def _unlike(taken: set[str], wanted: str) -> str:
    name = base = cut(wanted, _LONGEST_FIELD)
    copies = 1
    while name.casefold() in taken:
        copies += 1
        name = f"{base} ({copies})"
    taken.add(name.casefold())
    return name


def add_pivot(page: Any, spec: PivotSpec, table: TableWriter) -> None:
    """`table` holds a sheet that has been through `with_pivot_headers`."""
    names = [field.name for field in table.sheet.fields]
    taken = {name.casefold() for name in names}
    values = []
    for name, function in spec.values:
        if function not in _FUNCTIONS:
            raise UserError(f"Excel's pivot tables have no {function}. Use sum, count, average, min or max.")
        pattern = "#,##0" if function == "count" else table.formats[names.index(name)] or "General"
        caption = _unlike(taken, f"{function.capitalize()} of {name}")
        values.append({"field": name, "function": function, "name": caption, "num_format": pattern})
    options = {
        "source": [table.page.name, table.header_row, 0, table.last_row, len(names) - 1],
        "rows": list(spec.rows),
        "columns": list(spec.columns),
        "values": values,
        "style": "PivotStyleMedium2",
    }
    page.write_string(
        0, 0, "Excel fills in this pivot table once editing is enabled.", table.styles.get("note")
    )
    page.add_pivot_table(2, 0, options)
    page.set_column(0, 0, 28)
    page.set_column(1, _PIVOT_COLUMNS, 18)
