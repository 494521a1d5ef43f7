"""A query under review, and what a rule may say of it."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, Self

from core.errors import UserError
from core.sheets import Result, TableInfo, Tables, quote
from core.sheets.cautions._select import Select, in_place_of, selects_in, table_of
from core.sheets.cautions._totals import Total, totals_in
from core.sheets.cautions._tree import Node, inlined, nodes, parse, printed, rewritten

_ROWS_COMPARED = 1_000
_MOST_NAMED_QUERIES = 12
_MOST_SELECTS = 60
_MOST_TOTALS = 60
_PIVOT = re.compile(
    r"\s*pivot\s+(.+?)\s+on\s+(.+?)\s+using\s+(.+?)(?:\s+group\s+by\s+(.+?))?(?:\s+(?:order\s+by|limit)\s.*)?[\s;]*",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Caution:
    text: str
    advice: str = ""
    """How to write the query instead."""
    values: Sequence[float] | None = None
    """The numbers in the result that it concerns. None is all of them."""
    figures: Sequence[float] = ()
    """What the check itself worked out. A change comes first, in per cent."""
    repeats_note: str = ""
    """The kind of the reader's note that says the same."""
    cut_in_month: int = 0
    """For a part of a period, the month in which the rows stop or start."""
    only_if_compared: bool = False
    """The query asks for just that period, so it matters only if another's figure is set beside it."""
    settled_by: Sequence[Sequence[str]] = ()
    """An answer that names one of each of these has said as much itself."""

    def with_values_of(self, other: Self) -> Self:
        both = None if self.values is None or other.values is None else sorted({*self.values, *other.values})
        return replace(self, values=both)


@dataclass(frozen=True, eq=False)
class Query:
    tables: Tables
    sql: str
    known_result: Result | None = None

    @cached_property
    def tree(self) -> Node:
        tree = parse(self.tables, self._unpivoted(*self._pivot.groups()) if self._pivot else self.sql) or {}
        # Each use of a named query gets a copy of it, so a long chain of them would grow out of bounds.
        if sum("query_node" in node for node in nodes(tree)) > _MOST_NAMED_QUERIES:
            return {}
        return dict(inlined(tree, {}))

    @cached_property
    def selects(self) -> list[Select]:
        return selects_in(self.tables, self.tree)[:_MOST_SELECTS]

    @cached_property
    def totals(self) -> list[Total]:
        found = (
            t for each in self.selects for t in totals_in(each, each.node is self.tree and not self._pivot)
        )
        return list(islice(found, _MOST_TOTALS))

    def ask(self, sql: str) -> list[tuple[Any, ...]]:
        """No rows where a part can't run by itself, as a subquery that refers to the query around it."""
        try:
            return list(self.tables.query(sql).rows)
        except UserError:
            return []

    def values_of(self, total: Total) -> list[float] | None:
        if total.place is None or total.place >= len(self._result.columns):
            return None
        return sorted(_numbers(row[total.place] for row in self._result.rows))

    def values_from(self, table: TableInfo, condition: str) -> list[float]:
        """The numbers in the result that would not be there without these rows."""
        rest = f"FROM {table.sql} WHERE ({condition}) IS NOT TRUE"

        def without(node: Node) -> Node | None:
            return in_place_of(self.tables, node, rest) if table_of(self.tables, node) == table else None

        sql = printed(self.tables, rewritten(self.tree, without))
        rows = self.tables.query(sql, max_rows=_ROWS_COMPARED * 2).rows
        # Sums in parallel differ in their last digits from one run to the next.
        left = {f"{each:.9g}" for each in _numbers(cell for row in rows for cell in row)}
        every = _numbers(cell for row in self._result.rows for cell in row)
        return sorted(each for each in every if f"{each:.9g}" not in left)

    def _unpivoted(self, source: str, across: str, totals: str, groups: str | None) -> str:
        """A PIVOT's totals are those of the same groups, set one under another."""
        across = re.sub(r"\s+in\s*\(.*\)", "", across, flags=re.IGNORECASE | re.DOTALL)
        if not groups:
            kept = set(self.tables.describe(f"FROM {source}").columns) & set(self._result.columns)
            groups = ", ".join(map(quote, sorted(kept)))
        return f"SELECT {', '.join(filter(None, (across, groups, totals)))} FROM {source} GROUP BY ALL"

    @property
    def _pivot(self) -> re.Match[str] | None:
        return _PIVOT.fullmatch(self.sql)

    @cached_property
    def _result(self) -> Result:
        return self.known_result or self.tables.query(self.sql, max_rows=_ROWS_COMPARED)


def _numbers(cells: Iterable[Any]) -> set[float]:
    numbers = (float(cell) for cell in cells if isinstance(cell, int | float | Decimal))
    return set(filter(math.isfinite, numbers))
