"""The Slack stand-in's HTTP side: the Web API with its rate limits and faults, files and response URLs."""

import asyncio
import math
import time
from collections import defaultdict
from dataclasses import dataclass

from aiohttp import web

from tests.standins import slack_rules as rules
from tests.standins.slack_api import BOT_TOKEN, Workspace
from tests.standins.slack_delivery import Courier

SIGN_IN_PAGE = "<!DOCTYPE html><html><head><title>Slack</title></head><body>Sign in to Stand-in</body></html>"
RESPONSE_USES = 5
# Calls allowed in a window of seconds. Posts count per channel: one a second, with short bursts.
RATES = {
    "chat.postMessage": (10, 5),
    "chat.update": (50, 60),
    "conversations.history": (50, 60),
    "conversations.replies": (50, 60),
    "files.info": (100, 60),
    "files.getUploadURLExternal": (100, 60),
    "files.completeUploadExternal": (100, 60),
}
MALFORMED = {"invalid_blocks", "msg_too_long", "no_text", "invalid_arguments", "unknown_method"}


@dataclass
class Call:
    method: str
    arguments: dict
    at: float
    error: str = ""


@dataclass
class Fault:
    error: str = ""
    status: int = 200
    retry_after: int = 0
    delay: float = 0.0
    drop: bool = False
    times: float = 1


class SlackHttp(Workspace):
    def __init__(self, pace=False):
        super().__init__()
        self.pace = pace
        self.calls = []
        self.violations = []  # Requests that broke a documented limit.
        self.responses = {}  # Response URL to the messages sent to it.
        self.faults = {}

    async def __aenter__(self):
        self.courier = Courier()
        self._accepted = defaultdict(list)
        app = web.Application(client_max_size=2**30)
        app.router.add_route("*", "/api/{method}", self._serve_api)
        app.router.add_get("/link/{ticket}", self._serve_link)
        app.router.add_post("/upload/{file}", self._serve_upload)
        app.router.add_get("/files-pri/{team}-{file}/download", self._serve_download)
        app.router.add_get("/signin", self._serve_sign_in)
        app.router.add_post("/respond/{id}", self._serve_response)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self.courier.close()
        await self._runner.cleanup()

    def fail(self, name, error="", **how):
        """Spoil the next `times` calls of an API method, or of "upload", "download" or "response".

        Give an `error` code, an HTTP `status`, `retry_after` for a 429, a `delay`, or `drop=True` to do the
        work and then cut the connection.
        """
        self.faults[name] = Fault(error, **how)

    def called(self, method):
        return [call for call in self.calls if call.method == method]

    async def _serve(self, request, call, work):
        self.calls.append(call)
        fault = self.faults.get(call.method)
        if fault and fault.times > 0:
            fault.times -= 1
        else:
            fault = Fault(retry_after=self._over_the_rate(call))
        if fault.delay:
            await asyncio.sleep(fault.delay)
        if fault.retry_after:
            call.error = "ratelimited"
            headers = {"Retry-After": str(fault.retry_after)}
            return web.json_response({"ok": False, "error": call.error}, status=429, headers=headers)
        if fault.status != 200:
            return web.Response(status=fault.status, text="error")
        try:
            rules.require(not fault.error, fault.error)
            response = work()
        except rules.Refusal as refusal:
            call.error = str(refusal)
            if call.error in MALFORMED and not fault.error:
                self.violations.append((call.method, refusal.body))
            response = web.json_response(refusal.body, status=400 if call.method == "response" else 200)
        if fault.drop and request.transport:
            request.transport.abort()
        response.headers["x-oauth-scopes"] = ",".join(sorted(self.scopes))
        return response

    def _over_the_rate(self, call):
        if not self.pace or call.method not in RATES:
            return 0
        most, seconds = RATES[call.method]
        times = self._accepted[
            call.method, call.arguments["channel"] if call.method == "chat.postMessage" else ""
        ]
        times[:] = [at for at in times if at > call.at - seconds]
        if len(times) >= most:
            return math.ceil(times[0] + seconds - call.at)
        times.append(call.at)
        return 0

    async def _serve_api(self, request):
        name = request.match_info["method"]
        is_json = request.content_type == "application/json"
        arguments = {**request.query, **(await request.json() if is_json else await request.post())}
        token = request.headers.get("Authorization", "").removeprefix("Bearer ") or arguments.pop("token", "")
        call = Call(name, arguments, time.monotonic())
        return await self._serve(
            request, call, lambda: web.json_response(self.invoke(name, token, arguments))
        )

    async def _serve_link(self, request):
        if request.match_info["ticket"] not in self.tickets:
            raise web.HTTPForbidden
        self.tickets.remove(request.match_info["ticket"])
        return await self.courier.serve_socket(request)

    async def _serve_upload(self, request):
        file_id, content = request.match_info["file"], await request.read()

        def store():
            rules.require(len(content) == self.files[file_id]["size"], "invalid_arguments")
            self.contents[file_id] = content
            return web.Response(text=f"OK - {len(content)}")

        return await self._serve(request, Call("upload", {"file": file_id}, time.monotonic()), store)

    async def _serve_download(self, request):
        file_id = request.match_info["file"]

        def content():
            if (
                request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}"
                or "files:read" not in self.scopes
            ):
                return web.Response(status=302, headers={"Location": "/signin"})
            if file_id not in self.files:
                return web.Response(status=404)
            if elsewhere := self.files[file_id].get("redirect"):
                return web.Response(status=302, headers={"Location": elsewhere})
            kind = self.files[file_id].get("mimetype", "application/octet-stream")
            return web.Response(body=self.contents[file_id], content_type=kind)

        return await self._serve(request, Call("download", {"file": file_id}, time.monotonic()), content)

    async def _serve_sign_in(self, request):
        return web.Response(text=SIGN_IN_PAGE, content_type="text/html")

    async def _serve_response(self, request):
        message, sent = await request.json(), self.responses.get(f"{self.url}{request.path}")

        def show():
            if sent is None or len(sent) >= RESPONSE_USES:
                return web.Response(status=404, text="used_url")
            rules.check_message(message.get("text", ""), message.get("blocks", []), 40_000)
            sent.append(message)
            return web.Response(text="ok")

        return await self._serve(request, Call("response", message, time.monotonic()), show)
