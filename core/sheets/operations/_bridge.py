"""The gap between two tables' totals, split into the rows that make it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from core.sheets import Column, Tables
from core.sheets.operations._matching import Differences
from core.sheets.operations._names import words_of
from core.sheets.operations._pairing import Pair
from core.sheets.operations._roles import summable_columns
from core.sheets.operations._sides import Side
from core.sheets.operations._totals import Amount, Sums, agree, combined, currencies_in, negated

_MONEY_WORDS = frozenset({"amount", "amt", "value", "total"})


@dataclass(frozen=True)
class Bridge:
    amount: Amount
    left: Sums
    only_left: Sums
    """Negative, as these rows are gone from the right."""
    only_right: Sums
    changed: Sums
    right: Sums

    @property
    def steps(self) -> Sequence[Sums]:
        return self.left, self.only_left, self.only_right, self.changed, self.right

    @property
    def currencies(self) -> list[str]:
        return sorted({*self.left, *self.right}) or [""]

    @property
    def gap(self) -> Sums:
        return combined(self.right, negated(self.left))

    @property
    def ties(self) -> bool:
        """The totals come from the files and the steps from the rows listed, so this is a real check."""
        return agree(combined(*self.steps[:-1]), self.right)

    def signed(self, sums: Mapping[str, Any], currency: str) -> str:
        value = sums.get(currency, 0)
        return ("+" if value > 0 else "") + self.amount.shown({currency: value})


def build_bridge(
    tables: Tables, sides: Sequence[Side], key: Sequence[Pair], pairs: Sequence[Pair], found: Differences
) -> tuple[Bridge | None, str]:
    """The bridge for the main figure that both tables have, or the reason why there is none."""
    left, right = (side.table for side in sides)
    figures = {
        pair.left: pair for pair in pairs if pair.numeric and (pair not in key or _is_money(pair.left))
    }
    column = next((column for column in summable_columns(tables, left) if column in figures), None)
    if column is None:
        return None, ""
    pair = figures[column]
    if not (Amount.of(tables, left, pair.left) and Amount.of(tables, right, pair.right)):
        return None, ""  # the reader's warning says why
    mixes = [currencies_in(tables, left, pair.left), currencies_in(tables, right, pair.right)]
    labelled = all(currency for currency, _ in mixes)
    symbols = {pair.left.currency, pair.right.currency} - {""}
    if not labelled and (len(symbols) > 1 or any(len(currencies) > 1 for _, currencies in mixes)):
        return None, f"{pair.name} is not in one currency in both, so the totals aren't compared."
    before = Amount(pair.left, mixes[0][0] if labelled else None)
    after = Amount(pair.right, mixes[1][0] if labelled else None)
    changed_from = before.in_rows(left.columns, (change.left.values for change in found.changed))
    changed_to = after.in_rows(right.columns, (change.right.values for change in found.changed))
    bridge = Bridge(
        before,
        before.in_source(tables, left),
        negated(before.in_rows(left.columns, (record.values for record in found.only_left))),
        after.in_rows(right.columns, (record.values for record in found.only_right)),
        combined(changed_to, negated(changed_from)),
        after.in_source(tables, right),
    )
    return bridge, ""


def _is_money(column: Column) -> bool:
    """Statements are matched on their amounts, whose totals still count. An account number's don't."""
    return column.type == "decimal" or bool(
        column.currency or _MONEY_WORDS.intersection(words_of(column.name))
    )
