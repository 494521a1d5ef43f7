"""Command text as people type it on a phone, cut into words."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

_TOKEN = re.compile(
    r"""
      (?<!\w)(?P<quoted>["“”„«][^"“”„«»]*["“”»]|['‘’].*?['‘’]|`[^`]*`)(?!\w)
    | [<>!=]=|<>|=>|=<|[=<>≥≤≠(),;，、]
    | (?:[^\s=<>≥≤≠(),;，、!]|!(?!=)|(?<=\d),(?=\d{3}(?!\d)))+
    """,
    re.VERBOSE,
)
_FLAG_DASHES = re.compile(r"^(?:--|[—–])(?=[a-z])")
_COMMAS = frozenset(",;，、")
_MEANINGFUL_SYMBOLS = frozenset("%#+$€£¥/")


def fold(text: str) -> str:
    """`text` without the differences that nobody means: case, accents, spaces and punctuation."""
    plain = unicodedata.normalize("NFKD", text).casefold()
    return "".join(char for char in plain if char.isalnum() or char in _MEANINGFUL_SYMBOLS)


@dataclass(frozen=True)
class _Token:
    start: int
    end: int
    word: str
    """Lower case, for comparing with keywords. Empty for a name or quoted text, which is never a keyword."""
    quoted: bool = False


@dataclass(frozen=True)
class Phrase:
    """A run of words that still knows how it was typed."""

    source: str
    tokens: tuple[_Token, ...]

    @classmethod
    def of(cls, text: str, names: Iterable[str] = ()) -> Self:
        """Each of `names` counts as one word, so `Profit and Loss` is not cut at its `and`."""
        return cls(text, tuple(_join_names(text, list(_tokens(text)), {fold(name) for name in names})))

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, span: slice) -> Self:
        return type(self)(self.source, self.tokens[span])

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(token.word for token in self.tokens)

    @property
    def quoted(self) -> bool:
        return len(self) == 1 and self.tokens[0].quoted

    @property
    def text(self) -> str:
        """As typed, less any quotes around the whole."""
        if not self.tokens:
            return ""
        typed = self.source[self.tokens[0].start : self.tokens[-1].end]
        return typed[1:-1] if self.quoted else typed

    def word(self, index: int) -> str:
        return self.tokens[index].word if -len(self) <= index < len(self) else ""

    def find(self, words: Collection[str], start: int = 0) -> int | None:
        return next((i for i in range(start, len(self)) if self.word(i) in words), None)

    def partition(self, words: Collection[str]) -> tuple[Self, Self]:
        """What comes before and after the first of `words`."""
        at = self.find(words)
        return (self, self[:0]) if at is None else (self[:at], self[at + 1 :])

    def split(self, words: Collection[str]) -> list[Self]:
        parts, rest = [], self
        while rest:
            part, rest = rest.partition(words)
            parts.append(part)
        return [part for part in parts if part]

    def strip(self, words: Collection[str]) -> Self:
        """Without any of `words` at either end."""
        phrase = self
        while phrase and phrase.word(0) in words:
            phrase = phrase[1:]
        while phrase and phrase.word(-1) in words:
            phrase = phrase[:-1]
        return phrase

    def without(self, start: int, end: int) -> Self:
        """With the words from `start` up to `end` taken out."""
        first, last = self.tokens[start].start, self.tokens[end - 1].end
        blanked = self.source[:first] + " " * (last - first) + self.source[last:]
        return type(self)(blanked, self.tokens[:start] + self.tokens[end:])


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        if match["quoted"]:
            yield _Token(*match.span(), word="", quoted=True)
        else:
            word = "," if match[0] in _COMMAS else _FLAG_DASHES.sub("", match[0].casefold())
            yield _Token(*match.span(), word=word)


def _join_names(text: str, tokens: Sequence[_Token], names: Collection[str]) -> Iterator[_Token]:
    longest = max(map(len, names), default=0)
    index = 0
    while index < len(tokens):
        last = _end_of_name(text, tokens, index, names, longest)
        yield tokens[index] if last == index else _Token(tokens[index].start, tokens[last].end, word="")
        index = last + 1


def _end_of_name(
    text: str, tokens: Sequence[_Token], first: int, names: Collection[str], longest: int
) -> int:
    found, spelled, depth = first, "", 0
    for index in range(first, len(tokens)):
        token = tokens[index]
        letters = fold(text[token.start : token.end])
        spelled += letters
        depth += (token.word == "(") - (token.word == ")")
        if token.quoted or not spelled or depth < 0 or len(spelled) > longest:
            break
        if spelled in names and depth == 0 and (letters or token.word == ")"):
            found = index
    return found
