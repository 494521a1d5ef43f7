"""Proof that confinement works on this machine: older kernels ignore rules without saying so."""

import asyncio
import os
import socket
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from core.chat import Check
from core.runs.runner._conversation import Outcome

NAME = "Confinement"
CONSEQUENCE = "Scripts that a model asks for are refused unless the operator opts in."
NEEDS_LINUX = "Run the bot on Linux 5.13 or later with Landlock on, and install only skills that you trust."
SIGNALS = "signal the bot"


@asynccontextmanager
async def canaries(home: Path) -> AsyncIterator[dict[str, Any]]:
    """A file in the home folder and a loopback listener, both made for the test."""
    descriptor, canary = await asyncio.to_thread(_make_canary, home)
    try:
        with socket.socket() as listener:
            try:
                listener.bind(("127.0.0.1", 0))
                listener.listen()
                port = listener.getsockname()[1]
            except OSError:  # With no loopback interface, being able to make a socket is the test.
                port = None
            yield {"canary": canary, "port": port, "bot": os.getpid(), "descriptor": descriptor}
    finally:
        os.close(descriptor)
        canary.unlink(missing_ok=True)


def switched_off() -> Check:
    detail = f"Switched off: skills can reach all that the bot can. {CONSEQUENCE}"
    return Check(NAME, False, detail, "Switch confinement back on in the settings.")


def verdict(outcome: Outcome) -> Check:
    if outcome.fault:
        return Check(NAME, False, f"The self-test {outcome.fault}. {CONSEQUENCE}", NEEDS_LINUX)
    reached, abi = outcome.value["reached"], outcome.value["landlock"]
    if holes := [hole for hole in reached if hole != SIGNALS]:
        if sys.platform != "linux":
            cause = "This system has no Landlock or seccomp"
        else:
            cause = "Only part of it works here" if abi else "This kernel or container offers no Landlock"
        return Check(NAME, False, f"{cause}: a skill can {', '.join(holes)}. {CONSEQUENCE}", NEEDS_LINUX)
    caveat = f" Before Linux 6.12 a skill can still {SIGNALS}." if reached else ""
    return Check(NAME, True, f"Landlock (ABI {abi}), seccomp and resource limits are in force.{caveat}")


def _make_canary(home: Path) -> tuple[int, Path]:
    home.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(prefix=".canary-", dir=home)
    return descriptor, Path(name)
