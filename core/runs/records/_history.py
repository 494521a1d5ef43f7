"""Reading and deleting past runs. Damaged or half-written records are passed over."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.runs._files import is_own_file, read_json, read_lines
from core.runs.records._folder import OUTPUTS, artifact_index

Record = dict[str, Any]
MAIN_AGENT = "main"
STATUSES = ("error", "undelivered", "unfinished", "ok")
"""Worst first."""


@dataclass(frozen=True)
class AgentRecord:
    dir: Path

    @property
    def id(self) -> str:
        return self.dir.name

    @cached_property
    def request(self) -> Record:
        """request.json, from which `Request.from_json` rebuilds the request."""
        return read_json(self.dir / "work" / "request.json")

    @cached_property
    def result(self) -> Record:
        """result.json, from which `Reply.from_json` rebuilds the reply; empty until the agent finishes."""
        return read_json(self.dir / "result.json")

    @property
    def status(self) -> str:
        return str(self.result.get("status", "unfinished"))

    @property
    def file_names(self) -> list[str]:
        """The files that were meant, even if they could not be fetched."""
        fetched = [file.get("name") for file in self.request.get("files", ())]
        return [str(name) for name in self.request.get("file_names") or fetched]

    def events(self) -> Iterator[Record]:
        return read_lines(self.dir / "events.jsonl")

    def memory(self) -> Iterator[Record]:
        return read_lines(self.dir / "memory.jsonl")

    def artifacts(self) -> list[Record]:
        return list(artifact_index(self.dir).values())

    def artifact_path(self, name: str) -> Path | None:
        """Where an artifact is, if the name leads to a regular file of this agent's. Safe for any name."""
        folder = self.dir / "artifacts"
        return folder / name if is_own_file(folder / name, folder) else None


@dataclass(frozen=True)
class RunRecord:
    """A run's folder. Each file is read when it is first needed."""

    dir: Path

    @property
    def id(self) -> str:
        return self.dir.name

    @property
    def skill(self) -> str:
        return self.dir.parent.name

    @cached_property
    def agents(self) -> list[AgentRecord]:
        """`main` first."""
        folders = sorted(_folders(self.dir / "agents"), key=lambda path: (path.name != MAIN_AGENT, path.name))
        return [AgentRecord(folder) for folder in folders]

    def agent(self, agent_id: str = "") -> AgentRecord:
        """The agent with this id, or the first."""
        if not self.agents and not agent_id:
            return AgentRecord(self.dir / "agents" / MAIN_AGENT)
        for agent in self.agents:
            if agent_id in ("", agent.id):
                return agent
        known = ", ".join(agent.id for agent in self.agents)
        raise UserError(f"Run {self.id} has no agent {agent_id}. It has: {known}.")

    @property
    def text(self) -> str:
        return str(self.agent().request.get("text", ""))

    @property
    def status(self) -> str:
        """The worst of its agents'. One that is running, or was cut off, is `unfinished`."""
        statuses = {agent.status for agent in self.agents} or {"unfinished"}
        return next((status for status in STATUSES if status in statuses), "ok")

    @property
    def user(self) -> str:
        request = self.agent().request
        return str(request.get("user") or request.get("user_id") or "")

    @property
    def user_id(self) -> str:
        return str(self.agent().request.get("user_id") or "")

    @property
    def chat_key(self) -> str:
        return str(self.agent().request.get("chat_key") or "")

    def is_by(self, person: str) -> bool:
        """Given an id, with or without its platform, or a whole name."""
        return (
            person in (self.user_id, self.user_id.partition(":")[2])
            or person.casefold() == self.user.casefold()
        )

    def is_in(self, chat: str) -> bool:
        """Given its key, or its id with or without the platform."""
        platform, _, rest = self.chat_key.partition(":")
        chat_id = rest.partition(":")[2]
        return chat in (self.chat_key, chat_id, f"{platform}:{chat_id}")

    @property
    def file_names(self) -> list[str]:
        return list(dict.fromkeys(name for agent in self.agents for name in agent.file_names))

    def mentions(self, text: str) -> bool:
        """In its id, or any agent's request, sender or files' names, whatever the case."""
        asked = (agent.request.get(key) or "" for agent in self.agents for key in ("text", "user", "user_id"))
        return any(text.casefold() in str(words).casefold() for words in (self.id, *asked, *self.file_names))

    @cached_property
    def started(self) -> datetime:
        return _moment(read_json(self.dir / "shared" / "run.json").get("started")) or _changed(self.dir)

    @property
    def finished(self) -> datetime | None:
        moments = [_moment(agent.result.get("finished")) for agent in self.agents]
        return max(filter(None, moments)) if moments and all(moments) else None

    @property
    def seconds(self) -> float | None:
        return (self.finished - self.started).total_seconds() if self.finished else None


