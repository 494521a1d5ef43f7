"""The fetch step: from a message to the files that its command is given."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace

from core.chat import Button, Part, Reply, UserError
from core.dispatch._results import Fetched, Input, Unusable
from core.dispatch._work import Work
from core.dispatch.files._audience import is_confidential
from core.dispatch.files._choosing import Choice, choose_files, is_data, is_usable, obstacle, provenance
from core.dispatch.files._downloading import download, download_others
from core.dispatch.files._erasing import erase_deleted
from core.dispatch.files._links import fetch_link, is_link
from core.dispatch.files._options import options_for, with_typed
from core.dispatch.files._reach import SQL_COMMAND, leaves_out, named_by, widening_choices
from core.dispatch.files._unpacking import is_archive, opened
from core.dispatch.saved._recipe import Recipe, read_recipe
from core.formats import PDF, format_named
from core.store import ChatFile

_OTHER_FILES = 8
# Slack's and Telegram's clients split a text at about 4,000 characters.
_NEARLY_A_FULL_MESSAGE = range(3700, 4097)
_MAY_BE_CUT = "⚠ A paste this long may have been cut into several messages. If rows are missing, send a file."


async def fetch_inputs(work: Work) -> Fetched:
    """A fault that the person can mend is a result too, which says who asked about which file."""
    fetched = Fetched(author=work.message.user.name, meant=[file.name for file in work.message.files])
    try:
        choice = _without_an_unread_main(work, await choose_files(work))
    except UserError as error:
        return _failed(work, fetched, str(error))
    own = [file for file in choice.files if file.owner in ("", work.caller.key) and not file.erased]
    meant = [file.name for file in own]
    fetched = replace(fetched, meant=meant, confidential=await is_confidential(work, own))
    if _needs_a_file(work) and not choice.files:
        return replace(fetched, reply=_ask_for_file(work))
    # The platform has just sent those that are attached and new.
    attached = {file.id for file in work.message.files}
    reused = [file for file in own if file.versions or file.reference["id"] not in attached]
    erased = await erase_deleted(work, reused)
    files: list[ChatFile] = []
    for file in choice.files:
        held = replace(file, erased=True) if file.id in erased else file
        try:
            if reason := obstacle(work, held):
                raise UserError(reason)
            brought, notices = await _brought_in(work, held, choice)
            fetched = replace(fetched, notices=[*fetched.notices, *notices])
            for held in brought:
                files.append(await _with_options(work, held, choice))
        except UserError as error:
            if work.runs_each_alone and len(choice.files) > 1:
                unusable = Unusable(file.name, work.services.redact(str(error)))
                fetched = replace(fetched, unusable=[*fetched.unusable, unusable])
            elif _needs_a_file(work) or not choice.picked or choice.arguments.read_options:
                inputs = [input_of(work, held)] if held.versions and not obstacle(work, held) else []
                return _failed(
                    work, replace(fetched, files=inputs), str(error), *_ways_on(work, choice, held)
                )
            else:
                # The command may not need the file, so one that nobody pointed at must not stop it.
                fetched = replace(fetched, meant=[], notices=[f"I left out the latest file. {error}"])
                # An older one must not take its place.
                files, choice = [], replace(choice, others=()) if _is_dead_end(work, held) else choice
                break
    return await _with_files(work, fetched, choice, files)


async def _brought_in(work: Work, file: ChatFile, choice: Choice) -> tuple[list[ChatFile], list[str]]:
    """The file or, for a zip, those in it, and what to say of them."""
    notice = _MAY_BE_CUT if _may_be_cut(file) else ""
    # Naming an edited copy means that copy.
    is_due = work.schedule_id or not file.versions or (choice.is_named and len(file.versions) == 1)
    if is_link(file) and is_due:
        whole = "sheet" in {**options_for(file, work.caller.key), **choice.arguments.read_options}
        file, notice = await fetch_link(work, file, whole)
    files, left_out = await opened(work, await download(work, file))
    dated = f"From {provenance(file)}." if file.fetched_at and is_archive(file) else ""
    return files, [*filter(None, (notice, dated, left_out))]


def _may_be_cut(file: ChatFile) -> bool:
    return (
        file.reference.get("origin") == "cells" and len(file.reference["locator"]) in _NEARLY_A_FULL_MESSAGE
    )


async def _with_files(work: Work, fetched: Fetched, choice: Choice, files: Sequence[ChatFile]) -> Fetched:
    if files and choice.becomes_current and await _can_be_current(work, files[-1]):
        await work.store.conversations.set_current(work.job.conversation, files[-1].id)
    if files and (choice.picked or any(len(file.versions) > 1 or file.fetched_at for file in files)):
        named = "; ".join(map(provenance, files))
        fetched = replace(fetched, provenance=f"Using {named}.", provenance_of_edit=f"Made from {named}.")
    skill = work.route.skill
    recipe = await asyncio.to_thread(read_recipe, skill.path) if skill and work.route.replays else None
    others, *spare = await _choices_of_others(work, fetched, choice, recipe)
    if recipe or _is_sql(work) or work.schedule_id:
        try:
            others = [
                await _as_of_now(work, file, is_needed=bool(recipe or _is_sql(work))) for file in others
            ]
        except UserError as error:
            return _failed(work, fetched, str(error))
        linked = [f"Also using {provenance(file)}." for file in others if file.fetched_at]
        fetched = replace(fetched, notices=[*fetched.notices, *linked])
    others = await download_others(work, others)
    return replace(
        fetched,
        meant=[file.name for file in files] if files and not fetched.unusable else fetched.meant,
        files=[input_of(work, file) for file in files],
        others=[input_of(work, file) for file in others],
        spare=[[file.id for file in wider] for wider in spare],
        confidential=fetched.confidential or await is_confidential(work, others),
        rest=choice.arguments.rest,
        today=choice.arguments.today,
        overrides=choice.arguments.overrides,
        saved_options=recipe.read_options if recipe else {},
        notices=[*fetched.notices, *choice.notices],
        unchanged=await _unchanged(work, files),
    )


async def _as_of_now(work: Work, file: ChatFile, is_needed: bool) -> ChatFile:
    """A schedule fetches every link that it reads. Its reply dates one that it could do without."""
    try:
        return (await fetch_link(work, file))[0] if work.schedule_id and is_link(file) else file
    except UserError:
        if is_needed:
            raise
        return file


def _needs_a_file(work: Work) -> bool:
    return bool(work.route.skill and work.route.skill.files in ("one", "many"))


def _is_sql(work: Work) -> bool:
    skill = work.route.skill
    return bool(skill and skill.name == SQL_COMMAND and skill.source == "builtin")


def _failed(work: Work, fetched: Fetched, reason: str, *more: Part | str) -> Fetched:
    return replace(fetched, reply=Reply.of(work.services.redact(reason), *more, ok=False))


def _ways_on(work: Work, choice: Choice, blocked: ChatFile) -> list[Part | str]:
    """The earlier file is offered, and never taken unasked."""
    posted = (file for file in choice.others if is_usable(file) and not file.owner and file.id != blocked.id)
    earlier = next((file for file in posted if not _is_dead_end(work, file)), None)
    if not (choice.picked and _is_dead_end(work, blocked) and earlier):
        return []
    advice = f"To use an earlier file, name it: {work.adapter.spell(work.route.name)} {earlier.name}"
    command = f"/{work.route.name} {earlier.name} {work.route.arguments}".strip()
    return [advice] if "\n" in command else [advice, Button(f"Use {earlier.name}", command)]


def _is_dead_end(work: Work, file: ChatFile) -> bool:
    """Whether, once it has failed, the person may well have meant another."""
    return (
        bool(obstacle(work, file))
        or (is_link(file) and not file.versions)
        or is_archive(file)
        or _is_pdf(file)
    )


def _is_pdf(file: ChatFile) -> bool:
    return format_named(file.name) is PDF


def _ask_for_file(work: Work) -> Reply:
    command = work.adapter.spell(work.route.name)
    # A group may hide its files from bots, except the one that a command replies to.
    then = f"reply to it with {command}" if work.message.personal else f"send {command} again"
    return Reply.of(
        f"{command} needs a spreadsheet. Share an Excel or CSV file here, then {then}.",
        Button("Upload a file", work.message.text, upload=True),
        ok=False,
    )


def _without_an_unread_main(work: Work, choice: Choice) -> Choice:
    """A query on another of the chat's files neither waits for the current one nor replaces it."""
    sql = choice.arguments.rest
    if not (_is_sql(work) and choice.picked and choice.files) or choice.arguments.read_options:
        return choice
    named = named_by(sql, _newest_of_each_name(choice.others, choice.files))
    if named and leaves_out(sql, choice.files[0]):
        return replace(choice, files=named[:1], picked=False, becomes_current=False)
    return choice


