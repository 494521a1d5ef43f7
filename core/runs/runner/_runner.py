"""The one way into child processes: reading files, and running skills, tools and scripts."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from core._hashes import sha256_of
from core.chat import Check, Reply
from core.errors import UserError
from core.runs._files import is_own_file, own_files
from core.runs._preloading import FOR_A_WARM_SERVER, steps_for_skill
from core.runs._types import InputFile, Request, RunLimits, RunPolicy, ScriptResult, SkillError
from core.runs.records._folder import Run
from core.runs.runner._cache import CACHE_DRAFT, RequestTables, TableCache, adopt_cache
from core.runs.runner._conversation import Outcome, Services, converse
from core.runs.runner._crowding import Crowding
from core.runs.runner._faults import recording_faults, redacted, value_of
from core.runs.runner._jobs import (
    Access,
    context_values,
    entry_of,
    hidden_paths,
    script_path,
    skill_access,
    with_run,
)
from core.runs.runner._process import Child, ForkServer
from core.runs.runner._replies import check_attachment, checked_reply
from core.runs.runner._self_test import canaries, switched_off, verdict
from core.skillpacks import Skillpack

MAX_PROGRESS_CHARS = 200
SMALL_FILE_BYTES = 2 * 2**20
STEP = "That step"


class Runner:
    """Cancelling any call kills its child, and everything that the child started."""

    def __init__(
        self, home: Path, limits: RunLimits | None = None, policy: RunPolicy | None = None, warm: bool = False
    ) -> None:
        """A `warm` runner imports everything ahead of need, which pays in a process that stays up."""
        self._home = home.resolve()
        self._limits = limits or RunLimits()
        self._policy = policy or RunPolicy()
        self._warm = warm
        self._hidden = hidden_paths(home, self._policy)
        self._server = ForkServer()
        self._crowding = Crowding()
        self._cache = TableCache(self._home, self._build_cache)
        # Two lines, so that a small file never waits behind large ones.
        self._small_readers, self._large_readers = (
            asyncio.Semaphore(max(2, os.cpu_count() or 1)) for _ in range(2)
        )
        self._confinement: Check | None = None

    async def start(self) -> None:
        await self._server.preload(FOR_A_WARM_SERVER if self._warm else [])

    async def warmed(self) -> None:
        """Wait for what `start` began loading. Other runs get their turn between two modules."""
        for step in FOR_A_WARM_SERVER if self._warm else ():
            async with self._child(first=[step]):
                pass

    async def close(self) -> None:
        await self._server.close()

    def kill_all(self) -> None:
        """End every running child. Their calls raise SkillError, and the runner stays usable."""
        self._server.kill_all()

    async def self_test(self) -> Check:
        """Have a child try to reach canaries that confinement should keep from it."""
        if not self._policy.confine:
            return switched_off()
        if self._confinement is None:
            async with canaries(self._home) as targets, self._child() as child:
                outcome = await self._converse(child, {"task": "probe", **targets}, Access())
            if outcome.fault:
                return verdict(outcome)
            self._confinement = verdict(outcome)
        return self._confinement

    async def read(self, chat_key: str, file: InputFile) -> Path:
        """The cache of a file's tables, built in a reader child the first time."""
        return await self._cache.read(chat_key, file)

    @asynccontextmanager
    async def unpacked(
        self, file: InputFile, folder: Path
    ) -> AsyncIterator[tuple[list[tuple[str, Path]], list[str]] | None]:
        """A zip's files as names and paths below `folder`, and the names left out. None for no zip."""
        job = {"task": "unpack", "file": file.to_json(), "limits": self._limits.read}
        async with self._large_readers, self._child(scratch_in=folder.resolve()) as child:
            outcome = await self._converse(child, job, Access(read=[file.path.absolute()]))
            found, scratch = value_of(outcome, f"Unpacking {file.name}", Access()), Path(child.scratch)
            members = [(str(name), scratch / str(at)) for at, name in enumerate(found[0] if found else ())]
            if not all(is_own_file(path, scratch) for _, path in members):
                raise SkillError("The reader left no usable result.")
            yield (members, [*map(str, found[1])]) if found else None

    async def read_ahead(self, chat_key: str, path: Path) -> None:
        """Read a local file that is about to be shared. Its faults are left for the run to report."""
        with suppress(UserError, OSError), TemporaryDirectory() as folder:
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
            # A copy, so that what is read is what was hashed. In a thread, each block would wait
            # its turn behind the program's imports.
            copy = shutil.copyfile(path, Path(folder, "content"))
            await self.read(chat_key, InputFile(path.name, copy, sha256_of(copy)))

    async def run_code(
        self, run: Run, skill: Skillpack, request: Request, progress: Callable[[str], None] | None = None
    ) -> Reply:
        # Ours go by a file's content, since names often lie about the format.
        job = {"task": "skill", "entry": entry_of(skill), "named_inputs": skill.source != "builtin"}
        access = await asyncio.to_thread(skill_access, skill, self._policy)
        modules = await asyncio.to_thread(steps_for_skill, skill.path)
        if skill.tables != "chat":
            request = replace(request, other_files=())
        tables = RequestTables(self._cache, request)
        subject = f"/{skill.name}"
        async with recording_faults(run):
            if skill.reads_tables:
                await tables.read_ahead(modules)
            outcome = await self._in_run(run, skill, request, job, access, tables, modules, progress)
            value = value_of(outcome, subject, access)
            return await asyncio.to_thread(checked_reply, value, run.artifacts.folder, subject)

    async def call(self, run: Run, function: str, payload: Any, request: Request) -> Any:
        """Call `module:name`, a function of ours that takes `ctx` and a JSON payload, in a child.

        If it returns an object with a `path`, that is checked like a skill's attachment.
        """
        job = {"task": "call", "function": function, "payload": payload}
        module = function.partition(":")[0]
        modules = [module] if module.startswith("core.") else []
        tables = RequestTables(self._cache, request)
        async with recording_faults(run):
            outcome = await self._in_run(run, None, request, job, Access(), tables, modules)
            value = value_of(outcome, STEP, Access())
            if isinstance(value, dict) and value.get("path"):
                await asyncio.to_thread(
                    check_attachment, Path(str(value["path"])), run.artifacts.folder, STEP
                )
            return value

    async def run_script(
        self, run: Run, skill: Skillpack, script: str, args: Sequence[str], request: Request
    ) -> ScriptResult:
        """Run a script from a skill's folder on a model's behalf, in the run's artifacts folder."""
        if not self._policy.allow_unconfined_scripts and not (await self.self_test()).ok:
            raise UserError(
                "Scripts are refused because they can't be confined on this machine. "
                "An admin can see why with `slashsheet doctor`."
            )
        path = await asyncio.to_thread(script_path, skill, script)
        python = skill.python and skill.python.absolute()
        job = {"task": "script", "script": path, "args": list(args), "python": python}
        access = replace(await asyncio.to_thread(skill_access, skill, self._policy), reserves_memory=True)
        before = await asyncio.to_thread(own_files, run.artifacts.folder)
        tables = RequestTables(self._cache, request)
        async with recording_faults(run):
            outcome = await self._in_run(run, skill, request, job, access, tables, [])
            exit_code = value_of(outcome, script, access)
        after = await asyncio.to_thread(own_files, run.artifacts.folder)
        files = tuple(file for file, state in after.items() if before.get(file) != state)
        return ScriptResult(exit_code, redacted(outcome.output, access), files)

    async def check_entry(self, skill: Skillpack) -> None:
        """Raise UserError unless the skill's entry can be imported and called."""
        job = {"task": "check", "entry": entry_of(skill)}
        access = await asyncio.to_thread(skill_access, skill, self._policy)
        async with self._child() as child:
            outcome = await self._converse(child, job, access)
        value_of(outcome, f"Loading {skill.entry}", access)

    async def _build_cache(self, file: InputFile, target: Path, meanwhile: Sequence[str]) -> None:
        job = {"task": "read", "file": file.to_json(), "limits": self._limits.read, "target": CACHE_DRAFT}
        readers = self._small_readers if file.path.stat().st_size < SMALL_FILE_BYTES else self._large_readers
        # The reader can write only in a folder of its own, so a hostile file can't spoil another's cache.
        async with readers, self._child(later=meanwhile, scratch_in=target.parent) as child:
            outcome = await self._converse(child, job, Access(read=[file.path.absolute()]))
            value_of(outcome, f"Reading {file.name}", Access())
            await asyncio.to_thread(adopt_cache, Path(child.scratch), target)

    async def _in_run(
        self,
        run: Run,
        skill: Skillpack | None,
        request: Request,
        job: Mapping[str, Any],
        access: Access,
        tables: RequestTables,
        modules: Sequence[str],
        progress: Callable[[str], None] | None = None,
    ) -> Outcome:
        async def report_progress(text: str) -> None:
            text = str(text)[:MAX_PROGRESS_CHARS]
            await asyncio.to_thread(run.events.emit, "progress", text=text)
            if progress:
                progress(text)

        caches = await asyncio.to_thread(self._cache.make_folders, request)
        values = context_values(run, skill, request, self._policy)
        services = Services(run.handlers, {"progress": report_progress, "tables.open": lambda: tables.open()})
        access = with_run(access, run, [*request.files, *request.other_files], caches)
        with self._crowding.joined(request.chat_key) as nicer:
            async with self._child(first=modules) as child:
                outcome = await self._converse(
                    child, {**job, "ctx": values, "nicer": nicer}, access, services
                )
        await asyncio.to_thread(run.index_artifacts)
        if outcome.output:
            await asyncio.to_thread(run.events.emit, "output", text=redacted(outcome.output, access))
        return outcome

    def _child(
        self, first: Sequence[str] = (), later: Sequence[str] = (), scratch_in: Path | None = None
    ) -> AbstractAsyncContextManager[Child]:
        order = {
            "first": first,
            # Naming them every time also warms up a server that has been restarted.
            "later": FOR_A_WARM_SERVER if self._warm else later,
            "scratch_in": scratch_in,
            "memory_bytes": self._limits.memory_bytes,
        }
        return self._server.child(order)

    async def _converse(
        self, child: Child, job: Mapping[str, Any], access: Access, services: Services | None = None
    ) -> Outcome:
        guard = {"access": access, "confine": self._policy.confine, "hidden": self._hidden}
        return await converse(child, {**job, **guard}, services or Services(), self._limits)
