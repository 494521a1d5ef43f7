"""One model call through the SDK, with every fault turned into words."""

import asyncio
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from core.agent._models import _chat, _responses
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


class Model:
    def __init__(self, config: AgentConfig) -> None:
        self._config = config
        self._uses_chat = config.effective_api == "chat"
        self._client: Any = None
        self._create: Callable[..., Any] | None = None
        self._loading = asyncio.Lock()

    async def load(self) -> Callable[..., Any]:
        """Import the SDK off the event loop: it takes most of a second."""
        async with self._loading:
            if self._create is None:
                self._create = await asyncio.to_thread(self._connect)
            return self._create

    async def close(self) -> None:
        if self._client is not None:
            await self._client.close()
            self._client = self._create = None

    async def complete(
        self, system: str, entries: Sequence[Entry], tools: Sequence[ToolSchema]
    ) -> Completion:
        body = (_chat if self._uses_chat else _responses).request(system, entries, tools)
        retries = self._config.retries
        while True:
            try:
                completion = self._parse(await self._post(body))
            except _GarbledError:
                retries -= 1
                if retries < 0:
                    raise
            else:
                return _tidied(completion, body)

    def _connect(self) -> Callable[..., Any]:
        import openai

        config = self._config
        self._client = openai.AsyncOpenAI(
            # Local servers need no key, but the SDK insists on one.
            api_key=config.api_key or "none",
            base_url=config.url,
            timeout=openai.Timeout(config.request_seconds, connect=min(10, config.request_seconds)),
            max_retries=config.retries,
        )
        resource = self._client.chat.completions if self._uses_chat else self._client.responses
        create: Callable[..., Any] = resource.with_raw_response.create
        return create

    async def _post(self, body: Json) -> str:
        create = await self.load()
        import openai

        try:
            response = await create(model=self._config.model, **body)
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
            raise self._refusal(error.status_code, error.body) from None
        return str(response.text)

    def _parse(self, text: str) -> Completion:
        try:
            # Half of a surrogate pair can be neither sent back nor delivered.
            body = json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))
            if body.get("error"):
                refusal = self._refusal(500, body["error"])
                raise refusal if isinstance(refusal, ContextFullError) else _GarbledError(str(refusal))
            return _chat.parse(body) if self._uses_chat else _responses.parse(body)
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
