"""Rows on which a quantity times a price makes the amount, as it does on no total of them."""

from collections.abc import Mapping, Sequence
from itertools import combinations

_MOST_COLUMNS = 8
_FEWEST_ROWS, _SAMPLE_ROWS = 5, 40
_MOSTLY = 0.7
_CENT = 0.0051

_Figures = Sequence[float | None]


def priced_rows(rows: Mapping[int, _Figures]) -> list[int]:
    """None, unless most of the table's rows are so."""
    sample = list(rows.values())[:_SAMPLE_ROWS]
    if len(sample) < _FEWEST_ROWS:
        return []
    for columns in combinations(range(min(len(sample[0]), _MOST_COLUMNS)), 3):
        if sum(_multiplies(figures, *columns) for figures in sample) >= _MOSTLY * len(sample):
            found = [row for row, figures in rows.items() if _multiplies(figures, *columns)]
            # At one price throughout, the total would multiply out too.
            if all(len({rows[row][column] for row in found}) > 2 for column in columns):
                return found
    return []


def _multiplies(figures: _Figures, *columns: int) -> bool:
    first, second, product = (figures[column] for column in columns)
    return bool(first and second and product and abs(first * second - product) <= _CENT)
