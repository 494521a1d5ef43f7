"""Arithmetic on rows: which ones could this row be made of, and how unlikely is that by chance?

Evidence is counted in digits: four that agree are one chance in ten thousand. Each freedom taken in
choosing the terms gives some of them back.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import combinations, pairwise, product
from math import comb, inf, log10
from statistics import median_low

from core.sheets.reading.layout.totals._suspects import Suspect

ROUNDING_SHARE = 0.002
NEAR = 0.1
STATEMENT_ROWS = 400  # in longer tables, only plain sums are looked for
_CLOSE_SHARE = 0.03
_DIVIDED_DIGITS = 4
_MOST_DIGITS = 10  # past this, a choice between two sums is left to other signs
_SHORT_RUN = 4
_ANY_SIGNS = 12  # terms; in longer runs, those taken away must stand together
_MAX_TRIES = 4  # among zeros, a great many runs have one sum

Values = tuple[float | None, ...]


@dataclass(frozen=True, slots=True)
class Entry:
    """One row, or in a long table a run of plain rows."""

    row: int
    last: int
    values: Values
    count: int
    opens: bool  # first in the table, or after a gap or a section title
    closes: bool
    suspect: Suspect
    summed: bool = False  # it stands for other rows
    optional: bool = False  # a sum may pass over it


Terms = tuple[tuple[Entry, int], ...]  # each with its sign


@dataclass(frozen=True)
class Sum:
    """Some entries, compared with a row that may be made of them."""

    terms: Terms
    values: tuple[float, ...]
    exact: tuple[int, ...]  # columns, among those where the row has a figure other than zero
    rounded: tuple[int, ...]
    wrong: tuple[int, ...]
    distance: float  # the usual relative difference
    digits: int
    fit: float  # what the choice of terms adds to the digits, or takes from them

    @property
    def agreeing(self) -> tuple[int, ...]:
        return self.exact + self.rounded

    @cached_property
    def twin(self) -> bool:
        """Whether each figure that agrees is just one data row's, with nothing added to it."""
        # Among equal rows, one is added and the next taken away, which leaves a copy of a third.
        taken = {entry.values for entry, sign in self.terms if sign < 0}
        cancelled = taken & {entry.values for entry, sign in self.terms if sign > 0}
        weights = [
            (e.values, e.count + e.summed) for e, _ in self.terms if e.summed or e.values not in cancelled
        ]
        return not any(sum(weight for values, weight in weights if values[c]) > 1 for c in self.agreeing)

    @property
    def evidence(self) -> float:
        if not self.agreeing:
            return -inf
        # A row often equals the one above it, and prices and rates beside true sums don't add up.
        digits = min(self.digits, 2 if self.twin else _MOST_DIGITS)
        return digits + self.fit - min(len(self.wrong), 2) - 0.1 * bool(self.rounded)


Tree = dict[int, Sum]  # what each total is made of, by row


def between(entries: Sequence[Entry], first: int, last: int) -> Sequence[Entry]:
    start = bisect_left(entries, first, key=lambda entry: entry.row)
    return entries[start : bisect_right(entries, last, start, key=lambda entry: entry.row)]


def descendants(tree: Tree, row: int) -> Iterator[int]:
    """The row, its terms, their terms and so on, each once."""
    rows, seen = [row], {row}
    while rows:
        yield (row := rows.pop())
        more = [term.row for term, _ in tree[row].terms if term.row not in seen] if row in tree else []
        seen.update(more)
        rows += more


def add(terms: Terms, width: int) -> tuple[float, ...]:
    blank = (None,) * width
    added, taken = (
        zip(blank, *(entry.values for entry, sign in terms if sign == side), strict=True) for side in (1, -1)
    )
    return tuple(sum(filter(None, a)) - sum(filter(None, b)) for a, b in zip(added, taken, strict=True))


