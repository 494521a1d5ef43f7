"""Gives a file to its format's loader, and says why when it has none."""

import zipfile
from pathlib import Path

from core import formats
from core.errors import UserError
from core.sheets._options import ReadOptions
from core.sheets.reading.cells._stage import Grid, Stage
from core.sheets.reading.cells._wording import size
from core.sheets.reading.formats._delimited import load_delimited
from core.sheets.reading.formats._encoding import to_utf8
from core.sheets.reading.formats._pasted import split_pasted
from core.sheets.reading.formats._records import load_json, load_parquet, unwrapped
from core.sheets.reading.formats._workbooks import damaged, load_ods, load_xls, load_xlsb, load_xlsx, locked

_SEND = "Send an Excel, OpenDocument or CSV file, or a PDF that has text."


def load_sheets(stage: Stage, source: Path, options: ReadOptions) -> list[Grid]:
    encoding, length = options.encoding, source.stat().st_size
    if length > stage.limits.max_file_bytes:
        raise UserError(
            f"{stage.name} is too large: {size(length)}, and the limit is "
            f"{size(stage.limits.max_file_bytes)}. Send a part of it."
        )
    match found := formats.sniff(source):
        case formats.XLSX | formats.XLSB | formats.ODS:
            return [split_pasted(stage, grid) for grid in _load_package(stage, source, found)]
        case formats.XLS:
            grids = load_xls(stage, source, source.read_bytes(), encoding)
            return [split_pasted(stage, grid) for grid in grids]
        case formats.PARQUET:
            return [load_parquet(stage, source)]
        case formats.PDF:
            from core.sheets.reading.formats.pdf._load import load_pdf  # Its parser is slow to import.

            return load_pdf(stage, source, options)
        case formats.TEXT:
            return _load_text(stage, source, encoding)
        case formats.EMPTY:
            raise UserError(f"{stage.name} is empty (0 bytes). Save it again and resend it.")
        case formats.DAMAGED:
            raise damaged(stage)
        case formats.LOCKED:
            raise locked(stage)
        case formats.ZIP:
            raise UserError(
                f"{stage.name} is a zip archive, not a spreadsheet. "
                "End its name in .zip and send it again, and I will open the files inside."
            )
    raise _not_a_spreadsheet(stage, found.what)


def _not_a_spreadsheet(stage: Stage, what: str) -> UserError:
    return UserError(f"{stage.name} is {what}, not a spreadsheet. {_SEND}")


def _load_package(stage: Stage, source: Path, found: formats.Format) -> list[Grid]:
    try:
        with zipfile.ZipFile(source) as package:
            unpacked = sum(member.file_size for member in package.infolist())
            if unpacked > stage.limits.max_unpacked_bytes:
                raise UserError(
                    f"{stage.name} is too large: it unpacks to {size(unpacked)}, and the limit is "
                    f"{size(stage.limits.max_unpacked_bytes)}. Send a part of it."
                )
            if found is formats.ODS:
                return load_ods(stage, package)
            return (load_xlsb if found is formats.XLSB else load_xlsx)(stage, source, package)
    except formats.ZIP_FAULTS as error:
        raise damaged(stage) from error


def _load_text(stage: Stage, source: Path, encoding: str) -> list[Grid]:
    text = to_utf8(source, stage.folder, encoding)
    if text is None:
        raise UserError(
            f"{stage.name} is not a spreadsheet, or is damaged: it holds unreadable data. {_SEND}"
        )
    found = formats.text_format(unwrapped(text.start.lstrip()))
    if found is formats.MARKUP:
        from core.sheets.reading.formats._markup import load_markup  # lxml is slow to import

        if grids := load_markup(stage, text.path):
            grids[0].facts.notes += text.notes
            return grids
        raise _not_a_spreadsheet(stage, f"{found.what} with no table")
    grid = load_json(stage, text.path) if found is formats.JSON else load_delimited(stage, text)
    grid.facts.notes += text.notes
    return [grid]
