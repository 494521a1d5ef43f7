"""A whole chart as an image: its size, titles and legend, and the plot below them."""

from PIL import Image

from core.sheets.charts._canvas import Box, Canvas
from core.sheets.charts._fonts import has_cjk
from core.sheets.charts._labels import FONT_SIZE, MUTED, shorten, text_inches, two_lines
from core.sheets.charts._plots import KEY_LINE, PLOTS, draw_key
from core.sheets.charts._spec import ChartSpec

_DPI = 140
_WIDTH = 8.0
_HEIGHT = 4.8
_TALLEST = 16.0
_INCHES_PER_BAR = 0.27
_EDGE = 0.3
_LINE = 0.3
_TITLE_SIZE = 15
_KEY_INCHES = 0.6


def picture(spec: ChartSpec, size: tuple[float, float] | None = None, dpi: int = _DPI) -> Image.Image:
    """`size` is in inches."""
    canvas = Canvas(*(size or (_WIDTH, _height(spec))), dpi)
    top = min(_draw_heading(canvas, spec), canvas.height / 2)
    PLOTS[spec.kind](canvas, Box(_EDGE, top, canvas.width - _EDGE, canvas.height - _EDGE / 2), spec)
    return canvas.image


def _height(spec: ChartSpec) -> float:
    bars = len(spec.labels) * (1 + 0.6 * (len(spec.series) - 1)) if spec.horizontal else 0
    return min(max(_HEIGHT, 1.6 + bars * _INCHES_PER_BAR), _TALLEST)


def _draw_heading(canvas: Canvas, spec: ChartSpec) -> float:
    """Draws the title, subtitle and legend, and returns the inches that they take."""
    room, y = canvas.width - 2 * _EDGE, _EDGE + 0.08
    scale = _TITLE_SIZE / FONT_SIZE * 1.15  # bold letters are wider
    for number, line in enumerate(two_lines(spec.title, room / scale)):
        y += _LINE * bool(number)
        canvas.text(line, (_EDGE, y), 0, size=_TITLE_SIZE, bold=not has_cjk(spec.title))
    if spec.subtitle:
        y += _LINE
        canvas.text(shorten(spec.subtitle, room), (_EDGE, y), 0, MUTED)
    if len(spec.series) - len(spec.band) > 1 and spec.kind != "pie":
        names = [shorten(name, room / 2 - _KEY_INCHES) for name in spec.series if name not in spec.band]
        width = max(map(text_inches, names)) + _KEY_INCHES
        across, y = max(1, int(room / width)), y + 0.05
        for index, name in enumerate(names):
            y += KEY_LINE * (index % across == 0)
            draw_key(canvas, (_EDGE + index % across * width, y), name, spec.color(index))
    return y + _LINE + 0.07
