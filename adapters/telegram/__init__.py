"""Telegram, by polling or by webhook."""

from adapters.kit import Declaration, Environment, Question, Setting
from core.chat import Adapter

__all__ = ["DECLARATION"]


def _create(environment: Environment) -> Adapter:
    from adapters.telegram._adapter import TelegramAdapter
    from adapters.telegram._config import TelegramConfig

    config = TelegramConfig(
        token=environment["TELEGRAM_BOT_TOKEN"],
        api_url=environment["TELEGRAM_API_URL"],
        webhook_url=environment["TELEGRAM_WEBHOOK_URL"],
        webhook_secret=environment["TELEGRAM_WEBHOOK_SECRET"],
        pace=environment.pace,
        local=environment["TELEGRAM_LOCAL"],
    )
    return TelegramAdapter(config)


DECLARATION = Declaration(
    "telegram",
    "Telegram",
    _create,
    settings=(
        Setting("TELEGRAM_BOT_TOKEN", "Telegram's bot token", secret=True, required=True),
        Setting("TELEGRAM_API_URL", "Another Bot API server: scheme and host"),
        Setting("TELEGRAM_LOCAL", "That server runs with `--local`", False),
        Setting("TELEGRAM_WEBHOOK_URL", "Receive by webhook at this address, not by polling"),
        Setting(
            "TELEGRAM_WEBHOOK_SECRET", "The webhook's secret; by default, derived from the token", secret=True
        ),
    ),
    introduction="Send /newbot to @BotFather.",
    questions=(Question("TELEGRAM_BOT_TOKEN", "Bot token"),),
    user_id=r"\d+",
    chat_id=r"-?\d+",
    id_hint="a number, which the running bot tells you if you write to it",
    secret_shapes=(r"(?<=bot)\d{5,}(?::|%3A)[\w-]{20,}",),
)
