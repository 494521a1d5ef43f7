"""What matters in a table, found by rules: no model is involved, and each finding keeps its SQL."""

from core.sheets.findings._analysis import Analysis, analyse
from core.sheets.findings._model import Finding
from core.sheets.findings._report import report_data, report_sheets
from core.sheets.findings._roles import Roles, roles_of
from core.sheets.findings._summary import Summary, summarise

__all__ = [
    "Analysis",
    "Finding",
    "Roles",
    "Summary",
    "analyse",
    "report_data",
    "report_sheets",
    "roles_of",
    "summarise",
]
