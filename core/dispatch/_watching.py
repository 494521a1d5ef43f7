"""Ending a running step when its job is stopped or taken over, by this process or another."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from contextvars import Context
from typing import Any, TypeVar

from core.store import Job, Store, StoreUnavailable, Superseded

_R = TypeVar("_R")
_POLL_SECONDS = 0.2


class Stopped(Exception):
    """Someone sent `/stop`."""


class Suspended(Exception):
    """This worker is stopping or has lost its heartbeat, so another may be running the job by now."""


class Postponed(Exception):
    """The step can't go on yet. It is run again later, and holds no worker meanwhile."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Watcher:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._watched: dict[asyncio.Task[Any], tuple[Job, bool]] = {}
        self._reasons: dict[asyncio.Task[Any], Exception] = {}
        self._poller: asyncio.Task[None] | None = None
        self.may_run = asyncio.Event()
        self.may_run.set()

    async def run(self, job: Job, step: Coroutine[Any, Any, _R], stoppable: bool) -> _R:
        if not self.may_run.is_set():
            step.close()
            raise Suspended
        task = asyncio.create_task(step)
        self._watched[task] = job, stoppable
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll(), context=Context())
        try:
            return await task
        except asyncio.CancelledError:
            caller = asyncio.current_task()
            if task in self._reasons and not (caller and caller.cancelling()):
                raise self._reasons[task] from None
            raise
        finally:
            del self._watched[task]
            self._reasons.pop(task, None)

    def suspend(self) -> None:
        self.may_run.clear()
        for task in self._watched:
            self._interrupt(task, Suspended())

    def _interrupt(self, task: asyncio.Task[Any], reason: Exception) -> None:
        if task not in self._reasons:
            self._reasons[task] = reason
            task.cancel()

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            if not self._watched:
                return
            with suppress(StoreUnavailable):
                await self._check(dict(self._watched))

    async def _check(self, watched: dict[asyncio.Task[Any], tuple[Job, bool]]) -> None:
        flags = await self._store.jobs.flags([job.id for job, _ in watched.values()])
        for task, (job, stoppable) in watched.items():
            owner, stop = flags.get(job.id, ("", False))
            if task in self._watched and (owner != job.owner or (stop and stoppable)):
                self._interrupt(task, Stopped() if owner == job.owner else Superseded())
