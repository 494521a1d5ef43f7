"""Takes the figures out of a question's terms, each with its function."""

from core.sheets import Column
from core.sheets.language.phrases import THINGS
from core.sheets.meaning import ROWS, Measure
from core.sheets.questions._columns import is_dated
from core.sheets.questions._question import Asked
from core.sheets.questions.grammar._draft import Draft
from core.sheets.questions.grammar._terms import Fit, NotUnderstoodError, Term, Terms
from core.sheets.questions.grammar.naming._joining import VERBS
from core.sheets.questions.grammar.naming._synonyms import Synonyms
from core.sheets.questions.grammar.naming._things import senses_of

_FUNCTIONS = ("distinct", "average", "median", "max", "min", "sum", "total")


def count_quantities(terms: Terms, synonyms: Synonyms) -> None:
    """In most languages, the quantity of customers is their number."""
    for at, term in enumerate(terms):
        for step in (1, -1) if "quantity" in term.senses or term.says("count") else ():
            other = terms.at(at + step)
            joined = not (other if step > 0 else term).after - {"of"} and not terms.at(at + step - 1).says(
                "by", "per"
            )
            countable = other.kind == "record" or (other.kind == "column" and other.senses & THINGS)
            goods = term.kind == "figure" and (
                "product" in other.senses or (term.text.isascii() and step < 0)
            )
            if joined and countable and not goods and not terms.at(at - 1).says("count"):
                term.kind, term.senses = "word", term.senses - {"quantity"} | {"count"}
                terms[at], terms[at + step] = (term, other) if step > 0 else (other, term)
                return


def take_figures(terms: Terms, draft: Draft, synonyms: Synonyms) -> None:
    for word in terms.saying("count"):
        _take_count(terms, word, draft, synonyms)
    pending: list[str] = []
    applied: list[str] = []
    for term in list(terms):
        if term.counted:
            at = 0 if "key" in term.senses else len(draft.figures)
            draft.figures[at:at] = term.counted
            pending = [function for function in pending if function not in ("total", "distinct")]
        elif term.says(*_FUNCTIONS):
            pending.append(term.sense(_FUNCTIONS))
        elif (
            term.kind == "figure"
            or (term.kind == "column" and pending)
            or (term.columns and "distinct" in pending)
        ):
            applied = _telling(pending) or (applied if term.kind == "figure" else [])
            _add_figure(term, applied or [""], draft, synonyms)
            pending = []
        elif term.kind == "record":
            at = terms.index(term)
            joined = any(
                terms.at(at + step).says("and") and terms.at(at + 2 * step).kind == "figure"
                for step in (-1, 1)
            ) and not terms.saying("list")
            if joined and not pending:
                draft.figures.append(count_of(term, synonyms))
            elif (
                draft.record
                and term.columns != draft.record.columns
                and "record" not in term.senses | draft.record.senses
            ):
                raise NotUnderstoodError(term)
            else:
                draft.record = term
        elif term.kind == "column":
            raise NotUnderstoodError(term)
        elif term.says(","):
            applied = []
    terms[:] = [
        t
        for t in terms
        if t.kind not in ("figure", "record", "column", "counted") and not t.says(*_FUNCTIONS)
    ]
    if (
        pending
        and draft.figures
        and not draft.figures[-1].function
        and draft.figures[-1].measure.kind != "rows"
    ):
        last = draft.figures.pop().measure
        draft.figures += [asked(last, function, synonyms) for function in _telling(pending)]
    else:
        draft.functions = _telling(pending)


def _telling(functions: list[str]) -> list[str]:
    return [function for function in functions if function != "total"] or functions[:1]


def _add_figure(term: Term, functions: list[str], draft: Draft, synonyms: Synonyms) -> None:
    measure = term.figure if term.kind == "figure" else as_measure(term.column)
    found = [asked(measure, function, synonyms, term) for function in functions]
    draft.figures[:] = [*found, *draft.figures] if "key" in term.senses else [*draft.figures, *found]
    draft.loose |= {measure} if term.named < Fit.INFLECTED else set()
    draft.words |= term.senses & {"selling", "buy", "spend", "owed", "amount", "paid", "earn"}


def as_measure(column: Column) -> Measure:
    return Measure(column.name, column.sql, "unknown", column=column)


