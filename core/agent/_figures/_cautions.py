"""What was doubted of a query, and whether the answer still rests on it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from core.agent._figures import _words as words
from core.agent._figures._evidence import FIGURE_KIND, MONTH_KIND, PERIOD_KINDS, Evidence, Fact
from core.agent._figures._mentions import Names
from core.agent._figures._scan import Figure, find_figures, pattern

Drawn = Sequence[tuple[Figure, Fact]]


@dataclass(frozen=True)
class Doubt:
    """A caution of `core.sheets.cautions` as a child sends it, or an assumption."""

    text: str
    advice: str = ""
    values: Sequence[float] | None = None
    figures: Sequence[float] = ()
    cut_in_month: int = 0
    only_if_compared: bool = False
    settled_by: Sequence[Sequence[str]] = ()

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(**{each.name: data[each.name] for each in fields(cls) if each.name in data})

    def stands(self, answer: str, drawn: Drawn = (), others: Drawn = ()) -> bool:
        """`drawn` is what the answer quotes of the doubted result, and `others` what it does of any other."""
        touched = [(figure, fact) for figure, fact in drawn if self._concerns(fact.value)]
        if not touched and (drawn or (others and self.values is not None)):
            return False
        if self.settled_by and not any(fact.value for _, fact in touched):
            return not all(any(_names(answer, each) for each in choices) for choices in self.settled_by)
        if not self.cut_in_month:
            return True
        if self.only_if_compared and not _spans_periods([*touched, *others]):
            return False
        # To list a part of a period is fair if the answer says so. To give its change takes more.
        if any(figure.percent or fact.trend for figure, fact in touched):
            fair = Evidence(self.figures[:1])
            return not (
                pattern(words.LIKE_FOR_LIKE).search(answer) or any(map(fair.support, find_figures(answer)))
            )
        months = [each for each in Names((), answer).mentions(answer) if each.kind == MONTH_KIND]
        is_of_months = any(MONTH_KIND in fact.about for _, fact in touched)
        names_its_end = not is_of_months and any(int(each.label) == self.cut_in_month for each in months)
        return not (names_its_end or pattern(rf"{words.INCOMPLETE}|\d ?{words.PERIOD_NOUN}").search(answer))

    def _concerns(self, value: float) -> bool:
        """In any scale, as a result in millions is quoted in full."""
        if self.values is None or value in self.values:
            return True
        powers = (math.log10(abs(value / each)) for each in self.values if each and value)
        return any(power > 2 and math.isclose(power, round(power), abs_tol=1e-12) for power in powers)


def _names(answer: str, value: str) -> bool:
    return bool(re.search(rf"(?<!{words.LETTER}){re.escape(value)}(?!{words.LETTER})", answer))


def _spans_periods(drawn: Drawn) -> bool:
    """Whether it has one figure for two periods of a kind."""
    periods: dict[str, set[str]] = {}
    for _, fact in drawn:
        if kinds := [kind for kind in PERIOD_KINDS if fact.about.get(kind)]:
            key = repr((kinds, fact.about.get(FIGURE_KIND)))
            periods.setdefault(key, set()).add(repr([fact.about[kind] for kind in kinds]))
    return any(len(each) > 1 for each in periods.values())