def compare(printed: Values, terms: Terms, units: Sequence[float], fit: float = 0) -> Sum:
    """`units` has each column's last digit."""
    values, count = add(terms, len(printed)), sum(entry.count for entry, _ in terms)
    exact, rounded, close, wrong = (list[int]() for _ in range(4))
    distances, figures = [], set()
    for column, (figure, computed) in enumerate(zip(printed, values, strict=True)):
        if not figure:
            if figure == 0 and abs(computed) > units[column] * (count + 1) / 2:
                wrong.append(column)
            elif figure == 0 and not any(printed):
                exact.append(column)
            continue
        difference = abs(figure - computed)
        distances.append(difference / abs(figure))
        # Each part may have been rounded, and the total itself to whole units or to ten digits.
        slack = max(units[column] * (count + 1) / 2, 0.5 * (figure % 1 == 0), abs(figure) * 1e-9)
        shown = f"{abs(figure):.10g}".replace(".", "").lstrip("0")
        if difference <= max(abs(figure) * 1e-12, 1e-9):
            exact.append(column)
            # What a division leaves has many digits, and says little with them.
            figures.add(shown.rstrip("0")[: _DIVIDED_DIGITS if units[column] < 1e-6 else None])
        elif difference <= min(slack, abs(figure) * ROUNDING_SHARE):
            rounded.append(column)
            # The last digit that agrees may be luck, with so much slack allowed.
            figures.add(shown[: int(log10(abs(figure) / slack))].rstrip("0"))
        else:
            (close if difference <= min(slack, abs(figure) * _CLOSE_SHARE) else wrong).append(column)
    # Small figures lose much in rounding, but it takes another column to show that they belong together.
    (rounded if exact or rounded else wrong).extend(close)
    exact = [] if wrong and not any(printed) else exact
    distance = median_low(distances) if distances else inf
    digits = sum(map(len, figures))
    return Sum(terms, values, tuple(exact), tuple(rounded), tuple(wrong), distance, digits, fit)


def probes(entry: Entry, count: int = 1) -> list[tuple[int, float, float]]:
    """The row's largest figures, with their columns and leeway. What passes one is compared in full."""
    figures = [(abs(v), -column, v) for column, v in enumerate(entry.values) if v]
    return [(-column, figure, size * ROUNDING_SHARE) for size, column, figure in nlargest(count, figures)]


def starts_group(stack: Sequence[Entry], length: int) -> bool:
    """Whether the last `length` entries are all of a group."""
    first = stack[-length]
    if length == len(stack) or first.opens or first.summed:
        return True
    return stack[-length - 1].summed or stack[-length - 1].suspect.is_total


def _fit(terms: Terms, whole: bool) -> float:
    """A group's own rows are a likelier choice than any others, and subtotals likelier still."""
    subtotals = len(terms) > 1 and all(entry.summed for entry, _ in terms)
    return (1 if whole else -0.5) + 2 * subtotals


def sums(
    entry: Entry, stack: Sequence[Entry], units: Sequence[float], reach: int, marked: bool
) -> Iterator[Sum]:
    """Runs of the latest entries. A `marked` row may also give its sum with the other sign."""
    found: dict[tuple[int, int], float] = {}
    for column, figure, leeway in probes(entry, 3 if marked else 1):
        running = 0.0
        for length in range(1, min(len(stack), reach) + 1):
            running += stack[-length].values[column] or 0
            if (off := abs(abs(running) - abs(figure))) <= leeway and (marked or running * figure > 0):
                found.setdefault((length, 1 if running * figure > 0 else -1), off / leeway)
                if length > 1 and off < leeway * 1e-6 and starts_group(stack, length):
                    break
            elif not marked and length > _SHORT_RUN and abs(running) > 2 * abs(figure):
                break
    ranked = sorted(found, key=lambda run: (round(found[run], 6), not starts_group(stack, run[0]), run[0]))
    for length, sign in ranked[:_MAX_TRIES]:
        terms = tuple((term, sign) for term in stack[-length:])
        yield compare(entry.values, terms, units, _fit(terms, starts_group(stack, length)) - (sign < 0))


