"""Invoices or bills, each with what is still owed on it."""

from dataclasses import replace

from core.sheets import ROW
from core.sheets.language import words as say
from core.sheets.meaning._debts import is_paid
from core.sheets.meaning._measure import Latest, Measure, filled_down
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._arithmetic import CENT
from core.sheets.meaning.evidence._profile import Evidence
from core.sheets.meaning.plain._lead import is_copy
from core.sheets.meaning.readings._tickets import is_effort

_SLIGHT = 0.05
_FEWEST_STEPS = 3


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    amounts = [f for f in plain.figures if f.column and f.adds_up and f.kind != "quantity"]
    amounts = [
        f
        for f in amounts
        if f.column and not seen.ignores(f.column) and not (f.latest and f.latest.snapshots)
    ]
    amounts = [f for f in amounts if not is_effort(seen, f)]
    if plain.running or plain.long or not amounts or any(say.PLAN.found_in(f.name) for f in amounts):
        return None
    return (
        _by_arithmetic(plain, amounts, 2)
        or _by_headers(seen, plain, amounts)
        or _by_arithmetic(plain, amounts, 1)
    )


def _by_headers(seen: Evidence, plain: Meaning, amounts: list[Measure]) -> Meaning | None:
    documents = any(say.INVOICE.found_in(profile.name) for profile in seen.profiles)
    paid = next((f for f in amounts if say.PAID.found_in(f.name) and not say.OWED.found_in(f.name)), None)
    if paid and any(r.result == paid.column and not r.signs for r in plain.relations):
        paid = None  # at the price that was paid, which settles it
    left = [f for f in amounts if say.OWED.found_in(f.name) and f.column and seen.allows(f.column, "amount")]
    left += [
        f for f in amounts if say.BALANCE.found_in(f.name) and documents and not say.OPENING.found_in(f.name)
    ]
    # Overdue is only a part of what is owed.
    owed = min(left, key=lambda figure: say.LATE.found_in(figure.name), default=None)
    total = next((f for f in amounts if f not in left and f is not paid and f.kind != "deduction"), None)
    if owed and total and _is_blank_where_unpaid(seen, plain, owed):
        note = f"{owed.name} is 0 on most rows that are marked as unpaid, so it isn't used."
        return replace(plain, lead=(total,), notes=(*plain.notes, note))
    if owed and total and not _is_within(seen, owed, total):
        if _is_carried_forward(seen, owed, total):
            return _at_each_last_row(seen, plain, owed, total)
        total = None
    if owed and paid and total and is_copy(seen, owed, total) and _sum(seen, paid):
        owed = None  # it keeps its figure after payment
    if owed and (total or documents) and (total or not say.BALANCE.is_all_of(owed.name)):
        owed = replace(owed, kind="amount", latest=None)
    elif (
        documents
        and paid
        and say.is_all_that_was_paid(paid.name)
        and total
        and paid.once == total.once
        and _is_within(seen, paid, total)
    ):
        owed = replace(total.less(paid, "Unpaid", "amount"), basis=f"{total.name} − {paid.name}")
    else:
        return None
    figures = tuple(owed if owed.column and f.column == owed.column else f for f in plain.figures)
    billed = [replace(m, kind="amount") for m in (total, paid) if m and m.apart == owed.apart]
    # With nothing owed there is nothing to find in it, and a shop's few odd balances are not its news.
    invoices = any(
        w.found_in(p.name) for p in seen.profiles if p.filled for w in (say.INVOICE_NUMBER, say.DUE)
    )
    slight = total and not invoices and abs(_sum(seen, owed)) < _SLIGHT * _sum(seen, total)
    matters = not owed.column or (
        any(seen[owed.column].numbers) and not slight and not _all_marked_paid(seen, plain)
    )
    lead = (owed, *billed) if matters else (*billed[:1], owed)
    return replace(plain, reading="open items", figures=figures, lead=lead)


def _by_arithmetic(plain: Meaning, amounts: list[Measure], payments: int) -> Meaning | None:
    """What was charged, less what was paid of it, whatever the charge is called."""
    by_column = {figure.column: replace(figure, kind="amount", latest=None) for figure in amounts}
    for relation in (r for r in plain.relations if r.signs[payments:] and set(r.signs[1:]) == {-1}):
        charged, *paid, left = relation.columns
        named = say.OWED.found_in(left.name) or say.BALANCE.found_in(left.name)
        if named and all(say.PAID.found_in(c.name) for c in paid) and {charged, left} <= by_column.keys():
            figures = tuple(by_column[left] if f.column == left else f for f in plain.figures)
            return replace(
                plain, reading="open items", figures=figures, lead=(by_column[left], by_column[charged])
            )
    return None


def _is_carried_forward(seen: Evidence, owed: Measure, total: Measure) -> bool:
    """Often it is the row above plus this row's bill, though payments and other parties break the run."""
    assert owed.column and total.column
    left, billed = seen[owed.column].numbers[: seen.run], seen[total.column].numbers[: seen.run]
    steps = [
        abs(a + bill - b) <= CENT
        for a, b, bill in zip(left, left[1:], billed[1:], strict=False)
        if a and bill
    ]
    return sum(steps) >= max(_FEWEST_STEPS, len(steps) / 3)


def _at_each_last_row(seen: Evidence, plain: Meaning, owed: Measure, total: Measure) -> Meaning:
    recurring = [c for c in plain.things if c != plain.status and 1 < seen[c].distinct < seen[c].filled]
    party = max(recurring, key=lambda c: (say.SUBJECT.found_in(c.name), seen[c].filled), default=None)
    added = plain.added
    if party:  # a payment's row seldom names the party again
        added += (filled_down(party),)
    held = replace(owed, kind="stock", latest=Latest(ROW, (party,) if party else ()))
    whose = f" for each {party.name}" if party else ""
    note = f"{owed.name} is carried from row to row, so only its last figure{whose} counts."
    figures = tuple(held if figure.column == owed.column else figure for figure in plain.figures)
    return replace(plain, added=added, figures=figures, lead=(total, held), notes=(*plain.notes, note))


def _all_marked_paid(seen: Evidence, plain: Meaning) -> bool:
    return plain.status is not None and all(
        is_paid(plain.status, label) for label in seen[plain.status].labels
    )


def _is_blank_where_unpaid(seen: Evidence, plain: Meaning, owed: Measure) -> bool:
    if not (
        plain.status and owed.column and any(is_paid(plain.status, x) for x in seen[plain.status].labels)
    ):
        return False
    rows = zip(seen[plain.status].sample, seen[owed.column].numbers, strict=True)
    waiting = [bool(left) for mark, left in rows if mark and say.UNSETTLED.is_all_of(mark)]
    return 2 * sum(waiting) < len(waiting) - 1


def _sum(seen: Evidence, figure: Measure) -> float:
    return float(seen[figure.column].sum) if figure.column else 0


def _is_within(seen: Evidence, part: Measure, whole: Measure) -> bool:
    assert part.column and whole.column
    pairs = list(zip(seen[part.column].numbers, seen[whole.column].numbers, strict=True))
    return sum(abs(a) <= abs(b) + 0.01 for a, b in pairs) >= 0.9 * len(pairs)
