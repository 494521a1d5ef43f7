"""Removing what is old, erasing a file or a chat, and moving a chat to a new id."""

import time
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from core.store._database import Records, lock, stamped, transaction
from core.store._files import Reference, tombstone_of
from core.store._schema import (
    arrivals,
    conversations,
    files,
    jobs,
    notes,
    preferences,
    schedules,
    turns,
    usage,
    versions,
)

_CHAT_NOTES = "chat/"
_NO_DETAILS = stamped(reference={"id": "", "name": ""}, options={})


@dataclass(frozen=True)
class Erasure:
    """A withdrawn file. This is stored until its copies are gone too, so that a crash can't leave them."""

    chat: str
    file_id: int
    reference: Reference
    hashes: Sequence[str]


class Eraser(Records):
    @transaction
    def erase_chat(self, db: sa.Connection, chat: str, before_job: int) -> None:
        """Message ids stay, so that a late redelivery still runs nothing twice."""
        lock(db, chat)
        earlier = jobs.select().where(jobs.c.chat == chat, jobs.c.state != "done", jobs.c.seq < before_job)
        for job in db.execute(earlier).all():
            # It still has to say that it was stopped, and needs only its address for that.
            message = {**job.request["message"], "text": "", "files": [], "replied_files": []}
            results = {
                key: value for key, value in job.results.items() if key in ("format", "queued", "status")
            }
            values = {"request": {**job.request, "message": message}, "results": results, "stop": True}
            db.execute(jobs.update().filter_by(id=job.id).values(values))
        delete_jobs(db, jobs.c.chat == chat, jobs.c.state == "done")
        db.execute(notes.delete().where(notes.c.key.startswith(f"{_CHAT_NOTES}{chat}/", autoescape=True)))
        _delete_files(db, files.c.chat == chat)
        for table in (turns, conversations, preferences, schedules):
            db.execute(table.delete().filter_by(chat=chat))
        # Daily limits must not be reset by erasing a chat.
        db.execute(usage.update().filter_by(chat=chat).values(chat=""))

    @transaction
    def begin_erasure(self, db: sa.Connection, chat: str, sources: Collection[str]) -> list[Erasure]:
        """Withdraw these files, and those made from them. What is on disk is left for the caller."""
        lock(db, chat)
        erasures = []
        for row in db.execute(files.select().filter_by(chat=chat, erased_at=0)).all():
            if {row.source, *(each["id"] for each in row.details.get("made_from", ()))}.isdisjoint(sources):
                continue
            hashes = list(db.scalars(sa.select(versions.c.sha256).filter_by(file=row.id)))
            erasures.append(Erasure(chat, row.id, row.details["reference"], hashes))
            tombstone = tombstone_of(row.source)
            # One that was erased, shared again and is now erased again needs only the later tombstone.
            db.execute(
                files.update().filter_by(chat=chat, source=tombstone).values(source=f"erased:{row.id}")
            )
            details = {**_NO_DETAILS, "erasure": asdict(erasures[-1])}
            values = {"source": tombstone, "erased_at": time.time(), "details": details}
            db.execute(files.update().filter_by(id=row.id).values(values))
            db.execute(versions.delete().filter_by(file=row.id))
        return erasures

    @transaction
    def unfinished_erasures(self, db: sa.Connection) -> list[Erasure]:
        found = db.scalars(sa.select(files.c.details).where(files.c.erased_at > 0))
        return [Erasure(**details["erasure"]) for details in found if "erasure" in details]

    @transaction
    def finish_erasure(
        self, db: sa.Connection, chat: str, file_ids: Collection[int], job_ids: Collection[str]
    ) -> None:
        """Forget the answers that came from these files, and the jobs that used them."""
        lock(db, chat)
        for row in db.execute(sa.select(turns.c.job, turns.c.content).filter_by(chat=chat)).all():
            used = row.content.get("used") or [file["id"] for file in row.content["files"]]
            if row.job in job_ids or not set(used).isdisjoint(file_ids):
                db.execute(turns.delete().filter_by(job=row.job))
        for job_id in job_ids:
            delete_jobs(db, jobs.c.id == job_id, jobs.c.state == "done")
        db.execute(files.update().where(files.c.id.in_(file_ids)).values(details=_NO_DETAILS))

    @transaction
    def erase_before(self, db: sa.Connection, moment: float, keep_files: Collection[int]) -> None:
        """A file that was edited, and whose edit was not undone, is kept: nobody else has that history."""
        delete_jobs(db, jobs.c.created_at < moment, sa.or_(jobs.c.state == "done", jobs.c.lane == "local"))
        edited = sa.select(versions.c.file).where(versions.c.number > 1, versions.c.undone_by_job == "")
        _delete_files(db, files.c.used_at < moment, files.c.id.not_in(edited), files.c.id.not_in(keep_files))
        db.execute(versions.delete().where(versions.c.undone_by_job != "", versions.c.created_at < moment))
        db.execute(conversations.delete().where(conversations.c.updated_at < moment))
        db.execute(notes.delete().where(notes.c.key.startswith(_CHAT_NOTES), notes.c.updated_at < moment))
        for table in (turns, usage, arrivals):
            db.execute(table.delete().where(table.c.created_at < moment))

    @transaction
    def contents_in_use(self, db: sa.Connection, chat: str | None = None) -> set[tuple[str, str]]:
        """Each chat and hash that some version still needs."""
        query = sa.select(files.c.chat, versions.c.sha256).join(versions, versions.c.file == files.c.id)
        query = query if chat is None else query.where(files.c.chat == chat)
        return {(row.chat, row.sha256) for row in db.execute(query)}

    @transaction
    def move_chat(self, db: sa.Connection, old: str, new: str) -> None:
        lock(db, new)
        taken = sa.select(files.c.source).filter_by(chat=new)
        db.execute(files.update().where(files.c.chat == old, files.c.source.not_in(taken)).values(chat=new))
        for table in (conversations, preferences, schedules, turns, usage):
            if not db.execute(table.select().filter_by(chat=new)).first():
                db.execute(table.update().filter_by(chat=old).values(chat=new))


def delete_jobs(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> None:
    db.execute(notes.delete().where(notes.c.scope.in_(sa.select(jobs.c.id).where(*conditions))))
    db.execute(jobs.delete().where(*conditions))


def _delete_files(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> None:
    db.execute(files.delete().where(files.c.erased_at == 0, *conditions))
    db.execute(versions.delete().where(versions.c.file.not_in(sa.select(files.c.id))))
