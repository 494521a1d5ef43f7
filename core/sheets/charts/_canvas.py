"""A white sheet to draw on. Places are inches from its top left corner, and sizes are points.

It is Pillow's, since importing matplotlib takes several times as long as all the rest of a chart.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from PIL import Image, ImageDraw

from core.sheets.charts._labels import FONT_SIZE, INK
from core.sheets.charts._lettering import stencil

Point = tuple[float, float]

_POINTS_PER_INCH = 72
_FINER = 3
"""Pillow leaves edges jagged, so whatever slants is drawn this much larger and then reduced."""


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def inset(self, left: float = 0, bottom: float = 0, right: float = 0) -> "Box":
        return Box(self.left + left, self.top, self.right - right, self.bottom - bottom)


class Canvas:
    def __init__(self, width: float, height: float, dpi: int) -> None:
        self.width, self.height, self._dpi = width, height, dpi
        self.image = Image.new("RGB", (int(width * dpi), int(height * dpi)), "white")

    def text(
        self,
        text: str,
        at: Point,
        align: float = 0.5,
        color: str = INK,
        size: float = FONT_SIZE,
        bold: bool = False,
        degrees: float = 0,
    ) -> None:
        """`at` is halfway up the text, and the share `align` along it. It turns about that point."""
        if not text:
            return
        mask = stencil(text, self._pixels(size), bold)
        to_middle, turn = (0.5 - align) * mask.width, math.radians(degrees)
        mask = mask.rotate(degrees, Image.Resampling.BICUBIC, expand=True)
        x, y = at[0] * self._dpi + to_middle * math.cos(turn), at[1] * self._dpi - to_middle * math.sin(turn)
        self.image.paste(color, (round(x - mask.width / 2), round(y - mask.height / 2)), mask)

    def rectangle(self, corner: Point, opposite: Point, color: str) -> None:
        """At least a pixel each way, so that one with no height or width is a rule."""
        (left, right), (top, bottom) = (
            sorted(round(inches * self._dpi) for inches in ends)
            for ends in zip(corner, opposite, strict=True)
        )
        self.image.paste(color, (left, top, max(right, left + 1), max(bottom, top + 1)))

    def lines(self, paths: Sequence[Sequence[Point]], color: str, thickness: float) -> None:
        width = round(self._pixels(thickness) * _FINER)
        self._smooth(paths, color, 1, thickness, lambda pen, path: pen.line(path, 255, width))

    def shapes(self, outlines: Sequence[Sequence[Point]], color: str, opacity: float = 1) -> None:
        self._smooth(outlines, color, opacity, 0, lambda pen, outline: pen.polygon(outline, 255))

    def dots(self, centres: Iterable[Point], color: str, diameter: float, opacity: float = 1) -> None:
        across = round(self._pixels(diameter))
        fine = Image.new("L", (across * _FINER,) * 2)
        ImageDraw.Draw(fine).ellipse((0, 0, fine.width - 1, fine.height - 1), round(255 * opacity))
        dot = fine.reduce(_FINER)
        for x, y in centres:
            corner = round(x * self._dpi - across / 2), round(y * self._dpi - across / 2)
            self.image.paste(color, corner, dot)

    def _pixels(self, points: float) -> float:
        return points * self._dpi / _POINTS_PER_INCH

    def _smooth(
        self,
        paths: Sequence[Sequence[Point]],
        color: str,
        opacity: float,
        reach: float,
        draw: Callable[[ImageDraw.ImageDraw, list[Point]], None],
    ) -> None:
        paths = [[(x * self._dpi, y * self._dpi) for x, y in path] for path in paths if path[1:]]
        if not paths:
            return
        (xs, ys), edge = zip(*(point for path in paths for point in path), strict=True), self._pixels(reach)
        left, top = math.floor(min(xs) - edge), math.floor(min(ys) - edge)
        size = math.ceil(max(xs) + edge + 1 - left) * _FINER, math.ceil(max(ys) + edge + 1 - top) * _FINER
        pen = ImageDraw.Draw(fine := Image.new("L", size))
        for path in paths:
            draw(pen, [((x - left) * _FINER, (y - top) * _FINER) for x, y in path])
        mask = fine.reduce(_FINER)
        self.image.paste(color, (left, top), mask.point(lambda v: v * opacity) if opacity < 1 else mask)
