"""Slack's documented limits on messages, views and manifests, and how a message reads on screen."""

import functools
import json
import re
from pathlib import Path

SCHEMA = Path(__file__).resolve().parents[3] / "shared" / "specs" / "slack-manifest.schema.json"
RESERVED = {"status", "search", "me", "away", "dnd", "shrug", "remind", "msg", "feed", "who", "topic", "open"}
MOST_COMMANDS = 25


class Refusal(Exception):
    """An answer of `ok: false`."""

    def __init__(self, code, **fields):
        super().__init__(code)
        self.body = {"ok": False, "error": code, **fields}


def require(condition, code, **fields):
    if not condition:
        raise Refusal(code, **fields)


def walk(value):
    """Every object in a block, at any depth."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for item in value:
            yield from walk(item)


def check_message(text, blocks, text_limit):
    require(text or blocks, "no_text")
    require(len(text.encode()) <= text_limit, "msg_too_long")
    check_blocks(blocks, most=50)


def check_blocks(blocks, most):
    def rule(condition, why):
        require(condition, "invalid_blocks", errors=[why])

    nodes = list(walk(blocks))
    rule(len(blocks) <= most, "too many blocks")
    for key in ("block_id", "action_id"):
        ids = [node[key] for node in nodes if key in node]
        rule(len(ids) == len(set(ids)) and all(len(id_) <= 255 for id_ in ids), f"bad {key}")
    rule(sum(block["type"] == "table" for block in blocks) <= 1, "only one table")
    for node in nodes:
        kind = node.get("type")
        if kind in ("text", "plain_text", "mrkdwn", "raw_text"):
            rule(0 < len(node["text"]) <= 3000, f"length of {kind}")
        elif kind == "button":
            rule(len(node["text"]["text"]) <= 75 and 0 < len(node["value"]) <= 2000, "length in a button")
        elif kind == "table":
            widths = {len(row) for row in node["rows"]}
            rule(len(node["rows"]) <= 100 and len(widths) == 1 and max(widths) <= 20, "shape of a table")
            rule(sum(len(cell["text"]) for row in node["rows"] for cell in row) <= 10_000, "size of a table")
        elif "elements" in node:
            rule(
                0 < len(node["elements"]) <= {"actions": 25, "context": 10}.get(kind, 10_000),
                f"size of {kind}",
            )


def check_view(view):
    require(len(view["title"]["text"]) <= 24, "invalid_arguments")
    require(len(view.get("private_metadata", "")) <= 3000, "invalid_arguments")
    require("submit" in view, "invalid_arguments")
    check_blocks(view["blocks"], most=100)


def manifest_errors(manifest, reserved=RESERVED):
    errors = [
        {"message": error.message, "pointer": "/" + "/".join(map(str, error.absolute_path))}
        for error in (_validator().iter_errors(manifest) if SCHEMA.exists() else ())
    ]
    commands = manifest.get("features", {}).get("slash_commands", [])
    names = [entry["command"][1:] for entry in commands]
    if len(commands) > MOST_COMMANDS or len(set(names)) < len(names):
        errors.append({"message": "too many or repeated commands", "pointer": "/features/slash_commands"})
    for index, entry in enumerate(commands):
        pointer = f"/features/slash_commands/{index}"
        if names[index] in reserved or not re.fullmatch("[a-z0-9_-]{1,31}", names[index]):
            errors.append({"message": "invalid name", "pointer": f"{pointer}/command"})
        if not entry.get("url") and not manifest.get("settings", {}).get("socket_mode_enabled"):
            errors.append({"message": "requires a URL or Socket Mode", "pointer": f"{pointer}/url"})
    return errors


@functools.cache
def _validator():
    import jsonschema

    return jsonschema.Draft7Validator(json.loads(SCHEMA.read_text()))


def on_screen(message):
    """The message as a person reads it."""
    blocks = message.get("blocks")
    text = "\n".join(map(_block_text, blocks)) if blocks else _unescaped(message.get("text", ""))
    return text.replace("\u2060", "")


def pings(message):
    """The mentions that Slack might find in it, on the most pessimistic reading."""
    strings = [node["text"] for node in walk(message) if isinstance(node.get("text"), str)]
    return re.findall(r"<[!@#][^>]*>|@(?:here|channel|everyone)\b", "\n".join(strings))


def _block_text(block):
    if block["type"] == "table":
        return "\n".join("\t".join(cell["text"] for cell in row) for row in block["rows"])
    pieces = []
    for node in walk(block):
        if node.get("type") == "user":
            pieces.append(f"@{node['user_id']}")
        elif isinstance(node.get("text"), str):
            pieces.append(_unescaped(node["text"]) if node["type"] == "mrkdwn" else node["text"])
    return (" " if block["type"] == "actions" else "").join(pieces)


def _unescaped(text):
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
