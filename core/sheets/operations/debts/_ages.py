"""What is open in each band of age, for each party."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from core.sheets import Column
from core.sheets.language import words as say
from core.sheets.meaning import BLANK, Debts, Meaning, Measure
from core.sheets.questions import Asked, Condition, Dimension, Group, Question, answer

USUAL_EDGES = (30, 60, 90)


@dataclass(frozen=True)
class Band:
    name: str
    measure: Measure
    late: bool
    test: str = ""
    """SQL for its rows, where the file is a list of them."""


@dataclass(frozen=True)
class Account:
    name: str
    amounts: Sequence[Any]
    """One for each band."""
    late: Any
    oldest: int | None
    """The age in days of the oldest that is owed."""

    @property
    def total(self) -> Any:
        return sum(self.amounts)


@dataclass(frozen=True)
class Ledger:
    """One currency of the receivables, or of the payables."""

    name: str
    currency: str
    side: str
    whole: Account
    accounts: list[Account] = field(default_factory=list)


def bands_by_days(debts: Debts, days: str, edges: Sequence[int], from_due: bool) -> list[Band]:
    """Counted from the invoice's date, the first band is no more than young."""
    spans = [("Not yet due", f"{days} <= 0", False)] if from_due else []
    for low, high in pairwise((0, *edges)):
        young = not (from_due or low)
        test = f"{days} <= {high}" if young else f"{days} > {low} AND {days} <= {high}"
        spans.append((f"{low + (not young)}–{high} days", test, not young))
    spans += [
        (f"Over {edges[-1]} days", f"{days} > {edges[-1]}", True),
        ("No date", f"{days} IS NULL", False),
    ]
    return [Band(name, debts.owed.only(test, name=name), late, test) for name, test, late in spans]


def bands_of_report(meaning: Meaning) -> list[Band]:
    """A report that was aged already has a column for each."""
    figures = filter(None, map(meaning.figure_of, meaning.bands))
    return [Band(figure.name, figure, not say.NOT_DUE.found_in(figure.name)) for figure in figures]


def ledgers_of(
    meaning: Meaning, bands: Sequence[Band], by: Column | None, where: str, age: str = ""
) -> list[Ledger]:
    """The largest first, and in each the accounts with most that is late."""
    figures = [Asked(band.measure) for band in bands]
    figures += [Asked(replace(bands[0].measure, name="Age", sql=age), "max")] if age else []
    groups = (Dimension(by),) if by else ()
    found = answer(meaning, Question(tuple(figures), groups, Condition(where, "") if where else None))

    def account(name: str, group: Group) -> Account:
        amounts = [value or 0 for value in group.values[: len(bands)]]
        late = sum(amount for amount, band in zip(amounts, bands, strict=True) if band.late)
        oldest = group.values[-1] if age else None
        return Account(name, amounts, late, None if oldest is None else int(oldest))

    ledgers = {}
    for part, group in sorted(found.overall.items(), key=lambda item: -item[1].rows):
        kinds = {apart.kind: str(value) for apart, value in group.parts if value}
        currency = kinds.get("currency", bands[0].measure.currency)
        ledgers[part] = Ledger(part, currency, kinds.get("side", ""), account("Total", group))
    for group in found.rows if by else ():
        assert by
        label = group.labels[[dimension.column for dimension in found.question.groups].index(by)]
        own = account(BLANK if label is None else str(label), group)
        ledgers[group.part].accounts.extend([own] * any(own.amounts))
    for ledger in ledgers.values():
        ledger.accounts.sort(key=lambda own: (-own.late, -own.total, own.name))
    return [ledger for ledger in ledgers.values() if any(ledger.whole.amounts) or ledger.accounts]
