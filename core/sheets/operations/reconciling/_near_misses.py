"""Unmatched entries that are probably one, though something about them differs."""

from collections.abc import Iterator

from core.sheets.operations.reconciling._clues import shared_reference
from core.sheets.operations.reconciling._model import Entry, Suggestion
from core.sheets.operations.reconciling._pairs import Index, Matching

_LATEST_DAYS = 120
_LARGEST_FEE = 0.05
_MOST_CANDIDATES = 6
_KINDS = ("late", "digits", "sign", "point", "names", "fee")


def near_misses(matching: Matching) -> list[Suggestion]:
    """Each entry is in at most one, the likeliest."""
    index = Index()
    for place, entry in enumerate(matching.right):
        for key in (entry.amount, *entry.numbers, *matching.clues.words(1, entry.payee)):
            index.add(key, entry.day, place)
    found = [suggestion for entry in matching.left for suggestion in _for_entry(matching, index, entry)]
    found.sort(
        key=lambda s: (
            not shared_reference(s.left, s.right),
            _KINDS.index(s.kind),
            abs(s.left.day - s.right.day),
        )
    )
    used: set[Entry] = set()
    kept = []
    for suggestion in found:
        if used.isdisjoint((suggestion.left, suggestion.right)):
            used |= {suggestion.left, suggestion.right}
            kept.append(suggestion)
    return sorted(kept, key=lambda suggestion: -abs(suggestion.left.amount))


def _for_entry(matching: Matching, index: Index, entry: Entry) -> Iterator[Suggestion]:
    window, amount = matching.window, entry.amount

    def near(key: int | str, days: int = window) -> list[Entry]:
        return [matching.right[place] for place in index.near(key, entry.day, days, _MOST_CANDIDATES)]

    def related(other: Entry) -> bool:
        return bool(shared_reference(entry, other)) or matching.alike(entry, other)

    def plausible(other: Entry) -> bool:
        return related(other) or matching.habits.is_unmistakable(amount) or not (entry.payee and other.payee)

    cited = [other for number in entry.numbers for other in near(number, _LATEST_DAYS)]
    for other in (
        *near(amount, window + _LATEST_DAYS),
        *(other for other in cited if other.amount == amount),
    ):
        if abs(other.day - entry.day) <= window:
            yield Suggestion(entry, other, "names")
        elif plausible(other):
            yield Suggestion(entry, other, "late")
    yield from (Suggestion(entry, other, "sign") for other in near(-amount) if plausible(other))
    for swapped in _swaps(amount):
        yield from (Suggestion(entry, other, "digits") for other in near(swapped) if plausible(other))
    named = [other for word in matching.clues.words(0, entry.payee) for other in near(word)]
    for other in filter(related, (*cited, *named)):
        low, high = sorted((abs(amount), abs(other.amount)))
        if amount * other.amount > 0 and high in (10 * low, 100 * low):
            yield Suggestion(entry, other, "point")
        elif (
            amount * other.amount > 0 and low < high and (other in cited or high - low <= _LARGEST_FEE * high)
        ):
            yield Suggestion(entry, other, "fee")


def _swaps(amount: int) -> Iterator[int]:
    digits, sign = str(abs(amount)), 1 if amount > 0 else -1
    for at in range(len(digits) - 1):
        if digits[at] != digits[at + 1] and (at or digits[1] != "0"):
            yield sign * int(digits[:at] + digits[at + 1] + digits[at] + digits[at + 2 :])
