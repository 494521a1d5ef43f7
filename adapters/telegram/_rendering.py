"""A reply's words as messages that fit Telegram's limits and a phone's screen."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from adapters.kit import phone_lines, records, shorten, split_text, storable, utf16_length
from core.chat import Part, Table, Text

_MAX_TEXT = 4096
_MAX_CAPTION = 1024
_MAX_ENTITIES = 100
_TAGS = {"plain": "", "bold": "b", "note": "i", "code": "pre"}
# Telegram finds @usernames in any text outside code. An invisible word joiner stops that.
_MENTION = re.compile(r"(?<![A-Za-z0-9_])@(?=[A-Za-z0-9_])")


@dataclass(frozen=True)
class _Block:
    text: str
    tag: str = ""

    @property
    def html(self) -> str:
        escaped = html.escape(self.text if self.tag == "pre" else _defuse(self.text), quote=False)
        return f"<{self.tag}>{escaped}</{self.tag}>" if self.tag and self.text.strip() else escaped


@dataclass(frozen=True)
class Page:
    """One message."""

    html: str
    plain: str
    """For when Telegram refuses the markup."""


def pages(parts: Sequence[Part]) -> list[Page]:
    groups: list[list[_Block]] = []
    room = entities = 0
    for block in _fitting_blocks(parts):
        size = _size(block.text)
        if not groups or size > room or (block.tag and entities == _MAX_ENTITIES):
            groups.append([])
            room, entities = _MAX_TEXT, 0
        groups[-1].append(block)
        room -= size + len("\n")
        entities += bool(block.tag)
    return [page for page in map(_page, groups) if page.plain.strip()]


def status_page(text: str) -> Page:
    return _page([_Block(shorten(storable(text).strip() or "Working…", _MAX_CAPTION, _size), "i")])


def caption(text: str) -> str | None:
    return _defuse(shorten(storable(text).strip(), _MAX_CAPTION, _size)) or None


def _page(blocks: Sequence[_Block]) -> Page:
    return Page("\n".join(b.html for b in blocks), "\n".join(_defuse(b.text) for b in blocks))


def _fitting_blocks(parts: Sequence[Part]) -> Iterator[_Block]:
    for part in parts:
        for block in _blocks(part):
            for piece in split_text(storable(block.text), _MAX_TEXT, _size) or [""]:
                yield _Block(piece, block.tag)


def _blocks(part: Part) -> list[_Block]:
    if isinstance(part, Text):
        return [_Block(part.text, _TAGS[part.style])]
    if not isinstance(part, Table):
        return []
    if lines := phone_lines(part):
        return [_Block("\n".join(lines), "pre")]
    return [_Block(text.text, _TAGS[text.style]) for text in records(part)]


def _defuse(text: str) -> str:
    return _MENTION.sub("@\u2060", text)


def _size(text: str) -> int:
    return utf16_length(_defuse(text))
