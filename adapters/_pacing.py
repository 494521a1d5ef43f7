"""Keeps sends under a platform's rate limit."""

import asyncio
import time
from collections.abc import Callable

_PRUNE_ABOVE = 1024


class Pacer:
    """Lets each key, usually a chat, make `burst` calls at once and then one every `interval` seconds."""

    def __init__(self, interval: float, burst: int = 1, clock: Callable[[], float] = time.monotonic) -> None:
        self._interval = interval
        self._allowance = interval * (burst - 1)
        self._clock = clock
        self._rested_at: dict[str, float] = {}

    async def wait(self, key: str) -> None:
        """Take the key's next turn. Callers go in the order in which they came."""
        delay = self.reserve(key)
        if delay > 0:
            await asyncio.sleep(delay)

    def reserve(self, key: str) -> float:
        """Take the key's next turn, and return the seconds until it."""
        delay, now = self.delay(key), self._clock()
        if len(self._rested_at) > _PRUNE_ABOVE:
            self._rested_at = {name: at for name, at in self._rested_at.items() if at > now}
        self._rested_at[key] = max(self._rested_at.get(key, now), now) + self._interval
        return delay

    def delay(self, key: str) -> float:
        """Seconds until the key's next turn, without taking it."""
        now = self._clock()
        return max(0.0, self._rested_at.get(key, now) - self._allowance - now)

    def hold(self, key: str, seconds: float) -> None:
        """Give the key no turn for a while, as a 429 asks."""
        self._rested_at[key] = max(self._rested_at.get(key, 0.0), self._clock() + seconds + self._allowance)
