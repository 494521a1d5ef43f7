"""The model stand-in with one vendor's habits. Their refusals are expected, so they fail no test."""

import json

from aiohttp import web

from tests.standins.model import MODEL, ModelServer, Raw, Seen, error, respond
from tests.standins.slack_rules import walk

OLLAMA_WINDOW = 4096
_CHARACTERS_PER_TOKEN = 2.5


def _current_openai_model(seen):
    """As behind Azure, a regional host or a gateway."""
    if seen.api == "chat" and seen.tools:
        return error(400, f"Function tools with reasoning_effort are not supported for {MODEL} in "
                     "/v1/chat/completions. Please use /v1/responses instead.")  # fmt: skip
    return None


def _model_without_reasoning(seen):
    if "include" in seen.body:
        return error(400, "Encrypted content is not supported with this model.")
    return None


def _deepseek(seen):
    if any(item["role"] == "assistant" and not item.get("reasoning_content") for item in seen.items):
        return error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    return None


def _gemini(seen):
    for node in walk(seen.body.get("tools")):
        kind = node.get("type")
        if (
            isinstance(kind, list)
            or (kind == "array" and "items" not in node)
            or "additionalProperties" in node
        ):
            fault = {"code": 400, "message": "Proto field is not repeating, cannot start list."}
            return Raw(json.dumps([{"error": fault}]), 400)
    return None


def _no_tool_results(seen):
    """A chat template that breaks only on the second call."""
    if seen.results:
        return error(400, "The template has no role named tool.")
    return None


HABITS = {
    "current OpenAI model": _current_openai_model,
    "model without reasoning": _model_without_reasoning,
    "DeepSeek": _deepseek,
    "Gemini": _gemini,
    "no tool results": _no_tool_results,
}


class Vendor(ModelServer):
    def __init__(self, name):
        super().__init__()
        self.habit, self.refused = HABITS[name], 0

    async def answer(self, seen):
        if refusal := self.habit(seen):
            self.refused += 1
            return respond(refusal)
        return await super().answer(seen)


class Ollama(ModelServer):
    """As Ollama 0.24 behaves: /v1 cuts a request to the default window, and only the token count shows it."""

    def __init__(self, *, native=True, largest_window=2**17):
        super().__init__()
        self.native, self.largest_window = native, largest_window
        self.windows = []

    def add_routes(self, app):
        if self.native:
            app.router.add_post("/api/chat", self._chat)
            app.router.add_get("/api/ps", self._loaded)

    async def answer(self, seen):
        tokens = _tokens(seen)
        if tokens > OLLAMA_WINDOW:
            message = {"role": "assistant", "content": "What would you like to know?"}
            body = {"choices": [{"message": message, "finish_reason": "stop"}]}
        else:
            body = json.loads((await super().answer(seen)).text)
        usage = {"prompt_tokens": min(tokens, OLLAMA_WINDOW), "completion_tokens": 9}
        return web.json_response({**body, "usage": usage, "system_fingerprint": "fp_ollama"})

    async def _loaded(self, _):
        return web.json_response({"models": [{"name": f"{MODEL}:latest", "context_length": OLLAMA_WINDOW}]})

    async def _chat(self, request):
        body = await request.json()
        seen = Seen("chat", body, json.dumps(body))
        self.windows.append(body["options"]["num_ctx"])
        assert body["stream"] is False and body["truncate"] is False
        calls = [call for message in body["messages"] for call in message.get("tool_calls", ())]
        assert all(isinstance(call["function"]["arguments"], dict) for call in calls)
        if _tokens(seen) > min(self.windows[-1], self.largest_window):
            return web.json_response({"error": "the input length exceeds the context length"}, status=400)
        self.requests.append(seen)
        move = self._moves.popleft()
        made = [{"function": {"name": name, "arguments": json.loads(given)}} for name, given in move.calls]
        message = {"role": "assistant", "content": move.text or "", **({"tool_calls": made} if made else {})}
        counts = {"prompt_eval_count": _tokens(seen), "eval_count": 9}
        return web.json_response({"message": message, "done": True, "done_reason": "stop", **counts})


def _tokens(seen):
    return int(len(seen.text) / _CHARACTERS_PER_TOKEN)
