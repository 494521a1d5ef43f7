"""Draws each kind of chart on its axes, and says how much room its labels need."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from core.errors import UserError
from core.sheets.charts._labels import FONT_SIZE, INK, shorten, text_inches
from core.sheets.charts._spec import ChartSpec
from core.sheets.charts._waterfall import steps_of
from core.sheets.language import format_amount, format_cell

_BESIDE_PLOT_INCHES = 1.4
_NAME_SHARE = 0.34
_TICK_INCHES = 1.5
_TEXT_LINE = 0.3
_MOST_VALUE_LABELS = 30
_MOST_FLAT_NAMES = 70
_MOST_MARKERS = 36
_MOST_SLICES = 8
_SMALLEST_LABELLED_SLICE = 0.04


@dataclass(frozen=True)
class Margins:
    """In inches."""

    left: float = 0
    bottom: float = 0
    right: float = 0


def _plot_inches(axes: Axes) -> float:
    return float(axes.figure.bbox.width / axes.figure.dpi) - _BESIDE_PLOT_INCHES


def _name_inches(axes: Axes) -> float:
    return (_plot_inches(axes) + _BESIDE_PLOT_INCHES) * _NAME_SHARE


def _floats(values: Sequence[Any]) -> list[float]:
    return [math.nan if value is None or not math.isfinite(value) else float(value) for value in values]


def _amount(spec: ChartSpec, value: float) -> str:
    if math.isnan(value):
        return ""
    return format_amount(value, currency=spec.currency, percent=spec.percent, compact=True)


def _names(spec: ChartSpec) -> list[str]:
    labels = spec.labels
    if all(type(label) is date and label.day == 1 for label in labels):
        return [
            f"{label:%Y}" if {label.month for label in labels} == {1} else f"{label:%b %Y}"
            for label in labels
        ]
    return ["(blank)" if label is None else format_cell(label) for label in labels]


def _value_axis(axis: Axis, limits: tuple[float, float], title: str, show: Callable[[float], str]) -> float:
    """Puts round ticks on an axis, and returns the width of their labels."""
    low, high = limits
    locator = MaxNLocator(5, steps=[1, 2, 5, 10])
    ticks = [round(float(tick), 12) for tick in locator.tick_values(low, high) if low <= tick <= high]
    labels = [show(tick) for tick in ticks]
    if len(set(labels)) < len(labels):  # a narrow range, far from zero
        labels = [f"{tick:,.12g}" for tick in ticks]
    axis.set_ticks(ticks, labels)
    axis.grid(True)
    axis.set_label_text(shorten(title, 3.2))
    return max(map(text_inches, labels), default=0)


def _left_axis(axes: Axes, spec: ChartSpec) -> float:
    width = _value_axis(axes.yaxis, axes.get_ylim(), spec.y_title, lambda tick: _amount(spec, tick))
    return width + 0.1 + (_TEXT_LINE if spec.y_title else 0)


def _bottom_names(axes: Axes, spec: ChartSpec, places: Sequence[float], *, every_one: bool) -> float:
    """Labels the bottom axis, and returns its height. Names slant to fit, where periods are thinned out."""
    names = [shorten(name, _TICK_INCHES) for name in _names(spec)]
    widest = max(map(text_inches, names))
    fitting = max(1, int(_plot_inches(axes) / (widest + 0.2)))
    axes.set_xlabel(shorten(spec.x_title, _plot_inches(axes)))
    title = _TEXT_LINE if spec.x_title else 0
    if every_one and fitting < len(names) <= _MOST_VALUE_LABELS:
        axes.set_xticks(places, names, rotation=40, ha="right", rotation_mode="anchor")
        return widest * 0.65 + _TEXT_LINE + title
    gap = (places[-1] - places[0]) / fitting if len(names) > fitting else 0
    shown = [0]
    for index, place in enumerate(places[1:], 1):
        if place - places[shown[-1]] >= gap:
            shown.append(index)
    axes.set_xticks([places[index] for index in shown], [names[index] for index in shown])
    return _TEXT_LINE + title


def _draw_bars(axes: Axes, spec: ChartSpec, thickness: float) -> bool:
    """Returns whether each bar carries its value."""
    count, width = len(spec.series), thickness / len(spec.series)
    series = [_floats(values) for values in spec.series.values()]
    labelled = count * len(spec.labels) <= _MOST_VALUE_LABELS
    if labelled and not spec.horizontal:
        widest = max(text_inches(_amount(spec, value)) for values in series for value in values)
        labelled = widest * 0.9 <= _plot_inches(axes) / len(spec.labels) * (width if count > 1 else 1)
    for index, values in enumerate(series):
        places = [place + (index - (count - 1) / 2) * width for place in range(len(values))]
        colors = [spec.LOSS_COLOR if value < 0 and count == 1 else spec.color(index) for value in values]
        bars = (axes.barh if spec.horizontal else axes.bar)(places, values, width, color=colors)
        if labelled:
            axes.bar_label(bars, [_amount(spec, value) for value in values], padding=3, size=FONT_SIZE - 1)
    return labelled


def _bar(axes: Axes, spec: ChartSpec) -> Margins:
    if spec.horizontal:
        return _flat_bar(axes, spec)
    _draw_bars(axes, spec, 0.96 if spec.kind == "histogram" else 0.72)
    axes.margins(x=0.02 if len(spec.labels) > 2 else 0.4, y=0.1)
    named = spec.kind == "bar" and not any(name[-1:].isdigit() for name in _names(spec))
    bottom = _bottom_names(axes, spec, range(len(spec.labels)), every_one=named)
    return Margins(_left_axis(axes, spec), bottom, 0.1)


def _room_for_values(axes: Axes, spec: ChartSpec, names: float) -> float:
    """As a share of the bars' own width."""
    values = [value for series in spec.series.values() for value in _floats(series)]
    label, ends = max(text_inches(_amount(spec, v)) for v in values) + 0.1, 1 + any(v < 0 for v in values)
    return max(0.2, label / max(0.5, _plot_inches(axes) + 0.7 - names - ends * label))


