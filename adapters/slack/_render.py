"""Lays a reply out as Slack messages.

Words go in rich text, plain text and raw table cells, which Slack never parses. mrkdwn has no way to escape
`*`, `_` or a backtick.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from adapters.kit import is_figures, records, shorten, split_text
from adapters.slack._api import Json
from adapters.slack._markup import escape, inert
from core.chat import Button, Reply, Table, Text

RUN_ACTION = "slashsheet_run"
UPLOAD_ACTION = "slashsheet_upload"

EDIT_LIMIT = 3900
"""`chat.update` refuses a `text` over 4,000."""
POST_LIMIT = 7900
_BLOCK_LIMIT = 2900
_BLOCKS_PER_MESSAGE = 45
_PHONE_COLUMNS = 38
_TABLE_ROWS = 99
_TABLE_COLUMNS = 20
_BUTTONS_PER_BLOCK = 25
_BUTTON_LABEL_LIMIT = 75
_BUTTON_VALUE_LIMIT = 2000
_ECHO_LIMIT = 200


@dataclass(frozen=True)
class Page:
    """One message, or one block of it."""

    text: str
    """Escaped. Notifications and screen readers use it."""
    blocks: tuple[Json, ...]

    @property
    def has_table(self) -> bool:
        return any(block["type"] == "table" for block in self.blocks)


def plain(text: str) -> Json:
    return {"type": "plain_text", "text": text, "emoji": False}


def status_page(text: str) -> Page:
    line = shorten(text.strip() or "Working…", _BLOCK_LIMIT, _size)
    return Page(escape(line), (_note(line),))


def with_request(page: Page, user_id: str, request: str) -> Page:
    """A slash command leaves no trace in the channel, so its answer says who asked what."""
    typed = inert(shorten(request, _ECHO_LIMIT))
    elements = [
        {"type": "user", "user_id": user_id},
        {"type": "text", "text": " "},
        {"type": "text", "text": typed or " ", "style": {"code": True}},
    ]
    return Page(page.text, (_rich("rich_text_section", elements), *page.blocks))


def paginate(reply: Reply, limit: int) -> list[Page]:
    """As few messages as hold the whole reply, each with a `text` of at most `limit`."""
    pages: list[Page] = []
    for piece in _pieces(reply):
        last = pages[-1] if pages else None
        if last and _fits(last, piece, limit):
            pages[-1] = Page("\n".join(filter(None, (last.text, piece.text))), (*last.blocks, *piece.blocks))
        else:
            pages.append(piece)
    return [Page(page.text or "Choose an action.", page.blocks) for page in pages]


def _fits(page: Page, piece: Page, limit: int) -> bool:
    length = len(f"{page.text}\n{piece.text}".encode(errors="replace"))
    return (
        length <= limit
        and len(page.blocks) < _BLOCKS_PER_MESSAGE
        and not (page.has_table and piece.has_table)
    )


def _pieces(reply: Reply) -> Iterator[Page]:
    shown = [part for part in reply.parts if isinstance(part, Text | Table)]
    shown += [Text(b.command, "code") for b in reply.buttons if len(b.command) > _BUTTON_VALUE_LIMIT]
    if not reply.text.strip():
        shown.insert(
            0, Text(", ".join(part.name for part in reply.attachments) or ("" if reply.buttons else "Done."))
        )
    for kind, parts in groupby(shown, _kind):
        if kind == "prose":
            yield from _prose([part for part in parts if isinstance(part, Text)])
        elif kind == "note":
            yield from _set_apart(Text(Reply(list(parts)).text, "note"))
        else:
            for part in parts:
                yield from _table(part) if isinstance(part, Table) else _set_apart(part)
    yield from _buttons([button for button in reply.buttons if len(button.command) <= _BUTTON_VALUE_LIMIT])


def _kind(part: Text | Table) -> str:
    """Consecutive lines of one kind share a block, since Slack puts a gap between blocks."""
    style = part.style if isinstance(part, Text) else "table"
    return "prose" if style in ("plain", "bold") else style


def _prose(parts: Sequence[Text]) -> Iterator[Page]:
    groups: list[list[Text]] = [[]]
    used = 0
    for part in parts:
        for piece in split_text(part.text, _BLOCK_LIMIT, _size) or [""]:
            if used + _size(piece) > _BLOCK_LIMIT:
                groups.append([])
                used = 0
            groups[-1].append(Text(piece, part.style))
            used += _size(piece) + 1
    for group in groups:
        text = "\n".join(line.text for line in group)
        if text.strip():
            spans = [_span(line, last=index == len(group)) for index, line in enumerate(group, 1)]
            yield Page(escape(text), (_rich("rich_text_section", [span for span in spans if span["text"]]),))


def _span(line: Text, *, last: bool) -> Json:
    span = {"type": "text", "text": inert(line.text) + ("" if last else "\n")}
    return {**span, "style": {"bold": True}} if line.style == "bold" else span


def _set_apart(part: Text) -> Iterator[Page]:
    for piece in split_text(part.text, _BLOCK_LIMIT, _size):
        if piece.strip():
            code = _rich("rich_text_preformatted", [{"type": "text", "text": inert(piece)}])
            yield Page(escape(piece), (_note(piece) if part.style == "note" else code,))


def _table(table: Table) -> Iterator[Page]:
    """A fixed-width font where that fits a phone, since wider lines wrap; otherwise a grid, which scrolls."""
    lines = table.lines()
    width = max(map(len, (table.columns, *table.rows)))
    longest = max(map(_size, lines))
    rows_per_grid = min(_TABLE_ROWS, _BLOCK_LIMIT // (longest + 1) - 1)
    if max(map(len, lines)) <= _PHONE_COLUMNS or not table.rows:
        yield from _set_apart(Text("\n".join(lines), "code"))
    elif width > _TABLE_COLUMNS or rows_per_grid < 1:
        yield from _prose(list(records(table)))
    else:
        for start in range(0, len(table.rows), rows_per_grid):
            yield _grid(Table(table.columns, table.rows[start : start + rows_per_grid]), width)


def _grid(table: Table, width: int) -> Page:
    rows = [_padded(row, width) for row in (table.columns, *table.rows)]
    settings = [
        {"align": "right"} if is_figures(column[1:]) else {"is_wrapped": True}
        for column in zip(*rows, strict=True)
    ]
    cells = [[{"type": "raw_text", "text": inert(cell) or " "} for cell in row] for row in rows]
    return Page(
        escape("\n".join(table.lines())), ({"type": "table", "column_settings": settings, "rows": cells},)
    )


def _padded(row: Sequence[str], width: int) -> list[str]:
    return [*row, *[""] * (width - len(row))]


def _buttons(buttons: Sequence[Button]) -> Iterator[Page]:
    elements = [
        {
            "type": "button",
            "action_id": f"{UPLOAD_ACTION if button.upload else RUN_ACTION}_{index}",
            "text": plain(shorten(inert(button.label or button.command), _BUTTON_LABEL_LIMIT)),
            "value": button.command,
        }
        for index, button in enumerate(buttons)
        if button.command
    ]
    for start in range(0, len(elements), _BUTTONS_PER_BLOCK):
        yield Page("", ({"type": "actions", "elements": elements[start : start + _BUTTONS_PER_BLOCK]},))


def _note(text: str) -> Json:
    return {"type": "context", "elements": [plain(inert(text))]}


def _rich(kind: str, elements: Sequence[object]) -> Json:
    return {"type": "rich_text", "elements": [{"type": kind, "elements": list(elements)}]}


def _size(text: str) -> int:
    """In bytes once escaped, which is safe however Slack counts."""
    return len(escape(text).encode(errors="replace"))
