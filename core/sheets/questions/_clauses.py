"""Where a condition's operators, values and clauses begin and end."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.sheets.questions._words import Phrase

_SPELLINGS = {
    "=": "= | == | equals | equal to | equals to | in | one of | any of | on | during",
    "not =": "!= | <> | ≠ | except | excluding | other than",
    ">": "> | over | above | greater than | more than | bigger than | higher than | exceeds | after",
    "<": "< | under | below | less than | fewer than | smaller than | lower than | before",
    ">=": ">= | => | ≥ | > = | at least | since | on or after | greater than or equal to",
    "<=": "<= | =< | ≤ | < = | at most | until | up to | on or before | less than or equal to",
    "between": "between | from",
    "contains": "contains | contain | containing | includes | include | has | ~",
    "like": "like",
    "mentions": "mentions | mention",
    "starts with": "starts with | start with | begins with | begin with | startswith | starting with",
    "ends with": "ends with | end with | endswith | ending with",
}
_OPERATORS = {
    tuple(spelling.split()): operator
    for operator, spellings in _SPELLINGS.items()
    for spelling in spellings.split(" | ")
}
_LONGEST_OPERATOR = max(map(len, _OPERATORS))
_VERBS = frozenset({"is", "are", "was", "does"})
_NEGATIONS = frozenset({"not", "isn't", "isn’t", "isnt", "doesn't", "doesn’t", "doesnt", "aren't", "aren’t"})
AND = frozenset({"and", "&&", "&", "but", ","})
OR = frozenset({"or", "||"})
JOINERS = AND | OR
_MOST_WORDS_IN_VALUE = 12


@dataclass(frozen=True)
class Operator:
    name: str
    negated: bool
    start: int
    end: int


def possible_values(phrase: Phrase) -> list[str]:
    """Each run of words that could end where a value does."""
    nearby = (phrase[start : start + _MOST_WORDS_IN_VALUE + 1] for start in range(len(phrase)))
    return [rest[:end].text for rest in nearby if rest.word(0) not in JOINERS for end in value_ends(rest)]


def value_ends(phrase: Phrase) -> list[int]:
    return [end for end in range(1, min(len(phrase), _MOST_WORDS_IN_VALUE) + 1) if _ends_value(phrase, end)]


def _ends_value(phrase: Phrase, index: int) -> bool:
    return index == len(phrase) or phrase.word(index) in JOINERS or phrase.word(index) == ")"


def clause_end(phrase: Phrase, start: int = 0) -> int:
    """Where the next `and`, `or`, comma or closing bracket is, outside brackets and operators."""
    depth, index = 0, start
    while index < len(phrase):
        word = phrase.word(index)
        if depth == 0 and _ends_value(phrase, index):
            break
        depth += (word == "(") - (word == ")")
        index += len(_spelling_at(phrase[index : index + _LONGEST_OPERATOR].words, 0)) or 1
    return index


def _spelling_at(words: Sequence[str], index: int) -> tuple[str, ...]:
    spellings = (tuple(words[index : index + length]) for length in range(_LONGEST_OPERATOR, 0, -1))
    return next((spelling for spelling in spellings if spelling in _OPERATORS), ())


def find_operator(clause: Phrase, first: int = 0) -> Operator | None:
    """The first operator, with any `is` or `not` before it. A bare `is` means equals."""
    words = clause.words
    for start in range(first, len(words)):
        end, negated = start, False
        while clause.word(end) in _VERBS | _NEGATIONS:
            negated |= words[end] in _NEGATIONS
            end += 1
        spelling = _spelling_at(words, end)
        is_the_value = end > start and end + len(spelling) == len(words)  # Status is on
        if spelling and not is_the_value:
            name = _OPERATORS[spelling]
            return Operator(
                name.removeprefix("not "), negated != name.startswith("not "), start, end + len(spelling)
            )
        if end > start:
            return Operator("=", negated, start, end)
    return None
