"""The core as an adapter sees it, in memory."""

import asyncio
import inspect
import time
from collections.abc import Callable, Sequence
from typing import Any

from core.chat import Chat, Command, Message, User, UserError

COMMANDS = (
    Command("analyze", "Summarise a spreadsheet", "[file]"),
    Command("sql", "Query a spreadsheet", "QUERY"),
    Command("month-end", "Close the month", builtin=False),
    Command("help", "List the commands", "[command]", control=True),
    Command("start", "Say hello", control=True),
    Command("stop", "Stop the current run", control=True),
)


async def eventually(condition: Callable[[], Any], timeout: float = 30) -> Any:
    """Wait until `condition()`, plain or async, gives something true, and return that."""
    deadline = time.monotonic() + timeout
    while True:
        value = condition()
        if value := (await value if inspect.isawaitable(value) else value):
            return value
        if time.monotonic() > deadline:
            raise TimeoutError(f"still false after {timeout} s: {condition}")
        await asyncio.sleep(0.005)


class FakeNotes:
    def __init__(self) -> None:
        self.values: dict[str, str] = {}

    async def get(self, key: str) -> str | None:
        return self.values.get(key)

    async def put(self, key: str, value: str) -> None:
        self.values[key] = value


class FakeHost:
    """Records what an adapter submits. Tests steer it through its attributes."""

    def __init__(self, state: FakeNotes | None = None) -> None:
        self.state = state or FakeNotes()
        self.messages: list[Message] = []  # Every successful submit, redeliveries included.
        self.store_down = False
        self.refused = 0  # Submits that failed because the store was down.
        self.table = list(COMMANDS)
        self.unlisted = {"allow"}  # Commands that exist, but not in the caller's table.
        self.strangers: set[str] = set()  # Ids of users who are not admitted.
        self.file_lacking = False
        self.requesters: dict[tuple[str, str], str] = {}  # (chat id, thread) to user id.
        self.holds_lease = True
        self.leases_asked = 0
        self.moves: list[tuple[Chat, Chat]] = []
        self.deletions: list[tuple[str, str | None]] = []  # File id, and the chat's id or None.

    async def submit(self, message: Message) -> None:
        if self.store_down:
            self.refused += 1
            raise UserError("The store is down.")  # The real store's error is a UserError too.
        self.messages.append(message)

    async def admits(self, chat: Chat, user: User) -> bool:
        return user.id not in self.strangers

    async def lacks_file(self, message: Message) -> bool:
        return self.file_lacking

    async def commands(self, chat: Chat | None = None, user: User | None = None) -> Sequence[Command]:
        return self.table

    async def is_command(self, chat: Chat, name: str) -> bool:
        return name.lower().replace("_", "-") in (*self.unlisted, *(row.name for row in self.table))

    async def requester(self, chat: Chat, thread: str) -> str | None:
        return self.requesters.get((chat.id, thread))

    async def lease(self, name: str, seconds: float) -> bool:
        self.leases_asked += 1
        return self.holds_lease

    async def chat_moved(self, old: Chat, new: Chat) -> None:
        self.moves.append((old, new))

    async def file_deleted(self, platform: str, file_id: str, chat: Chat | None = None) -> None:
        self.deletions.append((file_id, chat.id if chat else None))

    async def received(self, count: int = 1) -> Message:
        """Wait for the `count`th message and return it."""
        await eventually(lambda: len(self.messages) >= count)
        return self.messages[count - 1]
