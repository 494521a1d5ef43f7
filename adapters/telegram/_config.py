"""The adapter's settings, and what follows from them."""

import hmac
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from core.chat import UserError

PLATFORM = "telegram"
WEBHOOK_PATH = "/telegram/webhook"
MEGABYTE = 2**20
_TELEGRAM_URL = "https://api.telegram.org"
_MAX_UPLOAD = 50 * MEGABYTE
_MAX_LOCAL_UPLOAD = 2000 * MEGABYTE


@dataclass(frozen=True)
class TelegramConfig:
    token: str = field(repr=False)
    api_url: str = ""
    webhook_url: str = ""
    """The bot's public address. Without one it polls."""
    webhook_secret: str = field(default="", repr=False)
    pace: bool = True
    local: bool = False
    """`api_url` is a Bot API server started with `--local`, which takes larger uploads."""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w:-]+", self.token, re.ASCII):
            raise UserError("TELEGRAM_BOT_TOKEN is not a bot token. Copy it from @BotFather, with no spaces.")
        if not re.fullmatch(r"[\w-]{0,256}", self.webhook_secret, re.ASCII):
            raise UserError("TELEGRAM_WEBHOOK_SECRET may hold up to 256 letters, digits, _ and -.")
        for name, url in (("TELEGRAM_API_URL", self.api_url), ("TELEGRAM_WEBHOOK_URL", self.webhook_url)):
            if url and not re.match(r"https?://[^/\s]", url):
                raise UserError(f"{name} must be a full address that starts with https:// or http://.")


def api_root(config: TelegramConfig) -> str:
    return config.api_url.rstrip("/") or _TELEGRAM_URL


def upload_limit(config: TelegramConfig) -> int:
    return _MAX_LOCAL_UPLOAD if config.local else _MAX_UPLOAD


def webhook_address(config: TelegramConfig) -> str:
    """The address given to Telegram: the configured one, with our path if it names none."""
    url = urlsplit(config.webhook_url)
    return config.webhook_url if url.path.strip("/") else url._replace(path=WEBHOOK_PATH).geturl()


def webhook_secret(config: TelegramConfig) -> str:
    """A webhook is never left open. A secret derived from the token is the same on every gateway."""
    return config.webhook_secret or hmac.new(config.token.encode(), b"webhook", "sha256").hexdigest()
