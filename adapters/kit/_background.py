"""Work that goes on behind an adapter's back, and waiting between its tries."""

import asyncio
import logging
from collections.abc import Coroutine

_SECONDS_TO_END = 2
_log = logging.getLogger(__name__)


class Background:
    """Tasks that nobody awaits. One that fails is logged."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)

    async def cancel(self) -> None:
        # A library may swallow a cancellation that comes just as its request ends.
        while running := [task for task in self._tasks if task.cancel()]:
            await asyncio.wait(running, timeout=_SECONDS_TO_END)

    def _reap(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and task.exception():
            _log.error("An adapter's background task failed", exc_info=task.exception())


class Backoff:
    """Pauses that double with each failure in a row."""

    def __init__(self, first: float = 0.25, longest: float = 30.0) -> None:
        self._first, self._longest = first, longest
        self._pause = first

    async def wait(self, asked: float | None = None) -> None:
        """`asked` is the pause that the platform named, if it named one."""
        pause, self._pause = self._pause, min(self._pause * 2, self._longest)
        await asyncio.sleep(asked or pause)

    def reset(self) -> None:
        self._pause = self._first
