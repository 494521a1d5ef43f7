"""The database with its migrations, and files by content hash."""

from core._hashes import chat_folder, sha256_of
from core.store._blobs import Blobs
from core.store._conversations import Conversation, Place
from core.store._database import Database, StoreUnavailable
from core.store._erasing import Erasure
from core.store._files import WHOLE_CHAT, ChatFile, FileErased, Version
from core.store._jobs import REFUSED, Inbox, Job, Lane, Superseded
from core.store._people import Holdings, Use
from core.store._schedules import Schedule
from core.store._settings import Tokens
from core.store._snapshots import holds_data, restore_snapshot, take_snapshot, without_servers
from core.store._store import Store

__all__ = [
    "REFUSED",
    "WHOLE_CHAT",
    "Blobs",
    "ChatFile",
    "Conversation",
    "Database",
    "Erasure",
    "FileErased",
    "Holdings",
    "Inbox",
    "Job",
    "Lane",
    "Place",
    "Schedule",
    "Store",
    "StoreUnavailable",
    "Superseded",
    "Tokens",
    "Use",
    "Version",
    "chat_folder",
    "holds_data",
    "restore_snapshot",
    "sha256_of",
    "take_snapshot",
    "without_servers",
]
