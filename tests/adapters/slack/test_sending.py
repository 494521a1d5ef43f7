"""Replies: where they go, how they read, and what a second try repeats."""

import json
import math
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.kit.testing import COMMANDS, FakeNotes
from adapters.slack._render import EDIT_LIMIT, paginate
from core.chat import (
    Button,
    Chat,
    Command,
    DeliveryError,
    Menu,
    Message,
    Reply,
    Table,
    Text,
    User,
)
from tests.standins.slack import MEMBER
from tests.standins.slack_api import TEAM
from tests.standins.slack_rules import check_message, on_screen, pings, walk
from tests.support.drivers.slack import running

HOSTILE = "<!channel> <@U0OTHER> @here *bold* _it_ `code` ``` ~x~ :tada: <https://example.com|click> &amp;"


FILES = [("chart.png", b"png"), ("売上 report.xlsx", b"xlsx")]


async def run_job(adapter, message, reply):
    status = await adapter.show_status(message, "Reading…", FakeNotes(), None)
    message = replace(message, thread=status.thread, route=status.route)
    await adapter.show_status(message, "Charting…", FakeNotes(), status)
    return await adapter.send(message, reply, FakeNotes(), status)


async def test_one_message_is_edited_and_the_files_go_in_its_thread(slack, host, adapter, report):
    request = await slack.slash(slack.channel(), "/analyze")
    posted = await run_job(adapter, host.messages[0], report)
    answer = slack.answer(request)
    root, files = answer.messages
    assert (on_screen(root), root["text"]) == (f"@{MEMBER} /analyze\nFindings", "Findings")
    assert files["thread_ts"] == root["ts"] == posted.thread and answer.files == FILES
    assert len(slack.called("chat.update")) == 2 and slack.called("files.info") == []


async def test_a_mention_is_answered_in_its_thread(slack, adapter, asked, report):
    request, message = asked
    await run_job(adapter, message, report)
    assert [shown["thread_ts"] for shown in slack.seen(request.channel).messages] == [request.ts] * 2


async def test_a_scheduled_job_starts_its_own_thread(slack, adapter, report):
    channel = slack.channel()
    posted = await adapter.send(
        Message("", Chat("slack", channel, TEAM), User(MEMBER)), report, FakeNotes(), None
    )
    assert [shown["thread_ts"] for shown in slack.seen(channel).messages] == [posted.thread] * 2


@pytest.mark.parametrize("member", [True, False])
async def test_help_for_a_slash_command_is_private_and_joins_nothing(slack, host, adapter, member):
    channel = slack.channel(member=member)
    request = await slack.slash(channel, "/sheet help")
    await adapter.send(host.messages[0], Reply.of("Commands"), FakeNotes(), None)
    answer = slack.answer(request)
    assert (answer.text, answer.messages, answer.private[0]["response_type"]) == ("Commands", [], "ephemeral")
    assert slack.channels[channel].member == member


async def test_the_bot_joins_a_public_channel_to_answer(slack, host, adapter, report):
    request = await slack.slash(slack.channel(member=False), "/analyze")
    await run_job(adapter, host.messages[0], report)
    assert slack.answer(request).files == FILES


@pytest.mark.parametrize("kind", ["im", "group", "channel"])
async def test_where_it_cannot_post_it_responds_privately_and_sends_files_directly(
    slack, host, adapter, report, kind
):
    slack.scopes.remove("channels:join")
    request = await slack.slash(slack.channel(kind, member=False), "/analyze")
    await run_job(adapter, host.messages[0], report)
    answer = slack.answer(request)
    assert "Findings" in answer.text and "direct messages" in answer.text and answer.messages == []
    assert slack.seen(slack.direct(MEMBER)).files == FILES


async def test_after_the_response_url_lapses_the_answer_comes_directly(slack, host, adapter):
    await slack.slash(slack.channel("group", member=False), "/analyze")
    slack.responses.clear()
    await run_job(adapter, host.messages[0], Reply.of("Findings"))
    assert "Findings" in slack.seen(slack.direct(MEMBER)).text


