"""The frame of a chart image: fonts, titles, legend and encoding.

Margins are measured from the labels, as matplotlib's automatic layouts draw everything twice.
"""

import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, BinaryIO

import matplotlib
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from core.sheets.charts._fonts import cjk_font
from core.sheets.charts._labels import FONT_SIZE, INK, MUTED, shorten, text_inches, two_lines
from core.sheets.charts._plots import PLOTS, Margins
from core.sheets.charts._spec import ChartSpec

_DPI = 140
_WIDTH = 8.0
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


@contextmanager
def drawing(texts: Iterable[object]) -> Iterator[None]:
    """The look of a chart, in fonts that have the letters of `texts`."""
    style: dict[Any, Any] = _STYLE | {
        "font.family": ["DejaVu Sans", *(_cjk_families() if has_cjk(texts) else ())]
    }
    with _drawing, matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def picture(spec: ChartSpec, size: tuple[float, float] | None = None, dpi: int = _DPI) -> Image.Image:
    """`size` is in inches."""
    with drawing(_texts(spec)):
        canvas: Any = FigureCanvasAgg(_figure(spec, *(size or (_WIDTH, _height(spec))), dpi))
        canvas.draw()
        return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")


def render(spec: ChartSpec, target: BinaryIO) -> None:
    picture(spec).save(target, "PNG", compress_level=1)


def _height(spec: ChartSpec) -> float:
    bars = len(spec.labels) * (1 + 0.6 * (len(spec.series) - 1)) if spec.horizontal else 0
    return min(max(_HEIGHT, 1.6 + bars * _INCHES_PER_BAR), _TALLEST)


def _figure(spec: ChartSpec, width: float, height: float, dpi: int) -> Figure:
    figure = Figure(figsize=(width, height), dpi=dpi, facecolor="white")
    axes = figure.add_axes((0, 0, 1, 1))
    margins = PLOTS[spec.kind](axes, spec)
    top = _add_heading(figure, spec, width, height)
    axes.set_position(_plot_area(margins, top, width, height))
    return figure


def _plot_area(
    margins: Margins, top: float, width: float, height: float
) -> tuple[float, float, float, float]:
    left, bottom = margins.left + _EDGE, margins.bottom + _EDGE / 2
    across = width - left - margins.right - _EDGE
    return left / width, bottom / height, across / width, (height - top - bottom) / height


def _add_heading(figure: Figure, spec: ChartSpec, width: float, height: float) -> float:
    """Adds the title, subtitle and legend, and returns the inches that they take."""
    left, room, used = _EDGE / width, width - 2 * _EDGE, _EDGE + 0.15
    scale = _TITLE_SIZE / FONT_SIZE * 1.15  # bold letters are wider
    # CJK fonts often come in one weight.
    weight = "normal" if has_cjk(_texts(spec)) else "bold"
    for number, line in enumerate(two_lines(spec.title, room / scale)):
        used += _LINE * bool(number)
        figure.text(left, 1 - used / height, line, size=_TITLE_SIZE, weight=weight)
    if spec.subtitle:
        used += _LINE
        figure.text(left, 1 - used / height, shorten(spec.subtitle, room), color=MUTED)
    if len(spec.series) - len(spec.band) > 1 and spec.kind != "pie":
        names = [shorten(name, room / 2 - _LEGEND_HANDLE) for name in spec.series if name not in spec.band]
        across = min(len(names), max(1, int(room / (max(map(text_inches, names)) + _LEGEND_HANDLE))))
        axes = figure.axes[0]
        handles: Any = axes.containers or axes.lines or axes.collections
        place = (left, 1 - (used + _LINE / 2) / height)
        look: dict[str, Any] = {"frameon": False, "borderpad": 0, "borderaxespad": 0, "handlelength": 1}
        figure.legend(
            handles[: len(names)], names, loc="upper left", bbox_to_anchor=place, ncols=across, **look
        )
        used += _LINE * 0.85 * -(-len(names) // across) + 0.05
    return min(used + _LINE, height / 2)


def _texts(spec: ChartSpec) -> tuple[object, ...]:
    return spec.title, spec.subtitle, spec.x_title, spec.y_title, spec.currency, *spec.series, *spec.labels


def has_cjk(texts: Iterable[object]) -> bool:
    return any(max(text, default="") >= _FIRST_CJK_CHARACTER for text in texts if isinstance(text, str))


@cache
def _cjk_families() -> tuple[str, ...]:
    path = cjk_font()
    if path is None:
        return ()
    font_manager.fontManager.addfont(path)
    return (font_manager.FontProperties(fname=path).get_name(),)
