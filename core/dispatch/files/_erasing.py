"""Erasing a file with all that was made from it, and noticing that its platform has deleted it."""

import asyncio
import logging
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from core.chat import IN_TEXT, Chat, ChecksFiles, DeliveryError, FileRef, KeepsCopies, Message, UserError
from core.dispatch._results import Results
from core.dispatch._work import Services, Work
from core.runs import RunRecord, delete_runs, list_runs
from core.store import ChatFile, Erasure, Store

_log = logging.getLogger(__name__)

MADE_BY_BOT = "job:"
"""How the ids of the files that the bot made begin."""
CHECK_SECONDS = 5
_STOP_SECONDS = 2
_POLL_SECONDS = 0.1


async def erase_files(services: Services, chat: str, sources: Collection[str]) -> list[int]:
    """Erase the files with these `FileRef` ids. Returns the store's ids of all that went with them."""
    if erasures := await services.store.eraser.begin_erasure(chat, sources):
        # Stopping the job that asked for this must not leave it half done.
        await asyncio.shield(_finish(services, chat, erasures))
    return [erasure.file_id for erasure in erasures]


async def finish_erasures(services: Services) -> None:
    """Those that a crash cut short."""
    pending = sorted(await services.store.eraser.unfinished_erasures(), key=lambda erasure: erasure.chat)
    for chat, erasures in groupby(pending, key=lambda erasure: erasure.chat):
        await _finish(services, chat, list(erasures))


async def _finish(services: Services, chat: str, erasures: Sequence[Erasure]) -> None:
    store, ids = services.store, {erasure.file_id for erasure in erasures}
    hashes = {sha256 for erasure in erasures for sha256 in erasure.hashes}
    references = [FileRef.from_json(erasure.reference) for erasure in erasures]
    using = [
        job for job in await store.jobs.unfinished(chat) if Results.from_json(job.results).file_ids & ids
    ]
    await stop_jobs(store, chat, [job.id for job in using])
    runs = await asyncio.to_thread(_runs_of, store.home, chat, ids, hashes)
    run_ids, sources = {run.id for run in runs}, {reference.id for reference in references}
    jobs = [
        job
        for job in await store.jobs.of_chat(chat)
        if (job.request.get("run_id") or job.id) in run_ids
        or any(file["id"] in sources for file in job.request["message"]["files"])
    ]
    adapter = services.adapters.get(Chat.from_key(chat).platform)
    if isinstance(adapter, KeepsCopies):
        requests = [Message.from_json(job.request["message"]) for job in jobs if job.state == "done"]
        await adapter.forget(Chat.from_key(chat), references, requests)
    await discard_contents(store, chat, hashes)
    for run in runs:
        await asyncio.to_thread(shutil.rmtree, run.dir, ignore_errors=True)
    await store.eraser.finish_erasure(chat, ids, {job.id for job in jobs})
    if hashes or jobs:
        await store.database.scrub()


async def erase_chat(store: Store, chat: str, before_job: int) -> None:
    await stop_jobs(
        store, chat, [job.id for job in await store.jobs.unfinished(chat) if job.seq < before_job]
    )
    await store.eraser.erase_chat(chat, before_job)
    await asyncio.to_thread(store.blobs.erase_chat, chat)
    await asyncio.to_thread(delete_runs, store.home, chat_key=chat)
    await store.database.scrub()


async def stop_jobs(store: Store, chat: str, job_ids: Collection[str]) -> None:
    """Wait a moment for those that are running to end, so that they write nothing more."""
    if not job_ids:
        return
    await store.jobs.flag_stop(job_ids)
    with suppress(TimeoutError):
        async with asyncio.timeout(_STOP_SECONDS):
            while any(job.owner and job.id in job_ids for job in await store.jobs.unfinished(chat)):
                await asyncio.sleep(_POLL_SECONDS)


async def discard_contents(store: Store, chat: str, hashes: Collection[str]) -> None:
    """Unless another of the chat's files has the same content."""
    in_use = await store.eraser.contents_in_use(chat)
    for sha256 in hashes:
        if (chat, sha256) not in in_use:
            await asyncio.to_thread(store.blobs.erase, chat, sha256)


def _runs_of(home: Path, chat: str, ids: set[int], hashes: set[str]) -> list[RunRecord]:
    def used_them(run: RunRecord) -> bool:
        for request in (agent.request for agent in run.agents if agent.request.get("chat_key") == chat):
            # A replay's record, and an earlier release's, know a file only by its content.
            listed = (*request.get("files", ()), *request.get("other_files", ()))
            by_content = "file_ids" not in request and any(file["sha256"] in hashes for file in listed)
            if by_content or ids.intersection(request.get("file_ids", ())):
                return True
        return False

    return [run for run in list_runs(home) if used_them(run)]


async def erase_deleted(work: Work, files: Sequence[ChatFile]) -> list[int]:
    """Ask the platform whether these files are still there, in case its event was missed."""
    adapter = work.adapter
    if not isinstance(adapter, ChecksFiles):
        return []

    async def is_gone(file: FileRef) -> bool:
        try:
            async with asyncio.timeout(CHECK_SECONDS):
                return not await adapter.still_shared(work.message.chat, file)
        except (TimeoutError, DeliveryError, UserError) as error:
            _log.warning("Could not check that a file is still shared: %s", type(error).__name__)
            return False

    stored = {
        each["id"]: each for file in files if not file.erased for each in (file.reference, *file.made_from)
    }
    references = [FileRef.from_json(each) for each in stored.values()]
    asked = [
        each for each in references if not (each.id.startswith((MADE_BY_BOT, IN_TEXT)) or each.unavailable)
    ]
    answers = await asyncio.gather(*map(is_gone, asked))
    gone = [reference.id for reference, deleted in zip(asked, answers, strict=True) if deleted]
    return await erase_files(work.services, work.chat_key, gone) if gone else []
