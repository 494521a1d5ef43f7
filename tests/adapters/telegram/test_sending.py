import asyncio
import struct

import pytest

from adapters.kit.testing import FakeNotes
from adapters.telegram import _throttle
from core.chat import Button, Chat, DeliveryError, File, Image, Message, Reply, Table, User
from tests.support.drivers.telegram import started

GROUP = -100123
TO = Message("", Chat("telegram", "7"), User("7"))


def png(path, width=800, height=600):
    path.write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + struct.pack(">II", width, height))
    return path


@pytest.fixture
async def adapter(telegram, host):
    telegram.known_chats |= {7, GROUP}
    async with started(telegram, host, receive=False) as adapter:
        yield adapter


@pytest.fixture
def report(tmp_path):
    (tmp_path / "report.xlsx").write_bytes(b"workbook")
    return Reply.of(
        "Findings", Image(png(tmp_path / "chart.png"), "By @region"), File(tmp_path / "report.xlsx")
    )


async def test_the_status_becomes_the_answer_and_files_follow(telegram, adapter, report):
    status = await adapter.show_status(TO, "Reading…", FakeNotes(), None)
    for _ in range(2):
        assert await adapter.show_status(TO, "Charting…", FakeNotes(), status) == status
    assert await adapter.send(TO, report, FakeNotes(), status) == status
    text, chart, workbook = telegram.replies(7)
    assert (text.text, chart.kind, chart.mentions, workbook.data) == ("Findings", "photo", [], b"workbook")


async def test_cell_text_makes_no_markup_mention_or_preview(telegram, adapter):
    cell = "<b>@boss</b> https://example.com"
    await adapter.send(TO, Reply.of(cell, Table(["a", "b"], [[cell, cell]])), FakeNotes(), None)
    [sent] = telegram.replies(7)
    assert sent.text.replace("\u2060", "").count(cell) == 3
    assert (sent.mentions, sent.previews) == ([], False)


async def test_buttons_go_on_the_last_page(telegram, adapter):
    await adapter.send(TO, Reply.of("😀" * 3000, Button("More", "/why")), FakeNotes(), None)
    assert [list(sent.buttons) for sent in telegram.replies(7)] == [[], ["More"]]


async def test_refused_markup_is_sent_as_plain_text(telegram, adapter):
    telegram.fail("sendMessage", 400, "Bad Request: can't parse entities")
    await adapter.send(TO, Reply.of("a < b"), FakeNotes(), None)
    assert telegram.replies(7)[0].html == "a < b"


async def test_a_deleted_status_is_replaced_by_a_new_message(telegram, adapter):
    status = await adapter.show_status(TO, "Reading…", FakeNotes(), None)
    telegram.messages[7].clear()
    await adapter.show_status(TO, "Charting…", FakeNotes(), status)
    await adapter.send(TO, Reply.of("Findings"), FakeNotes(), status)
    assert [sent.text for sent in telegram.replies(7)] == ["Findings"]


@pytest.mark.parametrize(("method", "count"), [("editMessageText", 3), ("sendPhoto", 4), ("sendDocument", 4)])
async def test_a_lost_response_repeats_at_most_that_call(telegram, adapter, report, method, count):
    status, receipts = await adapter.show_status(TO, "Reading…", FakeNotes(), None), FakeNotes()
    telegram.fail(method, 504, "Gateway Timeout", delivered=True)
    with pytest.raises(DeliveryError) as raised:
        await adapter.send(TO, report, receipts, status)
    assert not raised.value.permanent
    await adapter.send(TO, report, receipts, status)
    assert len(telegram.replies(7)) == count


async def test_a_short_429_is_waited_out_and_the_file_is_sent_whole(telegram, adapter, report):
    telegram.fail("sendDocument", 429, "Too Many Requests", retry_after=1)
    await adapter.send(TO, report, FakeNotes(), None)
    _, chart, workbook = telegram.replies(7)
    assert workbook.data == b"workbook"
    assert workbook.at - chart.at >= 1


async def test_a_long_429_is_left_to_the_core(telegram, adapter):
    telegram.fail("sendMessage", 429, "Too Many Requests", retry_after=90)
    with pytest.raises(DeliveryError) as raised:
        await adapter.send(TO, Reply.of("hi"), FakeNotes(), None)
    assert (raised.value.retry_after, raised.value.permanent) == (90, False)


async def test_pacing_keeps_a_group_under_20_a_minute(telegram, host):
    telegram.pace = True
    telegram.known_chats.add(GROUP)
    to = Message("", Chat("telegram", str(GROUP)), User("7"))
    async with started(telegram, host, receive=False, pace=True) as adapter:
        sends = [asyncio.create_task(adapter.send(to, Reply.of("hi"), FakeNotes(), None)) for _ in range(25)]
        await telegram.until(lambda: len(telegram.replies(GROUP)) >= _throttle._BURST)
        assert sum(not send.done() for send in sends) >= 10
        for send in sends:
            send.cancel()
        await asyncio.gather(*sends, return_exceptions=True)
    assert telegram.throttled == 0


