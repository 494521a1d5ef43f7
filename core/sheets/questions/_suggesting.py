"""Questions that a table can answer, for buttons and for /help."""

from dataclasses import dataclass

from core.sheets.language import short
from core.sheets.meaning import ROWS
from core.sheets.questions._dimensions import Dimension
from core.sheets.questions._question import Asked, Question
from core.sheets.questions._subject import Subject
from core.sheets.questions._words import spelt

MOST_STEPS = 3
_TOP = 5


@dataclass(frozen=True)
class Step:
    """Something to ask next."""

    label: str
    command: str

    @classmethod
    def to(cls, question: Question, label: str = "") -> "Step":
        return cls(short(label or question.title(brief=True), 48), question.command())


def first_questions(subject: Subject) -> list[Question]:
    """By its main labels, over time, and its leaders; at the least, its total. They cost no query."""
    meaning = subject.meaning
    main = [*meaning.lead[: subject.is_report], *meaning.usual]
    figure = next((named for measure in main for named in subject.figures if named.sql == measure.sql), ROWS)
    figures, labels = (Asked(figure),), [Dimension(label) for label in meaning.labels if not label.hidden]
    questions = [Question(figures, (label,)) for label in labels[:1]]
    if subject.date and (figure.shaped or not meaning.long):
        questions.append(
            Question(figures, (Dimension(subject.date, subject.grain(subject.date) or "month"),))
        )
    questions += [Question(figures, (label,), top=_TOP) for label in labels[1:2] or labels[:1]]
    return [*questions, Question(figures)][:MOST_STEPS]


def first_steps(subject: Subject) -> list[Step]:
    return list(map(Step.to, first_questions(subject)))


def examples(subject: Subject) -> list[str]:
    """The same in plain words."""
    return list(map(_in_words, first_questions(subject)))


def _in_words(question: Question) -> str:
    figure = question.figures[0].words
    if not question.groups:
        return f"total {figure}"
    by = question.groups[0].period or spelt(question.groups[0].name)
    return f"top {question.top} {by} by {figure}" if question.top else f"{figure} by {by}"
