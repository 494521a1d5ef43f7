"""What /aging was asked, and which columns it has to go by."""

import re
from dataclasses import dataclass, replace
from datetime import date

from core.errors import UserError
from core.sheets import Column
from core.sheets.language import listed, read_date
from core.sheets.meaning import Debts, Meaning, Named, debts_of
from core.sheets.operations._asking import FILLERS, asking, take
from core.sheets.operations._task import Task
from core.sheets.operations.debts._ages import USUAL_EDGES
from core.sheets.questions import (
    Condition,
    Phrase,
    condition_on,
    could_be_column,
    figures_named,
    is_dated,
    match_column,
)

_RECEIVABLE = frozenset({"receivables", "receivable", "debtors", "debtor", "ar", "a/r", "owes", "chase"})
_PAYABLE = frozenset({"payables", "payable", "creditors", "creditor", "ap", "a/p", "bills", "owe"})
_PARTIES = frozenset(
    {"customer", "customers", "client", "clients", "supplier", "suppliers", "vendor", "vendors"}
)
_AGES = frozenset({"age", "ages", "days", "overdue", "band", "bands", "bucket", "buckets", "late"})
_ABOUT = """aged aging ageing accounts invoices debts debt open unpaid outstanding who whom to should
    first money summary schedule using on today now"""
_OWN = _RECEIVABLE | _PAYABLE | _AGES | frozenset(_ABOUT.split())
_MOST_EDGES = 7
_USAGE = "Try /aging, /aging by Region, /aging terms 30 or /aging where Customer = Acme."


@dataclass(frozen=True)
class Request:
    today: date
    debts: Debts | None
    """None for a report that was aged already."""
    by: Column | None
    condition: Condition | None
    terms: int | None
    """Days from an invoice's date until it is due, for a file with no due dates."""
    edges: tuple[int, ...]
    side: str
    """Receivable or Payable, if the words say."""


def read_request(task: Task) -> Request:
    meaning = task.meaning
    day, text = take(task.text, r"as (?:of|at) (?:today|(\w+[ ./-]+\w+[ ,./-]+\d+))")
    terms, text = take(
        text, r"(?:(?:with|on) )?(?:(?:terms|net)(?: of| net)? ?(\d{1,3})(?: days)?|(\d{1,3})[ -]days? terms)"
    )
    bands, text = take(
        text, r"(?:(?:with|in) )?(?:bands|buckets) (?:of |at )?(\d{1,4}(?:[ ,/]+\d{1,4})*)(?: days)?"
    )
    edges = (
        tuple(sorted({int(edge) for edge in re.findall(r"\d+", bands[1])} - {0})) if bands else USUAL_EDGES
    )
    if not 0 < len(edges) <= _MOST_EDGES:
        raise UserError(
            f"Give 1 to {_MOST_EDGES} numbers of days at which bands end, as in “bands 15, 30, 45”."
        )
    if meaning.bands and (day or terms or bands):
        raise UserError(f"{meaning.table.file} is aged already, so its bands and its date can't be changed.")
    asked = asking(text, [meaning.table], _OWN | _PARTIES)
    named, by = Named(), None
    for part in asked.subject.split(_OWN | _PARTIES | FILLERS):
        named = _with_column(meaning, named, part)
    for part in asked.by.split(_AGES | FILLERS):
        if part.word(0) in _PARTIES and not could_be_column(meaning.table, part.text):
            continue
        if is_dated(column := match_column(meaning.table, part.text)):
            named = replace(named, due=column)
        elif by:
            raise UserError(f"Group by one column: {by.name} or {column.name}.")
        else:
            by = column
    words = set(Phrase.of(text).words)
    debts = None if meaning.bands else _debts(meaning, named)
    return Request(
        _day(day[1]) if day and day[1] else task.today,
        debts,
        by or (debts.party if debts else next(iter(meaning.labels), meaning.naming)),
        condition_on(meaning, asked.where, task.fiscal_start, task.today) if asked.where else None,
        int(terms[1] or terms[2]) if terms else None,
        edges,
        "Payable" if words & _PAYABLE else "Receivable" if words & _RECEIVABLE else "",
    )


def _day(typed: str) -> date:
    days = {moment.date() for moment in read_date(typed).values()}
    if len(days) != 1:
        raise UserError(f"I can't tell which day “{typed}” is. Write it year first, as in today=2026-03-31.")
    return days.pop()


def _with_column(meaning: Meaning, named: Named, part: Phrase) -> Named:
    if not could_be_column(meaning.table, part.text):
        raise UserError(f"I can't follow “{part.text}”. {_USAGE}")
    if len(figures := figures_named(meaning, part.text)) == 1:
        return replace(named, amount=figures[0])
    column = match_column(meaning.table, part.text)
    return replace(named, due=column) if is_dated(column) else replace(named, party=column)


def _debts(meaning: Meaning, named: Named) -> Debts:
    table, debts = meaning.table, debts_of(meaning, named)
    if debts and (debts.due or debts.late or debts.issued):
        return debts
    columns = listed([column.name for column in table.columns if column.letter], most=20)
    dates = [column.name for column in table.columns if is_dated(column)]
    if not any(figure.adds_up for figure in meaning.figures):
        raise UserError(
            f"{table.file} has no column of amounts owed. Head it Amount Due, or if it was misread, "
            f"send “/columns NAME is amount”. Its columns: {columns}."
        )
    if not dates:
        raise UserError(
            f"{table.file} has no column of dates to count from. Add one headed Due Date or Invoice Date. "
            f"Its columns: {columns}."
        )
    raise UserError(
        f"{table.file} doesn't look like a list of invoices, as no column is headed Due Date. "
        f"If it is one, name the date to count from, as in “/aging using {dates[-1]}”."
    )
