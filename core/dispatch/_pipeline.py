"""Taking a stored job through its steps, whatever goes wrong on the way."""

import asyncio
import errno
import logging
import time
import traceback
import uuid
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import Any

from core.chat import Message, Reply, UserError
from core.dispatch._access import Caller
from core.dispatch._delivery import deliver
from core.dispatch._routing import Route, route
from core.dispatch._steps import SENDING_STEPS, STEPS, first_reply
from core.dispatch._watching import Stopped, Suspended, Watcher
from core.dispatch._work import Finished, Services, Work
from core.store import Job, Superseded

_log = logging.getLogger(__name__)

current_run_id: ContextVar[str] = ContextVar("current_run_id", default="")

MAX_ATTEMPTS = 5
_APOLOGY_ATTEMPTS = 2
_BATCH_POLL_SECONDS = 0.1
_APOLOGY = "Sorry, something went wrong on my side. An admin can look up run {}."
_UNDELIVERED = {"posted": None, "ok": False}


class Pipeline:
    step_names = tuple(STEPS)

    def __init__(self, services: Services, on_finished: Callable[[Finished], None]) -> None:
        self._services = services
        self._store = services.store
        self._on_finished = on_finished
        self._watcher = Watcher(services.store)
        self._started_at = time.time()

    @property
    def platforms(self) -> list[str]:
        return list(self._services.adapters)

    async def attempt(self, job_id: str, server: str = "", *, unless_owned: bool = False) -> "Attempt":
        """Take the job over from whoever ran it before. Its owner then starts with `server` and a slash."""
        await self._watcher.may_run.wait()
        with self._store.database.patience():
            job = await self._store.jobs.claim(job_id, f"{server}/{uuid.uuid4().hex}", unless_owned)
            return Attempt(self, await self._prepare(job) if job else None)

    async def warmed(self) -> None:
        with suppress(UserError, OSError):
            await self._services.runner.warmed()

    def suspend(self) -> None:
        """End every running step, and its children, until `resume`."""
        self._watcher.suspend()

    def resume(self) -> None:
        self._watcher.may_run.set()

    async def advance(self, work: Work, step: str) -> Work:
        """Run one step, unless an earlier attempt finished it."""
        if step in work.job.results:
            return work
        current_run_id.set(work.run_id)
        with self._store.database.patience():
            while True:
                try:
                    return replace(work, job=await self._advance(work, step))
                except Suspended:
                    # Recording says that this was no crash, and afterwards that the job is still ours.
                    await self._store.jobs.record(work.job, {})
                    await self._watcher.may_run.wait()
                    await self._store.jobs.record(work.job, {})

    async def _prepare(self, job: Job) -> Work | None:
        """None if nobody is waiting for an answer."""
        current_run_id.set(job.request.get("run_id") or job.id)
        with suppress(Superseded):
            try:
                job = await self._gather(job)
                message = Message.from_json(job.request["message"])
                if message.addressed:
                    caller = await self._services.access.caller(message.chat, message.user)
                    return Work(self._services, job, message, caller, self._route(job, message, caller))
            except (KeyError, TypeError, ValueError):
                _log.exception("Dropped a job whose stored message can't be read")
            await self._store.jobs.record(job, {}, done=True)
        return None

    async def _gather(self, job: Job) -> Job:
        """Wait for the rest of an album. After a restart, the platform first has to send it again."""
        if job.state == "waiting" and job.batch:
            await asyncio.sleep(self._started_at + 2 * job.request["message"]["settle"] - time.time())
        while (
            job.state == "waiting"
            and (job := await self._store.jobs.start_when_ready(job)).state == "waiting"
        ):
            await asyncio.sleep(_BATCH_POLL_SECONDS)
        return job

    def _route(self, job: Job, message: Message, caller: Caller) -> Route:
        services = self._services
        if "refusal" in job.request:
            return Route("refused", answer=Reply.from_json(job.request["refusal"]))
        if not caller.admitted:
            return Route("refused", answer=services.access.refusal(caller))
        spell = services.adapters[message.chat.platform].spell
        try:
            return route(message, caller, services.table, spell, services.agent is not None)
        except Exception:
            _log.exception("Could not route a message")
            return Route("refused", answer=Reply.of(_APOLOGY.format(job.id), ok=False))

    async def _advance(self, work: Work, step: str) -> Job:
        job, result = work.job, await self._perform(work, step)
        results = {**job.results, step: result}
        reply = first_reply(work) if step == "deliver" else None
        if step == self.step_names[-1] or (reply and not reply.ask_agent):
            job = await self._store.jobs.record(job, {}, done=True)
            self._report(work, [results[name] for name in SENDING_STEPS if results.get(name)])
            return job
        if result and job.lane != "direct":
            return await self._store.jobs.record(job, {step: result})
        # An empty step has no effect, and nor has repeating a command that skips the queue.
        return replace(job, results=results) if result else job

    async def _perform(self, work: Work, step: str) -> dict[str, Any]:
        sending, reply = step in SENDING_STEPS, first_reply(work)
        if not sending and reply and not reply.ask_agent:
            return {}
        action = _give_up(work, sending) if work.job.attempts > MAX_ATTEMPTS else None
        try:
            if work.job.stop and not sending and not action:
                raise Stopped
            stoppable = not sending and step != "status"
            return await self._watcher.run(work.job, action or _call(step, work), stoppable)
        except (Superseded, Suspended):
            raise
        except Exception as error:
            failure = self._explain(work, error)
            return _UNDELIVERED if sending else failure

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
        detail = redact("".join(traceback.format_exception(error)))
        return {**_failure(_APOLOGY.format(work.run_id)), "error": detail}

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

    def __init__(self, pipeline: Pipeline, work: Work | None) -> None:
        self._pipeline = pipeline
        self._work = work

    async def step(self, name: str) -> bool:
        """Run a step, and return whether the job has more to do."""
        try:
            work = self._work and await self._pipeline.advance(self._work, name)
        except Superseded:
            work = None
        self._work = work if work and work.job.state != "done" else None
        return self._work is not None

    async def run_all(self) -> None:
        for name in self._pipeline.step_names:
            await self.step(name)


async def _call(step: str, work: Work) -> dict[str, Any]:
    return await STEPS[step](work)


async def _give_up(work: Work, sending: bool) -> dict[str, Any]:
    """If it is the sending that crashes, plain words may still get through; at last nothing is tried."""
    _log.error("Giving up on a job that crashed %d times", work.job.attempts - 1)
    words = f"Sorry, I crashed each time that I tried this, so I gave up. (Run {work.run_id})"
    if not sending:
        return _failure(words)
    if work.job.attempts <= MAX_ATTEMPTS + _APOLOGY_ATTEMPTS:
        await deliver(work, Reply.of(words, ok=False), "gave-up", None)
    return _UNDELIVERED


def _failure(text: str) -> dict[str, Any]:
    return {"reply": Reply.of(text, ok=False).to_json()}
