"""The parent's side of child processes: asking the fork server for one, talking to it and ending it."""

import asyncio
import os
import shutil
import signal
import socket
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import Any

from core.runs._lines import MAX_LINE_BYTES, decode, encode
from core.runs._prestart import ServerProcess, take_server
from core.runs._types import SkillError

START_ATTEMPTS = 3
START_SECONDS = 120
END_SECONDS = 10
BUSY_PAUSE_SECONDS = 0.02


class Stream:
    """JSON lines over one end of a socket pair."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer

    @classmethod
    async def over(cls, end: socket.socket) -> "Stream":
        """From here on the event loop owns the socket, even if this call is cancelled."""
        return cls(*await asyncio.open_unix_connection(sock=end, limit=MAX_LINE_BYTES))

    async def send(self, line: bytes) -> None:
        # A peer that has gone shows as the end of its lines.
        with suppress(ConnectionError):
            self._writer.write(line)
            await self._writer.drain()

    async def receive(self) -> bytes:
        """The next whole line; empty at the end. Raises ValueError if it is too long."""
        try:
            line = await self._reader.readline()
        except ConnectionError:
            return b""
        return line if line.endswith(b"\n") else b""

    def hang_up(self) -> None:
        with suppress(OSError):
            self._writer.write_eof()

    def close(self) -> None:
        self._writer.transport.abort()


class Child:
    """`channel` leads to the child. `lifeline` leads to its keeper, which kills it when we hang up or die."""

    def __init__(self, channel: Stream, lifeline: Stream) -> None:
        self.channel = channel
        self.lifeline = lifeline
        self.pid = 0
        self.scratch = ""
        self.killed = False
        self._ending: asyncio.Task[dict[str, Any]] | None = None

    async def started(self) -> bool:
        if line := await self.lifeline.receive():
            hello = decode(line)
            if "error" in hello:
                raise SkillError(f"A process could not be started: {hello['error']}.")
            self.pid, self.scratch = hello["pid"], hello["scratch"]
            self._ending = asyncio.create_task(self._await_report())
        return bool(line)

    async def ended(self) -> dict[str, Any]:
        """The keeper's report, which comes when the child and all its descendants are gone."""
        return await asyncio.shield(self._ending) if self._ending else {}

    def kill(self) -> None:
        self.killed = True
        self.lifeline.hang_up()

    async def stop(self) -> dict[str, Any]:
        """Kill it, and give the keeper's report. A keeper that doesn't answer is cut off."""
        self.kill()
        with suppress(TimeoutError):
            async with asyncio.timeout(END_SECONDS):
                return await self.ended()
        self.lifeline.close()
        return await self.ended()

    async def release(self) -> None:
        """Kill whatever is left, and wait until the keeper has cleared the scratch folder."""
        try:
            if await self.stop():
                with suppress(TimeoutError):
                    async with asyncio.timeout(END_SECONDS):
                        await self.lifeline.receive()
        finally:
            self.channel.close()
            self.lifeline.close()

    async def _await_report(self) -> dict[str, Any]:
        if line := await self.lifeline.receive():
            return dict(decode(line))
        # The keeper itself was killed, so its duties fall to us.
        with suppress(OSError):
            os.killpg(self.pid, signal.SIGKILL)
        await asyncio.to_thread(shutil.rmtree, self.scratch, ignore_errors=True)
        return {"exit_code": -signal.SIGKILL}


class ForkServer:
    """Starts the server when it is first needed, and again whenever it has died."""

    def __init__(self) -> None:
        self._server: ServerProcess | None = None
        self._children: set[Child] = set()

    def start(self) -> ServerProcess:
        if self._server and self._server.process.poll() is not None:
            self._server.kill()
            self._server.reap()
            self._server = None
        self._server = self._server or take_server()
        return self._server

    async def close(self) -> None:
        await asyncio.gather(*(child.stop() for child in self._children))
        if self._server:
            await self._discard(self._server)

    def kill_all(self) -> None:
        for child in self._children:
            child.kill()

    async def preload(self, modules: Sequence[str]) -> None:
        """Have the server import modules whenever no child is waiting to be forked."""
        with suppress(OSError):
            await _send_order(self.start().control, {"later": modules}, [])

    @asynccontextmanager
    async def child(self, order: Mapping[str, Any]) -> AsyncIterator[Child]:
        for _ in range(START_ATTEMPTS):
            server = self.start()
            child = await _order_child(server, order)
            self._children.add(child)
            try:
                if await _starts_in_time(child):
                    yield child
                    return
                if child.killed:
                    raise SkillError("The run was stopped before it began.")
            finally:
                self._children.discard(child)
                await child.release()
            await self._discard(server)
        raise SkillError("The process that runs skills keeps failing to start. The bot's log says why.")

    async def _discard(self, server: ServerProcess) -> None:
        if self._server is server:
            self._server = None
        server.kill()
        await asyncio.to_thread(server.reap)


async def _starts_in_time(child: Child) -> bool:
    try:
        async with asyncio.timeout(START_SECONDS):
            return await child.started()
    except TimeoutError:
        return False


async def _order_child(server: ServerProcess, order: Mapping[str, Any]) -> Child:
    with ExitStack() as on_failure, ExitStack() as once_sent:
        streams, their_ends = [], []
        for _ in ("channel", "lifeline"):
            ours, theirs = socket.socketpair()
            their_ends.append(once_sent.enter_context(theirs))
            streams.append(await Stream.over(ours))
            on_failure.callback(streams[-1].close)
        # If the server is dead, our ends see the other ends close, and the child counts as not started.
        with suppress(OSError):
            await _send_order(server.control, order, their_ends)
        on_failure.pop_all()
    return Child(*streams)


async def _send_order(control: socket.socket, order: Mapping[str, Any], ends: list[socket.socket]) -> None:
    """The order travels in a pipe of its own, so that one byte, which can't be torn, carries it all."""
    reading, writing = os.pipe()
    try:
        with open(writing, "wb") as pipe:
            pipe.write(encode(order))
        while True:
            try:
                socket.send_fds(control, [b"!"], [reading, *(end.fileno() for end in ends)])
                return
            except BlockingIOError:
                await asyncio.sleep(BUSY_PAUSE_SECONDS)
    finally:
        os.close(reading)
