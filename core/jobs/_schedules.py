"""Keeping DBOS's schedules in step with ours, and submitting a job at each moment."""

import asyncio
import contextvars
import logging
from datetime import UTC, datetime, timedelta

from dbos import DBOS

from core.dispatch import Dispatcher, timetable_of
from core.store import Schedule, Store

_log = logging.getLogger(__name__)

_PREFIX = "schedule-"
# Past this, DBOS has missed a moment: nothing was running, or it had not yet seen the schedule.
_OVERDUE = timedelta(seconds=10)


class Scheduler:
    """Our table is the truth, so a restored backup or `/purge` needs no call to DBOS."""

    def __init__(self, store: Store, dispatcher: Dispatcher) -> None:
        """Make it before the queue starts, as DBOS may recover a firing at once."""
        self._store = store
        self._dispatcher = dispatcher

        async def fire(moment: datetime, schedule_id: int) -> None:
            # Not a step: the job's id names the moment, so repeating this changes nothing.
            await asyncio.create_task(self._fire(schedule_id, moment), context=contextvars.Context())

        self._workflow = DBOS.workflow(name="schedule_v1")(fire)

    async def reconcile(self) -> None:
        wanted = {
            f"{_PREFIX}{each.id}": each
            for each in await self._store.schedules.everywhere()
            if each.cron and not each.paused
        }
        known = {each["schedule_name"]: each for each in await DBOS.list_schedules_async()}
        for name in known.keys() - wanted.keys():
            await DBOS.delete_schedule_async(name)
        for name, schedule in wanted.items():
            held = known.get(name)
            if not held or (held["schedule"], held["cron_timezone"]) != (schedule.cron, schedule.zone):
                await self._apply(name, schedule)
            await self._catch_up(schedule)

    async def _apply(self, name: str, schedule: Schedule) -> None:
        await DBOS.apply_schedules_async(
            [
                {
                    "schedule_name": name,
                    "workflow_fn": self._workflow,
                    "schedule": schedule.cron,
                    "cron_timezone": schedule.zone,
                    "context": schedule.id,
                }
            ]
        )

    async def _catch_up(self, schedule: Schedule) -> None:
        """After any length of downtime, run once: ten copies of one report help nobody."""
        if timetable := timetable_of(schedule):
            now = datetime.now(UTC)
            if timetable.next_after(datetime.fromtimestamp(schedule.fired_at, UTC)) < now - _OVERDUE:
                _log.info("Schedule %d is overdue", schedule.id)
                await self._dispatcher.fire(schedule, timetable.last_before(now))

    async def _fire(self, schedule_id: int, moment: datetime) -> None:
        if schedule := await self._store.schedules.get(schedule_id):
            await self._dispatcher.fire(schedule, moment)
