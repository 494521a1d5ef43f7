"""Takes the ranking and the sorting out of a question's terms."""

from core.sheets import Column
from core.sheets.questions._columns import is_dated
from core.sheets.questions._question import Asked
from core.sheets.questions._subject import Subject
from core.sheets.questions.grammar._draft import Draft, Rank
from core.sheets.questions.grammar._terms import UNITS, NotUnderstoodError, Term, Terms
from core.sheets.questions.grammar.naming._things import senses_of

_DOWNWARDS = {
    "largest": True, "smallest": False, "most": True, "fewest": False, "bottom": False, "first": False,
    "last": True, "latest": True, "top": True,
}  # fmt: skip
_MOST_RANKED = 100_000


def take_rank(terms: Terms, draft: Draft) -> None:
    for at, term in enumerate(terms):  # Highest price first.
        if (
            term.says("largest", "smallest", "most")
            and terms.at(at + 1).kind == "figure"
            and terms.at(at + 2).says("first")
        ):
            terms[at + 2].senses = frozenset({"ascending" if term.says("smallest") else "descending"})
            term.senses = frozenset({"sort"})
    asks_which = terms.saying("which", "who") and (
        terms.of_kind("column", "record") or terms.saying("who", *UNITS)
    )
    for term in terms.saying("max", "min") if asks_which and not terms.saying("by", "per") else ():
        term.senses = frozenset({"largest" if term.says("max") else "smallest"})
    for at, term in enumerate(terms):
        following = terms.at(at + 1)
        dated = following.kind == "column" and is_dated(following.columns[0])
        if term.says("first", "last", "latest") and dated and terms.saying("by", "per"):
            term.senses = frozenset({"min" if term.says("first") else "max"})
        elif (
            term.says("last", "latest", "end") and following.kind == "figure" and following.figures[0].latest
        ):
            term.senses = frozenset({"show"})
    words = terms.saying(*_DOWNWARDS)
    numbers = [term for term in terms.of_kind("number") if term.whole is not None]
    if not words and not (numbers and "ranked" in draft.words):
        return
    count = 2 if terms.take("2nd") else None
    if numbers:
        count = numbers[0].whole
        terms.remove(numbers[0])
        if not 0 < (count or 0) <= _MOST_RANKED:
            raise NotUnderstoodError(numbers[0], f"“{count}” would show nothing. Give a number from 1 up.")
    senses = [term.sense(_DOWNWARDS) for term in words] or ["top"]
    telling = [sense for sense in senses if sense != "top"] or senses
    if len({_DOWNWARDS[sense] for sense in senses}) > 1 and (len(telling) > 1 or terms.saying("and")):
        for term in words:  # The highest and the lowest.
            term.senses = frozenset({"max" if _DOWNWARDS[term.sense(_DOWNWARDS)] else "min"})
        if terms.of_kind("column") or terms.saying(*UNITS, "who"):
            terms.take("max", "min")
            draft.direction = "descending"
        return
    last = terms.index(words[-1]) if words else 0
    of_each = (
        terms.at(last + 1).says("per")
        and terms.at(last + 2).kind != "column"
        and not terms.at(last + 2).says(*UNITS)
    )
    counted = terms.at(last + 1)
    if words and counted.kind == "column":
        counted.senses |= {"ranked"}
    others = [term for term in terms.of_kind("column") if term is not counted] or terms.saying("who", *UNITS)
    counts = telling[0] in ("most", "fewest") and (
        counted.kind == "record" or (counted.kind == "column" and others)
    )
    if counts and not terms.of_kind("figure"):
        terms.insert(last + 1, Term(counted.start, counted.start, "", frozenset({"count"})))
    terms[:] = [
        term for at, term in enumerate(terms) if term not in words and not (of_each and at == last + 1)
    ]
    descending = _DOWNWARDS[telling[0]] != (draft.direction == "ascending")
    descending ^= any(word.says("merit") for word in words) and any(
        map(_is_a_burden, terms.of_kind("figure"))
    )
    draft.rank, draft.direction = Rank((words or numbers)[0], telling[0], descending, count, of_each), ""


def _is_a_burden(term: Term) -> bool:
    figure = term.figures[0]
    return figure.kind == "cost" or not senses_of(figure.name).isdisjoint(
        {"loss", "lateness", "owed", "refund"}
    )


def take_order(terms: Terms, draft: Draft, subject: Subject) -> None:
    """Sort by Region, Revenue desc; and the columns to show."""
    for opener in terms.saying("sort", "columns"):
        at = end = terms.index(opener) + 1
        draft.words |= opener.senses
        at += terms.at(at).says("by")
        while terms.at(at).kind in ("figure", "column", "record") and (
            terms[at].columns or terms[at].figures
        ):
            term, way = terms[at], terms.at(at + 1)
            if opener.says("sort") and term.kind != "figure" and way.says("by"):  # Sort customers by revenue.
                terms.insert(at + 1, terms.pop(terms.index(opener)))
                return take_order(terms, draft, subject)
            key = Asked(term.figure) if term.kind == "figure" else term.column
            directed = way.says("ascending", "descending")
            if opener.says("sort"):
                draft.keys.append((key, way.says("descending") if directed else None))
            else:
                draft.columns.append(key if isinstance(key, Column) else subject.column_of(key.measure))
            end = at + 1 + directed
            at = end + terms.at(end).says("and")
        del terms[terms.index(opener) : end]
    draft.direction = next(iter(terms.take("ascending", "descending", "alphabetical")), draft.direction)
    return None
