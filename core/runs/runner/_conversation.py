"""One job from start to end: answering the child's calls, and putting its fate into words."""

import asyncio
import errno
import os
import signal
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from core.errors import DISK_FULL, UserError
from core.runs._lines import Handlers, answer, decode, encode
from core.runs._types import RunLimits
from core.runs.runner._process import Child

MAX_SENT_BYTES = 256 * 2**20
"""All that a child may send, so that a loop of events can't fill the disk."""
SMALL_LINE_BYTES = 2**16
MAX_REASON_CHARS = 300
ADVICE_ON_LIMITS = "Try it on less data, or ask an admin to raise the limit"
_BROKEN_LINES = (ValueError, TypeError, KeyError, AttributeError, RecursionError)


@dataclass(frozen=True)
class Services:
    """What the parent does for a child."""

    blocking: Handlers = field(default_factory=dict)
    """Run in a thread."""
    awaited: Mapping[str, Callable[..., Awaitable[Any]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    value: Any = None
    refusal: str = ""
    """The message of a UserError that the child raised."""
    fault: str = ""
    """What went wrong, worded to follow a subject: "ran out of memory"."""
    traceback: str = ""
    output: str = ""


async def converse(child: Child, job: Mapping[str, Any], services: Services, limits: RunLimits) -> Outcome:
    """Returns only when the child and its descendants are gone, so its files can no longer change."""
    last: Mapping[str, Any] = {}
    fault = ""
    try:
        async with asyncio.timeout(limits.seconds):
            await child.channel.send(encode(job))
            last = await _serve(child, services)
            await child.ended()
    except TimeoutError:
        fault = f"was stopped at the time limit of {limits.seconds:g} seconds. {ADVICE_ON_LIMITS}"
    except _BROKEN_LINES as error:
        fault = f"sent a message that makes no sense ({_brief(error)})"
    report = await (child.stop() if fault else child.ended())
    output = report.get("output", "")
    if fault or not last:
        return Outcome(fault=fault or _sudden_end(child, report, limits), output=output)
    if "result" in last:
        return Outcome(last["result"], output=output)
    return _failure(last["failure"], limits, output)


async def _serve(child: Child, services: Services) -> Mapping[str, Any]:
    received = 0
    while line := await child.channel.receive():
        received += len(line)
        if received > MAX_SENT_BYTES:
            raise ValueError(f"over {MAX_SENT_BYTES >> 20} MB of messages")
        message = decode(line) if len(line) < SMALL_LINE_BYTES else await asyncio.to_thread(decode, line)
        if isinstance(message.get("failure"), dict) or "result" in message:
            return dict(message)
        if message["call"] in services.awaited:
            response = await _answer_awaited(services, message)
        else:
            response = await asyncio.to_thread(answer, services.blocking, message)
        if response:
            await child.channel.send(response)
    return {}


async def _answer_awaited(services: Services, message: Mapping[str, Any]) -> bytes:
    response: dict[str, Any]
    try:
        response = {"value": await services.awaited[message["call"]](**message.get("args", {}))}
    except UserError as error:
        response = {"error": str(error)}
    return encode({"id": message["id"], **response}) if "id" in message else b""


def _failure(failure: Mapping[str, Any], limits: RunLimits, output: str) -> Outcome:
    kind, message = failure.get("kind"), str(failure.get("message", ""))
    if kind == "user":
        return Outcome(refusal=message or "That could not be done.", output=output)
    # Each library wraps this error in one of its own, but all quote the system's words.
    if any(os.strerror(number).lower() in message.lower() for number in (errno.ENOSPC, errno.EDQUOT)):
        return Outcome(refusal=DISK_FULL, traceback=str(failure.get("traceback", "")), output=output)
    fault = _out_of_memory(limits) if kind == "memory" else f"failed: {_brief(message)}"
    return Outcome(fault=fault, traceback=str(failure.get("traceback", "")), output=output)


def _sudden_end(child: Child, report: Mapping[str, Any], limits: RunLimits) -> str:
    code = report.get("exit_code", 0)
    if report.get("limit") == "memory":
        return _out_of_memory(limits)
    if report.get("limit") == "processes":
        return "was stopped for starting too many processes"
    if child.killed:
        return "was stopped"
    if code >= 0:
        return f"ended without a result (exit code {code})"
    # Rust aborts when an allocation fails, and the kernel kills when the machine has no memory left.
    if -code in (signal.SIGABRT, signal.SIGKILL):
        return f"probably {_out_of_memory(limits)}"
    return f"crashed ({signal.strsignal(-code)})"


def _out_of_memory(limits: RunLimits) -> str:
    return f"ran out of memory (the limit is {limits.memory_bytes >> 20:,} MB). {ADVICE_ON_LIMITS}"


def _brief(reason: object) -> str:
    return str(reason).strip().partition("\n")[0][:MAX_REASON_CHARS].rstrip(".")
