"""What, besides its amount, says that two entries are one: a reference, or the likeness of their names."""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date
from functools import lru_cache
from itertools import pairwise

from core.sheets.language import words as say
from core.sheets.operations.reconciling._model import Entry

ALIKE = 0.6
_LEARNT = 0.9
_TOKEN = re.compile(r"[^\W_]+")
_DATE = re.compile(r"\b\d{1,4}[-./]\d\d?[-./]\d{2,4}\b")
_NUMBERED = re.compile(r"(\D*)(\d+)(\D*)")
_FIRST_CJK = "\u2e80"
_SHORTEST_REFERENCE = 3
_SHORTEST_CODE = 6
_SHORTEST_PREFIX = 4
# A number on more rows than this belongs to a payee, as an account's does, and not to one payment.
_MOST_ROWS_OF_REFERENCE = 6
_UNSHARED_WEIGHT = 0.1
_WORDS_TO_SEEK_BY = 3
_FEWEST_OF_A_TRADE = 3


@lru_cache(maxsize=65_536)
def _parts(token: str) -> tuple[tuple[str, ...], str]:
    """A token's words and its number. INV001042 is 1042, and a code such as 3Nx8Qa is taken whole."""
    if token.isdigit():
        return (), token.lstrip("0")
    if numbered := _NUMBERED.fullmatch(token):
        words = (word for part in numbered.group(1, 3) if part for word in _parts(part)[0] if len(word) > 2)
        return tuple(words), numbered[2].lstrip("0")
    if any(map(str.isdigit, token)):
        return (), token.casefold() if len(token) >= _SHORTEST_CODE else ""
    plain = "".join(say.words_of(token))
    if say.BANK_TERM.is_all_of(plain) or say.LEGAL_FORM.is_all_of(plain):
        return (), ""
    # These scripts have no spaces, so pairs of characters stand in for words.
    return (tuple(map("".join, pairwise(plain))) if plain >= _FIRST_CJK else (plain,) * bool(plain)), ""


