"""Run a query, and say which of its values the data stands behind."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from decimal import Decimal
from typing import Any

from core.agent._child._lineage import Lineage, trace
from core.agent._child._origin import SCALES, Kind, Origin
from core.agent._figures import NEUTRAL, Evidence, evidence_in, scales_named, values_in
from core.agent._types import Json
from core.runs import Context
from core.sheets import Result, TableInfo, to_json
from core.sheets.language import format_cell

MAX_ROWS = 200
_CELL_CHARS = 300
_PREVIEW_ROWS = 12
_PREVIEW_COLUMNS = 8
_PREVIEW_CELL_CHARS = 80


def query(ctx: Context, payload: Json) -> Json:
    """The result as text of at most `chars`. Only the rows in that text are evidence."""
    result = ctx.tables.query(payload["sql"], max_rows=MAX_ROWS)
    lineage = trace(payload["sql"], result.columns, ctx.tables)
    lines = fitting(map(line_of, [result.columns, *result.rows]), payload["chars"])
    shown = result.rows[: len(lines) - 1]
    count = f"{result.row_count} row{'' if result.row_count == 1 else 's'}"
    if len(shown) < result.row_count:
        count += f", of which the first {len(shown)} are shown. Aggregate or filter, or use write_workbook"
    unfounded = [
        name for name, origin in zip(result.columns, lineage.columns, strict=True) if not origin.kind
    ]
    if len(unfounded) == len(result.columns):
        count += ". These are constants, not results from the data, and can't support a figure"
    return {
        "text": "\n".join([*lines, f"({count}.)"]),
        "evidence": asdict(_evidence(replace(result, rows=shown), lineage, _tables(ctx, lineage))),
        "reads": reads_of(ctx, lineage),
        "preview": _preview(ctx, result) if any(origin.kind for origin in lineage.columns) else None,
        "row_count": result.row_count,
    }


def rows(ctx: Context, payload: Json) -> Json:
    """A whole result, for Python's `sql()`."""
    result = ctx.tables.query(payload["sql"], max_rows=payload["max_rows"])
    lineage = trace(payload["sql"], result.columns, ctx.tables)
    constants = {each for origin in lineage.columns for each in origin.constants}
    cells: set[float] = set()
    for index, origin in enumerate(lineage.columns):
        numbers = [
            float(row[index])
            for row in result.rows[:MAX_ROWS]
            if isinstance(row[index], int | float | Decimal)
        ]
        (cells if origin.kind == Kind.DATA else constants).update(numbers)
    return {
        "columns": result.columns,
        "rows": to_json(result.rows),
        "row_count": result.row_count,
        "from_data": any(origin.kind for origin in lineage.columns) or lineage.rows_from_data,
        "constants": _finite(constants.difference(NEUTRAL)),
        "cells": _finite(cells - constants),
        "bounds": _finite(lineage.literals),
        "reads": reads_of(ctx, lineage),
    }


def reads_of(ctx: Context, lineage: Lineage) -> list[Json]:
    return [
        read_of(each.file, each.sheet, each.range) | {"table": each.name} for each in _tables(ctx, lineage)
    ]


def read_of(file: str, sheet: str | None, cells: str) -> Json:
    return {"file": file, "sheet": sheet, "range": cells}


def line_of(row: Sequence[Any], cell_chars: int = _CELL_CHARS) -> str:
    """A row as JSON, so that no cell can pass for anything but a cell."""
    cells = []
    for value in row:
        text = json.dumps(to_json(value), ensure_ascii=False)
        if isinstance(value, Decimal):
            text = format(value, "f")
            text = text.rstrip("0").rstrip(".") if "." in text else text
        cells.append(text if len(text) <= cell_chars else text[:cell_chars] + '…"')
    return "[" + ", ".join(cells).replace("</", "<\\/") + "]"


def fitting(lines: Iterable[str], room: int) -> list[str]:
    """As many lines as fit. The first two are cut to size if need be, so that something always shows."""
    kept: list[str] = []
    for line in lines:
        if len(line) >= room and len(kept) >= 2:
            break
        share = room // (2 - len(kept)) if len(kept) < 2 else room
        kept.append(line if len(line) <= share else line[: max(0, share - 1)] + "…")
        room -= len(kept[-1]) + 1
    return kept


def _tables(ctx: Context, lineage: Lineage) -> list[TableInfo]:
    return [
        table
        for index, table in enumerate(ctx.tables)
        if table.name.lower() in lineage.tables or (index == 0 and "data" in lineage.tables)
    ]


def _evidence(result: Result, lineage: Lineage, tables: Sequence[TableInfo]) -> Evidence:
    founded = lineage.rows_from_data and any(origin.kind for origin in lineage.columns)
    counted = founded and result.row_count not in lineage.limits
    evidence = Evidence(
        counts=[result.row_count] * counted, bounds=_finite(lineage.literals) if tables else ()
    )
    headings = [
        text for table in tables for text in (table.title, *(f"{c.name} ({c.unit})" for c in table.columns))
    ]
    scales = {scale for heading in headings for scale in scales_named(heading)}
    for index, origin in enumerate(lineage.columns):
        evidence += _column_evidence([to_json(row[index]) for row in result.rows], origin, scales)
    return evidence


def _column_evidence(cells: Sequence[Any], origin: Origin, scales: set[float]) -> Evidence:
    if origin.kind == Kind.CONSTANT:
        return Evidence()
    found = evidence_in(cells)
    if origin.kind == Kind.CHOICE:  # The names of bands, such as "100-500".
        return Evidence(
            labels=[each for each in found.labels if len(each.split()) <= 3 and re.search("[-–<>+]", each)]
        )
    planted = origin.constants.difference(NEUTRAL)
    values = found.without(planted).values
    # A column that is in millions, by its heading or by a division, also vouches for "1.2M".
    scaled = [value * scale for scale in scales | (origin.constants & SCALES) for value in values]
    labels = [label for label in found.labels if not planted.intersection(values_in(label, "."))]
    found = replace(found, values=[*values, *scaled], labels=labels)
    return found.assuming(_finite(origin.addends))


def _finite(values: Iterable[float]) -> list[float]:
    return sorted(filter(math.isfinite, values))


def _preview(ctx: Context, result: Result) -> Json:
    known = {column.name: column for table in ctx.tables for column in table.columns}
    names = result.columns[:_PREVIEW_COLUMNS]
    cells = [
        [
            format_cell(value, known.get(name))[:_PREVIEW_CELL_CHARS]
            for name, value in zip(names, row, strict=False)
        ]
        for row in result.rows[:_PREVIEW_ROWS]
    ]
    return {"columns": names, "rows": cells, "width": len(result.columns)}
