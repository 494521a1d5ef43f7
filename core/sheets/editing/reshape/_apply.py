"""Carrying out a move: the checks, then all that points at the cells, then the cells themselves."""

import string

from core.errors import UserError
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.package._book import Book, Tab
from core.sheets.editing.package._box import LAST_COLUMN, WHOLE_SHEET, address, index_of
from core.sheets.editing.package._calc_chain import rewrite_calc_chain
from core.sheets.editing.package._cell_xml import XmlCell
from core.sheets.editing.package._package import is_on
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.reshape._anchors import follow_anchors
from core.sheets.editing.reshape._areas import follow_areas
from core.sheets.editing.reshape._formulas import follow_formulas
from core.sheets.editing.reshape._losses import Losses
from core.sheets.editing.reshape._moves import Move, Reorder, Shift, Transfer, moved_cell
from core.sheets.editing.reshape._tables import check_tables, follow_tables

_ROW_LOOK = ("s", "customFormat", "ht", "customHeight", "outlineLevel")


def apply_move(draft: Draft, move: Move) -> None:
    """The draft must be fresh, as its results are checked against the file that it was opened from."""
    book, losses = draft.book, Losses()
    tab, sheet = book.tab(move.sheet), book.sheet(move.sheet)
    _require_allowed(sheet, move, draft)
    warn_of_what_is_not_read(draft)
    check_tables(draft, tab, move)
    follow_formulas(draft, move, losses)
    follow_areas(sheet, move)
    losses.stop_unless_accepted(draft)
    follow_anchors(book, tab, move)
    _follow_calc_chain(book, tab, move)
    _move_cells(sheet, move)
    book.forget_lists()
    follow_tables(draft, tab, move)
    draft.origin = lambda at: (at[0], *move.origin(*at[1:])) if at[0] == move.sheet else at
    draft.deleted_cells = isinstance(move, Shift) and not (move.inserted or isinstance(move, Transfer))


def warn_of_what_is_not_read(draft: Draft) -> None:
    package = draft.book.package
    if package.linked(draft.book.part, "revisionHeaders"):
        draft.risk("The workbook tracks changes, and its history would go on naming the old addresses.")
    if package.linked(draft.book.part, "vbaProject"):
        draft.note("Macros are kept as they are, so one that names cells or sheets may need changing.")


def _require_allowed(sheet: Sheet, move: Move, draft: Draft) -> None:
    action = "sort"
    if isinstance(move, Shift):
        action = ("insert" if move.inserted else "delete") + move.axis.title()
    forbidden = any(is_on(item.get(action, "1")) for item in sheet.frame.iterfind("{*}sheetProtection"))
    if sheet.protected and (forbidden or not action.startswith("insert")):
        draft.risk(f"The sheet {sheet.name} is protected, and its author locked its layout against changes.")
    if isinstance(move, Shift) and move.inserted:
        if move.axis == "rows":
            last = next((row for row in reversed(sheet.row_numbers()) if sheet.filled(row)), 1)
        else:
            edge = WHOLE_SHEET._replace(left=max(LAST_COLUMN + 1 - move.inserted, 0))
            pushed = sheet.cells(edge) if sheet.last_column() >= edge.left else ()
            last = max((column for _, column, _ in pushed), default=0)
        if move.line(last) is None or move.lines[0] + move.inserted - 1 > move.ends(move.within)[1]:
            raise UserError(f"That would push cells of {sheet.name} past its last {move.axis[:-1]}.")


def _move_cells(sheet: Sheet, move: Move) -> None:
    if isinstance(move, Shift) and move.axis == "columns":
        new = range(move.lines[0], move.lines[0] + move.inserted)
        lines = [move.line(column) for column in range(LAST_COLUMN + 1)]
        sheet.renumber_columns(lines.__getitem__, dict.fromkeys(new, move.lines[0] - 1))
        return
    staying = []
    if isinstance(move, Reorder):
        staying = [(r, c, sheet.get(r, c)) for r in sorted(move.new_rows) for c in sorted(move.staying)]
    if move.within.width > LAST_COLUMN:
        sheet.renumber_rows(move.line)
    else:
        sheet.move_cells(move.within, move.line)
    for row, column, cell in staying:
        sheet.put(row, column, cell)
    if isinstance(move, Shift) and move.inserted and move.lines[0] > 1:
        _style_new_rows(sheet, move.lines[0], move.inserted)


def _style_new_rows(sheet: Sheet, first: int, count: int) -> None:
    """They look like the row above, unless that is a header over rows that look alike."""
    below = first + count
    under_header = sheet.styles(first - 1) != sheet.styles(below) == sheet.styles(below + 1)
    model = below if under_header and sheet.filled(below) and sheet.filled(first - 1) else first - 1
    attributes = {key: text for key, text in sheet.row_attributes(model).items() if key in _ROW_LOOK}
    blanks = {c: XmlCell().with_style(style) for c, style in sheet.styles(model).items() if style}
    for row in range(first, below) if attributes or blanks else ():
        sheet.add_row(row, attributes)
        for column, cell in blanks.items():
            sheet.put(row, column, cell)


def _follow_calc_chain(book: Book, tab: Tab, move: Move) -> None:
    def followed(sheet_id: str, cell: str) -> str:
        letters = cell.rstrip(string.digits)
        if sheet_id != tab.id or not letters.isalpha() or letters == cell:
            return cell
        at = moved_cell(move, int(cell.removeprefix(letters)), index_of(letters))
        return address(*at) if at else ""

    rewrite_calc_chain(book, followed)
