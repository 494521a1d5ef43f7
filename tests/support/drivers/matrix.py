"""The Matrix adapter, connected to a real Synapse."""

import json
from contextlib import asynccontextmanager

from adapters.matrix._adapter import MatrixAdapter
from adapters.matrix._homeserver import Homeserver
from tests.support.host import eventually
from tests.support.synapse import synapse


class Driver:
    def __init__(self, host, bot, person):
        self.host, self.bot, self.person = host, bot, person
        self.secrets = (bot.token,)
        self.adapter = MatrixAdapter(Homeserver(*bot.env().values()), pace=False)
        self._key = f"matrix:sync:{bot.id}"

    async def start(self):
        await self.adapter.start(self.host)
        await eventually(lambda: self.adapter.health().connected)

    async def joined(self, *others, **options):
        """A new room with the bot in it, whose greeting is set aside."""
        room = await self.person.room(self.bot, *others, **options)
        for other in others:
            await other.join(room)
        greeting = await eventually(lambda: [each for each in self.host.messages if each.chat.id == room])
        self.host.messages.remove(greeting[0])
        return room

    async def say(self, text, files=None):
        self._before = json.loads(self.host.state.values[self._key])
        if files:
            await self.person.share(self.room, *next(iter(files.items())), text)
        else:
            await self.person.say(self.room, text)

    async def redeliver(self):
        """As after a crash between storing a message and storing the token."""
        await self.adapter.stop_receiving()
        self.host.state.values[self._key] = json.dumps(self._before)
        await self.start()

    async def seen(self, message):
        seen = await self.person.seen(message.chat.id, self.bot)
        return seen.text, seen.files

    def break_uploads(self, broken):
        synapse().break_uploads(broken)


@asynccontextmanager
async def drive(host, tmp_path):
    driver = Driver(host, await synapse().person("Sheet"), await synapse().person("Ana"))
    try:
        await driver.start()
        driver.room = await driver.joined()
        yield driver
    finally:
        await driver.adapter.close()
