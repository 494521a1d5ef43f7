"""Workbooks and charts made straight from queries, so that their rows never pass through the model."""

from dataclasses import replace
from pathlib import PurePath

from core.agent._child._live import bring_to_life, require_one_kind, without_formulas
from core.agent._child._typed import look_into
from core.agent._types import Json
from core.errors import UserError
from core.runs import Context
from core.sheets import Result
from core.sheets.charts import ChartSpec
from core.sheets.writing import Sheet

_MOST_POINTS = {"bar": 60, "pie": 20}
_MOST_LINE_POINTS = 20_000
_NAME_CHARS = 60


def write_workbook(ctx: Context, payload: Json) -> Json:
    if not payload["sheets"]:
        raise UserError("A workbook needs at least one sheet.")
    for wanted in payload["sheets"]:
        require_one_kind(wanted)
    sheets = [_sheet(ctx, wanted) for wanted in payload["sheets"]]
    queries = look_into(ctx, [wanted["sql"] for wanted in payload["sheets"] if wanted.get("sql")])
    places = (
        " ".join(filter(None, (read["file"], read["sheet"], read["range"]))) for read in queries["reads"]
    )
    source = "; ".join(places)
    path = ctx.artifacts.write_workbook(_file_name(payload["name"], ".xlsx"), sheets, source=source)
    try:
        notes = bring_to_life(path, payload["sheets"])
    except BaseException:
        path.unlink()
        raise
    rows = [sheet.row_count for sheet in sheets if sheet.fields]
    return {"path": str(path), "rows": rows, "notes": notes, **queries}


def write_chart(ctx: Context, payload: Json) -> Json:
    spec = _chart(ctx, payload, payload["kind"], payload["title"])
    path = ctx.artifacts.write_chart(_file_name(payload["title"], ".png"), spec)
    return {"path": str(path), "points": len(spec.labels), **look_into(ctx, [payload["sql"]])}


def _sheet(ctx: Context, wanted: Json) -> Sheet:
    if wanted.get("rows"):
        return Sheet(wanted["name"], [], [], row_count=0)
    result = ctx.tables.query(wanted["sql"], max_rows=0)
    title = wanted.get("title", "")
    sheet = Sheet.of(
        wanted["name"],
        result,
        next(iter(ctx.tables), None),
        rows=without_formulas(wanted["sql"], ctx.tables.stream(wanted["sql"])),
        row_count=result.row_count,
        title=title,
        chart=_chart(ctx, wanted, wanted["chart"], title or wanted["name"]) if "chart" in wanted else None,
    )
    percent = wanted.get("percent", ())
    fields = [replace(each, number_format="0.0%") if each.name in percent else each for each in sheet.fields]
    return replace(sheet, fields=fields)


def _chart(ctx: Context, wanted: Json, kind: str, title: str) -> ChartSpec:
    most = _MOST_POINTS.get(kind, _MOST_LINE_POINTS)
    result = ctx.tables.query(wanted["sql"], max_rows=most)
    if result.row_count > most:
        raise UserError(
            f"A {kind} chart can show {most} rows, and this query has {result.row_count}. Group or limit it."
        )
    if len(result.columns) < 2:
        raise UserError("A chart's query needs a column of labels and then at least one of numbers.")
    labels, *series = ([row[index] for row in result.rows] for index in range(len(result.columns)))
    names = result.columns[1:]
    return ChartSpec(
        kind,  # type: ignore[arg-type]  # the spec checks it
        title,
        labels,
        dict(zip(names, series, strict=True)),
        x_title=result.columns[0],
        y_title=names[0] if len(names) == 1 else "",
        **({"percent": True} if set(names) <= set(wanted.get("percent", ())) else _units(ctx, result)),
    )


def _units(ctx: Context, result: Result) -> Json:
    """A series that keeps a column's name keeps its currency or its percent sign."""
    known = {column.name.lower(): column for table in ctx.tables for column in table.columns}
    units = {
        (each.currency, each.percent) if (each := known.get(name.lower())) else ("", False)
        for name in result.columns[1:]
    }
    currency, percent = units.pop() if len(units) == 1 else ("", False)
    return {"currency": currency, "percent": percent}


def _file_name(wanted: str, suffix: str) -> str:
    stem = PurePath(wanted).stem if wanted.lower().endswith(suffix) else wanted
    words = "".join(char if char.isalnum() or char in "-_" else " " for char in stem).split()
    return ("-".join(words)[:_NAME_CHARS] or "result") + suffix
