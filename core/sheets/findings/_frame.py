"""Rows that may be added up, with their measures, dimensions and timeline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Self

from core.sheets import Column, TableInfo, Tables, quote
from core.sheets.language import format_amount, format_cell
from core.sheets.language.words import CURRENCY_CODE, NO, YES
from core.sheets.meaning import BLANK, Measure, Timeline


@dataclass(frozen=True)
class Group:
    key: Any
    label: str
    rows: int
    values: Sequence[float | None]
    """One for each of the frame's measures."""


class Queries:
    """Runs each distinct query once, and gives its decimals as floats."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._answers: dict[str, list[tuple[Any, ...]]] = {}
        self._groups: dict[str, list[Group]] = {}

    def __call__(self, sql: str) -> list[tuple[Any, ...]]:
        if sql not in self._answers:
            self._answers[sql] = [
                tuple(float(value) if type(value) is Decimal else value for value in row)
                for row in self.tables.query(sql).rows
            ]
        return self._answers[sql]

    def groups(self, sql: str, dimension: Column) -> list[Group]:
        if sql not in self._groups:
            rows = self(sql)
            self._groups[sql] = [
                Group(key, label_of(dimension, key), size, rest) for key, size, *rest in rows
            ]
        return self._groups[sql]


@dataclass(frozen=True)
class Frame:
    ask: Queries
    table: TableInfo
    relation: str
    measures: tuple[Measure, ...]
    """The main one first."""
    dimensions: tuple[Column, ...]
    timeline: Timeline | None = None
    conditions: tuple[str, ...] = ()
    unpivoted: bool = False
    unlike_rows: bool = False
    """Each row is a figure of a different kind, so rows can't even be ranked."""
    narrowed: bool = False
    """Some of the table's rows aren't among them."""

    @property
    def main(self) -> Measure:
        return self.measures[0]

    def find(self, kind: str) -> int | None:
        return next((index for index, measure in enumerate(self.measures) if measure.kind == kind), None)

    def where(self, *conditions: str) -> Self:
        return replace(self, conditions=(*self.conditions, *conditions))

    def select(self, columns: Sequence[str], rest: str = "") -> str:
        where = f"WHERE {' AND '.join(self.conditions)}" if self.conditions else ""
        return " ".join(filter(None, [f"SELECT {', '.join(columns)} FROM {self.relation}", where, rest]))

    @property
    def figures(self) -> list[str]:
        """The row count and each measure, as the columns of a query."""
        named = (f"{measure.aggregate} AS {quote(measure.name)}" for measure in self.measures)
        return ["count(*) AS row_count", *named]

    @property
    def totals_sql(self) -> str:
        return self.select(self.figures)

    def totals(self) -> Sequence[float | None]:
        return self.ask(self.totals_sql)[0][1:]

    def groups_sql(self, dimension: Column) -> str:
        return self.select([dimension.sql, *self.figures], "GROUP BY 1 ORDER BY 3 DESC NULLS LAST, 1")

    def shares_sql(self, dimension: Column) -> str:
        """The groups, with the shares and the margin that findings quote."""
        shares = [
            percent_sql(measure.aggregate, f"sum({measure.aggregate}) OVER ()", f"% of {measure.name}")
            for measure in self.measures
        ]
        columns = [dimension.sql, *self.figures, *shares, *self.margin]
        return self.select(columns, "GROUP BY 1 ORDER BY 3 DESC NULLS LAST, 1")

    @property
    def margin(self) -> list[str]:
        """As the column of a query, where there is one."""
        profits = [m for m in self.measures if m.kind in ("profit", "net") and self.main.kind == "revenue"]
        return [percent_sql(profit.aggregate, self.main.aggregate, "Margin %") for profit in profits[:1]]

    def groups(self, dimension: Column) -> list[Group]:
        """The largest first."""
        return self.ask.groups(self.groups_sql(dimension), dimension)


def percent_sql(part: str, whole: str, name: str) -> str:
    return f"round(100 * ({part})::DOUBLE / nullif({whole}, 0), 1) AS {quote(name)}"


def label_of(dimension: Column, key: Any) -> str:
    """A bare code, yes or no means little without its column's name."""
    if key is None:
        return BLANK
    if dimension.percent:
        return f"{dimension.name} {format_amount(key, percent=True, compact=True)}"
    text = str(key) if type(key) is int else format_cell(key)
    if (len(text) > 1 and (YES.is_all_of(text) or NO.is_all_of(text))) or text.lower() in ("y", "n"):
        return f"{dimension.name} = {text}"
    vague = (
        dimension.numeric
        or text.isdigit()
        or (len(text) == 1 and text.isascii())
        or (len(text) == 3 and CURRENCY_CODE.is_all_of(text))
    )
    return f"{dimension.name} {text}" if vague else text
