import pytest

from adapters.telegram._adapter import TelegramAdapter
from adapters.telegram._config import TelegramConfig
from core.chat import UserError


async def faults(telegram, **settings):
    config = TelegramConfig(**{"token": telegram.token, "api_url": telegram.url, **settings})
    return {check.name: check for check in await TelegramAdapter(config).checks() if not check.ok}


async def test_a_sound_set_up_has_no_faults(telegram):
    assert await faults(telegram) == {}


async def test_a_wrong_token(telegram):
    check = (await faults(telegram, token="1:wrong-SECRET"))["Telegram token"]
    assert "@BotFather" in check.fix
    assert "SECRET" not in repr(check)


async def test_an_outage_is_not_blamed_on_the_token(telegram):
    telegram.fail("getMe", 502, "Bad Gateway")
    assert list(await faults(telegram)) == ["Telegram connection"]


async def test_privacy_mode_and_a_leftover_webhook(telegram):
    telegram.privacy_mode = True
    telegram.webhook = {"url": f"{telegram.url}/old", "secret": "s"}
    found = await faults(telegram)
    assert "/setprivacy" in found["Telegram privacy mode"].fix
    assert "removes it" in found["Telegram webhook"].fix


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"token": "1:a b"}, "TELEGRAM_BOT_TOKEN"),
        ({"webhook_secret": "no spaces"}, "TELEGRAM_WEBHOOK_SECRET"),
        ({"webhook_url": "bot.example.com"}, "TELEGRAM_WEBHOOK_URL"),
    ],
)
def test_a_bad_setting_is_named(settings, named):
    with pytest.raises(UserError, match=named):
        TelegramConfig(**{"token": "1:a", **settings})
