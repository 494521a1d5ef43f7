"""Tables in a fixed-width font."""

import re
import unicodedata
from collections.abc import Sequence

_FIGURE = re.compile(r"[-−+(]?\D{0,4}?[-−]?\d[\d.,' :/-]*(?:[KMBT%]|pp)?\)?\s?\D?|[-–—]?")
_GAP = "  "
_SHORTEST_LABEL = 12


def aligned_lines(columns: Sequence[str], rows: Sequence[Sequence[str]], width: int | None) -> list[str]:
    count = max(map(len, (columns, *rows)))
    grid = [[" ".join(cell.split()) for cell in row] + [""] * (count - len(row)) for row in (columns, *rows)]
    figures = [bool(rows) and all(_FIGURE.fullmatch(row[i]) for row in grid[1:]) for i in range(count)]
    widths = [max(_width(row[i]) for row in grid) for i in range(count)]
    if width is not None:
        floors = [
            max(_SHORTEST_LABEL, *(_width(row[i]) for row in grid[1:])) if figures[i] else _SHORTEST_LABEL
            for i in range(count)
        ]
        _narrow(widths, floors, width - len(_GAP) * (count - 1))
    return [_GAP.join(map(_fit, row, widths, figures)).rstrip() for row in grid]


def _narrow(widths: list[int], floors: Sequence[int], room: int) -> None:
    while sum(widths) > room:
        shrinkable = [i for i, width in enumerate(widths) if width > floors[i]]
        if not shrinkable:
            return
        widths[max(shrinkable, key=widths.__getitem__)] -= 1


def _fit(cell: str, width: int, right: bool) -> str:
    if _width(cell) > width:
        cell = cell[:width]
        while _width(cell) > width - 1:
            cell = cell[:-1]
        cell += "…"
    padding = " " * (width - _width(cell))
    return padding + cell if right else cell + padding


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(char) else 2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
    )
