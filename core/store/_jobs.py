"""Jobs: each accepted message, its place in line, and what its finished steps produced."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import sqlalchemy as sa

from core.store._conversations import Place, conversation_at, set_current_at
from core.store._database import Records, lock, stamped, transaction
from core.store._files import note_file
from core.store._schema import arrivals, jobs

Lane = Literal["queue", "direct", "local"]
"""In its conversation's order; at once, beside the queue; or inside a terminal's own process."""

REFUSED = "refused"
"""The `command` of a job that only says no."""

_MINUTE = 60
_JOBS_LOOKED_BACK = 100
_UNFINISHED = sa.or_(jobs.c.state == "waiting", jobs.c.state == "running")

# Every message runs these, and building a statement takes longer than running it.
_SEEN = sa.select(arrivals.c.job).filter_by(chat=sa.bindparam("chat"), message=sa.bindparam("message"))
_COUNT = sa.select(sa.func.count()).select_from(jobs)
_RECENT = _COUNT.where(jobs.c.person == sa.bindparam("person"), jobs.c.created_at > sa.bindparam("since"))
_LOAD = sa.select(
    _RECENT.where(jobs.c.command != REFUSED, jobs.c.command != "stop").scalar_subquery(),
    _RECENT.where(jobs.c.command == REFUSED).scalar_subquery(),
    _COUNT.where(_UNFINISHED, jobs.c.lane == "queue").scalar_subquery(),
)
_OPEN_IN_CHAT = _UNFINISHED, jobs.c.chat == sa.bindparam("chat")
_SHARES = (
    sa.select(jobs.c.share, jobs.c.person, sa.func.count())
    .where(*_OPEN_IN_CHAT, jobs.c.lane == "queue", jobs.c.share != "")
    .group_by(jobs.c.share, jobs.c.person)
)
_HEAD = (
    jobs.select()
    .where(*_OPEN_IN_CHAT, jobs.c.lane == "queue", jobs.c.conversation == sa.bindparam("conversation"))
    .order_by(jobs.c.seq)
    .limit(1)
)
_STOPPED = jobs.select().where(*_OPEN_IN_CHAT, jobs.c.lane == "direct", jobs.c.stop).order_by(jobs.c.seq)
_ADD_JOB = jobs.insert().returning(jobs.c.seq)
_ADD_ARRIVAL = arrivals.insert()
_UPDATE_OWN = jobs.update().filter_by(id=sa.bindparam("job_id"), owner=sa.bindparam("job_owner"))


@dataclass(frozen=True)
class Job:
    id: str
    chat: str
    person: str
    command: str
    lane: Lane
    request: Mapping[str, Any]
    batch: str = ""
    ready_at: float = 0.0
    conversation: str = ""
    seq: int = 0
    state: Literal["waiting", "running", "done"] = "waiting"
    owner: str = ""
    attempts: int = 0
    """Starts since a step last finished."""
    stop: bool = False
    created_at: float = 0.0
    results: Mapping[str, Any] = field(default_factory=dict)
    share: str = ""
    """Whose share of the workers it runs in. Empty if it runs neither a skill nor the model."""
    turn: int = 0
    """How often it has gone back to the queue."""
    outcome: str = ""
    """Once it is done: `ok`, `failed`, `stopped` or `undelivered`."""


@dataclass(frozen=True)
class Load:
    """How busy the bot is as a message arrives."""

    recent: int
    """The sender's messages that were taken in the last minute."""
    refused: int
    """Those that were not."""
    unfinished: int


class Superseded(Exception):
    """Another worker has taken this job over, or it was erased."""


