"""Drops the words that carry nothing, keeping note of the prepositions."""

from core.sheets.language.phrases import (
    ATTRIBUTES,
    FIGURES,
    NOUNS,
    THINGS,
)
from core.sheets.questions.grammar._terms import (
    PREPOSITIONS,
    UNITS,
    Fit,
    Term,
    Terms,
)
from core.sheets.questions.grammar.naming._things import senses_of

IDLE = frozenset({"glue", "filler", "soft", "pronoun", "bank", "every"})
_OPENERS = ("by", "per", "top", "bottom", "largest", "smallest", "most", "fewest")


def without_wholes(terms: Terms) -> Terms:
    """After what is ranked or grouped, “all years and regions” asks for no further split."""
    for word in terms.saying("every", "throughout"):
        at = end = terms.index(word)
        while _is_a_grouping(terms.at(end + 1)):
            end += 1 + (terms.at(end + 2).says("and") and _is_a_grouping(terms.at(end + 3)))
        opener = next((n for n, term in enumerate(terms[:at]) if term.says(*_OPENERS)), at)
        closes = end + 1 == len(terms) or terms[end + 1].says(",", *PREPOSITIONS)
        if end > at and closes and any(map(_is_a_grouping, terms[opener:at])):
            del terms[at - terms.at(at - 1).says(">", "by", "per", *PREPOSITIONS) : end + 1]
    return terms


def _is_a_grouping(term: Term) -> bool:
    return term.says(*UNITS, *THINGS, *ATTRIBUTES) or bool(term.columns and not term.figures)


def without_glue(terms: Terms) -> Terms:
    """Less the words that carry nothing, unless the file gives them a meaning."""
    kept = Terms()
    for at, term in enumerate(terms):
        if term.text.casefold() in ("up", "down") and terms.at(at - 1).says("soft"):  # To take up time.
            continue
        idle = (
            term.kind == "word"
            and term.senses
            and term.senses <= IDLE - {"bank"}
            and not _is_meant(terms, at)
        )
        if not idle or not (term.senses & {"glue", "filler", "pronoun"} or not (term.named or term.held)):
            kept.append(term)
    return kept


def _is_meant(terms: Terms, at: int) -> bool:
    term, before = terms[at], terms.at(at - 1 - terms.at(at - 1).says("glue"))
    if term.named >= Fit.INFLECTED and ("glue" not in term.senses or before.says("by", "per")):
        return True
    if term.says("pronoun") and (term.text.isupper() or before.says("in", "for", "from", "of")):
        term.senses = frozenset()  # The US, or IT.
        return True
    if term.holds < Fit.EXACT:
        return False
    shouted = term.text.isupper() and term.text != "I" and (at > 0 or len(term.text) > 1)
    ends = at == len(terms) - 1 and before.says("in", "for", "from", "=", "is")
    return "glue" not in term.senses or shouted or ends or is_beside_its_column(terms, at)


def is_beside_its_column(terms: Terms, at: int) -> bool:
    own = {held.column for held in terms[at].held}
    before = at - 1 - terms.at(at - 1).says("is", "=", "!=")
    return any(
        own & set(other.columns) or any(senses_of(column.name) & other.senses & NOUNS for column in own)
        for other in (terms.at(before), terms.at(at + 1))
    )


def without_prepositions(terms: Terms) -> Terms:
    kept, after = Terms(), frozenset[str]()
    for at, term in enumerate(terms):
        following = terms.at(at + 1)
        if term.named == Fit.EXACT and any(held.column in term.columns for held in following.held):
            term.senses = frozenset()  # A column may be called From.
        if term.says(*PREPOSITIONS) and not _is_value_here(terms, at) and not _subtracts(terms, at):
            after |= term.senses
            continue
        term.after |= after
        kept.append(term)
        after = frozenset()
    return kept


def _is_value_here(terms: Terms, at: int) -> bool:
    """The IN of `state IN`."""
    return terms[at].holds == Fit.EXACT and terms[at].text.isupper()


def _subtracts(terms: Terms, at: int) -> bool:
    if terms[at].text in "-–" and all(
        t.figures or t.senses & set(FIGURES) for t in (terms.at(at - 1), terms.at(at + 1))
    ):
        terms[at].senses = frozenset({"minus"})
    return terms[at].says("minus")
