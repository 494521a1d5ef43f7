"""Syncing. The token moves on only once the core has stored all that came before it."""

import json
import logging
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from adapters.kit import Background, Backoff, Poller, field, report_deleted, storable
from adapters.matrix._events import Words, event_id, files_of, read_words, replied_id, thread_of
from adapters.matrix._homeserver import PLATFORM, Homeserver, Json
from adapters.matrix._sending import ENCRYPTED, Sender
from core.chat import Chat, DeliveryError, Health, Host, Message, User, holds_sheet

POLL_SECONDS = 20
_JOIN_TRIES = 10
_DAY = 86400
_WANTED = {"types": ["m.room.message", "m.room.redaction", "m.room.encrypted", "m.room.member"]}
_NONE = {"not_types": ["*"]}
_log = logging.getLogger(__name__)


def _filter(timeline: Json) -> Json:
    room = {"timeline": timeline, "state": _NONE, "ephemeral": _NONE, "account_data": _NONE}
    return {"presence": _NONE, "account_data": _NONE, "room": room}


class Receiver(Poller):
    def __init__(self, server: Homeserver, host: Host, sender: Sender, background: Background) -> None:
        super().__init__(host, PLATFORM)
        self._server, self._sender, self._background = server, sender, background
        self._key, self._caught_up = f"{PLATFORM}:sync:{server.user}", False

    async def poll(self) -> None:
        if not self._caught_up:
            await self._catch_up()
        tokens = json.loads(await self.host.state.get(self._key) or "{}")
        wait = POLL_SECONDS if self.health.connected else 0
        news = await self._sync(tokens["since"], {**_WANTED, "limit": 50}, wait)
        for room, joined in news.rooms.join.items():
            events = [event.source for event in joined.timeline.events]
            # A room that is new to us comes with its old history, and a busy one with a gap.
            is_new = any(self._membership(event) == "join" for event in events)
            if is_new or joined.timeline.limited:
                events = await self._back_to(room, news.next_batch, tokens["first" if is_new else "since"])
            await self._accept_all(room, events)
        if news.next_batch != tokens["since"]:
            await self.host.state.put(self._key, json.dumps({**tokens, "since": news.next_batch}))
        self.health = Health(True, f"syncing as {self._server.user}")

    async def _catch_up(self) -> None:
        """A sync from scratch lists the open invitations, and tells a first start where the present is."""
        await self._server.check_account()
        now = (await self._sync(None, {"limit": 1}, 0)).next_batch
        if await self.host.state.get(self._key) is None:
            await self.host.state.put(self._key, json.dumps({"format": 1, "first": now, "since": now}))
        self._caught_up = True

    async def _sync(self, since: str | None, timeline: Json, wait: int) -> Any:
        client = self._server.client
        client.next_batch = ""  # Or the SDK would go on from what it last saw, stored or not.
        news = await self._server.call(client.sync(wait * 1000, _filter(timeline), since), wait + 60)
        for room, invited in news.rooms.invite.items():
            for event in invited.invite_state:
                if getattr(event, "state_key", "") == self._server.user:
                    admitted = await self.host.admits(Chat(PLATFORM, room), User(event.sender))
                    self._background.start(self._answer_invitation(room, event.sender, admitted))
        return news

    async def _answer_invitation(self, room: str, inviter: str, admitted: bool) -> None:
        """Apart from syncing, as another homeserver may be slow to let us in."""
        server, backoff = self._server, Backoff()
        for _ in range(_JOIN_TRIES):
            with suppress(DeliveryError):
                if not admitted:
                    _log.info("Declined an invitation from %s:%s, who is not admitted", PLATFORM, inviter)
                    await server.find(server.client.room_leave(room))
                elif await server.find(server.client.join(room)):
                    await self._greet(room, inviter)
                return
            await backoff.wait()
        _log.warning("Could not answer an invitation to %s; the next start tries again", room)

    async def _greet(self, room: str, inviter: str) -> None:
        if await self._server.is_encrypted(room):
            await self._sender.say(room, ENCRYPTED, "joined")
        else:
            chat = Chat(PLATFORM, room, private=(alone := len(await self._server.members(room)) == 2))
            await self.host.submit(Message("joined", chat, User(inviter), "/start", opens_thread=not alone))

    def _membership(self, event: Json) -> str:
        """What this event changes the bot's own to."""
        now = field(event, "content", "membership") if event.get("state_key") == self._server.user else ""
        return "" if now == field(event, "unsigned", "prev_content", "membership") else str(now)

    async def _back_to(self, room: str, start: str, end: str) -> list[Json]:
        """Oldest first, and nothing from before the bot was asked in."""
        events = []
        async for event in self._server.history(room, start, end, _WANTED):
            was_invited = field(event, "unsigned", "prev_content", "membership") == "invite"
            if self._membership(event) and not was_invited:
                break
            events.append(event)
        return events[::-1]

    async def _accept_all(self, room: str, events: Sequence[Json]) -> None:
        kinds = ("m.room.message", "m.room.encrypted")
        said = [each for each in events if each["type"] in kinds and each["sender"] != self._server.user]
        members = await self._server.members(room) if said else {}
        chat = Chat(PLATFORM, room, private=len(members) == 2)
        for event in events:
            if event["type"] == "m.room.redaction":
                redacted = event_id(event, "content", "redacts") or event_id(event, "redacts")
                await report_deleted(self.host, chat, redacted, [redacted])
            elif event in said and event["type"] == "m.room.encrypted":
                # In a group, there is no telling whether it was meant for us.
                occasion = event["event_id"] if chat.private else str(int(time.time() // _DAY))
                await self._sender.say(room, ENCRYPTED, occasion)
            elif event in said and (message := await self._message(event, chat, members)):
                await self.host.submit(message)

    async def _message(self, event: Json, chat: Chat, members: dict[str, str]) -> Message | None:
        me, content = self._server.user, field(event, "content", kind=dict)
        # Notices are other bots' words, and an edit would run a command twice.
        if content.get("msgtype") == "m.notice" or field(content, "m.relates_to", "rel_type") == "m.replace":
            return None

        def author(of: Json) -> User:
            return User(field(of, "sender"), storable(members.get(field(of, "sender"), "")))

        words, user = read_words(event, me, members.get(me, "")), author(event)
        pointed_at = replied_id(event) or thread_of(event)
        replied = await self._server.event(chat.id, pointed_at) if pointed_at else {}
        is_ours = replied.get("sender") == me
        # A client that knows no threads goes on in one by replying.
        root = pointed_at if is_ours else event["event_id"]
        thread = thread_of(event) or thread_of(replied) or ("" if chat.private else root)
        choice, files = await self._sender.choices.chosen(chat, thread, words.text), files_of(event, user)
        text, answers_us = choice or words.text, is_ours and replied_id(event)
        addressed = bool(choice or answers_us) or await self._is_addressed(chat, user, thread, words)
        if not (files or words.names_us or (text if addressed else holds_sheet(text))):
            return None
        # A question in reply to our own workbook is a follow-up about the file behind it.
        follow_up = is_ours and not (replied_id(event) and text.startswith("/"))
        return Message(
            event["event_id"],
            chat,
            user,
            text if addressed or not files else "",
            thread,
            files,
            () if follow_up else files_of(replied, author(replied)),
            addressed,
            route=event["event_id"],
            replies_to_root=not replied_id(event),
        )

    async def _is_addressed(self, chat: Chat, user: User, thread: str, words: Words) -> bool:
        if chat.private or words.names_us:
            return True
        # A command that we don't have may be meant for another bot in the room.
        if command := re.match(r"/(\S+)", words.text):
            return await self.host.is_command(chat, command[1])
        return not words.names_others and await self.host.requester(chat, thread) == user.id
