"""The Bot API client, and its errors in the core's terms."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from telegram import Bot
from telegram.error import BadRequest, Conflict, Forbidden, InvalidToken, RetryAfter, TelegramError, TimedOut
from telegram.request import HTTPXRequest

from adapters.telegram._config import TelegramConfig, api_root
from core.chat import DeliveryError

_CALL_SECONDS = 20
_UPLOAD_SECONDS = 120


class Client:
    """Unlike `Bot.initialize`, making one needs no network, so the bot starts during an outage."""

    def __init__(self, config: TelegramConfig) -> None:
        _quieten_libraries()
        self.config = config
        self._request = HTTPXRequest(
            read_timeout=_CALL_SECONDS,
            write_timeout=_CALL_SECONDS,
            pool_timeout=_CALL_SECONDS,
            media_write_timeout=_UPLOAD_SECONDS,
        )
        self.bot = Bot(
            config.token,
            base_url=f"{api_root(config)}/bot",
            base_file_url=f"{api_root(config)}/file/bot",
            request=self._request,
            get_updates_request=self._request,
        )

    async def close(self) -> None:
        await self._request.shutdown()

    def explain(self, error: Exception) -> str:
        """What went wrong, in words that are safe to log and to show."""
        if isinstance(error, InvalidToken):
            return "Telegram rejected the bot's token"
        if isinstance(error, Conflict):
            return "another program is polling with this bot's token, or has set a webhook"
        if isinstance(error, TimedOut | TimeoutError):
            return "Telegram did not answer in time"
        # The token's colon is encoded in download addresses, so only the secret half is looked for.
        secret = re.escape(self.config.token.rpartition(":")[2] or self.config.token)
        return re.sub(secret, "[token]", str(error) or type(error).__name__, flags=re.IGNORECASE)[:300]

    @contextmanager
    def delivery_errors(self) -> Iterator[None]:
        """Turn the SDK's errors into `DeliveryError`, unchained since their text may hold the token."""
        try:
            yield
        except TelegramError as error:
            raise DeliveryError(
                self.explain(error),
                permanent=is_refusal(error),
                retry_after=retry_after(error),
            ) from None


def retry_after(error: Exception) -> float | None:
    if isinstance(error, DeliveryError):
        return error.retry_after
    if not isinstance(error, RetryAfter):
        return None
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else float(wait)


def says(error: TelegramError, *phrases: str) -> bool:
    """The Bot API tells its refusals apart only by their wording."""
    return any(phrase in error.message.lower() for phrase in phrases)


def is_unsupported(error: TelegramError) -> bool:
    """A proxy may lack a method. Its 404 reaches us as `InvalidToken`, just as a 401 does."""
    return isinstance(error, InvalidToken) and says(error, "not found", "404", "method")


def is_refusal(error: TelegramError) -> bool:
    """Whether the same request would fail again."""
    return isinstance(error, BadRequest | Forbidden) or is_unsupported(error)


def _quieten_libraries() -> None:
    # Below these levels they log every address, with the token in it, and every message.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    logging.getLogger("telegram").setLevel(logging.INFO)
    # Polling asks for raw updates on purpose, and both forms of `retry_after` are handled.
    warnings.filterwarnings("ignore", "Please use 'Bot.getUpdates'")
    warnings.filterwarnings("ignore", ".*`retry_after` will be of type")
