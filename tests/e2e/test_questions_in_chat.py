"""Plain words, follow-ups and buttons through the real server, with no model."""

import pytest
import pytest_asyncio

from tests.standins.slack import SlackServer
from tests.standins.telegram import TelegramServer
from tests.support.serve import serving

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

SALES = (
    b"Date,Region,Rep,Revenue\n2024-05-01,North,Ann,1000\n2024-06-01,South,Ann,7\n"
    b"2025-01-10,North,Bo,200\n2025-02-11,South,Bo,31\n2025-02-12,South,Ann,5\n"
)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chats(tmp_path_factory):
    async with SlackServer() as slack, TelegramServer(pace=False) as telegram:
        slack.courier.ack_timeout = slack.trigger_seconds = 30
        env = {**slack.env(), **telegram.env(), "SLASHSHEET_ALLOW": "telegram:7"}
        async with serving(tmp_path_factory.mktemp("questions") / "home", **env):
            yield slack, telegram


async def test_in_a_slack_thread(chats):
    slack = chats[0]
    channel = slack.channel()
    asked = await slack.mention(channel, "revenue by region", {"sales.csv": SALES})
    await slack.wait_for_reply(asked, "1,243 in total")
    follow_up = await slack.say(channel, "only 2025", thread=asked.thread)
    answer = await slack.wait_for_reply(follow_up, "236 in total")
    await slack.press(channel, answer.messages[-1], "Rows for North")
    await slack.wait_for_reply(follow_up, "1 of 5 rows")
    await slack.wait_for_reply(await slack.mention(channel, "/help"), "In any other thread, mention me")


async def test_in_telegram(chats):
    telegram = chats[1]
    analysis = await telegram.wait_for_reply(telegram.send_document("sales.csv", SALES, "/analyze"), "5 rows")
    assert 1 <= len(analysis.buttons) <= 3
    asked = telegram.send_text("revenue by rep in Asia")
    telegram.press(await telegram.wait_for_reply(asked, "“Asia”"), "Revenue by Rep")
    await telegram.wait_for_reply(asked, "Highest: Ann, 1,012")
    await telegram.wait_for_reply(telegram.send_text("now by region"), "Highest: North, 1,200")
    await telegram.wait_for_file(telegram.send_text("as a chart"), ".png")
