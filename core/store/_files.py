"""The files that each chat has shared, and their versions."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from core.store._database import Records, lock, stamped, transaction
from core.store._schema import files, versions

_LISTED = 200


@dataclass(frozen=True)
class Version:
    number: int
    name: str
    sha256: str
    author: str
    note: str


@dataclass(frozen=True)
class ChatFile:
    id: int
    reference: Mapping[str, Any]
    """Where it is on the platform, and who shared it."""
    options: Mapping[str, str]
    """How to read it, as someone in the chat last said."""
    noted_at: float
    versions: tuple[Version, ...] = ()
    """The upload, then each edit that was not undone. Empty until it has been fetched."""

    @property
    def name(self) -> str:
        return self.versions[-1].name if self.versions else str(self.reference["name"])


def note_file(db: sa.Connection, chat: str, reference: Mapping[str, Any], noted_at: float) -> int:
    """Remember a file without fetching it. The caller holds the chat's lock."""
    known = db.execute(
        sa.select(files.c.id, files.c.details).filter_by(chat=chat, source=reference["id"])
    ).first()
    if known is None:
        row = {"chat": chat, "source": reference["id"], "noted_at": noted_at, "used_at": time.time()}
        details = stamped(reference=reference, options={})
        return int(db.execute(files.insert().returning(files.c.id), {**row, "details": details}).scalar_one())
    # A later sighting may know more, such as the name behind a stub.
    fuller = {**known.details["reference"], **{key: value for key, value in reference.items() if value}}
    details = {**known.details, "reference": fuller}
    db.execute(files.update().filter_by(id=known.id).values(details=details, used_at=time.time()))
    return int(known.id)


class Files(Records):
    @transaction
    def note(
        self, db: sa.Connection, chat: str, sightings: Sequence[tuple[Mapping[str, Any], float]]
    ) -> list[ChatFile]:
        lock(db, chat)
        ids = [note_file(db, chat, reference, noted_at) for reference, noted_at in sightings]
        found = {file.id: file for file in _select(db, files.c.id.in_(ids))}
        return [found[file_id] for file_id in dict.fromkeys(ids)]

    @transaction
    def of_chat(self, db: sa.Connection, chat: str) -> list[ChatFile]:
        """Newest first."""
        return _select(db, files.c.chat == chat)

    @transaction
    def get(self, db: sa.Connection, file_id: int) -> ChatFile | None:
        return next(iter(_select(db, files.c.id == file_id)), None)

    @transaction
    def use(self, db: sa.Connection, file: ChatFile, options: Mapping[str, str]) -> None:
        details = stamped(reference=file.reference, options=options)
        db.execute(files.update().filter_by(id=file.id).values(details=details, used_at=time.time()))

    @transaction
    def record_upload(self, db: sa.Connection, chat: str, file: ChatFile, sha256: str) -> ChatFile:
        """Record the fetched content. Another copy of it in this chat passes on how to read it."""
        lock(db, chat)
        if not db.scalar(sa.select(versions.c.number).filter_by(file=file.id, number=1)):
            copies = sa.select(versions.c.file).filter_by(sha256=sha256, number=1)
            for twin in _select(db, files.c.chat == chat, files.c.id.in_(copies))[:1]:
                details = stamped(reference=file.reference, options=twin.options)
                db.execute(files.update().filter_by(id=file.id).values(details=details))
            _insert_version(db, file.id, Version(1, file.name, sha256, "", ""), job_id="")
        return _select(db, files.c.id == file.id)[0]

    @transaction
    def add_version(self, db: sa.Connection, file_id: int, job_id: str, version: Version) -> int:
        """Add a job's edit once, and return the number that it got."""
        lock(db, f"versions:{file_id}")
        numbers = sa.select(sa.func.max(versions.c.number)).filter_by(file=file_id)
        number = db.scalar(numbers.filter_by(made_by_job=job_id))
        if number is None:
            number = db.execute(numbers).scalar_one() + 1
            _insert_version(db, file_id, Version(**{**vars(version), "number": number}), job_id)
        return int(number)

    @transaction
    def undo(self, db: sa.Connection, file_id: int, job_id: str) -> Version | None:
        """Drop the latest edit, once per job, and return it."""
        lock(db, f"versions:{file_id}")
        edits = versions.select().where(versions.c.file == file_id, versions.c.number > 1)
        row = db.execute(edits.filter_by(undone_by_job=job_id)).first()
        if row is None:
            row = db.execute(edits.filter_by(undone_by_job="").order_by(versions.c.number.desc())).first()
            if row is None:
                return None
            db.execute(
                versions.update().filter_by(file=file_id, number=row.number).values(undone_by_job=job_id)
            )
        return _version(row)


def _insert_version(db: sa.Connection, file_id: int, version: Version, job_id: str) -> None:
    origin = {"file": file_id, "made_by_job": job_id, "undone_by_job": "", "created_at": time.time()}
    db.execute(versions.insert(), {**vars(version), **origin})


def _select(db: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[ChatFile]:
    newest = files.select().where(*conditions).order_by(files.c.noted_at.desc(), files.c.id.desc())
    rows = db.execute(newest.limit(_LISTED)).all()
    live = versions.select().where(
        versions.c.file.in_([row.id for row in rows]), versions.c.undone_by_job == ""
    )
    grouped = groupby(db.execute(live.order_by(versions.c.file, versions.c.number)), key=lambda row: row.file)
    history = {file_id: tuple(map(_version, group)) for file_id, group in grouped}
    return [
        ChatFile(
            row.id, row.details["reference"], row.details["options"], row.noted_at, history.get(row.id, ())
        )
        for row in rows
    ]


def _version(row: Any) -> Version:
    return Version(row.number, row.name, row.sha256, row.author, row.note)