def differences(
    entry: Entry, stack: Sequence[Entry], units: Sequence[float], reach: int, marked: bool
) -> Iterator[Sum]:
    """The same for a line like profit, where some of the entries are taken away."""
    for column, figure, leeway in probes(entry):
        for length in range(2, min(len(stack), reach) + 1):
            if not ((whole := starts_group(stack, length)) or (marked and length <= _SHORT_RUN)):
                continue
            run = stack[-length:]
            live = [index for index, term in enumerate(run) if any(term.values)]
            figures = [run[index].values[column] or 0 for index in live]
            found = sorted(
                _signings(figures, figure, leeway, marked), key=lambda hit: (hit[0], _turns(hit[1]))
            )
            for _, signs in found[:_MAX_TRIES]:
                signed = {sign * value for sign, value in zip(signs, figures, strict=True) if value}
                if any(-value in signed for value in signed) and not marked:
                    continue  # a row less its twin
                # A line of zeros goes with the line above it.
                given, sign = dict(zip(live, signs, strict=True)), signs[0]
                terms = tuple((term, sign := given.get(index, sign)) for index, term in enumerate(run))
                turns, chained = _turns(signs), 2 * (run[0].summed and signs[0] > 0) - (not marked)
                cost = log10(comb(len(signs) - 1, turns)) * (signs[1] > 0 or turns > 1) + 0.5 * (turns - 1)
                yield compare(
                    entry.values, terms, units, _fit(terms, whole) + chained - cost - (signs[0] < 0)
                )


def _turns(signs: Sequence[int]) -> int:
    return sum(a != b for a, b in pairwise(signs))


def _signings(
    figures: Sequence[float], target: float, leeway: float, marked: bool
) -> Iterator[tuple[float, tuple[int, ...]]]:
    """The mixed signs that make `figures` add up to about `target`, each after how far off it is."""
    size, wanted = len(figures), (sum(figures) - target) / 2  # the sum of those taken away
    masks: list[int] | range
    if size <= (_ANY_SIGNS if marked else _SHORT_RUN):
        taken, masks = [0.0], range(2**size)
        for figure in figures:
            taken += [part + figure for part in taken]
    else:
        taken, masks = [], []
        for first in range(size if marked else 2):
            running = 0.0
            for last in range(first, size):
                taken.append(running := running + figures[last])
                masks.append(2 ** (last + 1) - 2**first)
    for part, mask in zip(taken, masks, strict=True):
        if abs(part - wanted) <= leeway / 2 and 0 < mask < 2**size - 1:
            yield round(abs(part - wanted) / leeway, 6), tuple(1 - 2 * (mask >> at & 1) for at in range(size))


def picks(entry: Entry, pool: Sequence[Entry], units: Sequence[float], most: int = 3) -> Iterator[Sum]:
    """A subtotal from anywhere, alone or with a few more of `pool`: depreciation may be added back."""
    for column, figure, leeway in probes(entry):
        live = [(term, value) for term in sorted(pool, key=lambda e: e.row) if (value := term.values[column])]
        for size in range(1, most + 1):
            for chosen in combinations(live, size):
                if not any(term.summed for term, _ in chosen):
                    continue
                reached = [0.0]
                for _, value in chosen:
                    reached = [part + sign * value for part in reached for sign in (1, -1)]
                for part, signs in zip(reached, product((1, -1), repeat=size), strict=True):
                    if abs(part - figure) <= leeway and 1 in signs:
                        terms = tuple((term, sign) for (term, _), sign in zip(chosen, signs, strict=True))
                        choices = comb(len(live), size) * (2**size - 1)
                        yield compare(entry.values, terms, units, _fit(terms, False) - log10(choices) / 1.5)
