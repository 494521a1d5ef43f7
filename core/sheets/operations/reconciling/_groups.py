"""One entry for several: a payment of three invoices, or a bill paid in two parts."""

import math
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations

from core.sheets.operations.reconciling._model import Entry, Match
from core.sheets.operations.reconciling._pairs import Index, Matching

MOST_PARTS = 5
_MOST_CANDIDATES = 30
_MOST_TRIED = 20_000
_FEW = 4
# Enough amounts add up to anything, so a sum counts only where chance would give one this seldom.
_CHANCE_WITH_NAMES = 0.05
_CHANCE_WITHOUT = 0.002


def by_reference_or_name(matching: Matching) -> None:
    for side in (0, 1):
        matching.take(_Search(matching, side).named())


def by_sum(matching: Matching) -> None:
    for side in (0, 1):
        matching.take(_Search(matching, side).bare())


class _Search:
    """For each entry of `side`, among the other side's."""

    def __init__(self, matching: Matching, side: int) -> None:
        self._matching, self._side = matching, side
        self._wholes, self._parts = (
            (matching.right, matching.left) if side else (matching.left, matching.right)
        )
        self._used: set[Entry] = set()
        self._index = Index()

    def named(self) -> Iterator[Match]:
        clues, side = self._matching.clues, self._side
        for place, part in enumerate(self._parts):
            for key in (*part.numbers, *clues.words(1 - side, part.payee)):
                self._index.add(key, part.day, place)
        batches = self._batches(by_payee=True)
        for whole in self._wholes:
            cited = self._near(whole, whole.numbers, len(self._parts))
            if len(cited) > 1 and sum(part.amount for part in cited) == whole.amount:
                yield self._match(whole, cited, next(n for n in whole.numbers if n in cited[0].numbers))
                continue
            alike = [p for p in self._near(whole, clues.words(side, whole.payee)) if self._alike(whole, p)]
            batch = next((b for b in self._fitting(batches, whole) if self._alike(whole, b[0])), None)
            if parts := batch or _adding_up(whole, list(dict.fromkeys([*cited, *alike])), _CHANCE_WITH_NAMES):
                yield self._match(whole, parts)

    def bare(self) -> Iterator[Match]:
        """A deposit names none of those whose cheques it holds."""
        for place, part in enumerate(self._parts):
            self._index.add(part.amount > 0, part.day, place)
        batches = self._batches(by_payee=False)
        for whole in self._wholes:
            parts = self._near(whole, [whole.amount > 0])
            if self._matching.habits.expected[self._side].intersection(map(len, whole.numbers)):
                continue  # the other side would have its reference
            chance = _CHANCE_WITHOUT if whole.payee else _CHANCE_WITH_NAMES
            telling = not whole.payee or self._matching.habits.is_unmistakable(whole.amount)
            batch = next(self._fitting(batches, whole), None) if telling else None
            smaller = [part for part in parts if abs(part.amount) < abs(whole.amount)]
            if found := batch or _adding_up(whole, smaller, chance):
                yield self._match(whole, found)

    def _batches(self, by_payee: bool) -> dict[int, list[list[Entry]]]:
        """All that is left of one day, however many, by its total."""
        days: dict[Hashable, list[Entry]] = {}
        for part in self._parts:
            days.setdefault((part.day, part.payee if by_payee else part.amount > 0), []).append(part)
        batches: dict[int, list[list[Entry]]] = {}
        for parts in (parts for parts in days.values() if parts[1:]):
            batches.setdefault(sum(part.amount for part in parts), []).append(parts)
        return batches

    def _fitting(self, batches: dict[int, list[list[Entry]]], whole: Entry) -> Iterator[list[Entry]]:
        found = batches.get(whole.amount, [])
        for parts in found if len(found) <= _MOST_CANDIDATES else ():
            if abs(parts[0].day - whole.day) <= self._matching.window and self._used.isdisjoint(parts):
                yield parts

    def _near(self, whole: Entry, keys: Sequence[Hashable], most: int = _MOST_CANDIDATES) -> list[Entry]:
        places = {p for key in keys for p in self._index.near(key, whole.day, self._matching.window, most)}
        parts = [self._parts[place] for place in sorted(places) if self._parts[place] not in self._used]
        return sorted(parts, key=lambda part: abs(part.day - whole.day))

    def _alike(self, whole: Entry, part: Entry) -> bool:
        return self._matching.alike(part, whole) if self._side else self._matching.alike(whole, part)

    def _match(self, whole: Entry, parts: Sequence[Entry], reference: str = "") -> Match:
        self._used.update(parts)
        ordered, alike = sorted(parts, key=lambda part: part.row), all(self._alike(whole, p) for p in parts)
        return (
            Match(ordered, (whole,), reference, alike)
            if self._side
            else Match((whole,), ordered, reference, alike)
        )


def _adding_up(whole: Entry, parts: Sequence[Entry], chance: float) -> list[Entry]:
    """The fewest of `parts` that make `whole`, unless other amounts would too, or chance might."""
    parts = [part for part in parts if part.amount != whole.amount][:_MOST_CANDIDATES]
    amounts = [part.amount for part in parts]
    if len(parts) < 2:
        return []
    outcomes = abs(whole.amount) // math.gcd(whole.amount, *amounts)
    places = {amount: at for at, amount in reversed(list(enumerate(amounts)))}
    tried = 0
    for size in range(2, min(MOST_PARTS, len(parts)) + 1):
        tried += math.comb(len(parts), size)
        plain = len(parts) <= _FEW and chance > _CHANCE_WITHOUT
        if tried > _MOST_TRIED or (tried > chance * outcomes and not plain):
            break
        found: dict[tuple[int, ...], tuple[int, ...]] = {}
        for others, values in zip(
            combinations(range(len(parts)), size - 1), combinations(amounts, size - 1), strict=True
        ):
            first = places.get(whole.amount - sum(values), len(parts))
            if first < others[0]:
                found.setdefault(tuple(sorted((amounts[first], *values))), (first, *others))
        if found:
            (sizes, places_found), *others_found = found.items()
            # Round amounts add up to round amounts far more often than the others beside them do.
            unit = math.gcd(*sizes)
            rivals = math.comb(sum(amount % unit == 0 for amount in amounts), size)
            seldom = plain or rivals <= chance * abs(whole.amount) / unit
            # With no name to go by, there is no telling which of several equal entries is meant.
            twins = chance == _CHANCE_WITHOUT and any(amounts.count(a) > sizes.count(a) for a in sizes)
            return [parts[at] for at in places_found] if seldom and not (others_found or twins) else []
    return []
