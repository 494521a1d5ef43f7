"""What matters in a table, found by rules: no model is involved, and each finding keeps its SQL."""

from core.sheets.findings._analysis import analyse
from core.sheets.findings._next_steps import next_steps
from core.sheets.findings._series import Point, periods_of, series_of
from core.sheets.findings.report._page import Part, report_page
from core.sheets.findings.report._summary import summarise
from core.sheets.findings.report._workbook import report_data, report_sheets

__all__ = [
    "Part",
    "Point",
    "analyse",
    "next_steps",
    "periods_of",
    "report_data",
    "report_page",
    "report_sheets",
    "series_of",
    "summarise",
]
