"""Telling the core that a message is gone, when the platform no longer says what it held."""

from collections.abc import Iterable

from core.chat import Chat, Host, text_source

_SHEETS_IN_A_TEXT = 10


async def report_deleted(host: Host, chat: Chat, message_id: str, file_ids: Iterable[str]) -> None:
    """Erases those files, and the cells or links that were in the message's text."""
    in_text = (text_source(message_id, index) for index in range(_SHEETS_IN_A_TEXT))
    for file_id in (*file_ids, *in_text):
        await host.file_deleted(chat.platform, file_id, chat)
