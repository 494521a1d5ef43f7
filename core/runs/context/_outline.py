"""The tables and columns of a request's files, for a parent that must not open them itself."""

from typing import Any

from core.runs.context._context import Context

OUTLINE = f"{__name__}:outline"
"""For `Runner.call`."""


def outline(ctx: Context, _payload: object) -> list[dict[str, Any]]:
    return [
        {
            "name": table.name,
            "file": table.file,
            "place": f"{table.sheet}!{table.range}" if table.sheet else table.range,
            "sheet": table.sheet or "",
            "rows": table.data_range,
            "letters": {column.letter: column.name for column in table.columns},
            "columns": {column.name: column.type for column in table.columns},
            "warnings": [[note.column, note.message] for note in table.notes if note.severity == "warning"],
        }
        for table in ctx.tables
    ]
