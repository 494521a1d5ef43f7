"""What each person has asked for and left behind, across chats."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from core.store._database import Records, lock, transaction
from core.store._erasing import delete_jobs
from core.store._jobs import REFUSED
from core.store._schema import conversations, files, jobs, turns, usage, versions

_DAY = 86400


@dataclass(frozen=True)
class Use:
    """One person's in one chat on one day, in UTC: of one command, or of the model."""

    day: int
    person: str
    chat: str
    command: str = ""
    outcome: str = ""
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


@dataclass(frozen=True)
class Holdings:
    messages: Sequence[Mapping[str, Any]]
    runs: Collection[str]
    own_chats: Sequence[str]
    """Direct chats in which nobody else has written."""
    files: Mapping[str, Sequence[str]]
    """The sources of those that they shared, by chat."""
    unfinished: Mapping[str, Sequence[str]]
    """Their jobs, by chat."""


class People(Records):
    @transaction
    def use_since(self, db: sa.Connection, moment: float) -> list[Use]:
        keys = _day(jobs), jobs.c.person, jobs.c.chat, jobs.c.command, jobs.c.outcome
        asked = sa.select(*keys, sa.func.count()).where(jobs.c.created_at >= moment).group_by(*keys)
        owners, tokens = (
            (_day(usage), usage.c.person, usage.c.chat),
            (usage.c.input_tokens, usage.c.output_tokens),
        )
        spent = (
            sa.select(*owners, *map(sa.func.sum, tokens))
            .where(usage.c.created_at >= moment)
            .group_by(*owners)
        )
        return [
            *(Use(int(row[0]), *row[1:]) for row in db.execute(asked)),
            *(Use(int(row[0]), row[1], row[2], "", "", 0, row[3], row[4]) for row in db.execute(spent)),
        ]

    @transaction
    def setbacks_since(self, db: sa.Connection, moment: float, limit: int) -> list[tuple[str, str, str]]:
        """The id, command and outcome of the latest jobs that failed or were not delivered."""
        query = sa.select(jobs.c.id, jobs.c.command, jobs.c.outcome).where(
            jobs.c.created_at >= moment,
            jobs.c.outcome.in_(("failed", "undelivered")),
            jobs.c.command != REFUSED,
        )
        return [
            (row.id, row.command, row.outcome)
            for row in db.execute(query.order_by(jobs.c.seq.desc()).limit(limit))
        ]

    @transaction
    def latest_senders(self, db: sa.Connection) -> dict[str, Mapping[str, Any]]:
        """Each person as their platform last described them."""
        latest = sa.select(sa.func.max(jobs.c.seq)).group_by(jobs.c.person)
        rows = db.execute(sa.select(jobs.c.person, jobs.c.request).where(jobs.c.seq.in_(latest)))
        return {row.person: row.request["message"]["user"] for row in rows}

    @transaction
    def holdings(self, db: sa.Connection, person: str) -> Holdings:
        platform, _, user_id = person.partition(":")
        theirs = db.execute(jobs.select().filter_by(person=person).order_by(jobs.c.seq)).all()
        direct = {job.chat for job in theirs if job.request["message"]["chat"].get("private")}
        shared = db.scalars(sa.select(jobs.c.chat).where(jobs.c.chat.in_(direct), jobs.c.person != person))
        sources: dict[str, list[str]] = {}
        for file in db.execute(_files_on(platform)):
            if (file.details["reference"].get("shared_by") or {}).get("id") == user_id:
                sources.setdefault(file.chat, []).append(file.source)
        unfinished: dict[str, list[str]] = {}
        for job in (job for job in theirs if job.state != "done"):
            unfinished.setdefault(job.chat, []).append(job.id)
        messages = [job.request["message"] for job in theirs]
        return Holdings(
            messages, {job.id for job in theirs}, sorted(direct.difference(shared)), sources, unfinished
        )

    @transaction
    def forget(self, db: sa.Connection, person: str) -> None:
        """Their requests and history. Their edits to others' files and their tokens stay, with no name."""
        platform, _, user_id = person.partition(":")
        theirs, scope = sa.select(jobs.c.id).filter_by(person=person), f"person {person}"
        for file in db.execute(_files_on(platform)).all():
            if scope in file.details.get("scoped", ()):
                lock(db, file.chat)
                details = db.execute(sa.select(files.c.details).filter_by(id=file.id)).scalar_one()
                details.get("scoped", {}).pop(scope, None)
                db.execute(files.update().filter_by(id=file.id).values(details=details))
        db.execute(
            versions.update().where(versions.c.made_by_job.in_(theirs)).values(author="someone who left")
        )
        db.execute(turns.delete().where(turns.c.job.in_(theirs)))
        here = conversations.c.chat.startswith(f"{platform}:", autoescape=True)
        db.execute(conversations.delete().where(here, conversations.c.person == user_id))
        db.execute(
            conversations.update().where(here, conversations.c.requester == user_id).values(requester="")
        )
        db.execute(usage.update().filter_by(person=person).values(person=""))
        delete_jobs(db, jobs.c.person == person)


def _day(table: sa.Table) -> sa.ColumnElement[int]:
    """A literal, since PostgreSQL does not see that two parameters in a grouping are the same."""
    return sa.cast(table.c.created_at, sa.BigInteger) // sa.literal_column(str(_DAY), sa.Integer)


def _files_on(platform: str) -> sa.Select[Any]:
    return files.select().where(
        files.c.chat.startswith(f"{platform}:", autoescape=True), files.c.erased_at == 0
    )
