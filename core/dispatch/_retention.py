"""Erasing what is older than the retention period."""

import asyncio
import time

from core.dispatch._scheduling import files_needed
from core.runs import delete_runs
from core.store import Store

_DAY = 86400


async def erase_expired(store: Store, days: float) -> None:
    before = time.time() - days * _DAY
    needed: list[int] = []
    for schedule in await store.schedules.everywhere():
        needed += files_needed(schedule, await store.files.of_chat(schedule.chat))
    await store.eraser.erase_before(before, keep_files=needed)
    await asyncio.to_thread(store.blobs.erase_before, before, await store.eraser.contents_in_use())
    await asyncio.to_thread(delete_runs, store.home, before=before)
