"""Which column is meant when none is named."""

from dataclasses import replace
from functools import lru_cache

from core.errors import UserError
from core.sheets import Column, TableInfo, Tables
from core.sheets.findings import Roles, roles_of
from core.sheets.findings._kinds import is_plain_amount
from core.sheets.findings._profile import profile
from core.sheets.language import listed
from core.sheets.language.words import names_an_identifier
from core.sheets.operations._names import exact_column, words_of

_COUNT_WORDS = frozenset(
    {"qty", "quantity", "units", "count", "hours", "days", "weight", "number", "headcount"}
)
_CALENDAR_WORDS = frozenset({"year", "month", "day", "week", "quarter"})


def is_dated(column: Column) -> bool:
    return column.type in ("date", "datetime")


def is_identifier(column: Column) -> bool:
    """By its name, as the words of a command are read before any values are."""
    words = words_of(column.name)
    named = names_an_identifier(column.name) and not _CALENDAR_WORDS.intersection(words)
    return named and column.type in ("text", "integer") and not column.currency


def is_measure(column: Column) -> bool:
    dates = column.type == "integer" and _CALENDAR_WORDS.intersection(words_of(column.name))
    return column.numeric and not is_identifier(column) and not dates


def is_count(column: Column) -> bool:
    return not column.currency and bool(_COUNT_WORDS.intersection(words_of(column.name)[:1]))


@lru_cache(maxsize=8)
def _roles(tables: Tables, table: TableInfo) -> Roles:
    # Columns of mixed currencies count as figures here, as their totals are kept apart.
    return roles_of(tables, replace(table, columns=tuple(replace(c, mixed_units=()) for c in table.columns)))


def summable_columns(tables: Tables, table: TableInfo) -> list[Column]:
    """Those whose total means something, the main one first."""
    by_name = {column.name: column for column in table.columns}
    return sorted((by_name[column.name] for column in _roles(tables, table).measures), key=is_count)


def main_measure(tables: Tables, table: TableInfo) -> Column | None:
    return next(iter(summable_columns(tables, table)), None)


def main_figure(tables: Tables, table: TableInfo) -> Column | None:
    """The main measure or, failing that, a price or a rate, which can be averaged but not summed."""
    levels = (exact_column(table, column.name) for column in _roles(tables, table).levels)
    return main_measure(tables, table) or next(levels, None)


@lru_cache(maxsize=32)
def is_level(tables: Tables, table: TableInfo, column: Column) -> bool:
    """A price, a rate or a running balance, whose sum seldom means anything."""
    # Most columns settle it alone, which spares a pass over all the others.
    if column.numeric and is_plain_amount(*profile(tables, replace(table, columns=(column,)))):
        return False
    return column.name in (level.name for level in _roles(tables, table).levels)


def main_dimension(tables: Tables, table: TableInfo) -> Column | None:
    labels = (column for column in table.columns if column.type == "text" and column.nulls < table.rows)
    return next(iter(_roles(tables, table).dimensions), None) or next(labels, None)


def main_date(tables: Tables, table: TableInfo) -> Column | None:
    return _roles(tables, table).date


def date_column(table: TableInfo) -> Column:
    dates = [column for column in table.columns if is_dated(column)]
    if not dates:
        names = listed([column.name for column in table.columns], most=40)
        raise UserError(f"{table.file} has no column of dates. Its columns: {names}.")
    if (plain := exact_column(table, "date")) and plain in dates:
        return plain
    if len(dates) > 1:
        choices, first = listed([column.name for column in dates], "or"), dates[0].name
        raise UserError(f"Which date: {choices}? Name it, as in “month of {first}” or “{first} in 2024”.")
    return dates[0]
