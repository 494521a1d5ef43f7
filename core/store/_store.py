"""One handle on everything that is stored."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from core.store._blobs import Blobs
from core.store._conversations import Conversations
from core.store._database import Database
from core.store._erasing import Eraser
from core.store._files import Files
from core.store._jobs import Inbox, Jobs
from core.store._leases import Leases
from core.store._people import People
from core.store._schedules import Schedules
from core.store._settings import AccessRules, Preferences, StoredNotes, Usage
from core.store._upgrade import upgrade

_R = TypeVar("_R")


class Store:
    def __init__(self, home: Path, url: str = "") -> None:
        """Open the database, creating or upgrading it. By default it is SQLite in the home folder."""
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.home = home
        self.database = database = Database.of(home, url)
        # Two processes that switch a new SQLite file to WAL at once would fail, not wait.
        with FileLock(home / "schema.lock"):
            database.transact_now(upgrade)
        self.blobs = Blobs(home)
        self.jobs = Jobs(database)
        self.conversations = Conversations(database)
        self.files = Files(database)
        self.access = AccessRules(database)
        self.preferences = Preferences(database)
        self.usage = Usage(database)
        self.leases = Leases(database)
        self.schedules = Schedules(database)
        self.people = People(database)
        self.eraser = Eraser(database)
        self.state = StoredNotes(database, scope="")

    def receipts(self, job_id: str, send: str) -> StoredNotes:
        return StoredNotes(self.database, scope=job_id, prefix=f"{send}/")

    async def receive(self, chat: str, accept: Callable[[Inbox], _R]) -> _R:
        return await self.database.transact(lambda db: accept(Inbox(db, chat)))

    def close(self) -> None:
        self.database.close()
