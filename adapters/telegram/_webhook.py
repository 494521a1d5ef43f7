"""Receiving by webhook. Telegram repeats a delivery until it is answered with success."""

import asyncio
import hmac
import logging
import time

from aiohttp import web
from telegram import WebhookInfo
from telegram.error import TelegramError

from adapters.telegram._client import Client, is_unsupported, retry_after
from adapters.telegram._config import webhook_address, webhook_secret
from adapters.telegram._inbox import ALLOWED_UPDATES, Inbox
from core.chat import Health

WATCH_SECONDS = 30.0
RETRY_SECONDS = 3.0
_FRESH_ERROR_SECONDS = 300
_SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"
_log = logging.getLogger(__name__)


class Webhook:
    def __init__(self, client: Client, inbox: Inbox) -> None:
        self._client = client
        self._inbox = inbox
        self._registered = False
        self.health = Health(False, "registering the webhook")

    async def run(self) -> None:
        """Register, then keep asking Telegram how deliveries go: a broken webhook is otherwise silent."""
        while True:
            pause = None
            try:
                health = await self._inspect()
            except Exception as error:
                health, pause = Health(False, self._client.explain(error)), retry_after(error)
            if not health.connected and health != self.health:
                _log.warning("Telegram is not receiving: %s", health.detail)
            self.health = health
            await asyncio.sleep(pause or (WATCH_SECONDS if health.connected else RETRY_SECONDS))

    async def handle(self, request: web.Request) -> web.Response:
        given = request.headers.get(_SECRET_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(given, webhook_secret(self._client.config).encode()):
            raise web.HTTPForbidden
        try:
            update = await request.json()
        except ValueError:
            raise web.HTTPBadRequest from None
        try:
            await self._inbox.identify()
            await self._inbox.accept(update)
        except Exception as error:
            _log.warning("A Telegram update was not stored and will come again: %s", type(error).__name__)
            raise web.HTTPServiceUnavailable from None
        return web.Response()

    async def _inspect(self) -> Health:
        bot, config = self._client.bot, self._client.config
        await self._inbox.identify()
        info = await self._ask_for_info() if self._registered else None
        if not self._registered or (info and info.url != webhook_address(config)):
            self._registered = await bot.set_webhook(
                webhook_address(config), allowed_updates=ALLOWED_UPDATES, secret_token=webhook_secret(config)
            )
        elif info and (fault := delivery_fault(info)):
            return Health(False, fault)
        return Health(True, f"webhook as @{bot.username}")

    async def _ask_for_info(self) -> WebhookInfo | None:
        try:
            return await self._client.bot.get_webhook_info()
        except TelegramError as error:
            if not is_unsupported(error):
                raise
            return None


def delivery_fault(info: WebhookInfo) -> str:
    """Telegram remembers its last error for ever; it counts while it is fresh and updates are waiting."""
    failed_at = info.last_error_date.timestamp() if info.last_error_date else 0
    if not info.pending_update_count or time.time() - failed_at > _FRESH_ERROR_SECONDS:
        return ""
    return f"Telegram can't deliver to the webhook: {info.last_error_message}"
