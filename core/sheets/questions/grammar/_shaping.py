"""Decides whether a draft asks for totals or for rows, and fills in what it leaves unsaid."""

from core.sheets import Column
from core.sheets.questions._columns import is_dated
from core.sheets.questions._dimensions import Dimension, usual_dimensions
from core.sheets.questions._question import Question
from core.sheets.questions.grammar._draft import Draft
from core.sheets.questions.grammar._figures import key_of_records
from core.sheets.questions.grammar._listing import BY_DATE, rows_question
from core.sheets.questions.grammar._terms import AmbiguousError, NotUnderstoodError, Term
from core.sheets.questions.grammar._totalling import totals_question
from core.sheets.questions.grammar.naming._synonyms import Synonyms
from core.sheets.questions.grammar.naming._things import senses_of

_PLACES = ("region", "country", "state", "city", "store", "location", "warehouse")
_PEOPLE = ("employee", "rep", "customer", "supplier", "manager", "company", "name")


def shaped(draft: Draft, synonyms: Synonyms, whole: Term) -> Question:
    """`whole` stands for all of the question, in a refusal that no one word causes."""
    _find_subject(draft, synonyms, whole)
    question = (
        rows_question(draft, synonyms, whole)
        if _wants_rows(draft, synonyms)
        else totals_question(draft, synonyms, whole)
    )
    measures = [each.measure for each in question.figures]
    if len({measure.shaped for measure in measures}) > 1:
        names = " and ".join(each.name for each in question.figures)
        raise NotUnderstoodError(whole, f"{names} come from different rows. Ask for one at a time.")
    subject = synonyms.subject
    if subject.meaning.long and subject.date in question.columns_used and not any(m.shaped for m in measures):
        raise NotUnderstoodError(
            whole, "The periods are columns here, so only their figures can be asked for by period."
        )
    return question


def _find_subject(draft: Draft, synonyms: Synonyms, whole: Term) -> None:
    """What who, what and when stand for."""
    subject, meaning = synonyms.subject, synonyms.subject.meaning
    changing = draft.versus and (draft.versus.keep or draft.versus.rank)
    counted = [each.measure.column for each in draft.figures if each.function == "distinct"]
    if draft.versus and draft.versus.keep and counted and counted[0] and not draft.subjects:
        draft.subjects, draft.figures = [Dimension(counted[0])], []  # How many new customers: each is listed.
    if draft.subjects or (draft.groups and not draft.says("who")):
        return
    if draft.says("where") and draft.rank and not (draft.groups or draft.record):
        places = _PLACES if synonyms.is_about_sales else ("supplier", "category", *_PLACES)
        draft.subjects = [Dimension(c) for sense in places for c in synonyms.columns(sense, nearest=False)][
            :1
        ]
        if not draft.subjects:
            raise NotUnderstoodError(whole, f"I can't tell which column of {meaning.table.file} says where.")
    elif draft.says("who"):
        draft.subjects = [Dimension(_person(draft, synonyms, whole))]
    elif draft.says("when") and draft.rank and draft.rank.sense not in BY_DATE and not draft.record:
        draft.subjects = list(usual_dimensions(subject, prefer_time=True))
    elif draft.rank and draft.record and (key := key_of_records(draft.record, synonyms)):
        draft.subjects = [Dimension(key)] if draft.rank.sense not in BY_DATE else []
    elif (
        subject.is_report
        and meaning.naming
        and (draft.rank or draft.limits or changing or draft.says("list", "split"))
    ):
        draft.subjects = [Dimension(meaning.naming)]
    elif draft.rank and draft.shown_apart and not draft.record:
        draft.subjects = draft.shown_apart[:1]
    elif (
        (draft.rank or draft.says("which"))
        and draft.says("selling", "buy")
        and not (draft.record or draft.versus or draft.says("how-much", "count"))
    ):
        draft.subjects = [Dimension(column) for column in synonyms.columns("product")[:1]]
    elif draft.rank and draft.rank.sense == "most" and draft.says("spend") and not draft.record:
        draft.subjects = list(usual_dimensions(subject, prefer_time=False))
    elif (draft.says("split", "spread", "trend") or draft.chart) and draft.chart not in (
        "scatter",
        "histogram",
    ):
        timed = draft.says("trend") or draft.chart in ("chart", "line")
        draft.groups = draft.shown_apart[:1] * (not draft.says("trend")) or list(
            usual_dimensions(subject, prefer_time=timed)
        )
    if changing and not (draft.subjects or draft.groups):
        raise NotUnderstoodError(whole, "Say which things you mean, such as customers or products.")


