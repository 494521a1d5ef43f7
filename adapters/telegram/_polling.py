"""Long polling that confirms an update only after the core has stored it."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any

from telegram.error import TelegramError

from adapters.telegram._client import Client, is_refusal, retry_after
from adapters.telegram._inbox import ALLOWED_UPDATES, Inbox
from core.chat import Health, Host

POLL_SECONDS = 10
STALL_GRACE_SECONDS = 5.0
# Short, because after a crash nobody polls until the dead process's lease runs out.
LEASE_SECONDS = 6.0
RENEW_SECONDS = 2.0
STANDBY_SECONDS = 0.5
FIRST_RETRY_SECONDS = 0.25
LAST_RETRY_SECONDS = 10.0
_IDLE_FLOOR_SECONDS = 0.05
_LEASE = "telegram:polling"
_log = logging.getLogger(__name__)


class Poller:
    def __init__(self, client: Client, host: Host, inbox: Inbox) -> None:
        self._client = client
        self._host = host
        self._inbox = inbox
        self._offset: int | None = None
        self._webhook_removed = False
        self.health = Health(False, "connecting")

    async def run(self) -> None:
        """Telegram allows one poller for each bot, so poll only while holding the lease."""
        while True:
            if await self._take_lease():
                await self._poll_while_leased()
            await asyncio.sleep(STANDBY_SECONDS)

    async def _take_lease(self) -> bool:
        try:
            held = await self._host.lease(_LEASE, LEASE_SECONDS)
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
            while await self._take_lease():
                await asyncio.sleep(RENEW_SECONDS)
        finally:
            polling.cancel()
            await asyncio.gather(polling, return_exceptions=True)
            with suppress(Exception):  # Giving it up only spares the next process the wait.
                await asyncio.wait_for(self._host.lease(_LEASE, 0), RENEW_SECONDS)

    async def _poll_for_ever(self) -> None:
        pause = FIRST_RETRY_SECONDS
        while True:
            try:
                await self._poll()
                pause = FIRST_RETRY_SECONDS
            except Exception as error:
                self._report(error)
                await asyncio.sleep(retry_after(error) or pause)
                pause = min(pause * 2, LAST_RETRY_SECONDS)

    async def _poll(self) -> None:
        await self._inbox.identify()
        if not self._webhook_removed:
            await self._remove_webhook()
        started = time.monotonic()
        # While health is in doubt, ask for an answer at once.
        updates = await self._get_updates(POLL_SECONDS if self.health.connected else 0)
        # That call confirmed the offset. Ids may restart lower after an idle week, so it is not kept.
        self._offset = None
        for update in updates:
            await self._inbox.accept(update)
            self._offset = update["update_id"] + 1
        if not self.health.connected:
            _log.info("Telegram is connected as @%s", self._client.bot.username)
            self.health = Health(True, f"polling as @{self._client.bot.username}")
        elif not updates:  # A proxy that answers long polls at once must not make this spin.
            await asyncio.sleep(started + _IDLE_FLOOR_SECONDS - time.monotonic())

    async def _remove_webhook(self) -> None:
        """A refusal is no reason not to poll: if a webhook is in the way, the poll will say so."""
        try:
            await self._client.bot.delete_webhook()
        except TelegramError as error:
            if not is_refusal(error):
                raise
        self._webhook_removed = True

    async def _get_updates(self, wait: int) -> list[dict[str, Any]]:
        """Raw, because `Bot.get_updates` fails a whole batch for one update that it can't parse."""
        arguments = {"offset": self._offset, "timeout": wait, "allowed_updates": ALLOWED_UPDATES}
        async with asyncio.timeout(wait + STALL_GRACE_SECONDS):
            updates: list[dict[str, Any]] = await self._client.bot.do_api_request(
                "getUpdates", arguments, read_timeout=None
            )
        return updates

    def _report(self, error: Exception) -> None:
        if isinstance(error, TimeoutError):
            detail = "the connection stalled; reconnecting"
        elif isinstance(error, TelegramError):
            detail = self._client.explain(error)
        else:
            detail = f"messages can't be stored ({type(error).__name__}); Telegram keeps them meanwhile"
        if detail != self.health.detail:
            _log.warning("Telegram is not receiving: %s", detail)
        self.health = Health(False, detail)
