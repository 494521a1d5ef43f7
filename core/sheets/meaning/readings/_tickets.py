"""Tickets, tasks or cases, which are counted by status. Any numbers beside them are incidental."""

from dataclasses import replace

from core.sheets.language import words as say
from core.sheets.meaning._measure import MONEY, ROWS, Measure
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._profile import Evidence


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    if plain.status is None or plain.long or not all(_is_incidental(seen, m) for m in plain.lead):
        return None
    if seen[plain.status].distinct == 1 and plain.lead[0].kind == "quantity":
        return None  # counting by it would say nothing
    return replace(plain, reading="tickets", lead=(ROWS,), wholes=())


def is_effort(seen: Evidence, figure: Measure) -> bool:
    """A ticket's Remaining estimate is no debt."""
    return seen.lists_tickets and say.EFFORT.found_in(figure.name) and not figure.currency


def _is_incidental(seen: Evidence, measure: Measure) -> bool:
    if measure.column is None:
        return measure.kind == "rows"
    own = seen[measure.column]
    if own.name in seen.corrections or own.name in seen.totalled or measure.currency:
        return False
    if say.HOURS.is_all_of(own.name):
        return False  # a timesheet
    if seen.lists_tickets:
        return measure.kind not in MONEY or say.EFFORT.found_in(own.name)
    return measure.kind == "level" or (measure.kind == "unknown" and own.whole and own.max < 100)
