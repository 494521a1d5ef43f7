"""The sheets that list every difference. Their rows are fetched as they are written."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from core.sheets import ROW
from core.sheets.operations._totals import column_list, fields_of
from core.sheets.operations.comparing._bridge import difference
from core.sheets.operations.matching._differences import Differences, batches
from core.sheets.operations.matching._pairing import Pair
from core.sheets.operations.matching._sides import Side
from core.sheets.writing import Field, Figure, MarkedRow, Sheet

_SOURCE_ROW = Field("Source row", "integer", "0")

ChangedRow = tuple[Sequence[Any], int, int, list[tuple[int, Any, Any]]]
"""Its key, its numbers in A and B, and each differing column's place with its two values."""


@dataclass(frozen=True)
class _Rows:
    """Made afresh each time, as a file that turns out too large is written again."""

    make: Callable[[], Iterator[Sequence[Any]]]

    def __iter__(self) -> Iterator[Sequence[Any]]:
        return self.make()


def changed_cells(
    found: Differences, key: Sequence[Pair], pairs: Sequence[Pair], most: int | None = None
) -> Iterator[ChangedRow]:
    cells, starts = [f"l.{pair.left.sql}" for pair in key], {}
    for at in sorted({at for places in found.places[:most] for at in places}):
        starts[at] = 2 + len(cells)
        cells += [f"l.{pairs[at].left.sql}", f"r.{pairs[at].right.sql}"]
    for row, places in zip(found.changed.select(cells, most), found.places, strict=False):
        changes = [(at, row[starts[at]], row[starts[at] + 1]) for at in places]
        yield row[2 : 2 + len(key)], row[0], row[1], changes


def rows_sheet(found: Differences, pairs: Sequence[Pair]) -> Sheet:
    """Each changed row as it is in A and then in B, with the cells that differ marked."""
    cells = [*(f"l.{pair.left.sql}" for pair in pairs), *(f"r.{pair.right.sql}" for pair in pairs)]
    middle = 2 + len(pairs)

    def rows() -> Iterator[MarkedRow]:
        for row, places in zip(found.changed.select(cells), found.places, strict=True):
            marked = [2 + at for at in places]
            yield MarkedRow(("A", row[0], *row[2:middle]), marked, "removed")
            yield MarkedRow(("B", row[1], *row[middle:]), marked, "changed")

    fields = [Field("In"), _SOURCE_ROW, *fields_of([pair.left for pair in pairs])]
    return Sheet("Changed", fields, _Rows(rows), 2 * len(found.changed))


def cells_sheet(found: Differences, key: Sequence[Pair], pairs: Sequence[Pair]) -> Sheet:
    columns = [(pair.name, pair.numeric, Field.of(pair.left).number_format) for pair in pairs]

    def rows() -> Iterator[Sequence[Any]]:
        for values, left, right, changes in changed_cells(found, key, pairs):
            for at, before, after in changes:
                name, numeric, pattern = columns[at]
                shown = before, after, difference(after or 0, before or 0) if numeric else None
                yield *values, left, right, name, *(_figures(shown, pattern) if pattern else shown)

    fields = [
        *fields_of([pair.left for pair in key]),
        *(Field(f"Row in {side}", "integer", "0") for side in "AB"),
        *map(Field, ("Column", "In A", "In B")),
        Field("Difference", "decimal"),
    ]
    return Sheet("Changed cells", fields, _Rows(rows), sum(map(len, found.places)))


def _figures(values: Sequence[Any], number_format: str) -> list[Any]:
    return [value if isinstance(value, str | None) else Figure(value, number_format) for value in values]


def lone_sheet(name: str, side: Side, numbers: Sequence[int]) -> Sheet:
    """The rows that only one side has."""
    table, tables = side.table, side.meaning.tables
    sql = (
        f"SELECT {ROW}, {column_list(table.columns)} FROM {table.source} "
        f"WHERE {ROW} IN (SELECT unnest(?::BIGINT[])) ORDER BY 1"
    )
    rows = _Rows(lambda: (row for batch in batches(numbers) for row in tables.stream(sql, [batch])))
    return Sheet(name, [_SOURCE_ROW, *fields_of(table.columns)], rows, len(numbers))
