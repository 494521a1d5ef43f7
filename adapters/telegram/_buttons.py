"""Buttons as an inline keyboard. Telegram keeps 64 bytes for each, so we keep longer commands."""

import hashlib
from collections.abc import Sequence

from telegram import InlineKeyboardButton, InlineKeyboardMarkup

from adapters.kit import shorten, storable
from adapters.telegram._config import PLATFORM
from core.chat import Button, Chat, Notes

_MAX_DATA_BYTES = 64
_MAX_BUTTONS = 100
_MAX_LABEL = 64
_ROW_BUTTONS = 3
_ROW_CHARACTERS = 30
_KEPT = "#"


async def keyboard(state: Notes, chat_id: int, buttons: Sequence[Button]) -> InlineKeyboardMarkup | None:
    rows: list[list[InlineKeyboardButton]] = []
    for button in [button for button in buttons if not button.upload][:_MAX_BUTTONS]:
        label = shorten(storable(button.label.strip() or button.command), _MAX_LABEL)
        key = InlineKeyboardButton(label, callback_data=await _data(state, chat_id, storable(button.command)))
        if rows and _fits_a_phone([*rows[-1], key]):
            rows[-1].append(key)
        else:
            rows.append([key])
    return InlineKeyboardMarkup(rows) if rows else None


async def pressed_command(state: Notes, chat_id: int, data: str) -> str | None:
    return await state.get(_state_key(chat_id, data)) if data.startswith(_KEPT) else data


async def _data(state: Notes, chat_id: int, command: str) -> str:
    if 0 < len(command.encode()) <= _MAX_DATA_BYTES and not command.startswith(_KEPT):
        return command
    data = _KEPT + hashlib.sha256(command.encode()).hexdigest()[:32]
    await state.put(_state_key(chat_id, data), command)
    return data


def _state_key(chat_id: int, data: str) -> str:
    """The core erases keys with this prefix along with the chat's other data."""
    return f"chat/{Chat(PLATFORM, str(chat_id)).key}/button/{data}"


def _fits_a_phone(row: Sequence[InlineKeyboardButton]) -> bool:
    """The buttons of a row share its width equally."""
    return len(row) <= _ROW_BUTTONS and max(len(key.text) for key in row) * len(row) <= _ROW_CHARACTERS
