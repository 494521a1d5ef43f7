"""The store's queries, its migrations and its backups on a real PostgreSQL."""

import asyncio
import inspect
import subprocess
import time
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot._archive import restore_backup, write_backup
from bot._settings import settings_from
from core.chat import Chat, FileRef, Message, User
from core.errors import UserError
from core.store import Database, Job, Place, Schedule, Store, Superseded, Tokens, Version
from core.store._database import Records
from core.store._schema import metadata
from core.store._upgrade import migrate
from tests.support.desk import open_desk
from tests.support.postgres import PROGRAMS, needs_postgres, postgres

pytestmark = [pytest.mark.slow, needs_postgres]

CHAT, PERSON = "fake::50%_c", "fake:1"
FOR_EVER = 2.0**40


@pytest.fixture(scope="module")
def server():
    with postgres() as started:
        yield started


@pytest.fixture
def url(server):
    return server.new_database()


@pytest.fixture
def store(tmp_path, url):
    with closing(Store(tmp_path, url)) as opened:
        yield opened


def add_job(inbox, name, **fields):
    conversation = inbox.conversation(Place("", ""), "1")
    request = {"message": Message(name, Chat.from_key(CHAT), User("1")).to_json()}
    return inbox.add(
        name, Job(name, CHAT, PERSON, "sql", "queue", request, conversation=conversation, **fields)
    )


def test_the_migrations_build_todays_schema(tmp_path, url):
    with closing(Database.of(tmp_path, url)) as database, database.engine.begin() as db:
        migrate(db)
        assert compare_metadata(MigrationContext.configure(db), metadata) == []


async def test_racing_processes_store_a_message_once_and_one_gets_a_lease(store):
    def accept(inbox):
        return not inbox.seen("m") and bool(add_job(inbox, "m"))

    assert sum(await asyncio.gather(*(store.receive(CHAT, accept) for _ in range(12)))) == 1
    assert sum(await asyncio.gather(*(store.leases.take("poll", str(n), 60) for n in range(12)))) == 1


async def jobs_and_leases(store):
    jobs, leases = store.jobs, store.leases
    first = await store.receive(CHAT, lambda inbox: add_job(inbox, "a", batch="album"))
    second = await store.receive(CHAT, lambda inbox: add_job(inbox, "b"))

    def look(inbox):
        inbox.amend(inbox.open_batch("album"), inbox.job_of("a").request, "analyze", 0)
        inbox.note_file(vars(FileRef("seen", "seen.csv")), current_at=Place("", ""))
        return inbox.job_of("a").command, inbox.load(PERSON).recent, inbox.latest_conversation(PERSON)

    assert await store.receive(CHAT, look) == ("analyze", 2, first.conversation)
    assert (await jobs.head_of_line(second)).id == "a" and [job.id for job in await jobs.after(second)] == [
        "a"
    ]
    assert await store.receive(CHAT, lambda inbox: (inbox.shares(), inbox.has_run_of(1))) == ([], False)
    await jobs.record_waiting(await jobs.hold_back("b", 60), {"queued": {}})
    await jobs.not_crashed(taken := await jobs.claim("b", "old"))
    assert (await jobs.give_back(taken)).turn == 1 and len(await jobs.of_chat(CHAT)) == 2
    old, new = await jobs.claim("a", "old"), await jobs.claim("a", "new")
    assert await jobs.claim("a", "third", unless_owned=True) is None
    with pytest.raises(Superseded):
        await jobs.record(old, {})
    await jobs.record(await jobs.start_when_ready(new), {"code": {"n": 1}})
    await jobs.flag_stop(["a"])
    await jobs.abandon(second.id)
    assert await jobs.flags(["a"]) == {"a": ("new", True)}
    assert (await jobs.get("a")).results["code"] == {"n": 1}
    assert (len(await jobs.unfinished(CHAT)), await jobs.count_unfinished()) == (1, 1)
    for name, seconds in (("live", 60), ("dead", -1), ("stopped", 60)):
        await leases.beat(name, seconds)
    await leases.expire("stopped")
    await leases.forget_lapsed()
    assert await leases.live_servers() == {"live"}
    await leases.expire_all()
    return first.conversation


