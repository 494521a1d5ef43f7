"""Each source, and how it fails, through Slack and Telegram on the real `serve`."""

from dataclasses import dataclass

import pytest
import pytest_asyncio

from tests.standins.drive import Drive
from tests.support.host import eventually
from tests.support.office import ADMIN, ANA, BO, holders_of, open_office
from tests.support.pdfs import Pdf, scan
from tests.support.zips import zipped

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

SUM = "/sql select sum(Amount) as total from data"
OLD = {"old.csv": b"Item,Amount\na,7000\nb,777\n"}
NEW = b"Item,Amount\na,1200\nb,34\n"
CELLS = [["Item", "Amount"], ["a", 1200], ["b", 34]]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def drive():
    async with Drive() as opened:
        yield opened


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def office(tmp_path_factory, drive):
    home = tmp_path_factory.mktemp("sources") / "home"
    settings = {
        "SLASHSHEET_LINK_HOSTS": drive.host,
        "SLASHSHEET_RATE_LIMIT": 0,
        "SLASHSHEET_LOG_LEVEL": "debug",
    }
    async with open_office(home, **settings) as opened:
        yield opened


@dataclass
class InSlack:
    office: object
    user: str

    async def ask(self, text, files=None):
        markup = " ".join(f"<{word}>" if word.startswith("http") else word for word in text.split(" "))
        return (await self.office.settled(await self.office.slack.dm(markup, files, user=self.user))).text

    async def paste(self, text, rows):
        slack = self.office.slack
        return (
            await self.office.settled(await slack.paste(slack.direct(self.user), text, rows, user=self.user))
        ).text


@dataclass
class InTelegram:
    office: object
    user: int

    async def ask(self, text, files=None):
        telegram = self.office.telegram
        if files:
            return await self._answer(
                telegram.send_document(*next(iter(files.items())), text, user=self.user)
            )
        return await self._answer(telegram.send_text(text, user=self.user))

    async def paste(self, text, rows):
        cells = [[{"text": str(cell)} for cell in row] for row in rows]
        blocks = [{"type": "paragraph", "text": text}, {"type": "table", "cells": cells}]
        return await self._answer(self.office.telegram.send(rich_message={"blocks": blocks}, user=self.user))

    async def _answer(self, asked):
        await self.office.telegram.wait_for_reply(asked)
        await eventually(self.office.bot.is_idle, 60)
        return "\n".join(sent.text for sent in self.office.telegram.replies(asked))


@pytest_asyncio.fixture(params=["slack", "telegram"], loop_scope="module")
async def chat(request, office):
    """A direct conversation that is already working on an older file."""
    number = office.stage.new_user()
    chat = InSlack(office, f"U0P{number}") if request.param == "slack" else InTelegram(office, number)
    assert "7,777" in await chat.ask(SUM, OLD)
    return chat


async def test_a_link(chat, drive, office):
    link = drive.share("Budget.csv", NEW)
    alone = await chat.ask(link)
    assert "1,234" in alone and "Budget.csv, fetched from its link just now" in alone
    drive.change(link, "Budget.csv", NEW + b"c,1\n")
    assert "1,234" in await chat.ask(SUM)
    assert "1,235" in await chat.ask(f"{SUM} {link}")
    drive.unshare(link)
    for text in (f"/analyze {link}", SUM):
        assert "not shared" in await chat.ask(text)
    assert "SLASHSHEET_LINK_HOSTS" in await chat.ask("/analyze https://files.invalid/a.csv")
    secret = link.split("/")[-2]
    assert secret not in office.bot.log() and not holders_of(office.bot.home / "outputs", secret)


async def test_pasted_cells(chat):
    assert "1,234" in await chat.paste("", CELLS)
    assert "1,239" in await chat.paste(SUM, [*CELLS, ["c", 5]])
    for cells in ("Item\tAmount\na\t1\nb\t20", "Item,Amount\na,1\nb,20", "|Item|Amount|\n|-|---|\n|a|21|"):
        assert "21" in await chat.ask(f"/pivot Amount by Item\n{cells}")
    for text in ("/analyze\nItem Amount\na 1\nb 2\nc d 3", SUM):
        assert "lost their tabs" in await chat.ask(text)


