"""The order of a table's figures, from the weightiest down."""

import math
import re
from collections.abc import Sequence

from core.sheets import Column
from core.sheets.language import words as say
from core.sheets.meaning._measure import MONEY, Measure
from core.sheets.meaning._model import Relation
from core.sheets.meaning.evidence._profile import Evidence, Profile

LIKE_SIZE = 5
_RESIDUE = 0.05
_A_FRACTION = 10
_RANKS = {"revenue": 0, "amount": 1, "cost": 2, "profit": 3, "stock": 4, "quantity": 4, "unknown": 5}


def by_weight(seen: Evidence, figures: Sequence[Measure], relations: Sequence[Relation]) -> list[Measure]:
    """What adds up comes first: money before counts, a whole before its parts, one currency before many."""
    wholes = [r for r in relations if r.only_adds and not is_aside(r.result.name)]
    parts = {term for relation in wholes for term in relation.terms} | _subtotals(seen, figures)
    taken = {r.terms[1] for r in relations if r.signs == (1, -1) and not is_aside(r.terms[0].name)}
    grand = {relation.result for relation in wholes if len(relation.terms) > 2}
    unconverted, in_cents = unconverted_columns(seen, figures), columns_in_cents(seen, figures)
    worked_out = {relation.result for relation in relations if not relation.signs}
    signed = [seen[f.column] for f in figures if f.column and min(seen[f.column].numbers) < 0]

    sizes = {f: abs(float(seen[f.column].sum)) for f in figures if f.column and f.adds_up}
    # A column of rounding errors is as good as empty.
    residue = _RESIDUE if max(sizes.values(), default=0) > 1_000 else 0
    only_plans = all(is_aside(f.name) for f in figures if f.kind in (*MONEY, "unknown", "stock"))

    # Sales commission and Sales tax are a fraction of the total, and no revenue.
    named = (f for f in sizes if f.kind == "amount" and say.WHOLE.found_in(f.name) and not is_aside(f.name))
    total = max((sizes[figure] for figure in named), default=0)

    # A report puts its own period first, and those to compare it with after.
    report = any(node.kind == "result" for node in seen.table.tree) or len(seen.table.sections) > 1

    def weight(figure: Measure) -> tuple[float, ...]:
        assert figure.column
        name, own = figure.name, seen[figure.column]
        if not figure.adds_up:
            telling = say.RATE.found_in(name) or say.PRICE.found_in(name) or figure.percent
            return 1, not say.CLOSE.found_in(name), say.MEASUREMENT.found_in(name), not telling
        cents = figure.kind == "unknown" and not own.whole
        return (
            0,
            not seen.told(own.column, "amount") and max(-own.min, own.max) <= residue,
            is_aside(name) and not (only_plans and figure.kind in MONEY),
            own.filled < seen.table.rows / 10 and name not in seen.totalled and not say.WHOLE.found_in(name),
            own.column in parts or own.column in in_cents,
            own.column in taken,
            figure.kind == "deduction" or bool(figure.once and say.YEARLY.found_in(name)),
            figure.kind not in MONEY or _is_volume(figure, own.column, name, relations),
            any(apart.kind == "currency" for apart in figure.apart) or own.column in unconverted,
            figure.kind == "revenue" and not say.WHOLE.found_in(name) and _A_FRACTION * sizes[figure] < total,
            figure.kind in MONEY and bool(seen.totalled) and own.name not in seen.totalled,
            3.5 if cents else _RANKS.get(figure.kind, len(_RANKS)),
            own.column not in grand,
            bool(seen.totalled) and own.name not in seen.totalled,
            not (say.WHOLE.found_in(name) or say.ACTUAL.found_in(name)) or "sub" in say.words_of(name),
            say.GROSS.found_in(name) or say.ORIGINAL.found_in(name),
            own.column not in worked_out
            or LIKE_SIZE * sizes[figure] < max(sizes[f] for f in sizes if f.kind == figure.kind),
            any(_is_without_signs(own, other) for other in signed),
            -max(map(int, years_in(name)), default=0),
            seen.profiles.index(own) if report else 0,
            -abs(float(own.sum)) if figure.kind == "unknown" else -round(own.filled / seen.table.rows, 1),
            -abs(float(own.sum)),
        )

    return sorted(figures, key=weight)


def _is_volume(figure: Measure, column: Column, name: str, relations: Sequence[Relation]) -> bool:
    """Named like a count, with no currency, and in no sum that would show it to be money."""
    in_a_sum = any(r.signs and column in r.terms for r in relations)
    return say.QUANTITY.found_in(name) and not figure.currency and not in_a_sum


def _subtotals(seen: Evidence, figures: Sequence[Measure]) -> set[Column]:
    """A subtotal is part of the total beside it, even where the tax between them has no column."""
    money = [seen[f.column] for f in figures if f.column and f.kind in MONEY and not is_aside(f.name)]
    subtotals = [p for p in money if {"sub", "subtotal"} & set(say.words_of(p.name))]
    totals = [p for p in money if say.WHOLE.found_in(p.name) and p not in subtotals]
    return {
        part.column
        for part in subtotals
        for total in totals
        if all(abs(a) <= abs(b) for a, b in zip(part.numbers, total.numbers, strict=True))
    }


def _is_without_signs(own: Profile, signed: Profile) -> bool:
    same = (a == -b for a, b in zip(own.numbers, signed.numbers, strict=True) if b < 0)
    return own.min >= 0 and sum(same) > 0.8 * sum(number < 0 for number in signed.numbers)


def unconverted_columns(seen: Evidence, figures: Sequence[Measure]) -> set[Column]:
    """Those that differ from their converted twins, and so are in currencies that the file may not name."""
    columns = {" ".join(say.words_of(f.name)): f.column for f in figures if f.column}
    twins = ((columns.get(say.CONVERTED.removed_from(name)), column) for name, column in columns.items())
    return {plain for plain, twin in twins if plain and seen[plain].numbers != seen[twin].numbers}


def columns_in_cents(seen: Evidence, figures: Sequence[Measure]) -> set[Column]:
    """Those that are another column a hundred times over."""
    amounts = [seen[f.column] for f in figures if f.column and f.adds_up and seen[f.column].sum]
    sums = [100 * float(profile.sum) for profile in amounts if not profile.whole]
    return {
        p.column for p in amounts if p.whole and any(math.isclose(p.sum, size, rel_tol=1e-3) for size in sums)
    }


def is_aside(name: str) -> bool:
    return any(
        words.found_in(name) for words in (say.VARIANCE, say.PLAN, say.FORECAST, say.PRIOR, say.OPENING)
    )


def years_in(name: str) -> list[str]:
    return re.findall(r"(?<!\d)20\d\d(?!\d)", name)
