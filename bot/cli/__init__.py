"""The `slashsheet` command."""

import atexit
import gc
import io
import sys

__all__ = ["main"]

_RUNS_CHILDREN = ("run", "chat", "serve")
_WITHOUT_CHILDREN = frozenset({"--help", "gateway", "--role=gateway"})
_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    if sys.argv[1:2] and sys.argv[1] in _RUNS_CHILDREN and not _WITHOUT_CHILDREN.intersection(sys.argv):
        from core.runs import prestart

        prestart()
    # Imports make many objects and no garbage, so frequent collections only slow the start.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS * (10 if sys.argv[1:2] == ["run"] else 1))
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    from bot.cli._app import app
    from core.errors import UserError

    try:
        app(prog_name="slashsheet")
    except UserError as error:
        print(error, file=sys.stderr)
        sys.exit(1)
