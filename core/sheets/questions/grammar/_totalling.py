"""The question of a draft that asks for totals."""

from dataclasses import replace
from typing import Literal

from core.sheets import Column
from core.sheets.meaning import ROWS
from core.sheets.questions._columns import is_dated
from core.sheets.questions._comparisons import all_of
from core.sheets.questions._dimensions import Dimension, usual_dimensions
from core.sheets.questions._question import Asked, Bound, Question
from core.sheets.questions.grammar._draft import Draft, Limit, Rank
from core.sheets.questions.grammar._figures import as_measure, asked, count_of, key_of_records
from core.sheets.questions.grammar._listing import BY_DATE, default_figures, test_of_rows
from core.sheets.questions.grammar._terms import NotUnderstoodError, Term
from core.sheets.questions.grammar.naming._synonyms import Synonyms
from core.sheets.questions.grammar.naming._things import senses_of

_NEGATED = {">": "<=", "<": ">=", ">=": "<", "<=": ">", "=": "!=", "!=": "="}


def _figures(draft: Draft, synonyms: Synonyms, whole: Term) -> list[Asked]:
    figures, record, rank = list(draft.figures), draft.record, draft.rank
    keys = [key for key, _ in draft.keys if isinstance(key, Asked)]
    keys = [next((each for each in figures if each.measure == key.measure), key) for key in keys]
    figures = list(dict.fromkeys([*keys, *figures]))
    if rank and rank.sense in ("most", "fewest") and draft.says("selling", "buy") and draft.says("goods"):
        figures[:0] = map(Asked, synonyms.figures("quantity")[:1])
    if (
        draft.says("amount")
        and draft.says("unpaid", "overdue")
        and figures
        and figures[0].measure in draft.loose
    ):
        figures[:1] = [Asked(figure, figures[0].function) for figure in synonyms.figures("owed")] or figures[
            :1
        ]
    if figures:
        return figures
    if any(limit.counts for limit in draft.limits) and record:
        return [count_of(record, synonyms)]
    usual = (
        synonyms.money if record and not draft.says("unpaid", "overdue") else default_figures(draft, synonyms)
    )
    functions = [function for function in draft.functions if function != "total"]
    if functions and not (usual or draft.per):
        raise NotUnderstoodError(whole, f"Say which column to take the {functions[0]} of.")
    if functions:
        return [asked(figure, function, synonyms) for figure in usual for function in functions]
    amounts = [Asked(figure) for figure in usual]
    if record and not (rank and rank.sense not in ("most", "fewest") and not draft.says("by")):
        count, money = count_of(record, synonyms), [each for each in amounts if each.measure.adds_up]
        amount_first = draft.says("how-much") or "payment" in record.senses or draft.says("unpaid", "overdue")
        alone = (
            draft.part
            or draft.per
            or draft.versus
            or draft.extra
            or draft.chart
            or ("order" in record.senses and not draft.functions)
        )
        return (
            (money or [count])
            if draft.says("how-much")
            else [count]
            if alone
            else [*money, count]
            if amount_first
            else [count, *money]
        )
    counted_too = synonyms.is_about_people and not (
        rank or draft.limits or draft.functions or draft.chart or draft.says("pivot", "how-much")
    )
    return [Asked(ROWS), *amounts] if counted_too or not amounts else amounts


