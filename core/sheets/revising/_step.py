"""One change as it is asked for, and the edits that it comes to."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.sheets.editing import Edit

Plain = str | int | float | bool | None


@dataclass(frozen=True)
class Step:
    """Which fields count depends on the action. A column is given by its name or its letter."""

    action: str
    sheet: str = ""
    range: str = ""
    columns: Sequence[str] = ()
    where: str = ""
    sql: str = ""
    name: str = ""
    value: Plain = None
    values: Sequence[Sequence[Plain]] = ()
    by: Sequence[str] = ()
    at: str = ""
    count: int | None = None
    find: str = ""
    how: str = ""
    title: str = ""
    number_format: str = ""
    highlight: str = ""
    colour: str = ""
    align: str = ""
    bold: bool | None = None
    italic: bool | None = None
    wrap: bool | None = None


@dataclass(frozen=True)
class Plan:
    edits: Sequence[Edit]
    summary: str = ""
    """In the person's own terms, in place of the editor's sentences."""
    notes: Sequence[str] = ()
    details: Sequence[str] = ()
