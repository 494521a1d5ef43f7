"""How these two files usually relate, learnt from the pairs that their amounts alone give away."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from core.sheets.operations.reconciling._clues import ALIKE, Clues, shared_reference
from core.sheets.operations.reconciling._model import Entry

COST_OF_A_NAT = 100
_FEWEST_DIGITS = 4
_PAIRS_ASSUMED = 10
_FEWEST_TO_BIND = 3
_BINDING = 0.9


@dataclass(frozen=True)
class Habits:
    lag_costs: dict[int, int]
    """For each number of days within the window by which the left entry may follow the right."""
    binding: set[int]
    """The lengths of the references that agree whenever both entries have one."""
    expected: tuple[set[int], ...]
    """For each side, the lengths of the references that the other side always repeats."""
    unlike: float
    """The share of pairs whose names differ, among those of payees whose names can agree."""
    counts: tuple[Counter[int], Counter[int]]

    def is_unmistakable(self, amount: int) -> bool:
        """Neither round nor repeated, so that it would hardly turn up on both sides by chance."""
        rare = self.counts[0][amount] + self.counts[1][amount] <= 3
        return rare and len(str(abs(amount)).rstrip("0")) >= _FEWEST_DIGITS

    def references_differ(self, left: Entry, right: Entry) -> bool:
        both = all(self.binding.intersection(map(len, entry.numbers)) for entry in (left, right))
        return both and not shared_reference(left, right)


def learn(left: Sequence[Entry], right: Sequence[Entry], clues: Clues, window: int) -> Habits:
    counts = Counter(entry.amount for entry in left), Counter(entry.amount for entry in right)
    lone = {entry.amount: entry for entry in right if counts[1][entry.amount] == 1}
    pairs = [(a, lone[a.amount]) for a in left if counts[0][a.amount] == 1 and a.amount in lone]
    pairs = [(a, b) for a, b in pairs if abs(a.day - b.day) <= window]
    tried, agreed = Counter[int](), Counter[int]()
    for a, b in pairs:
        lengths = set(map(len, a.numbers)) & set(map(len, b.numbers))
        tried.update(lengths)
        agreed.update(lengths if shared_reference(a, b) else ())
    binding = {
        size for size, count in agreed.items() if count >= max(_FEWEST_TO_BIND, _BINDING * tried[size])
    }
    given = [Counter(size for pair in pairs for size in set(map(len, pair[side].numbers))) for side in (0, 1)]
    expected = tuple({size for size in binding if agreed[size] >= _BINDING * own[size]} for own in given)
    named = [(a, b) for a, b in pairs if a.payee and b.payee]
    unlike = [(a, b) for a, b in named if clues.likeness(a.payee, b.payee) < ALIKE]
    odd = set(unlike)
    agreeing = [{pair[side].payee for pair in named if pair not in odd} for side in (0, 1)]
    lapses = sum(a.payee in agreeing[0] or b.payee in agreeing[1] for a, b in unlike)
    lags = Counter(a.day - b.day for a, b in pairs)
    habits = Habits(
        _lag_costs(lags, window), binding, expected, lapses / (len(named) - len(unlike) + lapses or 1), counts
    )
    # One name is another's only if it is most of the time: “Office costs” may be any shop.
    together = Counter((a.payee, b.payee) for a, b in unlike if habits.is_unmistakable(a.amount))
    seen = Counter(a.payee for a, _ in named)
    for (ours, theirs), count in together.items():
        if 2 * count > seen[ours]:
            clues.learn(ours, theirs)
    return habits


def _lag_costs(seen: Counter[int], window: int) -> dict[int, int]:
    """The less usual a lag, the dearer. The square keeps equal entries in their order."""
    lags = range(-window, window + 1)
    assumed = {lag: 1 / (2 + abs(lag)) for lag in lags}
    scale = _PAIRS_ASSUMED / sum(assumed.values())
    shares = {lag: seen[lag] + scale * assumed[lag] for lag in lags}
    usual = max(shares.values())
    return {
        lag: round(COST_OF_A_NAT * (min(math.log(usual / share), 5) + 1.5 * (lag / (window + 1)) ** 2))
        for lag, share in shares.items()
    }
