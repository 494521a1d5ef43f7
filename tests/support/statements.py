"""Made-up bank statements and books whose true pairs are known."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

from core.sheets.operations.reconciling._matching import match
from core.sheets.operations.reconciling._model import Entry

_SYLLABLES = ("ka", "lo", "mer", "vin", "tas", "bru", "dex", "ol", "fen", "ri", "sum", "gal", "nor", "pe")
_TRADES = ("Supplies", "Foods", "Logistics", "Media", "Energy", "Ltd", "Inc", "")
_ROUND = (2500, 4999, 5000, 10000, 25000, 50000, 120000)


@dataclass(frozen=True)
class Statements:
    bank: list[list]
    books: list[list]
    pairs: set[tuple[tuple[int, ...], tuple[int, ...]]]
    """By row number in the files."""

    def matched(self):
        """The pairs that the matcher finds, with no file written or read."""
        sides = [
            [
                Entry(row, date.fromisoformat(day).toordinal(), round(float(amount) * 100), " ".join(texts))
                for row, (day, *texts, amount) in enumerate(side[1:], 2)
            ]
            for side in (self.bank, self.books)
        ]
        return [([e.row for e in m.left], [e.row for e in m.right]) for m in match(*sides, 5).matches]

    def score(self, pairs, any_day=False):
        """The share of true pairs found, and the share of those found that are false.

        Nothing tells apart two entries of one day, payee and amount, so either is right.
        """

        def entry(day, text, *rest):
            return "" if any_day else day, re.sub(r"^(POS|ACH) | \d{8,}$", "", text), *rest

        def seen(pair):
            sides = zip((self.bank, self.books), pair, strict=True)
            return tuple(tuple(sorted(entry(*side[row - 1]) for row in rows)) for side, rows in sides)

        right = (Counter(map(seen, pairs)) & Counter(map(seen, self.pairs))).total()
        return right / len(self.pairs), 1 - right / max(1, len(pairs))


def statements(seed, count, *, days=90, payees=40, repeated=0.3, equal=0.0):
    """`repeated` of the amounts are among a few round ones, and `equal` of them are all the same.

    The bank lags by up to four days, cuts names short and adds numbers. 4% of payments are split, 3% are
    missing from each side, 8% are cheques that give only their number, and one payee in ten trades under
    another name.
    """
    rng = random.Random(seed)

    def word():
        return "".join(rng.choices(_SYLLABLES, k=4)).title()

    names = [f"{word()} {rng.choice(_TRADES)}".strip() for _ in range(payees)]
    at_bank = {name: (word() if rng.random() < 0.1 else name).upper()[:14] for name in names}
    bank, books = [], []
    for number in range(count):
        name, day, luck = rng.choice(names), date(2026, 1, 1) + timedelta(rng.randrange(days)), rng.random()
        sign = 1 if names.index(name) % 4 == 0 else -1
        kind = rng.random()
        cents = (
            4999
            if kind < equal
            else rng.choice(_ROUND)
            if kind < equal + repeated
            else rng.randint(500, 500_000)
        )
        cheque = str(100_000 + number) if rng.random() < 0.08 else ""
        parts = (
            [cents, *(rng.randint(500, 200_000) for _ in range(rng.randint(1, 3)))]
            if luck < 0.04
            else [cents]
        )
        banked, booked = ([sum(parts)], parts) if luck < 0.03 else (parts, [sum(parts)])
        for amount in banked if not 0.04 <= luck < 0.07 else ():
            text = (
                f"CHECK {cheque}"
                if cheque
                else f"{rng.choice(('POS ', 'ACH ', ''))}{at_bank[name]} {rng.randint(10**7, 10**8)}"
            )
            lag = timedelta(rng.choices(range(5), (30, 35, 20, 10, 5))[0])
            bank.append((day + lag, rng.random(), number, [text, f"{sign * amount / 100:.2f}"]))
        for amount in booked if not 0.07 <= luck < 0.1 else ():
            books.append((day, rng.random(), number, [name, cheque, f"{sign * amount / 100:.2f}"]))
    rows = {}
    for side, entries in enumerate((bank, books)):
        entries.sort()
        for row, (_, _, number, _) in enumerate(entries, 2):
            rows.setdefault(number, ([], []))[side].append(row)
    return Statements(
        [["Date", "Description", "Amount"], *([str(day), *cells] for day, _, _, cells in bank)],
        [["Date", "Name", "Num", "Amount"], *([str(day), *cells] for day, _, _, cells in books)],
        {(tuple(left), tuple(right)) for left, right in rows.values() if left and right},
    )
