"""The top left corner of each sheet of a file, as text. For `Runner.call`, since it parses the file."""

import re
import zipfile
from collections.abc import Iterator, Mapping
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import islice
from typing import Any

from core.errors import UserError
from core.runs._context import Context as SkillContext
from core.runs._types import InputFile
from core.sheets.language import format_cell

_CELL_CHARS = 300
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_DIGITS = re.compile(r"(?P<before>[^#0]*)(?P<whole>[#,0]+)(?:\.(?P<places>0+))?(?P<after>[^#0?]*)")
_LAYOUT_CODES = re.compile(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]')

_Sheet = dict[str, Any]


def sheets(ctx: SkillContext, size: Mapping[str, int]) -> list[_Sheet]:
    """Each has a `name`, `rows` of [text, is a number, is bold], and its full `height` and `width`."""
    file = ctx.files[0]
    is_xlsx = file.name.lower().endswith((".xlsx", ".xlsm"))
    return list(islice(_as_laid_out(file, size) if is_xlsx else _as_read(ctx, size), size["sheets"]))


def _as_laid_out(file: InputFile, size: Mapping[str, int]) -> Iterator[_Sheet]:
    """Titles, notes and totals too, and without reading a large sheet to its end."""
    from openpyxl import load_workbook

    with file.path.open("rb") as stream:
        try:
            book = load_workbook(stream, read_only=True, data_only=True)
        except (zipfile.BadZipFile, KeyError, OSError, ValueError, SyntaxError) as error:
            raise UserError(f"{file.name} is damaged, or is not a workbook.") from error
        for sheet in book.worksheets:
            found = islice(sheet.iter_rows(max_col=size["columns"]), size["rows"])
            rows = [[_formatted(cell) for cell in row] for row in found]
            width = max((at + 1 for row in rows for at, cell in enumerate(row) if cell[0]), default=0)
            shown = [row[:width] for row in rows]
            yield {"name": sheet.title, "rows": shown, "height": sheet.max_row, "width": sheet.max_column}


def _as_read(ctx: SkillContext, size: Mapping[str, int]) -> Iterator[_Sheet]:
    for table in ctx.tables:
        columns = table.columns[: size["columns"]]
        names = ", ".join(column.sql for column in columns)
        found = ctx.tables.query(f"SELECT {names} FROM {table.sql} LIMIT {size['rows'] - 1}").rows
        rows = [[[column.name, column.numeric, True] for column in columns]]
        for row in found:
            pairs = zip(row, columns, strict=True)
            rows.append(
                [[format_cell(v, column)[:_CELL_CHARS], column.numeric, False] for v, column in pairs]
            )
        yield {"name": table.name, "rows": rows, "height": table.rows + 1, "width": len(table.columns)}


def _formatted(cell: Any) -> list[Any]:
    value = cell.value
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    text = _figure(value, cell.number_format) if is_number else format_cell(value)
    return [text[:_CELL_CHARS], is_number, bool(cell.font and cell.font.b)]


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
