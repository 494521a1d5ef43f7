"""The fork server: it imports the slow libraries once, so that each child starts with them loaded."""

import gc
import mimetypes
import os
import select
import signal
import socket
import sys
import traceback
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from core.runs._lines import decode, encode
from core.runs._preloading import FOR_EVERY_CHILD, steps_for_skill
from core.runs._prestart import PACKAGE_ROOT
from core.runs.child import _confine
from core.runs.child._keeper import keep

QUIET_SECONDS = 0.02
"""Orders come in bursts, and none should wait behind an import that it doesn't need."""
MAX_DESCRIPTORS = 3


class _Preloader:
    def __init__(self, only_on_a_free_core: bool) -> None:
        self._only_on_a_free_core = only_on_a_free_core
        self._backlog: list[str] = []
        self._done: set[str] = set()

    def later(self, steps: Iterable[str]) -> None:
        self._backlog += [step for step in steps if step not in self._done and step not in self._backlog]

    def work_until_needed(self, control: socket.socket) -> None:
        pause = QUIET_SECONDS
        while self._backlog and not select.select([control], [], [], pause)[0]:
            if self._only_on_a_free_core and _cores_are_taken():
                pause = QUIET_SECONDS
            else:
                self.now([self._backlog.pop(0)])
                pause = 0

    def now(self, steps: Iterable[str]) -> None:
        for step in steps:
            if step not in self._done:
                self._done.add(step)
                _preload(step)


def serve(descriptor: str, likely_skill: str) -> None:
    """Fork a keeper for each order, until the bot closes its end or dies."""
    control = socket.socket(fileno=int(descriptor))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel reaps the keepers.
    mimetypes.knownfiles = []  # openpyxl would read these, which a child may not.
    _confine.prepare()
    # For a single command, an early import gains nothing if it takes a core from the reader.
    preloader = _Preloader(only_on_a_free_core=bool(likely_skill))
    preloader.now(FOR_EVERY_CHILD)
    if likely_skill:
        preloader.later(steps_for_skill(Path(PACKAGE_ROOT, "skills", likely_skill)))
    while True:
        preloader.work_until_needed(control)
        _, descriptors, _, _ = socket.recv_fds(control, 1, MAX_DESCRIPTORS)
        if not descriptors:
            os._exit(0)
        with open(descriptors[0], "rb") as pipe:
            order = decode(pipe.read())
        preloader.now(order.get("first", ()))
        preloader.later(order.get("later", ()))
        if len(descriptors) == MAX_DESCRIPTORS:
            with (
                socket.socket(fileno=descriptors[1]) as channel,
                socket.socket(fileno=descriptors[2]) as line,
            ):
                _fork_keeper(control, channel, line, order)


def _fork_keeper(
    control: socket.socket, channel: socket.socket, lifeline: socket.socket, order: Mapping[str, Any]
) -> None:
    try:
        if os.fork():
            return
    except OSError as error:
        with suppress(OSError):
            lifeline.sendall(encode({"error": error.strerror}))
        return
    try:
        control.close()
        keep(channel, lifeline, order)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _preload(step: str) -> None:
    name, _, function = step.partition(":")
    threads = _thread_count()
    gc.disable()  # Importing makes little garbage, and looking for it is slow.
    # If this fails, the child that needs the module fails in the same way, and can report it.
    with suppress(Exception):
        module = import_module(name)
        if function:
            getattr(module, function)()
    gc.freeze()  # A child's collections would touch, and so copy, every page of the server's objects.
    gc.enable()
    if _thread_count() > threads:
        print(f"Loading {step} started a thread in the fork server; children may hang.", file=sys.stderr)


def _cores_are_taken() -> bool:
    try:
        runnable = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0])
    except (OSError, ValueError, IndexError):
        return False
    return runnable > (os.cpu_count() or 1)


def _thread_count() -> int:
    try:
        return len(os.listdir("/proc/self/task"))
    except OSError:
        return 1
