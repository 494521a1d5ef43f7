import asyncio
import os
import time
from dataclasses import replace

import pytest

from adapters.http._adapter import HttpAdapter
from adapters.kit.testing import FakeHost, FakeNotes
from core.chat import Button, File, Reply, Table, UserError
from core.store import chat_folder
from tests.support.drivers.http import MESSAGES, OPENAPI, TOKEN, drive

CSV = {"sales.csv": b"a,b\n1,2\n"}
ATTACHMENT = f"{MESSAGES}/m1/replies/0/attachments/0"


@pytest.fixture
async def driver(host, tmp_path):
    async with drive(host, tmp_path) as driver:
        yield driver


@pytest.fixture
def api(driver):
    return driver.client


@pytest.fixture
async def worker(driver, host):
    """It shares nothing with the gateway but the folder."""
    worker = HttpAdapter(driver.config)
    await worker.start(FakeHost(host.state), receive=False)
    return worker


async def test_a_gateway_shows_what_a_worker_does(api, host, worker, tmp_path):
    status, queued = await api.post(CSV, id="m1", text="/analyze", user="ana@example.com", thread="q4")
    assert (status, queued["status"], api.headers["Location"]) == (202, "queued", f"{MESSAGES}/m1")
    [message] = host.messages
    assert (message.chat.key, message.user.id, message.thread) == ("http::finance", "ana@example.com", "q4")
    await worker.fetch(message.files[0], tmp_path / "売上.csv", 100)

    following = asyncio.create_task(api.get(queued["url"], wait=60, after=queued["version"]))
    posted = await worker.show_status(message, "Reading", FakeNotes(), None)
    running = await following
    assert (running["status"], running["progress"]) == ("running", "Reading")

    finishing = asyncio.create_task(api.get(queued["url"], wait=60))
    parts = [Table(["a"], [["1"]]), File(tmp_path / "売上.csv"), Button("Why", "/why")]
    await worker.send(message, Reply(parts, {"rows": 1}), FakeNotes(), posted)
    done = await finishing
    [reply] = done["replies"]
    assert (done["status"], done["progress"], reply["text"], reply["data"]) == ("ok", "", "a\n1", {"rows": 1})
    assert [part["type"] for part in reply["parts"]] == ["table", "button"]
    assert str(tmp_path) not in str(done)
    (tmp_path / "売上.csv").unlink()
    assert await api.get(reply["attachments"][0]["url"]) == CSV["sales.csv"]
    assert api.headers["Content-Disposition"] == "attachment; filename*=UTF-8''%E5%A3%B2%E4%B8%8A.csv"


async def test_a_message_is_not_finished_while_the_agent_goes_on(api, host, worker):
    _, posted = await api.post(text="/report")
    await worker.send(host.messages[0], Reply(ask_agent=True), FakeNotes(), None)
    assert (await api.get(posted["url"]))["status"] == "running"
    await worker.send(host.messages[0], Reply.of("The model is down.", ok=False), FakeNotes(), None)
    done = await api.get(posted["url"])
    assert (done["status"], [reply["ok"] for reply in done["replies"]]) == ("error", [True, False])


async def test_an_id_stands_for_one_message(api, host, worker):
    posts = await asyncio.gather(*(api.post(CSV, id="m1", text="/analyze") for _ in range(4)))
    assert {status for status, _ in posts} == {202}
    assert len({(m.id, m.files[0].id, m.files[0].locator) for m in host.messages}) == 1
    await worker.send(host.messages[0], Reply.of("Done"), FakeNotes(), None)
    assert (await api.post(CSV, id="m1", text="/analyze"))[1]["status"] == "ok"
    assert (await api.post({"sales.csv": b"other"}, id="m1", text="/analyze"))[0] == 409


async def test_a_message_that_was_not_stored_is_not_accepted(api, host):
    host.store_down = True
    assert (await api.post(CSV, id="m1"))[0] == 503
    assert (await api.call("GET", f"{MESSAGES}/m1"))[0] == 404
    host.store_down = False
    assert (await api.post(CSV, id="m1"))[0] == 202


async def test_a_draining_bot_takes_no_message_and_still_shows_answers(api, driver):
    _, posted = await api.post(text="/help")
    await driver.adapter.stop_receiving()
    assert (await api.post(text="/help"))[0] == 503
    assert (await api.get(posted["url"], wait=60))["status"] == "queued"


@pytest.mark.parametrize("token", ["", "wröng", TOKEN[:-1]])
async def test_only_the_description_is_open_without_the_token(api, host, token):
    for path in (MESSAGES, f"{MESSAGES}/m1", ATTACHMENT, "/api/v1/commands"):
        assert (await api.call("GET", path, token))[0] == 401
    assert (await api.call("POST", MESSAGES, token, json={"text": "/help"}))[0] == 401
    assert await api.call("GET", "/api/v1/openapi.json", token) == (200, OPENAPI)
    assert not host.messages


