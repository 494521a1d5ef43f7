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
from typing import Any

from core.runs._lines import decode, encode
from core.runs.child import _confine
from core.runs.child._keeper import keep

# A confined child can't list the folder that holds our packages, so it could not find `skills` itself.
AT_ONCE = ("skills", "duckdb", "core.sheets.reading")
QUIET_SECONDS = 0.02
"""Orders come in bursts, and none should wait behind an import that it doesn't need."""
MAX_DESCRIPTORS = 3


class _Preloader:
    """Each step is a module to import, or a `module:function` to call."""

    def __init__(self) -> None:
        self.backlog: list[str] = []
        self._done: set[str] = set()

    def later(self, steps: Iterable[str]) -> None:
        self.backlog += [step for step in steps if step not in self._done and step not in self.backlog]

    def now(self, steps: Iterable[str]) -> None:
        for step in steps:
            if step not in self._done:
                self._done.add(step)
                _preload(step)


def serve(descriptor: int) -> None:
    """Fork a keeper for each order, until the bot closes its end or dies."""
    control = socket.socket(fileno=descriptor)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # The kernel reaps the keepers.
    mimetypes.knownfiles = []  # openpyxl would read these, which a child may not.
    _confine.prepare()
    preloader = _Preloader()
    preloader.now(AT_ONCE)
    while True:
        if preloader.backlog and not select.select([control], [], [], QUIET_SECONDS)[0]:
            preloader.now([preloader.backlog.pop(0)])
            continue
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
    gc.disable()  # Importing makes little garbage, and looking for it is a fifth of the time.
    # If this fails, the child that needs the module fails in the same way, and can report it.
    with suppress(Exception):
        module = import_module(name)
        if function:
            getattr(module, function)()
    gc.freeze()  # A child's collections would touch, and so copy, every page of the server's objects.
    gc.enable()
    if _thread_count() > threads:
        print(f"Loading {step} started a thread in the fork server; children may hang.", file=sys.stderr)


def _thread_count() -> int:
    try:
        return len(os.listdir("/proc/self/task"))
    except OSError:
        return 1
