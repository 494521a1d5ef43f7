"""A rise that is called a fall, or a fall a rise."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from core.agent._figures import _words as words
from core.agent._figures._evidence import FIGURE_KIND, PERIOD_KINDS, Fact
from core.agent._figures._scan import Figure, pattern
from core.agent._figures._sentence import LEAD_IN, Sentence

_WORDS = ((words.RISE, 1, True), (words.FALL, -1, True), (words.MORE, 1, False), (words.LESS, -1, False))
# A rank rises from 5 to 2.
_LARGEST_RANK = 20


class _Word(NamedTuple):
    place: int
    direction: int
    tells_of_time: bool
    """As "fell" does, and "lower" needn't."""


def turned(sentence: Sentence, figure: Figure, fact: Fact) -> str:
    """Of a figure that is a change."""
    is_a_level = sentence.follows(figure, rf"(?!a ){words.TO}")  # "A" is a preposition only in Spanish.
    if not (fact.trend and fact.value) or figure.sign or is_a_level or sentence.is_a_baseline(figure):
        return ""
    found = _words_in(sentence, *sentence.clause(figure.start))
    word = min(
        found, key=lambda each: min(abs(each.place - at) for at in (figure.start, figure.end)), default=None
    )
    if not word or word.direction * fact.trend * fact.value > 0:
        return ""
    if not word.tells_of_time and _speaks_of_an_earlier_period(sentence, fact):
        return ""
    return (
        f"{figure.text} is a rise, not a fall."
        if word.direction < 0
        else f"{figure.text} is a fall, not a rise."
    )


def turned_between(sentence: Sentence) -> Iterator[str]:
    """As in "fell from 100 to 120", and "fell: 100 in 2023, and 120 in 2024"."""
    levels = [
        each
        for each, facts in sentence.facts.items()
        if facts and not each.sign and all(fact.value > 0 and not fact.trend for fact in facts)
    ]
    for old, new in (
        pair for first, second in pairwise(levels) for pair in ((first, second), (second, first))
    ):
        before, after = _size(sentence, old), _size(sentence, new)
        are_ranks = max(before, after) <= _LARGEST_RANK and not old.percent
        if old.percent != new.percent or are_ranks or _said_of(sentence, old, new) * (after - before) >= 0:
            continue
        if after > before:
            yield f"From {old.text} to {new.text} is a rise, not a fall."
        else:
            yield f"From {old.text} to {new.text} is a fall, not a rise."


def _said_of(sentence: Sentence, old: Figure, new: Figure) -> int:
    """The direction that the sentence gives to the step from one to the other, if any."""
    if sentence.follows(old, words.FROM) and sentence.follows(new, words.TO):
        first = min(old.start, new.start)
        start = sentence.clause(first)[0]
        # The verb may stand before a comma, as in "it grew steadily, from 5 to 7".
        if pattern(rf"\s*(?:{words.FROM}|{words.TO}){LEAD_IN}").match(sentence.text, start, first):
            start = sentence.clause(max(0, start - 1))[0]
        # Without its "to", as "up to 5" is otherwise a limit.
        end = (
            match.start()
            if (match := pattern(rf" to{LEAD_IN}").search(sentence.text, start, first))
            else first
        )
        verbs = [each.direction for each in _words_in(sentence, start, end) if each.tells_of_time]
        return verbs[-1] if verbs else 0
    said = {each.direction for each in _words_in(sentence, 0, len(sentence.text)) if each.tells_of_time}
    return min(said) if len(said) == 1 and len(sentence.facts) == 2 and _is_later(sentence, new, old) else 0


def _words_in(sentence: Sentence, start: int, end: int) -> list[_Word]:
    return sorted(
        _Word((match.start() + match.end()) // 2, direction, tells_of_time)
        for source, direction, tells_of_time in _WORDS
        for match in pattern(rf"(?!{words.NO_DIRECTION}){source}").finditer(sentence.text, start, end)
        if not any(each.start <= match.start() < each.end for each in sentence.mentions)
    )


def _speaks_of_an_earlier_period(sentence: Sentence, fact: Fact) -> bool:
    """As does "2023 was 10% higher", which tells of a fall."""
    subjects = [each for each in sentence.mentions if each.kind in PERIOD_KINDS and not each.is_baseline]
    return any(int(each.label) < max(map(int, fact.about.get(each.kind) or ["9999"])) for each in subjects)


def _is_later(sentence: Sentence, new: Figure, old: Figure) -> bool:
    """Whether they are one figure of the same rows, in two periods."""
    if not len(sentence.facts[new]) == len(sentence.facts[old]) == 1:
        return False
    later, earlier = ({**sentence.facts[each][0].about, "": ()} for each in (new, old))
    periods = [[list(map(int, about.pop(kind, ()))) for kind in PERIOD_KINDS] for about in (later, earlier)]
    have_years = all(each[0] for each in periods)
    return have_years and later == earlier and FIGURE_KIND in later and periods[0] > periods[1]


def _size(sentence: Sentence, figure: Figure) -> float:
    """Of the two readings of 1.234, the one that was computed."""
    computed = sentence.facts[figure][0].value
    return min((each.value for each in figure.readings), key=lambda value: abs(value - computed))
