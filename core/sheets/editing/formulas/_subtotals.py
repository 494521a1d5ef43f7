"""SUBTOTAL and AGGREGATE, which need to know what the engine doesn't: hidden rows, and other subtotals."""

import math
import re
import statistics
from collections.abc import Callable, Sequence
from functools import cache

from core.sheets.editing.formulas._mends import DoubtError, Item, Items, error, is_number, rows_of
from core.sheets.editing.package._book import Book

_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row(?=[^>]*\shidden=["'](?:1|true))[^>]*?\sr=["']([0-9]+)""")
_COUNT, _COUNTA, _LARGE, _SMALL, _MEDIAN = 2, 3, 14, 15, 12
_TOTALS: dict[int, Callable[[list[float]], float]] = {
    1: statistics.fmean,
    _COUNT: len,
    4: lambda numbers: max(numbers, default=0),
    5: lambda numbers: min(numbers, default=0),
    6: lambda numbers: math.prod(numbers) if numbers else 0,
    7: statistics.stdev,
    9: math.fsum,
    _MEDIAN: statistics.median,
}
_SKIPS_HIDDEN = 100


class Subtotals:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._hidden = cache(self._find_hidden)
        self._subtotals = cache(self._find_subtotals)

    def mends(self) -> dict[str, Callable[..., Item]]:
        return {"SUBTOTAL": self._subtotal, "AGGREGATE": self._aggregate}

    def _subtotal(self, sheet: str, top: float, left: float, code: float, items: Items) -> Item:
        if not sheet:
            raise DoubtError("SUBTOTAL is given a range that is worked out")
        # While a filter is on, Excel takes every hidden row for one that the filter hides.
        hidden = self._hidden(sheet) if code > _SKIPS_HIDDEN or self._is_filtered(sheet) else frozenset()
        counted = [
            item
            for row, cells in enumerate(rows_of(items), int(top))
            if row not in hidden
            for column, item in enumerate(cells, int(left) - 1)
            if (row, column) not in self._subtotals(sheet)
        ]
        return _total(int(code) % _SKIPS_HIDDEN, counted)

    def _aggregate(
        self,
        sheet: str,
        _top: float,
        _left: float,
        code: float,
        _option: float,
        items: Items,
        position: Item = 1,
    ) -> Item:
        """Only option 6, which leaves out errors and nothing else."""
        if sheet and self._hidden(sheet):
            raise DoubtError("AGGREGATE reads a sheet with hidden rows")
        numbers = [item for cells in rows_of(items) for item in cells if is_number(item)]
        if code not in (_LARGE, _SMALL):
            return _total(int(code), numbers)
        if not is_number(position):
            return position
        if not 1 <= position <= len(numbers):
            return error("Num")
        return sorted(numbers, reverse=code == _LARGE)[math.ceil(position) - 1]

    def _is_filtered(self, sheet: str) -> bool:
        trees = [self._book.sheet(sheet).frame, *(t.tree for t in self._book.tables if t.sheet == sheet)]
        return any(tree.find("{*}autoFilter/{*}filterColumn/*") is not None for tree in trees)

    def _find_hidden(self, sheet: str) -> frozenset[int]:
        rows = self._book.sheet(sheet).rows_xml()
        return frozenset(int(found[1]) for xml in rows if (found := _HIDDEN_ROW.match(xml)))

    def _find_subtotals(self, sheet: str) -> set[tuple[int, int]]:
        formulas = self._book.formulas(self._book.sheet(sheet))
        return {(f.row, f.column) for f in formulas if f.template.functions & {"SUBTOTAL", "AGGREGATE"}}


def _total(code: int, items: Sequence[Item]) -> Item:
    if code == _COUNTA:
        return sum(item is not None for item in items)
    if code != _COUNT and (fault := next((item for item in items if isinstance(item, dict)), None)):
        return fault
    try:
        return _TOTALS[code]([item for item in items if is_number(item)])
    except statistics.StatisticsError:
        return error("Num" if code == _MEDIAN else "Div")
