"""Keeping a table's definition in step with its cells. Excel calls a file corrupt if they disagree."""

from dataclasses import replace

from core.errors import UserError
from core.sheets.editing.cells._cautions import pivots_reading
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.package._box import Box, Place, address
from core.sheets.editing.package._cell_xml import encode_text
from core.sheets.editing.package._formula import TOKEN
from core.sheets.editing.package._holders import holders
from core.sheets.editing.package._package import Element, local_name, new_child
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.package._tables import ExcelTable, Selection

_LONGEST_HEADER = 255


def follow_cells(draft: Draft, sheet: Sheet, box: Box) -> None:
    """Call after the cells in `box` were set."""
    for table in draft.book.tables:
        whole = table.box
        if table.sheet != sheet.name:
            continue
        for column in range(max(box.left, whole.left), min(box.right, whole.right) + 1):
            if table.has_header and box.holds(whole.top, column):
                _rename_column(draft, sheet, table, column)
            if table.has_totals and box.holds(whole.bottom, column):
                _follow_total(draft, sheet, table, column)
            if box.top == whole.bottom + 1 and not table.has_totals:
                draft.note(f"This is just below the table {table.name} ({whole}), and not part of it.")


def add_column(draft: Draft, table: ExcelTable, header: str) -> Element:
    require_usable_header(header, table.headers)
    tree = draft.book.package.change(table.part)
    for element in (tree, *tree.findall("{*}autoFilter")):
        box = Box.parse(element.get("ref", ""))
        element.set("ref", str(box._replace(right=box.right + 1)))
    (columns,) = tree.findall("{*}tableColumns")
    new_id = max(int(column.get("id", 0)) for column in table.columns) + 1
    columns.set("count", str(len(table.columns) + 1))
    return new_child(columns, "tableColumn", id=str(new_id), name=_column_name(header))


def name_column(draft: Draft, table: ExcelTable, column: int, header: str) -> None:
    draft.book.package.change(table.part)
    table.columns[column - table.box.left].set("name", _column_name(header))


def require_usable_header(header: str, others: list[str]) -> None:
    if not header.strip() or len(header) > _LONGEST_HEADER:
        raise UserError(f"A column's header must be text of up to {_LONGEST_HEADER} characters.")
    if header.strip().casefold() in (other.strip().casefold() for other in others):
        raise UserError(f"There is already a column named {header}. Choose another header.")


def _column_name(header: str) -> str:
    return encode_text(header).replace("\n", "_x000a_")


def _rename_column(draft: Draft, sheet: Sheet, table: ExcelTable, column: int) -> None:
    book, row, position = draft.book, table.box.top, column - table.box.left
    value = book.value(sheet.get(row, column))
    if value is None:
        raise UserError(f"{address(row, column)} is a header of the table {table.name}, so it must be text.")
    others, new = table.headers, str(value)
    old = others.pop(position)
    require_usable_header(new, others)
    draft.put_value(sheet, row, column, new)
    if new == old:
        return
    if pivots := pivots_reading(book, [Place(sheet.name, table.box)]):
        draft.risk(f"When {pivots} is next refreshed, it will lose the field {old} if it uses it.")
    name_column(draft, table, column, new)
    _rename_in_formulas(draft, table, old, new)
    draft.note(f"The column {old} of the table {table.name} is now {new}, in formulas too.")


def _rename_in_formulas(draft: Draft, table: ExcelTable, old: str, new: str) -> None:
    book = draft.book

    def renamed(text: str, within: ExcelTable | None) -> str:
        return TOKEN.sub(lambda token: renamed_reference(token["table"], within) or token[0], text)

    def renamed_reference(text: str | None, within: ExcelTable | None) -> str:
        selection = Selection.parse(text or "")
        ours = selection.table.lower() == table.name.lower() or (not selection.table and within is table)
        columns = tuple(new if name.lower() == old.lower() else name for name in selection.columns)
        return str(replace(selection, columns=columns)) if ours and columns != selection.columns else ""

    for tab in book.worksheets:
        sheet = book.sheet(tab.name)
        for row, column, cell in sheet.find("["):
            if cell.formula and cell.formula != (
                text := renamed(cell.formula, book.table_at(tab.name, row, column))
            ):
                sheet.put(row, column, replace(cell, formula=text))
    for holder in holders(book):
        within = book.table_at(holder.sheet, *holder.cells[0][:2]) if holder.cells else None
        if (text := renamed(holder.text, within)) != holder.text:
            holder.write(text)


def _follow_total(draft: Draft, sheet: Sheet, table: ExcelTable, column: int) -> None:
    draft.book.package.change(table.part)
    definition = table.columns[column - table.box.left]
    definition[:] = [item for item in definition if local_name(item) != "totalsRowFormula"]
    for attribute in {"totalsRowLabel", "totalsRowFunction"} & set(definition.keys()):
        del definition.attrib[attribute]
    cell = sheet.get(table.box.bottom, column)
    if cell.formula:
        definition.set("totalsRowFunction", "custom")
        position = len(definition.findall("{*}calculatedColumnFormula"))
        new_child(definition, "totalsRowFormula", position).text = cell.formula
    elif isinstance(value := draft.book.value(cell), str):
        definition.set("totalsRowLabel", _column_name(value))
    elif value is not None:
        # A totals row holds labels and formulas only.
        stored = cell.value or "0"
        sheet.put(
            table.box.bottom,
            column,
            replace(cell, formula=str(value).upper() if cell.type == "b" else stored),
        )
        _follow_total(draft, sheet, table, column)
