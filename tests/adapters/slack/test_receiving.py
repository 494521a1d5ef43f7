"""What people do in Slack, and the Message that the core gets."""

import pytest

from adapters.kit.testing import FakeNotes
from adapters.slack._markup import plain_text
from core.chat import Button, Reply
from tests.standins.slack import MEMBER
from tests.standins.slack_api import BOT_USER, TEAM
from tests.support.drivers.slack import running
from tests.support.host import eventually

pytestmark = pytest.mark.usefixtures("adapter")
SALES = {"sales.csv": b"region,amount\nWest,5\n"}


def names(files):
    return [file.name for file in files]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("/analyze", "/analyze"),
        ("/sql select 1 where a &lt; 2", "/sql select 1 where a < 2"),
        ("/sheet files", "/files"),
        ("/sheet /Month_End March", "/Month_End March"),
        ("/sheet", "/help"),
        ("/help sql", "/help sql"),
        ("/sheet allow <@U0OTHER|other> <#C12|finance>", "/allow slack:U0OTHER slack:C12"),
    ],
)
async def test_a_slash_command_is_stored_as_a_command(slack, host, line, text):
    channel = slack.channel()
    request = await slack.slash(channel, line)
    (message,) = host.messages
    assert (message.text, message.chat.key, message.user.id) == (text, f"slack:{TEAM}:{channel}", MEMBER)
    assert message.opens_thread and message.user.member and request.ack_seconds is not None


async def test_nothing_is_looked_up_before_the_acknowledgement(slack, host):
    before = len(slack.calls)
    await slack.slash(slack.channel(), "/analyze")
    await slack.mention(slack.channel(), "/analyze", SALES)
    await slack.dm("/analyze", SALES)
    assert len(host.messages) == 4 and slack.calls[before:] == []


async def test_a_prefix_is_taken_off(slack, host, adapter):
    await adapter.close()
    async with running(slack, host, prefix="fin-") as prefixed:
        await slack.slash(slack.channel(), "/fin-analyze a.csv")
        await slack.say(slack.channel(), "!fin-sql select 1")
        assert [message.text for message in host.messages] == ["/analyze a.csv", "/sql select 1"]
        assert [*map(prefixed.spell, ("analyze", "stop", "help"))] == [
            "/fin-analyze",
            "/sheet stop",
            "/sheet help",
        ]


@pytest.mark.parametrize(
    ("arrives", "typed"),
    [
        ("/analyze <http://data.zip|data.zip>", "/analyze data.zip"),
        (
            "/analyze <https://example.com/d/1?a=1&amp;b=2|the sheet>",
            "/analyze https://example.com/d/1?a=1&b=2",
        ),
        ("mail <mailto:a@example.com|a@example.com>", "mail a@example.com"),
        ("&amp;lt; stays &lt;b&gt;", "&lt; stays <b>"),
        ("/sql ```select *\nfrom data```", "/sql select *\nfrom data"),
        ("`/analyze`", "/analyze"),
        ("/sql select 1 where a < 2 and b > 1", "/sql select 1 where a < 2 and b > 1"),
        ("ask <@U1|pat> in <#C1|ops> <!here>", "ask @pat in #ops @here"),
    ],
)
def test_markup_is_undone(arrives, typed):
    assert plain_text(arrives) == typed


@pytest.mark.parametrize("events", [("message", "app_mention"), ("app_mention", "message")])
async def test_a_mention_and_its_twin_are_one_message(slack, host, events):
    request = await slack.mention(slack.channel(), "/analyze", SALES, events=events)
    copies = dict(zip(events, host.messages, strict=True))
    assert {(m.id, m.text, m.thread, m.addressed) for m in host.messages} == {
        (request.ts, "/analyze", request.ts, True)
    }
    assert (names(copies["message"].files), copies["message"].settle) == (["sales.csv"], 0)
    assert copies["app_mention"].settle > 0


@pytest.mark.parametrize("in_thread", [False, True])
async def test_a_mention_whose_twin_never_comes_still_gets_its_file(slack, host, adapter, in_thread):
    channel = slack.channel()
    thread = (await slack.say(channel, "figures?")).ts if in_thread else ""
    await slack.mention(channel, "/analyze", SALES, events=["app_mention"], thread=thread)
    assert names((await adapter.resolve(host.messages[0])).files) == ["sales.csv"]


async def test_a_shared_file_is_overheard_and_then_gets_its_sharers_name(slack, host):
    request = await slack.share(slack.channel(), SALES)
    first, fuller = await host.received(1), await host.received(2)
    assert not first.addressed and names(first.files) == ["sales.csv"]
    assert (fuller.files[0].shared_by.name, fuller.files[0].shared_at) == ("Member", float(request.ts))


async def test_a_bare_file_in_a_direct_message_is_addressed(slack, host):
    await slack.dm("", SALES)
    (message,) = host.messages
    assert message.addressed and message.chat.private and message.thread == ""


