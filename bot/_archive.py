"""A backup: one tar file with a snapshot of the database and the home folder's files."""

import gzip
import json
import os
import shutil
import tarfile
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path, PurePosixPath

from bot._settings import Settings
from core.errors import UserError
from core.store import Database, holds_data, restore_snapshot, take_snapshot, without_servers

_FORMAT = 1
_MANIFEST, _DATABASE, _HOME = "backup.json", "database.db", "home"
_SET_ASIDE = "before-restore-"
_SCRATCH = ".backup-"
# Workbooks and charts are packed already, so harder packing would gain little.
_COMPRESSION = 1
_LEFT_OUT = ("*.lock", ".env", f"{_SET_ASIDE}*", f"{_SCRATCH}*", "slashsheet-*.tar.gz")
_CHAT_CACHES = "chats/*/cache*"


def write_backup(settings: Settings, target: Path) -> int:
    """Returns how many files it holds. Safe while the bot is serving."""
    if target.exists():
        raise UserError(f"{target} exists already. Choose another name.")
    try:
        with (
            closing(Database.of(settings.home, settings.database_url)) as database,
            tempfile.TemporaryDirectory(dir=target.parent, prefix=_SCRATCH) as scratch,
        ):
            # The database goes first: the files that it names are stored before it names them.
            take_snapshot(database, Path(scratch, _DATABASE))
            Path(scratch, _MANIFEST).write_text(json.dumps({"format": _FORMAT, "created_at": time.time()}))
            draft = Path(scratch, "draft")
            count = _pack(draft, settings.home, skipped={*database.files(), Path(scratch).absolute()})
            draft.replace(target)
    except OSError as error:
        raise UserError(f"The backup failed: {error.strerror} ({error.filename or target}).") from None
    return count


def _pack(draft: Path, home: Path, skipped: set[Path]) -> int:
    count = 0
    draft.touch(mode=0o600)
    with tarfile.open(draft, "w:gz", compresslevel=_COMPRESSION) as archive:
        for name in (_MANIFEST, _DATABASE):
            archive.add(draft.with_name(name), name)
        for path in _contents(home, home, skipped):
            # Retention and running jobs remove files meanwhile.
            with suppress(FileNotFoundError):
                archive.add(path, f"{_HOME}/{path.relative_to(home)}", recursive=False)
                count += path.is_file()
    with draft.open("rb") as written:
        os.fsync(written.fileno())
    return count


def _contents(folder: Path, home: Path, skipped: set[Path]) -> Iterator[Path]:
    with suppress(FileNotFoundError):
        for path in sorted(folder.iterdir()):
            if not (path in skipped or _is_left_out(path.relative_to(home))):
                yield path
                if path.is_dir() and not path.is_symlink():
                    yield from _contents(path, home, skipped)


def _is_left_out(path: Path) -> bool:
    if len(path.parts) == 1:
        return any(path.match(pattern) for pattern in _LEFT_OUT)
    return len(path.parts) == len(Path(_CHAT_CACHES).parts) and path.match(_CHAT_CACHES)


def restore_backup(settings: Settings, source: Path, replace: bool) -> Path | None:
    """Returns the folder that holds whatever was replaced."""
    home = settings.home
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (
            closing(Database.of(home, settings.database_url)) as database,
            without_servers(database),
            tempfile.TemporaryDirectory(dir=home, prefix=_SCRATCH) as scratch,
        ):
            _unpack(source, Path(scratch))
            restored = list(Path(scratch, _HOME).glob("*"))
            in_the_way = [home / path.name for path in restored if os.path.lexists(home / path.name)]
            occupied = holds_data(database) or any(_holds_files(path) for path in in_the_way)
            if occupied and not replace:
                raise UserError(f"{home} or its database holds data. Add --replace to set that aside.")
            aside = Path(tempfile.mkdtemp(dir=home, prefix=f"{_SET_ASIDE}{time.strftime('%Y%m%d')}-"))
            restore_snapshot(database, Path(scratch, _DATABASE), aside)
            for path in in_the_way:
                path.rename(aside / path.name)
            for path in restored:
                path.rename(home / path.name)
            if not occupied:
                shutil.rmtree(aside)
    except OSError as error:
        raise UserError(f"The restore failed: {error.strerror} ({error.filename or home}).") from None
    return aside if occupied else None


def _holds_files(path: Path) -> bool:
    return not path.is_dir() or any(path.iterdir())


def _unpack(source: Path, folder: Path) -> None:
    """All of it is read, and its checksum too, before anything is replaced."""
    try:
        with tarfile.open(source, "r:gz") as archive:
            for member in archive:
                _unpack_member(archive, member, folder.resolve())
            # Last, since filling a folder changes its time. The API's messages are listed and expire by it.
            for member in filter(tarfile.TarInfo.isdir, archive.getmembers()):
                os.utime(folder / member.name, (member.mtime, member.mtime), follow_symlinks=False)
            while archive.fileobj.read(2**20):
                pass
        manifest = json.loads((folder / _MANIFEST).read_text()) if (folder / _DATABASE).exists() else {}
        newer = manifest["format"] > _FORMAT
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, KeyError, ValueError):
        raise UserError(f"{source} is damaged, or was not made by `slashsheet backup`.") from None
    if newer:
        raise UserError(f"A newer Slashsheet made {source}. Upgrade, then restore it.")


def _unpack_member(archive: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> None:
    """A skill's venv links to the system's Python, so links may lead out; nothing is written through one."""
    path = folder / PurePosixPath(member.name)
    if not path.resolve().is_relative_to(folder) or (member.issym() and path.parent == folder):
        raise ValueError(member.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if member.isdir():
        path.mkdir(exist_ok=True)
    elif member.issym():
        path.symlink_to(member.linkname)
    elif content := archive.extractfile(member):
        with path.open("xb") as file:
            shutil.copyfileobj(content, file)
        path.chmod(member.mode & 0o755)
        # Retention goes by a file's age.
        os.utime(path, (member.mtime, member.mtime))
