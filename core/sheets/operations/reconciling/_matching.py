"""From two lists of entries to their matches, what is left, and the near misses."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

from core.sheets.operations.reconciling import _groups as groups
from core.sheets.operations.reconciling import _pairs as pairs
from core.sheets.operations.reconciling._clues import Clues
from core.sheets.operations.reconciling._habits import learn
from core.sheets.operations.reconciling._model import Entry, Match, Suggestion
from core.sheets.operations.reconciling._near_misses import near_misses
from core.sheets.operations.reconciling._rivals import with_rivals

# The surest first, so that a guess never takes an entry from a match with a better reason.
_STEPS = (pairs.by_reference, pairs.by_name, groups.by_reference_or_name, pairs.by_amount, groups.by_sum)


@dataclass(frozen=True)
class Result:
    """Of one currency."""

    currency: str
    matches: Sequence[Match]
    unmatched: tuple[Sequence[Entry], Sequence[Entry]]
    suggestions: Sequence[Suggestion]
    repeats: dict[Entry, Entry]
    """An unmatched entry, and the matched one on its own side that it equals."""
    totals: tuple[int, int]


def match(left: Sequence[Entry], right: Sequence[Entry], window: int, currency: str = "") -> Result:
    clues = Clues(left, right)
    dated = [sorted((e for e in side if e.day), key=attrgetter("day", "row")) for side in (left, right)]
    matching = pairs.Matching(dated[0], dated[1], clues, learn(dated[0], dated[1], clues, window), window)
    for step in _STEPS:
        step(matching)
    ours, theirs = (
        sorted([*rest, *(entry for entry in side if not entry.day)], key=attrgetter("row"))
        for rest, side in ((matching.left, left), (matching.right, right))
    )
    return Result(
        currency,
        sorted(with_rivals(matching), key=lambda found: found.left[0].row),
        (ours, theirs),
        near_misses(matching),
        _repeats(left, ours) | _repeats(right, theirs),
        (sum(entry.amount for entry in left), sum(entry.amount for entry in right)),
    )


def _repeats(entries: Sequence[Entry], unmatched: Sequence[Entry]) -> dict[Entry, Entry]:
    alone, key = set(unmatched), attrgetter("day", "amount", "payee")
    wanted = set(map(key, unmatched))
    matched = {key(e): e for e in entries if e.payee and key(e) in wanted and e not in alone}
    return {entry: matched[key(entry)] for entry in unmatched if key(entry) in matched}
