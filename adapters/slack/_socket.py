"""Keeps a Socket Mode connection alive, and knows when it isn't."""

import asyncio
import logging
import time
from contextlib import suppress

from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp

from adapters.kit import Backoff
from adapters.slack._api import NETWORK_ERRORS, Api, SlackError
from adapters.slack._bolt import sdk_logger
from adapters.slack._config import SlackConfig
from core.chat import Health

_log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.2
_CONNECT_SECONDS = 10
_CLOSE_SECONDS = 1
_STEADY_SECONDS = 10


class Socket:
    """The SDK retries a spent address for ever and reports nothing, so reconnecting is done here."""

    def __init__(self, api: Api, app: AsyncApp, config: SlackConfig) -> None:
        self._api = api
        self._app = app
        self._config = config
        self._connections = 0
        self.health = Health(False, "connecting")

    async def run(self) -> None:
        backoff = Backoff()
        while True:
            started = time.monotonic()
            try:
                await self._serve_one_connection()
                fault = "the connection closed or stopped answering"
            except SlackError as error:
                fault = f"SLACK_APP_TOKEN was refused ({error.code})" if error.permanent else str(error)
            except Exception as error:
                # Whatever it was, giving up would leave the bot deaf.
                fault = f"the socket did not open ({type(error).__name__})"
            if self._connections and time.monotonic() - started > _STEADY_SECONDS:
                backoff.reset()
            self.health = Health(False, f"reconnecting: {fault}")
            _log.warning("Slack is %s", self.health.detail)
            await backoff.wait()

    async def _serve_one_connection(self) -> None:
        url = (await self._api.call("apps.connections.open", token=self._config.app_token))["url"]
        handler = AsyncSocketModeHandler(
            self._app, self._config.app_token, sdk_logger(), ping_interval=self._config.ping_seconds
        )
        client = handler.client
        client.wss_uri, client.proxy = url, self._api.proxy
        client.default_auto_reconnect_enabled = False
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                await client.connect()  # type: ignore[no-untyped-call]
            again = f", reconnected {self._connections} time(s)" if self._connections else ""
            self.health = Health(True, f"Socket Mode{again}")
            self._connections += 1
            # One miss may be the SDK moving to a new address, as Slack asks every few hours.
            misses = 0
            while misses < 3:
                await asyncio.sleep(_WATCH_SECONDS)
                misses = 0 if await client.is_connected() else misses + 1
            self.health = Health(False, "reconnecting")
        finally:
            await _discard(handler)


async def _discard(handler: AsyncSocketModeHandler) -> None:
    client = handler.client
    # A stalled peer never answers the closing handshake.
    with suppress(*NETWORK_ERRORS):
        async with asyncio.timeout(_CLOSE_SECONDS):
            await client.close()  # type: ignore[no-untyped-call]
    for task in (client.message_processor, client.message_receiver, client.current_session_monitor):
        if task is not None:
            task.cancel()
    await client.aiohttp_client_session.close()
