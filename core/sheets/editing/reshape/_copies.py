"""A short cut for long tables: a formula that reads its own row and fixed cells is worked out once.

Its copies differ only in the row's number, so they follow as text, with no cell parsed.
"""

import re
from collections.abc import Callable

from core.sheets.editing.package._book import Formula
from core.sheets.editing.package._box import Box
from core.sheets.editing.package._cell_xml import escape, parse_attributes, unescape
from core.sheets.editing.package._formula import parse_formula
from core.sheets.editing.package._sheet import Sheet
from core.sheets.editing.reshape._moves import Shift

_FORMULA = re.compile(rb"<f(\s[^>]*?)?(?:/>|>([^<]*)</f>)")
_GROUP = re.compile(rb"""\ssi\s*=\s*["'](\d+)""")
_MOST_TRIES = 2000

Pieces = tuple[bytes, ...]
"""A formula's text, cut at each mention of its row's number."""


class Copies:
    def __init__(self, sheet: Sheet, move: Shift, new_text: Callable[[Formula], str | None]) -> None:
        """`new_text` gives nothing for a formula that breaks or may get another result."""
        self._sheet, self._move, self._new_text = sheet, move, new_text
        self._known: dict[Pieces, Pieces] = {}
        self._groups: set[bytes] = set()
        self._tries_left = _MOST_TRIES

    def follow(self) -> set[int]:
        """Rewrite the rows that hold only such formulas, and say which they are."""
        return set() if self._sheet.prefix else self._sheet.rewrite_rows(b"<f", self._row)

    def _row(self, row: int, xml: bytes) -> bytes | None:
        new_row, parts, started = self._move.line(row), _FORMULA.split(xml), []
        for at in range(1, len(parts), 3):
            attributes, text = parts[at] or b"", parts[at + 1]
            group = _GROUP.search(attributes) if attributes else None
            if group and not text:
                if group[1] not in self._groups:
                    return None
                parts[at : at + 2] = b"<f%b/>" % attributes, b""
                continue
            if not text or (attributes and not (group and new_row)):
                return None
            new = self._followed(row, new_row, text, bool(group)) if new_row else text
            if new is None:
                return None
            if group:
                started.append(group[1])
                attributes = self._with_new_extent(attributes)
            parts[at : at + 2] = b"<f%b>%b</f>" % (attributes, new), b""
        self._groups.update(started)
        return b"".join(parts)

    def _followed(self, row: int, new_row: int, text: bytes, is_shared: bool) -> bytes | None:
        pieces, digits = tuple(text.split(b"%d" % row)), b"%d" % new_row
        if pieces in self._known and not is_shared:
            return digits.join(self._known[pieces])
        if self._tries_left <= 0 and not is_shared:
            return None
        self._tries_left -= not is_shared
        formula = Formula(self._sheet.name, row, 0, parse_formula(unescape(text.decode()), row, 0), None)
        mentions = 0
        for token in formula.template.tokens:
            floating = [c.row for c in token.corners if c.row is not None and not c.row_fixed]
            if floating and not token.sheet and floating == [0] * len(token.corners):
                mentions += len(floating)
            elif floating and is_shared:
                return None  # Each of the cells that share it reads another row.
        if (new := self._new_text(formula)) is None:
            return None
        # The number may also stand in the text by chance, as the 2 does in A2*2.
        if len(new_pieces := escape(new).encode().split(digits)) == len(pieces) == mentions + 1:
            self._known[pieces] = tuple(new_pieces)
        return digits.join(new_pieces)

    def _with_new_extent(self, attributes: bytes) -> bytes:
        old = parse_attributes(attributes.decode()).get("ref", "")
        new = str(self._move.box(Box.parse(old))) if old else ""
        return attributes.replace(old.encode(), new.encode()) if old else attributes
