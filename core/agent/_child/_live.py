"""The live part of a new workbook: sheets that the model writes out, and columns of formulas."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.agent._types import Json
from core.errors import UserError
from core.sheets import CachedFile, ReadLimits, ReadOptions, Tables, column_letter

if TYPE_CHECKING:
    from core.sheets.revising import Step

_SQL_TEXT = re.compile(r"(?P<compared>(?:[=<>]|LIKE|IN\s*\()\s*)?'(?P<text>(?:[^']|'')*)'", re.IGNORECASE)
_WITH_ROWS, _WITH_SQL = ("formats", "chart_range"), ("title", "percent", "formulas")
_HEADER_COLOUR = "DDE5F0"
_HEADER_WITHIN_ROWS = 6


def require_one_kind(wanted: Json) -> None:
    if bool(wanted.get("rows")) == bool(wanted.get("sql")):
        raise UserError(f"Give the sheet {wanted['name']} either sql or rows.")
    kind, others = ("rows", _WITH_SQL) if wanted.get("rows") else ("sql", _WITH_ROWS)
    if unused := [key for key in others if wanted.get(key)]:
        raise UserError(f"A sheet with {kind} takes no {' or '.join(unused)}.")
    if kind == "rows" and bool(wanted.get("chart")) != bool(wanted.get("chart_range")):
        raise UserError("A chart of rows needs chart and chart_range, such as A1:C7 with its header.")


def without_formulas(sql: str, rows: Iterable[Sequence[Any]]) -> Iterable[Sequence[Any]]:
    """A query's text stays text, so that no cell becomes a formula. Refuse a query that builds one."""
    texts = (found["text"] for found in _SQL_TEXT.finditer(sql) if not found["compared"])
    return map(_not_a_formula, rows) if any(text.startswith("=") for text in texts) else rows


def _not_a_formula(row: Sequence[Any]) -> Sequence[Any]:
    if text := next((cell for cell in row if isinstance(cell, str) and re.match(r"=[^=]", cell)), None):
        raise UserError(
            f"The query gives {text[:60]}, which would be stored as text. For live formulas, write the "
            "sheet out as rows, or add formulas over column names to the query's sheet."
        )
    return row


def bring_to_life(path: Path, sheets: Sequence[Json]) -> list[str]:
    """Fill in the workbook at `path`, which has the queries' sheets and empty ones. Returns any warnings."""
    from core.sheets.editing import outline_of
    from core.sheets.reading import build_cache
    from core.sheets.revising import Original, revise

    live = [wanted for wanted in sheets if wanted.get("rows") or wanted.get("formulas")]
    if not live:
        return []
    names = outline_of(path).sheets
    for name in (wanted["name"] for wanted in live):
        if name not in names or sum(name.casefold() == each["name"].casefold() for each in sheets) > 1:
            raise UserError(
                f"“{name}” can't name a sheet. Use a name of its own, with up to 31 plain characters."
            )
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch, ExitStack() as stack:

        @cache
        def tables() -> Tables:
            build_cache(path, path.name, Path(scratch, "new.duckdb"), ReadOptions(), ReadLimits())
            opened = Tables([CachedFile(path.name, Path(scratch, "new.duckdb"))])
            stack.callback(opened.close)
            return opened

        target = Path(scratch, path.name)
        report = revise(Original(path, path.name, ReadOptions(), tables), target, list(_steps(live))).report
        target.replace(path)
    return list(report.notes)


def _steps(sheets: Sequence[Json]) -> Iterator["Step"]:
    """Contents first, as a formula, a width or a chart may depend on a later sheet."""
    from core.sheets.revising import Step

    for wanted in sheets:
        for column in wanted.get("formulas", ()):
            formula = "=" + column["value"].strip().removeprefix("=")
            yield Step("add_column", wanted["name"], **{**column, "value": formula})
    written = {wanted["name"]: wanted for wanted in sheets if wanted.get("rows")}
    for name, wanted in written.items():
        width = max(1, *map(len, wanted["rows"]))
        yield Step("set", name, "A1", values=[[*row, *[None] * (width - len(row))] for row in wanted["rows"]])
    for name, wanted in written.items():
        yield from _usual_look(name, wanted["rows"])
        yield from (Step("format", name, **look) for look in wanted.get("formats", ()))
    for name, wanted in written.items():
        yield Step("width", name)
        if kind := wanted.get("chart"):
            yield Step("chart", name, wanted["chart_range"], how="column" if kind == "bar" else kind)


def _usual_look(sheet: str, rows: Sequence[Sequence[Any]]) -> Iterator["Step"]:
    """A lone first cell is a title, and the first row of several labels is the header."""
    from core.sheets.revising import Step

    filled = [[cell for cell in row if cell not in (None, "")] for row in rows[:_HEADER_WITHIN_ROWS]]
    if len(filled[0]) == 1 and any(len(row) > 1 for row in filled):
        yield Step("format", sheet, "A1", bold=True)
    for number, row in enumerate(filled, 1):
        if len(row) > 1 and all(isinstance(cell, str) and not re.match(r"[-=\d]", cell) for cell in row):
            cells = f"A{number}:{column_letter(len(rows[number - 1]) - 1)}{number}"
            yield Step("format", sheet, cells, bold=True, highlight=_HEADER_COLOUR)
            yield Step("freeze", sheet, count=number)
            return