def _flat_bar(axes: Axes, spec: ChartSpec) -> Margins:
    labelled = _draw_bars(axes, spec, 0.72)
    step = math.ceil(len(spec.labels) / _MOST_FLAT_NAMES)
    names = [shorten(name, _name_inches(axes)) for name in _names(spec)[::step]]
    axes.set_yticks(range(0, len(spec.labels), step), names, color=INK)
    axes.set_ylim(len(spec.labels) - 0.5, -0.5)
    axes.axvline(0, color="#9AA5B1", linewidth=0.8)
    axes.spines["bottom"].set_visible(False)
    left = max(map(text_inches, names)) + 0.1
    axes.margins(x=_room_for_values(axes, spec, left) if labelled else 0.03)
    if labelled:
        axes.set_xticks([])
        axes.set_xlabel(shorten(spec.y_title, _name_inches(axes) * 1.5))
    else:
        _value_axis(axes.xaxis, axes.get_xlim(), spec.y_title, lambda tick: _amount(spec, tick))
    return Margins(left, _TEXT_LINE * (bool(spec.y_title) + (not labelled)) + 0.1, 0.1)


def _waterfall(axes: Axes, spec: ChartSpec) -> Margins:
    (steps, origin), places = steps_of(spec), range(len(spec.labels))
    lefts, widths = [min(s.start, s.end) for s in steps], [abs(s.end - s.start) for s in steps]
    axes.barh(places, widths, 0.66, left=lefts, color=[step.color for step in steps])
    for place, value in enumerate(_floats(next(iter(spec.series.values())))):
        text = "+" * (value > 0 < place < places[-1]) + _amount(spec, value)
        edge = lefts[place] + widths[place], place
        axes.annotate(text, edge, (4, 0), textcoords="offset points", va="center", size=FONT_SIZE - 1)
    ends = [step.end for step in steps[:-1]]
    axes.vlines(ends, places[:-1], places[1:], color="#9AA5B1", linewidth=0.8, zorder=0.6)
    names = [shorten(name, _name_inches(axes)) for name in _names(spec)]
    axes.set_yticks(places, names, color=INK)
    axes.set_ylim(len(steps) - 0.5, -0.5)
    low, high = min(lefts), max(left + width for left, width in zip(lefts, widths, strict=True))
    axes.set_xlim(low, high + 0.22 * ((high - low) or 1))
    axes.set_xticks([])
    axes.spines["bottom"].set_visible(False)
    axes.set_xlabel(
        f"The totals' bars start at {_amount(spec, origin)}" if origin else "", size=FONT_SIZE - 1
    )
    return Margins(max(map(text_inches, names)) + 0.1, _TEXT_LINE * bool(origin) + 0.1, 0.1)


