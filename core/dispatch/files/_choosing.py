"""Which of a chat's files a command means."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from difflib import get_close_matches
from zoneinfo import ZoneInfo

from core.chat import DeliveryError, FileRef, Message, UserError, text_source
from core.dispatch._arguments import Arguments, read_arguments
from core.dispatch._names import is_pattern, matches, safe_name
from core.dispatch._work import Work
from core.dispatch.files._attached import (
    adopt_latest,
    adopt_named,
    attaching_turns,
    names_in,
    points_at_attachment,
    without_pointing,
)
from core.dispatch.files._links import is_link
from core.dispatch.files._unpacking import is_archive, opened, packed_with
from core.formats import PDF, format_named, is_spreadsheet
from core.store import ChatFile

_log = logging.getLogger(__name__)

_HISTORY_SECONDS = 5
_CANDIDATES = 5
_ZIPS_SEARCHED = 3
_MINUTE, _HOUR, _DAY = 60, 3600, 86400


@dataclass(frozen=True)
class Choice:
    arguments: Arguments
    files: Sequence[ChatFile] = ()
    picked: bool = False
    """Nobody pointed at these files, so the reply says where they came from."""
    others: Sequence[ChatFile] = ()
    becomes_current: bool = True
    notices: Sequence[str] = ()
    is_named: bool = False
    """They were attached or named, so a link among them is fetched afresh."""


def reference_of(file: FileRef) -> dict[str, object]:
    return asdict(replace(file, name=safe_name(file.name) if file.name else ""))


def attachments_of(message: Message, arrived: float) -> list[FileRef]:
    """Each with a sharer, who may remove it, and a time."""
    return [
        replace(file, shared_by=file.shared_by or message.user, shared_at=file.shared_at or arrived)
        for file in message.files
    ]


async def choose_files(work: Work) -> Choice:
    """Attached, named, replied to, pointed at, current, latest: the first that applies."""
    skill, message = work.route.skill, work.message
    if skill and skill.files == "none":
        return Choice(read_arguments(work.route.arguments, skill, ()))
    many = bool(skill and skill.files == "many")
    brought = attachments_of(message, work.job.created_at)
    attached = await _note(work, spreadsheets_among(brought) or brought)
    known = await known_files(work, ask_platform=not attached)
    turns = [] if work.schedule_id else await attaching_turns(work)
    arguments = read_arguments(
        work.route.arguments, skill, [*(file.name for file in known), *names_in(turns)]
    )
    for name in arguments.names if turns else ():
        if not any(matches(name, file.name) for file in known):
            known += filter(None, [await adopt_named(work, turns, name)])
    if not attached and not all(any(matches(name, file.name) for file in known) for name in arguments.names):
        known = [*await _in_zips(work, known), *known]
    choice = Choice(arguments, others=_distinct([file for file in known if is_data(file)]))
    if attached:
        last = attached[-1]
        is_upload = not (is_archive(last) or format_named(last.name) is PDF or last.reference.get("origin"))
        if not (is_upload or work.schedule_id):
            # Even if it fails, the next command must not go back to an older file.
            await work.store.conversations.set_current(work.job.conversation, last.id)
        if arguments.names:
            attached = [inside for file in attached for inside in (await opened(work, file))[0]]
        # A file that is named beside pasted cells or a link is meant too.
        beside = many or all(file.origin for file in brought)
        return replace(
            choice, files=_with_named(work, attached, arguments.names, known, beside), is_named=True
        )
    if named := named_files(work, arguments.names, known, strict=skill is not None):
        if many and len(arguments.names) == 1 and is_pattern(arguments.names[0]):
            named = _all_fitting(work, arguments.names[0], known)
        return replace(choice, files=named, picked=any(map(is_pattern, arguments.names)), is_named=True)
    if points_at_attachment(arguments.rest) and not spreadsheets_among(message.replied_files):
        choice = replace(choice, arguments=replace(arguments, rest=without_pointing(arguments.rest)))
        if not many and (sent := await adopt_latest(work, turns, known)):
            return replace(choice, files=[sent], notices=[f"Using {sent.name}, which I attached here."])
    return await _unnamed(work, choice, many)


async def _unnamed(work: Work, choice: Choice, many: bool) -> Choice:
    message = work.message
    # A schedule has no current file: it always takes the chat's latest.
    conversation = await work.store.conversations.get("" if work.schedule_id else work.job.conversation)
    current = await work.store.files.get(conversation.current_file) if conversation.current_file else None
    if replied := await _note(work, spreadsheets_among(message.replied_files)):
        is_newer = current and current not in replied and current.noted_at > replied[-1].noted_at
        if not (message.replies_to_root and is_newer):
            return replace(choice, files=replied)
    root = next((file for file in choice.others if file.reference["id"] == text_source(message.thread)), None)
    latest = [file for file in choice.others if file.noted_at >= conversation.since]
    if work.schedule_id and (steady := [*filter(_suits_a_schedule, latest)]):
        # Nobody is there to name a file, and any link or PDF in the chat would end the schedule's runs.
        if steady[0] is not latest[0]:
            choice = replace(choice, notices=[f"⚠ Something newer was not used: {provenance(latest[0])}."])
        latest = steady
    ranked = _distinct([*filter(None, [current or root]), *latest])
    files = sorted(ranked[:2], key=lambda file: (file.noted_at, file.id)) if many else ranked[:1]
    if many and ranked and len(together := packed_with(ranked[0], choice.others)) > 1:
        files = together
    return replace(choice, files=files, picked=True)


async def _in_zips(work: Work, files: Sequence[ChatFile]) -> list[ChatFile]:
    """So that a file can be named before anybody has used its zip."""
    inside: list[ChatFile] = []
    for archive in [file for file in files if is_archive(file) and not obstacle(work, file)][:_ZIPS_SEARCHED]:
        with suppress(UserError):
            inside += (await opened(work, archive))[0]
    return inside


def spreadsheets_among(files: Sequence[FileRef]) -> list[FileRef]:
    return [file for file in files if file.may_hold_tables]


def is_data(file: ChatFile) -> bool:
    was_read = file.versions and file.name.lower().endswith((".txt", ".json"))
    return bool(format_named(file.name) or was_read or is_link(file) or file.reference.get("unavailable"))


def is_usable(file: ChatFile) -> bool:
    return is_data(file) and bool(file.versions or not file.reference.get("unavailable"))


def _suits_a_schedule(file: ChatFile) -> bool:
    """No PDF, zip or pasted cells, and a link only once somebody has used it."""
    if not is_usable(file) or file.reference.get("origin") == "cells":
        return False
    return is_spreadsheet(file.name) or bool(file.versions and not format_named(file.name))


def obstacle(work: Work, file: ChatFile) -> str:
    """Why this person can't use the file that was meant, or nothing."""
    if file.erased and file.name:
        return f"{file.name} was deleted from this chat, so I have erased my copy. Share it again to use it."
    if file.erased:
        return "The file that was used here has been deleted or removed. Share it again to use it."
    if file.owner not in ("", work.caller.key):
        return "The file used here was never posted, so only its owner can use it. Ask them to share it."
    if (reason := file.reference.get("unavailable")) and not file.versions:
        attached = any(each.id == file.reference["id"] for each in work.message.files)
        return str(reason) if attached else f"The latest here is {provenance(file)}. {reason}"
    return ""


