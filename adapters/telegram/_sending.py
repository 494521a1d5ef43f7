"""Delivers status lines and replies, each part once."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import telegram
from telegram import InlineKeyboardMarkup, InputFile, LinkPreviewOptions
from telegram.error import BadRequest, ChatMigrated, NetworkError, TelegramError

from adapters.kit import once
from adapters.telegram._buttons import keyboard
from adapters.telegram._client import Client, is_refusal, says
from adapters.telegram._config import MEGABYTE, PLATFORM, upload_limit
from adapters.telegram._place import Place
from adapters.telegram._rendering import Page, caption, pages, status_page
from adapters.telegram._throttle import Throttle
from core.chat import Chat, DeliveryError, File, Host, Image, Message, Notes, Posted, Reply, Text

_REFUSED = "refused:"
"""Marks the receipt of a message that stands for a file."""
_MAX_PHOTO = 10 * MEGABYTE
_UPLOAD_ANSWER_SECONDS = 120
_BUSY_SECONDS = 60
_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)


class Sender:
    def __init__(self, client: Client, host: Host) -> None:
        self._client = client
        self._bot = client.bot
        self._host = host
        self._throttle = Throttle(client.config.pace)

    async def show_status(self, to: Message, text: str, receipts: Notes, status: Posted | None) -> Posted:
        page = status_page(text)
        if status is None:

            async def post(place: Place, _: Posted | None) -> Posted:
                if await receipts.get("status") is None and not self._throttle.allows_status(place):
                    raise DeliveryError("the chat is too busy for a progress line", retry_after=_BUSY_SECONDS)
                hurried = partial(self._post, place, page, patient=False)
                return place.posted(await once(receipts, "status", hurried))

            return await self._following_moves(to, None, post)
        place = Place.of(to, status)
        if self._throttle.allows_progress(place):
            with suppress(TelegramError):  # Lost progress is no reason to hold up the job.
                await self._edit(place, status.id, page, patient=False)
        return status

    async def send(self, to: Message, reply: Reply, receipts: Notes, status: Posted | None) -> Posted:
        return await self._following_moves(to, status, partial(self._deliver, reply, receipts))

    async def _following_moves(
        self, to: Message, status: Posted | None, deliver: Callable[[Place, Posted | None], Awaitable[Posted]]
    ) -> Posted:
        place = Place.of(to, status)
        with self._client.delivery_errors():
            try:
                return await deliver(place, status)
            except ChatMigrated as moved:
                old, new = (Chat(PLATFORM, str(chat_id)) for chat_id in (place.chat_id, moved.new_chat_id))
                await self._host.chat_moved(old, new)
                # The old group's message ids mean nothing in the new one.
                return await deliver(Place(moved.new_chat_id), None)

    async def _deliver(self, reply: Reply, receipts: Notes, place: Place, status: Posted | None) -> Posted:
        buttons = await keyboard(self._host.state, place.chat_id, reply.buttons)
        texts = pages(reply.parts)
        if not texts and (status or buttons or not reply.attachments):
            texts = pages([Text("Done." if reply.ok else "That did not work.")])
        ids = []
        for number, page in enumerate(texts, 1):
            markup = buttons if number == len(texts) else None
            write = partial(self._replace, status.id) if status and number == 1 else self._post
            ids.append(await once(receipts, f"text:{number}", partial(write, place, page, markup)))
        refused = []
        for number, attachment in enumerate(reply.attachments, 1):
            ids.append(await once(receipts, f"file:{number}", partial(self._attach, place, attachment)))
            if ids[-1].startswith(_REFUSED):
                refused.append(attachment.name)
        return replace(place.posted(ids[0].removeprefix(_REFUSED)), undelivered=tuple(refused))

    async def say(self, chat_id: int, text: str) -> None:
        """Words that belong to no job, so they are tried once."""
        await self._post(Place(chat_id), pages([Text(text)])[0])

    async def _replace(
        self, status_id: str, place: Place, page: Page, markup: InlineKeyboardMarkup | None
    ) -> str:
        try:
            await self._edit(place, status_id, page, markup)
        except TelegramError as error:
            if not is_refusal(error):
                raise
            # Unchanged means that an earlier try got through. Otherwise the status can't be edited.
            if not says(error, "not modified"):
                return await self._post(place, page, markup)
        return status_id

    async def _post(
        self, place: Place, page: Page, markup: InlineKeyboardMarkup | None = None, *, patient: bool = True
    ) -> str:
        send = partial(self._bot.send_message, reply_markup=markup, **place.arguments())
        sent: telegram.Message = await self._write(place, page, send, patient=patient)
        return str(sent.message_id)

    async def _edit(
        self,
        place: Place,
        message_id: str,
        page: Page,
        markup: InlineKeyboardMarkup | None = None,
        *,
        patient: bool = True,
    ) -> None:
        edit = partial(
            self._bot.edit_message_text,
            chat_id=place.chat_id,
            message_id=int(message_id),
            reply_markup=markup,
        )
        await self._write(place, page, edit, patient=patient)

    async def _write(
        self, place: Place, page: Page, method: Callable[..., Awaitable[Any]], patient: bool
    ) -> Any:
        write = partial(method, link_preview_options=_NO_PREVIEW)
        try:
            marked_up = partial(write, text=page.html, parse_mode="HTML")
            return await self._throttle.call(place, marked_up, patient=patient)
        except BadRequest as error:
            if not says(error, "entities"):
                raise
        return await self._throttle.call(place, partial(write, text=page.plain), patient=patient)

    async def _attach(self, place: Place, attachment: Image | File) -> str:
        """Send a file, or say why it can't be sent."""
        size = attachment.path.stat().st_size if attachment.path.is_file() else None
        limit = upload_limit(self._client.config)
        if size is None:
            reason = "it is no longer stored. Run the command again"
        elif size == 0:
            reason = "it is empty"
        elif size > limit:
            reason = (
                f"it is {size / MEGABYTE:,.1f} MB, and Telegram lets bots send {limit // MEGABYTE:,} MB. "
                "Ask for fewer rows or columns"
            )
        else:
            try:
                return await self._upload(place, attachment, size)
            except NetworkError as error:
                if not (isinstance(error, BadRequest) or says(error, "too large")):
                    raise
                reason = f"Telegram refused it ({self._client.explain(error)})"
        apology = pages([Text(f"I couldn't send {attachment.name}: {reason}.")])[0]
        return _REFUSED + await self._post(place, apology)

    async def _upload(self, place: Place, attachment: Image | File, size: int) -> str:
        async def send(method: Callable[..., Awaitable[telegram.Message]], field: str) -> str:
            with attachment.path.open("rb") as content:
                sent = await method(
                    **{field: InputFile(content, attachment.name, read_file_handle=False)},
                    caption=caption(attachment.alt) if isinstance(attachment, Image) else None,
                    read_timeout=_UPLOAD_ANSWER_SECONDS,
                    **place.arguments(),
                )
            return str(sent.message_id)

        if isinstance(attachment, Image) and size <= _MAX_PHOTO:
            try:
                return await self._throttle.call(place, partial(send, self._bot.send_photo, "photo"))
            except TelegramError as error:
                if not is_refusal(error):  # Too long or too thin for a photo, it can still go as a file.
                    raise
        return await self._throttle.call(place, partial(send, self._bot.send_document, "document"))