async def test_a_zip(chat):
    both = await chat.ask(
        "", {"q.zip": zipped({"a.csv": NEW, "x/b.csv": NEW + b"c,1\n", "__MACOSX/._a.csv": b""})}
    )
    assert "1,234" in both and "1,235" in both and "_a.csv" not in both
    assert "no spreadsheet or PDF" in await chat.ask("/analyze", {"photos.zip": zipped({"a.png": b""})})
    again = await chat.ask(SUM)
    assert "photos.zip has no spreadsheet" in again and "1,235" not in again


async def test_a_pdf(chat):
    pdf = Pdf().rows((40, -300), ("Item", "Amount"), ("a", "1,200.00"), ("b", "34.00"), ("Total", "1,234.00"))
    read = await chat.ask("", {"invoice.pdf": pdf.content()})
    assert "the rows add up to the total of 1,234.00 printed on page 1" in read
    assert "1,234" in await chat.ask(SUM)
    locked = Pdf(encrypt="secret").line((40, "a")).content()
    assert "locked with a password" in await chat.ask("/analyze", {"locked.pdf": locked})
    assert "is a scan or a photo" in await chat.ask("/analyze", {"scan.pdf": scan()})
    again = await chat.ask(SUM)
    assert "is a scan or a photo" in again and "1,234" not in again
    assert "is an image" in await chat.ask("/analyze", {"photo.jpg": b"\xff\xd8\xff\xe0" + bytes(20)})


@pytest.mark.parametrize("kind", ["cells", "link", "external file"])
async def test_what_a_colleague_shares_in_slack_comes_before_an_older_file(office, drive, kind):
    slack, channel, link = office.slack, office.slack.channel(), drive.share("Budget.csv", NEW)
    thread = (await office.mention(channel, SUM, OLD)).thread
    for place in (thread, ""):
        if kind == "cells":
            shared = await slack.paste(channel, "the new numbers", CELLS, thread=place, user=BO)
        elif kind == "link":
            shared = await slack.say(channel, f"new numbers: <{link}>", thread=place, user=BO)
        else:
            shared = await slack.share_google_sheet(channel, "Budget", link, thread=place, user=BO)
        answer = await office.mention(channel, SUM, thread=place)
        assert "1,234" in answer.text
    await slack.delete_message(shared)
    assert "deleted" in (await office.mention(channel, SUM, thread=answer.thread)).text


async def test_a_dead_link_in_slack_offers_the_earlier_file(office, drive):
    slack, channel = office.slack, office.slack.channel()
    await slack.share(channel, OLD)
    await slack.share_google_sheet(channel, "Budget", f"{drive.url}/gone", user=BO)
    answer = await office.mention(channel, SUM)
    assert "no file at that link" in answer.text and "7,777" not in answer.text
    assert (
        "7,777" in (await office.settled(await slack.press(channel, answer.messages[0], "Use old.csv"))).text
    )


async def test_a_schedule_takes_its_creators_time_zone_from_slack(office):
    office.slack.zones["U0TOKYO"] = "Asia/Tokyo"
    await office.slack.share(channel := office.slack.channel(), OLD, user=ANA)
    assert (
        "09:00 Asia/Tokyo"
        in (await office.slash(channel, f"/sheet schedule daily 9:00 {SUM}", "U0TOKYO")).text
    )


async def test_a_scheduled_alert_shows_a_links_changed_figures_with_no_upload(office, drive):
    slack, channel, link = office.slack, office.slack.channel(), drive.share("Stock.csv", NEW)
    made = await office.slash(
        channel, f"/sheet schedule */2 * * * * * /filter Amount > 5000 {link} if any", ADMIN
    )
    fetched, said = len(drive.requests), len(slack.seen(channel).messages)
    await eventually(lambda: len(drive.requests) > fetched + 1, 90)
    assert len(slack.seen(channel).messages) == said
    drive.change(link, "Stock.csv", NEW + b"c,6543\n")
    await eventually(lambda: "6,543" in slack.seen(channel).text, 60)
    assert "New since the last run" in slack.seen(channel).text and drive.host not in slack.seen(channel).text
    await office.slash(
        channel, f"/sheet schedule remove {made.text.splitlines()[1].partition('.')[0]}", ADMIN
    )
