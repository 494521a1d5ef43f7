"""A language's phrases, and what each means."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path

from core.sheets.language._months import month_names
from core.sheets.language.phrases._senses import NOUNS
from core.sheets.language.phrases._tokens import Token, plain, tokens_of

Meanings = tuple[tuple[str, ...], ...]
"""Each is one sense, or several that stand for so many words in a row."""

_FOLDER = Path(__file__).parent
_ENTRY = re.compile(r"^(?![#\s])(\S.*?):(?: |$)(.*(?:\n .*)*)", re.MULTILINE)
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ENGLISH = "en"
_INFLECTED = NOUNS | {
    "day",
    "week",
    "month",
    "quarter",
    "year",
    "weekday",
    "weekend",
    *(f"d{n}" for n in range(7)),
}
_UNCHANGING = frozenset(
    {"not", "in", "for", "of", "with", "is", "from", "to", "and", "or", "by", "since", "why"}
)
_IDLE = ("glue", "filler", "soft")
_REQUESTS = ("/", "chatter", "thanks")
_NO_KEYWORDS = (*_REQUESTS, "soft", "endings", "joints", "bank", "gross", "price cost")
_SHORTEST_STEM = 3
_SHORTEST_IN_COMPOUND = 3
_LONGEST_WORD = 40


@dataclass
class _Language:
    is_english: bool
    endings: Sequence[tuple[str, str]] = ()
    joints: Sequence[str] = ()
    exact: dict[tuple[str, ...], Meanings] = field(default_factory=dict)
    inflected: dict[tuple[str, ...], Meanings] = field(default_factory=dict)
    lengths: dict[str, int] = field(default_factory=dict)
    """Of the longest phrase that begins with each stem."""
    stems: dict[str, str] = field(default_factory=dict)

    def stem(self, word: str) -> str:
        if word not in self.stems:
            self.stems[word] = word
            for ending, replacement in self.endings if len(word) < _LONGEST_WORD else ():
                if (
                    word.endswith(ending)
                    and len(stem := word.removesuffix(ending) + replacement) >= _SHORTEST_STEM
                ):
                    self.stems[word] = stem if replacement else self.stem(stem)
                    break
        return self.stems[word]

    def add(self, senses: tuple[str, ...], phrase: str) -> None:
        words = tuple(token.word for token in tokens_of(phrase))
        stems = tuple(map(self.stem, words))
        self.lengths[stems[0]] = max(len(words), self.lengths.get(stems[0], 0))
        for index, key in ((self.exact, words), (self.inflected, stems)):
            if senses not in index.get(key, ()) and (index is self.exact or self._inflects(senses)):
                index[key] = (*index.get(key, ()), senses)

    def _inflects(self, senses: tuple[str, ...]) -> bool:
        """Notes is no form of not."""
        return senses[-1] in _INFLECTED or not (self.is_english or senses[0] in _UNCHANGING)

    def matches(self, words: Sequence[str], at: int) -> Iterator[tuple[int, bool, Meanings]]:
        """The length of each phrase that starts there, whether it is spelt as listed, and its meanings."""
        for length in range(min(self.lengths.get(self.stem(words[at]), 0), len(words) - at), 0, -1):
            run = tuple(words[at : at + length])
            if found := self.exact.get(run) or self.inflected.get(tuple(map(self.stem, run))):
                nouns = () if run in self.exact else tuple(senses for senses in found if senses[-1] in NOUNS)
                yield length, run in self.exact, nouns or found


@cache
def _languages() -> Mapping[str, _Language]:
    return {path.stem: _read(path) for path in sorted(_FOLDER.glob("*.txt"))}


def _entries(path: Path) -> list[tuple[str, list[str]]]:
    return [(name, re.split(r",\s+", text.strip())) for name, text in _ENTRY.findall(path.read_text("utf-8"))]


@cache
def _keywords() -> frozenset[str]:
    """Far quicker to gather than the languages, which printing a command then does without."""
    entries = [entry for path in _FOLDER.glob("*.txt") for entry in _entries(path)]
    grammar = (
        phrases for name, phrases in entries if name not in NOUNS and not name.startswith(_NO_KEYWORDS)
    )
    months = (month_names(path.stem) for path in _FOLDER.glob("*.txt"))
    return frozenset(
        plain("\n".join(phrase for phrases in (*grammar, *months) for phrase in phrases)).split("\n")
    )


def has_keyword(name: str) -> bool:
    """Whether a name, or a word of it, could be read as grammar in some language."""
    return not _keywords().isdisjoint(
        [plain(name), *(token.word for token in tokens_of(name) if not token.is_ideograph)]
    )


def _read(path: Path) -> _Language:
    entries = _entries(path)
    settings = {name: list(map(plain, filter(None, items))) for name, items in entries[:2]}
    endings = [ending.partition(">")[::2] for ending in settings["endings"]]
    language = _Language(
        path.stem == _ENGLISH, sorted(endings, key=lambda e: -len(e[0])), settings.get("joints", ())
    )
    for name, phrases in entries:
        for phrase in phrases if name not in ("endings", "joints") else ():
            language.add((name,) if name.startswith("/") else tuple(name.split()), phrase)
            if name.isupper():
                language.add(("money",), phrase)
    for name, number in month_names(path.stem).items():
        language.add((f"m{number}",), name)
    return language


def warm_up() -> None:
    _languages()
    _keywords()


@dataclass(frozen=True)
class Lexicon:
    """A language, and English behind it, since people mix the two."""

    name: str

    @property
    def _own(self) -> _Language:
        return _languages()[self.name]

    @property
    def is_english(self) -> bool:
        return self.name == _ENGLISH

    def stem(self, word: str) -> str:
        return self._own.stem(word)

    def longest(self, words: Sequence[str], at: int, *, requests: bool = False) -> tuple[int, bool, Meanings]:
        """The longest phrase that starts there: its length, whether it is spelt as listed, and its meanings.

        Small talk and the names of commands count only among `requests`.
        """
        found = (
            (length, exact, kept)
            for name in (self.name, _ENGLISH)
            for length, exact, meanings in _languages()[name].matches(words, at)
            if (kept := tuple(m for m in meanings if requests or not m[0].startswith(_REQUESTS)))
        )
        return max(found, key=lambda match: match[:2], default=(0, False, ()))

    def parts(self, word: str) -> tuple[str, ...]:
        """The two known words that make a compound, in a language that has them."""
        own = self._own
        for cut in range(_SHORTEST_IN_COMPOUND, min(len(word), _LONGEST_WORD) - 2) if own.joints else ():
            first, second = word[:cut], word[cut:]
            heads = [first, *(first.removesuffix(joint) for joint in own.joints)]
            head = next((head for head in heads if len(head) > 3 and (head,) in own.exact), "")
            if head and (own.stem(second),) in own.inflected:
                return head, second
        return ()

    def single_words(self) -> Iterator[str]:
        """Those that say something: no unknown word is taken for a slip of one that doesn't."""
        for name in dict.fromkeys((self.name, _ENGLISH)):
            for words, meanings in _languages()[name].exact.items():
                if len(words) == 1 and not all(m[0] in _IDLE or m[0].startswith(_REQUESTS) for m in meanings):
                    yield words[0]


