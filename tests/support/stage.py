"""Both platforms' stand-ins and two small skills, for holding a real server's job at any of its steps."""

import asyncio
import itertools
import json
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import psutil

from tests.standins.slack import SlackServer
from tests.standins.slack_rules import require
from tests.standins.telegram import TelegramServer
from tests.support.host import eventually

TELEGRAM_USERS = range(1000, 1400)
_ECHO = """
def run(ctx):
    ctx.events.emit("ran")
    tag, *files = ctx.args
    for name in files:
        ctx.artifacts.write_text(f"{tag}-{name}.txt", tag)
    return f"Echo {tag}."
"""
_HOLD = """
import pathlib, subprocess, sys, time

def run(ctx):
    released = pathlib.Path(__file__).with_name(ctx.arguments)
    if not released.exists():
        subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(170)", ctx.arguments])
    while not released.exists():
        time.sleep(0.05)
    return f"Released {ctx.arguments}."
"""


@dataclass
class Gate:
    method: str
    matches: object
    delivered: bool
    reached: asyncio.Event = field(default_factory=asyncio.Event)
    opened: asyncio.Event = field(default_factory=asyncio.Event)


class GatedTelegram(TelegramServer):
    def __init__(self, **options):
        super().__init__(**options)
        self._gates = []
        self.polls = self.most_polls = 0

    def gate(self, method, matches, delivered=False):
        """The next such call waits until the gate is opened. With `delivered`, after it is carried out."""
        self._gates.append(Gate(method, matches, delivered))
        return self._gates[-1]

    async def _call(self, method, params):
        gate = next((each for each in self._gates if each.method == method and each.matches(params)), None)
        if gate is None:
            return await super()._call(method, params)
        self._gates.remove(gate)
        result = gate.delivered and await super()._call(method, params)
        gate.reached.set()
        await gate.opened.wait()
        return result or await super()._call(method, params)

    async def _api_get_updates(self, **params):
        self.polls += 1
        self.most_polls = max(self.most_polls, self.polls)
        try:
            return await super()._api_get_updates(**params)
        finally:
            self.polls -= 1


class PatchySlack(SlackServer):
    def __init__(self, **options):
        super().__init__(**options)
        self.failing_uploads = set()  # The channels in which sharing a file keeps failing.

    def _share_or_fail(self, call, work):
        shares = call.method == "files.completeUploadExternal"
        require(not (shares and call.arguments["channel_id"] in self.failing_uploads), "internal_error")
        return work()

    async def _serve(self, request, call, work):
        return await super()._serve(request, call, lambda: self._share_or_fail(call, work))


class Stage:
    """`/echo TAG [NAME…]` answers at once, with a file for each name. `/hold TAG` waits for `release`."""

    def __init__(self, home, slack, telegram):
        self.home, self.slack, self.telegram = home, slack, telegram
        self._users = iter(TELEGRAM_USERS)
        self._tags = itertools.count(1)
        for name, code in (("echo", _ECHO), ("hold", _HOLD)):
            folder = home / "skills" / name
            folder.mkdir(parents=True, exist_ok=True)
            manifest = {"name": name, "entry": "main:run", "description": "For a test", "files": "none"}
            (folder / "skill.json").write_text(json.dumps(manifest))
            (folder / "main.py").write_text(code)

    def env(self):
        allow = ",".join(f"telegram:{user}" for user in TELEGRAM_USERS)
        return {
            **self.slack.env(),
            **self.telegram.env(),
            "SLASHSHEET_ALLOW": allow,
            "SLASHSHEET_PACE_SENDS": int(self.telegram.pace),
        }

    def new_user(self):
        return next(self._users)

    def seen(self, user):
        """Each of the bot's Telegram messages to this person: its text, or its file's name."""
        return [sent.file_name or sent.text for sent in self.telegram.replies(user)]

    async def answer(self, user, containing):
        await eventually(lambda: any(containing in line for line in self.seen(user)), 60)

    async def hold(self, *bots):
        """Start a run that waits, in a new chat, and see which of these servers has it."""
        user, tag = self.new_user(), f"held{next(self._tags)}"
        self.telegram.send_text(f"/hold {tag}", user=user)
        return Held(self, user, tag, *await eventually(lambda: running(tag, bots), 60))


@dataclass
class Held:
    stage: Stage
    user: int
    tag: str
    bot: object
    child: psutil.Process
    """A program that the skill started."""

    async def release(self):
        (self.stage.home / "skills" / "hold" / self.tag).touch()
        await self.stage.answer(self.user, f"Released {self.tag}.")


def running(tag, bots):
    for bot in bots:
        for process in bot.descendants():
            with suppress(psutil.Error):
                if process.cmdline()[-1:] == [tag]:
                    return bot, process
    return None


@asynccontextmanager
async def open_stage(home, pace=False):
    """With `pace`, both platforms enforce their rate limits and the bot keeps to them."""
    async with PatchySlack(pace=pace) as slack, GatedTelegram(pace=pace) as telegram:
        yield Stage(home, slack, telegram)
