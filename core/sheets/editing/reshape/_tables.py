"""Making Excel tables and pivot tables follow a move, or saying why they can't."""

import itertools
from collections.abc import Iterable, Iterator
from functools import partial

from core.errors import UserError
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.package._book import Book, Formula, Tab
from core.sheets.editing.package._box import Box, Place, qualified
from core.sheets.editing.package._cell_xml import decode_text
from core.sheets.editing.package._formula import parse_formula
from core.sheets.editing.package._package import Element, discard, is_on, link_id, new_child
from core.sheets.editing.package._references import References
from core.sheets.editing.package._tables import ExcelTable
from core.sheets.editing.reshape._areas import follow_filters
from core.sheets.editing.reshape._moves import Move, Reorder, Shift, TornError, Transfer, moved_cell


def check_tables(draft: Draft, tab: Tab, move: Move) -> None:
    """Call before anything has moved."""
    book = draft.book
    for table in book.tables:
        if table.sheet == tab.name:
            _check_table(book, table, move)
    for part in book.package.linked(tab.part, "pivotTable"):
        _follow_pivot_output(book, part, move)
    for part, source in pivot_sources(book):
        if source.sheet == tab.name and isinstance(move, Shift) and move.disturbs(source.box):
            _check_pivot_source(draft, part, source, move)


def follow_tables(draft: Draft, tab: Tab, move: Move) -> None:
    """Call when the cells have moved."""
    book = draft.book
    for table in [table for table in book.tables if table.sheet == tab.name]:
        old, changing = table.box, partial(book.package.change, table.part)
        new = old if isinstance(move, Reorder) else move.box(old)
        if new is None:
            _remove_table(draft, tab, table)
            continue
        follow_filters(table.tree, move, changing)
        if isinstance(move, Reorder) or (
            new == old and not (isinstance(move, Transfer) and move.disturbs(old))
        ):
            continue
        changing().set("ref", str(new))
        if isinstance(move, Transfer):
            (columns,) = table.tree.findall("{*}tableColumns")
            placed = sorted(enumerate(table.columns, old.left), key=lambda each: move.line(each[0]))
            columns[:] = [item for _, item in placed]
        elif move.axis == "columns":
            _follow_columns(draft, table, move, old)
        elif table.has_totals and move.line(old.bottom) is None:
            del table.tree.attrib["totalsRowCount"]
            table.tree.set("totalsRowShown", "0")
        elif move.inserted and move.disturbs(old):
            _fill_new_rows(draft, table, move)
    for part in book.package.linked(tab.part, "namedSheetView"):
        follow_filters(book.package.tree(part), move, partial(book.package.change, part))
    for part in book.package.linked(tab.part, "tableSingleCells"):
        for item in book.package.change(part).iterfind("{*}singleXmlCell"):
            if (cell := move.box(Box.parse(item.get("r", "")))) is None:
                raise UserError(f"{qualified(tab.name, item.get('r'))} is mapped to XML, so it must stay.")
            item.set("r", str(cell))


def pivot_sources(book: Book) -> Iterator[tuple[str, Place]]:
    """Each pivot cache, with the cells that it reads and their header."""
    for part in book.package.linked(book.part, "pivotCacheDefinition"):
        for source in book.package.tree(part).iter("{*}worksheetSource"):
            text = source.get("name") or qualified(source.get("sheet", ""), source.get("ref", ""))
            table = next((table for table in book.tables if table.name.lower() == text.lower()), None)
            formula = Formula(source.get("sheet", ""), 1, 0, parse_formula(text, 1, 0), None)
            places = [read.place for read in References(book).reads(formula) if not read.use.function]
            if not link_id(source):
                yield from ((part, p) for p in ([Place(table.sheet, table.box)] if table else places))


def free_headers(taken: Iterable[str]) -> Iterator[str]:
    used = {header.casefold() for header in taken}
    return (f"Column{number}" for number in itertools.count(1) if f"column{number}" not in used)


def sliced_columns(book: Book, table: ExcelTable) -> set[str]:
    """The ids of the columns that have a slicer."""
    return {
        item.get("column", "")
        for part in book.package.linked(book.part, "slicerCache")
        for item in book.package.tree(part).iter("{*}tableSlicerCache")
        if item.get("tableId") == table.tree.get("id")
    }


def _check_table(book: Book, table: ExcelTable, move: Move) -> None:
    old, name = table.box, f"the table {table.name} ({Place(table.sheet, table.box)})"
    if isinstance(move, Reorder):
        rows = (old.top, table.has_header), (old.bottom, table.has_totals)
        if old.meets(move.within) and any(fixed and row in move.new_rows for row, fixed in rows):
            raise UserError(f"This would move the header or the totals of {name}. Sort only its rows.")
        return
    try:
        new, body = move.box(old), move.box(table.body)
    except TornError:
        if isinstance(move, Transfer):
            raise UserError(f"A column can't move into or out of {name}, only within it.") from None
        raise UserError(f"This would move only some columns of {name}. Delete whole rows instead.") from None
    if new and move.axis == "rows" and table.has_header and move.line(old.top) is None:
        raise UserError(f"Row {old.top} is the header of {name}, which can't be without one.")
    if new and body is None:
        raise UserError(f"This would leave {name} with no rows, and Excel needs one. Clear the last instead.")
    if (
        move.axis == "columns"
        and move.disturbs(old)
        and table.tree.get("tableType") not in (None, "worksheet")
    ):
        raise UserError(f"The columns of {name} come from a query. Change the query in Excel.")
    sliced = sliced_columns(book, table)
    for column, (item, header) in enumerate(zip(table.columns, table.headers, strict=True), old.left):
        is_gone = new is None or (move.axis == "columns" and move.line(column) is None)
        if is_gone and item.get("id") in sliced:
            raise UserError(f"A slicer filters {name} by {header}. Remove the slicer in Excel first.")


