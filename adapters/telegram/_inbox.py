"""Decides what each update means, and hands it to the core."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import telegram
from telegram.error import TelegramError

from adapters.kit import Background
from adapters.telegram._buttons import pressed_command
from adapters.telegram._client import Client
from adapters.telegram._comments import Comments
from adapters.telegram._config import PLATFORM
from adapters.telegram._incoming import (
    is_from_a_person,
    is_private,
    press_to_message,
    replies_to_us,
    to_message,
)
from adapters.telegram._joining import joined_as_member, privacy_advice
from adapters.telegram._sending import Sender
from adapters.telegram._typed import typed_text
from adapters.telegram._words import Words, read_words
from core.chat import Chat, Host, holds_sheet

ALLOWED_UPDATES = ("message", "callback_query", "my_chat_member")
# These would recur on every delivery of the update. Anything else is taken for a failing store.
_DATA_FAULTS = (ValueError, TypeError, LookupError, AttributeError, OverflowError)
_log = logging.getLogger(__name__)


class Inbox:
    def __init__(
        self, client: Client, host: Host, sender: Sender, on_chat_seen: Callable[[int], None]
    ) -> None:
        self._client = client
        self._host = host
        self._sender = sender
        self._comments = Comments(host)
        self._on_chat_seen = on_chat_seen
        self._answers = Background()
        self.identified = False

    async def identify(self) -> None:
        """Learn the bot's own name, without which no message can be read."""
        if not self.identified:
            await self._client.bot.get_me()
            self.identified = True

    async def accept(self, raw: Any) -> None:
        """Once this returns the update may be confirmed. If it raises, the update must come again."""
        try:
            update = telegram.Update.de_json(raw, self._client.bot)
            if group := await joined_as_member(update, self._host.state):
                self._answers.start(self._explain_privacy(group))
            elif update.message:
                await self._accept_message(update.message)
            elif update.callback_query:
                await self._accept_press(update.callback_query)
        except _DATA_FAULTS:
            _log.exception("Skipped a Telegram update that could not be read")

    async def close(self) -> None:
        await self._answers.cancel()

    async def _accept_message(self, source: telegram.Message) -> None:
        if source.migrate_to_chat_id or source.migrate_from_chat_id:
            old = source.migrate_from_chat_id or source.chat.id
            new = source.migrate_to_chat_id or source.chat.id
            await self._host.chat_moved(Chat(PLATFORM, str(old)), Chat(PLATFORM, str(new)))
        elif is_from_a_person(source):
            words = read_words(typed_text(source), self._client.bot.username)
            addressed = await self._is_addressed(source, words)
            # A link to a sheet, or pasted cells, is newer than the chat's files even when only overheard.
            kept = addressed or holds_sheet(words.text)
            message = to_message(source, words.text if kept else "", addressed=addressed)
            if message.files or message.text or words.names_us:
                await self._host.submit(await self._comments.paired(message, source, words.command))
            self._on_chat_seen(source.chat.id)

    async def _is_addressed(self, source: telegram.Message, words: Words) -> bool:
        if words.names_another_bot:
            return False
        if words.names_us or is_private(source.chat) or replies_to_us(source):
            return True
        if not words.command:
            return False
        # A bare command that we don't have may be meant for another bot in the group.
        return await self._host.is_command(Chat(PLATFORM, str(source.chat.id)), words.command)

    async def _accept_press(self, press: telegram.CallbackQuery) -> None:
        notice: str | None = "This button no longer works. Type the command instead."
        source = press.message
        if source and (command := await pressed_command(self._host.state, source.chat.id, press.data or "")):
            await self._host.submit(press_to_message(press, source, command))
            notice = None
        self._answers.start(self._stop_spinner(press, notice))

    async def _explain_privacy(self, chat_id: int) -> None:
        try:
            me = await self._client.bot.get_me()
            if not me.can_read_all_group_messages:
                await self._sender.say(chat_id, privacy_advice(self._client.bot.username))
        except TelegramError as error:
            _log.info("Could not explain privacy mode: %s", self._client.explain(error))

    async def _stop_spinner(self, press: telegram.CallbackQuery, notice: str | None) -> None:
        with suppress(TelegramError):  # It is refused for an old press, whose spinner has stopped anyway.
            await self._client.bot.answer_callback_query(press.id, notice)
