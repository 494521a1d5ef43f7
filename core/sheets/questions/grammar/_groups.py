"""Takes what to group by out of a question's terms."""

from dataclasses import replace

from core.sheets.language.phrases import THINGS
from core.sheets.questions._calendar import PERIODS
from core.sheets.questions._columns import is_dated
from core.sheets.questions._dimensions import Dimension, period_of
from core.sheets.questions.grammar._draft import Draft
from core.sheets.questions.grammar._periods import the_date
from core.sheets.questions.grammar._terms import UNITS, AmbiguousError, Fit, NotUnderstoodError, Term, Terms
from core.sheets.questions.grammar.naming._synonyms import Synonyms
from core.sheets.questions.grammar.naming._things import senses_of


def take_groups(terms: Terms, draft: Draft, synonyms: Synonyms) -> None:
    at, opener = 0, None
    while at < len(terms):
        term, before = terms[at], terms.at(at - 1)
        opener = None if "ranked" in term.senses else opener
        if term.says("by", "per", "averaged-over"):
            opener = terms.pop(at)
            continue
        targeted = before.says("count", "distinct", "max", "min") or (
            before.says("average", "median", "sum") and not terms.of_kind("figure", "record")
        )
        if term.kind == "column" and not opener and _only_qualifies(terms, at, draft, synonyms):
            del terms[at]
            continue
        if before.says("count") and term.says(*UNITS) and not opener:
            raise NotUnderstoodError(term)
        if targeted and term.kind == "column" and not opener:
            at += 1
            continue
        dimension, length = _dimension(
            terms,
            at,
            synonyms,
            bool(opener and _can_group(terms, at, draft, opener)),
            draft,
        )
        if not dimension:
            goes_on = (
                term.says("and", "times", "versus") and _dimension(terms, at + 1, synonyms, False, draft)[0]
            )
            if opener and (term.kind == "figure" or term.says("count")) and draft.rank:
                term.senses |= {"key"}
            opener = opener if goes_on else None
            at += not (goes_on and opener and terms.pop(at))
            continue
        del terms[at : at + length]
        opener = opener or (Term(0, 0, "", frozenset({"by"})) if length == 3 else None)
        if opener and (opener.says("averaged-over") or _is_averaged_over(terms, opener, dimension, draft)):
            draft.per, opener = dimension, None
            terms.take("average")
        else:
            (draft.groups if opener else draft.subjects).append(dimension)
            draft.words |= {"by-header"} if not opener and term.named == Fit.EXACT else set()
    _join_periods(draft)


def _only_qualifies(terms: Terms, at: int, draft: Draft, synonyms: Synonyms) -> bool:
    """The average age of employees is one figure, as is average customer spend."""
    term, meaning = terms[at], synonyms.subject.meaning
    near = (
        terms
        if synonyms.is_about_people and "employee" in term.senses
        else (terms.at(at - 1), terms.at(at + 1))
    )
    figure = next((other for other in near if other.kind == "figure"), None)
    functions = terms.saying("average", "median", "total", "sum", "how-much")
    if (
        not (figure and functions and term.senses & THINGS)
        or draft.rank
        or terms.saying("list", "split")
        or terms.at(at - 1).says("which", "count")
    ):
        return False
    repeated = (
        term.column in meaning.table.columns and meaning.of(term.column).distinct < 0.9 * meaning.table.rows
    )
    if functions[0].says("average") and repeated and all(each.adds_up for each in figure.figures):
        terms.insert(at + 1, replace(term))
        terms.insert(at + 1, Term(term.start, term.start, "", frozenset({"averaged-over"})))
    return True


def _can_group(terms: Terms, at: int, draft: Draft, opener: Term) -> bool:
    """Whether a figure or a key may be grouped by: count by rating, but not top 5 by revenue."""
    term = terms[at]
    if term.kind == "record":
        return not (draft.rank and not terms.of_kind("figure")) and not (
            opener.says("per") and terms.saying("average")
        )
    others = [t for t in terms if t is not term and (t.kind in ("figure", "record") or t.says("count"))]
    level = term.kind == "figure" and not term.figures[0].adds_up
    return bool(others) and (not draft.rank or (level and not draft.subjects and not terms.of_kind("record")))


