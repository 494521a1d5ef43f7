"""The entry points that load XlsxWriter and matplotlib."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import UserError
from core.sheets._model import Note
from core.sheets.charts import ChartSpec
from core.sheets.language import counted, first_few
from core.sheets.writing._sheet import Field, Page, Sheet
from core.sheets.writing._values import LONGEST_TEXT


def write_workbook(path: Path, sheets: Sequence[Sheet], source: str = "") -> list[Note]:
    """`source` names the file and range that the figures came from.

    It goes under each title, or on a last sheet where no sheet has a title, so that plain tables start at A1.
    Returns a warning for the reply if any text was too long for a cell.
    """
    from core.sheets.writing._book import Book

    if not sheets:
        raise UserError("There is nothing to put in the workbook.")
    with Book(Path(path), source) as book:
        for sheet in sheets:
            book.add(sheet)
        book.save()
    if not (cells := book.cut_cells):
        return []
    message = (
        f"Cut {counted(len(cells), 'cell')} at Excel's limit of {LONGEST_TEXT:,} characters "
        f"({first_few(cells)}). A CSV file keeps the whole text."
    )
    return [Note("cut_cells", message, count=len(cells), severity="warning")]


def write_pdf(path: Path, page: Page, source: str) -> None:
    from core.sheets.writing._pdf import draw_page

    draw_page(path, page, source)


def warm_up() -> None:
    """Write a workbook, so that processes forked from this one find XlsxWriter's patterns compiled."""
    fields, chart = [Field("x"), Field("y", "integer", total=True)], ChartSpec("bar", "y", ["a"], {"y": [1]})
    with TemporaryDirectory() as folder:
        write_workbook(Path(folder, "warm.xlsx"), [Sheet("y", fields, [("a", 1)], title="y", chart=chart)])
