"""A file is read once: its tables are kept by chat, content, name, reader version and read options."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from weakref import WeakValueDictionary

from core._hashes import chat_folder
from core.errors import UserError
from core.runs._files import is_own_file
from core.runs._lines import encode
from core.runs._types import InputFile, Request, SkillError
from core.sheets import READER_VERSION, CachedFile

REMEMBERED_REFUSALS = 256
CACHE_DRAFT = "cache.duckdb"


class TableCache:
    def __init__(
        self, home: Path, build: Callable[[InputFile, Path, Sequence[str]], Awaitable[None]]
    ) -> None:
        self._home = home
        self._build = build
        self._building: WeakValueDictionary[Path, asyncio.Lock] = WeakValueDictionary()
        # An unreadable file among a chat's others would otherwise be read again for every query.
        self._refusals: dict[Path, str] = {}

    def folder(self, chat_key: str, file: InputFile | None = None) -> Path:
        name = f"cache-{file.sha256}" if file and file.private else "cache"
        return self._home / "chats" / chat_folder(chat_key) / name

    def make_folders(self, request: Request) -> list[Path]:
        """Those that hold the request's tables, or will. A child can be given only what exists."""
        folders = {
            self.folder(request.chat_key, file) for file in (None, *request.files, *request.other_files)
        }
        for folder in folders:
            folder.mkdir(parents=True, exist_ok=True)
        return list(folders)

    async def read(self, chat_key: str, file: InputFile, meanwhile: Sequence[str] = ()) -> Path:
        """`meanwhile` names modules for the fork server to import while the reader works."""
        variant = hashlib.sha256(encode([file.name, file.options, READER_VERSION])).hexdigest()[:16]
        target = self.folder(chat_key, file) / f"{file.sha256}-{variant}.duckdb"
        async with self._building.setdefault(target, asyncio.Lock()):
            if target in self._refusals:
                raise UserError(self._refusals[target])
            if await asyncio.to_thread(_needs_building, file, target):
                await self._build_or_remember(file, target, meanwhile)
        return target

    async def open(
        self, chat_key: str, files: Sequence[InputFile], others: Sequence[InputFile], meanwhile: Sequence[str]
    ) -> list[CachedFile]:
        """The caches of all of `files`, and of those of `others` that can be read."""
        every = [*files, *(file for file in others if file not in files)]
        reads = (self.read(chat_key, file, meanwhile) for file in every)
        cached = []
        for file, result in zip(every, await asyncio.gather(*reads, return_exceptions=True), strict=True):
            if isinstance(result, Path):
                cached.append(CachedFile(file.name, result))
            elif file in files or not isinstance(result, UserError):
                raise result
        return cached

    async def _build_or_remember(self, file: InputFile, target: Path, meanwhile: Sequence[str]) -> None:
        try:
            await self._build(file, target, meanwhile)
        except SkillError:  # A crash or a time-out may not happen again.
            raise
        except UserError as refusal:
            if len(self._refusals) >= REMEMBERED_REFUSALS:
                del self._refusals[next(iter(self._refusals))]
            self._refusals[target] = str(refusal)
            raise


class RequestTables:
    """A request's caches, read at most once whether that works or not."""

    def __init__(self, cache: TableCache, request: Request) -> None:
        self._cache = cache
        self._request = request
        self._result: list[CachedFile] | UserError | None = None

    async def read_ahead(self, meanwhile: Sequence[str]) -> None:
        """A file that holds no table is a fault only if the skill turns to its tables."""
        try:
            await self.open(meanwhile)
        except SkillError:
            raise
        except UserError:
            return

    async def open(self, meanwhile: Sequence[str] = ()) -> list[CachedFile]:
        request = self._request
        if self._result is None:
            try:
                self._result = await self._cache.open(
                    request.chat_key, request.files, request.other_files, meanwhile
                )
            except UserError as error:
                self._result = error
        if isinstance(self._result, UserError):
            raise self._result
        return self._result


def adopt_cache(scratch: Path, target: Path) -> None:
    if not is_own_file(scratch / CACHE_DRAFT, scratch):
        raise SkillError("The reader left no usable result.")
    (scratch / CACHE_DRAFT).replace(target)


def _needs_building(file: InputFile, target: Path) -> bool:
    if target.exists():
        return False
    if not file.path.exists():
        raise UserError(f"{file.name} is no longer stored. Share it again.")
    target.parent.mkdir(parents=True, exist_ok=True)
    return True
