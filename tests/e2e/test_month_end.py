"""Each month-end job through the real server, in Slack and in Telegram, with no model."""

import pytest
import pytest_asyncio

from tests.standins.slack import SlackServer
from tests.standins.telegram import TelegramServer
from tests.support.serve import serving

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.slow]

SALES = "Month,Revenue|" + "|".join(f"2025-{n:02}-01,{100 * n}" for n in range(1, 13))
JOBS = [
    (
        "/reconcile",
        {
            "bank.csv": "Date,Text,Amount|2026-11-03,WEWORK 11,-500|2026-11-30,FEE,-35",
            "books.csv": "Date,Name,Amount|2026-11-02,WeWork,-500|2026-11-01,Staples,-35",
        },
        "Staples (-35, 1 Nov)",
        [".xlsx"],
    ),
    (
        "/variance",
        {
            "budget.csv": "Category,Budget|Rent,1000|Travel,500",
            "spend.csv": "Date,Category,Amount|2026-11-01,Rent,600|2026-11-15,Rent,600|2026-11-28,Travel,700",
        },
        "400 over budget",
        [".png", ".xlsx"],
    ),
    (
        "/ageing today=2026-12-29",
        {"owed.csv": "Invoice,Customer,Due Date,Amount Due|1,Ash,2026-11-01,70|2,Elm,2027-01-05,30"},
        "Chase first: Ash",
        [".xlsx"],
    ),
    ("/forecast revenue next month", {"sales.csv": SALES}, "Jan 2026: about 1,300", [".png", ".xlsx"]),
    (
        "/clean remove duplicates by email",
        {"people.csv": "Name,Email|Jo,jo@a.example|Joe,JO@a.example"},
        "1 duplicate row removed",
        [".xlsx"],
    ),
    ("/report", {"销售.csv": SALES.replace("Revenue", "销售额")}, "销售额 7,800", [".pdf", ".xlsx"]),
]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def chats(tmp_path_factory):
    async with SlackServer() as slack, TelegramServer(pace=False) as telegram:
        env = {**slack.env(), **telegram.env(), "SLASHSHEET_ALLOW": "telegram:7"}
        async with serving(tmp_path_factory.mktemp("month-end") / "home", **env):
            yield slack, telegram


@pytest.mark.parametrize(
    ("command", "files", "answer", "kinds"), JOBS, ids=[job[0].split()[0] for job in JOBS]
)
async def test_a_job(chats, command, files, answer, kinds):
    slack, telegram = chats
    files = {name: text.replace("|", "\n").encode() for name, text in files.items()}
    asked = await slack.mention(slack.channel(), command, files)
    reply = await slack.wait_for_reply(asked, answer, files=len(kinds))
    assert sorted(name[name.rindex(".") :] for name, _ in reply.files) == kinds

    if len(files) > 1:
        asked = telegram.send_album(files, command)[0]
    else:
        asked = telegram.send_document(*next(iter(files.items())), command)
    await telegram.wait_for_reply(asked, answer)
    for kind in set(kinds) - {".png"}:
        assert (await telegram.wait_for_file(asked, kind)).data[:2] in (b"PK", b"%P")
