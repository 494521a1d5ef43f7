"""Tools that work on the file's own cells and formulas."""

import re
from dataclasses import asdict
from typing import TYPE_CHECKING

from core.agent._child._grid import grid_of
from core.agent._child._query import line_of, read_of
from core.agent._figures import NEUTRAL, Evidence, evidence_in, numbers_in
from core.agent._types import Json
from core.errors import UserError
from core.runs import Context, InputFile
from core.sheets import TableInfo, to_json

if TYPE_CHECKING:
    from core.sheets.editing import Edit, Typed

_NEW_SHEET_ROWS = 100_000
_REFERENCE = re.compile(r"(?<![\w.])\$?[A-Z]{1,3}\$?\d+(?![\w(])|[A-Z]:\$?[A-Z]|\w\[", re.IGNORECASE)
_NEEDS = {
    "set": ("range", "value"),
    "add_column": ("name", "value"),
    "format": ("range",),
    "add_sheet": ("name", "sql"),
}
_ALSO_TAKES = {
    "set": ("sheet", "number_format", "highlight"),
    "add_column": ("sheet", "range", "number_format"),
    "format": ("sheet", "number_format", "highlight"),
    "add_sheet": (),
}
_FORMULA_WITHOUT_SIGN = re.compile(r"(?:[A-Z][A-Z.]+\(.*\)|\(?\$?[A-Z]{1,3}\$?\d+ ?[-+*/&].+)")


def read_range(ctx: Context, payload: Json) -> Json:
    from core.sheets import editing

    file = _file(ctx, payload)
    sheet, cells = _place(ctx, file, payload)
    grid = grid_of(editing.read_range(file.path, sheet, cells), payload["chars"])
    evidence = evidence_in(to_json(cell.value) for cell in grid.values_of)
    evidence += Evidence([number for cell in grid.formulas_of for number in numbers_in(cell.formula)])
    return {
        "text": grid.text,
        "evidence": asdict(evidence),
        "reads": [read_of(file.name, sheet, cells)],
    }


def check_formula(ctx: Context, payload: Json) -> Json:
    from core.sheets import editing

    file = _file(ctx, payload)
    sheet, _ = _place(ctx, file, payload)
    formula = "=" + payload["formula"].strip().removeprefix("=")
    value = to_json(editing.evaluate_formula(file.path, sheet, formula))
    reads_cells = _REFERENCE.search(re.sub(r'"[^"]*"', "", formula))
    written = numbers_in(formula)
    evidence = evidence_in([value]).without(set(written).difference(NEUTRAL)) + Evidence(bounds=written)
    return {
        "text": f"{formula} gives {line_of([value])[1:-1]}",
        "evidence": asdict(evidence if reads_cells else Evidence()),
        "reads": [read_of(file.name, sheet, "")],
    }


def edit_workbook(ctx: Context, payload: Json) -> Json:
    from core.sheets import editing

    file = _file(ctx, {})
    if not payload["edits"]:
        raise UserError("There are no edits to make.")
    edits = [edit for wanted in payload["edits"] for edit in _edits(ctx, file, wanted)]
    # The source may be an earlier edit of the same name.
    target = ctx.artifacts.path(f"version-{file.version + 1}/{editing.edited_name(file.path, file.name)}")
    report = editing.edit_workbook(
        file.path,
        target,
        edits,
        accept_losses=payload.get("accept_losses", False),
        encoding=file.options.encoding,
    )
    reads = [
        read_of(file.name, edit.sheet, getattr(edit, "range", "")) for edit in edits if hasattr(edit, "sheet")
    ]
    return {"path": str(target), "lines": report.lines, "summary": " ".join(report.summaries), "reads": reads}


def _file(ctx: Context, payload: Json) -> InputFile:
    wanted = payload.get("file", "").lower()
    for file in ctx.files:
        if wanted in ("", file.name.lower()):
            return file
    raise UserError(
        f"That file isn't in this conversation. Files: {', '.join(each.name for each in ctx.files)}."
    )


def _place(ctx: Context, file: InputFile, payload: Json) -> tuple[str, str]:
    """With no sheet named, it is the one that holds the file's main table."""
    named, _, cells = payload.get("range", "").rpartition("!")
    sheet = named.strip("'").replace("''", "'") or payload.get("sheet", "")
    table = _table(ctx, file, sheet)
    return sheet or (table and table.sheet) or "", cells


def _table(ctx: Context, file: InputFile, sheet: str) -> TableInfo | None:
    tables = ctx.tables.of_file(file.name)
    return next((each for each in tables if sheet.lower() in ("", (each.sheet or "").lower())), None)


def _edits(ctx: Context, file: InputFile, wanted: Json) -> list["Edit"]:
    from core.sheets import editing

    action = wanted["action"]
    _require_keys(action, wanted)
    sheet, cells = _place(ctx, file, wanted)
    number_format, highlight = wanted.get("number_format", ""), wanted.get("highlight", "")
    look = editing.FormatCells(sheet, cells, number_format, highlight)
    value = wanted.get("value")
    if action == "set":
        typed = editing.parse_value(value, file.options) if isinstance(value, str) else value
        return [*([look] if number_format or highlight else []), editing.SetCells(sheet, cells, typed)]
    if action == "format":
        return [look]
    if action == "add_column":
        table = _table(ctx, file, sheet)
        rows = cells or (table.data_range if table else "")
        return [editing.FillColumn(sheet, wanted["name"], _filling(value, file), rows, number_format)]
    result = ctx.tables.query(wanted["sql"], max_rows=_NEW_SHEET_ROWS)
    if result.row_count > _NEW_SHEET_ROWS:
        raise UserError(f"A new sheet can have {_NEW_SHEET_ROWS:,} rows. Use write_workbook for more.")
    return [editing.AddSheet(wanted["name"], [result.columns, *result.rows])]


def _require_keys(action: str, wanted: Json) -> None:
    if missing := [key for key in _NEEDS[action] if key not in wanted]:
        raise UserError(f"The action {action} needs {' and '.join(missing)}.")
    taken = ("action", *_NEEDS[action], *_ALSO_TAKES[action])
    if unused := [key for key, given in wanted.items() if key not in taken and given not in ("", None)]:
        raise UserError(
            f"The action {action} takes no {' or '.join(unused)}. It takes: {', '.join(taken[1:])}."
        )


def _filling(value: object, file: InputFile) -> "str | Typed":
    """A new column's formula, or the one value that each of its rows gets."""
    from core.sheets import editing

    if not isinstance(value, str):
        return editing.Typed("" if value is None else str(value), "point")
    if _FORMULA_WITHOUT_SIGN.fullmatch(value):
        raise UserError(f"Start the formula {value} with =, or put it in double quotes if it is text.")
    return value if value.lstrip().startswith("=") else editing.parse_value(value, file.options)
