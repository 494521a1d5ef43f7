"""The values, errors, formats, merges and hidden rows of an Excel 97 workbook."""

import io
from datetime import timedelta
from itertools import islice
from typing import Any

from core.sheets._address import Area
from core.sheets.reading.cells._sheet import STYLED_ROWS, Facts, Look, Row
from core.sheets.reading.formats._encoding import guess_encoding

_UNICODE_VERSION = 80
_SAMPLE_TEXTS = 2000
ERROR_CODES = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
_BOLD_WEIGHT = 600
_LABEL_COLUMNS = 16


def open_xls(content: bytes, encoding: str = "") -> Any:
    """Before Excel 97, text is in a code page, which some programs don't name."""
    import xlrd

    def opened(override: str | None) -> Any:
        return xlrd.open_workbook(
            file_contents=content,
            formatting_info=True,
            ragged_rows=True,
            logfile=io.StringIO(),
            encoding_override=override,
        )

    book = opened(None)
    if book.biff_version >= _UNICODE_VERSION or (book.codepage and not encoding):
        return book
    rows = (sheet.row_values(row) for sheet in book.sheets() for row in range(sheet.nrows))
    texts = dict.fromkeys(v for row in rows for v in row if isinstance(v, str) and not v.isascii())
    sample = "\n".join(islice(texts, _SAMPLE_TEXTS)).encode(book.encoding, "replace")
    return opened(encoding or guess_encoding(sample)) if texts else book


def xls_sheet(book: Any, sheet: Any) -> tuple[list[Row], Facts]:
    facts = Facts(sheet.name, bool(sheet.visibility), dates_1904=bool(book.datemode))
    facts.hidden_rows = sorted(row + 1 for row, info in sheet.rowinfo_map.items() if info.hidden)
    facts.hidden_columns = sorted(column for column, info in sheet.colinfo_map.items() if info.hidden)
    facts.merges = [Area(top + 1, left, bottom, right - 1) for top, bottom, left, right in sheet.merged_cells]
    known = {key: found.format_str or "General" for key, found in book.format_map.items()}
    formats = [known.get(style.format_key, "General") for style in book.xf_list]
    if sheet.nrows <= STYLED_ROWS:
        _see_looks(book, sheet, facts)
    return [(row + 1, _xls_values(sheet, row, formats, facts)) for row in range(sheet.nrows)], facts


def _see_looks(book: Any, sheet: Any, facts: Facts) -> None:
    bold = {index for index, font in enumerate(book.font_list) if font.bold or font.weight >= _BOLD_WEIGHT}
    looks = [Look(style.font_index in bold, style.alignment.indent_level) for style in book.xf_list]
    for row in range(sheet.nrows):
        for column, value in enumerate(sheet.row_values(row, 0, _LABEL_COLUMNS)):
            if value != "" and any(look := looks[sheet.cell_xf_index(row, column)]):
                facts.looks[row + 1, column] = look


def _xls_values(sheet: Any, row: int, formats: list[str], facts: Facts) -> list[object]:
    import xlrd

    values: list[Any] = sheet.row_values(row)
    for column, kind in enumerate(sheet.row_types(row)):
        value = values[column]
        if kind == xlrd.XL_CELL_NUMBER:
            facts.see_format(row + 1, column, formats[sheet.cell_xf_index(row, column)])
        elif kind == xlrd.XL_CELL_DATE and 0 <= value < 2_958_466:
            moment = xlrd.xldate_as_datetime(value, facts.dates_1904)
            elapsed = "[h" in formats[sheet.cell_xf_index(row, column)].lower()
            if elapsed:
                facts.see_format(row + 1, column, "[h]:mm")
            start = xlrd.xldate_as_datetime(0, facts.dates_1904)
            values[column] = timedelta(days=value) if elapsed else moment - start if value < 1 else moment
        elif kind == xlrd.XL_CELL_BOOLEAN:
            values[column] = bool(value)
        elif kind == xlrd.XL_CELL_ERROR:
            values[column] = ERROR_CODES.get(value, "#N/A")
    return values
