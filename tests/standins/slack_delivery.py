"""How the Slack stand-in reaches the bot: Socket Mode envelopes, or signed HTTP requests."""

import asyncio
import itertools
import json
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlencode

import aiohttp
from aiohttp import web
from slack_sdk.signature import SignatureVerifier

from tests.standins.slack_api import SIGNING_SECRET
from tests.support.host import eventually


@dataclass
class Envelope:
    kind: str
    payload: dict
    attempts: int = 0
    ack_seconds: float | None = None
    """From the attempt that was acknowledged to its acknowledgement."""


class Courier:
    """Events are sent again until they are acknowledged. Commands and interactions get one try."""

    def __init__(self):
        self.events_url = ""  # Set it to deliver by HTTP.
        self.ack_timeout = 3.0
        self.retry_pause = 0.2
        self.connections = 0
        self.sockets = []
        self._stalled = set()
        self._acks = {}
        self._tasks = set()
        self._turn = itertools.count()
        self._http = aiohttp.ClientSession()

    async def close(self):
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._http.close()

    def post(self, envelope):
        task = asyncio.create_task(self._until_acknowledged(envelope))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def deliver(self, envelope, wait=True):
        task = self.post(envelope)
        if wait:
            await asyncio.wait_for(task, 60)
        return envelope

    def stall(self):
        """The open connections stay open and fall silent."""
        self._stalled.update(self.sockets)
        self.sockets.clear()

    async def ask_to_reconnect(self):
        sockets, self.sockets = self.sockets, []
        for socket in sockets:
            await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})

    async def serve_socket(self, request):
        socket = web.WebSocketResponse(autoping=False)
        await socket.prepare(request)
        await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
        self.connections += 1
        self.sockets.append(socket)
        try:
            async for frame in socket:
                if socket in self._stalled:
                    continue
                if frame.type == aiohttp.WSMsgType.PING:
                    await socket.pong(frame.data)
                elif frame.type == aiohttp.WSMsgType.TEXT and (
                    ack := self._acks.get(frame.json()["envelope_id"])
                ):
                    ack.set()
        except ConnectionError:
            pass
        finally:
            if socket in self.sockets:
                self.sockets.remove(socket)
        return socket

    async def _until_acknowledged(self, envelope):
        envelope.ack_seconds = None
        while True:
            if not self.events_url:
                await eventually(lambda: self.sockets, timeout=120)
            send = self._by_http if self.events_url else self._by_socket
            started = time.perf_counter()
            envelope.attempts += 1
            with suppress(TimeoutError, ConnectionError, aiohttp.ClientError):
                if await asyncio.wait_for(send(envelope), self.ack_timeout):
                    envelope.ack_seconds = time.perf_counter() - started
                    return
            if envelope.kind != "events_api":
                return
            await asyncio.sleep(self.retry_pause)

    async def _by_socket(self, envelope):
        if not self.sockets:
            return False
        envelope_id = str(uuid.uuid4())
        frame = {"type": envelope.kind, "envelope_id": envelope_id, "payload": envelope.payload}
        frame["accepts_response_payload"] = envelope.kind != "events_api"
        if envelope.kind == "events_api":
            frame.update(
                retry_attempt=envelope.attempts - 1, retry_reason="timeout" * (envelope.attempts > 1)
            )
        self._acks[envelope_id] = asyncio.Event()
        try:
            await self.sockets[next(self._turn) % len(self.sockets)].send_json(frame)
            return await self._acks[envelope_id].wait()
        finally:
            del self._acks[envelope_id]

    async def _by_http(self, envelope):
        if envelope.kind == "events_api":
            body, kind = json.dumps(envelope.payload), "application/json"
        else:
            form = (
                {"payload": json.dumps(envelope.payload)}
                if envelope.kind == "interactive"
                else envelope.payload
            )
            body, kind = urlencode(form), "application/x-www-form-urlencoded"
        headers = {"Content-Type": kind, **signed(body)}
        if envelope.attempts > 1:
            headers.update(
                {"X-Slack-Retry-Num": str(envelope.attempts - 1), "X-Slack-Retry-Reason": "http_error"}
            )
        async with self._http.post(self.events_url, data=body, headers=headers) as response:
            return response.status == 200


def signed(body, secret=SIGNING_SECRET, age=0):
    timestamp = str(int(time.time() - age))
    signature = SignatureVerifier(secret).generate_signature(timestamp=timestamp, body=body)
    return {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": signature}
