"""Decides what each verified activity means, and hands it to the core."""

import asyncio
import logging
import re
from contextlib import suppress
from dataclasses import replace

from adapters.kit import Background, field, report_deleted, storable
from adapters.teams._consent import Consents
from adapters.teams._directory import Directory
from adapters.teams._graph import FILES_ON_A_MESSAGE, NO_CONSENT, Graph, file_id, is_refusal
from adapters.teams._microsoft import Json, TeamsError
from adapters.teams._outbox import Outbox
from adapters.teams._words import Words, read_words
from core.chat import Chat, DeliveryError, FileRef, Host, Message, holds_sheet

_log = logging.getLogger(__name__)

# A message's route says whether the files on it are known.
_KNOWN, _UNKNOWN = "known", "unknown"
_LOOK_SECONDS = 4
_PAUSES_FOR_GRAPH = (0, 1, 2)
_UNSEEN = "Teams did not tell me whether a file is attached to that message. Please send it again."


class Inbox:
    def __init__(
        self, host: Host, directory: Directory, graph: Graph, consents: Consents, outbox: Outbox
    ) -> None:
        self._host, self._directory, self._graph = host, directory, graph
        self._consents, self._outbox = consents, outbox
        self.uploads = Background()

    async def accept(self, activity: Json) -> None:
        """Once this returns, Teams may be answered."""
        kind, chat = activity.get("type"), await self._directory.chat_of(activity)
        added = [field(each, "id") for each in field(activity, "membersAdded", kind=list)]
        if kind == "message":
            await self._accept_message(activity, chat)
        elif kind == "messageDelete":
            ids = (file_id(activity["id"], index) for index in range(FILES_ON_A_MESSAGE))
            await report_deleted(self._host, chat, activity["id"], ids)
        elif kind == "invoke" and activity.get("name") == "fileConsent/invoke":
            if await self._host.admits(chat, await self._directory.sender_of(activity, chat)):
                self.uploads.start(self._consents.answer(chat, activity))
        elif kind == "conversationUpdate" and field(activity, "recipient", "id") in added:
            user = await self._directory.sender_of(activity, chat)
            # An app can be installed for everyone at once, and nobody wants a refusal unasked.
            if await self._host.admits(chat, user):
                await self._host.submit(
                    Message("joined", chat, user, "/start", opens_thread=not chat.private)
                )

    async def resolve(self, message: Message) -> Message:
        """If the message's files can't be known, a command must not take an older one for them."""
        if message.route == _UNKNOWN and not message.files:
            message = replace(message, files=await self._files_or_why_not(message))
        if message.route and message.thread not in ("", message.id) and not message.files:
            with suppress(DeliveryError):
                root = await self._graph.files_on(message.chat, message.thread, message.thread)
                return replace(message, replied_files=root, replies_to_root=True)
        return message

    async def _files_or_why_not(self, message: Message) -> tuple[FileRef, ...]:
        why = _UNSEEN
        for pause in _PAUSES_FOR_GRAPH:  # It may not have the message yet.
            await asyncio.sleep(pause)
            try:
                return await self._graph.files_on(message.chat, message.thread, message.id)
            except DeliveryError as error:
                _log.info("Could not look for a message's files: %s", error)
                if isinstance(error, TeamsError) and is_refusal(error):
                    why = NO_CONSENT
                    break
        unseen = "unseen" if why == NO_CONSENT else f"unseen:{message.id}"
        return (FileRef(unseen, "a file that I can't see", unavailable=why),)

    async def _accept_message(self, activity: Json, chat: Chat) -> None:
        words, pressed = read_words(activity), storable(field(activity, "value", "command"))
        user = await self._directory.sender_of(activity, chat)
        thread = field(activity, "conversation", "id").partition(";messageid=")[2]
        targeted = field(activity, "recipient", "isTargeted", kind=bool)
        message = Message(
            activity["id"],
            chat,
            user,
            pressed or words.text,
            thread,
            personal=not (chat.private or thread),
            route=_KNOWN if pressed or targeted or chat.private else _UNKNOWN,
            confidential=targeted or field(activity, "value", "confidential", kind=bool),
        )
        if pressed or targeted or chat.private or words.names_us:
            message = await self._with_slash(message, targeted)
        elif not await self._is_for_us(message, words):
            message = replace(message, text=words.text if holds_sheet(words.text) else "", addressed=False)
        if await self._host.admits(chat, user):
            message = await self._with_files(message, activity)
        waiting = await self._outbox.waiting_command(chat) if chat.private else ""
        if message.addressed or message.files or message.text:
            await self._host.submit(replace(message, text=message.text or (waiting if message.files else "")))
        if waiting:
            await self._outbox.stop_waiting(chat)

    async def _with_slash(self, message: Message, from_picker: bool) -> Message:
        """The picker of slash commands sends a bare name, and nobody means `stop` as a question."""
        name = re.match(r"[\w-]+(?=\s|$)" if from_picker else r"[\w-]+$", message.text)
        is_command = name and await self._host.is_command(message.chat, name[0])
        return replace(message, text=f"/{message.text}") if is_command else message

    async def _is_for_us(self, message: Message, words: Words) -> bool:
        """With leave to read a conversation, the bot is sent all of it."""
        if command := re.match(r"/(\S+)", words.text):
            return await self._host.is_command(message.chat, command[1])
        if words.names_others or message.thread in ("", message.id):
            return False
        return await self._host.requester(message.chat, message.thread) == message.user.id

    async def _with_files(self, message: Message, activity: Json) -> Message:
        if message.route == _UNKNOWN:
            with suppress(DeliveryError, TimeoutError):
                async with asyncio.timeout(_LOOK_SECONDS):
                    found = await self._graph.files_on(message.chat, message.thread, message.id)
                files = tuple(replace(file, shared_by=message.user) for file in found)
                return replace(message, files=files, route=_KNOWN)
            return message
        kind = "application/vnd.microsoft.teams.file.download.info"
        attached = [
            each for each in field(activity, "attachments", kind=list) if field(each, "contentType") == kind
        ]
        attachments = []
        for index, each in enumerate(attached[:FILES_ON_A_MESSAGE]):
            # The address grants access for an hour or so, and so is kept out of the job and its record.
            key = f"chat/{message.chat.key}/download/{file_id(message.id, index)}"
            await self._host.state.put(key, storable(field(each, "content", "downloadUrl")))
            name = storable(field(each, "name") or "file")
            file = FileRef(
                file_id(message.id, index), name, None, key, message.user, private=message.confidential
            )
            attachments.append(file)
        return replace(message, files=tuple(attachments))
