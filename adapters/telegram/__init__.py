"""Telegram, by polling or by webhook."""

from adapters.telegram._adapter import TelegramAdapter
from adapters.telegram._config import TelegramConfig

__all__ = ["TelegramAdapter", "TelegramConfig"]
