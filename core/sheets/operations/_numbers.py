"""Numbers as people type them: 1,000, $2.5k, 1.5M, (300), 12%."""

import re
from decimal import Decimal

from core.errors import UserError

_SCALES = {
    "k": 3, "thousand": 3, "万": 4, "lakh": 5, "m": 6, "mm": 6, "mn": 6, "mil": 6, "million": 6,
    "crore": 7, "亿": 8, "b": 9, "bn": 9, "billion": 9, "%": -2, "percent": -2,
}  # fmt: skip
_NUMBER = re.compile(
    rf"(?P<sign>[-+]?)[$€£¥₹]?(?P<late_sign>-?)(?P<digits>[.,]?\d[\d.,]*)(?P<scale>{'|'.join(_SCALES)})?[$€£¥₹]?"
)
_POINT_STYLE = re.compile(r"(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d*)(?:\.\d*)?")
_COMMA_STYLE = re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d+)?")
_EITHER_STYLE = re.compile(r"[1-9]\d{0,2}\.\d00")


def parse_number(typed: str) -> Decimal | None:
    """The number, or None if `typed` is not one."""
    text = re.sub(r"[\s'’_]", "", typed.casefold())
    text = re.sub(r"^\((.*)\)$", r"-\1", re.sub("[−–—]", "-", text))
    match = _NUMBER.fullmatch(text)
    if not match:
        return None
    digits = match["digits"]
    if _EITHER_STYLE.fullmatch(digits):
        small, large = digits.rstrip("0").rstrip("."), digits.replace(".", "")
        raise UserError(f"“{typed}” could be {small} or {large}. Write it as one of those.")
    if _POINT_STYLE.fullmatch(digits):
        plain = digits.replace(",", "")
    elif _COMMA_STYLE.fullmatch(digits):
        plain = digits.replace(".", "").replace(",", ".")
    else:
        return None
    sign = "-" if "-" in (match["sign"], match["late_sign"]) else ""
    return Decimal(f"{sign}{plain}E{_SCALES.get(match['scale'] or '', 0)}")
