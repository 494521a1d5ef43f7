"""Tools that work on the file's own cells and formulas."""

import re
from dataclasses import asdict

from core.agent._child._grid import grid_of
from core.agent._child._query import line_of, read_of
from core.agent._figures import NEUTRAL, Evidence, evidence_in, numbers_in
from core.agent._types import Json
from core.errors import UserError
from core.runs import Context, InputFile
from core.sheets import TableInfo, to_json

_REFERENCE = re.compile(r"(?<![\w.])\$?[A-Z]{1,3}\$?\d+(?![\w(])|[A-Z]:\$?[A-Z]|\w\[", re.IGNORECASE)


def read_range(ctx: Context, payload: Json) -> Json:
    from core.sheets import editing

    file = _file(ctx, payload)
    sheet, cells = _place(ctx, file, payload)
    grid = grid_of(editing.read_range(file.path, sheet, cells), payload["chars"])
    evidence = evidence_in(to_json(cell.value) for cell in grid.values_of)
    evidence += Evidence([number for cell in grid.formulas_of for number in numbers_in(cell.formula)])
    return {
        "text": grid.text + _out_of_date(ctx, file, sheet),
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
        "text": f"{formula} gives {line_of([value])[1:-1]}" + _out_of_date(ctx, file, sheet, formula),
        "evidence": asdict(evidence if reads_cells else Evidence()),
        "reads": [read_of(file.name, sheet, "")],
    }


def _out_of_date(ctx: Context, file: InputFile, sheet: str, formula: str = "") -> str:
    """The warnings about pivot tables on this sheet, and on those that a formula names."""
    warnings = [
        note.message
        for table in ctx.tables.of_file(file.name)
        if (name := (table.sheet or "").lower()) == sheet.lower() or name in formula.lower()
        for note in table.notes
        if note.kind == "stale_pivot"
    ]
    return "".join(f"\nWarning: {message}" for message in dict.fromkeys(warnings))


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
