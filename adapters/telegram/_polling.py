"""Long polling that confirms an update only after the core has stored it."""

import asyncio
import logging
import time
from typing import Any

from telegram.error import TelegramError

from adapters.kit import Poller
from adapters.telegram._client import Client, is_refusal
from adapters.telegram._config import PLATFORM
from adapters.telegram._inbox import ALLOWED_UPDATES, Inbox
from core.chat import Health, Host

POLL_SECONDS = 10
STALL_GRACE_SECONDS = 5.0
_IDLE_FLOOR_SECONDS = 0.05
_log = logging.getLogger(__name__)


class UpdatePoller(Poller):
    def __init__(self, client: Client, host: Host, inbox: Inbox) -> None:
        super().__init__(host, PLATFORM)
        self._client = client
        self._inbox = inbox
        self._offset: int | None = None
        self._webhook_removed = False

    async def poll(self) -> None:
        with self._client.delivery_errors():
            await self._poll()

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
