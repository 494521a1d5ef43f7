"""From a message to its answer: access, the command table, choosing the file, and a job's steps."""

from core.dispatch._access import Access
from core.dispatch._answering import run_without_model
from core.dispatch._attempt import Attempt
from core.dispatch._config import DispatchConfig
from core.dispatch._dispatcher import Dispatcher
from core.dispatch._pipeline import Pipeline, current_run_id
from core.dispatch._routing import Route, needs_model
from core.dispatch._scheduling import timetable_of
from core.dispatch._table import CommandTable
from core.dispatch._work import Finished, Services
from core.dispatch.controls import CONTROLS
from core.dispatch.files._erasing import finish_erasures
from core.dispatch.files._retention import erase_expired
from core.dispatch.saved._replaying import Stage
from core.dispatch.saved._shelf import Shelf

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
    "Shelf",
    "Stage",
    "current_run_id",
    "erase_expired",
    "finish_erasures",
    "needs_model",
    "run_without_model",
    "timetable_of",
]
