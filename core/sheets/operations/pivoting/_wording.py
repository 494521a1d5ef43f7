"""The line for the groups that a pivot doesn't list."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from core.sheets.language import counted
from core.sheets.questions import Answer, Group


def remainders(found: Answer, rest: Sequence[Group], word: str = "other") -> Iterator[tuple[str, Group]]:
    """One for each part that is kept apart."""
    for part in dict.fromkeys(group.part for group in rest):
        alike = [group for group in rest if group.part == part]
        columns = zip(*(group.values for group in alike), strict=True)
        values = tuple(added(column) if found.adds_up(at) else None for at, column in enumerate(columns))
        yield (
            f"{counted(len(alike), word) if word == 'other' else f'{len(alike):,} {word}'} {part}".strip(),
            replace(alike[0], labels=(), values=values),
        )


def added(values: Sequence[Any]) -> Any:
    known = [value for value in values if value is not None]
    return sum(known) if known else None
