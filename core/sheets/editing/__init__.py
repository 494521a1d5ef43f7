"""Editing a workbook in place, so that whatever an edit does not touch survives byte for byte."""

from core.sheets.editing._types import (
    AddSheet,
    Cell,
    Edit,
    EditReport,
    FillColumn,
    FormatCells,
    SetCells,
    WouldLoseError,
)

__all__ = [
    "AddSheet",
    "Cell",
    "Edit",
    "EditReport",
    "FillColumn",
    "FormatCells",
    "SetCells",
    "WouldLoseError",
]
