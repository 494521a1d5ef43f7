"""A gateway and two workers, each a real process, on a real PostgreSQL."""

import asyncio
import json
import time

import psycopg
import pytest
import pytest_asyncio

from tests.support.host import eventually
from tests.support.postgres import PASSWORD, cable_to, needs_postgres, postgres
from tests.support.serve import Bot, is_gone
from tests.support.stage import open_stage, running

pytestmark = [needs_postgres, pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]
module_fixture = pytest_asyncio.fixture(scope="module", loop_scope="module")

TAKEOVER_SECONDS = 30


class Cluster:
    def __init__(self, stage, database, url, cables):
        self.stage, self.database = stage, database
        self.admin = stage.new_user()
        self.env = {**stage.env(), "SLASHSHEET_DATABASE_URL": url, "SLASHSHEET_DRAIN_SECONDS": 1}
        self.env["SLASHSHEET_ADMINS"] = f"telegram:{self.admin}"
        self.gateway = Bot(stage.home, "gateway", **self.env)
        self.cables = {
            Bot(stage.home, "worker", **{**self.env, "SLASHSHEET_DATABASE_URL": own_url}): cable
            for cable, own_url in cables
        }
        self.workers = list(self.cables)
        self.bots = [self.gateway, *self.workers]

    def others(self, worker):
        return [other for other in self.workers if other is not worker]


@module_fixture
async def cluster(tmp_path_factory):
    with postgres() as database:
        url = database.new_database()
        async with (
            open_stage(tmp_path_factory.mktemp("cluster") / "home") as stage,
            cable_to(database, url) as first,
            cable_to(database, url) as second,
        ):
            started = Cluster(stage, database, url, (first, second))
            try:
                await asyncio.gather(*(bot.start() for bot in started.bots))
                yield started
            finally:
                await asyncio.gather(*(bot.kill() for bot in started.bots))


async def test_workers_answer_in_order_and_the_gateway_runs_no_skill(cluster):
    stage = cluster.stage
    users = [stage.new_user() for _ in range(4)]
    for number in range(5):
        for user in users:
            stage.telegram.send_text(f"/echo {number}", user=user)
    asked = await stage.slack.dm("!sql select sum(Amount) from data", {"a.csv": b"Item,Amount\na,40\nb,2\n"})
    await stage.slack.wait_for_reply(asked, "42")
    for user in users:
        await stage.answer(user, "Echo 4.")
        assert stage.seen(user) == [f"Echo {number}." for number in range(5)]
    assert "/echo on" not in cluster.gateway.log()
    assert not cluster.gateway.descendants()
    assert len(stage.slack.courier.sockets) == 1


async def test_stop_sent_to_the_gateway_ends_a_workers_run_and_its_queue(cluster):
    stage, held = cluster.stage, await cluster.stage.hold(*cluster.workers)
    stage.telegram.send_text("/echo queued", user=held.user)
    stage.telegram.send_text("/stop", user=held.user)
    await eventually(lambda: is_gone(held.child))
    await eventually(lambda: stage.seen(held.user).count("Stopped.") == 2)
    assert "Echo queued." not in stage.seen(held.user)


async def test_a_schedule_fires_once_for_each_moment_though_three_servers_know_it(cluster):
    stage = cluster.stage
    stage.telegram.send_text("/schedule */2 * * * * * /echo tick", user=cluster.admin)

    def ticks():
        return [sent for sent in stage.telegram.replies(cluster.admin) if "Echo tick." in sent.text]

    began = time.monotonic()
    await eventually(lambda: len(ticks()) >= 2, 60)
    with psycopg.connect(cluster.env["SLASHSHEET_DATABASE_URL"]) as db:
        db.execute("DELETE FROM schedules")
    moments = (time.monotonic() - began) // 2 + 1
    await eventually(cluster.gateway.is_idle)
    assert len(ticks()) <= moments


async def test_of_two_gateways_one_polls_telegram_until_it_stops(cluster):
    stage, user = cluster.stage, cluster.stage.new_user()
    first, cluster.gateway = cluster.gateway, Bot(stage.home, "gateway", **cluster.env)
    cluster.bots.append(cluster.gateway)
    await cluster.gateway.start()
    assert "standing by" in (await cluster.gateway.get("/readyz"))[1]
    assert await first.stop() == 0
    stage.telegram.send_text("/echo second", user=user)
    await stage.answer(user, "Echo second.")
    assert stage.telegram.most_polls == 1


async def test_a_database_restart_loses_and_repeats_nothing(cluster):
    stage, held = cluster.stage, await cluster.stage.hold(*cluster.workers)
    await asyncio.to_thread(cluster.database.stop)
    stage.telegram.send_text("/echo during", user=held.user)
    asked = await stage.slack.dm("!echo during", wait=False)
    assert (await cluster.gateway.get("/readyz"))[0] == 503
    assert asked.ack_seconds is None and stage.telegram.pending
    await asyncio.to_thread(cluster.database.start)
    await held.release()
    await stage.answer(held.user, "Echo during.")
    await stage.slack.wait_for_reply(asked, "Echo during.")
    assert stage.seen(held.user) == [f"Released {held.tag}.", "Echo during."]


async def test_a_worker_that_is_cut_off_kills_its_children_before_another_takes_over(cluster):
    stage, held = cluster.stage, await cluster.stage.hold(*cluster.workers)
    stage.telegram.send_text("/echo next", user=held.user)
    cluster.cables[held.bot].cut()
    await eventually(lambda: running(held.tag, cluster.others(held.bot)), 60)
    assert is_gone(held.child)
    cluster.cables[held.bot].mend()
    await eventually(lambda: "The heartbeat is back" in held.bot.log(), 60)
    await held.release()
    await stage.answer(held.user, "Echo next.")
    await eventually(cluster.gateway.is_idle)
    assert stage.seen(held.user) == [f"Released {held.tag}.", "Echo next."]


async def test_a_killed_workers_jobs_move_within_half_a_minute(cluster):
    stage, held = cluster.stage, await cluster.stage.hold(*cluster.workers)
    stage.telegram.send_text("/echo next", user=held.user)
    killed_at = time.monotonic()
    await held.bot.kill()
    await eventually(lambda: is_gone(held.child))
    await held.release()
    assert time.monotonic() - killed_at < TAKEOVER_SECONDS
    await stage.answer(held.user, "Echo next.")
    assert stage.seen(held.user) == [f"Released {held.tag}.", "Echo next."]


async def test_sigterm_ends_a_server_whose_database_is_gone_and_the_logs_stayed_clean(cluster):
    await asyncio.to_thread(cluster.database.stop)
    alive = [bot for bot in cluster.bots if bot.process.poll() is None]
    await asyncio.sleep(1)
    assert await asyncio.gather(*(bot.stop() for bot in alive)) == [0] * len(alive)
    for bot in cluster.bots:
        assert all(json.loads(line)["level"] for line in bot.log().splitlines())
        assert PASSWORD not in bot.log()
