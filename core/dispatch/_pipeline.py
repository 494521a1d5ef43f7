"""Taking a stored job through its steps, whatever goes wrong on the way."""

import asyncio
import errno
import logging
import time
import traceback
import uuid
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from core.chat import Message, Reply, UserError
from core.dispatch._routing import Route, route
from core.dispatch._steps import SENDING_STEPS, STEPS, first_reply
from core.dispatch._watching import Stopped, Suspended, Watcher
from core.dispatch._work import Finished, Services, Work
from core.store import Job, StoreUnavailable, Superseded

_log = logging.getLogger(__name__)
_R = TypeVar("_R")

current_run_id: ContextVar[str] = ContextVar("current_run_id", default="")

MAX_ATTEMPTS = 5
_STORE_RETRY_SECONDS = 1
_BATCH_POLL_SECONDS = 0.1


class Pipeline:
    step_names = tuple(STEPS)

    def __init__(self, services: Services, on_finished: Callable[[Finished], None]) -> None:
        self._services = services
        self._store = services.store
        self._on_finished = on_finished
        self._watcher = Watcher(services.store)
        self._started_at = time.time()

    async def attempt(self, job_id: str) -> "Attempt":
        """Take the job over from whoever ran it before."""
        return Attempt(self, await _patiently(lambda: self._store.jobs.claim(job_id, uuid.uuid4().hex)))

    def suspend(self) -> None:
        """End every running step, and its children, until `resume`."""
        self._watcher.suspend()

    def resume(self) -> None:
        self._watcher.may_run.set()

    async def advance(self, job: Job, step: str) -> Job:
        """Run one step, unless an earlier attempt finished it."""
        if step in job.results or job.state == "done":
            return job
        current_run_id.set(job.request.get("run_id") or job.id)
        if job.state == "waiting":
            job = await self._gather(job)
        while True:
            await self._watcher.may_run.wait()
            try:
                return await _patiently(lambda: self._advance(job, step))
            except Suspended:
                await self._watcher.may_run.wait()
                await _patiently(lambda: self._store.jobs.record(job, {}))

    async def _gather(self, job: Job) -> Job:
        """Wait for the rest of an album. After a restart, the platform first has to send it again."""
        if job.batch:
            await asyncio.sleep(self._started_at + 2 * job.request["message"]["settle"] - time.time())
        while (
            current := await _patiently(lambda: self._store.jobs.start_when_ready(job))
        ).state == "waiting":
            await asyncio.sleep(_BATCH_POLL_SECONDS)
        return current

    async def _advance(self, job: Job, step: str) -> Job:
        work = await self._work(job)
        if work is None:
            return await self._store.jobs.record(job, {}, done=True)
        result = await self._perform(work, step)
        results = {**job.results, step: result}
        reply = first_reply(work) if step == "deliver" else None
        if step == self.step_names[-1] or (reply and not reply.ask_agent):
            job = await self._store.jobs.record(job, {}, done=True)
            self._report(work, [results[name] for name in SENDING_STEPS if results.get(name)])
            return job
        # An empty step has no effect, so there is no harm in running it again.
        return await self._store.jobs.record(job, {step: result}) if result else job

    async def _work(self, job: Job) -> Work | None:
        """None if nobody is waiting for an answer, or none can be sent."""
        services, message = self._services, Message.from_json(job.request["message"])
        adapter = services.adapters.get(message.chat.platform)
        if adapter is None:
            _log.error("Dropped a message, as this worker has no credentials for %s", message.chat.platform)
        if adapter is None or not message.addressed:
            return None
        caller = await services.access.caller(message.chat, message.user)
        if "refusal" in job.request:
            chosen = Route("refused", answer=Reply.from_json(job.request["refusal"]))
        elif not caller.admitted:
            chosen = Route("refused", answer=services.access.refusal(caller))
        else:
            chosen = route(message, caller, services.table, adapter.spell, services.agent is not None)
        return Work(services, job, message, caller, chosen)

    async def _perform(self, work: Work, step: str) -> dict[str, Any]:
        sending, reply = step in SENDING_STEPS, first_reply(work)
        if not sending and reply and not reply.ask_agent:
            return {}
        if work.job.attempts > MAX_ATTEMPTS:
            _log.error("Giving up on a job that crashed %d times", MAX_ATTEMPTS)
            if sending:
                return {"posted": None, "ok": False}
            return _failure(
                f"Sorry, I crashed each time that I tried this, so I gave up. (Run {work.run_id})"
            )
        try:
            if work.job.stop and not sending:
                raise Stopped
            return await self._watcher.run(
                work.job, _call(step, work), stoppable=not sending and step != "status"
            )
        except (StoreUnavailable, Superseded, Suspended):
            raise
        except Exception as error:
            failure = self._explain(work, error)
            return {"posted": None, "ok": False} if sending else failure

    def _explain(self, work: Work, error: Exception) -> dict[str, Any]:
        redact = self._services.redact
        if isinstance(error, Stopped):
            return _failure("Stopped.")
        if isinstance(error, UserError):
            return _failure(redact(str(error)))
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            _log.error("The disk is full")
            return _failure("My server's disk is full, so I could not do this. Please tell an admin.")
        # The error's own text may quote a cell, so it goes to the run's folder and not to the log.
        _log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        apology = f"Sorry, something went wrong on my side. An admin can look up run {work.run_id}."
        return {**_failure(apology), "error": redact("".join(traceback.format_exception(error)))}

    def _report(self, work: Work, sends: list[dict[str, Any]]) -> None:
        run_dir = next((send["run_dir"] for send in sends if send.get("run_dir")), None)
        finished = Finished(
            platform=work.message.chat.platform,
            command=work.route.name,
            ok=all(send["ok"] for send in sends),
            delivered=all(send["posted"] for send in sends),
            seconds=time.time() - work.job.created_at,
            run_id=work.run_id,
            run_dir=Path(run_dir) if run_dir else None,
        )
        outcome = "ok" if finished.ok else "failed"
        _log.info("/%s on %s: %s in %.2f s", finished.command, finished.platform, outcome, finished.seconds)
        self._on_finished(finished)


class Attempt:
    """One worker's try at a job. It ends quietly if another worker takes over."""

    def __init__(self, pipeline: Pipeline, job: Job | None) -> None:
        self._pipeline = pipeline
        self._job = job

    async def step(self, name: str) -> bool:
        """Run a step, and return whether the job has more to do."""
        try:
            self._job = self._job and await self._pipeline.advance(self._job, name)
        except Superseded:
            self._job = None
        return self._job is not None and self._job.state != "done"

    async def run_all(self) -> None:
        for name in self._pipeline.step_names:
            await self.step(name)


async def _call(step: str, work: Work) -> dict[str, Any]:
    return await STEPS[step](work)


def _failure(text: str) -> dict[str, Any]:
    return {"reply": Reply.of(text, ok=False).to_json()}


async def _patiently(action: Callable[[], Awaitable[_R]]) -> _R:
    """Outlast a database restart or a full disk."""
    while True:
        try:
            return await action()
        except StoreUnavailable as error:
            _log.warning("%s; trying again", error)
            await asyncio.sleep(_STORE_RETRY_SECONDS)
