"""Values as text for a reply. This is the only place where figures are rounded."""

from __future__ import annotations

import math
import re
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import TYPE_CHECKING, Any

from core.sheets.language.words import POSITION, YEAR, names_an_identifier

if TYPE_CHECKING:
    from core.sheets._model import Column

_SCALES = ((10**12, "T"), (10**9, "B"), (10**6, "M"), (10**3, "K"))
_SHORTEN_FROM = 10_000
_YEARS = range(1900, 2101)
# Halves round up, as in Excel, and any float fits.
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_AMOUNT = re.compile(
    r"amount|total|sum|count\b|sales|revenue|cost|profit|price|value|spend|budget|actual|"
    r"balance|qty|quantity|units",
    re.IGNORECASE,
)


def format_amount(value: Any, *, currency: str = "", percent: bool = False, compact: bool = False) -> str:
    """1,234.50 or $1,234.50 or 14.2%; compact, $118.7M or $615K."""
    if value is None:
        return ""
    if not math.isfinite(value):
        return str(float(value))
    number = Decimal(str(value))
    size = abs(number)
    if percent:
        digits = _fixed(size * 100, 1 if size >= Decimal("0.001") or not size else 3)
        digits = (digits.removesuffix(".0") if compact else digits) + "%"
    else:
        digits = _shortened(size, bool(currency)) if compact else _in_full(size, isinstance(value, int))
        if currency:
            digits = (
                f"{currency} {digits}" if currency.isascii() and currency.isalpha() else currency + digits
            )
    return f"-{digits}" if number < 0 and re.search("[1-9]", digits) else digits


def format_number(value: Any, column: Column | None = None, *, compact: bool = False) -> str:
    """A figure in its column's currency, or as a percentage where the column holds them."""
    if column is None:
        return format_amount(value, compact=compact)
    return format_amount(value, currency=column.currency, percent=column.percent, compact=compact)


def format_cell(value: Any, column: Column | None = None) -> str:
    """Any value on one line. Years and identifiers get no thousands separator."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int) and not (column and (column.currency or column.percent)):
        named = column is not None and (
            names_an_identifier(column.name) or YEAR.ends(column.name) or POSITION.ends(column.name)
        )
        amount = column is not None and ("," in column.number_format or _AMOUNT.search(column.name))
        return str(value) if named or (value in _YEARS and not amount) else format_number(value)
    if isinstance(value, int | float | Decimal):
        return format_number(value, column)
    if isinstance(value, datetime):
        if value.time() == time():
            return value.date().isoformat()
        return value.isoformat(" ", "seconds" if value.second else "minutes")
    return value.isoformat() if isinstance(value, date | time) else " ".join(str(value).split())


def _fixed(size: Decimal, places: int) -> str:
    return f"{size.quantize(Decimal(1).scaleb(-places), context=_ROUNDING):,f}"


def _trimmed(digits: str) -> str:
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _in_full(size: Decimal, whole: bool) -> str:
    if whole:
        return _fixed(size, 0)
    if 0 < size < 1 and size != round(size, 2):
        return _trimmed(_fixed(size, min(3 - size.adjusted(), 20)))
    return _fixed(size, 2)


def _shortened(size: Decimal, money: bool) -> str:
    if size >= _SHORTEN_FROM:
        for scale, suffix in _SCALES:
            # 999,950 is 1M, not 1,000K.
            if size >= scale * Decimal("0.9995"):
                scaled = size / scale
                places = 2 if scaled < 10 else 0 if suffix == "K" and scaled >= 100 else 1
                return _trimmed(_fixed(scaled, places)) + suffix
    if size >= 1000 or size == size.to_integral():
        return _fixed(size, 0)
    digits = _in_full(size, whole=False)
    return digits if money else _trimmed(digits)
