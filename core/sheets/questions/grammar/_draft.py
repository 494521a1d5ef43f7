"""What a question's terms have said so far, before it is known what shape of answer they ask for."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from core.sheets import Column
from core.sheets.meaning import Measure
from core.sheets.questions._comparisons import Condition
from core.sheets.questions._dimensions import Dimension
from core.sheets.questions._question import Asked, Versus
from core.sheets.questions.grammar._terms import Term


@dataclass(frozen=True)
class Limit:
    """A figure set against a number: a test of each row, or of each group's total."""

    term: Term
    figure: Measure | None
    operator: str
    values: tuple[Decimal, ...]
    negated: bool = False
    counts: bool = False
    """It is a number of records."""
    on_groups: bool = False


@dataclass(frozen=True)
class Rank:
    term: Term
    sense: str
    descending: bool
    count: int | None
    of_each: bool = False

    @property
    def unsaid(self) -> int:
        """How many to show where no number is given. The biggest comes with its runners-up."""
        return 10 if self.term.text.casefold() in ("top", "bottom") else 5


@dataclass
class Draft:
    words: frozenset[str] = frozenset()
    """The senses of the words that only set the tone, such as list and how much."""
    tests: list[Condition] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)
    part: Condition | None = None
    figures: list[Asked] = field(default_factory=list)
    loose: set[Measure] = field(default_factory=set)
    """Those that were not named by their own headers."""
    functions: list[str] = field(default_factory=list)
    """Those that found no figure."""
    record: Term | None = None
    subjects: list[Dimension] = field(default_factory=list)
    """What is asked about: the customers of `top 5 customers`."""
    groups: list[Dimension] = field(default_factory=list)
    shown_apart: list[Dimension] = field(default_factory=list)
    per: Dimension | None = None
    rank: Rank | None = None
    keys: list[tuple[Asked | Column, bool | None]] = field(default_factory=list)
    """What to sort or rank by, and whether downwards."""
    direction: str = ""
    columns: list[Column] = field(default_factory=list)
    versus: Versus | None = None
    extra: Literal["", "share", "growth", "running"] = ""
    chart: str = ""

    def says(self, *senses: str) -> bool:
        return not self.words.isdisjoint(senses)
