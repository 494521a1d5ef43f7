"""/reconcile: a bank statement against the books."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from core.errors import UserError
from core.sheets import Column, to_json
from core.sheets.language import counted, currency_code, first_few, listed, short
from core.sheets.language import words as say
from core.sheets.operations._asking import FILLERS, asking, take
from core.sheets.operations._brief import brief, money, notes_sheet, room_for_details
from core.sheets.operations._task import Outcome, Task, stem_of, table_data
from core.sheets.operations.matching._sides import Side, assumptions_of, caveats_of, parse_sides, sources_of
from core.sheets.operations.output._saving import save
from core.sheets.operations.reconciling._books import (
    aligned,
    book_of,
    is_statement,
    places_of,
    with_entries,
)
from core.sheets.operations.reconciling._groups import MOST_PARTS
from core.sheets.operations.reconciling._matching import match
from core.sheets.operations.reconciling._model import Entry
from core.sheets.operations.reconciling._sheets import sheets_of
from core.sheets.operations.reconciling._statement import Reconciliation, day_of
from core.sheets.questions import Phrase, condition_on, could_be_column, exact_column, fold, match_column

_USUAL_WINDOW = 5
_WIDEST_WINDOW = 366
_MOST_NEAR_MISSES = 2
_WINDOW = (
    r"(?:(?:within|with|allowing|allow|up to|window(?: of)?|±|\+/-) ?)*"
    r"(?:(\d+)|an? |one )[ -]?(day|week|month)s?"
    r"(?: window| apart| tolerance)?|(?:on )?(?:the )?same (?:day|date)"
)
_ABOUT = """reconcile reconciliation rec match up against with to vs versus & bank statement statements books
    ledger cashbook account accounts transactions entries cash general card credit tab tabs"""
_OWN = frozenset(_ABOUT.split())
_NAMING = ("on", "by", "using")


def reconcile(task: Task) -> Outcome:
    """`task.text` is `[SHEET SHEET] [within 5 days] [on AMOUNT, DATE] [where CONDITION]`."""
    window, text = _window(task.text)
    asked = asking(text, task.tables, _OWN, _NAMING)
    sides = _sides(task, asked.subject)
    bank = int(is_statement(sides[1]) > is_statement(sides[0]))
    named, conditions = _columns(sides, asked.by), _conditions(task, sides, asked.where)
    with task.tables.groundwork():
        books = [book_of(side, named[at], conditions[at], at == bank) for at, side in enumerate(sides)]
        books = aligned(books, bank, window)
        places = places_of(books)
    books = with_entries(books, places)
    if empty := next((book for book in books if not book.entries), None):
        raise UserError(f"No row of {empty.name} that fits has an amount under {empty.amounts[0].name}.")
    parts: dict[str, tuple[list[Entry], list[Entry]]] = {}
    for at, book in enumerate(books):
        for entry in book.entries:
            parts.setdefault(entry.currency, ([], []))[at].append(entry)
    results = [match(left, right, window, code) for code, (left, right) in parts.items()]
    found = Reconciliation(books, bank, results, window, places)
    warnings = [*_warnings(found), *caveats_of(sides)]
    source = f"A is {sources_of(sides[:1])}. B is {sources_of(sides[1:])}."
    notes = [f"Only the rows that fit “{asked.where}”."] if asked.where else []
    notes += [note for book in books for note in book.notes]
    notes += [_basis(found), *assumptions_of(sides), source]
    sheets = [*sheets_of(found), notes_sheet(warnings, notes)]
    outcome = Outcome(
        _headline(found),
        details=_details(found, room_for_details(warnings)),
        warnings=warnings,
        notes=notes,
        saved=save(task.output, f"{stem_of(sides[bank].table)} - reconciliation", sheets, source),
        data=_data(found),
    )
    return brief(outcome)


def _window(text: str) -> tuple[int, str]:
    typed, rest = take(text, _WINDOW)
    if not typed or not typed[2]:
        return 0 if typed else _USUAL_WINDOW, rest
    days = int((typed[1] or "1")[:9]) * {"day": 1, "week": 7, "month": 31}[typed[2].casefold()]
    if days > _WIDEST_WINDOW:
        raise UserError(f"Dates may differ by at most {_WIDEST_WINDOW} days. Try “within 30 days”.")
    return days, rest


def _sides(task: Task, subject: Phrase) -> list[Side]:
    """“The bank” and “the books” need no file of that name."""
    called = {fold(name) for table in task.tables for name in (table.sheet, stem_of(table)) if name}
    names = []
    for word in (subject[at : at + 1] for at in range(len(subject))):
        idle = (
            word.word(0) in FILLERS | _OWN
            or say.STATEMENT.is_all_of(word.text)
            or say.BOOKS.is_all_of(word.text)
        )
        if fold(word.text) in called:
            names.append(f'"{word.text}"')
        elif not idle:
            raise UserError(
                f"I can't follow “{word.text}”. Name two files or sheets, or add “within 10 days”."
            )
    sides, _ = parse_sides(replace(task, text=" ".join(names)))
    dated = [side for side in sides if side.meaning.date and side.meaning.usual]
    sides = dated if len(dated) == 2 else sides
    if len(sides) > 2:
        names = [side.name for side in sides]
        raise UserError(
            f"Say which two to reconcile, of {listed(names)}, as in “/reconcile {names[0]} {names[1]}”."
        )
    return sides


def _columns(sides: Sequence[Side], phrase: Phrase) -> list[list[Column]]:
    named: list[list[Column]] = [[], []]
    for part in phrase.split({",", "and", "=", "&"}):
        exact = [exact_column(side.table, part.text) for side in sides]
        holders = [at for at, side in enumerate(sides) if could_be_column(side.table, part.text)]
        usual = re.fullmatch("(amount|date|name|payee|reference|description)s?", part.text, re.IGNORECASE)
        if usual and not any(exact):
            continue
        for at in [at for at in holders if exact[at] or not any(exact)] or [0]:
            named[at].append(match_column(sides[at].table, part.text))
    return named


def _conditions(task: Task, sides: Sequence[Side], typed: str) -> list[str]:
    """For each side that has the columns that it names."""
    found, faults = [], []
    for side in sides:
        try:
            found.append(
                condition_on(side.meaning, typed, task.fiscal_start, task.today).sql if typed else ""
            )
        except UserError as fault:
            found.append("")
            faults.append(fault)
    if len(faults) == len(sides):
        raise faults[-1]
    return found


def _basis(found: Reconciliation) -> str:
    amounts = " with ".join(dict.fromkeys(book.amounts[0].name for book in found.books))
    dates = " with ".join(dict.fromkeys(book.dates[0].name for book in found.books))
    return (
        f"Compared {amounts}, and {dates} to within {counted(found.window, 'day')}. "
        f"One entry may match up to {MOST_PARTS} others, or a whole batch."
    )


def _headline(found: Reconciliation) -> str:
    left, right = found.books
    counts, matched = [len(found.unmatched(side)) for side in (0, 1)], len(found.matches)
    if not any(counts):
        return f"Everything in {left.name} and {right.name} is matched: {counted(matched, 'pair')}."
    return f"{matched:,} matched, {counts[0]:,} only in {left.name}, {counts[1]:,} only in {right.name}."


def _details(found: Reconciliation, room: int) -> list[str]:
    near = [
        f"? {_named(found, s.left, 22)} may be {_named(found, s.right, 22)}: {found.difference(s)}."
        for s in found.suggestions[:_MOST_NEAR_MISSES]
    ]
    lists = [_most_pressing(found, side) for side in (0, 1)]
    spare = room - 1 - len(near) - sum(map(bool, lists))
    near = near[: len(near) - (spare < min(2, sum(map(len, lists))))]
    spare = room - 1 - len(near) - sum(map(bool, lists))
    first = min(len(lists[0]), max(spare - len(lists[1]), (spare + 1) // 2))
    lines = [_totals(found)]
    for book, entries, count in zip(found.books, lists, (first, spare - first), strict=True):
        if entries:
            cut = f", {count} of {len(entries):,}" if count < len(entries) else ""
            lines += [f"Only in {book.name}{cut}:", *(f"• {_named(found, e, 36)}" for e in entries[:count])]
    return [*lines, *near]


def _most_pressing(found: Reconciliation, side: int) -> list[Entry]:
    """What lies well outside the other file's dates needs no explaining."""
    span = found.span(1 - side)
    inside = range(span.start - found.window, span.stop + found.window)
    explained = {near.right if side else near.left for near in found.suggestions[:_MOST_NEAR_MISSES]}
    return sorted(found.unmatched(side), key=lambda e: (e in explained, e.day not in inside, -abs(e.amount)))


