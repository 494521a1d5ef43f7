"""One real server on SQLite, through kills, an upgrade, outages and a full disk."""

import asyncio
import json
import shutil
import signal
import sqlite3
import sys
from contextlib import closing

import psutil
import pytest
import pytest_asyncio
from prometheus_client.parser import text_string_to_metric_families

from core.dispatch._pipeline import MAX_ATTEMPTS
from tests.standins.model import KEY, Hang, ModelServer, say
from tests.standins.slack_api import APP_TOKEN, BOT_TOKEN
from tests.support.host import eventually
from tests.support.serve import ROOT, is_gone, serving, slashsheet
from tests.support.stage import open_stage, running

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]
module_fixture = pytest_asyncio.fixture(scope="module", loop_scope="module")

CELL = "Confidential-Customer"
CSV = f"Name,Amount\n{CELL},41\nOther,1\n".encode()
WORKERS = 10


@module_fixture
async def stage(tmp_path_factory):
    async with open_stage(tmp_path_factory.mktemp("crashes") / "home") as opened:
        yield opened


@module_fixture
async def model():
    async with ModelServer() as server:
        yield server


@module_fixture
async def bot(stage, model):
    async with serving(stage.home, **stage.env(), **model.env(), SLASHSHEET_WORKERS=WORKERS) as started:
        yield started


def query(bot, sql):
    with closing(sqlite3.connect(bot.home / "slashsheet.db")) as db, db:
        return db.execute(sql).fetchall()


def times_run(home, tag):
    requests = home.glob("outputs/echo/*/agents/main/work/request.json")
    (request,) = [path for path in requests if f"/echo {tag}" in path.read_text()]
    return (request.parents[1] / "events.jsonl").read_text().count('"ran"')


def next_release(folder):
    """A copy of the source in which the workflow's own function differs."""
    for package in ("bot", "adapters", "core", "skills"):
        shutil.copytree(ROOT / package, folder / package)
    queue, call = folder / "core/jobs/_queue.py", "await self._take_turn(job_id)"
    assert call in queue.read_text()
    queue.write_text(queue.read_text().replace(call, f"_log.info('The next release'); {call}"))
    return folder


async def test_a_kill_at_every_step_and_then_an_upgrade_lose_nothing(stage, bot, model, tmp_path):
    telegram, gates = stage.telegram, []

    def ask(text, method, matches=lambda _: True, **how):
        user = stage.new_user()
        gates.append(telegram.gate(method, lambda call: call["chat_id"] == user and matches(call), **how))
        telegram.send_text(text, user=user)
        return user

    def second_file(call):
        return call["document"][0].endswith("-b.txt")

    model.script(say("The first answer."), thinking := Hang(), say("The second answer."))
    at_agents_send = ask("Hello", "editMessageText", lambda call: "first answer" in call["text"])
    await asyncio.wait_for(gates[0].reached.wait(), 60)
    telegram.send_text("Hello again", user=(at_agent := stage.new_user()))
    at_status = ask("/echo status", "sendMessage")
    at_help = ask("/help", "sendMessage")
    at_text = ask("/echo text a", "editMessageText")
    at_file = ask("/echo file a b", "sendDocument", second_file)
    in_flight = ask("/echo flight a b", "sendDocument", second_file, delivered=True)
    gates.append(telegram.gate("getFile", lambda _: True))
    telegram.send_document(
        "a.csv", CSV, "/sql select sum(Amount) from data", user=(at_fetch := stage.new_user())
    )
    at_code = await stage.hold(bot)
    for number in range(3):
        telegram.send_text(f"/echo queued{number}", user=at_code.user)
    await asyncio.wait_for(asyncio.gather(*(each.reached.wait() for each in (*gates, thinking))), 60)
    await telegram.wait_until_confirmed()

    family = bot.descendants()
    await bot.kill()
    await eventually(lambda: all(map(is_gone, family)))
    bot.env["PYTHONPATH"] = str(next_release(tmp_path))
    await bot.start(ready=False)
    await at_code.release()
    await eventually(bot.is_idle, 60)

    assert "The next release" in bot.log()
    assert stage.seen(at_status) == ["Echo status."]
    assert stage.seen(at_text) == ["Echo text.", "text-a.txt"]
    assert stage.seen(at_file) == ["Echo file.", "file-a.txt", "file-b.txt"]
    assert stage.seen(in_flight) == ["Echo flight.", "flight-a.txt", "flight-b.txt", "flight-b.txt"]
    assert stage.seen(at_code.user)[1:] == ["Echo queued0.", "Echo queued1.", "Echo queued2."]
    assert [times_run(bot.home, tag) for tag in ("status", "text", "file", "flight")] == [1, 1, 1, 1]
    answers = {at_fetch: "42", at_help: "/analyze", at_agents_send: "first answer", at_agent: "second answer"}
    for user, words in answers.items():
        assert [words in line for line in stage.seen(user)] == [True]
    assert len(model.requests) == 3


async def test_a_job_that_keeps_crashing_apologises_and_a_lost_queue_is_rebuilt(stage, bot):
    poison, neighbour = await stage.hold(bot), await stage.hold(bot)
    for number in range(3):
        stage.telegram.send_text(f"/echo after{number}", user=poison.user)
    await stage.telegram.wait_until_confirmed()
    await bot.kill()
    # As if it had crashed all the times before this one too.
    earlier = MAX_ATTEMPTS - 1
    query(bot, f"UPDATE jobs SET attempts = attempts + {earlier} WHERE request LIKE '%{poison.tag}%'")
    for file in bot.home.glob("slashsheet-queue.db*"):
        file.unlink()
    await bot.start(ready=False)
    await neighbour.release()
    await stage.answer(poison.user, "after2")
    apology, *rest = stage.seen(poison.user)
    assert "Sorry, I crashed each time" in apology
    assert rest == ["Echo after0.", "Echo after1.", "Echo after2."]


