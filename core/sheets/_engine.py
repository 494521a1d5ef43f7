"""Opening DuckDB. It is imported late, since most of the program starts without it."""

import resource
from typing import TYPE_CHECKING

from core.sheets._sql import literal

if TYPE_CHECKING:
    import duckdb

# The engine counts only its own buffers, so it gets part of the process's limit.
_MEMORY_SHARE = 0.6

_spare: "list[duckdb.DuckDBPyConnection]" = []


def warm_up() -> None:
    """Open a database ahead, so that each process forked from this one has its first at once."""
    import duckdb

    _spare[:] = [_without_threads()]
    duckdb.tokenize("SELECT 1")  # The first call builds the grammar.


def connect(temp_directory: str = "") -> "duckdb.DuckDBPyConnection":
    """An in-memory database that loads no extension and spills only to `temp_directory`.

    It has one thread until `use_every_core`: on a small table, waking others costs more than they save.
    """
    connection = _spare.pop() if _spare else _without_threads()
    settings = [f"SET temp_directory = {literal(temp_directory)}"]
    limit, _ = resource.getrlimit(resource.RLIMIT_DATA)
    if limit != resource.RLIM_INFINITY:
        settings.append(f"SET memory_limit = '{int(limit * _MEMORY_SHARE)}B'")
    connection.execute(";".join(settings))
    return connection


def use_every_core(connection: "duckdb.DuckDBPyConnection") -> None:
    connection.execute("RESET threads")


def _without_threads() -> "duckdb.DuckDBPyConnection":
    """A thread would not survive a fork, and one that is started before confinement escapes it."""
    import duckdb

    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": "",
        "threads": 1,
        "async_threads": 0,
    }
    connection = duckdb.connect(config=config)
    connection.execute("SET enable_progress_bar = false")
    return connection
