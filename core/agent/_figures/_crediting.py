"""A right number that is credited to another row, period or column.

Only a label that the sentence ties closely to a figure accuses it, while any label near it may clear it.
"""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from core.agent._figures import _words as words
from core.agent._figures._evidence import FIGURE_KIND, MONTH_KIND, PERIOD_KINDS, QUARTER_KIND, Fact
from core.agent._figures._mentions import Mention
from core.agent._figures._scan import Figure, pattern
from core.agent._figures._sentence import BREAK, LEAD_IN, Sentence
from core.sheets.language import MONTH_NAMES, listed

_IN_A_LIST = rf"[,、 ]*(?:{words.CONJUNCTION} ?)?"
# What doesn't part a figure from its label, in "611 (19%) in South" and "611, in South".
_ASIDE = rf"[^(\d]{{0,12}}\([^)]*\d[^)]*\)|[^,\d]{{0,12}},(?= {words.LINK})"
_WORDS_BEFORE, _WORDS_AFTER = 9, 4
_ALIKE = 0.8


def credited_elsewhere(sentence: Sentence, figure: Figure, fact: Fact) -> str:
    kinds = dict.fromkeys(each.kind for each in sentence.mentions)
    return next(filter(None, (_doubt(sentence, figure, fact, kind) for kind in kinds)), "")


def outranked(sentence: Sentence, figure: Figure, fact: Fact) -> str:
    """As in "South is the largest, with 611"."""
    if sentence.is_a_row or len(sentence.facts) > 2 or figure != next(iter(sentence.facts)):
        return ""
    ends = ((1, words.MOST), (-1, words.LEAST))
    said = [end for end, word in ends if pattern(word).search(sentence.text, 0, figure.start)]
    named = [each for each in sentence.mentions if each.start < figure.start and each.kind != FIGURE_KIND]
    if len(said) != 1 or said[0] in fact.ends or len(named) != 1 or sentence.has(words.RUNNER_UP):
        return ""
    if named[0].label not in fact.about.get(named[0].kind, ()):
        return ""
    name = _shown(named[0].kind, named[0].label)
    return (
        f"{name} is not the highest in the result."
        if said[0] > 0
        else f"{name} is not the lowest in the result."
    )


def _doubt(sentence: Sentence, figure: Figure, fact: Fact, kind: str) -> str:
    own = _own_labels(sentence, fact, kind)
    if (
        own is None
        or sentence.is_a_baseline(figure)
        or (kind in PERIOD_KINDS and sentence.has(words.ANOTHER_TIME))
    ):
        return ""
    mentions = [each for each in sentence.mentions if each.kind == kind and each.start != figure.start]
    mentions = [
        each for each in mentions if each.label in own or not _is_a_mere_word(sentence, each, figure, fact)
    ]
    if sentence.is_a_row:
        near = subjects = mentions
    elif kind == FIGURE_KIND:
        near, subjects = mentions, [each for each in mentions if _names_it(sentence, each, figure)]
    else:
        near, subjects = _around(sentence, figure, fact, mentions)
    subjects = [each for each in subjects if not each.is_baseline]
    if not subjects or any(_is_cleared(label, near, fact, kind) for label in own):
        return ""
    credited = _shown(kind, subjects[-1].label)
    if kind == FIGURE_KIND and any(_picks(f"%{credited}%", each) for each in (fact.series, *own)):
        return ""
    if own:
        owners = listed([_shown(kind, label) for label in sorted(own)], most=3)
        return f"{figure.text} is the figure for {owners}, not for {credited}."
    periods = {each.kind for each in sentence.mentions if each.kind in PERIOD_KINDS}
    is_alone = len(mentions) == 1 and (sentence.is_a_row or len(sentence.facts) == 1)
    is_plain = kind == max(periods, key=PERIOD_KINDS.index) if kind in periods else credited in sentence.text
    if is_alone and is_plain and not sentence.has(words.WHOLE):
        return f"{figure.text} is the figure for all rows, not only for {credited}."
    return ""


def _is_a_mere_word(sentence: Sentence, mention: Mention, figure: Figure, fact: Fact) -> bool:
    """In lower case, a label may be what is counted, as in "21 people", or describe what a filter picked."""
    if mention.kind in (*PERIOD_KINDS, FIGURE_KIND) or sentence.text[mention.start] == mention.label[0]:
        return False
    return mention.kind in fact.picked or mention.start == figure.end + 1


def _own_labels(sentence: Sentence, fact: Fact, kind: str) -> set[str] | None:
    """None if nothing is known, and empty if the fact is of them all."""
    known = sentence.names.labels.get(kind, set())
    if kind not in fact.about:
        return {label for label in known if label in fact.about.get("", ())} or None
    if kind in (*PERIOD_KINDS, FIGURE_KIND) or not fact.about[kind]:
        return set(fact.about[kind])
    return {label for label in known for each in fact.about[kind] if _picks(each, label)} or None


