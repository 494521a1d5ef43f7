"""The files that each chat has shared, and their versions."""

import hashlib
import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from core.errors import UserError
from core.store._database import Records, lock, stamped, transaction
from core.store._schema import files, versions

_LISTED = 200
WHOLE_CHAT = ""
"""The scope of the read options that hold for everyone, wherever in the file they read."""

Reference = Mapping[str, Any]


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
    reference: Reference
    """Where it is on the platform, and who shared it."""
    noted_at: float
    options: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """How to read it, by the scope in which each option holds."""
    versions: tuple[Version, ...] = ()
    """The upload, then each edit that was not undone. Empty until it has been fetched."""
    owner: str = ""
    """The only person who may use it, if it was never posted."""
    shown_in: str = ""
    """The conversation in which its owner gave it and chose to have the answer posted."""
    made_from: Sequence[Reference] = ()
    """For a file that the bot made, every file that went into it, at any remove."""
    erased: bool = False
    fetched_at: float = 0.0
    """When its link was last fetched."""

    @property
    def name(self) -> str:
        return self.versions[-1].name if self.versions else str(self.reference["name"])


class FileErased(UserError):
    def __init__(self) -> None:
        super().__init__(
            "That file was deleted or removed, so I no longer have it. Share it again to use it."
        )


def tombstone_of(source: str) -> str:
    """What an erased file is known by, so that the chat's history does not bring it back."""
    return f"erased:{hashlib.sha256(source.encode()).hexdigest()}"


def note_file(db: sa.Connection, chat: str, reference: Reference, noted_at: float, **details: Any) -> int:
    """Remember a file without fetching it. The caller holds the chat's lock."""
    sources = reference["id"], tombstone_of(reference["id"])
    found = files.select().where(files.c.chat == chat, files.c.source.in_(sources))
    known = db.execute(found.order_by(files.c.erased_at)).first()
    owner = f"{chat.partition(':')[0]}:{reference['shared_by']['id']}" if reference.get("private") else ""
    if known is None or 0 < known.erased_at < (reference.get("shared_at") or 0):
        row = {"chat": chat, "source": reference["id"], "noted_at": noted_at, "used_at": time.time()}
        row |= {"owner": owner, "details": stamped(reference=reference, options={}, **details)}
        return int(db.execute(files.insert().returning(files.c.id), row).scalar_one())
    if not known.erased_at:
        # A later sighting may know more, such as the name behind a stub, or that it has now been posted.
        fuller = {**known.details["reference"], **{key: value for key, value in reference.items() if value}}
        owner = owner and known.owner
        fuller["private"] = bool(owner)
        values = {"details": {**known.details, "reference": fuller}, "owner": owner, "used_at": time.time()}
        db.execute(files.update().filter_by(id=known.id).values(values))
    return int(known.id)


class Files(Records):
    @transaction
    def note(
        self, db: sa.Connection, chat: str, sightings: Sequence[tuple[Reference, float]]
    ) -> list[ChatFile]:
        lock(db, chat)
        ids = [note_file(db, chat, reference, noted_at) for reference, noted_at in sightings]
        found = {file.id: file for file in _select(db, files.c.id.in_(ids))}
        return [found[file_id] for file_id in dict.fromkeys(ids)]

    @transaction
    def add_made(
        self,
        db: sa.Connection,
        chat: str,
        reference: Reference,
        sha256: str,
        sources: Sequence[ChatFile],
        shown_in: str,
        noted_at: float = 0.0,
    ) -> ChatFile:
        """Record a file that the bot made from `sources`. Repeating this changes nothing."""
        lock(db, chat)
        for source in sources:
            _live_details(db, source.id)
        ancestors = {each["id"]: each for source in sources for each in (source.reference, *source.made_from)}
        file_id = note_file(
            db, chat, reference, noted_at or time.time(), made_from=[*ancestors.values()], shown_in=shown_in
        )
        return _record_upload(db, chat, file_id, sha256)

    @transaction
    def of_chat(self, db: sa.Connection, chat: str, person: str = "") -> list[ChatFile]:
        """Those that were posted, and that person's own. Newest first."""
        return _select(db, files.c.chat == chat, files.c.erased_at == 0, files.c.owner.in_(("", person)))

    @transaction
    def of_everyone(self, db: sa.Connection, chat: str) -> list[ChatFile]:
        """Private ones too, however old."""
        return _select(db, files.c.chat == chat, files.c.erased_at == 0, limit=None)

    @transaction
    def get(self, db: sa.Connection, file_id: int) -> ChatFile | None:
        return next(iter(_select(db, files.c.id == file_id)), None)

    @transaction
    def get_many(self, db: sa.Connection, file_ids: Collection[int]) -> list[ChatFile]:
        return _select(db, files.c.id.in_(file_ids))

    @transaction
    def chats_holding(self, db: sa.Connection, platform: str, source: str) -> list[str]:
        query = sa.select(files.c.chat).filter_by(source=source)
        return list(db.scalars(query.where(files.c.chat.startswith(f"{platform}:", autoescape=True))))

    @transaction
    def use(
        self,
        db: sa.Connection,
        chat: str,
        file_id: int,
        options: Mapping[str, Mapping[str, str]],
        shown_in: str = "",
    ) -> None:
        """Keep it from expiring, and replace the options of these scopes."""
        lock(db, chat)
        details = _live_details(db, file_id)
        details = _with_options(details, {**_options(details), **options})
        details["shown_in"] = details.get("shown_in") or shown_in
        db.execute(files.update().filter_by(id=file_id).values(details=details, used_at=time.time()))

    @transaction
    def record_upload(self, db: sa.Connection, chat: str, file: ChatFile, sha256: str) -> ChatFile:
        """Record the fetched content. Another copy of it in this chat passes on how to read it."""
        lock(db, chat)
        return _record_upload(db, chat, file.id, sha256)

    @transaction
    def record_fetch(self, db: sa.Connection, chat: str, file_id: int, name: str, sha256: str) -> ChatFile:
        """Record what a link holds now. What it held is kept as an undone version is, for its runs."""
        lock(db, chat)
        details = {**_live_details(db, file_id), "fetched_at": time.time()}
        db.execute(files.update().filter_by(id=file_id).values(details=details))
        held = db.execute(versions.select().filter_by(file=file_id, number=1)).first()
        if held and (held.name, held.sha256) != (name, sha256):
            lowest = db.scalar(sa.select(sa.func.min(versions.c.number)).filter_by(file=file_id))
            outdated = {"number": lowest - 1, "undone_by_job": "fetched"}
            db.execute(versions.update().filter_by(file=file_id, number=1).values(outdated))
        if not held or (held.name, held.sha256) != (name, sha256):
            _insert_version(db, file_id, Version(1, name, sha256, "", ""), job_id="")
        return _select(db, files.c.id == file_id)[0]

    @transaction
    def add_version(self, db: sa.Connection, chat: str, file_id: int, job_id: str, version: Version) -> int:
        """Add a job's edit once, and return the number that it got."""
        lock(db, chat)
        _live_details(db, file_id)
        numbers = sa.select(sa.func.max(versions.c.number)).filter_by(file=file_id)
        number = db.scalar(numbers.filter_by(made_by_job=job_id))
        if number is None:
            number = db.execute(numbers).scalar_one() + 1
            _insert_version(db, file_id, Version(**{**vars(version), "number": number}), job_id)
        return int(number)

    @transaction
    def undo(self, db: sa.Connection, chat: str, file_id: int, job_id: str) -> Version | None:
        """Drop the latest edit, once per job, and return it."""
        lock(db, chat)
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


