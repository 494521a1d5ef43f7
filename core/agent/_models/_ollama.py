"""Ollama's own chat API. Its /v1 takes no context size, and cuts a longer request without a word."""

import json

from core.agent._types import Json

FINGERPRINT = "fp_ollama"
LEAST_WINDOW = 16_384
_ANSWER_TOKENS = 2_048
_DENSEST_CHARACTERS_PER_TOKEN = 2
_LOOSEST_CHARACTERS_PER_TOKEN = 6
_LEAST_DEFAULT_WINDOW = 2_048
_KEPT_TOKENS = 8


def root_of(url: str) -> str:
    return url.rstrip("/").removesuffix("/v1")


def window_for(chat: Json, window: int) -> int:
    """It only doubles, since each new size makes Ollama load the model again."""
    while window < _characters(chat) // _DENSEST_CHARACTERS_PER_TOKEN + _ANSWER_TOKENS:
        window *= 2
    return window


def request(chat: Json, window: int) -> Json:
    """From a request for Chat Completions."""
    names = {
        call["id"]: call["function"]["name"]
        for each in chat["messages"]
        for call in each.get("tool_calls", ())
    }
    messages = []
    for message in chat["messages"]:
        calls = [
            {
                "id": call["id"],
                "function": {
                    **call["function"],
                    "arguments": json.loads(call["function"]["arguments"], strict=False),
                },
            }
            for call in message.get("tool_calls", ())
        ]
        answers = {"tool_name": names[message["tool_call_id"]]} if message["role"] == "tool" else {}
        messages.append({**message, **answers, **({"tool_calls": calls} if calls else {})})
    return {**chat, "messages": messages, "stream": False, "truncate": False, "options": {"num_ctx": window}}


def as_chat(body: Json) -> Json:
    """Its answer, as Chat Completions would have given it."""
    usage = {"prompt_tokens": body.get("prompt_eval_count"), "completion_tokens": body.get("eval_count")}
    choice = {"message": body["message"], "finish_reason": body.get("done_reason")}
    return {"choices": [choice], "usage": usage, "system_fingerprint": FINGERPRINT}


def was_cut(request: Json, tokens_read: int, *, is_ollama: bool) -> bool:
    """A cut request is reported as a full window, half of one, or far fewer tokens than its text has."""
    characters = _characters(request)
    window = 2 ** (tokens_read + _KEPT_TOKENS).bit_length() // 2
    fills_window = window >= _LEAST_DEFAULT_WINDOW and tokens_read - window <= _KEPT_TOKENS
    is_short = 0 < tokens_read < characters // _LOOSEST_CHARACTERS_PER_TOKEN
    if is_ollama:
        # Its own API refuses what does not fit, so there a count near a window's size is chance.
        return is_short or (fills_window and "truncate" not in request)
    return is_short and fills_window


def _characters(request: Json) -> int:
    return len(json.dumps(request, ensure_ascii=False))
