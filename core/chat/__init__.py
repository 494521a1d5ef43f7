"""Messages, replies, and the protocols between a platform and the core. Nothing here does I/O."""

from core.chat._message import Chat, FileRef, Message, User
from core.chat._protocols import (
    Adapter,
    Capabilities,
    Check,
    ChecksFiles,
    Command,
    DeliveryError,
    Health,
    Host,
    Menu,
    Notes,
    Posted,
)
from core.chat._reply import Button, File, Image, Part, Reply, Table, Text
from core.errors import UserError

__all__ = [
    "Adapter",
    "Button",
    "Capabilities",
    "Chat",
    "Check",
    "ChecksFiles",
    "Command",
    "DeliveryError",
    "File",
    "FileRef",
    "Health",
    "Host",
    "Image",
    "Menu",
    "Message",
    "Notes",
    "Part",
    "Posted",
    "Reply",
    "Table",
    "Text",
    "User",
    "UserError",
]
