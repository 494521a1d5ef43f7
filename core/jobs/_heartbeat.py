"""Showing that this process is alive, and taking over the jobs of those that are not."""

import asyncio
import logging
import time
from contextlib import suppress

from dbos import DBOS

from core.dispatch import Pipeline
from core.store import Store, StoreUnavailable

_log = logging.getLogger(__name__)

_BEAT_SECONDS = 2
_GIVE_UP_SECONDS = 10
# Longer than _GIVE_UP_SECONDS, so that a worker that is cut off stops before another starts.
_DEAD_SECONDS = 15


class Heartbeat:
    def __init__(self, store: Store, pipeline: Pipeline, server: str) -> None:
        self._store = store
        self._pipeline = pipeline
        self._server = server
        # The only server has nobody to give way to, so its steps wait for the database.
        self._alone = store.database.is_sqlite
        self._last_beat = self._trusted_from = time.monotonic()
        self.alive = True

    @property
    def can_judge(self) -> bool:
        """After an outage every heartbeat has lapsed, so the others get time to renew theirs."""
        return self.alive and (self._alone or time.monotonic() >= self._trusted_from)

    async def beat(self) -> None:
        asked_at = time.monotonic()
        await self._store.leases.beat(self._server, _DEAD_SECONDS)
        self._last_beat = asked_at
        if not (self.alive or self._is_overdue()):
            _log.info("The heartbeat is back")
            self.alive, self._trusted_from = True, time.monotonic() + _GIVE_UP_SECONDS
            self._pipeline.resume()

    def _is_overdue(self) -> bool:
        return time.monotonic() - self._last_beat > _GIVE_UP_SECONDS

    async def keep(self) -> None:
        # Separate loops, because a call to a database that is gone can hang.
        await asyncio.gather(self._keep_beating(), self._watch_own(), self._watch_others())

    async def _keep_beating(self) -> None:
        while True:
            await asyncio.sleep(_BEAT_SECONDS)
            with suppress(StoreUnavailable):
                await self.beat()

    async def _watch_own(self) -> None:
        while True:
            await asyncio.sleep(_BEAT_SECONDS / 4)
            if self.alive and self._is_overdue():
                _log.error("The heartbeat is lost; no job goes on until the database is back")
                self.alive = False
                if not self._alone:
                    self._pipeline.suspend()

    async def _watch_others(self) -> None:
        while not self._alone:
            if self.can_judge:
                try:
                    await self._take_over()
                except Exception as error:
                    _log.warning("Could not look for dead workers: %s", type(error).__name__)
            await asyncio.sleep(_BEAT_SECONDS)

    async def _take_over(self) -> None:
        """A server beats before it takes a job, so one that holds a job and has no heartbeat is gone."""
        running = await DBOS.list_workflows_async(status="PENDING", load_input=False, load_output=False)
        if others := {workflow.executor_id or "" for workflow in running} - {self._server}:
            for dead in others - await self._store.leases.live_servers():
                if recovered := await DBOS.recover_workflows_async([dead]):
                    _log.warning("Requeued %d jobs of %s, which has no heartbeat", len(recovered), dead)