class Inbox:
    """The queries that accept one message, inside one transaction that holds its chat's lock."""

    def __init__(self, db: sa.Connection, chat: str) -> None:
        self._db = db
        self._chat = chat
        lock(db, chat)

    def seen(self, message: str) -> bool:
        """True even when its job has since been erased."""
        return bool(self._db.scalar(_SEEN, {"chat": self._chat, "message": message}))

    def job_of(self, message: str) -> Job | None:
        job = sa.select(arrivals.c.job).filter_by(chat=self._chat, message=message).scalar_subquery()
        return _first(self._db, jobs.c.id == job)

    def open_batch(self, batch: str) -> Job | None:
        return _first(self._db, jobs.c.chat == self._chat, jobs.c.batch == batch, jobs.c.state == "waiting")

    def load(self, person: str) -> Load:
        return Load(*self._db.execute(_LOAD, {"person": person, "since": time.time() - _MINUTE}).one())

    def shares(self) -> list[tuple[str, str, int]]:
        """Each share that this chat's unfinished jobs are in, with a person and a count of their jobs."""
        return [
            (share, person, count) for share, person, count in self._db.execute(_SHARES, {"chat": self._chat})
        ]

    def has_run_of(self, schedule_id: int) -> bool:
        """Whether a run of that schedule is still unfinished."""
        requests = self._db.scalars(sa.select(jobs.c.request).where(*_OPEN_IN_CHAT), {"chat": self._chat})
        return any(request.get("schedule") == schedule_id for request in requests)

    def latest_conversation(self, person: str) -> str:
        """Where they last asked for something themselves: a schedule's runs don't count."""
        query = sa.select(jobs.c.conversation, jobs.c.request).filter_by(chat=self._chat, person=person)
        query = query.where(jobs.c.lane != "direct", jobs.c.command != "unknown")
        rows = self._db.execute(query.order_by(jobs.c.seq.desc()).limit(_JOBS_LOOKED_BACK)).all()
        return next((row.conversation for row in rows if "schedule" not in row.request), "")

    def conversation(self, place: Place, requester: str) -> str:
        return conversation_at(self._db, self._chat, place, requester)

    def note_file(self, reference: Mapping[str, Any], current_at: Place | None = None) -> None:
        file_id = note_file(self._db, self._chat, reference, time.time())
        if current_at:
            set_current_at(self._db, self._chat, current_at, file_id)

    def add(self, message: str, job: Job) -> Job:
        job = replace(job, created_at=time.time(), request=stamped(**job.request), results=stamped())
        row = {name: value for name, value in vars(job).items() if name != "seq"}
        seq = self._db.execute(_ADD_JOB, row).scalar_one()
        self.record_arrival(message, job)
        return replace(job, seq=seq)

    def record_arrival(self, message: str, job: Job) -> None:
        row = {"chat": self._chat, "message": message, "job": job.id, "created_at": time.time()}
        self._db.execute(_ADD_ARRIVAL, row)

    def amend(self, job: Job, request: Mapping[str, Any], command: str, ready_at: float) -> None:
        values = {"request": stamped(**request), "command": command, "ready_at": ready_at}
        self._db.execute(jobs.update().filter_by(id=job.id, state="waiting").values(values))


