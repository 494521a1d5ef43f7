"""How each column is understood, and correcting it."""

import re
from collections.abc import Iterator

from core.errors import UserError
from core.sheets import Column
from core.sheets.language import listed, short
from core.sheets.meaning import CORRECTIONS, Meaning, Measure, corrections_for, corrections_key, work_out
from core.sheets.operations._task import Outcome, Preview, Task, source_of
from core.sheets.questions import exact_column, is_dated, match_column

_AUTO = "auto"
_ROLES = {
    **{role: role for role in (*CORRECTIONS, _AUTO)},
    "identifier": "id", "rate": "price", "category": "label", "text": "label", "ignore": "ignored",
}  # fmt: skip
_CORRECTION = re.compile(
    r"(?P<name>.+)(?:\s(?:is|are|as)\s|=)\s*(?:(?:an?|the)\s+)?(?P<role>\S+?)[.!]?", re.I | re.S
)
_MOST_SHOWN = 40
_READINGS = {
    "plain": "a plain table", "aged debts": "debts by age", "payments": "payments with their fees",
    "open items": "invoices with what is still owed", "inventory": "an inventory",
    "ledger": "money in and out", "journal": "debits and credits", "card": "a card's statement",
    "balance sheet": "a balance sheet", "statement": "income and costs", "payroll": "a payroll",
    "sections": "sections with their own totals", "indicators": "unlike figures", "tickets": "cases to count",
}  # fmt: skip


def describe_columns(task: Task) -> tuple[Outcome, dict[str, dict[str, str] | None]]:
    """`task.text` is empty, or such as `Unit is label`. Also gives what to keep in the chat's preferences."""
    meaning, table = task.meaning, task.meaning.table
    told = corrections_for(table, task.tables.preferences)
    if not task.text.strip():
        headline = f"I read {table.file} as {_READINGS[meaning.reading]}."
        example = next(iter(meaning.with_role("amount", "price", "balance")), table.columns[0])
        notes = [f"From {source_of(table)}.", f"To correct one, say what it is: {_choices()}."]
        examples = [
            f"/columns {example.name} is {'price' if meaning.of(example).role == 'amount' else 'amount'}"
        ]
        shown = [column for column in table.columns if column.letter]
        return _outcome(meaning, headline, shown, told, notes, examples), {}
    column, role = _correction(meaning, task.text)
    told = {name: each for name, each in (told | {column.name: role}).items() if each != _AUTO}
    meaning = work_out(task.tables, table, told)
    headline = (
        f"{column.name} is read from the file again, as {meaning.of(column).role}."
        if role == _AUTO
        else f"{column.name} is now read as {role}, in this chat, in every file with these headers."
    )
    notes = [] if role == _AUTO else [f"To take it back: /columns {column.name} is {_AUTO}"]
    return _outcome(meaning, headline, [column], told, notes, []), {corrections_key(table): told or None}


def _choices() -> str:
    return listed([*CORRECTIONS, _AUTO], "or")


def _correction(meaning: Meaning, text: str) -> tuple[Column, str]:
    match = _CORRECTION.fullmatch(text.strip())
    if not match:
        raise UserError(f"Say which column is what, as in “{meaning.table.columns[0].name} is label”.")
    name = match["name"].strip()
    column = exact_column(meaning.table, name) or match_column(meaning.table, name.strip("\"“”'‘’"))
    if not (role := _ROLES.get(match["role"].casefold())):
        raise UserError(f"A column can't be “{match['role']}”. Choose {_choices()}.")
    if role in ("amount", "price", "balance") and not column.numeric:
        raise UserError(f"{column.name} doesn't hold numbers, so it can't be read as {role}.")
    if role in ("currency", "unit") and column.type != "text":
        raise UserError(f"{column.name} doesn't hold text, so it can't be read as {role}.")
    if role == "date" and not (is_dated(column) or column.numeric or meaning.of(column).role == "period"):
        raise UserError(f"I can't read {column.name} as dates. If they are, add dates=dmy or dates=mdy.")
    return column, role


def _outcome(
    meaning: Meaning,
    headline: str,
    shown: list[Column],
    told: dict[str, str],
    notes: list[str],
    examples: list[str],
) -> Outcome:
    rows = [
        [short(column.name, 24), meaning.of(column).role + "*" * (column.name in told)]
        for column in shown[:_MOST_SHOWN]
    ]
    figures = [f for f in meaning.figures if (f.column in shown if f.column else f.basis and shown[1:])]
    rules = [f"{f.name}: {listed(rules)}." for f in figures if (rules := list(_rules(f)))]
    data = [{"name": c.name, "role": c.role, "corrected": c.name in told} for c in meaning.columns]
    rest = (
        [f"{len(shown) - _MOST_SHOWN:,} more columns are in /analyze's workbook."]
        if shown[_MOST_SHOWN:]
        else []
    )
    return Outcome(
        headline,
        details=[f"It leads with {listed([measure.name for measure in meaning.lead], most=4)}."],
        preview=Preview(["Column", "Read as"], rows),
        notes=[
            *rest,
            *rules[:8],
            *["* Corrected in this chat."] * any(c.name in told for c in shown),
            *notes,
        ],
        examples=examples,
        data={"reading": meaning.reading, "columns": data},
    )


def _rules(figure: Measure) -> Iterator[str]:
    """How it differs from a plain sum."""
    if figure.basis:
        yield figure.basis
    elif not figure.adds_up:
        yield "weighted by its terms" if figure.ratio else "averaged"
    if figure.once:
        yield f"counted once for each {figure.once.key.name}"
    if figure.latest:
        yield "taken at its latest date"
    if figure.apart:
        yield f"totalled apart for each {listed([apart.column.name for apart in figure.apart])}"
