"""One quick pass over a sheet's XML, for what calamine hides: errors, missing values, formats, extent."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from zipfile import ZipFile

from core.sheets._address import Area, column_index, parse_area
from core.sheets.language import format_currency, format_side
from core.sheets.reading.cells._sheet import COLUMN_SUM, ColumnSum, Facts, is_sparse
from core.sheets.reading.cells._words import UNCALCULATED
from core.sheets.reading.formats._xlsx_package import Book, SheetPart

_CHUNK = 2**20
_MAX_ROW_BYTES = 2**26
_FORMAT_SAMPLE_BYTES = 2**17
_ADDRESS = re.compile(rb'\sr="([A-Z]+)(\d+)"')
# The cells of dynamic arrays and of cube formulas also have cm or vm.
_NUMBER_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"(?: s="(\d+)")?(?: t="n")?(?: [cv]m="\d+")*>')
_FAR_CELL = re.compile(rb' r="([A-Z][A-Z]+)\d+"[^>/]*>')
_ERROR = re.compile(rb' t="e"[^>]*(?<!/)>(?:<f[^>]*/>|<f.*?</f>)?\s*(?:<v>([^<]*))?', re.DOTALL)
_NO_VALUE = re.compile(rb"<f(?:[ ][^>]*)?(?:/>|(?<!/)>[^<]*</f>)\s*(<v\s*/>|<v></v>)?\s*</c>")
_COLUMN_SUM = re.compile(rf"<f[^>]*>{COLUMN_SUM}</f>".encode())
_FORMULA_CELL = re.compile(rb'<c r="([A-Z]+)\d+"[^>]*><f')
_MAX_SUMS, _MAX_SUMS_IN_A_CHUNK = 20_000, 2000
_HIDDEN_COLUMN = re.compile(rb'<col [^>]*(?:hidden="(?:1|true)"|width="0(?:\.0*)?")[^>]*>')
_HIDDEN_ROW = re.compile(rb'<row [^>]*hidden="(?:1|true)"[^>]*>')


@dataclass
class Scan:
    facts: Facts
    cells: int = 0
    last_row: int = 0
    width: int = 0
    addressed: bool = True  # cells carry their address, as in every file that Excel writes

    @property
    def sparse(self) -> bool:
        return is_sparse(self.last_row, self.width, self.cells)


def sheet_start(package: ZipFile, sheet: SheetPart) -> tuple[bytes, Area | None]:
    """The first rows' XML, and the extent that the sheet declares."""
    start = next(_chunks(package, sheet.path))
    match = re.search(rb'<dimension ref="([A-Z\d:]+)"', start[:4096])
    return start, parse_area(match[1].decode()) if match else None


def count_cells(xml: bytes) -> int:
    return xml.count(b"</v>") + (xml.count(b"</is>") if b"S" in xml else 0)  # as in inlineStr


def scan_sheet(
    package: ZipFile,
    book: Book,
    sheet: SheetPart,
    known_width: int = 0,
    on_rows: Callable[[bytes, list[int]], None] | None = None,
) -> Scan:
    """`on_rows` gets each piece of XML, and the positions in it of formulas without a value."""
    scan = Scan(Facts(sheet.name, sheet.hidden, dates_1904=book.dates_1904))
    # Formats are sampled, unless a column could change its currency or its side further down.
    every_format = len({format_currency(code) for code in book.formats} - {""}) > 1
    every_format = every_format or any(map(format_side, book.formats))
    for index, chunk in enumerate(_chunks(package, sheet.path)):
        if not index:
            _see_start(scan, chunk)
            if book.looks and package.getinfo(sheet.path).file_size < _CHUNK:
                _see_looks(scan.facts, chunk, book)
        if every_format or not index:
            _see_formats(scan, chunk if every_format else chunk[:_FORMAT_SAMPLE_BYTES], book.formats)
        scan.cells += count_cells(chunk)
        _see_extent(scan, chunk, known_width)
        uncalculated = _see_faults(scan.facts, chunk)
        _see_sums(scan.facts, chunk)
        if on_rows:
            on_rows(chunk, uncalculated)
        if b"h" in chunk and b'hidden="' in chunk:  # one byte is far quicker to rule out
            rows = (re.search(rb' r="(\d+)"', tag) for tag in _HIDDEN_ROW.findall(chunk))
            scan.facts.hidden_rows += [int(row[1]) for row in rows if row]
        if not chunk.endswith(b"</row>"):
            areas = (parse_area(ref.decode()) for ref in re.findall(rb'<mergeCell ref="([^"]+)"', chunk))
            scan.facts.merges += filter(None, areas)
    return scan


