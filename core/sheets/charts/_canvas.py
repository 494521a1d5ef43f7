"""The frame of a chart image: fonts, titles, legend and encoding.

Margins are measured from the labels, as matplotlib's automatic layouts draw everything twice.
"""

import threading
import warnings
from functools import cache
from typing import Any, BinaryIO

import matplotlib
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from core.sheets.charts._fonts import cjk_font
from core.sheets.charts._labels import FONT_SIZE, INK, MUTED, shorten, text_inches, two_lines
from core.sheets.charts._plots import PLOTS, WIDTH, Margins
from core.sheets.charts._spec import ChartSpec

_DPI = 140
_HEIGHT = 4.8
_TALLEST = 16.0
_INCHES_PER_BAR = 0.27
_EDGE = 0.3
_LINE = 0.3
_TITLE_SIZE = 15
_LEGEND_HANDLE = 0.6
_FIRST_CJK_CHARACTER = "\u2e80"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.color": INK,
    "font.size": FONT_SIZE,
    "axes.edgecolor": "#C5CCD3",
    "axes.labelcolor": MUTED,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": "#E6E9ED",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 6,
    "ytick.major.pad": 6,
}
# matplotlib's settings are global.
_drawing = threading.Lock()


def render(spec: ChartSpec, target: BinaryIO) -> None:
    style: dict[Any, Any] = _STYLE | {"font.family": _families(spec)}
    with _drawing, matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas: Any = FigureCanvasAgg(_figure(spec))
        canvas.draw()
        image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    image.convert("RGB").save(target, "PNG", compress_level=1)


def _figure(spec: ChartSpec) -> Figure:
    height = _HEIGHT
    if spec.horizontal:
        bars = len(spec.labels) * (1 + 0.6 * (len(spec.series) - 1))
        height = min(max(height, 1.6 + bars * _INCHES_PER_BAR), _TALLEST)
    figure = Figure(figsize=(WIDTH, height), dpi=_DPI, facecolor="white")
    axes = figure.add_axes((0, 0, 1, 1))
    margins = PLOTS[spec.kind](axes, spec)
    top = _add_heading(figure, spec, height)
    axes.set_position(_plot_area(margins, top, height))
    return figure


def _plot_area(margins: Margins, top: float, height: float) -> tuple[float, float, float, float]:
    left, bottom = margins.left + _EDGE, margins.bottom + _EDGE / 2
    width = WIDTH - left - margins.right - _EDGE
    return left / WIDTH, bottom / height, width / WIDTH, (height - top - bottom) / height


def _add_heading(figure: Figure, spec: ChartSpec, height: float) -> float:
    """Adds the title, subtitle and legend, and returns the inches that they take."""
    left, room, used = _EDGE / WIDTH, WIDTH - 2 * _EDGE, _EDGE + 0.15
    scale = _TITLE_SIZE / FONT_SIZE * 1.15  # bold letters are wider
    # CJK fonts often come in one weight.
    weight = "normal" if _has_cjk(spec) else "bold"
    for number, line in enumerate(two_lines(spec.title, room / scale)):
        used += _LINE * bool(number)
        figure.text(left, 1 - used / height, line, size=_TITLE_SIZE, weight=weight)
    if spec.subtitle:
        used += _LINE
        figure.text(left, 1 - used / height, shorten(spec.subtitle, room), color=MUTED)
    if len(spec.series) > 1 and spec.kind != "pie":
        names = [shorten(name, room / 2 - _LEGEND_HANDLE) for name in spec.series]
        across = min(len(names), max(1, int(room / (max(map(text_inches, names)) + _LEGEND_HANDLE))))
        axes = figure.axes[0]
        handles: Any = axes.containers or axes.collections or axes.lines
        place = (left, 1 - (used + _LINE / 2) / height)
        look: dict[str, Any] = {"frameon": False, "borderpad": 0, "borderaxespad": 0, "handlelength": 1}
        figure.legend(
            handles[: len(names)], names, loc="upper left", bbox_to_anchor=place, ncols=across, **look
        )
        used += _LINE * 0.85 * -(-len(names) // across) + 0.05
    return min(used + _LINE, height / 2)


def _has_cjk(spec: ChartSpec) -> bool:
    texts = (spec.title, spec.subtitle, spec.x_title, spec.y_title, spec.currency, *spec.series, *spec.labels)
    return any(max(text, default="") >= _FIRST_CJK_CHARACTER for text in texts if isinstance(text, str))


def _families(spec: ChartSpec) -> list[str]:
    return ["DejaVu Sans", *(_cjk_families() if _has_cjk(spec) else ())]


@cache
def _cjk_families() -> tuple[str, ...]:
    path = cjk_font()
    if path is None:
        return ()
    font_manager.fontManager.addfont(path)
    return (font_manager.FontProperties(fname=path).get_name(),)
