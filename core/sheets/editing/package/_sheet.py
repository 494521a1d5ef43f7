"""A worksheet's XML, held as rows of bytes.

A tree of a large sheet takes gigabytes and rewrites every byte. Here only the rows that are looked at
are parsed, and only the cells that are set are written anew.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from core.sheets.editing.package._box import Box, address, index_of
from core.sheets.editing.package._cell_xml import XmlCell, escape, format_attributes, parse_attributes
from core.sheets.editing.package._package import DamagedError, Element, is_on, parse_xml

_SHEET_DATA = re.compile(rb"<((?:\w+:)?)sheetData\b[^>]*?(/?)>")
_ROW_TAG = re.compile(rb"<(?:\w+:)?row(?=[\s>/])([^>]*)>")
_ROW_NUMBER = re.compile(rb"""\sr\s*=\s*["']([0-9]+)""")
_CELL = re.compile(
    r"""(<((?:\w+:)?)c(?=[\s>/])(?:[^>]*?\sr\s*=\s*["']([A-Za-z]+))?[^>]*+(?:(?<=/)>|>.*?</\2c>))""",
    re.DOTALL,
)
_NO_ADDRESS_FIRST = re.compile(rb"c(?<=[<:]c)(?! r=)[\s>/]")
_COMMENT_OR_CDATA = re.compile(rb"<!--.*?-->|<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_DEFAULT_WIDTH = 8.43
_EMPTY = XmlCell()


class Sheet:
    def __init__(self, name: str, xml: bytes) -> None:
        self.name = name
        self.changed = False
        if b"<!" in xml:
            xml = _COMMENT_OR_CDATA.sub(lambda found: escape((found[1] or b"").decode()).encode(), xml)
        opening = _SHEET_DATA.search(xml)
        if not opening:
            raise DamagedError(f"the sheet {name} has no cells section")
        self.prefix = opening[1].decode()
        closing = b"</%bsheetData>" % opening[1]
        end = opening.end() if opening[2] else xml.rfind(closing)
        if end < 0:
            raise DamagedError(f"the sheet {name} is cut short")
        self._head = xml[: opening.start()].decode() + f"<{self.prefix}sheetData>"
        self._tail = (closing * bool(opening[2]) + xml[end:]).decode()
        self._rows = self._split_rows(xml, opening.end(), end)
        self._open_row = 0
        self._open_cells: dict[int, str] = {}
        self._open_changed = False
        self._written: Box | None = None

    def _split_rows(self, xml: bytes, start: int, end: int) -> dict[int, bytes]:
        rows = {}
        number = 0
        tags = [(tag.start(), _ROW_NUMBER.search(tag[1])) for tag in _ROW_TAG.finditer(xml, start, end)]
        for index, (first, written) in enumerate(tags, 1):
            number = int(written[1]) if written else number + 1
            row = xml[first : tags[index][0] if index < len(tags) else end]
            if number in rows:
                raise DamagedError(f"the sheet {self.name} has row {number} twice")
            rows[number] = row if written else row.replace(b"row", b'row r="%d"' % number, 1)
        return rows

    @cached_property
    def frame(self) -> Element:
        """Everything but the cells, for reading."""
        return parse_xml((self._head + self._tail).encode())

    @cached_property
    def merged(self) -> list[Box]:
        return [Box.parse(item.get("ref", "")) for item in self.frame.iterfind("{*}mergeCells/{*}mergeCell")]

    @property
    def protected(self) -> bool:
        return any(is_on(item.get("sheet")) for item in self.frame.iterfind("{*}sheetProtection"))

    @cached_property
    def _columns(self) -> list[dict[str, str]]:
        return [parse_attributes(tag) for tag in re.findall(r"<(?:\w+:)?col\s[^>]*>", self._head)]

    def row_numbers(self, containing: bytes = b"") -> list[int]:
        self._close_row()
        return sorted(number for number, xml in self._rows.items() if containing in xml)

    def get(self, row: int, column: int) -> XmlCell:
        xml = self._open(row).get(column)
        return XmlCell.parse(xml) if xml else _EMPTY

    def filled(self, row: int) -> list[int]:
        """The columns in which this row has a value or a formula."""
        return [c for c, xml in self._open(row).items() if xml[-2] != "/" and not XmlCell.parse(xml).is_empty]

    def find(self, marker: str) -> Iterator[tuple[int, int, XmlCell]]:
        """The cells whose XML contains `marker`."""
        for row in self.row_numbers(marker.encode()):
            for column, xml in list(self._open(row).items()):
                if marker in xml:
                    yield row, column, XmlCell.parse(xml)

    def used(self) -> Box:
        rows = self.row_numbers()
        bottom = next((row for row in reversed(rows) if self.filled(row)), 1)
        return Box(1, 0, bottom, max((max(self._open(row), default=0) for row in rows), default=0))

    def style_at(self, row: int, column: int) -> int:
        """An absent cell takes its row's style, or else its column's."""
        if column in self._open(row):
            return self.get(row, column).style
        attributes = parse_attributes(self._rows.get(row, b"").partition(b">")[0].decode())
        if is_on(attributes.get("customFormat")):
            return int(attributes.get("s", 0))
        return int(self._column(column).get("style", 0))

    def put(self, row: int, column: int, cell: XmlCell) -> None:
        self._open(row)[column] = cell.to_xml(address(row, column), self.prefix)
        self._open_changed = self.changed = True
        if not (self._written and self._written.holds(row, column)):
            self._written = Box.at(row, column).around(self._written or Box.at(row, column))

    def widen(self, column: int, width: float) -> None:
        """Make a column at least this wide, splitting a definition that it shares with others."""
        current = self._column(column)
        if float(current.get("width", _DEFAULT_WIDTH)) >= width:
            return
        number = column + 1
        pieces = [
            {**current, "min": str(number), "max": str(number), "width": str(width), "customWidth": "1"}
        ]
        if current:
            self._columns.remove(current)
            pieces += [{**current, "max": str(number - 1)}, {**current, "min": str(number + 1)}]
        self._columns.extend(piece for piece in pieces if int(piece["min"]) <= int(piece["max"]))
        self._columns.sort(key=lambda piece: int(piece["min"]))
        p = self.prefix
        listed = "".join(f"<{p}col{format_attributes(piece)}/>" for piece in self._columns)
        head = re.sub(rf"<{p}cols\s*/>|<{p}cols>.*?</{p}cols>", "", self._head, flags=re.DOTALL)
        self._head = head.replace(f"<{p}sheetData>", f"<{p}cols>{listed}</{p}cols><{p}sheetData>")
        self.changed = True

    def move_filter(self, box: Box) -> None:
        self._tail = _with_ref(self._tail, "autoFilter", box)
        self.changed = True

    def to_xml(self) -> bytes:
        head = self._head
        dimension = self.frame.find("{*}dimension")
        if self._written and dimension is not None:
            stated = re.fullmatch(r"[A-Z]+[1-9]\d*(:[A-Z]+[1-9]\d*)?", dimension.get("ref", ""))
            extent = Box.parse(stated[0]) if stated else self.used()
            head = _with_ref(head, "dimension", extent.around(self._written))
        return b"".join([head.encode(), *self.rows_xml(), self._tail.encode()])

    def rows_xml(self) -> list[bytes]:
        return [self._rows[number] for number in self.row_numbers()]

    def copy(self) -> "Sheet":
        """A sheet that can be changed apart from this one, in which every cell states its address."""
        self._close_row()
        twin = object.__new__(Sheet)
        twin.__dict__.update(self.__dict__, _rows=dict(self._rows), _open_row=0, _open_cells={})
        for number in [number for number, xml in self._rows.items() if _NO_ADDRESS_FIRST.search(xml)]:
            twin._open(number)
            twin._open_changed = True
        return twin

    def _column(self, column: int) -> dict[str, str]:
        return next(
            (item for item in self._columns if int(item["min"]) <= column + 1 <= int(item["max"])), {}
        )

    def _open(self, row: int) -> dict[int, str]:
        if row != self._open_row:
            self._close_row()
            self._open_row, self._open_cells = row, {}
            column = -1
            for xml, prefix, letters in _CELL.findall(self._rows.get(row, b"").decode()):
                column = index_of(letters) if letters else column + 1
                self._open_cells[column] = (
                    xml if letters else f'<{prefix}c r="{address(row, column)}"{xml[len(prefix) + 2 :]}'
                )
        return self._open_cells

    def _close_row(self) -> None:
        if not self._open_changed:
            return
        old = self._rows.get(self._open_row, b"").partition(b">")[0].decode()
        # `spans` is only a hint at the row's extent, and a wrong one misleads readers.
        tag = (
            re.sub(r"""\sspans\s*=\s*["'][^"']*["']|/$""", "", old)
            or f'<{self.prefix}row r="{self._open_row}"'
        )
        cells = "".join([self._open_cells[column] for column in sorted(self._open_cells)])
        self._rows[self._open_row] = f"{tag}>{cells}</{self.prefix}row>".encode()
        self._open_changed = False


def _with_ref(xml: str, tag: str, box: Box) -> str:
    return re.sub(rf"""(<(?:\w+:)?{tag}\b[^>]*?\sref=["'])[^"']*""", rf"\g<1>{box}", xml, count=1)
