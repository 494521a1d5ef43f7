"""The HTTP API as the core sees it."""

import asyncio
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from aiohttp import web

from adapters.http._api import Api
from adapters.http._config import PLATFORM, PREFIX, HttpConfig
from adapters.http._exchanges import Exchange, Exchanges
from adapters.http._requests import too_large
from adapters.kit import AdapterDefaults, once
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

_SAFE_TOKEN_LENGTH = 16


class HttpAdapter(AdapterDefaults):
    platform = PLATFORM
    capabilities = Capabilities(trusted=True)

    def __init__(self, config: HttpConfig) -> None:
        self._config = config
        self._exchanges = Exchanges(config.upload_dir)
        self._api = Api(config, self._exchanges)
        self._health = Health(False, "not started")

    def add_routes(self, app: web.Application) -> None:
        self._api.add_routes(app)

    async def start(self, host: Host, *, receive: bool = True) -> None:
        self._api.host = host if receive else None
        self._health = Health(True, f"serving {PREFIX}" if receive else "sending only")

    async def stop_receiving(self) -> None:
        self._api.host = None
        self._health = Health(False, "stopped")

    async def close(self) -> None:
        await self.stop_receiving()

    def health(self) -> Health:
        return self._health

    async def checks(self) -> list[Check]:
        if len(self._config.token) >= _SAFE_TOKEN_LENGTH:
            return [Check("API token", True, f"the API is served at {PREFIX}")]
        fix = "Set SLASHSHEET_API_TOKEN to the output of `openssl rand -hex 32`."
        return [Check("API token", False, "it is short enough to guess", fix)]

    async def prune(self, before: float) -> None:
        """Erase the messages, with their uploads and replies, that have not changed since that moment."""
        await asyncio.to_thread(self._exchanges.prune, before)

    async def forget(self, chat: Chat, files: Sequence[FileRef], requests: Sequence[Message]) -> None:
        def erase() -> None:
            for file in files:
                if file.locator:
                    (self._config.upload_dir / file.locator).unlink(missing_ok=True)
            for request in requests:
                if request.route:
                    self._exchanges.get(chat, request.route).erase_replies()

        await asyncio.to_thread(erase)

    async def fetch(self, file: FileRef, target: Path, max_bytes: int) -> None:
        source = self._config.upload_dir / file.locator
        if not source.is_file():
            raise UserError(f"{file.name} is no longer stored. Please send it again.")
        if source.stat().st_size > max_bytes:
            raise UserError(too_large(file.name, max_bytes))
        with _delivery_errors():
            await asyncio.to_thread(shutil.copyfile, source, target)

    async def show_status(self, to: Message, text: str, receipts: Notes, status: Posted | None) -> Posted:
        exchange = await self._exchange(to, receipts, status)
        with _delivery_errors():
            await asyncio.to_thread(exchange.set_progress, text)
        return Posted(exchange.id, to.thread, exchange.id)

    async def send(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        exchange = await self._exchange(to, receipts, status)

        async def next_number() -> str:
            state = await asyncio.to_thread(exchange.state)
            return str(len(state["replies"]) if state else 0)

        with _delivery_errors():
            number = int(await once(receipts, "reply", next_number))
            await asyncio.to_thread(exchange.put_reply, number, reply)
        return Posted(exchange.id, to.thread, exchange.id)

    async def _exchange(self, to: Message, receipts: Notes, status: Posted | None) -> Exchange:
        async def scheduled_id() -> str:
            return f"scheduled-{uuid.uuid4().hex}"

        known = status.route if status else to.route
        return self._exchanges.get(to.chat, known or await once(receipts, "id", scheduled_id))


@contextmanager
def _delivery_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        gone = isinstance(error, FileNotFoundError)
        raise DeliveryError(
            f"The API's folder could not be used: {error.strerror}", permanent=gone
        ) from error
