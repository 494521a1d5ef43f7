"""Trying a platform's call again, without using up the rate limits that everyone there shares."""

import asyncio
import itertools
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from core.chat import DeliveryError

_log = logging.getLogger(__name__)
_R = TypeVar("_R")

_FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 0.25, 30
_FREE_RETRIES = 2
_SECONDS_BETWEEN_TURNS = 3


class RetryTurns:
    """One platform's calls that keep failing take turns. Each that gets through lets two more go at once."""

    def __init__(self) -> None:
        self._line = asyncio.Lock()
        self._extra = asyncio.Semaphore(0)
        self._waiting = 0
        self._next_at = 0.0

    async def take(self) -> None:
        self._waiting += 1
        try:
            async with self._line:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._extra.acquire(), self._next_at - time.monotonic())
                self._next_at = time.monotonic() + _SECONDS_BETWEEN_TURNS
        finally:
            self._waiting -= 1

    def got_through(self) -> None:
        for _ in range(min(2, self._waiting)):
            self._extra.release()


async def retrying(call: Callable[[], Awaitable[_R]], patience: float, turns: RetryTurns | None = None) -> _R:
    deadline, wait, took_turn = time.monotonic() + patience, _FIRST_WAIT_SECONDS, False
    failures = itertools.count(1)
    while True:
        try:
            result = await call()
        except DeliveryError as error:
            pause = max(wait, error.retry_after or 0)
            if error.permanent or time.monotonic() + pause > deadline:
                raise
            _log.warning("The platform failed (%s); trying again in %.2g s", error, pause)
            # A platform that says when to come back has given the turn itself.
            took_turn = next(failures) > _FREE_RETRIES and error.retry_after is None
        else:
            if turns and took_turn:
                turns.got_through()
            return result
        await asyncio.sleep(pause)
        if turns and took_turn:
            await turns.take()
        wait = min(wait * 2, LONGEST_WAIT_SECONDS)
