"""A forward and its comment are two messages, the comment first. Together they are one request."""

import json
from dataclasses import replace

import telegram

from core.chat import Host, Message

WAIT_SECONDS = 0.4
"""How long a request that names no file waits, in case it is a comment."""
_APART_SECONDS = 2
"""By Telegram's own clock, so that it holds for messages which waited out an outage."""
_REMEMBERED = 256


class Comments:
    """The pairing is stored, since the forward may reach another process. The words are not."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._words: dict[str, str] = {}

    async def paired(self, message: Message, source: telegram.Message, command: str) -> Message:
        key = f"chat/{message.chat.key}/comment/{message.user.id}"
        if source.forward_origin and message.files:
            comment = json.loads(await self._host.state.get(key) or "{}")
            if comment and 0 <= source.date.timestamp() - comment["at"] <= _APART_SECONDS:
                # If the comment's job has started after all, its words run again on the right file.
                words = self._words.get(f"{key}/{comment['batch']}", "")
                settle = message.settle or WAIT_SECONDS
                return replace(message, text=words, addressed=True, batch=comment["batch"], settle=settle)
        elif not source.forward_origin and await self._may_be_comment(message, command):
            batch = f"comment-{message.id}"
            await self._host.state.put(
                key, json.dumps({"format": 1, "batch": batch, "at": source.date.timestamp()})
            )
            self._words[f"{key}/{batch}"] = message.text
            if len(self._words) > _REMEMBERED:
                del self._words[next(iter(self._words))]
            return replace(message, batch=batch, settle=WAIT_SECONDS)
        return message

    async def _may_be_comment(self, message: Message, command: str) -> bool:
        """Control commands such as /stop read no file, and must not wait."""
        if not message.addressed or message.files or message.replied_files:
            return False
        if not await self._host.admits(message.chat, message.user):
            return False
        controls = (row.name for row in await self._host.commands(message.chat, message.user) if row.control)
        return command.lower() not in controls
