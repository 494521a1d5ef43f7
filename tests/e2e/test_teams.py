"""The real `serve`, with Microsoft's SDK, on the Teams stand-in."""

import io
import os
import uuid
import zipfile
from types import SimpleNamespace

import openpyxl
import pytest
import pytest_asyncio

from tests.standins.teams import CLIENT_ID, CONSENT, OTHER_TENANT, SECRET, TeamsServer
from tests.support.host import eventually
from tests.support.office import holders_of
from tests.support.serve import ROOT, serving, slashsheet

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

SALES = {"sales.csv": b"Region,Amount\nEast,100\nWest,250\nNorth,400\n"}
SUM = "/sql select sum(Amount) from data"
_AT_START = """
import sys

if "serve" in sys.orig_argv:
    import functools

    from adapters.teams import _config
    from tests.standins.teams import config_fields

    _config.TeamsConfig = functools.partial(_config.TeamsConfig, **config_fields({url!r}))
"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def module_firm(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teams")
    async with TeamsServer() as teams:
        (folder / "sitecustomize.py").write_text(_AT_START.format(url=teams.url))
        admin, path = teams.person("Admin"), os.pathsep.join([str(folder), str(ROOT)])
        settings = {"PYTHONPATH": path, "SLASHSHEET_ADMINS": f"teams:{admin.id}", "SLASHSHEET_PACE_SENDS": 0}
        async with serving(folder / "home", **teams.env(), **settings) as bot:
            teams.bot_url = bot.url
            yield SimpleNamespace(teams=teams, bot=bot, admin=admin)


@pytest.fixture
def firm(module_firm):
    yield module_firm
    module_firm.teams.graph.roles, module_firm.teams.graph.reads_messages = {"Files.ReadWrite.All"}, True


@pytest.fixture
def teams(firm):
    return firm.teams


@pytest.fixture
def ana(teams):
    return teams.person("Ana")


async def test_a_file_in_ones_own_chat_gets_a_card_and_a_workbook(firm, teams, ana):
    chat = teams.own_chat(ana)
    await teams.say(ana, chat, "", {"sales.xlsx": (ROOT / "examples/sales.xlsx").read_bytes()})
    await eventually(lambda: teams.messages(chat, kind=CONSENT), 60)
    (_, chart), (_, workbook) = await teams.files(ana)
    assert chart.startswith(b"\x89PNG") and openpyxl.load_workbook(io.BytesIO(workbook)).sheetnames
    assert "Revenue" in teams.text(chat) and "Working" not in teams.text(chat)
    await teams.say(ana, chat, "/pivot Profit by Region")
    await eventually(lambda: any(each.nodes("Table") for each in teams.messages(chat)), 60)
    assert SECRET not in firm.bot.log() and "short-lived-grant" not in firm.bot.log()


async def test_a_channels_earlier_file_is_used_until_its_message_is_deleted(firm, teams, ana):
    channel, secret = teams.chat(), f"Person{uuid.uuid4().hex}"
    teams.graph.record(
        ana, channel, "", posted := teams.next_id(), {"pay.csv": f"Name,Pay\n{secret},9\n".encode()}
    )
    asked = await teams.say(teams.person("Bo"), channel, "/sql select Name from data")
    await teams.wait_for(channel, secret, asked["id"])
    await eventually(firm.bot.is_idle, 60)
    await teams.deliver(teams.activity(ana, channel, type="messageDelete", id=posted))
    assert not holders_of(firm.bot.home, secret)


@pytest.mark.parametrize("reads_messages", [True, False])
async def test_without_graph_it_says_so_and_carries_on_in_the_persons_own_chat(teams, ana, reads_messages):
    teams.graph.roles, teams.graph.reads_messages = set(), reads_messages
    channel, own = teams.chat(), teams.own_chat(ana)
    await teams.say(ana, channel, SUM, SALES)
    await teams.wait_for(channel, "until an admin grants")
    await teams.wait_for(own, "Send me the file here")
    await teams.say(ana, own, "", SALES)
    assert "sum(Amount)" in (await teams.wait_for(own, "750")).text


async def test_cells_pasted_into_a_private_command_stay_private(firm, teams, ana):
    channel = teams.chat()
    await teams.say(ana, channel, "analyze\nName\tPay\nAna\t91000\nBo\t2000", targeted=True)
    await teams.wait_for(channel, "pasted")
    asked = await teams.say(teams.person("Bo"), channel, "/files")
    await teams.wait_for(channel, "no spreadsheets", asked["id"])


async def test_an_outsider_is_refused_and_an_admin_has_more_help(firm, teams):
    group = teams.chat("groupChat")
    await teams.say(eve := teams.person("Eve", tenant=OTHER_TENANT), group, SUM, SALES)
    await teams.wait_for(group, f"Your id is teams:{eve.id}")
    await teams.say(firm.admin, teams.own_chat(firm.admin), "help")
    await teams.wait_for(teams.own_chat(firm.admin), "/allow")


async def test_what_was_acknowledged_is_answered_after_kill_9(firm, teams):
    people = [teams.person(f"P{number}") for number in range(4)]
    for person in people:
        await teams.say(person, teams.own_chat(person), SUM, SALES)
    await firm.bot.kill()
    await firm.bot.start()
    teams.bot_url = firm.bot.url
    for person in people:
        await teams.wait_for(teams.own_chat(person), "750")


async def test_the_manifest_command_writes_the_package(tmp_path):
    settings = {"TEAMS_CLIENT_ID": CLIENT_ID, "SLASHSHEET_PUBLIC_URL": "https://bot.invalid"}
    done = slashsheet(tmp_path, "teams", "manifest", **settings)
    assert "analyze" in done.stdout, done.stderr
    assert b'"/pivot"' in zipfile.ZipFile(tmp_path / "slashsheet-teams.zip").read("manifest.json")
