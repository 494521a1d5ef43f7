"""User groups, asking for access and the admins' commands, on the real `serve`."""

import asyncio
import csv
import io

import openpyxl
import pytest
import pytest_asyncio

from tests.support.host import eventually
from tests.support.loads import PIVOT, SALES
from tests.support.office import ADMIN, ANA, BO, holders_of, open_office
from tests.support.serve import slashsheet

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def office(tmp_path_factory):
    def groups(stage):
        stage.slack.groups = {
            "S0FINANCE": {ANA, BO},
            "S0SQL": {BO},
            "S0LEADS": {"U0LEAD"},
            "S0TEMPS": {"U0TEMP"},
        }

    settings = {
        "SLASHSHEET_ALLOW": "slack:S0FINANCE,telegram:7",
        "SLASHSHEET_ADMINS": f"slack:{ADMIN},slack:S0LEADS,telegram:7",
        "SLASHSHEET_RESTRICT": "sql=slack:S0SQL",
    }
    async with open_office(
        tmp_path_factory.mktemp("admins") / "home", before_start=groups, **settings
    ) as opened:
        yield opened


async def direct(office, text, user=ADMIN):
    return await office.settled(await office.slack.dm(text, user=user))


async def test_user_groups_admit_restrict_and_deny(office):
    slack, channel = office.slack, office.slack.channel()

    async def says(user, line="/sheet files"):
        return (await office.slash(channel, line, user)).text

    assert "no spreadsheets" in await says(ANA) and "not allowed" in await says("U0TEMP")
    assert "not open to you" in await says(ANA, "/sql select 1")
    assert "Example" in await says(BO, "/sheet help sql")
    assert await says("U0LEAD", "/sheet allow <!subteam^S0TEMPS|@temps>") == "Allowed: slack:S0TEMPS."
    assert "no spreadsheets" in await says("U0TEMP")
    await says(ADMIN, "/sheet allow U0TEMP")
    await says(ADMIN, "/sheet deny S0TEMPS")
    slack.fail("usergroups.users.list", status=503, times=10_000)
    assert "not allowed" in await says("U0TEMP")
    slack.faults.clear()
    assert "so I did nothing" in await says(ADMIN, "/sheet deny S0NOSUCH")


async def test_a_refused_person_asks_and_an_admin_lets_them_in_with_one_press(office):
    slack, telegram, channel = office.slack, office.telegram, office.slack.channel()
    await telegram.wait_for_reply(telegram.send_text("/files", user=7), "no spreadsheets")
    refusal = await office.mention(channel, "/analyze", user="U0NEW")
    asked = await office.settled(
        await slack.press(channel, refusal.messages[0], "Ask for access", user="U0NEW")
    )
    assert "I have asked" in asked.text
    assert "New (slack:U0NEW) asks" in slack.seen(slack.direct(ADMIN)).text
    telegram.press(telegram.replies(7)[-1], "Allow", user=7)
    await office.stage.answer(7, "Allowed: slack:U0NEW")
    assert "no spreadsheets" in (await office.slash(channel, "/sheet files", "U0NEW")).text


async def test_an_admin_sees_use_audits_it_and_sees_a_leaver_off(office, tmp_path):
    slack, channel = office.slack, office.slack.channel()
    await office.mention(channel, PIVOT, {"=plan.csv": SALES["sales.csv"].replace(b"East", b"Quillfeather")})
    await office.mention(slack.channel(), PIVOT, SALES, BO)
    await office.slash(channel, "/sheet schedule on upload /analyze")
    assert "✓ slack: Socket Mode" in (await office.slash(channel, "/sheet status", ADMIN)).text
    ((_, content),) = (await direct(office, "!usage all")).files
    assert ("Ana", f"slack:{ANA}") in [
        row[:2] for row in openpyxl.load_workbook(io.BytesIO(content))["People"].values
    ]

    audit = ["runs", "list", "--person", "ana", "--chat", f"slack:{channel}", "--skill", "pivot", "--audit"]
    await asyncio.to_thread(slashsheet, office.bot.home.parent, *audit, tmp_path / "audit.csv")
    (row,) = csv.DictReader((tmp_path / "audit.csv").read_text("utf-8-sig").splitlines())
    assert (row["Id"], row["File"], row["Request"], len(row["SHA-256"])) == (
        f"slack:{ANA}",
        "'=plan.csv",
        PIVOT,
        64,
    )

    overview = await direct(office, f"!person <@{ANA}>")
    pressed = await slack.press(slack.direct(ADMIN), overview.messages[0], "Take over", user=ADMIN)
    assert "rights of Admin" in (await office.settled(pressed)).text
    assert "Erased the data" in (await direct(office, f"!person {ANA} erase confirm")).text
    await eventually(lambda: not holders_of(office.bot.home, "Quillfeather"))
    await slack.wait_for_reply(await slack.share(channel, SALES, user=BO), "of Admin")
