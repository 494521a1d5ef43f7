"""Log lines, as JSON or text, with the run's id and without secrets."""

import json
import logging
import sys
from collections.abc import Callable
from datetime import UTC, datetime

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

    def format(self, record: logging.LogRecord) -> str:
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


def configure_logging(settings: Settings, quiet: bool = False) -> None:
    """`quiet` is for commands whose output is the reply: they log only what went wrong."""
    as_json = settings.log_format == "json" or not (settings.log_format or quiet or sys.stderr.isatty())
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(redactor(settings), as_json))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    level = "warning" if quiet and settings.log_level == "info" else settings.log_level
    for name in _OUR_LOGGERS:
        logging.getLogger(name).setLevel(level.upper())
