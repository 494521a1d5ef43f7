"""The adapter in a real Synapse's rooms."""

import pytest

from adapters.kit.testing import FakeNotes, eventually
from core.chat import Button, DeliveryError, File, Reply
from tests.support.drivers.matrix import Driver, drive
from tests.support.synapse import MAX_UPLOAD, synapse

pytestmark = pytest.mark.slow


@pytest.fixture
async def driver(host, tmp_path):
    async with drive(host, tmp_path) as started:
        yield started


@pytest.fixture
async def group(driver):
    return await driver.joined(await synapse().person("Bo"))


async def heard(driver, room):
    """All that reached the core from that room, once a last command has."""
    last = await driver.person.say(room, "!stop")
    await eventually(lambda: any(message.id == last for message in driver.host.messages))
    return [message for message in driver.host.messages if message.chat.id == room and message.id != last]


async def test_a_first_start_answers_no_history_and_takes_up_old_invitations(host):
    bot, ana = await synapse().person("Sheet"), await synapse().person("Ana")
    joined, invited = await ana.room(bot), await ana.room(bot)
    await bot.join(joined)
    for room in (joined, invited):
        await ana.say(room, "!help")
    driver = Driver(host, bot, ana)
    await driver.start()
    await host.received()
    assert await heard(driver, joined) == []
    assert [message.text for message in await heard(driver, invited)] == ["/start"]
    await driver.adapter.close()


async def test_what_was_said_while_the_bot_was_away_arrives_in_order(driver, host):
    ana = driver.person
    await driver.adapter.stop_receiving()
    for number in range(60):
        await ana.say(driver.room, f"!sql {number}")
    room = await ana.room()
    await ana.say(room, "!sql before the invitation")
    await ana.invite(room, driver.bot)
    await ana.say(room, "!sql after it")
    await driver.start()
    assert [each.text for each in await heard(driver, driver.room)] == [f"/sql {n}" for n in range(60)]
    await eventually(lambda: any(each.text == "/start" for each in host.messages))
    assert {each.text for each in await heard(driver, room)} == {"/start", "/sql after it"}


async def test_a_failing_store_moves_the_token_nowhere(driver, host):
    host.store_down = True
    await driver.say("!help")
    await eventually(lambda: host.refused >= 2)
    assert "can't be stored" in driver.adapter.health().detail
    host.store_down = False
    assert (await host.received()).text == "/help"


async def test_a_strangers_invitation_is_declined(driver, host):
    stranger = await synapse().person("Eve")
    host.strangers.add(stranger.id)
    room = await stranger.room(driver.bot)

    async def declined():
        return await stranger.membership(room, driver.bot) == "leave"

    await eventually(declined)
    assert not host.messages


async def test_in_a_group_only_what_is_meant_for_the_bot_is_answered(driver, host, group):
    ana, bot = driver.person, driver.bot
    shared = await ana.share(group, "a.csv", b"a,b", "the new figures")
    for text in ("lunch?", "!deploy", "2"):
        await ana.say(group, text)
    await ana.send(group, {"msgtype": "m.notice", "body": "!help"})
    await ana.send(
        group,
        {"msgtype": "m.text", "body": "!help", "m.relates_to": {"rel_type": "m.replace", "event_id": shared}},
    )
    await ana.say(group, "!help", reply_to="$" + "x" * 50_000)
    await ana.say(group, "!analyze", reply_to=shared)
    await ana.say(group, f"{bot.id}: total?", thread=shared)
    overheard, _, reply, in_thread = await heard(driver, group)
    assert (overheard.addressed, overheard.text, overheard.files[0].shared_by.name) == (False, "", "Ana")
    assert (reply.replied_files, reply.replies_to_root, reply.thread) == (overheard.files, False, reply.id)
    assert (in_thread.text, in_thread.thread, in_thread.replies_to_root) == ("total?", shared, True)
    assert in_thread.replied_files == overheard.files and not reply.chat.private


async def test_an_answers_thread_takes_follow_ups_and_numbers_for_buttons(driver, host, group):
    ana = driver.person
    await ana.say(group, "!analyze")
    asked = await host.received()
    host.requesters[group, asked.id] = ana.id
    reply = Reply.of("@room 700 rows", Button("Why", "/why"), Button("By month", "/pivot Sales by month"))
    posted = await driver.adapter.send(asked, reply, FakeNotes(), None)
    seen = await ana.seen(group, driver.bot, thread=asked.id)
    assert "2. By month" in seen.text and seen.contents[0]["m.mentions"] == {}
    await ana.say(group, "2", thread=asked.id)
    await ana.say(group, "and by year?", reply_to=posted.id)
    await ana.say(group, "3", thread=asked.id)
    await ana.send(
        group,
        {"msgtype": "m.text", "body": "Bo: look", "m.mentions": {"user_ids": ["@bo:x"]}},
        thread=asked.id,
    )
    later = [(each.text, each.thread) for each in (await heard(driver, group))[1:]]
    assert later == [(text, asked.id) for text in ("/pivot Sales by month", "and by year?", "3")]


async def test_a_send_that_crashed_before_its_receipt_is_not_shown_twice(driver, host):
    await driver.say("!help")
    asked, receipts = await host.received(), FakeNotes()
    await driver.adapter.send(asked, Reply.of("Once only"), receipts, None)
    del receipts.values["text"]
    await driver.adapter.send(asked, Reply.of("Once only"), receipts, None)
    assert (await driver.seen(asked))[0] == "Once only"


async def test_an_answer_outlives_its_removed_status_and_names_a_refused_file(driver, host, tmp_path):
    await driver.say("!analyze")
    asked = await host.received()
    status = await driver.adapter.show_status(asked, "Working…", FakeNotes(), None)
    await driver.adapter.withdraw_status(asked, status)
    assert (await driver.seen(asked))[0] == ""
    (tmp_path / "big.xlsx").write_bytes(bytes(MAX_UPLOAD + 1))
    assert driver.adapter.capabilities.max_upload_bytes == MAX_UPLOAD
    posted = await driver.adapter.send(
        asked, Reply.of("700 rows", File(tmp_path / "big.xlsx")), FakeNotes(), status
    )
    text, _ = await driver.seen(asked)
    assert "700 rows" in text and "couldn't send big.xlsx" in text and posted.undelivered == ("big.xlsx",)


async def test_an_encrypted_room_is_told_so_and_gets_no_figures(driver, host):
    ana, bot = driver.person, driver.bot
    await ana.wait_for(await ana.room(bot, encrypted=True), bot, "This room is encrypted")
    await driver.say("!analyze")
    asked = await host.received()
    await ana.call(
        "PUT", f"rooms/{driver.room}/state/m.room.encryption", {"algorithm": "m.megolm.v1.aes-sha2"}
    )
    await ana.send(driver.room, {"algorithm": "m.megolm.v1.aes-sha2", "ciphertext": "x"}, "m.room.encrypted")
    await ana.wait_for(driver.room, bot, "can't read encrypted")
    with pytest.raises(DeliveryError, match="encrypted"):
        await driver.adapter.send(asked, Reply.of("Payroll is 93,000"), FakeNotes(), None)
    assert "93,000" not in (await driver.seen(asked))[0] and host.messages == [asked]
