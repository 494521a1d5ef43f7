"""An open workbook: its sheets, names, tables and formulas."""

import difflib
import io
import itertools
import re
from collections.abc import Collection, Container, Iterator
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple

from lxml import etree

from core.errors import UserError
from core.sheets.editing._types import Value
from core.sheets.editing.package._box import Box, Place
from core.sheets.editing.package._cell_xml import XmlCell, decode_text, rich_text
from core.sheets.editing.package._formula import Template, parse_formula
from core.sheets.editing.package._package import (
    DamagedError,
    Element,
    Link,
    Package,
    is_on,
    link_id,
    new_child,
)
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.package._styles import Styles, format_kind
from core.sheets.editing.package._tables import ExcelTable
from core.sheets.editing.package._values import from_serial, iso_to_serial

_SHARED_STRING = re.compile(rb"<((?:\w+:)?)si\b[^>]*?(?:/>|>(.*?)</\1si>)", re.DOTALL)
_STRING_INDEX = re.compile(rb"""\st\s*=\s*["']s["'][^>]*>\s*<(?:\w+:)?v[^>]*>\s*([0-9]+)""")
# A what-if table's cells have no formula text, and may depend on anything.
_WHAT_IF = "TABLE()"

Stored = str | float | bool | None


class Tab(NamedTuple):
    name: str
    id: str
    state: str
    part: str
    """Empty for a chart sheet or a macro sheet."""


class Formula(NamedTuple):
    sheet: str
    row: int
    column: int
    template: Template
    array: Box | None
    """The cells that an array formula fills."""

    @property
    def text(self) -> str:
        return self.template.render(self.row, self.column)

    @property
    def place(self) -> Place:
        return Place(self.sheet, self.array or Box.at(self.row, self.column))