def _live_details(db: sa.Connection, file_id: int) -> dict[str, Any]:
    details: dict[str, Any] | None = db.scalar(sa.select(files.c.details).filter_by(id=file_id, erased_at=0))
    if details is None:
        raise FileErased
    return details


def _record_upload(db: sa.Connection, chat: str, file_id: int, sha256: str) -> ChatFile:
    details, (file,) = _live_details(db, file_id), _select(db, files.c.id == file_id)
    if not file.versions:
        copies = files.c.id.in_(sa.select(versions.c.file).filter_by(sha256=sha256, number=1))
        for twin in _select(db, files.c.chat == chat, files.c.owner.in_(("", file.owner)), copies, limit=1):
            db.execute(
                files.update().filter_by(id=file_id).values(details=_with_options(details, twin.options))
            )
        _insert_version(db, file_id, Version(1, file.name, sha256, "", ""), job_id="")
    return _select(db, files.c.id == file_id)[0]


def _options(details: Mapping[str, Any]) -> dict[str, Mapping[str, str]]:
    return {WHOLE_CHAT: details["options"], **details.get("scoped", {})}


def _with_options(details: Mapping[str, Any], options: Mapping[str, Mapping[str, str]]) -> dict[str, Any]:
    scoped = {scope: values for scope, values in options.items() if values and scope != WHOLE_CHAT}
    return {**details, "options": options[WHOLE_CHAT], "scoped": scoped}


def _insert_version(db: sa.Connection, file_id: int, version: Version, job_id: str) -> None:
    origin = {"file": file_id, "made_by_job": job_id, "undone_by_job": "", "created_at": time.time()}
    db.execute(versions.insert(), {**vars(version), **origin})


def _select(
    db: sa.Connection, *conditions: sa.ColumnElement[bool], limit: int | None = _LISTED
) -> list[ChatFile]:
    newest = (
        files.select().where(*conditions).order_by(files.c.noted_at.desc(), files.c.id.desc()).limit(limit)
    )
    rows = db.execute(newest).all()
    live = versions.select().where(
        versions.c.file.in_(newest.with_only_columns(files.c.id)), versions.c.undone_by_job == ""
    )
    grouped = groupby(db.execute(live.order_by(versions.c.file, versions.c.number)), key=lambda row: row.file)
    history = {file_id: tuple(map(_version, group)) for file_id, group in grouped}
    return [
        ChatFile(
            row.id,
            row.details["reference"],
            row.noted_at,
            _options(row.details),
            history.get(row.id, ()),
            row.owner,
            row.details.get("shown_in", ""),
            row.details.get("made_from", ()),
            bool(row.erased_at),
            row.details.get("fetched_at", 0.0),
        )
        for row in rows
    ]


def _version(row: Any) -> Version:
    return Version(row.number, row.name, row.sha256, row.author, row.note)
