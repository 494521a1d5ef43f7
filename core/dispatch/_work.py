"""What a job's steps have to hand."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from core.agent import Agent
from core.chat import Adapter, Message, Posted
from core.dispatch._access import Access, Caller
from core.dispatch._config import DispatchConfig
from core.dispatch._routing import Route
from core.dispatch._table import CommandTable
from core.runs import Run, Runner
from core.store import Job, Store


@dataclass(frozen=True)
class Finished:
    """A job that has been answered."""

    platform: str
    command: str
    ok: bool
    delivered: bool
    seconds: float
    run_id: str
    run_dir: Path | None


@dataclass(frozen=True)
class Services:
    config: DispatchConfig
    store: Store
    runner: Runner
    agent: Agent | None
    adapters: Mapping[str, Adapter]
    access: Access
    table: CommandTable
    redact: Callable[[str], str]
    """Hides the bot's own secrets."""


@dataclass(frozen=True)
class Work:
    """One job, as far as it has got."""

    services: Services
    job: Job
    message: Message
    caller: Caller
    route: Route

    @property
    def store(self) -> Store:
        return self.services.store

    @property
    def adapter(self) -> Adapter:
        return self.services.adapters[self.message.chat.platform]

    @property
    def chat_key(self) -> str:
        return self.job.chat

    @property
    def author(self) -> str:
        """The caller's name, which on some platforms only the fetch step looks up."""
        return self.result("fetch").get("author") or self.caller.name

    @property
    def schedule_id(self) -> int | None:
        return self.job.request.get("schedule")

    @property
    def run_id(self) -> str:
        return self.job.request.get("run_id") or self.job.id

    def open_run(self, agent_suffix: str = "") -> Run:
        agent_id = self.job.request.get("agent_id") or "main"
        return Run.open(self.store.home, self.route.name, self.run_id, agent_id + agent_suffix)

    def result(self, step: str) -> Mapping[str, Any]:
        result: Mapping[str, Any] = self.job.results.get(step) or {}
        return result

    def posted(self, step: str) -> Posted | None:
        posted = self.result(step).get("posted")
        return Posted(**posted) if posted else None

    @property
    def destination(self) -> Message:
        """The message, in the thread that the bot's last post for it went to."""
        posted = self.posted("deliver") or self.posted("status")
        if posted is None:
            return self.message
        thread, route = posted.thread or self.message.thread, posted.route or self.message.route
        return replace(self.message, thread=thread, route=route)
