"""Editing a workbook so that whatever an edit does not touch survives byte for byte, and auditing one."""

from core.sheets.editing._edit import edit_workbook
from core.sheets.editing._inspect import evaluate_formula, read_range
from core.sheets.editing._request import parse_edits, parse_value
from core.sheets.editing._source import edited_name
from core.sheets.editing._types import (
    AddSheet,
    Cell,
    Change,
    Edit,
    EditReport,
    FillColumn,
    FormatCells,
    SetCells,
    Typed,
    WouldLoseError,
)
from core.sheets.editing.audit._audit import audit_workbook
from core.sheets.editing.audit._finding import Audit, Finding

__all__ = [
    "AddSheet",
    "Audit",
    "Cell",
    "Change",
    "Edit",
    "EditReport",
    "FillColumn",
    "Finding",
    "FormatCells",
    "SetCells",
    "Typed",
    "WouldLoseError",
    "audit_workbook",
    "edit_workbook",
    "edited_name",
    "evaluate_formula",
    "parse_edits",
    "parse_value",
    "read_range",
]