def typed(kind, data):
    return {"data": data, "headers": {"Content-Type": kind}}


CUT_SHORT = b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\na,b\n1,'


@pytest.mark.parametrize(
    ("request_", "status", "named"),
    [
        ({"json": {}}, 400, "needs `text` or a file"),
        ({"json": ["/help"]}, 400, "must be an object"),
        ({"json": {"text": 5}}, 400, "`text` must be a string"),
        ({"json": {"txt": "/help"}}, 400, "Unknown field `txt`"),
        ({"json": {"text": "a\0"}}, 400, "NUL"),
        ({"json": {"text": "/help", "id": "../x"}}, 400, "`id` must be"),
        ({"json": {"text": "/help"}, "params": {"wait": "61"}}, 400, "`wait`"),
        ({"json": {"text": "x" * 40_001}}, 413, "40,000"),
        ({"data": {"text": "/analyze", "file": "@a.csv"}}, 400, "a form part with a filename"),
        (typed("application/json", b"{"), 400, "not valid application/json"),
        (typed("multipart/form-data", b"x"), 400, "not valid multipart"),
        (typed("multipart/form-data; boundary=x", CUT_SHORT), 400, "not valid multipart"),
        (typed("text/csv", b"a,b"), 415, "multipart/form-data"),
    ],
)
async def test_a_bad_request_is_told_why(api, host, request_, status, named):
    answered, body = await api.call("POST", MESSAGES, **request_)
    assert (answered, host.messages) == (status, [])
    assert named in body["error"]


async def test_limits_on_files(api, driver):
    assert "the limit is 2 MB" in (await api.post({"big.csv": bytes(2 * 2**20 + 1)}))[1]["error"]
    assert "10 files" in (await api.post({f"{n}.csv": b"1" for n in range(11)}))[1]["error"]
    assert not list(driver.config.upload_dir.glob("*/api/*"))
    assert (await api.post({"big.csv": bytes(2 * 2**20), "empty.csv": b""}))[0] == 202


async def test_a_file_name_is_only_a_name(api, host):
    await api.post({"../../up.csv": b"1", "C:\\Users\\a\\Q4 売上.csv": b"2"})
    assert [file.name for file in host.messages[0].files] == ["up.csv", "Q4 売上.csv"]


async def test_a_message_is_seen_only_in_its_own_chat(api):
    await api.post(text="/help", id="m1")
    assert (await api.call("GET", "/api/v1/chats/other/messages/m1"))[0] == 404
    assert await api.get("/api/v1/chats/other/messages") == {"messages": []}
    assert (await api.call("GET", ATTACHMENT))[0] == 404


async def test_a_schedules_answer_is_listed(api, host, worker):
    await api.post(text="/schedule")
    scheduled = replace(host.messages[0], id="", route="")
    status = await worker.show_status(scheduled, "Reading", FakeNotes(), None)
    await worker.send(scheduled, Reply.of("Weekly figures"), FakeNotes(), status)
    listed = {message["id"]: message for message in (await api.get(MESSAGES))["messages"]}
    assert len(listed) == 2
    assert listed[status.id]["replies"][0]["text"] == "Weekly figures"


async def test_messages_live_in_the_folder_that_purge_erases_and_are_pruned(api, host, driver, tmp_path):
    await api.post(CSV, id="old")
    [old] = (driver.config.upload_dir / chat_folder(host.messages[0].chat.key)).glob("api/*")
    os.utime(old, (1, 1))
    await api.post(CSV, id="new")
    await driver.adapter.prune(time.time() - 3600)
    assert [message["id"] for message in (await api.get(MESSAGES))["messages"]] == ["new"]
    with pytest.raises(UserError, match="send it again"):
        await driver.adapter.fetch(host.messages[0].files[0], tmp_path / "file", 100)


async def test_commands_are_listed(api):
    assert (await api.get("/api/v1/commands"))["commands"][0]["name"] == "analyze"


async def test_doctor_objects_to_a_short_token(driver):
    adapters = (driver.adapter, HttpAdapter(replace(driver.config, token="short")))
    assert [(await adapter.checks())[0].ok for adapter in adapters] == [True, False]


async def test_a_removed_file_goes_with_the_replies_made_from_it(api, driver, host, worker, tmp_path):
    _, queued = await api.post(CSV, id="m1", text="/analyze")
    [message] = host.messages
    (tmp_path / "out.csv").write_bytes(CSV["sales.csv"])
    await worker.send(message, Reply.of("Ana earns 9", File(tmp_path / "out.csv")), FakeNotes(), None)
    await worker.forget(message.chat, message.files, [message])
    [reply] = (await api.get(queued["url"]))["replies"]
    assert "erased" in reply["text"] and reply["attachments"] == []
    kept = [path.read_bytes() for path in driver.config.upload_dir.glob("*/api/**/*") if path.is_file()]
    assert kept and not any(CSV["sales.csv"] in content or b"Ana" in content for content in kept)
