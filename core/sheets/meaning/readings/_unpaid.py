"""A column called Amount due that keeps its figure after the row is marked as paid."""

from dataclasses import replace

from core.sheets.language import first_few, short
from core.sheets.language import words as say
from core.sheets.meaning._debts import is_paid, is_void
from core.sheets.meaning._lead import is_copy
from core.sheets.meaning._measure import one_of
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._profile import Evidence

_NEARLY_ALL = 0.8


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    main, status = plain.lead[0], plain.status
    # Beside a Total, such a column repeats it.
    copies = (f for f in plain.figures if is_copy(seen, f, main))
    owed = next((f for f in (main, *copies) if say.OWED.found_in(f.name)), None)
    if not (status and owed and owed.column and owed.adds_up) or owed.once:
        return None
    labels = [label for label in seen[status].labels if not say.IN_PART.found_in(label)]
    paid = [label for label in labels if is_paid(status, label)]
    kept = [bool(n) for s, n in zip(seen[status].sample, seen[owed.column].numbers, strict=True) if s in paid]
    if not kept or sum(kept) < _NEARLY_ALL * len(kept) or len(kept) == len(seen[status].sample):
        return None
    owed, closed = replace(owed, kind="amount", latest=None, plan=None), [*paid, *filter(is_void, labels)]
    lead = (
        owed.only(f"({one_of(status, closed)}) IS NOT TRUE", name="Unpaid"),
        owed.only(one_of(status, paid), name="Paid"),
    )
    if all(label in closed for label in seen[status].sample) and seen.run == seen.table.rows:
        lead = lead[1], replace(lead[0], sql=f"coalesce({lead[0].sql}, 0)")  # nothing is owed
    marks = first_few([f"“{short(label)}”" for label in closed])
    note = f"Unpaid is {owed.name} without the rows marked {marks}."
    labels_left = tuple(label for label in plain.labels if label != status)
    return replace(plain, lead=lead, labels=labels_left, notes=(*plain.notes, note))
