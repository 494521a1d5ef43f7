"""Pasted cells and links to sheets. They can't be read, but no older file may be taken for them."""

from core.chat import FileRef, Message, holds_cells, links_to_sheet

LINK_ADVICE = (
    "I can't open links. Export the sheet as a file (in Google Sheets: File > Download > Microsoft Excel; "
    "in Excel online: File > Create a Copy > Download a Copy) and share that here."
)
_CELLS_ADVICE = "I can't read pasted cells yet. Save them as an Excel or CSV file and share that here."
_PREFIX = "text:"


def sheet_in_text(message: Message, shared_at: float) -> FileRef | None:
    """A stand-in among the chat's files. It holds none of the text."""
    if links_to_sheet(message.text):
        name, advice = "a link to a sheet", LINK_ADVICE
    elif holds_cells(message.text):
        name, advice = "pasted cells", _CELLS_ADVICE
    else:
        return None
    return FileRef(
        text_source(message.id), name, shared_by=message.user, shared_at=shared_at, unavailable=advice
    )


def text_source(message_id: str) -> str:
    return f"{_PREFIX}{message_id}"
