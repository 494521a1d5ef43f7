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

from core.chat import Message, Reply, UserError
from core.dispatch._access import ASK_FOR_ACCESS, Caller
from core.dispatch._attempt import Attempt
from core.dispatch._delivery import deliver
from core.dispatch._results import Result, Sent
from core.dispatch._routing import Route, route
from core.dispatch._steps import SENDING_STEPS, STEPS, say_queued, stop_sending, to_send
from core.dispatch._watching import Postponed, Stopped, Suspended, Watcher
from core.dispatch._work import Finished, Services, Work
from core.dispatch.controls import ASKING, pausing_route
from core.errors import DISK_FULL
from core.store import REFUSED, Job, Superseded

_log = logging.getLogger(__name__)

current_run_id: ContextVar[str] = ContextVar("current_run_id", default="")

MAX_ATTEMPTS = 5
_APOLOGY_ATTEMPTS = 2
_BATCH_POLL_SECONDS = 0.1
_APOLOGY = "Sorry, something went wrong on my side. An admin can look up run {}."
_NOTICE_SECONDS = 10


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

    async def attempt(self, job_id: str, server: str = "", *, unless_owned: bool = False) -> Attempt:
        """Take the job over from whoever ran it before. Its owner then starts with `server` and a slash."""
        await self._watcher.may_run.wait()
        with self._store.database.patience():
            job = await self._store.jobs.claim(job_id, f"{server}/{uuid.uuid4().hex}", unless_owned)
            return Attempt(self, await self._prepare(job) if job else None)

    async def say_queued(self, job_id: str) -> None:
        """Tell the sender, if the job has not started. It can't start meanwhile, so it finds this line."""
        job = await self._store.jobs.hold_back(job_id, _NOTICE_SECONDS)
        if job is None:
            return
        results = {}
        try:
            work = None if "queued" in job.results or "schedule" in job.request else await self._work_of(job)
            # A slash command that runs no skill is answered to its sender alone, with no status line.
            if work and (work.route.runs or not work.message.opens_thread):
                results["queued"] = (await say_queued(work)).to_json()
        finally:
            await self._store.jobs.record_waiting(job, results)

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
                    await self._store.jobs.not_crashed(work.job)
                    await self._watcher.may_run.wait()
                    # This fails if the job is no longer ours.
                    await self._store.jobs.not_crashed(work.job)

    async def pause(self, work: Work, seconds: float) -> Work:
        """Wait before a postponed step, unless the job is stopped."""
        with self._store.database.patience():
            await self._store.jobs.not_crashed(work.job)
            try:
                await self._watcher.run(work.job, asyncio.sleep(seconds), stoppable=True)
            except Stopped:
                return replace(work, job=replace(work.job, stop=True))
            except Suspended:
                await self._watcher.may_run.wait()
        return work

    async def _prepare(self, job: Job) -> Work | None:
        """None if nobody is waiting for an answer."""
        current_run_id.set(job.request.get("run_id") or job.id)
        with suppress(Superseded):
            try:
                job = await self._gather(job)
                if work := await self._work_of(job):
                    return work
            except (KeyError, TypeError, ValueError):
                _log.exception("Dropped a job whose stored message can't be read")
            await self._store.jobs.record(job, {}, done=True)
        return None

    async def _work_of(self, job: Job) -> Work | None:
        message = Message.from_json(job.request["message"])
        if not message.addressed:
            return None
        caller = await self._services.access.caller(message.chat, message.user)
        return Work(self._services, job, message, caller, self._route(job, message, caller))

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
        if message.text == ASK_FOR_ACCESS and services.access.may_ask(caller):
            return Route(REFUSED, control=ASKING)
        if "refusal" in job.request:
            return Route(REFUSED, answer=Reply.from_json(job.request["refusal"]))
        if "schedule" in job.request and (pausing := pausing_route(message, caller, services.table)):
            return pausing
        if not caller.admitted:
            return Route(REFUSED, answer=services.access.refusal(caller))
        spell = services.adapters[message.chat.platform].spell
        try:
            return route(message, caller, services.table, spell, services.agent is not None)
        except Exception:
            _log.exception("Could not route a message")
            return Route(REFUSED, answer=Reply.of(_APOLOGY.format(job.id), ok=False))

    async def _advance(self, work: Work, step: str) -> Job:
        job, result = work.job, await self._perform(work, step)
        stored = {step: result.to_json()} if result else {}
        reply = work.results.first.reply if step == "deliver" else None
        if step == self.step_names[-1] or (reply and (not reply.ask_agent or (result and result.stopped))):
            earlier = [work.results.deliver] if step != "deliver" and "deliver" in work.job.results else []
            return await self._finish(work, [*earlier, *([result] if isinstance(result, Sent) else [])])
        if stored and job.lane != "direct":
            return await self._store.jobs.record(job, stored)
        # An empty step has no effect, and nor has repeating a command that skips the queue.
        return replace(job, results={**job.results, **stored})

    async def _finish(self, work: Work, sends: list[Sent]) -> Job:
        finished, stopped = _finished(work, sends), work.results.first.stopped or work.results.agent.stopped
        outcome = "ok" if finished.ok else "stopped" if stopped else "failed"
        outcome = outcome if finished.delivered else "undelivered"
        job = await self._store.jobs.record(work.job, {}, done=True, outcome=outcome)
        _log.info("/%s on %s: %s in %.2f s", finished.command, finished.platform, outcome, finished.seconds)
        self._on_finished(finished)
        return job

    async def _perform(self, work: Work, step: str) -> Result | None:
        sending, reply = step in SENDING_STEPS, work.results.first.reply
        if not sending and reply and not reply.ask_agent:
            return None
        try:
            if work.job.attempts > MAX_ATTEMPTS:
                return await self._watcher.run(work.job, _give_up(work, sending), stoppable=False)
            return await self._run_unless_stopped(work, step)
        except (Superseded, Suspended, Postponed):
            raise
        except Exception as error:
            failure = self._explain(work, error)
            return Sent() if sending else failure

    async def _run_unless_stopped(self, work: Work, step: str) -> Result | None:
        outgoing = to_send(work, step)
        # The reply to a stop must itself get through.
        stoppable = not outgoing.stopped if outgoing else step not in ("status", *SENDING_STEPS)
        try:
            if work.job.stop and stoppable:
                raise Stopped
            return await self._watcher.run(work.job, _call(step, work), stoppable)
        except Stopped:
            if outgoing:
                return await self._watcher.run(work.job, stop_sending(work, step), stoppable=False)
            return replace(_failure("Stopped."), stopped=True)

    def _explain(self, work: Work, error: Exception) -> Result:
        redact = self._services.redact
        if isinstance(error, UserError):
            return _failure(redact(str(error)))
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            _log.error("The disk is full")
            return _failure(DISK_FULL)
        # The error's own text may quote a cell, so it goes to the run's folder and not to the log.
        _log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
        detail = redact("".join(traceback.format_exception(error)))
        return replace(_failure(_APOLOGY.format(work.run_id)), error=detail)


def _finished(work: Work, sends: list[Sent]) -> Finished:
    run_dir = next((send.run_dir for send in sends if send.run_dir), None)
    return Finished(
        platform=work.message.chat.platform,
        command=work.route.name,
        ok=all(send.ok for send in sends),
        delivered=all(send.stopped or send.withheld or (send.posted and send.whole) for send in sends),
        seconds=time.time() - work.job.created_at,
        run_id=work.run_id,
        run_dir=Path(run_dir) if run_dir else None,
    )


async def _call(step: str, work: Work) -> Result | None:
    return await STEPS[step](work)


async def _give_up(work: Work, sending: bool) -> Result:
    """If it is the sending that crashes, plain words may still get through; at last nothing is tried."""
    _log.error("Giving up on a job that crashed %d times", work.job.attempts - 1)
    words = f"Sorry, I crashed each time that I tried this, so I gave up. (Run {work.run_id})"
    if not sending:
        return _failure(words)
    if work.job.attempts <= MAX_ATTEMPTS + _APOLOGY_ATTEMPTS:
        await deliver(work, Reply.of(words, ok=False), "gave-up", None)
    return Sent()


def _failure(text: str) -> Result:
    return Result(Reply.of(text, ok=False))
