"""The Slack adapter, connected to the stand-in."""

import math
from contextlib import asynccontextmanager
from dataclasses import dataclass

from adapters.slack._adapter import SlackAdapter
from adapters.slack._config import SlackConfig
from tests.standins.slack import SlackServer
from tests.standins.slack_api import APP_TOKEN, BOT_TOKEN
from tests.support.host import eventually


def config_for(slack, **changes):
    settings = {"bot_token": BOT_TOKEN, "app_token": APP_TOKEN, "api_url": f"{slack.url}/api/", "pace": False}
    return SlackConfig(**{**settings, **changes})


@asynccontextmanager
async def running(slack, host, **changes):
    adapter = SlackAdapter(config_for(slack, **changes))
    await adapter.start(host)
    try:
        await eventually(lambda: adapter.health().connected)
        yield adapter
    finally:
        await adapter.close()


@dataclass
class Driver:
    slack: SlackServer
    adapter: SlackAdapter
    secrets = (BOT_TOKEN, APP_TOKEN)

    async def say(self, text, files=None):
        typed = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        self._last = await self.slack.dm(typed, files, wait=False)

    async def redeliver(self):
        await self.slack.redeliver(self._last)

    async def seen(self, message):
        answer = self.slack.seen(message.chat.id)
        return answer.text, answer.files

    def break_uploads(self, broken):
        self.slack.fail("upload", status=500, times=math.inf if broken else 0)


@asynccontextmanager
async def drive(host, tmp_path):
    async with SlackServer() as slack, running(slack, host) as adapter:
        slack.courier.ack_timeout = 0.5
        yield Driver(slack, adapter)
        assert not slack.violations
