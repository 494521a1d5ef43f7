import time

import pytest

from adapters.kit.testing import FakeNotes, eventually
from adapters.teams import _inbox
from adapters.teams._checks import run_checks
from adapters.teams._words import read_words
from core.chat import Button, Reply, UserError
from tests.standins.teams import BOT, OTHER_TENANT
from tests.support.drivers.teams import config_for

CSV = b"a,b\n1,2\n"


async def test_only_microsofts_token_for_this_bot_and_tenant_passes(teams, host, ana, driver):
    activity = teams.activity(ana, driver.chat, text="/help")
    tokens = [
        "",
        "nonsense",
        teams.token(key="someone else"),
        teams.token(aud="another-bot"),
        teams.token(iss="https://issuer.invalid"),
        teams.token(exp=int(time.time()) - 400),
        teams.token(serviceurl=f"{teams.url}/elsewhere/"),
    ]
    assert [await teams.deliver(activity, token) for token in tokens] == [401] * len(tokens)
    for change, status in (
        ({"serviceUrl": ""}, 401),
        ({"channelId": "webchat"}, 403),
        ({"channelData": {"tenant": {"id": OTHER_TENANT}}}, 403),
    ):
        assert await teams.deliver({**activity, **change}) == status
    assert not host.messages and not host.state.values
    assert await teams.deliver(activity) == 200
    assert (host.messages[0].user.member, host.messages[0].user.zone) == (True, "Europe/Berlin")


async def test_teams_is_told_to_come_back_until_the_message_is_stored(teams, host, ana, driver):
    host.store_down = True
    assert await teams.deliver(teams.activity(ana, driver.chat, text="/help")) == 503


async def test_someone_of_another_organisation_is_no_member(teams, host):
    await teams.say(teams.person("Eve", tenant=OTHER_TENANT), teams.chat("groupChat"), "/help")
    assert not host.messages[0].user.member


async def test_in_a_channel_only_what_is_meant_for_the_bot_is_answered(teams, host, ana):
    channel = teams.chat()
    root = (await teams.say(ana, channel, "stop"))["id"]
    host.requesters[channel, root] = ana.id
    for text in ("lunch?", "/deploy", "!sql select 1"):
        await teams.say(ana, channel, text, mention=False)
    await teams.say(ana, channel, "and by month?", thread=root, mention=False)
    await teams.say(teams.person("Bo"), channel, "thanks", thread=root, mention=False)
    await teams.say(ana, channel, "new figures", {"a.csv": CSV}, mention=False)
    heard = [(each.text, each.addressed, len(each.files)) for each in host.messages]
    assert heard == [
        ("/stop", True, 0),
        ("/sql select 1", True, 0),
        ("and by month?", True, 0),
        ("", False, 1),
    ]


def test_pasted_cells_keep_their_shape_and_a_mention_is_an_id_where_one_is_due():
    us = {"type": "mention", "mentioned": BOT, "text": "<at>Slashsheet</at>"}
    bo = {"type": "mention", "mentioned": {"id": "29:b", "aadObjectId": "b-id"}, "text": "<at>Bo</at>"}
    markup = (
        '<p><span itemtype="http://schema.skype.com/Mention" itemid="0">Slashsheet</span>&nbsp;/analyze</p>\n'
        "<table>\n<tr><td>Item</td><td></td><td><p>Cost</p></td></tr>\n<tr><td>R&amp;D</td><td>x</td><td>4</td></tr></table>"
    )

    def text(**fields):
        return read_words({"recipient": BOT, "entities": [us, bo], **fields}).text

    assert (
        text(attachments=[{"contentType": "text/html", "content": markup}])
        == "/analyze\nItem\t\tCost\nR&D\tx\t4"
    )
    assert text(text="<at>Slashsheet</at> /allow <at>Bo</at>") == "/allow b-id"
    assert (
        text(text='<quoted messageId="1"/>/filter Rep = <at>Bo</at> &amp; a&copy=1')
        == "/filter Rep = Bo & a&copy=1"
    )


