"""Draws each kind of chart in the area that its heading leaves."""

import math
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from itertools import accumulate, groupby, pairwise
from typing import Any

from core.errors import UserError
from core.sheets.charts._axes import (
    TEXT_LINE,
    Plot,
    Ticks,
    amount,
    left_margin,
    limits_of,
    names_of,
    round_ticks,
    upright_plot,
)
from core.sheets.charts._canvas import Box, Canvas, Point
from core.sheets.charts._labels import FONT_SIZE, shorten, text_inches
from core.sheets.charts._spec import ChartSpec
from core.sheets.charts._waterfall import steps_of
from core.sheets.language import format_amount

KEY_LINE = 0.255
_NAME_SHARE = 0.34
_MOST_VALUE_LABELS = 30
_MOST_FLAT_NAMES = 70
_MOST_MARKERS = 36
_MOST_SLICES = 8
_SMALLEST_LABELLED_SLICE = 0.04
_PIE_KEY_INCHES = 3.6
_VALUE_SIZE, _VALUE_GAP = FONT_SIZE - 1, 0.05
_RULE = "#9AA5B1"
_LARGEST = 1e300  # beyond it, the distance between two values may overflow


def draw_key(canvas: Canvas, at: Point, name: str, color: str) -> None:
    """One entry of a legend."""
    x, y = at
    canvas.rectangle((x, y - 0.055), (x + 0.15, y + 0.055), color)
    canvas.text(name, (x + 0.27, y), 0)


def _floats(values: Sequence[Any]) -> list[float]:
    floats = (math.nan if value is None else float(value) for value in values)
    return [value if abs(value) < _LARGEST else math.nan for value in floats]


def _all_values(spec: ChartSpec) -> list[float]:
    return [value for series in spec.series.values() for value in _floats(series)]


def _widest_value(spec: ChartSpec) -> float:
    return max(text_inches(amount(spec, value)) for value in _all_values(spec))


def _draw_bars(plot: Plot, spec: ChartSpec, thickness: float, labelled: bool) -> None:
    count, width, flat = len(spec.series), thickness / len(spec.series), spec.horizontal

    def at(place: float, value: float) -> Point:
        return plot.at(value, place) if flat else plot.at(place, value)

    bars = [
        (index, number + (index - (count - 1) / 2) * width, value)
        for index, values in enumerate(spec.series.values())
        for number, value in enumerate(_floats(values))
        if not math.isnan(value)
    ]
    for index, place, value in bars:
        if value:
            color = spec.LOSS_COLOR if value < 0 and count == 1 else spec.color(index)
            plot.canvas.rectangle(at(place - width / 2, 0), at(place + width / 2, value), color)
    for _, place, value in bars if labelled else ():
        (x, y), side = at(place, value), -1 if value < 0 else 1
        where, align = ((x + side * _VALUE_GAP, y), value < 0) if flat else ((x, y - side * 0.12), 0.5)
        plot.canvas.text(amount(spec, value), where, align, size=_VALUE_SIZE)


def _bar(canvas: Canvas, area: Box, spec: ChartSpec) -> None:
    count, places = len(spec.series), range(len(spec.labels))
    labelled = count * len(places) <= _MOST_VALUE_LABELS
    if spec.horizontal:
        return _flat_bar(canvas, area, spec, labelled)
    thickness = 0.96 if spec.kind == "histogram" else 0.72
    x = limits_of([-thickness / 2, places[-1] + thickness / 2], 0.02 if len(places) > 2 else 0.4)
    named = spec.kind == "bar" and not any(name[-1:].isdigit() for name in names_of(spec))
    plot = upright_plot(canvas, area, spec, places, x, limits_of(_all_values(spec), 0.1, True), named)
    room = plot.box.width / len(places) * (thickness / count if count > 1 else 1)
    return _draw_bars(plot, spec, thickness, labelled and _widest_value(spec) * 0.9 <= room)