def _follow_pivot_output(book: Book, part: str, move: Move) -> None:
    tree = book.package.tree(part)
    for location in tree.iterfind("{*}location"):
        old = Box.parse(location.get("ref", ""))
        # Its filters stand above it, with an empty row between.
        filters = int(location.get("rowPageCount", 0))
        whole = old._replace(top=max(old.top - filters - bool(filters), 1))
        try:
            new = move.box(old)
            if new is None or move.disturbs(whole):
                raise TornError
        except TornError:
            raise UserError(
                f"This would cut through the pivot table {tree.get('name')} in {Place(move.sheet, whole)}, "
                "which Excel draws itself. Change its source instead."
            ) from None
        if new != old:
            book.package.change(part)
            location.set("ref", str(new))
            _follow_pivot_rules(tree, move)


def _follow_pivot_rules(tree: Element, move: Move) -> None:
    for item in tree.iter("{*}sqref"):
        pieces = (piece for area in (item.text or "").split() for piece in move.pieces(Box.parse(area)))
        item.text = " ".join(map(str, pieces))


def _check_pivot_source(draft: Draft, cache: str, source: Place, move: Shift) -> None:
    book, box = draft.book, source.box
    if move.axis == "rows" and not moved_cell(move, box.top, box.left):
        draft.risk(f"Row {box.top} holds the names by which a pivot table knows the columns of {source}.")
    fields = book.package.tree(cache).findall("{*}cacheFields/{*}cacheField")
    for tab in book.worksheets if move.axis == "columns" else ():
        for part in book.package.linked(tab.part, "pivotTable"):
            if cache not in book.package.linked(part, "pivotCacheDefinition"):
                continue
            tree = book.package.tree(part)
            gone = {
                str(book.value(book.sheet(source.sheet).get(box.top, column))).casefold()
                for column in range(box.left, box.right + 1)
                if move.line(column) is None
            }
            for field, use in zip(fields, tree.iterfind("{*}pivotFields/{*}pivotField"), strict=False):
                name = decode_text(field.get("name", ""))
                if name.casefold() in gone and (use.get("axis") or is_on(use.get("dataField"))):
                    draft.risk(f"The pivot table {tree.get('name')} on {tab.name} uses the column {name}.")
    draft.reshaped += [Place(source.sheet, piece) for piece in move.pieces(box)]


def _follow_columns(draft: Draft, table: ExcelTable, move: Shift, old: Box) -> None:
    (columns,), sheet = table.tree.findall("{*}tableColumns"), draft.book.sheet(table.sheet)
    new_id = max(int(item.get("id", 0)) for item in table.columns) + 1
    for column, item in enumerate(table.columns, old.left):
        if move.line(column) is None:
            columns.remove(item)
    new = range(move.lines[0], move.lines[0] + move.inserted) if move.disturbs(old) else ()
    for (number, column), header in zip(enumerate(new, new_id), free_headers(table.headers), strict=False):
        new_child(columns, "tableColumn", column - old.left, id=str(number), name=header)
        if table.has_header:
            draft.put_value(sheet, old.top, column, header)
            draft.edited.append(Place(sheet.name, Box.at(old.top, column)))
    columns.set("count", str(len(table.columns)))


def _fill_new_rows(draft: Draft, table: ExcelTable, move: Shift) -> None:
    """A table's calculated columns reach its new rows, as they do in Excel."""
    sheet, body, first = draft.book.sheet(table.sheet), table.body, move.lines[0]
    for item in table.tree.iterfind("{*}autoFilter"):
        item.set("ref", str(table.box._replace(bottom=body.bottom)))
    for column, definition in enumerate(table.columns, body.left):
        for item in definition.iterfind("{*}calculatedColumnFormula"):
            # It is written for the first row, which is the old first row if the new ones came above it.
            template = parse_formula(item.text or "", body.top + move.inserted * (first == body.top), column)
            item.text = template.render(body.top, column)
            for row in range(first, first + move.inserted):
                draft.put_formula(sheet, row, column, template, is_on(item.get("array")))
            draft.edited.append(Place(sheet.name, Box(first, column, first + move.inserted - 1, column)))


def _remove_table(draft: Draft, tab: Tab, table: ExcelTable) -> None:
    book = draft.book
    ids = {link.id for link in book.package.links(tab.part) if link.target == table.part}
    for item in book.sheet(tab.name).change_frame().findall("{*}tableParts/{*}tablePart"):
        if link_id(item) in ids:
            discard(item)
    book.package.remove(tab.part, table.part)
    book.forget_lists()
    draft.note(f"That was all of the table {table.name}.")