def totals_question(draft: Draft, synonyms: Synonyms, whole: Term) -> Question:
    if draft.extra == "share" and draft.subjects[1:] and not draft.figures:
        raise NotUnderstoodError(whole, "Say what the share is to be of, and what to split it by.")
    if draft.versus and draft.versus.keep and any(each.period for each in (*draft.subjects, *draft.groups)):
        raise NotUnderstoodError(
            whole, "I can say who is new or lost in one period at a time. Name the period."
        )
    _count_the_subject(draft, synonyms)
    figures, rank = _with_extremes(draft, _figures(draft, synonyms, whole))
    of_each = bool(rank and ((draft.subjects and draft.groups) or rank.of_each))
    dimensions = _dimensions(draft, rank, of_each, synonyms)
    bounded = [limit for limit in draft.limits if _is_on_groups(limit, draft, figures, synonyms)]
    amounts = [each.measure for each in figures if not each.counts] or synonyms.money
    tests = [
        *draft.tests,
        *(test_of_rows(limit, amounts, synonyms) for limit in draft.limits if limit not in bounded),
    ]
    if bounded:
        dimensions, figures = _bounded(draft, bounded, dimensions, figures, synonyms)
    touched = [*(d.column for d in dimensions), *(c for test in tests for c in test.columns)]
    figures = [
        _by_line(each, draft, touched, synonyms)
        for each in (*figures, *_companions(draft, figures, synonyms))
    ]
    per, key = draft.per, key_of_records(draft.record, synonyms) if draft.record else None
    averaged = all(
        each.function == "average" and each.measure.adds_up and not each.measure.once for each in figures
    )
    if key and averaged and not per:  # The average order, where an order has several rows.
        per, figures = Dimension(key), [Asked(each.measure) for each in figures]
    if draft.extra in ("growth", "running") and not any(is_dated(d.column) for d in dimensions):
        dimensions += _over_time(synonyms, whole)
    top = 0 if not rank or draft.extra == "growth" else rank.count or (1 if of_each else rank.unsaid)
    return Question(
        tuple(dict.fromkeys(figures)),
        tuple(dimensions),
        all_of(*tests),
        top=top if rank and rank.descending else -top,
        top_of_each=of_each and bool(top),
        having=tuple(bound for limit in bounded for bound in _bounds(limit)),
        order=_order(draft) if dimensions and not top else "",
        extra=draft.extra,
        per=per,
        part=draft.part,
        versus=draft.versus,
        chart=draft.chart,
    )


def _count_the_subject(draft: Draft, synonyms: Synonyms) -> None:
    """Customers by region is how many there are in each."""
    split = draft.groups or draft.per or draft.part or draft.functions == ["total"]
    measured = draft.figures or draft.rank or draft.record or draft.versus or draft.limits
    listed = (
        not draft.subjects
        or draft.subjects[0].period
        or (draft.says("list", "who", "which", "split") and not draft.part)
    )
    if split and not (measured or listed):
        column = draft.subjects.pop(0).column
        term = Term(0, 0, column.name, senses_of(column.name), "column", columns=[column])
        filled = draft.says("pivot") and draft.says("by-header")
        draft.figures = [Asked(as_measure(column), "count") if filled else count_of(term, synonyms)]


def _with_extremes(draft: Draft, figures: list[Asked]) -> tuple[list[Asked], Rank | None]:
    """The highest salary by department is each one's maximum, and ranks nothing."""
    if not (rank := draft.rank):
        return figures, None
    compared = draft.versus or draft.says("versus", "difference")
    if compared and not (draft.subjects or draft.groups):  # How much higher was one than the other.
        return figures, None
    if rank.sense in BY_DATE:
        raise NotUnderstoodError(rank.term)
    ranks = draft.subjects or rank.count or draft.versus or draft.says("which", "when")
    worked_out = any(each.function or each.measure.kind == "rows" for each in figures)
    if ranks or worked_out or rank.sense not in ("largest", "smallest") or not draft.groups:
        return figures, rank
    return [Asked(each.measure, "max" if rank.descending else "min") for each in figures], None


def _dimensions(draft: Draft, rank: Rank | None, of_each: bool, synonyms: Synonyms) -> list[Dimension]:
    named = [*draft.groups, *draft.subjects] if of_each else [*draft.subjects, *draft.groups]
    crowded = draft.part or draft.per or named[1:] or (named and (rank or draft.versus))
    dimensions = list(dict.fromkeys([*named, *draft.shown_apart[: not crowded]]))
    if rank and not dimensions:
        raise NotUnderstoodError(rank.term, f"Say what to rank, such as {_example(synonyms)}.")
    return dimensions


def _example(synonyms: Synonyms) -> str:
    return next((column.name for column in synonyms.subject.meaning.labels), "months")


def _over_time(synonyms: Synonyms, whole: Term) -> list[Dimension]:
    if not synonyms.subject.date:
        raise NotUnderstoodError(
            whole, f"{synonyms.subject.meaning.table.file} has no column of dates to go by."
        )
    return list(usual_dimensions(synonyms.subject, prefer_time=True))


