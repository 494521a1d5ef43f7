"""An inventory, which leads with what is held and its worth, and not with what moved."""

from dataclasses import replace

from core.sheets.language import words as say
from core.sheets.meaning._measure import Measure
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._profile import Evidence


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    figures = [f for f in plain.figures if f.adds_up and not (f.column and seen.ignores(f.column))]
    if plain.long or plain.running or any(say.side_of(f.name) in ("debit", "credit") for f in figures):
        return None
    if any(say.LIABILITY.found_in(f.name) for f in figures):
        return None  # a balance sheet, on which inventory is one asset
    # What it opened with, plus what came in, less what went out.
    closings = {r.result for r in plain.relations if len(r.signs) > 2 and r.signs[1] != r.signs[2]}
    held = [
        f for f in figures if f.kind == "stock" or (f.column in closings and say.CLOSING.found_in(f.name))
    ]
    held = [f for f in held if not say.OPENING.found_in(f.name) and (not f.latest or f.latest.snapshots)]
    counts = [f for f in held if f.column and not say.is_money(f.name) and not f.currency]
    counts = [f for f in counts if f.column in closings or say.GOODS.found_in(f.name)]
    # What is left in stock may be noted beside each sale, but nobody values it there.
    valued = {term for r in plain.relations if not r.signs for term in r.terms}
    if plain.lead[0].kind == "revenue" and plain.timeline:
        counts = [f for f in counts if f.column in valued]
    if not counts:
        return None
    count = replace(max(counts, key=lambda f: (f.column in closings, f.column in valued)), kind="stock")
    lead = [*_worth(plain, count, held)[:1], count]
    lead = [measure for measure in lead if set(measure.apart) <= set(lead[0].apart)]
    return replace(plain, reading="inventory", lead=tuple(lead))


def _worth(plain: Meaning, count: Measure, held: list[Measure]) -> list[Measure]:
    products = [r.result for r in plain.relations if not r.signs and count.column in r.terms]
    worths = [figure for column in products if (figure := plain.figure_of(column))]
    worths += [f for f in held if f.basis or say.WORTH.found_in(f.name.replace(count.name, ""))]
    worths = [worth for worth in worths if worth.column != count.column]
    return [replace(worth, kind="stock", latest=count.latest) for worth in worths]
