"""Excel's rules that the engine lacks, as functions for it to call.

A mend raises `DoubtError` where the answer depends on something that can't be known here, such as the
regional settings of the Excel that opens the file.
"""

import math
import operator
import re
import unicodedata
from collections.abc import Callable, Iterator
from datetime import date
from functools import lru_cache
from typing import Any

from core.errors import UserError
from core.sheets.editing.package._values import iso_to_serial, to_serial

Item = Any
"""None, a number, a boolean, text, or an error, which the engine gives as a dict."""
Items = Any
"""An item, or rows of them."""

_DIGITS = 15
_LONGEST_TEXT = 32_767
_PLAIN_NUMBER = re.compile(r" *([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?) *(%?) *")
_ISO_MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?: [0-9]{2}:[0-9:]{2,5})?|[0-9]{2}:[0-9:]{2,5}")
# What some regional setting reads as an amount, a date or a time: digits and marks, with one word at most.
_MAY_BE_NUMBER = re.compile(
    r"[\d\s.,:/'’%()$€£¥₹+-]*(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*|[ap]m)?"
    r"[\d\s.,:/+-]*",
    re.IGNORECASE,
)
_COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}


class DoubtError(Exception):
    """Its message says why the result is left for Excel."""


def error(kind: str) -> Item:
    return {"type": "Error", "kind": kind}


def is_number(item: Item) -> bool:
    return type(item) in (int, float)


def rows_of(items: Items) -> list[list[Item]]:
    return items if isinstance(items, list) else [[items]]


def flattened(*arguments: Items) -> Iterator[Item]:
    return (item for items in arguments for row in rows_of(items) for item in row)


def fitted(items: Items, height: int, width: int) -> list[list[Item]]:
    """One row or column is repeated to fill the size; anything else that falls short gives #N/A."""
    rows, missing = rows_of(items), error("Na")
    rows = rows * height if len(rows) == 1 else rows[:height] + [[missing]] * (height - len(rows))
    return [row * width if len(row) == 1 else row[:width] + [missing] * (width - len(row)) for row in rows]


def item_by_item(function: Callable[..., Item], *arguments: Items) -> Items:
    arrays = [argument for argument in arguments if isinstance(argument, list)]
    if not arrays:
        return function(*arguments)
    if len(arguments) == 1:
        return [[function(item) for item in row] for row in arrays[0]]
    height, width = max(map(len, arrays)), max(len(array[0]) for array in arrays)
    grids = [fitted(argument, height, width) for argument in arguments]
    return [list(map(function, *rows)) for rows in zip(*grids, strict=True)]


def tidy(item: Item) -> Item:
    """Excel works with 15 digits, so that 0.1+0.2 is 0.3."""
    return float(f"{item:.{_DIGITS}g}") if type(item) is float else item


def as_text(item: Item) -> Item:
    if item is None or isinstance(item, bool):
        return "" if item is None else str(item).upper()
    if not is_number(item):
        return item
    text = f"{item + 0.0:.{_DIGITS}g}"
    if "e" in text:
        raise DoubtError("a very large or very small number is turned into text")
    return text


def as_number(item: Item, date1904: bool) -> Item:
    if not isinstance(item, str):
        return item if isinstance(item, dict) else float(item or 0)
    if plain := _PLAIN_NUMBER.fullmatch(item):
        return float(plain[1]) / (100 if plain[2] else 1)
    if _ISO_MOMENT.fullmatch(item):
        try:
            return iso_to_serial(item, date1904)
        except (ValueError, UserError):
            pass
    _doubt_if_regional(item)
    return error("Value")


def _doubt_if_regional(text: str) -> None:
    if _MAY_BE_NUMBER.fullmatch(text) and any(map(str.isdigit, text)):
        raise DoubtError(
            f"whether the text “{text[:40]}” counts as a number depends on Excel's regional settings"
        )


def _condition(item: Item, among_numbers: bool, date1904: bool) -> Item:
    if isinstance(item, dict):
        raise DoubtError("a condition is an error")
    if not isinstance(item, str):
        return (item or 0.0) if item is None or is_number(item) else item
    sign, operand = re.findall(r"(?s)(<>|[<>]?=?)(.*)", item)[0]
    if _ISO_MOMENT.fullmatch(operand) and among_numbers:
        return sign + str(as_text(as_number(operand, date1904)))
    if not _PLAIN_NUMBER.fullmatch(operand):
        if among_numbers:
            _doubt_if_regional(operand)
        if sign not in ("", "=", "<>") and operand:
            raise DoubtError("a condition puts text in alphabetical order")
    return item


