"""The database as one SQLite file, whichever kind it is, so a snapshot can be restored into either."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlalchemy as sa
from filelock import Timeout

from core.errors import UserError
from core.store._database import Database
from core.store._leases import live_servers
from core.store._schema import REVISION, leases, metadata
from core.store._upgrade import upgrade

_ROWS_AT_ONCE = 1000
_STILL_SERVING = "Stop every `slashsheet serve` first. One that was killed counts for 15 more seconds."


def take_snapshot(database: Database, target: Path) -> None:
    """Copy one moment's state, without holding up a running server and without upgrading anything."""
    if database.is_sqlite:
        return _copy_sqlite(Path(database.url.database or ""), target)
    with database.errors(), database.engine.connect() as source, closing(_open(target)) as snapshot:
        source.execution_options(isolation_level="REPEATABLE READ")
        source.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
        if not _is_set_up(source):
            raise UserError("This database holds no Slashsheet data. Check SLASHSHEET_DATABASE_URL.")
        if source.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() != REVISION:
            raise UserError("Another release wrote this database. Back it up with that one, or pg_dump.")
        return snapshot.transact_now(lambda db: _replace_rows(db, source))


def holds_data(database: Database) -> bool:
    """A file too damaged to read counts, so that nothing replaces it unasked."""
    if database.is_sqlite and not database.files():
        return False
    try:
        return database.transact_now(
            lambda db: (
                _is_set_up(db) and any(db.execute(table.select().limit(1)).first() for table in _kept())
            )
        )
    except UserError:
        if database.is_sqlite:
            return True
        raise
    finally:
        database.engine.dispose()


@contextmanager
def without_servers(database: Database) -> Iterator[None]:
    if not database.is_sqlite:
        if database.transact_now(lambda db: _is_set_up(db) and live_servers(db)):
            raise UserError(_STILL_SERVING)
        yield
        return
    try:
        with database.server_lock(wait_seconds=0):
            yield
    except Timeout:
        raise UserError("Stop `slashsheet serve` first.") from None


def restore_snapshot(database: Database, snapshot_file: Path, keep_in: Path) -> None:
    """Replace the database's content, after putting what it held in the folder `keep_in`."""
    with closing(_open(snapshot_file)) as snapshot, snapshot.engine.connect() as source:
        if database.is_sqlite:
            for file in database.files():
                shutil.move(file, keep_in / file.name)
        elif holds_data(database):
            take_snapshot(database, keep_in / "slashsheet.db")
        database.transact_now(upgrade)
        database.transact_now(lambda db: _replace_rows(db, source))


def _copy_sqlite(source: Path, target: Path) -> None:
    if not source.is_file():
        raise UserError(f"There is no database at {source}. Check SLASHSHEET_HOME.")
    try:
        with closing(sqlite3.connect(source)) as connection:
            connection.execute("VACUUM INTO ?", (str(target),))
    except sqlite3.Error as error:
        raise UserError(f"{source} can't be copied: {error}.") from None


def _open(path: Path) -> Database:
    snapshot = Database(sa.URL.create("sqlite", database=str(path)))
    snapshot.transact_now(upgrade)
    return snapshot


def _is_set_up(db: sa.Connection) -> bool:
    return sa.inspect(db).has_table(leases.name)


def _kept() -> list[sa.Table]:
    return [table for table in metadata.sorted_tables if table is not leases]


def _replace_rows(db: sa.Connection, source: sa.Connection) -> None:
    db.execute(leases.delete())
    for table in _kept():
        db.execute(table.delete())
        found = source.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE))
        for rows in found.mappings().partitions():
            db.execute(table.insert(), [dict(row) for row in rows])
        if db.dialect.name == "postgresql" and (serial := table.autoincrement_column) is not None:
            sequence = sa.func.pg_get_serial_sequence(table.name, serial.name)
            db.execute(sa.select(sa.func.setval(sequence, sa.func.max(serial))))
