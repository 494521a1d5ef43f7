"""Opening DuckDB. It is imported late, since most of the program starts without it."""

import resource
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import duckdb

# The engine counts only its own buffers, so it gets part of the process's limit.
_MEMORY_SHARE = 0.6


def connect(temp_directory: str = "") -> "duckdb.DuckDBPyConnection":
    """An in-memory database that loads no extension and spills only to `temp_directory`."""
    import duckdb

    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "python_enable_replacements": False,
        "temp_directory": temp_directory,
    }
    limit, _ = resource.getrlimit(resource.RLIMIT_DATA)
    if limit != resource.RLIM_INFINITY:
        config["memory_limit"] = f"{int(limit * _MEMORY_SHARE)}B"
    connection = duckdb.connect(config=config)
    connection.execute("SET enable_progress_bar = false")
    return connection
