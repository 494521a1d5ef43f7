"""What the web skills share: checked options, and names for their workbooks."""

import re

from core.errors import UserError
from core.runs import Context

_NAME_CHARS = 50


def whole_number(ctx: Context, key: str, least: int, most: int) -> int:
    value = ctx.config[key]
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= most:
        raise UserError(f"{key} must be a whole number from {least} to {most}, not “{value}”.")
    return value


def workbook_name(words: str) -> str:
    stem = "-".join(re.findall(r"[^\W_]+", words.lower()))[:_NAME_CHARS].strip("-")
    return f"{stem or 'web'}.xlsx"
