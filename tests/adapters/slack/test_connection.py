"""Both transports, health, and what the doctor says."""

import json
import math

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from adapters.slack._adapter import SlackAdapter
from tests.standins.slack_api import BOT_TOKEN, SIGNING_SECRET
from tests.standins.slack_delivery import signed
from tests.support.drivers.slack import config_for, running
from tests.support.host import eventually


@pytest.fixture
async def http(slack, host):
    async with running(slack, host, app_token="", signing_secret=SIGNING_SECRET) as adapter:
        app = web.Application()
        adapter.add_routes(app)
        async with TestClient(TestServer(app)) as client:
            slack.courier.events_url = str(client.make_url("/slack/events"))
            yield adapter, client


async def post(client, body, headers):
    return await client.post(
        "/slack/events", data=body, headers={"Content-Type": "application/json", **headers}
    )


async def test_signed_http_takes_events_commands_and_interactions(slack, host, http):
    shared = await slack.dm("/analyze", {"a.csv": b"a"})
    await slack.slash(shared.channel, "/sql select 'é'")
    await slack.shortcut(shared)
    assert [message.text for message in host.messages] == ["/analyze", "/sql select 'é'", "/analyze"]


async def test_http_retries_until_the_message_is_stored(slack, host, http):
    host.store_down = True
    request = await slack.dm("/analyze", wait=False)
    await eventually(lambda: host.refused)
    host.store_down = False
    await eventually(lambda: request.ack_seconds)
    assert request.envelopes[0].attempts > 1 and len(host.messages) == 1


async def test_only_a_fresh_right_signature_is_accepted(http):
    adapter, client = http
    body = json.dumps({"type": "url_verification", "challenge": "abc"})
    garbled = {**signed(body), "X-Slack-Request-Timestamp": "soon"}
    for headers in ({}, signed(body, "wrong"), signed(body, age=600), signed(body + " "), garbled):
        assert (await post(client, body, headers)).status == 401
    assert (await post(client, b"\xff{", signed(body))).status == 401
    assert await (await post(client, body, signed(body))).json() == {"challenge": "abc"}
    await adapter.stop_receiving()
    assert (await post(client, body, signed(body))).status == 503


async def test_without_a_signing_secret_there_is_no_route(adapter):
    app = web.Application()
    adapter.add_routes(app)
    assert not app.router.routes()


async def test_a_stalled_socket_shows_in_health_and_is_replaced(slack, host):
    async with running(slack, host, ping_seconds=0.2) as adapter:
        slack.fail("apps.connections.open", status=503, times=math.inf)
        slack.courier.stall()
        await eventually(lambda: "reconnecting" in adapter.health().detail)
        assert not adapter.health().connected
        slack.faults.clear()
        await slack.dm("/analyze")
        assert host.messages[0].text == "/analyze"
        await eventually(lambda: adapter.health().connected)


async def test_slack_can_ask_for_a_new_connection(slack, host, adapter):
    await slack.courier.ask_to_reconnect()
    await slack.dm("/analyze")
    assert slack.courier.connections >= 2 and len(host.messages) == 1


@pytest.mark.parametrize("setting", ["bot_token", "app_token"])
async def test_health_names_a_refused_token(slack, host, setting, caplog):
    adapter = SlackAdapter(config_for(slack, **{setting: "xoxb-mistyped"}))
    await adapter.start(host)
    await eventually(lambda: f"SLACK_{setting.upper()} was refused" in adapter.health().detail)
    assert not adapter.health().connected
    await adapter.close()
    assert "mistyped" not in caplog.text


async def test_a_worker_opens_no_socket(slack, host):
    adapter = SlackAdapter(config_for(slack))
    await adapter.start(host, receive=False)
    await eventually(lambda: adapter.health().connected)
    await adapter.close()
    assert slack.called("apps.connections.open") == []


async def test_oauth_variables_in_the_environment_change_nothing(slack, host, monkeypatch):
    for name in ("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET", "SLACK_BOT_TOKEN"):
        monkeypatch.setenv(name, "1.2")
    async with running(slack, host):
        await slack.dm("/analyze")
    assert len(host.messages) == 1


async def failed_checks(slack, **changes):
    checks = await SlackAdapter(config_for(slack, **changes)).checks()
    assert BOT_TOKEN not in repr(checks)
    return [f"{check.detail} {check.fix}" for check in checks if not check.ok]


async def test_the_doctor_names_each_fault_and_its_fix(slack):
    assert await failed_checks(slack) == []
    assert "SLACK_BOT_TOKEN" in (await failed_checks(slack, bot_token="xoxb-wrong"))[0]
    assert "connections:write" in (await failed_checks(slack, app_token=BOT_TOKEN))[0]
    assert "SLACK_SIGNING_SECRET" in (await failed_checks(slack, app_token=""))[0]
    slack.scopes.remove("files:read")
    (fault,) = await failed_checks(slack)
    assert "missing files:read" in fault and "reinstall" in fault
    slack.fail("auth.test", status=502)
    assert "network" in (await failed_checks(slack))[0]
