"""A worksheet's XML, held as rows of bytes.

A tree of a large sheet takes gigabytes and rewrites every byte. Here only the rows that are looked at
are parsed, and only the cells that are set are written anew.
"""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from functools import cached_property

from core.sheets.editing.package._box import Box, address, index_of, letter_of
from core.sheets.editing.package._cell_xml import XmlCell, escape, format_attributes, parse_attributes
from core.sheets.editing.package._frame import column_definition, column_width, set_column_width
from core.sheets.editing.package._package import DamagedError, Element, is_on, parse_xml, to_xml

_SHEET_DATA = re.compile(rb"<((?:\w+:)?)sheetData\b[^>]*?(/?)>")
_HOLDS_SHARED_STRING = re.compile(r"""\st\s*=\s*["']s["']""")
_ROW_TAG = re.compile(rb"<(?:\w+:)?row(?=[\s>/])([^>]*)>")
_ROW_NUMBER = re.compile(rb"""\sr\s*=\s*["']([0-9]+)""")
_CELL = re.compile(
    r"""(<((?:\w+:)?)c(?=[\s>/])(?:[^>]*?\sr\s*=\s*["']([A-Za-z]+))?[^>]*+(?:(?<=/)>|>.*?</\2c>))""",
    re.DOTALL,
)
_NO_ADDRESS_FIRST = re.compile(rb"c(?<=[<:]c)(?! r=)[\s>/]")
_COMMENT_OR_CDATA = re.compile(rb"<!--.*?-->|<!\[CDATA\[(.*?)\]\]>", re.DOTALL)
_UP_TO_ROW_NUMBER = re.compile(rb"""(<(?:\w+:)?(?:c|row)\s(?:[^>]*?\s)??r\s*=\s*["'][A-Za-z]*)[0-9]+""")
_FINAL_CELL = re.compile(rb'<c r="([A-Z]+)(?!.*<c[\s>/])', re.DOTALL)
_ADDRESS = re.compile(r"""\sr\s*=\s*["']\w+["']""")
_EMPTY = XmlCell()


