"""Messages, replies, and the protocols between a platform and the core. Nothing here does I/O."""

from core.chat._message import Chat, FileRef, Message, User
from core.chat._pasted import holds_cells, holds_sheet, links_to_sheet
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
    "holds_cells",
    "holds_sheet",
    "links_to_sheet",
]
