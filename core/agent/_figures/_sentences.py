"""A right number in a wrong sentence: credited to another row, period or column, or turned around."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from core.agent._figures import _words as words
from core.agent._figures._evidence import FIGURE_KIND, MONTH_KIND, PERIOD_KINDS, QUARTER_KIND, Fact
from core.agent._figures._mentions import Mention, Names
from core.agent._figures._scan import Figure, pattern
from core.sheets.language import MONTH_NAMES, listed

_BREAK = rf"(?<!\d),|,(?!\d)|[;，；、—|]| [-–] |{words.CONJUNCTION}"
_IN_A_LIST = rf"[,、 ]*(?:{words.CONJUNCTION} ?)?"
_NEAR_WORDS = 4
_LEAD_IN = rf"(?: ?(?:{words.CURRENCY}|[A-Z]{{1,2}}\$))? ?[-+]?\Z"
_LARGEST_RANK = 20


@dataclass(frozen=True)
class Sentence:
    text: str
    names: Names
    mentions: Sequence[Mention]
    facts: Mapping[Figure, Sequence[Fact]]
    """Its figures in order, each with all that it could be."""
    is_a_row: bool = False
    """Of a table: one cell, after its heading and the row's labels."""

    def doubt(self, figure: Figure, fact: Fact) -> str:
        """Why the sentence doesn't fit this fact, if it doesn't."""
        kinds = dict.fromkeys(each.kind for each in self.mentions)
        doubts = (self._credited_elsewhere(figure, fact, kind) for kind in kinds)
        return next(filter(None, doubts), "") or self._turned(figure, fact) or self._outranked(figure, fact)

    def doubts_between_figures(self) -> Iterator[str]:
        """As in "fell from 100 to 120", and "fell: 100 in 2023, and 120 in 2024"."""
        said = {direction for _, direction, is_verb in self._directions(0, len(self.text)) if is_verb}
        levels = [
            each
            for each, facts in self.facts.items()
            if facts and not each.sign and all(f.value > 0 and not f.trend for f in facts)
        ]
        pairs = [pair for a, b in pairwise(levels) for pair in ((a, b), (b, a))]
        for old, new in pairs:
            first = min(old.start, new.start)
            before, after = self._size(old), self._size(new)
            if old.percent != new.percent or before == after:
                continue
            if (
                self._follows(old, words.FROM)
                and self._follows(new, words.TO)
                and max(before, after) > _LARGEST_RANK * (not old.percent)
            ):
                # The verb may stand before a comma, as in "it grew steadily, from 5 to 7".
                start = self._clause(first)[0]
                is_bare = pattern(rf"\s*(?:{words.FROM}|{words.TO}){_LEAD_IN}").match(self.text, start, first)
                start = self._clause(max(0, start - 1))[0] if is_bare else start
                verbs = [each for each in self._directions(start, first) if each[2]]
                direction = verbs[-1][1] if verbs else 0
            elif len(said) == 1 and len(self.facts) == 2 and self._is_later(new, old):
                direction = min(said)
            else:
                continue
            if direction * (after - before) < 0:
                template = (
                    "From {old} to {new} is a rise, not a fall."
                    if after > before
                    else "From {old} to {new} is a fall, not a rise."
                )
                yield template.format(old=old.text, new=new.text)

    def own_labels(self, fact: Fact, kind: str) -> set[str] | None:
        """None if nothing is known, and empty if the fact is of them all."""
        known = self.names.labels.get(kind, set())
        if kind not in fact.about:
            return {label for label in known if label in fact.about.get("", ())} or None
        if kind.startswith("#") or not fact.about[kind]:
            return set(fact.about[kind])
        return {label for label in known for each in fact.about[kind] if _picks(each, label)} or None

    def _credited_elsewhere(self, figure: Figure, fact: Fact, kind: str) -> str:
        own = self.own_labels(fact, kind)
        if own is None or (kind in PERIOD_KINDS and pattern(words.PREVIOUS).search(self.text)):
            return ""
        mentions = [each for each in self.mentions if each.kind == kind and each.start != figure.start]
        # A change is as much of the period before.
        is_change = fact.trend and kind in PERIOD_KINDS
        mentions = [each for each in mentions if not (is_change and str(int(each.label) + 1) in own)]
        if self.is_a_row or kind == FIGURE_KIND:
            near = mentions
            subjects = [each for each in mentions if self.is_a_row or self._is_beside(each, figure)]
        else:
            near, subjects = self._around(figure, fact, mentions)
        subjects = [each for each in subjects if not each.is_baseline]
        if not subjects or any(each.label in own for each in near) or self._is_a_baseline(figure):
            return ""
        credited = _shown(kind, subjects[-1].label)
        if kind == FIGURE_KIND and any(_picks(f"%{credited}%", each) for each in (fact.series, *own)):
            return ""
        if own:
            owners = listed([_shown(kind, label) for label in sorted(own)], most=3)
            return f"{figure.text} is the figure for {owners}, not for {credited}."
        periods = {each.kind for each in self.mentions if each.kind in PERIOD_KINDS}
        is_alone = len(mentions) == 1 and (self.is_a_row or len(self.facts) == 1)
        is_finest = kind not in PERIOD_KINDS or kind == max(periods, key=PERIOD_KINDS.index)
        is_spelled_so = kind in PERIOD_KINDS or credited in self.text
        if is_alone and is_finest and is_spelled_so and not pattern(words.WHOLE).search(self.text):
            return f"{figure.text} is the figure for all rows, not only for {credited}."
        return ""

    def _around(
        self, figure: Figure, fact: Fact, mentions: Sequence[Mention]
    ) -> tuple[list[Mention], list[Mention]]:
        """The labels that the figure may belong to, and those of them that it is credited to."""
        before = [each for each in mentions if each.end <= figure.start]
        run = [each for each in before if not self._figures_between(each.end, before[-1].start)]
        after = [each for each in mentions if each.start >= figure.end]
        linked = [each for each in after if not pattern(_BREAK).search(self._unlinked(figure, each, after))]
        linked = [
            each for each in linked if not self._figures_between(self._past_brackets(figure), each.start)
        ]
        # A label that has had its figure from this column is done with, unless several were listed first.
        taken = [other for each in run[-1:] for other in self._figures_between(each.end, figure.start)]
        is_done = any(
            f.series == fact.series and f.row != fact.row for other in taken for f in self.facts[other]
        )
        has_moved_on = bool(taken) and bool(
            pattern(words.CONTRAST).search(self.text, taken[-1].end, figure.start)
        )
        if not run and not linked:
            return after, []
        # In "5 and 7 in North and South", the figure's own label is further down a list.
        listed_after = linked[:]
        for last, each in pairwise(after) if len(self.facts) > 1 else ():
            is_next = last in listed_after and pattern(_IN_A_LIST).fullmatch(self.text, last.end, each.start)
            if is_next and not self._figures_between(each.end, len(self.text)):
                listed_after.append(each)
        subjects = linked or (
            [] if is_done or has_moved_on or self._closes_a_clause(run[-1], figure) else run
        )
        # What a sentence opens with goes for all of it, as in "North grew 5% on South's 80 to reach 84".
        opening = [each for each in before[:1] if all(other.is_baseline for other in before[1:])]
        is_passed_on = bool(linked) and bool(taken) and len(run) == 1 and not linked[0].is_baseline
        is_passed_on = is_passed_on and not pattern(r":? \D?\d").match(self.text, linked[0].end)
        return listed_after if is_passed_on else [*opening, *run, *listed_after], subjects

    def _past_brackets(self, figure: Figure) -> int:
        """The share in "611 (19%) in South" does not part the figure from its label."""
        aside = pattern(r"[^(\d]{0,12}\([^)]*\)").match(self.text, figure.end)
        return aside.end() if aside else figure.end

    def _closes_a_clause(self, mention: Mention, figure: Figure) -> bool:
        """As June does in "it fell to 90 in June, and then to 80"."""
        has_a_figure = self._figures_between(self._clause(mention.start)[0], mention.start)
        return bool(has_a_figure) and self._clause(mention.start)[1] < figure.start

    def _unlinked(self, figure: Figure, mention: Mention, after: Sequence[Mention]) -> str:
        """The words between a figure and a later label, less the comma of "611, in South"."""
        between = self.text[figure.end : mention.start]
        return (
            ""
            if mention is after[0] and pattern(rf"[^,]{{0,12}},? {words.LINK}(?: \w+)? ").fullmatch(between)
            else between
        )

    def _turned(self, figure: Figure, fact: Fact) -> str:
        if not (fact.trend and fact.value) or figure.sign or self._is_a_baseline(figure):
            return ""
        if self._follows(figure, rf"(?!a ){words.TO}"):  # Spanish has a word that English uses otherwise.
            return ""
        found = self._directions(*self._clause(figure.start))
        if not found:
            return ""
        _, direction, is_verb = min(
            found, key=lambda each: min(abs(each[0] - at) for at in (figure.start, figure.end))
        )
        if direction * fact.trend * fact.value > 0 or (
            not is_verb and self._speaks_of_an_earlier_period(fact)
        ):
            return ""
        template = "{figure} is a rise, not a fall." if direction < 0 else "{figure} is a fall, not a rise."
        return template.format(figure=figure.text)

    def _outranked(self, figure: Figure, fact: Fact) -> str:
        """As in "South is the largest, with 611"."""
        if self.is_a_row or len(self.facts) > 2 or figure != next(iter(self.facts)):
            return ""
        said = [
            end
            for end, word in ((1, words.MOST), (-1, words.LEAST))
            if pattern(word).search(self.text, 0, figure.start)
        ]
        named = [each for each in self.mentions if each.start < figure.start and each.kind != FIGURE_KIND]
        if (
            len(said) != 1
            or said[0] in fact.ends
            or len(named) != 1
            or pattern(words.RUNNER_UP).search(self.text)
        ):
            return ""
        if named[0].label not in fact.about.get(named[0].kind, ()):
            return ""
        template = (
            "{name} is not the highest in the result."
            if said[0] > 0
            else "{name} is not the lowest in the result."
        )
        return template.format(name=_shown(named[0].kind, named[0].label))

    def _directions(self, start: int, end: int) -> list[tuple[int, int, bool]]:
        """Each word of direction: where it is, 1 or -1, and whether it tells of time, as "lower" needn't."""
        lists = (
            (words.RISE, 1, True),
            (words.FALL, -1, True),
            (words.MORE, 1, False),
            (words.LESS, -1, False),
        )
        return sorted(
            ((match.start() + match.end()) // 2, direction, is_verb)
            for source, direction, is_verb in lists
            for match in pattern(rf"(?!{words.NO_DIRECTION}){source}").finditer(self.text, start, end)
            if not any(each.start <= match.start() < each.end for each in self.mentions)
        )

    def _speaks_of_an_earlier_period(self, fact: Fact) -> bool:
        """As does "2023 was 10% higher", which tells of a fall."""
        subjects = [each for each in self.mentions if each.kind in PERIOD_KINDS and not each.is_baseline]
        return any(
            int(each.label) < max(map(int, fact.about.get(each.kind) or ["9999"])) for each in subjects
        )

    def _is_later(self, new: Figure, old: Figure) -> bool:
        """Whether they are one figure of the same rows, in two periods."""
        if not (len(self.facts[new]) == len(self.facts[old]) == 1):
            return False
        later, earlier = (dict(self.facts[each][0].about, **{"": []}) for each in (new, old))
        periods = [
            [[int(n) for n in about.pop(kind, ())] for kind in PERIOD_KINDS] for about in (later, earlier)
        ]
        return (
            later == earlier
            and FIGURE_KIND in later
            and any(periods[1])
            and periods[0] > periods[1]
            and bool(periods[0][0])
        )

    def _size(self, figure: Figure) -> float:
        """Of the two readings of 1.234, the one that was computed."""
        computed = self.facts[figure][0].value
        return min((each.value for each in figure.readings), key=lambda value: abs(value - computed))

    def _clause(self, at: int) -> tuple[int, int]:
        breaks = list(pattern(_BREAK).finditer(self.text))
        start = max((each.end() for each in breaks if each.end() <= at), default=0)
        return start, min((each.start() for each in breaks if each.start() > at), default=len(self.text))

    def _figures_between(self, start: int, end: int) -> list[Figure]:
        return [each for each in self.facts if start <= each.start and each.end <= end]

    def _follows(self, figure: Figure, word: str) -> bool:
        return bool(pattern(rf"{word}(?: {words.ABOUT})?{_LEAD_IN}").search(self.text, 0, figure.start))

    def _is_a_baseline(self, figure: Figure) -> bool:
        return not self.is_a_row and self._follows(figure, words.AGAINST)

    def _is_beside(self, mention: Mention, figure: Figure) -> bool:
        if mention.start >= figure.end:
            return bool(pattern(" (?:in |of )?").fullmatch(self.text, figure.end, mention.start))
        between = self.text[mention.end : figure.start]
        is_near = len(between.split()) <= _NEAR_WORDS
        return is_near and not (
            pattern(rf"{_BREAK}|{words.MEANS}").search(between)
            or self._figures_between(mention.end, figure.start)
        )


def _picks(value: str, label: str) -> bool:
    """A filter's value, which may be a pattern for LIKE."""
    like = ".*".join(map(re.escape, value.strip().split("%")))
    return bool(re.fullmatch(like, label, re.IGNORECASE))


def _shown(kind: str, label: str) -> str:
    if kind == MONTH_KIND and 0 < int(label) <= len(MONTH_NAMES):
        return MONTH_NAMES[int(label) - 1]
    return f"Q{label}" if kind == QUARTER_KIND else label
