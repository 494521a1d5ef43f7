"""A query that someone typed."""

import re
from collections.abc import Callable, Iterable, Sequence

from core.errors import UserError
from core.sheets import Column, Result, TableInfo, Tables, literal
from core.sheets.cautions import cautions_of
from core.sheets.language import counted, format_cell, listed
from core.sheets.meaning import meaning_of
from core.sheets.operations._task import (
    DATA_ROWS,
    Outcome,
    Preview,
    Task,
    assumptions,
    caveats,
    source_of,
    stem_of,
    table_data,
)
from core.sheets.operations._totals import is_plain_sum
from core.sheets.operations.output._saving import QueryRows, Saved, distinct, save
from core.sheets.writing import Field, Sheet

_ROWS_SHOWN = 10
_COLUMNS_SHOWN = 4
_MOST_FIELDS_SHOWN = 20
_MOST_TABLES_LISTED = 12
_FENCE = re.compile(r"```(?:sql\b)?(.*)```|`([^`]*)`", re.DOTALL | re.IGNORECASE)
_QUOTED = re.compile(
    r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|[‘’](.*?)[‘’](?!\w)|[“”„](.*?)[“”]|`(.*?)`|\xa0""", re.DOTALL
)
_STRING = re.compile(r"'(?:[^']|'')*'")
_QUOTED_OPERAND = re.compile(r'(?:[=<>]|\blike)\s*"([^"]+)"', re.IGNORECASE)
_SAME_UNIT = re.compile(r'(?:sum|avg|min|max|median)\("?(.*?)"?\)')
_EVERY_COLUMN = re.compile(r"(?:select|,|\.)\s*\*|^\s*(?:from|summarize)\b|\bcolumns\s*\(", re.IGNORECASE)


def run_query(task: Task) -> Outcome:
    """`task.text` is one read-only SQL query. With none, the outcome lists the tables and their columns."""
    tables, sql = task.tables, _as_meant(task.text)
    if not sql:
        return _catalogue(tables)
    result = _run(tables, sql)
    used = [
        table
        for table in tables
        if _mentions(sql, table.name) or (table == tables.main and _mentions(sql, "data"))
    ]
    columns = [_like(name, kind, used) for name, kind in zip(result.columns, result.types, strict=True)]
    single = result.row_count == 1 and len(columns) == 1
    sources = "; ".join(map(source_of, used))
    noted = {note.kind for table in used for note in table.notes}
    found = cautions_of(tables, sql, result)
    cautions = [each.text for each in found if not (each.only_if_compared or each.repeats_note in noted)]
    saved = Saved()
    if result.rows and not single:
        rows = result.rows if result.row_count == len(result.rows) else QueryRows(tables, sql)
        fields = [
            Field(name, kind, Field.of(column).number_format if column else "")
            for name, kind, column in zip(
                distinct(map(_heading, result.columns)), result.types, columns, strict=True
            )
        ]
        sheet = Sheet("Result", fields, rows, result.row_count)
        saved = save(
            task.output,
            f"{stem_of(used[0])} - query" if used else "query",
            [sheet],
            f"{sources}\n{sql}".strip(),
        )
    return Outcome(
        f"{_heading(result.columns[0])}: {format_cell(result.rows[0][0], columns[0]) or 'no value'}"
        if single
        else _count(result),
        preview=None if single or not result.rows else _preview(result, columns),
        warnings=[*cautions, *_by_table(used, lambda table: caveats(table, _columns_read(table, sql)))],
        notes=_by_table(used, lambda table: assumptions(table, _columns_read(table, sql)))
        + [f"From {sources}."] * bool(used),
        saved=saved,
        data=table_data(result.columns, result.rows, result.row_count) | {"cautions": cautions},
    )


def _as_meant(text: str) -> str:
    """Without a code fence, and with straight quotes for the curly ones that phones type."""
    if fenced := _FENCE.fullmatch(text.strip()):
        text = fenced[1] or fenced[2] or ""

    def straighten(match: re.Match[str]) -> str:
        if match[1] is not None:
            return "'" + match[1].replace("'", "''") + "'"
        if (name := match[2] or match[3]) is not None:
            return f'"{name}"'
        return match[0].replace("\xa0", " ") if len(match[0]) == 1 else match[0]

    return _QUOTED.sub(straighten, text).strip()


def _run(tables: Tables, sql: str) -> Result:
    try:
        return tables.query(sql, max_rows=DATA_ROWS)
    except UserError as error:
        names = {
            column.name for table in tables for column in table.columns if not column.name.isidentifier()
        }
        bare = re.sub(r'"[^"]*"', "", sql)
        if unquoted := sorted(name for name in names if _mentions(bare, name)):
            raise UserError(
                f'{error}\nA name with spaces or symbols goes in double quotes: "{unquoted[0]}".'
            ) from error
        value = _QUOTED_OPERAND.search(sql)
        if value and f'"{value[1]}" not found' in str(error):
            raise UserError(f"{error}\nText goes in single quotes: {literal(value[1])}.") from error
        raise


def _mentions(sql: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", _STRING.sub("''", sql), re.IGNORECASE))


def _like(heading: str, kind: str, used: Sequence[TableInfo]) -> Column | None:
    """The source column whose format suits a result's: `Sales` for both `Sales` and `sum(Sales)`."""
    aggregate = _SAME_UNIT.fullmatch(heading)
    name = (aggregate[1] if aggregate else heading).casefold()
    found = (column for table in used for column in table.columns if column.name.casefold() == name)
    return next((c for c in found if c.type == kind or (c.numeric and kind == "decimal")), None)


def _heading(name: str) -> str:
    return name.replace("count_star()", "count(*)")


def _count(result: Result) -> str:
    if not result.row_count:
        return "The query found no rows."
    return f"{counted(result.row_count, 'row')}, {counted(len(result.columns), 'column')}."


def _preview(result: Result, columns: Sequence[Column | None]) -> Preview:
    if result.row_count == 1 and len(columns) > _COLUMNS_SHOWN:
        pairs = zip(result.columns, map(format_cell, result.rows[0], columns), strict=True)
        return Preview(["Column", "Value"], list(pairs)[:_MOST_FIELDS_SHOWN])
    rows = [list(map(format_cell, row[:_COLUMNS_SHOWN], columns)) for row in result.rows[:_ROWS_SHOWN]]
    return Preview(list(map(_heading, result.columns[:_COLUMNS_SHOWN])), rows, result.row_count - len(rows))


def _by_table(used: Sequence[TableInfo], messages: Callable[[TableInfo], Iterable[str]]) -> list[str]:
    return [
        f"{table.name}: {text}" if len(used) > 1 else text
        for table in used
        for text in dict.fromkeys(messages(table))
    ]


def _columns_read(table: TableInfo, sql: str) -> list[Column]:
    return [c for c in table.columns if _EVERY_COLUMN.search(sql) or _mentions(sql, c.name)]


def _catalogue(tables: Tables) -> Outcome:
    main, every = tables.main, list(tables)
    others = [
        f"{table.name} ({source_of(table)}, {counted(table.rows, 'row')}): "
        f"{listed([c.sql for c in table.columns])}"
        for table in every[1:_MOST_TABLES_LISTED]
    ]
    if rest := every[_MOST_TABLES_LISTED:]:
        others.append(f"Also: {listed([table.name for table in rest], most=50)}")
    meaning = meaning_of(tables)
    measure = next((m.column for m in meaning.usual if is_plain_sum(m) and not m.apart), None)
    dimension = next(iter(meaning.labels), None)
    examples = ["/sql SELECT * FROM data LIMIT 5"]
    if dimension:
        figure = f"sum({measure.sql})" if measure else "count(*)"
        examples.append(f"/sql SELECT {dimension.sql}, {figure} FROM data GROUP BY 1 ORDER BY 2 DESC")
    listing = [(table.name, column.name, column.type) for table in every for column in table.columns]
    alias = "" if main.name == "data" else f" (also called {main.name})"
    return Outcome(
        f"The table data{alias} is {source_of(main)}: {counted(main.rows, 'row')}.",
        preview=Preview(["Column", "Type"], [[column.sql, column.type] for column in main.columns]),
        notes=others,
        examples=examples,
        data=table_data(["table", "column", "type"], listing, len(listing)),
    )
