"""The core as adapters see it."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from weakref import WeakValueDictionary

from core.chat import Chat, Command, Menu, Message, Notes, User
from core.dispatch._access import ASK_FOR_ACCESS
from core.dispatch._arguments import read_arguments
from core.dispatch._intake import Arrival, accept
from core.dispatch._routing import route
from core.dispatch._scheduling import timed_message, timetable_of, upload_messages
from core.dispatch._work import Services
from core.dispatch.files._choosing import is_data
from core.dispatch.files._erasing import erase_files
from core.dispatch.files._in_text import with_sheets_attached
from core.dispatch.saved._shelf import HAS_SAVED
from core.store import Job, Schedule

StartJob = Callable[[Job], Awaitable[None]]


class Dispatcher:
    """Implements `core.chat.Host`."""

    def __init__(
        self,
        services: Services,
        start_job: StartJob,
        process_id: str,
        local_options: Mapping[str, Any] | None = None,
    ) -> None:
        self._services = services
        self._store = services.store
        self._start_job = start_job
        self._process_id = process_id
        self._local_options = local_options
        self._doors: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @property
    def state(self) -> Notes:
        return self._store.state

    async def submit(self, message: Message) -> None:
        arrival = await self._submit(message)
        if arrival.message.files:
            schedules = await self._store.schedules.of_chat(message.chat.key)
            for schedule, order in upload_messages(schedules, arrival.message):
                await self._submit(order, schedule.id)

    async def fire(self, schedule: Schedule, moment: datetime) -> None:
        """Run a timed schedule, once for each moment."""
        timetable = timetable_of(schedule)
        if (
            timetable
            and not schedule.paused
            and Chat.from_key(schedule.chat).platform in self._services.adapters
        ):
            await self._submit(timed_message(schedule, timetable, moment), schedule.id)
            await self._store.schedules.mark_fired(schedule.id, moment.timestamp())

    async def _submit(self, message: Message, schedule_id: int | None = None) -> Arrival:
        # A chat's messages pass one at a time, so that they reach the queue in the order they came.
        async with self._doors.setdefault(message.chat.key, asyncio.Lock()):
            arrival = await self._arrival(message, schedule_id)
            if message.addressed or not arrival.refusal:
                config = self._services.config
                job = await self._store.receive(
                    message.chat.key, lambda inbox: accept(inbox, arrival, config)
                )
                if job:
                    await self._start_job(job)
        return arrival

    async def _arrival(self, message: Message, schedule_id: int | None = None) -> Arrival:
        services = self._services
        caller = await services.access.caller(message.chat, message.user)
        # A schedule whose creator is shut out is paused by its own job.
        if caller.admitted or schedule_id:
            # PostgreSQL can store neither NUL nor half of a surrogate pair.
            text = services.redact(message.text).replace("\0", "").encode(errors="replace").decode()
            # The button stays under its refusal after they have been let in.
            message, refusal = replace(message, text="/start" if text == ASK_FOR_ACCESS else text), None
        else:
            text = message.text if message.text == ASK_FOR_ACCESS else ""
            message, refusal = (
                replace(message, text=text, files=(), replied_files=()),
                services.access.refusal(caller),
            )
        spell = services.adapters[message.chat.platform].spell
        chosen = route(message, caller, services.table, spell, services.agent is not None)
        if (
            message.addressed
            and not schedule_id
            and (attached := with_sheets_attached(message, chosen, services.config.link_hosts)) != message
        ):
            message, chosen = (
                attached,
                route(attached, caller, services.table, spell, services.agent is not None),
            )
        return Arrival(message, caller, chosen, refusal, self._local_options, schedule_id)

    async def admits(self, chat: Chat, user: User) -> bool:
        return (await self._services.access.caller(chat, user)).admitted

    async def lacks_file(self, message: Message) -> bool:
        arrival = await self._arrival(message)
        skill = arrival.route.skill
        if arrival.message.files or not (skill and arrival.route.runs and skill.files in ("one", "many")):
            return False
        if read_arguments(arrival.route.arguments, skill, ()).names:
            return False
        return not any(map(is_data, await self._store.files.of_chat(message.chat.key, arrival.caller.key)))

    async def commands(self, chat: Chat | None = None, user: User | None = None) -> Sequence[Command]:
        caller = await self._services.access.caller(chat, user) if chat and user else None
        return self._services.table.commands(caller)

    async def is_command(self, chat: Chat, name: str) -> bool:
        return self._services.table.find(name, chat.key) is not None

    async def menus(self, platform: str) -> list[Menu]:
        """Everyone's menu, then each admin's, then those of people and chats with commands of their own."""
        services = self._services
        admins = services.access.admin_ids(platform)
        restricted = sorted({entry for entries in services.config.restrictions.values() for entry in entries})
        chats = [Chat(platform, admin) for admin in admins]
        chats += [Chat.from_key(entry.replace(":", "::", 1)) for entry in restricted]
        chats += map(Chat.from_key, await self._store.preferences.chats_with(HAS_SAVED))
        menus = [Menu(tuple(services.table.commands()))]
        for chat in dict.fromkeys(chat for chat in chats if chat.platform == platform):
            commands = tuple(await self.commands(chat, User(chat.id, member=True)))
            menus.append(Menu(commands, user_id=chat.id) if chat.id in admins else Menu(commands, chat.id))
        return menus

    async def requester(self, chat: Chat, thread: str) -> str | None:
        return await self._store.conversations.requester(chat.key, thread)

    async def lease(self, name: str, seconds: float) -> bool:
        return await self._store.leases.take(name, self._process_id, seconds)

    async def chat_moved(self, old: Chat, new: Chat) -> None:
        store, config = self._store, self._services.config
        before, after = f"{old.platform}:{old.id}", f"{new.platform}:{new.id}"
        allowed = (await store.access.rules([before])).get(before, before in config.allow or None)
        if allowed is not None and not await store.access.rules([after]):
            await store.access.set(after, allowed, by=before)
        await asyncio.to_thread(store.blobs.move_chat, old.key, new.key)
        await store.eraser.move_chat(old.key, new.key)

    async def file_deleted(self, platform: str, file_id: str, chat: Chat | None = None) -> None:
        for holder in await self._store.files.chats_holding(platform, file_id):
            if chat is None or holder == chat.key:
                await erase_files(self._services, holder, [file_id])
