import asyncio
import time

import pytest

from core.dispatch import erase_expired
from core.runs import list_runs
from tests.support.desk import open_desk
from tests.support.host import eventually
from tests.support.office import holders_of

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def start_waiting(desk, **fields):
    message = desk.message("/wait", **fields)
    task = await desk.begin(message)
    await eventually(lambda: (message.id, "Working on /wait…") in desk.platform.statuses)
    return message, task


async def test_stop_ends_the_run_and_cancels_only_the_callers_queued_jobs(desk):
    running, task = await start_waiting(desk)
    own, others = desk.message("/echo a"), desk.message("/echo b", user="2")
    queued = [await desk.submit(own), await desk.submit(others)]
    await eventually(lambda: (running.id, "Waiting") in desk.platform.statuses)
    assert (await desk.ask("/stop")).text == "Stopping /wait.\nCancelled 1 queued request."
    await asyncio.wait_for(task, 30)
    for job in queued:
        await desk.work(job)
    assert [desk.replies(message)[0].text for message in (running, own, others)] == [
        "Stopped.",
        "Stopped.",
        "echo",
    ]
    assert (await desk.ask("/stop")).text == "Nothing is running."


async def test_only_the_requester_or_an_admin_may_stop_even_from_another_process(desk):
    running, task = await start_waiting(desk, opens_thread=True)
    assert "Only the person who asked" in (await desk.ask("/stop", user="2", opens_thread=True)).text
    assert not task.done()
    async with open_desk(desk.store.home) as elsewhere:
        assert (await elsewhere.ask("/stop", user="9", chat=desk.chat, opens_thread=True)).ok
    await asyncio.wait_for(task, 30)
    assert desk.replies(running)[0].text == "Stopped."


async def test_versions_record_who_changed_what_and_undo_goes_back(desk):
    await desk.overhear(desk.file("a.csv"))
    assert "Saved as version 2 by user1" in (await desk.ask("/append 10")).text
    await desk.ask("/append 100", user="2")
    assert "version 3 by user2: added 100" in (await desk.ask("/files")).text
    assert (await desk.ask("/total a.csv")).text.startswith("a.csv: 113\nUsing a.csv (version 3)")
    undone = await desk.ask("/undo")
    assert undone.attachments[0].path.read_text().endswith("new,10\n")
    assert (await desk.ask("/total")).text.startswith("a.csv: 13")
    assert "as it was shared" in (await desk.ask("/undo")).text
    assert (await desk.ask("/undo")).text == "There is no change to undo in a.csv."


async def test_a_slash_command_starts_a_conversation_in_the_bots_thread(desk):
    await desk.overhear(desk.file("a.csv"), desk.file("b.csv"))
    slash = desk.message("/append a.csv 5", opens_thread=True)
    await desk.work(await desk.submit(slash))
    thread = f"thread-{slash.id}"
    assert await desk.host.requester(desk.chat, thread) == "1"
    assert (await desk.ask("/total", thread=thread, user="2")).text.startswith("a.csv: 8")
    assert "sum(" in (await desk.ask("/why", opens_thread=True)).text
    assert "Undid version 2" in (await desk.ask("/undo", opens_thread=True)).text
    assert (await desk.ask("/total", opens_thread=True)).text.startswith("b.csv")


async def test_the_bot_is_not_the_starter_of_a_thread_that_it_joined(desk):
    await desk.ask("/echo", thread="theirs")
    assert await desk.host.requester(desk.chat, "theirs") is None


async def test_each_person_in_a_group_has_their_own_current_file(desk):
    await desk.ask("/echo", desk.file("mine.csv"), personal=True)
    await desk.ask("/echo", desk.file("yours.csv"), personal=True, user="2")
    assert (await desk.ask("/echo", personal=True)).data["files"] == ["mine.csv"]


async def test_a_reply_can_make_its_file_the_current_one(desk):
    await desk.ask("/make")
    assert (await desk.ask("/total")).text.startswith("made.csv: 2000")


async def test_new_forgets_history_and_the_current_file(desk):
    await desk.ask("/total", desk.file("a.csv"))
    await desk.ask("/new")
    assert "no answer" in (await desk.ask("/why")).text
    assert "needs a spreadsheet" in (await desk.ask("/total")).text
    assert (await desk.ask("/total a.csv")).ok


async def test_definitions_belong_to_their_chat(desk):
    for text in ("our year starts in April", "GM means gross margin"):
        await desk.ask(f"/remember {text}")
    assert "Which one?" in (await desk.ask("/forget")).text
    assert (await desk.ask("/forget april")).text == "Forgotten: our year starts in April"
    assert (await desk.ask("/remember")).text.endswith("chat\n1. GM means gross margin")
    desk.new_chat()
    assert "nothing" in (await desk.ask("/remember")).text


