"""Starting DBOS on our database."""

import logging
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer

from core.store import Database

# By default DBOS hashes the source, and an upgrade would strand every stored job.
_APPLICATION_VERSION = "1"
_BUSY_SECONDS = 30
_POOL_SIZE = 10


def configure_dbos(database: Database, executor_id: str) -> None:
    # Given a handler, DBOS adds none of its own, and its lines pass through ours, which hide secrets.
    logging.getLogger("dbos").addHandler(logging.NullHandler())
    config: DBOSConfig = {
        "name": "slashsheet",
        "application_version": _APPLICATION_VERSION,
        "executor_id": executor_id,
        "serializer": DBOSPortableJSONSerializer(),
        "log_level": "WARNING",
        "scheduler_polling_interval_sec": 5,
        "use_listen_notify": False,
        "sys_db_pool_size": _POOL_SIZE,
        "system_database_url": database.url.render_as_string(hide_password=False),
    }
    if database.is_sqlite:
        config["system_database_engine"] = engine = _sqlite_engine(database.queue_file)
        config["system_database_url"] = str(engine.url)
    DBOS(config=config)


def _sqlite_engine(path: Path) -> sa.Engine:
    """The queue can be rebuilt from our jobs table, so its commits need not wait for the disk."""
    queue_url = sa.URL.create("sqlite", database=str(path))
    engine = sa.create_engine(queue_url, pool_size=_POOL_SIZE, connect_args={"timeout": _BUSY_SECONDS})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.isolation_level = "IMMEDIATE"
        for setting in ("journal_mode=WAL", "synchronous=NORMAL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {setting}")

    return engine
