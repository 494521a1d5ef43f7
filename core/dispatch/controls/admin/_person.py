"""`/person`: what someone has in every chat, and taking it over or erasing it when they leave."""

import asyncio
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from core.chat import (
    Button,
    Chat,
    DeliveryError,
    KeepsCopies,
    Message,
    Part,
    ReachesPeople,
    Reply,
    Text,
    User,
    UserError,
)
from core.dispatch._table import ADMIN_GROUP, Control, not_understood
from core.dispatch._work import Work
from core.dispatch.controls._schedule import pausing_route, resume, spelled_command
from core.dispatch.controls.admin._privately import named, names_of, require_own_chat
from core.dispatch.controls.admin._rules import entry_typed
from core.dispatch.files._erasing import erase_chat, erase_files, stop_jobs
from core.runs import list_runs
from core.store import Holdings, Schedule

_WORDS = re.compile(
    r"(?P<who>\S+)(?:\s+(?:(?P<take>take\s*over)(?:\s+for\s+(?P<heir>\S+))?|(?P<erase>erase)(?P<sure>\s+confirm)?))?",
    re.IGNORECASE,
)


async def _person(work: Work, arguments: str) -> Reply:
    require_own_chat(work)
    every = await work.store.schedules.everywhere()
    if not arguments:
        return await _owners(work, every)
    if not (words := _WORDS.fullmatch(arguments)):
        raise not_understood(work, arguments)
    person = entry_typed(work, words["who"])
    schedules = [schedule for schedule in every if schedule.creator == person]
    if words["take"]:
        return await _take_over(work, person, schedules, words["heir"])
    held = await work.store.people.holdings(person)
    if words["sure"]:
        return await _erase(work, person, schedules, held)
    if words["erase"]:
        return Reply.of(
            f"This erases all that I hold of {person}, in every chat. It can't be undone.",
            _counts(schedules, held),
            "Colleagues lose those files too, and their edits. First take over the schedules to keep.",
            f"To go ahead, send: {work.adapter.spell('person')} {person} erase confirm",
        )
    return await _overview(work, person, schedules, held)


async def _owners(work: Work, schedules: Sequence[Schedule]) -> Reply:
    names, parts = await names_of(work), list[Part | str]()
    for person, theirs in groupby(
        sorted(schedules, key=lambda each: each.creator), lambda each: each.creator
    ):
        parts += [
            Text(_title(person, names.get(person, "")), "bold"),
            *(_line(work, each) for each in theirs),
        ]
    usage = f"{work.adapter.spell('person')} ID shows one person, with ways to take over or erase."
    return Reply.of(*parts or ["Nobody has a schedule."], Text(usage, "note"))


async def _overview(work: Work, person: str, schedules: Sequence[Schedule], held: Holdings) -> Reply:
    if not (schedules or held.messages or held.files):
        return Reply.of(f"I hold nothing of {person}.")
    name = (
        (await named(work, person.partition(":")[0], await _user(work, person))).name if held.messages else ""
    )
    buttons = [Button("Take over their schedules", f"/person {person} takeover")] if schedules else []
    return Reply.of(
        Text(_title(person, name), "bold"),
        _counts(schedules, held),
        *(_line(work, schedule) for schedule in schedules),
        *buttons,
        Button("Shut them out", f"/deny {person}"),
        Button("Erase their data…", f"/person {person} erase"),
    )


def _title(person: str, name: str) -> str:
    return f"{name} ({person})" if name else person


def _counts(schedules: Sequence[Schedule], held: Holdings) -> str:
    files = sum(map(len, held.files.values()))
    return f"Requests: {len(held.messages):,}. Files: {files:,}. Schedules: {len(schedules):,}."


def _line(work: Work, schedule: Schedule) -> str:
    place = "their own chat" if _is_in_own_chat(schedule) else Chat.from_key(schedule.chat).id
    paused = " (paused)" if schedule.paused else ""
    return f"Schedule {schedule.id}, in {place}, {schedule.when}: {spelled_command(work, schedule)}{paused}"


