"""From a message to its answer: access, the command table, choosing the file, and a job's steps."""

from core.dispatch._access import Access
from core.dispatch._config import DispatchConfig
from core.dispatch._dispatcher import Dispatcher
from core.dispatch._pipeline import Attempt, Pipeline, current_run_id
from core.dispatch._retention import erase_expired
from core.dispatch._routing import Route
from core.dispatch._table import CommandTable
from core.dispatch._work import Finished, Services
from core.dispatch.controls import CONTROLS

__all__ = [
    "CONTROLS",
    "Access",
    "Attempt",
    "CommandTable",
    "DispatchConfig",
    "Dispatcher",
    "Finished",
    "Pipeline",
    "Route",
    "Services",
    "current_run_id",
    "erase_expired",
]
