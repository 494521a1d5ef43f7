"""`/files`, `/new`, `/stop` and `/undo`."""

import asyncio

from core.chat import File, Reply, Text, UserError
from core.dispatch._choosing import is_data, known_files, named_files, provenance
from core.dispatch._table import Control
from core.dispatch._work import Work
from core.store import ChatFile, Job

_FILES_LISTED = 20
_EDITS_LISTED = 3
_QUOTES = "\"'“”‘’ "


async def _files(work: Work, _arguments: str) -> Reply:
    files = [file for file in await known_files(work, ask_platform=True) if is_data(file)]
    if not files:
        return Reply.of(
            f"I know of no spreadsheets here yet. Share one, or try {work.adapter.spell('sample')}."
        )
    current = (await work.store.conversations.get(work.job.conversation)).current_file
    lines = []
    for file in files[:_FILES_LISTED]:
        options = "".join(f" · {key}={value}" for key, value in file.options.items())
        lines.append(f"• {provenance(file)}{options}{' · current' if file.id == current else ''}")
        edits = file.versions[1:][-_EDITS_LISTED:]
        lines += [
            f"   version {edit.number} by {edit.author}: {edit.note}".removesuffix(": ") for edit in edits
        ]
    if len(files) > _FILES_LISTED:
        lines.append("Older files are not listed.")
    advice = f"To use one, name it: {work.adapter.spell('analyze')} {files[0].name}"
    return Reply.of(Text("Files in this chat", "bold"), *lines, Text(advice, "note"))


async def _new(work: Work, _arguments: str) -> Reply:
    await work.store.conversations.start_afresh(work.job.conversation, since=work.job.created_at)
    return Reply.of(
        "Starting afresh: I have forgotten this conversation and its current file.",
        f"Share a file, or name an earlier one from {work.adapter.spell('files')}.",
    )


async def _stop(work: Work, _arguments: str) -> Reply:
    unfinished = await work.store.jobs.unfinished(work.chat_key)
    earlier = [job for job in unfinished if job.seq < work.job.seq and job.lane != "direct"]
    stopping = _jobs_to_stop(work, earlier)
    if not stopping:
        if earlier:
            raise UserError(
                "Nothing of yours is running. Only the person who asked, or an admin, can stop a run."
            )
        return Reply.of("Nothing is running.")
    await work.store.jobs.flag_stop([job.id for job in stopping])
    running = [_label(work, job) for job in stopping if job.state == "running"]
    lines = [f"Stopping {', '.join(running)}."] if running else []
    if waiting := len(stopping) - len(running):
        lines.append(f"Cancelled {waiting} queued {'request' if waiting == 1 else 'requests'}.")
    return Reply.of(*lines)


def _jobs_to_stop(work: Work, jobs: list[Job]) -> list[Job]:
    """The run in this conversation, and what the caller has queued. Failing those, any run they may stop."""
    own = [job for job in jobs if job.person == work.caller.key]
    stoppable = [job for job in (jobs if work.caller.admin else own) if job.state == "running"]
    here = [job for job in stoppable if job.conversation == work.job.conversation]
    queued = [job for job in own if job.state == "waiting"]
    if here or queued:
        return here + queued
    return [job for job in stoppable if job in own] or stoppable


def _label(work: Work, job: Job) -> str:
    return "the answer" if job.command == "agent" else work.adapter.spell(job.command)


async def _undo(work: Work, arguments: str) -> Reply:
    store = work.store
    file = await _file_to_undo(work, arguments.strip(_QUOTES))
    undone = file and await store.files.undo(file.id, work.job.id)
    restored = file and await store.files.get(file.id)
    if not (undone and restored):
        raise UserError(f"There is no change to undo{f' in {file.name}' if file else ''}.")
    head = restored.versions[-1]
    await store.conversations.set_current(work.job.conversation, restored.id)
    content = store.blobs.path(work.chat_key, head.sha256)
    copy = await asyncio.to_thread(
        lambda: work.open_run().artifacts.write_bytes(head.name, content.read_bytes())
    )
    now = "as it was shared" if head.number == 1 else f"at version {head.number}"
    change = f"Undid version {undone.number} by {undone.author}{f' ({undone.note})' if undone.note else ''}."
    return Reply.of(change, f"{head.name} is back {now}.", File(copy))


async def _file_to_undo(work: Work, name: str) -> ChatFile | None:
    if name:
        files = await work.store.files.of_chat(work.chat_key)
        edited_first = sorted(files, key=lambda file: len(file.versions) < 2)
        return named_files([name], edited_first, strict=True)[0]
    current = (await work.store.conversations.get(work.job.conversation)).current_file
    if current:
        return await work.store.files.get(current)
    return next(
        (file for file in await work.store.files.of_chat(work.chat_key) if len(file.versions) > 1), None
    )


CONTROLS = (
    Control("files", "List this chat's files.", _files, skips_queue=True),
    Control("new", "Start afresh, with no history or current file.", _new),
    Control("stop", "Stop the current run and cancel your queued ones.", _stop, skips_queue=True),
    Control("undo", "Go back one version of the current file.", _undo, "[file]", group="Check and edit"),
)
