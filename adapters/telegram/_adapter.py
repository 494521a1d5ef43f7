"""Telegram as the core sees it."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web

from adapters.kit import AdapterDefaults, Background
from adapters.telegram._checks import run_checks
from adapters.telegram._client import Client
from adapters.telegram._config import PLATFORM, WEBHOOK_PATH, TelegramConfig, upload_limit, webhook_address
from adapters.telegram._downloading import download
from adapters.telegram._inbox import Inbox
from adapters.telegram._menus import Menus
from adapters.telegram._place import Place
from adapters.telegram._polling import UpdatePoller
from adapters.telegram._sending import Sender
from adapters.telegram._webhook import Webhook
from adapters.telegram._words import menu_name
from core.chat import Capabilities, Chat, Check, FileRef, Health, Host, Menu, Message, Notes, Posted, Reply


class TelegramAdapter(AdapterDefaults):
    platform = PLATFORM

    def __init__(self, config: TelegramConfig) -> None:
        self.capabilities = Capabilities(max_upload_bytes=upload_limit(config))
        self._config = config
        self._receiver: UpdatePoller | Webhook | None = None
        self._receiving, self._background = Background(), Background()
        self._started = False
        self._idle_health = Health(False, "not started")

    def add_routes(self, app: web.Application) -> None:
        if self._config.webhook_url:
            # A reverse proxy may pass the public path on, or replace it with ours.
            for path in {WEBHOOK_PATH, urlsplit(webhook_address(self._config)).path}:
                app.router.add_post(path, self._on_webhook)

    async def start(self, host: Host, *, receive: bool = True) -> None:
        self._client = client = Client(self._config)
        self._sender = Sender(client, host)
        self._menus = Menus(client, host.state)
        self._inbox = inbox = Inbox(client, host, self._sender, self._menus.chat_seen)
        self._background.start(self._menus.run())
        self._started = True
        self._idle_health = Health(True, "sending only")
        if receive:
            self._receiver = (
                Webhook(client, inbox) if self._config.webhook_url else UpdatePoller(client, host, inbox)
            )
            self._receiving.start(self._receiver.run())

    async def stop_receiving(self) -> None:
        """A webhook stays registered, so Telegram keeps new messages for the next process."""
        self._receiver = None
        self._idle_health = Health(False, "stopped")
        await self._receiving.cancel()

    async def close(self) -> None:
        await self.stop_receiving()
        if self._started:
            await self._background.cancel()
            await self._inbox.close()
            await self._client.close()

    def health(self) -> Health:
        if self._receiver is None:
            return self._idle_health
        health = self._receiver.health
        return Health(health.connected, "; ".join(filter(None, (health.detail, self._menus.problem))))

    async def checks(self) -> list[Check]:
        return await run_checks(self._config)

    def spell(self, command: str) -> str:
        name, space, arguments = command.removeprefix("/").partition(" ")
        return f"/{menu_name(name)}{space}{arguments}"

    async def direct_chat(self, user_id: str) -> Chat | None:
        """Sending there works only once they have written to the bot."""
        return Chat(PLATFORM, user_id, private=True) if user_id.isdigit() else None

    async def fetch(self, file: FileRef, target: Path, max_bytes: int) -> None:
        await download(self._client, file, target, max_bytes)

    async def show_status(self, to: Message, text: str, receipts: Notes, status: Posted | None) -> Posted:
        return await self._sender.show_status(to, text, receipts, status)

    async def withdraw_status(self, to: Message, status: Posted) -> None:
        with self._client.delivery_errors():
            await self._client.bot.delete_message(Place.of(to, status).chat_id, int(status.id))

    async def send(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        return await self._sender.send(to, reply, receipts, status)

    async def publish_commands(self, menus: Sequence[Menu]) -> None:
        await self._menus.publish(menus)

    async def _on_webhook(self, request: web.Request) -> web.Response:
        if not isinstance(self._receiver, Webhook):
            raise web.HTTPServiceUnavailable
        return await self._receiver.handle(request)
