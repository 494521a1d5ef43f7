"""Showing that this process is alive, and taking over the jobs of those that are not."""

import asyncio
import logging
import time
from contextlib import suppress

from dbos import DBOS

from core.dispatch import Pipeline
from core.store import Store, StoreUnavailable

_log = logging.getLogger(__name__)

_PREFIX = "heartbeat:"
_BEAT_SECONDS = 2
_GIVE_UP_SECONDS = 10
# Longer than _GIVE_UP_SECONDS, so that a worker that is cut off stops before another starts.
_DEAD_SECONDS = 15


class Heartbeat:
    def __init__(self, store: Store, pipeline: Pipeline, executor_id: str) -> None:
        self._store = store
        self._pipeline = pipeline
        self._executor_id = executor_id
        self._last_beat = self._beating_since = time.monotonic()
        self.alive = True

    async def beat(self) -> None:
        asked_at = time.monotonic()
        await self._store.leases.take(_PREFIX + self._executor_id, self._executor_id, _DEAD_SECONDS)
        self._last_beat = asked_at
        if not self.alive:
            _log.info("The heartbeat is back")
            self.alive, self._beating_since = True, asked_at + _GIVE_UP_SECONDS
            self._pipeline.resume()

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
            await asyncio.sleep(1)
            if self.alive and time.monotonic() - self._last_beat > _GIVE_UP_SECONDS:
                _log.error("The heartbeat is lost; ending running steps until the database is back")
                self.alive = False
                self._pipeline.suspend()

    async def _watch_others(self) -> None:
        while True:
            # After an outage every heartbeat has lapsed, so the others get time to renew theirs.
            if self.alive and time.monotonic() >= self._beating_since:
                try:
                    await self._take_over()
                except Exception as error:
                    _log.warning("Could not look for dead workers: %s", type(error).__name__)
            await asyncio.sleep(_BEAT_SECONDS)

    async def _take_over(self) -> None:
        for holder in await self._store.leases.lapsed(_PREFIX):
            if holder != self._executor_id:
                if recovered := await DBOS.recover_workflows_async([holder]):
                    _log.warning("Requeued %d jobs of %s, which has no heartbeat", len(recovered), holder)
                await self._store.leases.forget_lapsed(holder)
