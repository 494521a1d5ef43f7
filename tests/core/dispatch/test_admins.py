"""What an admin sees of everyone, and does when someone leaves."""

import asyncio
import time

import openpyxl
import pytest

from core.chat import Chat, DeliveryError
from core.store import Tokens
from tests.support.desk import FakePlatform, open_desk
from tests.support.office import holders_of

ADMIN = {"user": "9", "chat": Chat("fake", "admins", private=True)}


class Reaching(FakePlatform):
    async def direct_chat(self, user_id):
        return Chat("fake", f"with-{user_id}", private=True)


@pytest.fixture
async def firm(tmp_path, team_skills):
    settings = {"SLASHSHEET_SKILL_PATHS": team_skills, "SLASHSHEET_COMPANY_DAILY_TOKENS": 1000}
    (tmp_path / "skills/broken").mkdir(parents=True)
    (tmp_path / "skills/broken/skill.json").write_text("{")
    model = {"SLASHSHEET_MODEL": "small-1", "OPENAI_BASE_URL": "http://model.invalid/v1"}
    async with open_desk(tmp_path, Reaching(), **settings, **model) as desk:
        yield desk


async def test_status_and_usage_count_what_happened_and_the_cap_holds_for_all(firm):
    group = firm.new_chat(private=False)
    await firm.ask("/files")
    failed = await firm.submit(firm.message("/undo"))
    await firm.work(failed)
    firm.platform.send_faults.append(DeliveryError("no", permanent=True))
    await firm.ask("/files", user="2")
    await firm.ask("/files", user="5")
    await firm.store.usage.record("a", group.key, "fake:2", Tokens(700, 300))
    assert "Everyone together has used" in (await firm.ask("why did margin fall?")).text
    await firm.submit(firm.message("/new"))

    assert "for admins" in (await firm.ask("/status")).text
    status = (await firm.ask("/status", **ADMIN)).text
    assert (
        "Answered: 1. Failed: 3. Undelivered: 1. Refused: 1." in status
        and f"undo: failed, run {failed.id}" in status
    )
    for words in (
        "✓ fake",
        "Running: 0. Waiting: 1.",
        "⚠ small-1: 1,000 of 1,000",
        "⚠ broken failed to load",
    ):
        assert words in status

    assert "for admins" in (await firm.ask("/usage all")).text
    assert "own chat" in (await firm.ask("/usage all", user="9")).text
    report = await firm.ask("/usage all 7 days", **ADMIN)
    book = openpyxl.load_workbook(report.attachments[0].path)
    assert list(book["People"].values)[1:3] == [
        ("user2", "fake:2", 1, 0, 1, 700, 300),
        ("user1", "fake:1", 6, 4, 0, 0, 0),
    ]
    assert list(book["Chats"].values)[1] == (group.key, 8, 5, 1, 700, 300)
    assert list(book["Days"].values)[1][0].timetuple()[:3] == time.gmtime()[:3]


async def test_a_leavers_schedules_are_listed_and_passed_on_and_their_data_erased(firm):
    own, group = firm.new_chat(), firm.new_chat(private=False)
    await firm.ask("/remember Quillfeather is my code name", chat=own)
    await firm.ask(
        "/schedule on upload /total", firm.file("mine.csv", "Item,Amount\nQuillfeather,1\n"), chat=own
    )
    await firm.ask("/total", firm.file("hers.csv", "Item,Amount\nQuillfeather,2\n"))
    await firm.ask("/total", user="2")
    await firm.ask("/append 4", firm.file("kept.csv", by="2"), user="2")
    await firm.ask("/append 5 kept.csv")
    await firm.ask("/sql select 'Quillfeather'")
    await firm.ask("/schedule on upload /total")
    (in_own, in_group), command = await firm.store.schedules.everywhere(), "/person fake:1"

    assert "own chat" in (await firm.ask(command, user="9")).text
    for listing in ("/person", command):
        shown = (await firm.ask(listing, **ADMIN)).text
        assert (
            "user1 (fake:1)" in shown and f"Schedule {in_group.id}, in {group.id}, on upload: /total" in shown
        )
    await firm.store.schedules.amend(in_group.id, paused=True)
    assert "don't know fake:7" in (await firm.ask(f"{command} takeover for 7", **ADMIN)).text
    taken = (await firm.ask(f"{command} takeover for 2", **ADMIN)).text
    assert (
        f"Schedule {in_own.id} stays" in taken and f"{in_group.id} now runs with the rights of user2" in taken
    )
    assert (
        "Set up by user2" in (listed := (await firm.ask("/schedule", user="2")).text)
        and "Paused" not in listed
    )

    assert "To go ahead" in (await firm.ask(f"{command} erase", **ADMIN)).text
    assert "did nothing" in (await firm.ask(f"{command} erase files", **ADMIN)).text
    assert await asyncio.to_thread(holders_of, firm.store.home, "Quillfeather")
    assert "Erased" in (await firm.ask(f"{command} erase confirm", **ADMIN)).text
    assert not await asyncio.to_thread(holders_of, firm.store.home, "Quillfeather")
    files = (await firm.ask("/files", user="2")).text
    assert (
        "kept.csv" in files
        and "by someone who left" in files
        and "hers.csv" not in files
        and "user1" not in files
    )
    assert [each.id for each in await firm.store.schedules.everywhere()] == [in_group.id]
    assert "nothing of fake:1" in (await firm.ask(command, **ADMIN)).text


async def test_a_stranger_asks_once_a_day_and_someone_denied_cannot(firm):
    def requests():
        return [reply for to, reply in firm.platform.sent if not to]

    (button,) = (await firm.ask("/analyze", user="5")).buttons
    firm.platform.send_faults.append(DeliveryError("blocked", permanent=True))
    assert "could not reach" in (await firm.ask(button.command, user="5")).text
    assert "I have asked" in (await firm.ask(button.command, user="5")).text
    assert "already" in (await firm.ask(button.command, user="5")).text
    (request,) = requests()
    assert "user5 (fake:5) asks" in request.text
    await firm.ask(request.buttons[0].command, **ADMIN)
    assert (await firm.ask(button.command, user="5")).ok and (await firm.ask("/files", user="5")).ok

    await firm.ask("/deny 6", **ADMIN)
    refusal = await firm.ask(button.command, user="6")
    assert not (refusal.ok or refusal.buttons) and len(requests()) == 1