def _chunks(package: ZipFile, path: str) -> Iterator[bytes]:
    """Whole rows at a time, without a namespace prefix; then all that follows the last row."""
    with package.open(path) as stream:
        rest, prefix = b"", None
        while block := stream.read(_CHUNK):
            rest += block
            if prefix is None:
                match = re.search(rb"<(\w+:)worksheet", rest[:2048])
                prefix = match[1] if match else b""
            if prefix:
                rest = rest.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</")
            if (end := rest.rfind(b"</row>")) >= 0:
                end += len(b"</row>")
                yield rest[:end]
                rest = rest[end:]
            elif len(rest) > _MAX_ROW_BYTES:
                raise ValueError("No spreadsheet program writes so long a row")
        yield rest


def _see_start(scan: Scan, xml: bytes) -> None:
    first_cell = re.search(rb"<c[\s>][^>]*", xml)
    scan.addressed = not first_cell or bool(_ADDRESS.search(first_cell[0]))
    letters = set(re.findall(rb' r="([A-Z]+)\d+"[^>/]*>', xml[:_FORMAT_SAMPLE_BYTES]))
    scan.width = max((column_index(letter.decode()) + 1 for letter in letters), default=0)
    for tag in re.findall(_HIDDEN_COLUMN, xml[: xml.find(b"<sheetData")]):
        edges = dict(re.findall(rb'(min|max)="(\d+)"', tag))
        scan.facts.hidden_columns += range(int(edges.get(b"min", 1)) - 1, int(edges.get(b"max", 0)))


def _see_formats(scan: Scan, xml: bytes, formats: list[str]) -> None:
    styles: dict[bytes, bytes] = {}
    for letters, row, style in _NUMBER_CELL.findall(xml):
        if styles.get(letters) != style:
            styles[letters], index = style, int(style or 0)
            number_format = formats[index] if index < len(formats) else "General"
            scan.facts.see_format(int(row), column_index(letters.decode()), number_format)


def _see_looks(facts: Facts, xml: bytes, book: Book) -> None:
    styles = "|".join(map(str, book.looks))
    cell = rf'<c r="([A-Z]+)(\d+)"(?: t="\w+")? s="({styles})"[^>/]*>'
    for letters, row, style in re.findall(cell.encode(), xml):
        facts.looks[int(row), column_index(letters.decode())] = book.looks[int(style)]


def _see_extent(scan: Scan, xml: bytes, known_width: int) -> None:
    end = xml.rfind(b"</v>")
    end = max(end, xml.rfind(b"</is>", max(end, 0)))
    if end >= 0 and (place := _cell_at(xml, end)):
        scan.last_row, scan.width = max(scan.last_row, place[0]), max(scan.width, place[1] + 1)
    scan.width = max(scan.width, known_width)
    for letters in () if known_width else set(_FAR_CELL.findall(xml)):
        scan.width = max(scan.width, column_index(letters.decode()) + 1)


def _cell_at(xml: bytes, position: int) -> tuple[int, int] | None:
    start = xml.rfind(b"<c ", 0, position)
    match = _ADDRESS.search(xml, max(start, 0), xml.find(b">", max(start, 0)))
    return (int(match[2]), column_index(match[1].decode())) if match else None


def _see_sums(facts: Facts, xml: bytes) -> None:
    found = _COLUMN_SUM.finditer(xml) if b"f" in xml and len(facts.sums) < _MAX_SUMS else iter(())
    for match in islice(found, _MAX_SUMS_IN_A_CHUNK):
        place = _cell_at(xml, match.start())
        if place and place[0] not in facts.sums and place[1] == column_index(match[1].decode()):
            row = xml[xml.rfind(b"<row", 0, match.start()) : xml.find(b"</row>", match.end())]
            formulas = frozenset(column_index(letters.decode()) for letters in _FORMULA_CELL.findall(row))
            facts.sums[place[0]] = ColumnSum.parse(match[0].partition(b">")[2].decode(), formulas)


def _see_faults(facts: Facts, xml: bytes) -> list[int]:
    uncalculated = []
    for match in _ERROR.finditer(xml) if b"#" in xml else ():
        if place := _cell_at(xml, match.start() + 1):
            facts.faults[place] = html.unescape((match[1] or b"#N/A").decode(errors="replace"))
    for match in _NO_VALUE.finditer(xml) if b"f" in xml and b"<f" in xml else ():
        tag = xml[xml.rfind(b"<c ", 0, match.start()) : match.start()]
        gives_empty_text = match[1] and b't="str"' in tag
        if not gives_empty_text and (place := _cell_at(xml, match.start())):
            facts.faults[place] = UNCALCULATED
            uncalculated.append(match.start())
    return uncalculated
