"""The real `slashsheet` program, in a process of its own."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import psutil

from tests.support.host import eventually

SLASHSHEET = (sys.executable, "-m", "bot")
ROOT = Path(__file__).resolve().parents[2]
_SETTING_PREFIXES = ("SLASHSHEET_", "SKILLBOX_", "SLACK_", "TELEGRAM_", "MATRIX_", "TEAMS_", "OPENAI_")
_START_SECONDS = 90


def environment(home, **settings):
    """Nothing of the developer's own settings, and no proxy between the bot and its stand-ins."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_SETTING_PREFIXES) and not name.lower().endswith("_proxy")
    }
    return {**kept, "SLASHSHEET_HOME": str(home), **{name: str(value) for name, value in settings.items()}}


def slashsheet(folder, *arguments, stdin=None, **settings):
    """Run a command in `folder`, with its home folder below it."""
    env = environment(Path(folder) / "home", **settings)
    command = [*SLASHSHEET, *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, env=env, input=stdin, capture_output=True, text=True, timeout=150
    )


def run_json(folder, text, *arguments, **settings):
    done = slashsheet(folder, "run", text, "--json", *arguments, **settings)
    assert done.stdout, done.stderr
    return {**json.loads(done.stdout), "exit_code": done.returncode}


class Bot:
    def __init__(self, home, role="all", program=SLASHSHEET, **settings):
        self.home, self.role, self._program = Path(home), role, program
        defaults = {"SLASHSHEET_PORT": 0, "SLASHSHEET_RATE_LIMIT": 0, "SLASHSHEET_DRAIN_SECONDS": 5}
        self.env = environment(home, **{**defaults, **settings})
        self._log_path = self.home.parent / f"serve-{uuid.uuid4().hex[:6]}.log"
        self.process = self.url = None

    @property
    def pid(self):
        return self.process.pid

    def log(self):
        return self._log_path.read_text()

    def descendants(self):
        return psutil.Process(self.pid).children(recursive=True)

    async def start(self, ready=True):
        """With `ready`, wait until every platform is connected."""
        self.home.mkdir(parents=True, exist_ok=True)
        with self._log_path.open("a") as log:
            earlier = len(self.log())
            command = [*self._program, "serve", "--role", self.role]
            self.process = subprocess.Popen(command, cwd=self.home, env=self.env, stdout=log, stderr=log)

        def address():
            assert self.process.poll() is None, self.log()
            return re.search(r"Listening on (http://\S+)", self.log()[earlier:])

        self.url = (await eventually(address, _START_SECONDS))[1]
        deadline = time.monotonic() + _START_SECONDS
        while ready and (report := await self.get("/readyz"))[0] != 200:
            assert self.process.poll() is None and time.monotonic() < deadline, (report, self.log())
            await asyncio.sleep(0.05)

    async def get(self, path):
        async with aiohttp.ClientSession() as session, session.get(self.url + path) as response:
            return response.status, await response.text()

    async def is_idle(self):
        """No job is queued or running, on any server."""
        await asyncio.sleep(0.05)
        return "\nslashsheet_jobs_unfinished 0.0\n" in (await self.get("/metrics"))[1]

    async def kill(self):
        await self.stop(signal.SIGKILL)

    async def stop(self, number=signal.SIGTERM):
        if self.process and self.process.poll() is None:
            self.process.send_signal(number)
            await eventually(lambda: self.process.poll() is not None, 60)
        return self.process and self.process.returncode


def is_gone(process):
    """A zombie counts: in a container, nobody may be there to collect it."""
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@asynccontextmanager
async def serving(home, role="all", ready=True, **settings):
    """The rate limit is off unless a test sets it."""
    bot = Bot(home, role, **settings)
    try:
        await bot.start(ready)
        yield bot
    finally:
        await bot.kill()