class Book:
    def __init__(self, data: bytes) -> None:
        self.package = Package(data)
        self.part = next(iter(self.package.linked("", "officeDocument")), "xl/workbook.xml")
        self.tree = self.package.tree(self.part)
        self.namespace = etree.QName(self.tree).namespace or ""
        self.styles = Styles(self.package, self.part, self.namespace)
        self.date1904 = is_on(self.setting("workbookPr", "date1904"))
        parts = {link.id: link.target for link in self.package.links(self.part) if link.kind == "worksheet"}
        self.tabs = [
            Tab(
                decode_text(e.get("name", "")),
                e.get("sheetId", ""),
                e.get("state", "visible"),
                parts.get(link_id(e), ""),
            )
            for e in self.tree.iterfind("{*}sheets/{*}sheet")
        ]
        if not self.worksheets:
            raise DamagedError("it has no worksheet")
        self._sheets: dict[str, Sheet] = {}

    @property
    def worksheets(self) -> list[Tab]:
        return [tab for tab in self.tabs if tab.part]

    def setting(self, tag: str, attribute: str) -> str | None:
        element = self.tree.find(f"{{{self.namespace}}}{tag}")
        return None if element is None else element.get(attribute)

    def sheet(self, name: str | None) -> Sheet:
        """By its name in any case; with no name, the first one that is visible."""
        if name not in self._sheets:
            tab = self.tab(name or "")
            if tab.name not in self._sheets:
                self._sheets[tab.name] = Sheet(tab.name, self.package.read(tab.part))
            name = tab.name
        return self._sheets[name]

    def tab(self, name: str, any_kind: bool = False) -> Tab:
        tabs = self.tabs if any_kind else self.worksheets
        if not name:
            return next((tab for tab in tabs if tab.state == "visible"), tabs[0])
        for spelling in (str, str.casefold, lambda text: "".join(text.casefold().split())):
            if len(same := [tab for tab in tabs if spelling(tab.name) == spelling(name)]) == 1:
                return same[0]
        names = [tab.name for tab in tabs]
        close = difflib.get_close_matches(name, names, n=1)
        advice = f"Did you mean {close[0]}? " if close else ""
        raise UserError(
            f"There is no sheet of cells named {name}. {advice}The sheets are: {', '.join(names)}."
        )

    @cached_property
    def tables(self) -> list[ExcelTable]:
        return [
            ExcelTable(tab.name, part, self.package.tree(part))
            for tab in self.worksheets
            for part in self.package.linked(tab.part, "table")
        ]

    def table_at(self, sheet: str, row: int, column: int) -> ExcelTable | None:
        return next((t for t in self.tables if t.sheet == sheet and t.box.holds(row, column)), None)

    @cached_property
    def names(self) -> dict[tuple[str, str], Element]:
        """By the sheet that they belong to, if any, and their name in lower case."""
        scopes = {str(position): tab.name for position, tab in enumerate(self.tabs)}
        return {
            (scopes.get(item.get("localSheetId", ""), ""), item.get("name", "").lower()): item
            for item in self.tree.iterfind("{*}definedNames/{*}definedName")
        }

    def formulas(self, sheet: Sheet, skipping: Container[int] = ()) -> Iterator[Formula]:
        shared: dict[str, Template] = {}
        above: dict[int, Template] = {}
        waiting = []
        for row, column, cell in sheet.find(f"<{sheet.prefix}f", skipping):
            kind, group = cell.formula_attributes.get("t"), cell.formula_attributes.get("si", "")
            if kind == "shared" and not cell.formula:
                waiting.append((row, column, group))
            elif cell.formula or kind == "dataTable":
                # Most formulas are copies of the one above, and checking that is quicker than parsing.
                if column not in above or above[column].render(row, column) != cell.formula:
                    above[column] = parse_formula(cell.formula or _WHAT_IF, row, column)
                template = above[column]
                if kind == "shared":
                    shared[group] = template
                filled = cell.formula_attributes.get("ref") if kind in ("array", "dataTable") else None
                yield Formula(sheet.name, row, column, template, Box.parse(filled) if filled else None)
        for row, column, group in waiting:
            if group in shared:
                yield Formula(sheet.name, row, column, shared[group], None)

    @cached_property
    def _shared_strings(self) -> list[bytes]:
        parts = self.package.linked(self.part, "sharedStrings")
        return [xml for part in parts for _, xml in _SHARED_STRING.findall(self.package.read(part))]

    def shared_strings_among(self, texts: Collection[str]) -> list[int]:
        pattern = re.compile("|".join(f">{re.escape(text)}<" for text in texts).encode())
        return [index for index, xml in enumerate(self._shared_strings) if pattern.search(xml)]

    def stored(self, cell: XmlCell) -> Stored:
        """A cell's value as formulas see it: a date is a number, and an error is its text."""
        if cell.value is None:
            return None
        try:
            match cell.type:
                case "s":
                    return rich_text(self._shared_strings[int(cell.value)].decode())
                case "inlineStr":
                    return rich_text(cell.value)
                case "str" | "e":
                    return decode_text(cell.value)
                case "b":
                    return is_on(cell.value.strip())
                case "d":
                    return iso_to_serial(cell.value, self.date1904)
                case _:
                    return float(cell.value)
        except (ValueError, IndexError) as error:
            raise DamagedError(f"a cell holds “{cell.value[:40]}”, which does not fit its type") from error

    def value(self, cell: XmlCell) -> Value:
        stored = self.stored(cell)
        if not isinstance(stored, float):
            return stored
        return from_serial(stored, format_kind(self.styles.number_format(cell.style)), self.date1904)

    @property
    def overwrote_text(self) -> bool:
        return any(sheet.overwrote_text for sheet in self._sheets.values())

    def forget_unused_strings(self) -> None:
        """Text that was deleted must not stay behind in the file. The others keep their positions."""
        for part in self.package.linked(self.part, "sharedStrings"):
            if any(not tab.part and not self.is_chart_sheet(tab) for tab in self.tabs):
                return  # A macro sheet's cells use them too.
            used = {
                int(index)
                for tab in self.worksheets
                for row in self.sheet(tab.name).rows_xml()
                for index in _STRING_INDEX.findall(row)
            }
            positions = itertools.count()

            def kept(item: re.Match[bytes], used: set[int] = used, at: Iterator[int] = positions) -> bytes:
                stays = next(at) in used or not rich_text((item[2] or b"").decode())
                return item[0] if stays else b"<%bsi><%bt/></%bsi>" % (item[1], item[1], item[1])

            if (xml := _SHARED_STRING.sub(kept, before := self.package.read(part))) != before:
                self.package.write(part, xml)

    def is_chart_sheet(self, tab: Tab) -> bool:
        return self.link_of(tab).kind == "chartsheet"

    def entry_of(self, tab: Tab) -> Element:
        """Its line in the workbook's list of sheets."""
        return self.tree.findall("{*}sheets/{*}sheet")[self.tabs.index(tab)]

    def link_of(self, tab: Tab) -> Link:
        wanted = link_id(self.entry_of(tab))
        return next((link for link in self.package.links(self.part) if link.id == wanted), Link("", "", ""))

    def replace_tab(self, tab: Tab, new: Tab | None) -> None:
        """Call when the workbook's XML has been changed to match."""
        position, sheet = self.tabs.index(tab), self._sheets.pop(tab.name, None)
        self.tabs[position : position + 1] = [new] if new else []
        if sheet and new:
            sheet.name, self._sheets[new.name] = new.name, sheet
        self.forget_lists()

    def require_window(self) -> None:
        """A sheet's view belongs to the first window, which must then exist."""
        if self.tree.find("{*}bookViews") is None:
            (sheets,) = self.package.change(self.part).findall("{*}sheets")
            new_child(new_child(self.tree, "bookViews", self.tree.index(sheets)), "workbookView")

    def forget_lists(self) -> None:
        """Call after a name or a table was added or removed."""
        self.__dict__.pop("tables", None)
        self.__dict__.pop("names", None)

    def save(self, target: Path | BinaryIO, compress: bool = True) -> None:
        for tab in self.worksheets:
            if (sheet := self._sheets.get(tab.name)) and sheet.changed:
                self.package.write(tab.part, sheet.to_xml())
        self.package.save(target, compress)

    def to_bytes(self) -> bytes:
        """The workbook as it now stands, to be opened again at once."""
        self.save(output := io.BytesIO(), compress=False)
        return output.getvalue()
