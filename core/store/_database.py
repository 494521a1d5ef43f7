"""The connection to SQLite or PostgreSQL, and transactions that do not block the event loop."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa

from core.errors import UserError
from core.store._schema import JSON_FORMAT

_P = ParamSpec("_P")
_R = TypeVar("_R")
_Self = TypeVar("_Self", bound="Records")

_POSTGRES_THREADS = 6
_BUSY_SECONDS = 30
_CONNECT_SECONDS = 5


class StoreUnavailable(UserError):
    """The database can't be reached or written just now. Trying again later may work."""


def database_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise UserError("SLASHSHEET_DATABASE_URL is not a URL such as postgresql://user@host/name.") from None
    backend = url.get_backend_name()
    if backend in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite" or url.database in (None, "", ":memory:"):
        raise UserError("SLASHSHEET_DATABASE_URL must name a PostgreSQL database or an SQLite file.")
    return url


class Database:
    def __init__(self, url: sa.URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = _sqlite_engine(url) if self.is_sqlite else _postgres_engine(url)
        # SQLite has one writer at a time; one thread spares it the lock's slow back-off.
        self._threads = ThreadPoolExecutor(1 if self.is_sqlite else _POSTGRES_THREADS, "store")

    async def transact(self, work: Callable[[sa.Connection], _R]) -> _R:
        return await asyncio.get_running_loop().run_in_executor(self._threads, self.transact_now, work)

    def transact_now(self, work: Callable[[sa.Connection], _R]) -> _R:
        try:
            with self.engine.begin() as db:
                return work(db)
        except (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).strip().splitlines()[0]
            raise StoreUnavailable(f"The database is unavailable: {cause}") from None

    def close(self) -> None:
        self._threads.shutdown()
        self.engine.dispose()


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    engine = sa.create_engine(url, hide_parameters=True, connect_args={"timeout": _BUSY_SECONDS})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.isolation_level = None
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA secure_delete=ON")

    @sa.event.listens_for(engine, "begin")
    def take_write_lock(db: sa.Connection) -> None:
        # A read that later turns into a write would fail at once, not wait, if another process wrote.
        db.exec_driver_sql("BEGIN IMMEDIATE")

    return engine


def _postgres_engine(url: sa.URL) -> sa.Engine:
    timeouts = {"connect_timeout": _CONNECT_SECONDS, "tcp_user_timeout": _BUSY_SECONDS * 1000}
    return sa.create_engine(
        url, hide_parameters=True, pool_size=_POSTGRES_THREADS, pool_pre_ping=True, connect_args=timeouts
    )


class Records:
    """A group of queries. Methods marked `@transaction` are awaited, without their `db` argument."""

    def __init__(self, database: Database) -> None:
        self._database = database


def transaction(
    method: Callable[Concatenate[_Self, sa.Connection, _P], _R],
) -> Callable[Concatenate[_Self, _P], Coroutine[Any, Any, _R]]:
    @wraps(method)
    async def run(self: _Self, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        return await self._database.transact(lambda db: method(self, db, *args, **kwargs))

    return run


def lock(db: sa.Connection, name: str) -> None:
    """Keep other transactions that lock this name waiting. On SQLite all of them wait already."""
    if db.dialect.name == "postgresql":
        db.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtextextended(name, 0))))


def upsert(db: sa.Connection, table: sa.Table, key: Mapping[str, Any], values: Mapping[str, Any]) -> None:
    lock(db, f"{table.name}:{sorted(key.items())}")
    if not db.execute(table.update().filter_by(**key).values(values)).rowcount:
        db.execute(table.insert(), {**key, **values})


def stamped(**content: Any) -> dict[str, Any]:
    """JSON to store, marked with its format so that later releases can read it."""
    return {"format": JSON_FORMAT, **content}
