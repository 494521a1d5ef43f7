"""One sentence of an answer, with its figures and the labels that it names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.agent._figures import _words as words
from core.agent._figures._evidence import Fact
from core.agent._figures._mentions import Mention, Names
from core.agent._figures._scan import Figure, pattern

BREAK = rf"(?<!\d),|,(?!\d)|[;，；、—|]| [-–] |{words.CONJUNCTION}"
LEAD_IN = rf"(?: ?(?:{words.CURRENCY}|[A-Z]{{1,2}}\$))? ?[-+]?\Z"


@dataclass(frozen=True)
class Sentence:
    text: str
    names: Names
    mentions: Sequence[Mention]
    facts: Mapping[Figure, Sequence[Fact]]
    """Its figures in order, each with all that it could be."""
    is_a_row: bool = False
    """Of a table: one cell, with its heading and the row's labels."""

    def has(self, word: str) -> bool:
        return bool(pattern(word).search(self.text))

    def clause(self, at: int) -> tuple[int, int]:
        breaks = list(pattern(BREAK).finditer(self.text))
        start = max((each.end() for each in breaks if each.end() <= at), default=0)
        return start, min((each.start() for each in breaks if each.start() > at), default=len(self.text))

    def figures_between(self, start: int, end: int) -> list[Figure]:
        return [each for each in self.facts if start <= each.start and each.end <= end]

    def follows(self, figure: Figure, word: str) -> bool:
        return bool(pattern(rf"{word}(?: {words.ABOUT})?{LEAD_IN}").search(self.text, 0, figure.start))

    def is_a_baseline(self, figure: Figure) -> bool:
        """It is what another is set against, as in "up from 5"."""
        return not self.is_a_row and self.follows(figure, words.AGAINST)
