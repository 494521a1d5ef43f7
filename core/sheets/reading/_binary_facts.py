"""Errors, formats, merges and hidden rows in the two binary Excel formats."""

import io
import struct
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from zipfile import ZipFile

from core.sheets._address import Area
from core.sheets.reading._sheet import Facts, Row
from core.sheets.reading._xlsx_package import BUILT_IN_FORMATS, related_parts

_ERROR_CODES = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
# Record types of [MS-XLSB].
_ROW, _NUMBER_FORMAT, _STYLE, _COLUMNS, _WORKBOOK, _SHEET, _MERGE = 0, 44, 47, 60, 153, 156, 176
_CELL_STYLES_BEGIN, _CELL_STYLES_END = 617, 618
_VALUE_CELLS, _NUMBER_CELLS, _ERROR_CELLS = range(2, 12), (2, 5, 9), (3, 11)
_HIDDEN_ROW_FLAG = 0x10


def open_xls(content: bytes) -> Any:
    import xlrd

    return xlrd.open_workbook(
        file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )


def xls_sheet(book: Any, sheet: Any) -> tuple[list[Row], Facts]:
    facts = Facts(sheet.name, bool(sheet.visibility), dates_1904=bool(book.datemode))
    facts.hidden_rows = sorted(row + 1 for row, info in sheet.rowinfo_map.items() if info.hidden)
    facts.hidden_columns = sorted(column for column, info in sheet.colinfo_map.items() if info.hidden)
    facts.merges = [Area(top + 1, left, bottom, right - 1) for top, bottom, left, right in sheet.merged_cells]
    known = {key: found.format_str or "General" for key, found in book.format_map.items()}
    formats = [known.get(style.format_key, "General") for style in book.xf_list]
    return [(row + 1, _xls_values(sheet, row, formats, facts)) for row in range(sheet.nrows)], facts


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
            start = xlrd.xldate_as_datetime(0, facts.dates_1904)
            values[column] = timedelta(days=value) if elapsed else moment - start if value < 1 else moment
        elif kind == xlrd.XL_CELL_BOOLEAN:
            values[column] = bool(value)
        elif kind == xlrd.XL_CELL_ERROR:
            values[column] = _ERROR_CODES.get(value, "#N/A")
    return values


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Each starts with its type and length, seven bits to the byte."""
    position = 0
    while position < len(data):
        head = []
        for _ in range(2):
            number = shift = 0
            while True:
                byte = data[position]
                number, shift, position = number | (byte & 0x7F) << shift, shift + 7, position + 1
                if byte < 0x80:
                    break
            head.append(number)
        yield head[0], data[position : position + head[1]]
        position += head[1]


def _wide_string(data: bytes, start: int) -> tuple[str, int]:
    end = start + 4 + 2 * struct.unpack_from("<I", data, start)[0]
    return data[start + 4 : end].decode("utf-16-le", "replace"), end


def xlsb_facts(package: ZipFile) -> Iterator[tuple[Facts, Area, int]]:
    """For each sheet: its facts, its extent and its number of filled cells."""
    main = next(name for name in package.namelist() if name.lower().endswith("workbook.bin"))
    parts = related_parts(package, main)
    styles = next((path for kind, path in parts.values() if kind == "styles"), "")
    formats = _xlsb_formats(package.read(styles)) if styles else []
    dates_1904 = False
    for kind, data in _records(package.read(main)):
        if kind == _WORKBOOK:
            dates_1904 = bool(data[0] & 1)
        elif kind == _SHEET:
            link, end = _wide_string(data, 8)
            if parts.get(link, ("",))[0] == "worksheet":
                facts = Facts(_wide_string(data, end)[0], bool(data[0]), dates_1904=dates_1904)
                yield facts, *_scan_xlsb_sheet(package.read(parts[link][1]), formats, facts)


def _xlsb_formats(styles: bytes) -> list[str]:
    codes, formats, inside = dict(BUILT_IN_FORMATS), [], False
    for kind, data in _records(styles):
        if kind == _NUMBER_FORMAT:
            codes[struct.unpack_from("<H", data)[0]] = _wide_string(data, 2)[0]
        elif kind in (_CELL_STYLES_BEGIN, _CELL_STYLES_END):
            inside = kind == _CELL_STYLES_BEGIN
        elif kind == _STYLE and inside:
            formats.append(codes.get(struct.unpack_from("<H", data, 2)[0], "General"))
    return formats


def _scan_xlsb_sheet(content: bytes, formats: list[str], facts: Facts) -> tuple[Area, int]:
    row = last_row = last_column = filled = 0
    for kind, data in _records(content):
        if kind == _ROW:
            row = struct.unpack_from("<I", data)[0] + 1
            if data[11] & _HIDDEN_ROW_FLAG:
                facts.hidden_rows.append(row)
        elif kind in _VALUE_CELLS:
            column, style = struct.unpack_from("<IH", data)
            last_row, last_column, filled = row, max(last_column, column), filled + 1
            if kind in _ERROR_CELLS:
                facts.faults[row, column] = _ERROR_CODES.get(data[8], "#N/A")
            elif kind in _NUMBER_CELLS and style < len(formats):
                facts.see_format(row, column, formats[style])
        elif kind == _MERGE:
            top, bottom, left, right = struct.unpack_from("<4I", data)
            facts.merges.append(Area(top + 1, left, bottom + 1, right))
        elif kind == _COLUMNS and data[16] & 1:
            first, last = struct.unpack_from("<2I", data)
            facts.hidden_columns += range(first, last + 1)
    return Area(1, 0, last_row, last_column), filled
