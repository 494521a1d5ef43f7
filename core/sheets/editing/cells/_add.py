"""Adding a column or a sheet."""

import re
from collections.abc import Sequence

from core.errors import UserError
from core.sheets.editing._types import AddSheet, FillColumn, Typed, Value
from core.sheets.editing.cells._draft import Draft, limited
from core.sheets.editing.cells._set import meaning_of
from core.sheets.editing.cells._table_edits import add_column, name_column, require_usable_header
from core.sheets.editing.formulas._formula_input import prepare_formula
from core.sheets.editing.package._book import Book, Tab
from core.sheets.editing.package._box import LAST_COLUMN, Box, Place, address, index_of, letter_of, qualified
from core.sheets.editing.package._frame import column_width
from core.sheets.editing.package._package import new_child
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.package._styles import number_format_code
from core.sheets.editing.package._tables import ExcelTable
from core.sheets.editing.package._values import show

_ROWS_SAMPLED = 50
_NARROWEST, _WIDEST_COPIED, _WIDEST = 12, 20, 50
_NEW_SHEET = (
    '<worksheet xmlns="{}"><dimension ref="A1"/><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
    "<sheetData/></worksheet>"
)


def fill_column(draft: Draft, edit: FillColumn) -> str:
    """With `before`, that column has just been inserted."""
    book, content = draft.book, edit.formula_or_values
    sheet = book.sheet(edit.sheet)
    data = data_of(book, sheet, edit)
    column = index_of(edit.before) if edit.before else _first_free_column(sheet, data)
    new = limited(Box(edit.header_row or data.top - 1, column, data.bottom, column))
    if not isinstance(content, str | Typed) and len(content) != data.height:
        raise UserError(f"There are {len(content):,} values for the {data.height:,} rows of {data}.")
    draft.require_unlocked(sheet, new)
    others = [other for other in range(data.left, max(column, data.right + 1)) if other != column]
    require_usable_header(edit.header, [str(book.value(sheet.get(new.top, other))) for other in others])

    neighbour = max((other for other in others if other <= min(column, data.right)), default=column + 1)
    rows = _style_column(draft, sheet, data, (column, neighbour), edit)
    draft.put_value(sheet, new.top, column, edit.header)
    table = _join_table(draft, sheet, new, edit.header)
    _extend_filter(sheet, new)
    if isinstance(content, str):
        template, array = prepare_formula(book, sheet.name, data.top, column, content)
        for row in rows:
            draft.put_formula(sheet, row, column, template, array)
        if table and table.body[::2] == data[::2] and not array:
            definition = table.columns[column - table.box.left]
            new_child(definition, "calculatedColumnFormula").text = template.render(data.top, column)
    elif isinstance(content, Typed):
        meaning = meaning_of(content)
        draft.note(meaning.doubt)
        for row in rows:
            draft.put_value(sheet, row, column, meaning.value, meaning.number_format)
    else:
        for row, value in enumerate(content, data.top):
            draft.put_value(sheet, row, column, value)
    sheet.widen(column, max(_width([edit.header]), min(column_width(sheet.frame, neighbour), _WIDEST_COPIED)))
    draft.edited.append(Place(sheet.name, new))
    draft.changed += len(rows)
    how = f"={content.strip().removeprefix('=')}" if isinstance(content, str) else "values"
    return f"Added the column {edit.header} in {qualified(sheet.name, new)}, filled with {how}"


def data_of(book: Book, sheet: Sheet, edit: FillColumn) -> Box:
    data = Box.parse(edit.data_range.rpartition("!")[2]) if edit.data_range else _find_data(book, sheet)
    if data.top == 1:
        raise UserError("The rows start at the top of the sheet, so there is no place for a header.")
    return data


def header_row(sheet: Sheet) -> int:
    """The first row that is about as wide as any; 0 on an empty sheet."""
    sample = {row: len(sheet.filled(row)) for row in sheet.row_numbers()[:_ROWS_SAMPLED]}
    return next((row for row, width in sample.items() if width * 2 > max(sample.values())), 0)


def _find_data(book: Book, sheet: Sheet) -> Box:
    """The largest Excel table, or else the rows under the header."""
    if bodies := [table.body for table in book.tables if table.sheet == sheet.name]:
        return max(bodies, key=lambda body: body.size)
    header = bottom = header_row(sheet)
    while header and sheet.filled(bottom + 1):
        bottom += 1
    if bottom == header:
        raise UserError(f"I found no table on {sheet.name}. Say which rows to fill, such as A2:F90.")
    return Box(header + 1, min(sheet.filled(header)), bottom, max(sheet.filled(header)))


