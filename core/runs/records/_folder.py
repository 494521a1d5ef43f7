"""Writing a run's folder. Only the parent does: children ask for each record through their lines."""

import hashlib
import os
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from core.chat import Reply
from core.errors import UserError
from core.runs._files import (
    append_line,
    locked,
    open_regular,
    own_files,
    read_json,
    read_lines,
    write_atomically,
    write_json,
)
from core.runs._lines import DirectLink, Handlers
from core.runs._types import FORMAT, Origin, Request
from core.runs.context._artifacts import Artifacts
from core.runs.context._context import Events, Memory

if TYPE_CHECKING:
    from core.skillpacks import Skillpack

OUTPUTS = "outputs"
JOURNALS = ("events.jsonl", "memory.jsonl", "index.jsonl")
RESERVED_SHARED_FILES = ("run.json", "index.json")
_NAME = re.compile(r"\w[\w.-]{0,79}")


def new_run_id() -> str:
    """An id that sorts by time and is short enough to read out."""
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{os.urandom(4).hex()}"


def checked_name(name: str, what: str) -> str:
    if not _NAME.fullmatch(name):
        raise UserError(
            f"{name!r} can't be {what}. Use up to 80 letters, digits, dots, dashes and underscores, "
            "starting with a letter or digit."
        )
    return name


def merged_config(skill: "Skillpack | None", request: Request) -> dict[str, Any]:
    return {**(skill.config if skill else {}), **request.overrides}


def artifact_index(agent_dir: Path) -> dict[str, dict[str, Any]]:
    """An agent's artifacts by name; the last record of a name counts."""
    return {str(entry.get("name")): entry for entry in read_lines(agent_dir / "index.jsonl")}


