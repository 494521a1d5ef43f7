"""Tests of the data while it is calculated, for cases in which the engine may differ from Excel.

Each passes its value on, or raises `DoubtError`.
"""

import operator
import re
from collections.abc import Callable

from core.sheets.editing.formulas._mends import DoubtError, Item, Items, flattened, is_number

_CELL = r"\$?[A-Z]{1,3}\$?[0-9]+"
_ADDRESS = re.compile(rf"(?:(?:'(?:[^'\[]|'')+'|\w+)!)?{_CELL}(?::{_CELL})?", re.IGNORECASE)
_BINARY_NOISE = 1e-9


def _unless(is_doubtful: Callable[..., object], reason: str) -> Callable[..., Item]:
    def check(*arguments: Items) -> Item:
        if is_doubtful(*arguments):
            raise DoubtError(reason)
        return arguments[0]

    return check


def _one(items: Items) -> Item:
    first, *others = flattened(items)
    if others:
        raise DoubtError("a formula that is not an array formula uses several cells as one value")
    return first


def _is_noise(remainder: Item, divisor: Item) -> bool:
    if not (is_number(remainder) and remainder):
        return False
    return not _BINARY_NOISE < remainder / divisor < 1 - _BINARY_NOISE


def _match_blanks(*conditions: Item) -> bool:
    return all(isinstance(c, str) and (c in ("", "=") or (c[:2] == "<>" != c)) for c in conditions)


def _true_unless(is_doubtful: Callable[..., object], reason: str) -> Callable[..., Item]:
    check = _unless(is_doubtful, reason)
    return lambda *arguments: (check(*arguments), True)[1]


CHECKS: dict[str, Callable[..., Item]] = {
    "ONE": _one,
    "ONE_CELL": lambda cells, position: (_one(cells), position)[1],
    "OWN_CELL": _unless(lambda: True, "a formula refers to a range that holds its own cell"),
    "NOT_TEXT": _unless(
        lambda item: item is None or isinstance(item, str),
        "a total is given text or an empty value that may or may not count",
    ),
    "ADDRESS": _unless(
        lambda text: isinstance(text, str) and not _ADDRESS.fullmatch(text),
        "INDIRECT is given something other than a cell or a range",
    ),
    "COUNTABLE": _unless(
        lambda text: isinstance(text, str) and not text.isascii() and max(text) > "\uffff",
        "versions of Excel count the characters of emoji differently",
    ),
    "REMAINDER": _unless(_is_noise, "the result of MOD depends on binary rounding"),
    "POSITIVE": _unless(lambda step: is_number(step) and step <= 0, "a rounding step is not above zero"),
    "WITHIN": _true_unless(
        lambda index, size: is_number(index) and index >= size + 1,
        "a lookup asks for a column or row beyond its range",
    ),
    "NO_ERROR": _true_unless(lambda total: isinstance(total, dict), "a conditional total reads error cells"),
    "FILLED": _unless(lambda item: item is None, "programs differ on whether an empty cell in an array is 0"),
    "AGREED": _unless(operator.ne, "the result depends on a whole column's empty cells"),
    "MATCH_BLANKS": _match_blanks,
    "NOT_ALL_BLANKS": _true_unless(_match_blanks, "a count takes in a whole column's empty cells"),
}
