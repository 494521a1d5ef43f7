"""A message and what became of it, kept in a folder so that any process can add to it or show it.

<root>/<chat>/api/<message>/   message.json, uploads, state.json, replies/<reply>/<attachment>

Folders are named by hash and files by number, so nothing that a caller sends becomes a path. The chat's
folder is the one that the core erases on /purge.
"""

import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.chat import Chat, Reply

Json = dict[str, Any]


@dataclass(frozen=True)
class Exchange:
    folder: Path
    id: str

    def adopt(self, staged: Path, request: Json) -> bool:
        """Take over a folder of uploads. False if this id already belongs to a different request."""
        _write(staged / "message.json", request)
        try:
            staged.rename(self.folder)
        except OSError:
            if not self.folder.is_dir():
                raise
        return _read(self.folder / "message.json") in (None, {"format": 1, **request})

    def mark_queued(self) -> Json:
        """Return the state. The mark is a file of its own, since a worker may be writing the state by now."""
        with suppress(FileNotFoundError):  # The message may be a /purge, at work already.
            _write(self.folder / "queued.json", {"id": self.id})
        return self._state_or_blank()

    def state(self) -> Json | None:
        """None unless the core has taken the message."""
        taken = any((self.folder / name).exists() for name in ("queued.json", "state.json"))
        return self._state_or_blank() if taken else None

    def set_progress(self, text: str) -> None:
        state = self._state_or_blank()
        _write(self.folder / "state.json", {**state, "status": "running", "progress": text})

    def put_reply(self, number: int, reply: Reply) -> None:
        """Doing it again with the same number changes nothing."""
        self.attachment(number, 0).parent.mkdir(parents=True, exist_ok=True)
        for index, attachment in enumerate(reply.attachments):
            with _replacing(self.attachment(number, index)) as copy:
                shutil.copyfile(attachment.path, copy)
        state = self._state_or_blank()
        replies = [*state["replies"][:number], reply.to_json(), *state["replies"][number + 1 :]]
        status = "running" if reply.ask_agent else "ok" if reply.ok else "error"
        _write(self.folder / "state.json", {**state, "status": status, "progress": "", "replies": replies})

    def erase_replies(self) -> None:
        shutil.rmtree(self.folder / "replies", ignore_errors=True)
        if (state := _read(self.folder / "state.json")) and state["replies"]:
            erased = Reply.of("This reply was erased, with the file that it was made from.").to_json()
            _write(self.folder / "state.json", {**state, "replies": [erased] * len(state["replies"])})

    def attachment(self, reply: int, index: int) -> Path:
        return self.folder / "replies" / str(reply) / str(index)

    def _state_or_blank(self) -> Json:
        blank = {"id": self.id, "status": "queued", "progress": "", "replies": []}
        return _read(self.folder / "state.json") or blank


@dataclass(frozen=True)
class Exchanges:
    root: Path

    def get(self, chat: Chat, message_id: str) -> Exchange:
        return Exchange(self._folder(chat) / _hashed(message_id), message_id)

    def latest(self, chat: Chat, count: int) -> list[Json]:
        """The states of a chat's messages, the one that changed last first."""
        folders = sorted(self._folder(chat).glob("[!.]*"), key=_changed_at, reverse=True)
        states = []
        for folder in folders[:count]:
            known = _read(folder / "queued.json") or _read(folder / "state.json")
            if known and (state := Exchange(folder, known["id"]).state()):
                states.append(state)
        return states

    @contextmanager
    def staging(self, chat: Chat) -> Iterator[Path]:
        folder = self._folder(chat) / f".{uuid.uuid4().hex}"
        folder.mkdir(parents=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def prune(self, before: float) -> None:
        for folder in list(self.root.glob("*/api/*")):
            if _changed_at(folder) < before:
                shutil.rmtree(folder, ignore_errors=True)

    def _folder(self, chat: Chat) -> Path:
        return self.root / _hashed(chat.key) / "api"


def _hashed(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:24]


def _changed_at(folder: Path) -> float:
    with suppress(FileNotFoundError):
        return folder.stat().st_mtime
    return time.time()


def _read(path: Path) -> Json | None:
    try:
        content: Json = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    return content


def _write(path: Path, content: Json) -> None:
    with _replacing(path) as draft:
        draft.write_text(json.dumps({"format": 1, **content}))


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Readers see the old file or all of the new one, also after a crash."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}")
    try:
        yield draft
        flush_to_disk(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
