"""Whether a text is about a query, judged by its words."""

import re
import unicodedata
from collections.abc import Sequence

_MATCHING_SHARE = 0.75
_EXCERPT_CHARS = 600
_STEM_CHARS = 4
_FILLERS = re.compile(r"a|an|and|are|at|by|for|from|how|in|is|of|on|or|the|to|what|which|who|with")
_OPERATOR = re.compile(r"(?<!\S)(?:[-!:]\S+|(?:site|filetype|inurl|lang):\S+)")
# Chinese, Japanese and Thai put no spaces between words.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=。)|\n+")


def terms_of(query: str) -> list[re.Pattern[str]]:
    words = re.findall(r"\w+", _folded(_OPERATOR.sub(" ", query)))
    telling = [word for word in words if not _FILLERS.fullmatch(word)] or words
    return [_pattern(word) for word in dict.fromkeys(telling)]


def matches(terms: Sequence[re.Pattern[str]], text: str) -> bool:
    return _found(terms, text) >= _MATCHING_SHARE * len(terms)


def excerpt(terms: Sequence[re.Pattern[str]], text: str) -> str:
    """The sentences that have most of the terms, in the page's order."""
    sentences = list(dict.fromkeys(filter(None, (" ".join(s.split()) for s in _SENTENCE_END.split(text)))))
    scores = {sentence: _found(terms, sentence) for sentence in sentences}
    ranked = sorted(filter(scores.get, sentences), key=lambda sentence: -scores[sentence]) or sentences
    kept: set[str] = set()
    room = _EXCERPT_CHARS
    for sentence in ranked:
        if kept and len(sentence) > room:
            break
        kept.add(sentence)
        room -= len(sentence) + 1
    joined = " ".join(sentence for sentence in sentences if sentence in kept)
    return joined if len(joined) <= _EXCERPT_CHARS else joined[: _EXCERPT_CHARS - 1] + "…"


def _found(terms: Sequence[re.Pattern[str]], text: str) -> int:
    folded = _folded(text)
    return sum(bool(term.search(folded)) for term in terms)


def _pattern(word: str) -> re.Pattern[str]:
    if _UNSPACED.search(word):
        return re.compile(word)
    if len(word) < _STEM_CHARS or word.isdecimal():
        return re.compile(rf"\b{word}\b")
    return re.compile(rf"\b{word.removesuffix('s') if len(word) > _STEM_CHARS else word}")


def _folded(text: str) -> str:
    return re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
