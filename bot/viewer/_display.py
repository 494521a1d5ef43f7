"""How the templates word times, sizes and values, and link to runs."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from itertools import pairwise
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from markupsafe import Markup, escape

from core.formats import is_spreadsheet
from core.runs import Sought
from core.sheets import column_letter

_MAX_VALUE_CHARS = 70_000
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_FIGURE = re.compile(r"[^\w\s]{0,3}(?:[A-Z]{3} )?\d[\d,.]*[%KMBT)]?|")


def kind_of(name: object) -> str:
    if is_spreadsheet(str(name)):
        return "sheet"
    return "image" if PurePath(str(name)).suffix.lower() in _IMAGES else "other"


def moment(text: object) -> datetime | None:
    try:
        return datetime.fromisoformat(str(text)).astimezone()
    except ValueError:
        return None


def path_to(*segments: object) -> str:
    return "/" + "/".join(quote(str(segment), errors="replace") for segment in segments)


def _when(value: object) -> str:
    at = moment(value)
    return f"{at:%Y-%m-%d %H:%M:%S}" if at else ""


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    return f"{seconds:.2f} s" if seconds < 60 else f"{seconds // 60:.0f} min {int(seconds % 60)} s"


def _size(count: object) -> str:
    if not isinstance(count, int):
        return ""
    for scale, unit in ((2**30, "GB"), (2**20, "MB"), (2**10, "KB")):
        if count >= scale:
            return f"{count / scale:.1f} {unit}"
    return f"{count} B"


def _shown(value: Any, indent: int | None = None) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)
    rest = len(text) - _MAX_VALUE_CHARS
    return f"{text[:_MAX_VALUE_CHARS]}… and {rest:,} more characters" if rest > 0 else text


def _marked(text: str, words: str) -> Markup:
    """Escaped, with each occurrence of `words` marked."""
    edges = [0, *(edge for span in (Sought(words).spans(text) if words else ()) for edge in span), len(text)]
    pieces = [text[start:end] for start, end in pairwise(edges)]
    marked = (Markup("<mark>{}</mark>").format(p) if at % 2 else escape(p) for at, p in enumerate(pieces))
    return Markup().join(marked)


def _figure_columns(rows: list[list[str]]) -> list[bool]:
    return [all(_FIGURE.fullmatch(str(cell)) for cell in column) for column in zip(*rows, strict=False)]


FILTERS: dict[str, Callable[..., Any]] = {
    "basename": lambda path: PurePath(str(path)).name,
    "duration": _duration,
    "figure_columns": _figure_columns,
    "kind": kind_of,
    "letter": column_letter,
    "marked": _marked,
    "number": lambda count: f"{count:,}",
    "shown": _shown,
    "size": _size,
    "when": _when,
}
FUNCTIONS: dict[str, Any] = {"path_to": path_to, "zone": lambda: datetime.now().astimezone().tzname()}
