"""What Telegram's Bot API refuses: its documented limits, and its specification where that is at hand."""

import functools
import json
import re
import struct
from html.parser import HTMLParser
from pathlib import Path

SPEC_PATH = Path(__file__).resolve().parents[3] / "shared/specs/telegram-bot-api.json"
MAX_DOWNLOAD = 20 * 2**20
MAX_DOCUMENT = 50 * 2**20
MAX_PHOTO = 10 * 2**20
_TAGS = re.compile("b|strong|i|em|u|ins|s|strike|del|a|code|pre|blockquote|span|tg-(spoiler|emoji|time)")
_STRING_FIELDS = {"text", "caption", "file_id", "callback_query_id", "url", "secret_token", "parse_mode"}
_SCALARS = {"Integer": int, "String": str, "Boolean": bool, "Float": (int, float), "InputFile": tuple}


class Refusal(Exception):
    """An error response."""

    def __init__(self, description, status=400, **parameters):
        super().__init__(description)
        self.status = status
        self.body = {"ok": False, "error_code": status, "description": description}
        if parameters:
            self.body["parameters"] = parameters


class Violation(Refusal):
    """A request that no correct client makes. It also fails the test."""


def require(condition, description, kind=Violation):
    if not condition:
        raise kind(f"Bad Request: {description}")


def utf16_length(text):
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def decode_field(name, value):
    """Nested values arrive as JSON text; an upload becomes (file name, bytes)."""
    if not isinstance(value, str):
        with value.file:
            return value.filename, value.file.read()
    return value if name in _STRING_FIELDS else json.loads(value)


@functools.cache
def _spec():
    return json.loads(SPEC_PATH.read_bytes()) if SPEC_PATH.exists() else None


def check_against_spec(method, params):
    if spec := _spec():
        require(_fits_fields(params, spec["methods"][method]), f"{method} breaks the specification")


def _fits_fields(value, definition):
    fields = {field["name"]: field for field in definition.get("fields", ())}
    return (
        isinstance(value, dict)
        and all(name in value for name, field in fields.items() if field["required"])
        and all(
            name in fields and any(_fits(v, t) for t in fields[name]["types"]) for name, v in value.items()
        )
    )


def _fits(value, type_name):
    if type_name in _SCALARS:
        return isinstance(value, _SCALARS[type_name])
    if type_name.startswith("Array of "):
        return isinstance(value, list) and all(_fits(v, type_name.removeprefix("Array of ")) for v in value)
    definition = _spec()["types"][type_name]
    if "subtypes" in definition:
        return any(_fits(value, subtype) for subtype in definition["subtypes"])
    return _fits_fields(value, definition)


class _Html(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.open, self.text, self.prose, self.entities = [], "", "", 0
        require(not re.search(r"<(?!/?[a-z])", source), "can't parse entities: unexpected <")
        self.feed(source)
        self.close()
        require(not self.open, "can't parse entities: can't find end tag")

    def handle_starttag(self, tag, attrs):
        require(_TAGS.fullmatch(tag), f'can\'t parse entities: unsupported start tag "{tag}"')
        self.open.append(tag)
        self.entities += 1

    def handle_endtag(self, tag):
        require(self.open and self.open.pop() == tag, "can't parse entities: unmatched end tag")

    def handle_data(self, data):
        self.text += data
        self.prose += " " if {"code", "pre"} & set(self.open) else data


def read_text(source, parse_mode, limit):
    """The text as people see it, and the @usernames that Telegram would notify."""
    text = prose = source
    if parse_mode:
        require(parse_mode == "HTML", "the stand-in only parses HTML")
        parsed = _Html(source)
        require(parsed.entities <= 100, "only 100 entities are rendered")
        text, prose = parsed.text, parsed.prose
    require(text.strip(), "message text is empty")
    require(utf16_length(text) <= limit, "message is too long")
    return text, re.findall(r"(?<!\w)@(\w{3,32})", prose)


def read_buttons(markup):
    buttons = [button for row in (markup or {}).get("inline_keyboard", ()) for button in row]
    require(len(buttons) <= 100, "reply markup is too long")
    for button in buttons:
        require(button["text"].strip(), "text buttons need text")
        require(1 <= len(button["callback_data"].encode()) <= 64, "BUTTON_DATA_INVALID")
    return {button["text"]: button["callback_data"] for button in buttons}


def check_photo(data):
    require(len(data) <= MAX_PHOTO, "file is too big for a photo")
    require(data.startswith((b"\x89PNG", b"\xff\xd8")), "IMAGE_PROCESS_FAILED", Refusal)
    if data.startswith(b"\x89PNG"):
        short, long = sorted(struct.unpack(">II", data[16:24]))
        require(short + long <= 10_000 and long <= 20 * short, "PHOTO_INVALID_DIMENSIONS", Refusal)


def check_commands(commands, max_bytes):
    names = [command["command"] for command in commands]
    require(len(names) <= 100, "BOT_COMMANDS_TOO_MUCH")
    require(len(set(names)) == len(names), "a command is repeated")
    require(all(re.fullmatch("[a-z0-9_]{1,32}", name) for name in names), "BOT_COMMAND_INVALID")
    require(all(1 <= len(c["description"]) <= 256 for c in commands), "BOT_COMMAND_DESCRIPTION_INVALID")
    size = len(json.dumps(commands, ensure_ascii=False, separators=(",", ":")).encode())
    require(size <= max_bytes, "BOT_COMMANDS_TOO_MUCH", Refusal)
