"""The hashes that name stored things. Apart from the store, which is slow to import."""

import hashlib
from pathlib import Path


def chat_folder(chat: str) -> str:
    """A folder name for a chat's key that no platform's ids can bend."""
    return hashlib.sha256(chat.encode()).hexdigest()[:24]


def sha256_of(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
