"""`/files` and `/undo`."""

import asyncio
import json
import re
from collections.abc import Sequence

from core.chat import File, Reply, Text, UserError
from core.dispatch._names import same_name
from core.dispatch._results import Answered
from core.dispatch._table import Control, announcement, not_understood
from core.dispatch._work import Work
from core.dispatch.files._audience import is_confidential
from core.dispatch.files._choosing import is_data, is_usable, known_files, named_files, obstacle, provenance
from core.dispatch.files._erasing import erase_deleted, erase_files
from core.dispatch.files._options import after_undo, options_for, spelled
from core.store import ChatFile, FileErased

_FILES_LISTED = 20
_EDITS_LISTED = 3
_QUOTES = "\"'“”‘’ "
_REMOVAL = re.compile(r"(?:remove|delete|erase|rm)(?:\s+(?P<name>.*))?", re.IGNORECASE | re.DOTALL)


async def _files(work: Work, arguments: str) -> Reply | Answered:
    if removal := _REMOVAL.fullmatch(arguments):
        return await _remove(work, (removal["name"] or "").strip(_QUOTES))
    if arguments.lower() not in ("", "list"):
        raise not_understood(work, arguments)
    known = [file for file in await known_files(work, ask_platform=True) if is_data(file)]
    erased = await erase_deleted(work, known[:_FILES_LISTED])
    files = [file for file in known[:_FILES_LISTED] if file.id not in erased]
    if not files:
        return Reply.of(
            f"I know of no spreadsheets here yet. Share one, or try {work.adapter.spell('sample')}."
        )
    current = (await work.store.conversations.get(work.job.conversation)).current_file
    lines: list[Text | str] = [line for file in files for line in _listed(work, file, file.id == current)]
    if len(known) > _FILES_LISTED:
        lines.append("Older files are not listed.")
    if usable := next((file for file in files if is_usable(file) and "." in file.name), None):
        lines.append(Text(f"To use one, name it: {work.adapter.spell('analyze')} {usable.name}", "note"))
    reply = Reply.of(Text("Files in this chat", "bold"), *lines)
    return Answered(
        reply, tells_of=[file.id for file in files], confidential=await is_confidential(work, files)
    )


def _listed(work: Work, file: ChatFile, current: bool) -> list[str]:
    marks = {"only yours": file.owner, "I can't read it": not is_usable(file), "current": current}
    facts = [provenance(file), *spelled(options_for(file, work.caller.key)), *filter(marks.get, marks)]
    edits = file.versions[1:][-_EDITS_LISTED:]
    history = (f"   version {edit.number} by {edit.author}: {edit.note}".removesuffix(": ") for edit in edits)
    return [f"• {' · '.join(facts)}", *history]


async def _remove(work: Work, name: str) -> Reply | Answered:
    # After a crash, the name would mean an older file, so the choice is recorded first.
    receipts = work.store.receipts(work.job.id, "remove")
    if stored := await receipts.get("chosen"):
        chosen = json.loads(stored)
    else:
        chosen = await _to_remove(work, name)
        await receipts.put("chosen", json.dumps(chosen))
    files = await work.store.files.get_many(chosen["ids"])
    await erase_files(
        work.services, work.chat_key, [file.reference["id"] for file in files if not file.erased]
    )
    lines = [
        f"Erased {name}, with its versions, what I made from it and its runs.",
        "The chat's own messages are untouched.",
    ]
    if chosen["remaining"]:
        lines.append(f"Another file has the same name, and stays: {chosen['remaining']}.")
    if any(file.owner for file in files):
        return Answered(Reply.of(*lines), confidential=not work.message.chat.private)
    return announcement(*lines)


async def _to_remove(work: Work, name: str) -> dict[str, object]:
    """The newest of that name that the caller may remove, with their other copies of it."""
    command, caller = work.adapter.spell("files"), work.caller
    if not name:
        raise UserError(f"Which file? Send {command} remove NAME, with a name from {command}.")
    await known_files(work, ask_platform=True)
    every = await work.store.files.of_everyone(work.chat_key)
    visible = [file for file in every if file.owner in ("", caller.key)]
    named = _called(name, visible) or (_called(name, every) if caller.admin else [])
    if not named:
        raise UserError(
            f"I can't find {name} in this chat. Give one file's whole name, as {command} lists it."
        )
    own = [
        file for file in named if caller.admin or work.message.chat.private or _sharer(file) == caller.user.id
    ]
    if not own:
        raise UserError(f"Only the person who shared {name}, or an admin, can remove it.")
    copies = [file for file in own if file is own[0] or _is_copy(file, own[0])]
    remaining = next((file for file in named if file not in copies and not file.owner), None)
    return {"ids": [file.id for file in copies], "remaining": provenance(remaining) if remaining else ""}


def _called(name: str, files: Sequence[ChatFile]) -> list[ChatFile]:
    return [file for file in files if same_name(name, file.name) or same_name(name, file.reference["name"])]


def _sharer(file: ChatFile) -> str:
    return str((file.reference.get("shared_by") or {}).get("id", ""))


def _is_copy(file: ChatFile, other: ChatFile) -> bool:
    """An edited copy holds work of its own."""
    return (
        len(file.versions) == 1
        and bool(other.versions)
        and file.versions[0].sha256 == other.versions[0].sha256
    )


async def _undo(work: Work, arguments: str) -> Answered:
    store = work.store
    file = await _file_to_undo(work, arguments.strip(_QUOTES))
    if file is None:
        raise UserError("There is no change to undo.")
    if reason := obstacle(work, file):
        raise UserError(reason)
    if await erase_deleted(work, [file]):
        raise FileErased
    confidential = await is_confidential(work, [file])
    undone = await store.files.undo(work.chat_key, file.id, work.job.id)
    restored = await store.files.get(file.id)
    if not (undone and restored and restored.versions):
        return Answered(
            Reply.of(f"There is no change to undo in {file.name}.", ok=False), confidential=confidential
        )
    head = restored.versions[-1]
    if options := after_undo(restored, undone.number):
        await store.files.use(work.chat_key, file.id, options)
    await store.conversations.set_current(work.job.conversation, restored.id)
    content = store.blobs.path(work.chat_key, head.sha256)
    copy = await asyncio.to_thread(
        lambda: work.open_run().artifacts.write_bytes(head.name, content.read_bytes())
    )
    now = "as it was shared" if head.number == 1 else f"at version {head.number}"
    change = f"Undid version {undone.number} by {undone.author}{f' ({undone.note})' if undone.note else ''}."
    reply = Reply.of(change, f"{head.name} is back {now}.", File(copy))
    return Answered(reply, tells_of=[file.id], confidential=confidential)


async def _file_to_undo(work: Work, name: str) -> ChatFile | None:
    files = await work.store.files.of_chat(work.chat_key, work.caller.key)
    if name:
        return named_files(work, [name], sorted(files, key=lambda file: len(file.versions) < 2), strict=True)[
            0
        ]
    if current := (await work.store.conversations.get(work.job.conversation)).current_file:
        return await work.store.files.get(current)
    return next((file for file in files if len(file.versions) > 1), None)


CONTROLS = (
    Control(
        "files",
        "List this chat's files, or erase one.",
        _files,
        "[remove NAME]",
        "/files remove payroll.csv",
        skips_queue=True,
    ),
    Control("undo", "Go back one version of the current file.", _undo, "[file]", group="Check and edit"),
)
