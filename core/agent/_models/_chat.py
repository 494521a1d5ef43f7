"""Chat Completions, as compatible servers speak it."""

from collections.abc import Sequence
from uuid import uuid4

from core.agent._models._dialect import Dialect
from core.agent._models._transcript import (
    Answered,
    Call,
    Completion,
    Entry,
    Said,
    ToolSchema,
    arguments_to_replay,
    parse_arguments,
    text_of,
)
from core.agent._types import Json

# Mistral accepts no other length.
_ID_LENGTH = 9


def request(system: str, entries: Sequence[Entry], tools: Sequence[ToolSchema], dialect: Dialect) -> Json:
    messages: list[Json] = [{"role": "system", "content": system}]
    for entry in entries:
        if isinstance(entry, Said):
            messages.append({"role": entry.role, "content": entry.text})
        elif isinstance(entry, Answered):
            messages.append({"role": "tool", "tool_call_id": entry.call_id, "content": entry.text})
        else:
            messages.extend(entry.items)
    messages = [_with_reasoning(message, dialect) for message in messages]
    schemas = [{"type": "function", "function": tool.to_json()} for tool in tools]
    return {"messages": messages} | ({"tools": schemas} if schemas else {})


def _with_reasoning(message: Json, dialect: Dialect) -> Json:
    """Stored turns keep no reasoning. DeepSeek wants it on each, and some hosts refuse it empty."""
    if message["role"] != "assistant" or dialect.reasoning_content == "as sent":
        return message
    if dialect.reasoning_content == "always":
        return {**message, "reasoning_content": message.get("reasoning_content") or " "}
    return {key: value for key, value in message.items() if key != "reasoning_content"}


def parse(body: Json) -> Completion:
    choice = body["choices"][0]
    message = {key: value for key, value in choice["message"].items() if value not in (None, [])}
    message["role"] = "assistant"
    calls: list[Call] = []
    for sent in message.get("tool_calls", ()):
        if not sent.get("id") or any(call.id == sent["id"] for call in calls):
            sent["id"] = uuid4().hex[:_ID_LENGTH]
        sent.setdefault("type", "function")
        function = sent.get("function") or {}
        arguments = parse_arguments(function.get("arguments"))
        function["arguments"] = arguments_to_replay(function.get("arguments"), arguments)
        calls.append(Call(sent["id"], str(function.get("name", "")), arguments))
    usage = body.get("usage") or {}
    return Completion(
        text_of(message.get("content") or message.get("refusal")),
        calls,
        [message],
        int(usage.get("prompt_tokens") or 0),
        int(usage.get("completion_tokens") or 0),
        cut_off=choice.get("finish_reason") in ("length", "content_filter"),
    )
