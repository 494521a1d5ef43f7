"""One artifact: its preview, and its bytes. A skill wrote it, so a browser must never run it."""

import asyncio
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import quote

from aiohttp import web

from bot.viewer._display import kind_of
from bot.viewer._pages import named_run
from bot.viewer._previews import Previews
from bot.viewer._rendering import render
from core.errors import UserError

PREVIEWS = web.AppKey("previews", Previews)

_CHUNK_BYTES = 2**18
_TEXT_BYTES = 2**16
# By content, and never SVG, which can hold scripts.
_IMAGE_TYPES = {
    rb"\x89PNG\r\n": "image/png",
    rb"\xff\xd8\xff": "image/jpeg",
    rb"GIF8[79]a": "image/gif",
    rb"(?s)RIFF....WEBP": "image/webp",
}


async def preview(request: web.Request) -> web.Response:
    path, values = await asyncio.to_thread(_find, request)
    with await asyncio.to_thread(_open, path) as file:
        start = await asyncio.to_thread(file.read, _TEXT_BYTES)
        values["bytes"] = os.fstat(file.fileno()).st_size
    if _image_type(start):
        values["is_image"] = True
    elif kind_of(path.name) == "sheet":
        try:
            name = request.query.get("sheet", "")
            book = await request.app[PREVIEWS].holding(path, name)
            values.update(book=book, sheet=book.sheet(name))
        except UserError as error:
            values["problem"] = str(error)
    elif b"\0" not in start and not start.startswith(b"%PDF"):
        values.update(text=start.decode(errors="replace"), is_cut=values["bytes"] > len(start))
    return render(request, "artifact", **values)


async def raw(request: web.Request) -> web.StreamResponse:
    path, _ = await asyncio.to_thread(_find, request)
    with await asyncio.to_thread(_open, path) as file:
        chunk = await asyncio.to_thread(file.read, _CHUNK_BYTES)
        image_type = _image_type(chunk)
        name = quote(path.name, errors="replace")
        response = web.StreamResponse(
            headers={
                "Content-Type": image_type or "application/octet-stream",
                "Content-Disposition": f"{'inline' if image_type else 'attachment'}; filename*=UTF-8''{name}",
                "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
            }
        )
        with suppress(ConnectionError):  # The download was cancelled.
            await response.prepare(request)
            while chunk and request.method == "GET":
                await response.write(chunk)
                chunk = await asyncio.to_thread(file.read, _CHUNK_BYTES)
    return response


def _find(request: web.Request) -> tuple[Path, dict[str, Any]]:
    run, name = named_run(request), request.match_info["name"]
    agent = run.agent(request.match_info["agent"])
    path = agent.artifact_path(name)
    if path is None:
        raise UserError(f"Run {run.id} has no artifact {name}.")
    digest = next((entry.get("sha256") for entry in agent.artifacts() if entry.get("name") == name), "")
    return path, {"run": run, "agent": agent, "name": name, "sha256": digest}


def _open(path: Path) -> BinaryIO:
    try:
        # A run that is still going may have put a link or a pipe there since the check.
        return open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")
    except OSError as error:
        raise UserError(f"{path.name} can't be read: {error.strerror}.") from error


def _image_type(start: bytes) -> str | None:
    return next((kind for signature, kind in _IMAGE_TYPES.items() if re.match(signature, start)), None)
