"""A workbook while it is being edited, with the record of what was done to it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, time

from core.errors import UserError
from core.sheets.editing._types import Change, Value, WouldLoseError
from core.sheets.editing.formulas._functions import DYNAMIC_ARRAY_METADATA
from core.sheets.editing.package._book import Book
from core.sheets.editing.package._box import Box, Place, address, qualified
from core.sheets.editing.package._cell_xml import XmlCell, inline_string
from core.sheets.editing.package._formula import Template
from core.sheets.editing.package._package import Element
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.package._styles import format_kind
from core.sheets.editing.package._values import natural_format, number_text, to_serial

MOST_CELLS = 1_000_000
CHANGES_LISTED = 8
_LONGEST_TEXT = 32_767

At = tuple[str, int, int]


def limited(box: Box) -> Box:
    if box.size > MOST_CELLS:
        raise UserError(f"{box} is {box.size:,} cells. One edit can change up to {MOST_CELLS:,}.")
    return box


@dataclass
class Draft:
    book: Book
    accept_losses: bool = False
    edited: list[Place] = field(default_factory=list)
    """Where values or formulas were set."""
    changes: list[Change] = field(default_factory=list)
    changed: int = 0
    notes: list[str] = field(default_factory=list)
    disturbed: set[At] = field(default_factory=set)
    """The formulas that may give another result because cells moved."""
    origin: Callable[[At], At] = lambda at: at
    """Where a cell was when the draft was opened."""
    reshaped: list[Place] = field(default_factory=list)
    """Pivot sources that gained or lost lines."""
    redrawn: set[Element | None] = field(default_factory=set)
    """References of charts that were rewritten."""
    renamed: bool = False
    deleted_cells: bool = False

    def note(self, text: str) -> None:
        if text and text not in self.notes:
            self.notes.append(text)

    def risk(self, loss: str) -> None:
        """Stop before losing something, unless that has been accepted."""
        if not self.accept_losses:
            raise WouldLoseError(loss)
        self.note(loss)

    def area(self, sheet_name: str, text: str) -> tuple[Sheet, Box]:
        """The sheet and cells that a range or a defined name stands for, if one edit may change so many."""
        sheet, box = self.any_area(sheet_name, text)
        return sheet, limited(box)

    def any_area(self, sheet_name: str, text: str) -> tuple[Sheet, Box]:
        if (name := self.book.names.get(("", text.strip().lower()))) is not None:
            if not re.fullmatch(r"(?:'.+'|\w+)!\$[A-Z]+\$\d+(?::\$[A-Z]+\$\d+)?", name.text or ""):
                raise UserError(f"The name {text} stands for ={name.text}, not for a fixed range of cells.")
            text = name.text or ""
        named, _, cells = text.rpartition("!")
        sheet = self.book.sheet(unquoted(named) or sheet_name)
        box = Box.parse(cells)
        return sheet, box.within(sheet.used()) if box.size > box.within(Box.at(1, 0)).size else box

    def require_unlocked(self, sheet: Sheet, box: Box) -> None:
        if sheet.protected and any(self.book.styles.locked(sheet.style_at(*at)) for at in box.cells()):
            self.risk(f"The sheet {sheet.name} is protected, and its author locked {box} against changes.")

    def put_value(self, sheet: Sheet, row: int, column: int, value: Value, number_format: str = "") -> None:
        """Keep the cell's look, adding a number format only where its own would disguise the value."""
        style = sheet.style_at(row, column)
        if wanted := number_format or natural_format(value):
            present = format_kind(self.book.styles.number_format(style))
            if present == "general" or (isinstance(value, date | time) and present not in ("date", "time")):
                style = self.book.styles.derive(style, wanted)
                sheet.widen(column, len(wanted) + 2 if isinstance(value, date) else 0)
        sheet.put(row, column, self.cell_of(value, style, sheet.prefix))

    def cell_of(self, value: Value, style: int, prefix: str) -> XmlCell:
        blank = XmlCell({"s": str(style)} if style else {})
        if value is None:
            return blank
        if isinstance(value, bool):
            return blank.with_result("b", str(int(value)))
        if isinstance(value, str):
            if len(value) > _LONGEST_TEXT:
                raise UserError(
                    f"A cell holds up to {_LONGEST_TEXT:,} characters, and this is {len(value):,}."
                )
            return blank.with_result("inlineStr", inline_string(value, prefix))
        number = to_serial(value, self.book.date1904) if isinstance(value, date | time) else value
        return blank.with_result("n", number_text(number))

    def put_formula(self, sheet: Sheet, row: int, column: int, template: Template, array: bool) -> None:
        text = template.render(row, column)
        if "#REF!" in text and not any(token.text == "#REF!" for token in template.tokens):
            raise UserError(
                f"In {qualified(sheet.name, address(row, column))} the formula points off the sheet."
            )
        style = sheet.style_at(row, column)
        attributes = {"s": str(style)} if style else {}
        if array and not self.book.table_at(sheet.name, row, column) and self._allows_dynamic_arrays():
            attributes["cm"] = "1"
        extent = {"t": "array", "ref": address(row, column)} if array else {}
        sheet.put(row, column, XmlCell(attributes, None, text, extent))

    def _allows_dynamic_arrays(self) -> bool:
        """Whether `cm="1"` marks a formula that spills, adding the part that says so if there is none."""
        book = self.book
        if parts := book.package.linked(book.part, "sheetMetadata"):
            metadata = book.package.tree(parts[0])
            kinds = [item.get("name") for item in metadata.iter("{*}metadataType")]
            return "XLDAPR" in kinds and metadata.find("{*}cellMetadata") is not None
        xml = DYNAMIC_ARRAY_METADATA.format(book.namespace).encode()
        book.package.add(book.part, "metadata.xml", "sheetMetadata", xml)
        return True


def unquoted(sheet: str) -> str:
    return sheet[1:-1].replace("''", "'") if sheet[:1] == sheet[-1:] == "'" else sheet
