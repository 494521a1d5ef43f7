"""Cuts questions, headers and values alike into the smallest pieces, so that they can be matched in runs."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_CJK = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff"
_TOKEN = re.compile(rf"[<>!=]=|<>|=[<>]|\.\.|\d+|[^\W\d_{_CJK}]+|\S")
_IN_NAMES = frozenset("%#+")
_ALIKE = str.maketrans({"’": "'", "‘": "'", "、": ",", ";": ",", "。": ".", "—": "-"})


class Token(NamedTuple):
    word: str
    """In lower case and without accents."""
    start: int
    end: int

    @property
    def counts(self) -> bool:
        """Whether it tells one name from another, as punctuation doesn't."""
        return self.word.isalnum() or self.word in _IN_NAMES

    @property
    def is_ideograph(self) -> bool:
        return self.word >= "\u2e80" and self.word.isalpha()


@lru_cache(maxsize=20_000)
def plain(text: str) -> str:
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(char for char in decomposed if not unicodedata.combining(char))
    return text.casefold().translate(_ALIKE)


def tokens_of(text: str) -> list[Token]:
    return [Token(plain(match[0]), *match.span()) for match in _TOKEN.finditer(text)]


def key_of(words: Iterable[str]) -> str:
    """The same for `Units Sold` and `units_sold`, but not for `1 5` and `15`."""
    key = ""
    for word in words:
        key += f" {word}" if key[-1:].isdigit() and word[:1].isdigit() else word
    return key
