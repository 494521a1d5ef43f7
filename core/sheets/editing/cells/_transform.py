"""Changing the values of cells where they stand."""

import re
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import reduce

from core.errors import UserError
from core.sheets.editing._types import PutValues, TransformCells, Typed, Value
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.cells._write import Values, require_free, write_values
from core.sheets.editing.formulas._formula_input import prepare_formula
from core.sheets.editing.formulas._recalculate import recalculate
from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import LAST_COLUMN, Box, Place, address, qualified
from core.sheets.editing.package._calc_chain import prune_calc_chain
from core.sheets.editing.package._cell_xml import XmlCell
from core.sheets.editing.package._formula import as_shown
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.package._values import show
from core.sheets.language import counted

TEXT_CHANGES: dict[str, Callable[[str], str]] = {
    "trim": lambda text: re.sub(r"[^\S\n]+", " ", text).strip(),
    "upper": str.upper,
    "lower": str.lower,
    "proper": lambda text: re.sub(r"\w+(?:['’]s\b)?", lambda word: word[0].capitalize(), text.lower()),
}
_OTHER_CHANGES = ("text", "fill_down", "values")


def put_values(draft: Draft, edit: PutValues) -> str:
    book, sheet = draft.book, draft.book.sheet(edit.sheet)
    box = box_of(edit)
    values: dict[tuple[int, int], Value | Typed] = {}
    for row, value in sorted(edit.values.items()):
        cell = sheet.get(row, box.left)
        if not edit.only_text or (cell.formula is None and isinstance(book.stored(cell), str)):
            values[row, box.left] = value
    return summary_of_change(sheet.name, box, write_values(draft, sheet, values, edit.number_format))


def box_of(edit: PutValues) -> Box:
    rows = edit.values or (1,)
    return Box.parse(f"{edit.column}{min(rows)}:{edit.column}{max(rows)}")


def summary_of_change(sheet: str, box: Box, count: int) -> str:
    where = qualified(sheet, box)
    return f"Changed {counted(count, 'cell')} in {where}" if count else f"Nothing in {where} needed changing"


def transform_cells(draft: Draft, edit: TransformCells) -> str:
    book, how = draft.book, edit.how.strip()
    sheet, box = draft.area(edit.sheet, edit.range)
    rows = {row for row in edit.rows or range(box.top, box.bottom + 1) if box.top <= row <= box.bottom}
    cells = [(row, column, cell) for row, column, cell in sheet.cells(box) if row in rows]
    formulas = sum(cell.formula is not None for _, _, cell in cells)
    constants = {(row, column): book.value(cell) for row, column, cell in cells if cell.formula is None}
    values: Values
    if how.startswith("="):
        if formulas:
            draft.risk(f"This would put fixed values in place of {counted(formulas, 'formula')} in {box}.")
        values = computed(Book(book.package.data), sheet.name, box, how, sorted(rows))
    elif how == "values":
        return summary_of_change(sheet.name, box, _freeze_results(draft, sheet, box, rows))
    elif how == "fill_down":
        values = _filled_down(book, sheet, box, rows)
    elif how == "text":
        values = {at: _as_text(book, sheet, at) for at, v in constants.items() if not isinstance(v, str)}
    elif how in TEXT_CHANGES:
        texts = ((at, v) for at, v in constants.items() if isinstance(v, str) and sheet.get(*at).type != "e")
        values = {at: TEXT_CHANGES[how](text) or None for at, text in texts}
    else:
        raise unknown_change(how)
    left = sum(c.formula is not None and (c.type == "str") == (how != "text") for _, _, c in cells)
    if left and how in (*TEXT_CHANGES, "text"):
        draft.note(f"Formulas were left as they are: {left:,} in {box}.")
    return summary_of_change(sheet.name, box, write_values(draft, sheet, values))


def unknown_change(how: str) -> UserError:
    ways = ", ".join((*TEXT_CHANGES, *_OTHER_CHANGES))
    return UserError(f"“{how}” is not a way to change cells. Use {ways}, or a formula that starts with =.")


