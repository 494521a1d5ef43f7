"""One entry for one: the same amount within the window, by the strongest clue first."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from core.sheets.operations.reconciling._assignment import assign
from core.sheets.operations.reconciling._clues import ALIKE, Clues, shared_reference
from core.sheets.operations.reconciling._habits import COST_OF_A_NAT, Habits
from core.sheets.operations.reconciling._model import Entry, Match

_UNPAIRED = 12 * COST_OF_A_NAT
_UNLIKE = 4 * COST_OF_A_NAT
# Looking further among entries of one amount and name would make the time grow with the square of the rows.
_MOST_CANDIDATES = 24
# Where names differ more often than this, that two differ says nothing.
_OFTEN = 0.05
_THE_SAME = 0.99
# An amount that turns up more often than this within a window says nothing by itself.
_EVERYDAY = 5


@dataclass
class Index:
    """Places under their keys, in order of day."""

    days: dict[Hashable, list[int]] = field(default_factory=dict)
    places: dict[Hashable, list[int]] = field(default_factory=dict)

    def add(self, key: Hashable, day: int, place: int) -> None:
        self.days.setdefault(key, []).append(day)
        self.places.setdefault(key, []).append(place)

    def near(self, key: Hashable, day: int, window: int, most: int, among: int = 0) -> Sequence[int]:
        """Within the window. Of more than `most`, those around the day, `among` deciding where in it."""
        if not (days := self.days.get(key)):
            return ()
        first, last = bisect_left(days, day - window), bisect_left(days, day + window + 1)
        if last - first > most:
            opens, closes = bisect_left(days, day), bisect_left(days, day + 1)
            first = max(first, min(opens + among % (closes - opens + 1) - most // 2, last - most))
            last = first + most
        return self.places[key][first:last]


@dataclass
class Matching:
    """The entries that are still unmatched, in order of day, and the matches so far."""

    left: list[Entry]
    right: list[Entry]
    clues: Clues
    habits: Habits
    window: int
    matches: list[Match] = field(default_factory=list)

    def take(self, matches: Iterable[Match]) -> None:
        found = list(matches)
        used = {entry for match in found for entry in (*match.left, *match.right)}
        self.matches += found
        self.left, self.right = ([e for e in side if e not in used] for side in (self.left, self.right))

    def alike(self, left: Entry, right: Entry) -> bool:
        return self.clues.likeness(left.payee, right.payee) >= ALIKE


def by_reference(matching: Matching) -> None:
    _pair(
        matching, lambda entry: (entry.payee, entry.numbers), lambda _, entry: entry.numbers, lambda *_: True
    )


def by_name(matching: Matching) -> None:
    words: dict[tuple[int, int], list[str]] = {}
    doubted, marks = _references(matching)

    def keys(side: int, entry: Entry) -> list[str]:
        if (side, entry.payee) not in words:
            words[side, entry.payee] = matching.clues.words(side, entry.payee)
        return words[side, entry.payee]

    _pair(
        matching, lambda e: (e.payee, marks(e)), keys, lambda a, b: matching.alike(a, b) and not doubted(a, b)
    )


def by_amount(matching: Matching) -> None:
    """With nothing else for them, two are one unless something speaks against it."""
    clues, habits = matching.clues, matching.habits
    doubted, marks = _references(matching)
    named = [match for match in matching.matches if match.alike]
    known = {e.payee for m in named for e in m.left}, {e.payee for m in named for e in m.right}

    days = [entry.day for match in named for entry in match.left]
    windows = max(1, (max(days) - min(days)) / (2 * matching.window + 1)) if days else 1
    names_tell = len(named) > min(len(matching.left), len(matching.right)) and habits.unlike < _OFTEN

    def against(side: int, entry: Entry) -> tuple[bool, bool, bool]:
        usually_agrees = entry.payee in known[side] and habits.unlike < _OFTEN
        return bool(entry.payee), usually_agrees, clues.is_banks_own(side, entry.payee)

    def allowed(left: Entry, right: Entry) -> bool:
        named, agrees, own = zip(against(0, left), against(1, right), strict=True)
        if habits.is_unmistakable(left.amount):
            return True
        if any(
            len(n) in own for own, e in zip(habits.expected, (left, right), strict=True) for n in e.numbers
        ):
            return False
        # A payee that the other file knows by name would be named there. The bank's own fee is no purchase.
        lone = habits.counts[0][left.amount] == habits.counts[1][left.amount] == 1
        everyday = names_tell and habits.counts[0][left.amount] > _EVERYDAY * windows
        strangers = all(agrees) if lone else any(agrees) or everyday
        return not doubted(left, right) and not (all(named) and (strangers or own[0] != own[1]))

    # Among many of one amount, names that agree with nothing needn't be told apart.
    crowded = {amount for amount, count in habits.counts[0].items() if count > _MOST_CANDIDATES}
    sides = {entry: side for side, entries in enumerate((matching.left, matching.right)) for entry in entries}

    def kind(entry: Entry) -> Hashable:
        return against(sides[entry], entry) if entry.amount in crowded else entry.payee, marks(entry)

    _pair(matching, kind, lambda side, entry: ("",), allowed)


def _references(matching: Matching) -> tuple[Callable[[Entry, Entry], bool], Callable[[Entry], Hashable]]:
    """Whether references speak against a pair, and all that this depends on in an entry."""
    habits = matching.habits
    ours, theirs = (
        {(e.amount, n) for e in side for n in e.numbers} for side in (matching.left, matching.right)
    )
    both = ours & theirs
    # Its own counterpart is there, though outside the window, as a cheque that was cashed late is.
    claimed = {e for e in (*matching.left, *matching.right) if any((e.amount, n) in both for n in e.numbers)}

    def doubted(left: Entry, right: Entry) -> bool:
        if left in claimed or right in claimed:
            return True
        return (
            bool(habits.binding)
            and habits.references_differ(left, right)
            and not habits.is_unmistakable(left.amount)
        )

    return doubted, lambda entry: (
        entry in claimed,
        frozenset(habits.binding.intersection(map(len, entry.numbers))),
    )


def _pair(
    matching: Matching,
    kind: Callable[[Entry], Hashable],
    keys: Callable[[int, Entry], Sequence[str]],
    allowed: Callable[[Entry, Entry], bool],
) -> None:
    """Entries of one amount, day and `kind` stand in for each other. A pair shares one of its `keys`."""
    shared = {entry.amount for entry in matching.left} & {entry.amount for entry in matching.right}
    places: list[list[list[Entry]]] = []
    for side, entries in enumerate((matching.left, matching.right)):
        found: dict[Hashable, list[Entry]] = {}
        for entry in entries:
            if entry.amount in shared and keys(side, entry):
                found.setdefault((entry.amount, entry.day, kind(entry)), []).append(entry)
        places.append(list(found.values()))
    left, right = places
    index = Index()
    for place, (entry, *_) in enumerate(right):
        for key in keys(1, entry):
            index.add((entry.amount, key), entry.day, place)
    costs: list[dict[int, int]] = []
    lag_costs, likeness = matching.habits.lag_costs, matching.clues.likeness
    for at, (a, *_) in enumerate(left):
        own: dict[int, int] = {}
        for key in keys(0, a):
            alike = 0.0
            for place in index.near((a.amount, key), a.day, matching.window, _MOST_CANDIDATES, at):
                if place not in own and allowed(a, b := right[place][0]):
                    share = likeness(a.payee, b.payee)
                    own[place], alike = (
                        lag_costs[a.day - b.day] + round(_UNLIKE * (1 - share)),
                        max(alike, share),
                    )
            if alike > _THE_SAME and not key.isdigit():  # a commoner word would find nothing better
                break
        costs.append(own)
    flows = assign(list(map(len, left)), list(map(len, right)), costs, _UNPAIRED)
    matching.take(_matches(matching, left, right, flows))


def _matches(
    matching: Matching,
    left: Sequence[list[Entry]],
    right: Sequence[list[Entry]],
    flows: Sequence[dict[int, int]],
) -> Iterator[Match]:
    """Equal entries pair in the order of their files."""
    waiting = list(map(iter, left))
    for entries, sources in zip(right, flows, strict=True):
        ours = [next(waiting[place]) for place, count in sorted(sources.items()) for _ in range(count)]
        for a, b in zip(ours, entries, strict=False):
            yield Match((a,), (b,), shared_reference(a, b), matching.alike(a, b))
