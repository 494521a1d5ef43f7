"""The Teams adapter, connected to the stand-in."""

from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import TestServer

from adapters.teams._adapter import TeamsAdapter
from adapters.teams._config import TeamsConfig
from tests.standins.teams import CLIENT_ID, CONSENT, SECRET, TENANT, TeamsServer, config_fields


def config_for(teams, secret=SECRET):
    return TeamsConfig(CLIENT_ID, secret, TENANT, pace=False, **config_fields(teams.url))


@asynccontextmanager
async def drive(host, tmp_path):
    async with TeamsServer() as teams:
        adapter, app = TeamsAdapter(config_for(teams)), web.Application()
        adapter.add_routes(app)
        await adapter.start(host)
        async with TestServer(app) as server:
            teams.bot_url = f"http://127.0.0.1:{server.port}"
            try:
                yield Driver(teams, adapter)
            finally:
                await adapter.close()


class Driver:
    secrets = (SECRET, "short-lived-grant")

    def __init__(self, teams, adapter):
        self.teams, self.adapter = teams, adapter
        self.person = teams.person("Ana")
        self.chat = teams.own_chat(self.person)

    async def say(self, text, files=None):
        self._last = await self.teams.say(self.person, self.chat, text, files)

    async def redeliver(self):
        await self.teams.deliver(self._last)

    async def seen(self, message):
        return self.teams.text(self.chat), await self.teams.files(self.person)

    def break_uploads(self, broken):
        self.teams.faults = [
            (lambda attachment: attachment["contentType"] == CONSENT, web.HTTPBadGateway)
        ] * broken
