"""Inserting, deleting and sorting rows, and inserting, deleting and moving columns."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace

from core.errors import UserError
from core.sheets.editing._types import (
    DeleteRows,
    Edit,
    FillColumn,
    InsertColumns,
    InsertRows,
    LineEdit,
    MoveColumn,
    ReorderRows,
)
from core.sheets.editing.cells._add import data_of, fill_column
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.formulas._formula_input import prepare_formula
from core.sheets.editing.package._book import Book, Formula
from core.sheets.editing.package._box import (
    LAST_COLUMN,
    LAST_ROW,
    WHOLE_SHEET,
    Box,
    Place,
    letter_of,
    qualified,
)
from core.sheets.editing.package._formula import as_shown
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.reshape._apply import apply_move
from core.sheets.editing.reshape._moves import Axis, Reorder, Shift, Transfer, runs
from core.sheets.editing.reshape._rewriting import Rewriter
from core.sheets.editing.reshape._tables import free_headers, pivot_sources
from core.sheets.language import listed

_MOST_INSERTED = 100_000


def shift_of(sheet: str, edit: LineEdit) -> Shift:
    if isinstance(edit, MoveColumn):
        if _column(edit.column) == _column(edit.to):
            raise UserError(f"Column {edit.column} is already there, so nothing was changed.")
        return Transfer(sheet, "columns", (_column(edit.column),), to=_column(edit.to))
    axis: Axis = "rows" if isinstance(edit, InsertRows | DeleteRows) else "columns"
    if isinstance(edit, InsertRows | InsertColumns):
        if not 0 < edit.count <= _MOST_INSERTED:
            raise UserError(f"Insert from 1 to {_MOST_INSERTED:,} {axis} at a time.")
        lines = [edit.at if isinstance(edit, InsertRows) else _column(edit.at)]
    else:
        lines = sorted({*edit.rows} if isinstance(edit, DeleteRows) else {*map(_column, edit.columns)})
    if not lines:
        raise UserError(f"Say which {axis} to delete.")
    if axis == "rows" and not 1 <= lines[0] <= lines[-1] <= LAST_ROW:
        raise UserError(f"A sheet's rows run from 1 to {LAST_ROW:,}.")
    return Shift(sheet, axis, tuple(lines), edit.count if isinstance(edit, InsertRows | InsertColumns) else 0)


def range_after(edit: Edit, cells: str) -> str:
    """Where a range of the edit's sheet is afterwards, such as B3:F20, B3:F or 3:4; empty if it is gone."""
    if isinstance(edit, FillColumn) and edit.before:
        edit = InsertColumns("", edit.before)
    if not (cells and isinstance(edit, LineEdit)):
        return cells
    is_open = re.fullmatch(r"[A-Za-z]+\d+:[A-Za-z]+", cells)
    pieces = shift_of("", edit).pieces(old := Box.parse(f"{cells}{LAST_ROW}" if is_open else cells))
    box = pieces[0].around(pieces[-1]) if pieces else None
    if box is None or box == old:
        return cells if box else ""
    if box.width > LAST_COLUMN:
        return f"{box.top}:{box.bottom}"
    return str(box).removesuffix(str(LAST_ROW))


def only_empty_rows(edit: DeleteRows, is_filled: Callable[[int], object]) -> DeleteRows:
    if not (rows := [row for row in edit.rows if not is_filled(row)]):
        raise UserError("The table has no empty rows, so nothing was changed.")
    return replace(edit, rows=rows)


def summary_of_shift(move: Shift) -> str:
    count, name = move.inserted or len(move.lines), str if move.axis == "rows" else letter_of
    noun, on = move.axis.removesuffix("s" * (count == 1)), f" on {move.sheet}" if move.sheet else ""
    if isinstance(move, Transfer):
        return f"Moved column {name(move.lines[0])} to {name(move.to)}{on}"
    if move.inserted:
        return f"Inserted {count:,} {noun} at {name(move.lines[0])}{on}"
    spans = [name(a) if a == b else f"{name(a)} to {name(b)}" for a, b in runs(move.lines)]
    if len(spans) == 1:
        return f"Deleted {noun} {spans[0]}{on}"
    return f"Deleted {count:,} {noun}{on}: {', '.join(spans[:6])}{', …' * (len(spans) > 6)}"


