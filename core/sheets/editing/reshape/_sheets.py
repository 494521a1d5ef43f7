"""Renaming and removing a sheet."""

from collections.abc import Callable, Iterator

from core.errors import UserError
from core.sheets.editing._types import RemoveSheet, RenameSheet
from core.sheets.editing.cells._add import require_open_structure, require_usable_name
from core.sheets.editing.cells._draft import Draft
from core.sheets.editing.package._book import Book, Formula, Tab
from core.sheets.editing.package._box import Place, qualified
from core.sheets.editing.package._calc_chain import rewrite_calc_chain
from core.sheets.editing.package._cell_xml import encode_text
from core.sheets.editing.package._formula import Token
from core.sheets.editing.package._holders import drawn_parts, holders
from core.sheets.editing.package._package import Element, discard, link_id
from core.sheets.editing.package._references import References
from core.sheets.editing.reshape._apply import warn_of_what_is_not_read
from core.sheets.editing.reshape._formulas import rewrite_cells
from core.sheets.editing.reshape._losses import Losses
from core.sheets.editing.reshape._rewriting import BROKEN, spelled_addresses
from core.sheets.editing.reshape._tables import sliced_columns

_TELL_OF_SHEETS = frozenset({"CELL", "SHEET", "SHEETS", "FORMULATEXT", "INDIRECT"})

NewEnds = Callable[[list[str]], list[str]]
"""From the sheet, or the first and last sheets, that a reference names to what it is to name."""


def rename_sheet(draft: Draft, edit: RenameSheet) -> str:
    book, tab, name = draft.book, draft.book.tab(edit.sheet, any_kind=True), edit.name
    require_usable_name(name, [other for other in book.tabs if other != tab])
    require_open_structure(draft)
    losses, old = Losses(), tab.name.casefold()
    _rewrite_all(draft, tab, lambda ends: [name if end.casefold() == old else end for end in ends], losses)
    losses.stop_unless_accepted(draft)
    for part, item, workbook, pivot in _pivot_charts(book, tab):
        book.package.change(part)
        item.text = f"{workbook}{name}!{pivot}"
    book.package.change(book.part)
    book.entry_of(tab).set("name", encode_text(name))
    book.replace_tab(tab, tab._replace(name=name))
    draft.disturbed = {(name if at[0] == tab.name else at[0], *at[1:]) for at in draft.disturbed}
    draft.renamed = True
    return f"Renamed the sheet {tab.name} to {name}"


def remove_sheet(draft: Draft, edit: RemoveSheet) -> str:
    book, tab = draft.book, draft.book.tab(edit.sheet, any_kind=True)
    if not any(other != tab and other.state == "visible" for other in book.worksheets):
        raise UserError(f"{tab.name} is the only visible sheet of cells, and a workbook needs one.")
    require_open_structure(draft)
    _refuse_slicers(book, tab)
    caches = _caches_only_of(book, tab)
    for part in caches:
        ids = {link.id for link in book.package.links(book.part) if link.target == part}
        for item in book.package.change(book.part).findall("{*}pivotCaches/{*}pivotCache"):
            if link_id(item) in ids:
                discard(item)
        book.package.remove(book.part, part)
    losses, order = Losses(), [other.name.casefold() for other in book.tabs]

    def without(ends: list[str]) -> list[str]:
        if tab.name.casefold() not in (folded := [end.casefold() for end in ends]) or {*folded} - {*order}:
            return ends
        first, last = sorted(order.index(end) for end in (folded[0], folded[-1]))
        left = [other.name for other in book.tabs[first : last + 1] if other != tab]
        return list(dict.fromkeys([*left[:1], *left[-1:]]))

    _rewrite_all(draft, tab, without, losses, removing=True)
    for _ in _pivot_charts(book, tab, elsewhere=True):
        losses.add("broken", "a pivot chart")
    losses.stop_unless_accepted(draft)
    rewrite_calc_chain(book, lambda sheet_id, cell: "" if sheet_id == tab.id else cell)
    _unlist(book, tab)
    draft.deleted_cells = True
    return f"Removed the sheet {tab.name}"


