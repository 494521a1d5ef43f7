"""Buttons for a platform that has none: an answer numbers them, and people send a number."""

import json
import re
from collections.abc import Sequence

from core.chat import Button, Chat, Notes

_NUMBER = re.compile(r"/?([1-9][0-9]?)")


class Choices:
    def __init__(self, state: Notes) -> None:
        self._state = state

    async def offer(self, chat: Chat, thread: str, buttons: Sequence[Button]) -> None:
        """These, numbered from 1, take the place of the thread's earlier ones."""
        await self._state.put(_key(chat, thread), json.dumps([button.command for button in buttons]))

    async def chosen(self, chat: Chat, thread: str, text: str) -> str | None:
        """The command that this text stands for, if it is the number of one."""
        if not (number := _NUMBER.fullmatch(text)):
            return None
        commands: list[str] = json.loads(await self._state.get(_key(chat, thread)) or "[]")
        return next(iter(commands[int(number[1]) - 1 :]), None)


def _key(chat: Chat, thread: str) -> str:
    return f"chat/{chat.key}/choices/{thread}"
