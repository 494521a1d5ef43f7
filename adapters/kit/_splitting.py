"""Fits text to a platform's length limit without dropping any."""

from bisect import bisect_right
from collections.abc import Callable


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def split_text(text: str, limit: int, size: Callable[[str], int] = len) -> list[str]:
    """Pieces whose `size` is at most `limit`, broken at a line end if possible, else at a space.

    Only the line break or space at each break is dropped. Split before escaping, with a `size` that measures
    the escaped text if the platform counts that. `size` must count each character as one or more.
    """
    pieces = []
    while len(text) > limit or size(text) > limit:
        fitting = _longest_prefix(text, limit, size)
        gap = _last_gap(text, fitting)
        pieces.append(text[: gap or fitting])
        text = text[gap + 1 if gap else fitting :]
    return [*pieces, text] if text else pieces


def shorten(text: str, limit: int, size: Callable[[str], int] = len) -> str:
    """For labels and progress lines: cut to `limit`, with an ellipsis to show the cut."""
    if size(text) <= limit:
        return text
    return text[: _longest_prefix(text, limit - size("…"), size)].rstrip() + "…"


def _longest_prefix(text: str, limit: int, size: Callable[[str], int]) -> int:
    lengths = range(1, min(len(text), limit) + 1)
    return max(1, bisect_right(lengths, limit, key=lambda length: size(text[:length])))


def _last_gap(text: str, end: int) -> int:
    """Where to break, or 0. A gap in the first quarter would only make a needlessly short piece."""
    for gap in "\n ":
        if (found := text.rfind(gap, end // 4 + 1, end + 1)) > 0:
            return found
    return 0
