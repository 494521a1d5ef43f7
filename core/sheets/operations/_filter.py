"""The rows that meet a condition."""

from collections.abc import Sequence
from typing import Any

from core.sheets import ROW, Column, TableInfo
from core.sheets.language import counted, format_amount, format_cell
from core.sheets.operations._comparisons import Condition
from core.sheets.operations._conditions import parse_condition
from core.sheets.operations._currencies import with_units
from core.sheets.operations._examples import filter_examples
from core.sheets.operations._output import QueryRows, Saved, distinct, save
from core.sheets.operations._roles import is_count, is_identifier, summable_columns
from core.sheets.operations._task import (
    DATA_ROWS,
    Outcome,
    Preview,
    Task,
    caveats,
    provenance,
    source_of,
    stem_of,
    table_data,
)
from core.sheets.operations._totals import Amount, Sums, column_list, combined, fields_of
from core.sheets.writing import Field, Sheet

_ROWS_SHOWN = 8
_COLUMNS_SHOWN = 3


def filter_rows(task: Task) -> Outcome:
    """`task.text` is such as `Country = France and Sales > 1,000`."""
    tables = task.tables
    table = with_units(tables, tables.main)
    if not task.text.strip():
        return Outcome(
            f"Say which rows of {table.file} you want.",
            ["Compare with =, !=, >, <, between, in, contains or is blank, and join with and / or."],
            examples=filter_examples(tables, table),
        )
    condition = parse_condition(tables, table, task.text, task.fiscal_start)
    sql = (
        f"SELECT {ROW}, {column_list(table.columns)} FROM {table.source} WHERE {condition.sql} ORDER BY {ROW}"
    )
    found = tables.query(sql, max_rows=DATA_ROWS)
    named = (c for c in summable_columns(tables, table) if c in condition.columns and not is_count(c))
    amount = Amount.of(tables, table, next(named, None))
    inside = amount.in_source(tables, table, condition.sql) if amount else {}
    names = [distinct([*(column.name for column in table.columns), "Source row"])[-1], *found.columns[1:]]
    headline = f"{found.row_count:,} of {counted(table.rows, 'row')} match {condition.description}."
    used = [*condition.columns, *([amount.column] if amount else [])]
    notes, saved = provenance(tables, table, used), Saved()
    if found.rows and amount:
        whole = amount.in_source(tables, table)
        outside = amount.in_source(tables, table, condition.negated().sql)
        headline += f" {amount.column.name}: {amount.shown(inside)}{_share(inside, whole)}."
        notes.insert(
            0,
            amount.tie(f"these rows and the other {amount.shown(outside)}", combined(inside, outside), whole),
        )
    if found.rows:
        fields = [Field(names[0], "integer", "0"), *fields_of(table.columns, amount, inside)]
        sheet = Sheet("Rows", fields, QueryRows(tables, sql), found.row_count)
        saved = save(
            task.output,
            f"{stem_of(table)} - filtered",
            [sheet],
            f"{source_of(table)}, where {condition.description}",
        )
    return Outcome(
        headline,
        preview=_preview(table, _columns_shown(table, condition, amount), found.rows, found.row_count),
        warnings=caveats(table, used),
        notes=notes,
        saved=saved,
        data=table_data(names, found.rows, found.row_count),
    )


def _share(inside: Sums, whole: Sums) -> str:
    if len(whole) != 1 or not inside or not (total := next(iter(whole.values()))):
        return ""
    return f" ({format_amount(float(next(iter(inside.values()))) / float(total), percent=True)} of the total)"


def _columns_shown(table: TableInfo, condition: Condition, amount: Amount | None) -> list[Column]:
    """What tells the rows apart, what was asked about, and the figure."""
    figure = [column for column in (amount.currency, amount.column) if column] if amount else []
    naming = next(filter(is_identifier, table.columns), table.columns[0])
    others = [
        column
        for column in dict.fromkeys([naming, *condition.columns, *table.columns])
        if column not in figure
    ]
    return others[: _COLUMNS_SHOWN - len(figure)] + figure


def _preview(
    table: TableInfo, columns: Sequence[Column], rows: Sequence[Sequence[Any]], count: int
) -> Preview | None:
    if not rows:
        return None
    cells = [
        [str(row[0]), *(format_cell(row[table.columns.index(column) + 1], column) for column in columns)]
        for row in rows[:_ROWS_SHOWN]
    ]
    return Preview(["Row", *(column.name for column in columns)], cells, count - len(cells))
