"""The tables of a chat's files, behind locked, read-only SQL."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from core.errors import UserError
from core.sheets._catalog import Catalog, StoredTable
from core.sheets._engine import connect, use_every_core
from core.sheets._guard import check_query, explain
from core.sheets._model import INTERNAL_SCHEMA, ROW, CachedFile, Note, Result, TableInfo
from core.sheets._sql import literal, quote, sql_name

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, Statement

MAIN_VIEW = "data"
_BATCH_ROWS = 10_000
_FEW_ROWS = 10_000
_TYPES = (
    (r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER", "integer"),
    (r"DECIMAL\(.*\)|DOUBLE|FLOAT", "decimal"),
    (r"DATE", "date"),
    (r"TIMESTAMP[\w ]*", "datetime"),
    (r"TIME[\w ]*", "time"),
    (r"BOOLEAN", "boolean"),
)
_NO_CHANGES = (
    """SELECT 0::BIGINT AS "row", '' AS "column", '' AS "before", '' AS "after", '' AS kind LIMIT 0"""
)


@dataclass(frozen=True)
class _File:
    name: str
    tables: Sequence[TableInfo]
    notes: Sequence[Note]
    meaning: str


@dataclass(frozen=True)
class _Opened:
    connection: "DuckDBPyConnection"
    tables: dict[str, StoredTable]
    files: list[_File]


class Tables:
    """Every table of the given files. `data` names the main table of the first file."""

    def __init__(
        self,
        files: Sequence[CachedFile],
        on_query: Callable[[str], None] | None = None,
        preferences: Mapping[str, Any] | None = None,
    ) -> None:
        self.preferences = preferences or {}  # the chat's, which hold its corrections
        self._files = tuple(files)
        self._on_query = on_query
        self.in_groundwork = False
        self._opened: _Opened | None = None

    @classmethod
    def being_read(
        cls, connection: "DuckDBPyConnection", name: str, alias: str, catalog: Catalog
    ) -> "Tables":
        """The main table of a cache that the reader still has attached as `alias`."""
        tables = cls(())
        tables._opened = _Opened(connection.cursor(), {}, [])
        _add_file(tables._opened, name, alias, replace(catalog, tables=catalog.tables[:1]))
        tables._opened.connection.execute(";".join(_view_statements(list(tables._opened.tables.values()))))
        return tables

    @property
    def main(self) -> TableInfo:
        for table in self:
            return table
        raise UserError("There is no file to work on. Share a spreadsheet first.")

    def __iter__(self) -> Iterator[TableInfo]:
        return (stored.info for stored in self._open().tables.values())

    def __len__(self) -> int:
        return len(self._open().tables)

    def of_file(self, name: str | int) -> list[TableInfo]:
        """A file's tables, the main one first. By position, or by name: a second x.csv is "x.csv (2)"."""
        return list(self._file(name).tables)

    def notes(self, file: str | int) -> Sequence[Note]:
        """What concerns the whole file: hidden or skipped sheets, its encoding."""
        return self._file(file).notes

    def stored_meaning(self, table: TableInfo) -> str:
        """What was cached with a file's main table, or nothing."""
        return next((file.meaning for file in self._open().files if file.tables[0] == table), "")

    def query(self, sql: str, params: Sequence[Any] = (), *, max_rows: int | None = None) -> Result:
        """Runs one query. `row_count` counts all its rows, even those past `max_rows`."""
        with self._cursor(sql) as (cursor, statement):
            self._record(sql)
            cursor.execute(statement, params or None)
            names = [column[0] for column in cursor.description]
            types = [_type_name(column[1]) for column in cursor.description]
            rows = cursor.fetchall() if max_rows is None else cursor.fetchmany(max_rows + 1)
            if max_rows is None or len(rows) <= max_rows:
                return Result(names, types, rows, len(rows))
            cursor.abort()  # counting in the engine is far cheaper than fetching the rest
            counted = cursor.sql(sql, params=params or None).aggregate("count(*)").fetchall()
            return Result(names, types, rows[:max_rows], counted[0][0])

    def stream(self, sql: str, params: Sequence[Any] = ()) -> Iterator[tuple[Any, ...]]:
        """A query's rows, without holding them all. Other queries may run meanwhile."""
        with self._cursor(sql) as (cursor, statement):
            self._record(sql)
            cursor.execute(statement, params or None)
            while batch := cursor.fetchmany(_BATCH_ROWS):
                yield from batch

    def describe(self, sql: str) -> Result:
        """A query's columns and types, without running it."""
        with self._cursor(sql) as (cursor, _):
            relation = cursor.sql(sql)
            return Result(relation.columns, [_type_name(kind) for kind in relation.types], [], 0)

    def changes(self, table: TableInfo) -> str:
        """A relation (row, column, before, after, kind) of the cells whose text the reader changed.

        `kind` is number, date, boolean or trimmed; or unusable, and then `after` is NULL.
        """
        stored = self._open().tables[table.name]
        return f"({_changes_query(stored) if stored.raw_columns else _NO_CHANGES})"

    def totals(self, table: TableInfo) -> str:
        """A relation like `table.source` of the total and subtotal rows that were left out."""
        stored = self._open().tables[table.name]
        rows = f"{stored.relation}_totals" if stored.has_totals else f"{stored.relation} LIMIT 0"
        return f"(SELECT {_named_columns(stored.info)}, {ROW} FROM {rows})"

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        """For queries that only check another, and so are no part of how an answer was reached."""
        on_query, self._on_query = self._on_query, None
        try:
            yield
        finally:
            self._on_query = on_query

    @contextmanager
    def groundwork(self) -> Iterator[None]:
        """For queries that explain no figure, such as profiling, looking up values and guessing keys."""
        before, self.in_groundwork = self.in_groundwork, True
        try:
            yield
        finally:
            self.in_groundwork = before

    def close(self) -> None:
        if self._opened:
            self._opened.connection.close()
            self._opened = None

    def _file(self, key: str | int) -> _File:
        files = self._open().files
        if isinstance(key, int):
            return files[key]
        return next((file for file in files if file.name == key), _File(key, (), (), ""))

    def _record(self, sql: str) -> None:
        if self._on_query:
            self._on_query(sql)

    @contextmanager
    def _cursor(self, sql: str) -> Iterator[tuple["DuckDBPyConnection", "Statement"]]:
        import duckdb

        opened = self._open()
        try:
            with opened.connection.cursor() as cursor:
                yield cursor, check_query(cursor, sql)
        except duckdb.Error as error:
            raise explain(error, list(opened.tables)) from error

    def _open(self) -> _Opened:
        if self._opened is None:
            self._opened = _open_files(self._files)
        return self._opened