def _order(draft: Draft) -> Literal["", "ascending", "descending", "name"]:
    key, descending = draft.keys[0] if draft.keys else (None, None)
    if draft.direction == "alphabetical" or (isinstance(key, Column) and not is_dated(key)):
        return "name"
    if isinstance(key, Column) or not (draft.direction or draft.says("sort")):
        return ""
    return "ascending" if draft.direction == "ascending" or descending is False else "descending"


def _is_on_groups(limit: Limit, draft: Draft, figures: list[Asked], synonyms: Synonyms) -> bool:
    """Customers with revenue over 10,000 is about each customer's total. Orders over 10,000 is about rows."""
    figure = limit.figure or figures[0].measure
    if limit.on_groups or figure.shaped:
        return True
    counted = figures[0].function == "distinct" and figures[0].measure.column
    things = counted and senses_of(counted.name).isdisjoint({"order", "invoice"}) and figure.adds_up
    summed = figure.adds_up or bool(figure.ratio) or figures[0].function == "average"
    return bool((draft.subjects and summed and not draft.record) or things)


def _bounded(
    draft: Draft, limits: list[Limit], dimensions: list[Dimension], figures: list[Asked], synonyms: Synonyms
) -> tuple[list[Dimension], list[Asked]]:
    if (
        figures[0].function == "distinct"
        and figures[0].measure.column
        and dimensions in ([], [Dimension(figures[0].measure.column)])
    ):
        dimensions, figures = (
            [Dimension(figures[0].measure.column)],
            [],
        )  # How many customers: each is listed.
    counted = count_of(draft.record, synonyms) if draft.record and any(t.counts for t in limits) else None
    limited = {limit.figure for limit in limits if limit.figure}
    if counted:
        limited, figures = limited | {counted.measure}, [counted, *figures]
    elif limited - {each.measure for each in figures[:1]} or not figures:
        if not (measure := next(iter(limited or synonyms.money), None)):
            raise NotUnderstoodError(limits[0].term)
        figures = [Asked(measure), *figures]
    if not dimensions or len(limited) > 1:
        raise NotUnderstoodError(
            limits[0].term,
            f"Say whose total is to be {limits[0].term.text} that, such as each {_example(synonyms)}'s.",
        )
    return dimensions, figures


def _bounds(limit: Limit) -> list[Bound]:
    if limit.operator == "between" and limit.negated:
        raise NotUnderstoodError(limit.term)
    if limit.operator == "between":
        return [Bound(">=", limit.values[0]), Bound("<=", limit.values[1])]
    return [Bound(_NEGATED[limit.operator] if limit.negated else limit.operator, limit.values[0])]


def _by_line(figure: Asked, draft: Draft, touched: list[Column], synonyms: Synonyms) -> Asked:
    """An order's total can't be split by product, but the value of its lines can."""
    measure = figure.measure
    if not measure.once or (draft.figures and measure not in draft.loose):
        return figure
    if all(
        column.name in (*measure.once.split_by, measure.once.key.name) or is_dated(column)
        for column in touched
    ):
        return figure
    lines = [
        f for f in synonyms.subject.figures if not f.once and f.kind in ("amount", "revenue") and f.basis
    ]
    return replace(figure, measure=lines[0]) if lines else figure


def _companions(draft: Draft, figures: list[Asked], synonyms: Synonyms) -> list[Asked]:
    """Budget against actual comes with the variance, and a best seller with its units."""
    names, subject = [each.measure.name for each in figures], synonyms.subject
    if (
        draft.says("versus", "compare", "difference")
        and len(names) == 2
        and not draft.versus
        and not draft.chart
    ):
        return [Asked(f) for f in subject.figures if f.basis in (" − ".join(names), " − ".join(names[::-1]))][
            :1
        ]
    if (
        draft.says("selling", "buy")
        and len(names) == 1
        and figures[0].measure in draft.loose
        and not draft.versus
    ):
        sold = any("product" in senses_of(each.column.name) for each in draft.subjects) and draft.rank
        units = [f for f in synonyms.figures("quantity")[:1] if f.shaped == figures[0].measure.shaped]
        return [Asked(figure) for figure in units] if sold else []
    return []
