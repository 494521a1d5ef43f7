"""One model call through the SDK, with every fault turned into words."""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from core.agent._models import _chat, _ollama, _responses
from core.agent._models._dialect import Dialect, corrected, first_guess
from core.agent._models._transcript import Completion, ContextFullError, Entry, ModelError, ToolSchema
from core.agent._types import AgentConfig, Json

_CHARACTERS_PER_TOKEN = 4
_DETAIL_CHARS = 240
_SHORTEST_SECRET = 8
_THINKING = re.compile(r"\A.*</think>|\A\s*<think>.*", re.DOTALL)
_CONTEXT_FULL = re.compile(
    r"context[ _](?:length|window|size)|too many (?:input )?tokens|(?:prompt|input) is too long"
    r"|exceeds the maximum number of tokens|maximum model length|reduce the length",
    re.IGNORECASE,
)
_PATHS = {"chat": "/chat/completions", "responses": "/responses"}
_CUT = (
    "The model's server read only {tokens:,} tokens of my request and dropped the rest, so I can't trust its "
    "answer. An admin should give the model a context of 16,384 tokens or more; for Ollama, set "
    "OLLAMA_CONTEXT_LENGTH."
)
_BAD_KEY = "The model's server refused the key. An admin should check OPENAI_API_KEY."
_BY_STATUS = {
    401: _BAD_KEY,
    403: _BAD_KEY,
    404: "The model's server doesn't know this model or address. "
    "An admin should check SLASHSHEET_MODEL and OPENAI_BASE_URL.",
    429: "The model's server is at its rate limit or out of quota. Try again in a minute.",
}


class _GarbledError(ModelError):
    """A 200 that holds no completion, which the SDK does not retry."""


class _RefusedError(Exception):
    def __init__(self, status: int, body: object) -> None:
        self.status, self.body = status, body