def _join_table(draft: Draft, sheet: Sheet, new: Box, header: str) -> ExcelTable | None:
    """The Excel table that the column was inserted in, or that ends just before it."""
    if table := draft.book.table_at(sheet.name, new.top, new.left):
        name_column(draft, table, new.left, header)
        return table
    table = draft.book.table_at(sheet.name, new.top + 1, new.left - 1)
    if table and table.box.top == new.top and table.tree.get("tableType", "worksheet") == "worksheet":
        add_column(draft, table, header)
        return table
    return None


def _first_free_column(sheet: Sheet, data: Box) -> int:
    for column in range(data.right + 1, LAST_COLUMN + 1):
        box = Box(data.top - 1, column, data.bottom, column)
        if not any(map(box.meets, sheet.merged)) and not any(sheet.cells(box)):
            return column
    raise UserError(f"{sheet.name} has no free column to the right of {letter_of(data.right)}.")


def _style_column(
    draft: Draft, sheet: Sheet, data: Box, pair: tuple[int, int], edit: FillColumn
) -> list[int]:
    """Give the new column its neighbour's fonts, fills and borders. Returns the rows that hold data."""
    code, (column, neighbour) = number_format_code(edit.number_format or "General"), pair
    styles, chosen, rows = draft.book.styles, set(edit.rows), []
    has_totals = bool(sheet.filled(data.bottom + 1)) and sheet.get(data.bottom + 1, column).is_empty
    for row in range(edit.header_row or data.top - 1, data.bottom + 1 + has_totals):
        if all(sheet.get(row, other).is_empty for other in range(data.left, data.right + 1)):
            continue
        style = sheet.style_at(row, neighbour)
        if row >= data.top and styles.number_format(style) != code:
            style = styles.derive(style, code)
        sheet.put(row, column, draft.cell_of(None, style, ""))
        if data.top <= row <= data.bottom and (row in chosen or not chosen):
            rows.append(row)
    return rows


def _extend_filter(sheet: Sheet, new: Box) -> None:
    for element in sheet.frame.iterfind("{*}autoFilter"):
        box = Box.parse(element.get("ref", ""))
        if (box.top, box.right + 1) == (new.top, new.left):
            sheet.change_frame()
            element.set("ref", str(box._replace(right=new.left)))


def add_sheet(draft: Draft, edit: AddSheet) -> str:
    book = draft.book
    require_usable_name(edit.name, book.tabs)
    require_open_structure(draft)
    width = max(map(len, edit.rows), default=0)
    box = limited(Box.parse(f"A1:{address(max(len(edit.rows), 1), max(width - 1, 0))}"))
    sheet = _new_sheet(book, edit.name)
    bold = draft.cell_of(None, book.styles.derive(0, bold=True), "")
    for row, values in enumerate(edit.rows, 1):
        for column, value in enumerate(values):
            if row == 1:
                sheet.put(row, column, bold)
            if value is not None:
                draft.put_value(sheet, row, column, value)
    for column in range(width):
        sheet.widen(column, _width([row[column] for row in edit.rows[:_ROWS_SAMPLED] if column < len(row)]))
    draft.edited.append(Place(sheet.name, box))
    return f"Added the sheet {edit.name}, filling {box}"


def require_open_structure(draft: Draft) -> None:
    if draft.book.setting("workbookProtection", "lockStructure") in ("1", "true"):
        draft.risk("The workbook's author locked its list of sheets against changes.")


def require_usable_name(name: str, others: Sequence[Tab]) -> None:
    if not re.fullmatch(r"(?!'|\s*$)[^\\/?*\[\]:\x00-\x1f]{1,31}(?<!')", name) or name.lower() == "history":
        raise UserError(
            f"“{name}” can't name a sheet. Use up to 31 characters, without \\ / ? * [ ] or a colon."
        )
    if name.casefold() in (tab.name.casefold() for tab in others):
        raise UserError(f"There is already a sheet named {name}. Choose another name.")


def _new_sheet(book: Book, name: str) -> Sheet:
    file = book.package.free_name(book.part, "worksheets/sheet{}.xml")
    link = book.package.add(book.part, file, "worksheet", _NEW_SHEET.format(book.namespace).encode())
    tree = book.package.change(book.part)
    (sheets,) = tree.findall("{*}sheets")
    sheet_id = str(max(int(tab.id) for tab in book.tabs) + 1)
    link_attribute = next(str(key) for key in sheets[0].attrib if str(key).endswith("}id"))
    new_child(sheets, "sheet", name=name, sheetId=sheet_id).set(link_attribute, link.id)
    book.tabs.append(Tab(name, sheet_id, "visible", link.target))
    sheet = book.sheet(name)
    book.require_window()
    return sheet


def _width(values: Sequence[Value]) -> float:
    return min(max(_NARROWEST, *(len(show(value)) + 4 for value in values)), _WIDEST)
