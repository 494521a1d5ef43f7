"""The entry point that loads XlsxWriter."""

from collections.abc import Sequence
from pathlib import Path

from core.errors import UserError
from core.sheets.writing._sheet import Sheet


def write_workbook(path: Path, sheets: Sequence[Sheet], source: str = "") -> None:
    """`source` names the file and range that the figures came from.

    It goes under each title, or on a last sheet where no sheet has a title, so that plain tables start at A1.
    """
    from core.sheets.writing._book import Book

    if not sheets:
        raise UserError("There is nothing to put in the workbook.")
    with Book(Path(path), source) as book:
        for sheet in sheets:
            book.add(sheet)
        book.save()
