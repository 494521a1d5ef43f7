"""The fetch step: bringing the chosen files into the chat's own store."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from core.chat import Button, DeliveryError, FileRef, Reply, UserError
from core.dispatch._choosing import Choice, choose_files, is_data, provenance
from core.dispatch._delivery import retrying
from core.dispatch._work import Work
from core.runs import InputFile, Request
from core.sheets import ReadOptions
from core.store import ChatFile

_OTHER_FILES = 8
_FETCH_PATIENCE_SECONDS = 600
_MEGABYTE = 2**20
_RESET = ("", "auto")

Json = dict[str, Any]


async def fetch_inputs(work: Work) -> Json:
    """What the skill or the agent will be given, as JSON; or the reply that asks for a file."""
    skill = work.route.skill
    required = bool(skill and skill.files in ("one", "many"))
    choice = await choose_files(work)
    if required and not choice.files:
        return {"reply": _ask_for_file(work).to_json()}
    notices = []
    try:
        files = [await _prepare(work, file, choice) for file in choice.files]
    except UserError as error:
        if required or not choice.picked or choice.arguments.read_options:
            raise
        # The command may not need the file at all, so one that nobody pointed at must not stop it.
        files, notices = [], [f"I left out the latest file. {error}"]
    if files and await _becomes_current(work, files[-1]):
        await work.store.conversations.set_current(work.job.conversation, files[-1].id)
    if files and (choice.picked or any(len(file.versions) > 1 for file in files)):
        notices.append(f"Using {'; '.join(map(provenance, files))}.")
    wants_others = skill is None or skill.tables == "chat" or (not skill.entry and skill.files != "none")
    return {
        "files": [describe_input(file) for file in files],
        "others": [describe_input(file) for file in await _others(work, choice)] if wants_others else [],
        "rest": choice.arguments.rest,
        "overrides": choice.arguments.overrides,
        "notices": notices,
        "unchanged": await _unchanged(work, files),
        "author": work.message.user.name,
    }


async def _becomes_current(work: Work, file: ChatFile) -> bool:
    """Neither a PDF nor a schedule's file takes the place of the one that somebody is working on."""
    if work.schedule_id and not work.message.opens_thread:
        return False
    if not is_data(file):
        try:
            await work.services.runner.read(work.chat_key, input_file(work, describe_input(file)))
        except UserError:
            return False
    return True


async def _unchanged(work: Work, files: Sequence[ChatFile]) -> bool:
    if work.schedule_id is None:
        return False
    hashes = [file.versions[-1].sha256 for file in files]
    return await work.store.schedules.inputs_repeat(work.schedule_id, work.job.id, hashes)


def _ask_for_file(work: Work) -> Reply:
    command = work.adapter.spell(work.route.name)
    # A group may hide its files from bots, except the one that a command replies to.
    then = f"reply to it with {command}" if work.message.personal else f"send {command} again"
    return Reply.of(
        f"{command} needs a spreadsheet. Share an Excel or CSV file here, then {then}.",
        Button("Upload a file", work.message.text, upload=True),
        ok=False,
    )


async def _prepare(work: Work, file: ChatFile, choice: Choice) -> ChatFile:
    """Fetch the file. Read options stick to it only once they have worked."""
    typed, picked = choice.arguments.read_options, choice.picked
    file = await _fetched(work, file)
    # A range or a header row belongs to the sheet that it was given for.
    dropped = ("range", "header") if "sheet" in typed and typed["sheet"] != file.options.get("sheet") else ()
    merged = {**{key: value for key, value in file.options.items() if key not in dropped}, **typed}
    file = replace(file, options={key: value for key, value in merged.items() if value.lower() not in _RESET})
    skill = work.route.skill
    # A skill that needs the file reads it anyway, while the runner warms up what the skill imports.
    if typed or (picked and not (skill and skill.files in ("one", "many"))):
        await work.services.runner.read(work.chat_key, input_file(work, describe_input(file)))
    await work.store.files.use(file, file.options)
    return file


async def _fetched(work: Work, file: ChatFile) -> ChatFile:
    blobs, chat = work.store.blobs, work.chat_key
    if file.versions and blobs.path(chat, file.versions[-1].sha256).exists():
        return file
    if len(file.versions) > 1:
        raise UserError(f"My copy of {file.name} is gone. Share the file again.")
    reference, limit = FileRef.from_json(file.reference), work.services.config.max_file_bytes
    if reference.size and reference.size > limit:
        sizes = f"{reference.size / _MEGABYTE:,.1f} MB, and the limit is {limit / _MEGABYTE:,g} MB a file"
        raise UserError(f"{file.name} is too large: it is {sizes}. Send a part of it.")
    with blobs.staging(chat) as staged:
        try:
            await retrying(lambda: work.adapter.fetch(reference, staged, limit), _FETCH_PATIENCE_SECONDS)
        except DeliveryError as error:
            raise UserError(f"I could not download {file.name}: {error}") from None
        sha256 = await asyncio.to_thread(blobs.keep, chat, staged)
    return await work.store.files.record_upload(chat, file, sha256)


async def _others(work: Work, choice: Choice) -> list[ChatFile]:
    """The newest file of each other name. One that can't be fetched is no reason to fail."""
    names = {file.name for file in choice.files}
    others: list[ChatFile] = []
    for file in choice.others:
        if file.name in names or len(names) > _OTHER_FILES:
            continue
        names.add(file.name)
        try:
            others.append(await _fetched(work, file))
        except UserError:
            continue
    return others


def describe_input(file: ChatFile) -> Json:
    head = file.versions[-1]
    return {
        "id": file.id,
        "name": head.name,
        "sha256": head.sha256,
        "version": head.number,
        "options": file.options,
    }


def input_file(work: Work, described: Mapping[str, Any]) -> InputFile:
    path = work.store.blobs.path(work.chat_key, described["sha256"])
    options = ReadOptions(**described["options"])
    return InputFile(described["name"], path, described["sha256"], options, described["version"])


async def build_request(work: Work, files: Sequence[Mapping[str, Any]] | None = None) -> Request:
    fetched = work.result("fetch")
    return Request(
        text=work.message.text,
        arguments=work.route.arguments,
        rest=fetched.get("rest", ""),
        overrides={**fetched.get("overrides", {}), **work.job.request.get("overrides", {})},
        files=tuple(input_file(work, file) for file in files or fetched.get("files", ())),
        other_files=tuple(input_file(work, file) for file in fetched.get("others", ())),
        chat_key=work.chat_key,
        user=work.author,
        preferences=await work.store.preferences.get(work.chat_key) if work.route.runs else {},
        attachment_limit=work.adapter.capabilities.max_upload_bytes,
        has_model=work.services.agent is not None,
    )
