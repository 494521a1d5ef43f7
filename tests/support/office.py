"""One real server with Slack, Telegram, the HTTP API and a model, and ways to ask and inspect it."""

import asyncio
import json
import os
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import aiohttp

from tests.standins.model import ModelServer
from tests.support.host import eventually
from tests.support.serve import serving
from tests.support.stage import open_stage

ANA, BO, ADMIN = "U0ANA", "U0BO", "U0ADMIN"
API_ADMIN = "ops@corp.example"
_API_TOKEN = "a-token-that-is-long-enough"


def holders_of(home, text):
    """The files below `home` whose bytes or names hold the text."""
    found = []
    # The server may be erasing meanwhile: `os.walk` passes over a folder that is gone, where `rglob` raises.
    for parent, folders, files in os.walk(home):
        for path in (Path(parent, name) for name in folders + files):
            with suppress(FileNotFoundError):
                if text in path.name or (path.is_file() and text.encode() in path.read_bytes()):
                    found.append(path)
    return found


@dataclass
class Office:
    stage: object
    model: object
    bot: object

    @property
    def slack(self):
        return self.stage.slack

    @property
    def telegram(self):
        return self.stage.telegram

    async def settled(self, request):
        """All that was said in answer, once no job is left."""
        await self.slack.wait_for_reply(request)
        await eventually(self.bot.is_idle, 60)
        return self.slack.answer(request)

    async def slash(self, channel, line, user=ANA):
        return await self.settled(await self.slack.slash(channel, line, user=user))

    async def mention(self, channel, text, files=None, user=ANA, **options):
        return await self.settled(await self.slack.mention(channel, text, files, user=user, **options))

    async def dialog(self, channel, line, files, user=ANA, **options):
        request = await self.slack.slash(channel, line, user=user)
        return await self.settled(await self.slack.submit_dialog(request, files, user=user, **options))

    async def api(self, chat, text, files=None, user="api"):
        form = aiohttp.FormData({"text": text, "user": user}, default_to_multipart=True)
        for name, content in (files or {}).items():
            form.add_field("file", content, filename=name)
        url, headers = (
            f"{self.bot.url}/api/v1/chats/{chat}/messages?wait=60",
            {"Authorization": f"Bearer {_API_TOKEN}"},
        )
        async with (
            aiohttp.ClientSession() as session,
            session.post(url, data=form, headers=headers) as response,
        ):
            text = "\n".join(reply["text"] for reply in (await response.json())["replies"])
        await eventually(self.bot.is_idle, 60)
        return text

    async def last_run(self, command):
        """Each of its agents' request and result."""

        def read():
            run = max((self.bot.home / "outputs" / command).iterdir(), key=lambda run: run.stat().st_mtime_ns)
            names = ("work/request.json", "result.json")
            agents = sorted((run / "agents").iterdir())
            return [tuple(json.loads((agent / name).read_text()) for name in names) for agent in agents]

        await eventually(self.bot.is_idle, 60)
        return await asyncio.to_thread(read)


@asynccontextmanager
async def open_office(home, pace=False, before_start=lambda _stage: None, **settings):
    ours = {"SLASHSHEET_ADMINS": f"slack:{ADMIN},http:{API_ADMIN}", "SLASHSHEET_API_TOKEN": _API_TOKEN}
    async with open_stage(home, pace) as stage, ModelServer() as model:
        before_start(stage)
        async with serving(home, **{**stage.env(), **model.env(), **ours, **settings}) as bot:
            yield Office(stage, model, bot)