def lexicon_for(tokens: Sequence[Token]) -> Lexicon:
    """The language that knows most of the letters."""
    words = [token.word for token in tokens]

    def known(name: str) -> tuple[int, bool]:
        language, letters, at = _languages()[name], 0, 0
        while at < len(words):
            length, exact, _ = next(language.matches(words, at), (0, False, ()))
            letters += sum(len(word) for word in words[at : at + length] if word.isalpha()) * (2 + exact)
            letters += 2 * len(words[at]) if not length and Lexicon(name).parts(words[at]) else 0
            at += length or 1
        return letters, name == _ENGLISH

    return Lexicon(max(_languages(), key=known))


@lru_cache(maxsize=8192)
def senses_in(name: str) -> tuple[frozenset[str], ...]:
    """What each word or phrase of a header or a value can mean. One that is unknown has no senses."""
    tokens = [token for token in tokens_of(_CAMEL.sub(" ", name)) if token.counts]
    lexicon, words = lexicon_for(tokens), [token.word for token in tokens]
    found, at = [], 0
    while at < len(words):
        length, _, meanings = lexicon.longest(words, at)
        compound = (
            () if length else next(filter(None, (Lexicon(n).parts(words[at]) for n in _languages())), ())
        )
        if compound:
            found += [senses for part in compound for senses in senses_in(part)]
        else:
            found.append(frozenset(sense for senses in meanings for sense in senses))
        at += length or 1
    return tuple(found)
