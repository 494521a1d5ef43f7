"""A ledger with a column for each side: Debit and Credit, or Paid out and Paid in."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from core.sheets.language import words as say
from core.sheets.meaning._measure import MONEY, Measure
from core.sheets.meaning._model import Meaning
from core.sheets.meaning.evidence._profile import Evidence, Profile

_DWARFED = 5
_SELDOM = 0.1


def read(seen: Evidence, plain: Meaning) -> Meaning | None:
    if plain.long or not (
        pairs := [pair for pair in _pairs(seen, plain) if not _is_minor(seen, plain, pair)]
    ):
        return None
    terms = set(plain.running.terms) if plain.running else set()

    def weight(pair: tuple[Profile, Profile]) -> tuple[bool, ...]:
        name, sides = pair[0].name, [plain.figure_of(side.column) for side in pair]
        money = not any(side and side.kind == "quantity" for side in sides)
        one_currency = not any(side and side.apart for side in sides)
        proved = {side.column for side in pair} == terms
        alike = say.without_side(name) == say.without_side(pair[1].name)
        return (
            proved,
            money,
            one_currency,
            alike,
            not say.OPENING.found_in(name),
            not say.TO_DATE.found_in(name),
        )

    first, second = max(pairs, key=weight)
    # Dr or Cr beside the two sides is the balance's side, and no category.
    marks = [p.column for p in seen.of_type("text") if all(say.mark_side(label, True) for label in p.labels)]
    plain = replace(plain, labels=tuple(label for label in plain.labels if label not in marks))
    lost, gained = (_side(seen, plain, side) for side in (first, second))
    # A bank writes debits as negative, and its two sides don't balance.
    banked = (first.sum or 0) < 0 < (second.sum or 0) and abs(first.sum + second.sum) > 1 and plain.date
    if say.side_of(first.name) == "debit" and not (banked or _lowers_the_balance(plain, first)):
        lead = replace(lost, kind="debit"), replace(gained, kind="credit")
        return replace(plain, reading="journal", lead=lead)
    if not say.side_of(first.name) and not _lowers_the_balance(plain, first):
        return replace(plain, lead=(lost, gained))
    lead = replace(lost, kind="cost"), replace(gained, kind="amount")
    return replace(plain, reading="ledger", lead=(*lead, gained.less(lost, "Net", "net")))


def _pairs(seen: Evidence, plain: Meaning) -> Iterator[tuple[Profile, Profile]]:
    """The side that goes out, or is debited, comes first."""
    sides = [
        p
        for p in seen.profiles
        if not seen.ignores(p.column) and (not p.filled or ((f := plain.figure_of(p.column)) and f.adds_up))
    ]
    for out in (p for p in sides if say.side_of(p.name) in ("out", "debit")):
        for into in (p for p in sides if say.side_of(p.name) in ("in", "credit")):
            bookkeeping = say.side_of(out.name) == "debit"
            alike = say.without_side(out.name) == say.without_side(into.name)
            neighbours = abs(sides.index(out) - sides.index(into)) == 1
            if (out.filled or into.filled) and (
                (alike and bookkeeping) or ((alike or neighbours) and _exclude_each_other(out, into))
            ):
                yield out, into
    if (running := plain.running) and len(running.terms) == 2:
        first, second = (seen[term] for term in running.terms)
        if _lowers_the_balance(plain, first) != _lowers_the_balance(plain, second):
            out, into = (first, second) if _lowers_the_balance(plain, first) else (second, first)
            if say.side_of(out.name) not in ("in", "credit") and not say.FEE.found_in(out.name):
                yield out, into
    for first, second in itertools.pairwise(sides) if plain.date else ():
        main = plain.lead[0].column in (first.column, second.column)
        unnamed = not any(say.amount_kind(side.name) or say.side_of(side.name) for side in (first, second))
        one_sign = all(any(side.numbers) and side.min * side.max >= 0 for side in (first, second))
        if main and unnamed and one_sign and _exclude_each_other(first, second):
            yield first, second


def _is_minor(seen: Evidence, plain: Meaning, pair: tuple[Profile, Profile]) -> bool:
    """A tax and a credit for shipping, beside sales that are many times both, are not two sides."""
    main = plain.lead[0]
    money = main.kind in MONEY or (main.latest and main.latest.snapshots)
    if not (main.column and money) or main.column in (side.column for side in pair):
        return False
    # A column that is nearly empty excludes any other, which proves nothing.
    lopsided = min(side.filled for side in pair) < _SELDOM * max(side.filled for side in pair)
    most = abs(seen[main.column].sum) / (1 if lopsided else _DWARFED)
    return bool(sum(abs(side.sum or 0) for side in pair) < most)


def _exclude_each_other(first: Profile, second: Profile) -> bool:
    rows = [bool(a) + bool(b) for a, b in zip(first.numbers, second.numbers, strict=True)]
    return rows.count(2) <= _SELDOM * len(rows) and rows.count(1) >= len(rows) / 2


def _lowers_the_balance(plain: Meaning, side: Profile) -> bool:
    running = plain.running
    if not running or not running.signs or not side.filled:
        return False
    signs = dict(zip(running.terms, running.signs, strict=True))
    return bool(signs.get(side.column, 0) * side.sum < 0)


def _side(seen: Evidence, plain: Meaning, side: Profile) -> Measure:
    """As a positive figure, however the file writes it."""
    figure = plain.figure_of(side.column) or Measure(side.name, "NULL::DOUBLE")
    figure = replace(figure, plan=None, latest=None)
    return figure.times("-1") if (side.sum or 0) < 0 else figure
