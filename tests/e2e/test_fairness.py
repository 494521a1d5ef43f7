"""Nobody's requests keep everyone else's from the workers of the real `serve`."""

import asyncio
import sqlite3
from contextlib import closing

import pytest
import pytest_asyncio

from tests.standins.model import Hang, say
from tests.support.host import eventually
from tests.support.loads import PIVOT, SALES, crowded_group, failing_uploads, slow_questions
from tests.support.office import ADMIN, BO, open_office
from tests.support.stage import running

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def office(tmp_path_factory):
    async with open_office(tmp_path_factory.mktemp("fairness") / "home") as opened:
        yield opened


def query(bot, sql):
    with closing(sqlite3.connect(bot.home / "slashsheet.db")) as db, db:
        return db.execute(sql).fetchall()


async def pivot_is_answered(office, channel):
    await office.slack.wait_for_reply(await office.slack.mention(channel, PIVOT, SALES, user=BO), "North", 1)


async def test_one_persons_slow_questions_take_their_share_and_the_rest_say_that_they_wait(office):
    slack, channel = office.slack, office.slack.channel()
    async with slow_questions(office, channel) as (asked, calls):
        await pivot_is_answered(office, channel)
        await slack.wait_for_reply(asked[-1], "Queued")
        assert sum(call.reached.is_set() for call in calls) == 2
        stopping = await slack.wait_for_reply(await slack.slash(channel, "/sheet stop", user="U0HOG"))
        assert "Cancelled 18 queued requests" in stopping.text and "stop all" in stopping.text
        assert "Queued" not in (await slack.wait_for_reply(asked[-1], "Stopped.")).text
    await eventually(office.bot.is_idle, 60)
    assert [slack.answer(request).text for request in asked] == ["Stopped."] * len(asked)


async def test_one_chats_slow_questions_leave_workers_for_other_chats(office):
    slack, channel, calls = office.slack, office.slack.channel(), [Hang() for _ in range(10)]
    office.model.script(*calls)
    for number in range(len(calls)):
        await slack.mention(channel, "/ask why?", user=f"U0CROWD{number}")
    await asyncio.wait_for(calls[5].reached.wait(), 60)
    await pivot_is_answered(office, slack.channel())
    assert not calls[6].reached.is_set()
    await office.slash(channel, "/sheet stop all", ADMIN)


async def test_a_crowded_chats_later_runs_yield_the_processor_to_other_chats(office):
    slack, channel, children = office.slack, office.slack.channel(), []
    for number in range(5):
        await slack.mention(channel, f"/hold crowd{number}", user=f"U0MANY{number}")
        children.append((await eventually(lambda n=number: running(f"crowd{n}", [office.bot]), 60))[1])
    apart = await office.stage.hold(office.bot)
    usual = apart.child.nice()
    assert [child.nice() for child in children] == [min(19, usual + more) for more in (0, 0, 0, 6, 7)]
    await apart.release()
    await office.slash(channel, "/sheet stop all", ADMIN)


async def test_a_queued_line_does_not_put_an_answer_above_an_earlier_ones_files(office):
    held = await office.stage.hold(office.bot)
    for text in ("/echo first a", "/echo second b"):
        office.telegram.send_text(text, user=held.user)
    await eventually(lambda: sum("Queued" in line for line in office.stage.seen(held.user)) == 2)
    await held.release()
    await eventually(office.bot.is_idle, 60)
    assert office.stage.seen(held.user)[1:] == ["Echo first.", "first-a.txt", "Echo second.", "second-b.txt"]


async def test_failing_uploads_hold_no_worker_and_can_be_stopped(office):
    async with failing_uploads(office) as asked:
        await pivot_is_answered(office, office.slack.channel())
    await eventually(office.bot.is_idle, 60)
    for request in asked:
        text = office.slack.answer(request).text
        assert "Echo stuck." in text and "Stopped before I had sent all" in text


async def test_failing_downloads_hold_no_worker_and_are_tried_again(office):
    telegram, users = office.telegram, [office.stage.new_user() for _ in range(9)]
    telegram.fail("download", 502, times=10_000)
    asked = [telegram.send_document(*next(iter(SALES.items())), PIVOT, user=user) for user in users]
    await eventually(lambda: all("Working" in "".join(office.stage.seen(user)) for user in users), 60)
    await telegram.wait_for_reply(
        telegram.send_text("/echo through", user=office.stage.new_user()), "Echo through."
    )
    for user, each in zip(users[1:], asked[1:], strict=True):
        telegram.send_text("/stop", user=user)
        await telegram.wait_for_reply(each, "Stopped.")
    telegram.mend()
    await telegram.wait_for_reply(asked[0], "North")


async def test_a_query_waits_for_no_file_that_it_does_not_name(office):
    slack, channel = office.slack, office.slack.channel()
    for name in ("older.csv", "book.xlsx", "sales.csv", "newest.csv"):
        await slack.share(channel, {name: SALES["sales.csv"]})
    before = len(slack.called("download"))
    assert "75,000" in (await office.slash(channel, "/sql select sum(Amount) from sales")).text
    assert len(slack.called("download")) == before + 1
    joined = "/sql with big as (from data) select count(*) from big, older where big.Amount = older.Amount"
    assert "30,000" in (await office.slash(channel, joined)).text
    assert len(slack.called("download")) == before + 3
    typo = (await office.slash(channel, "/sql select * from sails")).text
    assert "no table sails" in typo and "sales" in typo and "older" in typo


async def test_a_schedules_firings_do_not_pile_up_in_an_outage(office):
    slack, channel = office.slack, office.slack.channel()
    await slack.wait_for_reply(
        await slack.slash(channel, "/sheet schedule * * * * * * /echo tick", user=ADMIN), "Scheduled"
    )
    await eventually(lambda: "Echo tick." in slack.seen(channel).text, 60)
    for method in ("chat.postMessage", "chat.update"):
        slack.fail(method, status=503, times=10_000)
    ((since,),) = query(office.bot, "SELECT fired_at FROM schedules")
    await eventually(lambda: query(office.bot, "SELECT fired_at FROM schedules")[0][0] > since + 6, 60)
    assert query(office.bot, "SELECT count(*) FROM jobs WHERE state != 'done'") == [(1,)]
    slack.faults.clear()
    await office.slash(channel, "/sheet purge confirm", ADMIN)


async def test_a_command_that_hands_over_to_the_model_queues_again(office):
    office.model.script(say("East is smallest."))
    request = await office.slack.mention(office.slack.channel(), "/analyze which is smallest?", SALES)
    assert (await office.slack.wait_for_reply(request, "East is smallest.")).files


async def test_a_crowded_group_waits_alone_and_a_steady_sender_gets_through_again(tmp_path):
    async with open_office(tmp_path / "home", pace=True, SLASHSHEET_RATE_LIMIT=2) as office:
        telegram, user = office.telegram, office.stage.new_user()
        async with crowded_group(office, -100):
            await telegram.wait_for_file(telegram.send_document(*next(iter(SALES.items())), PIVOT, user=user))
            assert not await office.bot.is_idle()
            assert sum(bool(sent.file_name) for sent in telegram.replies(-100)) < 20

        await telegram.wait_for_reply(telegram.send_text("/echo second", user=user), "Echo second.")
        for _ in range(3):
            await telegram.wait_for_reply(telegram.send_text("/files", user=user), "2 commands a minute")
        # A minute passes for the two that were taken, and not for those that were refused since.
        query(office.bot, "UPDATE jobs SET created_at = created_at - 61 WHERE command != 'refused'")
        await telegram.wait_for_reply(telegram.send_text("/echo again", user=user), "Echo again.")
