"""The everyday spreadsheet jobs. Each takes a Task, saves its full result, and describes it in an Outcome."""

from core.sheets.operations._clean import clean
from core.sheets.operations._columns import describe_columns as describe_columns
from core.sheets.operations._convert import convert
from core.sheets.operations._filter import filter_rows
from core.sheets.operations._query import run_query
from core.sheets.operations._split import split
from core.sheets.operations._task import Outcome, Task
from core.sheets.operations.comparing._compare import compare
from core.sheets.operations.merging._merge import merge
from core.sheets.operations.output._saving import Output
from core.sheets.operations.pivoting._chart import chart
from core.sheets.operations.pivoting._pivot import pivot
from core.sheets.questions import match_column, parse_condition

__all__ = [
    "Outcome",
    "Output",
    "Task",
    "chart",
    "clean",
    "compare",
    "convert",
    "filter_rows",
    "match_column",
    "merge",
    "parse_condition",
    "pivot",
    "run_query",
    "split",
]
