"""Reads and checks what a caller sends."""

import asyncio
import hashlib
import re
import uuid
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from adapters.http._config import MEGABYTE
from adapters.http._exchanges import flush_to_disk

_MAX_FILES = 10
_MAX_TEXT = 40_000
_MAX_FIELD_BYTES = 4 * _MAX_TEXT
_MAX_WAIT_SECONDS = 60
_FIELDS = ("id", "text", "user", "thread")
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.@+-]{0,127}")


class Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Upload:
    """Stored in the message's folder under its hash."""

    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Posting:
    id: str
    text: str
    user: str
    thread: str
    uploads: list[Upload]


async def read_posting(request: web.Request, folder: Path, max_file_bytes: int) -> Posting:
    """Files are streamed into `folder`."""
    try:
        if request.content_type == "multipart/form-data":
            return _posting(*await _read_form(request, folder, max_file_bytes))
        if request.content_type == "application/json":
            return _posting(await request.json(), [])
        if request.content_type == "application/x-www-form-urlencoded":
            return _posting(dict(await request.post()), [])
    except web.HTTPRequestEntityTooLarge:
        raise Refusal(413, "The body is too large. Send data as a file, in multipart/form-data.") from None
    except (ValueError, LookupError, RecursionError, HttpProcessingError):
        raise Refusal(400, f"The body is not valid {request.content_type} in UTF-8.") from None
    raise Refusal(415, "Send application/json, or multipart/form-data to attach files.")


def checked_name(field: str, value: str) -> str:
    if not _NAME.fullmatch(value):
        rule = "1 to 128 letters, digits and _ . @ + -, and start with a letter, a digit or _"
        raise Refusal(400, f"`{field}` must be {rule}.")
    return value


def wait_seconds(request: web.Request) -> int:
    wait = request.query.get("wait", "0")
    if not re.fullmatch("[0-9]{1,2}", wait) or int(wait) > _MAX_WAIT_SECONDS:
        raise Refusal(400, f"`wait` must be a whole number of seconds from 0 to {_MAX_WAIT_SECONDS}.")
    return int(wait)


def _posting(fields: Any, uploads: list[Upload]) -> Posting:
    if not isinstance(fields, Mapping):
        raise Refusal(400, 'The body must be an object, such as {"text": "/help"}.')
    for name, value in fields.items():
        _check_field(name)
        if not isinstance(value, str):
            raise Refusal(400, f"`{name}` must be a string.")
    text = fields.get("text", "").strip()
    if not text and not uploads:
        raise Refusal(400, "A message needs `text` or a file.")
    if len(text) > _MAX_TEXT:
        raise _too_long("text")
    if re.search("[\0\ud800-\udfff]", text):
        raise Refusal(400, "`text` holds a NUL or half of a surrogate pair.")
    return Posting(
        id=checked_name("id", fields.get("id") or uuid.uuid4().hex),
        text=text,
        user=checked_name("user", fields.get("user") or "api"),
        thread=checked_name("thread", fields["thread"]) if fields.get("thread") else "",
        uploads=uploads,
    )


def _check_field(name: str) -> None:
    if name not in _FIELDS:
        known = f"The fields are {', '.join(_FIELDS)}; a file is a form part with a filename."
        raise Refusal(400, f"Unknown field `{name[:40]}`. {known}")


def _too_long(field: str) -> Refusal:
    return Refusal(413, f"`{field}` is too long. The limit for text is {_MAX_TEXT:,} characters.")


async def _read_form(
    request: web.Request, folder: Path, max_bytes: int
) -> tuple[dict[str, str], list[Upload]]:
    fields: dict[str, str] = {}
    uploads: list[Upload] = []
    async for part in await request.multipart():
        if not isinstance(part, BodyPartReader):
            raise Refusal(400, "Nested multipart bodies are not supported.")
        if not part.filename:
            _check_field(name := part.name or "")
            fields[name] = await _read_field(part, name)
        elif len(uploads) == _MAX_FILES:
            raise Refusal(413, f"A message may carry {_MAX_FILES} files.")
        else:
            uploads.append(await _save(part, _file_name(part.filename), folder, max_bytes))
    return fields, uploads


async def _read_field(part: BodyPartReader, name: str) -> str:
    value = b""
    async for chunk in _chunks(part):
        value += chunk
        if len(value) > _MAX_FIELD_BYTES:
            raise _too_long(name)
    return value.decode()


async def _save(part: BodyPartReader, name: str, folder: Path, max_bytes: int) -> Upload:
    digest, size, draft = hashlib.sha256(), 0, folder / "incoming"
    with draft.open("wb") as file:
        async for chunk in _chunks(part):
            size += len(chunk)
            if size > max_bytes:
                raise Refusal(413, too_large(name, max_bytes))
            digest.update(chunk)
            file.write(chunk)
    await asyncio.to_thread(flush_to_disk, draft)
    draft.replace(folder / digest.hexdigest())
    return Upload(name, size, digest.hexdigest())


async def _chunks(part: BodyPartReader) -> AsyncIterator[bytes]:
    while not part.at_eof():
        yield await part.read_chunk(MEGABYTE // 4)


def _file_name(given: str) -> str:
    """Some clients percent-encode the name, and some send the whole path."""
    name = re.split(r"[/\\]", unquote(given))[-1]
    return "".join(filter(str.isprintable, " ".join(name.split())))[-255:] or "file"


def too_large(name: str, max_bytes: int) -> str:
    return f"{name} is too large: the limit is {max_bytes / MEGABYTE:,.4g} MB."
