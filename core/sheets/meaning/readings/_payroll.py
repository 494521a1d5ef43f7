"""A payroll, which leads with what people earned and what they were paid, and not with its parts."""

from dataclasses import replace

from core.sheets.language import words as say
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._profile import Evidence


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    pay = [
        f
        for f in plain.figures
        if f.column and f.adds_up and f.kind != "quantity" and not seen.ignores(f.column)
    ]
    if plain.long or not any(say.PAY.found_in(text) for text in (*(f.name for f in pay), *seen.context)):
        return None
    pay = [
        f for f in pay if not f.once and f.column and seen[f.column].sum and not say.TO_DATE.found_in(f.name)
    ]
    net = next((f for f in reversed(pay) if say.NET_PAY.found_in(f.name)), None)
    # What the deductions are taken from, whatever it is called.
    starts = [
        r.terms[0] for r in plain.relations if net and r.result == net.column and set(r.signs[1:]) == {-1}
    ]
    gross = next((f for f in pay if f.column in starts), None)
    gross = gross or next((f for f in pay if say.GROSS.found_in(f.name) and f is not net), None)
    lead = tuple(replace(measure, kind="amount") for measure in (gross, net) if measure)
    return replace(plain, reading="payroll", lead=lead) if lead else None
