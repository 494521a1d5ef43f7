"""What a reconciliation is made of."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(slots=True, eq=False)
class Entry:
    row: int
    day: int
    """As an ordinal, or 0 where the row has no date."""
    amount: int
    """In the smallest unit, so that sums are exact. Money in is positive."""
    text: str
    currency: str = ""
    payee: int = 0
    """Its words, by their place in `Clues`. 0 where it names nobody."""
    numbers: tuple[str, ...] = ()
    """The references that it carries."""


@dataclass(frozen=True, slots=True)
class Match:
    left: Sequence[Entry]
    right: Sequence[Entry]
    reference: str = ""
    alike: bool = False
    """Their names agree."""
    rival: tuple[int, Entry] | None = None
    """Another entry that fits as well as the one that was taken, and its side."""

    @property
    def is_bare(self) -> bool:
        return not (self.reference or self.alike)


@dataclass(frozen=True, slots=True)
class Suggestion:
    left: Entry
    right: Entry
    kind: str
    """late, sign, digits, point, fee or names."""