def _places(labels: Sequence[Any]) -> list[float]:
    """Dates in order keep their distances, so that a gap in time shows as one."""
    if all(type(label) is date for label in labels):
        monthly = all(label.day == 1 for label in labels)
        places = [float(label.year * 12 + label.month if monthly else label.toordinal()) for label in labels]
        if places == sorted(set(places)):
            return places
    return [float(place) for place in range(len(labels))]


def _line(axes: Axes, spec: ChartSpec) -> Margins:
    places = _places(spec.labels)
    few = len(places) <= _MOST_MARKERS
    for index, values in enumerate(v for name, v in spec.series.items() if name not in spec.band):
        look: dict[str, Any] = {
            "marker": "o",
            "markersize": 4.5 if few else 1,
            "linewidth": 2.2 if few else 1.4,
        }
        axes.plot(places, _floats(values), color=spec.color(index), **look)
    if spec.band:
        edges = [_floats(spec.series[name]) for name in spec.band]
        color = spec.color(max(0, len(spec.series) - 3))
        axes.fill_between(places, edges[0], edges[1], color=color, alpha=0.2, linewidth=0)
    axes.margins(x=0.03, y=0.08)
    low, high = axes.get_ylim()
    if low > 0 and high > 2 * low:
        axes.set_ylim(bottom=0)
    return Margins(_left_axis(axes, spec), _bottom_names(axes, spec, places, every_one=False), 0.25)


def _scatter(axes: Axes, spec: ChartSpec) -> Margins:
    dated = all(isinstance(label, date) for label in spec.labels)
    try:
        places = _floats([label.toordinal() for label in spec.labels] if dated else spec.labels)
    except TypeError:
        raise UserError("A scatter chart needs numbers or dates along the bottom. Try a bar chart.") from None
    size, alpha = (34, 0.8) if len(places) <= 200 else (12, 0.45)
    for index, values in enumerate(spec.series.values()):
        axes.scatter(places, _floats(values), s=size, alpha=alpha, color=spec.color(index), linewidths=0)

    def show(tick: float) -> str:
        return str(date.fromordinal(max(1, int(tick)))) if dated else format_amount(tick, compact=True)

    _value_axis(axes.xaxis, axes.get_xlim(), spec.x_title, show)
    return Margins(_left_axis(axes, spec), _TEXT_LINE * (1 + bool(spec.x_title)), 0.2)


def _pie(axes: Axes, spec: ChartSpec) -> Margins:
    values = _floats(next(iter(spec.series.values())))
    slices = [(name, value) for name, value in zip(_names(spec), values, strict=True) if value > 0]
    if len(slices) > _MOST_SLICES + 1:
        slices.sort(key=lambda piece: -piece[1])
        rest = slices[_MOST_SLICES:]
        slices[_MOST_SLICES:] = [(f"{len(rest)} others", sum(value for _, value in rest))]
    axes.pie(
        [value for _, value in slices],
        colors=[spec.color(index) for index in range(len(slices))],
        autopct=lambda share: f"{share:.0f}%" if share >= _SMALLEST_LABELLED_SLICE * 100 else "",
        pctdistance=0.76,
        radius=1.2,
        startangle=90,
        counterclock=False,
        wedgeprops={"edgecolor": "white", "linewidth": 1.5},
        textprops={"color": "white", "weight": "bold", "family": "DejaVu Sans"},
    )
    names = [f"{shorten(name, 2.1)}  {_amount(spec, value)}" for name, value in slices]
    axes.legend(
        axes.patches, names, loc="center left", bbox_to_anchor=(1.02, 0.5), frameon=False, handlelength=1
    )
    return Margins(0, 0.1, 3.6)


PLOTS: dict[str, Callable[[Axes, ChartSpec], Margins]] = {
    "bar": _bar,
    "histogram": _bar,
    "line": _line,
    "scatter": _scatter,
    "pie": _pie,
    "waterfall": _waterfall,
}
