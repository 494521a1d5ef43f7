"""Files that leave Slack, and files that were never in a conversation."""

import pytest

from core.chat import DeliveryError

FILE = {"pay.csv": b"a,b\n1,2\n"}


async def test_deletions_reach_the_core_for_the_conversations_that_they_concern(slack, host, adapter):
    here, there = slack.channel(), slack.channel()
    shared = await slack.share(here, FILE)
    (file,) = host.messages[0].files
    for channel in (here, there):
        await slack.delete_message(await slack.forward(shared, channel))
    await slack.event(here, {"type": "file_unshared", "file_id": file.id, "channel_id": here})
    await slack.delete_file("pay.csv")
    assert host.deletions == [(file.id, there), (file.id, here), (file.id, None)]


async def test_an_edit_that_keeps_the_file_erases_nothing_and_a_tombstone_does(slack, host, adapter):
    shared = await slack.share(channel := slack.channel(), FILE)
    before = slack.find(channel, shared.ts)
    change = {"type": "message", "subtype": "message_changed", "ts": "9.0", "previous_message": before}
    await slack.event(channel, {**change, "message": {**before, "text": "edited"}})
    assert host.deletions == []
    await slack.event(
        channel, {**change, "message": {"subtype": "tombstone", "user": "USLACKBOT", "ts": shared.ts}}
    )
    assert host.deletions == [(before["files"][0]["id"], channel)]


async def test_only_slacks_own_word_says_that_a_file_is_gone(slack, host, adapter):
    await slack.share(slack.channel(), FILE)
    chat, (file,) = host.messages[0].chat, host.messages[0].files
    assert await adapter.still_shared(chat, file)
    for fault in ({"status": 500}, {"error": "missing_scope"}):
        slack.fail("files.info", **fault)
        with pytest.raises(DeliveryError):
            await adapter.still_shared(chat, file)
    await slack.delete_file("pay.csv", heard=False)
    assert not await adapter.still_shared(chat, file)


async def test_a_file_that_left_a_conversation_unheard_is_gone_only_there(slack, host, adapter):
    first = await slack.share(slack.channel(), FILE)
    forwards = [await slack.forward(first, slack.channel()) for _ in range(2)]

    async def still_shared():
        files = {message.chat: file for message in host.messages for file in message.files}
        return [await adapter.still_shared(*pair) for pair in files.items()]

    assert await still_shared() == [True, True, True]
    await slack.delete_message(forwards[0], heard=False)
    assert await still_shared() == [True, False, True]
    await slack.delete_message(first, heard=False)
    assert await still_shared() == [False, False, True]
    slack.fail("conversations.replies", error="missing_scope")
    with pytest.raises(DeliveryError):
        await still_shared()


@pytest.mark.parametrize("tick", [False, True])
async def test_a_dialogs_file_is_private(slack, host, adapter, tick):
    host.file_lacking = True
    await slack.submit_dialog(await slack.slash(slack.channel(), "/analyze"), FILE, tick=tick)
    assert host.messages[0].files[0].private and host.messages[0].confidential != tick
