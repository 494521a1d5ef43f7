"""Telling that a message's own text carries a sheet: pasted cells, or a link to one."""

import re
from itertools import groupby

from core.chat._message import FileRef, Message

LINK_ADVICE = (
    "I can't open links. Export the sheet as a file (in Google Sheets: File > Download > Microsoft Excel; "
    "in Excel online: File > Create a Copy > Download a Copy) and share that here."
)
_CELLS_ADVICE = "I can't read pasted cells. Save them as an Excel or CSV file and share that here."
_SHEET_LINK = re.compile(
    r"https?://(?:(?:docs\.google\.com/(?:a/[^/\s]+/)?spreadsheets|sheets\.google\.com|1drv\.ms/x)/"
    r"|[^/\s]*\.sharepoint\.com/:x:/|airtable\.com/(?:app|shr)"
    r"|[^\s?#]{1,2000}\.(?:xls[xmb]?|ods|csv|tsv)(?![^\s?#>)]))",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[-−+(]?[^\w\s]{0,2}\d[\d.,' ]*[^\w\s]{0,2}")
_RULE = re.compile(r"[-:|+=` ]*")
_TAB, _SPACE = r"\t", " "
# Some clients turn a tab into one space, or several. In prose, a space follows a comma.
_SEPARATORS = (_TAB, r"\|", ";", r",(?! )", r" {2,}", _SPACE)
_LINES_READ = 200


def holds_sheet(text: str) -> bool:
    return links_to_sheet(text) or _holds_cells(text)


def links_to_sheet(text: str) -> bool:
    return bool(_SHEET_LINK.search(text))


def sheet_in_text(message: Message, shared_at: float) -> FileRef | None:
    """Its place among the chat's files, so that no older one is taken for it. It holds none of the text."""
    if links_to_sheet(message.text):
        name, advice = "a link to a sheet", LINK_ADVICE
    elif _holds_cells(message.text):
        name, advice = "pasted cells", _CELLS_ADVICE
    else:
        return None
    return FileRef(
        text_source(message.id), name, shared_by=message.user, shared_at=shared_at, unavailable=advice
    )


def text_source(message_id: str) -> str:
    """The `FileRef.id` of the sheet in that message's text."""
    return f"text:{message_id}"


def _holds_cells(text: str) -> bool:
    """Lines in a row that split into as many cells each."""
    lines = [line.strip(" |\xa0") for line in text.splitlines()[:_LINES_READ]]
    lines = [line for line in lines if not (line and _RULE.fullmatch(line))]
    for separator in _SEPARATORS:
        # Indented lines are code or prose, unless tabs are what splits them.
        lines = lines if separator == _TAB else ["" if "\t" in line else line for line in lines]
        rows = ([cell.strip() for cell in re.split(separator, line)] for line in lines)
        if any(width > 1 and _is_table(list(block), separator) for width, block in groupby(rows, key=len)):
            return True
    return False


def _is_table(rows: list[list[str]], separator: str) -> bool:
    if separator == _TAB:
        return sum(sum(map(bool, row)) > 1 for row in rows) > 1
    if len(rows) < 3 or not all(rows[0]):
        return False
    # A numbered list is no table.
    columns = list(zip(*rows, strict=True))[separator == _SPACE :]
    return any(
        not _FIGURE.fullmatch(column[0]) and all(map(_FIGURE.fullmatch, column[-2:])) for column in columns
    )
