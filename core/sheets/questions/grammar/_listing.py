"""The question of a draft that asks for rows."""

from core.sheets import Column
from core.sheets.meaning import Measure
from core.sheets.questions._columns import is_dated
from core.sheets.questions._comparisons import Condition, all_of
from core.sheets.questions._question import Question, Sort
from core.sheets.questions._subject import SIZE
from core.sheets.questions.grammar._draft import Draft, Limit
from core.sheets.questions.grammar._limits import row_test
from core.sheets.questions.grammar._terms import NotUnderstoodError, Term
from core.sheets.questions.grammar.naming._synonyms import Synonyms

BY_DATE = ("first", "last", "latest")


def default_figures(draft: Draft, synonyms: Synonyms) -> list[Measure]:
    subject = synonyms.subject
    if limited := [limit.figure for limit in draft.limits if limit.figure and limit.figure.adds_up]:
        return limited[:1]
    if draft.says("unpaid", "overdue") and subject.debts:
        return synonyms.figures("owed")
    if subject.meaning.reading == "open items":
        return list(dict.fromkeys([*synonyms.money, *subject.meaning.usual]))
    if (
        synonyms.is_about_people
        and draft.rank
        and draft.rank.sense in ("top", "bottom")
        and not draft.rank.count
    ):
        raise NotUnderstoodError(draft.rank.term, f"Say by what figure someone is “{draft.rank.term.text}”.")
    return list(subject.meaning.usual)


def rows_question(draft: Draft, synonyms: Synonyms, whole: Term) -> Question:
    subject, rank = synonyms.subject, draft.rank
    named = [each.measure for each in draft.figures]
    usual = (
        named or [limit.figure for limit in draft.limits if limit.figure] or default_figures(draft, synonyms)
    )
    if draft.record and not named and not draft.says("unpaid", "overdue"):
        usual = [limit.figure for limit in draft.limits if limit.figure] or synonyms.money
    tests = [*draft.tests, *(test_of_rows(limit, usual, synonyms) for limit in draft.limits)]
    tests += [
        synonyms.is_given(figure) for figure in named[:1] if synonyms.is_a_side(figure) and not draft.limits
    ]
    unsaid = draft.direction != "ascending" if draft.direction or rank else None
    sorts = []
    for key, descending in draft.keys:
        column = key if isinstance(key, Column) else subject.column_of(key.measure)
        downwards = (
            descending
            if descending is not None
            else rank.descending
            if rank and column.type != "text"
            else unsaid
            if draft.direction
            else None
        )
        sorts.append(Sort(column, column.numeric if downwards is None else downwards))
    if not sorts and draft.direction == "alphabetical" and subject.meaning.naming:
        sorts = [Sort(draft.subjects[0].column if draft.subjects else subject.meaning.naming)]
    elif not sorts and rank and rank.sense in BY_DATE:
        sorts = _by_date(draft, synonyms)
    elif not sorts and (rank or draft.direction or draft.says("sort")):
        if not usual or usual[0].shaped:
            raise NotUnderstoodError(whole, "Say which column to sort by.")
        if synonyms.is_ledger and not (named or tests) and draft.record and "payment" in draft.record.senses:
            usual = named = synonyms.figures("outflow")
            tests += map(synonyms.is_given, named)
        either_side = None if named else subject.worked_column(SIZE)
        sorts = [
            Sort(either_side or subject.column_of(usual[0]), rank.descending if rank else unsaid is not False)
        ]
    columns = [*draft.columns, *(each.column for each in draft.subjects)]
    columns += [subject.column_of(figure) for figure in named] if columns or named[1:] else []
    columns += (
        [subject.date] if draft.says("when") and subject.date and not any(map(is_dated, columns)) else []
    )
    chosen = (
        draft.columns
        or draft.says("filter")
        or (len(columns) > 1 and not (rank or draft.says("which", "who")))
    )
    if not chosen:
        tested = {column for test in tests for column in test.columns}
        lookup = [c for c in columns if c not in tested and c != subject.meaning.naming]
        columns = columns if lookup and not rank and tests else []
    top = (rank.count or rank.unsaid) if rank else 0
    return Question(
        (), condition=all_of(*tests), top=top, sorts=tuple(sorts), columns=tuple(dict.fromkeys(columns))
    )


def _by_date(draft: Draft, synonyms: Synonyms) -> list[Sort]:
    """The oldest employee goes by age, and the first rows of a table with no dates by their place."""
    assert draft.rank
    dates = [each.column for each in draft.subjects if is_dated(each.column)]
    ages = synonyms.figures("age") if draft.rank.term.text.casefold() in ("oldest", "youngest") else []
    if ages and not dates:
        return [Sort(synonyms.subject.column_of(ages[0]), not draft.rank.descending)]
    if column := next(iter(dates), synonyms.subject.date):
        return [Sort(column, draft.rank.descending)]
    if draft.rank.descending or not (draft.record and "record" in draft.record.senses):
        raise NotUnderstoodError(
            draft.rank.term, f"I can't tell which date “{draft.rank.term.text}” goes by."
        )
    return []


def test_of_rows(limit: Limit, usual: list[Measure], synonyms: Synonyms) -> Condition:
    if not (figure := limit.figure or next(iter(usual), None)) or figure.kind == "rows":
        raise NotUnderstoodError(limit.term, f"Say which column is to be {limit.term.text} that.")
    return row_test(limit, figure, synonyms)