def asked(measure: Measure, function: str, synonyms: Synonyms, term: Term | None = None) -> Asked:
    column, term = measure.column, term or Term(0, 0, measure.name)
    if function in ("sum", "total", "average", "median") and column and not column.numeric:
        held = "dates" if is_dated(column) else "text"
        raise NotUnderstoodError(
            term, f"{column.name} holds {held}, so it has no {function}. Try “count” or “distinct”."
        )
    if column and column.mixed_units and not measure.apart and function not in ("count", "distinct"):
        mix = " and ".join(column.mixed_units)
        raise NotUnderstoodError(
            term, f"{column.name} mixes {mix}. Add a column named Currency that gives each row's."
        )
    if function == "total":  # the total headcount is still the latest
        return Asked(measure, "" if measure.adds_up or measure.ratio else "sum")
    if function == "average" and measure.ratio:
        return Asked(measure, function if measure.column else "")
    return Asked(measure, function)


def key_of_records(record: Term, synonyms: Synonyms) -> Column | None:
    """The column that tells records apart, where one has several rows."""
    meaning = synonyms.subject.meaning
    once = next((figure.once.key for figure in meaning.usual if figure.once), None)
    key = record.columns[0] if record.columns else once if record.senses & {"order", "invoice"} else None
    return key if key and meaning.of(key).distinct < meaning.table.rows else None


def count_of(term: Term, synonyms: Synonyms) -> Asked:
    """Each customer or invoice counts once however many rows it has."""
    meaning = synonyms.subject.meaning
    if term.kind == "record":
        key = key_of_records(term, synonyms)
        return Asked(as_measure(key), "distinct") if key else Asked(ROWS)
    column, things = term.column, term.senses & THINGS
    codes = [c for c in meaning.with_role("id") if things & senses_of(c.name) and "code" in senses_of(c.name)]
    column = codes[0] if len(codes) == 1 and term.named < Fit.EXACT else column
    is_a_row = things and not meaning.date and column in meaning.table.columns and not column.nulls
    if (
        is_a_row
        and meaning.of(column).distinct >= 0.9 * meaning.table.rows
        and meaning.of(column).role != "id"
    ):
        return Asked(ROWS)
    return Asked(as_measure(column), "distinct")


def _take_count(terms: Terms, word: Term, draft: Draft, synonyms: Synonyms) -> None:
    at = terms.index(word)
    distinct = terms.at(at + 1).says("distinct") or terms.at(at - 1).says("distinct")
    rest = next(
        (terms[at + 1 : n] for n in range(at + 1, len(terms)) if terms[n].says("and")), terms[at + 1 :]
    )
    target = next((t for t in (*rest, *terms[:at][-1:]) if t.kind in ("column", "record", "figure")), None)
    verb = next((t for t in terms.of_kind("figure") if t.senses & VERBS), None)
    goods = synonyms.figures("quantity") if verb and verb.senses & {"selling", "buy"} else []
    terms.remove(word)
    terms.take(*["distinct"] * distinct)
    literal = (
        word.text.casefold() == "count" and target and target.named == Fit.EXACT and "of" in target.after
    )
    if target and (literal or (distinct and target.kind == "figure")):
        measure = target.figure if target.kind == "figure" else as_measure(target.column)
        found = [Asked(measure, "distinct" if distinct else "count")]
    elif target and target.kind != "figure":
        found = [count_of(target, synonyms)]
        found += map(Asked, goods[:1] if "product" in target.senses and not distinct else [])
    elif target and target is verb and goods:
        found = [Asked(goods[0])]
    elif target and _is_counted_by_adding(word, target):
        return
    else:
        found = [Asked(ROWS)]
        if (
            target
            and not target.figure.shaped
            and (target.figure not in synonyms.money or synonyms.is_a_side(target.figure))
        ):
            draft.tests.append(synonyms.is_given(target.figure))
    terms[:] = [term for term in terms if term is not target and term is not verb]
    terms.insert(
        min(at, len(terms)), Term(word.start, word.end, word.text, word.senses, kind="counted", counted=found)
    )
    draft.words |= {"count"}


def _is_counted_by_adding(word: Term, target: Term) -> bool:
    """How many units; and in languages with one word for how many and how much, how much revenue."""
    figure = target.figure
    counts = figure.kind in ("quantity", "stock", "unknown", "level") and not figure.currency
    counts &= target.named >= Fit.INFLECTED or target.senses.isdisjoint({"revenue", "cost", "payment"})
    return counts or ("how-much" in word.senses and "payment" not in target.senses)
