"""JSON lines between processes.

A child sends `{"call", "args"}`, with an `"id"` when it waits for `{"id", "value"}` or `{"id", "error"}`.
Its last line is `{"result"}` or `{"failure"}`.
"""

import dataclasses
import json
import socket
import threading
from collections.abc import Callable, Iterable, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import PurePath
from typing import Any, Protocol
from uuid import UUID

from core.errors import UserError

MAX_LINE_BYTES = 32 * 2**20

Handlers = Mapping[str, Callable[..., Any]]


class Link(Protocol):
    """How `ctx` reaches whatever runs it."""

    def tell(self, call: str, /, **args: Any) -> None: ...

    def ask(self, call: str, /, **args: Any) -> Any: ...


def plain(value: Any) -> Any:
    """The JSON form of a value that `json` doesn't know."""
    if isinstance(value, Decimal):
        return int(value) if value.is_finite() and value == value.to_integral_value() else float(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, PurePath | timedelta | UUID):
        return str(value)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError(f"a value of type {type(value).__name__} can't be stored as JSON")


def encode(value: Any, *, indent: int | None = None) -> bytes:
    text = json.dumps(value, default=plain, ensure_ascii=False, indent=indent)
    return text.encode(errors="backslashreplace") + b"\n"


def decode(line: bytes | str) -> Any:
    """NaN and the infinities, which JSON lacks, become null."""
    return json.loads(line, parse_constant=lambda _: None)


def answer(handlers: Handlers, message: Mapping[str, Any]) -> bytes:
    """Carry out a call, and give the line to send back: empty when the caller isn't waiting."""
    response: dict[str, Any]
    try:
        response = {"value": handlers[message["call"]](**message.get("args", {}))}
    except UserError as error:
        response = {"error": str(error)}
    return encode({"id": message["id"], **response}) if "id" in message else b""


class SocketLink:
    """A child's end of the lines. Any of a skill's threads may use it."""

    def __init__(self, channel: socket.socket, max_line_bytes: int = MAX_LINE_BYTES) -> None:
        self._max_line_bytes = max_line_bytes
        self._channel = channel
        self._lines = channel.makefile("rb")
        self._lock = threading.RLock()
        self._last_id = 0

    def receive(self) -> Any:
        return decode(self._lines.readline())

    def send(self, message: Mapping[str, Any]) -> None:
        line = encode(message)
        if len(line) > self._max_line_bytes:
            raise ValueError(
                f"a message is over {self._max_line_bytes >> 20} MB; write large results to a file"
            )
        with self._lock:
            self._channel.sendall(line)

    def tell(self, call: str, /, **args: Any) -> None:
        self.send({"call": call, "args": args})

    def ask(self, call: str, /, **args: Any) -> Any:
        with self._lock:
            self._last_id += 1
            self.send({"id": self._last_id, "call": call, "args": args})
            response = self.receive()
        if "error" in response:
            raise UserError(response["error"])
        return response["value"]


class DirectLink:
    """Calls made in the process that answers them."""

    def __init__(self, handlers: Handlers) -> None:
        self._handlers = handlers

    def ask(self, call: str, /, **args: Any) -> Any:
        return self._handlers[call](**decode(encode(args)))

    def tell(self, call: str, /, **args: Any) -> None:
        self.ask(call, **args)
