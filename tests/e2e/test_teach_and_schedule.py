"""Saved commands and schedules, through the real server and Telegram."""

import asyncio
import io

import openpyxl
import pytest

from tests.standins.model import ModelServer, call, say
from tests.standins.telegram import TelegramServer
from tests.support.host import eventually
from tests.support.serve import serving

JANUARY = b"Region,Amount\nNorth,100\nSouth,250\nNorth,50\n"
FEBRUARY = b"Region,Amount\nNorth,70\nSouth,900\nNorth,5\n"
BY_REGION = "SELECT Region, sum(Amount) AS Revenue FROM sales_jan GROUP BY 1 ORDER BY 1"


@pytest.mark.slow
async def test_januarys_question_gives_februarys_figures_with_no_model_call(tmp_path):
    async with (
        TelegramServer(pace=False) as telegram,
        ModelServer() as model,
        serving(tmp_path / "home", **telegram.env(), **model.env(), SLASHSHEET_ALLOW="telegram:7") as bot,
    ):
        workbook = call("write_workbook", name="revenue", sheets=[{"name": "Revenue", "sql": BY_REGION}])
        model.script(call("query", sql=BY_REGION), workbook, say("North made 150 and South 250."))
        await telegram.wait_for_file(
            telegram.send_document("sales_jan.csv", JANUARY, "revenue by region?"), ".xlsx"
        )
        await telegram.wait_for_reply(telegram.send_text("/save revenue"), "Saved /revenue")
        await bot.kill()
        await bot.start()

        asked = telegram.send_document("sales_feb.csv", FEBRUARY, "/revenue")
        text = (await telegram.wait_for_reply(asked, "Replayed")).text
        assert "75" in text and "900" in text and "250" not in text
        sheet = openpyxl.load_workbook(io.BytesIO((await telegram.wait_for_file(asked, ".xlsx")).data))[
            "Revenue"
        ]
        assert {("North", 75), ("South", 900)} <= set(sheet.values)

        renamed = telegram.send_document("sales_mar.csv", FEBRUARY.replace(b"Amount", b"Net"), "/revenue")
        await telegram.wait_for_reply(renamed, "The column “Amount” is missing")
        assert len(model.requests) == 3


@pytest.mark.slow
async def test_a_schedule_fires_once_a_moment_and_goes_on_after_a_crash(tmp_path):
    async with (
        TelegramServer(pace=False) as telegram,
        serving(tmp_path / "home", **telegram.env(), SLASHSHEET_ADMINS="telegram:7") as bot,
    ):

        def runs():
            return [sent.text for sent in telegram.replies(7) if "Run by schedule 1" in (sent.text or "")]

        query = "/sql sales*.csv SELECT sum(Amount) FROM data"
        await telegram.wait_for_reply(telegram.send_document("sales_jan.csv", JANUARY, query), "400")
        await telegram.wait_for_reply(telegram.send_text(f"/schedule */2 * * * * * {query}"), "Scheduled")
        await eventually(lambda: len(runs()) >= 2, 60)
        assert "400" in runs()[0] and "has not changed" not in runs()[0] and "has not changed" in runs()[1]
        await bot.kill()
        before = len(runs())
        await bot.start()
        await eventually(lambda: len(runs()) >= before + 2, 60)
        await telegram.wait_for_reply(telegram.send_text("/schedule remove 1"), "Removed")
        await telegram.wait_for_reply(telegram.send_text("/new"), "afresh")
        ended = len(runs())
        await asyncio.sleep(3)
        assert len(runs()) == ended
