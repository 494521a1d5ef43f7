"""From a message to its statements, and from each to a step."""

import re
from collections.abc import Iterator
from dataclasses import replace

from core.errors import UserError
from core.sheets.language import listed, short
from core.sheets.revising._bench import Bench
from core.sheets.revising._finding import unquoted
from core.sheets.revising._step import Step
from core.sheets.revising.words import _looks, _shape, _values
from core.sheets.revising.words._form import QUOTED, Said

EXAMPLES = (
    "add column Tax = Amount * 20%",
    "delete column B",
    "insert 2 rows at 3",
    "delete rows where Item = Nut",
    "sort by Amount desc",
    "replace Norht with North",
    "remove duplicates by Invoice",
    "highlight rows where Amount > 1000",
)
_FORMS = (*_shape.FORMS, *_looks.FORMS, *_values.FORMS, *_shape.LAST_FORMS)
_LONGEST_STATEMENT, _LONGEST_MESSAGE = 1000, 10_000
_VERBS = (
    "add|insert|delete|remove|drop|sort|replace|rename|set|make|bold|highlight|freeze|unfreeze|format|trim"
    "|fill"
    "|clear|convert|round|multiply|divide|increase|decrease|autofit|widen|dedupe|chart|change|uppercase"
    "|lowercase|move|swap|reorder"
)
_BREAK = re.compile(
    rf"{QUOTED}|\((?>{QUOTED}|[^()])*\)|(?P<end>\n|(?:\s*[;,.]\s+(?:and\s+)?(?:then\s+|also\s+)?|\s+"
    rf"(?:and\s+then|and\s+also|then|and)\s+)(?=(?:{_VERBS})(?:\s+[^\s=<>]|$)))",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"^(?:/edit\s+|[-•*]\s+|\d\.\s+)?(?:(?:please|now|then|also|and|can you|could you|just),?\s+)*"
    r"|(?:,?\s+(?:please|for me|(?:in|of|from|on) (?:that|this|the) "
    r"(?:file|workbook|spreadsheet|attachment)))+[.!?]?$"
    r"|(?<=\S)[;!?]$|(?<=\S)(?<!\bInc)(?<!\bLtd)(?<!\bCo)(?<!\.\w)\.$",
    re.IGNORECASE,
)


class NotUnderstoodError(UserError):
    """The words fit none of the forms."""


def steps_in(text: str, bench: Bench) -> Iterator[Step]:
    """One at a time, since a statement may name a column that the one before it adds."""
    if len(text) > _LONGEST_MESSAGE:
        raise NotUnderstoodError(f"That is more than {_LONGEST_MESSAGE:,} characters.")
    if not (statements := _statements(text)):
        raise NotUnderstoodError("Say what to change.")
    for statement in statements:
        step = _step_of(statement, bench) if len(statement) <= _LONGEST_STATEMENT else None
        if step is None:
            raise NotUnderstoodError(f"I can't follow “{short(statement, 80)}”.")
        yield step


def _statements(text: str) -> list[str]:
    ends = [found for found in _BREAK.finditer(text) if found["end"]]
    # “find X and replace with Y” is one statement.
    ends = [found for found in ends if not re.match(r"replace (?:it )?with ", text[found.end() :], re.I)]
    starts = [0, *(found.end() for found in ends)]
    pieces = (text[a:b] for a, b in zip(starts, [*(found.start() for found in ends), len(text)], strict=True))
    spaced = (re.sub(rf"({QUOTED})|\s+", lambda found: found[1] or " ", piece).strip() for piece in pieces)
    return [bare for piece in spaced if (bare := _COURTESY.sub("", piece))]


def _step_of(statement: str, bench: Bench) -> Step | None:
    # In “sort on Sales”, what looks like a sheet is a column of the same name.
    for sheet, words in dict.fromkeys([_on_sheet(statement, bench), ("", statement)]):
        for pattern, read in _FORMS:
            found = re.fullmatch(pattern, words, re.IGNORECASE | re.DOTALL)
            if found and (step := read(Said(found, bench, sheet))):
                return replace(step, sheet=step.sheet or sheet)
    return None


def _on_sheet(statement: str, bench: Bench) -> tuple[str, str]:
    """The sheet that the statement names, and the statement without that."""
    for name in sorted(bench.outline.sheets, key=len, reverse=True):
        spelled = rf"""["“'‘]?{re.escape(name)}["”'’]?"""
        # “in Sales” may be a column, or part of a condition, so only “on” needs no word for a sheet.
        place = (
            rf"(?:(?:on|in|from|of|to) (?:the )?(?:(?:sheet|tab) {spelled}|{spelled} (?:sheet|tab))"
            rf"|on {spelled}"
            rf"{f'|(?:in|from) {spelled}' if re.match('sheet', name, re.I) else ''})"
        )
        if found := re.search(rf"^{place}[,:]? | {place}(?=$| where | by | with )", statement, re.IGNORECASE):
            return name, statement[: found.start()] + statement[found.end() :]
        # In a formula, Plan!B2 is what it reads and not where it goes.
        if found := re.match(rf"[^=]*? ({spelled}!)(?=\$?[a-z]+\$?\d)", statement, re.IGNORECASE):
            return name, statement[: found.start(1)] + statement[found.end(1) :]
    if unknown := re.search(r" (?:on|in|from) (?:the )?(?:sheet|tab) (.+)$", statement, re.IGNORECASE):
        raise UserError(
            f"There is no sheet {unquoted(unknown[1])}. The sheets are: {listed(bench.outline.sheets)}."
        )
    return "", statement
