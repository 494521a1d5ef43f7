"""Opening a file of any format that can be edited as a workbook."""

import io
import zipfile
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any, Literal

from core import formats
from core.errors import UserError
from core.sheets.editing._types import Outline, Typed, Value
from core.sheets.editing.cells._typed import interpret
from core.sheets.editing.package._book import Book
from core.sheets.editing.package._package import DamagedError
from core.sheets.editing.package._values import natural_format
from core.sheets.editing.text._file import TextFile

Format = Literal["xlsx", "xls", "xlsb", "ods", "text"]

_EDITABLE: dict[formats.Format, Format] = {
    formats.XLSX: "xlsx",
    formats.XLS: "xls",
    formats.XLSB: "xlsb",
    formats.ODS: "ods",
    formats.TEXT: "text",
}
_COLUMN_WIDTH = 16
_NOT_EDITABLE = (
    "This file is neither a workbook nor a CSV file. Run /convert xlsx, then try again on the result."
)


_Grid = tuple[str, bool, Iterable[tuple[int, Sequence[Any]]]]
"""A sheet's name, whether it is hidden, and its rows with their numbers."""


def format_of(source: Path) -> Format:
    found = formats.sniff(source)
    if found is formats.LOCKED:
        raise UserError("The workbook is protected by a password. Save a copy without one and share that.")
    if found is formats.DAMAGED:
        raise DamagedError("its zip is cut short")
    if found in (formats.TEXT, formats.EMPTY):
        with source.open("rb") as file:
            head = file.read(1024)
        if not head.strip():
            raise UserError("The file is empty.")
        found = formats.DAMAGED if b"\0\0\0\0" in head else formats.text_format(head.decode(errors="ignore"))
    if found not in _EDITABLE:
        raise UserError(_NOT_EDITABLE)
    return _EDITABLE[found]


def edited_name(source: Path, name: str) -> str:
    """The name for an edited copy: the same, unless its ending would no longer be true."""
    kind, path = format_of(source), Path(name)
    if kind == "text" or (kind == "xlsx" and path.suffix.lower() in formats.XLSX.suffixes):
        return name
    macros = False
    if kind == "xlsx":
        with zipfile.ZipFile(source) as archive:
            macros = "xl/vbaProject.bin" in archive.namelist()
    return path.stem + (".xlsm" if macros else ".xlsx")


def outline_of(source: Path) -> Outline:
    if format_of(source) == "text":
        return Outline(is_text=True)
    with open_books(source) as (book,):
        names = {*(word for _, word in book.names), *(table.name.lower() for table in book.tables)}
        return Outline(tuple(tab.name for tab in book.tabs), frozenset(names))


@contextmanager
def open_books(source: Path, count: int = 1) -> Iterator[list[Book]]:
    """Separate views of one workbook. Another format is first copied, values only, into an xlsx."""
    kind = format_of(source)
    data = source.read_bytes() if kind == "xlsx" else _values_as_xlsx(_grids(source, kind))
    try:
        yield [Book(data) for _ in range(count)]
    except UnicodeDecodeError as error:
        raise DamagedError("its text is not valid UTF-8") from error


def typed_copy(file: TextFile, columns: Container[int]) -> Book:
    """Some columns of a text file as a workbook, in which formulas can be worked out."""
    return Book(_values_as_xlsx([("Sheet1", False, _typed_rows(file, columns))]))


def _grids(source: Path, kind: Format) -> Sequence[_Grid]:
    from core.sheets.reading import stored_sheets  # It imports DuckDB, which an xlsx has no need of.

    return (
        [("Sheet1", False, _typed_rows(TextFile(source)))] if kind == "text" else stored_sheets(source, kind)
    )


def _typed_rows(file: TextFile, columns: Container[int] | None = None) -> Iterator[tuple[int, list[Value]]]:
    mark = file.decimal_mark()
    orders = [file.date_format(column)[1] for column in range(len(file.fields(file.height // 2 + 1)))]

    def value(column: int, text: str) -> Value:
        if columns is not None and column not in columns:
            return None
        order = {"d": "dmy", "m": "mdy"}.get("".join(orders[column : column + 1]), "")
        try:
            return interpret(Typed(text, mark, order)).value
        except UserError:
            return text

    for row in range(1, file.height + 1):
        yield row, [value(*field) for field in enumerate(file.values(row))]


def _values_as_xlsx(grids: Sequence[_Grid]) -> bytes:
    import xlsxwriter

    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        style = cache(lambda code: book.add_format({"num_format": code}) if code else None)
        first_visible = next((name for name, hidden, _ in grids if not hidden), None)
        for name, hidden, rows in grids:
            try:
                sheet = book.add_worksheet(name)
            except xlsxwriter.exceptions.XlsxInputError:
                sheet = book.add_worksheet()  # OpenDocument allows names that Excel doesn't.
            if name == first_visible:
                sheet.activate()
            elif hidden:
                sheet.hide()
            for row, values in rows:
                _write_row(sheet, row, values, style)
            sheet.set_column(0, sheet.dim_colmax or 0, _COLUMN_WIDTH)
    return output.getvalue()


def _write_row(sheet: Any, row: int, values: Sequence[Any], style: Callable[[str], Any]) -> None:
    for column, value in enumerate(values):
        code = "[h]:mm:ss" if isinstance(value, timedelta) else natural_format(value)
        write = sheet.write_string if isinstance(value, str) and value else sheet.write
        if write(row - 1, column, value, style(code)) == -1:
            raise UserError("The file has more rows or columns than a workbook can hold.")
