"""File contents, stored per chat under their hash and never changed."""

import os
import shutil
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from core._hashes import chat_folder, sha256_of


class Blobs:
    def __init__(self, home: Path) -> None:
        self.root = home / "chats"

    def chat_dir(self, chat: str) -> Path:
        return self.root / chat_folder(chat)

    def path(self, chat: str, sha256: str) -> Path:
        return self.chat_dir(chat) / "files" / sha256

    @contextmanager
    def staging(self, chat: str) -> Iterator[Path]:
        """A path to download to, removed afterwards unless it was passed to `keep`."""
        path = self.path(chat, f"incoming-{uuid.uuid4().hex}")
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield path
        finally:
            path.unlink(missing_ok=True)

    def keep(self, chat: str, staged: Path) -> str:
        sha256 = sha256_of(staged)
        with staged.open("rb") as content:
            os.fsync(content.fileno())
        staged.chmod(0o400)
        staged.replace(self.path(chat, sha256))
        return sha256

    def copy_in(self, chat: str, source: Path) -> str:
        with self.staging(chat) as staged:
            shutil.copyfile(source, staged)
            return self.keep(chat, staged)

    def move_chat(self, old: str, new: str) -> None:
        if self.chat_dir(old).is_dir():
            shutil.copytree(
                self.chat_dir(old), self.chat_dir(new), copy_function=os.replace, dirs_exist_ok=True
            )
            self.erase_chat(old)

    def erase_chat(self, chat: str) -> None:
        if self.chat_dir(chat).exists():
            shutil.rmtree(self.chat_dir(chat))

    def erase(self, chat: str, sha256: str) -> None:
        """Remove a content and the table caches that were built from it."""
        folder = self.chat_dir(chat)
        for path in (self.path(chat, sha256), *folder.glob(f"cache/{sha256}*"), folder / f"cache-{sha256}"):
            _remove(path)

    def erase_before(self, moment: float, in_use: Collection[tuple[str, str]]) -> None:
        """Remove old contents that no version needs, and old table caches, which can be rebuilt."""
        needed = {self.path(chat, sha256) for chat, sha256 in in_use}
        for path in (
            *self.root.glob("*/files/*"),
            *self.root.glob("*/cache/*"),
            *self.root.glob("*/cache-*"),
        ):
            with suppress(FileNotFoundError):
                if path not in needed and path.lstat().st_mtime < moment:
                    _remove(path)


def _remove(path: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
