"""The Responses API, with nothing stored at the vendor."""

from collections.abc import Sequence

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


def request(system: str, entries: Sequence[Entry], tools: Sequence[ToolSchema], dialect: Dialect) -> Json:
    items: list[Json] = []
    for entry in entries:
        if isinstance(entry, Said):
            items.append({"role": entry.role, "content": entry.text})
        elif isinstance(entry, Answered):
            items.append({"type": "function_call_output", "call_id": entry.call_id, "output": entry.text})
        else:
            items.extend(entry.items)
    # Strict schemas would make every optional argument required.
    schemas = [{"type": "function", **tool.to_json(), "strict": False} for tool in tools]
    body: Json = {"instructions": system, "input": items, "store": False}
    if dialect.encrypted_reasoning:
        body["include"] = ["reasoning.encrypted_content"]
    return body | ({"tools": schemas} if schemas else {})


def parse(body: Json) -> Completion:
    items = [{key: value for key, value in item.items() if value is not None} for item in body["output"]]
    calls = []
    for item in items:
        if item["type"] == "function_call":
            arguments = parse_arguments(item.get("arguments"))
            item["arguments"] = arguments_to_replay(item.get("arguments"), arguments)
            calls.append(Call(item["call_id"], item["name"], arguments))
    messages = [item for item in items if item["type"] == "message" and item.get("phase") != "commentary"]
    usage = body.get("usage") or {}
    return Completion(
        "\n\n".join(text_of(item.get("content")) for item in messages),
        calls,
        items,
        int(usage.get("input_tokens") or 0),
        int(usage.get("output_tokens") or 0),
        cut_off=body.get("status") == "incomplete",
    )
