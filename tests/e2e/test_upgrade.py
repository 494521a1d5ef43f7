"""A home folder and a backup that the released program made (see released/make.py) open whole."""

import asyncio
import itertools
import json
import tarfile
from contextlib import nullcontext
from pathlib import Path

import pytest

from core.runs import list_runs
from core.store import Store
from tests.standins.slack_api import Channel
from tests.support.host import eventually
from tests.support.office import ANA, BO, holders_of, open_office
from tests.support.postgres import MISSING, PROGRAMS, postgres
from tests.support.serve import slashsheet

RELEASED = Path(__file__).with_name("released")
GROUP, ADMIN, SHARER, WAITING, REFUSED = -100, 1000, 1001, 1002, 1003
SUM = "/sql select sum(Amount) from data"


def unpack_home(folder):
    with tarfile.open(RELEASED / "home.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "home"


async def test_the_migration_gives_files_their_owners_and_options_their_people(tmp_path):
    store, slack = Store(unpack_home(tmp_path)), json.loads((RELEASED / "slack.json").read_text())
    (sales,) = await store.files.of_chat(f"telegram::{GROUP}")
    assert sales.options == {"": {"decimal": "point"}, f"person telegram:{ADMIN}": {"totals": "keep"}}
    assert [version.number for version in sales.versions] == [1, 2]
    (chat,) = await store.files.chats_holding("slack", slack["file"])
    assert not await store.files.of_chat(chat, f"slack:{BO}")
    assert [file.name for file in await store.files.of_chat(chat, f"slack:{ANA}")] == ["payroll.csv"]
    assert [job.share for job in await store.jobs.unfinished()] == [f"telegram:{WAITING}"] * 3
    store.close()


@pytest.fixture(params=["home", "backup", "backup into PostgreSQL"])
def settings(request, tmp_path):
    """For a server on what the release left in `tmp_path`, which must not expire as the years pass."""
    chosen = {"SLASHSHEET_RETENTION_DAYS": 0, "SLASHSHEET_ADMINS": f"telegram:{ADMIN}"}
    if request.param == "home":
        unpack_home(tmp_path)
        yield chosen
        return
    if "PostgreSQL" in request.param and not PROGRAMS:
        pytest.skip(MISSING)
    with postgres() if "PostgreSQL" in request.param else nullcontext() as server:
        chosen["SLASHSHEET_DATABASE_URL"] = server.new_database() if server else ""
        restored = slashsheet(tmp_path, "restore", RELEASED / "backup.tar.gz", **chosen)
        assert restored.returncode == 0, restored.stderr
        yield chosen


def carry_on(stage):
    """The platforms as the release left them: its ids are taken, and its dialog file is still there."""
    slack, known = stage.slack, json.loads((RELEASED / "slack.json").read_text())
    slack._serial, stage.telegram._message_ids = itertools.count(10_000), itertools.count(10_000)
    stage.telegram.update_ids = itertools.count(10_000)
    stage.telegram.known_chats |= {GROUP, WAITING}
    slack.channels[known["channel"]] = Channel(known["channel"], "group", False, False)
    slack.files[known["file"]] = {"id": known["file"], "name": "payroll.csv", "mode": "hosted", "shares": {}}
    return known["channel"]


@pytest.mark.slow
async def test_all_that_the_release_stored_still_works(tmp_path, settings):
    home, channels = tmp_path / "home", []
    runs = {run.id: run.status for run in list_runs(home)}
    assert len(runs) >= 10
    async with open_office(
        home, before_start=lambda stage: channels.append(carry_on(stage)), **settings
    ) as office:
        telegram = office.telegram

        async def answer(text, words, user=ADMIN):
            return (
                await telegram.wait_for_reply(telegram.send_text(text, user=user, chat=GROUP), words)
            ).text

        await eventually(office.bot.is_idle, 120)
        assert office.stage.seen(WAITING) == ["Echo first.", "Echo second.", "Echo third."]
        assert "sum(Amount)" in await answer("/why", "Behind the last answer")
        assert "totals=keep" in await answer(SUM, "1,500")
        assert "decimal=point" in await answer(SUM, "750", SHARER)
        await answer("/regions", "Orient", SHARER)
        await answer("/undo", "as it was shared")
        await answer("/remember", "GM is gross margin")
        await answer("/fiscal", "April")
        await answer("/schedule", "/regions sales*.csv")
        await answer("/files", "not allowed", REFUSED)
        assert not telegram.downloads
        assert runs.items() <= {run.id: run.status for run in list_runs(home)}.items()

        assert "payroll" not in (await office.slash(channels[0], "/sheet files", BO)).text
        assert "Quillfeather" in (await office.slash(channels[0], "/sql select Name from data")).text
        await office.slack.delete_file("payroll.csv")
        assert not await asyncio.to_thread(holders_of, home, "Quillfeather")
