"""Styles of cells, widths of columns and frozen panes."""

import re
import textwrap
import unicodedata
from datetime import date, time
from functools import cache

from core.errors import UserError
from core.sheets.editing._types import FormatCells, FreezePanes, SetWidths, Value
from core.sheets.editing.cells._add import header_row
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import LAST_COLUMN, LAST_ROW, Box, letter_of, qualified
from core.sheets.editing.package._frame import freeze, section, set_column_width
from core.sheets.editing.package._package import new_child
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.package._styles import Look, colour_code, format_kind, ink_code, number_format_code
from core.sheets.editing.package._values import show

_ALIGNMENTS = {"left": "left", "center": "center", "centre": "center", "right": "right", "": ""}
_NARROWEST, _WIDEST_FITTED, _WIDEST = 6, 60, 255
_MARGIN, _WRAPPED = 2.5, 30
_ROWS_MEASURED = 20_000
_MOST_FROZEN = 50


def format_cells(draft: Draft, edit: FormatCells) -> str:
    sheet, box = draft.area(edit.sheet, edit.range)
    look, rows = _look(edit), sorted(set(edit.rows)) or range(box.top, box.bottom + 1)
    draft.require_unlocked(sheet, box)
    for row in rows:
        for column in range(box.left, box.right + 1) if box.top <= row <= box.bottom else ():
            style = draft.book.styles.with_look(sheet.style_at(row, column), look)
            sheet.put(row, column, sheet.get(row, column).with_style(style))
    if format_kind(look.number_format) == "date":
        for column in range(box.left, box.right + 1):
            sheet.widen(column, len(look.number_format) + 2)
    elif look.number_format:
        # A number that no longer fits shows as ####.
        for column, width in _widths(draft.book, sheet, box, numbers_only=True).items():
            sheet.widen(column, width - 1)
    where = qualified(sheet.name, box)
    some = f"{len(rows):,} row{'s' * (len(rows) > 1)} of " if edit.rows and len(rows) < box.height else ""
    return f"{some}{where} {' and '.join(_described(edit, look))}"


def _look(edit: FormatCells) -> Look:
    if edit.align.lower() not in _ALIGNMENTS:
        raise UserError(f"Cells can't be aligned “{edit.align}”. Use left, center or right.")
    look = Look(
        number_format_code(edit.number_format) if edit.number_format else "",
        colour_code(edit.highlight) if edit.highlight else None,
        edit.bold,
        edit.italic,
        ink_code(edit.colour) if edit.colour else "",
        _ALIGNMENTS[edit.align.lower()],
        edit.wrap,
    )
    if look == Look():
        raise UserError("Give a number format or a highlight colour.")
    return look


def _described(edit: FormatCells, look: Look) -> list[str]:
    done = [f"formatted as {look.number_format}"] if look.number_format else []
    if look.fill is not None:
        done.append(f"highlighted {edit.highlight}" if look.fill else "no longer highlighted")
    for wanted, word in ((edit.bold, "made bold"), (edit.italic, "made italic"), (edit.wrap, "wrapped")):
        if wanted is not None:
            done.append(word if wanted else f"no longer {word.removeprefix('made ')}")
    done += [f"given {edit.colour} text"] if edit.colour else []
    return done + [f"aligned {look.align}"] * bool(look.align)


