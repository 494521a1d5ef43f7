"""The cells that a formula reads, through names and tables too."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from core.sheets.editing.package._book import Book, Formula
from core.sheets.editing.package._box import Box, Place
from core.sheets.editing.package._formula import Template, Token, Use, parse_formula
from core.sheets.editing.package._tables import Selection

_REACH_ANYWHERE = frozenset({"INDIRECT", "OFFSET", "TABLE"})
_UNREPEATABLE = frozenset({"TODAY", "NOW", "RAND", "RANDBETWEEN", "RANDARRAY", "CELL", "INFO"})
_DEEPEST_NAME = 8


class Read(NamedTuple):
    place: Place
    use: Use


class Traits(NamedTuple):
    opaque: bool
    """What it reads can't be told from its text."""
    unrepeatable: bool
    """It reads the clock, chance or another workbook, so its stored result can't be reproduced."""
    external: tuple[str, ...]
    """The other workbooks that it reads, as the formula numbers or names them."""


class References:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._sheet_order = [tab.name.casefold() for tab in book.tabs]
        self._tables = {table.name.lower(): table for table in book.tables}
        self._table_boxes = [(table.box, table) for table in book.tables]
        self.sheets = cache(self._sheets)
        self.traits = cache(self._traits)
        self.definition = cache(self._find_definition)
        self._selection = cache(self._find_selection)

    def reads(self, formula: Formula) -> list[Read]:
        return list(self._reads(formula.template, formula, 0))

    def knows(self, token: Token, sheet: str) -> bool:
        """Whether a name means anything here."""
        word = token.text.lower()
        local = word in ("true", "false") or word.startswith("_xlpm.")
        return local or word in self._tables or self.definition(token, sheet) is not None

    def _reads(self, template: Template, at: Formula, depth: int) -> Iterator[Read]:
        for use in template.uses:
            token = use.token
            if token.is_external:
                continue
            if token.kind == "area":
                box = token.box(at.row, at.column)
                for sheet in self.sheets(token.sheet_name) if token.sheet else (at.sheet,):
                    yield Read(Place(sheet, box), use)
            elif token.kind == "table" or token.text.lower() in self._tables:
                if place := self.table_place(token.text, at):
                    yield Read(place, use)
            elif depth < _DEEPEST_NAME and (definition := self.definition(token, at.sheet)):
                for read in self._reads(definition, at, depth + 1):
                    yield read if read.use.function else Read(read.place, use)
        for definition in self._called_definitions(template, at.sheet) if depth < _DEEPEST_NAME else ():
            yield from self._reads(definition, at, depth + _DEEPEST_NAME // 2)

    def _called_definitions(self, template: Template, sheet: str) -> list[Template]:
        """A LAMBDA that has a name is called like a function."""
        if not self._book.names:
            return []
        return [d for name in template.functions if (d := self.definition(Token("name", name), sheet))]

    def _sheets(self, written: str) -> tuple[str, ...]:
        """One sheet, or all of those from Jan to Dec in `Jan:Dec`; none if there is no such sheet."""
        ends = written.casefold().split(":")
        if not set(ends) <= set(self._sheet_order):
            return ()
        positions = [self._sheet_order.index(name) for name in ends]
        return tuple(tab.name for tab in self._book.tabs[min(positions) : max(positions) + 1] if tab.part)

    def _find_definition(self, token: Token, sheet: str) -> Template | None:
        for scope in (*self.sheets(token.sheet_name or sheet), ""):
            if (name := self._book.names.get((scope, token.text.lower()))) is not None:
                return parse_formula(name.text or "", 1, 0)
        return None

    def table_place(self, text: str, at: Formula) -> Place | None:
        if text.startswith("["):
            around = (
                t for box, t in self._table_boxes if t.sheet == at.sheet and box.holds(at.row, at.column)
            )
            text = next((table.name for table in around), "") + text
        place, this_row = self._selection(text)
        if place and this_row:
            return Place(place.sheet, Box(at.row, place.box.left, at.row, place.box.right))
        return place

    def _find_selection(self, text: str) -> tuple[Place | None, bool]:
        selection = Selection.parse(text)
        table = self._tables.get(selection.table.lower())
        box = selection.box(table) if table else None
        return Place(table.sheet, box) if table and box else None, "#this row" in selection.rows

    def _traits(self, template: Template, sheet: str) -> Traits:
        templates = [template]
        for current in templates:
            named = [self.definition(use.token, sheet) for use in current.uses if use.token.kind == "name"]
            for definition in (*named, *self._called_definitions(current, sheet)):
                if definition and definition not in templates:
                    templates.append(definition)
        tokens = [token for current in templates for token in current.tokens]
        functions = {name for current in templates for name in current.functions}
        external = dict.fromkeys(t.sheet.partition("[")[2].partition("]")[0] for t in tokens if t.is_external)
        # A colon left over joins computed ends, as in A1:INDEX(…).
        opaque = bool(functions & _REACH_ANYWHERE) or Token("symbol", ":") in tokens
        return Traits(opaque, bool(functions & _UNREPEATABLE or external), tuple(external))
