"""Jobs as DBOS workflows: in order within a conversation, in parallel across them."""

import asyncio
import contextvars
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import Any, TypeVar

from dbos import DBOS, SetEnqueueOptions, SetWorkflowID
from dbos import error as dbos_errors
from filelock import Timeout

from core.dispatch import Attempt, Pipeline
from core.errors import UserError
from core.jobs._engine import configure_dbos
from core.jobs._heartbeat import Heartbeat
from core.jobs._sweeping import JOB_WORKFLOW, Sweeper, platform_of, workflow_of
from core.store import Job, Store, Superseded

_log = logging.getLogger(__name__)
_R = TypeVar("_R")

_POLL_SECONDS = 0.4
# The only server wakes its own queues, so its polls are a backstop.
_LONE_POLL_SECONDS = 1.0
_SETTLE_SECONDS = 0.2
_SWEEP_SECONDS = 4
_PRUNE_SECONDS = 300
_LOCK_WAIT_SECONDS = 5
# A backstop only: the pipeline gives up first, and says so.
_MAX_RECOVERIES = 50
_SUSPECT_AFTER_CRASHES = 2
_BURST_JOBS = 8
_LULL_SECONDS = 0.3
_ACKNOWLEDGE_SECONDS = 3
_QUEUED_AFTER_SECONDS = 2


