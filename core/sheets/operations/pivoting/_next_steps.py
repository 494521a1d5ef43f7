"""What to ask after an answer: the group behind it, its rows, its chart."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from core.errors import UserError
from core.sheets.language import short
from core.sheets.operations._task import Outcome
from core.sheets.questions import (
    MOST_STEPS,
    Asked,
    Comparer,
    Condition,
    Dimension,
    Phrase,
    Question,
    Step,
    Subject,
    all_of,
    is_dated,
    usual_dimensions,
)

_TOP = 5


def next_steps(subject: Subject, question: Question, outcome: Outcome) -> list[Step]:
    steps = _after_totals(subject, question, outcome) if question.figures else _after_rows(subject, question)
    return list(islice(steps, MOST_STEPS)) if outcome.data.get("rows") else []


def _free_labels(subject: Subject, question: Question) -> list[Dimension]:
    return [Dimension(c) for c in subject.meaning.labels if c not in question.columns_used and not c.hidden]


def _after_rows(subject: Subject, question: Question) -> Iterator[Step]:
    figures = tuple(map(Asked, subject.meaning.usual))
    if question.top:
        yield Step.to(replace(question, top=0), "All of them, in order" if question.sorts else "All of them")
    for label in (
        _free_labels(subject, question)[:2] if figures and question.condition and not question.top else ()
    ):
        yield Step.to(Question(figures, (label,), question.condition), f"These by {label.name}")


def _after_totals(subject: Subject, question: Question, outcome: Outcome) -> Iterator[Step]:
    labels, plain = _free_labels(subject, question), replace(question, chart="")
    numeric = all(a.counts or not a.measure.column or a.measure.column.numeric for a in question.figures)
    if question.versus and labels and not question.groups:
        behind = replace(plain, groups=(labels[0],), versus=replace(question.versus, rank="change"))
        yield Step.to(behind, f"The change by {labels[0].name}")
    if len(question.groups) == 1 and numeric and not question.chart and len(outcome.data["rows"]) > 1:
        yield Step.to(replace(question, chart="chart"), "Chart")
    if question.per and not question.groups:
        yield Step.to(
            Question(question.figures, (question.per,), question.condition), f"Each {question.per.name}"
        )
    if question.part and not question.groups:
        yield from (Step.to(replace(plain, groups=(label,)), f"By {label.name}") for label in labels[:1])
        yield from _to_rows(subject, all_of(question.condition, question.part))
    if question.versus or question.per or question.part or question.chart in ("scatter", "histogram"):
        return
    if not question.groups:
        yield from (Step.to(replace(plain, groups=(label,)), f"By {label.name}") for label in labels[:1])
        if subject.date and numeric and (question.figures[0].measure.shaped or not subject.meaning.long):
            tests = question.condition.each if question.condition else ()
            undated = all_of(*(test for test in tests if subject.date not in test.columns))
            [period] = usual_dimensions(subject, prefer_time=True)
            yield Step.to(Question(question.figures, (period,), undated), f"By {period.name}")
        yield from _to_rows(subject, question.condition)
    elif len(question.groups) == 2 and numeric and not (question.chart or question.figures[1:]):
        yield Step.to(replace(question, chart="chart"), "Chart")
    elif len(question.groups) == 1 and question.groups[0].period:
        if not question.extra and numeric:
            yield Step.to(replace(plain, extra="growth", top=0, order="", having=()), "With growth")
        for label in labels[:1]:
            yield Step.to(
                Question(question.figures[:1], (label, *question.groups), question.condition),
                f"By {label.name} too",
            )
    elif len(question.groups) == 1:
        yield from _into_the_first(subject, question, outcome, labels)


def _to_rows(subject: Subject, condition: Condition | None) -> list[Step]:
    return (
        [Step.to(Question((), condition=condition), "The rows")]
        if condition and not subject.meaning.long
        else []
    )


def _into_the_first(
    subject: Subject, question: Question, outcome: Outcome, labels: list[Dimension]
) -> Iterator[Step]:
    column, name = question.groups[0].column, outcome.data["rows"][0][0]
    if column.type != "text" or not name or outcome.data["columns"][0] != column.name or is_dated(column):
        return
    with suppress(UserError):
        others = [
            test
            for test in (question.condition.each if question.condition else ())
            if column not in test.columns
        ]
        # A step keeps only its words, so the name's other spellings are sought when it is taken.
        comparer = Comparer(replace(subject, known_values={column: [name]}))
        inside = all_of(*others, comparer.compare(column, "=", [Phrase.whole(name)]))
        for label in labels[:1]:
            yield Step.to(
                Question(question.figures, (label,), inside, _TOP), f"{short(name, 20)} by {label.name}"
            )
        if not subject.meaning.long:
            yield Step.to(Question((), condition=inside), f"Rows for {short(name, 20)}")
