"""A file as it is stored, with no search for tables, so that editing sees what reading sees."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from core.errors import UserError
from core.sheets.reading.cells._sheet import Facts, Row
from core.sheets.reading.cells._stage import with_faults
from core.sheets.reading.cells._words import UNCALCULATED
from core.sheets.reading.formats._delimited import find_delimiter, is_wrapped
from core.sheets.reading.formats._encoding import encoding_of
from core.sheets.reading.formats._workbooks import read_xlsb
from core.sheets.reading.formats._xls import open_xls, xls_sheet

_SAMPLE_BYTES = 2**16
_SAMPLE_LINES = 400


class StoredSheet(NamedTuple):
    name: str
    hidden: bool
    rows: list[Row]
    """An error cell is its text."""


def text_dialect(source: Path, encoding: str = "") -> tuple[str, str]:
    """A text file's encoding and delimiter. A file of one column has no delimiter."""
    encoding = encoding_of(source, encoding)
    with source.open("rb") as stream:
        start = stream.read(_SAMPLE_BYTES).decode(encoding, "replace").lstrip("\ufeff")
    lines = re.split(r"\r\n?|\n", start)[:_SAMPLE_LINES]
    if is_wrapped(lines):
        raise UserError(
            "Each line of this file is saved as one quoted cell, so its cells can't be reached one by one. "
            "Run /convert csv or /convert xlsx, and use that copy."
        )
    delimiter = find_delimiter(lines)
    return encoding, delimiter if delimiter == "\t" or delimiter.isprintable() else ""


def stored_sheets(source: Path, kind: str) -> list[StoredSheet]:
    """The values of an `xls`, `xlsb` or `ods` file."""
    try:
        return [StoredSheet(facts.name or "", facts.hidden, rows) for rows, facts in _sheets(source, kind)]
    except MemoryError:
        raise
    except Exception as error:  # Each format's parser has faults of its own.
        raise UserError(
            f"This .{kind} file is damaged or locked. Save it as .xlsx and share that."
        ) from error


def _sheets(source: Path, kind: str) -> Iterator[tuple[list[Row], Facts]]:
    if kind == "xls":
        book = open_xls(source.read_bytes())
        yield from (xls_sheet(book, sheet) for sheet in book.sheets())
        return
    with zipfile.ZipFile(source) as package:
        yield from _ods_sheets(package) if kind == "ods" else _xlsb_sheets(source, package)


def _ods_sheets(package: zipfile.ZipFile) -> Iterator[tuple[list[Row], Facts]]:
    from core.sheets.reading.formats._ods import ods_sheets  # lxml is slow to import

    with package.open("content.xml") as content:
        for rows, facts in ods_sheets(content, lambda _: None):
            yield [(row, ["" if v == UNCALCULATED else v for v in values]) for row, values in rows], facts


def _xlsb_sheets(source: Path, package: zipfile.ZipFile) -> Iterator[tuple[list[Row], Facts]]:
    for rows, facts in read_xlsb(source, package, lambda _: None):
        yield list(with_faults(rows, facts)), facts
