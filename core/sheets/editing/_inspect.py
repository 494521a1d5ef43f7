"""Looking at a workbook's cells, and trying a formula on them, without changing the file."""

from pathlib import Path

from core.errors import UserError
from core.sheets.editing._source import format_of, open_books
from core.sheets.editing._types import Cell, SetCells, Value
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.cells._set import set_cells
from core.sheets.editing.formulas._recalculate import recalculate
from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import Box, Place, address
from core.sheets.editing.package._formula import as_shown


def read_range(source: Path, sheet: str | None, range: str) -> list[Cell]:
    """The cells that hold something, row by row. A formula with no stored result has the value None."""
    with open_books(source) as (book,):
        worksheet, box = Draft(book).area(_sheet_name(source, sheet), range)
        formulas = {(f.row, f.column): f for f in book.formulas(worksheet) if box.holds(f.row, f.column)}
        first_copies: dict[str, str] = {}
        cells = []
        for at in box.cells():
            if (cell := worksheet.get(*at)).is_empty:
                continue
            here, formula = address(*at), formulas.get(at)
            cells.append(
                Cell(
                    here,
                    book.value(cell),
                    as_shown(formula.text) if formula else "",
                    book.styles.number_format(cell.style),
                    is_error=cell.type == "e",
                    copy_of=first_copies.setdefault(formula.template.shape, here) if formula else "",
                )
            )
        return cells


def evaluate_formula(source: Path, sheet: str | None, formula: str) -> Value | list[list[Value]]:
    """What a formula would give in a free cell beside the first data row.

    An error is its text, such as `#N/A`; a formula that spills gives rows.
    """
    with open_books(source, 2) as (original, book):
        worksheet = book.sheet(_sheet_name(source, sheet))
        box = Box.at(_first_data_row(book, worksheet.name), worksheet.used().right + 2)
        draft = Draft(book, accept_losses=True)
        worksheet.put(box.top, box.left, worksheet.get(box.top, box.left).with_style(0))
        set_cells(draft, SetCells(worksheet.name, address(*box[:2]), "=" + formula.strip().removeprefix("=")))
        outcome = recalculate(original, book, draft.edited, only_new=True)
        if outcome.stale:
            raise UserError(f"The formula can't be checked here, because {outcome.reason}.")
        filled = next(p.box for p in outcome.places if p.meets(Place(worksheet.name, Box.at(*box[:2]))))
        values = [book.value(worksheet.get(*at)) for at in filled.cells()]
    if filled.size == 1:
        return values[0]
    return [values[start : start + filled.width] for start in range(0, filled.size, filled.width)]


def _first_data_row(book: Book, sheet: str) -> int:
    return next((table.body.top for table in book.tables if table.sheet == sheet), 2)


def _sheet_name(source: Path, sheet: str | None) -> str:
    return "" if format_of(source) == "text" else sheet or ""
