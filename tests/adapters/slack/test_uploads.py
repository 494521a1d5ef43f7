"""Uploads that are slow, lost or refused, and places where the bot may not post."""

import asyncio
import math
from dataclasses import replace

import pytest

from adapters.kit.testing import FakeNotes
from adapters.slack import _posts
from core.chat import DeliveryError, File, Reply
from tests.standins.slack import MEMBER
from tests.support.drivers.slack import running
from tests.support.host import eventually

FILES = [("chart.png", b"png"), ("売上 report.xlsx", b"xlsx")]


async def test_an_upload_that_never_appears_is_sent_again(slack, adapter, asked, report):
    slack.lose_shares = 1
    await adapter.send(asked[1], report, FakeNotes(), None)
    answer = slack.answer(asked[0])
    assert (answer.text, answer.files) == ("Findings", FILES) and len(slack.called("files.delete")) == 2


async def test_an_upload_that_keeps_vanishing_is_reported_once(slack, adapter, asked, report):
    slack.lose_shares = 99
    receipts = FakeNotes()
    for _ in range(2):
        await adapter.send(asked[1], report, receipts, None)
    assert slack.answer(asked[0]).text.count("I couldn't attach chart.png: Slack accepted it, but") == 1
    assert len(slack.called("upload")) == 4


async def test_one_refused_file_does_not_hold_back_the_others(slack, adapter, asked, report):
    slack.fail("files.getUploadURLExternal", "file_type_not_allowed")
    await adapter.send(asked[1], report, FakeNotes(), None)
    answer = slack.answer(asked[0])
    assert len(answer.files) == 1 and "does not allow that type of file" in answer.text


@pytest.mark.parametrize("fault", [{"error": "unknown_method"}, {"status": 404}, {"error": "missing_scope"}])
async def test_where_a_share_cannot_be_confirmed_it_is_trusted(slack, adapter, asked, report, fault):
    slack.fail("files.info", times=math.inf, **fault)
    await adapter.send(asked[1], report, FakeNotes(), None)
    answer = slack.answer(asked[0])
    assert (answer.text, answer.files) == ("Findings", FILES)


async def test_a_file_that_is_in_the_thread_is_never_deleted(slack, adapter, asked, report):
    slack.fail("files.info", "file_not_found", times=math.inf)
    await adapter.send(asked[1], report, FakeNotes(), None)
    assert slack.answer(asked[0]).files == FILES and slack.called("files.delete") == []


async def test_many_files_and_an_empty_one(slack, adapter, asked, tmp_path):
    paths = [tmp_path / f"part{n}.csv" for n in range(13)]
    for n, path in enumerate(paths):
        path.write_bytes(b"x" * n)
    await adapter.send(asked[1], Reply([File(path) for path in paths]), FakeNotes(), None)
    answer = slack.answer(asked[0])
    assert [name for name, _ in answer.files] == [path.name for path in paths[1:]]
    assert "part0.csv: it is empty" in answer.text


async def test_a_slow_scan_outlasts_the_wait_and_nothing_is_deleted(slack, adapter, asked, report):
    slack.scan_seconds = 2
    posted = await adapter.send(asked[1], report, FakeNotes(), None)
    assert posted.undelivered == ("chart.png", "売上 report.xlsx") and slack.called("files.delete") == []
    await eventually(lambda: slack.answer(asked[0]).files[:2] == FILES)


async def test_the_event_ends_the_wait_where_slack_is_not_asked(slack, host, asked, report):
    slack.scan_seconds = 0.3
    slack.fail("files.info", "file_not_found", times=math.inf)
    async with running(slack, host, share_seconds=600) as adapter:
        slack.courier.sockets.pop(0)
        posted = await asyncio.wait_for(adapter.send(asked[1], report, FakeNotes(), None), 20)
    assert not posted.undelivered and len(slack.called("upload")) == 2


async def test_a_status_that_would_wait_is_skipped_and_the_answer_is_still_public(slack, host, monkeypatch):
    monkeypatch.setattr(_posts, "_POST_BURST", 1)
    monkeypatch.setattr(_posts, "_POST_INTERVAL", 0.5)
    async with running(slack, host, pace=True) as adapter:
        request = await slack.slash(slack.channel(), "/analyze")
        for _ in range(2):
            status = await adapter.show_status(host.messages[0], "Reading…", FakeNotes(), None)
        assert len(slack.answer(request).messages) == 1
        await adapter.send(host.messages[0], Reply.of("Findings"), FakeNotes(), status)
    assert slack.answer(request).messages[-1]["text"] == "Findings"


async def test_a_429_skips_the_status(slack, adapter, asked):
    slack.fail("chat.postMessage", retry_after=20)
    await asyncio.wait_for(adapter.show_status(asked[1], "Reading…", FakeNotes(), None), 10)
    assert slack.answer(asked[0]).messages == []


async def test_while_all_posting_is_suspended_the_answer_waits(slack, adapter, asked):
    slack.fail("chat.postMessage", "ekm_access_denied", times=2)
    receipts = FakeNotes()
    with pytest.raises(DeliveryError) as caught:
        await adapter.send(asked[1], Reply.of("Findings"), receipts, None)
    assert not caught.value.permanent
    await adapter.send(asked[1], Reply.of("Findings"), receipts, None)
    assert slack.answer(asked[0]).text == "Findings"


async def test_files_that_a_channel_refuses_go_directly(slack, adapter, asked, report):
    slack.fail("files.completeUploadExternal", "posting_to_channel_denied")
    await adapter.send(asked[1], report, FakeNotes(), None)
    assert slack.seen(slack.direct(MEMBER)).files == FILES


async def test_a_confidential_answer_leaves_nothing_in_the_channel(slack, host, adapter, report):
    request = await slack.slash(slack.channel(), "/analyze pay.csv")
    status = await adapter.show_status(host.messages[0], "Working…", FakeNotes(), None)
    secret = replace(host.messages[0], confidential=True)
    await adapter.show_status(secret, "Reading pay.csv…", FakeNotes(), status)
    await adapter.send(secret, replace(report, announce=True), FakeNotes(), status)
    public = slack.seen(request.channel)
    assert (public.text, public.files) == (f"@{MEMBER} /analyze\nI answered privately.", [])
    assert "Findings" in slack.answer(request).text and slack.seen(slack.direct(MEMBER)).files == FILES


async def test_a_status_is_withdrawn_unless_it_is_the_threads_root(slack, host, adapter, asked):
    command = await slack.slash(slack.channel(), "/analyze")
    for message in (asked[1], host.messages[-1]):
        await adapter.withdraw_status(
            message, await adapter.show_status(message, "Queued…", FakeNotes(), None)
        )
    assert slack.answer(asked[0]).messages == [] and len(slack.answer(command).messages) == 1
