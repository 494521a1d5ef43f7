"""The routes."""

import asyncio
import functools
import hmac
import logging
import mimetypes
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

import yaml
from aiohttp import web

from adapters.http._config import PREFIX, HttpConfig, chat_named
from adapters.http._exchanges import Exchange, Exchanges, Json
from adapters.http._requests import Posting, Refusal, checked_name, read_posting, wait_seconds
from adapters.http._views import command_view, message_view, version
from core.chat import Chat, FileRef, Host, Message, Reply, User

_Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]
# The worker may be another process, so a waiting request looks at the folder again and again.
_LOOK_SECONDS = 0.1
_LISTED_MESSAGES = 50
_RETRY_SECONDS = "5"
_log = logging.getLogger(__name__)


class Api:
    def __init__(self, config: HttpConfig, exchanges: Exchanges) -> None:
        self._config = config
        self._exchanges = exchanges
        self.host: Host | None = None
        """Set while messages are taken."""

    def add_routes(self, app: web.Application) -> None:
        messages = f"{PREFIX}/chats/{{chat}}/messages"
        attachment = messages + "/{id}/replies/{reply:[0-9]{1,4}}/attachments/{index:[0-9]{1,4}}"
        app.router.add_get(f"{PREFIX}/openapi.json", _get_description)
        app.router.add_get(f"{PREFIX}/commands", self._guarded(self._list_commands))
        app.router.add_post(messages, self._guarded(self._post_message))
        app.router.add_get(messages, self._guarded(self._list_messages))
        app.router.add_get(messages + "/{id}", self._guarded(self._get_message))
        app.router.add_get(attachment, self._guarded(self._get_attachment))

    def _guarded(self, handler: _Handler) -> _Handler:
        async def guarded(request: web.Request) -> web.StreamResponse:
            try:
                self._authenticate(request)
                return await handler(request)
            except Refusal as refusal:
                return _error(refusal.status, str(refusal))
            except Exception:
                _log.exception("An API request failed")
                return _error(503, "The bot can't reach its storage. Try again, with the same id.")

        return guarded

    def _authenticate(self, request: web.Request) -> None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        matches = hmac.compare_digest(token.strip().encode(errors="replace"), self._config.token.encode())
        if scheme.lower() != "bearer" or not matches:
            raise Refusal(401, "Send the header `Authorization: Bearer` with the bot's SLASHSHEET_API_TOKEN.")

    def _receiving_host(self) -> Host:
        if self.host is None:
            raise Refusal(503, "This process is not taking requests. Try again, with the same id.")
        return self.host

    async def _list_commands(self, request: web.Request) -> web.Response:
        commands = await self._receiving_host().commands()
        return web.json_response({"commands": [command_view(command) for command in commands]})

    async def _post_message(self, request: web.Request) -> web.Response:
        host, chat, wait = self._receiving_host(), _chat(request), wait_seconds(request)
        with self._exchanges.staging(chat) as staged:
            posting = await read_posting(request, staged, self._config.max_upload_bytes)
            exchange = self._exchanges.get(chat, posting.id)
            if not await asyncio.to_thread(exchange.adopt, staged, asdict(posting)):
                raise Refusal(409, f"The id {posting.id} belongs to a different message in this chat.")
        # The core runs an id once, so it is safe to submit again what an earlier try may have stored.
        await host.submit(self._message(chat, posting, exchange))
        state = await asyncio.to_thread(exchange.mark_queued)
        view = message_view(chat, await self._follow(exchange, state, wait, None))
        return web.json_response(view, status=202, headers={"Location": view["url"]})

    def _message(self, chat: Chat, posting: Posting, exchange: Exchange) -> Message:
        user, folder = User(posting.user, posting.user), exchange.folder.relative_to(self._exchanges.root)
        files = tuple(
            FileRef(f"{posting.id}/{n}", file.name, file.size, str(folder / file.sha256), user, time.time())
            for n, file in enumerate(posting.uploads)
        )
        return Message(posting.id, chat, user, posting.text, posting.thread, files, route=posting.id)

    async def _list_messages(self, request: web.Request) -> web.Response:
        chat = _chat(request)
        states = await asyncio.to_thread(self._exchanges.latest, chat, _LISTED_MESSAGES)
        return web.json_response({"messages": [message_view(chat, state) for state in states]})

    async def _get_message(self, request: web.Request) -> web.Response:
        exchange, wait = self._exchange(request), wait_seconds(request)
        state = await self._follow(exchange, await _state(exchange), wait, request.query.get("after"))
        return web.json_response(message_view(_chat(request), state))

    async def _get_attachment(self, request: web.Request) -> web.FileResponse:
        exchange = self._exchange(request)
        reply, index = int(request.match_info["reply"]), int(request.match_info["index"])
        try:
            name = Reply.from_json((await _state(exchange))["replies"][reply]).attachments[index].name
        except IndexError:
            raise Refusal(404, "The message has no such attachment.") from None
        kind, encoding = mimetypes.guess_type(name)
        headers = {
            "Content-Type": kind if kind and not encoding else "application/octet-stream",
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
            "X-Content-Type-Options": "nosniff",
        }
        return web.FileResponse(exchange.attachment(reply, index), headers=headers)

    def _exchange(self, request: web.Request) -> Exchange:
        return self._exchanges.get(_chat(request), checked_name("id", request.match_info["id"]))

    async def _follow(self, exchange: Exchange, state: Json, seconds: int, after: str | None) -> Json:
        """Wait until the message is finished or, given a version, until it has changed."""
        deadline = time.monotonic() + seconds
        while True:
            changed = after is not None and after != version(state)
            if changed or state["status"] in ("ok", "error") or time.monotonic() >= deadline or not self.host:
                return state
            await asyncio.sleep(_LOOK_SECONDS)
            # /purge erases its own message too, and then answers it.
            if latest := await asyncio.to_thread(exchange.state):
                state = latest


async def _state(exchange: Exchange) -> Json:
    if state := await asyncio.to_thread(exchange.state):
        return state
    raise Refusal(404, f"This chat has no message {exchange.id}, or it has been erased.")


def _chat(request: web.Request) -> Chat:
    return chat_named(checked_name("chat", request.match_info["chat"]))


def _error(status: int, reason: str) -> web.Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": _RETRY_SECONDS}}
    return web.json_response({"error": reason}, status=status, headers=headers.get(status))


async def _get_description(request: web.Request) -> web.Response:
    return web.json_response(_description())


@functools.cache
def _description() -> object:
    return yaml.safe_load(Path(__file__).with_name("openapi.yaml").read_bytes())
