"""Putting names and values into SQL, and taking values out of it."""

import math
import re
from collections.abc import Mapping
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any


def quote(name: str) -> str:
    """A name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: object) -> str:
    """A value as an SQL literal."""
    match value:
        case None:
            return "NULL"
        case bool():
            return "TRUE" if value else "FALSE"
        case float() | Decimal() if not math.isfinite(value):
            return f"'{value}'::DOUBLE"
        case int() | float() | Decimal():
            text = format(value, "f") if isinstance(value, Decimal) else str(value)
            # Bare, a negative number after a minus sign would start a comment.
            return f"({text})" if text.startswith("-") else text
        case datetime():
            return f"TIMESTAMP '{value.isoformat(' ')}'"
        case date():
            return f"DATE '{value}'"
        case time():
            return f"TIME '{value}'"
    return "'" + str(value).replace("\0", "").replace("'", "''") + "'"


def to_json(value: object) -> Any:
    """A query's value as JSON holds it: decimals as numbers, dates as ISO text."""
    match value:
        case None | bool() | int() | str():
            return value
        case float() | Decimal() if not math.isfinite(value):
            return None
        case Decimal() if value == value.to_integral_value():
            return int(value)
        case float() | Decimal():
            return float(value)
        case date() | time():
            return value.isoformat()
        case Mapping():
            return {str(key): to_json(item) for key, item in value.items()}
        case list() | tuple():
            return [to_json(item) for item in value]
    return str(value)


def sql_name(text: str) -> str:
    """A sheet's or file's name as a word that needs no quotes."""
    name = re.sub(r"\W+", "_", text).strip("_").lower() or "sheet"
    return f"t_{name}" if name[0].isdigit() else name
