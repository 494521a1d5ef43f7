"""The bot inside a terminal's own process: the same dispatcher and steps, without the queue."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from adapters.terminal import TerminalAdapter, paths_among
from bot._settings import Settings
from bot._wiring import open_services
from core.chat import Command, Message
from core.dispatch import Dispatcher, Finished, Pipeline, Services, erase_expired, needs_model
from core.runs import Runner
from core.skillpacks import Skillpack, split_arguments
from core.store import Job

_LAST_ERASED = "terminal:last-erased"
_DAY = 86400


class LocalBot:
    def __init__(self, services: Services, terminal: TerminalAdapter, options: Mapping[str, Any]) -> None:
        self._services = services
        self._terminal = terminal
        self._finished: list[Finished] = []
        self._jobs: list[Job] = []
        self._pipeline = Pipeline(services, self._finished.append)
        self._dispatcher = Dispatcher(services, self._hold, uuid.uuid4().hex, options)

    async def commands(self) -> Sequence[Command]:
        await asyncio.to_thread(self._services.table.refresh)
        return await self._dispatcher.commands(self._terminal.chat, self._terminal.user)

    async def skills(self) -> list[Skillpack]:
        """Those that can run here, in the order of `/help`."""
        found = (self._services.table.find(command.name) for command in await self.commands())
        skills = [entry for entry in found if isinstance(entry, Skillpack)]
        return [skill for skill in skills if self._services.agent or not needs_model(skill)]

    async def handle(self, text: str, attached: Sequence[Path] = ()) -> Finished | None:
        """Answer one message. None if its chat was erased meanwhile."""
        named = self._paths_in(text)
        if [Path(text.strip().strip("'\"")).expanduser()] == named:
            text = ""  # A file dropped on the terminal is a file with no command.
        return await self.answer(self._terminal.message(text, attached, named))

    async def answer(self, message: Message) -> Finished | None:
        """As `handle`, but no path in its text is opened."""
        await self._dispatcher.submit(message)
        # More than one when a schedule runs on upload.
        jobs, self._jobs = self._jobs, []
        self._finished.clear()
        try:
            for job in jobs:
                await (await self._pipeline.attempt(job.id)).run_all()
        finally:
            for job in jobs:
                await self._services.store.jobs.abandon(job.id)
        return self._finished[0] if self._finished else None

    def _paths_in(self, text: str) -> list[Path]:
        words = split_arguments(text)
        entry = (
            self._services.table.find(words[0][1:], self._terminal.chat.key)
            if text.lstrip().startswith("/")
            else None
        )
        if entry is None:
            return paths_among(words)
        if isinstance(entry, Skillpack) and entry.files != "none":
            return paths_among(words[1:], leading_only=entry.raw_arguments)
        return []

    async def _hold(self, job: Job) -> None:
        self._jobs.append(job)


@asynccontextmanager
async def local_bot(
    settings: Settings,
    terminal: TerminalAdapter,
    options: Mapping[str, Any],
    *,
    warm: bool = False,
    runner: Runner | None = None,
    admin: bool = True,
) -> AsyncIterator[LocalBot]:
    admins = [terminal.admin_entry] if admin else []
    async with open_services(settings, [terminal], warm=warm, more_admins=admins, runner=runner) as services:
        if warm:
            await services.runner.start()
        yield LocalBot(services, terminal, options)
        await _erase_daily(settings, services)


async def _erase_daily(settings: Settings, services: Services) -> None:
    """Someone who never runs a server gets the same retention."""
    state = services.store.state
    if settings.retention_days and time.time() - float(await state.get(_LAST_ERASED) or 0) > _DAY:
        await state.put(_LAST_ERASED, str(time.time()))
        await erase_expired(services.store, settings.retention_days)
