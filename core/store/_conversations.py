"""Conversations, with their current file and their history."""

import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from core.store._database import Records, stamped, transaction, upsert
from core.store._schema import conversations, turns

# Every message runs these, and building a statement takes longer than running it.
_TOUCH = (
    conversations.update()
    .filter_by(
        chat=sa.bindparam("at_chat"), thread=sa.bindparam("at_thread"), person=sa.bindparam("at_person")
    )
    .returning(conversations.c.id)
)
_ADD = conversations.insert()


@dataclass(frozen=True)
class Place:
    """Where in a chat a conversation is held."""

    thread: str
    person: str = ""


@dataclass(frozen=True)
class Conversation:
    id: str
    thread: str = ""
    current_file: int | None = None
    since: float = 0.0
    """When it last started afresh. Files from before are not picked for it."""


def conversation_at(db: sa.Connection, chat: str, place: Place, requester: str) -> str:
    where = {"chat": chat, "thread": place.thread, "person": place.person}
    at = {f"at_{name}": value for name, value in where.items()}
    found: str | None = db.scalar(_TOUCH, {**at, "updated_at": time.time()})
    if found:
        return found
    new = uuid.uuid4().hex
    db.execute(_ADD, {"id": new, "requester": requester, "since": 0, "updated_at": time.time(), **where})
    return new


def set_current_at(db: sa.Connection, chat: str, place: Place, file_id: int) -> None:
    update = conversations.update().filter_by(chat=chat, thread=place.thread, person=place.person)
    db.execute(update.values(current_file=file_id))


class Conversations(Records):
    @transaction
    def get(self, db: sa.Connection, conversation: str) -> Conversation:
        columns = sa.select(
            conversations.c.id, conversations.c.thread, conversations.c.current_file, conversations.c.since
        )
        row = db.execute(columns.filter_by(id=conversation)).first()
        return Conversation(*row) if row else Conversation(conversation)

    @transaction
    def requester(self, db: sa.Connection, chat: str, thread: str) -> str | None:
        return db.scalar(sa.select(conversations.c.requester).filter_by(chat=chat, thread=thread)) or None

    @transaction
    def move_to_thread(self, db: sa.Connection, conversation: str, thread: str) -> None:
        db.execute(conversations.update().filter_by(id=conversation).values(thread=thread))

    @transaction
    def set_current(self, db: sa.Connection, conversation: str, file_id: int) -> None:
        db.execute(conversations.update().filter_by(id=conversation).values(current_file=file_id))

    @transaction
    def start_afresh(self, db: sa.Connection, conversation: str, since: float) -> None:
        db.execute(conversations.update().filter_by(id=conversation).values(current_file=None, since=since))
        db.execute(turns.delete().filter_by(conversation=conversation))

    @transaction
    def record_turn(
        self, db: sa.Connection, job_id: str, chat: str, conversation: str, content: Mapping[str, Any]
    ) -> None:
        values = {"chat": chat, "conversation": conversation, "created_at": time.time()}
        upsert(db, turns, {"job": job_id}, {**values, "content": stamped(**content)})

    @transaction
    def latest_turns(self, db: sa.Connection, chat: str, limit: int) -> list[dict[str, Any]]:
        """Of any of a chat's conversations, newest first."""
        jobs = (
            sa.select(turns.c.job)
            .where(turns.c.chat == chat)
            .order_by(turns.c.created_at.desc())
            .limit(limit)
        )
        query = sa.select(turns.c.content).where(turns.c.job.in_(jobs))
        return list(db.scalars(query.order_by(turns.c.created_at.desc())))

    @transaction
    def turns(
        self, db: sa.Connection, conversation: str, limit: int, skip_job: str = ""
    ) -> list[dict[str, Any]]:
        """The latest turns, oldest first."""
        query = sa.select(turns.c.content).where(
            turns.c.conversation == conversation, turns.c.job != skip_job
        )
        return list(db.scalars(query.order_by(turns.c.created_at.desc()).limit(limit)))[::-1]
