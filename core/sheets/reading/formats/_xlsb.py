"""A binary workbook's records: what calamine leaves out, and the values of sheets too sparse for it."""

import struct
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from zipfile import ZipFile

from core.sheets._address import Area
from core.sheets.reading.cells._sheet import Facts, Row, is_sparse
from core.sheets.reading.formats._xls import ERROR_CODES
from core.sheets.reading.formats._xlsx_fast import format_kind
from core.sheets.reading.formats._xlsx_package import BUILT_IN_FORMATS, related_parts

# Record types of [MS-XLSB].
_ROW, _NUMBER_FORMAT, _STYLE, _COLUMNS, _WORKBOOK, _SHEET, _MERGE = 0, 44, 47, 60, 153, 156, 176
_CELL_STYLES_BEGIN, _CELL_STYLES_END = 617, 618
_VALUE_CELLS, _NUMBER_CELLS, _ERROR_CELLS = range(2, 12), (2, 5, 9), (3, 11)
_PACKED_NUMBER, _SHARED_TEXT, _BOOLEAN_CELLS, _SHARED_STRING = 2, 7, (4, 10), 19
_LAST_SERIAL = 2_958_465
_HIDDEN_ROW_FLAG = 0x10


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


def xlsb_sheets(
    package: ZipFile, dense_rows: Callable[[str], list[Row]], check_room: Callable[[int], None]
) -> Iterator[tuple[list[Row], Facts]]:
    """`dense_rows` reads an ordinary sheet, given its name."""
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
                name, content = _wide_string(data, end)[0], package.read(parts[link][1])
                facts = Facts(name, bool(data[0]), dates_1904=dates_1904)
                extent, filled = _scan_xlsb_sheet(content, formats, facts)
                check_room(filled)
                if is_sparse(extent.bottom, extent.right + 1, filled):
                    yield _sparse_rows(content, _shared_strings(package, parts), formats, facts), facts
                else:
                    yield dense_rows(name), facts


def _shared_strings(package: ZipFile, parts: dict[str, tuple[str, str]]) -> list[str]:
    content = b"".join(package.read(path) for kind, path in parts.values() if kind == "sharedStrings")
    return [_wide_string(data, 1)[0] for kind, data in _records(content) if kind == _SHARED_STRING]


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
                facts.faults[row, column] = ERROR_CODES.get(data[8], "#N/A")
            elif kind in _NUMBER_CELLS and style < len(formats):
                facts.see_format(row, column, formats[style])
        elif kind == _MERGE:
            top, bottom, left, right = struct.unpack_from("<4I", data)
            facts.merges.append(Area(top + 1, left, bottom + 1, right))
        elif kind == _COLUMNS and data[16] & 1:
            first, last = struct.unpack_from("<2I", data)
            facts.hidden_columns += range(first, last + 1)
    return Area(1, 0, last_row, last_column), filled


def _sparse_rows(content: bytes, strings: list[str], formats: list[str], facts: Facts) -> list[Row]:
    rows: dict[int, list[object]] = {}
    row = 0
    for kind, data in _records(content):
        if kind == _ROW:
            row = struct.unpack_from("<I", data)[0] + 1
        elif kind in _VALUE_CELLS and kind not in _ERROR_CELLS:
            column, style = struct.unpack_from("<IH", data)
            values = rows.setdefault(row, [])
            values += [""] * (column + 1 - len(values))
            if kind in _NUMBER_CELLS:
                shown = formats[style] if style < len(formats) else "General"
                values[column] = _as_shown(_number(kind, data), shown, facts.dates_1904)
            elif kind == _SHARED_TEXT:
                values[column] = strings[struct.unpack_from("<I", data, 8)[0]]
            else:
                values[column] = bool(data[8]) if kind in _BOOLEAN_CELLS else _wide_string(data, 8)[0]
    return sorted(rows.items())


def _number(kind: int, data: bytes) -> float:
    if kind != _PACKED_NUMBER:
        return float(struct.unpack_from("<d", data, 8)[0])
    # An integer, or a double's first 30 bits; the lowest bit says that it is in hundredths.
    [packed] = struct.unpack_from("<i", data, 8)
    value = packed >> 2 if packed & 2 else struct.unpack("<d", struct.pack("<ii", 0, packed & ~3))[0]
    return float(value / 100 if packed & 1 else value)


def _as_shown(number: float, number_format: str, dates_1904: bool) -> object:
    kind = format_kind(number_format)
    if kind == "float" or not 0 <= number <= _LAST_SERIAL:
        return number
    elapsed = timedelta(seconds=round(number * 86_400))
    if kind == "datetime":
        return (datetime(1904, 1, 1) if dates_1904 else datetime(1899, 12, 30)) + elapsed
    return elapsed if ":mm" in number_format.lower() else number
