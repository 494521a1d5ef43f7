"""Invoices whose amount, even one called Amount due, stays the same when the row is marked as paid."""

from dataclasses import replace

from core.sheets.language import first_few, short
from core.sheets.language import words as say
from core.sheets.meaning._debts import is_paid, is_void
from core.sheets.meaning._measure import Measure, one_of
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._profile import Evidence
from core.sheets.meaning.plain._lead import is_copy
from core.sheets.meaning.readings._tickets import is_effort

_NEARLY_ALL = 0.8


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    main, status = plain.lead[0], plain.status
    # Beside a Total, such a column repeats it.
    copies = (f for f in plain.figures if is_copy(seen, f, main))
    owed = next((f for f in (main, *copies) if say.OWED.found_in(f.name)), None)
    billed = main if owed is None and _lists_invoices(seen, plain) else None
    owed = owed or billed
    if not (status and owed and owed.column and owed.adds_up) or owed.once or is_effort(seen, owed):
        return None
    labels = [label for label in seen[status].labels if not say.IN_PART.found_in(label)]
    paid = [label for label in labels if is_paid(status, label)]
    marked = list(zip(seen[status].sample, seen[owed.column].numbers, strict=True))
    kept = [bool(amount) for label, amount in marked if label in paid]
    if not kept or sum(kept) < _NEARLY_ALL * len(kept) or len(kept) == len(seen[status].sample):
        return None
    owed, closed = replace(owed, kind="amount", latest=None, plan=None), [*paid, *filter(is_void, labels)]
    lead: tuple[Measure, ...] = (
        owed.only(f"({one_of(status, closed)}) IS NOT TRUE", name="Unpaid"),
        owed.only(one_of(status, paid), name="Paid"),
    )
    unpaid = lead[0]
    if billed:
        waiting = any(amount for label, amount in marked if label not in closed)
        if all(say.FINISHED.is_all_of(label) for label in paid):
            return None  # which needn't mean paid
        if not waiting or len(labels) < len(seen[status].labels):
            return None  # there is no telling how much of a part payment is left
        lead = billed, replace(unpaid, name="Owed"), lead[1]
        return replace(plain, lead=lead, notes=(*plain.notes, _note(lead[1], owed, closed)))
    if all(label in closed for label in seen[status].sample) and seen.run == seen.table.rows:
        lead = lead[1], replace(lead[0], sql=f"coalesce({lead[0].sql}, 0)")  # nothing is owed
    labels_left = tuple(label for label in plain.labels if label != status)
    return replace(plain, lead=lead, labels=labels_left, notes=(*plain.notes, _note(unpaid, owed, closed)))


def _lists_invoices(seen: Evidence, plain: Meaning) -> bool:
    """With a due date or an invoice's number, and no column of what is paid or left."""
    headers, figures = [p.name for p in seen.profiles], [f.name for f in plain.figures if f.adds_up]
    dated = any(say.DUE.found_in(p.name) for p in seen.of_type("date", "datetime"))
    itemised = any(w.found_in(name) for name in figures for w in (say.OWED, say.PAID, say.BALANCE))
    itemised |= any(r.signs[1:] == (-1,) and r.terms[0] == plain.lead[0].column for r in plain.relations)
    itemised |= any(
        r.signs == (1, 1)
        and r.result == plain.lead[0].column
        and not any(say.DEDUCTION.found_in(t.name) for t in r.terms)
        for r in plain.relations
    )
    invoices = dated or any(map(say.BILL.found_in, headers))
    return (
        invoices
        and not itemised
        and plain.lead[0].kind in ("amount", "revenue", "cost")
        and not plain.lead[0].plan
    )


def _note(unpaid: Measure, figure: Measure, closed: list[str]) -> str:
    marks = first_few([f"“{short(label)}”" for label in closed])
    return f"{unpaid.name} is {figure.name} without the rows marked {marks}."
