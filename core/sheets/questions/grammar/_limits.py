"""Numbers that figures are set against: over 10k, between 5 and 9, more than 60 days overdue."""

from decimal import Decimal

from core.sheets import Column
from core.sheets.meaning import Measure
from core.sheets.questions._columns import is_dated
from core.sheets.questions._comparisons import Comparer, Condition
from core.sheets.questions._subject import DAYS_OVERDUE, SIZE
from core.sheets.questions._words import Phrase
from core.sheets.questions.grammar._draft import Draft, Limit
from core.sheets.questions.grammar._terms import COMPARISONS, Fit, NotUnderstoodError, Term, Terms
from core.sheets.questions.grammar.naming._joining import VERBS
from core.sheets.questions.grammar.naming._synonyms import Synonyms

_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}
_AFTERWARDS = {"or-more": ">=", "plus": ">=", "or-less": "<="}
_OLDEST = 100
_BY_TIME = {"after": ">", "before": "<"}


def take_limits(terms: Terms, draft: Draft, synonyms: Synonyms) -> None:
    at = 0
    while at < len(terms):
        taken = _two_columns(terms, at, synonyms) or _state(terms, at, draft, synonyms)
        if not taken and (found := _comparison(terms, at)):
            at = _take(terms, at, found, draft, synonyms) - 1
        at += 1


def _comparison(terms: Terms, at: int) -> tuple[str, tuple[Decimal, ...], int] | None:
    """The operator, its numbers, and where they end."""
    term, second, third = (terms.at(at + step) for step in range(3))
    if term.says("negative", "positive"):
        return "<" if term.says("negative") else ">", (Decimal(0),), at + 1
    if term.says("between") and second.number is not None:
        last = at + 2 + third.says("and")
        high = terms.at(last).number
        return None if high is None else ("between", (second.number, high), last + 1)
    if term.says(*COMPARISONS, "older") and second.number is not None:
        return term.sense(COMPARISONS) or "older", (second.number,), at + 2
    if term.kind != "number" or term.number is None:
        return None
    if second.number is not None and "to" in second.after:
        return "between", (term.number, second.number), at + 2
    unit = second.kind == "figure" or second.says(*_DAYS_IN)
    if (sense := terms.at(at + 1 + unit).sense(_AFTERWARDS)) and terms.at(at + 1 + unit).kind == "word":
        del terms[at + 1 + unit]
        return _AFTERWARDS[sense], (term.number,), at + 1
    before = terms.at(at - 1)
    level = before.kind == "figure" and not term.after - {"is", "of"}
    counted = second.kind == "figure" and (term.number == 0 or "rating" in second.senses)
    counted |= second.kind == "record" and any(other.kind == "column" for other in terms[:at])
    ranked = any(
        t.says("top", "bottom", "largest", "smallest", "most", "fewest", "first", "last") for t in terms
    )
    return ("=", (term.number,), at + 1) if (level or counted) and not ranked else None


def _take(
    terms: Terms, at: int, found: tuple[str, tuple[Decimal, ...], int], draft: Draft, synonyms: Synonyms
) -> int:
    operator, values, end = found
    start = at - terms.at(at - 1).says("not")
    negated, term, following = start < at, terms[at], terms.at(end)
    if following.says(*_DAYS_IN) and not (terms.at(start - 1).kind == "figure" and operator != "older"):
        terms.fold(start, end + 1, kind="test", test=_age(terms, following, operator, values, synonyms))
        return start + 1
    end += following.says(*_DAYS_IN)
    on_groups = terms.at(start - 1).says("having") or bool(
        terms.at(start - 1).says("and") and draft.limits and draft.limits[-1].on_groups
    )
    figure, counts = None, False
    owner = start - 1 - terms.at(start - 1).says("by")
    owned = terms.at(owner).kind == "figure" and terms[owner].senses.isdisjoint(VERBS)
    if operator == "older":
        operator, figure = ">", next(iter(synonyms.figures("age")), None)
        if figure is None:
            raise NotUnderstoodError(term)
    elif following.kind == "figure" and not following.after - {"of", "in"}:
        if (
            terms.at(owner).kind == "figure"
            and "money" in terms[end - 1].senses
            and terms[owner].figures != following.figures
        ):
            raise NotUnderstoodError(following)
        figure, end = following.figure, end + 1
    elif following.kind == "column" and following.column.numeric and not following.after:
        terms.fold(
            start, end + 1, kind="test", test=_compare(synonyms, following.column, operator, values, negated)
        )
        return start + 1
    elif "employee" in terms.at(owner).senses and max(values) < _OLDEST and (ages := synonyms.figures("age")):
        figure = ages[0]
    elif (
        following.kind == "record"
        and not owned
        and not following.after
        and "money" not in terms[end - 1].senses
    ):
        counts, on_groups = True, True
        start -= terms.at(start - 1).says("having")
    elif terms.at(owner).kind == "figure":
        figure = terms[owner].figure
        # In “total sales over 100” the sales are still what is asked for.
        start = start if terms.at(owner - 1).says("total", "sum", "average", "count", "how-much") else owner
    elif (
        terms.at(owner).kind == "column"
        and terms[owner].named >= Fit.INFLECTED
        and terms[owner].column.numeric
    ):
        test = _compare(synonyms, terms[owner].column, operator, values, negated)
        terms.fold(owner, end, kind="test", test=test)
        return owner + 1
    elif terms.at(start - 1).says("and") and draft.limits:
        figure = draft.limits[-1].figure
    if terms.at(start - 1).says("or") or terms.at(end).says("or"):
        raise NotUnderstoodError(terms.at(end) if terms.at(end).says("or") else terms[start - 1])
    draft.limits.append(Limit(term, figure, operator, values, negated, counts, on_groups))
    del terms[start:end]
    return start


