"""Messages, replies, and the protocols between a platform and the core. Nothing here does I/O."""

from core.chat._entries import read_entry
from core.chat._message import Chat, FileRef, Message, User
from core.chat._pasted import LINK_ADVICE, holds_sheet, links_to_sheet, sheet_in_text, text_source
from core.chat._protocols import (
    Adapter,
    Capabilities,
    Check,
    ChecksFiles,
    Command,
    DeliveryError,
    Health,
    Host,
    KeepsCopies,
    Menu,
    Notes,
    Posted,
    WithdrawsStatus,
)
from core.chat._reply import Button, File, Image, Part, Reply, Table, Text
from core.errors import UserError

__all__ = [
    "LINK_ADVICE",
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
    "KeepsCopies",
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
    "WithdrawsStatus",
    "holds_sheet",
    "links_to_sheet",
    "read_entry",
    "sheet_in_text",
    "text_source",
]
