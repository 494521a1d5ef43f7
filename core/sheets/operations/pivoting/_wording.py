"""What a pivot is called, and the line for the groups that it doesn't list."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from core.sheets.language import counted, listed
from core.sheets.questions import Answer, Group, Question


def subject(question: Question) -> str:
    by = ", ".join(dimension.name for dimension in question.groups)
    return listed([asked.name for asked in question.figures]) + (f" by {by}" if by else "")


def title(question: Question) -> str:
    limit = f", {'top' if question.top > 0 else 'bottom'} {abs(question.top)}" if question.top else ""
    return (
        subject(question) + limit + (f" where {question.condition.description}" if question.condition else "")
    )


def remainders(found: Answer, rest: Sequence[Group]) -> Iterator[tuple[str, Group]]:
    """One for each part that is kept apart."""
    for part in dict.fromkeys(group.part for group in rest):
        alike = [group for group in rest if group.part == part]
        columns = zip(*(group.values for group in alike), strict=True)
        values = tuple(added(column) if found.adds_up(at) else None for at, column in enumerate(columns))
        yield f"{counted(len(alike), 'other')} {part}".strip(), replace(alike[0], labels=(), values=values)


def added(values: Sequence[Any]) -> Any:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
