"""New workbooks and CSV files, fit to forward, and values as text for people to read."""

from core.sheets.writing._csv import write_csv
from core.sheets.writing._display import format_amount, format_cell, format_number
from core.sheets.writing._sheet import Field, Figure, Highlight, PivotSpec, Sheet
from core.sheets.writing._workbook import write_workbook

__all__ = [
    "Field",
    "Figure",
    "Highlight",
    "PivotSpec",
    "Sheet",
    "format_amount",
    "format_cell",
    "format_number",
    "write_csv",
    "write_workbook",
]
