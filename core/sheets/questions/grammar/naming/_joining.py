"""Joins neighbouring words that name one thing."""

from core.sheets.language.phrases import (
    NOUNS,
)
from core.sheets.questions.grammar._terms import (
    Fit,
    NotUnderstoodError,
    Term,
    Terms,
)
from core.sheets.questions.grammar.naming._small_words import IDLE
from core.sheets.questions.grammar.naming._synonyms import Synonyms
from core.sheets.questions.grammar.naming._things import senses_of

VERBS = frozenset({"selling", "earn", "spend", "buy", "paid", "received"})
# Beside another figure these only say what it is a figure of, as in sales volume or fee amount.
GENERAL = frozenset({"amount", "revenue", "cost", *VERBS})


def join_names(terms: Terms, synonyms: Synonyms) -> None:
    """Words that together name one header: date of the order, overtime pay, number of the invoice."""
    at = 0
    while at < len(terms) - 1:
        first, second = terms[at : at + 2]
        nouns = [term.senses & NOUNS for term in (first, second)]
        joinable = first.kind == second.kind == "word" and second.after <= {"of"}
        if not joinable or any(
            t.holds >= Fit.INFLECTED or t.senses - NOUNS - IDLE - {"not"} for t in (first, second)
        ):
            at += 1
            continue
        figures = [f for f in first.figures if f in second.figures] or (
            all(nouns) and synonyms.figures_with(nouns)
        )
        columns = [c for c in first.columns if c in second.columns] or (
            all(nouns) and synonyms.columns_with(nouns)
        )
        if figures or columns:
            terms.fold(
                at, at + 2, figures=figures or [], columns=[] if figures else columns, named=Fit.INFLECTED
            )
        else:
            at += 1


def join_figures(terms: Terms, synonyms: Synonyms) -> None:
    """Sales volume is the volume, and salary cost the salary. A verb gives way to a named figure."""
    for term in [term for term in terms.of_kind("figure") if term.figures[1:]]:
        _narrow(terms, term)
    terms[:] = [term for at, term in enumerate(terms) if not _names_the_rows(terms, at)]
    for term in terms.of_kind("figure"):
        others = [t for t in terms.of_kind("figure") if t is not term and not t.senses & VERBS]
        if (
            "paid" in term.senses
            and term.named < Fit.INFLECTED
            and synonyms.subject.debts
            and (others or terms.saying("count"))
        ):
            term.kind = "word"  # Paid invoices.
        elif term.senses & VERBS and term.named < Fit.INFLECTED and others and not _is_listed(terms, term):
            if "spend" in term.senses and all(other.senses & {"amount"} for other in others):
                others[0].figures = term.figures
            outlay = "spend" in term.senses and others[0].senses & {"bonus", "salary", "fee", "tax"}
            if outlay and not others[0].figures[0].percent:
                term.kind, term.senses = "word", frozenset({"total"})
            else:
                terms.remove(term)
    for at, term in enumerate(terms):  # An order's value is its total.
        of_a_record = terms.at(at - 1).kind == "record" and not term.after
        if term.kind == "figure" and "amount" in term.senses and of_a_record and not term.figures[0].column:
            term.figures, term.named = synonyms.money[:1] or term.figures, Fit.NONE
    at = 0
    while at < len(terms) - 1:
        first, second = terms[at : at + 2]
        paired = first.kind == second.kind == "figure" and second.after <= {"of", "in"}
        kept = _one_of_two(first, second, synonyms) if paired else None
        if kept:
            kept.start, kept.end, kept.after = first.start, second.end, first.after
            terms[at : at + 2] = [kept]
        else:
            at += 1


def _names_the_rows(terms: Terms, at: int) -> bool:
    """In 加班次数, overtime only says what is counted, if every row has some."""
    term, count = terms[at], terms.at(at + 1)
    counted = count.says("count") and term.end == count.start == terms.at(at + 2).start
    always = all(figure.column and not figure.column.nulls for figure in term.figures)
    return counted and term.kind == "figure" and term.named == Fit.PART and always


def _narrow(terms: Terms, term: Term) -> None:
    """Of Stickers amount and Stickers quantity, another word may say which: stickers in units."""
    for other in terms:
        senses = {"amount"} if other.says("how-much") and not other.says("count") else other.senses
        fitting = [f for f in term.figures if senses_of(f.name) & senses & {"amount", "quantity", "price"}]
        if other is not term and len(fitting) == 1 and not is_beside(terms, other, "times"):
            term.figures = fitting
            terms[:] = [kept for kept in terms if kept is not other or kept.kind == "word"]
            return


def _is_listed(terms: Terms, term: Term) -> bool:
    """Spend is a figure of its own in “income vs spend”."""
    return is_beside(terms, term, "and", "versus", "share", "minus", "over")


def is_beside(terms: Terms, term: Term, *joints: str) -> bool:
    """Whether such a word joins it to a figure."""
    at = terms.index(term)
    return any(
        terms.at(at + step).says(*joints) and terms.at(at + 2 * step).kind == "figure" for step in (-1, 1)
    )


def _one_of_two(first: Term, second: Term, synonyms: Synonyms) -> Term | None:
    if first.figures == second.figures:
        return first
    if first.senses & {"price"} and second.senses & {"cost"} and first.start == second.start:
        return first
    if any(figure.source and figure.shaped for figure in (*first.figures, *second.figures)):
        return None  # A report's line, and the column to take it from.
    if first.figures[0].adds_up and "in" in second.after and second.senses & {"cost"}:
        return first  # Worth at cost.
    for general, other in ((second, first), (first, second)):
        if "amount" in general.senses:
            return (
                general
                if other.figures[0].kind in ("quantity", "stock") and not other.figures[0].currency
                else other
            )
    for general, other in ((first, second), (second, first)):
        if (part := general.figures[0]).source and other.figures[0].column:
            # Revenue is some of the rows. Actual revenue is those rows of Actual, and no others.
            if general.holds >= Fit.INFLECTED:
                general.kind = "value"
                return None
            if part.source != other.figures[0].sql:
                raise NotUnderstoodError(general)
            return general
        if general.senses & {"revenue", "cost"} and not other.senses & {"revenue", "cost", "profit"}:
            return other
    if first.senses & {"profit", "stock"} and second.senses & {"margin", "quantity"}:
        return second
    if first.senses & {"quantity"} and second.senses & {"stock"}:
        return second
    if second.named < Fit.INFLECTED and second.senses & {"rating", "quantity", "hours"} and not second.after:
        return first  # The engagement score.
    if min(first.named, second.named) < Fit.INFLECTED and not second.after:
        raise NotUnderstoodError(Term(first.start, second.end, f"{first.text} {second.text}", kind="unknown"))
    return None
