"""Arithmetic that holds between columns, such as Sales − COGS = Profit."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from core.sheets.language import Period, read_periods
from core.sheets.language import words as say
from core.sheets.meaning._model import Relation
from core.sheets.meaning.evidence._profile import Profile

# Each side may have been rounded to the cent, and a product magnifies its factors' rounding.
CENT = 0.0151
PRODUCT_SLACK = 0.001
_MOST_PAIRED = 14
_MOST_COLUMNS = 70
_MOST_TERMS = 32
_MOST_SIGNED_TERMS = 4
_PROBE_ROWS = 60
# Rows that must bear it out. Neighbours add up by chance far less often than any three columns do.
_TELLING_ROWS, _TELLING_FOR_NEIGHBOURS = 4, 2

_Candidate = tuple[Profile, Sequence[Profile], Sequence[int]]


def find_relations(figures: Sequence[Profile]) -> list[Relation]:
    """For each result, the sum and the product that fit best."""
    figures = [profile for profile in figures if any(profile.numbers)][:_MOST_COLUMNS]
    if len(figures) < 3:
        return []
    step = max(1, len(figures[0].sample) // _PROBE_ROWS)
    probes = {profile: profile.numbers[::step] for profile in figures}
    best: dict[tuple[Profile, bool], tuple[tuple[int, int], Relation]] = {}
    for needed, candidates in ((_TELLING_FOR_NEIGHBOURS, _runs(figures)), (_TELLING_ROWS, _pairs(figures))):
        for result, terms, signs in candidates:
            misses = _misses(probes[result], [probes[term] for term in terms], signs, needed)
            key = result, bool(signs)
            if misses is not None and (key not in best or (misses, len(terms)) < best[key][0]):
                columns = tuple(term.column for term in terms)
                best[key] = (misses, len(terms)), Relation(result.column, columns, tuple(signs))
    periods = read_periods([profile.name for profile in figures])
    found = [relation for _, relation in best.values() if not _is_of_one_series(relation, periods)]
    # Hours times hours is a slip in a formula, however many rows it was copied down.
    found = [r for r in found if r.signs or not all(say.HOURS.found_in(term.name) for term in r.terms)]
    # A total that comes first is also its last part plus the others, turned round.
    relations = sorted(found, key=lambda r: min(r.signs, default=1) < 0)
    return list({frozenset(relation.columns): relation for relation in reversed(relations)}.values())


def _is_of_one_series(relation: Relation, periods: Mapping[str, Period]) -> bool:
    """One month follows from others only by chance."""
    found = [periods.get(column.name) for column in relation.columns]
    return None not in found and len({(period.grain, period.rest) for period in found if period}) == 1


def _runs(figures: Sequence[Profile]) -> Iterator[_Candidate]:
    """A column beside those that make it."""
    sums = [profile for profile in figures if not profile.column.percent]
    for at, result in enumerate(sums):
        for length in range(2, _MOST_TERMS + 1):
            if len(after := sums[at + 1 : at + 1 + length]) == length and _may_lead(result, after):
                yield result, after, (1,) * length
            if length <= at:
                rests = [(1,) * (length - 1), (-1,) * (length - 1)]
                rests = list(product((1, -1), repeat=length - 1)) if length <= _MOST_SIGNED_TERMS else rests
                yield from ((result, sums[at - length : at], (1, *rest)) for rest in rests)
    # A stock report has a quantity and a value for each of opening, in, out and closing.
    for at in range(6, len(sums)):
        yield sums[at], sums[at - 6 : at : 2], (1, 1, -1)
    for first, second, result in zip(figures, figures[1:], figures[2:], strict=False):
        yield result, (first, second), ()


def _may_lead(total: Profile, parts: Sequence[Profile]) -> bool:
    """Gross comes before its deductions too, but there the last column is what is left."""
    if say.WHOLE.found_in(total.name):
        return not any(words.found_in(parts[-1].name) for words in (say.NET_PAY, say.OWED, say.BALANCE))
    return (
        len(parts) > 2
        and len({say.amount_kind(profile.name) for profile in (total, *parts)}) == 1
        and not say.NET_PAY.found_in(parts[-1].name)
    )


def _pairs(figures: Sequence[Profile]) -> Iterator[_Candidate]:
    for a, b, c in combinations(figures[:_MOST_PAIRED], 3):
        yield from ((c, (a, b), (1, 1)), (c, (a, b), (1, -1)), (c, (b, a), (1, -1)))
        yield from ((c, (a, b), ()), (b, (a, c), ()), (a, (b, c), ()))


def _misses(
    results: Sequence[float], terms: Sequence[Sequence[float]], signs: Sequence[int], needed: int
) -> int | None:
    """None unless it holds. Rows where it is trivially true, such as x + 0 = x, are no evidence."""
    misses, telling = 0, set()
    allowed = max(1, len(results) // 8)
    for at, result in enumerate(results):
        values = [term[at] for term in terms]
        worked = sum(map(math.prod, zip(signs, values, strict=True))) if signs else math.prod(values)
        slack = CENT + (0 if signs else PRODUCT_SLACK * abs(result))
        if abs(worked - result) > slack:
            misses += 1
            if misses > allowed:
                return None
        elif abs(result) > 1 and all(abs(abs(result) - abs(value)) > slack for value in values):
            telling.add(result)
    return misses if len(telling) >= max(needed, 4 * misses) else None
