"""A reply as Adaptive Cards. Text goes in text runs, which unlike text blocks are not read as Markdown."""

import base64
import json
import mimetypes
import re
from collections.abc import Iterator, Sequence

from adapters.kit import is_figures, records, shorten, split_text, storable
from adapters.teams._microsoft import Json
from core.chat import Button, Image, Part, Table, Text

# A message may be about 80 KB as UTF-16, not counting its images.
_CARD_CHARACTERS = 30_000
_RUN_CHARACTERS = 4_000
_IMAGE_BYTES = 700_000
_TABLE_ROWS = 20
_COLUMNS_ON_A_PHONE = 5
_PRIMARY_BUTTONS = 5
_MOST_BUTTONS = 12
_STYLES: dict[str, Json] = {
    "plain": {},
    "bold": {"weight": "Bolder"},
    "note": {"size": "Small", "isSubtle": True},
    "code": {"fontType": "Monospace"},
}
# Even in a run, {{DATE(…)}} is evaluated. A link is broken too, in case some app does read Markdown there.
_LIVE = re.compile(r"\{(?=\{)|\](?=\()")


def bodies(parts: Sequence[Part]) -> list[list[Json]]:
    """The elements of each card."""
    cards: list[list[Json]] = [[]]
    room = _CARD_CHARACTERS
    for element in _elements(parts):
        if (size := _size(element)) > room and cards[-1]:
            cards, room = [*cards, []], _CARD_CHARACTERS
        cards[-1].append(element)
        room -= size
    return cards


def card(body: Sequence[Json], actions: Sequence[Json] = ()) -> Json:
    content = {"type": "AdaptiveCard", "version": "1.5", "body": body, "msteams": {"width": "full"}}
    return {
        "contentType": "application/vnd.microsoft.card.adaptive",
        "content": {**content, "actions": actions} if actions else content,
    }


def fits_a_card(image: Image) -> bool:
    return (
        image.path.suffix.lower() in (".png", ".jpg", ".jpeg", ".gif")
        and image.path.stat().st_size <= _IMAGE_BYTES
    )


def picture(image: Image) -> Json:
    encoded = base64.b64encode(image.path.read_bytes()).decode()
    return {
        "type": "Image",
        "id": image.name,
        "url": f"data:{mimetypes.guess_type(image.name)[0]};base64,{encoded}",
        "altText": shorten(storable(image.alt or image.name), 500),
        "msteams": {"allowExpand": True},
    }


def submit_actions(buttons: Sequence[Button], confidential: bool) -> list[Json]:
    """A press under a private answer gets a private answer."""
    return [
        {
            "type": "Action.Submit",
            "title": shorten(storable(button.label.strip() or button.command), 60),
            "data": {"command": storable(button.command), "confidential": confidential},
            "mode": "primary" if index < _PRIMARY_BUTTONS else "secondary",
        }
        for index, button in enumerate([each for each in buttons if not each.upload][:_MOST_BUTTONS])
    ]


def link_card(name: str, url: str) -> Json:
    return card([_line(name, "bold")], [{"type": "Action.OpenUrl", "title": "Open", "url": url}])


def _elements(parts: Sequence[Part]) -> Iterator[Json]:
    gap = False
    for part in parts:
        if isinstance(part, Table):
            yield from _tables(part)
            gap = True
        elif isinstance(part, Text):
            for line in storable(part.text).split("\n"):
                for piece in split_text(line, _RUN_CHARACTERS) if line.strip() else ():
                    yield {**_line(piece, part.style), "spacing": "Medium" if gap else "None"}
                gap = not line.strip()


def _tables(table: Table) -> Iterator[Json]:
    """A card can't scroll sideways, so a wide table becomes labelled values."""
    width = max(map(len, (table.columns, *table.rows)))
    for start in range(0, len(table.rows) or 1, _TABLE_ROWS):
        piece = Table(table.columns, table.rows[start : start + _TABLE_ROWS])
        if 0 < width <= _COLUMNS_ON_A_PHONE and _size(grid := _grid(piece, width)) <= _CARD_CHARACTERS:
            yield grid
        else:
            yield from _elements(list(records(piece)))


def _grid(table: Table, width: int) -> Json:
    rows = [[*map(storable, row), *[""] * (width - len(row))] for row in (table.columns, *table.rows)]
    columns = [
        {
            "width": min(30, max(6, *map(len, cells))),
            "horizontalCellContentAlignment": "Right" if is_figures(cells[1:]) else "Left",
        }
        for cells in zip(*rows, strict=True)
    ]

    def cells(row: Sequence[str], style: str) -> Json:
        items = ([_line(cell, style)] if cell.strip() else [] for cell in row)
        return {"type": "TableRow", "cells": [{"type": "TableCell", "items": each} for each in items]}

    lines = [cells(rows[0], "bold"), *(cells(row, "plain") for row in rows[1:])]
    return {"type": "Table", "columns": columns, "rows": lines, "firstRowAsHeader": True}


def _line(text: str, style: str) -> Json:
    run = {"type": "TextRun", "text": _LIVE.sub("\\g<0>\u2060", text), **_STYLES[style]}
    return {"type": "RichTextBlock", "inlines": [run]}


def _size(element: Json) -> int:
    return len(json.dumps(element))
