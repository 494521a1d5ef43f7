"""CSV that a spreadsheet can open without running any of it."""

import csv
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

from core.sheets.writing._sheet import Field, Figure

_FORMULA_START = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_HARMLESS = re.compile(r"-[\d.,]*")


def write_csv(path: Path, fields: Sequence[Field], rows: Iterable[Sequence[Any]]) -> None:
    # Excel needs the byte order mark to see UTF-8.
    with open(path, "w", encoding="utf-8-sig", errors="replace", newline="") as target:
        writer = csv.writer(target)
        writer.writerow(_cell(field.name) for field in fields)
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if _FORMULA_START.match(value) and not _HARMLESS.fullmatch(value) else value
    if isinstance(value, Decimal):
        digits = f"{value:f}"
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    return _cell(value.value) if isinstance(value, Figure) else value
