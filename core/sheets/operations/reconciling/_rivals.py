"""The pairs that the files can't settle, because another entry fits as well."""

from collections.abc import Hashable
from dataclasses import replace

from core.sheets.operations.reconciling._model import Entry, Match
from core.sheets.operations.reconciling._pairs import Index, Matching

_MOST_LOOKED_AT = 24


def with_rivals(matching: Matching) -> list[Match]:
    """A rival has the same amount, is within the window, and is unmatched or could change places."""
    guessed = [m for m in matching.matches if not m.reference and len(m.left) == len(m.right) == 1]
    rivals: dict[Entry, tuple[int, Entry]] = {}
    for side, unmatched in enumerate((matching.left, matching.right)):
        partners = {(m.left, m.right)[side][0]: (m.right, m.left)[side][0] for m in guessed}
        unnamed = {*unmatched, *((m.left, m.right)[side][0] for m in guessed if m.is_bare)}
        entries, index = sorted([*partners, *unmatched], key=lambda entry: entry.day), Index()
        for place, entry in enumerate(entries):
            index.add((entry.amount, entry.payee), entry.day, place)
            if entry in unnamed:
                index.add(entry.amount, entry.day, place)
        for taken, partner in partners.items():
            key: Hashable = taken.amount if taken in unnamed else (taken.amount, taken.payee)
            fitting = [
                other
                for place in index.near(key, partner.day, matching.window, _MOST_LOOKED_AT)
                if _could_replace(
                    other := entries[place], taken, partner, partners.get(other), matching.window
                )
            ]
            if fitting:
                # One that is left over matters most, as it may be the wrong one to chase.
                rival, left = min(fitting, key=partners.__contains__), partner if side else taken
                if rival not in partners or left not in rivals:
                    rivals[left] = side, rival
    return [replace(m, rival=rivals[m.left[0]]) if m.left[0] in rivals else m for m in matching.matches]


def _could_replace(other: Entry, taken: Entry, partner: Entry, its_own: Entry | None, window: int) -> bool:
    """Between twins of one day and payee there is nothing to choose."""
    if _are_twins(other, taken):
        return False
    return its_own is None or (abs(its_own.day - taken.day) <= window and not _are_twins(its_own, partner))


def _are_twins(one: Entry, other: Entry) -> bool:
    return (one.day, one.payee) == (other.day, other.payee)
