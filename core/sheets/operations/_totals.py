"""Totals that are kept apart by currency, and the check that parts add up to them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from decimal import Context, Decimal
from functools import lru_cache
from itertools import islice
from typing import Any, Self

from core.errors import UserError
from core.sheets import ROW, Column, TableInfo, Tables, literal, quote
from core.sheets.operations._grouping import BLANK
from core.sheets.operations._names import words_of
from core.sheets.operations._output import distinct
from core.sheets.operations._roles import is_count, main_measure
from core.sheets.operations._words import listed
from core.sheets.writing import Field, format_amount, format_number

Sums = dict[str, Any]
"""By currency; the one key is "" where there is only one."""

_EXACT = Context(prec=80)
_FLOAT_TOLERANCE = 1e-9
_TALLY_BATCH = 1_000
_CODES = (
    "USD EUR GBP JPY CNY RMB CHF CAD AUD NZD INR SGD HKD SEK NOK DKK PLN CZK HUF BRL MXN ZAR KRW AED TRY RUB"
)
_CURRENCIES = (*_CODES.split(), *"$€£¥₹")
_CURRENCY_NAME = re.compile(r"\b(currency|ccy|curr?|devise|wahrung|moneda|moeda|valuta)\b|币种|货币|通貨")


@dataclass(frozen=True)
class _WithUnits(TableInfo):
    relation: str = ""

    @property
    def source(self) -> str:
        return self.relation

    @property
    def sql(self) -> str:
        return f"(SELECT * EXCLUDE ({ROW}) FROM {self.relation})"


def with_units(tables: Tables, table: TableInfo) -> TableInfo:
    """The table, with a further column after each that mixes currencies, so that no row loses its own."""
    if not any(column.mixed_units for column in table.columns):
        return table
    columns, selected = [], []
    for column in table.columns:
        columns.append(column)
        selected.append(column.sql)
        if column.mixed_units:
            name = distinct([*(other.name for other in table.columns), f"{column.name} unit"])[-1]
            columns.append(Column(name, "text"))
            selected.append(f"{_unit_sql(tables, table, column)} AS {quote(name)}")
    same = {part.name: getattr(table, part.name) for part in fields(table)}
    same["columns"] = tuple(columns)
    return _WithUnits(**same, relation=f"(SELECT {', '.join(selected)}, {ROW} FROM {table.source} AS cells)")


def _unit_sql(tables: Tables, table: TableInfo, column: Column) -> str:
    units = map(literal, sorted(filter(None, column.mixed_units), key=len, reverse=True))
    cases = " ".join(f"WHEN contains(typed.before, {unit}) THEN {unit}" for unit in units)
    return (
        f"(SELECT CASE {cases} END FROM {tables.changes(table)} AS typed "
        f'WHERE typed."column" = {literal(column.name)} AND typed."row" = cells.{ROW})'
    )


def _unit_column(tables: Tables, table: TableInfo, amount: Column) -> Column:
    unit = table.columns[table.columns.index(amount) + 1]
    if tables.query(f"SELECT count({unit.sql}) FROM {table.sql}").rows[0][0] == 0:
        raise UserError(
            f"{amount.name} mixes {listed(amount.mixed_units)}. Put each row's in a column named Currency."
        )
    return unit


@lru_cache(maxsize=32)
def currency_column(tables: Tables, table: TableInfo, amount: Column) -> Column | None:
    """The column that gives each row's currency for `amount`, if there is one."""
    if amount.mixed_units:
        return _unit_column(tables, table, amount)
    words = words_of(amount.name)
    converted = any(word.upper() in _CURRENCIES for word in words)
    if not amount.numeric or amount.percent or converted or is_count(amount):
        return None
    labels = [column for column in table.columns if column.type == "text" and column.letter]
    named = [column for column in labels if _CURRENCY_NAME.search(" ".join(words_of(column.name)))]
    if named or not labels:
        return max(named, key=lambda column: len(set(words) & set(words_of(column.name))), default=None)
    codes = ", ".join(map(literal, _CURRENCIES))
    tests = ", ".join(f"bool_and({column.sql} IN ({codes}))" for column in labels)
    found = tables.query(f"SELECT {tests} FROM {table.sql}").rows[0]
    return next((column for column, holds_codes in zip(labels, found, strict=True) if holds_codes), None)


def currencies_in(
    tables: Tables, table: TableInfo, amount: Column, where: str = "TRUE"
) -> tuple[Column | None, list[str]]:
    """The currency column for `amount`, and the currencies of the rows that have a figure."""
    currency = currency_column(tables, table, amount)
    return currency, sorted(Amount(amount, currency).in_source(tables, table, where)) if currency else []


@dataclass(frozen=True)
class Amount:
    """A column to total."""

    column: Column
    currency: Column | None = None

    @classmethod
    def of(cls, tables: Tables, table: TableInfo, column: Column | None = None) -> Self | None:
        """`column`, or the table's main figure."""
        column = column or main_measure(tables, table)
        return cls(column, currency_column(tables, table, column)) if column else None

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
        currency_at = columns.index(self.currency) if self.currency else None
        return add_up(("" if currency_at is None else row[currency_at] or BLANK, row[at]) for row in rows)

    def shown(self, sums: Mapping[str, Any]) -> str:
        if not self.currency or not sums:
            return format_number(next(iter(sums.values()), 0), self.column)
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
    sums: Sums = {}
    for currency, value in amounts:
        if value is not None:
            sums[currency] = plus(sums.get(currency, 0), value)
    return sums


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