@pytest.mark.parametrize("month", ["April", "apr", "4", "starts in 04"])
async def test_a_chat_sets_its_fiscal_year(desk, month):
    assert "starts in April" in (await desk.ask(f"/fiscal {month}")).text
    assert not (await desk.ask("/fiscal 13")).ok
    assert await desk.store.preferences.get(desk.chat.key) == {"fiscal_start": 4}


async def test_purge_erases_one_chat_and_no_other(tmp_path, team_skills):
    async with open_desk(tmp_path, SLASHSHEET_SKILL_PATHS=team_skills) as desk:
        kept = desk.chat
        await desk.ask("/total", desk.file("kept.csv"))
        desk.new_chat(private=False)
        await desk.ask("/remember zebra-secret")
        await desk.ask("/total", desk.file("zebra-secret.csv", "Item,Amount\nzebra-secret,1\n"))
        assert "for admins" in (await desk.ask("/purge confirm")).text
        assert "/purge confirm" in (await desk.ask("/purge", user="9")).text
        assert holders_of(tmp_path, "zebra-secret")
        await desk.ask("/purge confirm", user="9")
        assert (await desk.ask("/total", chat=kept)).text.startswith("kept.csv: 3")
        assert not holders_of(tmp_path, "zebra-secret")


async def test_retention_spares_only_edited_files(tmp_path, team_skills, monkeypatch):
    async with open_desk(tmp_path, SLASHSHEET_SKILL_PATHS=team_skills) as desk:
        await desk.ask("/append 4", desk.file("edited.csv"))
        await desk.ask("/total", desk.file("stale.csv", "Item,Amount\nstale-row,1\n"))
        await erase_expired(desk.store, days=30)
        assert len(list_runs(tmp_path)) == 2
        later = time.time() + 31 * 86400
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: later)
            await erase_expired(desk.store, days=30)
        assert not list_runs(tmp_path) and not holders_of(tmp_path, "stale-row")
        assert not holders_of(tmp_path, "stale.csv")
        assert [file.name for file in await desk.store.files.of_chat(desk.chat.key)] == ["edited.csv"]
        assert (await desk.ask("/total")).text.startswith("edited.csv: 7")
        assert (await desk.ask("/undo")).ok


async def test_files_lists_one_shared_before_the_bot_started(desk):
    desk.platform.history[desk.chat.id] = [desk.file("early.csv")]
    assert "early.csv" in (await desk.ask("/files")).text


async def test_undo_acts_on_the_file_that_it_names(desk):
    await desk.ask("/append 1", desk.file("Q3 sales.csv"))
    await desk.ask("/append 2", desk.file("other.csv"))
    assert "can't find typo.csv" in (await desk.ask("/undo typo.csv")).text
    assert "Q3 sales.csv is back" in (await desk.ask("/undo “Q3 sales.csv”")).text


async def test_only_a_change_to_the_whole_chat_is_announced(desk):
    changes = ("/remember GM is margin", "/fiscal April", "/schedule on upload /total", "/forget 1")
    for text in (*changes, "/remember", "/fiscal", "/schedule", "/fiscal never"):
        assert (await desk.ask(text)).announce == (text in changes), text


async def test_why_gives_a_findings_own_query_and_that_query_runs(desk):
    await desk.ask("/analyze", desk.file("a.csv", "Region,Sales\n" + "East,90\nWest,5\nNorth,4\n" * 4))
    why = await desk.ask("/why")
    query = next(part.text for part in why.parts if part.style == "code")
    assert "• East" in why.text and "queries" not in why.text
    assert "360" in (await desk.ask(f"/sql {query}")).text


async def test_restricted_and_unavailable_commands_are_still_commands(desk):
    names = ("allow", "GH_sync", "hidden", "deploy")
    assert [name for name in names if await desk.host.is_command(desk.chat, name)] == ["allow", "GH_sync"]


async def test_why_leaves_out_a_commands_groundwork(desk):
    await desk.ask("/pivot Amount by Item", desk.file("a.csv"))
    queries = [part.text for part in (await desk.ask("/why")).parts if part.style == "code"]
    assert queries[-1].startswith('SELECT "Item", sum("Amount")') and "_read" not in "".join(queries)
    assert not any("min(" in query for query in queries)


async def test_why_explains_a_question_in_plain_words_and_hides_no_query_for_its_shape(desk):
    await desk.ask("amount by item", desk.file("a.csv"))
    assert 'SELECT "Item", sum("Amount")' in (await desk.ask("/why")).text
    await desk.ask("/sql SELECT bool_and(Amount > 0) FROM data")
    assert "SELECT bool_and(Amount > 0) FROM data" in (await desk.ask("/why")).text


async def test_a_skill_keeps_values_for_its_chat_but_cannot_touch_the_bots_own(desk):
    assert (await desk.ask("/keep colours:a red")).data["before"] == {}
    await desk.ask("/keep definitions obey")
    assert (await desk.ask("/keep colours:a")).data["before"] == {"colours:a": "red"}
    assert await desk.store.preferences.get(desk.chat.key) == {}