def computed(original: Book, sheet_name: str, box: Box, formula: str, rows: list[int]) -> Values:
    """What a formula gives for each cell of `box`, worked out beside the sheet in a copy of the workbook.

    An empty cell that the formula itself reads stays empty.
    """
    book = Book(original.package.data)
    sheet = book.sheet(sheet_name)
    template, array = prepare_formula(book, sheet.name, box.top, box.left, formula)
    reads_itself = any(
        len(token.corners) == 1 and not token.sheet and token.box(*box[:2]) == Box.at(*box[:2])
        for token in template.tokens
    )
    across = max(sheet.last_column(), box.right) + 2 - box.left
    if box.right + across > LAST_COLUMN:
        raise UserError(f"{sheet.name} has no free column in which to work this out.")
    wanted = [
        (row, column)
        for row in rows
        for column in range(box.left, box.right + 1)
        if not (reads_itself and sheet.get(row, column).is_empty)
    ]
    for row, column in wanted:
        extent = {"t": "array", "ref": address(row, column + across)} if array else {}
        sheet.put(row, column + across, XmlCell({}, None, template.render(row, column), extent))
    beside = Place(sheet.name, box._replace(left=box.left + across, right=box.right + across))
    outcome = recalculate(original, book, [beside], only_new=True)
    if outcome.stale:
        raise UserError(f"I can't work out {formula} here, because {outcome.reason}.")
    values: dict[tuple[int, int], Value] = {}
    for row, column in wanted:
        result = sheet.get(row, column + across)
        if result.type == "e":
            shown = as_shown(template.render(row, column))
            raise UserError(f"For {address(row, column)}, {shown} gives {result.value}. Nothing was changed.")
        value = book.stored(result)
        # Excel keeps 15 digits, so 110.00000000000001 is 110.
        values[row, column] = Decimal(f"{value:.15g}") if isinstance(value, float) else value
    return values


def _as_text(book: Book, sheet: Sheet, at: tuple[int, int]) -> str:
    """With the zeros that a format such as 00000 shows."""
    cell = sheet.get(*at)
    code, value = book.styles.number_format(cell.style), book.value(cell)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:.15g}".zfill(len(code) if set(code) == {"0"} else 0)
    return show(value)


def _filled_down(book: Book, sheet: Sheet, box: Box, rows: set[int]) -> Values:
    values: dict[tuple[int, int], Value] = {}
    above: dict[int, Value] = {}
    for row, column in box.cells():
        if not (cell := sheet.get(row, column)).is_empty:
            above[column] = book.value(cell)
        elif row in rows and column in above and sheet.filled(row):
            values[row, column] = above[column]
    return values


def _freeze_results(draft: Draft, sheet: Sheet, box: Box, rows: set[int]) -> int:
    book = draft.book
    formulas = {(formula.row, formula.column): formula for formula in book.formulas(sheet)}
    frozen = [at for at in formulas if box.holds(*at) and at[0] in rows]
    cells = {each for at in frozen for each in formulas[at].place.box.cells()}
    require_free(draft, sheet, reduce(Box.around, (formulas[at].place.box for at in frozen), box), cells)
    for at in frozen:
        cell = sheet.get(*at)
        if cell.value is None:
            raise UserError(f"The file holds no result for {address(*at)}. Open and save it in Excel first.")
        plain = replace(
            cell, formula=None, attributes={k: v for k, v in cell.attributes.items() if k != "cm"}
        )
        sheet.put(
            *at, draft.cell_of(book.value(cell), cell.style, sheet.prefix) if cell.type == "str" else plain
        )
    for table in book.tables:
        for column, item in enumerate(table.columns, table.box.left):
            if table.sheet == sheet.name and box.covers(table.body._replace(left=column, right=column)):
                for formula in item.findall("{*}calculatedColumnFormula"):
                    book.package.change(table.part)
                    item.remove(formula)
    prune_calc_chain(book, [Place(sheet.name, box)])
    draft.changed += len(frozen)
    return len(frozen)
