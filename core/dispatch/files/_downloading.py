"""Bringing a file from its platform into the chat's own store."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress

from core.chat import DeliveryError, FileRef, TracksEdits, UserError
from core.dispatch._retrying import LONGEST_WAIT_SECONDS, retrying
from core.dispatch._watching import Postponed
from core.dispatch._work import Work
from core.dispatch.files._erasing import CHECK_SECONDS, discard_contents, erase_deleted
from core.dispatch.files._links import fetch_link, is_link
from core.store import ChatFile, FileErased

_PATIENCE_SECONDS = 600
_PATIENCE_ON_A_WORKER_SECONDS = 1
_MEGABYTE = 2**20


async def download(work: Work, file: ChatFile) -> ChatFile:
    """While the platform is down, the job gives its worker back between tries."""
    try:
        return await _stored(work, file)
    except DeliveryError as error:
        receipts = work.store.receipts(work.job.id, "fetch")
        since = float(await receipts.get("failing-since") or time.time())
        await receipts.put("failing-since", str(since))
        pause = max(error.retry_after or 0, min(1 + (time.time() - since) / 2, LONGEST_WAIT_SECONDS))
        if error.permanent or work.trial or time.time() + pause > since + _PATIENCE_SECONDS:
            raise UserError(f"I could not download {file.name}: {error}") from None
        raise Postponed(pause) from None


async def download_others(work: Work, files: Sequence[ChatFile]) -> list[ChatFile]:
    """Those that can be had. One that can't is no reason to fail, or to wait."""

    async def attempt(file: ChatFile) -> ChatFile | None:
        with suppress(UserError, DeliveryError):
            return await _stored(work, file)
        return None

    erased = await erase_deleted(work, [file for file in files if file.versions])
    found = await asyncio.gather(*(attempt(file) for file in files if file.id not in erased))
    return [file for file in found if file]


async def _was_edited_there(work: Work, file: ChatFile) -> bool:
    """A copy that was edited here is kept, as a link's is."""
    reference = FileRef.from_json(file.reference)
    if not isinstance(work.adapter, TracksEdits) or len(file.versions) != 1 or reference.origin:
        return False
    with suppress(TimeoutError, DeliveryError):
        async with asyncio.timeout(CHECK_SECONDS):
            edited_at = await work.adapter.edited_at(work.message.chat, reference)
        return edited_at > (file.fetched_at or file.noted_at)
    return False


async def _stored(work: Work, file: ChatFile) -> ChatFile:
    blobs, chat = work.store.blobs, work.chat_key
    is_outdated = await _was_edited_there(work, file)
    if file.versions and blobs.path(chat, file.versions[-1].sha256).exists() and not is_outdated:
        return file
    if len(file.versions) > 1:
        raise UserError(f"My copy of {file.name} is gone. Share the file again.")
    if is_link(file):
        return (await fetch_link(work, file))[0]
    reference, limit = FileRef.from_json(file.reference), work.services.config.max_file_bytes
    if reference.size and reference.size > limit:
        sizes = f"{reference.size / _MEGABYTE:,.1f} MB, and the limit is {limit / _MEGABYTE:,g} MB a file"
        raise UserError(f"{file.name} is too large: it is {sizes}. Send a part of it.")
    with blobs.staging(chat) as staged:
        if reference.origin == "cells":
            await asyncio.to_thread(staged.write_bytes, reference.locator.encode(errors="replace"))
        else:
            await retrying(
                lambda: work.adapter.fetch(reference, staged, limit), _PATIENCE_ON_A_WORKER_SECONDS
            )
        sha256 = await asyncio.to_thread(blobs.keep, chat, staged)
    try:
        if is_outdated:
            return await work.store.files.record_fetch(chat, file.id, file.name, sha256)
        return await work.store.files.record_upload(chat, file, sha256)
    except FileErased:
        await discard_contents(work.store, chat, [sha256])
        raise
