"""Cells that the model wrote out itself, as a table for the check of figures."""

from collections.abc import Sequence
from typing import Any

from core.agent._figures import NEUTRAL
from core.chat import Table

_MOST_ROWS = 300
_SHORTEST_RUN = 3
_YEARS = range(1990, 2100)


def is_formula(cell: Any) -> bool:
    return isinstance(cell, str) and cell.lstrip().startswith("=")


def as_table(grid: Sequence[Sequence[Any]]) -> Table:
    """Without formulas, years, zeros and the numbers that only count the rows or the columns."""
    width = max(map(len, grid), default=0)
    rows = [[*row, *[None] * (width - len(row))] for row in grid[:_MOST_ROWS]]
    counting = [_counts([row[index] for row in rows]) for index in range(width)]
    cells = [
        ["" if counts or _counts(row) else _text(cell) for cell, counts in zip(row, counting, strict=True)]
        for row in rows
    ]
    has_header = len(rows) > 1 and all(cell is None or isinstance(cell, str) for cell in rows[0])
    return Table(cells[0], cells[1:]) if has_header else Table([""] * width, cells)


def _counts(cells: Sequence[Any]) -> bool:
    numbers = [cell for cell in cells if type(cell) in (int, float)]
    return len(numbers) >= _SHORTEST_RUN and numbers == [numbers[0] + step for step in range(len(numbers))]


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return "" if is_formula(cell) or cell.strip() in map(str, NEUTRAL) else cell
    is_figure = (
        type(cell) in (int, float) and cell not in NEUTRAL and not (type(cell) is int and cell in _YEARS)
    )
    return f"{cell:.12g}" if is_figure else ""
