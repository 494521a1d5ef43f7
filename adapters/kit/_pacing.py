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


class Quota:
    """Lets each key make `calls` calls in any `seconds`, however closely they come."""

    def __init__(self, calls: int, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._calls = calls
        self._seconds = seconds
        self._clock = clock
        self._turns: dict[str, list[float]] = {}

    def spare(self, key: str) -> int:
        return self._calls - len(self._counting(key))

    def delay(self, key: str) -> float:
        """Seconds until the key has a turn to spare."""
        turns = self._counting(key)
        return turns[-self._calls] + self._seconds - self._clock() if len(turns) >= self._calls else 0.0

    def take(self, key: str) -> None:
        if len(self._turns) > _PRUNE_ABOVE:
            self._turns = {name: turns for name in self._turns if (turns := self._counting(name))}
        self._turns[key] = [*self._counting(key), self._clock()]

    def _counting(self, key: str) -> list[float]:
        since = self._clock() - self._seconds
        return [turn for turn in self._turns.get(key, ()) if turn > since]
