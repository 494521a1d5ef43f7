"""Runs: the confined child processes that do the work, the `ctx` they get, and the folders that record it."""

from typing import TYPE_CHECKING

from core._lazy import lazy_names

if TYPE_CHECKING:
    from core.runs._prestart import prestart
    from core.runs._types import InputFile, Origin, Request, RunLimits, RunPolicy, ScriptResult, SkillError
    from core.runs.context._context import Context
    from core.runs.context._outline import OUTLINE
    from core.runs.context._ranges import relation_names
    from core.runs.records._comparing import diff_runs
    from core.runs.records._folder import Run, checked_name, new_run_id
    from core.runs.records._history import RunRecord, delete_runs, find_run, list_runs
    from core.runs.records._search import Sought, search_events
    from core.runs.runner._runner import Runner

__all__ = [
    "OUTLINE",
    "Context",
    "InputFile",
    "Origin",
    "Request",
    "Run",
    "RunLimits",
    "RunPolicy",
    "RunRecord",
    "Runner",
    "ScriptResult",
    "SkillError",
    "Sought",
    "checked_name",
    "delete_runs",
    "diff_runs",
    "find_run",
    "list_runs",
    "new_run_id",
    "prestart",
    "relation_names",
    "search_events",
]

# Names load on first use: `prestart` has to run before any slow import, and children need only `Context`.
_MODULES = {
    "context._context": ("Context",),
    "context._outline": ("OUTLINE",),
    "context._ranges": ("relation_names",),
    "records._comparing": ("diff_runs",),
    "records._folder": ("Run", "checked_name", "new_run_id"),
    "records._history": ("RunRecord", "delete_runs", "find_run", "list_runs"),
    "records._search": ("Sought", "search_events"),
    "runner._runner": ("Runner",),
    "_prestart": ("prestart",),
    "_types": ("InputFile", "Origin", "Request", "RunLimits", "RunPolicy", "ScriptResult", "SkillError"),
}

if not TYPE_CHECKING:
    __getattr__ = lazy_names(__name__, _MODULES)
