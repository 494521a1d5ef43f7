"""Takes the spreadsheets and PDFs out of a zip."""

import lzma
import re
import shutil
import stat
import zipfile
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from core import formats
from core.errors import UserError
from core.sheets._options import ReadLimits
from core.sheets.language import first_few
from core.sheets.reading.cells._wording import size

MOST_FILES = 50
_MOST_ENTRIES = 10_000
_DEEPEST = 2
_UTF8_NAME = 0x800
_LITTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.(?![./])|~\$|(?:Thumbs\.db|desktop\.ini)$)", re.IGNORECASE)
# Inside a zip, an export may well be the only text file.
_PERHAPS_TABLES = (".txt", ".json")


@dataclass
class _Unpacking:
    name: str
    folder: Path
    limits: ReadLimits
    paths: list[list[str]] = field(default_factory=list)
    """Of each file taken: its folders, then its name. Its content is in `folder`, under its position."""
    left_out: list[str] = field(default_factory=list)
    entries: int = 0
    written: int = 0


def unpack(source: Path, name: str, folder: Path, limits: ReadLimits) -> tuple[list[str], list[str]] | None:
    """The names of the files taken and of those left out. None if it is a zip only by its name.

    The Nth file is written to `folder`/N, so no name in the zip ever becomes a path.
    """
    if formats.sniff(source) not in (formats.ZIP, formats.LOCKED, formats.DAMAGED):
        return None
    job = _Unpacking(name, folder, limits)
    try:
        _take_from(job, source, [], depth=1)
    except NotImplementedError as error:
        raise UserError(f"{name} is compressed in a way that I can't undo. Send the files inside.") from error
    except (*formats.ZIP_FAULTS, lzma.LZMAError, UnicodeDecodeError) as error:
        raise UserError(f"{name} is damaged or incomplete. Zip the files again and resend it.") from error
    if not job.paths and job.left_out:
        raise UserError(f"{name} has no spreadsheet or PDF in it, only {first_few(job.left_out)}.")
    if not job.paths:
        raise UserError(f"{name} has no files in it.")
    return _distinct_names(job.paths), job.left_out


def _take_from(job: _Unpacking, source: Path, above: list[str], depth: int) -> None:
    with zipfile.ZipFile(source) as archive:
        job.entries += len(archive.infolist())
        if job.entries > _MOST_ENTRIES:
            raise UserError(f"{job.name} has more than {_MOST_ENTRIES:,} entries, which is the limit.")
        members = sorted(
            (
                (path, member)
                for member in archive.infolist()
                if not ((path := _path_of(member)).endswith("/") or _LITTER.search(path))
                if not stat.S_ISLNK(member.external_attr >> 16)
            ),
            key=lambda pair: re.sub(r"\d+", lambda digits: digits[0].zfill(20), pair[0].casefold()),
        )
        wanted = {path for path, _ in members if formats.format_named(path)}
        wanted = wanted or {path for path, _ in members if path.lower().endswith(_PERHAPS_TABLES)}
        job.left_out += [path.rpartition("/")[2] for path, _ in members if path not in wanted]
        _check(job, [(path, member) for path, member in members if path in wanted], depth)
        for path, member in (pair for pair in members if pair[0] in wanted):
            parts = [*above, *(part for part in path.split("/") if part.strip("."))]
            is_nested = formats.format_named(path) is formats.ZIP
            target = job.folder / (f"nested-{depth}" if is_nested else str(len(job.paths)))
            # zipfile stops at the size that a member declares, which has been checked.
            with archive.open(member) as content, target.open("wb") as copy:
                shutil.copyfileobj(content, copy)
            if is_nested:
                _take_from(job, target, [*parts[:-1], parts[-1].rpartition(".")[0]], depth + 1)
            else:
                job.paths.append(parts)
        _check(job, [], depth)


def _check(job: _Unpacking, members: list[tuple[str, zipfile.ZipInfo]], depth: int) -> None:
    limits = job.limits
    if len(job.paths) + len(members) > MOST_FILES:
        raise UserError(f"{job.name} has more than {MOST_FILES} files to read, which is the limit.")
    for path, member in members:
        if member.flag_bits & 1:
            raise UserError(f"{job.name} is encrypted with a password. Zip the files without one.")
        if depth == _DEEPEST and formats.format_named(path) is formats.ZIP:
            raise UserError(f"{job.name} has zips more than {_DEEPEST} deep, which is the limit.")
        if member.file_size > limits.max_file_bytes:
            raise UserError(
                f"{path} in {job.name} is too large: {size(member.file_size)}, and the limit is "
                f"{size(limits.max_file_bytes)}. Send a part of it."
            )
        job.written += member.file_size
    if job.written > limits.max_unpacked_bytes:
        raise UserError(
            f"{job.name} is too large: it unpacks to {size(job.written)}, and the limit is "
            f"{size(limits.max_unpacked_bytes)}. Send a part of it."
        )


def _path_of(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so."""
    path = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            path = path.encode("cp437").decode()
    return path.replace("\\", "/")


def _distinct_names(paths: list[list[str]]) -> list[str]:
    """Files of one name are told apart by as many of their folders as it takes, or else by a number."""
    names = [parts[-1] for parts in paths]
    for length in range(2, max(map(len, paths)) + 1):
        counts = Counter(name.casefold() for name in names)
        names = [
            " ".join(parts[-length:]) if counts[name.casefold()] > 1 else name
            for name, parts in zip(names, paths, strict=True)
        ]
    seen = Counter[str]()
    for index, name in enumerate(names):
        seen[name.casefold()] += 1
        if (count := seen[name.casefold()]) > 1:
            stem, _, suffix = name.rpartition(".")
            names[index] = f"{stem} ({count}).{suffix}"
    return names
