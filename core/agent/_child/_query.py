"""Run a query, and say which of its values the data stands behind."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from decimal import Decimal
from typing import Any

from core.agent._child._facts import facts_of
from core.agent._child._lineage import Lineage, trace
from core.agent._child._origin import SCALES, Kind, Origin
from core.agent._child._preview import preview_of
from core.agent._figures import NEUTRAL, PERIOD_KINDS, Evidence, evidence_in, scales_named, values_in
from core.agent._types import Json
from core.runs import Context
from core.sheets import Result, TableInfo, quote, to_json
from core.sheets.cautions import cautions_of

MAX_ROWS = 200
_CELL_CHARS = 300
_COUNTED_BY_EYE = 20


def query(ctx: Context, payload: Json) -> Json:
    """The result as text of at most `chars`. Only the rows in that text are evidence."""
    result = ctx.tables.query(payload["sql"], max_rows=MAX_ROWS)
    lineage = trace(payload["sql"], result.columns, ctx.tables)
    return report_of(ctx, result, lineage, payload["chars"]) | review_of(ctx, payload["sql"], result, lineage)


def report_of(ctx: Context, result: Result, lineage: Lineage, chars: int) -> Json:
    lines = fitting(map(line_of, [result.columns, *result.rows]), chars)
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
        "preview": preview_of(ctx, result, lineage)
        if any(origin.kind for origin in lineage.columns)
        else None,
        "row_count": result.row_count,
    }


def review_of(ctx: Context, sql: str, result: Result, lineage: Lineage) -> Json:
    """The query's cautions, and the rates and amounts in it, each with the values that it bears on."""
    assumed: dict[tuple[str, float], list[float]] = {}
    for index, origin in enumerate(lineage.columns):
        for each in sorted(origin.sense.assumptions):
            assumed.setdefault(each, []).extend(numbers_of(row[index] for row in result.rows[:MAX_ROWS]))
    return {
        "cautions": list(map(asdict, cautions_of(ctx.tables, sql, result))),
        "assumptions": [[*each, values] for each, values in assumed.items()],
    }


def numbers_of(cells: Iterable[Any]) -> list[float]:
    return _finite(float(cell) for cell in cells if type(cell) in (int, float, Decimal))


def rows(ctx: Context, payload: Json) -> Json:
    """A whole result, for Python's `sql()`."""
    result = ctx.tables.query(payload["sql"], max_rows=payload["max_rows"])
    lineage = trace(payload["sql"], result.columns, ctx.tables)
    constants = {each for origin in lineage.columns for each in origin.constants}
    cells: set[float] = set()
    for index, origin in enumerate(lineage.columns):
        numbers = numbers_of(row[index] for row in result.rows[:MAX_ROWS])
        (cells if origin.kind == Kind.DATA else constants).update(numbers)
    review = review_of(ctx, payload["sql"], replace(result, rows=result.rows[:MAX_ROWS]), lineage)
    kinds = dict(zip(result.columns, result.types, strict=True))
    for name in (each for each in payload["summed"] if kinds.get(each) in ("integer", "decimal")):
        as_summed = f"SELECT sum({quote(name)}) FROM ({payload['sql'].rstrip('; ')}\n)"
        review["cautions"] += map(asdict, cautions_of(ctx.tables, as_summed))
    tests = {test for origin in lineage.columns for test in origin.sense.tests}
    return review | {
        "periods": sorted(test for test in tests if test[0] in PERIOD_KINDS),
        "columns": result.columns,
        "rows": to_json(result.rows),
        "row_count": result.row_count,
        "from_data": any(origin.kind for origin in lineage.columns) or lineage.rows_from_data,
        "constants": _finite(constants.difference(NEUTRAL)),
        "cells": _finite(cells - constants),
        "bounds": _finite(lineage.literals),
        "names": facts_of(result.columns, to_json(result.rows[:MAX_ROWS]), lineage)[1],
        "reads": reads_of(ctx, lineage),
    }


def reads_of(ctx: Context, lineage: Lineage) -> list[Json]:
    """None where the query names a table and takes nothing from it."""
    tables = _tables(ctx, lineage) if any(origin.kind for origin in lineage.columns) else []
    return [read_of(each.file, each.sheet, each.range) | {"table": each.name} for each in tables]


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
        counts=[*[result.row_count] * counted, *(lineage.factors if founded else ())],
        bounds=_finite(lineage.literals) if tables else (),
    )
    headings = [
        text for table in tables for text in (table.title, *(f"{c.name} ({c.unit})" for c in table.columns))
    ]
    scales = {scale for heading in headings for scale in scales_named(heading)}
    cells = to_json(result.rows)
    facts, names = facts_of(result.columns, cells, lineage)
    for index, (name, origin) in enumerate(zip(result.columns, lineage.columns, strict=True)):
        evidence += _column_evidence([row[index] for row in cells], origin, scales)
        if len(cells) <= _COUNTED_BY_EYE and not origin.sense.is_amount:  # "The 2 euro accounts"
            evidence += Evidence(
                counts=[*{*Counter(str(row[index]) for row in cells).values()} - {1}] * founded
            )
        own = [fact for fact in facts if fact.series == name]
        units = (1, *scales, *(origin.constants & SCALES))
        evidence += Evidence(facts=[fact._replace(value=fact.value * unit) for unit in units for fact in own])
        if len(own) > 2 and own[0].trend:  # "It fell in 4 of 12 months."
            evidence += Evidence(
                counts=[sum(f.value > 0 for f in own), sum(f.value < 0 for f in own), len(own)]
            )
    return evidence + Evidence(names=names)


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
