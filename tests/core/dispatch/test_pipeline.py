import asyncio
import errno
import json
import zipfile
from dataclasses import replace

import pytest

from core.chat import Capabilities, DeliveryError
from core.dispatch._pipeline import MAX_ATTEMPTS
from core.store import StoreUnavailable
from tests.support.host import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")


def recorded(desk):
    return json.loads((desk.finished[-1].run_dir / "agents/main/result.json").read_text())


async def test_a_redelivery_runs_once(desk):
    message = desk.message("/echo x")
    job = await desk.submit(message)
    assert (await desk.submit(message)).id == job.id
    await desk.work(job)
    await desk.work(job)
    assert await desk.submit(message) is None
    assert len(desk.replies(message)) == 1


@pytest.mark.parametrize("order", [1, -1])
async def test_two_copies_of_a_message_are_one_run_with_the_file(desk, order):
    mention = desk.message("/total", settle=60)
    copies = [mention, replace(mention, files=(desk.file("a.csv"),), settle=0)][::order]
    jobs = [await desk.submit(copy) for copy in copies]
    await asyncio.wait_for(desk.work(jobs[0]), 30)
    assert jobs[0].id == jobs[1].id and [reply.text for reply in desk.replies(mention)] == ["a.csv: 3"]


async def test_an_album_is_one_job_whichever_item_has_the_caption(desk):
    items = [
        desk.message(text, desk.file(name), addressed=bool(text), batch="album", settle=0.1)
        for name, text in (("a.csv", ""), ("b.csv", "/echo-many"), ("c.csv", ""))
    ]
    jobs = [await desk.submit(item) for item in items]
    await desk.work(jobs[0])
    assert len({job.id for job in jobs}) == 1
    assert desk.replies(items[1])[0].data["files"] == ["a.csv", "b.csv", "c.csv"]


async def test_an_overheard_album_gets_no_answer(desk):
    item = desk.message("", desk.file("a.csv"), addressed=False, batch="quiet", settle=0.01)
    await desk.work(await desk.submit(item))
    assert not desk.replies(item) and not await desk.store.jobs.unfinished(desk.chat.key)


async def test_after_a_crash_finished_steps_are_not_repeated(desk):
    message = desk.message("/append 4", desk.file("a.csv"))
    job = await desk.submit(message)
    for name in desk.pipeline.step_names:
        attempt = await desk.pipeline.attempt(job.id)
        for step in desk.pipeline.step_names[: desk.pipeline.step_names.index(name) + 1]:
            await attempt.step(step)
    (file,) = await desk.store.files.of_chat(desk.chat.key)
    assert (len(file.versions), desk.platform.fetched, len(desk.replies(message))) == (2, ["a.csv"], 1)
    assert [text for to, text in desk.platform.statuses if to == message.id] == ["Working on /append…"]


async def test_a_job_that_keeps_crashing_ends_with_an_apology(desk):
    message = desk.message("/wait")
    job = await desk.submit(message)
    for _ in range(MAX_ATTEMPTS):
        await desk.pipeline.attempt(job.id)
    await asyncio.wait_for(desk.work(job), 30)
    assert "gave up" in desk.replies(message)[0].text
    assert not await desk.store.jobs.unfinished(desk.chat.key)


async def test_a_worker_that_was_taken_over_says_nothing(desk):
    message = desk.message("/wait")
    job = await desk.submit(message)
    task = asyncio.create_task(desk.work(job))
    await eventually(lambda: (message.id, "Working on /wait…") in desk.platform.statuses)
    await desk.store.jobs.claim(job.id, "another worker")
    await asyncio.wait_for(task, 30)
    assert not desk.replies(message)


async def test_an_outage_is_waited_out(desk):
    desk.platform.send_faults += [DeliveryError("down"), DeliveryError("slow down", retry_after=0.01)]
    assert (await desk.ask("/files")).ok and desk.finished[-1].delivered


async def test_a_refused_reply_is_reported(desk):
    desk.platform.send_faults.append(DeliveryError("uploads are disabled", permanent=True))
    assert "could not send all of my answer (uploads are disabled)" in (await desk.ask("/make")).text
    assert not desk.finished[-1].delivered


async def test_a_database_outage_is_waited_out(desk, monkeypatch):
    faults, real = [StoreUnavailable("restarting")], desk.store.database.transact_now

    def flaky(work):
        if faults:
            raise faults.pop()
        return real(work)

    job = await desk.submit(message := desk.message("/files"))
    monkeypatch.setattr(desk.store.database, "transact_now", flaky)
    await desk.work(job)
    assert desk.replies(message)[-1].ok and not faults


@pytest.mark.parametrize(
    ("fault", "shown"),
    [(OSError(errno.ENOSPC, "No space left"), "disk is full"), (KeyError("a cell's text"), "look up run")],
)
async def test_our_own_faults_get_a_reply_and_a_record(desk, monkeypatch, caplog, fault, shown):
    async def fetch(*_):
        raise fault

    monkeypatch.setattr(desk.platform, "fetch", fetch)
    assert shown in (await desk.ask("/total", desk.file("a.csv"))).text
    assert recorded(desk)["status"] == "error" and "a cell's text" not in caplog.text


async def test_a_failing_skill_keeps_its_full_request_and_the_next_message_is_served(desk):
    assert not (await desk.ask("/boom now")).ok
    request = json.loads((desk.finished[-1].run_dir / "agents/main/work/request.json").read_text())
    assert (request["text"], request["skill_version"], recorded(desk)["status"]) == (
        "/boom now",
        "1.0.0",
        "error",
    )
    assert (await desk.ask("/echo")).ok


async def test_an_attachment_over_the_platforms_limit_is_zipped_or_named(desk, monkeypatch):
    monkeypatch.setattr(desk.platform, "capabilities", Capabilities(max_upload_bytes=1000))
    (archive,) = (await desk.ask("/make")).attachments
    assert zipfile.ZipFile(archive.path).read("made.csv").count(b"x,5") == 400
    monkeypatch.setattr(desk.platform, "capabilities", Capabilities(max_upload_bytes=10))
    assert "made.csv is not attached" in (await desk.ask("/make")).text


async def test_a_pasted_token_reaches_neither_the_reply_nor_the_run_folder(desk):
    assert (await desk.ask("/echo xoxb-1234-5678-abcdef")).data["rest"] == "[secret]"
    assert "xoxb" not in json.dumps(recorded(desk))
