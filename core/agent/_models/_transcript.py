"""A conversation with a model, in a form that suits every API."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from core.agent._types import Json
from core.errors import UserError


class ModelError(UserError):
    """The model's server gave no usable answer."""


class ContextFullError(ModelError):
    """The request is longer than the model can read."""


@dataclass(frozen=True)
class ToolSchema:
    name: str
    description: str
    parameters: Json

    def to_json(self) -> Json:
        return {"name": self.name, "description": self.description, "parameters": _portable(self.parameters)}


@dataclass(frozen=True)
class Said:
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: Json | None
    """None when the model did not send a JSON object."""


@dataclass(frozen=True)
class Completion:
    text: str
    calls: Sequence[Call]
    items: Sequence[Json]
    """The server's own messages. They go back whole, since several vendors sign their reasoning."""
    input_tokens: int = 0
    output_tokens: int = 0
    cut_off: bool = False
    api: str = ""
    """The API whose form `items` have."""


@dataclass(frozen=True)
class Answered:
    call_id: str
    text: str


Entry = Said | Completion | Answered


def _portable(schema: Json) -> Json:
    """Gemini refuses a whole request for one `type` that is a list. Like the others, it takes `anyOf`."""
    schema = dict(schema)
    if "properties" in schema:
        schema["properties"] = {name: _portable(each) for name, each in schema["properties"].items()}
    if "items" in schema:
        schema["items"] = _portable(schema["items"])
    if not isinstance(schema.get("type"), list):
        return schema
    own = {"array": ("items",), "object": ("properties", "required")}
    kinds = [
        {"type": kind, **{key: schema.pop(key) for key in own.get(kind, ()) if key in schema}}
        for kind in schema.pop("type")
    ]
    return {**schema, "anyOf": kinds}


def parse_arguments(sent: Any) -> Json | None:
    """Servers send JSON text, an object, JSON text inside JSON text, or nothing for no arguments."""
    value = sent or {}
    try:
        while isinstance(value, str):
            value = json.loads(value, strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def arguments_to_replay(sent: Any, parsed: Json | None) -> str:
    """Several servers refuse a history that holds broken JSON, even their own."""
    if parsed and isinstance(sent, str) and sent.startswith("{"):
        return sent
    return json.dumps(parsed or {})


def text_of(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text") or part.get("refusal") or "" for part in content)
    return str(content or "")
