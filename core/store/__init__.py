"""The database with its migrations, and files by content hash."""

from core.store._blobs import chat_folder
from core.store._conversations import Conversation, Place
from core.store._database import StoreUnavailable
from core.store._files import ChatFile, Version
from core.store._jobs import Inbox, Job, Lane, Superseded
from core.store._settings import Tokens
from core.store._store import Store

__all__ = [
    "ChatFile",
    "Conversation",
    "Inbox",
    "Job",
    "Lane",
    "Place",
    "Store",
    "StoreUnavailable",
    "Superseded",
    "Tokens",
    "Version",
    "chat_folder",
]
