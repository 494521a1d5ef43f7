"""What arrives from a platform, in one shape."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, Self

from core.formats import format_named


@dataclass(frozen=True)
class Chat:
    """A channel, group or direct conversation. Files and settings never leave it."""

    platform: str
    id: str
    workspace: str = ""
    private: bool = field(default=False, compare=False)

    @property
    def key(self) -> str:
        return f"{self.platform}:{self.workspace}:{self.id}"

    @classmethod
    def from_key(cls, key: str) -> Self:
        platform, workspace, chat_id = key.split(":", 2)
        return cls(platform, chat_id, workspace)


@dataclass(frozen=True)
class User:
    id: str
    name: str = ""
    member: bool = False
    """The platform vouches for them, as Slack does for a workspace's own people."""
    zone: str = field(default="", compare=False)
    """Their time zone, such as Europe/Berlin, where the platform gives one."""


@dataclass(frozen=True)
class FileRef:
    """A file that is still on the platform."""

    id: str
    """The same for every sighting of one file in one chat."""
    name: str
    size: int | None = None
    locator: str = ""
    """Whatever the adapter needs to fetch it. It is stored, so it never holds a token."""
    shared_by: User | None = None
    shared_at: float | None = None
    private: bool = False
    """It was never posted, as in an upload dialog, so it and all that is made from it are `shared_by`'s."""
    unavailable: str = ""
    """Why it can't be fetched and what to do, as whole sentences. No older file is used in its place."""
    origin: Literal["", "link", "cells", "zip"] = ""
    """Set if the core gets its content, and not the adapter. `locator` is then the link, or the cells."""

    @property
    def may_hold_tables(self) -> bool:
        """As far as can be told before it is fetched."""
        return bool(self.origin or self.unavailable or format_named(self.name))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        sharer = data.get("shared_by")
        return cls(**{**data, "shared_by": User(**sharer) if sharer else None})


@dataclass(frozen=True)
class Message:
    id: str
    """Unique in its chat. A redelivery has the same id; its files are merged and it runs once."""
    chat: Chat
    user: User
    text: str = ""
    """Plain text, free of platform markup and of the bot's name. A command starts with `/`."""
    thread: str = ""
    files: tuple[FileRef, ...] = ()
    replied_files: tuple[FileRef, ...] = ()
    """Files on the message replied to, or on the thread's root."""
    addressed: bool = True
    """False for what the bot only overheard: its files are noted and nothing is answered."""
    opens_thread: bool = False
    """It has no place in the chat yet, like a Slack slash command: the answer starts a conversation."""
    personal: bool = False
    """Each person has a conversation of their own here, as in a Telegram group."""
    batch: str = ""
    """Messages that share a batch, such as an album's items, become one job."""
    settle: float = 0.0
    """Seconds of quiet to wait for the rest of the batch, or for a fuller copy of this message."""
    route: str = ""
    """Whatever the adapter needs to answer. The core stores it and never looks inside."""
    replies_to_root: bool = False
    """`replied_files` are only the thread's first: a file shared or used there since then comes before."""
    confidential: bool = False
    """Only `user` may see the answer: they asked for that, or the core found that it uses a private file."""

    @property
    def is_secret(self) -> bool:
        """Others are here, who must not see the answer."""
        return self.confidential and not self.chat.private

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value or key != "confidential"}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        nested = {
            "chat": Chat(**data["chat"]),
            "user": User(**data["user"]),
            "files": tuple(map(FileRef.from_json, data["files"])),
            "replied_files": tuple(map(FileRef.from_json, data["replied_files"])),
        }
        return cls(**{**data, **nested})
