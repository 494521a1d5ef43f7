"""Steps that set, add, change and replace values."""

import re
from dataclasses import replace
from datetime import date
from typing import Any

from core.errors import UserError
from core.sheets import ROW, Column, TableInfo, column_index, column_letter
from core.sheets import editing as ed
from core.sheets.language import counted, listed
from core.sheets.revising._bench import Bench
from core.sheets.revising._finding import (
    by_row,
    cells_of,
    columns_of,
    dividers,
    header_row,
    in_table,
    letters_of,
    place_of,
    queried,
    records,
    require_results,
    rows_spanned,
    rows_where,
)
from core.sheets.revising._formulas import Written, fitting_format, over_cells
from core.sheets.revising._rows import position_of
from core.sheets.revising._step import Plain, Plan, Step

_FORMULA_WITHOUT_SIGN = re.compile(r"(?:[A-Z][A-Z.]+\(.*\)|\(?\$?[A-Z]{1,3}\$?\d+ ?[-+*/&].+)")
_CONVERSIONS = {"number": ("DOUBLE", ("integer", "decimal")), "date": ("DATE", ("date", "datetime"))}
_MATCHES: dict[str, tuple[Any, bool]] = {
    "": ("word", False),
    "word": ("word", False),
    "part": ("part", False),
    "cell": ("cell", False),
    "case": ("word", True),
    "exact": ("cell", True),
}


def set_values(bench: Bench, step: Step) -> Plan:
    if step.columns:
        return _set_column(bench, step)
    sheet, cells = place_of(bench, step)
    if step.where or not cells:
        raise UserError("Say what to set: a range, or a column and perhaps a condition.")
    looks = [ed.FormatCells(sheet, cells, step.number_format, step.highlight)]
    value: Any = _typed(bench, step.value)
    if step.values:
        value = [[_typed(bench, each) for each in row] for row in step.values]
    elif step.sql:
        result = queried(bench, step.sql)
        rows = [result.columns] * (step.how == "with_header") + [*result.rows]
        value = [[f"'{each}" if isinstance(each, str) else each for each in row] for row in rows]
        if not value:
            raise UserError("The query gives no rows, so there is nothing to fill in.")
    return Plan([*looks * bool(step.number_format or step.highlight), ed.SetCells(sheet, cells, value)])


def _set_column(bench: Bench, step: Step) -> Plan:
    table, columns = columns_of(bench, step, step.columns)
    if len(columns) > 1 or step.values:
        raise UserError("Set one column at a time, to a value, a formula or a query.")
    column, sheet = columns[0], table.sheet or ""
    cells = cells_of(table, column)
    if step.sql:
        return Plan([ed.PutValues(sheet, column.letter, by_row(bench, table, step.sql, 2))])
    chosen = rows_where(bench, step, table) if step.where else None
    rows = chosen.numbers if chosen else records(bench, table)
    which = f"{counted(len(rows), 'row')}{f' where {chosen.description}' if chosen else ''}"
    edits: list[ed.Edit] = []
    if step.number_format or step.highlight:
        edits.append(ed.FormatCells(sheet, cells, step.number_format, step.highlight, rows=rows))
    if not _is_formula(step.value):
        edits.append(ed.PutValues(sheet, column.letter, dict.fromkeys(rows, _typed(bench, step.value))))
        cleared = step.value in (None, "")
        return Plan(
            edits,
            f"Cleared {column.name} in {which}"
            if cleared
            else f"Set {column.name} to {step.value} in {which}",
        )
    written = _written(bench, table, str(step.value))
    shown = str(step.value).strip().removeprefix("=").strip().replace(f"[{step.columns[0]}]", column.name)
    if column in written.columns or bench.outline.is_text:
        edits.append(ed.TransformCells(sheet, cells, written.formula, rows))
        return Plan(edits, f"Changed {column.name} to {shown} in {which}")
    edits.append(ed.SetCells(sheet, cells, written.formula, rows))
    return Plan(edits, f"Set {column.name} to the formula {shown} in {which}")


