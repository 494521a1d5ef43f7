"""Removing what is old, erasing a chat, and moving a chat to a new id."""

from collections.abc import Collection

import sqlalchemy as sa

from core.store._database import Records, lock, transaction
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


class Eraser(Records):
    @transaction
    def erase_chat(self, db: sa.Connection, chat: str) -> None:
        """Message ids stay, so that a late redelivery still runs nothing twice."""
        lock(db, chat)
        _delete_jobs(db, jobs.c.chat == chat, jobs.c.state == "done")
        db.execute(notes.delete().where(notes.c.key.startswith(f"{_CHAT_NOTES}{chat}/", autoescape=True)))
        _delete_files(db, files.c.chat == chat)
        for table in (turns, conversations, preferences, schedules):
            db.execute(table.delete().filter_by(chat=chat))
        # Daily limits must not be reset by erasing a chat.
        db.execute(usage.update().filter_by(chat=chat).values(chat=""))

    @transaction
    def erase_shared(self, db: sa.Connection, chat_prefix: str, source: str) -> None:
        _delete_files(db, files.c.chat.startswith(chat_prefix, autoescape=True), files.c.source == source)

    @transaction
    def erase_before(self, db: sa.Connection, moment: float, keep_files: Collection[int]) -> None:
        """A file that was edited, and whose edit was not undone, is kept: nobody else has that history."""
        _delete_jobs(db, jobs.c.created_at < moment, sa.or_(jobs.c.state == "done", jobs.c.lane == "local"))
        edited = sa.select(versions.c.file).where(versions.c.number > 1, versions.c.undone_by_job == "")
        _delete_files(db, files.c.used_at < moment, files.c.id.not_in(edited), files.c.id.not_in(keep_files))
        db.execute(versions.delete().where(versions.c.undone_by_job != "", versions.c.created_at < moment))
        db.execute(conversations.delete().where(conversations.c.updated_at < moment))
        db.execute(notes.delete().where(notes.c.key.startswith(_CHAT_NOTES), notes.c.updated_at < moment))
        for table in (turns, usage, arrivals):
            db.execute(table.delete().where(table.c.created_at < moment))

    @transaction
    def contents_in_use(self, db: sa.Connection) -> set[tuple[str, str]]:
        """Each chat and hash that some version still needs."""
        query = sa.select(files.c.chat, versions.c.sha256).join(versions, versions.c.file == files.c.id)
        return {(row.chat, row.sha256) for row in db.execute(query)}

    @transaction
    def move_chat(self, db: sa.Connection, old: str, new: str) -> None:
        lock(db, new)
        taken = sa.select(files.c.source).filter_by(chat=new)
        db.execute(files.update().where(files.c.chat == old, files.c.source.not_in(taken)).values(chat=new))
        for table in (conversations, preferences, schedules, turns, usage):
            if not db.execute(table.select().filter_by(chat=new)).first():
                db.execute(table.update().filter_by(chat=old).values(chat=new))


def _delete_jobs(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> None:
    db.execute(notes.delete().where(notes.c.scope.in_(sa.select(jobs.c.id).where(*conditions))))
    db.execute(jobs.delete().where(*conditions))


def _delete_files(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> None:
    db.execute(files.delete().where(*conditions))
    db.execute(versions.delete().where(versions.c.file.not_in(sa.select(files.c.id))))
