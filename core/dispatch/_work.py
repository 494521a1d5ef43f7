"""What a job's steps have to hand."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from core.chat import Adapter, Message, links_in
from core.dispatch._access import Access, Caller
from core.dispatch._config import DispatchConfig
from core.dispatch._results import Input, Results
from core.dispatch._retrying import RetryTurns
from core.dispatch._routing import Route, needs_model
from core.dispatch._table import CommandTable
from core.runs import InputFile, Run, Runner
from core.sheets import ReadOptions
from core.store import Job, Store

if TYPE_CHECKING:
    from core.agent import Agent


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
    agent: "Agent | None"
    adapters: Mapping[str, Adapter]
    access: Access
    table: CommandTable
    redact: Callable[[str], str]
    """Hides the bot's own secrets."""
    retries: defaultdict[str, RetryTurns] = field(default_factory=lambda: defaultdict(RetryTurns))
    """By platform."""


@dataclass(frozen=True)
class Work:
    """One job, as far as it has got."""

    services: Services
    job: Job
    message: Message
    caller: Caller
    route: Route
    trial: bool = False
    """A new schedule's command is being tried, so nothing that it makes is kept."""

    @cached_property
    def results(self) -> Results:
        return Results.from_json(self.job.results)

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
        return self.results.fetch.author or self.caller.name

    @property
    def schedule_id(self) -> int | None:
        return self.job.request.get("schedule")

    @property
    def run_id(self) -> str:
        return self.job.request.get("run_id") or self.job.id

    @property
    def confidential(self) -> bool:
        return self.message.confidential or self.results.fetch.confidential or self.results.code.confidential

    @property
    def runs_each_alone(self) -> bool:
        """Whether the command takes one file, and so runs once for each of several."""
        skill = self.route.skill
        return bool(skill and skill.files == "one" and skill.tables != "chat" and not needs_model(skill))

    @property
    def is_several(self) -> bool:
        fetched = self.results.fetch
        return self.runs_each_alone and len(fetched.files) + len(fetched.unusable) > 1

    def open_run(self, index: int = 0) -> Run:
        """The record of the job, or of one of its several files."""
        agent_id = self.job.request.get("agent_id") or "main"
        suffix = f"-{index + 1}" if index else ""
        return Run.open(self.store.home, self.route.name, self.run_id, agent_id + suffix)

    def input_file(self, file: Input) -> InputFile:
        path = self.store.blobs.path(self.chat_key, file.sha256)
        return InputFile(
            file.name, path, file.sha256, ReadOptions(**file.options), file.version, file.private
        )

    def without_links(self, text: str) -> str:
        """A link that a skill was to read has become its file. One in /schedule or /allow is as secret."""
        for link in () if self.route.runs else links_in(text):
            text = text.replace(link, "(a link)")
        return text

    @property
    def destination(self) -> Message:
        """The message, in the thread that the bot's last post for it went to."""
        results, text = self.results, self.without_links(self.message.text)
        message = replace(self.message, text=text, confidential=self.confidential)
        posted = results.deliver.posted or results.status.posted or results.queued.posted
        if posted is None:
            return message
        return replace(message, thread=posted.thread or message.thread, route=posted.route or message.route)
