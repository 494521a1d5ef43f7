"""From `Sheet1!B2 42` to edits."""

import re
from collections.abc import Iterator

from core.errors import UserError
from core.sheets import ReadOptions
from core.sheets.editing._types import Edit, FormatCells, SetCells, Typed
from core.sheets.editing.cells._draft import unquoted
from core.sheets.language import CURRENCY_SIGNS

_CELL_RANGE = r"\$?[A-Za-z]{1,3}\$?[0-9]+(?::\$?[A-Za-z]{1,3}\$?[0-9]+)?"
_CELLS = rf"{_CELL_RANGE}|[^\s=!:]+:[^\s=!:]+"
_CONSTANT = (
    rf"-?[{CURRENCY_SIGNS}]?[0-9.,]+%?"
    r"""|\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/]\d\d?[-/]\d{4}|["“][^"“”]*["”]"""
)
_QUOTED_SHEET = r"""['‘’][^\n]+?['‘’]|["“”][^\n]+?["“”]"""
# In order: plain cells, so that a ! in the value names no sheet; a sheet and cells; the same with no !,
# before a number or a formula; a defined name.
_TARGETS = (
    re.compile(rf"(?P<cells>{_CELLS})(?![^\s=])(?![^=\n!\"“]*!\$?[A-Za-z]{{1,3}}\$?[0-9]+\s)"),
    re.compile(rf"(?P<sheet>{_QUOTED_SHEET})!(?P<cells>[^\s=]+)"),
    re.compile(r"""["“'‘](?P<sheet>[^\n!]+)!(?P<cells>[^\s=]+?)["”'’]"""),
    re.compile(r"(?P<sheet>[^\n=!]{1,31})!(?P<cells>[$\w:]+)"),
    re.compile(
        rf"(?P<sheet>[^\n=!\"“]{{1,31}}?)\s+(?P<cells>{_CELL_RANGE})(?=\s+(?:to\s+)?(?:=|(?:{_CONSTANT})$))"
    ),
    re.compile(r"(?P<cells>[^\s=]+)"),
)
_QUOTED_TEXT = re.compile(r"""["“”„](.*)["“”]|['‘](.*)['’]""", re.DOTALL)
# `B2 to 42` and `B2=2024-03-31`, but not `B2 to do` or `B2 = A1*2`.
_FILLER = re.compile(rf"(?:to\s+|=\s*)(?=(?:{_CONSTANT})$)|to\s+(?==)")
_OPENING = re.compile(rf"^(?:/set )?(?:[Cc]ells? (?=(?:{_CELL_RANGE})\s))?")
_THEN_ANOTHER = re.compile(
    rf"(?:to\s+|=\s*)?(?P<value>{_CONSTANT})(?:[,;]\s+(?:and\s+)?|\s+and\s+)(?=(?:[^=!]{{1,33}}!)?(?:{_CELL_RANGE})[\s=])"
)
_EXAMPLES = '/set B2 42, /set Sheet1!C2:C9 =A2*B2, or /set B2 "" to clear it'


def parse_edits(text: str, options: ReadOptions, number_format: str = "", highlight: str = "") -> list[Edit]:
    """One edit a line. A format or highlight applies to each line's cells, which then need no value."""
    edits: list[Edit] = []
    for sheet, cells, value in (
        each for line in _statements(text) for each in _settings(line, options.sheet)
    ):
        if not (value or number_format or highlight):
            raise UserError(f"Give {cells} a value, such as {_EXAMPLES}.")
        if number_format or highlight:
            edits.append(FormatCells(sheet, cells, number_format, highlight))
        if value:
            edits.append(SetCells(sheet, cells, parse_value(value, options)))
    if not edits:
        raise UserError(f"Say which cell and what value, such as {_EXAMPLES}.")
    return edits


def parse_value(text: str, options: ReadOptions) -> Typed:
    """What is typed for a cell. Anything in quotes is text."""
    quoted = _QUOTED_TEXT.fullmatch(text)
    return Typed("'" + (quoted[1] or quoted[2] or "") if quoted else text, options.decimal, options.dates)


def _statements(text: str) -> list[str]:
    """A line break inside quotes or parentheses belongs to the value."""
    statements: list[str] = []
    for line in text.strip().splitlines():
        if statements and _is_open(statements[-1]):
            statements[-1] += "\n" + line
        elif line.strip():
            statements.append(_OPENING.sub("", line.strip()))
    return statements


def _settings(line: str, sheet: str) -> Iterator[tuple[str, str, str]]:
    """`B2 5, B3 6` is two edits on one sheet. Text may hold anything, so only a constant ends that way."""
    named, cells, value = _split(line)
    first = _THEN_ANOTHER.match(value)
    yield named or sheet, cells, first["value"] if first else value
    if first:
        yield from _settings(value[first.end() :], named or sheet)


def _is_open(statement: str) -> bool:
    value = _split(statement)[2]
    if value.startswith("="):
        bare = re.sub(r'"[^"]*"', "", value)
        return bare.count("(") > bare.count(")")
    return value.startswith(('"', "“")) and len(re.findall('["“”]', value)) % 2 == 1


def _split(line: str) -> tuple[str, str, str]:
    found = next(filter(None, (pattern.match(line) for pattern in _TARGETS)), None)
    if not found:
        raise UserError(f"Start with the cell, such as {_EXAMPLES}.")
    sheet = re.sub(r"""^[‘’"“”]|[‘’"“”]$""", "'", found.groupdict().get("sheet", "").strip())
    value = line[found.end() :].strip()
    filler = _FILLER.match(value)
    return unquoted(sheet), found["cells"], value[filler.end() if filler else 0 :]