def list_runs(
    home: Path,
    *,
    skill: str = "",
    status: str = "",
    text: str = "",
    person: str = "",
    chat: str = "",
    since: datetime | None = None,
    limit: int | None = None,
) -> list[RunRecord]:
    """Runs, newest first. `text` is looked for as in `RunRecord.mentions`."""
    folders = [folder for folder in _run_folders(home) if skill in ("", folder.parent.name)]
    # A folder's own time would be quicker to get, but copying a home folder changes it.
    runs = sorted(map(RunRecord, folders), key=lambda run: (run.started, run.id), reverse=True)
    matching = (
        run
        for run in runs
        if (not status or run.status == status)
        and (not text or run.mentions(text))
        and (not person or run.is_by(person))
        and (not chat or run.is_in(chat))
        and (not since or run.started >= since)
    )
    return list(islice(matching, limit))


def find_run(home: Path, reference: str) -> RunRecord:
    """The run with this id, `skill/id`, or unique start or end of an id; `last` is the newest."""
    if reference == "last" and (newest := list_runs(home, limit=1)):
        return newest[0]
    skill, _, wanted = reference.rpartition("/")
    folders = [folder for folder in _run_folders(home) if wanted and skill in ("", folder.parent.name)]
    found = [folder for folder in folders if folder.name == wanted] or [
        folder for folder in folders if folder.name.startswith(wanted) or folder.name.endswith(wanted)
    ]
    if not found:
        raise UserError(f"There is no run {reference}. `slashsheet runs list` shows the recent ones.")
    if len(found) > 1:
        examples = ", ".join(f"{folder.parent.name}/{folder.name}" for folder in sorted(found)[:3])
        raise UserError(f"{len(found)} runs match {reference}. Name one in full, such as {examples}.")
    return RunRecord(found[0])


def delete_runs(home: Path, *, chat_key: str | None = None, before: datetime | float | None = None) -> int:
    """Delete the runs that meet every condition given, and count them. `before` may be a Unix time."""
    if chat_key is None and before is None:
        raise ValueError("delete_runs needs chat_key or before")
    cutoff = before.timestamp() if isinstance(before, datetime) else before
    deleted = 0
    for run in map(RunRecord, _run_folders(home)):
        if cutoff is not None and run.started.timestamp() >= cutoff:
            continue
        if chat_key is None or any(agent.request.get("chat_key") == chat_key for agent in run.agents):
            with suppress(FileNotFoundError):  # Another worker got there first.
                shutil.rmtree(run.dir)
                deleted += 1
    return deleted


def _run_folders(home: Path) -> Iterator[Path]:
    return (run for skill in _folders((home / OUTPUTS).resolve()) for run in _folders(skill))


def _folders(parent: Path) -> list[Path]:
    try:
        with os.scandir(parent) as entries:
            return [parent / entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []


def _changed(folder: Path) -> datetime:
    try:
        return datetime.fromtimestamp(folder.stat().st_mtime, UTC)
    except OSError:
        return datetime.now(UTC)


def _moment(text: object) -> datetime | None:
    try:
        return datetime.fromisoformat(str(text)).astimezone(UTC)
    except ValueError:
        return None