async def _note(work: Work, files: Sequence[FileRef]) -> list[ChatFile]:
    """A file that is new to us takes its place by when it was shared."""
    arrived = work.job.created_at
    sightings = [(reference_of(file), min(file.shared_at or arrived, arrived)) for file in files]
    return await work.store.files.note(work.chat_key, sightings) if sightings else []


async def known_files(work: Work, ask_platform: bool) -> list[ChatFile]:
    """Those shared before this message, whether or not the bot was running then."""
    if ask_platform:
        await _note(work, await _recent_on_platform(work))
    attached = {file.id for file in work.message.files}
    files = await work.store.files.of_chat(work.chat_key, work.caller.key)
    return [
        file
        for file in files
        if file.noted_at <= work.job.created_at or file.versions or file.reference["id"] in attached
    ]


async def _recent_on_platform(work: Work) -> list[FileRef]:
    chat, access = work.message.chat, work.services.access
    try:
        async with asyncio.timeout(_HISTORY_SECONDS):
            recent = spreadsheets_among(await work.adapter.recent_files(chat))
    except (TimeoutError, DeliveryError, UserError) as error:
        _log.warning("Could not list the chat's recent files: %s", type(error).__name__)
        return []
    sharers = {file.shared_by for file in recent if file.shared_by}
    refused = {sharer for sharer in sharers if not (await access.caller(chat, sharer)).admitted}
    return [file for file in reversed(recent) if file.shared_by not in refused]


