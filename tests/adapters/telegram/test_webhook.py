from contextlib import asynccontextmanager

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer, unused_port

from adapters.telegram._adapter import TelegramAdapter
from adapters.telegram._config import TelegramConfig
from tests.support.host import eventually


@asynccontextmanager
async def hooked(telegram, host, path="", secret=""):
    port = unused_port()
    url = f"http://127.0.0.1:{port}{path}"
    adapter = TelegramAdapter(TelegramConfig(telegram.token, telegram.url, url, secret))
    app = web.Application()
    adapter.add_routes(app)
    async with TestServer(app, port=port):
        await adapter.start(host)
        try:
            await eventually(lambda: adapter.health().connected)
            yield adapter
        finally:
            await adapter.close()


@pytest.mark.parametrize(("path", "registered"), [("", "/telegram/webhook"), ("/hooks/tg", "/hooks/tg")])
async def test_messages_arrive_without_polling(telegram, host, path, registered):
    async with hooked(telegram, host, path):
        telegram.push(message={"broken": True})
        telegram.send_text("/help")
        assert (await host.received()).text == "/help"
    assert telegram.webhook["url"].endswith(registered)
    assert not telegram.calls_of("getUpdates")


async def test_a_request_without_the_secret_is_refused(telegram, host):
    chat = {"id": 7, "type": "private"}
    person = {"id": 7, "is_bot": False, "first_name": "A"}
    update = {
        "update_id": 1,
        "message": {"message_id": 1, "date": 1, "chat": chat, "from": person, "text": "hi"},
    }
    async with hooked(telegram, host, secret="right"), aiohttp.ClientSession() as session:
        for secret, status in (("", 403), ("wröng", 403), ("right", 200)):
            headers = {"X-Telegram-Bot-Api-Secret-Token": secret}
            async with session.post(telegram.webhook["url"], json=update, headers=headers) as response:
                assert response.status == status
    assert len(host.messages) == 1


async def test_a_failing_store_makes_telegram_try_again(telegram, host):
    async with hooked(telegram, host) as adapter:
        host.store_down = True
        telegram.send_text("/help")
        await eventually(lambda: "can't deliver" in adapter.health().detail)
        assert telegram.pending
        assert not (await adapter.checks())[-1].ok
        host.store_down = False
        await telegram.wait_until_confirmed()
        await eventually(lambda: adapter.health().connected)
    assert len(host.messages) == 1


async def test_a_removed_webhook_is_registered_again(telegram, host):
    async with hooked(telegram, host):
        telegram.webhook = {}
        telegram.send_text("/help")
        assert (await host.received()).text == "/help"


async def test_a_draining_bot_leaves_messages_with_telegram(telegram, host):
    async with hooked(telegram, host) as adapter:
        await adapter.stop_receiving()
        telegram.send_text("/help")
        await eventually(lambda: "503" in (telegram.webhook_error.get("last_error_message", "")))
    assert (len(telegram.pending), host.messages) == (1, [])