async def test_rapid_progress_is_dropped_rather_than_delaying_the_answer(telegram, host):
    telegram.known_chats.add(7)
    async with started(telegram, host, receive=False, pace=True) as adapter:
        status = await adapter.show_status(TO, "0", FakeNotes(), None)
        for step in range(1, 50):
            await adapter.show_status(TO, str(step), FakeNotes(), status)
    assert 1 <= len(telegram.calls_of("editMessageText")) < 5


async def test_a_blocked_bot_gives_up_and_no_error_shows_the_token(telegram, adapter):
    telegram.fail("sendMessage", 403, f"Forbidden: /bot{telegram.token.replace(':', '%3A')}/sendMessage")
    with pytest.raises(DeliveryError) as raised:
        await adapter.send(TO, Reply.of("hi"), FakeNotes(), None)
    assert raised.value.permanent
    assert telegram.token.partition(":")[2].lower() not in str(raised.value).lower()


async def test_an_answer_follows_a_group_upgraded_in_the_middle_of_the_job(telegram, host, adapter):
    telegram.known_chats.add(-5)
    to = Message("3", Chat("telegram", "-5"), User("7"), route="-5:3")
    status = await adapter.show_status(to, "Reading…", FakeNotes(), None)
    telegram.migrated[-5] = GROUP
    await adapter.send(to, Reply.of("Findings"), FakeNotes(), status)
    assert [(sent.text, sent.reply_to) for sent in telegram.replies(GROUP)] == [("Findings", None)]
    assert host.moves == [(to.chat, Chat("telegram", str(GROUP)))]


async def test_an_image_unfit_for_a_photo_goes_as_a_file(telegram, adapter, tmp_path):
    await adapter.send(TO, Reply.of(Image(png(tmp_path / "page.png", 400, 12_000))), FakeNotes(), None)
    assert [(sent.kind, sent.file_name) for sent in telegram.replies(7)] == [("document", "page.png")]


async def test_each_file_that_cannot_be_sent_is_named_and_the_rest_go(telegram, adapter, tmp_path):
    sizes = {"huge.csv": 51 * 2**20, "empty.csv": 0, "refused.csv": 1, "fine.csv": 1}
    for name, size in sizes.items():
        with (tmp_path / name).open("wb") as file:
            file.truncate(size)
    telegram.fail("sendDocument", 413, "Request Entity Too Large")
    reply = Reply([File(tmp_path / name) for name in ("gone.csv", *sizes)])
    posted = await adapter.send(TO, reply, FakeNotes(), None)
    assert posted.undelivered == ("gone.csv", "huge.csv", "empty.csv", "refused.csv") and posted.id.isdigit()
    gone, huge, empty, refused, fine = telegram.replies(7)
    assert "gone.csv: it is no longer stored" in gone.text
    assert "51.0 MB, and Telegram lets bots send 50 MB" in huge.text
    assert "empty.csv: it is empty" in empty.text
    assert "refused.csv: Telegram refused it" in refused.text
    assert fine.file_name == "fine.csv"


async def test_a_server_without_edits_or_photos_still_gets_the_whole_answer(telegram, adapter, report):
    for method in ("editMessageText", "sendPhoto"):
        telegram.fail(method, 404, "Not Found: method not found")
    status = await adapter.show_status(TO, "Reading…", FakeNotes(), None)
    await adapter.send(TO, report, FakeNotes(), status)
    _, text, chart, workbook = telegram.replies(7)
    assert (text.text, chart.file_name, workbook.data) == ("Findings", "chart.png", b"workbook")


async def test_a_busy_group_gets_no_status_and_a_stopped_send_gives_up_its_turn(telegram, host, monkeypatch):
    monkeypatch.setattr(_throttle, "_CHAT_SECONDS", 0)
    monkeypatch.setattr(_throttle, "_OVERALL_SECONDS", 0)
    monkeypatch.setattr(_throttle, "_GROUP_SECONDS", 2)
    telegram.known_chats |= {7, GROUP}
    to = Message("", Chat("telegram", str(GROUP)), User("7"))
    async with started(telegram, host, receive=False, pace=True) as adapter:
        sends = [
            asyncio.create_task(adapter.send(to, Reply.of(str(n)), FakeNotes(), None)) for n in range(200)
        ]
        await asyncio.gather(*sends[:20])
        for send in sends[20:-1]:
            send.cancel()
        with pytest.raises(DeliveryError):
            await adapter.show_status(to, "Reading…", FakeNotes(), None)
        await adapter.withdraw_status(TO, await adapter.show_status(TO, "Queued…", FakeNotes(), None))
        await asyncio.wait_for(sends[-1], 10)
    assert telegram.replies(GROUP)[-1].text == "199" and telegram.replies(7) == []
