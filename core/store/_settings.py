"""Small stored values: notes, who is allowed in, each chat's preferences, and token use."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from core.store._database import Database, Records, lock, stamped, transaction, upsert
from core.store._schema import access, notes, preferences, usage

# Every message runs these, and building a statement takes longer than running it.
_NOTE = sa.select(notes.c.value).filter_by(scope=sa.bindparam("scope"), key=sa.bindparam("key"))
_RULES = sa.select(access.c.entry, access.c.allowed).order_by(access.c.entry)
_RULES_FOR = _RULES.where(access.c.entry.in_(sa.bindparam("entries", expanding=True)))


class StoredNotes(Records):
    """Strings by key, for the whole bot or for one job."""

    def __init__(self, database: Database, scope: str, prefix: str = "") -> None:
        super().__init__(database)
        self._scope = scope
        self._prefix = prefix

    async def get(self, key: str) -> str | None:
        place = {"scope": self._scope, "key": self._prefix + key}
        value: str | None = await self._database.transact(lambda db: db.scalar(_NOTE, place))
        return value

    async def put(self, key: str, value: str) -> None:
        place = {"scope": self._scope, "key": self._prefix + key}
        await self._database.transact(
            lambda db: upsert(db, notes, place, {"value": value, "updated_at": time.time()})
        )


class AccessRules(Records):
    @transaction
    def rules(self, db: sa.Connection, entries: Collection[str] | None = None) -> dict[str, bool]:
        rows = db.execute(_RULES) if entries is None else db.execute(_RULES_FOR, {"entries": list(entries)})
        return {row.entry: row.allowed for row in rows}

    @transaction
    def set(self, db: sa.Connection, entry: str, allowed: bool, by: str) -> None:
        upsert(db, access, {"entry": entry}, {"allowed": allowed, "set_by": by, "updated_at": time.time()})


class Preferences(Records):
    @transaction
    def get(self, db: sa.Connection, chat: str) -> dict[str, Any]:
        return _preferences(db, chat)

    @transaction
    def chats_with(self, db: sa.Connection, key: str) -> list[str]:
        rows = db.execute(preferences.select().order_by(preferences.c.chat))
        return [row.chat for row in rows if row.content["values"].get(key)]

    @transaction
    def change(self, db: sa.Connection, chat: str, key: str, change: Callable[[Any], Any]) -> None:
        """Replace a value by a function of the old one, which is None at first."""
        lock(db, chat)
        values = _preferences(db, chat)
        values[key] = change(values.get(key))
        upsert(db, preferences, {"chat": chat}, {"content": stamped(values=values)})

    @transaction
    def update(self, db: sa.Connection, chat: str, changes: Mapping[str, Any]) -> None:
        """None drops a key."""
        lock(db, chat)
        values = {
            key: value for key, value in {**_preferences(db, chat), **changes}.items() if value is not None
        }
        upsert(db, preferences, {"chat": chat}, {"content": stamped(values=values)})


def _preferences(db: sa.Connection, chat: str) -> dict[str, Any]:
    content = db.scalar(sa.select(preferences.c.content).filter_by(chat=chat))
    return dict(content["values"]) if content else {}


@dataclass(frozen=True)
class Tokens:
    input: int
    output: int

    @property
    def total(self) -> int:
        return self.input + self.output


class Usage(Records):
    @transaction
    def record(self, db: sa.Connection, call: str, chat: str, person: str, tokens: Tokens) -> None:
        values = {"input_tokens": tokens.input, "output_tokens": tokens.output, "created_at": time.time()}
        upsert(db, usage, {"call": call}, {"chat": chat, "person": person, **values})

    @transaction
    def since(self, db: sa.Connection, moment: float, /, **owner: str) -> Tokens:
        """Tokens used by one `person`, in one `chat`, or by everyone."""
        sums = (
            sa.func.coalesce(sa.func.sum(column), 0)
            for column in (usage.c.input_tokens, usage.c.output_tokens)
        )
        query = sa.select(*sums).select_from(usage).filter_by(**owner).where(usage.c.created_at >= moment)
        return Tokens(*db.execute(query).one())
