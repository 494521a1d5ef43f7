"""Where a recipe's steps go by position: a cell, a row's number or a column's letter."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from core.dispatch.saved._recipe import COMMAND, Step

_CELL = r"\$?[A-Z]{1,3}\$?\d+"
_ADDRESS = re.compile(
    r"(?:(?:'(?P<quoted>(?:[^']|'')+)'|(?P<sheet>\w+))!)?(?<![\w.$])"
    rf"(?P<cells>{_CELL}(?::{_CELL})?|\$?[A-Z]{{1,3}}:\$?[A-Z]{{1,3}}|\$?\d+:\$?\d+)(?![\w(!])",
    re.IGNORECASE,
)
_ROWS_IN_WORDS = re.compile(
    r"\b(?:rows?|lines?|records?|entries|at|before|after|above|below|under)\s+\d[\d\s:,–-]*(?:(?:to|and|through)[\d\s]+)?"
    r"(?![\d./])|\b(?:first|top)\s+\w+\s+(?:rows|lines)\b",
    re.IGNORECASE,
)
_LETTER_IN_WORDS = re.compile(
    r"(?i:\bcol(?:umn)?s?\s+[a-z]{1,2}\b(?!\s*=)|\bby\s+[a-z]\b)|(?<![\w$])[A-Z](?![\w$])"
)
_LETTERS = re.compile(
    r"(?:(?:before|after|col|column) )*[A-Z]{1,3}(?: ?[:-] ?[A-Z]{1,3})?(?: asc| desc)?", re.I
)
_ROW_IN_SQL = re.compile(r"_row\"?\s*(?:[=<>]+|IN\s*\(|BETWEEN)\s*\d[\d\s,]*(?:AND\s+\d+)?", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|\[[^\]]*\]')


class Address(NamedTuple):
    sheet: str
    """Empty for the sheet of the main table."""
    text: str

    @property
    def rows(self) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", self.text)]


def parts_of(step: Step) -> Sequence[Step]:
    """An edit's changes one by one; any other step as it is."""
    return step.get("edits", [step])  # type: ignore[no-any-return]


def addresses_in(part: Step, columns: Collection[str]) -> Iterator[Address]:
    """`columns` are names, which may look like addresses, as Q1 does."""
    sheet = part.get("name", "") if part.get("action") == "add_sheet" else part.get("sheet", "")
    if part.get("tool") == COMMAND:
        yield from _in_command(part, columns)
        return
    for found in _ROW_IN_SQL.finditer(part.get("sql", "")):
        yield Address("", found[0])
    if "action" not in part and part.get("tool") not in ("read_range", "check_formula"):
        return
    named, _, cells = part.get("range", "").rpartition("!")
    sheet = named.strip("'").replace("''", "'") or sheet
    if re.search(r"[\d:]", cells):
        yield Address(sheet, cells)
    known = {name.casefold() for name in columns}
    for text in (str(part.get("at", "")), *part.get("columns", ()), *part.get("by", ())):
        bare = re.sub(r"(?i)^(?:before|after) | (?:asc|desc)$", "", text).casefold()
        if bare not in known and (_LETTERS.fullmatch(text) or re.fullmatch(rf"\d+|{_CELL}", text)):
            yield Address(sheet, text)
    given = [part.get("value"), part.get("how"), *(each for row in part.get("values", ()) for each in row)]
    formulas = [each for each in given if isinstance(each, str) and each.lstrip().startswith("=")]
    for formula in (*formulas, part.get("formula", "")):
        yield from _in_text(_without(formula, columns), sheet)
    if letter := _LETTER_IN_WORDS.match(_without(part.get("where", ""), columns)):
        yield Address(sheet, letter[0])


def _in_command(step: Step, columns: Collection[str]) -> Iterator[Address]:
    text = step.get("arguments", "")
    if step["name"] == "set":
        yield from _in_text(text, "")
    elif step["name"] == "edit":
        text = _without(text, columns)
        yield from _in_text(text, "")
        for pattern in (_ROWS_IN_WORDS, _LETTER_IN_WORDS):
            yield from (Address("", found[0].strip()) for found in pattern.finditer(text))


def _in_text(text: str, sheet: str) -> Iterator[Address]:
    for found in _ADDRESS.finditer(text):
        yield Address((found["quoted"] or "").replace("''", "'") or found["sheet"] or sheet, found["cells"])


def _without(text: str, columns: Collection[str]) -> str:
    text = _QUOTED.sub("…", text)
    for name in sorted(columns, key=len, reverse=True):
        if not name.isdecimal():
            text = re.sub(rf"(?<![\w$!:]){re.escape(name)}(?![\w(:!$])", "…", text, flags=re.IGNORECASE)
    return text