def _dimension(
    terms: Terms, at: int, synonyms: Synonyms, anything: bool, draft: Draft
) -> tuple[Dimension | None, int]:
    """With `anything`, even a figure groups."""
    # A column called Year will do for years, unless they have to be dates.
    plain = not (draft.extra or draft.versus or draft.chart or terms.saying("averaged-over", "average"))
    commanded = draft.says("pivot")
    subject, term = synonyms.subject, terms.at(at)
    start = at
    at += term.says("calendar", "fiscal")
    unit, following = terms.at(at), terms.at(at + 1)
    if unit.says(*UNITS):
        own = [column for column in unit.columns if unit.named >= Fit.INFLECTED and not is_dated(column)]
        named = following.kind == "column" and "of" in following.after
        if named and not is_dated(following.column):
            raise NotUnderstoodError(
                following, f"{following.column.name} holds no dates, so it has no {unit.text}."
            )
        spelt_so = bool(own) and unit.text == own[0].name
        preferred = (
            spelt_so or (plain and unit.says("year")) or (plain and commanded and unit.named == Fit.EXACT)
        )
        if own and not named and (not subject.date or (preferred and at == start)):
            return Dimension(own[0]), at + 1 - start
        if own and not named and subject.grain(subject.date or own[0]) not in ("", unit.sense(UNITS)):
            return Dimension(own[0]), at + 1 - start
        dates = [t for t in terms.of_kind("column") if is_dated(t.columns[0])]
        column = following.column if named else dates[0].column if dates else the_date(subject, unit)
        return period_of(
            subject, column, unit.sense(UNITS), calendar=term.says("calendar")
        ), at + 1 + named - start
    if term.kind == "column" or (anything and term.kind == "record" and term.columns):
        column = term.column
        skipped = following.says("by", "per") and terms.at(at + 2).says(*UNITS)
        if is_dated(column) and (unit := terms.at(at + 1 + skipped)).says(*UNITS):
            return period_of(subject, column, unit.sense(UNITS)), 2 + skipped
        period = PERIODS.get(column.name.casefold(), "") or subject.grain(column)
        return (period_of(subject, column, period) if period and is_dated(column) else Dimension(column)), 1
    if anything and term.kind == "figure" and term.figure.column:
        return Dimension(term.figure.column), 1
    return None, 0


def _is_averaged_over(terms: Terms, opener: Term, dimension: Dimension, draft: Draft) -> bool:
    """Average sales per month is one figure. Average salary per department is one for each."""
    figures = [figure for term in terms.of_kind("figure") for figure in term.figures]
    if (
        not (opener.says("per") and terms.saying("average"))
        or draft.per
        or not all(f.adds_up for f in figures)
    ):
        return False
    if figures and terms.of_kind("record"):  # The average order value.
        return False
    if dimension.period and any(
        term.senses & {"salary"} and term.text != "payroll" and opener.text != "per"
        for term in terms.of_kind("figure")
    ):
        term = terms.of_kind("figure")[0]  # Each person's, or everyone's together.
        raise AmbiguousError(
            opener,
            [f"each row's {term.figure.name}", f"the total of each {dimension.period}"],
            ["", f"averaged over {dimension.period}"],
        )
    return bool(dimension.period not in ("", "weekday") or senses_of(dimension.column.name) & THINGS)


def _join_periods(draft: Draft) -> None:
    """Ship Date by month is the month of Ship Date."""
    every = [*draft.subjects, *draft.groups]
    dates = [each for each in every if is_dated(each.column) and not each.period]
    periods = [each for each in every if each.period]
    if len(dates) == 1 and periods:
        for dimensions in (draft.subjects, draft.groups):
            dimensions[:] = [
                replace(each, column=dates[0].column) if each.period else each
                for each in dimensions
                if each != dates[0]
            ]