def _is_in_own_chat(schedule: Schedule) -> bool:
    return Message.from_json(schedule.message).chat.private


async def _user(work: Work, person: str) -> User:
    if person == work.caller.key:
        return work.message.user
    if not (known := (await work.store.people.latest_senders()).get(person)):
        raise UserError(f"I don't know {person}. Ask them to send me any command first.")
    return User(**known)


async def _take_over(work: Work, person: str, schedules: Sequence[Schedule], typed: str | None) -> Reply:
    heir, platform = entry_typed(work, typed) if typed else work.caller.key, person.partition(":")[0]
    if not schedules:
        raise UserError(f"{person} has no schedules.")
    if not heir.startswith(f"{platform}:") or platform not in work.services.adapters:
        command = f"{work.adapter.spell('person')} {person} takeover for {platform}:ID"
        raise UserError(f"Only someone on {platform} can take these over, while I run there. Send: {command}")
    user = await named(work, platform, await _user(work, heir))
    return Reply.of(*[await _pass_on(work, schedule, heir, user) for schedule in schedules])


async def _pass_on(work: Work, schedule: Schedule, heir: str, user: User) -> str:
    order, services = replace(Message.from_json(schedule.message), user=user), work.services
    name = user.name or heir
    if order.chat.private and not services.adapters[order.chat.platform].capabilities.trusted:
        return f"⚠ Schedule {schedule.id} stays: it posts in their own chat, which nobody else reads."
    if any(file.private for file in order.files):
        return f"⚠ Schedule {schedule.id} stays: it reads a link that they never posted."
    if pausing_route(order, await services.access.caller(order.chat, user), services.table):
        return f"⚠ Schedule {schedule.id} stays: {name} may not run its command there."
    await work.store.schedules.amend(schedule.id, creator=heir, message=order.to_json())
    if schedule.paused:
        await resume(work, schedule)
    return f"Schedule {schedule.id} now runs with the rights of {name}."


async def _erase(work: Work, person: str, schedules: Sequence[Schedule], held: Holdings) -> Reply:
    """Each step can be repeated, and what finds the rest goes last, so a crash leaves nothing behind."""
    if person == work.caller.key:
        raise UserError("Another admin has to erase your data, as this request is part of it.")
    store, adapter = work.store, work.services.adapters.get(person.partition(":")[0])
    own_chats = set(held.own_chats)
    if isinstance(adapter, ReachesPeople):  # Their requests there may have expired, and its settings don't.
        with suppress(DeliveryError):
            own_chats.update(
                chat.key for chat in [await adapter.direct_chat(person.partition(":")[2])] if chat
            )
    for schedule in schedules:
        await store.schedules.remove(schedule.id)
    for chat, job_ids in held.unfinished.items():
        await stop_jobs(store, chat, job_ids)
    if isinstance(adapter, KeepsCopies):
        for message in map(Message.from_json, held.messages):
            await adapter.forget(message.chat, message.files, [message])
    await asyncio.to_thread(_delete_runs, work, person, held)
    for chat in own_chats:
        await erase_chat(store, chat, work.job.seq)
    await store.people.forget(person)
    for chat, sources in held.files.items():
        await erase_files(work.services, chat, sources)
    await store.database.scrub()
    return Reply.of(
        f"Erased the data of {person}.",
        _counts(schedules, held),
        "A shared chat keeps their definitions and saved commands, and its own messages are untouched.",
        Button("Shut them out", f"/deny {person}"),
    )


def _delete_runs(work: Work, person: str, held: Holdings) -> None:
    for run in list_runs(work.store.home):
        if run.user_id == person or run.id in held.runs:
            shutil.rmtree(run.dir, ignore_errors=True)


CONTROLS = (
    Control(
        "person",
        "Show someone's schedules in every chat, take them over, or erase their data.",
        _person,
        "[id [takeover [for id] | erase]]",
        "/person slack:U024 takeover",
        ADMIN_GROUP,
        admin=True,
    ),
)