def _side_names(canvas: Canvas, spec: ChartSpec) -> Ticks:
    step = math.ceil(len(spec.labels) / _MOST_FLAT_NAMES)
    named = list(enumerate(names_of(spec)))[::step]
    return {place: shorten(name, canvas.width * _NAME_SHARE) for place, name in named}


def _flat_bar(canvas: Canvas, area: Box, spec: ChartSpec, labelled: bool) -> None:
    names, values = _side_names(canvas, spec), _all_values(spec)
    box = area.inset(left_margin(names), TEXT_LINE * (bool(spec.y_title) + (not labelled)) + 0.1, 0.1)
    margin = 0.03
    if labelled:
        label, ends = _widest_value(spec) + 0.1, 1 + any(value < 0 for value in values)
        margin = max(0.2, label / max(0.5, box.width - ends * label))
    plot = Plot(canvas, box, limits_of(values, margin, True), (len(spec.labels) - 0.5, -0.5))
    plot.left_ticks(names, grid=False)
    if not labelled:
        plot.bottom_ticks(round_ticks(plot.x, partial(amount, spec)), grid=True)
    plot.titles(area, bottom=spec.y_title)
    _draw_bars(plot, spec, 0.72, labelled)
    canvas.rectangle(plot.at(0, plot.y[0]), plot.at(0, plot.y[1]), _RULE)


def _waterfall(canvas: Canvas, area: Box, spec: ChartSpec) -> None:
    (steps, origin), names = steps_of(spec), _side_names(canvas, spec)
    low, high = limits_of((edge for step in steps for edge in (step.start, step.end)), 0)
    box = area.inset(left_margin(names), TEXT_LINE * bool(origin) + 0.1, 0.1)
    plot = Plot(canvas, box, (low, high + 0.22 * (high - low)), (len(steps) - 0.5, -0.5))
    plot.left_ticks(names, grid=False)
    plot.titles(area, bottom=f"The totals' bars start at {amount(spec, origin)}" if origin else "")
    for place, step in enumerate(steps[:-1]):
        canvas.rectangle(plot.at(step.end, place), plot.at(step.end, place + 1), _RULE)
    for place, (step, value) in enumerate(zip(steps, _all_values(spec), strict=True)):
        canvas.rectangle(plot.at(step.start, place - 0.33), plot.at(step.end, place + 0.33), step.color)
        x, y = plot.at(max(step.start, step.end), place)
        text = "+" * (value > 0 < place < len(steps) - 1) + amount(spec, value)
        canvas.text(text, (x + _VALUE_GAP, y), 0, size=_VALUE_SIZE)


def _places(labels: Sequence[Any]) -> list[float]:
    """Dates in order keep their distances, so that a gap in time shows as one."""
    if all(type(label) is date for label in labels):
        monthly = all(label.day == 1 for label in labels)
        places = [float(label.year * 12 + label.month if monthly else label.toordinal()) for label in labels]
        if places == sorted(set(places)):
            return places
    return [float(place) for place in range(len(labels))]


def _stretches(*series: Sequence[Any]) -> list[list[tuple[float, ...]]]:
    """The series side by side, cut wherever one has a gap."""
    rows = zip(*map(_floats, series), strict=True)
    return [list(run) for gap, run in groupby(rows, lambda row: any(map(math.isnan, row))) if not gap]


def _line(canvas: Canvas, area: Box, spec: ChartSpec) -> None:
    places, (low, high) = _places(spec.labels), limits_of(_all_values(spec), 0.08)
    y = (0 if 0 < low < high / 2 else low), high
    plot = upright_plot(canvas, area, spec, places, limits_of(places, 0.03), y, named=False)
    if spec.band:
        outlines = [
            [*(plot.at(x, one) for x, one, _ in run), *(plot.at(x, other) for x, _, other in run[::-1])]
            for run in _stretches(places, *(spec.series[name] for name in spec.band[:2]))
        ]
        canvas.shapes(outlines, spec.color(max(0, len(spec.series) - 3)), 0.2)
    thickness, marker = (2.2, 5.5) if len(places) <= _MOST_MARKERS else (1.4, 2)
    for index, values in enumerate(v for name, v in spec.series.items() if name not in spec.band):
        paths = [[plot.at(*point) for point in run] for run in _stretches(places, values)]
        canvas.lines(paths, spec.color(index), thickness)
        canvas.dots((point for path in paths for point in path), spec.color(index), marker)