def _open_files(files: Sequence[CachedFile]) -> _Opened:
    opened = _Opened(connect(), {}, [])
    aliases: dict[str, str] = {}
    for file in files:
        path = str(file.path)
        if path not in aliases:  # the same content can be shared under two names
            aliases[path] = f"_file{len(aliases)}"
            opened.connection.execute(f"ATTACH {literal(path)} AS {aliases[path]} (READ_ONLY, TYPE duckdb)")
        [(text,)] = opened.connection.execute(f"FROM {aliases[path]}.catalog").fetchall()
        _add_file(opened, file.name, aliases[path], Catalog.loads(text))
    if sum(stored.info.rows for stored in opened.tables.values()) > _FEW_ROWS:
        use_every_core(opened.connection)
    locks = ["SET enable_external_access = false", "SET lock_configuration = true"]
    opened.connection.execute(";".join([*_view_statements(list(opened.tables.values())), *locks]))
    return opened


def _add_file(opened: _Opened, file: str, alias: str, catalog: Catalog) -> None:
    infos, taken = [], [each.name for each in opened.files]
    shown = next(n for n in (file, *(f"{file} ({k + 2})" for k in range(len(taken)))) if n not in taken)
    for stored in catalog.tables:
        name = _free_name(stored.info, file, list(opened.tables))
        info = replace(stored.info, name=name, file=shown)
        opened.tables[name] = replace(stored, info=info, relation=f"{alias}.{stored.relation}")
        infos.append(info)
    opened.files.append(_File(shown, infos, catalog.notes, catalog.meaning))


def _free_name(table: TableInfo, file: str, taken: list[str]) -> str:
    """Text files are named after the file, whatever it was called when it was cached."""
    stem = sql_name(PurePath(file).stem)
    name = table.name if table.sheet is not None else stem + table.name
    # Only the first table of all may be called `data`.
    used = {*taken, MAIN_VIEW} if taken else set()
    if name in used and table.sheet is not None:
        name = f"{stem}_{name}"
    candidates = (name if number == 1 else f"{name}_{number}" for number in range(1, len(used) + 2))
    return next(candidate for candidate in candidates if candidate not in used)


def _named_columns(table: TableInfo) -> str:
    return ", ".join(f"c{index} AS {column.sql}" for index, column in enumerate(table.columns))


def _view_statements(tables: list[StoredTable]) -> Iterator[str]:
    yield f"CREATE SCHEMA {INTERNAL_SCHEMA}"
    for stored in tables:
        columns = _named_columns(stored.info)
        yield f"CREATE VIEW {stored.info.sql} AS SELECT {columns} FROM {stored.relation}"
        yield f"CREATE VIEW {stored.info.source} AS SELECT {columns}, {ROW} FROM {stored.relation}"
        if stored is tables[0] and stored.info.name != MAIN_VIEW:
            yield f"CREATE VIEW {quote(MAIN_VIEW)} AS SELECT {columns} FROM {stored.relation}"


def _changes_query(stored: StoredTable) -> str:
    kinds = {"text": "trimmed", "boolean": "boolean", "integer": "number", "decimal": "number"}
    columns = {index: stored.info.columns[index] for index in stored.raw_columns}
    lists = {
        "column": [literal(column.name) for column in columns.values()],
        "before": [f"raw{index}" for index in columns],
        "after": [f"c{index}::VARCHAR" for index in columns],
        "kind": [literal(kinds.get(column.type, "date")) for column in columns.values()],
    }
    stacked = ", ".join(f"unnest([{', '.join(items)}]) AS {quote(name)}" for name, items in lists.items())
    return (
        """SELECT * REPLACE (CASE WHEN "after" IS NULL THEN 'unusable' ELSE kind END AS kind) """
        f"""FROM (SELECT {ROW} AS "row", {stacked} FROM {stored.relation}) WHERE "before" IS NOT NULL"""
    )


def _type_name(engine_type: object) -> str:
    return next((name for pattern, name in _TYPES if re.fullmatch(pattern, str(engine_type))), "text")
