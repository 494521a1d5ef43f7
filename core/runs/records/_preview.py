"""The top left corner of each sheet of a file, as text. For `Runner.call`, since it parses the file."""

import re
import zipfile
from collections.abc import Mapping
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import islice
from typing import Any

from core.errors import UserError
from core.runs.context._context import Context as SkillContext
from core.sheets import TableInfo
from core.sheets.language import format_cell

_CELL_CHARS = 300
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_DIGITS = re.compile(r"(?P<before>[^#0]*)(?P<whole>[#,0]+)(?:\.(?P<places>0+))?(?P<after>[^#0?]*)")
_LAYOUT_CODES = re.compile(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]')

_Sheet = dict[str, Any]


def sheets(ctx: SkillContext, wanted: Mapping[str, Any]) -> dict[str, Any]:
    """Every sheet's name, and the batch of `wanted["sheets"]` that holds `wanted["name"]`.

    Each sheet has a `name`, its full `height` and `width`, and `rows` of cells. A cell is its text, whether
    it is a number, whether it is bold, and its full value if the text rounds that.
    """
    file = ctx.files[0]
    if not file.name.lower().endswith((".xlsx", ".xlsm")):
        tables = list(ctx.tables)
        names = [table.name for table in tables]
        shown = [_as_read(ctx, table, wanted) for table in tables[_batch(names, wanted)]]
        return {"names": names, "sheets": shown, "as_read": True}
    from openpyxl import load_workbook

    with file.path.open("rb") as stream:
        try:
            book = load_workbook(stream, read_only=True, data_only=True)
        except (zipfile.BadZipFile, KeyError, OSError, ValueError, SyntaxError) as error:
            raise UserError(f"{file.name} is damaged, or is not a workbook.") from error
        names = [sheet.title for sheet in book.worksheets]
        shown = [_as_laid_out(sheet, wanted) for sheet in book.worksheets[_batch(names, wanted)]]
    return {"names": names, "sheets": shown, "as_read": False}


def _batch(names: list[str], wanted: Mapping[str, Any]) -> slice:
    at = names.index(wanted["name"]) if wanted["name"] in names else 0
    first = at - at % wanted["sheets"]
    return slice(first, first + wanted["sheets"])


def _as_laid_out(sheet: Any, size: Mapping[str, Any]) -> _Sheet:
    """Titles, notes and totals too, and without reading a large sheet to its end."""
    height, width = sheet.max_row or 0, sheet.max_column or 0
    # Some writers state no size, or a wrong one, so one row and one column more are looked at.
    sheet.reset_dimensions()
    found = islice(sheet.iter_rows(max_col=size["columns"] + 1), size["rows"] + 1)
    rows = [[_formatted(cell) for cell in row] for row in found]
    used = max((at + 1 for row in rows for at, cell in enumerate(row) if cell[0]), default=0)
    shown = [row[: min(used, size["columns"])] for row in rows[: size["rows"]]]
    return {"name": sheet.title, "rows": shown, "height": max(height, len(rows)), "width": max(width, used)}


def _as_read(ctx: SkillContext, table: TableInfo, size: Mapping[str, Any]) -> _Sheet:
    columns = table.columns[: size["columns"]]
    names = ", ".join(column.sql for column in columns)
    found = ctx.tables.query(f"SELECT {names} FROM {table.sql} LIMIT {size['rows'] - 1}").rows
    rows = [[[_cut(column.name), column.numeric, True, ""] for column in columns]]
    for row in found:
        pairs = zip(row, columns, strict=True)
        rows.append(
            [[_cut(_in_full(value, column.percent)), column.numeric, False, ""] for value, column in pairs]
        )
    return {"name": table.name, "rows": rows, "height": table.rows + 1, "width": len(table.columns)}


def _formatted(cell: Any) -> list[Any]:
    value, is_bold = cell.value, bool(cell.font and cell.font.b)
    if not isinstance(value, int | float) or isinstance(value, bool):
        return [_cut(format_cell(value)), False, is_bold, ""]
    text, full = _figure(value, cell.number_format), _in_full(value)
    is_whole = re.sub(r"\D", "", text).strip("0") == re.sub(r"\D", "", full).strip("0")
    return [_cut(text), True, is_bold, "" if is_whole else full]


def _in_full(value: Any, percent: bool = False) -> str:
    if not isinstance(value, int | float | Decimal) or isinstance(value, bool):
        return format_cell(value)
    number = Decimal(str(value)).scaleb(2 * percent, _ROUNDING).normalize(_ROUNDING)
    return f"{number:f}{'%' * percent}"


def _cut(text: str) -> str:
    return text if len(text) <= _CELL_CHARS else f"{text[:_CELL_CHARS]}…"


def _figure(value: float, number_format: str) -> str:
    """Symbols, separators, decimals and percent as the format has them. Any other gives the plain value."""
    positive = _LAYOUT_CODES.sub(lambda code: code[1] or "", number_format.partition(";")[0])
    shape = _DIGITS.fullmatch(positive)
    if not shape or shape["whole"].endswith(",") or shape["after"].startswith(","):  # In thousands.
        return f"{value:.15g}"
    size = abs(Decimal(str(value))) * (100 if "%" in shape["after"] else 1)
    rounded = size.quantize(Decimal(1).scaleb(-len(shape["places"] or "")), context=_ROUNDING)
    digits = f"{rounded:,f}" if "," in shape["whole"] else f"{rounded:f}".zfill(shape["whole"].count("0"))
    return f"{'-' if value < 0 else ''}{shape['before']}{digits}{shape['after']}"
