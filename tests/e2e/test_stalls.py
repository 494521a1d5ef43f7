"""Connections that go silent, on the real `slashsheet serve` with its timers shortened."""

import asyncio
import math

import pytest

from tests.standins.slack import SlackServer
from tests.standins.telegram import TelegramServer
from tests.support.host import eventually
from tests.support.serve import serving
from tests.support.timers import short_timers


@pytest.mark.slow
async def test_a_stalled_connection_shows_in_health_and_is_replaced(tmp_path):
    polling = {"POLL_SECONDS": 1, "STALL_GRACE_SECONDS": 1}
    settings = short_timers(tmp_path, slack={"ping_seconds": 0.5}, polling=polling)
    settings["SLASHSHEET_ALLOW"] = "telegram:7"
    async with (
        SlackServer() as slack,
        TelegramServer() as telegram,
        serving(tmp_path / "home", **slack.env(), **telegram.env(), **settings) as bot,
    ):

        async def shows(*words):
            await asyncio.sleep(0.1)
            _, report = await bot.get("/healthz")
            return all(word in report for word in words)

        slack.fail("apps.connections.open", status=503, times=math.inf)
        slack.courier.stall()
        telegram.stalled = True
        asked = telegram.send_text("/help", user=7)
        await eventually(lambda: shows("reconnecting: ", "stalled"), timeout=60)
        assert (await bot.get("/readyz"))[0] != 200

        slack.faults.clear()
        telegram.stalled = False
        await telegram.wait_for_reply(asked, "/analyze")
        await slack.wait_for_reply(await slack.dm("help"), "/analyze")
        await eventually(lambda: shows("reconnected", "polling as"))
