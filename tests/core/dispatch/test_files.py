"""Whose a file is, whose its options are, and what erasing and retention take."""

import time
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from core.chat import File, Reply
from core.dispatch import erase_expired, finish_erasures
from core.dispatch._results import Input
from core.dispatch.files._keeping import keep_files
from core.dispatch.files._options import options_for, with_typed
from core.dispatch.files._reach import leaves_out, widening_choices
from core.store import ChatFile
from tests.support.office import holders_of

in_the_desks_loop = pytest.mark.asyncio(loop_scope="module")


def stored(name):
    return ChatFile(0, {"name": name}, 0)


def after(*typings):
    file = stored("a.xlsx")
    for person, typed in typings:
        file = replace(file, options={**file.options, **with_typed(file, person, typed)[1]})
    return options_for(file, "ana"), options_for(file, "bo")


def test_only_corrections_reach_a_colleague():
    corrections = {"header": "3", "decimal": "comma", "dates": "dmy", "encoding": "cp1250"}
    choices = {"totals": "keep", "hidden": "keep"}
    assert after(("ana", corrections | choices)) == (corrections | choices, corrections)
    assert after(("ana", corrections | choices), ("bo", dict.fromkeys(corrections | choices, "auto"))) == (
        choices,
        {},
    )


def test_a_header_row_and_a_range_stay_with_the_sheet_they_were_given_for():
    costs = {"sheet": "Costs", "header": "3"}
    assert after(("ana", costs)) == (costs, {})
    assert after(("ana", costs), ("bo", {"sheet": "costs"}))[1] == {"sheet": "costs", "header": "3"}
    assert after(("ana", costs | {"range": "A3:C9"}), ("ana", {"sheet": "Sales"}))[0] == {"sheet": "Sales"}
    assert after(("ana", {"range": "Costs!A9:C20", "header": "9"}), ("bo", {"sheet": "Costs"}))[1] == {
        "sheet": "Costs"
    }
    assert after(("ana", costs), ("ana", {"range": "A3:C9"}), ("ana", {"header": "auto"}))[0] == {
        "sheet": "Costs",
        "range": "A3:C9",
    }


@pytest.mark.parametrize(
    ("sql", "tried"),
    [
        ("select 1", ["", "book.xlsx", "a.csv Q3 b.csv book.xlsx"]),
        ("from data join q3_b using (x)", ["Q3 b.csv", "Q3 b.csv book.xlsx", "a.csv Q3 b.csv book.xlsx"]),
        ("from book_costs", ["book.xlsx", "a.csv Q3 b.csv book.xlsx"]),
        ("from book_costs, sheet1, a", ["a.csv", "a.csv book.xlsx", "a.csv Q3 b.csv book.xlsx"]),
        ("show tables", ["a.csv Q3 b.csv book.xlsx"]),
        ("", ["a.csv Q3 b.csv book.xlsx"]),
    ],
)
def test_a_query_is_tried_with_the_files_that_it_names_first(sql, tried):
    files = list(map(stored, ("a.csv", "Q3 b.csv", "book.xlsx")))
    assert [" ".join(file.name for file in choice) for choice in widening_choices(sql, files)] == tried


def test_the_current_file_is_left_out_only_if_it_cannot_be_meant():
    assert leaves_out("from other", stored("main.csv"))
    assert not leaves_out("from other", stored("main.xlsx"))
    assert not any(
        leaves_out(f"from other, query_table('{name}')", stored("main.csv")) for name in ("data", "main")
    )


@in_the_desks_loop
async def test_what_is_made_from_a_private_file_is_private_and_goes_with_it(desk, tmp_path):
    desk.new_chat(private=False)
    private = replace(desk.file("pay.csv", "Name,Pay\nwalrus-secret,9\n"), private=True)
    await desk.ask("/total", desk.file("posted.csv"), private)
    pay, posted = await desk.store.files.of_chat(desk.chat.key, "fake:1")
    work = (await desk.pipeline.attempt((await desk.submit(desk.message("/echo"))).id))._work
    (tmp_path / "posted.csv").write_text("Item,Pay\nwalrus-secret,9\n")
    sources = [Input(file.id, file.name, "", 1, {}, bool(file.owner)) for file in (posted, pay)]
    await keep_files(work, Reply.of(File(tmp_path / "posted.csv", "version")), sources)

    assert await desk.store.files.of_chat(desk.chat.key, "fake:2") == [posted]
    assert len(await desk.store.files.of_chat(desk.chat.key, "fake:1")) == 3
    await desk.host.file_deleted("fake", private.id)
    assert await desk.store.files.of_chat(desk.chat.key, "fake:1") == [posted]
    assert not holders_of(desk.store.home, "walrus-secret")


