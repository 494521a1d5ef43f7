"""The everyday spreadsheet jobs. Each takes a Task, saves its full result, and describes it in an Outcome."""

from core.sheets.operations._columns import describe_columns as describe_columns
from core.sheets.operations._convert import convert
from core.sheets.operations._filter import filter_rows
from core.sheets.operations._query import run_query
from core.sheets.operations._split import split
from core.sheets.operations._task import Outcome, Task
from core.sheets.operations.aging._aging import aging
from core.sheets.operations.budgeting._variance import variance
from core.sheets.operations.cleaning._clean import clean
from core.sheets.operations.comparing._compare import compare
from core.sheets.operations.forecasting._forecast import forecast
from core.sheets.operations.merging._merge import merge
from core.sheets.operations.output._saving import Output
from core.sheets.operations.pivoting._chart import chart
from core.sheets.operations.pivoting._pivot import pivot
from core.sheets.operations.reconciling._reconcile import reconcile
from core.sheets.questions import match_column, parse_condition

__all__ = [
    "Outcome",
    "Output",
    "Task",
    "aging",
    "chart",
    "clean",
    "compare",
    "convert",
    "filter_rows",
    "forecast",
    "match_column",
    "merge",
    "parse_condition",
    "pivot",
    "reconcile",
    "run_query",
    "split",
    "variance",
]
