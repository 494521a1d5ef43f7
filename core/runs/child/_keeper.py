"""A child's keeper: a small, unconfined parent that watches it and clears up after it.

A process group is not enough, because browsers and daemons leave theirs. The keeper adopts such orphans,
and needs neither the bot nor the fork server to be alive.
"""

import os
import select
import shutil
import signal
import socket
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from core.runs._lines import encode
from core.runs.child import _linux
from core.runs.child._main import work
from core.runs.child._tree import descendants, resident_bytes

WATCH_SECONDS = 0.1
MAX_PROCESSES = 256
KEPT_OUTPUT_BYTES = 2**15
READ_BYTES = 2**16


class _Output:
    """The start and the end of what a child printed."""

    def __init__(self, descriptor: int) -> None:
        os.set_blocking(descriptor, False)
        self.descriptor = descriptor
        self._kept = bytearray()
        self._dropped = 0

    def take(self) -> bool:
        try:
            chunk = os.read(self.descriptor, READ_BYTES)
        except BlockingIOError:
            return False
        self._kept += chunk
        excess = len(self._kept) - 2 * KEPT_OUTPUT_BYTES
        if excess > 0:
            del self._kept[KEPT_OUTPUT_BYTES : KEPT_OUTPUT_BYTES + excess]
            self._dropped += excess
        return bool(chunk)

    def text(self) -> str:
        self.take()
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return (self._kept[:KEPT_OUTPUT_BYTES] + gap + self._kept[KEPT_OUTPUT_BYTES:]).decode(
            errors="replace"
        )


def keep(channel: socket.socket, lifeline: socket.socket, order: Mapping[str, Any]) -> None:
    try:
        scratch = os.path.realpath(tempfile.mkdtemp(prefix="slashsheet-", dir=order["scratch_in"]))
    except OSError as error:
        lifeline.sendall(encode({"error": f"no temporary folder ({error.strerror})"}))
        return
    try:
        with suppress(ConnectionError):
            report = _supervise(channel, lifeline, scratch, order["memory_bytes"])
            lifeline.sendall(encode(report))
            lifeline.recv(1)  # The bot may first take a file from the scratch folder.
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lifeline.close()


def _supervise(channel: socket.socket, lifeline: socket.socket, scratch: str, memory: int) -> dict[str, Any]:
    _linux.adopt_orphans()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    printed, printing = os.pipe()
    pid = os.fork()
    if pid == 0:
        lifeline.close()
        os.close(printed)
        work(channel, printing, scratch, memory)
    output = _Output(printed)
    try:
        channel.close()
        os.close(printing)
        lifeline.sendall(encode({"pid": pid, "scratch": scratch}))
        limit, status = _watch(pid, lifeline, output, memory)
    finally:
        _kill_all(pid)
    exit_code = -signal.SIGKILL if status is None else os.waitstatus_to_exitcode(status)
    return {"exit_code": exit_code, "limit": limit, "output": output.text()}


def _watch(pid: int, lifeline: socket.socket, output: _Output, memory: int) -> tuple[str, int | None]:
    """Wait for the child's end, the bot's hanging up or a broken limit; give that limit and the status."""
    woken = _wake_on_child_exit()
    sources: list[Any] = [lifeline, woken, output.descriptor]
    next_check = time.monotonic() + WATCH_SECONDS
    while (status := _reap(pid)) is None:
        ready = select.select(sources, [], [], WATCH_SECONDS)[0]
        if lifeline in ready:
            return "", None
        if woken in ready:
            os.read(woken, READ_BYTES)
        if output.descriptor in ready and not output.take():
            sources.remove(output.descriptor)
        if time.monotonic() >= next_check:
            if limit := _broken_limit(memory):
                return limit, None
            next_check = time.monotonic() + WATCH_SECONDS
    return "", status


def _wake_on_child_exit() -> int:
    woken, waking = os.pipe()
    os.set_blocking(waking, False)
    signal.set_wakeup_fd(waking, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    return woken


def _reap(pid: int) -> int | None:
    """Reap the orphans that have ended; give the child's status if it has ended too."""
    while True:
        ended, status = os.waitpid(-1, os.WNOHANG)
        if ended == pid:
            return status
        if ended == 0:
            return None


def _broken_limit(memory: int) -> str:
    processes = descendants(os.getpid())
    if len(processes) > MAX_PROCESSES:
        return "processes"
    return "memory" if sum(map(resident_bytes, processes)) > memory else ""


def _kill_all(group: int) -> None:
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    with suppress(ChildProcessError):  # Raised when nothing is left.
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for pid in descendants(os.getpid()):
                    with suppress(OSError):
                        os.kill(pid, signal.SIGKILL)
                time.sleep(0.002)