def _person(draft: Draft, synonyms: Synonyms, whole: Term) -> Column:
    debts = synonyms.subject.debts if draft.says("owed", "unpaid", "overdue") else None
    if debts and debts.party:
        return debts.party
    roles: tuple[str, ...] = _PEOPLE
    if (
        draft.says("selling")
        or synonyms.subject.meaning.reading == "tickets"
        or any("hours" in senses_of(each.name) for each in draft.figures)
    ):
        roles = ("rep", "employee")
    elif (
        draft.says("buy", "spend", "paid") or (draft.versus and draft.versus.keep)
    ) and synonyms.is_about_sales:
        roles = ("customer", "company")
    elif draft.says("earn") or synonyms.subject.meaning.reading == "payroll" or not synonyms.is_about_sales:
        roles = next(((role,) for role in _PEOPLE if synonyms.columns(role, nearest=False)), ())
    tested = {column for test in draft.tests for column in test.columns}
    found = [c for role in roles for c in synonyms.columns(role, nearest=False)[:1] if c not in tested]
    found = (
        list(dict.fromkeys(found))[:3]
        or [c for s in ("employee", "supplier") for c in synonyms.stand_in(s)][:1]
    )
    if found[1:] and not any("name" in senses_of(column.name) and len(found) == 2 for column in found[1:]):
        texts = [f"{whole.text} by {column.name}" for column in found]
        raise AmbiguousError(whole, [column.name for column in found], texts)
    if not found:
        raise NotUnderstoodError(
            whole, f"I can't tell which column of {synonyms.subject.meaning.table.file} says who."
        )
    return found[0]


def _names_rows(column: Column, synonyms: Synonyms) -> bool:
    meaning = synonyms.subject.meaning
    if column not in meaning.table.columns or synonyms.subject.is_report:
        return False
    own = meaning.of(column)
    roles = ("id",) if synonyms.is_ledger or meaning.date else ("label", "text", "id")
    return own.distinct >= max(0.9 * meaning.table.rows, 3) and own.role in roles


def _wants_rows(draft: Draft, synonyms: Synonyms) -> bool:
    subject, rank = synonyms.subject, draft.rank
    counted = (
        draft.says("count")
        or any(each.function for each in draft.figures)
        or set(draft.functions) - {"total"}
    )
    if counted or draft.groups or draft.per or draft.versus or draft.part or draft.extra or draft.chart:
        return False
    if any(each.measure.shaped for each in draft.figures) or any(each.period for each in draft.subjects):
        return False
    if any(limit.on_groups for limit in draft.limits) or (
        subject.meaning.long and subject.date in [c for t in draft.tests for c in t.columns]
    ):
        return False
    if (rank and rank.sense in BY_DATE) or draft.columns:
        return True
    columns = [each.column for each in draft.subjects]
    single = any(_names_rows(column, synonyms) for column in columns)
    if draft.record and (rank or draft.says("list", "sort")) and not key_of_records(draft.record, synonyms):
        return True
    if columns:
        chosen = bool(draft.tests or draft.limits)
        looked_up = chosen and any(
            is_dated(c) or _names_rows(t, synonyms)
            for c in columns
            for test in draft.tests
            for t in (*test.columns, c)
        )
        return (
            draft.says("filter")
            or bool(looked_up and not draft.figures)
            or bool(single and (rank or chosen or draft.says("list", "sort")))
        )
    if draft.functions or draft.says("how-much", "total"):
        return bool(rank)
    if rank or draft.says("filter", "sort", "list", "when", "low-stock", "no-stock") or draft.direction:
        return True
    if draft.figures:
        return False
    return bool(
        draft.record
        or draft.limits
        or (
            draft.says("which", "show")
            and not draft.says("what")
            and not subject.is_report
            and not draft.says("owed", "unpaid", "overdue")
        )
    )
