import time
from datetime import UTC, datetime, timedelta

import pytest

from core.dispatch import erase_expired

pytestmark = pytest.mark.asyncio(loop_scope="module")

MONDAY = datetime(2027, 1, 4, 8, tzinfo=UTC)


async def scheduled(desk, text, **fields):
    reply = await desk.ask(f"/schedule {text}", **fields)
    assert reply.ok, reply.text
    return (await desk.store.schedules.of_chat(desk.chat.key))[-1]


async def run_due(desk):
    before = len(desk.platform.sent)
    for job in await desk.store.jobs.unfinished(desk.chat.key):
        await desk.work(job)
    return [reply.text for _, reply in desk.platform.sent[before:]]


async def fired(desk, schedule, days=0):
    await desk.host.fire(schedule, MONDAY + timedelta(days))
    return await run_due(desk)


async def test_it_runs_once_a_moment_on_the_latest_match_and_notes_an_unchanged_file(desk):
    schedule = await scheduled(desk, "weekdays 9:00 Europe/Berlin /total sales*.csv")
    await desk.overhear(desk.file("sales-jan.csv"), desk.file("other.csv", "A,B\nx,50\n"))
    (first,) = await fired(desk, schedule)
    assert first.startswith("sales-jan.csv: 3") and f"schedule {schedule.id} of user1" in first
    assert await fired(desk, schedule) == []
    assert (await fired(desk, schedule, days=1))[0].startswith("⚠ The file has not changed")
    await desk.overhear(desk.file("sales-feb.csv", "Item,Amount\na,7\n"))
    assert (await fired(desk, schedule, days=2))[0].startswith("sales-feb.csv: 7")


async def test_with_no_pattern_it_takes_the_chats_latest_and_not_the_current_file(desk):
    await desk.ask("/total", desk.file("mine.csv"))
    schedule = await scheduled(desk, "daily 9:00 /sheet total")
    await desk.overhear(desk.file("latest.csv"), thread="elsewhere")
    assert (await fired(desk, schedule))[0].startswith("latest.csv")


async def test_it_runs_with_its_creators_current_rights(desk):
    await desk.ask("/allow 3", user="9")
    schedule = await scheduled(desk, "hourly /make", user="3")
    await desk.ask("/deny 3", user="9")
    assert "not allowed" in (await fired(desk, schedule))[0]


async def test_on_upload_runs_once_for_each_matching_file(desk):
    await scheduled(desk, "on upload /total sales*.csv")
    upload = desk.message("", desk.file("Sales 1.csv"), desk.file("other.csv"), user="2", addressed=False)
    for message in (upload, upload, desk.message("", desk.file("sales2.csv"), user="666", addressed=False)):
        await desk.host.submit(message)
    assert [text.splitlines()[0] for text in await run_due(desk)] == ["Sales 1.csv: 3"]


async def test_list_and_remove(desk):
    schedule = await scheduled(desk, "0 9 * * 1 Europe/Berlin /total")
    assert "Next: Mon" in (await desk.ask("/schedule list")).text
    assert "Only the person" in (await desk.ask(f"/schedule remove {schedule.id}", user="2")).text
    own = desk.chat
    desk.new_chat()
    assert "no schedule" in (await desk.ask(f"/schedule remove {schedule.id}")).text
    assert (await desk.ask(f"/schedule remove {schedule.id}", chat=own)).ok
    assert "Nothing is scheduled" in (await desk.ask("/schedule", chat=own)).text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("daily 9:00", "and then the command"),
        ("daily 9:00 /totl", "Did you mean /total"),
        ("daily 9:00 /purge confirm", "Only a skill"),
        ("* * * * * * /total", "five fields"),
    ],
)
async def test_a_fault_is_found_when_the_schedule_is_made(desk, text, cause):
    assert cause in (await desk.ask(f"/schedule {text}")).text
    assert not await desk.store.schedules.of_chat(desk.chat.key)


async def test_retention_spares_the_file_that_a_schedule_needs(desk, monkeypatch):
    await desk.ask("/total", desk.file("sales.csv"), desk.file("other.csv", "A,B\nx,1\n"))
    schedule = await scheduled(desk, "monthly 9:00 /total sales*.csv")
    later = time.time() + 31 * 86400
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        await erase_expired(desk.store, days=30)
    desk.platform.contents.clear()
    assert [file.name for file in await desk.store.files.of_chat(desk.chat.key)] == ["sales.csv"]
    assert (await fired(desk, schedule))[0].startswith("sales.csv: 3")


async def test_a_run_leaves_its_creators_current_file_alone(desk):
    await desk.overhear(desk.file("sales.csv"))
    await desk.ask("/echo", desk.file("mine.csv"))
    await fired(desk, await scheduled(desk, "daily 9:00 /echo sales*.csv"))
    assert (await desk.ask("/echo")).data["files"] == ["mine.csv"]


async def test_it_takes_a_command_as_the_platform_spells_it_and_a_name_with_spaces(desk, monkeypatch):
    monkeypatch.setattr(desk.platform, "spell", lambda name: f"/fin-{name}")
    await desk.overhear(desk.file("Q3 sales.csv"))
    schedule = await scheduled(desk, "on upload /fin-total Q3 sales.csv")
    assert (schedule.message["text"], schedule.patterns) == ("/total Q3 sales.csv", ["Q3 sales.csv"])
    assert "/fin-total Q3 sales.csv" in (await desk.ask("/schedule")).text
