"""New workbooks and CSV files, fit to forward."""

from core.sheets.language import format_number
from core.sheets.writing._csv import write_csv as write_csv
from core.sheets.writing._sheet import Field, Figure, Highlight, PivotSpec, Sheet
from core.sheets.writing._sheet import KeyFigure as KeyFigure
from core.sheets.writing._sheet import MarkedRow as MarkedRow
from core.sheets.writing._sheet import Page as Page
from core.sheets.writing._workbook import write_pdf as write_pdf
from core.sheets.writing._workbook import write_workbook as write_workbook

__all__ = ["Field", "Figure", "Highlight", "PivotSpec", "Sheet", "format_number"]
