"""Keeping DBOS in step with our jobs table, which is the record, after a crash, a full disk or a restore."""

import logging
import time
from collections.abc import Awaitable, Callable, Collection
from datetime import UTC, datetime

from dbos import DBOS

from core.store import Job, Store

_log = logging.getLogger(__name__)

JOB_WORKFLOW = "job_v1"
_OPEN = ["ENQUEUED", "PENDING"]
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_KEEP_ENDED_SECONDS = 600
_PRUNED_AT_ONCE = 500
_REQUEUE_LEASE_SECONDS = 15


def platform_of(job: Job) -> str:
    return job.chat.partition(":")[0]


def workflow_of(job: Job) -> str:
    return f"{job.id}+{job.turn}" if job.turn else job.id


class Sweeper:
    def __init__(
        self,
        store: Store,
        server: str,
        platforms: Collection[str],
        active: Collection[str],
        enqueue: Callable[[Job], Awaitable[None]],
    ) -> None:
        """`active` holds, at each moment, the ids of the jobs that this process has in hand."""
        self._store = store
        self._server = server
        self._platforms = platforms
        self._active = active
        self._enqueue = enqueue
        self._suspects: set[str] = set()

    async def recover(self) -> None:
        """For the only server, as it starts. DBOS itself recovers the workflows that were running."""
        open_workflows = await _open_workflows()
        for job in await self._due():
            if workflow_of(job) not in open_workflows:
                await self._revive(job)

    async def sweep(self) -> None:
        """Only what two sweeps running find amiss is mended: one may catch it mid-move."""
        jobs, open_workflows = await self._due(), await _open_workflows()
        others = await self._store.leases.live_servers() - {self._server} if jobs else set()
        # A workflow whose outcome could not be written would hold its conversation for ever.
        own = (id_ for id_, server in open_workflows.items() if server == self._server)
        stuck = {id_ for id_ in own if id_.partition("+")[0] not in self._active}
        unqueued = {
            workflow_of(job)
            for job in jobs
            if workflow_of(job) not in open_workflows
            and job.owner.rpartition("/")[0] not in others
            and job.id not in self._active
        }
        amiss = stuck | unqueued
        confirmed, self._suspects = amiss & self._suspects, amiss - self._suspects
        for workflow_id in confirmed & stuck:
            await DBOS.delete_workflow_async(workflow_id)
        for job in jobs:
            if workflow_of(job) in confirmed and await self._is_ours_to_mend(job):
                await self._revive(job)

    async def _revive(self, job: Job) -> None:
        workflow = await DBOS.get_workflow_status_async(workflow_of(job))
        if workflow and workflow.status in _OPEN:
            return
        if workflow:
            await DBOS.delete_workflow_async(workflow_of(job))
        _log.info("Queued job %s, which nobody was running", job.id)
        await self._enqueue(job)

    async def prune(self) -> None:
        before = datetime.fromtimestamp(time.time() - _KEEP_ENDED_SECONDS, UTC).isoformat()
        while ended := await DBOS.list_workflows_async(
            status=_ENDED, end_time=before, limit=_PRUNED_AT_ONCE, load_input=False, load_output=False
        ):
            await DBOS.delete_workflows_async([workflow.workflow_id for workflow in ended])
        await self._store.leases.forget_lapsed()

    async def _due(self) -> list[Job]:
        """The unfinished jobs that wait for no other."""
        firsts: dict[str, Job] = {}
        for job in await self._store.jobs.unfinished():
            if job.lane != "local" and platform_of(job) in self._platforms:
                firsts.setdefault(job.conversation if job.lane == "queue" else job.id, job)
        return list(firsts.values())

    async def _is_ours_to_mend(self, job: Job) -> bool:
        return await self._store.leases.take(f"requeue:{job.id}", self._server, _REQUEUE_LEASE_SECONDS)


async def _open_workflows() -> dict[str, str | None]:
    """Each one's id, with the server that is running it."""
    workflows = await DBOS.list_workflows_async(
        name=JOB_WORKFLOW, status=_OPEN, load_input=False, load_output=False
    )
    return {each.workflow_id: each.executor_id if each.status == "PENDING" else None for each in workflows}