async def test_a_stub_from_a_shared_channel_is_filled_in(slack, host, adapter):
    await slack.mention(slack.channel(shared=True), "/analyze", SALES, stub=True, events=["message"])
    (file,) = (await adapter.resolve(host.messages[0])).files
    assert (file.name, file.size) == ("sales.csv", len(SALES["sales.csv"]))


@pytest.mark.parametrize(
    "text", ["!analyze", f"<@{BOT_USER}> /analyze", f"<@{BOT_USER}>: !analyze", "/sheet analyze"]
)
async def test_a_command_in_a_thread_gets_the_roots_file(slack, host, adapter, text):
    channel = slack.channel()
    root = await slack.share(channel, SALES, events=[])
    await slack.say(channel, text, thread=root.ts)
    message = await adapter.resolve(host.messages[0])
    assert (message.text, message.thread, names(message.replied_files)) == (
        "/analyze",
        root.ts,
        ["sales.csv"],
    )


async def test_only_the_requester_needs_no_mention_in_the_bots_thread(slack, host):
    channel = slack.channel()
    root = slack.add_message(channel, user=BOT_USER, text="Findings")["ts"]
    host.requesters[channel, root] = MEMBER
    await slack.say(channel, "and by region?", thread=root, user="U0OTHER")
    await slack.say(channel, "<@U0OTHER> have a look", thread=root)
    await slack.say(channel, "<!here> have a look", thread=root)
    await slack.say(channel, "and by month?", thread=root)
    assert [message.text for message in host.messages] == ["and by month?"]


async def test_chatter_is_acknowledged_and_left_alone(slack, host):
    channel = slack.channel()
    theirs = await slack.say(channel, "lunch?", user="U0OTHER")
    host.requesters[channel, theirs.ts] = MEMBER
    await slack.say(channel, "yes please", thread=theirs.ts)
    await slack.say(channel, "!deploy now")
    mention = {"type": "message", "text": f"<@{BOT_USER}> /analyze", "ts": "1.1"}
    await slack.event(channel, {**mention, "user": "U0ROBOT", "bot_id": "B9"})
    await slack.event(
        channel, {**mention, "user": BOT_USER, "files": [slack.add_file("a.csv", b"a", BOT_USER)]}
    )
    await slack.event(channel, {**mention, "type": "app_mention", "user": MEMBER, "edited": {"ts": "2.2"}})
    await slack.event(channel, {"type": "message", "subtype": "message_changed", "message": mention})
    await slack.event(channel, {"type": "reaction_added", "user": MEMBER})
    assert host.messages == []


async def test_the_thread_under_a_direct_answer_is_the_same_conversation(slack, host, adapter):
    await slack.dm("/analyze")
    posted = await adapter.send(host.messages[0], Reply.of("Findings"), FakeNotes(), None)
    follow_up = await slack.dm("and by month?", thread=posted.id)
    assert host.messages[1].thread == posted.thread == ""
    await adapter.send(host.messages[1], Reply.of("By month"), FakeNotes(), None)
    assert slack.answer(follow_up).text == "By month"


async def test_external_users_are_not_members_by_any_route(slack, host, adapter):
    slack.teams["U0GUEST"] = "T0ELSEWHERE"
    channel = slack.channel(shared=True)
    shared = await slack.mention(channel, "/analyze", SALES, events=["message"])
    await adapter.send(host.messages[0], Reply.of("x", Button("Again", "/analyze")), FakeNotes(), None)
    for user in ("U0GUEST", MEMBER):
        host.messages.clear()
        await slack.mention(channel, "hello", user=user)
        await slack.mention(channel, "/analyze", SALES, user=user)
        await slack.slash(channel, "/analyze", user=user)
        await slack.shortcut(shared, user=user)
        await slack.press(channel, slack.answer(shared).messages[0], "Again", user=user)
        assert [message.user.member for message in host.messages] == [user == MEMBER] * 7


async def test_the_shortcut_analyses_that_messages_file(slack, host):
    shared = await slack.share(slack.channel(), SALES, user="U0OTHER", events=[])
    await slack.shortcut(shared)
    (message,) = host.messages
    assert (message.text, message.thread, message.user.id) == ("/analyze", shared.ts, MEMBER)
    assert message.files[0].shared_by.id == "U0OTHER"


async def test_the_shortcut_takes_the_bots_own_file_when_pointed_at_it(slack, host):
    await slack.shortcut(await slack.share(slack.channel(), SALES, user=BOT_USER))
    assert [names(message.files) for message in host.messages] == [["sales.csv"]]


async def test_a_mention_with_just_a_commands_name_is_that_command(slack, host):
    for text in ("stop", "thanks", "stop guessing"):
        await slack.mention(slack.channel(), text, events=["message"])
    assert [message.text for message in host.messages] == ["/stop", "thanks", "stop guessing"]