class JobQueue:
    """A workflow holds only its job's id. What users sent, and each step's result, stay in our own tables.

    Each platform has a queue, partitioned by share, and DBOS limits the workers of each partition. Only a
    conversation's first unfinished job is in the queue. A workflow ends as soon as its job has to wait for
    the platform; the job goes on in this process, and queues again if it has more to compute.
    """

    def __init__(self, store: Store, pipeline: Pipeline, process_id: str, workers: int, share: int) -> None:
        """With 0 `workers` this is a gateway, which runs only the jobs that skip the queue."""
        self._store = store
        self._pipeline = pipeline
        self._workers = workers
        self._share = min(share, workers) or 1
        self._alone = store.database.is_sqlite
        # SQLite has one server, whose fixed id lets it recover its own jobs as soon as it restarts.
        self._server = "local" if self._alone else process_id
        self._active: list[str] = []
        self._heartbeat = Heartbeat(store, pipeline, self._server)
        self._sweeper = Sweeper(store, self._server, pipeline.platforms, self._active, self._enqueue)
        self._feeding = asyncio.Lock()
        self._one_suspect = asyncio.Lock()
        self._last_arrival = 0.0
        self._draining = False
        self._held = ExitStack()
        self._upkeep: list[asyncio.Task[None]] = []
        self._arriving = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._notices = asyncio.Semaphore(2)

        async def workflow(job_id: str) -> None:
            await self._take_turn(job_id)

        self._workflow = DBOS.workflow(name=JOB_WORKFLOW, max_recovery_attempts=_MAX_RECOVERIES)(workflow)

    @property
    def healthy(self) -> bool:
        return self._heartbeat.alive

    @property
    def running(self) -> int:
        return len(set(self._active))

    async def start(self) -> None:
        if self._alone:
            self._be_the_only_server()
            # Whoever held them is dead, and Telegram would go unpolled until they lapsed.
            await self._store.leases.expire_all()
        configure_dbos(self._store.database, self._server)
        DBOS.listen_queues(self._pipeline.platforms if self._workers else [])
        await self._heartbeat.beat()
        DBOS.launch()
        for platform in self._pipeline.platforms:
            await DBOS.register_queue_async(
                platform,
                worker_concurrency=self._workers or 1,
                partition_worker_concurrency=self._share,
                polling_interval_sec=_LONE_POLL_SECONDS if self._alone else _POLL_SECONDS,
                on_conflict="always_update" if self._workers else "never_update",
            )
        if self._alone:
            await self._sweeper.recover()
        chores = (
            self._every(_SWEEP_SECONDS, self._sweeper.sweep),
            self._every(_PRUNE_SECONDS, self._sweeper.prune),
        )
        self._upkeep = [asyncio.create_task(loop) for loop in (self._heartbeat.keep(), *chores)]

    def _be_the_only_server(self) -> None:
        try:
            self._held.enter_context(self._store.database.server_lock(_LOCK_WAIT_SECONDS))
        except Timeout:
            raise UserError(
                "Another `slashsheet serve` is using this SQLite database. Several servers need PostgreSQL."
            ) from None

    async def start_job(self, job: Job) -> None:
        """See to it that a stored job runs. Doing so twice is harmless.

        The platform's acknowledgement need not wait for this: if the process dies, a sweep finds the job.
        """
        self._last_arrival = time.monotonic()
        self._spawn(self._run_direct(job) if job.lane == "direct" else self._feed(job), job)

    async def drain(self, seconds: float) -> None:
        """Let running jobs finish. The rest stay stored, for another worker or the next start."""
        self._draining = True
        deadline = time.monotonic() + seconds
        while self._active and time.monotonic() < deadline:
            await asyncio.sleep(_SETTLE_SECONDS / 4)
        for task in self._upkeep:
            task.cancel()
        self._pipeline.suspend()
        await asyncio.sleep(_SETTLE_SECONDS)

    def close(self) -> None:
        DBOS.destroy(destroy_registry=True)
        # DBOS made its own threads the loop's default, and has just ended them.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())
        self._held.close()

    async def _enqueue(self, job: Job) -> None:
        # Commands that run no skill are quick, and must not wait for their sender's slow ones.
        partition = (job.share or f"{job.person} commands") if job.lane == "queue" else job.id
        # Ties in DBOS's order fall to the id, and SQLite may stamp whole seconds.
        with (
            SetWorkflowID(workflow_of(job)),
            SetEnqueueOptions(queue_partition_key=partition, priority=job.seq),
        ):
            await DBOS.enqueue_workflow_async(platform_of(job), self._workflow, job.id)
        self._wake(platform_of(job))

    async def _enqueue_when_settled(self, job: Job) -> None:
        """Waiting for the rest of a batch takes no worker either."""

        async def later(seconds: float) -> None:
            await asyncio.sleep(seconds)
            await self._enqueue(job)

        if (seconds := min(job.ready_at - time.time(), job.request["message"]["settle"])) > 0:
            self._spawn(later(seconds), job)
        else:
            await self._enqueue(job)

    async def _feed(self, job: Job) -> None:
        """One at a time, which keeps their order. A burst is acknowledged before any more of it is run."""
        arrived = time.monotonic()
        self._arriving += 1
        try:
            async with self._feeding:
                while self._arriving > _BURST_JOBS:
                    lull = min(arrived + _ACKNOWLEDGE_SECONDS, self._last_arrival + _LULL_SECONDS)
                    if (wait := lull - time.monotonic()) <= 0:
                        break
                    await asyncio.sleep(wait)
                head = await self._store.jobs.head_of_line(job)
                if head and head.id == job.id and not head.owner:
                    await self._enqueue_when_settled(head)
        finally:
            self._arriving -= 1
            self._spawn(self._say_queued(job, arrived + _QUEUED_AFTER_SECONDS))

    async def _say_queued(self, job: Job, moment: float) -> None:
        await asyncio.sleep(moment - time.monotonic())
        # A few at a time: in a burst, most jobs then start before their notice is due.
        async with self._notices:
            if not self._draining:
                with self._holding(job.id):
                    await self._pipeline.say_queued(job.id)

    async def _run_direct(self, job: Job) -> None:
        await (await self._pipeline.attempt(job.id, self._server, unless_owned=True)).run_all()
        await self._follow(job)

    async def _take_turn(self, job_id: str) -> None:
        workflow_id = DBOS.workflow_id
        if self._draining:
            await _apart(self._hand_back(job_id, workflow_id))
            await asyncio.Event().wait()
        with self._holding(job_id):
            with self._store.database.patience():
                job = await self._store.jobs.get(job_id)
            if task := asyncio.current_task():
                # The worker is free only once DBOS has written this workflow's outcome.
                platforms = [platform_of(job)] if job else self._pipeline.platforms
                task.add_done_callback(lambda _: self._wake(*platforms))
            if job and job.state != "done" and workflow_of(job) == workflow_id:
                await _apart(self._work_on(job))

    async def _work_on(self, job: Job) -> None:
        with self._store.database.patience():
            head = await self._store.jobs.head_of_line(job) if job.lane == "queue" else job
        if head and head.id != job.id:
            # An earlier release queued all of a conversation's jobs at once.
            await self._give_back(job)
            return
        # One at a time, so that a job that crashes the process is not blamed on its neighbours.
        async with self._one_suspect if job.attempts >= _SUSPECT_AFTER_CRASHES else nullcontext():
            if job.attempts >= _SUSPECT_AFTER_CRASHES:
                # Or a crash while the server is still warming up would count against it.
                await self._pipeline.warmed()
            attempt = await self._pipeline.attempt(job.id, self._server)
            await attempt.work()
        self._spawn(self._wait_for_platform(job, attempt), job)

    async def _wait_for_platform(self, job: Job, attempt: Attempt) -> None:
        await (attempt.wait() if job.lane == "queue" else attempt.run_all())
        await (self._give_back(attempt.job) if attempt.job else self._follow(job))

    async def _give_back(self, job: Job) -> None:
        with self._store.database.patience(), suppress(Superseded):
            await self._store.jobs.give_back(job)
        await self._follow(job)

    async def _follow(self, job: Job) -> None:
        """Start what was waiting for this job. Should that fail, a sweep does it."""
        for due in await self._store.jobs.after(job) if job.conversation else ():
            if due.lane == "queue":
                await self._enqueue_when_settled(due)
            else:
                self._spawn(self._run_direct(due), due)

    async def _hand_back(self, job_id: str, workflow_id: str | None) -> None:
        """DBOS can't be told to stop taking jobs, so those that it takes while draining go back."""
        if not self._alone and workflow_id and (job := await self._store.jobs.get(job_id)):
            await DBOS.delete_workflow_async(workflow_id)
            await self._enqueue(job)

    def _spawn(self, work: Coroutine[Any, Any, None], job: Job | None = None) -> None:
        """The job, if one is given, is in hand from now until the work is over."""
        held = ExitStack()
        if job:
            held.enter_context(self._holding(job.id))

        def release(task: asyncio.Task[None]) -> None:
            held.close()
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                _log.warning("Could not see to a job yet: %s", type(error).__name__)

        task = _apart(work)
        self._tasks.add(task)
        task.add_done_callback(release)

    @contextmanager
    def _holding(self, job_id: str) -> Iterator[None]:
        self._active.append(job_id)
        try:
            yield
        finally:
            self._active.remove(job_id)

    def _wake(self, *platforms: str) -> None:
        for platform in platforms if self._workers and not self._draining else ():
            with suppress(dbos_errors.DBOSException):
                DBOS.wake_queue(platform)

    async def _every(self, seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
        while True:
            await asyncio.sleep(seconds)
            try:
                if self._heartbeat.can_judge and not self._draining:
                    await chore()
            except Exception as error:
                _log.warning("Could not %s the queue: %s", chore.__name__, type(error).__name__)


def _apart(work: Coroutine[Any, Any, _R]) -> asyncio.Task[_R]:
    """In an empty context: within a workflow's, DBOS would take another workflow for its child."""
    return asyncio.create_task(work, context=contextvars.Context())
