"""Three ways in which some people's requests could keep everyone else waiting. Each ends with `/stop`."""

import asyncio
from contextlib import asynccontextmanager

from tests.standins.model import Hang
from tests.support.host import eventually

HOG = "U0HOG"
PIVOT = "/pivot Amount by Region"
SALES = {"sales.csv": b"Region,Amount\n" + b"East,100\nWest,250\nNorth,400\n" * 100}


@asynccontextmanager
async def slow_questions(office, channel, count=20):
    """One person asks a model that never answers, in a thread each. Gives the questions and their calls."""
    calls = [Hang() for _ in range(count)]
    office.model.script(*calls)
    asked = [await office.slack.mention(channel, f"/ask why {n}?", user=HOG) for n in range(count)]
    await asyncio.wait_for(calls[0].reached.wait(), 60)
    yield asked, calls
    await office.slack.slash(channel, "/sheet stop all", user=HOG)


@asynccontextmanager
async def crowded_group(office, group, people=25):
    """Everyone in a Telegram group asks at once, and Telegram lets a bot say 20 things a minute there."""
    telegram, users = office.telegram, [office.stage.new_user() for _ in range(people)]
    telegram.send_document(*next(iter(SALES.items())), user=users[0], chat=group)
    for user in users:
        telegram.send_text(PIVOT, user=user, chat=group)
    await telegram.wait_until_confirmed()
    yield users
    for user in users:
        telegram.send_text("/stop", user=user, chat=group)


@asynccontextmanager
async def failing_uploads(office, count=8):
    """So many people's answers have an attachment that Slack keeps failing to share."""
    slack, users = office.slack, [f"U0STUCK{number}" for number in range(count)]
    slack.failing_uploads = {slack.direct(user) for user in users}
    asked = [await slack.dm("!echo stuck file", user=user) for user in users]

    def all_tried():
        tried = {call.arguments["channel_id"] for call in slack.called("files.completeUploadExternal")}
        return slack.failing_uploads <= tried

    await eventually(all_tried, 120)
    yield asked
    for user in users:
        await slack.dm("!stop", user=user)
