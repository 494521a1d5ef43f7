"""Which of a chat's files a command means."""

import asyncio
import logging
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from difflib import get_close_matches

from core.chat import DeliveryError, FileRef, UserError
from core.dispatch._arguments import Arguments, read_arguments
from core.dispatch._names import is_pattern, is_spreadsheet, matches, safe_name
from core.dispatch._work import Work
from core.store import ChatFile

_log = logging.getLogger(__name__)

_HISTORY_SECONDS = 5
_CANDIDATES = 5
_MINUTE, _HOUR, _DAY = 60, 3600, 86400
_LINK_ADVICE = (
    "I can't open links. Export the sheet as a file (in Google Sheets: File > Download > Microsoft Excel; "
    "in Excel online: File > Create a Copy > Download a Copy) and share that here."
)


@dataclass(frozen=True)
class Choice:
    arguments: Arguments
    files: Sequence[ChatFile] = ()
    picked: bool = False
    """Nobody pointed at these files, so the reply says where they came from."""
    others: Sequence[ChatFile] = ()


def reference_of(file: FileRef) -> dict[str, object]:
    return asdict(replace(file, name=safe_name(file.name) if file.name else ""))


async def choose_files(work: Work) -> Choice:
    """Attached, named, replied to, current, latest: the first that applies."""
    skill = work.route.skill
    if skill and skill.files == "none":
        return Choice(read_arguments(work.route.arguments, skill, ()))
    many = bool(skill and skill.files == "many")
    attached = await _note(work, _spreadsheets(work.message.files) or work.message.files)
    known = await known_files(work, ask_platform=not attached)
    arguments = read_arguments(work.route.arguments, skill, [file.name for file in known])
    choice = Choice(arguments, others=_distinct([file for file in known if is_data(file)]))
    if attached:
        return replace(choice, files=_with_named(attached, arguments.names, known, many))
    if arguments.links and not (skill and skill.capabilities):
        raise UserError(_LINK_ADVICE)
    if named := named_files(arguments.names, known, strict=skill is not None):
        if many and len(arguments.names) == 1 and is_pattern(arguments.names[0]):
            named = _all_fitting(work, arguments.names[0], known)
        return replace(choice, files=named, picked=any(map(is_pattern, arguments.names)))
    if replied := await _note(work, _spreadsheets(work.message.replied_files)):
        return replace(choice, files=replied)
    return replace(choice, files=await _current_or_latest(work, choice.others, many), picked=True)


def _spreadsheets(files: Sequence[FileRef]) -> list[FileRef]:
    return [file for file in files if is_spreadsheet(file.name)]


def is_data(file: ChatFile) -> bool:
    return is_spreadsheet(file.name) or bool(file.versions and file.name.lower().endswith((".txt", ".json")))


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
    files = await work.store.files.of_chat(work.chat_key)
    return [
        file
        for file in files
        if file.noted_at <= work.job.created_at or file.versions or file.reference["id"] in attached
    ]


async def _recent_on_platform(work: Work) -> list[FileRef]:
    chat, access = work.message.chat, work.services.access
    try:
        async with asyncio.timeout(_HISTORY_SECONDS):
            recent = _spreadsheets(await work.adapter.recent_files(chat))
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


def named_files(names: Sequence[str], known: Sequence[ChatFile], strict: bool) -> list[ChatFile]:
    chosen: list[ChatFile] = []
    for name in names:
        fitting = [file for file in known if matches(name, file.name)]
        if not fitting and strict:
            raise UserError(_no_such_file(name, known))
        chosen += [file for file in fitting if file not in chosen][:1]
    return chosen


def _all_fitting(work: Work, pattern: str, known: Sequence[ChatFile]) -> list[ChatFile]:
    """The newest of each name, oldest first. A schedule, or one name shared twice, means the latest two."""
    fitting = _distinct([file for file in known if matches(pattern, file.name)])
    newest = {file.name: file for file in reversed(fitting)}
    chosen = fitting[:2] if work.schedule_id or len(newest) == 1 else newest.values()
    return [file for file in reversed(fitting) if file in chosen]


def _with_named(
    attached: Sequence[ChatFile], names: Sequence[str], known: Sequence[ChatFile], many: bool
) -> list[ChatFile]:
    """`/compare old.xlsx` on an attached file means both. Otherwise names choose among those attached."""
    if not many:
        return named_files(names, attached, strict=False) or list(attached)
    named = named_files(names, [*attached, *known], strict=True)
    return [*named, *(file for file in attached if file.id not in {other.id for other in named})]


def _no_such_file(name: str, known: Sequence[ChatFile]) -> str:
    names = list(dict.fromkeys(file.name for file in known if is_data(file)))
    if not names:
        return f"I can't find {name}: this chat has no spreadsheets yet. Share it and try again."
    candidates = list(dict.fromkeys([*get_close_matches(name, names), *names]))[:_CANDIDATES]
    return f"I can't find {name} in this chat. It has: {', '.join(candidates)}."


async def _current_or_latest(work: Work, spreadsheets: Sequence[ChatFile], many: bool) -> list[ChatFile]:
    # A schedule has no current file: it always takes the chat's latest.
    conversation = await work.store.conversations.get("" if work.schedule_id else work.job.conversation)
    current = await work.store.files.get(conversation.current_file) if conversation.current_file else None
    latest = [file for file in spreadsheets if file.noted_at >= conversation.since]
    ranked = _distinct([current, *latest] if current else latest)
    return sorted(ranked[:2], key=lambda file: (file.noted_at, file.id)) if many else ranked[:1]


def provenance(file: ChatFile) -> str:
    """Such as `sales.xlsx (version 2), shared by U024 5 minutes ago`."""
    reference = FileRef.from_json(file.reference)
    version = f" (version {file.versions[-1].number})" if len(file.versions) > 1 else ""
    sharer = f" by {reference.shared_by.name or reference.shared_by.id}" if reference.shared_by else ""
    return f"{file.name}{version}, shared{sharer} {_ago(reference.shared_at or file.noted_at)}"


def _ago(moment: float) -> str:
    seconds = time.time() - moment
    for unit, size in (("day", _DAY), ("hour", _HOUR), ("minute", _MINUTE)):
        if (count := int(seconds // size)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
