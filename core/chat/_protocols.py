"""The seam between a platform and the core."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

from core.chat._message import Chat, FileRef, Message, User
from core.chat._reply import Reply


@dataclass(frozen=True)
class Command:
    """A row of the command table."""

    name: str
    """Without the slash."""
    description: str
    argument_hint: str = ""
    group: str = ""
    example: str = ""
    control: bool = False
    """It acts on the bot's own state and is not a Skillpack."""
    admin: bool = False
    builtin: bool = True
    unavailable: str = ""
    """Why it can't run here; empty when it can."""


@dataclass(frozen=True)
class Menu:
    """The commands to show to everyone, in one chat, or to one admin. Common ones come first."""

    commands: tuple[Command, ...]
    chat_id: str = ""
    user_id: str = ""


@dataclass(frozen=True)
class Capabilities:
    max_upload_bytes: int | None = None
    """The largest attachment that the bot can send."""
    trusted: bool = False
    """The adapter has authenticated the caller itself, so the allow list does not apply."""
    knows_members: bool = False
    """The adapter sets `User.member`, so anyone else is an outsider, whom an allowed chat does not admit."""
    how_to_ask: str = ""
    """A sentence for /help, where plain words reach the bot only in some way."""


@dataclass(frozen=True)
class Health:
    connected: bool
    detail: str = ""


@dataclass(frozen=True)
class Posted:
    """A message of the bot's. Later sends of the same job get this `thread` and `route`."""

    id: str
    thread: str = ""
    route: str = ""
    undelivered: Sequence[str] = ()
    """The names of the reply's attachments that the platform refused, as the person has been told."""


@dataclass(frozen=True)
class Check:
    """One line of `slashsheet doctor`."""

    name: str
    ok: bool
    detail: str = ""
    fix: str = ""


class DeliveryError(Exception):
    """A platform call failed. The core tries again later unless the failure is `permanent`."""

    def __init__(self, message: str, *, permanent: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.permanent = permanent
        self.retry_after = retry_after


class Notes(Protocol):
    """Strings that outlive the process."""

    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, value: str) -> None: ...


class Host(Protocol):
    """What the core offers an adapter."""

    @property
    def state(self) -> Notes:
        """Durable state shared by all processes. Prefix keys with the platform's name.

        Keys that start with `chat/{chat.key}/` are that chat's data: they expire, and `/purge` erases them.
        """

    async def submit(self, message: Message) -> None:
        """Store the message durably. Acknowledge the platform only after this returns."""

    async def admits(self, chat: Chat, user: User) -> bool: ...

    async def lacks_file(self, message: Message) -> bool:
        """Whether the sender may run this command, it needs a file, and the core knows of none."""

    async def commands(self, chat: Chat | None = None, user: User | None = None) -> Sequence[Command]:
        """The command table as that person sees it in that chat, or as everyone does."""

    async def is_command(self, chat: Chat, name: str) -> bool:
        """Whether this chat has a command of that name, even one that is restricted or unavailable."""

    async def requester(self, chat: Chat, thread: str) -> str | None:
        """The id of the person whose request the bot first answered in this thread."""

    async def lease(self, name: str, seconds: float) -> bool:
        """Take or renew a lease that only one process holds at a time."""

    async def chat_moved(self, old: Chat, new: Chat) -> None:
        """The platform gave a chat a new id; its files and access follow it."""

    async def file_deleted(self, platform: str, file_id: str, chat: Chat | None = None) -> None:
        """Erase the file with that `FileRef.id`, and all that was made from it, in one chat or in all."""


class Adapter(Protocol):
    """What a platform offers the core. Faults that a user can mend raise `UserError`."""

    @property
    def platform(self) -> str: ...

    @property
    def capabilities(self) -> Capabilities: ...

    async def start(self, host: Host, *, receive: bool = True) -> None:
        """Return at once and keep connecting in the background. A worker only sends: `receive=False`."""

    async def stop_receiving(self) -> None:
        """Take no more messages, while running jobs still send."""

    async def close(self) -> None: ...

    def health(self) -> Health: ...

    def spell(self, command: str) -> str:
        """How people type this command here, such as `/sheet files`."""

    async def resolve(self, message: Message) -> Message:
        """Fill in what was too slow to look up before acknowledging, such as the thread root's files."""

    async def recent_files(self, chat: Chat) -> Sequence[FileRef]:
        """Files that people shared lately, newest first; empty where the platform can't tell."""

    async def fetch(self, file: FileRef, target: Path, max_bytes: int) -> None: ...

    async def show_status(self, to: Message, text: str, receipts: Notes, status: Posted | None) -> Posted:
        """Post a progress line, or edit `status` to it.

        A worker waits for this. Rather than wait for a turn, raise `DeliveryError`: the job goes on.
        """

    async def send(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        """Deliver a reply, in place of `status` if there is one.

        After a crash or a `DeliveryError` it is called again with the same `receipts`, which belong to
        this one send: record each part there once it is delivered, and skip those already recorded.
        A second reply follows for the same message exactly when `reply.ask_agent` is true.
        It holds no worker, so it may wait for its turn. `/stop` cancels it.
        """

    async def publish_commands(self, menus: Sequence[Menu]) -> None:
        """Bring the platform's own command menus up to date. The first menu is everyone's."""


@runtime_checkable
class ChecksFiles(Protocol):
    """An adapter for a platform on which people can delete a file after sharing it."""

    async def still_shared(self, chat: Chat, file: FileRef) -> bool:
        """False has the core erase its copy, so in doubt raise `DeliveryError`."""


@runtime_checkable
class TracksEdits(Protocol):
    """An adapter for a platform on which people edit a file where it was shared."""

    async def edited_at(self, chat: Chat, file: FileRef) -> float:
        """As a Unix time, or 0 for a file that can't change. The core fetches a newer one again."""


@runtime_checkable
class KeepsCopies(Protocol):
    """An adapter that stores uploads or replies itself."""

    async def forget(self, chat: Chat, files: Sequence[FileRef], requests: Sequence[Message]) -> None:
        """Erase its copies of these files, and of the replies to these messages, which used them."""


@runtime_checkable
class WithdrawsStatus(Protocol):
    async def withdraw_status(self, to: Message, status: Posted) -> None:
        """Delete a progress line, because other messages now stand between it and its answer."""


@runtime_checkable
class KnowsGroups(Protocol):
    """An adapter for a platform on which one id in an access rule can stand for many people."""

    async def groups_of(self, user: User, among: Collection[str]) -> Collection[str]:
        """Those of these ids that are groups of this person's, as last known if the platform is down."""


@runtime_checkable
class ChecksGroups(Protocol):
    async def check_group(self, identifier: str) -> None:
        """Raise `UserError` for a group whose members can't be known: a rule on it would hold for nobody."""


@runtime_checkable
class ReachesPeople(Protocol):
    async def direct_chat(self, user_id: str) -> Chat | None:
        """Where the bot can write to this person unasked. None if the id is no person's."""
