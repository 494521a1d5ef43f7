"""Chooses one meaning for each term, by what stands beside it."""

from core.sheets import Column
from core.sheets.language.phrases import (
    ATTRIBUTES,
    EVENTS,
    FIGURES,
    NOUNS,
    RECORDS,
    STATES,
    THINGS,
    senses_in,
)
from core.sheets.meaning import Measure
from core.sheets.questions._columns import is_dated
from core.sheets.questions.grammar._terms import (
    COMPARISONS,
    UNITS,
    Fit,
    Held,
    Term,
    Terms,
)
from core.sheets.questions.grammar.naming._joining import GENERAL, VERBS, is_beside, join_figures, join_names
from core.sheets.questions.grammar.naming._small_words import IDLE, is_beside_its_column
from core.sheets.questions.grammar.naming._synonyms import Synonyms
from core.sheets.questions.grammar.naming._things import is_a_code, senses_of

_FEW = 30


def settled(terms: Terms, synonyms: Synonyms) -> Terms:
    join_names(terms, synonyms)
    for at, term in reversed(list(enumerate(terms))):
        following = terms.at(at + 1)
        if (
            term.says("net")
            and "revenue" in following.senses
            and synonyms.figures_with([["gross"], ["revenue"]])
        ):
            following.after = terms.pop(at).after  # Beside Gross Sales, Sales are net.
        elif term.text.casefold() == "under" and following.held and following.kind == "word":
            del terms[at]
    for at, term in enumerate(terms):
        if term.kind == "word":
            _settle(terms, at, synonyms)
    terms[:] = [term for term in terms if not term.says("soft") or term.senses - NOUNS - IDLE]
    for term in [t for t in terms if (t.kind == "unknown" or t.says("bank")) and synonyms.names_the_file(t)]:
        if term.text.endswith("s") and not terms.of_kind("record"):
            term.kind, term.senses = "record", frozenset({"record"})
        else:
            terms.remove(term)
    for at, term in reversed(list(enumerate(terms))):  # The business line is the column Business.
        if (
            term.kind == "record"
            and term.text.casefold() in ("line", "lines")
            and terms.at(at - 1).kind == "column"
        ):
            del terms[at]
    terms[:] = [term for at, term in enumerate(terms) if not _only_says_whose(terms, at)]
    join_figures(terms, synonyms)
    return terms


def _only_says_whose(terms: Terms, at: int) -> bool:
    """By customer size is by Size, where no column is called Customer."""
    term, following = terms[at], terms.at(at + 1)
    loose = term.kind == "column" and term.named == Fit.NONE and bool(term.senses & THINGS)
    quality = following.kind == "column" or (following.kind == "figure" and not following.figures[0].adds_up)
    named = following.named >= Fit.INFLECTED and not following.after and following.senses.isdisjoint(THINGS)
    return loose and quality and named and terms.at(at - 1).says("by", "per")


def _settle(terms: Terms, at: int, synonyms: Synonyms) -> None:
    term = terms[at]
    grammar = term.senses - NOUNS - IDLE
    if grammar and _is_grammar(terms, at):
        term.senses -= NOUNS - STATES
        return
    if term.held and _is_value(terms, at, synonyms):
        term.kind = "value"
    elif term.named >= Fit.INFLECTED and not _is_event(terms, at, synonyms):
        _as_named(term, synonyms)
    elif _is_event(terms, at, synonyms):
        term.kind, term.figures = "column", []
    elif term.figures and "amount" in term.senses and is_beside(terms, term, "times"):
        term.kind = "figure"  # Multiplied, “value” is the column with that word, and not the main amount.
    elif term.holds == Fit.PART and not term.senses and synonyms.names_the_file(term):
        term.kind = "unknown"
    elif term.senses & STATES - {"women", "men", "cancelled", "won", "active"} and not term.held:
        return
    elif not _by_sense(term, synonyms, counted=terms.at(at - 1).says("count", "distinct")):
        _by_part(terms, at, synonyms)


