"""Splitting a command's arguments, and putting them into a skill's instructions."""

import json
import math
import re
from typing import Any

from core.errors import UserError

# Each opening quote with its closing ones, best match first: a phone's keyboard mixes straight and curly.
_DOUBLE_QUOTES = {'"': ('"', "”“"), "“": ("”", '"“'), "”": ("”", '"'), "„": ("“”", '"'), "«": ("»",)}
_SINGLE_QUOTES = {"'": ("'", "’"), "‘": ("’", "'‘"), "’": ("’", "'"), "‚": ("‘’", "'")}

_PLACEHOLDER = re.compile(
    r"""
      \$ARGUMENTS\[(?P<index>[0-9]+)\]
    | (?<!\\)\$ARGUMENTS
    | (?P<cell>(?:(?<![A-Za-z])[A-Z]{1,3}|\$[a-z]{1,3})\$[0-9])
    | (?<!\\)\$(?P<digit>[0-9])(?![0-9]|[.,][0-9])
    """,
    re.VERBOSE,
)
_LONGEST_INDEX = 9


def split_arguments(text: str) -> list[str]:
    return [value for value, _, _ in split_spans(text)]


def split_spans(text: str) -> list[tuple[str, int, int]]:
    """Each argument without its quotes, with the start and end of what was typed."""
    spans = []
    position = 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        value, end = _read_argument(text, position)
        spans.append((value, position, end))
        position = end
    return spans


def _read_argument(text: str, start: int) -> tuple[str, int]:
    pieces = []
    position = start
    while position < len(text) and not text[position].isspace():
        if _opens_quote(text, position, start):
            close = _closing_quote(text, position)
            pieces.append(text[position + 1 : close])
            position = min(close + 1, len(text))
        else:
            pieces.append(text[position])
            position += 1
    return "".join(pieces), position


def _opens_quote(text: str, position: int, start: int) -> bool:
    char = text[position]
    if position == start or text[position - 1] == "=":
        return char in _DOUBLE_QUOTES or char in _SINGLE_QUOTES
    # Inside a word, a single quote is an apostrophe, and a double one after a digit means inches.
    return char in _DOUBLE_QUOTES and not text[position - 1].isdigit()


def _closing_quote(text: str, opening: int) -> int:
    """The position of the matching quote, or the end of the text."""
    single = text[opening] in _SINGLE_QUOTES
    for closers in (_SINGLE_QUOTES if single else _DOUBLE_QUOTES)[text[opening]]:
        for position in range(opening + 1, len(text)):
            if text[position] in closers and not (single and text[position + 1 : position + 2].isalnum()):
                return position
    return len(text)


def has_placeholder(body: str) -> bool:
    return any(not match["cell"] for match in _PLACEHOLDER.finditer(body))


def substitute_arguments(body: str, text: str) -> str:
    """Fill `$ARGUMENTS`, `$ARGUMENTS[n]` and `$n` in one pass. Cell references and amounts stay."""
    arguments = split_arguments(text)

    def fill(match: re.Match[str]) -> str:
        if match["cell"]:
            return match[0]
        digits = match["index"] or match["digit"]
        if digits is None:
            return text if arguments else ""
        index = int((digits.lstrip("0") or "0")[:_LONGEST_INDEX])
        return arguments[index] if index < len(arguments) else ""

    result = _PLACEHOLDER.sub(fill, body)
    return result if result.strip() else ""


def parse_override(text: str) -> tuple[str, Any]:
    """`key=value`, the value read as JSON where it is JSON and as text otherwise."""
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise UserError(f"“{text}” is not a setting. Write it as key=value, such as top=5.")
    try:
        return key.strip(), json.loads(value, parse_constant=_finite, parse_float=_finite)
    except (ValueError, RecursionError):
        return key.strip(), value


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number