async def _with_options(work: Work, file: ChatFile, choice: Choice) -> ChatFile:
    """Read options stick to a file only once they have worked."""
    typed = choice.arguments.read_options
    _, changes = with_typed(file, work.caller.key, typed)
    file = replace(file, options={**file.options, **changes})
    # A skill that needs the file reads it anyway, while the runner warms up what the skill imports.
    if typed or (choice.picked and (_is_pdf(file) or not _needs_a_file(work))):
        await work.services.runner.read(work.chat_key, work.input_file(input_of(work, file)))
    given_now = file.owner and any(each.id == file.reference["id"] for each in work.message.files)
    # What a schedule says holds for its own runs, and not for its creator's commands.
    kept: Mapping[str, Mapping[str, str]] = {} if work.schedule_id else changes
    await work.store.files.use(
        work.chat_key, file.id, kept, work.job.conversation if given_now and not work.confidential else ""
    )
    return file


async def _can_be_current(work: Work, file: ChatFile) -> bool:
    """Neither a picture nor a schedule's file takes the place of the one that somebody is working on."""
    if work.trial or (work.schedule_id and not work.message.opens_thread):
        return False
    if not is_data(file):
        try:
            await work.services.runner.read(work.chat_key, work.input_file(input_of(work, file)))
        except UserError:
            return False
    return True


