"""One formula's text after a move, such that it reads the same cells as before."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

from core.sheets.editing.package._book import Book, Formula
from core.sheets.editing.package._box import Box, letter_of
from core.sheets.editing.package._formula import Template, Token, function_name, parse_formula, template_of
from core.sheets.editing.package._references import References
from core.sheets.editing.package._tables import Selection
from core.sheets.editing.reshape._losses import Fault
from core.sheets.editing.reshape._moves import Axis, Move, Reorder, Shift, TornError, Transfer, moved_cell

BROKEN = "#REF!"
# Neither empty cells nor the order of a range change what these give.
TOTALS = frozenset({"SUM", "AVERAGE", "MIN", "MAX", "COUNT", "COUNTA", "MEDIAN", "PRODUCT", "SUBTOTAL"})
_IN_ANY_ORDER = TOTALS | {"COUNTIF", "COUNTBLANK", "LARGE", "SMALL", "ROWS", "COLUMNS"}
Role = Literal["cell", "rule", "name", "plain"]

# The argument that is a range, the one that counts lines into it, and which lines those are.
_COUNTING: dict[str, tuple[int, int, Axis]] = {
    "VLOOKUP": (1, 2, "columns"),
    "HLOOKUP": (1, 2, "rows"),
    "INDEX": (0, 2, "columns"),
}
_IN_ADDRESS = re.compile(r":?\$?[A-Z]{1,3}\$?[0-9]*(?::\$?[A-Z]{1,3}\$?[0-9]*)?|R\[?-?[0-9]*\]?C?.*")


class Rewritten(NamedTuple):
    text: str
    fault: Fault | None = None


class Rewriter:
    def __init__(self, book: Book, move: Move) -> None:
        self.move = move
        self.references = References(book)
        self._tables = {table.name.lower(): table for table in book.tables if table.sheet == move.sheet}
        self._counts = cache(_counts)

    def rewrite(self, formula: Formula, role: Role = "cell") -> Rewritten:
        pieces: list[str] = []
        fault: Fault | None = None
        for token in formula.template.tokens:
            text: str | None = None
            try:
                if token.kind == "area":
                    text = self._area(token, formula, role)
                elif token.kind in ("table", "name") and self._tables and not token.is_external:
                    text = self._table(token, formula)
            except TornError:
                fault = fault or "torn"
            if text and text.endswith(BROKEN):
                fault = "broken"
            pieces.append(text or token.render(formula.row, formula.column))
        if not formula.template.functions.isdisjoint(_COUNTING):
            for position, text in self._recounted(formula):
                pieces[position], fault = text, "broken" if text == BROKEN else fault
        if not fault and role in ("cell", "rule") and self._depends_on_order(formula):
            fault = "shuffled"
        if not fault and self._spells_a_moved_cell(formula):
            fault = "spelled"
        return Rewritten("".join(pieces), fault)

    def _area(self, token: Token, at: Formula, role: Role) -> str | None:
        """None if it stays as it is."""
        move = self.move
        sheets = self.references.sheets(token.sheet_name) if token.sheet else (at.sheet,)
        if move.sheet not in sheets:
            return None
        box = token.box(at.row, at.column)
        by_rows = isinstance(move, Reorder) or move.axis == "rows"
        floats = not any(corner.row_fixed if by_rows else corner.column_fixed for corner in token.corners)
        if floats and (role == "name" or (role == "rule" and isinstance(move, Reorder))):
            return None
        if isinstance(move, Reorder) and role == "rule" and not all(c.row_fixed for c in token.corners):
            return None
        if isinstance(move, Reorder) and floats and role == "cell" and reads_own_row(move, at, box):
            return token.render((moved_cell(move, at.row, at.column) or at[1:3])[0], at.column)
        new = move.box(box)
        if role == "cell" and isinstance(move, Shift) and _is_total_under_new_lines(move, at, token, box):
            bottom, right = (move.inserted, 0) if by_rows else (0, move.inserted)
            new = box._replace(bottom=box.bottom + bottom, right=box.right + right)
        if new == box:
            return None
        if len(sheets) > 1:
            raise TornError
        if new:
            return _written(token, new)
        if role == "rule" and floats and by_rows and at.sheet == move.sheet:
            # A rule that looks at the row above goes on doing so, whichever row that now is.
            return token.render(*(moved_cell(move, at.row, at.column) or at[1:3]))
        return token.sheet + BROKEN

    def _table(self, token: Token, at: Formula) -> str | None:
        move = self.move
        if isinstance(move, Reorder) or move.inserted:
            return None
        if token.kind == "name" and token.text.lower() not in self._tables:
            return None
        place = self.references.table_place(token.text, at)
        if place is None or place.sheet != move.sheet:
            return None
        if move.axis == "rows" and "#this row" in token.text.lower():
            return None
        if move.box(place.box) is None:
            return BROKEN
        selection = Selection.parse(token.text)
        table = self._tables.get(selection.table.lower())
        if move.axis == "rows" or len(selection.columns) < 2 or not table:
            return None
        if isinstance(move, Transfer):
            if (move.line(place.box.left), move.line(place.box.right)) != move.span(*move.ends(place.box)):
                raise TornError
            return None
        kept = [c for c in range(place.box.left, place.box.right + 1) if move.line(c) is not None]
        if (kept[0], kept[-1]) == (place.box.left, place.box.right):
            return None
        ends = dict.fromkeys(table.headers[column - table.box.left] for column in (kept[0], kept[-1]))
        return str(replace(selection, columns=tuple(ends)))

    def _recounted(self, at: Formula) -> Iterator[tuple[int, str]]:
        """VLOOKUP's column number follows too. Excel leaves it, and then silently reads another column."""
        move = self.move
        for function, area, position in self._counts(at.template) if isinstance(move, Shift) else ():
            reads = self.references.reads(at._replace(template=area))
            if isinstance(move, Reorder) or _COUNTING[function][2] != move.axis or len(reads) != 1:
                continue
            (sheet, box), number = reads[0].place, int(at.template.tokens[position].text)
            first, last = move.ends(box)
            if sheet != move.sheet or not move.within.covers(box) or not 0 < number <= last - first + 1:
                continue
            span, line = move.span(first, last), move.line(first + number - 1)
            if span is None or line is None or (function != "INDEX" and move.line(first) is None):
                yield position, BROKEN
            else:
                yield position, str(line - span[0] + 1)

    def _depends_on_order(self, at: Formula) -> bool:
        """Of columns that change places. A typed column number follows, but a key must stay first."""
        if not isinstance(move := self.move, Transfer):
            return False
        counted = [(function, area.tokens[0]) for function, area, _ in self._counts(at.template)]
        for (sheet, box), use in self.references.reads(at):
            if sheet == move.sheet and move.disturbs(box):
                keeps_key = move.line(box.left) == move.span(box.left, box.right)[0]
                follows = use.function == "INDEX" or (use.function == "VLOOKUP" and keeps_key)
                uses = sum(
                    each.token == use.token and each.function == use.function for each in at.template.uses
                )
                is_counted = follows and 0 < uses <= counted.count((use.function, use.token))
                if use.in_operation or not (use.function in _IN_ANY_ORDER or is_counted):
                    return True
        return False

    def _spells_a_moved_cell(self, formula: Formula) -> bool:
        for text, is_whole in spelled_addresses(formula):
            if is_whole:
                written = formula._replace(template=parse_formula(text, formula.row, formula.column))
                # ROW(INDIRECT("1:9")) is a way to count, and is meant not to follow.
                if re.search(r"[A-Za-z]", text) and self.rewrite(written, "plain") != (written.text, None):
                    return True
            elif "!" in text:
                named = self.references.sheets(text.rpartition("!")[0].strip("'"))
                if not named or self.move.sheet in named:
                    return True
            elif formula.sheet == self.move.sheet and "!" not in formula.text and _IN_ADDRESS.fullmatch(text):
                return True
        return False


