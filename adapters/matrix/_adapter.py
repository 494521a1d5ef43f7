"""Matrix as the core sees it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from adapters.kit import AdapterDefaults, Background
from adapters.matrix._events import files_of
from adapters.matrix._homeserver import PLATFORM, Homeserver
from adapters.matrix._receiving import Receiver
from adapters.matrix._sending import Sender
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
    User,
)

_RECENT_FILES = 20


class MatrixAdapter(AdapterDefaults):
    platform = PLATFORM
    capabilities = Capabilities(max_upload_bytes=50 * 2**20)  # Until the homeserver has named its own.

    def __init__(self, server: Homeserver, pace: bool) -> None:
        self._server, self._pace = server, pace
        self._background = Background()
        self._receiver: Receiver | None = None

    async def start(self, host: Host, *, receive: bool = True) -> None:
        self._sender = Sender(self._server, host.state, self._pace)
        self._background.start(self._learn_upload_limit())
        if receive:
            self._receiver = Receiver(self._server, host, self._sender, self._background)
            self._background.start(self._receiver.run())

    async def _learn_upload_limit(self) -> None:
        with suppress(DeliveryError):
            config = await self._server.call(self._server.client.content_repository_config())
            self.capabilities = Capabilities(max_upload_bytes=config.upload_size)

    async def stop_receiving(self) -> None:
        await self._background.cancel()

    async def close(self) -> None:
        await self.stop_receiving()
        await self._server.client.close()

    def health(self) -> Health:
        return self._receiver.health if self._receiver else Health(True, "sending only")

    async def checks(self) -> list[Check]:
        try:
            await self._server.check_account()
        except DeliveryError as error:
            fix = "Check MATRIX_URL, and sign in as MATRIX_USER again for a new MATRIX_TOKEN."
            return [Check("Matrix account", False, str(error), fix)]
        finally:
            await self._server.client.close()
        return [Check("Matrix account", True, self._server.user)]

    def spell(self, command: str) -> str:
        """Clients keep `/` for their own commands."""
        return f"!{command.removeprefix('/')}"

    async def groups_of(self, user: User, among: Collection[str]) -> Collection[str]:
        """A homeserver's name stands for all its people."""
        return {user.id.partition(":")[2]}.intersection(among)

    async def recent_files(self, chat: Chat) -> Sequence[FileRef]:
        only = {"types": ["m.room.message"], "contains_url": True, "not_senders": [self._server.user]}
        members, files = await self._server.members(chat.id), list[FileRef]()
        async for event in self._server.history(chat.id, None, None, only):
            files += files_of(event, User(event["sender"], members.get(event["sender"], "")))
            if len(files) == _RECENT_FILES:
                break
        return files

    async def still_shared(self, chat: Chat, file: FileRef) -> bool:
        """An event that the bot can no longer see may well be there."""
        event = await self._server.event(chat.id, file.id)
        return not event or bool(event.get("content"))

    async def fetch(self, file: FileRef, target: Path, max_bytes: int) -> None:
        await self._server.download(file, target, max_bytes)

    async def show_status(self, to: Message, text: str, receipts: Notes, status: Posted | None) -> Posted:
        return await self._sender.show_status(to, text, receipts, status)

    async def withdraw_status(self, to: Message, status: Posted) -> None:
        await self._server.call(self._server.client.room_redact(to.chat.id, status.id))

    async def send(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        return await self._sender.send(to, reply, receipts, status)
