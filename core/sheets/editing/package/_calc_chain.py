"""calcChain.xml, Excel's list of formula cells. An entry for any other cell makes it repair the file."""

from collections.abc import Sequence

from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import Box, Place


def prune_calc_chain(book: Book, edited: Sequence[Place]) -> None:
    """Drop the entries of cells that are no longer formulas. Excel adds new formulas by itself."""
    sheets = {tab.id: tab.name for tab in book.worksheets}
    for part in book.package.linked(book.part, "calcChain"):
        chain = book.package.tree(part)
        kept = []
        sheet_id = ""
        for entry in chain:
            # An entry without `i` is on the same sheet as the one before it.
            sheet_id = entry.get("i", sheet_id)
            place = Place(sheets.get(sheet_id, ""), Box.parse(entry.get("r", "")))
            if not any(map(place.meets, edited)) or book.sheet(place.sheet).get(*place.box[:2]).formula:
                entry.set("i", sheet_id)
                kept.append(entry)
        if not kept:
            book.package.remove(book.part, part)
        elif len(kept) < len(chain):
            book.package.change(part)[:] = kept
