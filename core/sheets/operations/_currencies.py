"""Which currency each row's amount is in."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import lru_cache

from core.sheets import ROW, Column, TableInfo, Tables, literal
from core.sheets.language import CURRENCY_CODES, CURRENCY_SYMBOLS, currency_named
from core.sheets.operations._derived import derived
from core.sheets.operations._names import exact_column, words_of
from core.sheets.operations._roles import is_count

_CURRENCIES = sorted(CURRENCY_CODES | CURRENCY_SYMBOLS)
_CURRENCY_NAME = re.compile(r"\b(currency|ccy|curr?|devise|wahrung|moneda|moeda|valuta)\b|币种|货币|通貨")


def with_units(tables: Tables, table: TableInfo, also: Collection[Column] = ()) -> TableInfo:
    """The table, with a further column after each that mixes currencies, so that no row loses its own.

    Columns in `also` get one too, although they have just one currency.
    """
    columns, labelled = {}, set()
    for column in table.columns:
        columns[column] = column.sql
        if exact_column(table, _unit_name(column)) or not (column.mixed_units or column in also):
            continue
        unit = _unit_sql(tables, table, column) if column.mixed_units else literal(column.currency or None)
        if unit:
            columns[Column(_unit_name(column), "text")] = f"CAST({unit} AS VARCHAR)"
            labelled.add(column.name)
    if not labelled:
        return table
    notes = tuple(n for n in table.notes if n.kind != "mixed_units" or n.column not in labelled)
    return replace(derived(table, columns), notes=notes)


def _unit_name(column: Column) -> str:
    return f"{column.name} unit"


def _unit_sql(tables: Tables, table: TableInfo, column: Column) -> str:
    """The symbol in a cell's text. Empty if some symbols were only in the cells' formats."""
    units = map(literal, sorted(column.mixed_units, key=len, reverse=True))
    cases = " ".join(f"WHEN contains(typed.before, {unit}) THEN {unit}" for unit in units)
    unit = rf"CASE {cases} ELSE nullif(regexp_replace(typed.before, '[^\pL\p{{Sc}}%]', '', 'g'), '') END"
    typed = (
        f"FROM {tables.changes(table)} AS typed "
        f"""WHERE typed."column" = {literal(column.name)} AND typed.kind = 'number'"""
    )
    found = {row[0] for row in tables.query(f"SELECT DISTINCT {unit} {typed}").rows}
    return f'(SELECT {unit} {typed} AND typed."row" = cells.{ROW})' if found >= {*column.mixed_units} else ""


@lru_cache(maxsize=32)
def currency_column(tables: Tables, table: TableInfo, amount: Column) -> Column | None:
    """The column that gives each row's currency for `amount`, if there is one."""
    words = words_of(amount.name)
    units = next((c for c in table.columns if c.name == _unit_name(amount) and c.type == "text"), None)
    converted = currency_named(amount.name) in CURRENCY_CODES
    if not amount.numeric or amount.percent or converted or is_count(amount):
        return units if amount.numeric else None
    labels = [column for column in table.columns if column.type == "text"]
    # Before the symbols, as one $ may be American and the next Canadian.
    if named := [column for column in labels if _CURRENCY_NAME.search(" ".join(words_of(column.name)))]:
        return max(named, key=lambda column: len(set(words) & set(words_of(column.name))))
    return units or _column_of_codes(tables, table)


@lru_cache(maxsize=8)
def _column_of_codes(tables: Tables, table: TableInfo) -> Column | None:
    """A column, whatever its name, that holds nothing but currency codes or symbols."""
    labels = [c for c in table.columns if c.type == "text" and not c.name.endswith(" unit")]
    if not labels:
        return None
    # The first rows nearly always rule out every column, which spares a pass over the rest.
    first = tables.query(f"SELECT {', '.join(c.sql for c in labels)} FROM (FROM {table.sql} LIMIT 20)").rows
    labels = [c for at, c in enumerate(labels) if all(row[at] in (None, *_CURRENCIES) for row in first)]
    if not labels:
        return None
    codes = ", ".join(map(literal, _CURRENCIES))
    tests = ", ".join(f"bool_and({column.sql} IN ({codes}))" for column in labels)
    found = tables.query(f"SELECT {tests} FROM {table.sql}").rows[0]
    return next((column for column, holds_codes in zip(labels, found, strict=True) if holds_codes), None)
