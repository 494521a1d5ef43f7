"""The core as an adapter sees it, in memory."""

import asyncio
import inspect
import time

from core.chat import Command, UserError

COMMANDS = (
    Command("analyze", "Summarise a spreadsheet", "[file]"),
    Command("sql", "Query a spreadsheet", "QUERY"),
    Command("month-end", "Close the month", builtin=False),
    Command("help", "List the commands", "[command]", control=True),
    Command("start", "Say hello", control=True),
    Command("stop", "Stop the current run", control=True),
)


async def eventually(condition, timeout=30):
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
    def __init__(self):
        self.values = {}

    async def get(self, key):
        return self.values.get(key)

    async def put(self, key, value):
        self.values[key] = value


class FakeHost:
    """Records what an adapter submits. Tests steer it through its attributes."""

    def __init__(self, state=None):
        self.state = state or FakeNotes()
        self.messages = []  # Every successful submit, redeliveries included.
        self.store_down = False
        self.refused = 0  # Submits that failed because the store was down.
        self.table = list(COMMANDS)
        self.unlisted = {"allow"}  # Commands that exist, but not in the caller's table.
        self.strangers = set()  # Ids of users who are not admitted.
        self.file_lacking = False
        self.requesters = {}  # (chat id, thread) to user id.
        self.holds_lease = True
        self.leases_asked = 0
        self.moves = []
        self.deletions = []  # File id, and the chat's id or None.

    async def submit(self, message):
        if self.store_down:
            self.refused += 1
            raise UserError("The store is down.")  # The real store's error is a UserError too.
        self.messages.append(message)

    async def admits(self, chat, user):
        return user.id not in self.strangers

    async def lacks_file(self, message):
        return self.file_lacking

    async def commands(self, chat=None, user=None):
        return self.table

    async def is_command(self, chat, name):
        return name.lower().replace("_", "-") in (*self.unlisted, *(row.name for row in self.table))

    async def requester(self, chat, thread):
        return self.requesters.get((chat.id, thread))

    async def lease(self, name, seconds):
        self.leases_asked += 1
        return self.holds_lease

    async def chat_moved(self, old, new):
        self.moves.append((old, new))

    async def file_deleted(self, platform, file_id, chat=None):
        self.deletions.append((file_id, chat and chat.id))

    async def received(self, count=1):
        """Wait for the `count`th message and return it."""
        await eventually(lambda: len(self.messages) >= count)
        return self.messages[count - 1]
