"""A list of articles whose Value may be the price of one, or the worth of them all."""

from dataclasses import replace

from core.sheets.language import words as say
from core.sheets.meaning._model import Doubt, Meaning
from core.sheets.meaning.evidence._profile import Evidence

_FEWEST_ROWS = 3


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    value = plain.lead[0]
    counts = [f for f in plain.figures if f.kind == "quantity"]
    if not (value.column and say.VALUE.is_all_of(value.name) and len(counts) == 1 and counts[0].column):
        return None
    count, own, many = counts[0], seen[value.column], seen[counts[0].column]
    settled = own.name in {*seen.corrections, *seen.totalled} or plain.relations or not value.adds_up
    articles = plain.naming and seen[plain.naming].distinct == seen.table.rows
    priced = any(say.PRICE.found_in(figure.name) for figure in plain.figures)
    if settled or priced or plain.timeline or value.apart or not (articles and many.whole):
        return None
    # The worth of several divides among them to the cent. Any round sum divides among 2, 5 or 10.
    rests = [
        round(100 * v) % n for v, n in zip(own.numbers, many.numbers, strict=True) if v and n > 1 and 100 % n
    ]
    if len(rests) < _FEWEST_ROWS or sum(map(bool, rests)) < max(2, len(rests) / 4):
        return None
    [(worth,)] = seen.ask(f"SELECT sum({count.sql}::DOUBLE * {value.sql}) FROM {plain.rows}")
    line = (
        f"If {value.name} is the price of one, the rows are worth {value.show(worth)}. "
        f"If it is each row's total, they are worth {value.show(float(own.sum))}."
    )
    return replace(plain, lead=(count,), doubt=Doubt(line, "It is the price of one", own.name, "price"))
