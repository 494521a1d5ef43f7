"""Slack, as the core sees it."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from aiohttp import web
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncApp
from slack_sdk.signature import SignatureVerifier

from adapters.kit import Background, Backoff
from adapters.slack._api import Api, Json, SlackError
from adapters.slack._bolt import build_app
from adapters.slack._checks import run_checks
from adapters.slack._config import EVENTS_PATH, SlackConfig
from adapters.slack._download import download
from adapters.slack._events import message_from_event, report_deletions
from adapters.slack._files import Library
from adapters.slack._groups import Groups
from adapters.slack._interactions import Interactions
from adapters.slack._outbox import Outbox
from adapters.slack._socket import Socket
from adapters.slack._workspace import PLATFORM, Workspace
from adapters.slack.slash._registry import Registry
from core.chat import (
    Capabilities,
    Chat,
    Check,
    FileRef,
    Health,
    Host,
    Menu,
    Message,
    Notes,
    Posted,
    Reply,
    User,
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Session:
    """What exists between `start` and `close`."""

    host: Host
    api: Api
    workspace: Workspace
    library: Library
    outbox: Outbox
    groups: Groups


class SlackAdapter:
    platform = PLATFORM
    capabilities = Capabilities(
        max_upload_bytes=10**9,
        knows_members=True,
        how_to_ask="In the thread of your own request, just write. In any other thread, mention me.",
    )

    def __init__(self, config: SlackConfig) -> None:
        self._config = config
        self._registry = Registry(config)
        self._session: _Session | None = None
        self._app: AsyncApp | None = None
        self._socket: Socket | None = None
        self._connecting, self._background = Background(), Background()
        self._state = Health(False, "not started")

    def add_routes(self, app: web.Application) -> None:
        if self._config.signing_secret:
            app.router.add_post(EVENTS_PATH, self._handle_http)

    async def checks(self) -> list[Check]:
        return await run_checks(self._config)

    async def start(self, host: Host, *, receive: bool = True) -> None:
        api = Api(self._config)
        workspace = Workspace(api)
        library = Library(api, workspace)
        outbox = Outbox(api, self._config, self._registry)
        self._session = _Session(host, api, workspace, library, outbox, Groups(api, host.state))
        self._state = Health(False, "connecting")
        await self._registry.adopt(await host.commands(), host)
        if receive:
            interactions = Interactions(api, workspace, library, host, self._config)
            self._app = build_app(api, self._config, self._on_event, interactions)
        if self._config.can_sync:
            self._background.start(self._registry.keep_synced(api, host))
        self._connecting.start(self._connect())

    async def stop_receiving(self) -> None:
        self._app = None
        await self._connecting.cancel()
        self._socket, self._state = None, Health(False, "stopped")

    async def close(self) -> None:
        await self.stop_receiving()
        await self._background.cancel()
        if self._session is not None:
            await self._session.api.aclose()

    def health(self) -> Health:
        if self._session is not None and self._session.api.token_fault:
            return Health(False, f"SLACK_BOT_TOKEN was refused ({self._session.api.token_fault})")
        state = self._socket.health if self._socket else self._state
        return Health(state.connected, "; ".join(filter(None, (state.detail, self._registry.fault))))

    def spell(self, command: str) -> str:
        return self._registry.spell(command)

    async def resolve(self, message: Message) -> Message:
        return await self._started.library.resolve(message)

    async def recent_files(self, chat: Chat) -> Sequence[FileRef]:
        return await self._started.library.recent_files(chat)

    async def still_shared(self, chat: Chat, file: FileRef) -> bool:
        return await self._started.library.still_shared(chat, file)

    async def groups_of(self, user: User, among: Collection[str]) -> Collection[str]:
        return await self._started.groups.of(user.id, among)

    async def check_group(self, identifier: str) -> None:
        await self._started.groups.check(identifier)

    async def direct_chat(self, user_id: str) -> Chat | None:
        if not user_id.startswith(("U", "W")):
            return None
        opened = await self._started.api.call("conversations.open", users=user_id)
        return (await self._started.workspace.identity()).chat(opened["channel"]["id"])

    async def fetch(self, file: FileRef, target: Path, max_bytes: int) -> None:
        await download(self._started.api, file, target, max_bytes)

    async def show_status(self, to: Message, text: str, receipts: Notes, status: Posted | None) -> Posted:
        return await self._started.outbox.show_status(to, text, receipts, status)

    async def withdraw_status(self, to: Message, status: Posted) -> None:
        await self._started.outbox.withdraw_status(to, status)

    async def send(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        return await self._started.outbox.send(to, reply, receipts, status)

    async def publish_commands(self, menus: Sequence[Menu]) -> None:
        """Slash commands belong to the whole workspace, so only everyone's menu counts."""
        if menus:
            await self._registry.publish(menus[0].commands, self._started.host)

    @property
    def _started(self) -> _Session:
        if self._session is None:
            raise RuntimeError("the Slack adapter has not been started")
        return self._session

    async def _connect(self) -> None:
        await self._sign_in()
        if self._app is None:
            self._state = Health(True, "sending only")
        elif self._config.app_token:
            self._socket = Socket(self._started.api, self._app, self._config)
            await self._socket.run()
        elif self._config.signing_secret:
            self._state = Health(True, f"signed HTTP at {EVENTS_PATH}")
        else:
            self._state = Health(False, "set SLACK_APP_TOKEN or SLACK_SIGNING_SECRET")

    async def _sign_in(self) -> None:
        backoff = Backoff()
        while True:
            try:
                await self._started.workspace.identity()
                return
            except SlackError as error:
                self._state = Health(False, str(error))
                _log.warning("%s; `slashsheet doctor` can say more", error)
            await backoff.wait()

    async def _handle_http(self, request: web.Request) -> web.Response:
        # Bolt parses a body before it checks the signature, and a malformed one would be a server error.
        if not _is_signed(await request.read(), request, self._config.signing_secret):
            return web.Response(status=401, text="invalid signature")
        if self._app is None:
            return web.Response(status=503, text="not receiving")
        return await to_aiohttp_response(await self._app.async_dispatch(await to_bolt_request(request)))

    async def _on_event(self, body: Json) -> None:
        session, event = self._started, body["event"]
        await report_deletions(event, session.workspace, session.host)
        if event["type"] == "file_shared":
            session.outbox.shares.announce(event["file_id"])
        elif event["type"] in ("message", "app_mention"):
            await self._on_message(body)

    async def _on_message(self, body: Json) -> None:
        session = self._started
        message = await message_from_event(body, session.workspace, session.host, self._config)
        if message is None:
            return
        await session.host.submit(message)
        if not message.addressed:
            self._background.start(self._complete_overheard(message))

    async def _complete_overheard(self, message: Message) -> None:
        """No job will resolve it, so names are looked up here, after the acknowledgement."""
        fuller = await self.resolve(message)
        if fuller.files != message.files:
            await self._started.host.submit(fuller)


def _is_signed(body: bytes, request: web.Request, secret: str) -> bool:
    try:
        return SignatureVerifier(secret).is_valid_request(body, dict(request.headers))
    except (ValueError, TypeError):
        return False