def _scatter(canvas: Canvas, area: Box, spec: ChartSpec) -> None:
    dated = all(isinstance(label, date) for label in spec.labels)
    if not dated and not all(label is None or hasattr(label, "__float__") for label in spec.labels):
        raise UserError("A scatter chart needs numbers or dates along the bottom. Try a bar chart.")
    places = _floats([label.toordinal() for label in spec.labels] if dated else spec.labels)

    def show(tick: float) -> str:
        day = min(max(1, int(tick)), date.max.toordinal())
        return str(date.fromordinal(day)) if dated else format_amount(tick, compact=True)

    y = limits_of(_all_values(spec), 0.05)
    ticks = round_ticks(y, partial(amount, spec))
    box = area.inset(left_margin(ticks, spec.y_title), TEXT_LINE * (1 + bool(spec.x_title)), 0.2)
    plot = Plot(canvas, box, limits_of(places, 0.05), y)
    plot.left_ticks(ticks)
    plot.bottom_ticks(round_ticks(plot.x, show), grid=True)
    plot.base_line()
    plot.titles(area, spec.y_title, spec.x_title)
    diameter, opacity = (6, 0.8) if len(places) <= 200 else (3.5, 0.45)
    for index, values in enumerate(spec.series.values()):
        points = (plot.at(*point) for run in _stretches(places, values) for point in run)
        canvas.dots(points, spec.color(index), diameter, opacity)


def _pie(canvas: Canvas, area: Box, spec: ChartSpec) -> None:
    values = _floats(next(iter(spec.series.values())))
    slices = [(name, value) for name, value in zip(names_of(spec), values, strict=True) if value > 0]
    if len(slices) > _MOST_SLICES + 1:
        slices.sort(key=lambda piece: -piece[1])
        rest = slices[_MOST_SLICES:]
        slices[_MOST_SLICES:] = [(f"{len(rest)} others", sum(value for _, value in rest))]
    box, whole = area.inset(bottom=0.1, right=_PIE_KEY_INCHES), sum(value for _, value in slices)
    (x, y), radius = box.middle, 0.48 * min(box.width, box.bottom - box.top)

    def at(turns: float, reach: float = 1) -> Point:
        """Clockwise from the top."""
        angle = turns * math.tau
        return x + reach * radius * math.sin(angle), y - reach * radius * math.cos(angle)

    edges = [0, *accumulate(value / whole for _, value in slices)]
    for index, ((name, value), (start, end)) in enumerate(zip(slices, pairwise(edges), strict=True)):
        corners = math.ceil((end - start) * 240) or 1
        arc = (at(start + (end - start) * corner / corners) for corner in range(corners + 1))
        canvas.shapes([[(x, y), *arc]], spec.color(index))
        key = x + radius + 0.3, y + (index - (len(slices) - 1) / 2) * KEY_LINE
        draw_key(canvas, key, f"{shorten(name, 2.1)}  {amount(spec, value)}", spec.color(index))
    canvas.lines([[(x, y), at(edge, 1.01)] for edge in edges[1:] if slices[1:]], "white", 1.5)
    for start, end in pairwise(edges):
        if end - start >= _SMALLEST_LABELLED_SLICE:
            canvas.text(f"{end - start:.0%}", at((start + end) / 2, 0.76), color="white", bold=True)


PLOTS: dict[str, Callable[[Canvas, Box, ChartSpec], None]] = {
    "bar": _bar,
    "histogram": _bar,
    "line": _line,
    "scatter": _scatter,
    "pie": _pie,
    "waterfall": _waterfall,
}