def _is_grammar(terms: Terms, at: int) -> bool:
    """Total is a function before a figure, and otherwise the column of that name."""
    term, following = terms[at], terms.at(at + 1)
    if term.quoted or (term.holds >= Fit.INFLECTED and is_beside_its_column(terms, at)):
        return False
    if term.holds >= Fit.INFLECTED and (
        term.senses & {"new", "lost", "kept", "money", "blank", "up", "down"} or term.after - {"of"}
    ):
        return bool(term.senses & {"total", "count", "average", "blank"}) and not term.senses & {
            "new",
            "lost",
        }
    if term.held and term.senses & {"lost"}:
        return False
    if term.senses & NOUNS and not term.senses & {"not", "count", *UNITS}:
        return bool(term.senses & {"money"})
    if term.named < Fit.INFLECTED or term.senses & {*UNITS, "and", "or", "by", "per", *COMPARISONS}:
        return True
    names_something = following.named or following.senses & NOUNS
    return bool(names_something and not following.after - {"of"} and not terms.at(at - 1).says("by"))


def _is_value(terms: Terms, at: int, synonyms: Synonyms) -> bool:
    term = terms[at]
    if is_beside_its_column(terms, at) and term.named < Fit.EXACT:
        return term.holds >= Fit.INFLECTED or not term.senses & (THINGS | ATTRIBUTES | RECORDS | GENERAL)
    if term.holds < Fit.INFLECTED or terms.at(at - 1).says("by", "per", "sort"):
        return False
    figure = term.figures if term.named >= Fit.INFLECTED else []
    asks_amount = any(other.says("how-much", "total") for other in terms) and not any(
        other is not term and (other.figures or other.senses & {*FIGURES, *RECORDS}) for other in terms
    )
    if "paid" in term.senses and asks_amount and synonyms.figures("paid"):
        return False
    figure = figure or ([] if synonyms.subject.is_report else _figure_of_its_kind(term, synonyms))
    if figure:  # Sales is the department only where some other figure is asked for.
        other = any(t is not term and (t.figures or t.senses & {*FIGURES, "count"} - GENERAL) for t in terms)
        return other and bool(term.after & {"in", "for", "from"} or term.named < Fit.EXACT)
    return term.named < term.holds and not _is_event(terms, at, synonyms)


def _figure_of_its_kind(term: Term, synonyms: Synonyms) -> list[Measure]:
    sense = term.sense(("revenue", "cost", "profit"))
    return [figure for figure in synonyms.figures(sense) if figure.kind == sense] if sense else []


def _is_event(terms: Terms, at: int, synonyms: Synonyms) -> bool:
    """Shipped in March, or days to resolve: the date on which that happened."""
    term = terms[at]
    dates = [column for column in term.columns if is_dated(column)]
    if not dates or term.named < Fit.INFLECTED:
        dates = dates or [c for s in term.senses & EVENTS for c in synonyms.columns(s) if is_dated(c)]
    spans = any(other.says("day", "when") or "hours" in other.senses for other in terms)
    beside = terms.at(at + 1).kind == "when" or (
        terms.at(at + 1).says("by", "per") and terms.at(at + 2).says(*UNITS)
    )
    anywhere = any(other.kind == "when" or other.says("first", "last", "latest", *UNITS) for other in terms)
    timed = beside or spans or (anywhere and not term.held and term.senses.isdisjoint({"paid", *STATES}))
    if dates and timed and not (term.figures and term.named >= Fit.INFLECTED):
        term.columns = dates
        return True
    return False


def _as_named(term: Term, synonyms: Synonyms) -> None:
    if term.figures and all(map(is_a_code, term.figures)):
        term.figures, term.columns = [], [figure.column for figure in term.figures if figure.column]
    term.kind = "figure" if term.figures else "column"
    term.senses -= VERBS
    if term.kind == "column" and _identifies_records(term.columns[0], synonyms):
        term.kind = "record"


def _identifies_records(column: Column, synonyms: Synonyms) -> bool:
    senses, meaning = senses_of(column.name), synonyms.subject.meaning
    if column not in meaning.table.columns or senses & (ATTRIBUTES | THINGS):
        return False
    return bool(senses & RECORDS) and (
        meaning.of(column).role == "id"
        or (len(senses_in(column.name)) == 1 and meaning.of(column).distinct > _FEW)
    )


