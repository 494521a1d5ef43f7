"""The terminal adapter, with replies drawn by the real screen."""

import io
from contextlib import asynccontextmanager, redirect_stdout

from adapters.terminal import TerminalAdapter
from adapters.terminal.screen import Screen


@asynccontextmanager
async def drive(host, tmp_path):
    driver = Driver(host, tmp_path)
    await driver.adapter.start(host)
    try:
        yield driver
    finally:
        await driver.adapter.close()


class Driver:
    secrets = ()

    def __init__(self, host, folder):
        self._host, self._folder = host, folder
        self._output = io.StringIO()
        self.adapter = TerminalAdapter(folder / "out", self._show)

    def _show(self, reply):
        with redirect_stdout(self._output):
            Screen(self._folder / "history").show(reply)

    async def say(self, text, files=None):
        for name, data in (files or {}).items():
            (self._folder / name).write_bytes(data)
        await self._host.submit(self.adapter.message(text, [self._folder / name for name in files or ()]))

    async def seen(self, message):
        return self._output.getvalue(), [
            (path.name, path.read_bytes()) for path in self._folder.glob("out/*")
        ]