async def test_one_platforms_outage_is_waited_out_and_does_not_hold_up_the_other(stage, bot):
    stage.telegram.fail("sendMessage", 502, times=10_000)
    users = [stage.new_user() for _ in range(WORKERS + 1)]
    for user in users:
        stage.telegram.send_text("/nothing", user=user)
    await eventually(lambda: bot.log().count("The platform failed") > WORKERS)
    await stage.slack.wait_for_reply(await stage.slack.dm("!echo meanwhile"), "Echo meanwhile.")
    stage.telegram.mend()
    await eventually(bot.is_idle, 60)
    assert [len(stage.seen(user)) for user in users] == [1] * len(users)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit a running process's writes")
async def test_on_a_full_disk_nothing_is_acknowledged_or_sent_twice(stage, bot):
    user, late, telegram = stage.new_user(), stage.new_user(), stage.telegram
    sending = telegram.gate("sendDocument", lambda call: call["chat_id"] == user)
    telegram.send_text("/echo full a b", user=user)
    await asyncio.wait_for(sending.reached.wait(), 60)
    server = psutil.Process(bot.pid)
    limits = server.rlimit(psutil.RLIMIT_FSIZE)
    server.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
    try:
        sending.opened.set()
        await stage.answer(user, "full-a.txt")
        telegram.send_text("/echo late", user=late)

        async def reported():
            status, report = await bot.get("/readyz")
            return status == 503 and "can't be stored" in report

        await eventually(reported)
        await asyncio.sleep(2)
        assert telegram.pending and (await bot.get("/healthz"))[0] == 200
    finally:
        server.rlimit(psutil.RLIMIT_FSIZE, limits)
    await stage.answer(late, "Echo late.")
    await eventually(bot.is_idle, 60)
    assert stage.seen(user) == ["Echo full.", "full-a.txt", "full-b.txt"]


async def test_metrics_count_jobs_and_logs_are_json_with_run_ids_and_no_secret_or_cell(stage, bot):
    user, start = stage.new_user(), len(bot.log())
    stage.telegram.fail("download", 500, f"at /file/bot{stage.telegram.token}/x")
    stage.telegram.send_document("a.csv", CSV, "/sql select cast(Name as integer) from data", user=user)
    await stage.answer(user, CELL)
    await eventually(lambda: "/sql on telegram: failed" in bot.log()[start:])

    families = text_string_to_metric_families((await bot.get("/metrics"))[1])
    values = {
        (each.name, *each.labels.values()): each.value for family in families for each in family.samples
    }
    assert values["slashsheet_jobs_total", "sql", "telegram", "error"] == 1
    assert values["slashsheet_job_seconds_count", "sql"] == 1
    assert values["slashsheet_up", "slack"] == values["slashsheet_up", "database"] == 1
    lines = [json.loads(line) for line in bot.log().splitlines()]
    finished = next(line for line in lines if "/sql on telegram: failed" in line["message"])
    assert (bot.home / "outputs" / "sql" / finished["run_id"]).is_dir()
    for hidden in (CELL, stage.telegram.token, BOT_TOKEN, APP_TOKEN, KEY):
        assert hidden not in bot.log()


async def test_a_backup_taken_while_serving_restores_elsewhere_and_sigterm_drains(stage, bot, tmp_path):
    stage.telegram.send_document("kept.csv", CSV, "/sql select 'stored'", user=(owner := stage.new_user()))
    await stage.answer(owner, "stored")
    quick, slow = await stage.hold(bot), await stage.hold(bot)
    stage.telegram.send_text("/echo behind", user=quick.user)
    await stage.telegram.wait_until_confirmed()
    family = bot.descendants()

    def command(*arguments, home):
        return asyncio.to_thread(slashsheet, tmp_path, *arguments, SLASHSHEET_HOME=home)

    assert (await command("backup", "b.tar.gz", home=bot.home)).returncode == 0
    assert (
        "Stop `slashsheet serve`" in (await command("restore", "b.tar.gz", "--replace", home=bot.home)).stderr
    )

    bot.process.send_signal(signal.SIGTERM)
    await eventually(lambda: "Stopping" in bot.log())
    await quick.release()
    assert await bot.stop() == 0
    await eventually(lambda: all(map(is_gone, family)))
    assert [line for line in stage.seen(quick.user) if "Queued" not in line] == [f"Released {quick.tag}."]
    assert len(query(bot, "SELECT id FROM jobs WHERE state != 'done'")) == 2

    stage.home = tmp_path / "restored"
    assert (await command("restore", "b.tar.gz", home=stage.home)).returncode == 0
    downloads = len(stage.telegram.downloads)
    async with serving(stage.home, ready=False, **stage.env()) as restored:
        await eventually(lambda: running(slow.tag, [restored]), 60)
        await asyncio.gather(quick.release(), slow.release(), stage.answer(quick.user, "Echo behind."))
        stage.telegram.send_text("/sql select sum(Amount) * 1000 from data", user=owner)
        await stage.answer(owner, "42,000")
    assert len(stage.telegram.downloads) == downloads