async def test_a_deleted_status_does_not_lose_the_answer(slack, host, adapter, report):
    channel = slack.channel()
    await slack.slash(channel, "/analyze")
    status = await adapter.show_status(host.messages[0], "Reading…", FakeNotes(), None)
    slack.channels[channel].messages.clear()
    posted = await adapter.send(host.messages[0], report, FakeNotes(), status)
    assert [shown["thread_ts"] for shown in slack.seen(channel).messages] == [posted.id] * 2


async def test_text_stays_text_everywhere(slack, adapter, asked):
    request, message = asked
    styled = [Text(HOSTILE, style) for style in ("plain", "bold", "note", "code")]
    tables = [Table(["a"], [["<!here>"]]), Table([HOSTILE, "n"], [[HOSTILE, "1"]])]
    await adapter.show_status(message, HOSTILE, FakeNotes(), None)
    await adapter.send(message, Reply([*styled, *tables, Button("<!here>", "/x")]), FakeNotes(), None)
    answer = slack.answer(request)
    assert answer.text.count(HOSTILE) == 7 and pings(answer.messages) == []
    assert not any(node.get("type") in ("mrkdwn", "markdown", "link") for node in walk(answer.messages))
    for call in slack.called("chat.postMessage"):
        assert not any(
            call.arguments[flag] for flag in ("mrkdwn", "unfurl_links", "unfurl_media", "link_names")
        )


def blocks_of(table):
    return [block for page in paginate(Reply([table]), EDIT_LIMIT) for block in page.blocks]


def test_tables_suit_a_phone():
    (narrow,) = blocks_of(Table(["Region", "Sales"], [["West", "1,200"], ["East", "35"]]))
    assert narrow["elements"][0]["type"] == "rich_text_preformatted"
    assert on_screen({"blocks": [narrow]}) == "Region  Sales\nWest    1,200\nEast       35"
    (grid,) = blocks_of(Table(["Customer", "Sales"], [["A very long name for a customer to have", "$1.2M"]]))
    assert grid["type"] == "table" and grid["column_settings"][1] == {"align": "right"}
    (records,) = blocks_of(Table([f"c{n}" for n in range(30)], [[str(n) for n in range(30)]]))
    assert on_screen({"blocks": [records]}).endswith("c28: 28 · c29: 29")


words = st.builds(str.__mul__, st.text("ab &<\n売😀", max_size=6), st.sampled_from([1, 3, 40, 1500]))
cells = st.text("ab1&売", max_size=12)
parts = st.one_of(
    st.builds(Text, words, st.sampled_from(["plain", "bold", "note", "code"])),
    st.builds(Button, words, st.just("/x")),
    st.builds(
        lambda row, width, height: Table(row * width, [row * width] * height),
        st.lists(cells, min_size=1, max_size=3),
        st.sampled_from([1, 4, 25]),
        st.sampled_from([0, 2, 120]),
    ),
)


@settings(max_examples=40)
@given(st.lists(parts, max_size=5))
def test_any_reply_fits_slacks_limits_and_loses_nothing(parts):
    reply = Reply(parts)
    pages = paginate(reply, EDIT_LIMIT)
    assert pages
    for page in pages:
        check_message(page.text, json.loads(json.dumps(page.blocks)), 4000)
    shown = "".join(on_screen({"blocks": json.loads(json.dumps(page.blocks))}) for page in pages)
    notified = "".join(page.text for page in pages)
    assert min(shown.count("売"), notified.count("売")) >= reply.text.count("売")


async def test_a_long_reply_goes_on_in_the_thread(slack, adapter, asked):
    request, message = asked
    text = "\n".join(f"line {n} & more" for n in range(1500))
    await run_job(adapter, message, Reply.of(text))
    assert slack.answer(request).text == text


async def test_if_slack_refuses_the_blocks_the_text_still_arrives(slack, adapter, asked):
    request, message = asked
    slack.fail("chat.postMessage", "invalid_blocks")
    await adapter.send(message, Reply.of("a < b"), FakeNotes(), None)
    assert slack.answer(request).text == "a < b"


async def test_a_429_is_waited_out(slack, adapter, asked):
    request, message = asked
    slack.fail("chat.postMessage", retry_after=1)
    await adapter.send(message, Reply.of("Findings"), FakeNotes(), None)
    refused, accepted = slack.called("chat.postMessage")
    assert accepted.at - refused.at >= 1 and slack.answer(request).text == "Findings"


