"""Cell values and sheets on their way through JSON."""

from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from core.runs._lines import plain
from core.sheets import to_json
from core.sheets.writing import Sheet

LARGEST_JAVASCRIPT_INTEGER = 2**53 - 1
_TAGS: dict[str, tuple[type, Callable[[str], Any]]] = {
    "$decimal": (Decimal, Decimal),
    "$datetime": (datetime, datetime.fromisoformat),
    "$date": (date, date.fromisoformat),
    "$time": (time, time.fromisoformat),
}


def tagged(value: Any) -> Any:
    """JSON from which `untagged` gets decimals and dates back exactly."""
    if value is None or isinstance(value, str | int | float):
        return value
    for tag, (kind, _) in _TAGS.items():
        if isinstance(value, kind):
            return {tag: str(value)}
    if isinstance(value, Mapping):
        return {key: tagged(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [tagged(item) for item in value]
    return value.hex() if isinstance(value, bytes) else tagged(plain(value))


def untagged(value: Any) -> Any:
    if isinstance(value, list):
        return [untagged(item) for item in value]
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and (tag := next(iter(value))) in _TAGS:
        return _TAGS[tag][1](value[tag])
    return {key: untagged(item) for key, item in value.items()}


def for_javascript(value: Any) -> Any:
    """A whole number that JavaScript would round travels as text."""
    value = to_json(value)
    return str(value) if isinstance(value, int) and abs(value) > LARGEST_JAVASCRIPT_INTEGER else value


def sheet_to_json(sheet: Sheet) -> Any:
    highlights = [[row, column, kind] for (row, column), kind in sheet.highlights.items()]
    return tagged({**plain(sheet), "highlights": highlights, "below": list(map(sheet_to_json, sheet.below))})
