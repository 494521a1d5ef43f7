"""What a person typed, from what their client made of it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import telegram
from telegram import MessageEntity

from core.chat import links_to_sheet

_MARKERS: Mapping[str, str] = {
    MessageEntity.SPOILER: "||",
    MessageEntity.BOLD: "**",
    MessageEntity.ITALIC: "__",
    MessageEntity.STRIKETHROUGH: "~~",
}
_COMMAND = re.compile(r"\s*(?:@\w+[\s,:]*)?[/／]\S+")
_OPENS_EMPHASIS = re.compile(r"""(?:^|[\s(\["'“‘=])$""")
_CLOSES_EMPHASIS = re.compile(r"""$|[\s)\]"'”’.,:;!?]""")
_MOST_SPANNED = 100

Json = Mapping[str, Any]


def typed_text(source: telegram.Message) -> str:
    if rich := source.api_kwargs.get("rich_message"):
        return "\n".join(_lines(rich.get("blocks") or ()))
    return _restored(source.text or source.caption or "", source.entities or source.caption_entities)


def _restored(text: str, entities: Sequence[MessageEntity]) -> str:
    """Clients take the marks out of `a || ' ' || b` and `x**2 + y**2`, and format what lay between."""
    if not entities:
        return text
    # Entities count UTF-16 units.
    starts = [at for at, char in enumerate(text) for _ in range(1 + (ord(char) > 0xFFFF))] + [len(text)]
    command = _COMMAND.match(text)
    pieces = [*text, ""]
    for entity in sorted(entities, key=lambda entity: entity.length):
        start, end = (
            starts[min(at, len(starts) - 1)] for at in (entity.offset, entity.offset + entity.length)
        )
        if start >= end or (command and start < command.end()):
            continue
        if entity.url and links_to_sheet(entity.url):
            pieces[start:end] = [entity.url, *[""] * (end - start - 1)]
        elif entity.type in _MARKERS and _was_literal(entity.type, text, start, end, bool(command)):
            pieces[start] = _MARKERS[entity.type] + pieces[start]
            pieces[end - 1] += _MARKERS[entity.type]
    return "".join(pieces)


def _was_literal(kind: str, text: str, start: int, end: int, in_command: bool) -> bool:
    """Emphasis hugs whole words. Nobody hides part of a command, and `__id__` in one is a column."""
    before, inside, after = text[:start], text[start:end], text[end:]
    if in_command and (
        kind == MessageEntity.SPOILER or (kind == MessageEntity.ITALIC and inside.isidentifier())
    ):
        return True
    # An operator had a space on each side, and some clients move the inner ones out of the entity.
    if "  " in before[-2:] + inside[0]:
        return True
    whole_words = _OPENS_EMPHASIS.search(before[-1:]) and (
        inside[-1].isspace() or _CLOSES_EMPHASIS.match(after)
    )
    return in_command and not whole_words


def _lines(blocks: Sequence[Json]) -> Iterator[str]:
    """A rich message's blocks as plain lines. A table's cells are separated by tabs, as pasted ones are."""
    for block in blocks:
        if words := _words(block.get("summary") or block.get("text") or block.get("expression")):
            yield words
        yield from _lines(block.get("blocks") or ())
        for item in block.get("items") or ():
            yield " ".join(filter(None, (item.get("label"), *_lines(item.get("blocks") or ()))))
        if caption := _words(block.get("caption")):
            yield caption
        yield from map("\t".join, _grid(block.get("cells") or ()))


def _grid(rows: Sequence[Sequence[Json]]) -> Iterator[list[str]]:
    """A merged cell leaves blanks in the places that it covers, so that the others stay in their columns."""
    covered: dict[int, int] = {}
    for number, row in enumerate(rows):
        cells: list[str] = []
        for cell in row:
            while covered.get(len(cells), 0) > number:
                cells.append("")
            width = min(cell.get("colspan") or 1, _MOST_SPANNED)
            covered |= dict.fromkeys(
                range(len(cells), len(cells) + width), number + (cell.get("rowspan") or 1)
            )
            cells += [" ".join(_words(cell.get("text")).split()), *[""] * (width - 1)]
        yield cells


def _words(rich: Any) -> str:
    if isinstance(rich, Mapping):
        if rich.get("type") == "url" and links_to_sheet(rich["url"]):
            return str(rich["url"])
        return _words(rich.get("text") or rich.get("alternative_text") or rich.get("expression"))
    return rich if isinstance(rich, str) else "".join(map(_words, rich or ()))
