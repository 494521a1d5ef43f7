"""Reads a question or declines it, with the word at fault and commands that do work on this file."""

import difflib
from collections.abc import Iterator, Sequence
from contextlib import suppress

from core.errors import UserError
from core.sheets.language import listed, short
from core.sheets.language.phrases import NOUNS
from core.sheets.questions._question import Parsed, Question
from core.sheets.questions._subject import Subject
from core.sheets.questions._suggesting import MOST_STEPS, Step, first_steps
from core.sheets.questions._words import spelt, spelt_value
from core.sheets.questions.grammar._terms import AmbiguousError, NotUnderstoodError, Term

_MOST_COMPARED = 3_000


class DeclinedError(UserError):
    def __init__(self, message: str, steps: Sequence[Step]) -> None:
        super().__init__(message)
        self.steps = steps


def understand(subject: Subject, text: str, command: str = "", before: str = "") -> Parsed:
    """`before` is the command that answered the message before, which this one may follow up."""
    earlier = _tried(subject, before) if before else None
    try:
        return _parse(subject, text, command, earlier)
    except AmbiguousError as error:
        spellings = error.spellings or list(map(spelt, error.names))
        readings = [
            _tried(subject, _replaced(text, error.term, each), command, earlier)
            for each in spellings[:MOST_STEPS]
        ]
        steps = [Step.to(q, name) for q, name in zip(readings, error.names, strict=False) if q]
        raise DeclinedError(
            f"“{short(error.term.text)}” could be {listed(error.names, 'or')}. Say which one.", steps
        ) from None
    except NotUnderstoodError as error:
        retyped = (
            _tried(subject, each, command, earlier) for each in _near_misses(subject, text, error.term)
        )
        steps = [Step.to(question) for question in retyped if question]
        raise DeclinedError(str(error) or _unknown(subject, error.term), _filled(subject, steps)) from None
    except UserError as error:
        raise DeclinedError(str(error), _filled(subject, [])) from None


def _parse(subject: Subject, text: str, command: str, before: Question | None) -> Parsed:
    from core.sheets.questions.grammar._parsing import parse  # /analyze starts faster without the grammar

    return parse(subject, text, command, before)


def _tried(subject: Subject, text: str, command: str = "", before: Question | None = None) -> Question | None:
    with suppress(UserError):
        return _parse(subject, text, command, before).question
    return None


def _replaced(text: str, term: Term, words: str) -> str:
    """The term's place may be in a part of the text, so it is found by its words."""
    return text.replace(term.text, words, 1) if term.text else text


def _unknown(subject: Subject, term: Term) -> str:
    table, word = subject.meaning.table, short(term.text)
    if term.kind != "unknown" and not term.senses & NOUNS:
        return f"I can't tell what “{word}” asks for here, so I give no figure."
    names = listed([short(column.name, 24) for column in table.columns if not column.hidden], most=12)
    return f"{table.file} has no column “{word}”, and no row names it. Its columns: {names}."


def _near_misses(subject: Subject, text: str, term: Term) -> Iterator[str]:
    """The question with the nearest name in that word's place, and without the word."""
    if not term.text or term.text.strip() == text.strip():
        return
    names = {column.name.casefold(): spelt(column.name) for column in subject.meaning.table.columns}
    values = [value for known in subject.known_values.values() for value in known][:_MOST_COMPARED]
    names |= {value.casefold(): spelt_value(value) for value in values}
    for near in difflib.get_close_matches(term.text.casefold(), names, n=2, cutoff=0.7):
        yield _replaced(text, term, names[near])
    before, _, after = text.partition(term.text)
    for kept in (before, before.rstrip().rpartition(" ")[0]):
        yield f"{kept} {after}"


def _filled(subject: Subject, steps: Sequence[Step]) -> list[Step]:
    unique = {step.command: step for step in reversed([*steps, *first_steps(subject)])}
    return list(reversed(unique.values()))[:MOST_STEPS]