@pytest.mark.parametrize("kind", ["channel", "groupChat"])
async def test_a_conversations_files_come_through_graph(teams, adapter, ask, ana, tmp_path, kind):
    chat = teams.chat(kind)
    first = await ask(chat, files={"a.csv": CSV})
    await adapter.fetch(first.files[0], tmp_path / "got", 100)
    assert (tmp_path / "got").read_bytes() == CSV
    later = await ask(chat, thread=first.thread)
    assert [file.id for file in later.replied_files] == [first.files[0].id] * (kind == "channel")
    await ask(chat, files={"b.csv": CSV}, thread=first.thread)
    assert [file.name for file in await adapter.recent_files(first.chat)] == ["b.csv", "a.csv"]
    assert await adapter.still_shared(first.chat, first.files[0])
    assert await adapter.edited_at(first.chat, first.files[0]) == 1_000_000_000
    teams.graph.messages[first.id]["deletedDateTime"] = "2026-01-01T00:00:00Z"
    assert not await adapter.still_shared(first.chat, first.files[0])


@pytest.mark.parametrize("kind", ["channel", "groupChat"])
async def test_a_file_that_is_kept_elsewhere_is_not_opened(teams, adapter, ask, tmp_path, kind):
    chat, graph = teams.chat(kind), teams.graph
    other_channel = graph.folder(teams.chat())
    for item in (
        graph.add("payroll.csv", "a-colleagues-drive", "root", CSV),
        graph.add("payroll.csv", other_channel.drive, other_channel.id, CSV),
    ):
        with pytest.raises(UserError, match="outside this conversation"):
            await adapter.fetch((await ask(chat, files={"": item})).files[0], tmp_path / "got", 100)
    assert not graph.downloads


async def test_a_file_in_a_folder_of_the_channel_is_opened(teams, adapter, ask, tmp_path):
    channel, graph = teams.chat(), teams.graph
    month = graph.add("May", (top := graph.folder(channel)).drive, top.id)
    asked = await ask(channel, files={"": graph.add("a.csv", month.drive, month.id, CSV)})
    await adapter.fetch(asked.files[0], tmp_path / "got", 100)
    assert (tmp_path / "got").read_bytes() == CSV


async def test_when_graph_is_down_no_older_file_can_be_taken(teams, ask, monkeypatch):
    monkeypatch.setattr(_inbox, "_PAUSES_FOR_GRAPH", (0, 0))
    teams.graph.is_down = True
    assert "send it again" in (await ask(teams.chat(), files={"a.csv": CSV})).files[0].unavailable


async def test_a_download_address_that_is_not_storages_is_not_called(
    teams, adapter, host, ana, driver, tmp_path
):
    info = teams.graph.download_info(ana, "a.csv", CSV)
    info["content"]["downloadUrl"] = f"{teams.url}/keys"
    await teams.deliver(teams.activity(ana, driver.chat, attachments=[info]))
    with pytest.raises(UserError, match="no way to download"):
        await adapter.fetch(host.messages[0].files[0], tmp_path / "got", 10**6)


async def test_a_button_runs_as_whoever_pressed_and_a_deletion_is_passed_on(teams, adapter, host, ask, ana):
    channel, bo = teams.chat(), teams.person("Bo")
    asked = await ask(channel, files={"a.csv": CSV})
    await adapter.send(asked, Reply.of("700 rows", Button("Why", "/why")), FakeNotes(), None)
    await teams.press(bo, teams.sent[0], "Why")
    pressed = await adapter.resolve(host.messages[-1])
    assert (pressed.text, pressed.user.id, pressed.thread, pressed.files) == ("/why", bo.id, asked.id, ())
    await teams.deliver(teams.activity(ana, channel, type="messageDelete", id=asked.id))
    assert (asked.files[0].id, channel) in host.deletions


async def test_being_installed_is_greeted(teams, host, ana, driver):
    await teams.deliver(teams.activity(ana, driver.chat, type="conversationUpdate", membersAdded=[BOT]))
    await eventually(lambda: [each.text for each in host.messages] == ["/start"])


async def test_the_doctor_names_a_bad_secret_and_what_graph_allows(teams):
    (refused,) = await run_checks(config_for(teams, secret="expired"))
    assert not refused.ok and refused.detail.endswith("(AADSTS7000215: Invalid client secret provided)")
    assert "saved in channels" in (await run_checks(config_for(teams)))[-1].detail
    teams.graph.roles = set()
    assert "Files.ReadWrite.All" in (await run_checks(config_for(teams)))[-1].fix