class Run:
    """One agent's folder in a run. The methods do file I/O, so call them in a thread."""

    def __init__(self, run_dir: Path, agent_id: str) -> None:
        self.id = run_dir.name
        self.skill_name = run_dir.parent.name
        self.agent_id = agent_id
        self.dir = run_dir
        self.agent_dir = run_dir / "agents" / agent_id
        self.artifacts = Artifacts(self.agent_dir / "artifacts")
        self.events = Events(DirectLink(self.handlers))
        self.memory = Memory(DirectLink(self.handlers))

    @classmethod
    def open(cls, home: Path, skill_name: str, run_id: str, agent_id: str = "main") -> Self:
        """Make the folders, or go on in those that an earlier attempt or another agent made."""
        skill_dir = (home / OUTPUTS).resolve() / checked_name(skill_name, "a skill's name")
        run = cls(skill_dir / checked_name(run_id, "a run id"), checked_name(agent_id, "an agent id"))
        for folder in (run.dir / "shared", run.agent_dir / "work", run.artifacts.folder):
            folder.mkdir(parents=True, exist_ok=True)
        for name in JOURNALS:
            open_regular(run.agent_dir / name, os.O_RDWR | os.O_CREAT).close()
        return run

    @property
    def handlers(self) -> Handlers:
        """The calls that a child may make on this folder."""
        return {
            "events.emit": lambda name, fields: self._record("events.jsonl", "type", name, fields),
            "memory.append": lambda kind, fields: self._record("memory.jsonl", "kind", kind, fields),
            "shared.read": self._read_shared,
            "shared.write": self._write_shared,
            "shared.swap": self._swap_shared,
        }

    def begin(self, request: Request, skill: "Skillpack | None", origin: Origin | None = None) -> None:
        started = _now(origin.started if origin else None)
        about = {**self._header(), "skill_version": skill.version if skill else "", "started": started}
        config = merged_config(skill, request)
        write_json(self.agent_dir / "agent.json", {**about, "config": config})
        asked = _asked(request, origin)
        write_json(self._request_path, {**about, **asked, "config": config})
        with self._lock():
            # A result left by an earlier attempt would make this one look finished.
            (self.agent_dir / "result.json").unlink(missing_ok=True)
            path = self.dir / "shared" / "run.json"
            first = {"run_id": self.id, "skill": self.skill_name, "started": about["started"]}
            summary = {"format": FORMAT, **first, **read_json(path)}
            write_json(path, {**summary, "agents": sorted({*summary.get("agents", ()), self.agent_id})})
        self.events.emit("run_started", text=request.text, files=asked["file_names"])

    @property
    def begun(self) -> bool:
        return self._request_path.exists()

    @property
    def finished(self) -> bool:
        return (self.agent_dir / "result.json").exists()

    def amend(self, request: Request, origin: Origin) -> None:
        """Record the files that the request turned out to read. `given` keeps what a replay needs."""
        before = read_json(self._request_path)
        given = {key: before.get(key, []) for key in ("files", "other_files")}
        write_json(self._request_path, {"given": given, **before, **_asked(request, origin)})

    def names_read(self, names: Iterable[str]) -> list[str]:
        """Those of these files from whose tables some query has selected."""
        events = (each for each in read_lines(self.agent_dir / "events.jsonl") if each.get("type") == "query")
        ranges = [event["data"].get("ranges") for event in events]
        places = [str(place) for each in ranges if isinstance(each, list) for place in each]
        return [name for name in names if any(place.startswith(f"{name} ") for place in places)]

    def finish(self, reply: Reply, error: str = "") -> None:
        """Record the result. A later call replaces it."""
        status = "ok" if reply.ok and not error else "error"
        result = {
            "status": status,
            "finished": _now(),
            "text": reply.text,
            "attachments": [part.path for part in reply.attachments],
            "error": error,
            **reply.to_json(),
        }
        self.index_artifacts()
        self.events.emit("run_finished", status=status, error=error)
        write_json(self.agent_dir / "result.json", {**self._header(), **result})

    def mark_undelivered(self, cause: str, attachments: Sequence[str]) -> None:
        """The result stands, but it did not all reach the chat."""
        result, fault = (
            read_json(self.agent_dir / "result.json"),
            {"cause": cause, "attachments": attachments},
        )
        status = "error" if result.get("status") == "error" else "undelivered"
        self.events.emit("undelivered", **fault)
        write_json(self.agent_dir / "result.json", {**result, "status": status, "undelivered": fault})

    def index_artifacts(self) -> None:
        """Hash new and changed artifacts into this agent's index, and merge all agents' into the run's."""
        known = artifact_index(self.agent_dir)
        entries = []
        for path, (size, changed) in own_files(self.artifacts.folder).items():
            name = path.relative_to(self.artifacts.folder).as_posix()
            entry = {"name": name, "bytes": size, "mtime_ns": changed}
            if not entry.items() <= known.get(name, {}).items() and (digest := _sha256(path)):
                entries.append({**entry, "path": path.relative_to(self.dir), "sha256": digest})
        merged_path = self.dir / "shared" / "index.json"
        if not entries and merged_path.exists():
            return
        with self._lock():
            for entry in entries:
                append_line(self.agent_dir / "index.jsonl", {**self._header(), "time": _now(), **entry})
            agents = sorted((self.dir / "agents").iterdir())
            merged = [entry for agent in agents for entry in artifact_index(agent).values()]
            write_json(merged_path, {"format": FORMAT, "artifacts": merged})

    @property
    def _request_path(self) -> Path:
        return self.agent_dir / "work" / "request.json"

    def _header(self) -> dict[str, Any]:
        return {"format": FORMAT, "skill": self.skill_name, "run_id": self.id, "agent_id": self.agent_id}

    def _lock(self) -> AbstractContextManager[None]:
        # Outside the folders that a child may read, or it could take the lock and keep it.
        return locked(self.dir / ".lock")

    def _record(self, journal: str, key: str, label: str, fields: Mapping[str, Any]) -> None:
        with self._lock():
            record = {"format": FORMAT, "time": _now(), key: str(label), "data": dict(fields)}
            append_line(self.agent_dir / journal, record)

    def _shared_path(self, name: str, *, writing: bool) -> Path:
        if writing and name.casefold() in RESERVED_SHARED_FILES:
            raise UserError(f"The shared file {name} is the run's own record. Choose another name.")
        return self.dir / "shared" / checked_name(name, "a shared file's name")

    def _read_shared(self, name: str) -> str | None:
        try:
            with open_regular(self._shared_path(name, writing=False)) as file:
                return file.read().decode(errors="replace")
        except FileNotFoundError:
            return None

    def _write_shared(self, name: str, text: str) -> None:
        with self._lock():
            write_atomically(self._shared_path(name, writing=True), text.encode())

    def _swap_shared(self, name: str, before: str | None, text: str) -> bool:
        with self._lock():
            unchanged = self._read_shared(name) == before
            if unchanged:
                write_atomically(self._shared_path(name, writing=True), text.encode())
            return unchanged


def _asked(request: Request, origin: Origin | None) -> dict[str, Any]:
    names = (origin and origin.file_names) or [file.name for file in request.files]
    known = {"user_id": origin.user_id, "file_ids": origin.file_ids} if origin else {}
    return {**request.to_json(), "file_names": names, **known}


def _now(moment: float | None = None) -> str:
    return datetime.fromtimestamp(moment or time.time(), UTC).isoformat(timespec="microseconds")


def _sha256(path: Path) -> str | None:
    try:
        with open_regular(path) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None