async def _unchanged(work: Work, files: Sequence[ChatFile]) -> bool:
    if work.schedule_id is None or work.trial:
        return False
    hashes = [file.versions[-1].sha256 for file in files]
    return await work.store.schedules.inputs_repeat(work.schedule_id, work.job.id, hashes)


async def _choices_of_others(
    work: Work, fetched: Fetched, choice: Choice, recipe: Recipe | None
) -> list[list[ChatFile]]:
    """The other files to fetch now, and then any wider choices."""
    skill, others = work.route.skill, _newest_of_each_name(choice.others, choice.files)
    if recipe:
        return [[file for file in others if file.name in recipe.also_reads]]
    if skill and skill.tables != "chat" and (skill.entry or skill.files == "none"):
        return [[]]
    named = named_by(choice.arguments.rest, others) if _is_sql(work) else []
    # A private file is not put within reach of an answer that the whole chat will see, unless it is named.
    if not (fetched.confidential or await is_confidential(work, named)):
        others = [file for file in others if not await is_confidential(work, [file])]
    # Most of a chat's PDFs hold no table, so only one that has been asked for is read.
    others = [file for file in others if file.versions or file in named or not _is_pdf(file)]
    others = [file for index, file in enumerate(others) if index < _OTHER_FILES or file in named]
    return widening_choices(choice.arguments.rest, others) if _is_sql(work) else [others]


def _newest_of_each_name(files: Sequence[ChatFile], chosen: Sequence[ChatFile]) -> list[ChatFile]:
    newest = {file.name: file for file in chosen}
    return [
        file
        for file in files
        if is_usable(file) and not is_archive(file) and (file.versions or not is_link(file))
        if file.name not in newest and newest.setdefault(file.name, file)
    ]


def input_of(work: Work, file: ChatFile) -> Input:
    head = file.versions[-1]
    options = options_for(file, work.caller.key)
    return Input(file.id, head.name, head.sha256, head.number, options, private=bool(file.owner))
