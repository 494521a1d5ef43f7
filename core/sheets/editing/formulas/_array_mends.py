"""The functions of whole arrays that the engine lacks, or in which it minds case or stumbles over errors."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from core.sheets.editing.formulas._mends import (
    DoubtError,
    Item,
    Items,
    alphabetical,
    error,
    flattened,
    is_number,
    rows_of,
)


def _in_order(key: Item, line: Items, direction: float) -> Item:
    """An approximate match halves the range, so on unsorted data each program finds something else."""
    numbers = [item * direction for item in flattened(line) if is_number(item)]
    if isinstance(key, str | bool) or any(first > second for first, second in pairwise(numbers)):
        raise DoubtError("a lookup asks for the nearest match in text or in unsorted numbers")
    return True


def _lookup(key: Item, line: Items, results: Items = None) -> Item:
    if isinstance(key, dict):
        return key
    grids = [rows_of(line), rows_of(line if results is None else results)]
    if any(len(rows) > 1 and len(rows[0]) > 1 for rows in grids):
        raise DoubtError("LOOKUP is given a table where I can follow only a row or a column")
    _in_order(key, line, 1)
    keys, values = (list(flattened(rows)) for rows in grids)
    found = [n for n, item in enumerate(keys) if is_number(item) and key is not None and item <= key]
    return values[found[-1]] if found else error("Na")


def _unique(items: Items) -> Items:
    rows: dict[str, list[Item]] = {}
    for row in rows_of(items):
        rows.setdefault(
            repr([float(i) if is_number(i) else i.lower() if isinstance(i, str) else i for i in row]), row
        )
    return list(rows.values())


def _sort(items: Items, column: float = 0, direction: float = 0) -> Items:
    """An argument that was left out arrives as 0."""
    return _sort_by(items, [[row[int(column or 1) - 1]] for row in rows_of(items)], direction)


def _sort_by(items: Items, keys: Items, direction: float = 0) -> Items:
    pairs = list(zip([key for (key,) in rows_of(keys)], rows_of(items), strict=True))
    filled = [pair for pair in pairs if pair[0] is not None]
    filled.sort(key=lambda pair: _place_in_order(pair[0]), reverse=direction < 0)
    return [row for _, row in filled] + [row for key, row in pairs if key is None]


def _place_in_order(item: Item) -> tuple[int, Item]:
    if isinstance(item, dict):
        raise DoubtError("errors are sorted")
    return (
        (2, item)
        if isinstance(item, bool)
        else (1, alphabetical(item)[0])
        if isinstance(item, str)
        else (0, item)
    )


def _product(left: Items, right: Items) -> Items:
    if fault := next((item for item in flattened(left, right) if isinstance(item, dict)), None):
        return fault
    rows, columns = rows_of(left), list(zip(*rows_of(right), strict=True))
    if len(rows[0]) != len(columns[0]) or not all(map(is_number, flattened(left, right))):
        return error("Value")
    return [[_dot(row, column) for column in columns] for row in rows]


def _dot(first: Sequence[float], second: Sequence[float]) -> float:
    return math.fsum(a * b for a, b in zip(first, second, strict=True))


ARRAY_MENDS: dict[str, Callable[..., Items]] = {
    "IN_ORDER": _in_order,
    "LOOKUP": _lookup,
    "UNIQUE": _unique,
    "SORT": _sort,
    "SORTBY": _sort_by,
    "MMULT": _product,
}
