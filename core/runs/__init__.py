"""Runs: the confined child processes that do the work, the `ctx` they get, and the folders that record it."""

from typing import TYPE_CHECKING

from core._lazy import lazy_names

if TYPE_CHECKING:
    from core.runs._comparing import diff_runs
    from core.runs._context import Context
    from core.runs._folder import Run, checked_name, new_run_id
    from core.runs._history import RunRecord, delete_runs, find_run, list_runs
    from core.runs._outline import OUTLINE
    from core.runs._prestart import prestart
    from core.runs._ranges import relation_names
    from core.runs._runner import Runner
    from core.runs._search import Sought, search_events
    from core.runs._types import InputFile, Origin, Request, RunLimits, RunPolicy, ScriptResult, SkillError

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
    "_comparing": ("diff_runs",),
    "_context": ("Context",),
    "_folder": ("Run", "checked_name", "new_run_id"),
    "_history": ("RunRecord", "delete_runs", "find_run", "list_runs"),
    "_outline": ("OUTLINE",),
    "_prestart": ("prestart",),
    "_ranges": ("relation_names",),
    "_runner": ("Runner",),
    "_search": ("Sought", "search_events"),
    "_types": ("InputFile", "Origin", "Request", "RunLimits", "RunPolicy", "ScriptResult", "SkillError"),
}

if not TYPE_CHECKING:
    __getattr__ = lazy_names(__name__, _MODULES)