def _compare_all(symbol: str, left: Items, right: Items) -> Items:
    """A column against one value is the usual case, and most of its items need none of the rules."""
    test = _COMPARISONS[symbol]
    if not (isinstance(left, list) and len(left[0]) == 1) or isinstance(right, list):
        return item_by_item(lambda *pair: _compare(symbol, *pair), left, right)
    if type(right) is float:
        near = abs(right) * 1e-13
        return [
            [
                test(x, right)
                if type(x) is float and not 0 < abs(x - right) <= near
                else _compare(symbol, x, right)
            ]
            for (x,) in left
        ]
    if isinstance(right, str) and symbol in ("=", "<>"):
        lower = right.lower()
        return [[test(x.lower(), lower) if type(x) is str else _compare(symbol, x, right)] for (x,) in left]
    return [[_compare(symbol, x, right)] for (x,) in left]


def _compare(symbol: str, left: Item, right: Item) -> Item:
    if isinstance(left, dict) or isinstance(right, dict):
        return left if isinstance(left, dict) else right
    if left is None or right is None:
        blank = type(right if left is None else left)()
        left, right = (
            blank or 0 if blank is None else blank if side is None else side for side in (left, right)
        )
    if isinstance(left, str) and isinstance(right, str):
        key = str.lower if symbol in ("=", "<>") else alphabetical
        return _COMPARISONS[symbol](key(left), key(right))
    return _COMPARISONS[symbol](_rank(left), _rank(right))


def _rank(item: Item) -> tuple[int, Item]:
    """Any number is less than any text, which is less than FALSE."""
    return (2, item) if isinstance(item, bool) else (1, "") if isinstance(item, str) else (0, tidy(item))


@lru_cache(maxsize=4096)
def alphabetical(text: str) -> tuple[str, str]:
    letters = "".join(c for c in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(c))
    if not re.fullmatch("[a-z0-9 ]*|[0-9]{4}-[0-9-]{2,5}", letters):
        raise DoubtError(f"the place of “{text[:40]}” in alphabetical order depends on Excel's language")
    return letters, text.lower()


def _add(first: Item, second: Item) -> Item:
    """A formula's last addition gives exactly 0 where only the binary rounding is left."""
    if isinstance(first, dict) or isinstance(second, dict):
        return first if isinstance(first, dict) else second
    return 0.0 if abs(first + second) < abs(first) * 2**-49 else first + second


def _recased(change: Callable[[str], str]) -> Callable[[Item], Item]:
    """Excel changes one letter for one, so ß stays."""
    return lambda text: (
        "".join(new if len(new := change(c)) == 1 else c for c in text) if isinstance(text, str) else text
    )


def _join(separator: Item, skip_empty: Item, *arguments: Items) -> Item:
    texts = [as_text(item) for item in flattened(*arguments)]
    if fault := next((text for text in (separator, *texts) if isinstance(text, dict)), None):
        return fault
    joined = separator.join(filter(None, texts) if skip_empty else texts)
    return joined if len(joined) <= _LONGEST_TEXT else error("Value")


def mends(date1904: bool) -> dict[str, Callable[..., Items]]:
    def number(item: Item) -> Item:
        return as_number(item, date1904)

    def moment(text: Item, part: Callable[[float], float]) -> Item:
        serial = error("Value") if isinstance(text, str) and _PLAIN_NUMBER.fullmatch(text) else number(text)
        return part(serial) if is_number(serial) else serial

    return {
        "NUMBER": lambda items: items if type(items) is float else item_by_item(number, items),
        "TEXT": lambda items: item_by_item(as_text, items),
        "COMPARE": _compare_all,
        "CONDITION": lambda item, numbers: _condition(item, bool(numbers), date1904),
        "VALUE": lambda item: error("Value") if isinstance(item, bool) else number(item),
        "TODAY": lambda: to_serial(date.today(), date1904),
        "CONCAT": lambda *arguments: _join("", True, *arguments),
        "TEXTJOIN": _join,
        "UPPER": _recased(str.upper),
        "LOWER": _recased(str.lower),
        "ADD": _add,
        "DATEVALUE": lambda text: moment(text, math.floor),
        "TIMEVALUE": lambda text: moment(text, lambda serial: serial % 1),
        "SAME": lambda items: items,
        "TIDY": tidy,
        "FIT": lambda items, height, width: fitted(items, int(height), int(width)),
    }
