"""Commands that run at set times, or on each upload."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from core.store._database import Records, lock, stamped, transaction
from core.store._schema import schedules


@dataclass(frozen=True)
class Schedule:
    chat: str
    creator: str
    when: str
    """As it was typed."""
    message: Mapping[str, Any]
    patterns: Sequence[str] = ()
    cron: str = ""
    """Empty when it runs on upload."""
    zone: str = ""
    id: int = 0
    fired_at: float = 0.0
    """Its last moment, or when it was made."""
    paused: bool = False
    reads: Sequence[str] = ()
    """The names of the files that its last run read besides those it was given."""
    if_any: bool = False
    """It posts only when its result has rows."""
    seen: Sequence[Sequence[str]] | None = None
    """Hashes of the rows that its last run found."""
    failing: str = ""
    """What failed, if the chat has been told and it has not worked since."""


class Schedules(Records):
    @transaction
    def add(self, db: sa.Connection, schedule: Schedule, job_id: str) -> Schedule:
        """Once per job."""
        if not db.scalar(sa.select(schedules.c.id).filter_by(made_by_job=job_id)):
            content = {key: value for key, value in vars(schedule).items() if key not in schedules.c}
            row = {"chat": schedule.chat, "made_by_job": job_id, "fired_at": time.time()}
            db.execute(
                schedules.insert(), {**row, "content": stamped(schedule=content), "last_run": stamped()}
            )
        return _select(db, schedules.c.made_by_job == job_id)[0]

    @transaction
    def of_chat(self, db: sa.Connection, chat: str) -> list[Schedule]:
        return _select(db, schedules.c.chat == chat)

    @transaction
    def everywhere(self, db: sa.Connection) -> list[Schedule]:
        return _select(db)

    @transaction
    def get(self, db: sa.Connection, schedule_id: int) -> Schedule | None:
        return next(iter(_select(db, schedules.c.id == schedule_id)), None)

    @transaction
    def remove(self, db: sa.Connection, schedule_id: int) -> None:
        db.execute(schedules.delete().filter_by(id=schedule_id))

    @transaction
    def amend(self, db: sa.Connection, /, schedule_id: int, **changes: Any) -> None:
        lock(db, f"schedule:{schedule_id}")
        if content := db.scalar(sa.select(schedules.c.content).filter_by(id=schedule_id)):
            changed = stamped(schedule={**content["schedule"], **changes})
            db.execute(schedules.update().filter_by(id=schedule_id).values(content=changed))

    @transaction
    def mark_fired(self, db: sa.Connection, schedule_id: int, moment: float) -> None:
        earlier = schedules.update().where(schedules.c.id == schedule_id, schedules.c.fired_at < moment)
        db.execute(earlier.values(fired_at=moment))

    @transaction
    def inputs_repeat(self, db: sa.Connection, schedule_id: int, job_id: str, hashes: list[str]) -> bool:
        """Record a run's inputs, and say whether the run before it had the same."""
        lock(db, f"schedule:{schedule_id}")
        last = db.scalar(sa.select(schedules.c.last_run).filter_by(id=schedule_id)) or {}
        if last.get("job") != job_id:
            last = stamped(job=job_id, hashes=hashes, repeat=bool(hashes) and hashes == last.get("hashes"))
            db.execute(schedules.update().filter_by(id=schedule_id).values(last_run=last))
        return bool(last["repeat"])


def _select(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Schedule]:
    rows = db.execute(schedules.select().where(*conditions).order_by(schedules.c.id))
    return [Schedule(row.chat, id=row.id, fired_at=row.fired_at, **row.content["schedule"]) for row in rows]