def _is_cleared(own: str, near: Sequence[Mention], fact: Fact, kind: str) -> bool:
    if kind in PERIOD_KINDS:
        # July is within "June to August", and a change is as much of the period before.
        numbers = [int(each.label) for each in near]
        return min(numbers) <= int(own) <= max(numbers) + bool(fact.trend)
    # A misspelling, such as Norht, may be spoken of as what it means.
    return any(
        each.label == own or (own.isalpha() and SequenceMatcher(None, own, each.label).ratio() >= _ALIKE)
        for each in near
    )


def _around(
    sentence: Sentence, figure: Figure, fact: Fact, mentions: Sequence[Mention]
) -> tuple[list[Mention], list[Mention]]:
    """The labels that the figure may belong to, and those of them that it is credited to."""
    before = [each for each in mentions if each.end <= figure.start]
    run = [each for each in before if not sentence.figures_between(each.end, before[-1].start)]
    taken = sentence.figures_between(run[-1].end, figure.start) if run else []
    linked = _linked(sentence, figure, [each for each in mentions if each.start >= figure.end])
    is_tied = bool(linked) and not linked[0].is_baseline and _is_tied(sentence, figure, linked[0])
    if is_tied and taken and len(run) == 1 and not pattern(r":? \D?\d").match(sentence.text, linked[0].end):
        return linked, linked
    # What a sentence opens with goes for all of it, as in "North grew 5% on South's 80 to reach 84".
    opening = before[:1] if all(other.is_baseline for other in before[1:]) else []
    near = [*opening, *run, *linked]
    if is_tied:
        return near, linked[:1]
    # A label that has had its figure of this kind is done with.
    earlier = [each for other in taken for each in sentence.facts[other]]
    is_done = any(each.about.get(FIGURE_KIND) == fact.about.get(FIGURE_KIND) for each in earlier)
    return near, run if run and not is_done and _leads_to(sentence, run[-1], figure) else []


def _linked(sentence: Sentence, figure: Figure, after: Sequence[Mention]) -> list[Mention]:
    """The labels that follow the figure in its clause."""
    aside = pattern(_ASIDE).match(sentence.text, figure.end)
    start = aside.end() if aside else figure.end
    linked = [
        each
        for each in after
        if not (
            pattern(BREAK).search(sentence.text, start, each.start)
            or sentence.figures_between(start, each.start)
        )
    ]
    # In "5 and 7 in North and South", the figure's own label is further down a list.
    for last, each in pairwise(after) if len(sentence.facts) > 1 else ():
        is_next = last in linked and pattern(_IN_A_LIST).fullmatch(sentence.text, last.end, each.start)
        if is_next and not sentence.figures_between(each.end, len(sentence.text)):
            linked.append(each)
    return linked


def _is_tied(sentence: Sentence, figure: Figure, mention: Mention) -> bool:
    """Not as in "5 of a budget of 7", where the label has a figure of its own."""
    between = sentence.text[figure.end : mention.start]
    for other in sentence.figures_between(mention.end, sentence.clause(mention.start)[1])[:1]:
        owners = (label for fact in sentence.facts[other] for label in fact.about.get(mention.kind, ()))
        if mention.label in owners and "(" not in sentence.text[mention.end : other.start]:
            return False
    return len(between.split()) <= _WORDS_AFTER and not pattern(words.WITH).search(between)


def _leads_to(sentence: Sentence, mention: Mention, figure: Figure) -> bool:
    """In one clause, or as in "South leads, with 611". Not as June in "90 in June, and then 80"."""
    between = re.sub(r"^\W*[-–—,]", "", sentence.text[mention.end : figure.start])
    between = pattern(rf", (?:{words.WITH}|at){LEAD_IN}").sub("", between)
    start, end = sentence.clause(mention.start)
    closes_a_clause = end < figure.start and sentence.figures_between(start, mention.start)
    return not (closes_a_clause or pattern(BREAK).search(between)) and len(between.split()) <= _WORDS_BEFORE


def _names_it(sentence: Sentence, column: Mention, figure: Figure) -> bool:
    """As in "profit was 5" and "5 units", and not in "these units brought 5"."""
    if column.start >= figure.end:
        return bool(pattern(" (?:in |of )?").fullmatch(sentence.text, figure.end, column.start))
    if any(0 <= column.start - other.end <= 1 for other in sentence.facts):  # "6 nights at 257"
        return False
    stated = rf"(?: {words.LINK}(?: \w+){{1,2}})? ?{words.IS}(?: {words.ABOUT})?{LEAD_IN}"
    return bool(pattern(stated).match(sentence.text, column.end, figure.start))


def _picks(value: str, label: str) -> bool:
    """A filter's value, which may be a pattern for LIKE."""
    like = ".*".join(map(re.escape, value.strip().split("%")))
    return bool(re.fullmatch(like, label, re.IGNORECASE))


def _shown(kind: str, label: str) -> str:
    if kind == MONTH_KIND and 0 < int(label) <= len(MONTH_NAMES):
        return MONTH_NAMES[int(label) - 1]
    return f"Q{label}" if kind == QUARTER_KIND else label