def add_column(bench: Bench, step: Step) -> Plan:
    sheet, cells = place_of(bench, step)
    value, code = step.value, step.number_format
    if isinstance(value, str) and _FORMULA_WITHOUT_SIGN.fullmatch(value):
        raise UserError(f"Start the formula {value} with =, or put it in double quotes if it is text.")
    content: Any = value if _is_formula(value) else _as_typed(bench, value)
    if cells:
        before = position_of(bench, step) if step.at else ""
        return Plan([ed.FillColumn(sheet, step.name, content, cells, code, before=before)])
    table, shown = _table_for(bench, step), f"= {value}" if value not in (None, "") else "with no values"
    if step.sql:
        values, (first, last) = by_row(bench, table, step.sql, 2), rows_spanned(table.data_range)
        content, shown = [values.get(row) for row in range(first, last + 1)], "from the query"
    elif _is_formula(value):
        written = _written(bench, table, content)
        shown = f"= {content.strip().removeprefix('=').strip()}"
        content, code = (
            written.formula,
            code or fitting_format(step.name, _with_date_formats(bench, table, written)),
        )
    before = position_of(bench, step) if step.at else _gap_after(bench, table)
    edit = ed.FillColumn(
        sheet,
        step.name,
        content,
        table.data_range,
        code,
        records(bench, table),
        before,
        header_row(bench, table),
    )
    where = f"{counted(table.rows, 'row')}{f' on {sheet}' if sheet else ''}"
    return Plan([edit], f"Added the column {step.name} {shown}, in {where}")


def _with_date_formats(bench: Bench, table: TableInfo, written: Written) -> Written:
    """The reader keeps no format for a date, so look at the cell."""
    columns = list(written.columns)
    for position, column in enumerate([] if bench.outline.is_text else columns):
        if column.type in ("date", "datetime"):
            first = f"{column.letter}{rows_spanned(table.data_range)[0]}"
            for cell in ed.read_range(bench.path, table.sheet, first):
                columns[position] = replace(
                    column, number_format=cell.number_format * isinstance(cell.value, date)
                )
    return written._replace(columns=columns)


def _table_for(bench: Bench, step: Step) -> TableInfo:
    """The table of the sheet whose columns the formula names most."""
    in_table(bench, step, bool)
    text = f"{step.value} {step.at}".casefold()
    tables = bench.tables_on(step.sheet)
    return max(tables, key=lambda table: sum(column.name.casefold() in text for column in table.columns))


def _gap_after(bench: Bench, table: TableInfo) -> str:
    """The column after the table, if filling it would join the table to the next."""
    after, (first, last) = column_index(table.columns[-1].letter) + 1, rows_spanned(table.range)
    for other in bench.tables_on(table.sheet or ""):
        top, bottom = rows_spanned(other.range)
        if column_index(other.columns[0].letter) == after + 1 and top <= last and first <= bottom:
            return column_letter(after)
    return ""


def _written(bench: Bench, table: TableInfo, formula: str) -> Written:
    written = over_cells(formula, table, bench.outline.names)
    if written.reads_whole_column and dividers(bench, table):
        raise UserError(
            "The table has subtotals among its rows, which a total of a column would count twice."
        )
    return written


def rename_column(bench: Bench, step: Step) -> Plan:
    table, columns = columns_of(bench, step, step.columns[:1])
    if not (row := header_row(bench, table)):
        raise UserError("The table has no header row. Insert one first.")
    if any(c.name.casefold() == step.name.casefold() and c != columns[0] for c in table.columns):
        raise UserError(f"There is already a column named {step.name}. Choose another header.")
    edit = ed.PutValues(table.sheet or "", columns[0].letter, {row: step.name})
    return Plan([edit], f"Renamed the column {columns[0].name} to {step.name}")


def transform(bench: Bench, step: Step) -> Plan:
    sheet, cells = place_of(bench, step)
    if cells and step.where:
        raise UserError("With a condition, name the columns to change and not a range.")
    if cells and step.how not in _CONVERSIONS:
        return Plan([ed.TransformCells(sheet, cells, step.how)])
    if cells or (not step.columns and step.how != "trim"):
        raise UserError(f"Name the columns to change to {step.how}.")
    table, columns = columns_of(bench, step, step.columns)
    if not columns:
        return Plan([ed.TransformCells(sheet, table.range, step.how)])
    rows = rows_where(bench, step, table).numbers if step.where else records(bench, table)
    edits: list[ed.Edit] = []
    notes: list[str] = []
    for column in columns:
        if step.how in _CONVERSIONS:
            edits.append(_conversion(bench, table, column, step.how, set(rows), notes))
        else:
            how = _written(bench, table, step.how).formula if _is_formula(step.how) else step.how
            edits.append(ed.TransformCells(sheet, cells_of(table, column), how, rows))
    return Plan(edits, notes=notes)


