"""The figure that a usual word means in one table: sales, spend, owed."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property

from core.sheets.language.phrases import (
    FIGURES,
    Lexicon,
)
from core.sheets.meaning import MONEY, Measure
from core.sheets.questions._comparisons import Comparer, Condition
from core.sheets.questions._question import Computed
from core.sheets.questions._subject import DAYS_OVERDUE, OWED
from core.sheets.questions._words import Phrase
from core.sheets.questions.grammar.naming._things import Things, best, other_words, senses_of


def _strongest(figure: Measure) -> str:
    senses = senses_of(figure.name)
    if figure.percent or senses & {"share", "rate"}:
        return "margin" if senses & {"margin", "profit"} else "rate"
    return next((sense for sense in FIGURES if sense in senses - {"cogs", "gross-margin"}), "")


class Synonyms(Things):
    @cached_property
    def money(self) -> list[Measure]:
        """The table's plain amount: what was billed, where the lead is what is still owed."""
        figures, meaning = self.subject.figures, self.subject.meaning
        usual = [
            f for f in figures if any(f.sql == measure.sql for measure in meaning.usual)
        ] or meaning.usual
        if meaning.reading == "open items":
            return [
                f for f in figures if f.kind in MONEY and _strongest(f) not in ("owed", "paid", "balance")
            ][:1]
        if self.is_ledger:
            sides = {_strongest(figure) for figure in figures if figure.column} & {"inflow", "outflow"}
            own = [f for f in figures if f.column and f.kind == "amount" and not sides]
            return own[:1] or usual
        return usual[:1]

    def figures(self, sense: str) -> list[Measure]:
        """Several, if they fit as well as each other."""
        money = [figure for figure in self.money if figure.kind in (*MONEY, "unknown")]
        match sense:
            case "revenue":
                earned = self.is_about_sales and [
                    f for f in money if f.kind != "cost" or self._is_what_was_charged
                ]
                return (
                    self._of_kind("revenue")
                    or self.figures("inflow")
                    or self._by_header(sense)
                    or earned
                    or []
                )
            case "selling":
                return self.figures("revenue") or (self._of_kind("quantity") if self.is_about_sales else [])
            case "earn":
                return self.figures("salary") or self.figures("revenue")
            case "cost" if self.subject.meaning.reading == "inventory":
                return self.figures_with([["cost"], ["price"]]) or self._by_header(sense)
            case "spend" if self.subject.meaning.reading == "inventory":
                return []
            case "cost":
                spent = not self.is_about_sales and not self._of_kind("revenue") and money
                # With months across, a column of their totals can't be split by month.
                own = [f for f in self._by_header(sense) if f.shaped or not (spent and spent[0].shaped)]
                return self._of_kind("cost") or own or spent or []
            case "spend":
                return self.figures(
                    "revenue" if self.is_about_sales and not self.subject.is_report else "cost"
                )
            case "buy":
                return self._by_header(sense) or self.figures("spend")
            case "dear":
                return self.figures("price") or self.figures("cost")
            case "price":
                prices = [f for f in self.subject.figures if "price" in senses_of(f.name) and not f.adds_up]
                return best(prices, lambda figure: other_words(figure.name, [sense]) > 0) or self._by_header(
                    sense
                )
            case "inflow" | "outflow" if self.is_ledger:
                sides = self.subject.meaning.lead[:2]
                side = [m for m in sides if (m.kind in ("cost", "debit")) == (sense == "outflow")][:1]
                return [next((f for f in self.subject.figures if f.sql == m.sql), m) for m in side]
            case "received":
                return self.figures("inflow" if self.is_ledger else "paid")
            case "paid" if self.is_ledger:
                return self.figures("outflow")
            case "profit" | "loss":
                own = [] if self.is_ledger else self._of_kind("net") or self._of_kind("profit")
                return own or self._by_header("profit") or self._profit()
            case "gross-profit":
                return self._by_header(sense) or ([] if self.subject.is_report else self.figures("profit"))
            case "gross-margin":
                gross = zip(self.figures("gross-profit"), self.figures("revenue"), strict=False)
                worked = (
                    [margin_of(*pair, named=True) for pair in gross]
                    if self.subject.is_report
                    else self.figures("margin")
                )
                return self._by_header(sense) or worked
            case "cogs":
                return self._by_header(sense) or ([] if self.subject.is_report else self._of_kind("cost"))
            case "margin":
                return self._by_header(sense) or self._margin()
            case "net":
                return self._of_kind("net") or self._by_header(sense)
            case "amount":
                return self._by_header(sense, exactly=True) or self.money
            case "quantity":
                counts = [f for f in self._of_kind("quantity") if not _is_hours(f)]
                return [f for f in self._by_header(sense) if f.adds_up] or counts or self.figures("stock")
            case "hours":
                return [f for f in self.subject.figures if _is_hours(f)][:1] or self._by_header(sense)
            case "stock":
                counts = [f for f in self.subject.meaning.lead if f.kind == "stock"][-1:]
                if self.subject.meaning.reading == "inventory":
                    return counts
                held = [f for f in self.subject.figures if f.kind == "quantity" and f.column]
                return self._by_header(sense) or held[: bool(self.subject.meaning.reorder_point)]
            case "salary":
                paid = self.subject.meaning.reading == "payroll" or {"employee", "paid"} <= self._context
                return self._by_header(sense) or (self.money if paid and not self.is_about_sales else [])
            case "owed" if self.subject.debts:
                meaning = self.subject.meaning
                plain = meaning.reading == "open items" and not self.subject.debts.notes[1:]
                return self._lead_owed() if plain else [self.subject.debt_figures[OWED]]
            case "owed" if self._is_titled("owed") or (
                self._is_titled("unpaid") and self._is_titled("invoice")
            ):
                return self._by_header(sense) or money
            case "lateness":
                return self._by_header(sense) or list(
                    filter(None, [self.subject.debt_figures.get(DAYS_OVERDUE)])
                )
            case "actual" if self._by_header("budget"):
                planned = any("budget" in senses_of(f.name) or f.apart for f in self.money)
                return self._by_header(sense) or ([] if planned else self.money)
            case "paid" if not (self.subject.debts or self.subject.meaning.status):
                # What was sold or billed may not have been paid.
                settled = not self.is_about_sales or not self._context.isdisjoint(
                    {"payment", "method", "inflow"}
                )
                return self._by_header(sense) or (self.figures("spend") if settled else [])
        return self._by_header(sense)

    @property
    def is_about_people(self) -> bool:
        """Each row is a person."""
        named = self.subject.meaning.reading == "payroll" or not self._context.isdisjoint({"salary", "hired"})
        return named and not (self.subject.meaning.date or self.subject.is_report)

    @property
    def _is_what_was_charged(self) -> bool:
        """In a list of orders with one amount, Total Cost is the customer's."""
        alone = sum(figure.kind in MONEY for figure in self.subject.figures) == 1
        return alone and self._is_titled("order", "revenue")

    def _is_titled(self, *senses: str) -> bool:
        table = self.subject.meaning.table
        return not senses_of(f"{table.title} {table.file}").isdisjoint(senses)

    def is_a_side(self, figure: Measure) -> bool:
        """Whether only some rows have it, as with a ledger's money in."""
        sides = [side.sql for side in self.subject.meaning.lead[:2]] if self.is_ledger else []
        return figure.sql in sides or bool(figure.source and not figure.shaped)

    def is_in(self, senses: frozenset[str]) -> bool:
        """Whether the figures are in the currency that a word names. Nothing is ever converted."""
        table = self.subject.meaning.table
        shown = {column.currency.upper() for column in table.columns if column.currency}
        shown |= {meaning[0] for sign in shown for meaning in Lexicon("en").longest([sign], 0)[2]}
        shown |= {sense for sense in self._context if sense.isupper()}
        named = {sense for sense in senses if sense.isupper()}
        return not shown.isdisjoint(named) if shown and named else "home" in senses

    def is_given(self, figure: Measure) -> Condition:
        """The rows that have some of it, as a deposit has money in."""
        comparer, column = Comparer(self.subject), self.subject.column_of(figure)
        return Condition.joined(
            [comparer.compare(column, sign, [Phrase.whole("0")]) for sign in "><"[: 2 - bool(figure.source)]],
            "or",
        )

    def _lead_owed(self) -> list[Measure]:
        lead = self.subject.meaning.lead
        return [next((f for f in lead if _strongest(f) in ("owed", "balance") or f.basis), lead[0])]

    def _of_kind(self, kind: str) -> list[Measure]:
        lead = [m.sql for m in self.subject.meaning.lead if m.kind == kind]
        return [f for f in self.subject.figures if f.sql in lead or (not lead and f.kind == kind)][:1]

    def _by_header(self, sense: str, *, exactly: bool = False) -> list[Measure]:
        figures = [f for f in self.subject.figures if sense in senses_of(f.name)]
        # Labour costs are only some of a report's costs.
        figures = [f for f in figures if not (f in self.subject.lines and other_words(f.name, [sense]))]
        own = [figure for figure in figures if _strongest(figure) == sense]
        # A discount may be given only as a percentage, but a tax on sales is no revenue.
        loose = sense not in ("revenue", "amount", "quantity", "profit", "net", "inflow", "outflow")
        figures = own or (figures if loose else [])
        if exactly:
            figures = [figure for figure in figures if not other_words(figure.name, [sense])]
        lead = [measure.name for measure in self.subject.meaning.lead[:1]]
        return best(figures, lambda f: (f.name not in lead, other_words(f.name, [sense]) > 0, not f.adds_up))

    def figures_with(self, senses: Sequence[Collection[str]]) -> list[Measure]:
        """Those whose header has one sense from each of these, as Overtime pay has."""
        found = [f for f in self.subject.figures if all(senses_of(f.name) & set(each) for each in senses)]
        every = [sense for each in senses for sense in each]
        return best(found, lambda f: ("price" in every and f.adds_up, other_words(f.name, every)))

    def _profit(self) -> list[Measure]:
        revenue, costs = self.figures("revenue"), self._of_kind("cost")
        if self.is_ledger or not (revenue and costs) or revenue[0].once != costs[0].once:
            return []
        if other_words(costs[0].name, ["cost"]):  # What is left after shipping alone is no profit.
            return []
        return [
            replace(
                revenue[0].less(costs[0], "Profit", "profit"), basis=f"{revenue[0].name} − {costs[0].name}"
            )
        ]

    def _margin(self) -> list[Measure]:
        return [
            margin_of(*pair) for pair in zip(self.figures("profit"), self.figures("revenue"), strict=False)
        ]


def margin_of(profit: Measure, revenue: Measure, *, named: bool = False) -> Measure:
    """`named` tells it from the margin on the bottom line."""
    return Computed(
        f"{profit.name} margin" if named else "Margin", f"({profit.sql}) / nullif({revenue.sql}, 0)",
        "level", percent=True, apart=revenue.apart, basis=f"{profit.name} ÷ {revenue.name}",
        ratio=(profit.sql, revenue.sql), shaped=revenue.shaped, latest=revenue.latest,
        source=revenue.source, words=f'"{profit.name}" margin' if named else "margin",
    )  # fmt: skip


def _is_hours(figure: Measure) -> bool:
    timed = figure.column is not None and figure.column.unit == "h"
    return figure.adds_up and (timed or _strongest(figure) == "hours")
