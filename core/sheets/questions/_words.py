"""Command text as people type it on a phone, cut into words."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from core.sheets.language.phrases import has_keyword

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


def spelt(name: str) -> str:
    """A column's or a figure's name as it is typed in a command."""
    is_keyword = has_keyword(name) or name.casefold() == "order"
    return (
        name
        if name.replace(" ", "").replace("_", "").isalnum() and not (is_keyword or name[0].isdigit())
        else _quoted(name)
    )


def spelt_value(value: str) -> str:
    return value if re.fullmatch(r"-?[\d.]+%?", value) else spelt(value) if value else '""'


def _quoted(text: str) -> str:
    return f"`{text}`" if any(mark in text for mark in '"“”„«»') else f'"{text}"'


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

    @classmethod
    def whole(cls, text: str) -> Self:
        """One value, whatever it holds."""
        return cls(text, (_Token(0, len(text), word=""),))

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
    def typed(self) -> str:
        return self.source[self.tokens[0].start : self.tokens[-1].end] if self.tokens else ""

    @property
    def text(self) -> str:
        """As typed, less any quotes around the whole."""
        return self.typed[1:-1] if self.quoted else self.typed

    def word(self, index: int) -> str:
        return self.tokens[index].word if -len(self) <= index < len(self) else ""

    def find(self, words: Collection[str], start: int = 0) -> int | None:
        return next((i for i in range(start, len(self)) if self.word(i) in words), None)

    def partition(self, words: Collection[str]) -> tuple[Self, Self]:
        """What comes before and after the first of `words`."""
        at = self.find(words)
        return (self, self[:0]) if at is None else (self[:at], self[at + 1 :])

    def without(self, start: int, end: int) -> Self:
        """With the words from `start` up to `end` taken out."""
        first, last = self.tokens[start].start, self.tokens[end - 1].end
        blanked = self.source[:first] + " " * (last - first) + self.source[last:]
        return type(self)(blanked, self.tokens[:start] + self.tokens[end:])

    def split(self, words: Collection[str]) -> list[Self]:
        cuts = [-1, *(at for at, token in enumerate(self.tokens) if token.word in words), len(self)]
        return [self[start + 1 : end] for start, end in pairwise(cuts) if end > start + 1]

    def strip(self, words: Collection[str]) -> Self:
        """Without any of `words` at either end."""
        phrase = self
        while phrase and phrase.word(0) in words:
            phrase = phrase[1:]
        while phrase and phrase.word(-1) in words:
            phrase = phrase[:-1]
        return phrase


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