def shift_lines(draft: Draft, edit: LineEdit) -> str:
    book, sheet = draft.book, draft.book.sheet(edit.sheet)
    if isinstance(edit, DeleteRows) and edit.only_empty:
        across = _block(book, sheet, Box.parse(edit.data_range)) if edit.data_range else WHOLE_SHEET
        edit = only_empty_rows(
            edit, lambda row: any(across.left <= c <= across.right for c in sheet.filled(row))
        )
    move = shift_of(sheet.name, edit)
    if isinstance(edit, DeleteRows) and edit.data_range:
        block = _block(book, sheet, Box.parse(edit.data_range))
        if _has_neighbours(book, sheet, block, move.lines):
            move = Shift(sheet.name, "rows", move.lines, within=_with_rows_beneath(book, sheet, block))
            draft.note(f"Only {_columns_of(block)} closed up, so that what is beside them stays in place.")
    apply_move(draft, move)
    if move.axis == "columns" and move.inserted:
        _name_pivot_columns(draft, sheet, move)
    return summary_of_shift(move)


def insert_filled_column(draft: Draft, edit: FillColumn) -> str:
    book, content = draft.book, edit.formula_or_values
    sheet = book.sheet(edit.sheet)
    move, data = shift_of(sheet.name, InsertColumns("", edit.before)), data_of(book, sheet, edit)
    column = move.lines[0]
    if not data.left <= column <= data.right + 1:
        raise UserError(f"Column {edit.before} is not in the table, which has {_columns_of(data)}.")
    if isinstance(content, str):
        template, _ = prepare_formula(book, sheet.name, data.top, data.left, content)
        formula = Formula(sheet.name, data.top, data.left, template, None)
        content = as_shown(Rewriter(book, move).rewrite(formula).text)
    for table in book.tables:
        if table.sheet == sheet.name and move.disturbs(table.box) and not table.box.meets(data):
            draft.note(f"The table {table.name} is in the same columns, so it has a new, empty column too.")
    apply_move(draft, move)
    wider = str(data._replace(right=data.right + 1))
    return fill_column(draft, replace(edit, formula_or_values=content, data_range=wider))


def new_rows_of(edit: ReorderRows) -> dict[int, int]:
    if len(set(edit.order)) != len(edit.order) or not all(1 <= row <= LAST_ROW for row in edit.order):
        raise UserError("Give each row to be sorted once, by its number.")
    return {old: new for old, new in zip(edit.order, sorted(edit.order), strict=True) if old != new}


def reorder_rows(draft: Draft, edit: ReorderRows) -> str:
    book, sheet, new_rows = draft.book, draft.book.sheet(edit.sheet), new_rows_of(edit)
    if not new_rows:
        return "The rows were already in that order"
    rows = WHOLE_SHEET._replace(top=min(edit.order), bottom=max(edit.order))
    block = _block(book, sheet, Box.parse(edit.data_range)) if edit.data_range else rows
    if _has_neighbours(book, sheet, block, new_rows):
        rows = rows._replace(left=block.left, right=block.right)
        draft.note(f"Only {_columns_of(block)} were sorted. What is beside them stays in place.")
        if any("hidden" in sheet.row_attributes(row) for row in new_rows):
            draft.note("The same row numbers are still hidden, so apply the filter again in Excel.")
    staying = _running_columns(book, sheet, rows, edit.order)
    if staying:
        letters = listed([letter_of(column) for column in sorted(staying)])
        draft.note(f"The formulas in {letters} read other rows, so they stay and work on the new order.")
    apply_move(draft, Reorder(sheet.name, rows, new_rows, staying))
    return f"Sorted {len(edit.order):,} rows of {qualified(sheet.name, f'{rows.top}:{rows.bottom}')}"