class Sheet:
    def __init__(self, name: str, xml: bytes) -> None:
        self.name = name
        self.changed = False
        self.overwrote_text = False
        """Whether a cell that held one of the workbook's shared strings has lost it."""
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
        self._frame_changed = False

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

    def change_frame(self) -> Element:
        """The frame, which will be saved with whatever is done to it."""
        self._frame_changed = self.changed = True
        self.__dict__.pop("merged", None)
        self._column_styles.clear()
        return self.frame

    @cached_property
    def merged(self) -> list[Box]:
        return [Box.parse(item.get("ref", "")) for item in self.frame.iterfind("{*}mergeCells/{*}mergeCell")]

    @property
    def protected(self) -> bool:
        return any(is_on(item.get("sheet")) for item in self.frame.iterfind("{*}sheetProtection"))

    @cached_property
    def _column_styles(self) -> dict[int, int]:
        return {}

    def row_numbers(self, containing: bytes = b"") -> list[int]:
        self._close_row()
        return sorted(number for number, xml in self._rows.items() if containing in xml)

    def get(self, row: int, column: int) -> XmlCell:
        xml = self._open(row).get(column)
        return XmlCell.parse(xml) if xml else _EMPTY

    def filled(self, row: int) -> list[int]:
        """The columns in which this row has a value or a formula."""
        return [c for c, xml in self._open(row).items() if xml[-2] != "/" and not XmlCell.parse(xml).is_empty]

    def filled_beside(self, row: int, box: Box) -> list[int]:
        """The same, left and right of `box`."""
        beside = ((c, xml) for c, xml in self._open(row).items() if not box.left <= c <= box.right)
        return [column for column, xml in beside if not XmlCell.parse(xml).is_empty]

    def cells(self, box: Box) -> Iterator[tuple[int, int, XmlCell]]:
        """Those of `box` that hold something."""
        for row in self.row_numbers():
            for column, xml in list(self._open(row).items()) if box.top <= row <= box.bottom else ():
                if box.left <= column <= box.right and not (cell := XmlCell.parse(xml)).is_empty:
                    yield row, column, cell

    def find(self, marker: str, skipping: Container[int] = ()) -> Iterator[tuple[int, int, XmlCell]]:
        """The cells whose XML contains `marker`."""
        for row in self.row_numbers(marker.encode()):
            for column, xml in () if row in skipping else list(self._open(row).items()):
                if marker in xml:
                    yield row, column, XmlCell.parse(xml)

    def rewrite_rows(self, marker: bytes, change: Callable[[int, bytes], bytes | None]) -> set[int]:
        """Change the XML of the rows that contain `marker`. Returns those for which `change` gave any."""
        done = set()
        for row in self.row_numbers(marker):
            if (xml := change(row, self._rows[row])) is not None:
                self._rows[row] = xml
                done.add(row)
        self._open_row, self.changed = 0, self.changed or bool(done)
        return done

    def used(self) -> Box:
        rows = self.row_numbers()
        bottom = next((row for row in reversed(rows) if self.filled(row)), 1)
        return Box(1, 0, bottom, self.last_column())

    def last_column(self) -> int:
        """Of any cell that the sheet holds, be it empty."""
        last = 0
        for row in self.row_numbers():
            xml = self._rows[row]
            final = _FINAL_CELL.match(xml, max(xml.rfind(b"<c "), 0))
            last = max(last, index_of(final[1].decode()) if final else max(self._open(row), default=0))
        return last

    def style_at(self, row: int, column: int) -> int:
        """An absent cell takes its row's style, or else its column's."""
        if column in self._open(row):
            return self.get(row, column).style
        attributes = self.row_attributes(row)
        if is_on(attributes.get("customFormat")):
            return int(attributes.get("s", 0))
        if column not in self._column_styles:
            definition = column_definition(self.frame, column)
            self._column_styles[column] = 0 if definition is None else int(definition.get("style", 0))
        return self._column_styles[column]

    def row_attributes(self, row: int) -> dict[str, str]:
        return parse_attributes(self._rows.get(row, b"").partition(b">")[0].decode())

    def styles(self, row: int) -> dict[int, int]:
        """The style of each cell that the row holds."""
        return {column: XmlCell.parse(xml).style for column, xml in self._open(row).items()}

    def add_row(self, row: int, attributes: Mapping[str, str]) -> None:
        self._close_row()
        self._rows[row] = f'<{self.prefix}row r="{row}"{format_attributes(attributes)}/>'.encode()
        self._open_row, self.changed = 0, True

    def renumber_rows(self, new_number: Callable[[int], int | None]) -> None:
        """Move whole rows, and drop those that get no number. No cell is parsed."""
        self._close_row()
        old, self._rows, self._open_row, self.changed = self._rows, {}, 0, True
        while old:
            number, xml = old.popitem()
            if (new := new_number(number)) == number:
                self._rows[number] = xml
            elif new:
                pieces, digits = _UP_TO_ROW_NUMBER.split(xml), b"%d" % new
                pieces[1::2] = [piece + digits for piece in pieces[1::2]]
                self._rows[new] = b"".join(pieces)

    def move_cells(self, box: Box, new_row: Callable[[int], int | None]) -> None:
        """Move the cells of `box` up or down within it, leaving what lies beside them."""
        moving = {}
        for row in self.row_numbers():
            if box.top <= row <= box.bottom and (new := new_row(row)) != row:
                cells = self._open(row)
                taken = {column: cells.pop(column) for column in list(cells) if box.holds(row, column)}
                self._open_changed = self.changed = True
                if new:
                    moving[new] = taken
        while moving:
            row, taken = moving.popitem()
            self._open(row).update({at: _at(xml, address(row, at)) for at, xml in taken.items()})
            self._open_changed = True

    def renumber_columns(self, new_column: Callable[[int], int | None], copies: Mapping[int, int]) -> None:
        """`copies` gives, for each new column, the old one whose look it takes."""
        for row in self.row_numbers():
            old, number = self._open(row), str(row)
            self._open_cells = {
                new: xml if new == column else _at(xml, letter_of(new) + number)
                for column, xml in old.items()
                if (new := new_column(column)) is not None
            }
            for new, column in copies.items():
                if column in old and (style := XmlCell.parse(old[column]).style):
                    self._open_cells[new] = f'<{self.prefix}c r="{letter_of(new)}{row}" s="{style}"/>'
            self._open_changed = self.changed = True

    def put(self, row: int, column: int, cell: XmlCell) -> None:
        cells = self._open(row)
        if not self.overwrote_text and _HOLDS_SHARED_STRING.search(cells.get(column, "")):
            self.overwrote_text = (cell.type, cell.value) != ("s", XmlCell.parse(cells[column]).value)
        cells[column] = cell.to_xml(address(row, column), self.prefix)
        self._open_changed = self.changed = True
        if not (self._written and self._written.holds(row, column)):
            self._written = Box.at(row, column).around(self._written or Box.at(row, column))

    def widen(self, column: int, width: float) -> None:
        """Make a column at least this wide."""
        if width and column_width(self.frame, column) < width:
            set_column_width(self.change_frame(), column, width)

    def to_xml(self) -> bytes:
        head, tail = self._head, self._tail
        if self._frame_changed:
            before, _, _, after = _SHEET_DATA.split(to_xml(self.frame), maxsplit=1)
            head = f"{before.decode()}<{self.prefix}sheetData>"
            tail = f"</{self.prefix}sheetData>{after.decode()}"
        dimension = self.frame.find("{*}dimension")
        if self._written and dimension is not None:
            stated = re.fullmatch(r"[A-Z]+[1-9]\d*(:[A-Z]+[1-9]\d*)?", dimension.get("ref", ""))
            extent = Box.parse(stated[0]) if stated else self.used()
            head = _with_ref(head, "dimension", extent.around(self._written))
        return b"".join([head.encode(), *self.rows_xml(), tail.encode()])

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


def _at(cell: str, new_address: str) -> str:
    if cell.startswith('<c r="'):
        return '<c r="' + new_address + cell[cell.index('"', 6) :]
    return _ADDRESS.sub(f' r="{new_address}"', cell, count=1)


def _with_ref(xml: str, tag: str, box: Box) -> str:
    return re.sub(rf"""(<(?:\w+:)?{tag}\b[^>]*?\sref=["'])[^"']*""", rf"\g<1>{box}", xml, count=1)
