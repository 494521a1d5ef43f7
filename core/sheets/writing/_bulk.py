"""The fast path for long tables.

XlsxWriter lays out each sheet with its first rows. The rest are turned into XML here, a column of a batch
at a time, and spliced into the finished file. That is several times faster, and takes constant memory.
"""

import math
import re
import shutil
import zipfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

from core.sheets.writing._sheet import Figure
from core.sheets.writing._values import LARGEST_WHOLE, LONGEST_TEXT, stored

StyleOf = Callable[[int, Any, str], int]
"""From a column, a value in it and any highlight, to the index of the cell's format."""

_COMPRESSION_LEVEL = 2
_NOTHING = type(None)
_NEEDS_CARE = re.compile(r"[&<>\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_x")
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_TEXT_OPEN, _TEXT_CLOSE = ' t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"


@dataclass(frozen=True)
class Splice:
    """Rows of XML that belong after a row (from 1) of a worksheet (from 1)."""

    sheet: int
    after_row: int
    last_cell: str
    xml: IO[bytes]


def rows_xml(
    columns: Sequence[Sequence[Any]],
    letters: Sequence[str],
    first_row: int,
    style_of: StyleOf,
    special: Mapping[tuple[int, int], str],
) -> bytes:
    """`first_row` counts from 0. The `special` cells, by position in the batch, are highlighted."""
    numbers = [str(first_row + offset + 1) for offset in range(len(columns[0]))]
    cells = []
    for index, (letter, values) in enumerate(zip(letters, columns, strict=True)):
        example = next((value for value in values if value is not None), None)
        made = _uniform_cells(letter, numbers, values, style_of(index, example, ""))
        cells.append(
            made
            or [
                _cell(letter + number, value, style_of(index, value, ""))
                for number, value in zip(numbers, values, strict=True)
            ]
        )
    for (offset, index), highlight in special.items():
        value = columns[index][offset]
        style = style_of(index, value, highlight)
        cells[index][offset] = _cell(letters[index] + numbers[offset], value, style)
    starts = [f'<row r="{number}">' for number in numbers]
    return "".join(map("".join, zip(starts, *cells, ["</row>"] * len(starts), strict=True))).encode()


def _uniform_cells(
    letter: str, numbers: Sequence[str], values: Sequence[Any], style: int
) -> list[str] | None:
    """A column's cells where all are of one ordinary kind, which spares a check on each."""
    kinds = set(map(type, values)) - {_NOTHING}
    filled = [value for value in values if value is not None]
    opening, closing = f'" s="{style}"><v>', "</v></c>"
    if kinds == {str} and max(map(len, filled)) <= LONGEST_TEXT // 2:
        opening, closing = f'" s="{style}"{_TEXT_OPEN}', _TEXT_CLOSE
        if _NEEDS_CARE.search("".join(filled)):
            escaped = {value: _escape(str(stored(value))) for value in set(filled)}
            values = [escaped.get(value) for value in values]
    elif kinds == {date}:
        serials = {value: stored(value) for value in set(filled)}
        if any(isinstance(serial, str) for serial in serials.values()):
            return None
        values = [serials.get(value) for value in values]
    elif kinds == {int}:
        if max(map(abs, filled)) > LARGEST_WHOLE:
            return None
    elif not (kinds in ({float}, {Decimal}) and math.isfinite(sum(filled))):
        return None
    return [
        "" if value is None else f'<c r="{letter}{number}{opening}{value!s}{closing}'
        for number, value in zip(numbers, values, strict=True)
    ]


def _cell(address: str, value: Any, style: int) -> str:
    content = stored(value.value if isinstance(value, Figure) else value)
    start = f'<c r="{address}" s="{style}"'
    if content is None:
        return f"{start}/>"
    if isinstance(content, str):
        return f"{start}{_TEXT_OPEN}{_escape(content)}{_TEXT_CLOSE}"
    if isinstance(content, bool):
        return f'{start} t="b"><v>{content:d}</v></c>'
    return f"{start}><v>{content!r}</v></c>"


def _escape(text: str) -> str:
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def splice(frame: IO[bytes], splices: Sequence[Splice], path: Path) -> None:
    """Copies the workbook in `frame` to `path`, with the further rows in their places."""
    with (
        zipfile.ZipFile(frame) as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=_COMPRESSION_LEVEL) as target,
    ):
        for name in source.namelist():
            own = [piece for piece in splices if name == f"xl/worksheets/sheet{piece.sheet}.xml"]
            # Some spreadsheet programs refuse ZIP64, so it is kept for the parts that need it.
            huge = sum(piece.xml.tell() for piece in own) > zipfile.ZIP64_LIMIT * 0.9
            with target.open(name, "w", force_zip64=huge) as part:
                _write_part(source.read(name), own, part)


def _write_part(xml: bytes, splices: Sequence[Splice], part: IO[bytes]) -> None:
    if splices:
        extent = f'<dimension ref="A1:{splices[-1].last_cell}"/>'.encode()
        xml = re.sub(rb"<dimension [^>]*>", extent, xml, count=1)
    for piece in splices:
        end = xml.index(b"</row>", xml.index(b'<row r="%d"' % piece.after_row)) + len(b"</row>")
        part.write(xml[:end])
        piece.xml.seek(0)
        shutil.copyfileobj(piece.xml, part, 2**20)
        xml = xml[end:]
    part.write(xml)
