"""The adapters that have credentials: ours, and those that other packages register."""

from importlib.metadata import entry_points
from typing import TYPE_CHECKING

from bot._settings import MEGABYTE, Settings
from core.chat import Adapter, UserError

if TYPE_CHECKING:
    from adapters.slack import SlackConfig

ENTRY_POINT_GROUP = "slashsheet.adapters"


def slack_config(settings: Settings) -> "SlackConfig":
    from adapters.slack import SlackConfig

    return SlackConfig(
        bot_token=settings.slack_bot_token,
        app_token=settings.slack_app_token,
        signing_secret=settings.slack_signing_secret,
        api_url=settings.slack_api_url,
        config_token=settings.slack_config_token,
        config_refresh_token=settings.slack_config_refresh_token,
        app_id=settings.slack_app_id,
        commands=settings.slack_commands,
        prefix=settings.slack_prefix,
        help_command=settings.slack_help,
        public_url=settings.public_url,
        pace=settings.pace_sends,
    )


def configured_adapters(settings: Settings) -> list[Adapter]:
    """Each SDK is imported only when its platform is in use."""
    adapters = [make(settings) for make in (_slack, _telegram, _http)]
    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            adapters.append(entry_point.load()(settings.variables))
        except UserError:
            raise
        except Exception as error:
            raise UserError(f"The adapter {entry_point.name} failed to load: {error!r}") from error
    return [adapter for adapter in adapters if adapter is not None]


def _slack(settings: Settings) -> Adapter | None:
    if not settings.slack_bot_token:
        return None
    from adapters.slack import SlackAdapter

    return SlackAdapter(slack_config(settings))


def _telegram(settings: Settings) -> Adapter | None:
    if not settings.telegram_bot_token:
        return None
    from adapters.telegram import TelegramAdapter, TelegramConfig

    config = TelegramConfig(
        token=settings.telegram_bot_token,
        api_url=settings.telegram_api_url,
        webhook_url=settings.telegram_webhook_url,
        webhook_secret=settings.telegram_webhook_secret,
        pace=settings.pace_sends,
        local=settings.telegram_local,
    )
    return TelegramAdapter(config)


def _http(settings: Settings) -> Adapter | None:
    if not settings.api_token:
        return None
    from adapters.http import HttpAdapter, HttpConfig

    largest = int(settings.max_file_mb * MEGABYTE)
    return HttpAdapter(HttpConfig(settings.api_token, settings.home / "chats", largest))
