"""Totals that are kept apart by currency, and the check that parts add up to them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Context, Decimal, localcontext
from itertools import islice
from typing import Any, Self

from core.errors import UserError
from core.sheets import Column, TableInfo, Tables, literal
from core.sheets.language import format_amount, format_number, listed
from core.sheets.operations._currencies import currency_column
from core.sheets.operations._grouping import BLANK
from core.sheets.operations._roles import main_measure
from core.sheets.writing import Field

Sums = dict[str, Any]
"""By currency; the one key is "" where there is only one."""

_EXACT = Context(prec=80)
_FLOAT_TOLERANCE = 1e-9
_TALLY_BATCH = 1_000


def currencies_in(
    tables: Tables, table: TableInfo, amount: Column, where: str = "TRUE"
) -> tuple[Column | None, list[str]]:
    """The currency column for `amount`, and the currencies of the rows that have a figure."""
    currency = currency_column(tables, table, amount)
    if amount.mixed_units and not currency:
        mix = listed(amount.mixed_units)
        raise UserError(f"{amount.name} mixes {mix}. Add a column named Currency that gives each row's.")
    return currency, sorted(Amount(amount, currency).in_source(tables, table, where)) if currency else []


@dataclass(frozen=True)
class Amount:
    """A column to total."""

    column: Column
    currency: Column | None = None

    @classmethod
    def of(cls, tables: Tables, table: TableInfo, column: Column | None = None) -> Self | None:
        """`column`, or the table's main figure. None if its currencies can't be told apart."""
        column = column or main_measure(tables, table)
        currency = currency_column(tables, table, column) if column else None
        return cls(column, currency) if column and (currency or not column.mixed_units) else None

    @property
    def currency_sql(self) -> str:
        return f"coalesce({self.currency.sql}, {literal(BLANK)})" if self.currency else "''"

    def in_source(self, tables: Tables, table: TableInfo, where: str = "TRUE") -> Sums:
        sql = (
            f"SELECT {self.currency_sql}, sum({self.column.sql}) FROM {table.source} "
            f"WHERE {self.column.sql} IS NOT NULL AND {where} GROUP BY 1"
        )
        return dict(tables.query(sql).rows)

    def in_rows(self, columns: Sequence[Column], rows: Iterable[Sequence[Any]]) -> Sums:
        at = columns.index(self.column)
        if self.currency:
            currency_at = columns.index(self.currency)
            return add_up((row[currency_at] or BLANK, row[at]) for row in rows)
        values = [row[at] for row in rows if row[at] is not None]
        return {"": _exact_sum(values)} if values else {}

    def shown(self, sums: Mapping[str, Any]) -> str:
        if not self.currency or not sums:
            total = next(iter(sums.values()), 0)
            return format_number(
                plus(Decimal(), total) if self.column.type == "decimal" else total, self.column
            )
        return listed([_in_currency(sums[currency], currency) for currency in sorted(sums)])

    def tie(self, what: str, parts: Mapping[str, Any], whole: Mapping[str, Any]) -> str:
        """A sentence on whether `what`, such as "the groups", add up to the source's total."""
        total = f"the source's {self.column.name} total of {self.shown(whole)}"
        if agree(parts, whole):
            return f"Ties out: {what} add up to {total}."
        return f"Does not tie out: {what} add up to {self.shown(parts)}, against {total}."


def _in_currency(value: Any, currency: str) -> str:
    return (
        f"{format_amount(value)} with no currency"
        if currency == BLANK
        else format_amount(value, currency=currency)
    )


def add_up(amounts: Iterable[tuple[str, Any]]) -> Sums:
    values: dict[str, list[Any]] = defaultdict(list)
    for currency, value in amounts:
        if value is not None:
            values[currency].append(value)
    return {currency: _exact_sum(found) for currency, found in values.items()}


def _exact_sum(values: Sequence[Any]) -> Any:
    with localcontext(_EXACT):
        return math.fsum(values) if float in set(map(type, values)) else sum(values)


def combined(*parts: Mapping[str, Any]) -> Sums:
    return add_up(item for sums in parts for item in sums.items())


def negated(sums: Mapping[str, Any]) -> Sums:
    return {key: minus(0, value) for key, value in sums.items()}


def minus(first: Any, second: Any) -> Any:
    return plus(first, second.copy_negate() if isinstance(second, Decimal) else -second)


def plus(first: Any, second: Any) -> Any:
    if isinstance(first, float) or isinstance(second, float):
        return float(first) + float(second)
    return _EXACT.add(first, second) if Decimal in (type(first), type(second)) else first + second


def agree(first: Mapping[str, Any], second: Mapping[str, Any]) -> bool:
    """Exactly, but for binary fractions, whose sum depends on the order of adding."""

    def same(a: Any, b: Any) -> bool:
        if isinstance(a, float) or isinstance(b, float):
            return math.isclose(a, b, rel_tol=_FLOAT_TOLERANCE, abs_tol=_FLOAT_TOLERANCE)
        return bool(a == b)

    return all(same(first.get(key, 0), second.get(key, 0)) for key in {*first, *second})


@dataclass
class Tally:
    """Rows that count and total themselves as they are written, so that a tie-out covers what was saved."""

    rows: Iterable[Sequence[Any]]
    columns: Sequence[Column]
    amount: Amount | None
    count: int = 0
    sums: Sums = field(default_factory=dict)

    def __iter__(self) -> Iterator[Sequence[Any]]:
        rows, count, sums = iter(self.rows), 0, combined()
        while batch := list(islice(rows, _TALLY_BATCH)):
            count += len(batch)
            sums = combined(sums, self.amount.in_rows(self.columns, batch)) if self.amount else sums
            if count >= self.count:  # a part of a split file reads only the first rows
                self.count, self.sums = count, sums
            yield from batch


def fields_of(
    columns: Sequence[Column], amount: Amount | None = None, sums: Mapping[str, Any] | None = None
) -> list[Field]:
    """With a total under `amount`, unless its `sums` are in several currencies."""
    totalled = amount.column if amount and len(sums or ()) == 1 else None
    return [Field.of(column, total=column == totalled) for column in columns]


def column_list(columns: Iterable[Column], prefix: str = "") -> str:
    return ", ".join(prefix + column.sql for column in columns)
