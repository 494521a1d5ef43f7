"""The jobs that a child can be given."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from core.errors import UserError
from core.runs._lines import Link
from core.runs._types import InputFile
from core.runs.child._confine import landlock_abi
from core.runs.context._artifacts import shortened
from core.runs.context._context import Context
from core.runs.context._skill import load_entry, run_entry
from core.sheets import ReadLimits

Job = Mapping[str, Any]
INTERPRETERS = {".sh": "bash", ".js": "node", ".mjs": "node", ".cjs": "node"}


def _read(job: Job, link: Link) -> None:
    from core.sheets.meaning import meaning_to_store
    from core.sheets.reading import build_cache

    file = InputFile.from_json(job["file"])
    target, limits = Path.cwd() / job["target"], ReadLimits(**job["limits"])
    build_cache(file.path, file.name, target, file.options, limits, meaning_to_store)


def _unpack(job: Job, link: Link) -> Any:
    from core.sheets.reading import unpack

    file = InputFile.from_json(job["file"])
    return unpack(file.path, file.name, Path.cwd(), ReadLimits(**job["limits"]))


def _skill(job: Job, link: Link) -> Any:
    if job["named_inputs"]:
        job["ctx"]["request"]["files"] = list(map(_under_its_name, job["ctx"]["request"]["files"]))
    ctx = Context(job["ctx"], link)
    if job["entry"]["runtime"] != "python":
        from core.runs.guest import run_guest

        return run_guest(job, ctx, link)
    return run_entry(job["entry"], ctx)


def _under_its_name(file: Mapping[str, Any]) -> dict[str, Any]:
    # A folder each, as two inputs may have one name.
    return {**file, "path": str(_link(InputFile.from_json(file), Path(tempfile.mkdtemp(prefix="input-"))))}


def _check(job: Job, link: Link) -> None:
    if job["entry"]["runtime"] != "python":
        from core.runs.guest import run_guest

        run_guest(job, None, link)
    else:
        load_entry(job["entry"])


def _call(job: Job, link: Link) -> Any:
    module, _, name = job["function"].partition(":")
    return getattr(import_module(module), name)(Context(job["ctx"], link), job["payload"])


def _script(job: Job, link: Link) -> int:
    script = Path(job["script"])
    inputs = Path(tempfile.mkdtemp(prefix="inputs-"))
    paths = {file.name: _link(file, inputs) for file in Context(job["ctx"], link).files}
    interpreter = {**INTERPRETERS, ".py": job["python"] or sys.executable}.get(script.suffix)
    args = [str(paths.get(arg, arg)) for arg in map(str, job["args"])]
    command = [interpreter, str(script), *args] if interpreter else [str(script), *args]
    try:
        return subprocess.run(command, env={**os.environ, "SLASHSHEET_INPUTS": str(inputs)}).returncode
    except OSError as error:
        raise UserError(f"{Path(command[0]).name} could not be started: {error.strerror}.") from error


def _link(file: InputFile, folder: Path) -> Path:
    """Scripts and libraries such as openpyxl go by a file's extension, which blobs lack."""
    named = folder / shortened(Path(file.name).name)
    if not named.exists():
        named.symlink_to(file.path)
    return named


def _probe(job: Job, link: Link) -> dict[str, Any]:
    canary = Path(job["canary"])

    def connect() -> None:
        with socket.socket() as client:
            if job["port"]:
                client.connect(("127.0.0.1", job["port"]))

    attempts: dict[str, Callable[[], object]] = {
        "read the bot's files": canary.read_bytes,
        "change them": lambda: canary.write_text("changed"),
        "use the network": connect,
        "send datagrams": lambda: socket.socket(type=socket.SOCK_DGRAM).close(),
        # The permission that guards this link also guards the bot's environment and memory.
        "look inside the bot": lambda: os.readlink(f"/proc/{job['bot']}/fd/{job['descriptor']}"),
        "signal the bot": lambda: os.kill(job["bot"], 0),
    }
    return {"landlock": landlock_abi(), "reached": [name for name in attempts if _works(attempts[name])]}


def _works(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True


TASKS: dict[str, Callable[[Job, Link], Any]] = {
    "read": _read,
    "unpack": _unpack,
    "skill": _skill,
    "check": _check,
    "call": _call,
    "script": _script,
    "probe": _probe,
}