def _read(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    parts = [_parts(token) for token in _TOKEN.findall(_DATE.sub(" ", text))]
    return tuple(word for words, _ in parts for word in words), tuple({n: 0 for _, n in parts if n})


def _skeleton(word: str) -> str:
    return word[:1] + re.sub("[aeiou]", "", word[1:])


def _respellings(own: Collection[str], other: Collection[str]) -> dict[str, str]:
    """A bank cuts words short and drops their vowels: AMZN and AMAZO are Amazon, as is AMAZONMKTP."""
    ordered = sorted(other)
    skeletons = {_skeleton(word): word for word in ordered if word not in own}
    found = {}
    for word in (word for word in own if word not in other and word.isalpha()):
        at = bisect_left(ordered, word)
        longer = [w for w in ordered[at : at + 2] if w.startswith(word)]
        shorter = [
            word[:end] for end in range(len(word) - 1, _SHORTEST_PREFIX - 1, -1) if word[:end] in other
        ]
        if len(word) >= _SHORTEST_PREFIX and (len(longer) == 1 or shorter):
            found[word] = (shorter or longer)[0]
        elif len(_skeleton(word)) >= _SHORTEST_PREFIX and _skeleton(word) in skeletons:
            found[word] = skeletons[_skeleton(word)]
    return found


class Clues:
    """Gives each entry its `payee` and its `numbers`, and compares them."""

    def __init__(self, left: Sequence[Entry], right: Sequence[Entry]) -> None:
        sides = left, right
        read = [[_read(entry.text) for entry in side] for side in sides]
        counts = [Counter(number for _, numbers in side for number in numbers) for side in read]
        years = {str(date.fromordinal(day).year) for day in {e.day for side in sides for e in side} if day}
        lasting = {
            number
            for number in counts[0].keys() & counts[1].keys() - years
            if min(counts[0][number], counts[1][number]) > _MOST_ROWS_OF_REFERENCE
            or len(number) < _SHORTEST_REFERENCE
        }
        places: list[dict[tuple[str, ...], int]] = [{(): 0}, {(): 0}]
        for side, found, known in zip(sides, read, places, strict=True):
            for entry, (words, numbers) in zip(side, found, strict=True):
                name = words and (*words, *(number for number in numbers if number in lasting))
                entry.payee = known.setdefault(name, len(known))
                entry.numbers = tuple(
                    n
                    for n in numbers
                    if len(n) >= _SHORTEST_REFERENCE and n not in lasting and n not in years
                )
        self._names = self._in_one_spelling([list(known) for known in places])
        self._weights = self._weigh([name for known in places for name in known])
        self._sizes = [[sum(map(self._weights.__getitem__, name)) for name in side] for side in self._names]
        self._telling = {word for word in self._shared if not word.isdigit()}
        self._learnt: set[tuple[int, int]] = set()
        self._aliases: dict[tuple[int, int], list[str]] = {}
        self._fees = [[say.BANK_OWN.found_in(" ".join(name)) for name in known] for known in places]

    @staticmethod
    def _in_one_spelling(names: Sequence[Sequence[tuple[str, ...]]]) -> list[list[frozenset[str]]]:
        vocabularies = [{word for name in side for word in name} for side in names]

        def joined(name: tuple[str, ...], other: Collection[str]) -> set[str]:
            """We Work is WEWORK, and Amazon Web Services is AWS."""
            words = set(name)
            for first, second in pairwise(name):
                words = words - {first, second} | {first + second} if first + second in other else words
            initials = "".join(word[0] for word in name)
            return (
                {initials} if len(initials) > 2 and initials in other and words.isdisjoint(other) else words
            )

        left, right = ([joined(name, vocabularies[1 - at]) for name in side] for at, side in enumerate(names))
        spelt = _respellings(set[str]().union(*left), set[str]().union(*right))
        return [
            [frozenset(spelt.get(word, word) for word in name) for name in left],
            list(map(frozenset, right)),
        ]

    def _weigh(self, as_written: Sequence[tuple[str, ...]]) -> dict[str, float]:
        """A word says the more, the fewer names have it. One that only a side has says little."""
        counts = [Counter(word for name in side for word in name) for side in self._names]
        # Foods and Plumbing follow many names, and are none.
        trailing = {w for name in as_written for w in name[1:]} - {w for name in as_written for w in name[:1]}
        trades = {
            w for w in trailing if min(counts[0][w], counts[1][w]) >= _FEWEST_OF_A_TRADE and not w.isdigit()
        }
        self._shared = counts[0].keys() & counts[1].keys() - trades
        weights = dict.fromkeys(counts[0].keys() | counts[1].keys(), _UNSHARED_WEIGHT)
        for word in self._shared:
            rarity = max(len(side) / found[word] for side, found in zip(self._names, counts, strict=True))
            weights[word] = math.log(rarity) * (0.5 if len(word) < 3 and word < _FIRST_CJK else 1)
        return weights

    def likeness(self, left: int, right: int) -> float:
        """From 0 to 1. A name that lies within the other passes ALIKE, and one that equals it is 1."""
        if (left, right) in self._learnt:
            return _LEARNT
        shared = self._names[0][left] & self._names[1][right]
        if self._telling.isdisjoint(shared):
            return 0
        sizes = self._sizes[0][left], self._sizes[1][right]
        return sum(map(self._weights.__getitem__, shared)) * (0.7 / min(sizes) + 0.3 / max(sizes))

    def learn(self, left: int, right: int) -> None:
        """These two go together, as a pair with an unmistakable amount has shown."""
        self._learnt.add((left, right))
        for side, payee in enumerate((left, right)):
            self._aliases.setdefault((side, payee), []).append(f"={left}")

    def words(self, side: int, payee: int) -> list[str]:
        """The few by which to look for its like on the other side."""
        shared = self._names[side][payee] & self._shared
        rarest = sorted(shared, key=lambda word: (-self._weights[word], word))[:_WORDS_TO_SEEK_BY]
        return [*rarest, *self._aliases.get((side, payee), ())]

    def is_banks_own(self, side: int, payee: int) -> bool:
        return self._fees[side][payee]


def shared_reference(left: Entry, right: Entry) -> str:
    return next((number for number in left.numbers if number in right.numbers), "")
