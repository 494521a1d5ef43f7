"""The column or the rows that a usual word means in one table: customer, orders."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any, TypeVar

from core.sheets import Column
from core.sheets.language.phrases import (
    ATTRIBUTES,
    NOUNS,
    RECORDS,
    THINGS,
    Lexicon,
    plain,
    senses_in,
    tokens_of,
)
from core.sheets.meaning import Measure
from core.sheets.questions._columns import is_dated
from core.sheets.questions._subject import Subject
from core.sheets.questions.grammar._terms import Term

T = TypeVar("T")
_NOT_DEALINGS = ("payroll", "inventory", "statement", "balance sheet", "tickets", "indicators")
# In a header, Desc is a description.
_NAMING = frozenset({"name", "code", "description", "descending"})
_IDLE = frozenset({"glue", "of", "total", "money", "in", "filler"})
# What to try where no column has the sense itself.
_NEAREST = {
    "customer": ("company", "account"), "supplier": ("company",), "company": ("customer", "supplier"),
    "employee": ("rep",), "rep": ("employee",), "category": ("type",), "type": ("category",),
    "location": ("city", "store", "warehouse", "region"), "store": ("location",), "warehouse": ("location",),
    "manager": ("rep",), "method": ("payment",), "order": ("invoice",), "invoice": ("order",),
}  # fmt: skip


def senses_of(name: str) -> frozenset[str]:
    return frozenset().union(*senses_in(name))


def is_a_code(figure: Measure) -> bool:
    """The 41 of Store 41 is no amount, whatever it was taken for."""
    words = senses_in(figure.name)
    whole = figure.column is not None and figure.column.type == "integer" and figure.kind == "unknown"
    return (
        whole
        and all(word & (THINGS | ATTRIBUTES | _NAMING) for word in words)
        and not figure.name.endswith("s")
    )


def other_words(name: str, senses: Collection[str]) -> int:
    return sum(each.isdisjoint(senses) and each.isdisjoint(_IDLE) for each in senses_in(name))


@dataclass(frozen=True)
class Things:
    subject: Subject

    @cached_property
    def _context(self) -> frozenset[str]:
        """All that the headers, the title and the file's name speak of."""
        table = self.subject.meaning.table
        names = [table.title, table.sheet or "", table.file, *(column.name for column in table.columns[:200])]
        return frozenset().union(*map(senses_of, names))

    def names_the_file(self, term: Term) -> bool:
        """The events of events.csv, or the bank of a statement, say only which table is meant."""
        table, stem = self.subject.meaning.table, Lexicon("en").stem
        title = f"{table.title} {table.sheet or ''} {PurePath(table.file).stem}"
        named = stem(plain(term.text)) in {stem(token.word) for token in tokens_of(title)}
        return (named and not term.senses & NOUNS) or ("bank" in term.senses and self.is_ledger)

    @property
    def is_ledger(self) -> bool:
        return self.subject.is_ledger

    @cached_property
    def is_about_sales(self) -> bool:
        meaning, table = self.subject.meaning, self.subject.meaning.table
        title = senses_of(f"{table.title} {table.sheet or ''} {table.file}")
        if self.is_ledger or meaning.reading in ("payroll", "inventory"):
            return False
        if any(figure.kind == "revenue" for figure in meaning.usual) or meaning.reading == "payments":
            return True
        buying = "cost" in title or ("supplier" in self._context and "customer" not in self._context)
        selling = {"customer", "product", "order", "invoice", "revenue", "selling", "store", "price"}
        return not buying and not self._context.isdisjoint(selling)

    def columns(self, sense: str, *, nearest: bool = True) -> list[Column]:
        """Customer is Customer Name before Customer ID, and never Customer Type."""
        meaning = self.subject.meaning
        found = [column for column in self._columns if sense in senses_of(column.name)]
        if sense in THINGS | RECORDS:
            found = [
                c
                for c in found
                if not is_dated(c) and not senses_of(c.name) & (ATTRIBUTES - _NAMING | {"hired"})
            ]
        if sense in RECORDS:
            found = [c for c in found if meaning.of(c).role == "id" or not other_words(c.name, [sense])]
        if sense == "date" and self.subject.date:
            return [self.subject.date]
        if sense == "status" and meaning.status:
            return [meaning.status]
        if not found and nearest and not (sense == "employee" and self.is_about_sales):
            return next(
                filter(None, (self.columns(other, nearest=False) for other in _NEAREST.get(sense, ()))), []
            )
        return best(
            found,
            lambda c: (
                meaning.of(c).role == "ignored",
                other_words(c.name, [sense, *_NAMING]) > 0,
                (meaning.of(c).role == "id") != (sense in RECORDS or sense == "code"),
                "description" in senses_of(c.name) - {sense},
            ),
        )

    @cached_property
    def _columns(self) -> list[Column]:
        figures = {figure.column for figure in self.subject.meaning.figures if not is_a_code(figure)}
        return [column for column in self.subject.meaning.table.columns if column not in figures]

    def dates_of(self, senses: Collection[str]) -> list[Column]:
        """Order Date, for an order."""
        return [c for c in self._columns if is_dated(c) and not senses_of(c.name).isdisjoint(senses)]

    def columns_with(self, senses: Sequence[Collection[str]]) -> list[Column]:
        found = [c for c in self._columns if all(senses_of(c.name) & set(each) for each in senses)]
        return best(found, lambda column: other_words(column.name, [s for each in senses for s in each]))

    def stand_in(self, sense: str) -> list[Column]:
        """The column that names each row, where the kind of table says what it names."""
        meaning = self.subject.meaning
        about_people = meaning.reading == "payroll" or bool(
            self._context & {"salary", "hired", "employee", "hours"}
        )
        fits = {
            "employee": about_people and not self.is_about_sales,
            "product": meaning.reading == "inventory" or self.subject.is_report,
            "supplier": self.is_ledger,
            "account": self.subject.is_report,
            "category": self.subject.is_report,
            "name": True,
        }
        return [meaning.naming] if meaning.naming and fits.get(sense) else []

    def are_rows(self, sense: str) -> bool:
        """Whether each row, or each run of rows under one key, is one of these."""
        meaning = self.subject.meaning
        if (
            sense in ("record", "payment")
            or sense in self._context
            or (sense, meaning.reading) == ("ticket", "tickets")
        ):
            return sense == "record" or meaning.reading not in _NOT_DEALINGS or sense in self._context
        if sense == "order":
            return self.is_about_sales and meaning.reading not in _NOT_DEALINGS
        if sense == "invoice":
            return bool(self.subject.debts) or (self.is_about_sales and not self.subject.is_report)
        return sense == "ticket" and bool(self._context & {"priority", "resolved"})


def best(found: Sequence[T], rank: Callable[[T], Any]) -> list[T]:
    ranks = [rank(each) for each in found]
    return [each for each, own in zip(found, ranks, strict=True) if own == min(ranks)]
