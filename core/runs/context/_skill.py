"""Loading and calling a Python skill, and reporting how it went. Needs only the standard library."""

import os
import shutil
import sys
import tempfile
import traceback
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType, TracebackType
from typing import Any, NoReturn

from core.chat import File, Image, Part, Reply, Text
from core.errors import UserError
from core.runs._lines import SocketLink
from core.runs.context._context import Context

PACKAGE = "skillpack"
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")


class GuestError(Exception):
    """A failure that another process has already described."""

    def __init__(self, failure: Mapping[str, Any]) -> None:
        self.failure = failure


def load_entry(entry: Mapping[str, Any]) -> Callable[[Context], Any]:
    """A process only ever loads one skill, so no skill's `common` can collide with another's."""
    folder = entry["folder"]
    package = sys.modules[PACKAGE] = ModuleType(PACKAGE)
    package.__path__ = [folder]
    # Last, so that a skill's `csv.py` can't stand in for a module that our libraries import.
    sys.path += [folder, os.path.join(folder, "common")]
    name = entry["file"].removesuffix(".py").replace("/", ".")
    function = getattr(import_module(f"{PACKAGE}.{name}"), entry["function"], None)
    if not callable(function):
        raise TypeError(f"{entry['file']} has no function named {entry['function']}")
    return function  # type: ignore[no-any-return]


def run_entry(entry: Mapping[str, Any], ctx: Context) -> dict[str, Any]:
    return reply_of(call_skill(load_entry(entry), ctx), ctx, Path(entry["folder"])).to_json()


def call_skill(function: Callable[[Context], Any], ctx: Context) -> Any:
    result = function(ctx)
    if not isinstance(result, Awaitable):
        return result
    import asyncio

    async def wait() -> Any:
        return await result

    return asyncio.run(wait())


def reply_of(result: Any, ctx: Context, skill_folder: Path) -> Reply:
    """A Reply says what to attach. With any other result, every artifact is attached."""
    reply = _as_reply(result, ctx, skill_folder)
    warnings = [text for file in reply.attachments for text in ctx.artifacts.warnings.get(file.path, ())]
    return replace(reply, parts=[*reply.parts, *(Text(warning, "note") for warning in warnings)])


def _as_reply(result: Any, ctx: Context, skill_folder: Path) -> Reply:
    if isinstance(result, Reply):
        return replace(result, parts=[_brought_in(part, ctx, skill_folder) for part in result.parts])
    if not isinstance(result, str | Mapping | None):
        raise TypeError(f"run returned a {type(result).__name__}, not a Reply, a string or a dict")
    data = dict(result) if isinstance(result, Mapping) else {"text": result}
    text = data.pop("text", None)
    files = [Image(p) if p.suffix.lower() in IMAGE_SUFFIXES else File(p) for p in ctx.artifacts.written]
    if text in (None, ""):
        return Reply(files or [Text("Done.")], data)
    return Reply([Text(str(text)), *files], data)


def report(link: SocketLink, task: Callable[[], Any]) -> NoReturn:
    """Do a task, send its result or failure as the last line, and exit without waiting for any thread."""
    try:
        link.send({"result": task()})
    except BaseException as error:
        traceback.clear_frames(error.__traceback__)  # Frees the memory that describing it may need.
        link.send({"failure": _describe(error)})
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(0)


def _describe(error: BaseException) -> Mapping[str, Any]:
    if isinstance(error, GuestError):
        return error.failure
    if isinstance(error, UserError):
        return {"kind": "user", "message": str(error)}
    name = type(error).__name__
    return {
        "kind": "memory" if isinstance(error, MemoryError) or name == "OutOfMemoryException" else "error",
        "message": f"{name}: {error}".removesuffix(": "),
        "traceback": "".join(traceback.format_exception(type(error), error, _from_the_skill(error))),
    }


def _from_the_skill(error: BaseException) -> TracebackType | None:
    """Its traceback without the calls that led to the skill's code, if it got that far."""
    entry = error.__traceback__
    while entry and not str(entry.tb_frame.f_globals.get("__name__")).startswith(f"{PACKAGE}."):
        entry = entry.tb_next
    return entry or error.__traceback__


def _brought_in(part: Part | str, ctx: Context, skill_folder: Path) -> Part:
    """The bot takes files only from the artifacts folder, so copy in a resource, input or temporary file."""
    if isinstance(part, str):
        return Text(part)
    if not isinstance(part, Image | File):
        return part
    path = Path(os.path.abspath(ctx.artifacts.folder / part.path))
    if not path.is_relative_to(ctx.artifacts.folder) and path.is_file():
        inputs = {file.path: Path(file.name).name for file in ctx.files}
        own_folders = (skill_folder, Path(tempfile.gettempdir()))
        if path in inputs or any(path.resolve().is_relative_to(folder) for folder in own_folders):
            path = shutil.copyfile(path, ctx.artifacts.path(inputs.get(path, path.name)))
    return replace(part, path=path)
