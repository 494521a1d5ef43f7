"""The rows that meet a condition."""

from collections.abc import Sequence
from typing import Any

from core.sheets import ROW, Column, TableInfo
from core.sheets.language import counted, format_amount, format_cell
from core.sheets.language.words import names_an_identifier
from core.sheets.operations._examples import filter_examples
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
    visible,
)
from core.sheets.operations._totals import columns_of, fields_of, quoted, totals, written_list
from core.sheets.operations.output._saving import QueryRows, Saved, distinct, save
from core.sheets.questions import Answer, Condition, condition_on
from core.sheets.writing import Field, Sheet

_ROWS_SHOWN = 8
_COLUMNS_SHOWN = 3


def filter_rows(task: Task) -> Outcome:
    """`task.text` is such as `Country = France and Sales > 1,000`."""
    tables, meaning = task.tables, task.meaning
    if not task.text.strip():
        return Outcome(
            f"Say which rows of {meaning.table.file} you want.",
            ["Compare with =, !=, >, <, between, in, contains or is blank, and join with and / or."],
            examples=filter_examples(meaning),
        )
    condition = condition_on(meaning, task.text, task.fiscal_start)
    table, hidden = visible(meaning.table, condition.columns)
    sql = (
        f"SELECT {ROW}, {written_list(table.columns)} FROM {meaning.rows} "
        f"WHERE {condition.sql} ORDER BY {ROW}"
    )
    found = tables.query(sql, max_rows=DATA_ROWS)
    named = [
        f for f in meaning.figures if f.column in condition.columns and f.adds_up and f.kind != "quantity"
    ]
    total = totals(meaning, condition.sql, named[:1]) if found.rows else None
    names = [distinct([*(column.name for column in table.columns), "Source row"])[-1], *found.columns[1:]]
    headline = f"{found.row_count:,} of {counted(table.rows, 'row')} match {condition.description}."
    used, saved = [*condition.columns, *columns_of(total)], Saved()
    if total and quoted(total):
        headline += f" {quoted(total)}{_share(total)}."
    if found.rows:
        fields = [Field(names[0], "integer", "0"), *fields_of(table.columns, total)]
        sheet = Sheet("Rows", fields, QueryRows(tables, sql), found.row_count)
        source = f"{source_of(table)}, where {condition.description}"
        saved = save(task.output, f"{stem_of(table)} - filtered", [sheet], source)
    return Outcome(
        headline,
        preview=_preview(table, _columns_shown(table, condition, total), found.rows, found.row_count),
        warnings=[*(total.cautions if total else ()), *hidden, *caveats(table, used)],
        notes=[*(total.notes if total else ()), *provenance(tables, table, used)],
        saved=saved,
        data={"understood": f"/filter {condition.text}", **table_data(names, found.rows, found.row_count)},
    )


def _share(inside: Answer) -> str:
    measure, *others = (asked.measure for asked in inside.question.figures)
    whole = None if others or measure.latest else totals(inside.meaning, figures=[measure])
    if not whole or whole.apart or not (total := whole.overall[""].values[0]):
        return ""
    share = float(inside.overall[""].values[0]) / float(total)
    return f" ({format_amount(share, percent=True)} of the total)" if 0 <= share <= 1 else ""


def _columns_shown(table: TableInfo, condition: Condition, total: Answer | None) -> list[Column]:
    """What tells the rows apart, what was asked about, and the figure."""
    figure = [column for column in dict.fromkeys(columns_of(total)) if column in table.columns][-2:]
    naming = next((column for column in table.columns if names_an_identifier(column.name)), table.columns[0])
    others = [c for c in dict.fromkeys([naming, *condition.columns, *table.columns]) if c not in figure]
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