def _by_sense(term: Term, synonyms: Synonyms, counted: bool) -> bool:
    found = ((sense, synonyms.figures(sense)) for sense in FIGURES if sense in term.senses)
    meant, figures = next((pair for pair in found if pair[1]), ("", []))
    if counted and meant in VERBS and term.senses & RECORDS:  # Заказов may be “ordered”, but not if counted.
        figures = []
    for sense in sorted(term.senses & (THINGS | ATTRIBUTES | {"name", "code"})):
        if columns := synonyms.columns(sense):
            term.kind, term.columns = (
                "column",
                [column for column in columns if column in term.columns] or columns,
            )
            return True
    own = (
        term.held
        and (synonyms.is_ledger or synonyms.subject.is_report)
        and not term.senses & GENERAL - {"revenue"}
    )
    if figures and not (
        own and term.senses.isdisjoint({"inflow", "outflow", "profit", "net", "revenue", "balance"})
    ):
        lines = [f for f in term.figures if f.source and all(s & {meant, "total"} for s in senses_in(f.name))]
        named = lines[:1] or [figure for figure in figures if figure in term.figures]
        term.kind, term.figures = "figure", named or figures
        term.senses -= VERBS - {meant}
        return True
    for sense in sorted(term.senses & RECORDS):
        keys = [] if sense in ("record", "payment") else synonyms.columns(sense)
        if keys or synonyms.are_rows(sense):
            term.kind, term.columns = "record", keys[:1]
            return True
    for sense in sorted(term.senses):
        if columns := synonyms.stand_in(sense):
            term.kind, term.columns = "column", columns
            return True
    if counted and term.senses & {"revenue", "cost"} and not term.held:
        term.kind, term.columns = "record", []
    return term.kind != "word"


def _by_part(terms: Terms, at: int, synonyms: Synonyms) -> None:
    term = terms[at]
    if term.senses & THINGS or term.senses & {"revenue", "profit"}:  # Customer Type is no customer.
        term.columns, term.figures = [], []
    if term.senses & EVENTS and not terms.at(at - 1).says("by", "per", "sort"):  # Paid is a state, not a day.
        term.columns = [column for column in term.columns if not is_dated(column)]
    # Of Device Name and Device Type, a device is the first.
    term.columns = [c for c in term.columns if "name" in senses_of(c.name)] or term.columns
    held = term.held or _values_by_sense(term, synonyms)
    if term.senses & (THINGS | ATTRIBUTES) and term.holds == Fit.PART and not term.after:
        held = []  # Top accounts are not the rows that mention an account.
    if term.figures or (term.columns and not (held and "soft" in term.senses)):
        idle = "soft" in term.senses and not term.senses & NOUNS
        term.kind = "word" if idle else "figure" if term.figures else "column"
        lead = [figure for figure in term.figures if figure.name == synonyms.subject.meaning.lead[0].name]
        shortest = min((figure.name for figure in term.figures), key=len, default="")
        plainest = all(
            figure.name.startswith(shortest) for figure in term.figures
        )  # Price, before Price (plan).
        term.figures = lead or [f for f in term.figures if f.name == shortest or not plainest]
    elif held and not ("soft" in term.senses and term.holds == Fit.PART):
        term.kind, term.held = "value", held
    elif not term.senses & (IDLE | STATES | EVENTS | VERBS):
        term.kind = "unknown"


def _values_by_sense(term: Term, synonyms: Synonyms) -> list[Held]:
    """Women are F, and what was refunded is Returned."""
    wanted = term.senses & {
        "women",
        "men",
        "active",
        "cancelled",
        "won",
        "refund",
        "resolved",
        "shipped",
        "paid",
    }
    found = []
    for column, values in synonyms.subject.known_values.items() if wanted else ():
        alike = [v for v in values[:_FEW] if _says_just(v, wanted)]
        if "men" in wanted and "gender" in senses_of(column.name):
            alike += [value for value in values[:_FEW] if value in "Mm"]
        found += [Held(column, tuple(alike))] if alike and len(values) <= _FEW else []
    return found


def _says_just(value: str, senses: frozenset[str]) -> bool:
    """Closed Won is won, but Not paid and Partly paid aren't paid."""
    words = senses_in(value)
    return any(word & senses for word in words) and all(
        word & (senses | {"resolved", "status"}) for word in words
    )
