"""The rows that meet a condition, in an order."""

from collections.abc import Sequence
from typing import Any

from core.sheets import ROW, Column, literal
from core.sheets.language import counted, format_amount, format_cell, short
from core.sheets.language.words import names_an_identifier
from core.sheets.meaning import Meaning
from core.sheets.operations._task import DATA_ROWS, Outcome, Preview, caveats, provenance, table_data, visible
from core.sheets.operations._totals import columns_of, fields_of, quoted, totals, written_list
from core.sheets.operations.output._saving import QueryRows, distinct
from core.sheets.operations.pivoting._plot import Plot
from core.sheets.questions import SOURCE_ROW, Answer, Question, Stacked, Subject, Worked, is_dated
from core.sheets.writing import Field, Sheet

_ROWS_SHOWN = 8
_MOST_TOP_SHOWN = 25
_COLUMNS_SHOWN = 3
_MOST_COLUMNS_SHOWN = 5


def listed_rows(subject: Subject, question: Question) -> Plot:
    meaning = subject.meaning_for((), question.columns_used)
    condition, asked = question.condition, list(dict.fromkeys(question.columns_used))
    table, hidden = visible(meaning.table, asked)
    worked: list[Column] = [
        c for c in asked if isinstance(c, Worked) and not (c.timeline or c.name == SOURCE_ROW)
    ]
    owed = [f for f in subject.debt_figures.values() if f.adds_up] if meaning is not subject.meaning else []
    worked += map(subject.column_of, owed)
    naming = _naming(meaning, table.columns)
    columns = list(
        dict.fromkeys([*naming[:1], *question.columns] if question.columns else [*table.columns, *worked])
    )
    sql = _sql(meaning, question, columns)
    found = meaning.tables.query(sql, max_rows=DATA_ROWS)
    named = [f for f in meaning.figures if f.column in asked and f.adds_up and f.kind != "quantity"]
    whole = found.rows and condition and not question.top
    total = totals(meaning, condition.sql, owed or named[:1]) if whole and condition else None
    names = [distinct([*(column.name for column in columns), SOURCE_ROW])[-1], *(c.name for c in columns)]
    used = [*asked, *columns_of(total)]
    shown = _columns_shown(columns, naming, [*question.columns, *asked, *worked], total)
    fields = [Field(names[0], "integer", "0"), *fields_of(columns, total)]
    sheets = [Sheet("Rows", fields, QueryRows(meaning.tables, sql), found.row_count)] if found.rows else []
    most = min(question.top, _MOST_TOP_SHOWN) or _ROWS_SHOWN
    outcome = Outcome(
        _headline(question, found.row_count, table.rows, total),
        _ties(meaning, question, columns, found.rows),
        preview=_preview(columns, shown, found.rows[:most], found.row_count),
        warnings=[
            *(total.cautions if total else ()),
            *hidden * (not question.columns),
            *caveats(table, used),
        ],
        notes=[*(total.notes if total else ()), *provenance(meaning.tables, meaning.table, used)],
        data=table_data(names, found.rows, found.row_count),
    )
    return Plot("sorted" if question.sorts else "filtered", None, sheets, outcome)


def _sql(meaning: Meaning, question: Question, columns: Sequence[Column]) -> str:
    tests = [question.condition.sql] if question.condition else []
    tests += [f"{sort.column.sql} IS NOT NULL" for sort in question.sorts[:1] if question.top]
    keys = [
        f"{f'lower({sort.column.sql})' if sort.column.type == 'text' else sort.column.sql} "
        f"{'DESC' if sort.descending else 'ASC'} NULLS LAST"
        for sort in question.sorts
    ]
    keys += [meaning.timeline.sql] if isinstance(meaning.table, Stacked) and meaning.timeline else []
    return (
        f"SELECT {ROW}, {written_list(columns)} FROM {meaning.rows} WHERE {' AND '.join(tests) or 'TRUE'} "
        f"ORDER BY {', '.join([*keys, ROW])}{f' LIMIT {question.top}' if question.top else ''}"
    )


def _headline(question: Question, count: int, of: int, total: Answer | None) -> str:
    if question.sorts or question.top or not question.condition:
        headline = question.title() + ("." if count == question.top else f": {counted(count, 'row')}.")
    else:
        headline = f"{count:,} of {counted(of, 'row')} match {question.condition.description}."
    return f"{headline} {quoted(total)}{_share(total)}." if total and quoted(total) else headline


def _ties(
    meaning: Meaning, question: Question, columns: Sequence[Column], rows: Sequence[Sequence[Any]]
) -> list[str]:
    """Rows that are cut off, though they are level with the last."""
    key = question.sorts[0].column if len(question.sorts) == 1 else None
    if not (key and key in columns and key.numeric and rows and len(rows) == question.top):
        return []
    last = rows[-1][columns.index(key) + 1]
    where = f"{key.sql} = {literal(last)} AND {question.condition.sql if question.condition else 'TRUE'}"
    [(level,)] = meaning.tables.query(f"SELECT count(*) FROM {meaning.rows} WHERE {where}").rows
    more = level - sum(row[columns.index(key) + 1] == last for row in rows)
    return (
        [f"{format_cell(last, key)} is also the {key.name} of {counted(more, 'more row')}."]
        if more > 0
        else []
    )


def _share(inside: Answer) -> str:
    measure, *others = (asked.measure for asked in inside.question.figures)
    whole = None if others or measure.latest else totals(inside.meaning, figures=[measure])
    if not whole or whole.apart or not (total := whole.overall[""].values[0]):
        return ""
    share = float(inside.overall[""].values[0]) / float(total)
    return f" ({format_amount(share, percent=True)} of the total)" if 0 <= share <= 1 else ""


def _naming(meaning: Meaning, columns: Sequence[Column]) -> list[Column]:
    """What tells the rows apart: a name where each has its own, or else a number and then a name."""
    own = [meaning.naming] if meaning.naming in columns and meaning.naming else []
    if own and meaning.of(own[0]).distinct >= 0.5 * meaning.table.rows:
        return own
    return [*[column for column in columns if names_an_identifier(column.name)][:1], *own] or [columns[0]]


def _columns_shown(
    columns: Sequence[Column], naming: Sequence[Column], asked: Sequence[Column], total: Answer | None
) -> list[Column]:
    """What names the row, what was asked about, and the figure."""
    figures = [column for column in dict.fromkeys(columns_of(total)) if column in columns][-2:]
    wanted = [c for c in dict.fromkeys([*naming, *asked, *figures]) if c in columns]
    spare = [column for column in columns if column not in wanted]
    kept = [*wanted, *sorted(spare, key=lambda column: not is_dated(column))][
        : max(_COLUMNS_SHOWN, len(wanted))
    ]
    kept = kept if len(kept) <= _MOST_COLUMNS_SHOWN else [kept[0], *kept[len(naming) :]][:_MOST_COLUMNS_SHOWN]
    return sorted(kept, key=lambda column: column.numeric and column not in naming)


def _preview(
    columns: Sequence[Column], shown: Sequence[Column], rows: Sequence[Sequence[Any]], count: int
) -> Preview | None:
    cells = [
        [str(row[0]), *(short(format_cell(row[columns.index(c) + 1], c), 60) for c in shown)] for row in rows
    ]
    return Preview(["Row", *(column.name for column in shown)], cells, count - len(cells)) if rows else None
