"""Calls to the homeserver, with every failure as one kind of error."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import aiohttp
import nio

from adapters.kit import check_size, save_download
from core.chat import DeliveryError, FileRef, UserError

Json = dict[str, Any]

PLATFORM = "matrix"
_CALL_SECONDS = 30
_PAGE_EVENTS = 100
_MEDIA = re.compile(r"mxc://([\w.:\[\]-]+)/([\w-]+)", re.ASCII)
_TRANSFER = aiohttp.ClientTimeout(total=None, sock_connect=10, sock_read=60)


class MatrixError(DeliveryError):
    def __init__(self, status: int, code: str, retry_after: float | None = None) -> None:
        words = "MATRIX_TOKEN was refused" if status == 401 else f"the homeserver answered {status} {code}"
        permanent = 400 <= status < 500 and status not in (401, 408, 429)
        super().__init__(words.strip(), permanent=permanent, retry_after=retry_after)
        self.status = status


@contextmanager
def _network_errors() -> Iterator[None]:
    try:
        yield
    except (aiohttp.ClientError, TimeoutError) as error:
        raise DeliveryError(f"no connection to the homeserver ({type(error).__name__})") from None


class Homeserver:
    def __init__(self, url: str, user: str, token: str) -> None:
        if not re.match(r"https?://[^/\s]", url):
            raise UserError("MATRIX_URL must be a full address that starts with https:// or http://.")
        # The SDK logs the text of events that it can't parse, and by default retries for ever.
        logging.getLogger("nio").setLevel(logging.CRITICAL)
        config = nio.AsyncClientConfig(max_limit_exceeded=0, max_timeouts=0, encryption_enabled=False)
        self.user = user
        self.client = nio.AsyncClient(url.rstrip("/"), user, config=config)
        self.client.user_id, self.client.access_token = user, token

    async def call(self, request: Awaitable[Any], seconds: float = _CALL_SECONDS) -> Any:
        with _network_errors():
            response = await asyncio.wait_for(request, seconds)
        status = response.transport_response.status
        if status != 200 or isinstance(response, nio.ErrorResponse):
            wait = getattr(response, "retry_after_ms", None)
            raise MatrixError(status, getattr(response, "status_code", None) or "", wait and wait / 1000)
        return response

    async def find(self, request: Awaitable[Any]) -> Any:
        """None if there is no such thing, or the bot may not see it."""
        try:
            return await self.call(request)
        except MatrixError as error:
            if not error.permanent:
                raise
            return None

    async def check_account(self) -> None:
        owner = (await self.call(self.client.whoami())).user_id
        if owner != self.user:
            raise DeliveryError(f"MATRIX_TOKEN belongs to {owner}, not to {self.user}", permanent=True)

    async def event(self, room: str, event_id: str) -> Json:
        found = await self.find(self.client.room_get_event(room, event_id))
        return dict(found.event.source) if found else {}

    async def members(self, room: str) -> dict[str, str]:
        """Each one's name, by id."""
        found = await self.find(self.client.joined_members(room))
        return {each.user_id: each.display_name or "" for each in found.members} if found else {}

    async def is_encrypted(self, room: str) -> bool:
        return bool(await self.find(self.client.room_get_state_event(room, "m.room.encryption")))

    async def history(self, room: str, start: str | None, end: str | None, only: Json) -> AsyncIterator[Json]:
        """Newest first."""
        while page := await self.find(
            self.client.room_messages(room, start, end, limit=_PAGE_EVENTS, message_filter=only)
        ):
            for event in page.chunk:
                yield event.source
            if page.end in (None, start):
                return
            start = page.end

    async def download(self, file: FileRef, target: Path, max_bytes: int) -> None:
        """The SDK's own download has no limit on size."""
        check_size(file, file.size, max_bytes)
        gone = UserError(f"The homeserver does not have {file.name}. Please share it again.")
        if not (media := _MEDIA.fullmatch(file.locator)):
            raise gone
        path = f"/_matrix/client/v1/media/download/{media[1]}/{media[2]}"
        headers = {"Authorization": f"Bearer {self.client.access_token}"}
        with _network_errors():
            async with await self.client.send("GET", path, headers=headers, timeout=_TRANSFER) as response:
                if response.status != 200:
                    raise gone if response.status == 404 else MatrixError(response.status, "")
                await save_download(response.content.iter_any(), file, target, max_bytes)
