"""The guest's side for a skill with its own venv, which has none of our libraries."""

import socket
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn, cast

from core.runs._lines import Link, SocketLink
from core.runs.context._artifacts import Artifacts
from core.runs.context._context import Context
from core.runs.context._skill import load_entry, report, run_entry
from core.runs.guest._values import sheet_to_json, tagged, untagged
from core.sheets import Column, Note, Result, RowSum, TableInfo, Tables
from core.sheets.charts import ChartSpec
from core.sheets.writing import Sheet


def main(descriptor: int) -> NoReturn:
    # A whole workbook may travel in one line, and only as far as the child.
    link = SocketLink(socket.socket(fileno=descriptor), max_line_bytes=sys.maxsize)
    job = link.receive()
    report(link, lambda: _run(job, link))


def _run(job: Mapping[str, Any], link: Link) -> dict[str, Any]:
    if job["ctx"] is None:
        load_entry(job["entry"])
        return {}
    ctx = _GuestContext(job["ctx"], link)
    ctx.tables = cast(Tables, RemoteTables(link))
    ctx.artifacts = RemoteArtifacts(ctx.artifacts.folder, ctx.tables, link)
    return {"reply": run_entry(job["entry"], ctx)}


class _GuestContext(Context):
    @cached_property
    def meaning(self) -> Any:
        found = self._link.ask("meaning")
        lists = {name: [SimpleNamespace(**item) for item in found[name]] for name in ("columns", "lead")}
        return SimpleNamespace(**found | lists)


class RemoteArtifacts(Artifacts):
    def __init__(self, folder: Path, tables: Tables, link: Link) -> None:
        super().__init__(folder, lambda: tables)
        self._link = link

    def _write_workbook(self, path: Path, sheets: list[Sheet], source: str) -> None:
        name = path.relative_to(self.folder)
        self._link.ask(
            "artifacts.write_workbook", name=name, sheets=map(sheet_to_json, sheets), source=source
        )

    def _write_chart(self, path: Path, spec: ChartSpec) -> None:
        self._link.ask("artifacts.write_chart", name=path.relative_to(self.folder), spec=tagged(spec))


class RemoteTables:
    """The methods of `Tables`, answered by the child."""

    def __init__(self, link: Link) -> None:
        self._link = link

    @property
    def main(self) -> TableInfo:
        return _table(self._link.ask("tables.main"))

    def __iter__(self) -> Iterator[TableInfo]:
        return map(_table, self._link.ask("tables.list"))

    def __len__(self) -> int:
        return len(self._link.ask("tables.list"))

    def of_file(self, name: str | int) -> list[TableInfo]:
        return list(map(_table, self._link.ask("tables.of_file", name=name)))

    def notes(self, file: str | int) -> Sequence[Note]:
        return [Note(**_known(Note, note)) for note in self._link.ask("tables.notes", file=file)]

    def query(self, sql: str, params: Sequence[Any] = (), *, max_rows: int | None = None) -> Result:
        result = self._link.ask("tables.query", sql=sql, params=tagged(params), max_rows=max_rows)
        return Result(**{**result, "rows": list(map(tuple, untagged(result["rows"])))})

    def stream(self, sql: str, params: Sequence[Any] = ()) -> Iterator[tuple[Any, ...]]:
        stream = self._link.ask("tables.stream", sql=sql, params=tagged(params))
        while rows := self._link.ask("tables.fetch", stream=stream):
            yield from map(tuple, untagged(rows))

    def describe(self, sql: str) -> Result:
        return Result(**self._link.ask("tables.describe", sql=sql))

    def changes(self, table: TableInfo) -> str:
        return str(self._link.ask("tables.changes", table=table.name))

    def totals(self, table: TableInfo) -> str:
        return str(self._link.ask("tables.totals", table=table.name))

    def close(self) -> None:
        """The child holds the database, and ends with the skill."""


def _table(data: Mapping[str, Any]) -> TableInfo:
    columns = tuple(Column(**_known(Column, column)) for column in data["columns"])
    notes = tuple(Note(**_known(Note, note)) for note in data["notes"])
    tree = tuple(RowSum(**_known(RowSum, row)) for row in data["tree"])
    return TableInfo(**{**_known(TableInfo, data), "columns": columns, "notes": notes, "tree": tree})


def _known(kind: Any, data: Mapping[str, Any]) -> dict[str, Any]:
    """A dataclass's own fields, with JSON's lists as the tuples that they were."""
    return {field.name: _frozen(data[field.name]) for field in fields(kind)}


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
