"""A child's life: take a job, give up everything that it doesn't need, do it and report."""

import os
import socket
import sys
import tempfile
import traceback
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from core.runs._lines import SocketLink
from core.runs.child import _linux
from core.runs.child._confine import confine, set_limits
from core.runs.child._tasks import TASKS
from core.runs.context._skill import report

NICENESS = 10
"""Busy children must not hold up the bot's acknowledgements."""


def lower_session_priority() -> None:
    """Where Linux shares the processor out by session, a process's own niceness counts only within it."""
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(NICENESS))


def work(channel: socket.socket, printing: int, scratch: str, memory_bytes: int) -> NoReturn:
    try:
        os.setpgid(0, 0)
        os.nice(NICENESS)
        _linux.die_with_parent()
        _print_to(printing)
        link = SocketLink(channel)
        job = link.receive()
        report(link, lambda: _do(job, link, scratch, memory_bytes))
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _do(job: Mapping[str, Any], link: SocketLink, scratch: str, memory_bytes: int) -> Any:
    access = job["access"]
    os.nice(job.get("nicer", 0))
    os.environ.update(access["env"], HOME=scratch, TMPDIR=scratch, PYTHONDONTWRITEBYTECODE="1")
    tempfile.tempdir = scratch
    sys.dont_write_bytecode = True  # An installed skill's folder has to keep its content hash.
    os.chdir(job["ctx"]["artifacts"] if "ctx" in job else scratch)
    set_limits(None if access["reserves_memory"] else memory_bytes)
    if job["confine"]:
        confine(access, scratch, job["hidden"])
    return TASKS[job["task"]](job, link)


def _print_to(descriptor: int) -> None:
    for stream in (sys.stdout, sys.stderr):
        os.dup2(descriptor, stream.fileno())
    # Line by line, so that what was printed before a crash or a hang is kept.
    sys.stdout = sys.stderr = open(descriptor, "w", buffering=1, errors="backslashreplace")  # noqa: SIM115