class Jobs(Records):
    @transaction
    def get(self, db: sa.Connection, job_id: str) -> Job | None:
        return _first(db, jobs.c.id == job_id)

    @transaction
    def head_of_line(self, db: sa.Connection, job: Job) -> Job | None:
        """The job whose turn it is in this one's conversation."""
        return _job(row) if (row := db.execute(_HEAD, vars(job)).first()) else None

    @transaction
    def after(self, db: sa.Connection, job: Job) -> list[Job]:
        """What can start now and has no owner: the conversation's next job, and the chat's stopped ones."""
        rows = [*db.execute(_HEAD, vars(job)), *db.execute(_STOPPED, vars(job))]
        return [_job(row) for row in rows if not row.owner]

    @transaction
    def give_back(self, db: sa.Connection, job: Job) -> Job:
        """Let go of a job, so that it queues again."""
        lane = sa.case((jobs.c.stop, "direct"), else_=jobs.c.lane)
        release = jobs.update().filter_by(id=job.id, owner=job.owner)
        release = release.values(owner="", attempts=0, turn=jobs.c.turn + 1, lane=lane)
        if row := db.execute(release.returning(jobs)).first():
            return _job(row)
        raise Superseded

    @transaction
    def hold_back(self, db: sa.Connection, job_id: str, seconds: float) -> Job | None:
        """Keep a job that has not started from starting, until `record_waiting`. None if it is too late."""
        now = time.time()
        hold = jobs.update().filter_by(id=job_id, state="waiting", owner="", stop=False)
        hold = hold.where(jobs.c.ready_at <= now).values(ready_at=now + seconds)
        return _job(row) if (row := db.execute(hold.returning(jobs)).first()) else None

    @transaction
    def record_waiting(self, db: sa.Connection, job: Job, results: Mapping[str, Any]) -> None:
        values = {"results": {**job.results, **results}, "ready_at": 0}
        db.execute(jobs.update().filter_by(id=job.id, state="waiting").values(values))

    @transaction
    def claim(self, db: sa.Connection, job_id: str, owner: str, unless_owned: bool = False) -> Job | None:
        """Become the only one who may record this job's steps. None if it is finished or gone."""
        claim = jobs.update().where(jobs.c.id == job_id, jobs.c.state != "done")
        if unless_owned:
            claim = claim.where(jobs.c.owner.in_(("", owner)))
        waits_for_nothing = sa.and_(jobs.c.ready_at == 0, jobs.c.batch == "")
        state = sa.case((waits_for_nothing, "running"), else_=jobs.c.state)
        claim = claim.values(owner=owner, attempts=jobs.c.attempts + 1, state=state)
        row = db.execute(claim.returning(jobs)).first()
        return _job(row) if row else None

    @transaction
    def start_when_ready(self, db: sa.Connection, job: Job) -> Job:
        """Close the job to the rest of its batch, unless it is still waiting for quiet."""
        lock(db, job.chat)
        ready = jobs.update().where(
            jobs.c.id == job.id, jobs.c.state == "waiting", jobs.c.ready_at <= time.time()
        )
        db.execute(ready.values(state="running"))
        current = _first(db, jobs.c.id == job.id, jobs.c.owner == job.owner)
        if current is None:
            raise Superseded
        return current

    @transaction
    def record(
        self,
        db: sa.Connection,
        job: Job,
        results: Mapping[str, Any],
        *,
        done: bool = False,
        outcome: str = "",
    ) -> Job:
        values: dict[str, Any] = {"results": {**job.results, **results}, "attempts": 1}
        if done:
            values |= {"results": stamped(), "state": "done", "outcome": outcome}
        if not db.execute(_UPDATE_OWN, {"job_id": job.id, "job_owner": job.owner, **values}).rowcount:
            raise Superseded
        return replace(job, **values)

    @transaction
    def not_crashed(self, db: sa.Connection, job: Job) -> None:
        """Start counting its attempts afresh."""
        if not db.execute(_UPDATE_OWN, {"job_id": job.id, "job_owner": job.owner, "attempts": 1}).rowcount:
            raise Superseded

    @transaction
    def abandon(self, db: sa.Connection, job_id: str) -> None:
        db.execute(jobs.update().where(jobs.c.id == job_id, jobs.c.state != "done").values(state="done"))

    @transaction
    def unfinished(self, db: sa.Connection, chat: str | None = None) -> list[Job]:
        query = jobs.select().where(_UNFINISHED).order_by(jobs.c.seq)
        return [_job(row) for row in db.execute(query if chat is None else query.filter_by(chat=chat))]

    @transaction
    def count_unfinished(self, db: sa.Connection) -> int:
        query = sa.select(sa.func.count()).where(_UNFINISHED, jobs.c.lane != "local")
        return db.execute(query).scalar_one()

    @transaction
    def flag_stop(self, db: sa.Connection, job_ids: Collection[str]) -> None:
        """Those that are still in the queue leave it: saying that they stopped takes no worker."""
        chosen = jobs.update().where(jobs.c.id.in_(job_ids))
        db.execute(chosen.values(stop=True))
        db.execute(chosen.filter_by(lane="queue", owner="").values(lane="direct", turn=jobs.c.turn + 1))

    @transaction
    def of_chat(self, db: sa.Connection, chat: str) -> list[Job]:
        return [_job(row) for row in db.execute(jobs.select().filter_by(chat=chat).order_by(jobs.c.seq))]

    @transaction
    def flags(self, db: sa.Connection, job_ids: Collection[str]) -> dict[str, tuple[str, bool]]:
        """Each job's owner, and whether it was told to stop."""
        rows = db.execute(sa.select(jobs.c.id, jobs.c.owner, jobs.c.stop).where(jobs.c.id.in_(job_ids)))
        return {row.id: (row.owner, row.stop) for row in rows}


def _first(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> Job | None:
    row = db.execute(jobs.select().where(*conditions)).first()
    return _job(row) if row else None


def _job(row: Any) -> Job:
    return Job(**row._mapping)
