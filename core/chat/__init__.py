"""Messages, replies, and the protocols between a platform and the core. Nothing here does I/O."""

from core.chat._entries import read_entry as read_entry
from core.chat._message import Chat, FileRef, Message, User
from core.chat._pasted import IN_TEXT as IN_TEXT
from core.chat._pasted import holds_sheet
from core.chat._pasted import linked_file as linked_file
from core.chat._pasted import links_in as links_in
from core.chat._pasted import links_to_sheet as links_to_sheet
from core.chat._pasted import pasted_file as pasted_file
from core.chat._pasted import pasted_in as pasted_in
from core.chat._pasted import sheets_in_text as sheets_in_text
from core.chat._pasted import text_source as text_source
from core.chat._protocols import (
    Adapter,
    Capabilities,
    Check,
    DeliveryError,
    Health,
    Host,
    Notes,
    Posted,
)
from core.chat._protocols import ChecksFiles as ChecksFiles
from core.chat._protocols import ChecksGroups as ChecksGroups
from core.chat._protocols import Command as Command
from core.chat._protocols import KeepsCopies as KeepsCopies
from core.chat._protocols import KnowsGroups as KnowsGroups
from core.chat._protocols import Menu as Menu
from core.chat._protocols import ReachesPeople as ReachesPeople
from core.chat._protocols import TracksEdits as TracksEdits
from core.chat._protocols import WithdrawsStatus as WithdrawsStatus
from core.chat._reply import Button, File, Image, Reply, Table, Text
from core.chat._reply import Part as Part
from core.errors import UserError

__all__ = [
    "Adapter",
    "Button",
    "Capabilities",
    "Chat",
    "Check",
    "DeliveryError",
    "File",
    "FileRef",
    "Health",
    "Host",
    "Image",
    "Message",
    "Notes",
    "Posted",
    "Reply",
    "Table",
    "Text",
    "User",
    "UserError",
    "holds_sheet",
]
