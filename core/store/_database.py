"""The connection to SQLite or PostgreSQL, and transactions that do not block the event loop."""

import asyncio
import logging
import sqlite3
from collections import deque
from collections.abc import Callable, Coroutine, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa
from filelock import BaseFileLock, FileLock

from core.errors import UserError
from core.store._schema import JSON_FORMAT

_log = logging.getLogger(__name__)
_P = ParamSpec("_P")
_R = TypeVar("_R")
_Self = TypeVar("_Self", bound="Records")

_POSTGRES_THREADS = 6
_BUSY_SECONDS = 30
_CONNECT_SECONDS = 5
_SCRUB_SECONDS = 2
_RETRY_SECONDS = 0.5
_LARGEST_GROUP = 32
_OUTAGES = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError)
# A standby during a failover, a session ended for idling, and a user without rights.
_READ_ONLY_OR_FORBIDDEN = ("25006", "25P03", "42501")
_OVER_A_LIMIT = "54"
# A frozen process must not keep its locks, or nobody could take its jobs over.
_IDLE_IN_TRANSACTION_SECONDS = 10

_patient: ContextVar[bool] = ContextVar("patient", default=False)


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
        self._waiting: deque[tuple[Callable[[sa.Connection], Any], Future[Any]]] = deque()

    @classmethod
    def of(cls, home: Path, url: str = "") -> "Database":
        """By default it is SQLite in the home folder. Nothing is opened yet."""
        return cls(
            database_url(url) if url else sa.URL.create("sqlite", database=str(home / "slashsheet.db"))
        )

    @property
    def queue_file(self) -> Path:
        """On SQLite the queue has a file of its own, which spares two writers each other's lock."""
        path = Path(self.url.database or "").absolute()
        return path.with_name(f"{path.stem}-queue{path.suffix}")

    def files(self) -> list[Path]:
        """The SQLite files that exist now."""
        mains = (Path(self.url.database or "").absolute(), self.queue_file) if self.is_sqlite else ()
        paths = (Path(f"{main}{suffix}") for main in mains for suffix in ("", "-wal", "-shm"))
        return [path for path in paths if path.exists()]

    def server_lock(self, wait_seconds: float) -> BaseFileLock:
        """Held by the one server that an SQLite database may have."""
        return FileLock(f"{self.url.database}.lock", wait_seconds)

    @contextmanager
    def patience(self) -> Iterator[None]:
        """Within it, transactions wait out a restart or a full disk, so that no work is done twice."""
        token = _patient.set(True)
        try:
            yield
        finally:
            _patient.reset(token)

    async def transact(self, work: Callable[[sa.Connection], _R]) -> _R:
        warned = False
        while True:
            try:
                return await asyncio.wrap_future(self._submit(work))
            except StoreUnavailable as error:
                if not _patient.get():
                    raise
                if not warned:
                    _log.warning("%s; waiting for it", error)
                warned = True
            await asyncio.sleep(_RETRY_SECONDS)

    def _submit(self, work: Callable[[sa.Connection], _R]) -> Future[_R]:
        if not self.is_sqlite:
            return self._threads.submit(self.transact_now, work)
        outcome = Future[_R]()
        self._waiting.append((work, outcome))
        self._threads.submit(self._commit_waiting)
        return outcome

    def _commit_waiting(self) -> None:
        """Transactions that queued up share one commit, which is what lets a burst through."""
        taken = (self._waiting.popleft() for _ in range(min(len(self._waiting), _LARGEST_GROUP)))
        group = [(work, outcome) for work, outcome in taken if outcome.set_running_or_notify_cancel()]
        if len(group) > 1:
            # If one fails, all are rolled back, and each gets a transaction of its own below.
            with suppress(Exception):
                results = self.transact_now(lambda db: [work(db) for work, _ in group])
                for (_, outcome), result in zip(group, results, strict=True):
                    outcome.set_result(result)
                return
        for work, outcome in group:
            try:
                outcome.set_result(self.transact_now(work))
            except Exception as error:
                outcome.set_exception(error)

    def transact_now(self, work: Callable[[sa.Connection], _R]) -> _R:
        with self.errors(), self.engine.begin() as db:
            return work(db)

    async def scrub(self) -> None:
        """Rewrite SQLite's files, whose log and half-empty pages go on holding rows that were deleted."""
        if self.is_sqlite:
            await asyncio.wrap_future(self._threads.submit(self._scrub))

    def _scrub(self) -> None:
        try:
            with closing(
                sqlite3.connect(self.url.database or "", _SCRUB_SECONDS, isolation_level=None)
            ) as db:
                db.execute("VACUUM")
                if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                    raise sqlite3.OperationalError("another process is reading it")
        except sqlite3.OperationalError as error:
            _log.warning("Erased rows stay in the database's files until the next hourly try: %s", error)

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turns the faults of the database itself, as against those of a query, into `StoreUnavailable`."""
        try:
            yield
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            if not _is_outage(error):
                raise
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise StoreUnavailable(f"The database is unavailable: {cause}") from None

    def close(self) -> None:
        self._threads.shutdown()
        self.engine.dispose()


def _is_outage(error: Exception) -> bool:
    """Both drivers call some faulty queries "operational", and waiting would never mend those."""
    original = getattr(error, "orig", None)
    if type(original) in (sqlite3.OperationalError, sqlite3.DatabaseError):
        return getattr(original, "sqlite_errorcode", None) != sqlite3.SQLITE_ERROR
    state = getattr(original, "sqlstate", None) or ""
    return state in _READ_ONLY_OR_FORBIDDEN or (isinstance(error, _OUTAGES) and state[:2] != _OVER_A_LIMIT)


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
    engine = sa.create_engine(
        url, hide_parameters=True, pool_size=_POSTGRES_THREADS, pool_pre_ping=True, connect_args=timeouts
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _record: object) -> None:
        connection.execute(f"SET idle_in_transaction_session_timeout = '{_IDLE_IN_TRANSACTION_SECONDS}s'")
        connection.commit()

    return engine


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
    update, insert = _upsert_statements(table, tuple(key))
    if not db.execute(update, {**{f"at_{name}": value for name, value in key.items()}, **values}).rowcount:
        db.execute(insert, {**key, **values})


@cache
def _upsert_statements(table: sa.Table, key: tuple[str, ...]) -> tuple[sa.Update, sa.Insert]:
    return table.update().filter_by(**{name: sa.bindparam(f"at_{name}") for name in key}), table.insert()


def stamped(**content: Any) -> dict[str, Any]:
    """JSON to store, marked with its format so that later releases can read it."""
    return {"format": JSON_FORMAT, **content}
