"""Arithmetic on rows: does this one add up those?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import log10

from core.sheets.reading.layout._suspects import Suspect

_MAX_UNMARKED_RUN = 60
_MAX_SIGNED_TERMS = 6
ROUNDING_SHARE = 0.002
NEAR = 0.1

Values = tuple[float | None, ...]


@dataclass(frozen=True)
class Entry:
    """One row, a run of plain rows, or a subtotal standing for its rows."""

    row: int
    values: Values
    count: int
    opens: bool  # first in the table, or after a gap, a section title or a total
    closes: bool
    suspect: Suspect | None = None
    terms: tuple[tuple[int, int], ...] = ()  # of a subtotal: each entry's row and sign


@dataclass(frozen=True)
class Sum:
    """The last `length` entries, compared with a row that may be their total."""

    length: int
    count: int
    values: tuple[float, ...]
    whole_group: bool
    exact: tuple[int, ...]  # columns, among those where the row has a figure other than zero
    rounded: tuple[int, ...]
    wrong: tuple[int, ...]
    distance: float  # the smallest relative difference
    digits: int  # significant digits that agree: the more, the less likely by chance
    first_row: int = 0
    signs: tuple[int, ...] = ()
    terms: tuple[tuple[int, int], ...] = ()

    @property
    def agrees(self) -> bool:
        """Prices and rates don't add up, so half the columns will do."""
        return len(self.exact) + len(self.rounded) >= max(1, len(self.wrong))

    @property
    def mostly_right(self) -> bool:
        return len(self.exact) + len(self.rounded) > len(self.wrong)


def add(entries: Sequence[Entry], signs: Sequence[int] = ()) -> tuple[float, ...]:
    columns = zip(*(entry.values for entry in entries), strict=True)
    signs = signs or [1] * len(entries)
    return tuple(sum(sign * (v or 0) for sign, v in zip(signs, column, strict=True)) for column in columns)


def compare(
    total: Entry, values: tuple[float, ...], parts: tuple[int, int, bool], units: Sequence[float]
) -> Sum:
    """`parts` is the length, count and wholeness of what was added; `units` each column's last digit."""
    exact, rounded, wrong, distance, figures = [], [], [], float("inf"), set()
    for column, (printed, computed) in enumerate(zip(total.values, values, strict=True)):
        if not printed:
            continue
        difference = abs(printed - computed)
        distance = min(distance, difference / abs(printed))
        # Each part may have been rounded, and the total itself to whole units or to ten digits.
        slack = max(units[column] * (parts[1] + 1) / 2, 0.5 * (printed % 1 == 0), abs(printed) * 1e-9)
        if difference <= max(abs(printed) * 1e-12, 1e-9):
            exact.append(column)
            figures.add(f"{abs(printed):.10g}".replace(".", "").strip("0"))
        elif difference <= min(slack, abs(printed) * ROUNDING_SHARE):
            rounded.append(column)
            # The last digit that agrees may be luck, with so much slack allowed.
            agreed = int(log10(abs(printed) / max(slack, difference)))
            figures.add(f"{abs(printed):.10g}".replace(".", "").lstrip("0")[:agreed].rstrip("0"))
        else:
            wrong.append(column)
    length, count, whole = parts
    digits = sum(map(len, figures))
    return Sum(length, count, values, whole, tuple(exact), tuple(rounded), tuple(wrong), distance, digits)


def sums_before(total: Entry, stack: Sequence[Entry], units: Sequence[float], any_run: bool) -> Iterator[Sum]:
    """Sums of ever more of the latest entries: whole groups, and with `any_run` short runs within one."""
    values, count = (0.0,) * len(total.values), 0
    for length, entry in enumerate(reversed(stack), start=1):
        values = tuple(value + (more or 0) for value, more in zip(values, entry.values, strict=True))
        count += entry.count
        whole = entry.opens or length == len(stack)
        if whole or (any_run and length <= _MAX_UNMARKED_RUN):
            yield replace(compare(total, values, (length, count, whole), units), first_row=entry.row)


def differences_before(total: Entry, stack: Sequence[Entry], units: Sequence[float]) -> Iterator[Sum]:
    """The same for a line like profit, where some of the entries are taken away."""
    for length in range(2, min(len(stack), _MAX_UNMARKED_RUN) + 1):
        entries = stack[-length:]
        patterns = [(1,) * (length - 1), (-1,) * (length - 1)]
        if length <= _MAX_SIGNED_TERMS:
            patterns = list(product((1, -1), repeat=length - 1))
        count = sum(entry.count for entry in entries)
        for signs in patterns:
            check = compare(total, add(entries, (1, *signs)), (length, count, True), units)
            yield replace(check, signs=(1, *signs))
