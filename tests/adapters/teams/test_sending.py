import io
import json
import zipfile
from dataclasses import replace
from functools import partial

import pytest
from aiohttp import web
from PIL import Image as Picture

from adapters.kit.testing import COMMANDS, FakeNotes, eventually
from adapters.teams import _transfers
from adapters.teams.package import build_package
from core.chat import Button, Command, DeliveryError, File, Image, Reply, Table, UserError
from tests.standins.teams import CLIENT_ID, CONSENT


@pytest.fixture
def workbook(tmp_path):
    (tmp_path / "out.xlsx").write_bytes(b"workbook")
    return File(tmp_path / "out.xlsx")


async def test_one_card_has_the_table_the_chart_and_the_buttons(teams, adapter, ask, driver, tmp_path):
    (tmp_path / "chart.png").write_bytes(b"png")
    table = Table(["Region", "Sales"], [["{{DATE(2020-01-01T00:00:00Z)}}", "1,200"], ["", "5"], ["Short"]])
    buttons = [Button(f"Choice {number}", "/why") for number in range(9)]
    reply = Reply.of("Sales", table, Image(tmp_path / "chart.png"), *buttons)
    await adapter.send(asked := await ask(driver.chat), reply, FakeNotes(), None)
    (sent,) = teams.sent
    assert [len(sent.nodes(kind)) for kind in ("Table", "Image", "Action.Submit")] == [1, 1, 9]
    assert sent.nodes("Table")[0]["columns"][1]["horizontalCellContentAlignment"] == "Right"

    teams.sent.clear()
    too_big = partial(web.HTTPRequestEntityTooLarge, 1, 2)
    teams.faults = [(lambda attachment: "data:image" in json.dumps(attachment), too_big)]
    receipts = FakeNotes()
    for _ in range(2):
        await adapter.send(asked, reply, receipts, None)
    assert await teams.files(driver.person) == [("chart.png", b"png")]


async def test_a_channels_file_goes_to_its_folder_and_replaces_nothing(teams, adapter, ask, workbook):
    asked = await ask(channel := teams.chat(), files={"out.xlsx": b"theirs"})
    await adapter.send(asked, Reply.of("Done", workbook), FakeNotes(), None)
    link = teams.messages(channel, asked.id)[-1]
    (saved,) = (
        item for item in teams.graph.items.values() if item.url == link.nodes("Action.OpenUrl")[0]["url"]
    )
    assert (link.text, saved.content) == ("out 1.xlsx", b"workbook")


@pytest.mark.parametrize("kind", ["channel", "groupChat"])
async def test_otherwise_it_goes_to_the_askers_own_chat(teams, adapter, ask, ana, workbook, kind):
    teams.graph.roles = {"Files.Read.All"}
    asked = await ask(chat := teams.chat(kind))
    posted = await adapter.send(asked, Reply.of("Done", workbook), FakeNotes(), None)
    assert "Ana's own chat with me: out.xlsx" in teams.text(chat) and not posted.undelivered
    assert await teams.files(ana) == [("out.xlsx", b"workbook")]
    teams.unreachable.add(ana)
    posted = await adapter.send(asked, Reply.of("Done", workbook), FakeNotes(), None)
    assert "couldn't send out.xlsx" in teams.text(chat) and posted.undelivered == ("out.xlsx",)


@pytest.mark.parametrize("has_targeted", [True, False])
async def test_a_slash_command_is_answered_to_its_sender_alone(
    teams, adapter, host, ask, ana, workbook, has_targeted
):
    teams.has_targeted = has_targeted
    asked = await ask(channel := teams.chat(), "sql select 1", targeted=True)
    assert asked.text == "/sql select 1"
    status = await adapter.show_status(asked, "Working", FakeNotes(), None)
    await adapter.send(asked, Reply.of("93,000", workbook, Button("Why", "/why")), FakeNotes(), status)
    assert all(each.only_for == ana.id for each in teams.messages(channel))
    answer = await teams.wait_for(channel if has_targeted else teams.own_chat(ana), "93,000")
    assert await teams.files(ana) == [("out.xlsx", b"workbook")]
    if has_targeted:
        await teams.press(ana, answer, "Why")
        assert host.messages[-1].confidential


async def test_a_consent_card_gives_its_file_in_its_own_chat_and_to_storage_only(
    teams, adapter, ask, ana, driver, workbook, monkeypatch
):
    monkeypatch.setattr(_transfers, "_FRAGMENT_BYTES", 320 * 1024)
    workbook.path.write_bytes(content := bytes(range(256)) * 3000)
    asked, bo = await ask(driver.chat), teams.person("Bo")
    for _ in range(3):
        await adapter.send(asked, Reply.of(workbook), FakeNotes(), None)
    first, second, third = teams.messages(driver.chat, kind=CONSENT)
    await teams.consent(bo, first, wait=False)
    await teams.wait_for(teams.own_chat(bo), "no longer stored")
    await teams.consent(ana, second, wait=False, uploadUrl=f"{teams.url}/keys")
    await teams.wait_for(driver.chat, "Press Allow to try again")
    await teams.consent(ana, third, "decline")
    assert set(await teams.files(ana)) == {("out.xlsx", content)}


async def test_a_schedule_starts_a_thread_and_a_rate_limit_is_passed_on(teams, adapter, ask, workbook):
    order = replace(await ask(channel := teams.chat()), id="", thread="", route="", opens_thread=True)
    posted = await adapter.send(order, Reply.of("Weekly", workbook), FakeNotes(), None)
    assert [each.thread for each in teams.messages(channel)] == [posted.id] * 2
    teams.faults = [(lambda _: True, partial(web.HTTPTooManyRequests, headers={"Retry-After": "7"}))]
    with pytest.raises(DeliveryError) as raised:
        await adapter.send(order, Reply.of("Weekly"), FakeNotes(), None)
    assert (raised.value.permanent, raised.value.retry_after) == (False, 7)


async def test_an_answer_outlives_its_deleted_status(teams, adapter, ask, driver):
    status = await adapter.show_status(asked := await ask(driver.chat), "Working", FakeNotes(), None)
    await adapter.withdraw_status(asked, status)
    await adapter.send(asked, Reply.of("700 rows"), FakeNotes(), status)
    await eventually(lambda: teams.text(driver.chat) == "700 rows")


def test_the_package_has_its_icons_and_the_commands_that_fit():
    skills = [Command(f"own{number}", "Ours " * 50) for number in range(20)]
    package = zipfile.ZipFile(
        io.BytesIO(build_package([*skills, *COMMANDS], CLIENT_ID, "https://bot.invalid"))
    )
    sizes = [Picture.open(package.open(name)).size for name in ("color.png", "outline.png")]
    assert sizes == [(192, 192), (32, 32)]
    menu, picker = json.loads(package.read("manifest.json"))["bots"][0]["commandLists"]
    assert [each["title"] for each in menu["commands"]][9:] == ["/own9", "/analyze", "/help"]
    assert picker["triggers"] == ["slash"] and picker["commands"][-1]["title"] == "help"
    with pytest.raises(UserError, match="TEAMS_CLIENT_ID"):
        build_package(COMMANDS, "my bot", "https://bot.invalid")
