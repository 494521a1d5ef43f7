"""A reconciliation with its two sides, and the statement that leads from the one to the other."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from core.sheets.language import counted
from core.sheets.operations._brief import money
from core.sheets.operations.reconciling._books import Book
from core.sheets.operations.reconciling._matching import Result
from core.sheets.operations.reconciling._model import Entry, Match, Suggestion


@dataclass(frozen=True)
class Line:
    label: str
    count: int | None
    amount: Decimal
    is_total: bool = False


@dataclass(frozen=True)
class Reconciliation:
    books: Sequence[Book]
    bank: int
    """Which of them is the bank's."""
    results: Sequence[Result]
    window: int
    places: int

    def value(self, units: int) -> Decimal:
        return Decimal(units).scaleb(-self.places)

    def symbol(self, code: str) -> str:
        """As the files write it."""
        own = [book.amounts[0].currency for book in self.books if not book.currency]
        return next(filter(None, own), code) if len(self.results) == 1 else code

    def money(self, units: int, code: str) -> str:
        return money(self.value(units), self.symbol(code))

    def unmatched(self, side: int) -> list[Entry]:
        return [entry for result in self.results for entry in result.unmatched[side]]

    @property
    def matches(self) -> list[Match]:
        return [match for result in self.results for match in result.matches]

    @property
    def suggestions(self) -> list[Suggestion]:
        return [suggestion for result in self.results for suggestion in result.suggestions]

    def span(self, side: int) -> range:
        days = [entry.day for entry in self.books[side].entries if entry.day]
        return range(min(days, default=0), max(days, default=0) + 1)

    def difference(self, near: Suggestion) -> str:
        gap = self.money(abs(near.left.amount - near.right.amount), near.left.currency)
        return {
            "late": f"dated {counted(abs(near.left.day - near.right.day), 'day')} apart",
            "sign": "the signs are opposite",
            "digits": f"two digits are swapped, for a difference of {gap}",
            "point": "the decimal point is in another place",
            "names": "the same amount, under another name or reference",
            "fee": f"they differ by {gap}, as for a fee or a part payment",
        }[near.kind]

    def statement(self, result: Result) -> list[Line]:
        """From the bank's total to that of the books. The matches add up to the same on both sides."""
        bank, books = self.bank, 1 - self.bank
        return [
            Line(f"Net of all in {self.books[bank].name}", None, self.value(result.totals[bank]), True),
            *self._steps(result, bank, -1),
            *self._steps(result, books, 1),
            Line(f"Net of all in {self.books[books].name}", None, self.value(result.totals[books]), True),
        ]

    def balances(self, result: Result) -> list[Line]:
        """The same from the closing balance, where the bank gives one."""
        bank, books = self.bank, 1 - self.bank
        closing, theirs = (self._closing(side) for side in (bank, books))
        if closing is None:
            return []
        outstanding, unbooked = self._steps(result, books, 1), self._steps(result, bank, -1)
        adjusted = closing + sum(line.amount for line in outstanding)
        expected = adjusted + sum(line.amount for line in unbooked)
        name = self.books[books].name
        lines = [
            Line(f"Closing balance in {self.books[bank].name}", None, closing, True),
            *outstanding,
            Line("Balance once those have cleared", None, adjusted, True),
            *unbooked,
        ]
        if theirs is None:
            return [
                *lines,
                Line(f"Balance that {name} should show, if they opened alike", None, expected, True),
            ]
        before = Line("Difference in the opening balances", None, theirs - expected)
        return [*lines, before, Line(f"Closing balance in {name}", None, theirs, True)]

    def _steps(self, result: Result, side: int, sign: int) -> list[Line]:
        book, lines = self.books[side], []
        for kind, way in ({"receipts": 1, "payments": -1} if book.sign else {"entries": 1}).items():
            amounts = [entry.amount for entry in result.unmatched[side] if entry.amount * way > 0]
            word = "Less" if sign * way < 0 else "Add" if sign > 0 else "Add back"
            lines.append(
                Line(f"{word} {kind} only in {book.name}", len(amounts), self.value(sign * sum(amounts)))
            )
        return lines

    def _closing(self, side: int) -> Decimal | None:
        """In the direction of the entries, which a card's balance runs against."""
        book = self.books[side]
        meaning, running = book.side.meaning, book.side.meaning.running
        if not running or running.per or self.results[1:] or book.where or not book.sign:
            return None
        steps = f"SELECT *, {running.order} AS _order, {running.change} AS _change FROM {meaning.rows}"
        closing = f"round(arg_max({running.after}, _order)::DECIMAL(38, 8), {self.places})"
        [(balance, way)] = meaning.tables.query(
            f"SELECT {closing}, sum(sign(_change * ({book.amounts[0].sql}))) FROM ({steps})"
        ).rows
        return None if balance is None or not way else balance * (book.sign if way > 0 else -book.sign)


def day_of(entry: Entry) -> date | None:
    return date.fromordinal(entry.day) if entry.day else None


def reason(match: Match) -> str:
    sizes = len(match.left), len(match.right)
    days = max(abs(a.day - b.day) for a in match.left for b in match.right)
    parts = ["Same amount" if sizes == (1, 1) else f"{max(sizes)} entries add up to one"]
    parts.append(f"{'up to ' * (sizes != (1, 1))}{counted(days, 'day')} apart" if days else "same day")
    parts += [f"reference {match.reference}"] * bool(match.reference) + ["names agree"] * match.alike
    said = ", ".join(parts) + ("; nothing else agrees" if match.is_bare else "")
    if match.rival:
        return f"Unsure: row {match.rival[1].row} of {'AB'[match.rival[0]]} fits as well. {said}"
    return said
