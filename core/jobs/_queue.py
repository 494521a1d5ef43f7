"""Jobs as DBOS workflows: in order within a conversation, in parallel across them."""

import asyncio
import contextvars
import logging
import time
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from typing import Any, TypeVar

from dbos import DBOS, SetEnqueueOptions, SetWorkflowID
from dbos import error as dbos_errors
from filelock import FileLock, Timeout

from core.dispatch import Attempt, Pipeline
from core.errors import UserError
from core.jobs._engine import configure_dbos
from core.jobs._heartbeat import Heartbeat
from core.store import Job, Store

_log = logging.getLogger(__name__)
_R = TypeVar("_R")

_QUEUE = "conversations"
_POLL_SECONDS = 0.25
_OUTCOME_WRITTEN_SECONDS = 0.03
_SWEEP_SECONDS = 10
_LOCK_WAIT_SECONDS = 5
# A backstop only: the pipeline gives up first, and says so.
_MAX_RECOVERIES = 50
_KEEP_ENDED_SECONDS = 3600
_PRUNED_AT_ONCE = 500
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


class JobQueue:
    """A workflow holds only its job's id. What users sent stays in our own tables."""

    def __init__(self, store: Store, pipeline: Pipeline, process_id: str, workers: int) -> None:
        """With 0 `workers` this is a gateway, which runs only the jobs that skip the queue."""
        self._store = store
        self._pipeline = pipeline
        self._workers = workers
        # SQLite has one server, whose fixed id lets it recover its own jobs as soon as it restarts.
        self._executor_id = "local" if store.database.is_sqlite else process_id
        self._heartbeat = Heartbeat(store, pipeline, self._executor_id)
        self._active: list[str] = []
        self._draining = False
        self._held = ExitStack()
        self._upkeep: list[asyncio.Task[None]] = []
        self._queued_workflow = DBOS.workflow(name="job_v1", max_recovery_attempts=_MAX_RECOVERIES)(
            self._as_function(False)
        )
        self._direct_workflow = DBOS.workflow(name="direct_v1", max_recovery_attempts=_MAX_RECOVERIES)(
            self._as_function(True)
        )

    @property
    def healthy(self) -> bool:
        return self._heartbeat.alive

    @property
    def running(self) -> int:
        return len(self._active)

    async def start(self) -> None:
        if self._store.database.is_sqlite:
            self._be_the_only_server()
        await self._heartbeat.beat()
        configure_dbos(self._store.database.url, self._executor_id)
        DBOS.listen_queues([_QUEUE] if self._workers else [])
        DBOS.launch()
        await DBOS.register_queue_async(
            _QUEUE,
            worker_concurrency=self._workers or None,
            partition_concurrency=1,
            polling_interval_sec=_POLL_SECONDS,
            on_conflict="always_update" if self._workers else "never_update",
        )
        await self._requeue(await self._stranded())
        self._upkeep = [asyncio.create_task(loop) for loop in (self._heartbeat.keep(), self._keep_sweeping())]

    def _be_the_only_server(self) -> None:
        try:
            self._held.enter_context(
                FileLock(f"{self._store.database.url.database}.lock", _LOCK_WAIT_SECONDS)
            )
        except Timeout:
            raise UserError(
                "Another `slashsheet serve` is using this SQLite database. Several servers need PostgreSQL."
            ) from None

    async def start_job(self, job: Job) -> None:
        """Store the job's workflow. Doing so twice is harmless."""
        await _outside_workflows(self._start_job(job))

    async def _start_job(self, job: Job) -> None:
        with SetWorkflowID(job.id):
            if job.lane == "direct":
                await DBOS.start_workflow_async(self._direct_workflow, job.id)
                return
            # Ties in DBOS's order fall to the id, and SQLite may stamp whole seconds.
            with SetEnqueueOptions(queue_partition_key=job.conversation, priority=job.seq):
                await DBOS.enqueue_workflow_async(_QUEUE, self._queued_workflow, job.id)
        self._wake()

    async def drain(self, seconds: float) -> None:
        """Let running jobs finish. The rest stay stored, for another worker or the next start."""
        self._draining = True
        deadline = time.monotonic() + seconds
        while self._active and time.monotonic() < deadline:
            await asyncio.sleep(_POLL_SECONDS / 5)
        await asyncio.sleep(_POLL_SECONDS)
        for task in self._upkeep:
            task.cancel()
        await asyncio.gather(*self._upkeep, return_exceptions=True)
        self._pipeline.suspend()

    def close(self) -> None:
        DBOS.destroy(destroy_registry=True)
        # DBOS made its own threads the loop's default, and has just ended them.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor())
        self._held.close()

    def _as_function(self, direct: bool) -> Any:
        async def workflow(job_id: str) -> None:
            if self._draining:
                await asyncio.Event().wait()
            self._active.append(job_id)
            try:
                attempt = await self._pipeline.attempt(job_id)
                await (attempt.run_all() if direct else self._checkpointed(attempt))
            finally:
                self._active.remove(job_id)
            if not direct:
                asyncio.get_running_loop().call_later(_OUTCOME_WRITTEN_SECONDS, self._wake)

        return workflow

    async def _checkpointed(self, attempt: Attempt) -> None:
        async def step(name: str) -> bool:
            return await _outside_workflows(attempt.step(name))

        for name in self._pipeline.step_names:
            if not await DBOS.run_step_async({"name": name}, step, name):
                return

    def _wake(self) -> None:
        if self._workers and not self._draining:
            with suppress(dbos_errors.DBOSException):
                DBOS.wake_queue(_QUEUE)

    async def _keep_sweeping(self) -> None:
        """A job counts as stranded only if two sweeps running find it so: one may catch it mid-move."""
        suspects: set[str] = set()
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            try:
                stranded = await self._stranded()
                await self._requeue([job for job in stranded if job.id in suspects])
                suspects = {job.id for job in stranded} - suspects
                await _prune()
            except Exception as error:
                _log.warning("Could not sweep the queue: %s", type(error).__name__)

    async def _stranded(self) -> list[Job]:
        """Unfinished jobs that DBOS will not run: after a crash, a full disk or a restored backup."""
        jobs = [job for job in await self._store.jobs.unfinished() if job.lane != "local"]
        if not jobs:
            return []
        ids = [job.id for job in jobs]
        workflows = await DBOS.list_workflows_async(workflow_ids=ids, load_input=False, load_output=False)
        cared_for = {
            workflow.workflow_id
            for workflow in workflows
            if workflow.status == "ENQUEUED"
            or (
                workflow.status == "PENDING"
                and (workflow.executor_id != self._executor_id or not self._upkeep)
            )
        }
        return [job for job in jobs if job.id not in cared_for and job.id not in self._active]

    async def _requeue(self, jobs: list[Job]) -> None:
        for job in jobs:
            _log.info("Requeued job %s", job.id)
            await DBOS.delete_workflow_async(job.id)
            await self.start_job(job)


async def _prune() -> None:
    before = datetime.fromtimestamp(time.time() - _KEEP_ENDED_SECONDS, UTC).isoformat()
    ended = await DBOS.list_workflows_async(
        status=_ENDED, end_time=before, limit=_PRUNED_AT_ONCE, load_input=False, load_output=False
    )
    if ended:
        await DBOS.delete_workflows_async([workflow.workflow_id for workflow in ended])


async def _outside_workflows(work: Coroutine[Any, Any, _R]) -> _R:
    """DBOS refuses to start a workflow from within a step, which it knows by the context."""
    return await asyncio.create_task(work, context=contextvars.Context())
