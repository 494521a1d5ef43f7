import itertools
import logging

from adapters.kit.testing import FakeHost
from adapters.telegram import _polling
from tests.support.drivers.telegram import started
from tests.support.host import eventually


async def test_a_failing_store_confirms_nothing(telegram, host, adapter):
    host.store_down = True
    telegram.send_text("one")
    telegram.send_text("two")
    await eventually(lambda: host.refused >= 3)
    assert not telegram.confirmed_at
    assert not adapter.health().connected
    assert "can't be stored" in adapter.health().detail
    host.store_down = False
    await telegram.wait_until_confirmed()
    assert [message.text for message in host.messages] == ["one", "two"]
    assert adapter.health().connected


async def test_a_bad_update_does_not_block_the_rest(telegram, submitted):
    telegram.send_text("one")
    telegram.push(message={"text": "no id, chat or date"})
    telegram.push(something_new={"a": 1})
    telegram.send_text("two")
    assert [message.text for message in await submitted()] == ["one", "two"]


async def test_messages_sent_while_the_bot_was_away_survive_an_old_webhook(telegram, host):
    telegram.webhook = {"url": f"{telegram.url}/gone", "secret": "s"}
    telegram.send_text("early")
    async with started(telegram, host):
        assert (await host.received()).text == "early"


async def test_update_ids_may_restart_lower(telegram, host, adapter, monkeypatch):
    monkeypatch.setattr(_polling, "POLL_SECONDS", 0)
    telegram.send_text("before")
    await telegram.wait_until_confirmed()
    await telegram.until(lambda: "offset" not in telegram.calls_of("getUpdates")[-1])
    telegram.update_ids = itertools.count(5)
    telegram.send_text("after")
    assert (await host.received(2)).text == "after"


async def test_only_the_holder_of_the_lease_polls(telegram, host):
    other = FakeHost()
    other.holds_lease = False
    async with started(telegram, host) as first, started(telegram, other) as second:
        telegram.send_text("one")
        await telegram.wait_until_confirmed()
        assert "standing by" in second.health().detail
        host.holds_lease = False
        await eventually(lambda: "standing by" in first.health().detail)
        other.holds_lease = True
        telegram.send_text("two")
        await telegram.wait_until_confirmed()
    assert [[m.text for m in each.messages] for each in (host, other)] == [["one"], ["two"]]


async def test_a_worker_never_polls(telegram, host):
    async with started(telegram, host, receive=False) as adapter:
        await adapter.publish_commands([])
        assert adapter.health().connected
    assert (telegram.calls, host.leases_asked) == ([], 0)


async def test_a_stall_shows_in_health_and_mends_itself(telegram, host, monkeypatch):
    monkeypatch.setattr(_polling, "POLL_SECONDS", 0)
    monkeypatch.setattr(_polling, "STALL_GRACE_SECONDS", 0.5)
    async with started(telegram, host) as adapter:
        await eventually(lambda: adapter.health().connected)
        telegram.stalled = True
        await eventually(lambda: "stalled" in adapter.health().detail)
        assert not adapter.health().connected
        telegram.send_text("still there?")
        telegram.stalled = False
        await host.received()
        await eventually(lambda: adapter.health().connected)


async def test_an_outage_at_start_is_outlived(telegram, host):
    telegram.fail("getMe", 502, "Bad Gateway", times=2)
    telegram.fail("getUpdates", 502, "Bad Gateway", times=2)
    telegram.send_text("hello")
    async with started(telegram, host):
        assert (await host.received()).text == "hello"


async def test_a_second_poller_is_named(telegram, host):
    telegram.fail("getUpdates", 409, "Conflict: terminated by other getUpdates request", times=10_000)
    async with started(telegram, host) as adapter:
        await eventually(lambda: "another program" in adapter.health().detail)


async def test_a_wrong_token_is_reported_without_showing_it(telegram, host, caplog):
    caplog.set_level(logging.DEBUG)
    async with started(telegram, host, token="1:wrong-SECRET") as adapter:
        await eventually(lambda: "rejected" in adapter.health().detail)
    assert "rejected" in caplog.text
    assert "wrong-SECRET" not in caplog.text


async def test_a_server_that_lacks_other_methods_is_still_polled(telegram, host):
    telegram.fail("deleteWebhook", 404, "Not Found", times=1000)
    async with started(telegram, host):
        telegram.send_text("one")
        assert (await host.received()).text == "one"
