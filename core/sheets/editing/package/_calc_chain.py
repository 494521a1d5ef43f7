"""calcChain.xml, Excel's list of formula cells. An entry for any other cell makes it repair the file."""

from collections.abc import Callable, Sequence

from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import Box, Place


def prune_calc_chain(book: Book, edited: Sequence[Place]) -> None:
    """Drop the entries of cells that are no longer formulas. Excel adds new formulas by itself."""
    sheets = {tab.id: tab.name for tab in book.worksheets}

    def kept(sheet_id: str, cell: str) -> str:
        place = Place(sheets.get(sheet_id, ""), Box.parse(cell))
        is_edited = any(map(place.meets, edited))
        return "" if is_edited and not book.sheet(place.sheet).get(*place.box[:2]).formula else cell

    if edited:
        rewrite_calc_chain(book, kept)


def rewrite_calc_chain(book: Book, new_address: Callable[[str, str], str]) -> None:
    """`new_address` is given a sheet's id and a cell, and gives nothing for an entry that is to go."""
    for part in book.package.linked(book.part, "calcChain"):
        chain = book.package.tree(part)
        kept = []
        sheet_id, moved = "", False
        for entry in chain:
            # An entry without `i` is on the same sheet as the one before it.
            sheet_id = entry.get("i", sheet_id)
            if cell := new_address(sheet_id, entry.get("r", "")):
                moved |= cell != entry.get("r")
                entry.attrib.update({"r": cell, "i": sheet_id})
                kept.append(entry)
        if not kept:
            book.package.remove(book.part, part)
        elif moved or len(kept) < len(chain):
            book.package.change(part)[:] = kept
