"""The everyday spreadsheet jobs. Each takes a Task, saves its full result, and describes it in an Outcome."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from core.sheets.operations._columns import describe_columns as describe_columns
from core.sheets.operations._convert import convert
from core.sheets.operations._query import run_query
from core.sheets.operations._split import split
from core.sheets.operations._task import Outcome, Task
from core.sheets.operations.cleaning._clean import clean
from core.sheets.operations.comparing._compare import compare
from core.sheets.operations.merging._merge import merge
from core.sheets.operations.output._saving import Output
from core.sheets.operations.pivoting._answering import ask, chart, filter_rows, pivot, sort_rows
from core.sheets.operations.pivoting._answering import figures_for as figures_for
from core.sheets.questions import match_column, parse_condition

if TYPE_CHECKING:
    from core.sheets.operations.budgeting._variance import variance
    from core.sheets.operations.debts._aging import aging
    from core.sheets.operations.forecasting._forecast import forecast
    from core.sheets.operations.reconciling._reconcile import reconcile

# Loaded on first use, as they would double the time that every other command takes to import.
_MONTH_END = {
    "aging": "debts",
    "forecast": "forecasting",
    "reconcile": "reconciling",
    "variance": "budgeting",
}

__all__ = [
    "Outcome",
    "Output",
    "Task",
    "aging",
    "ask",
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
    "sort_rows",
    "split",
    "variance",
]


def __getattr__(name: str) -> Any:
    if name not in _MONTH_END:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MONTH_END[name]}._{name}"), name)


def warm_up() -> None:
    """Load them all, so that processes forked from this one need not."""
    for name in _MONTH_END:
        __getattr__(name)