def _named(found: Reconciliation, entry: Entry, most: int) -> str:
    day, name = day_of(entry), short(entry.text.partition(" · ")[0], most) or f"Row {entry.row}"
    when = f"{day.day} {day:%b}" if day else "no date"
    return f"{name} ({found.money(entry.amount, entry.currency)}, {when})"


def _totals(found: Reconciliation) -> str:
    left, right = (
        listed([found.money(r.totals[side], r.currency) for r in found.results], most=3) for side in (0, 1)
    )
    gaps = [
        found.money(abs(r.totals[0] - r.totals[1]), r.currency)
        for r in found.results
        if len(set(r.totals)) > 1
    ]
    if not gaps:
        return f"Both net to {left}."
    return f"They net to {left} against {right}. The unmatched explain the gap of {listed(gaps, most=3)}."


def _warnings(found: Reconciliation) -> Iterator[str]:
    books, matches = found.books, found.matches
    spans = [found.span(side) for side in (0, 1)]
    own = [currency_code(book.amounts[0].currency) for book in books]
    if all(own) and own[0] != own[1]:
        yield f"{books[0].name} is in {own[0]} and {books[1].name} in {own[1]}. Nothing was converted."
    if max(span.start for span in spans) - min(span.stop for span in spans) >= found.window:
        yield "The two cover different dates, so nothing can match. Check that they are the right files."
    elif 2 * len(matches) < min(len(book.entries) for book in books):
        yield "Under half match. Try “within 15 days”, or name the columns, as in “on Total, Paid Date”."
    for balance in (line for result in found.results for line in found.balances(result)[-2:-1]):
        if balance.count is None and balance.amount:
            gap = money(abs(balance.amount), found.symbol(found.results[0].currency))
            yield f"The opening balances differ by {gap}, which these entries can't explain."
    for side, book in enumerate(books):
        twice = [e for e in found.unmatched(side) if any(e in result.repeats for result in found.results)]
        if twice:
            rows = first_few([f"row {entry.row}" for entry in twice[:3]], len(twice))
            yield f"Perhaps entered twice in {book.name}: {rows}."
    yield from _doubts(found)
    if bare := [m for m in matches if m.is_bare and m.left[0].payee and m.right[0].payee]:
        example = f"“{short(bare[0].left[0].text, 24)}” with “{short(bare[0].right[0].text, 24)}”"
        yield f"Matched by amount and date though the names differ: {first_few([example], len(bare))}."


