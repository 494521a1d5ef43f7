"""A reply's words as events of plain text and HTML, each within the limit on an event's size."""

import html
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from adapters.kit import is_figures, records, shorten, split_text, storable
from core.chat import Button, Part, Table, Text

# An event holds 65,536 bytes, and an edit holds its plain text twice.
_PAGE_BYTES = 28_000
_TABLE_ROWS = 40
_MARKUP = {"plain": "{}", "bold": "<b>{}</b>", "note": "<i>{}</i>", "code": "<pre><code>{}</code></pre>"}


@dataclass(frozen=True)
class Page:
    plain: str
    html: str

    @property
    def size(self) -> int:
        return len(json.dumps(self.plain + self.html))

    def __add__(self, other: "Page") -> "Page":
        is_block = self.html.endswith(("</pre>", "</table>")) or other.html.startswith(("<pre>", "<table>"))
        return Page(f"{self.plain}\n{other.plain}", self.html + ("" if is_block else "<br>") + other.html)


def pages(parts: Sequence[Part], buttons: Sequence[Button] = ()) -> list[Page]:
    filled: list[Page] = []
    for block in (*(block for part in parts for block in _blocks(part)), *_choices(buttons)):
        if filled and (joined := filled[-1] + block).size <= _PAGE_BYTES:
            filled[-1] = joined
        else:
            filled.append(block)
    return [page for page in filled if page.plain.strip()]


def _blocks(part: Part) -> Iterator[Page]:
    if isinstance(part, Text):
        pieces = split_text(storable(part.text), _PAGE_BYTES, lambda text: _styled(text, part.style).size)
        yield from (_styled(piece, part.style) for piece in pieces or [""])
    elif isinstance(part, Table):
        for start in range(0, len(part.rows) or 1, _TABLE_ROWS):
            piece = Table(part.columns, part.rows[start : start + _TABLE_ROWS])
            if (grid := _grid(piece)).size <= _PAGE_BYTES:
                yield grid
            else:
                yield from (block for line in records(piece) for block in _blocks(line))


def _styled(text: str, style: str) -> Page:
    escaped = html.escape(text, quote=False)
    return Page(text, _MARKUP[style].format(escaped if style == "code" else escaped.replace("\n", "<br>")))


def _grid(table: Table) -> Page:
    width = max(map(len, (table.columns, *table.rows)))
    right = [is_figures([row[index] for row in table.rows if row[index:]]) for index in range(width)]

    def row(cells: Sequence[str], tag: str) -> str:
        starts = (f'<{tag} align="right">' if figures else f"<{tag}>" for figures in right)
        filled = zip(starts, (html.escape(storable(cell), quote=False) for cell in cells), strict=False)
        return f"<tr>{''.join(f'{start}{cell}</{tag}>' for start, cell in filled)}</tr>"

    body = "".join(row(cells, "td") for cells in table.rows)
    markup = f"<table><thead>{row(table.columns, 'th')}</thead><tbody>{body}</tbody></table>"
    return Page(storable("\n".join(table.lines())), markup)


def _choices(buttons: Sequence[Button]) -> Iterator[Page]:
    """Matrix has no buttons, so each becomes a number to send."""
    if buttons:
        yield _styled("To go on, reply with a number:", "note")
    for number, button in enumerate(buttons, 1):
        yield _styled(f"{number}. {shorten(storable(button.label), 200)}", "plain")
