"""A file's tables in another format."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePath

from core.errors import UserError
from core.sheets import ROW, Column, TableInfo, Tables
from core.sheets.language import counted, listed
from core.sheets.meaning import with_units
from core.sheets.operations._task import (
    Outcome,
    Preview,
    Task,
    assumptions,
    caveats,
    source_of,
    stem_of,
    visible,
)
from core.sheets.operations._totals import fields_of, totals, written_list
from core.sheets.operations.output._saving import FORMATS, QueryRows, save
from core.sheets.questions import Phrase
from core.sheets.writing import Sheet

_FILLERS = frozenset({"to", "into", "as", "a", "an", "file", "format", "this", "it", "please"})
_MOST_TABLES_SHOWN = 10


def convert(task: Task, *, one_sheet: bool = False) -> Outcome:
    """`task.text` names the format. With none, a workbook becomes CSV and anything else a workbook."""
    tables, main = task.tables, task.tables.main
    output = replace(task.output, format=_format(task, main))
    chosen = [table for table in tables.of_file(0) if not one_sheet or table.sheet == main.sheet]
    hidden = [table for table in chosen if table.hidden and table.sheet != main.sheet]
    shown = [visible(with_units(tables, table)) for table in chosen if table not in hidden]
    found = [table for table, _ in shown]
    sheets = [
        Sheet(
            table.sheet or table.title or "Data",
            fields_of(table.columns),
            _every_row(tables, table),
            table.rows,
        )
        for table in found
    ]
    sources = "; ".join(map(source_of, found))
    same_format = PurePath(main.file).suffix.casefold() == f".{output.format}"
    saved = save(output, stem_of(main) + " - converted" * same_format, sheets, sources)
    rows, several = sum(table.rows for table in found), len(found) > 1
    listing = [[sheet.name, f"{sheet.row_count:,}", str(len(sheet.fields))] for sheet in sheets]
    shape = f"in {len(found)} tables" if several else f"and {counted(len(found[0].columns), 'column')}"
    warnings = [warning for _, warnings in shown for warning in warnings]
    if names := listed(list(dict.fromkeys(table.sheet or "" for table in hidden))):
        warnings.append(f"Left out, as hidden sheets: {names}. To include them, add hidden=keep.")
    warnings += [note.message for note in tables.notes(main.file) if note.severity == "warning"]
    total = totals(task.meaning) if task.meaning.printed else None
    return Outcome(
        f"Converted {main.file} to {output.format}: {counted(rows, 'row')} {shape}.",
        preview=Preview(["Table", "Rows", "Columns"], listing[:_MOST_TABLES_SHOWN]) if several else None,
        warnings=[*warnings, *_by_sheet(found, caveats)],
        notes=[
            *([total.tie] if total and total.tie else []),
            *_by_sheet(found, assumptions),
            f"From {sources}. It holds the values, without formulas or layout.",
        ],
        saved=saved,
        data={"format": output.format, "tables": len(found), "row_count": rows},
    )


def _by_sheet(
    found: Sequence[TableInfo], messages: Callable[[TableInfo, Sequence[Column]], list[str]]
) -> list[str]:
    return [
        f"{table.sheet or table.range}: {text}" if len(found) > 1 else text
        for table in found[:_MOST_TABLES_SHOWN]
        for text in messages(table, table.columns)
    ]


def _every_row(tables: Tables, table: TableInfo) -> QueryRows:
    return QueryRows(tables, f"SELECT {written_list(table.columns)} FROM {table.source} ORDER BY {ROW}")


def _format(task: Task, table: TableInfo) -> str:
    asked = Phrase.of(task.text).strip(_FILLERS).text.casefold().strip(".-—– ")
    if not asked:
        is_workbook = PurePath(table.file).suffix.casefold() in (".xlsx", ".xlsm")
        return "csv" if is_workbook and task.output.format == "xlsx" else task.output.format
    if asked not in FORMATS:
        raise UserError(
            f"I can't convert to “{asked}”. Choose {listed(list(dict.fromkeys(FORMATS.values())), 'or')}."
        )
    return asked
