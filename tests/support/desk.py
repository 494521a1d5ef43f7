"""The dispatcher in this process, with a real store and real children, behind a fake platform."""

import asyncio
import itertools
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from bot._settings import settings_from
from bot._wiring import open_services
from core.chat import Capabilities, Chat, FileRef, Health, Message, Posted, User
from core.dispatch import Dispatcher, Pipeline

_ids = itertools.count(1)


@dataclass
class FakePlatform:
    platform: str = "fake"
    capabilities: Capabilities = field(default_factory=Capabilities)
    contents: dict = field(default_factory=dict)
    history: dict = field(default_factory=dict)
    fetched: list = field(default_factory=list)
    statuses: list = field(default_factory=list)
    sent: list = field(default_factory=list)
    send_faults: list = field(default_factory=list)

    def health(self):
        return Health(True)

    def spell(self, command):
        return f"/{command}"

    async def resolve(self, message):
        return message

    async def recent_files(self, chat):
        return self.history.get(chat.id, [])

    async def fetch(self, file, target, max_bytes):
        self.fetched.append(file.name)
        target.write_bytes(self.contents[file.id])

    async def show_status(self, to, text, receipts, status):
        self.statuses.append((to.id, text))
        return status or Posted(f"status-{to.id}", f"thread-{to.id}" if to.opens_thread else to.thread)

    async def send(self, to, reply, receipts, status):
        if self.send_faults:
            raise self.send_faults.pop(0)
        self.sent.append((to.id, reply))
        return status or Posted(f"reply-{to.id}", to.thread)


class Desk:
    """`submit` only stores a job; `work` runs it; `ask` does both and returns the last reply."""

    def __init__(self, services, platform):
        self.services, self.platform, self.store = services, platform, services.store
        self.finished, self.jobs = [], {}
        self.pipeline = Pipeline(services, self.finished.append)
        self.host = Dispatcher(services, self._hold, "process")
        self.new_chat()

    def new_chat(self, private=True):
        self.chat = Chat(self.platform.platform, f"c{next(_ids)}", private=private)
        return self.chat

    def file(self, name, content="Item,Amount\na,1\nb,2\n", by="1"):
        reference = FileRef(f"f{next(_ids)}", name, shared_by=User(by, f"user{by}"), shared_at=time.time())
        self.platform.contents[reference.id] = content.encode() if isinstance(content, str) else content
        return reference

    def message(self, text, *files, user="1", **fields):
        sender = user if isinstance(user, User) else User(user, f"user{user}")
        return replace(Message(f"m{next(_ids)}", self.chat, sender, text, files=files), **fields)

    async def _hold(self, job):
        self._started = job

    async def submit(self, message):
        self._started = None
        await self.host.submit(message)
        return self._started

    async def work(self, job):
        await (await self.pipeline.attempt(job.id)).run_all()

    async def begin(self, message):
        """Run a job in the background."""
        return asyncio.create_task(self.work(await self.submit(message)))

    def replies(self, message):
        return [reply for to, reply in self.platform.sent if to == message.id]

    async def ask(self, text, *files, **fields):
        message = self.message(text, *files, **fields)
        await self.work(await self.submit(message))
        return self.replies(message)[-1]

    async def overhear(self, *files, **fields):
        assert await self.submit(self.message("", *files, addressed=False, **fields)) is None


@asynccontextmanager
async def open_desk(home, platform=None, **variables):
    """Users 1 and 2 are allowed and 9 is an admin, unless the variables say otherwise."""
    defaults = {
        "SLASHSHEET_ALLOW": "fake:1,fake:2",
        "SLASHSHEET_ADMINS": "fake:9",
        "SLASHSHEET_RATE_LIMIT": 0,
    }
    values = {name: str(value) for name, value in {**defaults, "SLASHSHEET_HOME": home, **variables}.items()}
    platform = platform or FakePlatform()
    async with open_services(settings_from(values), [platform], warm=False) as services:
        yield Desk(services, platform)