def _is_total_under_new_lines(move: Shift, at: Formula, token: Token, box: Box) -> bool:
    """Rows that are inserted between figures and their total are there to be added in."""
    first, last = move.ends(box)
    own = Box.at(at.row, at.column)
    if not (
        move.inserted
        and at.sheet == move.sheet
        and first < last == move.lines[0] - 1 == move.ends(own)[0] - 1
    ):
        return False
    uses = [use for use in at.template.uses if use.token == token]
    is_total = all(use.function in TOTALS and not use.in_operation for use in uses)
    return is_total and box.around(own).size == box.size + 1


def reads_own_row(move: Reorder, at: Formula, box: Box) -> bool:
    return at.sheet == move.sheet and box.top == box.bottom == at.row and box.meets(move.within)


def spelled_addresses(formula: Formula) -> Iterator[tuple[str, bool]]:
    """The text that is given to INDIRECT or makes a link to a cell, and whether it is the whole address."""
    if formula.template.functions.isdisjoint(("INDIRECT", "HYPERLINK")):
        return
    tokens = formula.template.tokens
    for function, arguments in _calls(formula.template):
        texts = [
            tokens[at].text[1:-1].replace('""', '"') for at in arguments[0] if tokens[at].kind == "string"
        ]
        if function == "INDIRECT" or (function == "HYPERLINK" and texts and texts[0].startswith("#")):
            yield from ((text.removeprefix("#"), len(arguments[0]) == 1) for text in texts)


def _counts(template: Template) -> list[tuple[str, Template, int]]:
    """Each lookup's range, and where a typed number counts into it."""
    found = []
    for function, arguments in _calls(template):
        area, count, _ = _COUNTING.get(function, (0, len(arguments), "rows"))
        if count < len(arguments) and len(arguments[area]) == 1:
            texts = {position: template.tokens[position].text for position in arguments[count]}
            if all(text.isdecimal() or text in ("{", ",", ";", "}") for text in texts.values()):
                alone = template_of((template.tokens[arguments[area][0]],))
                found += [(function, alone, position) for position, text in texts.items() if text.isdecimal()]
    return found


def _calls(template: Template) -> Iterator[tuple[str, list[list[int]]]]:
    """Each call, with the positions of the tokens of each argument."""
    open_calls: list[tuple[str, list[list[int]]]] = []
    for position, token in enumerate(template.tokens):
        if token.kind == "space":
            continue
        symbol = token.text if token.kind == "symbol" else ""
        if symbol in (")", "}") and open_calls:
            yield open_calls.pop()
        separates = symbol == "," and open_calls
        for _, arguments in open_calls[:-1] if separates else open_calls:
            arguments[-1].append(position)
        if separates:
            open_calls[-1][1].append([])
        elif token.kind == "function" or symbol in ("(", "{"):
            open_calls.append((function_name(token.text), [[]]))


def _written(token: Token, box: Box) -> str:
    """The same kind of reference, with the same `$` signs, to other cells."""
    corners = []
    for corner, (row, column) in zip(token.corners, (box[:2], box[2:]), strict=False):
        letters = "" if corner.column is None else "$" * corner.column_fixed + letter_of(column)
        corners.append(letters + ("" if corner.row is None else "$" * corner.row_fixed + str(row)))
    return token.sheet + ":".join(corners)
