"""Sending through a platform that may be slow, limited or down."""

import asyncio
import logging
import zipfile
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from core.chat import DeliveryError, File, Image, Part, Posted, Reply, Text, UserError
from core.dispatch._retrying import retrying
from core.dispatch._work import Work
from core.store import Superseded

_log = logging.getLogger(__name__)

_SEND_PATIENCE_SECONDS = 24 * 3600
_STATUS_PATIENCE_SECONDS = 1
_SECONDS_BETWEEN_EDITS = 1.5
_MEGABYTE = 10**6


@dataclass(frozen=True)
class Delivery:
    posted: Posted | None
    cause: str = ""
    """Why the reply did not all arrive."""
    missing: Sequence[str] = ()
    """The attachments that did not, or may not have."""


async def show_status(work: Work, text: str, send: str, status: Posted | None = None) -> Posted | None:
    """A progress line is a courtesy: the job goes on without it."""
    receipts = work.store.receipts(work.job.id, send)
    try:
        return await retrying(
            lambda: work.adapter.show_status(work.destination, text, receipts, status),
            _STATUS_PATIENCE_SECONDS,
        )
    except (DeliveryError, UserError) as error:
        _log.warning("Could not show progress: %s", error)
        return status


@asynccontextmanager
async def progress_line(work: Work, status: Posted | None) -> AsyncIterator[Callable[[str], None]]:
    """A function that shows its latest text in `status`, no faster than platforms allow edits."""
    texts: asyncio.Queue[str | None] = asyncio.Queue()
    closed = asyncio.Event()

    async def edit() -> None:
        while status and not work.confidential and (text := await texts.get()) is not None:
            with suppress(TimeoutError):
                await asyncio.wait_for(
                    closed.wait(), 0 if work.job.lane == "local" else _SECONDS_BETWEEN_EDITS
                )
            while not texts.empty():
                text = texts.get_nowait()
            if text is None:
                return
            await show_status(work, text, "progress", status)

    editor = asyncio.create_task(edit())
    try:
        yield lambda text: texts.put_nowait(work.services.redact(text))
    except BaseException:
        editor.cancel()
        raise
    finally:
        closed.set()
        texts.put_nowait(None)
        # An edit still in flight would overwrite the answer.
        await asyncio.gather(editor, return_exceptions=True)


async def deliver(
    work: Work, reply: Reply, send: str, status: Posted | None, patience: float = _SEND_PATIENCE_SECONDS
) -> Delivery:
    """Wait out an outage. If the platform refuses the reply for good, say so."""
    limit, names, left_out = (
        work.adapter.capabilities.max_upload_bytes,
        [part.name for part in reply.attachments],
        [],
    )
    if names:
        parts = await asyncio.to_thread(lambda: [_sendable(part, limit) for part in reply.parts])
        pairs = zip(reply.parts, parts, strict=True)
        left_out = [old.name for old, new in pairs if isinstance(old, File | Image) and isinstance(new, Text)]
        reply = replace(reply, parts=parts)
    try:
        posted = await _send(work, reply, send, status, patience)
        missing = [*left_out, *posted.undelivered]
        return Delivery(posted, f"the platform did not take {', '.join(missing)}" if missing else "", missing)
    except Superseded:
        raise
    except (DeliveryError, UserError) as error:
        _log.error("Could not deliver the reply: %s", error)
        cause = work.services.redact(str(error))
    except Exception:
        _log.exception("The adapter failed while sending")
        cause = "something went wrong on my side"
    with suppress(DeliveryError, UserError):
        apology = f"I could not send all of my answer ({cause}). An admin can find it as run {work.run_id}."
        await _send(work, Reply.of(apology, ok=False), f"{send}-failed", None, patience)
    return Delivery(None, cause, names)


async def _send(work: Work, reply: Reply, send: str, status: Posted | None, patience: float) -> Posted:
    receipts = work.store.receipts(work.job.id, send)

    async def send_once() -> Posted:
        try:
            return await work.adapter.send(work.destination, reply, receipts, status)
        except DeliveryError:
            # Restarts during an outage must not add up to a job that keeps crashing.
            await work.store.jobs.not_crashed(work.job)
            raise

    return await retrying(send_once, patience, work.services.retries[work.message.chat.platform])


def _sendable(part: Part, limit: int | None) -> Part:
    if not isinstance(part, File | Image):
        return part
    if not part.path.is_file():
        return Text(f"{part.name} is no longer stored, so I can't attach it.", "note")
    size = part.path.stat().st_size
    if limit is None or size <= limit:
        return part
    archive = part.path.with_name(f"{part.name}.zip")
    archive.unlink(missing_ok=True)
    with zipfile.ZipFile(archive, "x", zipfile.ZIP_DEFLATED) as packed:
        packed.write(part.path, part.name)
    if archive.stat().st_size <= limit:
        return File(archive)
    archive.unlink()
    sizes = f"{size / _MEGABYTE:,.1f} MB, over this platform's limit of {limit / _MEGABYTE:,.0f} MB"
    return Text(f"{part.name} is not attached: it is {sizes}. An admin can take it from the run's folder.")