def _column(letters: str) -> int:
    return Box.parse(f"{letters}:{letters}").left


def _columns_of(block: Box) -> str:
    return f"columns {letter_of(block.left)} to {letter_of(block.right)}"


def _block(book: Book, sheet: Sheet, data: Box) -> Box:
    """A record is not only the columns that were named: it runs on as far as an empty column."""
    if table := book.table_at(sheet.name, data.top, data.left):
        return data.around(table.body._replace(top=data.top, bottom=data.bottom))
    rows = (row for row in sheet.row_numbers() if data.top <= row <= data.bottom)
    filled = {column for row in rows for column in sheet.filled_beside(row, data)}
    for table in book.tables:
        if table.sheet == sheet.name and table.box.meets(data._replace(left=0, right=LAST_COLUMN)):
            filled -= set(range(table.box.left, table.box.right + 1))
    left, right = data.left, data.right
    while left - 1 in filled:
        left -= 1
    while right + 1 in filled:
        right += 1
    return data._replace(left=left, right=right)


def _has_neighbours(book: Book, sheet: Sheet, block: Box, rows: Collection[int]) -> bool:
    """Whether these rows hold anything but the block."""
    span = Box(min(rows), 0, max(rows), LAST_COLUMN)
    others = [table.box for table in book.tables if table.sheet == sheet.name] + sheet.merged
    if any(box.meets(span) and not box.meets(block) for box in others):
        return True
    return any(sheet.filled_beside(row, block) for row in rows)


def _with_rows_beneath(book: Book, sheet: Sheet, block: Box) -> Box:
    """Its totals close up with it."""
    if table := book.table_at(sheet.name, block.top, block.left):
        return block.around(table.box)
    bottom = block.bottom
    while any(block.left <= column <= block.right for column in sheet.filled(bottom + 1)):
        bottom += 1
    return block._replace(bottom=bottom)


def _running_columns(book: Book, sheet: Sheet, within: Box, rows: Collection[int]) -> frozenset[int]:
    """Columns of one formula, but for its first or last row, that reads the rows above or below."""
    columns: dict[int, list[Formula]] = {}
    sorted_rows = set(rows)
    for formula in book.formulas(sheet):
        if formula.row in sorted_rows and within.holds(formula.row, formula.column):
            columns.setdefault(formula.column, []).append(formula)
    running = set()
    for column, formulas in columns.items():
        shapes = Counter(formula.template.shape for formula in formulas)
        ((shape, count),) = shapes.most_common(1)
        copies = [formula for formula in formulas if formula.template.shape == shape]
        is_filled = len(formulas) == len(sorted_rows) and count >= len(formulas) - 1
        if is_filled and any(_reads_other_rows(formula, within) for formula in copies[:2]):
            running.add(column)
    return frozenset(running)


def _reads_other_rows(formula: Formula, within: Box) -> bool:
    for token in formula.template.tokens:
        floats = any(corner.row is not None and not corner.row_fixed for corner in token.corners)
        if floats and token.sheet_name.casefold() in ("", formula.sheet.casefold()):
            box = token.box(formula.row, formula.column)
            if box.meets(within) and (box.top, box.bottom) != (formula.row, formula.row):
                return True
    return False


def _name_pivot_columns(draft: Draft, sheet: Sheet, move: Shift) -> None:
    """Excel can't refresh a pivot table whose source has a column with no header."""
    for _, (name, box) in pivot_sources(draft.book):
        if name == sheet.name and box.left < move.lines[0] <= box.right < LAST_COLUMN:
            taken = [str(draft.book.value(sheet.get(box.top, c))) for c in range(box.left, box.right + 1)]
            new = range(move.lines[0], move.lines[0] + move.inserted)
            for column, header in zip(new, free_headers(taken), strict=False):
                if sheet.get(box.top, column).is_empty:
                    draft.put_value(sheet, box.top, column, header)
                    draft.edited.append(Place(name, Box.at(box.top, column)))
