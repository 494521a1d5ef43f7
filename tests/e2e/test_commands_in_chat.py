"""Each spreadsheet command through the real server and the Telegram adapter."""

import io
import json

import pytest
import pytest_asyncio

from tests.standins.telegram import TelegramServer
from tests.support.operations import ORDERS, sheets_of
from tests.support.serve import serving

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]


def as_csv(rows):
    return "\n".join(",".join(map(str, row)) for row in rows).encode()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def telegram(tmp_path_factory):
    home = tmp_path_factory.mktemp("commands") / "home"
    async with (
        TelegramServer(pace=False) as telegram,
        serving(home, **telegram.env(), SLASHSHEET_ALLOW="telegram:7,telegram:8"),
    ):
        await telegram.wait_for_file(
            telegram.send_document("orders.csv", as_csv(ORDERS), "/convert"), ".xlsx"
        )
        yield telegram


@pytest.mark.parametrize(
    ("command", "answer", "sheet", "row"),
    [
        ("/pivot sales by segment", "1,502,990.75 in total", "Pivot", ["Trade", 1499950.25]),
        ("/chart units sold by year", "71 in total", "Chart", ["2025", 32]),
        ("/filter Country=France and Sales > 1,000", "1 of 7 rows", "Rows", [2, "A-1"]),
        (
            "/sql SELECT Segment, count(*) FROM data WHERE Country = ‘France’ GROUP BY 1",
            "2 rows",
            "Result",
            ["Trade", 1],
        ),
        ("/clean", "Cleaned orders.csv: 7 rows", "Clean", ["A-7"]),
        ("/split by Segment", "into 2 sheets", "Trade", ["A-6"]),
    ],
)
async def test_one_file(telegram, command, answer, sheet, row):
    asked = telegram.send_text(command)
    assert "orders.csv" in (await telegram.wait_for_reply(asked, answer)).text
    workbook = await telegram.wait_for_file(asked, ".xlsx")
    assert row in [cells[: len(row)] for cells in sheets_of(io.BytesIO(workbook.data))[sheet]]


async def test_convert(telegram):
    sent = await telegram.wait_for_file(telegram.send_text("/convert json"), ".json")
    assert [record["Order ID"] for record in json.loads(sent.data)] == [row[0] for row in ORDERS[1:]]


async def test_compare_then_merge_then_pivot_the_result(telegram):
    files = {"a.csv": as_csv(ORDERS[:4]), "b.csv": as_csv([ORDERS[0], *ORDERS[2:5]])}
    asked = telegram.send_album(files, "/compare", user=8)[0]
    reply = await telegram.wait_for_reply(asked, "1 only in a.csv, 1 only in b.csv, 2 the same")
    assert "Sales differs by -959.70" in reply.text
    await telegram.wait_for_file(telegram.send_text("/merge a.csv b.csv", user=8), "merged.xlsx")
    await telegram.wait_for_reply(telegram.send_text("/pivot count by Source", user=8), "6 in total")


async def test_a_mistake_gets_the_candidates(telegram):
    await telegram.wait_for_reply(telegram.send_text("/filter Country = Spain"), "Its values: ")
