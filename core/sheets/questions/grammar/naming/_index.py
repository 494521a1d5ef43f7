"""Finds the headers or the values that a run of a question's words names."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from core.sheets.language.phrases import Lexicon, Token, key_of, tokens_of
from core.sheets.questions.grammar._terms import Fit

T = TypeVar("T")
_CAMEL = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_WITHIN_NAMES = frozenset("._-'’")
_MOST_TOKENS = 24


@dataclass(frozen=True)
class Entry(Generic[T]):
    text: str
    target: T
    words: tuple[str, ...]
    stems: tuple[str, ...]
    spans: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Match(Generic[T]):
    length: int
    fit: Fit
    entries: Sequence[Entry[T]]
    forms: Sequence[str] = ()
    """For a part, how each entry writes it."""


class Index(Generic[T]):
    def __init__(self, lexicon: Lexicon) -> None:
        self._stem = lexicon.stem
        self._whole: dict[tuple[Fit, str], list[Entry[T]]] = defaultdict(list)
        self._places: dict[str, list[tuple[Entry[T], int]]] = defaultdict(list)
        self.words: set[str] = set()

    def add(
        self, text: str, target: T, *, camel: bool = False, alias: str = "", whole_only: bool = False
    ) -> None:
        tokens = [
            token for token in tokens_of(_CAMEL.sub(" ", text) if camel else alias or text) if token.counts
        ]
        words = tuple(token.word for token in tokens)
        entry = Entry(text, target, words, tuple(map(self._stem, words)), tuple(t[1:] for t in tokens))
        self._whole[Fit.EXACT, key_of(words)].append(entry)
        self._whole[Fit.INFLECTED, key_of(entry.stems)].append(entry)
        if alias or whole_only:
            return
        self.words.update(words)
        for place, stem in enumerate(entry.stems):
            self._places[stem].append((entry, place))

    def knows(self, word: str) -> bool:
        return self._stem(word) in self._places or (Fit.EXACT, word) in self._whole

    def whole(self, tokens: Sequence[Token], at: int) -> Match[T] | None:
        best, words, marks = None, [], set()
        for length, token in enumerate(tokens[at : at + _MOST_TOKENS], 1):
            if token.counts:
                words.append(token.word)
            elif token.word not in _WITHIN_NAMES:
                marks.add(token.word)
            if not words or not (token.counts or token.word == ")"):
                continue
            for fit, run in ((Fit.EXACT, words), (Fit.INFLECTED, list(map(self._stem, words)))):
                # Sales, Region is not the Sales Region.
                found = [e for e in self._whole.get((fit, key_of(run)), ()) if marks <= _marks(e.text)]
                if found:
                    best = Match(length, fit, found)
                    break
        return best if tokens[at].counts else None

    def part(self, tokens: Sequence[Token], at: int, may_end: Callable[[int], bool]) -> Match[T] | None:
        """The longest run of words that stand together in some entries."""
        places = self._places.get(self._stem(tokens[at].word), [])
        best, matched = None, 0
        for length, token in enumerate(tokens[at : at + _MOST_TOKENS], 1):
            if not token.counts:
                if token.word in _WITHIN_NAMES or token.word in "&/@":
                    continue
                break
            stem = self._stem(token.word)
            places = [(e, p) for e, p in places if e.stems[p + matched : p + matched + 1] == (stem,)]
            if not places:
                break
            matched += 1
            if may_end(at + length - 1) and (matched > 1 or not token.is_ideograph):
                best = length, matched, places
        if not best:
            return None
        length, matched, places = best
        forms = [e.text[e.spans[p][0] : e.spans[p + matched - 1][1]] for e, p in places]
        return Match(length, Fit.PART, [entry for entry, _ in places], forms)


def _marks(text: str) -> set[str]:
    return {token.word for token in tokens_of(text)}