@in_the_desks_loop
async def test_posting_a_private_file_makes_it_the_chats(desk):
    file = desk.file("pay.csv")
    await desk.ask("/echo", replace(file, private=True))
    assert await desk.host.lacks_file(desk.message("/total", user="2"))
    await desk.overhear(file)
    assert (await desk.ask("/total", user="2")).ok


@in_the_desks_loop
async def test_deleting_one_copy_leaves_anothers_and_a_crash_leaves_nothing(desk):
    first, second = (desk.file("a.csv", "Item,Amount\notter-secret,4\n", by=by) for by in "12")
    await desk.ask("/total", first)
    await desk.ask("/total", second, user="2")
    await desk.host.file_deleted("fake", first.id)
    desk.platform.contents.clear()
    assert (await desk.ask("/total")).text.startswith("a.csv: 4")
    await desk.store.eraser.begin_erasure(desk.chat.key, [second.id])
    assert "deleted or removed" in (await desk.ask("/total")).text
    await finish_erasures(desk.services)
    assert not holders_of(desk.store.home, "otter-secret")


@in_the_desks_loop
async def test_a_removal_that_is_repeated_after_a_crash_takes_no_older_file(desk):
    await desk.overhear(desk.file("a.csv"), desk.file("a.csv", "Item,Amount\nb,9\n"))
    message = desk.message("/files remove a.csv")
    job = await desk.submit(message)
    await (await desk.pipeline.attempt(job.id)).work()
    await desk.work(job)
    assert "Another file has the same name" in desk.replies(message)[0].text
    assert len(await desk.store.files.of_chat(desk.chat.key)) == 1


@in_the_desks_loop
async def test_a_schedule_goes_on_past_a_link_and_says_so(desk):
    await desk.overhear(desk.file("a.csv"))
    await desk.ask("/schedule daily 9:00 /echo")
    await desk.submit(desk.message("https://files.invalid/secret-id/new.xlsx", addressed=False))
    (schedule,) = await desk.store.schedules.of_chat(desk.chat.key)
    await desk.host.fire(schedule, datetime.now(UTC))
    await desk.work(*await desk.store.jobs.unfinished(desk.chat.key))
    reply = desk.platform.sent[-1][1]
    assert reply.data["files"] == ["a.csv"] and "Something newer was not used" in reply.text
    assert not holders_of(desk.store.home / "outputs", "secret-id")


@in_the_desks_loop
async def test_retention_spares_every_file_that_a_schedule_reads(desk, monkeypatch):
    await desk.overhear(*map(desk.file, ("prices.csv", "rates.csv", "budget.csv", "unused.csv", "sales.csv")))
    await desk.ask("/sql select count(*) from data, prices")
    assert "also reads" in (await desk.ask("/save priced")).text
    for command in (
        "/priced sales*.csv",
        "/echo-many budget.csv new*.csv",
        "/sql later*.csv from data, rates",
    ):
        assert (await desk.ask(f"/schedule on upload {command}")).ok
    later = time.time() + 31 * 86400
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: later)
        await erase_expired(desk.store, days=30)
    kept = {file.name for file in await desk.store.files.of_chat(desk.chat.key)}
    assert kept == {"prices.csv", "rates.csv", "budget.csv", "sales.csv"}


@in_the_desks_loop
async def test_a_file_that_was_edited_on_its_platform_is_fetched_again(desk, monkeypatch):
    edits = {}

    async def edited_at(chat, file):
        return edits.get(file.id, 0)

    monkeypatch.setattr(desk.platform, "edited_at", edited_at, raising=False)
    desk.new_chat()
    await desk.ask("/sql SELECT 1", file := desk.file("live.csv"))
    desk.platform.contents[file.id], edits[file.id] = b"Item,Amount\na,40\nb,2\n", time.time()
    for _ in range(2):
        assert (await desk.ask("/sql SELECT sum(Amount) FROM data")).data["rows"] == [[42]]
    assert desk.platform.fetched.count("live.csv") == 2
