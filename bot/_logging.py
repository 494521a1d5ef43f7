"""Log lines, as JSON or text, with the run's id and without secrets."""

import json
import logging
import re
import sys
import threading
import traceback
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from bot._secrets import redactor
from bot._settings import Settings
from core.dispatch import current_run_id

# Below warnings, libraries log whole requests: tokens, messages and cell values.
_OUR_LOGGERS = ("bot", "adapters", "core")


class _Formatter(logging.Formatter):
    def __init__(self, redact: Callable[[str], str], as_json: bool) -> None:
        super().__init__()
        self._redact = redact
        self._as_json = as_json

    def formatException(self, ei: Any) -> str:
        """An error's own text may quote a cell, so only its kind and place are logged."""
        error, seen = ei[1], list[BaseException]()
        while error and error not in seen:
            seen.append(error)
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        return "\nafter ".join(map(_kind_and_place, seen))

    def format(self, record: logging.LogRecord) -> str:
        if record.name == "asyncio":
            # Its further lines show a task's arguments, result or error.
            record.msg, record.args = re.split(r"[\n(<]", record.getMessage())[0], None
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message, level, run_id = (
            self._redact(super().format(record)),
            record.levelname.lower(),
            current_run_id.get(),
        )
        if not self._as_json:
            return f"{time[11:19]} {level:7} {message}" + (f" (run {run_id})" if run_id else "")
        line = {"time": time, "level": level, "logger": record.name, "message": message}
        return json.dumps({**line, "run_id": run_id} if run_id else line, ensure_ascii=False)


def _kind_and_place(error: BaseException) -> str:
    reason = f" ({error.strerror})" if isinstance(error, OSError) and error.strerror else ""
    return f"{type(error).__name__}{reason} at\n{''.join(traceback.format_tb(error.__traceback__))}".rstrip()


def _log_uncaught(error: BaseException | None) -> None:
    logging.getLogger("bot").critical("Uncaught error", exc_info=error)


def configure_logging(settings: Settings, quiet: bool = False) -> None:
    """`quiet` is for commands whose output is the reply: they log only what went wrong."""
    as_json = settings.log_format == "json" or not (settings.log_format or quiet or sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(redactor(settings), as_json))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    if not quiet:
        sys.excepthook = lambda _kind, error, _traceback: _log_uncaught(error)
        threading.excepthook = lambda report: _log_uncaught(report.exc_value)
    level = "warning" if quiet and settings.log_level == "info" else settings.log_level
    for name in _OUR_LOGGERS:
        logging.getLogger(name).setLevel(level.upper())
