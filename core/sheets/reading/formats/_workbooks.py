"""Loads each sheet of a workbook, by the best reader that will take it. No macro is ever run."""

import mimetypes
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import duckdb
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from core.errors import UserError
from core.sheets.reading.cells._sheet import Facts, Row
from core.sheets.reading.cells._stage import Grid, Stage
from core.sheets.reading.formats._encoding import encoding_note
from core.sheets.reading.formats._stale_pivots import stale_pivots
from core.sheets.reading.formats._xls import open_xls, xls_sheet
from core.sheets.reading.formats._xlsb import xlsb_sheets
from core.sheets.reading.formats._xlsx_fast import (
    Misfits,
    load_checked,
    read_columns,
    read_misfits,
    usual_kinds,
)
from core.sheets.reading.formats._xlsx_package import Book, SheetPart, read_book
from core.sheets.reading.formats._xlsx_scan import Scan, scan_sheet, sheet_start

FAST_PATH_BYTES = 2**21  # of a sheet's XML
_SMALLEST_CELL_BYTES, _LARGEST_CELL_BYTES = 8, 400
_PROPERTIES = "docProps/core.xml"


def damaged(stage: Stage) -> UserError:
    return UserError(
        f"{stage.name} is damaged or incomplete and can't be opened. Save it again and resend it."
    )


def locked(stage: Stage) -> UserError:
    return UserError(
        f"{stage.name} is encrypted with a password. Save a copy without the password and send that."
    )


@contextmanager
def _parsing(stage: Stage) -> Iterator[None]:
    """Parsers meet damage with every kind of exception, and those in Rust with a panic."""
    try:
        yield
    except (UserError, MemoryError, duckdb.Error, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError as error:
        raise locked(stage) from error
    except BaseException as error:
        if isinstance(error, OSError) and error.errno not in (None, 22):  # the disk's fault, not the file's
            raise
        raise damaged(stage) from error


def _open_calamine(source: Path) -> CalamineWorkbook:
    with source.open("rb") as stream:  # given a path, it would go by the extension
        return CalamineWorkbook.from_filelike(stream)


def _calamine_rows(workbook: CalamineWorkbook, name: str | None) -> list[Row]:
    return list(enumerate(workbook.get_sheet_by_name(name or "").to_python(skip_empty_area=False), start=1))


def load_xlsx(stage: Stage, source: Path, package: ZipFile) -> list[Grid]:
    with _parsing(stage):
        book = read_book(package)
        calamine = cache(lambda: _open_calamine(source))
        grids = [
            stage.admit(_load_xlsx_sheet(stage, source, package, book, sheet, calamine))
            for sheet in book.sheets
        ]
        for grid, sheet in zip(grids, book.sheets, strict=True):
            grid.facts.area_notes += stale_pivots(package, sheet)
        # Slashsheet's own workbooks put the result first, and a log of changes that may be longer after it.
        if grids and _PROPERTIES in package.namelist():
            grids[0].facts.leads = b">Slashsheet</dc:creator>" in package.read(_PROPERTIES)
    return grids


def _load_xlsx_sheet(
    stage: Stage,
    source: Path,
    package: ZipFile,
    book: Book,
    sheet: SheetPart,
    calamine: Callable[[], CalamineWorkbook],
) -> Grid:
    if package.getinfo(sheet.path).file_size < FAST_PATH_BYTES:
        scan = scan_sheet(package, book, sheet)
    else:
        scan, grid = _try_fast(stage, source, package, book, sheet)
        if grid:
            return grid
    stage.check_room(scan.cells)
    if scan.addressed and not scan.sparse:
        try:
            return stage.load_rows(_calamine_rows(calamine(), sheet.name), scan.facts)
        except CalamineError:
            pass  # openpyxl opens a few workbooks that calamine refuses
    return stage.load_rows(list(_openpyxl_rows(source, sheet.name)), scan.facts)


def _try_fast(
    stage: Stage, source: Path, package: ZipFile, book: Book, sheet: SheetPart
) -> tuple[Scan, Grid | None]:
    """fastexcel starts at once, beside the scan, unless the sheet's declared extent is suspect."""
    start, area = sheet_start(package, sheet)
    kinds = usual_kinds(start, book)
    if not kinds:
        return scan_sheet(package, book, sheet), None
    size = package.getinfo(sheet.path).file_size
    declared = area.bottom * (area.right + 1) if area else 0
    # A sheet that declares no extent, or one that can't be true, may hold a stray cell anywhere.
    credible = size // _LARGEST_CELL_BYTES <= declared <= size // _SMALLEST_CELL_BYTES
    width = area.right + 1 if area and credible else 0
    safe = credible and declared <= stage.limits.max_cells
    misfits = Misfits.against(kinds, book)
    with ThreadPoolExecutor(1) as pool:
        reading = read_columns(pool, source, sheet.name, kinds) if safe else None
        scan = scan_sheet(package, book, sheet, width, misfits.see)
        stage.check_room(scan.cells)
        if misfits.too_many or scan.sparse or not scan.addressed:
            return scan, None
        reading = reading or read_columns(pool, source, sheet.name, kinds)
        try:
            rows = read_misfits(package, book, sheet, misfits) if misfits.rows else []
        except CalamineError:
            return scan, None
        columns = reading.result()
    return scan, columns and load_checked(stage, columns, kinds, misfits, rows, scan)


def _openpyxl_rows(source: Path, name: str) -> Iterator[Row]:
    """Slow, but it streams, so a far stray cell costs nothing."""
    mimetypes.knownfiles = []  # it would read system files that a confined child may not
    import openpyxl

    with source.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        sheet: Any = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)[name]
        sheet.reset_dimensions()
        for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
            if values:
                yield number, ["" if value is None else value for value in values]


def load_xls(stage: Stage, source: Path, content: bytes, encoding: str) -> list[Grid]:
    with _parsing(stage):
        try:
            book = open_xls(content, encoding)
            sheets = [xls_sheet(book, sheet) for sheet in book.sheets()]
            if book.encoding_override and sheets:
                sheets[0][1].notes.append(encoding_note(book.encoding_override))
        except Exception as error:  # calamine may still read the values
            if "encrypted" in str(error):
                raise locked(stage) from error
            workbook = _open_calamine(source)
            sheets = [
                (
                    _calamine_rows(workbook, sheet.name),
                    Facts(sheet.name, sheet.visible != SheetVisibleEnum.Visible),
                )
                for sheet in workbook.sheets_metadata
            ]
        return [stage.admit(stage.load_rows(rows, facts)) for rows, facts in sheets]


def read_xlsb(
    source: Path, package: ZipFile, check_room: Callable[[int], None]
) -> Iterator[tuple[list[Row], Facts]]:
    workbook = cache(lambda: _open_calamine(source))
    return xlsb_sheets(package, lambda name: _calamine_rows(workbook(), name), check_room)


def load_xlsb(stage: Stage, source: Path, package: ZipFile) -> list[Grid]:
    with _parsing(stage):
        sheets = read_xlsb(source, package, stage.check_room)
        return [stage.admit(stage.load_rows(rows, facts)) for rows, facts in sheets]


def load_ods(stage: Stage, package: ZipFile) -> list[Grid]:
    from core.sheets.reading.formats._ods import ods_sheets  # lxml is slow to import

    with _parsing(stage):
        if "META-INF/manifest.xml" in package.namelist() and b"encryption-data" in package.read(
            "META-INF/manifest.xml"
        ):
            raise locked(stage)
        with package.open("content.xml") as content:
            return [stage.admit(stage.load_rows(*sheet)) for sheet in ods_sheets(content, stage.check_room)]
