"""Code in an answer, whose numbers claim nothing about the data."""

import re
from collections.abc import Iterator

from core.sheets import column_index

_CODE = re.compile(
    r"^\s*(?:=|#include\b|(?:select|with|from|import|def|let|const|var|dim"
    r"|(?:public |private )?(?:sub|function))"
    r"\s[^\n]*[a-z(*]|option explicit|end (?:sub|if|function|with)\b|for \w+ (?:=|in) )"
    r"|[{};]\s*$|\w\.\w+\(|\w\([\"']|(?-i:^\s*[a-z_][\w.]* = )",
    re.IGNORECASE | re.MULTILINE,
)
_RESULT = re.compile(
    r"(?:→|\b(?:results?|returns|gives|ergebnis|résultat|resultado)\b(?::| (?=\W?\d))).*", re.IGNORECASE
)
_RANGE = re.compile(r"\b\$?([A-Z]{1,3})\$?(\d{1,7})(?::| to | through | bis )\$?([A-Z]{1,3})\$?(\d{1,7})\b")
_ROWS = re.compile(r"\brows (\d{1,7}) ?(?:[-–]|to|through) ?(\d{1,7})\b", re.IGNORECASE)


def is_code(text: str) -> bool:
    """As opposed to a table that is only set in a fixed width."""
    return bool(_CODE.search(text))


def results_stated_in(code: str) -> list[str]:
    """As in `=SUM(A1:A9)  → 4,321`."""
    return _RESULT.findall(code)


def sizes_of_ranges(text: str) -> Iterator[int]:
    """The rows, columns and cells of each range that the text names."""
    for left, top, right, bottom in _RANGE.findall(text):
        height, width = int(bottom) - int(top) + 1, column_index(right) - column_index(left) + 1
        yield from (height, width, height * width)
    yield from (int(last) - int(first) + 1 for first, last in _ROWS.findall(text))
