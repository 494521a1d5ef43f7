"""Telegram's lines in `slashsheet doctor`."""

import telegram
from telegram.error import InvalidToken, TelegramError

from adapters.telegram._client import Client
from adapters.telegram._config import TelegramConfig, api_root, webhook_address
from adapters.telegram._webhook import delivery_fault
from core.chat import Check

_TOKEN = "Telegram token"
_PRIVACY = "Telegram privacy mode"
_WEBHOOK = "Telegram webhook"


async def run_checks(config: TelegramConfig) -> list[Check]:
    client = Client(config)
    try:
        me = await client.bot.get_me()
        info = await client.bot.get_webhook_info()
    except InvalidToken as error:
        fix = "Send /token to @BotFather and set TELEGRAM_BOT_TOKEN to its answer."
        return [Check(_TOKEN, False, client.explain(error), fix)]
    except TelegramError as error:
        fix = f"Check that this machine can reach {api_root(config)}; set HTTPS_PROXY if it needs a proxy."
        return [Check("Telegram connection", False, client.explain(error), fix)]
    finally:
        await client.close()
    return [Check(_TOKEN, True, f"@{me.username}"), _privacy(me), _webhook(config, info)]


def _privacy(me: telegram.User) -> Check:
    if me.can_join_groups is False:
        return Check(_PRIVACY, True, "the bot can't be added to groups, so it does not matter")
    if me.can_read_all_group_messages:
        return Check(_PRIVACY, True, "off: the bot sees files shared in groups")
    return Check(
        _PRIVACY,
        False,
        "on: in groups the bot does not see files or their captions. Private chats are not affected",
        "Send /setprivacy to @BotFather, choose Disable, then remove the bot from each group and add it "
        "again. Or make it an admin of the group.",
    )


def _webhook(config: TelegramConfig, info: telegram.WebhookInfo) -> Check:
    if not config.webhook_url:
        if not info.url:
            return Check(_WEBHOOK, True, "none: the bot polls")
        fix = "`slashsheet serve` removes it and polls. If another program needs it, make a second bot."
        return Check(_WEBHOOK, False, "one is set, but TELEGRAM_WEBHOOK_URL is not", fix)
    address = webhook_address(config)
    if not config.api_url and not address.startswith("https://"):
        fix = "Set TELEGRAM_WEBHOOK_URL to an https:// address, or unset it to poll."
        return Check(_WEBHOOK, False, "Telegram only calls HTTPS addresses", fix)
    if info.url != address:
        return Check(_WEBHOOK, True, f"`slashsheet serve` will register {address}")
    if fault := delivery_fault(info):
        fix = f"Check that {address} has a valid certificate and leads to a running `slashsheet serve`."
        return Check(_WEBHOOK, False, fault, fix)
    return Check(_WEBHOOK, True, address)
