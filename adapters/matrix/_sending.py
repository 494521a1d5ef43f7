"""Delivers status lines and replies. A transaction id makes the homeserver drop a repeat after a crash."""

import json
import mimetypes
import struct
import uuid
from contextlib import suppress
from functools import partial

from adapters.kit import Choices, Pacer, once, stable_id
from adapters.matrix._homeserver import PLATFORM, Homeserver, Json, MatrixError
from adapters.matrix._rendering import Page, pages
from core.chat import Chat, DeliveryError, File, Image, Message, Notes, Posted, Reply, Text

ENCRYPTED = (
    "This room is encrypted, and I can't read encrypted messages or files. "
    "Make a room with encryption switched off, and invite me to that."
)
_UPLOAD_SECONDS = 900
# By default Synapse lets an account send one event in 5 s, and answers matter more than progress.
_SECONDS_BETWEEN_EDITS = 5


class Sender:
    def __init__(self, server: Homeserver, state: Notes, pace: bool) -> None:
        self._server, self._state = server, state
        self.choices = Choices(state)
        self._edits = Pacer(_SECONDS_BETWEEN_EDITS if pace else 0)

    async def show_status(self, to: Message, text: str, receipts: Notes, status: Posted | None) -> Posted:
        page = pages([Text(text[:1000].strip() or "Working…", "note")])[0]
        if status is None:
            await self._refuse_encrypted(to)
            return _posted(to, await self._once(receipts, "status", to.chat.id, _notice(page) | _placed(to)))
        if not self._edits.delay(""):
            self._edits.reserve("")
            await self._post(to.chat.id, _edit(status.id, page), uuid.uuid4().hex)
        return status

    async def send(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        await self._refuse_encrypted(to)
        buttons = [button for button in reply.buttons if not button.upload]
        wordless = Text("Done." if reply.ok else "That did not work.")
        first, *rest = pages(reply.parts, buttons) or pages([wordless])
        # Clients hide the edits of a message that a moderator has removed.
        if status and (await self._server.event(to.chat.id, status.id)).get("content"):
            await self._once(receipts, "edit", to.chat.id, _edit(status.id, first))
            posted = _posted(to, status.id)
        else:
            posted = _posted(to, await self._once(receipts, "text", to.chat.id, _notice(first) | _placed(to)))
        await self.choices.offer(to.chat, posted.thread, buttons)
        place, refused = _in_thread(posted.thread, posted.id), []
        for number, page in enumerate(rest):
            await self._once(receipts, f"text:{number}", to.chat.id, _notice(page) | place)
        for number, attachment in enumerate(reply.attachments):
            content = json.loads(await once(receipts, f"upload:{number}", partial(self._upload, attachment)))
            await self._once(receipts, f"file:{number}", to.chat.id, content | place)
            refused += [] if "url" in content else [attachment.name]
        return Posted(posted.id, posted.thread, undelivered=tuple(refused))

    async def say(self, room: str, text: str, occasion: str) -> None:
        """Words that belong to no job: once for each occasion, and no reason to hold anything up."""
        with suppress(DeliveryError):
            key = f"chat/{Chat(PLATFORM, room).key}/said/{occasion}"
            await self._once(self._state, key, room, _notice(pages([Text(text)])[0]))

    async def _refuse_encrypted(self, to: Message) -> None:
        """A schedule must not go on posting figures in the clear once a room has been encrypted."""
        if await self._server.is_encrypted(to.chat.id):
            await self.say(to.chat.id, ENCRYPTED, "sending")
            raise DeliveryError("the room is encrypted", permanent=True)

    async def _once(self, receipts: Notes, key: str, room: str, content: Json) -> str:
        return await once(receipts, key, partial(self._post, room, content, await stable_id(receipts, key)))

    async def _post(self, room: str, content: Json, transaction: str) -> str:
        # Without this, clients take "@room" or a name in a cell for a mention.
        content = {**content, "m.mentions": {}}
        sending = self._server.client.room_send(room, "m.room.message", content, transaction)
        return str((await self._server.call(sending)).event_id)

    async def _upload(self, attachment: File | Image) -> str:
        """The content of the event that shares it, or that says why it can't be shared."""
        name, size = attachment.name, attachment.path.stat().st_size
        info: Json = {"size": size, "mimetype": mimetypes.guess_type(name)[0] or "application/octet-stream"}

        async def upload() -> object:
            with attachment.path.open("rb") as content:
                if (head := content.read(24)).startswith(b"\x89PNG") and len(head) == 24:
                    info["w"], info["h"] = struct.unpack(">II", head[16:])
                content.seek(0)
                return (await self._server.client.upload(content, info["mimetype"], name, filesize=size))[0]

        try:
            url = (await self._server.call(upload(), _UPLOAD_SECONDS)).content_uri
        except MatrixError as error:
            if not error.permanent:
                raise
            return json.dumps(_notice(pages([Text(f"I couldn't send {name}: {error}.")])[0]))
        kind = "m.image" if isinstance(attachment, Image) else "m.file"
        return json.dumps({"msgtype": kind, "body": name, "filename": name, "url": url, "info": info})


def _posted(to: Message, event_id: str) -> Posted:
    return Posted(event_id, to.thread or (event_id if to.opens_thread and not to.chat.private else ""))


def _placed(to: Message) -> Json:
    return _in_thread(to.thread, to.route or to.thread)


def _in_thread(thread: str, after: str) -> Json:
    fallback = {"is_falling_back": True, "m.in_reply_to": {"event_id": after}}
    return {"m.relates_to": {"rel_type": "m.thread", "event_id": thread, **fallback}} if thread else {}


def _notice(page: Page) -> Json:
    markup = {"format": "org.matrix.custom.html", "formatted_body": page.html}
    return {"msgtype": "m.notice", "body": page.plain, **markup}


def _edit(event_id: str, page: Page) -> Json:
    """A client that shows no edits shows the outer text as a message of its own."""
    return {
        "msgtype": "m.notice",
        "body": f"* {page.plain}",
        "m.new_content": {**_notice(page), "m.mentions": {}},
        "m.relates_to": {"rel_type": "m.replace", "event_id": event_id},
    }
