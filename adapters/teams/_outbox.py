"""Decides where each part of an answer goes, and takes it there once."""

import json
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

from adapters.kit import once, shorten, stable_id
from adapters.teams._cards import bodies, card, fits_a_card, link_card, picture, submit_actions
from adapters.teams._consent import Consents
from adapters.teams._directory import Directory
from adapters.teams._graph import NO_CONSENT, Graph, is_refusal
from adapters.teams._microsoft import Json, TeamsError
from adapters.teams._posting import Poster, Spot
from core.chat import Chat, DeliveryError, File, Image, Message, Notes, Posted, Reply, Text

_UNPOSTED = "unposted"
_IN_OWN_CHAT, _NOWHERE = "own chat", "nowhere"
_WAITS_FOR_A_FILE_SECONDS = 3600


class Outbox:
    def __init__(
        self, directory: Directory, poster: Poster, graph: Graph, consents: Consents, state: Notes
    ) -> None:
        self._directory, self._poster, self._graph = directory, poster, graph
        self._consents, self._state = consents, state

    async def show_status(self, to: Message, text: str, receipts: Notes, status: Posted | None) -> Posted:
        spot, line = (
            Spot(to.chat, to.thread),
            card(bodies([Text(shorten(text, 1000) or "Working…", "note")])[0]),
        )
        if to.is_secret or self._poster.delay(spot) or (status and status.id == _UNPOSTED):
            return status or Posted(_UNPOSTED, to.thread)
        if status:
            await self._poster.post(spot, line, instead_of=status.id)
            return status
        return await self._posted(to, await once(receipts, "status", partial(self._poster.post, spot, line)))

    async def withdraw_status(self, to: Message, status: Posted) -> None:
        """A thread's root stays, since the answer goes under it."""
        if status.id not in (_UNPOSTED, status.thread):
            await self._poster.delete(Spot(to.chat, to.thread), status.id)

    async def send(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        secret = to.is_secret and not reply.announce
        spot = Spot(to.chat, to.thread, to.user.id if secret else "")
        try:
            posted = await self._send(to, spot, reply, receipts, None if secret else status)
        except TeamsError as error:
            if not (secret and error.permanent):
                raise
            # Not every organisation has messages for one reader. Buttons would act on the wrong chat.
            words = replace(reply, parts=[part for part in reply.parts if part not in reply.buttons])
            own = Message(to.id, await self._own_chat(to), to.user)
            posted = replace(await self._send(own, Spot(own.chat), words, receipts, None), thread=to.thread)
        if NO_CONSENT in reply.text and to.route and "\n" not in to.text:
            with suppress(DeliveryError):
                await once(receipts, "carry on", partial(self._carry_on, to))
        return posted

    async def waiting_command(self, chat: Chat) -> str:
        """The command from a channel that waits here for its file."""
        waiting = json.loads(await self._state.get(_waiting_key(chat)) or "{}")
        return str(waiting["text"]) if time.time() < waiting.get("until", 0) else ""

    async def stop_waiting(self, chat: Chat) -> None:
        await self._state.put(_waiting_key(chat), "")

    async def _carry_on(self, to: Message) -> str:
        chat = await self._own_chat(to)
        waiting = {"text": to.text, "until": time.time() + _WAITS_FOR_A_FILE_SECONDS}
        await self._state.put(_waiting_key(chat), json.dumps(waiting))
        words = f"Send me the file here, and I will go on with: {shorten(to.text, 500)}"
        return await self._poster.say(Spot(chat), words)

    async def _send(
        self, to: Message, spot: Spot, reply: Reply, receipts: Notes, status: Posted | None
    ) -> Posted:
        charts = [part for part in reply.attachments if isinstance(part, Image) and fits_a_card(part)]
        try:
            posted = await self._send_cards(to, spot, reply, receipts, status, charts)
        except TeamsError as error:
            if not (charts and error.status == 413):
                raise
            await receipts.put("charts", "apart")
            posted = await self._send_cards(to, spot, reply, receipts, status, [])
        shown = [] if await receipts.get("charts") else charts
        spot = replace(spot, thread=posted.thread)
        places: dict[str, list[str]] = {_IN_OWN_CHAT: [], _NOWHERE: []}
        for number, file in enumerate(part for part in reply.attachments if part not in shown):
            key = f"file:{number}"
            place = await once(receipts, key, partial(self._attach, to, spot, file, receipts, key))
            places.get(place, []).append(file.name)
        notes = {
            _IN_OWN_CHAT: "I can't attach files here, so these are in {user}'s own chat with me: {names}",
            _NOWHERE: "I couldn't send {names}. Ask again in your own chat with me.",
        }
        for place, names in places.items():
            if names:
                words = notes[place].format(user=to.user.name or "the asker", names=", ".join(names))
                await once(receipts, place, partial(self._poster.say, spot, words))
        return replace(posted, undelivered=tuple(places[_NOWHERE]))

    async def _send_cards(
        self,
        to: Message,
        spot: Spot,
        reply: Reply,
        receipts: Notes,
        status: Posted | None,
        charts: list[Image],
    ) -> Posted:
        pages = bodies(reply.parts)
        if not (pages[0] or charts):
            pages = bodies([Text("Done." if reply.ok else "That did not work.")])
        pages[-1] += map(picture, charts)
        cards = [*map(card, pages[:-1]), card(pages[-1], submit_actions(reply.buttons, bool(spot.only_for)))]
        first = await once(receipts, "card:0", partial(self._in_place_of, status, spot, cards[0]))
        posted = Posted(first, to.thread) if spot.only_for else await self._posted(to, first)
        for number, later in enumerate(cards[1:], 1):
            post = partial(self._poster.post, replace(spot, thread=posted.thread), later)
            await once(receipts, f"card:{number}", post)
        return posted

    async def _in_place_of(self, status: Posted | None, spot: Spot, answer: Json) -> str:
        if status and status.id != _UNPOSTED:
            try:
                return await self._poster.post(spot, answer, instead_of=status.id)
            except TeamsError as error:
                if not error.permanent or error.status == 413:
                    raise
        return await self._poster.post(spot, answer)

    async def _attach(self, to: Message, spot: Spot, file: File | Image, receipts: Notes, key: str) -> str:
        """Says where it went, unless that is here."""
        if not file.path.stat().st_size:
            return _NOWHERE
        if (await self._directory.place(to.chat)).kind == "channel" and not spot.only_for:

            async def store() -> str:
                return json.dumps(await self._graph.upload(to.chat, file.path))

            try:
                name, url = json.loads(await once(receipts, f"{key}:stored", store))
            except TeamsError as error:
                if not (error.permanent or is_refusal(error)):
                    raise
            else:
                return await self._poster.post(spot, link_card(name, url))
        try:
            chat = to.chat if to.chat.private else await self._own_chat(to)
            card_id = await self._consents.offer(chat, file.path, await stable_id(receipts, key))
        except DeliveryError as error:
            if not error.permanent:
                raise
            return _NOWHERE
        return card_id if to.chat.private else _IN_OWN_CHAT

    async def _own_chat(self, to: Message) -> Chat:
        if chat := await self._directory.direct_chat(to.user.id):
            return chat
        raise DeliveryError("I have no chat with that person", permanent=True)

    async def _posted(self, to: Message, message_id: str) -> Posted:
        """In a channel, a message outside any thread starts one."""
        in_channel = (await self._directory.place(to.chat)).kind == "channel"
        return Posted(message_id, to.thread or (message_id if in_channel else ""))


def _waiting_key(chat: Chat) -> str:
    return f"chat/{chat.key}/waiting"
