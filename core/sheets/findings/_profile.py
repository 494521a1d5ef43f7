"""Each column's basic figures, and a sample of rows to judge the columns by."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from core.sheets import ROW, Column, TableInfo, Tables

SAMPLE_ROWS = 1_000
_SAMPLE_CELLS = 40_000
# Past this, counting distinct values exactly would cost more than the rest of the analysis.
EXACT_DISTINCT_CELLS = 200_000


@dataclass(frozen=True)
class ColumnProfile:
    column: Column
    filled: int
    sum: Any
    min: Any
    max: Any
    distinct: int = 0
    sample: Sequence[Any] = ()
    """One value for each sampled row, in the file's order."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def sql(self) -> str:
        return self.column.sql

    @cached_property
    def values(self) -> list[Any]:
        return [value for value in self.sample if value is not None]

    @cached_property
    def labels(self) -> list[str]:
        """The sample's distinct values, in the order that they first appear."""
        return list(dict.fromkeys(map(str, self.values)))


def counts_exactly(table: TableInfo) -> bool:
    return table.rows * len(table.columns) <= EXACT_DISTINCT_CELLS


def profile(tables: Tables, table: TableInfo, *, sampled: bool = True) -> list[ColumnProfile]:
    """Without `sampled`, only the sums and extremes."""
    # Hundreds of count(DISTINCT) in one query take DuckDB many seconds, even on a few rows.
    counter = "list_unique(list({}))" if counts_exactly(table) else "approx_count_distinct({})"
    samples = _sample(tables, table) if sampled else [()] * len(table.columns)
    figures: list[str] = []
    for column in table.columns:
        ordered = column.type not in ("text", "boolean")
        figures += [
            f"sum({column.sql})" if column.numeric else "NULL",
            f"min({column.sql})" if ordered else "NULL",
            f"max({column.sql})" if ordered else "NULL",
            counter.format(column.sql) if sampled and len(samples[0]) < table.rows else "0",
        ]
    [row] = tables.query(f"SELECT {', '.join(figures)}, count(*) FROM {table.sql}").rows
    profiles = []
    for index, (column, sample) in enumerate(zip(table.columns, samples, strict=True)):
        total, low, high, distinct = row[4 * index : 4 * index + 4]
        filled = table.rows - column.nulls
        distinct = min(filled, max(distinct, len(set(sample) - {None})))
        profiles.append(ColumnProfile(column, filled, total, low, high, distinct, sample))
    return profiles


def _sample(tables: Tables, table: TableInfo) -> list[Sequence[Any]]:
    wanted = max(100, min(SAMPLE_ROWS, _SAMPLE_CELLS // len(table.columns)))
    # A hash keeps the choice repeatable, yet out of step with any cycle in the rows.
    where = f" WHERE hash({ROW}) % {table.rows // wanted} = 0" if table.rows >= 2 * wanted else ""
    names = ", ".join(column.sql for column in table.columns)
    rows = tables.query(f"SELECT {names} FROM {table.source}{where} ORDER BY {ROW}").rows
    return list(zip(*rows, strict=True)) if rows else [()] * len(table.columns)