async def test_a_long_429_drops_progress_and_hands_the_wait_to_the_core(slack, adapter, asked):
    slack.fail("chat.update", retry_after=300)
    with pytest.raises(DeliveryError) as caught:
        await run_job(adapter, asked[1], Reply.of("Findings"))
    assert not caught.value.permanent and caught.value.retry_after > 200
    assert len(slack.called("chat.update")) == 1


async def test_pacing_thins_out_progress_but_not_the_answer(slack, host, adapter, asked):
    request, message = asked
    async with running(slack, host, pace=True) as paced:
        status = await paced.show_status(message, "Reading…", FakeNotes(), None)
        for step in range(60):
            await paced.show_status(message, f"Step {step}", FakeNotes(), status)
        await paced.send(message, Reply.of("Findings"), FakeNotes(), status)
    assert len(slack.called("chat.update")) < 20 and slack.answer(request).text == "Findings"


@pytest.mark.parametrize("fault", [{"drop": True}, {"status": 503}])
@pytest.mark.parametrize(
    "step",
    [
        "chat.postMessage",
        "files.getUploadURLExternal",
        "upload",
        "files.completeUploadExternal",
        "files.info",
    ],
)
async def test_a_send_that_is_cut_short_anywhere_repeats_nothing(slack, adapter, asked, report, step, fault):
    request, message = asked
    receipts, slack.announces_shares = FakeNotes(), False
    slack.fail(step, **fault)
    with pytest.raises(DeliveryError) as caught:
        await adapter.send(message, report, receipts, None)
    assert not caught.value.permanent
    for _ in range(2):
        await adapter.send(message, report, receipts, None)
    answer = slack.answer(request)
    assert (answer.text, answer.files) == ("Findings", FILES)


async def test_a_status_whose_answer_was_lost_is_found_again(slack, host, adapter):
    request = await slack.slash(slack.channel(), "/analyze")
    receipts = FakeNotes()
    slack.fail("chat.postMessage", drop=True)
    with pytest.raises(DeliveryError):
        await adapter.show_status(host.messages[0], "Reading…", receipts, None)
    status = await adapter.show_status(host.messages[0], "Reading…", receipts, None)
    assert [shown["ts"] for shown in slack.answer(request).messages] == [status.id]


async def test_a_change_to_the_whole_chat_is_announced_as_it_can_be_typed(slack, host, adapter):
    request = await slack.slash(slack.channel(), "/sheet remember GM is margin")
    await adapter.send(host.messages[0], Reply([Text("Kept.")], announce=True), FakeNotes(), None)
    (shown,) = slack.answer(request).messages
    assert on_screen(shown) == f"@{MEMBER} /sheet remember GM is margin\nKept."


async def test_a_reply_says_how_to_type_the_commands_that_it_mentions(slack, host):
    async def shown(request, text):
        await run_job(adapter, host.messages[-1], Reply.of(text))
        return slack.answer(request).messages[0]["text"].removeprefix(text).strip()

    async with running(slack, host, prefix="fin-") as adapter:
        hint = "Try /sql, or /stop."
        assert await shown(await slack.slash(slack.channel(), "/fin-analyze"), hint) == (
            "Here, type /sql as /fin-sql, /stop as /sheet stop."
        )
        assert await shown(await slack.dm("hi"), "/sheet stop, /fin-sql, a/sql and /sql/x") == ""
        assert "type ! in place" in await shown(await slack.mention(slack.channel(), "hi"), "/sheet stop")


async def test_a_skill_added_since_the_start_has_no_slash_command_without_a_sync(adapter):
    await adapter.publish_commands([Menu((*COMMANDS, Command("aging", "Age the debtors")))])
    assert (adapter.spell("analyze"), adapter.spell("aging")) == ("/analyze", "/sheet aging")


async def test_an_answer_is_posted_where_edits_are_refused(slack, adapter, asked):
    request, message = asked
    slack.fail("chat.update", "unknown_method", times=math.inf)
    await run_job(adapter, message, Reply.of("Findings"))
    assert slack.answer(request).messages[-1]["text"] == "Findings"
