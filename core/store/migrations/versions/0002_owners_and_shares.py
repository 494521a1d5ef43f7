"""Give files an owner, an ancestry and options for each person, and jobs a share and an outcome."""

import re
from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_jobs = sa.table("jobs", *map(sa.column, ("seq", "chat", "person", "share")), sa.column("request", sa.JSON))
_files = sa.table("files", *map(sa.column, ("id", "chat", "source", "owner")), sa.column("details", sa.JSON))
_turns = sa.table("turns", sa.column("job"), sa.column("content", sa.JSON))
_PERSONAL = ("sheet", "range", "totals")
_SAME_MOMENT_SECONDS = 5


def upgrade() -> None:
    op.add_column("jobs", sa.Column("share", sa.Text, nullable=False, server_default=""))
    op.add_column("jobs", sa.Column("turn", sa.Integer, nullable=False, server_default="0"))
    op.add_column("jobs", sa.Column("outcome", sa.Text, nullable=False, server_default=""))
    op.add_column("files", sa.Column("owner", sa.Text, nullable=False, server_default=""))
    op.add_column("files", sa.Column("erased_at", sa.Double, nullable=False, server_default="0"))
    db = op.get_bind()
    db.execute(_jobs.update().values(share=_jobs.c.person))
    owners, typists = _read_jobs(db)
    seen: dict[int, tuple[dict[str, Any], str]] = {}
    for file in db.execute(_files.select().order_by(_files.c.id)).all():
        details, owner = file.details, owners.get((file.chat, file.source), "")
        for source, source_owner in (seen[id_] for id_ in _inputs(db, file.source) if id_ in seen):
            details.setdefault("made_from", []).extend([source["reference"], *source.get("made_from", ())])
            owner = owner or source_owner
        details["reference"]["private"] = bool(owner)
        _scope_options(details, file.chat, typists[file.chat])
        db.execute(_files.update().where(_files.c.id == file.id).values(owner=owner, details=details))
        seen[file.id] = details, owner


def _read_jobs(db: sa.Connection) -> tuple[dict[tuple[str, str], str], dict[str, dict[str, str]]]:
    """Who gave each file in Slack's upload dialog, and who last typed each option in each chat."""
    owners: dict[tuple[str, str], str] = {}
    typists: dict[str, dict[str, str]] = defaultdict(dict)
    columns = sa.select(_jobs, sa.column("created_at"))
    for job in db.execute(columns.order_by(_jobs.c.seq)).all():
        message = job.request.get("message") or {}
        for key in re.findall(rf"\b({'|'.join(_PERSONAL)})=", message.get("text", "").lower()):
            typists[job.chat][key] = job.person
        if not (job.chat.startswith("slack:") and message.get("id", "").startswith("request-")):
            continue
        # The message shortcut's files, which have such ids too, were posted earlier.
        for file in message["files"]:
            if job.created_at - (file["shared_at"] or 0) < _SAME_MOMENT_SECONDS:
                owners[job.chat, file["id"]], file["private"] = job.person, True
                db.execute(_jobs.update().where(_jobs.c.seq == job.seq).values(request=job.request))
    return owners, typists


def _inputs(db: sa.Connection, source: str) -> list[int]:
    if not source.startswith("job:"):
        return []
    turn = db.scalar(sa.select(_turns.c.content).where(_turns.c.job == source.split(":")[1]))
    return [file["id"] for file in turn["files"]] if turn else []


def _scope_options(details: dict[str, Any], chat: str, typists: dict[str, str]) -> None:
    options = details["options"]
    sharer = f"{chat.partition(':')[0]}:{(details['reference'].get('shared_by') or {}).get('id')}"
    scoped: dict[str, dict[str, str]] = defaultdict(dict)
    if "header" in options and (options.get("sheet") or options.get("range")):
        place = f"place {options.get('sheet', '')}!{options.get('range', '')}".casefold()
        scoped[place]["header"] = options.pop("header")
    for key in _PERSONAL:
        if key in options:
            scoped[f"person {typists.get(key, sharer)}"][key] = options.pop(key)
    details["scoped"] = scoped
