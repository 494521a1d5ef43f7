"""Our tables as they are today. Any change here needs a migration in `migrations/versions`."""

from typing import Any

import sqlalchemy as sa

REVISION = "0002"
JSON_FORMAT = 1

metadata = sa.MetaData()


def _text(name: str, **options: Any) -> sa.Column[str]:
    return sa.Column(name, sa.Text, nullable=False, **options)


def _time(name: str, **options: Any) -> sa.Column[float]:
    return sa.Column(name, sa.Double, nullable=False, **options)


def _count(name: str, **options: Any) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, nullable=False, **options)


def _json(name: str) -> sa.Column[Any]:
    return sa.Column(name, sa.JSON, nullable=False)


def _flag(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False)


jobs = sa.Table(
    "jobs",
    metadata,
    _count("seq", primary_key=True),
    _text("id", unique=True),
    _text("chat", index=True),
    _text("person"),
    _text("conversation"),
    _text("batch"),
    _text("command"),
    _text("lane"),
    _text("state", index=True),
    _text("owner"),
    _count("attempts"),
    _flag("stop"),
    _time("created_at"),
    _time("ready_at"),
    _json("request"),
    _json("results"),
    _text("share", server_default=""),
    _count("turn", server_default="0"),
    _text("outcome", server_default=""),
    sa.Index("ix_jobs_person_created_at", "person", "created_at"),
    # A sequence number is a job's place in its queue, so SQLite must never reuse one.
    sqlite_autoincrement=True,
)

arrivals = sa.Table(
    "arrivals",
    metadata,
    _text("chat", primary_key=True),
    _text("message", primary_key=True),
    _text("job", index=True),
    _time("created_at"),
)

notes = sa.Table(
    "notes",
    metadata,
    _text("scope", primary_key=True),
    _text("key", primary_key=True),
    _text("value"),
    _time("updated_at"),
)

conversations = sa.Table(
    "conversations",
    metadata,
    _text("id", primary_key=True),
    _text("chat"),
    _text("thread"),
    _text("person"),
    _text("requester"),
    sa.Column("current_file", sa.Integer),
    _time("since"),
    _time("updated_at"),
    sa.Index("ix_conversations_chat_thread", "chat", "thread"),
)

turns = sa.Table(
    "turns",
    metadata,
    _text("job", primary_key=True),
    _text("chat"),
    _text("conversation", index=True),
    _time("created_at"),
    _json("content"),
)

files = sa.Table(
    "files",
    metadata,
    _count("id", primary_key=True),
    _text("chat"),
    _text("source"),
    _time("noted_at"),
    _time("used_at"),
    _json("details"),
    _text("owner", server_default=""),
    _time("erased_at", server_default="0"),
    sa.UniqueConstraint("chat", "source", name="uq_files_chat_source"),
    sqlite_autoincrement=True,
)

versions = sa.Table(
    "versions",
    metadata,
    _count("file", primary_key=True, autoincrement=False),
    _count("number", primary_key=True, autoincrement=False),
    _text("name"),
    _text("sha256"),
    _text("author"),
    _text("note"),
    _text("made_by_job"),
    _text("undone_by_job"),
    _time("created_at"),
)

schedules = sa.Table(
    "schedules",
    metadata,
    _count("id", primary_key=True),
    _text("chat", index=True),
    _text("made_by_job"),
    _time("fired_at"),
    _json("content"),
    _json("last_run"),
    sqlite_autoincrement=True,
)

usage = sa.Table(
    "usage",
    metadata,
    _text("call", primary_key=True),
    _text("chat"),
    _text("person", index=True),
    _count("input_tokens"),
    _count("output_tokens"),
    _time("created_at"),
)

preferences = sa.Table(
    "preferences",
    metadata,
    _text("chat", primary_key=True),
    _json("content"),
)

access = sa.Table(
    "access",
    metadata,
    _text("entry", primary_key=True),
    _flag("allowed"),
    _text("set_by"),
    _time("updated_at"),
)

leases = sa.Table(
    "leases",
    metadata,
    _text("name", primary_key=True),
    _text("holder"),
    _time("expires_at"),
)
