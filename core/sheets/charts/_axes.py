"""The scales of a plot, and the ticks, names and titles along its sides."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from core.sheets.charts._canvas import Box, Canvas, Point
from core.sheets.charts._labels import INK, MUTED, shorten, text_inches
from core.sheets.charts._spec import ChartSpec
from core.sheets.language import format_amount, format_cell

TEXT_LINE = 0.3
TICK_GAP = 0.09
_TICK_INCHES = 1.5
_VALUE_TITLE_INCHES = 3.2
_WIDEST_MARGIN = 4
_MOST_STEPS = 5
_MOST_SLANTED_NAMES = 30
_SLANT_DEGREES = 40
_GRID, _BASE = "#DFE3E8", "#C5CCD3"

Limits = tuple[float, float]
Ticks = dict[float, str]


@dataclass(frozen=True)
class Plot:
    """The box that data is drawn in. `x` runs from its left to its right, and `y` from its bottom up."""

    canvas: Canvas
    box: Box
    x: Limits
    y: Limits

    def at(self, x: float, y: float) -> Point:
        box, across, up = self.box, _share(x, self.x), _share(y, self.y)
        return box.left + across * box.width, box.bottom - up * (box.bottom - box.top)

    def left_ticks(self, ticks: Ticks, grid: bool = True) -> None:
        for value, label in ticks.items():
            left, y = self.at(self.x[0], value)
            self.canvas.text(label, (left - TICK_GAP, y), 1, MUTED if grid else INK)
            if grid:
                self.canvas.rectangle((left, y), (self.box.right, y), _GRID)

    def bottom_ticks(self, ticks: Ticks, grid: bool = False, slanted: bool = False) -> None:
        for value, label in ticks.items():
            x, bottom = self.at(value, self.y[0])
            align, degrees = (1, _SLANT_DEGREES) if slanted else (0.5, 0)
            self.canvas.text(label, (x, bottom + 0.17), align, MUTED, degrees=degrees)
            if grid:
                self.canvas.rectangle((x, self.box.top), (x, bottom), _GRID)

    def base_line(self) -> None:
        self.canvas.rectangle((self.box.left, self.box.bottom), (self.box.right, self.box.bottom), _BASE)

    def titles(self, area: Box, left: str = "", bottom: str = "") -> None:
        """At the edges of `area`, which is the box with its margins."""
        x, y = self.box.middle
        self.canvas.text(shorten(left, _VALUE_TITLE_INCHES), (area.left + 0.12, y), color=MUTED, degrees=90)
        self.canvas.text(shorten(bottom, self.box.width), (x, area.bottom - 0.15), color=MUTED)


def _share(value: float, limits: Limits) -> float:
    return (value - limits[0]) / (limits[1] - limits[0])


def limits_of(values: Iterable[float], margin: float, from_zero: bool = False) -> Limits:
    """`margin` is a share of the values' range. Bars stand on zero, so they get none on that side."""
    known = [value for value in values if not math.isnan(value)] + [0] * from_zero
    low, high = min(known, default=0), max(known, default=0)
    if math.isclose(low, high, rel_tol=1e-13, abs_tol=1e-300):
        low, high = (0, 1) if from_zero else (low - (abs(low) / 20 or 1), high + (abs(high) / 20 or 1))
    room = (high - low) * margin
    return (low if from_zero and not low else low - room), (high if from_zero and not high else high + room)


def round_ticks(limits: Limits, show: Callable[[float], str]) -> Ticks:
    low, high = limits
    least = (high - low) / _MOST_STEPS
    power = math.floor(math.log10(least))
    step = next(step for times in (1, 2, 5, 10) if (step := times * 10.0**power) >= least * (1 - 1e-9))
    values = [round(at * step, -power) for at in range(math.ceil(low / step), math.floor(high / step) + 1)]
    labels = [show(value) for value in values]
    if len(set(labels)) < len(labels):  # a narrow range, far from zero
        labels = [f"{value:,.15g}" for value in values]
    return dict(zip(values, labels, strict=True))


def left_margin(ticks: Ticks, title: str = "") -> float:
    return (
        min(max(map(text_inches, ticks.values()), default=0), _WIDEST_MARGIN) + 0.1 + TEXT_LINE * bool(title)
    )


def amount(spec: ChartSpec, value: float) -> str:
    if math.isnan(value):
        return ""
    return format_amount(value, currency=spec.currency, percent=spec.percent, compact=True)


def names_of(spec: ChartSpec) -> list[str]:
    labels = spec.labels
    if all(type(label) is date and label.day == 1 for label in labels):
        yearly = {label.month for label in labels} == {1}
        return [f"{label:%Y}" if yearly else f"{label:%b %Y}" for label in labels]
    return ["(blank)" if label is None else format_cell(label) for label in labels]


def upright_plot(
    canvas: Canvas, area: Box, spec: ChartSpec, places: Sequence[float], x: Limits, y: Limits, named: bool
) -> Plot:
    """Values up the left, and labels along the bottom: `named` ones slant to fit, and others are thinned."""
    ticks = round_ticks(y, lambda value: amount(spec, value))
    names = [shorten(name, _TICK_INCHES) for name in names_of(spec)]
    widest = max(map(text_inches, names))
    box = area.inset(left_margin(ticks, spec.y_title), right=0.25 if spec.kind == "line" else 0.1)
    fitting = max(1, int(box.width / (widest + 0.2)))
    slanted = named and fitting < len(names) <= _MOST_SLANTED_NAMES
    gap = (places[-1] - places[0]) / fitting if len(names) > fitting and not slanted else 0
    shown, last = {places[0]: names[0]}, places[0]
    for place, name in zip(places, names, strict=True):
        if place - last >= gap:
            shown[place], last = name, place
    bottom = TEXT_LINE * (1 + bool(spec.x_title)) + widest * 0.65 * slanted
    plot = Plot(canvas, box.inset(bottom=bottom), x, y)
    plot.left_ticks(ticks)
    plot.bottom_ticks(shown, slanted=slanted)
    plot.base_line()
    plot.titles(area, spec.y_title, spec.x_title)
    return plot