def _doubts(found: Reconciliation) -> Iterator[str]:
    """Which of one payee's equal payments is which matters only if one of them is left over."""
    unmatched = {*found.unmatched(0), *found.unmatched(1)}
    unsure = [(match, *match.rival) for match in found.matches if match.rival]
    for pair, side, rival in unsure:
        if rival in unmatched or pair.is_bare:
            taken = (pair.left, pair.right)[side][0]
            yield (
                f"Unsure of {counted(len(unsure), 'pair')}, marked in the workbook: in "
                f"{found.books[side].name}, row {rival.row} fits as well as row {taken.row}."
            )
            return


def _data(found: Reconciliation) -> dict[str, Any]:
    rows = [
        [book.name, entry.row, day_of(entry), entry.text, found.value(entry.amount)]
        for side, book in enumerate(found.books)
        for entry in found.unmatched(side)
    ]
    statement = [
        {"step": line.label, "amount": line.amount, "currency": result.currency or None}
        for result in found.results
        for line in found.statement(result)
    ]
    return {
        "matched": len(found.matches),
        "only_left": len(found.unmatched(0)),
        "only_right": len(found.unmatched(1)),
        "pairs": [[[e.row for e in m.left], [e.row for e in m.right]] for m in found.matches],
        "unsure": [place for place, m in enumerate(found.matches) if m.rival],
        "suggestions": [
            {"left": s.left.row, "right": s.right.row, "kind": s.kind} for s in found.suggestions
        ],
        "statement": to_json(statement),
        **table_data(["Only in", "Row", "Date", "Details", "Amount"], rows, len(rows)),
    }
