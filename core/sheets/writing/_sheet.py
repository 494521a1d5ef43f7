"""What a generated sheet holds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Self

if TYPE_CHECKING:
    from core.sheets import Column, Result, TableInfo
    from core.sheets.charts import ChartSpec

Highlight = Literal["changed", "added", "removed", "warning", "subtotal"]


@dataclass(frozen=True)
class Field:
    """A column. With no `number_format`, one is chosen from its values."""

    name: str
    type: str = "text"
    number_format: str = ""
    total: bool = False
    """Add a formula under the rows that sums them."""
    wrap: bool = False

    @classmethod
    def of(cls, column: Column, total: bool = False) -> Self:
        return cls(column.name, column.type, _format_of(column), total)


def _format_of(column: Column) -> str:
    if column.number_format not in ("", "General", "@") and column.type != "text":
        return column.number_format
    if column.numeric and column.percent:
        return "0.0%"
    if column.numeric and column.currency:
        symbol = column.currency.replace('"', "")
        digits = "#,##0" if column.type == "integer" else "#,##0.00"
        return f'"{symbol}{" " if symbol.isalpha() else ""}"{digits}'
    return ""


@dataclass(frozen=True)
class Figure:
    """A cell with a number format of its own, for a column that mixes amounts, counts and rates."""

    value: Any
    number_format: str = ""


class MarkedRow(list[Any]):
    """A row that carries its own highlights, for a stream too long to list them all ahead."""

    __slots__ = ("highlight", "marked")

    def __init__(self, values: Iterable[Any], marked: Sequence[int], highlight: Highlight) -> None:
        self.extend(values)
        self.marked, self.highlight = marked, highlight


@dataclass(frozen=True)
class PivotSpec:
    """An Excel pivot table over a sheet's rows, on a further sheet. Excel fills it in on opening."""

    rows: Sequence[str]
    values: Sequence[tuple[str, str]]
    """Each is a field's name and one of sum, count, average, min and max."""
    columns: Sequence[str] = ()
    name: str = "Pivot table"


@dataclass(frozen=True)
class KeyFigure:
    label: str
    text: str
    comparison: str
    cells: Sequence[Figure]
    """The same as numbers, under the page's headers."""


@dataclass(frozen=True)
class Page:
    """A report's front page, which is written as a sheet and as a PDF."""

    title: str
    period: str
    headers: Sequence[str]
    figures: Sequence[KeyFigure]
    sections: Sequence[tuple[str, Sequence[str]]]
    """Each is a heading and its lines."""
    charts: Sequence[ChartSpec]
    """At most three. The first gets the whole width."""


@dataclass(frozen=True)
class Sheet:
    name: str
    fields: Sequence[Field]
    rows: Iterable[Sequence[Any]]
    """Read once, in the order of the sheets, so it may be a stream."""
    row_count: int | None = None
    """Where known, it is checked, so that a result that was cut short is never passed off as whole."""
    title: str = ""
    note: str = ""
    chart: ChartSpec | None = None
    highlights: Mapping[tuple[int, int], Highlight] = field(default_factory=dict)
    """By position in `rows` and in `fields`, both from 0."""
    pivot: PivotSpec | None = None
    below: Sequence[Sheet] = ()
    """Further small tables on the same sheet, each headed by its `name`."""
    heading: str = ""
    """Heads the first table, to match those below it."""
    page: Page | None = None
    """Takes the place of a table."""

    @classmethod
    def of(cls, name: str, result: Result, like: TableInfo | None = None, **rest: Any) -> Self:
        """A query's result, with the formats of the columns of the same name and kind in `like`."""
        known = {column.name: column for column in like.columns} if like else {}
        fields = []
        for header, kind in zip(result.columns, result.types, strict=True):
            column = known.get(header)
            alike = column and (column.type == kind or (column.numeric and kind in ("integer", "decimal")))
            fields.append(Field(header, kind, _format_of(column) if column and alike else ""))
        return cls(name, fields, **{"rows": result.rows, **rest})
