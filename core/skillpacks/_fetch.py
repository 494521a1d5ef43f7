"""Copying a skill's files from a folder, a zip or a git repository, with nothing from outside it."""

import os
import re
import shutil
import stat
import subprocess
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from core.errors import UserError
from core.skillpacks._discovery import LITTER

_GIT_URL = re.compile(r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
_GIT_SECONDS = 300
_MAX_UNPACKED_BYTES = 500 * 2**20
_MAX_FILES = 50_000
_FILE_MODE, _PROGRAM_MODE = 0o644, 0o755


def fetch(source: str, scratch: Path) -> Path:
    """A folder that holds the source. It has the source's name, which a skill without one takes."""
    if _GIT_URL.match(source.removeprefix("git+")):
        return _clone(source.removeprefix("git+"), scratch)
    path = Path(source).expanduser().resolve()
    if path.is_dir():
        return path
    if not path.exists():
        raise UserError(f"There is nothing at {source}. Give a folder, a zip file or a git URL.")
    if not zipfile.is_zipfile(path):
        raise UserError(f"{source} is not a zip file. Give the skill's folder, a zip of it or a git URL.")
    return _unzip(path, scratch / path.stem)


def without_credentials(text: str) -> str:
    return re.sub(r"(https?://)[^/@\s]+@", r"\1", text)


def _clone(url: str, scratch: Path) -> Path:
    url, _, revision = url.partition("#")
    if shutil.which("git") is None:
        raise UserError("Installing from a git URL needs the program git. Install it, or use a zip.")
    if revision.startswith("-"):
        raise UserError(f"“{revision}” is not a branch, a tag or a commit.")
    name = re.split(r"[/:]", url.rstrip("/"))[-1].removesuffix(".git").strip(".")
    target = scratch / (name or "skill")
    _git("clone", "--quiet", *([] if revision else ["--depth=1"]), "--", url, str(target))
    if revision:
        _git("-C", str(target), "checkout", "--quiet", revision, "--")
    return target


def _git(*arguments: str) -> None:
    # The same bytes on every machine, so that a pinned hash holds.
    command = ["git", "-c", "core.autocrlf=false", *arguments]
    env = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
    try:
        done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=_GIT_SECONDS)
    except subprocess.TimeoutExpired:
        raise UserError(f"git did not finish in {_GIT_SECONDS} seconds. Nothing was installed.") from None
    if done.returncode:
        raise UserError(f"git failed, so nothing was installed:\n{without_credentials(done.stderr.strip())}")


def _unzip(path: Path, target: Path) -> Path:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > _MAX_FILES or sum(m.file_size for m in members) > _MAX_UNPACKED_BYTES:
                raise UserError(f"{path.name} unpacks to over 500 MB or {_MAX_FILES:,} files.")
            for member in members:
                _extract(archive, member, target)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, OSError) as error:
        raise UserError(f"{path.name} can't be unpacked: {error}") from error
    return target


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path) -> None:
    name = member.filename.replace("\\", "/")
    mode = member.external_attr >> 16
    if re.match(r"/|[A-Za-z]:", name) or ".." in PurePosixPath(name).parts:
        raise UserError(f"The zip holds {member.filename}, which escapes its folder. Nothing was installed.")
    if stat.S_ISLNK(mode):
        raise UserError(f"The zip holds a link, {name}, which could escape its folder. Zip the file itself.")
    if name.endswith("/"):
        return
    file = target / name
    file.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(member) as packed, file.open("wb") as unpacked:
        shutil.copyfileobj(packed, unpacked)
    file.chmod(_plain_mode(mode))


def copy_skill(folder: Path, target: Path, boundary: Path) -> None:
    """Copy regular files. A link within `boundary` becomes a copy; one that leaves it is refused."""
    for file in list(_files(folder, boundary.resolve(), ())):
        copy = target / file.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
        copy.chmod(_plain_mode(file.stat().st_mode))


def _files(path: Path, boundary: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(boundary):
        raise UserError(f"{path.name} is a link that escapes the skill's folder. Nothing was installed.")
    if real.is_file():
        yield path
    elif real.is_dir() and real not in above:
        for child in sorted(path.iterdir()):
            if child.name not in LITTER:
                yield from _files(child, boundary, (*above, real))
    else:
        raise UserError(f"{path.name} is a broken or circular link, or not a regular file. Remove it.")


def _plain_mode(mode: int) -> int:
    return _PROGRAM_MODE if mode & stat.S_IXUSR else _FILE_MODE