async def files_and_conversations(store, conversation):
    files, talks = store.files, store.conversations
    (file,) = await files.note(CHAT, [(vars(FileRef("f", "a.csv")), 1.0)])
    await files.use(CHAT, (await files.record_upload(CHAT, file, "1" * 64)).id, {"": {"dates": "dmy"}})
    assert await files.add_version(CHAT, file.id, "a", Version(0, "a.csv", "2" * 64, "Ana", "")) == 2
    assert (await files.undo(CHAT, file.id, "b")).number == 2
    assert (await files.get(file.id)).options == {"": {"dates": "dmy"}} and len(
        await files.of_chat(CHAT)
    ) == 2
    assert (await files.record_fetch(CHAT, file.id, "a.csv", "1" * 64)).fetched_at
    (source,) = await files.note(CHAT, [(vars(FileRef("gone", "b.csv")), 1.0)])
    made = await files.add_made(CHAT, vars(FileRef("job:a:c.csv", "c.csv")), "3" * 64, [source], "")
    assert await files.chats_holding("fake", "gone") == [CHAT] and len(await files.of_everyone(CHAT)) == 4
    assert (
        len(await store.eraser.begin_erasure(CHAT, ["gone"]))
        == len(await store.eraser.unfinished_erasures())
        == 2
    )
    await store.eraser.finish_erasure(CHAT, [source.id, made.id], ["b"])
    assert [each.erased for each in await files.get_many([source.id, made.id])] == [True, True]
    await talks.move_to_thread(conversation, "t")
    await talks.set_current(conversation, file.id)
    await talks.record_turn("a", CHAT, conversation, {"turn": "é"})
    assert (await talks.requester(CHAT, "t"), (await talks.get(conversation)).current_file) == ("1", file.id)
    assert [turn["turn"] for turn in await talks.turns(conversation, 5, skip_job="b")] == ["é"]
    assert [turn["turn"] for turn in await talks.latest_turns(CHAT, 5)] == ["é"]
    await talks.start_afresh(conversation, since=FOR_EVER)


async def settings_and_schedules(store):
    await store.access.set(PERSON, False, by="admin")
    await store.preferences.change(CHAT, "saved", lambda _: True)
    await store.preferences.update(CHAT, {"a:b": None})
    await store.usage.record("call", CHAT, PERSON, Tokens(3, 4))
    await store.state.put(f"chat/{CHAT}/note", "v")
    assert (await store.access.rules(), await store.state.get(f"chat/{CHAT}/note")) == ({PERSON: False}, "v")
    assert await store.preferences.get(CHAT) == {"saved": True}
    assert list(await store.preferences.chats_with("saved")) == [CHAT]
    assert await store.usage.since(0, person=PERSON) == Tokens(3, 4)
    schedules = store.schedules
    number = (await schedules.add(Schedule(CHAT, PERSON, "daily", {}), "a")).id
    await schedules.amend(number, paused=True)
    await schedules.mark_fired(number, FOR_EVER)
    assert [await schedules.inputs_repeat(number, job, ["1"]) for job in "ab"] == [False, True]
    assert await schedules.of_chat(CHAT) == await schedules.everywhere() == [await schedules.get(number)]
    await schedules.remove(number)


