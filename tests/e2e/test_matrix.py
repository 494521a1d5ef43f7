"""The real `serve` on a real Synapse."""

import asyncio
import io
import uuid
from types import SimpleNamespace

import openpyxl
import pytest
import pytest_asyncio

from tests.support.host import eventually
from tests.support.office import holders_of
from tests.support.serve import ROOT, serving, slashsheet
from tests.support.stage import Stage
from tests.support.synapse import synapse

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

SALES = b"Region,Amount\nEast,100\nWest,250\nNorth,400\n"
SUM = "!sql select sum(Amount) from data"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def firm(tmp_path_factory):
    home = tmp_path_factory.mktemp("matrix") / "home"
    Stage(home, None, None)
    sheet, admin, ana, eve = [await synapse().person(name) for name in ("Sheet", "Admin", "Ana", "Eve")]
    settings = {"SLASHSHEET_ADMINS": f"matrix:{admin.id}", "SLASHSHEET_ALLOW": f"matrix:{ana.id}"}
    async with serving(home, **sheet.env(), **settings) as bot:
        yield SimpleNamespace(bot=bot, sheet=sheet, admin=admin, ana=ana, eve=eve)


async def room_of(firm, owner, *others):
    room = await owner.room(*others)
    for other in others:
        await other.join(room)
    await owner.invite(room, firm.sheet)
    await owner.wait_for(room, firm.sheet, "!help")
    return room


async def test_a_file_with_a_command_gets_findings_a_chart_and_a_workbook(firm):
    room = await room_of(firm, firm.ana)
    await firm.ana.share(room, "sales.xlsx", (ROOT / "examples/sales.xlsx").read_bytes(), "!analyze")
    seen = await firm.ana.wait_for(room, firm.sheet, "sales.xlsx", files=2)
    (_, chart), (_, workbook) = seen.files
    assert chart.startswith(b"\x89PNG") and openpyxl.load_workbook(io.BytesIO(workbook)).sheetnames
    assert "Working" not in seen.text and seen.contents[-2]["info"]["w"] > 100
    await firm.ana.say(room, "!pivot Profit by Region")
    seen = await firm.ana.wait_for(room, firm.sheet, "Region", files=3)
    assert any("<table>" in each.get("formatted_body", "") for each in seen.contents)


async def test_a_file_from_before_the_bot_joined_is_analysed_in_a_thread(firm):
    ana, room = firm.ana, await firm.ana.room(firm.eve)
    await firm.eve.join(room)
    await ana.share(room, "earlier.csv", SALES)
    await firm.eve.share(room, "strangers.csv", b"A,B\nx,1\n")
    await ana.invite(room, firm.sheet)
    asked = await ana.say(room, "!analyze")
    seen = await ana.wait_for(room, firm.sheet, "earlier.csv, shared by Ana", files=2, thread=asked)
    assert "750" in seen.text


async def test_an_admins_help_has_more_and_a_stranger_can_be_let_in(firm):
    room = await room_of(firm, firm.admin, firm.ana, firm.eve)

    async def answer(person, text, words):
        return (await person.wait_for(room, firm.sheet, words, thread=await person.say(room, text))).text

    assert "!allow" in await answer(firm.admin, "!help", "!pivot")
    assert "!allow" not in await answer(firm.ana, "!help", "!pivot")
    await answer(firm.eve, "!files", f"Your id is matrix:{firm.eve.id}")
    for entry in (room, "example.org"):
        await answer(firm.admin, f"!allow {entry}", f"Allowed: matrix:{entry}")
        await answer(firm.eve, "!files", "no spreadsheets")
        room = await room_of(firm, firm.admin, firm.eve)
    await answer(firm.admin, f"!deny {firm.eve.id}", "Denied")
    await answer(firm.eve, "!files", "not allowed")


async def test_a_redaction_erases_the_file(firm):
    ana, room, secret = firm.ana, await room_of(firm, firm.ana), f"Person{uuid.uuid4().hex}"
    shared = await ana.share(room, "payroll.csv", f"Name,Amount\n{secret},91000\n".encode(), "!sql from data")
    await ana.wait_for(room, firm.sheet, secret)
    await eventually(firm.bot.is_idle, 60)
    assert holders_of(firm.bot.home, secret)
    await ana.redact(room, shared)
    await eventually(lambda: not holders_of(firm.bot.home, secret), 60)
    await ana.say(room, SUM)
    await ana.wait_for(room, firm.sheet, "deleted")


async def test_kill_9_loses_nothing_and_repeats_nothing(firm):
    ana, room = firm.ana, await room_of(firm, firm.ana)
    tags = [f"tag{number}" for number in range(12)]
    for batch in (tags[:6], tags[6:]):
        for tag in batch[:4]:
            await ana.say(room, f"!echo {tag} file")
        await eventually(lambda tag=batch[0]: holders_of(firm.bot.home / "outputs", f"{tag}-file"), 60)
        await firm.bot.kill()
        for tag in batch[4:]:
            await ana.say(room, f"!echo {tag} file")
        await firm.bot.start()
    await ana.wait_for(room, firm.sheet, f"Echo {tags[-1]}.", files=len(tags))
    await eventually(firm.bot.is_idle, 60)
    seen = await ana.seen(room, firm.sheet)
    assert [line for line in seen.text.splitlines() if "Echo" in line] == [f"Echo {tag}." for tag in tags]
    assert [name for name, _ in seen.files] == [f"{tag}-file.txt" for tag in tags]
    assert "Working" not in seen.text and firm.sheet.token not in firm.bot.log()
    assert not holders_of(firm.bot.home, firm.sheet.token)


async def test_init_checks_the_account(firm, tmp_path):
    async def init(account):
        answers = "\n".join([firm.sheet.server.url, account.id, firm.sheet.token, firm.admin.id, ""])
        return await asyncio.to_thread(slashsheet, tmp_path, "init", "matrix", stdin=answers)

    assert f"MATRIX_TOKEN belongs to {firm.sheet.id}" in (await init(firm.ana)).stdout
    done = await init(firm.sheet)
    assert done.returncode == 0 and "slashsheet serve" in done.stdout, done.stdout + done.stderr
    assert f"matrix:{firm.admin.id}" in (tmp_path / ".env").read_text()
