"""Teams as the core sees it."""

import logging
from collections.abc import Sequence
from pathlib import Path

from aiohttp import web

from adapters.kit import AdapterDefaults, Background, Backoff, check_size
from adapters.teams._checks import run_checks
from adapters.teams._config import MESSAGES_PATH, PLATFORM, TeamsConfig
from adapters.teams._consent import Consents
from adapters.teams._directory import Directory
from adapters.teams._endpoint import Verifier
from adapters.teams._graph import Graph, is_refusal
from adapters.teams._inbox import Inbox
from adapters.teams._microsoft import Microsoft
from adapters.teams._outbox import Outbox
from adapters.teams._posting import Poster
from adapters.teams._transfers import download
from core.chat import (
    Capabilities,
    Chat,
    Check,
    DeliveryError,
    FileRef,
    Health,
    Host,
    Message,
    Notes,
    Posted,
    Reply,
    UserError,
)

_log = logging.getLogger(__name__)


class TeamsAdapter(AdapterDefaults):
    platform = PLATFORM
    capabilities = Capabilities(max_upload_bytes=250 * 10**6, knows_members=True)

    def __init__(self, config: TeamsConfig) -> None:
        self._config = config
        self._verifier = Verifier(config)
        self._background = Background()
        self._state = Health(False, "not started")
        self._receiving = False

    def add_routes(self, app: web.Application) -> None:
        app.router.add_post(MESSAGES_PATH, self._on_request)

    async def checks(self) -> list[Check]:
        return await run_checks(self._config)

    async def start(self, host: Host, *, receive: bool = True) -> None:
        self._notes = state = host.state
        self._microsoft = microsoft = Microsoft(self._config)
        self._directory = directory = Directory(microsoft, state)
        self._graph, poster = Graph(microsoft, directory), Poster(microsoft, directory)
        consents = Consents(microsoft, poster, state)
        self._outbox = Outbox(directory, poster, self._graph, consents, state)
        self._inbox = Inbox(host, directory, self._graph, consents, self._outbox)
        self._receiving, self._state = receive, Health(False, "signing in")
        self._background.start(self._sign_in())

    async def _sign_in(self) -> None:
        backoff = Backoff()
        while not self._state.connected:
            try:
                await self._microsoft.bot_token()
                self._state = Health(True, f"at {MESSAGES_PATH}" if self._receiving else "sending only")
            except DeliveryError as error:
                self._state = Health(False, str(error))
                _log.warning("%s; `slashsheet doctor` can say more", error)
                await backoff.wait(error.retry_after)

    async def stop_receiving(self) -> None:
        self._receiving = False

    async def close(self) -> None:
        await self._background.cancel()
        await self._inbox.uploads.cancel()
        await self._microsoft.http.aclose()

    def health(self) -> Health:
        return (
            Health(False, self._microsoft.fault)
            if self._state.connected and self._microsoft.fault
            else self._state
        )

    async def resolve(self, message: Message) -> Message:
        return message if message.chat.private else await self._inbox.resolve(message)

    async def recent_files(self, chat: Chat) -> Sequence[FileRef]:
        try:
            return () if chat.private else await self._graph.recent_files(chat)
        except DeliveryError as error:
            if not is_refusal(error):
                raise
            return ()

    async def still_shared(self, chat: Chat, file: FileRef) -> bool:
        """Of a file in someone's own chat, Teams tells only when its message is deleted."""
        return not _is_from_graph(file) or await self._graph.still_shared(file)

    async def edited_at(self, chat: Chat, file: FileRef) -> float:
        return await self._graph.edited_at(file) if _is_from_graph(file) else 0.0

    async def direct_chat(self, user_id: str) -> Chat | None:
        return await self._directory.direct_chat(user_id)

    async def fetch(self, file: FileRef, target: Path, max_bytes: int) -> None:
        if _is_from_graph(file):
            url, size = await self._graph.content_url(file)
            check_size(file, size, max_bytes)
            await download(
                self._microsoft, file, url, await self._microsoft.graph_headers(), target, max_bytes
            )
        elif self._config.storage.match(url := await self._notes.get(file.locator) or ""):
            await download(self._microsoft, file, url, {}, target, max_bytes)
        else:
            raise UserError(f"Teams gave me no way to download {file.name}. Attach it from your device.")

    async def show_status(self, to: Message, text: str, receipts: Notes, status: Posted | None) -> Posted:
        return await self._outbox.show_status(to, text, receipts, status)

    async def withdraw_status(self, to: Message, status: Posted) -> None:
        await self._outbox.withdraw_status(to, status)

    async def send(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        return await self._outbox.send(to, reply, receipts, status)

    async def _on_request(self, request: web.Request) -> web.Response:
        activity = await self._verifier.activity_of(request)
        if not self._receiving:
            raise web.HTTPServiceUnavailable
        try:
            await self._inbox.accept(activity)
        except UserError as error:
            _log.warning("Could not store a message from Teams: %s", error)
            raise web.HTTPServiceUnavailable from None
        return web.Response()


def _is_from_graph(file: FileRef) -> bool:
    return file.locator.startswith("{")
