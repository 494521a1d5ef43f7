"""The child's side: start the guest, and answer its calls."""

import base64
import signal
import socket
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from core.chat import Reply
from core.errors import UserError
from core.runs._lines import Handlers, Link, answer, decode, encode, plain
from core.runs._prestart import PACKAGE_ROOT
from core.runs.context._context import Context
from core.runs.context._skill import GuestError, reply_of
from core.runs.guest._values import for_javascript, tagged, untagged
from core.sheets import Result, TableInfo

NODE_RUNNER = Path(__file__).with_name("runner.mjs")
STREAM_BATCH_ROWS = 5_000
# Only `core` is lent to a venv. Putting its parent on the path would lend all of our libraries too.
_PYTHON_BOOT = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("core", sys.argv[1] + "/core/__init__.py")
sys.modules["core"] = importlib.util.module_from_spec(spec)
from core.runs.guest._python import main
main(int(sys.argv[2]))
"""


def run_guest(job: Mapping[str, Any], ctx: Context | None, link: Link) -> Any:
    """Run a skill and give its reply as JSON. With no `ctx`, only load it."""
    entry = job["entry"]
    ours, theirs = socket.socketpair()
    with theirs:
        process = _start(entry, theirs.fileno())
    handlers = _handlers(ctx, link, entry["runtime"]) if ctx else {}
    try:
        ours.sendall(encode({"entry": entry, "ctx": job.get("ctx")}))
        last = _serve(ours, handlers)
    except ConnectionError:
        last = {}
    if not last:
        raise GuestError(_sudden_end(process.wait()))
    if "failure" in last:
        raise GuestError(last["failure"])
    if ctx is None:
        return None
    result = last["result"]
    value = Reply.from_json(result["reply"]) if "reply" in result else result.get("value")
    return reply_of(value, ctx, Path(entry["folder"])).to_json()


def _start(entry: Mapping[str, Any], descriptor: int) -> "subprocess.Popen[bytes]":
    if entry["runtime"] == "node":
        command = ["node", str(NODE_RUNNER)]
    else:
        command = [entry["python"], "-I", "-B", "-u", "-X", "utf8", "-c", _PYTHON_BOOT, PACKAGE_ROOT]
    try:
        return subprocess.Popen([*command, str(descriptor)], pass_fds=[descriptor])
    except OSError as error:
        program = Path(command[0]).name
        raise UserError(
            f"This skill needs {program}, which could not be started: {error.strerror}."
        ) from error


def _serve(channel: socket.socket, handlers: Handlers) -> Mapping[str, Any]:
    for line in channel.makefile("rb"):
        message = untagged(decode(line)) if b'{"$' in line else decode(line)
        if "call" not in message:
            return dict(message)
        channel.sendall(answer(handlers, message))
    return {}


def _sudden_end(code: int) -> dict[str, str]:
    if -code in (signal.SIGABRT, signal.SIGKILL):
        return {"kind": "memory"}
    return {"kind": "error", "message": f"it ended without a result (exit code {code})"}


def _handlers(ctx: Context, link: Link, runtime: str) -> Handlers:
    tables = _TableCalls(ctx, for_javascript if runtime == "node" else tagged)
    artifacts = ctx.artifacts
    return {
        **{call: partial(link.tell, call) for call in ("progress", "events.emit", "memory.append")},
        **{call: partial(link.ask, call) for call in ("shared.read", "shared.write", "shared.swap")},
        "artifacts.path": artifacts.path,
        "artifacts.write_text": artifacts.write_text,
        "artifacts.write_json": artifacts.write_json,
        "artifacts.write_bytes": lambda name, content: artifacts.write_bytes(name, base64.b64decode(content)),
        "artifacts.write_chart": artifacts.write_chart,
        "artifacts.write_workbook": artifacts.write_workbook,
        "meaning": lambda: _describe_meaning(ctx),
        "tables.list": lambda: list(map(_describe_table, ctx.tables)),
        "tables.main": lambda: _describe_table(ctx.tables.main),
        "tables.of_file": lambda name: list(map(_describe_table, ctx.tables.of_file(name))),
        "tables.notes": lambda file: ctx.tables.notes(file),
        "tables.changes": lambda table: ctx.tables.changes(tables.named(table)),
        "tables.totals": lambda table: ctx.tables.totals(tables.named(table)),
        "tables.describe": lambda sql: ctx.tables.describe(sql),
        "tables.query": tables.query,
        "tables.stream": tables.stream,
        "tables.fetch": tables.fetch,
    }


class _TableCalls:
    def __init__(self, ctx: Context, convert: Callable[[Any], Any]) -> None:
        self._ctx = ctx
        self._convert = convert
        self._streams: list[Iterator[tuple[Any, ...]]] = []

    def named(self, name: str) -> TableInfo:
        return {table.name: table for table in self._ctx.tables}[name]

    def query(self, sql: str, params: Sequence[Any] = (), max_rows: int | None = None) -> Result:
        result = self._ctx.tables.query(sql, params, max_rows=max_rows)
        rows = [tuple(map(self._convert, row)) for row in result.rows]
        return Result(result.columns, result.types, rows, result.row_count)

    def stream(self, sql: str, params: Sequence[Any] = ()) -> int:
        self._streams.append(self._ctx.tables.stream(sql, params))
        return len(self._streams) - 1

    def fetch(self, stream: int) -> list[list[Any]]:
        return [list(map(self._convert, row)) for row in islice(self._streams[stream], STREAM_BATCH_ROWS)]


def _describe_meaning(ctx: Context) -> dict[str, Any]:
    meaning = ctx.meaning
    return {
        "reading": meaning.reading,
        "columns": [{"name": column.name, "role": column.role} for column in meaning.columns],
        "lead": [{"name": measure.name} for measure in meaning.lead],
    }


def _describe_table(table: TableInfo) -> dict[str, Any]:
    columns = [{**plain(column), "sql": column.sql, "numeric": column.numeric} for column in table.columns]
    return {**plain(table), "columns": columns, "sql": table.sql, "source": table.source}
