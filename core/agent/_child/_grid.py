"""Cells as a grid for a model: every value shows its type, and copied formulas are given once."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, time
from itertools import chain, groupby
from typing import TYPE_CHECKING, NamedTuple

from core.agent._child._query import fitting, line_of
from core.sheets import column_index, column_letter

if TYPE_CHECKING:
    from core.sheets.editing import Cell

_KEY = "Only text is in quotes. ? is a formula with no stored result."
_FORMULA_CHARS = 1_000


class Grid(NamedTuple):
    text: str
    values_of: list["Cell"]
    formulas_of: list["Cell"]
    """The cells whose values, and whose formulas, there was room for."""


class _Block(NamedTuple):
    first: "Cell"
    area: str


def grid_of(cells: Sequence["Cell"], room: int) -> Grid:
    if not cells:
        return Grid("These cells are empty.", [], [])
    copies = _blocks(cells, lambda cell: cell.copy_of)
    formulas = _section(
        "Formulas, each as in its first cell:",
        [f"{area} {line_of([first.formula], _FORMULA_CHARS)[1:-1]}" for first, area in copies],
        room // 3,
    )
    formats = _section("Number formats:", list(_formats(cells)), room // 8)
    rows = [list(row) for _, row in groupby(cells, lambda cell: _position(cell)[0])]
    columns = sorted({_position(cell)[1] for cell in cells})
    head = f"{_KEY}\nrow|" + "|".join(map(column_letter, columns))
    room -= sum(len(line) + 1 for line in (*formulas, *formats))
    lines = fitting(chain([head], (_row(row, columns) for row in rows)), room)
    shown = rows[: len(lines) - 1]
    if len(shown) < len(rows):
        lines.append(f"({len(shown)} of {len(rows)} filled rows shown.)")
    return Grid(
        "\n".join([*lines, *formulas, *formats]),
        [cell for row in shown for cell in row],
        [first for first, _ in copies[: max(0, len(formulas) - 1)]],
    )


def _section(title: str, lines: list[str], room: int) -> list[str]:
    kept = fitting([title, *lines], room) if lines else []
    left_out = len(lines) - len(kept[1:])
    return [*kept, f"(And {left_out} more.)"] if left_out else kept


def _formats(cells: Sequence["Cell"]) -> Iterator[str]:
    areas: dict[str, list[str]] = {}
    for first, area in _blocks(cells, lambda cell: cell.number_format.replace("General", "")):
        areas.setdefault(first.number_format, []).append(area)
    for code, listed in areas.items():
        yield f"{line_of([code])[1:-1]} {' '.join(listed)}"


def _row(cells: Sequence["Cell"], columns: Sequence[int]) -> str:
    values = {_position(cell)[1]: _value(cell) for cell in cells}
    return "|".join([str(_position(cells[0])[0]), *(values.get(column, "") for column in columns)])


def _value(cell: "Cell") -> str:
    if cell.value is None:
        return "?"
    written = line_of([cell.value])[1:-1]
    if isinstance(cell.value, bool):
        return written.upper()
    return written[1:-1] if cell.is_error or isinstance(cell.value, date | time) else written


def _blocks(cells: Sequence["Cell"], key: Callable[["Cell"], str]) -> list[_Block]:
    """Rectangles of cells that have the same key: a run down a column, and its like beside it."""
    left = {_position(cell): (key(cell), cell) for cell in cells if key(cell)}
    blocks = []
    for top, start in list(left):
        if (top, start) not in left:
            continue
        shared, first = left[top, start]
        bottom, end = top, start
        while left.get((bottom + 1, start), ("",))[0] == shared:
            bottom += 1
        rows = range(top, bottom + 1)
        while all(left.get((row, end + 1), ("",))[0] == shared for row in rows):
            end += 1
        for row in rows:
            for column in range(start, end + 1):
                del left[row, column]
        last = f"{column_letter(end)}{bottom}"
        blocks.append(_Block(first, last if last == first.address else f"{first.address}:{last}"))
    return blocks


def _position(cell: "Cell") -> tuple[int, int]:
    letters, digits = re.findall(r"[A-Z]+|[0-9]+", cell.address)
    return int(digits), column_index(letters)
