"""A file's tables in another format."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from core.errors import UserError
from core.sheets import ROW, Column, TableInfo, Tables
from core.sheets.language import counted, listed
from core.sheets.operations._currencies import with_units
from core.sheets.operations._output import FORMATS, QueryRows, save
from core.sheets.operations._task import Outcome, Preview, Task, assumptions, caveats, source_of, stem_of
from core.sheets.operations._totals import Amount, Tally, column_list, fields_of
from core.sheets.operations._words import Phrase
from core.sheets.writing import Sheet

_FILLERS = frozenset({"to", "into", "as", "a", "an", "file", "format", "this", "it", "please"})
_MOST_TABLES_SHOWN = 10


def convert(task: Task, *, one_sheet: bool = False) -> Outcome:
    """`task.text` names the format. With none, a workbook becomes CSV and anything else a workbook."""
    tables, main = task.tables, task.tables.main
    output = replace(task.output, format=_format(task, main))
    found = [
        with_units(tables, table) for table in tables.of_file(0) if not one_sheet or table.sheet == main.sheet
    ]
    tallies = [_every_row(tables, table) for table in found]
    sheets = [
        Sheet(table.sheet or table.title or "Data", fields_of(table.columns), tally, table.rows)
        for table, tally in zip(found, tallies, strict=True)
    ]
    sources = "; ".join(map(source_of, found))
    same_format = PurePath(main.file).suffix.casefold() == f".{output.format}"
    saved = save(output, stem_of(main) + " - converted" * same_format, sheets, sources)
    rows = sum(tally.count for tally in tallies)
    several = len(found) > 1
    listing = [
        [sheet.name, f"{tally.count:,}", str(len(sheet.fields))]
        for sheet, tally in zip(sheets, tallies, strict=True)
    ]
    shape = f"in {len(found)} tables" if several else f"and {counted(len(found[0].columns), 'column')}"
    amount = tallies[0].amount
    ties = (
        [amount.tie("the rows written", tallies[0].sums, amount.in_source(tables, found[0]))]
        if amount
        else []
    )
    return Outcome(
        f"Converted {main.file} to {output.format}: {counted(rows, 'row')} {shape}.",
        preview=Preview(["Table", "Rows", "Columns"], listing[:_MOST_TABLES_SHOWN]) if several else None,
        warnings=[*_file_warnings(tables, found), *_by_sheet(found, caveats)],
        notes=[
            *ties,
            *_by_sheet(found, assumptions),
            f"From {sources}. It holds the values, without formulas or layout.",
        ],
        saved=saved,
        data={"format": output.format, "tables": len(found), "row_count": rows},
    )


def _file_warnings(tables: Tables, found: Sequence[TableInfo]) -> Iterator[str]:
    for note in tables.notes(found[0].file):
        if note.kind == "hidden_sheets" and len({table.sheet for table in found}) > 1:
            yield f"{note.message} Otherwise their tables are converted too, and are no longer hidden."
        elif note.severity == "warning":
            yield note.message


def _by_sheet(
    found: Sequence[TableInfo], messages: Callable[[TableInfo, Sequence[Column]], list[str]]
) -> list[str]:
    return [
        f"{table.sheet or table.range}: {text}" if len(found) > 1 else text
        for table in found[:_MOST_TABLES_SHOWN]
        for text in messages(table, table.columns)
    ]


def _every_row(tables: Tables, table: TableInfo) -> Tally:
    sql = f"SELECT {column_list(table.columns)} FROM {table.source} ORDER BY {ROW}"
    return Tally(QueryRows(tables, sql), table.columns, Amount.of(tables, table))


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