def _distinct(files: Sequence[ChatFile]) -> list[ChatFile]:
    """Without older copies of the same name and content."""
    unique: dict[object, ChatFile] = {}
    for file in files:
        unique.setdefault((file.name, file.versions[-1].sha256) if file.versions else file.id, file)
    return list(unique.values())


def named_files(work: Work, names: Sequence[str], known: Sequence[ChatFile], strict: bool) -> list[ChatFile]:
    chosen: list[ChatFile] = []
    for name in names:
        fitting = [file for file in known if matches(name, file.name)]
        if not fitting and strict:
            raise UserError(_no_such_file(work, name, known))
        chosen += [file for file in fitting if file not in chosen][:1]
    return chosen


def _all_fitting(work: Work, pattern: str, known: Sequence[ChatFile]) -> list[ChatFile]:
    """The newest of each name, oldest first. A schedule, or one name shared twice, means the latest two."""
    fitting = _distinct([file for file in known if matches(pattern, file.name)])
    newest = {file.name: file for file in reversed(fitting)}
    chosen = fitting[:2] if work.schedule_id or len(newest) == 1 else newest.values()
    return [file for file in reversed(fitting) if file in chosen]


def _with_named(
    work: Work, attached: Sequence[ChatFile], names: Sequence[str], known: Sequence[ChatFile], many: bool
) -> list[ChatFile]:
    """`/compare old.xlsx` on an attached file means both. Otherwise names choose among those attached."""
    if not many:
        return named_files(work, names, attached, strict=False) or list(attached)
    named = named_files(work, names, [*attached, *known], strict=True)
    return [*named, *(file for file in attached if file.id not in {other.id for other in named})]


def _no_such_file(work: Work, name: str, known: Sequence[ChatFile]) -> str:
    listed = [file for file in known if is_usable(file) and (work.message.chat.private or not file.owner)]
    names = list(dict.fromkeys(file.name for file in listed))
    if not names:
        return f"I can't find {name}: this chat has no spreadsheets yet. Share it and try again."
    candidates = list(dict.fromkeys([*get_close_matches(name, names), *names]))[:_CANDIDATES]
    return f"I can't find {name} in this chat. It has: {', '.join(candidates)}."


def provenance(file: ChatFile) -> str:
    """Such as `sales.xlsx (version 2), shared by U024 5 minutes ago`."""
    reference = FileRef.from_json(file.reference)
    version = f" (version {file.versions[-1].number})" if len(file.versions) > 1 else ""
    if file.fetched_at:
        zone = ZoneInfo((reference.shared_by and reference.shared_by.zone) or "UTC")
        moment = f"{datetime.fromtimestamp(file.fetched_at, zone):%d %b, %H:%M %Z}"
        return f"{file.name}{version}, fetched from its link {_ago(file.fetched_at)} ({moment})"
    inside = f" in {file.made_from[0]['name']}" if reference.origin == "zip" else ""
    sharer = f" by {reference.shared_by.name or reference.shared_by.id}" if reference.shared_by else ""
    return f"{file.name}{version}{inside}, shared{sharer} {_ago(reference.shared_at or file.noted_at)}"


def _ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, size in (("day", _DAY), ("hour", _HOUR), ("minute", _MINUTE)):
        if (count := int(seconds // size)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
