"""Create the first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _columns(kind: type[sa.types.TypeEngine[Any]], *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "jobs",
        *_columns(sa.Integer, "seq", "attempts"),
        *_columns(
            sa.Text, "id", "chat", "person", "conversation", "batch", "command", "lane", "state", "owner"
        ),
        *_columns(sa.Boolean, "stop"),
        *_columns(sa.Double, "created_at", "ready_at"),
        *_columns(sa.JSON, "request", "results"),
        sa.PrimaryKeyConstraint("seq"),
        sa.UniqueConstraint("id"),
        sa.Index("ix_jobs_chat", "chat"),
        sa.Index("ix_jobs_person_created_at", "person", "created_at"),
        sa.Index("ix_jobs_state", "state"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "arrivals",
        *_columns(sa.Text, "chat", "message", "job"),
        *_columns(sa.Double, "created_at"),
        sa.PrimaryKeyConstraint("chat", "message"),
        sa.Index("ix_arrivals_job", "job"),
    )
    op.create_table(
        "notes",
        *_columns(sa.Text, "scope", "key", "value"),
        *_columns(sa.Double, "updated_at"),
        sa.PrimaryKeyConstraint("scope", "key"),
    )
    op.create_table(
        "conversations",
        *_columns(sa.Text, "id", "chat", "thread", "person", "requester"),
        *_columns(sa.Double, "since", "updated_at"),
        sa.Column("current_file", sa.Integer),
        sa.PrimaryKeyConstraint("id"),
        sa.Index("ix_conversations_chat_thread", "chat", "thread"),
    )
    op.create_table(
        "turns",
        *_columns(sa.Text, "job", "chat", "conversation"),
        *_columns(sa.Double, "created_at"),
        *_columns(sa.JSON, "content"),
        sa.PrimaryKeyConstraint("job"),
        sa.Index("ix_turns_conversation", "conversation"),
    )
    op.create_table(
        "files",
        *_columns(sa.Integer, "id"),
        *_columns(sa.Text, "chat", "source"),
        *_columns(sa.Double, "noted_at", "used_at"),
        *_columns(sa.JSON, "details"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("chat", "source", name="uq_files_chat_source"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "versions",
        *_columns(sa.Integer, "file", "number"),
        *_columns(sa.Text, "name", "sha256", "author", "note", "made_by_job", "undone_by_job"),
        *_columns(sa.Double, "created_at"),
        sa.PrimaryKeyConstraint("file", "number"),
    )
    op.create_table(
        "usage",
        *_columns(sa.Text, "call", "chat", "person"),
        *_columns(sa.Integer, "input_tokens", "output_tokens"),
        *_columns(sa.Double, "created_at"),
        sa.PrimaryKeyConstraint("call"),
        sa.Index("ix_usage_person", "person"),
    )
    op.create_table(
        "preferences",
        *_columns(sa.Text, "chat"),
        *_columns(sa.JSON, "content"),
        sa.PrimaryKeyConstraint("chat"),
    )
    op.create_table(
        "access",
        *_columns(sa.Text, "entry", "set_by"),
        *_columns(sa.Boolean, "allowed"),
        *_columns(sa.Double, "updated_at"),
        sa.PrimaryKeyConstraint("entry"),
    )
    op.create_table(
        "leases",
        *_columns(sa.Text, "name", "holder"),
        *_columns(sa.Double, "expires_at"),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "schedules",
        *_columns(sa.Integer, "id"),
        *_columns(sa.Text, "chat", "made_by_job"),
        *_columns(sa.Double, "fired_at"),
        *_columns(sa.JSON, "content", "last_run"),
        sa.PrimaryKeyConstraint("id"),
        sa.Index("ix_schedules_chat", "chat"),
        sqlite_autoincrement=True,
    )