def _rewrite_all(draft: Draft, tab: Tab, new_ends: NewEnds, losses: Losses, removing: bool = False) -> None:
    book, references = draft.book, References(draft.book)
    tables = {table.name.lower() for table in book.tables if table.sheet == tab.name and removing}
    warn_of_what_is_not_read(draft)
    _drop_sheet_titles(book)

    def token_text(token: Token, at: Formula) -> str:
        text = token.render(at.row, at.column)
        if token.is_external:
            return text
        if token.kind in ("table", "name") and token.text.partition("[")[0].lower() in tables:
            return BROKEN
        ends = token.sheet_name.split(":")
        if not token.sheet or (new := new_ends(ends)) == ends:
            return text
        return qualified(":".join(new), text.removeprefix(token.sheet)) if new else BROKEN

    def new_text(formula: Formula, what: Place | str) -> str:
        text = "".join(token_text(token, formula) for token in formula.template.tokens)
        losses.add("broken" if text.count(BROKEN) > formula.text.count(BROKEN) else None, what)
        for spelled, is_whole in spelled_addresses(formula):
            named = references.sheets(spelled.rpartition("!")[0].strip("'"))
            if "!" in spelled and (tab.name in named or not (named or is_whole)):
                losses.add("spelled", what)
        return text

    def in_cell(formula: Formula) -> tuple[str, bool]:
        reads = references.reads(formula) if removing else ()
        if formula.template.functions & _TELL_OF_SHEETS or any(r.place.sheet == tab.name for r in reads):
            draft.disturbed.add(formula[:3])
        return new_text(formula, formula.place), False

    for other in book.worksheets:
        if not (removing and other == tab):
            rewrite_cells(book, book.sheet(other.name), in_cell)
    for holder in holders(book):
        goes_too = removing and holder.sheet == tab.name
        if not goes_too and (text := new_text(holder.formula, holder.what)) != holder.formula.text:
            holder.write(text)


def _pivot_charts(book: Book, of: Tab, elsewhere: bool = False) -> Iterator[tuple[str, Element, str, str]]:
    """A pivot chart names its table as [Book.xlsx]Sheet!Table, with no quotes."""
    for tab in book.tabs:
        for _, part in () if elsewhere and tab == of else drawn_parts(book, tab):
            for item in book.package.tree(part).iterfind("{*}pivotSource/{*}name"):
                workbook, bracket, rest = (item.text or "").rpartition("]")
                sheet, _, pivot = rest.rpartition("!")
                if sheet.strip("'").casefold() == of.name.casefold():
                    yield part, item, workbook + bracket, pivot


def _refuse_slicers(book: Book, tab: Tab) -> None:
    package = book.package
    drawn = tab.part and any(link.kind in ("slicer", "timeline") for link in package.links(tab.part))
    caches = (*package.linked(book.part, "slicerCache"), *package.linked(book.part, "timelineCache"))
    used = any(item.get("tabId") == tab.id for part in caches for item in package.tree(part).iter())
    if drawn or used or any(sliced_columns(book, table) for table in book.tables if table.sheet == tab.name):
        raise UserError(f"A slicer or a timeline is on {tab.name} or filters it. Remove that in Excel first.")


def _caches_only_of(book: Book, tab: Tab) -> set[str]:
    """A pivot table's cache is a copy of its source, and must not outlive the last table that uses it."""
    users = [
        (other, cache)
        for other in book.worksheets
        for part in book.package.linked(other.part, "pivotTable")
        for cache in book.package.linked(part, "pivotCacheDefinition")
    ]
    return {cache for other, cache in users if other == tab} - {c for other, c in users if other != tab}


def _unlist(book: Book, tab: Tab) -> None:
    tree, position, link = book.package.change(book.part), book.tabs.index(tab), book.link_of(tab)
    for name in tree.findall("{*}definedNames/{*}definedName[@localSheetId]"):
        scope = int(name.get("localSheetId", 0))
        name.set("localSheetId", str(scope - (scope > position)))
        if scope == position:
            discard(name)
    discard(book.entry_of(tab))
    book.package.remove(book.part, link.target)
    book.replace_tab(tab, None)
    visible = [number for number, other in enumerate(book.tabs) if other.state == "visible"]
    for view in tree.iter("{*}workbookView"):
        active = int(view.get("activeTab", 0))
        active -= active > position
        view.set("activeTab", str(min(visible, key=lambda number: abs(number - active))))
        view.attrib.pop("firstSheet", "")
    for view in tree.iter("{*}customWorkbookView"):
        if view.get("activeSheetId") == tab.id:
            view.set("activeSheetId", book.tabs[visible[0]].id)


def _drop_sheet_titles(book: Book) -> None:
    """The file's properties list its sheets again. The list is optional, and Excel writes it anew."""
    for part in book.package.linked("", "extended-properties"):
        tree = book.package.tree(part)
        for item in list(tree.iter("{*}HeadingPairs", "{*}TitlesOfParts")):
            book.package.change(part).remove(item)
