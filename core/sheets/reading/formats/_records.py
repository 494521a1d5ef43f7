"""JSON records and Parquet, so that what /convert writes can be read again."""

import json
import re
from pathlib import Path
from typing import Any

import duckdb

from core.errors import UserError
from core.sheets._sql import literal, quote
from core.sheets.reading.cells._sheet import Facts
from core.sheets.reading.cells._stage import Grid, Stage
from core.sheets.reading.formats._workbooks import damaged


def load_parquet(stage: Stage, source: Path) -> Grid:
    name, scan = stage.new_name(), f"read_parquet({literal(str(source))}, hive_partitioning=false)"
    try:
        headers = [row[0] for row in stage.fetch(f"DESCRIBE FROM {scan}")]
        counts = ", ".join(f"count({quote(header)})" for header in headers)
        stage.check_room(sum(stage.fetch(f"SELECT {counts} FROM {scan}")[0]))
        names = ", ".join(f"{literal(header)} AS t{index}" for index, header in enumerate(headers))
        stage.db.execute(
            f"CREATE TABLE {name} AS SELECT {names} UNION ALL SELECT COLUMNS(*)::VARCHAR FROM {scan}"
        )
    except duckdb.OutOfMemoryException:
        raise
    except duckdb.Error as error:
        raise damaged(stage) from error
    fields = tuple(f"t{index}" for index in range(len(headers)))
    return Grid(f"(SELECT rowid + 1 AS r, * FROM {name})", fields, Facts(records=True))


def unwrapped(text: str) -> str:
    """Without a Markdown fence around it or comment lines above it."""
    return re.sub(r"\A(?:\s*(?:```|//).*\n)*+\s*", "", text).rstrip().removesuffix("```")


def load_json(stage: Stage, path: Path) -> Grid:
    """A list of objects or of lists, alone or as an object's only such member; or one object a line."""
    text = unwrapped(path.read_text(encoding="utf-8"))
    try:
        content = _parse(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{stage.name} starts like JSON but isn't valid JSON. Export it again.") from error
    if isinstance(content, dict):
        lists = [value for value in content.values() if isinstance(value, list)]
        content = max(lists, key=len, default=[content])
    if all(isinstance(record, dict) for record in content):
        headers = list(dict.fromkeys(key for record in content for key in record))
        content = [headers, *([record.get(key) for key in headers] for record in content)]
    if not all(isinstance(record, list) for record in content):
        raise UserError(f"{stage.name} is JSON, but not a list of records, so it holds no table.")
    rows = ((number, [_as_cell(value) for value in record]) for number, record in enumerate(content, start=1))
    return stage.admit(stage.load_rows(rows, Facts(records=True)))


def _parse(text: str) -> Any:
    # Numbers stay text, so that none of their digits is lost.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
    try:
        return decoder.decode(text)
    except ValueError:
        return [decoder.decode(line) for line in text.split("\n") if line.strip()]


def _as_cell(value: object) -> object:
    return (
        json.dumps(value, ensure_ascii=False)
        if isinstance(value, dict | list)
        else ""
        if value is None
        else value
    )