async def test_the_shortcut_on_a_message_without_a_file_says_so(slack, host):
    request = await slack.shortcut(await slack.say(slack.channel(), "hello"))
    assert "no file" in slack.answer(request).text and host.messages == []


async def test_with_no_file_anywhere_a_dialog_asks_for_one(slack, host):
    host.file_lacking = True
    channel = slack.channel()
    await slack.share(channel, {"photo.png": b"png"}, events=[])
    request = await slack.slash(channel, "/analyze sheet=Q1")
    assert host.messages == []
    await slack.submit_dialog(request, SALES)
    (message,) = host.messages
    assert (message.text, message.chat.id, names(message.files)) == (
        "/analyze sheet=Q1",
        channel,
        ["sales.csv"],
    )
    assert message.opens_thread


async def test_a_file_from_before_the_bot_joined_needs_no_dialog(slack, host):
    host.file_lacking = True
    channel = slack.channel(member=False)
    await slack.share(channel, SALES)
    await slack.slash(channel, "/analyze")
    assert len(host.messages) == 1 and slack.views == []


@pytest.mark.parametrize("trouble", ["lapsed trigger", "slow history", "long command"])
async def test_when_no_dialog_can_open_the_command_is_stored(slack, host, trouble):
    host.file_lacking = True
    if trouble == "lapsed trigger":
        slack.trigger_seconds = 0
    elif trouble == "slow history":
        slack.fail("conversations.history", delay=30)
    await slack.slash(slack.channel(), "/sql " + "x" * (3000 if trouble == "long command" else 1))
    assert len(host.messages) == 1 and slack.views == []


async def test_buttons_run_their_command_or_open_the_dialog(slack, host, adapter):
    channel = slack.channel()
    request = await slack.slash(channel, "/analyze")
    status = await adapter.show_status(host.messages[0], "Working", FakeNotes(), None)
    reply = Reply.of("No file", Button("Upload", "/analyze", upload=True), Button("Sample", "/sample"))
    await adapter.send(host.messages[0], reply, FakeNotes(), status)
    (shown,) = slack.answer(request).messages
    await slack.press(channel, shown, "Sample", user="U0OTHER")
    await slack.submit_dialog(await slack.press(channel, shown, "Upload"), SALES)
    assert [(m.text, m.user.id, m.thread, names(m.files)) for m in host.messages[1:]] == [
        ("/sample", "U0OTHER", status.thread, []),
        ("/analyze", MEMBER, status.thread, ["sales.csv"]),
    ]
    host.strangers.add("U0OTHER")
    await slack.press(channel, shown, "Upload", user="U0OTHER")
    assert len(slack.views) == 1


async def test_a_button_on_a_private_answer_starts_a_thread(slack, host, adapter):
    channel = slack.channel()
    request = await slack.slash(channel, "/sheet start")
    await adapter.send(host.messages[0], Reply.of("Welcome", Button("Sample", "/sample")), FakeNotes(), None)
    await slack.press(channel, slack.answer(request).private[0], "Sample")
    assert (host.messages[1].text, host.messages[1].opens_thread) == ("/sample", True)


async def test_an_event_is_acknowledged_only_once_it_is_stored(slack, host):
    slack.courier.ack_timeout, slack.courier.retry_pause = 0.1, 0
    host.store_down = True
    request = await slack.dm("/analyze", wait=False)
    await eventually(lambda: host.refused >= 2)
    assert request.ack_seconds is None
    host.store_down, slack.courier.ack_timeout = False, 20
    await eventually(lambda: request.ack_seconds)
    assert host.messages[0].id == request.ts


async def test_a_member_is_known_when_neither_the_payload_nor_slack_names_their_team(slack, host):
    slack.terse_actors = host.file_lacking = True
    slack.fail("users.info", "unknown_method", times=100)
    await slack.submit_dialog(await slack.slash(slack.channel(), "/analyze"), SALES)
    await slack.shortcut(await slack.share(slack.channel(), SALES, events=[]), user="U0OTHER")
    assert [message.user.member for message in host.messages] == [True, True]


async def test_an_unknown_person_who_presses_a_button_is_not_taken_for_a_member(slack, host, adapter):
    asked = await slack.mention(slack.channel(shared=True), "/analyze", events=["message"])
    await adapter.send(host.messages.pop(), Reply.of("x", Button("Again", "/analyze")), FakeNotes(), None)
    slack.terse_actors = True
    slack.fail("users.info", "unknown_method", times=100)
    for user in (MEMBER, "U0GUEST"):
        await slack.press(asked.channel, slack.answer(asked).messages[0], "Again", user=user)
    assert [message.user.member for message in host.messages] == [True, False]


async def test_a_command_that_the_sender_may_not_use_is_passed_on_to_be_refused(slack, host):
    await slack.say(slack.channel(), "!allow here")
    assert [message.text for message in host.messages] == ["/allow here"]