def _age(
    terms: Terms, unit: Term, operator: str, values: tuple[Decimal, ...], synonyms: Synonyms
) -> Condition:
    """So many days overdue, or else so many days old."""
    subject, period = synonyms.subject, unit.sense(_DAYS_IN)
    late = [term for term in terms.of_kind("test") if "overdue" in term.senses]
    operator = ">" if operator == "older" else operator
    if late and DAYS_OVERDUE in subject.debt_figures:
        days = tuple(value * _DAYS_IN[period] for value in values)
        late[0].test = _compare(
            synonyms, subject.column_of(subject.debt_figures[DAYS_OVERDUE]), operator, days
        )
        return late[0].test
    if not subject.date or operator[0] not in "<>":
        raise NotUnderstoodError(unit)
    terms[:] = [term for term in terms if not (term.kind == "unknown" and "age" in term.senses)]
    turned = operator.translate(str.maketrans("<>", "><"))
    ago = Phrase.whole(f"{values[0] * _DAYS_IN[period]:f} days ago")
    return Comparer(subject).compare(subject.date, turned, [ago])


def _compare(
    synonyms: Synonyms, column: Column, operator: str, values: tuple[Decimal, ...], negated: bool = False
) -> Condition:
    typed = [Phrase.whole(f"{value.normalize():f}") for value in values]
    unequal = operator == "!="
    return Comparer(synonyms.subject).compare(column, operator.lstrip("!"), typed, negated != unequal)


def row_test(limit: Limit, figure: Measure, synonyms: Synonyms) -> Condition:
    """In a ledger, over 1,000 is over 1,000 in either direction."""
    subject = synonyms.subject
    if figure.shaped:
        raise NotUnderstoodError(
            limit.term, f"{figure.name} is no figure of single rows. Group it by something."
        )
    either_side = subject.worked_column(SIZE) if not limit.figure and min(limit.values) > 0 else None
    unsided = either_side if figure in (*synonyms.money, *subject.meaning.usual) else None
    return _compare(
        synonyms, unsided or subject.column_of(figure), limit.operator, limit.values, limit.negated
    )


def _two_columns(terms: Terms, at: int, synonyms: Synonyms) -> bool:
    left, sign, right = (terms.at(at + step) for step in range(3))
    operator = sign.sense(COMPARISONS) or _BY_TIME.get(sign.sense(_BY_TIME), "")
    dated = all(term.kind == "column" and is_dated(term.columns[0]) for term in (left, right))
    if not (operator and sign.kind == "word" and (dated or left.kind == right.kind == "figure")):
        return False
    if not dated and (left.figure.shaped or right.figure.shaped):
        return False
    one, other = (t.column if dated else synonyms.subject.column_of(t.figure) for t in (left, right))
    test = Comparer(synonyms.subject).between_columns(one, operator.replace("!=", "<>"), other)
    terms.fold(at, at + 3, kind="test", test=test)
    return True


def _state(terms: Terms, at: int, draft: Draft, synonyms: Synonyms) -> bool:
    """Over budget and at a loss are limits, as they may be said of a row or of a department."""
    term = terms[at]
    if term.says("over-budget", "under-budget"):
        figures = [
            figure for figure in synonyms.subject.figures if figure.basis and figure.name == "Variance"
        ]
        operator = ">" if term.says("over-budget") else "<"
    elif term.kind == "figure" and "loss" in term.senses and not term.named:
        figures, operator = term.figures, "<"
    else:
        return False
    if not figures:
        raise NotUnderstoodError(term)
    if terms.saying("most", "largest", "top", "how-much"):
        term.kind, term.figures = "figure", figures
        draft.direction = "ascending" if operator == "<" else "descending"
        return True
    negated = terms.at(at - 1).says("not")
    draft.limits.append(Limit(term, figures[0], operator, (Decimal(0),), negated))
    terms[at - negated : at + 1] = [Term(term.start, term.end, term.text, frozenset({"and"}))] * (1 + negated)
    return True
