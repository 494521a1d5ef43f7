"""Asking a platform for news in one process at a time, through outages."""

import asyncio
import logging
from abc import ABC, abstractmethod
from contextlib import suppress

from adapters.kit._background import Backoff
from core.chat import DeliveryError, Health, Host

# Short, because after a crash nobody polls until the dead process's lease runs out.
LEASE_SECONDS = 6.0
RENEW_SECONDS = 2.0
STANDBY_SECONDS = 0.5
FIRST_RETRY_SECONDS = 0.25
LAST_RETRY_SECONDS = 10.0
_log = logging.getLogger(__name__)


class Poller(ABC):
    def __init__(self, host: Host, platform: str) -> None:
        self.host = host
        self.health = Health(False, "connecting")
        self._platform = platform

    @abstractmethod
    async def poll(self) -> None:
        """Fetch one batch, submit it, and set `health`. Raise `DeliveryError` for the platform's faults."""

    async def run(self) -> None:
        """Poll for as long as this process holds the platform's lease, and otherwise stand by."""
        while True:
            if await self._lease():
                await self._poll_while_leased()
            await asyncio.sleep(STANDBY_SECONDS)

    async def _lease(self) -> bool:
        try:
            held = await self.host.lease(f"{self._platform}:polling", LEASE_SECONDS)
        except Exception as error:
            self._report(error)
            return False
        if not held:
            self.health = Health(True, "standing by: another process is polling")
        return held

    async def _poll_while_leased(self) -> None:
        self.health = Health(False, "connecting")
        polling = asyncio.create_task(self._poll_for_ever())
        try:
            await asyncio.sleep(RENEW_SECONDS)
            while await self._lease():
                await asyncio.sleep(RENEW_SECONDS)
        finally:
            polling.cancel()
            await asyncio.gather(polling, return_exceptions=True)
            with suppress(Exception):  # Giving it up only spares the next process the wait.
                await asyncio.wait_for(self.host.lease(f"{self._platform}:polling", 0), RENEW_SECONDS)

    async def _poll_for_ever(self) -> None:
        backoff = Backoff(FIRST_RETRY_SECONDS, LAST_RETRY_SECONDS)
        while True:
            try:
                await self.poll()
                backoff.reset()
            except Exception as error:
                self._report(error)
                await backoff.wait(error.retry_after if isinstance(error, DeliveryError) else None)

    def _report(self, error: Exception) -> None:
        title = self._platform.capitalize()
        if isinstance(error, TimeoutError):
            detail = "the connection stalled; reconnecting"
        elif isinstance(error, DeliveryError):
            detail = str(error)
        else:
            detail = f"messages can't be stored ({type(error).__name__}); {title} keeps them meanwhile"
        if detail != self.health.detail:
            _log.warning("%s is not receiving: %s", title, detail)
        self.health = Health(False, detail)
