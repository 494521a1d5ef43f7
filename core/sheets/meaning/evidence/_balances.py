"""A running balance, which shows which column is the amount and which way each row goes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise, product
from typing import Any

from core.sheets.language import words as say
from core.sheets.meaning._model import Running, Whole
from core.sheets.meaning.evidence._arithmetic import CENT
from core.sheets.meaning.evidence._profile import Evidence, Profile

_MOST_COLUMNS = 12
_MOST_STEPS = 120
_MOST_ACCOUNTS = 50
_FIRST_STEPS = 8
# Banks shuffle a day's rows, so many steps may fail in a true balance, while hardly any hold by chance.
_SHARE_THAT_HOLD = 0.5
# Small whole numbers do follow from one another by chance, so a column not called a balance needs more.
_SHARE_UNNAMED = 0.7
_TELLING_DIGITS, _TELLING_IF_ALL_HOLD = 6, 4
_OUT_OF_ORDER = 0.1
_MOST_MARKS, _FEWEST_MEMOS, _STRAY_BREAKS = 40, 2, 0.02

_Step = tuple[float, Sequence[int]]
"""How much the balance moved, and over which rows of the sample."""


def find_running(seen: Evidence, figures: Sequence[Profile]) -> Running | None:
    figures = [p for p in figures if not p.column.percent and any(p.numbers)][:_MOST_COLUMNS]
    keys = [p for p in seen.of_type("text", "integer") if p not in figures and _may_name_accounts(p)]
    found = []
    for balance in (p for p in figures if seen.allows(p.column, "balance") and _may_be_one(p)):
        others = [other for other in figures if other is not balance]
        plain = _fit(seen, balance, others, None)
        fits = [plain] if plain else []
        if plain or say.STOCK.found_in(balance.name):
            # A column tells accounts apart only if the balance starts afresh where it changes.
            by_key = ((key, _fit(seen, balance, others, key)) for key in keys)
            fits += [
                fit
                for key, fit in by_key
                if fit and (not plain or plain[1] - fit[1] >= max(1, 0.6 * (len(key.labels) - 1)))
            ]
        found += sorted(fits, key=lambda fit: (fit[1], -fit[0]))[:1]
    opening = say.OPENING.found_in
    best = max(found, key=lambda fit: (not opening(fit[2].balance.name), fit[0]), default=None)
    if not best:
        return None
    # It takes most of the steps to overrule the amounts' own signs.
    held, failed, running = best
    return _with_memos(seen, _in_order_of_dates(seen, running) if held > failed else running)


def _with_memos(seen: Evidence, running: Running) -> Running:
    """An authorisation or an invoice sent has an amount, but no money moves. Some label must mark them all.

    A bank that gives the day's balance on each row stalls too, but then jumps by more than one amount.
    """
    marks = [p for p in seen.of_type("text") if 1 < p.distinct <= _MOST_MARKS]
    if not (marks and running.signs) or running.before:
        return running
    steps = (
        f"(SELECT {', '.join(f'{p.column.sql} AS m{at}' for at, p in enumerate(marks))}, "
        f"{running.change} AS change, {running.moved} AS moved FROM {seen.table.source})"
    )
    steps = f"(SELECT *, change = 0 AS stalled FROM {steps} WHERE change NOT NULL AND moved <> 0)"
    [(stalled, broken, count)] = seen.ask(
        f"SELECT count_if(stalled), count_if(NOT stalled AND abs(change - moved) > {CENT}), count(*) "
        f"FROM {steps}"
    )
    if not count or stalled < _FEWEST_MEMOS or broken > _STRAY_BREAKS * stalled:
        return running
    for at, mark in sorted(enumerate(marks), key=lambda each: each[1].distinct):
        kinds = seen.ask(
            f"SELECT m{at}, count(*) FROM {steps} WHERE m{at} NOT NULL "
            "GROUP BY 1 HAVING bool_and(stalled) ORDER BY 2 DESC, 1"
        )
        if sum(rows for _, rows in kinds) == stalled > len(kinds):
            return replace(running, memos=Whole(mark.column, tuple(k for k, _ in kinds), running.balance))
    return running


def _in_order_of_dates(seen: Evidence, running: Running) -> Running:
    """A balance shown before each entry fits just as well read backwards, with every sign turned round."""
    # A schedule, such as a loan's, has only figures, and begins with the number of each period.
    first = seen.profiles[0]
    schedule = say.CALENDAR.is_all_of(first.name) or not seen.of_type("text")
    counted = [first] if schedule and first.column.type == "integer" and first.min in (0, 1) else []
    days = next((p.sample[: seen.run] for p in (*seen.of_type("date", "datetime"), *counted)), ())
    later = [b > a for a, b in pairwise(filter(None, days)) if a != b]
    if not running.signs or len(later) < 2 or later.count(running.newest_last) > _OUT_OF_ORDER * len(later):
        return running
    signs = tuple(-sign for sign in running.signs)
    return replace(running, signs=signs, newest_last=not running.newest_last, before=True)


def _may_name_accounts(key: Profile) -> bool:
    """A transaction's number is shared only with its fee or its reversal, where an account goes on."""
    named = say.HOLDER.found_in(key.name) or say.CURRENCY.found_in(key.name)
    numbered = say.names_an_identifier(key.name) and not named
    return 1 < key.distinct <= _MOST_ACCOUNTS and key.filled >= key.distinct * (2 * numbered + 1)


