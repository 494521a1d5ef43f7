"""File operations that stay safe in a folder where a child may have left links or pipes."""

import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from core.runs._lines import decode, encode

_CAREFULLY = os.O_NOFOLLOW | os.O_NONBLOCK | os.O_CLOEXEC


def open_regular(path: Path, flags: int = os.O_RDONLY) -> BufferedIOBase:
    """Open a regular file. A link is never followed and a pipe never waited for: both raise OSError."""
    descriptor = os.open(path, flags | _CAREFULLY, 0o666)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(f"{path.name} is not a regular file")
    return open(descriptor, "rb") if flags == os.O_RDONLY else open(descriptor, "r+b")


def is_own_file(path: Path, folder: Path) -> bool:
    """Whether `path` is a regular file under the real path `folder`, with no link of any kind on the way."""
    try:
        status = path.lstat()
        direct = Path(os.path.realpath(path)) == path
    except (OSError, ValueError):
        return False
    return direct and path.is_relative_to(folder) and stat.S_ISREG(status.st_mode) and status.st_nlink == 1


def own_files(folder: Path) -> dict[Path, tuple[int, int]]:
    """The regular files under a folder, with each one's size and time of change."""
    found = {}
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in sorted(names)):
            try:
                status = path.lstat()
            except OSError:  # A child that is still running removed it.
                continue
            if is_own_file(path, folder):
                found[path] = (status.st_size, status.st_mtime_ns)
    return found


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with open_regular(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL) as file:
            file.write(content)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, encode(value, indent=2))


def read_json(path: Path) -> dict[str, Any]:
    """The object in a file; empty when the file is missing or damaged."""
    try:
        with open_regular(path) as file:
            value = decode(file.read())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def append_line(path: Path, record: Any) -> None:
    """Add a record. The caller holds the run's lock."""
    line = encode(record)
    with open_regular(path, os.O_RDWR | os.O_CREAT | os.O_APPEND) as file:
        size = file.seek(0, os.SEEK_END)
        after_a_crash = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
        file.write(b"\n" + line if after_a_crash else line)


def read_lines(path: Path) -> Iterator[dict[str, Any]]:
    """The records in a file, less any that are half written."""
    try:
        file = open_regular(path)
    except OSError:
        return
    with file:
        for line in file:
            try:
                record = decode(line)
            except ValueError:
                continue
            if isinstance(record, dict):
                yield record


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Exclude other threads and processes. The kernel frees the lock of a process that dies."""
    with open_regular(path, os.O_RDWR | os.O_CREAT) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
