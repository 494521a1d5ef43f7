"""A scripted model on loopback that speaks Chat Completions and Responses, and is strict about both.

    async with ModelServer() as model:
        model.script(call("query", sql="SELECT sum(Amount) FROM data"), say("The total is 60."))
        ...  # point the product at model.url, or start it with model.env()
        assert "60" in model.requests[1].results[0]

A script item is a move, or a function from the `Seen` request to one. A request that breaks the protocol, or
that comes after the script's end, gets a 400 and fails the test when the block ends.
"""

import asyncio
import itertools
import json
import re
from collections import deque
from dataclasses import dataclass, field

from aiohttp import web

KEY = "sk-standin-0123456789abcdef"
MODEL = "standin-model"
REFUSED_PARAMETERS = {"max_tokens", "temperature", "top_p", "stop", "stream", "previous_response_id"}


@dataclass(frozen=True)
class Say:
    text: str | None = None
    calls: tuple = ()
    tokens: tuple | None = (100, 20)
    cut_off: bool = False


@dataclass(frozen=True)
class Raw:
    body: str
    status: int = 200
    content_type: str = "application/json"
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Hang:
    """Never answers. `reached` is set when the request arrives and `dropped` when the client hangs up."""

    reached: asyncio.Event = field(default_factory=asyncio.Event)
    dropped: asyncio.Event = field(default_factory=asyncio.Event)


def say(text, **options):
    return Say(text, **options)


def call(tool, arguments=None, /, **named):
    """One tool call. A string in `arguments` is sent as it is, valid JSON or not."""
    return Say(calls=((tool, json.dumps(named) if arguments is None else arguments),))


def together(*moves):
    return Say(calls=tuple(each for move in moves for each in move.calls))


def error(status, message="It failed.", code=None):
    body = json.dumps({"error": {"message": message, "type": "error", "code": code, "param": None}})
    return Raw(body, status, headers={"retry-after-ms": "1"})


def html_page():
    return Raw("<!DOCTYPE html><html><body>Sign in</body></html>", content_type="text/html")


def context_full():
    return error(400, "This model's maximum context length is 8192 tokens.", "context_length_exceeded")


@dataclass(frozen=True)
class Seen:
    """A request, read the same way for both APIs."""

    api: str
    body: dict
    text: str

    @property
    def items(self):
        return self.body["messages" if self.api == "chat" else "input"]

    def said(self, role):
        contents = [item.get("content") for item in self.items if item.get("role") == role]
        return [c if isinstance(c, str) else "".join(part["text"] for part in c) for c in contents if c]

    @property
    def system(self):
        return self.body.get("instructions") or "\n".join(self.said("system"))

    @property
    def user(self):
        return self.said("user")[-1]

    @property
    def results(self):
        outputs = [item["output"] for item in self.items if item.get("type") == "function_call_output"]
        return self.said("tool") or outputs

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", ())]


