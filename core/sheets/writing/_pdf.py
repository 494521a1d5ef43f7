"""A report's front page as a PDF of one A4 side, whose text can be searched and copied."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path

from core.sheets.charts import ChartSpec
from core.sheets.charts._fonts import cjk_font, has_cjk
from core.sheets.charts._labels import INK as TEXT_COLOR
from core.sheets.charts._picture import picture
from core.sheets.writing._sheet import KeyFigure, Page
from core.sheets.writing._styles import INK, MUTED, RULE

_WIDTH, _HEIGHT, _MARGIN = 8.27, 11.69, 0.6
_ROOM = _WIDTH - 2 * _MARGIN
_POINTS = 72
_LEADING = 1.42
_BODY, _SMALL = 10, 8
_TILES_ACROSS, _TILE_GAP, _TILE_PADDING = 4, 0.1, 0.12
_TALLEST_CHART, _SHORTEST_CHART = 2.9, 1.9
# Charts are drawn larger and scaled down, which brings their lettering to the size of the page's.
_CHART_SCALE = 0.68
_CHART_DPI = 170
# Chinese and Japanese lines may break after any character.
_BREAKS = re.compile(r"[\u2e80-\uffff]\s*|[^\s\u2e80-\uffff]{1,40}\s*")


@dataclass
class _Pen:
    """Inches are counted from the top left corner."""

    figure: Figure
    top: float = _MARGIN

    def write(
        self, text: str, size: float, left: float = _MARGIN, width: float = _ROOM, most: int = 3, **look: Any
    ) -> None:
        for line in _lines(
            text, width, FontProperties(size=size, weight=look.get("weight"), family=look.get("family")), most
        ):
            self.figure.text(
                left / _WIDTH, 1 - (self.top + size / _POINTS) / _HEIGHT, line, size=size, **look
            )
            self.top += size * _LEADING / _POINTS

    def box(self, left: float, top: float, width: float, height: float) -> tuple[float, float, float, float]:
        return left / _WIDTH, 1 - (top + height) / _HEIGHT, width / _WIDTH, height / _HEIGHT

    def fill(self, color: str, *inches: float) -> None:
        left, bottom, width, height = self.box(*inches)
        self.figure.add_artist(Rectangle((left, bottom), width, height, color=color, linewidth=0, zorder=0))


def draw_page(path: Path, page: Page, source: str) -> None:
    texts = [page.title, page.period, source, *(line for _, lines in page.sections for line in lines)]
    texts += [text for figure in page.figures for text in (figure.label, figure.text, figure.comparison)]
    figure = Figure(figsize=(_WIDTH, _HEIGHT))
    pen, rows = _Pen(figure), min(len(page.charts), 2)
    bottom = _HEIGHT - _MARGIN - 0.15
    with _fonts_for(texts):
        pen.write(page.title, 20, most=2, color=INK, **_bold(page.title))
        pen.write(page.period, 11, most=1, color=MUTED)
        pen.fill(INK, _MARGIN, pen.top + 0.06, _ROOM, 0.02)
        pen.top += 0.24
        _tiles(pen, page.figures)
        _sections(pen, page, bottom - rows * _SHORTEST_CHART)
        height = min(_TALLEST_CHART, (bottom - pen.top) / (rows or 1))
        _Pen(figure, bottom + 0.1).write(f"Source: {source}", _SMALL, most=2, color=MUTED)
        for spec, left, top, width in _chart_places(page.charts, pen.top, height):
            axes = figure.add_axes(pen.box(left, top, width, height))
            size = width / _CHART_SCALE, height / _CHART_SCALE
            axes.imshow(picture(spec, size, _CHART_DPI), interpolation="none", aspect="auto")
            axes.set_axis_off()
        figure.savefig(path, format="pdf", metadata={"Title": page.title, "Creator": "Slashsheet"})


@contextmanager
def _fonts_for(texts: Sequence[str]) -> Iterator[None]:
    families = ["DejaVu Sans"]
    if any(map(has_cjk, texts)) and (path := cjk_font()):
        fontManager.addfont(path)
        families.append(FontProperties(fname=path).get_name())
    style: dict[Any, Any] = {"text.parse_math": False, "text.color": TEXT_COLOR, "font.family": families}
    with rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _bold(text: str) -> dict[str, Any]:
    return {} if has_cjk(text) else {"weight": "bold", "family": "DejaVu Sans"}


def _lines(text: str, inches: float, font: FontProperties, most: int) -> list[str]:
    lines = [""]
    for word in _BREAKS.findall(" ".join(text.split())):
        width = text_to_path.get_text_width_height_descent((lines[-1] + word).rstrip(), font, False)[0]
        if width <= inches * _POINTS or not lines[-1]:
            lines[-1] += word
        elif len(lines) == most:
            return [*lines[:-1], lines[-1].rstrip()[:-1] + "…"]
        else:
            lines.append(word)
    return [line.rstrip() for line in lines if line]


def _tiles(pen: _Pen, figures: Sequence[KeyFigure]) -> None:
    rows = -(-len(figures) // _TILES_ACROSS)
    across = max(2, -(-len(figures) // (rows or 1)))
    width = (_ROOM + _TILE_GAP) / across - _TILE_GAP
    inner = width - 2 * _TILE_PADDING
    longest = max((len(figure.text) for figure in figures), default=1)
    size = min(18, inner * _POINTS / (0.72 * longest))
    for first in range(0, len(figures), across):
        lefts = [_MARGIN + at * (width + _TILE_GAP) for at in range(len(figures[first : first + across]))]
        pens = [_Pen(pen.figure, pen.top + _TILE_PADDING) for _ in lefts]
        for own, left, figure in zip(pens, lefts, figures[first:], strict=False):
            left += _TILE_PADDING
            own.write(figure.label, 9, left, inner, 2, color=MUTED)
            own.write(figure.text, size, left, _ROOM, 1, color=INK, **_bold(figure.text))
            own.write(figure.comparison, _SMALL, left, inner, 3)
        height = max(own.top for own in pens) - pen.top + _TILE_PADDING / 2
        for left in lefts:
            pen.fill("#EEF2F6", left, pen.top, width, height)
        pen.top += height + _TILE_GAP
    pen.top += 0.1


def _sections(pen: _Pen, page: Page, bottom: float) -> None:
    """Each gets its share of the room, so that findings never push a warning off the page."""
    for at, (heading, lines) in enumerate(page.sections):
        later = sum(0.4 + 0.4 * len(others) for _, others in page.sections[at + 1 :])
        pen.write(heading, 12, color=INK, **_bold(heading))
        pen.top += 0.03
        for number, line in enumerate(lines):
            if number and pen.top + 0.4 + later > bottom:
                pen.write(f"{len(lines) - number} more in the workbook.", _SMALL, color=MUTED)
                break
            _Pen(pen.figure, pen.top).write("•", _BODY, color=MUTED)
            pen.write(line, _BODY, _MARGIN + 0.16, _ROOM - 0.16)
            pen.top += 0.03
        pen.top += 0.1
    pen.fill(RULE, _MARGIN, pen.top, _ROOM, 0.01)
    pen.top += 0.05


def _chart_places(
    charts: Sequence[ChartSpec], top: float, height: float
) -> Iterator[tuple[ChartSpec, float, float, float]]:
    """A chart has a margin of its own, which may reach into the page's."""
    left, room = _MARGIN - 0.2, _ROOM + 0.4
    for at, spec in enumerate(charts):
        width = room / 2 if at and len(charts) > 2 else room
        yield spec, left + (room - width) * (at == 2), top + height * bool(at), width
