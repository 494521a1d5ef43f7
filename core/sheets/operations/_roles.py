"""Which column is meant when none is named."""

import re

from core.errors import UserError
from core.sheets import Column, TableInfo, Tables
from core.sheets.operations._names import exact_column, words_of
from core.sheets.operations._words import listed

_IDENTIFIER_WORDS = frozenset(
    {"id", "no", "nr", "num", "number", "code", "ref", "reference", "key", "sku", "zip", "phone", "#", "isbn"}
)
_LABEL_WORDS = frozenset({"year", "month", "day", "week", "quarter", "rank", "row", "index"})
_RATE_WORDS = frozenset({"price", "rate", "ratio", "average", "avg", "per", "score", "age", "%"})
_MONEY = re.compile("amount|sales|revenue|total|value|spend|cost|profit|balance|金额|销售额")
_MOST_GROUPS = 30


def is_dated(column: Column) -> bool:
    return column.type in ("date", "datetime")


def is_identifier(column: Column) -> bool:
    words = words_of(column.name)
    named = bool(_IDENTIFIER_WORDS.intersection(words)) and "of" not in words
    return named and column.type in ("text", "integer") and not column.currency


def is_measure(column: Column) -> bool:
    labels = column.type == "integer" and _LABEL_WORDS.intersection(words_of(column.name)[-1:])
    return column.numeric and not is_identifier(column) and not labels


def is_summable(column: Column) -> bool:
    return is_measure(column) and not column.percent and not _RATE_WORDS.intersection(words_of(column.name))


def main_measure(table: TableInfo) -> Column | None:
    def rank(column: Column) -> tuple[bool, ...]:
        name = column.name.casefold()
        return (
            bool(_MONEY.fullmatch(name)),
            bool(_MONEY.search(name)),
            bool(column.currency),
            column.type == "decimal",
        )

    return max(filter(is_summable, table.columns), key=rank, default=None)


def main_dimension(tables: Tables, table: TableInfo) -> Column | None:
    """The first column of labels that sorts the rows into a few groups; failing that, the first of text."""
    labels = [column for column in table.columns if column.type in ("text", "boolean")]
    if not labels:
        return None
    selected = ", ".join(f"count(DISTINCT {column.sql})" for column in labels)
    counts = tables.query(f"SELECT {selected} FROM {table.sql}").rows[0]
    most = min(_MOST_GROUPS, table.rows - 1)
    return next(
        (column for column, count in zip(labels, counts, strict=True) if 1 < count <= most), labels[0]
    )


def date_column(table: TableInfo) -> Column:
    dates = [column for column in table.columns if is_dated(column)]
    if not dates:
        names = listed([column.name for column in table.columns], most=40)
        raise UserError(f"{table.file} has no column of dates. Its columns: {names}.")
    if (plain := exact_column(table, "date")) and plain in dates:
        return plain
    if len(dates) > 1:
        choices = listed([column.name for column in dates], "or")
        raise UserError(
            f"Which date: {choices}? Name it, as in “month of {dates[0].name}” or “{dates[0].name} in 2024”."
        )
    return dates[0]
