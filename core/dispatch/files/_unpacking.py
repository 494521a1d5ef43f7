"""Making the files inside a zip files of the chat. Erasing the zip erases them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from core.chat import FileRef
from core.dispatch._names import safe_name
from core.dispatch._work import Work
from core.dispatch.files._downloading import download
from core.dispatch.files._erasing import MADE_BY_BOT, discard_contents
from core.formats import ZIP, format_named
from core.runs import InputFile
from core.sheets.language import first_few
from core.store import ChatFile, FileErased


def is_archive(file: ChatFile) -> bool:
    return format_named(file.name) is ZIP


def packed_with(file: ChatFile, known: Sequence[ChatFile]) -> list[ChatFile]:
    """All that came out of the same zip, in its order."""
    if file.reference.get("origin") != "zip":
        return []
    inside = [each for each in known if each.reference.get("origin") == "zip"]
    return sorted((f for f in inside if f.made_from[0]["id"] == file.made_from[0]["id"]), key=lambda f: f.id)


async def opened(work: Work, archive: ChatFile) -> tuple[list[ChatFile], str]:
    """The files in a zip, and what to say of those left out. Any other file stands for itself."""
    skill = work.route.skill
    # A team's skill that reads no tables is given the zip itself.
    if not is_archive(archive) or (skill and not skill.reads_tables and skill.source != "builtin"):
        return [archive], ""
    archive = await download(work, archive)
    store, chat, sha256 = work.store, work.chat_key, archive.versions[-1].sha256
    source = InputFile(archive.name, store.blobs.path(chat, sha256), sha256)
    given_now = any(each.id == archive.reference["id"] for each in work.message.files)
    shown_in = work.job.conversation if given_now and not work.confidential else archive.shown_in
    archive = replace(archive, reference={**archive.reference, "name": archive.name})  # A link's is new.
    packed, files = FileRef.from_json(archive.reference), []
    async with work.services.runner.unpacked(source, store.blobs.chat_dir(chat)) as found:
        if found is None:
            return [archive], ""
        members, left_out = found
        for index, (name, path) in enumerate(members):
            identity = f"{MADE_BY_BOT}zip-{archive.id}-{sha256[:16]}:{index}"
            reference = replace(
                packed, id=identity, name=safe_name(name), size=None, locator="", origin="zip"
            )
            content = await asyncio.to_thread(store.blobs.copy_in, chat, path)
            with suppress(FileErased):  # Someone removed this one.
                made = asdict(reference), content, [archive], shown_in, archive.noted_at
                files.append(await store.files.add_made(chat, *made))
                continue
            await discard_contents(store, chat, [content])
    if not files:
        raise FileErased
    names = first_few([safe_name(name) for name in left_out]) if left_out else ""
    return files, names and f"Left out of {archive.name}, as they are not spreadsheets or PDFs: {names}."
