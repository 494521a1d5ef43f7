"""The Telegram adapter, connected to the stand-in."""

from contextlib import asynccontextmanager
from dataclasses import dataclass

from adapters.telegram._adapter import TelegramAdapter
from adapters.telegram._config import TelegramConfig
from tests.standins.telegram import TelegramServer
from tests.support.host import eventually


@asynccontextmanager
async def started(telegram, host, *, receive=True, **settings):
    defaults = {"token": telegram.token, "api_url": telegram.url, "pace": False}
    adapter = TelegramAdapter(TelegramConfig(**defaults | settings))
    await adapter.start(host, receive=receive)
    try:
        yield adapter
    finally:
        await adapter.close()


@asynccontextmanager
async def drive(host, tmp_path):
    async with TelegramServer() as telegram, started(telegram, host) as adapter:
        await eventually(lambda: adapter.health().connected)
        yield Driver(telegram, adapter)


@dataclass
class Driver:
    telegram: TelegramServer
    adapter: TelegramAdapter

    @property
    def secrets(self):
        return (self.telegram.token.partition(":")[2],)

    async def say(self, text, files=None):
        if files:
            [(name, data)] = files.items()
            self.telegram.send_document(name, data, text)
        else:
            self.telegram.send_text(text)

    async def redeliver(self):
        self.telegram.redeliver()

    async def seen(self, message):
        sent = self.telegram.replies(int(message.chat.id))
        text = "\n".join(item.text for item in sent if item.kind == "text")
        return text, [(item.file_name, item.data) for item in sent if item.file_name]

    def break_uploads(self, broken):
        self.telegram.mend()
        if broken:
            self.telegram.fail("sendDocument", times=100)
