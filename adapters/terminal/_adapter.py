"""Messages from the keyboard, and attachments saved to a folder."""

import asyncio
import getpass
import shutil
import time
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from adapters.kit import AdapterDefaults
from core.chat import (
    Capabilities,
    Chat,
    File,
    FileRef,
    Health,
    Host,
    Image,
    Message,
    Notes,
    Part,
    Posted,
    Reply,
    User,
    UserError,
)

_USER_ID = "local"


class TerminalAdapter(AdapterDefaults):
    capabilities = Capabilities(trusted=True)

    def __init__(
        self,
        out_dir: Path,
        on_reply: Callable[[Reply], None],
        on_status: Callable[[str], None] = lambda _text: None,
        chat: str = "",
        platform: str = "terminal",
    ) -> None:
        """`on_reply` gets each reply with its attachments' paths in `out_dir`."""
        self.platform, self.admin_entry = platform, f"{platform}:{_USER_ID}"
        self._out_dir = out_dir.absolute()
        self._on_reply = on_reply
        self._on_status = on_status
        self.chat = Chat(self.platform, chat or uuid.uuid4().hex, private=True)
        self.user = User(_USER_ID, _login_name())

    def message(self, text: str, attached: Sequence[Path] = (), named: Sequence[Path] = ()) -> Message:
        """An attached file is a new upload. One named again, unchanged, is the chat's copy with its edits."""
        uploads = {path.resolve(): self._reference(path, uuid.uuid4().hex) for path in attached}
        for path in named:
            uploads.setdefault(path.resolve(), self._reference(path, str(path.stat().st_mtime_ns)))
        return Message(uuid.uuid4().hex, self.chat, self.user, text, files=tuple(uploads.values()))

    def _reference(self, path: Path, edition: str) -> FileRef:
        place = str(path.resolve())
        return FileRef(f"{place}@{edition}", path.name, path.stat().st_size, place, self.user, time.time())

    async def start(self, host: Host, *, receive: bool = True) -> None:
        """The caller submits messages itself, so there is nothing to connect."""

    async def stop_receiving(self) -> None:
        """Nothing arrives unasked."""

    async def close(self) -> None:
        """Nothing is held open."""

    def health(self) -> Health:
        return Health(True)

    async def fetch(self, file: FileRef, target: Path, max_bytes: int) -> None:
        try:
            if Path(file.locator).stat().st_size > max_bytes:
                raise UserError(f"{file.name} is too large: the limit is {max_bytes / 2**20:,g} MB a file.")
            await asyncio.to_thread(shutil.copyfile, file.locator, target)
        except (FileNotFoundError, PermissionError) as error:
            raise UserError(f"I can't open {file.locator}: {error.strerror}.") from None

    async def show_status(self, to: Message, text: str, receipts: Notes, status: Posted | None) -> Posted:
        self._on_status(printable(text))
        return Posted(to.id)

    async def send(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        if not await receipts.get("shown"):
            parts = await asyncio.to_thread(lambda: [self._saved(part) for part in reply.parts])
            self._on_reply(replace(reply, parts=parts))
            await receipts.put("shown", to.id)
        return Posted(to.id)

    def _saved(self, part: Part) -> Part:
        if not isinstance(part, File | Image):
            return part
        try:
            self._out_dir.mkdir(parents=True, exist_ok=True)
            with part.path.open("rb") as source, _create_unused(self._out_dir / part.name) as target:
                shutil.copyfileobj(source, target)
        except OSError as error:
            raise UserError(f"{part.name} can't be saved in {self._out_dir}: {error.strerror}") from None
        return replace(part, path=Path(target.name))


def _create_unused(path: Path) -> BinaryIO:
    candidate, number = path, 1
    while True:
        try:
            return candidate.open("xb")
        except FileExistsError:
            number += 1
            candidate = path.with_name(f"{path.stem}-{number}{path.suffix}")


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "you"


def printable(text: str) -> str:
    """Without control characters, which would let a cell drive the terminal."""
    return "".join(
        " " if char not in "\n\t" and (char < " " or "\x7f" <= char <= "\x9f") else char for char in text
    )