def set_widths(draft: Draft, edit: SetWidths) -> str:
    if not 0 <= edit.width <= _WIDEST:
        raise UserError(f"A column can be up to {_WIDEST} characters wide.")
    sheet = draft.book.sheet(edit.sheet)
    sheet, box = draft.any_area(sheet.name, edit.range or f"A:{letter_of(sheet.last_column())}")
    if sheet.protected:
        draft.risk(f"The sheet {sheet.name} is protected, and its author locked its layout against changes.")
    widths = dict.fromkeys(range(box.left, box.right + 1), edit.width)
    if not edit.width:
        # A title above the table runs on over its neighbours, and needs no column as wide as itself.
        header = max(header_row(sheet), 1)
        widths = _widths(draft.book, sheet, box._replace(top=header, bottom=LAST_ROW))
        # A number there can't run on, and would show as ####.
        above = _widths(draft.book, sheet, box._replace(top=1, bottom=header), numbers_only=True)
        widths |= {column: max(width, widths.get(column, 0)) for column, width in above.items()}
    for column, width in widths.items():
        set_column_width(sheet.change_frame(), column, width)
    first, last = letter_of(box.left), letter_of(box.right)
    columns = f"column {first}" if box.width == 1 else f"columns {first} to {last}"
    if edit.width:
        return f"Set the width of {columns} on {sheet.name} to {edit.width:g}"
    return f"Fitted the width of {columns} on {sheet.name}"


def _widths(book: Book, sheet: Sheet, box: Box, numbers_only: bool = False) -> dict[int, float]:
    merged = {(area.top, area.left) for area in sheet.merged if area.width > 1}
    widths: dict[int, float] = {}
    magnified = cache(book.styles.magnification)
    for row, column, cell in sheet.cells(box._replace(bottom=min(box.bottom, box.top + _ROWS_MEASURED))):
        value = book.value(cell)
        is_remark = isinstance(value, str) and box.width > 1 and len(sheet.filled(row)) == 1
        if (row, column) not in merged and not (isinstance(value, str) and (numbers_only or is_remark)):
            if isinstance(value, str) and book.styles.wraps(cell.style):
                value = "\n".join(textwrap.wrap(value, _WRAPPED, break_long_words=False))
            width = _length(value, book.styles.number_format(cell.style)) * magnified(cell.style) + _MARGIN
            widths[column] = min(max(widths.get(column, _NARROWEST), width), _WIDEST_FITTED)
    return widths


def _length(value: Value, code: str) -> float:
    """About how many digits wide a value shows."""
    if isinstance(value, date | time):
        return len(code) + 5 * ("mmmm" in code or "dddd" in code) + 2 * (len(code) < 10)
    if isinstance(value, int | float) and format_kind(code) in ("number", "percent"):
        first = re.sub(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[\\*_\"]", r"\1", code.partition(";")[0])
        places = len(re.sub(r"[^0#]", "", first.partition(".")[2]))
        digits = f"{value * (100 if '%' in first else 1):{',' * (',' in first)}.{places}f}"
        return len(digits) + len(re.sub(r"[0#?,.]", "", first))
    if not isinstance(value, str):
        return min(len(show(value)), 11)
    return max(
        sum(
            2 if unicodedata.east_asian_width(char) in "WF" else 1.25 if char.isupper() else 1
            for char in line
        )
        for line in value.split("\n")
    )


def freeze_panes(draft: Draft, edit: FreezePanes) -> str:
    book, sheet = draft.book, draft.book.sheet(edit.sheet)
    if not (0 <= edit.rows <= _MOST_FROZEN and 0 <= edit.columns <= min(_MOST_FROZEN, LAST_COLUMN)):
        raise UserError(f"Freeze up to {_MOST_FROZEN} rows or columns, or nothing would be left to scroll.")
    views = section(sheet.change_frame(), "sheetViews")
    if views.find("{*}sheetView") is None:
        new_child(views, "sheetView", 0, workbookViewId="0")
        book.require_window()
    for view in views.iterfind("{*}sheetView"):
        freeze(view, edit.rows, edit.columns)
    rows = "row 1" if edit.rows == 1 else f"rows 1 to {edit.rows}"
    columns = "column A" if edit.columns == 1 else f"columns A to {letter_of(max(edit.columns - 1, 0))}"
    frozen = " and ".join([rows] * bool(edit.rows) + [columns] * bool(edit.columns))
    return f"Froze {frozen} on {sheet.name}" if frozen else f"Nothing on {sheet.name} is frozen now"
