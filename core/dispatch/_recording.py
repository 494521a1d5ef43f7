"""Keeping a run's record true: who asked, about which files, and what became of each."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from core.chat import DeliveryError, Reply, UserError
from core.dispatch._conversing import question_before
from core.dispatch._results import Input
from core.dispatch._work import Work
from core.runs import Origin, Request, Run

_log = logging.getLogger(__name__)

_LOOKUP_SECONDS = 3


async def build_request(work: Work, files: Sequence[Input], others: Sequence[Input] = ()) -> Request:
    fetched = work.results.fetch
    previous, today = await question_before(work, files)
    return Request(
        text=work.without_links(work.message.text),
        arguments=work.without_links(work.route.arguments),
        rest=fetched.rest,
        today=fetched.today or today,
        previous=previous,
        overrides={**fetched.overrides, **work.job.request.get("overrides", {})},
        files=tuple(map(work.input_file, files)),
        other_files=tuple(map(work.input_file, others)),
        chat_key=work.chat_key,
        user=work.author,
        preferences=await work.store.preferences.get(work.chat_key) if work.route.runs else {},
        attachment_limit=work.adapter.capabilities.max_upload_bytes,
        has_model=work.services.agent is not None,
    )


def origin_of(work: Work, files: Sequence[Input], names: Sequence[str] = ()) -> Origin:
    ids = [*(file.id for file in files), *work.results.code.tells_of]
    return Origin(work.caller.key, names or [file.name for file in files], ids, work.results.status.started)


@asynccontextmanager
async def recording_reads(
    work: Work, run: Run, request: Request, files: Sequence[Input], others: Sequence[Input]
) -> AsyncIterator[list[Input]]:
    """Gives the files that the answer comes from, once the block ends. The block may add to them."""
    read = list(files)
    try:
        yield read
    finally:
        names = (
            await asyncio.to_thread(run.names_read, [file.name for file in (*files, *others)])
            if others
            else []
        )
        if more := [file for file in others if file.name in names or file in read]:
            # A query that selects only from other files did not use the current one.
            queries_only = work.route.skill and work.route.skill.tables == "chat" and work.route.skill.entry
            read[:] = [*(file for file in files if file.name in names or not queries_only), *more]
            unread = [file for file in (*files, *others) if file not in read]
            amended = replace(
                request,
                files=tuple(map(work.input_file, read)),
                other_files=tuple(map(work.input_file, unread)),
            )
            await asyncio.to_thread(run.amend, amended, origin_of(work, read))


async def close_run(work: Work, reply: Reply, error: str, by_agent: bool) -> list[Run]:
    """The answer matters more than its record, so a full disk here does not hold it back."""
    fetched = work.results.fetch
    parts: list[tuple[Sequence[Input], Sequence[str]]] = [(fetched.files, fetched.meant or _attached(work))]
    if several := work.is_several and not by_agent:
        parts = [([file], []) for file in fetched.files] + [([], [file.name]) for file in fetched.unusable]
    try:
        runs = await asyncio.to_thread(lambda: [work.open_run(index) for index in range(len(parts))])
        for run, (files, names) in zip(runs, parts, strict=True):
            # `run --run-id` may have begun it for an earlier request.
            if not run.begun or fetched.reply or not work.route.runs:
                request = replace(await build_request(work, files), user=await _author(work))
                await asyncio.to_thread(run.begin, request, work.route.skill, origin_of(work, files, names))
            # Each of several files has a result of its own, unless the job ended before its turn.
            if not (several and run.finished):
                await asyncio.to_thread(run.finish, reply, error or ("" if reply.ok else reply.text))
    except (OSError, UserError) as problem:
        _log.error("Could not write the run's folder: %s", problem)
        return []
    return runs


async def record_undelivered(
    runs: Sequence[Run], cause: str, attachments: Sequence[str], whole: bool
) -> None:
    """If only attachments are missing, the runs that made none of them were delivered."""
    for run in runs:
        own = [name for name in attachments if (run.artifacts.folder / name).exists()]
        if whole or own or len(runs) == 1:
            try:
                await asyncio.to_thread(run.mark_undelivered, cause, own if len(runs) > 1 else attachments)
            except OSError as problem:
                _log.error("Could not write the run's folder: %s", problem)


def _attached(work: Work) -> list[str]:
    return [file.name for file in work.message.files]


async def _author(work: Work) -> str:
    """A job that ended before its fetch step did has not yet looked the name up."""
    if work.route.runs and not (work.results.fetch.author or work.message.user.name):
        with suppress(TimeoutError, DeliveryError, UserError):
            async with asyncio.timeout(_LOOKUP_SECONDS):
                return (await work.adapter.resolve(work.message)).user.name or work.author
    return work.author
