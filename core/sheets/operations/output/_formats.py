"""One sheet as CSV, JSON or Parquet."""

import json
import math
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

from core.sheets import literal, quote
from core.sheets.writing import Figure, Sheet, write_csv

_PARQUET_TYPES = {
    "text": "VARCHAR", "date": "DATE", "datetime": "TIMESTAMP", "time": "TIME", "boolean": "BOOLEAN",
}  # fmt: skip
_MOST_DECIMAL_DIGITS = 38
_MOST_BIGINT_DIGITS = 18
_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


def _write_json(path: Path, sheet: Sheet) -> None:
    """A list of records, one to a line, with every digit of each number."""
    keys = [_encode(field.name) + ": " for field in sheet.fields]
    with path.open("w", encoding="utf-8") as target:
        target.write("[")
        for index, row in enumerate(sheet.rows):
            members = ", ".join(key + _json_value(value) for key, value in zip(keys, row, strict=True))
            target.write(f"{',' if index else ''}\n{{{members}}}")
        target.write("\n]\n")


def _json_value(value: Any) -> str:
    if isinstance(value, Figure):
        return _json_value(value.value)
    if isinstance(value, Decimal):
        return _digits(value)
    if isinstance(value, float) and not math.isfinite(value):
        return "null"
    return _encode(value.isoformat() if hasattr(value, "isoformat") else value)


def _digits(number: Decimal) -> str:
    digits = f"{number:f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _write_parquet(path: Path, sheet: Sheet) -> None:
    """Goes through a database of its own, as the one that answers queries may not write files."""
    import duckdb

    staged = path.with_suffix(".jsonl")
    with staged.open("w", encoding="utf-8") as target:
        for row in sheet.rows:
            target.write(_encode([None if value is None else _text(value) for value in row]) + "\n")
    settings: dict[str, Any] = {"autoinstall_known_extensions": False, "temp_directory": str(path.parent)}
    with duckdb.connect(config=settings) as database:
        database.execute(
            f"CREATE TABLE staged AS FROM read_json({literal(str(staged))}, format = 'newline_delimited', "
            "records = false, columns = {cells: 'VARCHAR[]'})"
        )
        selected = []
        for number, field in enumerate(sheet.fields, 1):
            cell = f"cells[{number}]"
            kind = _PARQUET_TYPES.get(field.type) or _number_type(database, cell, field.type == "integer")
            selected.append(f"CAST({cell} AS {kind}) AS {quote(field.name)}")
        database.execute(
            f"COPY (SELECT {', '.join(selected)} FROM staged) TO {literal(str(path))} (FORMAT parquet)"
        )
    staged.unlink()


def _text(value: Any) -> str | None:
    if isinstance(value, Figure):
        return None if value.value is None else _text(value.value)
    return _digits(value) if isinstance(value, Decimal) else str(value)


def _number_type(database: Any, cell: str, whole: bool) -> str:
    """The narrowest type that keeps every digit."""
    before, after, floating = database.execute(
        f"SELECT max(length(split_part({cell}, '.', 1))), max(length(split_part({cell}, '.', 2))), "
        f"bool_or(regexp_matches({cell}, '[a-z]')) FROM staged"
    ).fetchone()
    before, after = before or 1, after or 0
    if floating or before + after > _MOST_DECIMAL_DIGITS:
        return "DOUBLE"
    if whole and before <= _MOST_BIGINT_DIGITS:
        return "BIGINT"
    return f"DECIMAL({max(before + after, _MOST_BIGINT_DIGITS)}, {after})"


SHEET_WRITERS: dict[str, Callable[[Path, Sheet], None]] = {
    "csv": lambda path, sheet: write_csv(path, sheet.fields, sheet.rows),
    "json": _write_json,
    "parquet": _write_parquet,
}