def _conversion(
    bench: Bench, table: TableInfo, column: Column, kind: str, rows: set[int], notes: list[str]
) -> ed.Edit:
    """The reader has settled the column's decimal mark and order of day and month from all its cells."""
    require_results(table, [column])
    engine_type, types = _CONVERSIONS[kind]
    converted = column.sql if column.type in types else f"TRY_CAST({column.sql}::VARCHAR AS {engine_type})"
    if kind == "number" and column.type == "text":
        converted = rf"CASE WHEN regexp_full_match({column.sql}, '-?\d{{1,15}}(\.\d+)?') THEN {converted} END"
    found = bench.tables.query(f"SELECT {ROW}, {converted}, {column.sql} IS NULL FROM {table.source}").rows
    values = {row: value for row, value, _ in found if value is not None and row in rows}
    if not values:
        raise UserError(f"Nothing in {column.name} reads as a {kind}.")
    if left := column.unusable + sum(value is None and not empty for _, value, empty in found):
        notes.append(
            f"Left as they are in {column.name}, since they are no {kind}s: {counted(left, 'cell')}."
        )
    if column.mixed_units:
        raise UserError(f"{column.name} mixes {listed(column.mixed_units)}, which plain numbers would lose.")
    code = column.number_format if kind == "number" and column.number_format != "@" else ""
    return ed.PutValues(table.sheet or "", column.letter, values, only_text=True, number_format=code)


def replace_text(bench: Bench, step: Step) -> Plan:
    if step.how not in _MATCHES:
        raise UserError(f"Text can be matched by: {', '.join(filter(None, _MATCHES))}.")
    sheet, cells = ("*", "") if step.sheet == "*" else place_of(bench, step)
    areas = [cells]
    if step.columns:
        letters = letters_of(bench, step, step.columns)
        named = {
            c.letter: cells_of(t, c)
            for t in bench.tables_on(sheet)[::-1]
            for c in t.columns
            if letters.get(c.letter) == c.name
        }
        areas = [named.get(letter, f"{letter}:{letter}") for letter in letters]
    replacement = _as_typed(bench, step.value)
    return Plan([ed.ReplaceText(sheet, step.find, replacement, area, *_MATCHES[step.how]) for area in areas])


def add_sheet(bench: Bench, step: Step) -> Plan:
    if step.sql:
        result = queried(bench, step.sql)
        return Plan([ed.AddSheet(step.name, [result.columns, *result.rows])])
    if not step.values:
        return Plan([ed.AddSheet(step.name, [])], f"Added the sheet {step.name}")
    width = max(map(len, step.values))
    grid: Any = [
        [_typed(bench, each) for each in (*row, *[None] * (width - len(row)))] for row in step.values
    ]
    edits: list[ed.Edit] = [ed.AddSheet(step.name, step.values[:1]), ed.SetCells(step.name, "A1", grid)]
    summary = f"Added the sheet {step.name}, with {counted(len(grid), 'row')}"
    return Plan([*edits, ed.SetWidths(step.name)], summary)


def rename_sheet(bench: Bench, step: Step) -> Plan:
    return Plan([ed.RenameSheet(bench.sheet(step.sheet), step.name)])


def remove_sheet(bench: Bench, step: Step) -> Plan:
    return Plan([ed.RemoveSheet(bench.sheet(step.sheet))])


def _is_formula(value: Plain) -> bool:
    return isinstance(value, str) and value.lstrip().startswith("=")


def _typed(bench: Bench, value: Plain) -> Plain | ed.Typed:
    return ed.parse_value(value, bench.options) if isinstance(value, str) else value


def _as_typed(bench: Bench, value: Plain) -> ed.Typed:
    if isinstance(value, str):
        return ed.parse_value(value, bench.options)
    return ed.Typed("" if value is None else str(value), "point")