class Model:
    def __init__(self, config: AgentConfig) -> None:
        self._config = config
        self._dialect = first_guess(config)
        self._window = 0
        """The context size to ask of Ollama."""
        self._may_be_ollama = not config.api
        self._client: Any = None
        self._loading = asyncio.Lock()

    @property
    def api(self) -> str:
        return self._dialect.api

    async def load(self) -> Any:
        """Import the SDK off the event loop: it takes most of a second."""
        async with self._loading:
            if self._client is None:
                self._client = await asyncio.to_thread(self._connect)
            return self._client

    async def close(self) -> None:
        if self._client is not None:
            await self._client.close()
            self._client = None

    async def complete(
        self, system: str, entries: Sequence[Entry], tools: Sequence[ToolSchema]
    ) -> Completion:
        """What a refusal teaches about the server is kept once a request has got through with it."""
        # The server's earlier messages go back whole, so a run keeps the API that it began with.
        begun = next((entry.api for entry in entries if isinstance(entry, Completion)), "")
        dialect = replace(self._dialect, api=begun or self._dialect.api)
        refusals: dict[Dialect, ModelError] = {}
        while True:
            try:
                completion, is_ollama, is_cut = await self._ask(system, entries, tools, dialect)
            except _RefusedError as error:
                refusals[dialect] = refusal = self._refusal(error.status, error.body)
                free = not (self._config.api or begun)
                dialect = corrected(dialect, error.status, str(error.body), may_change_api=free)
                if isinstance(refusal, ContextFullError):
                    raise refusal from None
                if dialect in refusals:
                    raise (refusal if error.status != 404 else next(iter(refusals.values()))) from None
                continue
            if any(tried.api == "ollama" for tried in refusals):
                self._may_be_ollama = False
            if is_ollama and self._may_be_ollama and dialect.api == "chat":
                dialect = replace(dialect, api="ollama")
                continue
            self._dialect = replace(dialect, api=self._dialect.api if begun else dialect.api)
            if is_cut:
                raise ContextFullError(_CUT.format(tokens=completion.input_tokens))
            return completion

    async def _ask(
        self, system: str, entries: Sequence[Entry], tools: Sequence[ToolSchema], dialect: Dialect
    ) -> tuple[Completion, bool, bool]:
        """The completion, whether Ollama gave it, and whether only part of the request was read."""
        request = (_responses if dialect.api == "responses" else _chat).request(
            system, entries, tools, dialect
        )
        if dialect.api == "ollama":
            self._window = _ollama.window_for(request, self._window or await self._loaded_window())
            request = _ollama.request(request, self._window)
        retries = self._config.retries
        while True:
            try:
                completion, is_ollama = self._parse(await self._post(request, dialect.api), dialect.api)
            except _GarbledError:
                retries -= 1
                if retries < 0:
                    raise
            else:
                is_cut = _ollama.was_cut(request, completion.input_tokens, is_ollama=is_ollama)
                return _tidied(replace(completion, api=dialect.api), request), is_ollama, is_cut

    async def _loaded_window(self) -> int:
        """Never less than the operator has chosen for this model."""
        client = await self.load()
        import openai

        names = (self._config.model, f"{self._config.model}:latest")
        try:
            loaded = json.loads(await client.get(f"{_ollama.root_of(self._config.url)}/api/ps", cast_to=str))
            windows = [int(each["context_length"]) for each in loaded["models"] if each["name"] in names]
        except (openai.OpenAIError, ValueError, LookupError, TypeError):
            windows = []
        return max([_ollama.LEAST_WINDOW, *windows])

    def _connect(self) -> Any:
        import openai

        config = self._config
        return openai.AsyncOpenAI(
            # Local servers need no key, but the SDK insists on one.
            api_key=config.api_key or "none",
            base_url=config.url,
            timeout=openai.Timeout(config.request_seconds, connect=min(10, config.request_seconds)),
            max_retries=config.retries,
        )

    async def _post(self, body: Json, api: str) -> str:
        client = await self.load()
        import openai

        path = f"{_ollama.root_of(self._config.url)}/api/chat" if api == "ollama" else _PATHS[api]
        try:
            return str(await client.post(path, body={"model": self._config.model, **body}, cast_to=str))
        except openai.APITimeoutError:
            seconds = self._config.request_seconds
            raise ModelError(
                f"The model didn't answer within {seconds:g} seconds. Try again shortly."
            ) from None
        except openai.APIConnectionError:
            raise ModelError(
                "I couldn't reach the model's server. Try again, or ask an admin to check OPENAI_BASE_URL."
            ) from None
        except openai.APIStatusError as error:
            raise _RefusedError(error.status_code, error.body) from None

    def _parse(self, text: str, api: str) -> tuple[Completion, bool]:
        try:
            # Half of a surrogate pair can be neither sent back nor delivered.
            body = json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))
            if body.get("error"):
                refusal = self._refusal(500, body["error"])
                raise refusal if isinstance(refusal, ContextFullError) else _GarbledError(str(refusal))
            body = _ollama.as_chat(body) if api == "ollama" else body
            completion = _responses.parse(body) if api == "responses" else _chat.parse(body)
            return completion, body.get("system_fingerprint") == _ollama.FINGERPRINT
        except (ValueError, LookupError, TypeError, AttributeError):
            sent = "a web page" if text.lstrip().startswith("<") else "something that I can't read"
            raise _GarbledError(
                f"The model's server sent {sent} in place of an answer. "
                "An admin should check OPENAI_BASE_URL, which usually ends in /v1."
            ) from None

    def _refusal(self, status: int, body: object) -> ModelError:
        if status == 413 or (status != 429 and _CONTEXT_FULL.search(str(body))):
            return ContextFullError(
                "This is more than the model's context can hold. "
                "Ask a narrower question, or start afresh with /new."
            )
        if status in _BY_STATUS:
            return ModelError(_BY_STATUS[status])
        body = body[0].get("error") if isinstance(body, list) and body and isinstance(body[0], dict) else body
        detail = " ".join(str(body.get("message", "") if isinstance(body, dict) else body or "").split())
        if len(self._config.api_key) >= _SHORTEST_SECRET:
            detail = detail.replace(self._config.api_key, "[key]")
        said = f" It said: {detail[:_DETAIL_CHARS]}" if detail and not detail.startswith("<") else ""
        if status >= 500:
            return ModelError(f"The model's server failed. Try again shortly.{said}")
        return ModelError(f"The model's server refused the request (HTTP {status}). Tell an admin.{said}")


def _tidied(completion: Completion, request: Json) -> Completion:
    """Drop inline reasoning, and estimate tokens where the server counts none, so that budgets still bind."""
    return replace(
        completion,
        text=_THINKING.sub("", completion.text).strip(),
        input_tokens=completion.input_tokens or _estimate(request),
        output_tokens=completion.output_tokens or _estimate(completion.items),
    )


def _estimate(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False)) // _CHARACTERS_PER_TOKEN
