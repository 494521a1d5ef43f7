"""A formula's text as a template whose references are relative, so that copies of it are equal."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from core.sheets.editing.package._box import LAST_COLUMN, LAST_ROW, Box, index_of, letter_of

_COLUMN, _ROW = r"\$?[A-Za-z]{1,3}", r"\$?[1-9][0-9]{0,6}"
TOKEN = re.compile(
    rf"""
      (?P<string>"(?:[^"]|"")*")
    | (?P<sheet>(?:'(?:[^']|'')+'|(?:\[[^\]]+\])?[\w.]+(?::[\w.]+)?|\[[^\]]+\])!)?
      (?: (?P<area>{_COLUMN}{_ROW}(?::{_COLUMN}{_ROW})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w.(\[!])
        | (?P<error>\#(?:N/A|[A-Z/0_]+[!?]))
        | (?P<function>[^\W\d][\w.]*)\(
        | (?P<table>[\w.\\]*\[(?:'.|[^\[\]']|\[(?:'.|[^\[\]'])*\])*\])
        | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[Ee][-+]?[0-9]+)?)
        | (?P<name>[\w\\][\w.\\?]*) )
    | (?P<space>\s+)
    | (?P<symbol>.)
    """,
    re.VERBOSE | re.DOTALL,
)
_CORNER = re.compile(r"(?:(\$?)([A-Za-z]+))?(?:(\$?)([0-9]+))?")
_FUNCTION_PREFIX = re.compile(r"^(?:_xl\w+\.)+", re.IGNORECASE)
_OPERATORS = frozenset("+-*/^&=<>%")


class Corner(NamedTuple):
    """Each coordinate is absolute, an offset from the formula's cell, or None in a whole row or column."""

    row: int | None
    row_fixed: bool
    column: int | None
    column_fixed: bool

    def at(self, row: int, column: int) -> tuple[int | None, int | None]:
        return (
            self.row if self.row is None or self.row_fixed else self.row + row,
            self.column if self.column is None or self.column_fixed else self.column + column,
        )


class Token(NamedTuple):
    kind: str
    text: str
    """Empty for an area; a function's name has no parenthesis."""
    sheet: str = ""
    """As written, with its quotes and its `!`."""
    corners: tuple[Corner, ...] = ()

    @property
    def sheet_name(self) -> str:
        name = self.sheet[:-1]
        return name[1:-1].replace("''", "'") if name.startswith("'") else name

    @property
    def is_external(self) -> bool:
        return "[" in self.sheet

    def box(self, row: int, column: int) -> Box:
        top, left = self.corners[0].at(row, column)
        bottom, right = self.corners[-1].at(row, column)
        if top is None or bottom is None:
            top, bottom = 1, LAST_ROW
        if left is None or right is None:
            left, right = 0, LAST_COLUMN
        # A defined name's relative references wrap round the sheet's edges.
        top, bottom = (top - 1) % LAST_ROW + 1, (bottom - 1) % LAST_ROW + 1
        left, right = left % (LAST_COLUMN + 1), right % (LAST_COLUMN + 1)
        return Box(min(top, bottom), min(left, right), max(top, bottom), max(left, right))

    def render(self, row: int, column: int) -> str:
        if not self.corners:
            return self.sheet + self.text + "(" * (self.kind == "function")
        corners = [_render_corner(corner, row, column) for corner in self.corners]
        return self.sheet + (":".join(corners) if all(corners) else "#REF!")


class Use(NamedTuple):
    """A reference, a name or a table's column, and where in the formula it stands."""

    token: Token
    function: str
    argument: int
    in_operation: bool


@dataclass(frozen=True, eq=False)
class Template:
    tokens: tuple[Token, ...]
    shape: str
    """Equal for formulas that are copies of each other."""
    uses: tuple[Use, ...]
    calls: tuple[tuple[str, int], ...]
    """Each function called, with its number of arguments."""
    functions: frozenset[str]

    def render(self, row: int, column: int) -> str:
        return "".join([token.render(row, column) for token in self.tokens])


def parse_formula(text: str, row: int, column: int) -> Template:
    """`text` has no leading `=`, and is written for the cell at `row` and `column`."""
    return template_of(tuple([_token(match, row, column) for match in TOKEN.finditer(text)]))


def as_shown(text: str) -> str:
    """A stored formula with its `=` and without the prefixes that Excel hides."""
    return "=" + re.sub(r'("[^"]*")|_xl(?:fn|ws|pm)\.', lambda found: found[1] or "", text)


def function_name(written: str) -> str:
    return _FUNCTION_PREFIX.sub("", written).upper()


def _token(match: re.Match[str], row: int, column: int) -> Token:
    kind = match.lastgroup or ""
    if kind != "area":
        return Token(kind, match[kind], match["sheet"] or "")
    corners = []
    for written in match[kind].split(":"):
        column_fixed, letters, row_fixed, digits = _CORNER.findall(written)[0]
        if (letters and index_of(letters) > LAST_COLUMN) or (digits and int(digits) > LAST_ROW):
            return Token("name", match[kind], match["sheet"] or "")
        down = int(digits) - (0 if row_fixed else row) if digits else None
        across = index_of(letters) - (0 if column_fixed else column) if letters else None
        corners.append(Corner(down, bool(row_fixed), across, bool(column_fixed)))
    return Token(kind, "", match["sheet"] or "", tuple(corners))


def _render_corner(corner: Corner, row: int, column: int) -> str:
    """Empty when the reference has moved off the sheet."""
    down, across = corner.at(row, column)
    if (down is not None and not 1 <= down <= LAST_ROW) or not 0 <= (across or 0) <= LAST_COLUMN:
        return ""
    letters = "" if across is None else "$" * corner.column_fixed + letter_of(across)
    return letters + ("" if down is None else "$" * corner.row_fixed + str(down))


@lru_cache(maxsize=4096)
def template_of(tokens: tuple[Token, ...]) -> Template:
    solid = [token for token in tokens if token.kind != "space"]
    shape = " ".join(f"{t.sheet_name}!{t.text}{[tuple(c) for c in t.corners]}".upper() for t in solid)
    calls: list[tuple[str, int]] = []
    uses = tuple(_uses(solid, calls))
    return Template(tokens, shape, uses, tuple(calls), frozenset(name for name, _ in calls))


def _uses(tokens: list[Token], calls: list[tuple[str, int]]) -> Iterator[Use]:
    open_calls = [("", 0)]
    for position, token in enumerate(tokens):
        function, argument = open_calls[-1]
        if token.kind in ("area", "table", "name"):
            beside = tokens[max(position - 1, 0) : position + 2]
            yield Use(token, function, argument, any(t.text in _OPERATORS for t in beside))
        elif token.kind == "function" or token.text in ("(", "{"):
            open_calls.append((function_name(token.text) if token.kind == "function" else "", 0))
        elif token.text == ",":
            open_calls[-1] = function, argument + 1
        elif token.text in (")", "}") and len(open_calls) > 1:
            open_calls.pop()
            if function:
                calls.append((function, 0 if tokens[position - 1].kind == "function" else argument + 1))
