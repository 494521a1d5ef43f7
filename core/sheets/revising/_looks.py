"""Steps that change how the sheet looks."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date

from core.errors import UserError
from core.sheets import Column, TableInfo, column_index, literal
from core.sheets import editing as ed
from core.sheets.language import parse_number
from core.sheets.revising._bench import Bench
from core.sheets.revising._finding import (
    Rows,
    cells_of,
    columns_of,
    header_row,
    in_table,
    letters_of,
    place_of,
    records,
    rows_spanned,
    rows_where,
)
from core.sheets.revising._formulas import over_cells
from core.sheets.revising._step import Plan, Step

HEADER, TOTALS, FIRST_RECORD, LAST_RECORD = "header", "totals", "first", "last"
_RANGE_ALONE = "Give either a range, or columns and a condition."


def format_cells(bench: Bench, step: Step) -> Plan:
    sheet, cells = place_of(bench, step)
    if cells and (step.columns or step.where or step.sql):
        raise UserError(_RANGE_ALONE)
    look = ed.FormatCells(
        sheet,
        cells,
        step.number_format,
        step.highlight,
        step.bold,
        step.italic,
        step.colour,
        step.align,
        step.wrap,
    )
    if cells.casefold() in (HEADER, TOTALS, FIRST_RECORD, LAST_RECORD):
        table = in_table(bench, step, bool)[0]
        rows = _named_rows(bench, table, cells.casefold())
        return Plan([replace(look, range=_across(table, rows[0], rows[-1]), rows=rows)])
    if cells:
        return Plan([look])
    if not (step.columns or step.where or step.sql):
        raise UserError("Say which cells: a range, columns, or a condition.")
    table, columns = columns_of(bench, step, step.columns)
    chosen = rows_where(bench, step, table if columns else None) if step.where or step.sql else None
    table = chosen.table if chosen else table
    first, last = rows_spanned(table.data_range)
    if not chosen:  # A column's look goes on through its totals.
        last = max([last, *(row.row for row in table.tree if row.kind in ("total", "result"))])
    areas = [f"{c.letter}{first}:{c.letter}{last}" for c in columns] or [table.data_range]
    return Plan([replace(look, range=area, rows=chosen.numbers if chosen else ()) for area in areas])


def _named_rows(bench: Bench, table: TableInfo, which: str) -> list[int]:
    first, last = rows_spanned(table.data_range)
    rows = {FIRST_RECORD: [first], LAST_RECORD: [last]}.get(which)
    if which == HEADER and (bottom := header_row(bench, table)):
        rows = list(range(rows_spanned(table.range)[0], bottom + 1))
    if which == TOTALS:
        rows = [row.row for row in table.tree if row.kind in ("total", "result")]
    if not rows:
        raise UserError(f"I found no {which} row in {table.range}. Give the row's number.")
    return rows


def _across(table: TableInfo, first: int, last: int) -> str:
    return f"{table.columns[0].letter}{first}:{table.columns[-1].letter}{last}"


def conditional_format(bench: Bench, step: Step) -> Plan:
    sheet, cells = place_of(bench, step)
    rule = ed.AddRule(sheet, cells, step.how, step.highlight, step.colour, bool(step.bold))
    if cells and (step.columns or step.where):
        raise UserError(_RANGE_ALONE)
    if cells:
        return Plan([rule])
    table, columns = columns_of(bench, step, step.columns)
    if not step.where:
        if step.how.lstrip().startswith("="):
            formula = over_cells(step.how, table, bench.outline.names).formula
            rule = replace(rule, rule=re.sub(r'("[^"]*")|(?<![$\w!])([A-Z]{1,3}\d+)\b', _fix_column, formula))
        elif not columns:
            raise UserError("Say which column the format is for.")
        return Plan(
            [replace(rule, range=a) for a in [cells_of(table, c) for c in columns] or [table.data_range]]
        )
    chosen = rows_where(bench, step, table if columns else None, may_be_none=True)
    areas = [cells_of(chosen.table, column) for column in columns] or [chosen.table.data_range]
    look = ", ".join(
        filter(None, (step.highlight, step.colour and f"{step.colour} text", "bold" * bool(step.bold)))
    )
    what = ", ".join(column.name for column in columns) or "rows"
    summary = (
        f"Marked {what} {look or 'yellow'} where {chosen.description}: {len(chosen.numbers):,} of "
        f"{chosen.table.rows:,}"
    )
    if live := _live_rule(bench, chosen):
        details = ["The marks are a conditional format, so they follow the values as they change."]
        return Plan([replace(rule, range=area, rule=live) for area in areas], summary, details=details)
    if not chosen.numbers:
        raise UserError(f"No row has {chosen.description}, so nothing was changed.")
    highlight = step.highlight or ("" if step.colour or step.bold else "yellow")
    fixed = ed.FormatCells(sheet, "", "", highlight, step.bold, colour=step.colour, rows=chosen.numbers)
    details = ["The marks are fixed, and will not follow later changes to the values."]
    return Plan([replace(fixed, range=area) for area in areas], summary, details=details)


def _fix_column(found: re.Match[str]) -> str:
    return found[1] or f"${found[2]}"


def _live_rule(bench: Bench, chosen: Rows) -> str:
    """A formula that picks the very rows that the condition does, if one of the plain ones is such."""
    table, first = chosen.table, rows_spanned(chosen.table.data_range)
    if len(set(chosen.columns)) != 1 or first[1] - first[0] + 1 != table.rows:
        return ""
    column, cell = chosen.columns[0], f"${chosen.columns[0].letter}{first[0]}"
    changes = f'SELECT count(*) FROM {bench.tables.changes(table)} WHERE "column" = {literal(column.name)}'
    if bench.tables.query(changes).rows[0][0] or any(note.column == column.name for note in table.notes):
        return ""  # Excel would see the cells as they are written, and not as they were read.
    for formula, sql in _plain_rules(column, cell, chosen.description):
        with suppress(UserError):
            if records(bench, table, sql) == chosen.numbers:
                return formula
    return ""


def _plain_rules(column: Column, cell: str, description: str) -> list[tuple[str, str]]:
    """What the description of a condition says, for Excel and in SQL."""
    said = description.removeprefix(column.name).strip()
    if said in ("is blank", "is not blank"):
        return [
            (f'={cell}{"<>" if "not" in said else "="}""', f"{column.sql} IS {'NOT ' * ('not' in said)}NULL")
        ]
    found = re.fullmatch(r"(=|is not|is|≠|!=|<>|[<>]=?|≥|≤|contains) (.+)", said)
    if not found:
        return []
    sign = {"is": "=", "is not": "<>", "≠": "<>", "!=": "<>", "≥": ">=", "≤": "<="}.get(found[1], found[1])
    value = found[2].strip('“”"')
    if column.type == "text":
        text, folded = '"' + value.replace('"', '""') + '"', f"lower(coalesce({column.sql}, ''))"
        if sign == "contains":
            return [
                (
                    f"=ISNUMBER(FIND(LOWER({text}),LOWER({cell})))",
                    f"contains({folded}, lower({literal(value)}))",
                )
            ]
        return (
            [(f"={cell}{sign}{text}", f"{folded} {sign} lower({literal(value)})")]
            if sign in ("=", "<>")
            else []
        )
    if column.numeric and (number := parse_number(value)) is not None:
        return [(f"=AND(ISNUMBER({cell}),{cell}{sign}{number:f})", f"{column.sql} {sign} {number:f}")]
    with suppress(ValueError):
        day = date.fromisoformat(value)
        limit = f"DATE({day.year},{day.month},{day.day})"
        return [(f"=AND(ISNUMBER({cell}),{cell}{sign}{limit})", f"{column.sql} {sign} DATE '{day}'")]
    return []


def set_widths(bench: Bench, step: Step) -> Plan:
    sheet, cells = place_of(bench, step)
    areas = [f"{letter}:{letter}" for letter in letters_of(bench, step, step.columns)] or [cells]
    return Plan([ed.SetWidths(sheet, area, step.count or 0) for area in areas])


def freeze(bench: Bench, step: Step) -> Plan:
    """`count` rows, or those down to the header if neither they nor a column is given."""
    rows = step.count
    if rows is None:
        rows = (
            0
            if step.columns and step.range != HEADER
            else header_row(bench, in_table(bench, step, bool)[0]) or 1
        )
    columns = max((column_index(letter) + 1 for letter in letters_of(bench, step, step.columns)), default=0)
    return Plan([ed.FreezePanes(bench.sheet(step.sheet), rows, columns)])