async def people(store):
    message = Message("m", Chat.from_key(CHAT), User("leaver")).to_json()
    job = Job("theirs", CHAT, "fake:leaver", "undo", "queue", {"message": message})
    await store.receive(CHAT, lambda inbox: inbox.add("theirs", job))
    await store.jobs.record(await store.jobs.claim("theirs", "me"), {}, done=True, outcome="failed")
    uses = await store.people.use_since(0)
    assert {use.day for use in uses} == {time.time() // 86400} and sum(use.input_tokens for use in uses) == 3
    assert await store.people.setbacks_since(0, 5) == [("theirs", "undo", "failed")]
    assert (await store.people.latest_senders())["fake:leaver"]["id"] == "leaver"
    assert (await store.people.holdings("fake:leaver")).runs == {"theirs"}
    await store.people.forget("fake:leaver")
    assert await store.jobs.get("theirs") is None


async def erasing(store):
    assert (CHAT, "1" * 64) in await store.eraser.contents_in_use()
    await store.eraser.move_chat(CHAT, "fake::moved")
    await store.eraser.erase_chat(CHAT, before_job=99)
    kept, _ = await store.files.of_chat("fake::moved")
    await store.eraser.erase_before(FOR_EVER, keep_files=[kept.id])
    assert [file.id for file in await store.files.of_chat("fake::moved")] == [kept.id]
    assert await store.state.get(f"chat/{CHAT}/note") is None


async def test_every_query_runs(store, monkeypatch):
    untried = set()

    def watched(label, query):
        untried.add(label)
        return lambda *arguments, **named: untried.discard(label) or query(*arguments, **named)

    for group in Records.__subclasses__():
        for name, query in inspect.getmembers(group, inspect.iscoroutinefunction):
            monkeypatch.setattr(group, name, watched(f"{group.__name__}.{name}", query))
    await files_and_conversations(store, await jobs_and_leases(store))
    await settings_and_schedules(store)
    await people(store)
    await erasing(store)
    assert not untried


async def test_a_backup_moves_from_sqlite_to_postgres_through_pg_dump_and_back(server, url, tmp_path):
    def settings(home, address=""):
        return settings_from({"SLASHSHEET_HOME": str(tmp_path / home), "SLASHSHEET_DATABASE_URL": address})

    async def share_and_list(home, address, name):
        async with open_desk(tmp_path / home, SLASHSHEET_DATABASE_URL=address) as desk:
            desk.chat = chat or desk.chat
            await desk.overhear(desk.file(name))
            return desk.chat, (await desk.ask("/files")).text

    chat = None
    chat, _ = await share_and_list("lite", "", "first.csv")
    write_backup(settings("lite"), tmp_path / "1.tar.gz")
    restore_backup(settings("pg", url), tmp_path / "1.tar.gz", replace=False)
    await share_and_list("pg", url, "second.csv")

    copy, dump = server.new_database(), tmp_path / "slashsheet.dump"
    subprocess.run(
        [PROGRAMS / "pg_dump", "--format=custom", "--schema=public", "--file", dump, url], check=True
    )
    subprocess.run(
        [PROGRAMS / "pg_restore", "--clean", "--if-exists", "--no-owner", "--dbname", copy, dump], check=True
    )
    await share_and_list("pg", copy, "third.csv")

    write_backup(settings("pg", copy), tmp_path / "2.tar.gz")
    restore_backup(settings("back"), tmp_path / "2.tar.gz", replace=False)
    _, listed = await share_and_list("back", "", "fourth.csv")
    assert all(f"{name}.csv" in listed for name in ("first", "second", "third", "fourth"))


async def test_a_restore_waits_for_servers_to_stop_and_keeps_what_it_replaces(store, url, tmp_path):
    settings = settings_from({"SLASHSHEET_HOME": str(tmp_path), "SLASHSHEET_DATABASE_URL": url})
    await store.state.put("mark", "saved")
    write_backup(settings, backup := tmp_path / "b.tar.gz")
    await store.state.put("mark", "later")
    await store.leases.beat("worker", 60)
    with pytest.raises(UserError, match="Stop every"):
        restore_backup(settings, backup, replace=True)
    await store.leases.expire("worker")
    with closing(Store(restore_backup(settings, backup, replace=True))) as aside:
        assert (await store.state.get("mark"), await aside.state.get("mark")) == ("saved", "later")
