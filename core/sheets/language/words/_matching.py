"""Finding listed words in a header or a label."""

import re
import unicodedata
from functools import lru_cache

_WORD_BREAK = re.compile(
    r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{3})|(?<=[^\W\d])(?=\d)|(?=[%#])|(?<=[%#])|[^\w%#]+|_"
)
_BETWEEN_WORDS = re.compile(r"[^\w%#]+|_")
_FIRST_CJK = "\u2e80"
_STRUCK = str.maketrans("ıłŁđĐøØ", "ilLdDoO")  # Unicode has no way to take these apart


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """In lower case and without accents: NetSales_2024 gives net, sales and 2024."""
    return tuple(word.casefold() for word in _WORD_BREAK.split(_unaccented(text)) if word)


@lru_cache(maxsize=4096)
def _searchable(text: str) -> tuple[tuple[str, ...], str]:
    """Its words, and the same between spaces. UoM and YoY count whole too, despite their capitals."""
    words = words_of(text)
    return (*words, *text.casefold().split()), f" {' '.join(words)} "


def run_together(text: str) -> str:
    """Its words with nothing between them: Net sales gives netsales."""
    return _BETWEEN_WORDS.sub("", _unaccented(text)).casefold()


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text.translate(_STRUCK))
    return "".join(char for char in letters if not unicodedata.combining(char))


class Words:
    """`a-b` is a phrase. `*a` matches inside a word, for compounds, as does anything in a CJK script."""

    def __init__(self, entries: str, *also: "Words") -> None:
        self._whole: set[str] = {word for words in also for word in words._whole}
        self._inside: list[str] = [part for words in also for part in words._inside]
        for entry in entries.split():
            text = " ".join(words_of(entry))
            self._whole.update((text, text + "s"))
            if entry.startswith("*") or entry >= _FIRST_CJK:
                self._inside.append(text)
            elif " " in text:
                self._inside += [f" {text} ", f" {text}s "]

    def found_in(self, text: str) -> bool:
        words, spaced = _searchable(text)
        return not self._whole.isdisjoint(words) or any(map(spaced.__contains__, self._inside))

    def is_all_of(self, text: str) -> bool:
        return " ".join(words_of(text)) in self._whole or text.casefold() in self._whole

    def is_singular(self, text: str) -> bool:
        """Order names a thing, where Orders counts them."""
        return self.is_all_of(text) and " ".join(words_of(text)) + "s" in self._whole

    def ends(self, text: str) -> bool:
        return any(word in self._whole for word in words_of(text)[-1:])

    def removed_from(self, text: str) -> str:
        rest = f" {' '.join(words_of(text))} "
        for part in self._inside:
            rest = rest.replace(part, " ")
        return " ".join(word for word in rest.split() if word not in self._whole)