class ModelServer:
    def __init__(self):
        self.requests = []
        self.faults = []
        self._moves = deque()
        self._ids = itertools.count(1)
        self._issued = {}

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/v1/chat/completions", self._handle)
        app.router.add_post("/v1/responses", self._handle)
        self.add_routes(app)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, kind, *_):
        await self._runner.cleanup()
        assert kind or not self.faults, self.faults

    def add_routes(self, app):
        """A vendor's own."""

    def env(self):
        return {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": KEY, "SLASHSHEET_MODEL": MODEL}

    def script(self, *moves):
        """Replace the script, and forget the requests so far."""
        self._moves = deque(moves)
        self.requests = []

    async def _handle(self, request):
        if request.headers.get("Authorization") != f"Bearer {KEY}":
            given = request.headers.get("Authorization", "").removeprefix("Bearer ")
            return respond(error(401, f"Incorrect API key provided: {given}", "invalid_api_key"))
        text = await request.text()
        return await self.answer(
            Seen("chat" if "chat" in request.path else "responses", json.loads(text), text)
        )

    async def answer(self, seen):
        self.requests.append(seen)
        try:
            self._validate(seen)
            assert self._moves, "the script has ended"
        except (AssertionError, KeyError) as fault:
            self.faults.append(repr(fault))
            return respond(error(400, repr(fault)))
        move = self._moves.popleft()
        move = move(seen) if callable(move) else move
        if isinstance(move, Hang):
            move.reached.set()
            try:
                await asyncio.Future()
            finally:
                move.dropped.set()
        if isinstance(move, Raw):
            return respond(move)
        return web.json_response(self._completion(move) if seen.api == "chat" else self._response(move))

    def _validate(self, seen):
        body = seen.body
        assert body["model"], "no model"
        assert not REFUSED_PARAMETERS & set(body), f"refused: {REFUSED_PARAMETERS & set(body)}"
        assert None not in body.values(), "a parameter is null"
        assert body.get("tools") != [], "tools is empty"
        for tool in body.get("tools", ()):
            assert tool["type"] == "function" and ("function" in tool) == (seen.api == "chat"), "tool shape"
            function = tool.get("function", tool)
            assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", function["name"]), "tool name"
            assert function["parameters"]["type"] == "object", "tool parameters"
        (self._validate_chat if seen.api == "chat" else self._validate_responses)(body)

    def _validate_chat(self, body):
        waiting = set()
        for message in body["messages"]:
            if message["role"] == "tool":
                assert isinstance(message["content"], str), "tool content is not text"
                waiting.remove(message["tool_call_id"])
                continue
            assert not waiting, f"unanswered calls: {waiting}"
            assert message.get("content") or message.get("tool_calls"), "an empty message"
            for each in message.get("tool_calls", ()):
                waiting.add(each["id"])
                assert isinstance(each["function"]["arguments"], str), "arguments are not text"
                if each["id"] in self._issued:
                    assert message["reasoning_content"] == self._issued[each["id"]], "reasoning changed"
                    assert each["extra_content"]["google"]["thought_signature"], "no thought signature"
        assert not waiting, f"unanswered calls: {waiting}"

    def _validate_responses(self, body):
        assert body["store"] is False, "storage is on"
        waiting, reasoning = set(), set()
        for item in body["input"]:
            if item.get("type") == "reasoning":
                reasoning.add(item["encrypted_content"])
            elif item.get("type") == "function_call":
                waiting.add(item["call_id"])
                assert self._issued[item["call_id"]] in reasoning, "a call without its reasoning item"
            elif item.get("type") == "function_call_output":
                assert isinstance(item["output"], str), "output is not text"
                waiting.remove(item["call_id"])
        assert not waiting, f"unanswered calls: {waiting}"

    def _issue(self, move):
        thought = f"thought-{next(self._ids)}"
        calls = [(f"call_{next(self._ids)}", name, arguments) for name, arguments in move.calls]
        self._issued.update({call_id: thought for call_id, _, _ in calls})
        return thought, calls

    def _completion(self, move):
        thought, calls = self._issue(move)
        message = {"role": "assistant", "content": move.text, "refusal": None, "reasoning_content": thought}
        if calls:
            message["tool_calls"] = [
                {
                    "id": call_id,
                    "type": "function",
                    "function": {"name": name, "arguments": arguments},
                    "extra_content": {"google": {"thought_signature": thought}},
                }
                for call_id, name, arguments in calls
            ]
        finish = "length" if move.cut_off else "tool_calls" if calls else "stop"
        choice = {"index": 0, "message": message, "finish_reason": finish}
        usage = move.tokens and dict(zip(("prompt_tokens", "completion_tokens"), move.tokens, strict=True))
        return {
            "id": thought,
            "object": "chat.completion",
            "model": MODEL,
            "choices": [choice],
            "usage": usage,
        }

    def _response(self, move):
        thought, calls = self._issue(move)
        output = [{"type": "reasoning", "id": f"rs_{thought}", "summary": [], "encrypted_content": thought}]
        if move.text is not None:
            content = [{"type": "output_text", "text": move.text, "annotations": []}]
            output.append(
                {"type": "message", "id": f"msg_{thought}", "role": "assistant", "content": content}
            )
        output += [
            {
                "type": "function_call",
                "id": f"fc_{each}",
                "call_id": each,
                "name": name,
                "arguments": arguments,
            }
            for each, name, arguments in calls
        ]
        return {
            "id": f"resp_{thought}",
            "object": "response",
            "model": MODEL,
            "status": "incomplete" if move.cut_off else "completed",
            "incomplete_details": {"reason": "max_output_tokens"} if move.cut_off else None,
            "error": None,
            "output": output,
            "usage": move.tokens and dict(zip(("input_tokens", "output_tokens"), move.tokens, strict=True)),
        }


def respond(raw):
    return web.Response(text=raw.body, status=raw.status, content_type=raw.content_type, headers=raw.headers)
