"""A follow-up changes what it names, and keeps the rest of the question before."""

from dataclasses import replace

from core.sheets.questions._columns import is_dated
from core.sheets.questions._comparisons import Condition
from core.sheets.questions._question import Asked, Question
from core.sheets.questions.grammar._draft import Draft


def is_follow_up(draft: Draft) -> bool:
    stands_alone = draft.figures or draft.subjects or draft.record or draft.says("who")
    return draft.says("now", "only", "also", "continues") or not stands_alone


def period_of_question(question: Question | None) -> Condition | None:
    tests = question.condition.each if question and question.condition else ()
    return next((test for test in tests if all(map(is_dated, test.columns))), None)


def inherit(draft: Draft, before: Question) -> None:
    """Before the draft is shaped."""
    if before.part and not draft.part:
        # After Acme's share, “and Globex?” asks for Globex's, and not for Acme's share of Globex.
        draft.part = next((test for test in draft.tests if test.columns == before.part.columns), None)
        draft.tests = [test for test in draft.tests if test is not draft.part]
    tested = {column for test in (*draft.tests, *filter(None, [draft.part])) for column in test.columns}
    tested |= {limit.figure.column for limit in draft.limits if limit.figure and limit.figure.column}
    tested |= {draft.versus.column} if draft.versus else set()
    kept = [
        test
        for test in (before.condition.each if before.condition else ())
        if tested.isdisjoint(test.columns)
    ]
    excluded = [test for test in draft.tests if " not " in test.text or " != " in test.text]
    chooses = bool(draft.tests or draft.limits)
    draft.tests[:0] = before.condition.each if before.condition and excluded else kept
    regrouped = bool(draft.groups or draft.subjects or draft.says("who"))
    if not before.figures:
        draft.words |= (
            set() if regrouped or draft.figures or draft.functions or draft.says("how-much") else {"filter"}
        )
        if draft.says("filter") and not (draft.keys or (draft.rank and not before.sorts)):
            draft.keys = [
                (sort.column, sort.descending if not (draft.direction or draft.rank) else None)
                for sort in before.sorts
            ]
        return
    if draft.says("list") or (draft.record and draft.says("show", "which") and not regrouped):
        return
    if draft.functions and not draft.figures:
        draft.figures = [
            Asked(each.measure, f.replace("total", "")) for each in before.figures for f in draft.functions
        ]
    elif draft.says("also") or not (draft.figures or (draft.record and not chooses)):
        draft.figures[:0] = before.figures
    if not regrouped:
        last = len(before.groups) - 1 if before.top_of_each else 0
        draft.groups, draft.subjects = list(before.groups[:last]), list(before.groups[last:])
    elif draft.says("also"):
        draft.subjects[:0] = before.groups
    elif draft.groups and not draft.subjects:
        draft.subjects, draft.groups = draft.groups, []


def carried_over(question: Question, before: Question, draft: Draft) -> Question:
    """After it is shaped: the ranking, the comparison and the chart hold while they still apply."""
    if not (question.figures and before.figures):
        same = not question.figures and not before.figures
        top = question.top or before.top
        return replace(question, top=top, columns=question.columns or before.columns) if same else question
    same_groups = question.groups == before.groups
    timed = any(is_dated(group.column) for group in question.groups)
    ranked = question.groups and (same_groups or not timed) and not (question.top or question.order)
    dated = any(is_dated(column) for test in draft.tests for column in test.columns)
    plain = not (question.versus or question.part or question.per or question.extra)
    return replace(
        question,
        top=before.top if ranked else question.top,
        top_of_each=before.top_of_each if ranked and same_groups else question.top_of_each,
        order=before.order if ranked else question.order,
        having=question.having
        or (before.having if same_groups and question.figures == before.figures else ()),
        extra=before.extra if plain and (timed or before.extra == "share") else question.extra,
        per=before.per if plain else question.per,
        part=before.part if plain else question.part,
        versus=before.versus if plain and not dated else question.versus,
        chart=question.chart or (before.chart if question.groups else ""),
    )
