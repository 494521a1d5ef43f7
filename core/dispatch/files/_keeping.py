"""Storing the files that a reply makes, for the same audience as the files that went into them."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import asdict, replace

from core.chat import File, FileRef, Reply, Text
from core.dispatch._results import Input
from core.dispatch._work import Work
from core.dispatch.files._erasing import MADE_BY_BOT, discard_contents
from core.dispatch.files._options import after_edit
from core.store import ChatFile, FileErased, Version


async def keep_files(work: Work, reply: Reply, sources: Sequence[Input]) -> Reply:
    """Store the files that the reply marks as current or as a version. Repeating this changes nothing.

    A version is one of the first of `sources`.
    """
    marked = [part for part in reply.parts if isinstance(part, File) and part.role != "attachment"]
    # Everyone reads a posted file's versions, so nothing private may go into one.
    editable = sources and (sources[0].private or not any(source.private for source in sources))
    versions = [part for part in marked if part.role == "version" and editable]
    for part in marked:
        if part not in versions:
            file = await add_file(work, part, sources, work.job.id, work.confidential)
            await work.store.conversations.set_current(work.job.conversation, file.id)
    if not versions:
        return reply
    note = "; ".join(dict.fromkeys(part.note for part in versions if part.note))
    async with _copied_in(work, versions[-1]) as sha256:
        version = Version(0, versions[-1].name, sha256, work.author, note)
        number = await work.store.files.add_version(work.chat_key, sources[0].id, work.job.id, version)
    if moved := {key: value for part in versions for key, value in part.read_options.items()}:
        for file in await work.store.files.get_many([sources[0].id]):
            await work.store.files.use(
                work.chat_key, file.id, after_edit(file, work.caller.key, moved, number)
            )
    saved = f"Saved as version {number} by {work.author}. {work.adapter.spell('undo')} goes back."
    return replace(reply, parts=[*reply.parts, Text(saved, "note")])


async def add_file(
    work: Work, part: File, sources: Sequence[Input], made_in: str, confidential: bool
) -> ChatFile:
    """`made_in` names the job or run that made it, and `confidential` says who saw it there."""
    parents = await work.store.files.get_many([source.id for source in sources])
    private = any(parent.owner for parent in parents)
    source = f"{MADE_BY_BOT}{made_in}:{part.name}"
    reference = asdict(FileRef(source, part.name, shared_by=work.message.user, private=private))
    shown_in = "" if confidential else work.job.conversation
    async with _copied_in(work, part) as sha256:
        return await work.store.files.add_made(work.chat_key, reference, sha256, parents, shown_in)


@asynccontextmanager
async def _copied_in(work: Work, part: File) -> AsyncIterator[str]:
    sha256 = await asyncio.to_thread(work.store.blobs.copy_in, work.chat_key, part.path)
    try:
        yield sha256
    except FileErased:
        await discard_contents(work.store, work.chat_key, [sha256])
        raise
