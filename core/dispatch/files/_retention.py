"""Erasing what is older than the retention period."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress

from core.chat import UserError
from core.dispatch._names import matches
from core.dispatch.files._choosing import is_usable
from core.dispatch.files._reach import SQL_COMMAND, named_by
from core.dispatch.saved._recipe import read_recipe
from core.dispatch.saved._shelf import Shelf
from core.runs import delete_runs
from core.store import ChatFile, Schedule, Store

_DAY = 86400


async def erase_expired(store: Store, days: float) -> None:
    before = time.time() - days * _DAY
    needed: list[int] = []
    for schedule in await store.schedules.everywhere():
        files = [
            file
            for file in await store.files.of_everyone(schedule.chat)
            if file.owner in ("", schedule.creator)
        ]
        needed += await asyncio.to_thread(_files_needed, schedule, files, Shelf(store.home))
    await store.eraser.erase_before(before, keep_files=needed)
    await asyncio.to_thread(store.blobs.erase_before, before, await store.eraser.contents_in_use())
    await asyncio.to_thread(delete_runs, store.home, before=before)
    await store.database.scrub()


def _files_needed(schedule: Schedule, files: Sequence[ChatFile], shelf: Shelf) -> list[int]:
    """Those that the next run would use. `files` is newest first."""
    files = [file for file in files if is_usable(file)]
    command, *arguments = schedule.message["text"].removeprefix("/").split(maxsplit=1)
    names = set(schedule.reads)
    if folder := shelf.folder_of(schedule.chat, command):
        with suppress(UserError):
            names.update(read_recipe(folder).also_reads)
    if command.lower() == SQL_COMMAND:
        names.update(file.name for file in named_by("".join(arguments), files))
    newest = {file.name: file.id for file in reversed(files)}
    # With no pattern, one that runs on upload is given its file.
    patterns = schedule.patterns or (["*"] if schedule.cron else [])
    fitting = ([file.id for file in files if matches(pattern, file.name)] for pattern in patterns)
    # A comparison uses the latest two.
    return [*(newest[name] for name in names if name in newest), *(id_ for ids in fitting for id_ in ids[:2])]