def _may_be_one(profile: Profile) -> bool:
    """A share's price follows from its change too, and a column of refunds among zeros from the totals."""
    priced = say.QUOTE.found_in(profile.name) or say.PRICE.found_in(profile.name)
    seldom = sum(map(bool, profile.numbers)) < len(profile.values) / 2
    return say.STOCK.found_in(profile.name) or not (priced or seldom)


def _fit(
    seen: Evidence, balance: Profile, others: Sequence[Profile], key: Profile | None
) -> tuple[int, int, Running] | None:
    """The steps that hold and those that don't, under the best account of what moves the balance."""
    named = say.STOCK.found_in(balance.name)
    best = None
    for newest_last in (True, False):
        steps = _steps(balance, key, seen.run, newest_last)
        first = [step for step in steps if step[0]][:_FIRST_STEPS]
        for terms, signs in _movements(others):
            if not any(_held(first, terms, signs)):
                continue
            held = _held(steps, terms, signs)
            # A step on which nothing moved says nothing either way.
            tested = len(steps) - held.count(0)
            held = [change for change in held if change]
            digits = sum(len(f"{abs(change):g}".replace(".", "").strip("0")) for change in set(held))
            varied = len(set(held)) >= 2 or (say.BALANCE.found_in(balance.name) and len(held) == tested > 2)
            enough = varied and len(held) >= tested * (_SHARE_THAT_HOLD if named else _SHARE_UNNAMED)
            flawless = len(held) == tested and (tested > 2 or not balance.whole)
            enough = enough and (named or digits >= (_TELLING_IF_ALL_HOLD if flawless else _TELLING_DIGITS))
            if enough and (best is None or len(held) > best[0]):
                running = Running(balance.column, tuple(t.column for t in terms), signs, newest_last)
                best = len(held), tested - len(held), replace(running, per=key.column if key else None)
    return best


def _steps(balance: Profile, key: Profile | None, rows: int, newest_last: bool) -> list[_Step]:
    last: dict[Any, float] = {}
    since: dict[Any, list[int]] = {}
    steps: list[_Step] = []
    for at in range(min(rows, _MOST_STEPS))[:: 1 if newest_last else -1]:
        account = key.sample[at] if key else None
        since.setdefault(account, []).append(at)
        if balance.sample[at] is not None:
            between = since.pop(account)
            if account in last:
                steps.append((balance.numbers[at] - last[account], between))
            last[account] = balance.numbers[at]
    return steps


def _movements(others: Sequence[Profile]) -> Iterator[tuple[Sequence[Profile], tuple[int, ...]]]:
    """The simplest first, since a later one must explain more to be taken."""
    yield from (([one], (sign,)) for one in others for sign in (1, -1))
    for (first, a), (second, b) in combinations(enumerate(others), 2):
        if second - first <= 2:
            yield from (([a, b], signs) for signs in product((1, -1), repeat=2))
    yield from (([one], ()) for one in others if one.min >= 0)


def _held(steps: Sequence[_Step], terms: Sequence[Profile], signs: Sequence[int]) -> list[float]:
    held = []
    for change, rows in steps:
        moved = sum(s * term.numbers[at] for term, s in zip(terms, signs or (1,), strict=True) for at in rows)
        if abs(moved - (change if signs else abs(change))) <= CENT:
            held.append(round(change, 2))
    return held
