"""The gap between two tables' totals, split into the rows that make it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.sheets.language import currency_code, format_amount
from core.sheets.meaning import Measure, among
from core.sheets.operations._totals import by_part, is_plain_sum, totals
from core.sheets.operations.matching._differences import Differences
from core.sheets.operations.matching._pairing import Pair
from core.sheets.operations.matching._sides import Side

Part = tuple[str, str]
"""A currency, and whatever else is kept apart."""
Sums = dict[Part, Any]


@dataclass(frozen=True)
class Bridge:
    measure: Measure
    steps: Sequence[Sums | None]
    """A's total, what is only in A, only in B and changed, and B's total.

    The three between are None for a figure that isn't the sum of its rows, such as a balance.
    """
    notes: Sequence[str]

    @property
    def parts(self) -> list[Part]:
        return sorted({*(self.steps[0] or ()), *(self.steps[-1] or ())}) or [("", "")]

    def name(self, part: Part) -> str:
        """Nothing where there is only one."""
        return " ".join(filter(None, part)) if self.parts[1:] else ""

    @property
    def gap(self) -> Sums:
        return _less(self.steps[-1] or {}, self.steps[0] or {})

    def signed(self, sums: Sums, part: Part) -> str:
        value = sums.get(part, 0)
        return f"{'+' if value > 0 else ''}{format_amount(value, currency=part[0])} {part[1]}".strip()


def difference(first: Any, second: Any) -> Any:
    return float(first) - float(second) if float in (type(first), type(second)) else first - second


def _less(first: Sums, second: Sums) -> Sums:
    gaps = {part: difference(first.get(part, 0), second.get(part, 0)) for part in {*first, *second}}
    # Binary fractions add up a little differently in another order.
    return {part: round(gap, 7) if isinstance(gap, float) else gap for part, gap in gaps.items()}


def build_bridge(
    sides: Sequence[Side], pairs: Sequence[Pair], found: Differences
) -> tuple[Bridge | None, str]:
    """The bridge for the main figure that both tables have, or the reason why there is none."""
    left, right = sides
    partners = {pair.left: pair.right for pair in pairs if pair.numeric}
    figures = (f for f in (*left.meaning.usual, *left.meaning.figures) if f.adds_up and f.column in partners)
    before = next(figures, None)
    after = before and before.column and right.meaning.figure_of(partners[before.column])
    if not (before and after) or any(
        m.column and m.column.mixed_units and not m.apart for m in (before, after)
    ):
        return None, ""  # the reader's warning says why
    after = after if after.adds_up else replace(after, kind=before.kind)
    first, last = (by_part(totals(side.meaning, figures=[m])) for side, m in ((left, before), (right, after)))
    currencies = [{currency for currency, _ in sums} for sums in (first, last)]
    # One table may name the currency that the other leaves unsaid, or write € for EUR.
    one = len({currency_code(currency) for currency in currencies[0] | currencies[1]} - {""}) <= 1
    one = one and all(len(found) <= 1 for found in currencies)
    labelled = any(
        apart.kind == "currency" for apart in (*before.apart, *after.apart)
    ) and "" not in set.union(*currencies)
    if not (one or labelled) or len({any(rest for _, rest in sums) for sums in (first, last) if sums}) > 1:
        return None, f"{before.name} is not in one currency or unit in both, so the totals aren't compared."

    def named(sums: Sums) -> Sums:
        common = max(currencies[0] | currencies[1], default="")
        return {(common if one else currency, rest): value for (currency, rest), value in sums.items()}

    def total(side: Side, measure: Measure, rows: Sequence[int]) -> Sums:
        return named(by_part(totals(side.meaning, among(rows), [measure]))) if rows else {}

    first, last = named(first), named(last)
    if not (is_plain_sum(before) and is_plain_sum(after)):
        own = totals(left.meaning, figures=[before])
        return Bridge(before, [first, None, None, None, last], own.notes if own else ()), ""
    gone, new = total(left, before, found.only_left), total(right, after, found.only_right)
    changed = _less(_less(last, new), _less(first, gone))
    return Bridge(before, [first, _less({}, gone), new, changed, last], ()), ""
