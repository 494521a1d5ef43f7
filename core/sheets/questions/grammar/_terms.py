"""The pieces of a question, and the ways in which it can fail to be one."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum
from typing import Literal

from core.errors import UserError
from core.sheets import Column
from core.sheets.meaning import Measure
from core.sheets.questions._comparisons import Condition
from core.sheets.questions._question import Asked

PREPOSITIONS = frozenset({"in", "for", "of", "with", "is", "from", "to"})
UNITS = ("weekday", "day", "week", "month", "quarter", "year")
COMPARISONS = (">", "<", ">=", "<=", "=", "!=")


class Fit(IntEnum):
    NONE = 0
    PART = 1
    INFLECTED = 2
    EXACT = 3


@dataclass(frozen=True)
class Held:
    """What a column holds that some words name."""

    column: Column
    values: tuple[str, ...]
    forms: tuple[str, ...] = ()
    """Where the words are only a part of each value: how the values write them."""


@dataclass(eq=False)
class Term:
    start: int
    end: int
    text: str
    senses: frozenset[str] = frozenset()
    kind: Literal[
        "word", "figure", "column", "record", "value", "number", "when", "test", "counted", "unknown"
    ] = "word"
    figures: list[Measure] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    named: Fit = Fit.NONE
    """How well it names its figures or columns."""
    held: list[Held] = field(default_factory=list)
    holds: Fit = Fit.NONE
    number: Decimal | None = None
    when: str = ""
    test: Condition | None = None
    counted: list[Asked] = field(default_factory=list)
    after: frozenset[str] = frozenset()
    """The senses of the small words that stood before it."""
    quoted: bool = False

    def says(self, *senses: str) -> bool:
        return self.kind == "word" and not self.senses.isdisjoint(senses)

    def sense(self, among: Collection[str]) -> str:
        return next((sense for sense in among if sense in self.senses), "")

    @property
    def whole(self) -> int | None:
        """Its number, if that is one to count with."""
        plain = self.kind == "number" and self.number is not None and "%" not in self.text
        return int(self.number) if plain and self.number is not None and self.number % 1 == 0 else None

    @property
    def figure(self) -> Measure:
        if self.figures[1:]:
            raise AmbiguousError(self, [figure.name for figure in self.figures])
        return self.figures[0]

    @property
    def column(self) -> Column:
        if self.columns[1:]:
            raise AmbiguousError(self, [column.name for column in self.columns])
        return self.columns[0]


NOTHING = Term(0, 0, "", kind="unknown")


class Terms(list[Term]):
    def at(self, index: int) -> Term:
        return self[index] if 0 <= index < len(self) else NOTHING

    def saying(self, *senses: str) -> list[Term]:
        return [term for term in self if term.says(*senses)]

    def of_kind(self, *kinds: str) -> list[Term]:
        return [term for term in self if term.kind in kinds]

    def take(self, *senses: str) -> frozenset[str]:
        """Removes the words with any of these senses, and gives the senses that were found."""
        found = self.saying(*senses)
        self[:] = [term for term in self if term not in found]
        return frozenset(sense for term in found for sense in term.senses if sense in senses)

    def fold(self, start: int, end: int, **values: object) -> Term:
        """Puts one term in place of several."""
        first, text = self[start], " ".join(term.text for term in self[start:end])
        term = Term(first.start, self[end - 1].end, text, after=first.after)
        vars(term).update(values)
        self[start:end] = [term]
        return term


class NotUnderstoodError(UserError):
    """A word that matters found no use."""

    def __init__(self, term: Term, reason: str = "") -> None:
        super().__init__(reason)
        self.term = term


class AmbiguousError(UserError):
    """A word has several readings."""

    def __init__(self, term: Term, names: Sequence[str], spellings: Sequence[str] = ()) -> None:
        super().__init__("")
        self.term, self.names, self.spellings = term, names, spellings
