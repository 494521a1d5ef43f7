"""What the month-end jobs share in their replies and workbooks: twelve lines, and the rest on a sheet."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from core.sheets.language import counted, format_amount
from core.sheets.operations._task import Outcome
from core.sheets.writing import Field, Sheet

MOST_LINES = 12
_MOST_WARNINGS = 2
_LONGEST_NOTES = 260


def brief(outcome: Outcome) -> Outcome:
    """The details come most needed first, so those that don't fit are cut from the end."""
    warnings, notes = list(outcome.warnings[:_MOST_WARNINGS]), list(outcome.notes)
    # The last note is the source.
    while len(notes) > 2 and len(" ".join(notes)) > _LONGEST_NOTES:
        del notes[-2]
    if unsaid := len(outcome.warnings) + len(outcome.notes) - len(warnings) - len(notes):
        notes.append(f"{counted(unsaid, 'more note')} in the workbook.")
    table = len(outcome.preview.rows) + 1 + bool(outcome.preview.more) if outcome.preview else 0
    room = MOST_LINES - 2 - table - len(warnings) - len(outcome.saved.notes)
    details = ["\n".join(outcome.details[:room])] if outcome.details[:room] else []
    return replace(outcome, details=details, warnings=warnings, notes=[" ".join(notes)])


def room_for_details(warnings: Sequence[str]) -> int:
    return MOST_LINES - 2 - min(len(warnings), _MOST_WARNINGS)


def notes_sheet(warnings: Sequence[str], notes: Sequence[str]) -> Sheet:
    rows = [*(("Warning", text) for text in warnings), *(("Note", text) for text in notes)]
    return Sheet("Notes", [Field("Level"), Field("How the figures were arrived at", wrap=True)], rows)


def money(value: Any, currency: str = "", *, signed: bool = False) -> str:
    """To the cent, which is left off where it is nothing."""
    rounded = round(value, 2)
    text = format_amount(int(rounded) if rounded == int(rounded) else rounded, currency=currency)
    return f"+{text}" if signed and rounded > 0 else text


def money_field(name: str, currency: str = "", *, total: bool = False) -> Field:
    symbol = currency.replace('"', "")
    prefix = f'"{symbol}{" " if symbol.isalpha() else ""}"' if symbol else ""
    return Field(name, "decimal", f"{prefix}#,##0.00", total)
