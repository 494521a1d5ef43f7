"""/set, /undo and /audit through Telegram and the real `slashsheet serve`."""

import io

import pytest
import pytest_asyncio

from tests.standins.telegram import TelegramServer
from tests.support.serve import serving
from tests.support.workbooks import building, values, workbook

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

PLAN = {"A1": "Item", "B1": "Cost", "A2": "Rent", "B2": 700, "A3": "Food", "B3": 300, "A4": "Total"}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def telegram(tmp_path_factory):
    allowed = ",".join(f"telegram:{user}" for user in range(1, 5))
    settings = {"SLASHSHEET_ALLOW": allowed, "SLASHSHEET_PACE_SENDS": "false"}
    async with (
        TelegramServer(pace=False) as server,
        serving(tmp_path_factory.mktemp("home"), **server.env(), **settings),
    ):
        yield server


async def cells(telegram, asked, *addresses):
    return values(io.BytesIO((await telegram.wait_for_file(asked, ".xlsx")).data), *addresses)


async def test_edits_build_on_each_other_and_undo_goes_back(telegram, tmp_path):
    plan = workbook(tmp_path / "plan.xlsx", PLAN | {"B4": ("=SUM(B2:B3)", 1000)}).read_bytes()
    asked = telegram.send_document("plan.xlsx", plan, "/set Data!B2 900", user=1)
    assert await cells(telegram, asked, "B2", "B4") == [900, 1200]
    assert "version 2" in (await telegram.wait_for_reply(asked, "Data!B2: 700 → 900")).text

    asked = telegram.send_text("/set format=0.00 B3 =B2/3*2", user=1)
    assert await cells(telegram, asked, "B2", "B3", "B4") == [900, 600, 1500]
    await telegram.wait_for_reply(asked, "formatted as 0.00")
    await telegram.wait_for_reply(telegram.send_text("/sql SELECT sum(Cost) FROM data", user=1), "1,500")

    assert await cells(telegram, telegram.send_text("/undo", user=1), "B2", "B3", "B4") == [900, 300, 1200]
    original = await telegram.wait_for_file(telegram.send_text("/undo", user=1), ".xlsx")
    assert original.data == plan


async def test_a_result_that_could_not_be_recalculated_is_never_reported_as_current(telegram, tmp_path):
    shares = {"C1": "Tax", "C2": ("=MYSTERY(B2)", 4321), "C3": ("=MYSTERY(B3)", 17), "A4": None}
    plan = workbook(tmp_path / "plan.xlsx", PLAN | shares).read_bytes()
    asked = telegram.send_document("plan.xlsx", plan, "/set B2 900", user=2)
    await telegram.wait_for_reply(asked, "refresh on opening")
    await telegram.wait_for_file(asked, ".xlsx")
    asked = telegram.send_text("/analyze", user=2)
    text = (await telegram.wait_for_reply(asked, "C2")).text
    assert "4,321" not in text and "4,338" not in text


async def test_a_loss_is_announced_and_can_be_accepted(telegram, tmp_path):
    with building(tmp_path / "locked.xlsx") as (_, sheet):
        sheet.protect()
    asked = telegram.send_document(
        "my plan.xlsx", (tmp_path / "locked.xlsx").read_bytes(), "/set B2 5", user=3
    )
    question = await telegram.wait_for_reply(asked, "was not changed")
    command = next(line for line in question.text.splitlines() if line.startswith("/set"))
    assert await cells(telegram, telegram.send_text(command, user=3), "B2") == [5]


async def test_audit(telegram, tmp_path):
    plan = PLAN | {"A4": "Fuel", "B4": 50, "A5": "Total", "B5": ("=SUM(B2:B3)", 1000)}
    asked = telegram.send_document(
        "plan.xlsx", workbook(tmp_path / "a.xlsx", plan).read_bytes(), "/audit", user=4
    )
    await telegram.wait_for_reply(asked, "Data!B5 =SUM(B2:B3) leaves out B4")
    assert await cells(telegram, asked, "C2") == ["B5"]
