import pytest

from core.chat import Capabilities, Chat, User
from tests.support.desk import FakePlatform, open_desk
from tests.support.office import holders_of

MEMBER, OUTSIDER = User("U1", member=True), User("W1")
CHANNEL = Chat("fake", "C1")


async def test_a_stranger_is_told_their_id_and_nothing_of_theirs_is_kept(tmp_path):
    async with open_desk(tmp_path) as desk:
        await desk.overhear(desk.file("a.csv"), user="5")
        reply = await desk.ask("/analyze confidential", desk.file("b.csv"), user="5")
        assert "Your id is fake:5" in reply.text and "admin (id 9)" in reply.text
        assert not desk.platform.fetched and not desk.platform.statuses
        assert not await desk.store.files.of_chat(desk.chat.key)
    assert not holders_of(tmp_path, "confidential")


@pytest.mark.parametrize(
    ("allow", "admitted"),
    [
        ("", {"U1"}),
        ("telegram:7", {"U1"}),
        ("fake:U2", set()),
        ("fake:C1", {"U1"}),
        ("fake:W1", {"W1"}),
    ],
)
async def test_members_are_admitted_unless_the_list_narrows_it(tmp_path, allow, admitted):
    platform = FakePlatform(capabilities=Capabilities(knows_members=True))
    async with open_desk(tmp_path, platform, SLASHSHEET_ALLOW=allow) as desk:
        assert {user.id for user in (MEMBER, OUTSIDER) if await desk.host.admits(CHANNEL, user)} == admitted
        assert await desk.host.admits(CHANNEL, User("9"))


async def test_allow_and_deny_are_kept_across_a_restart(tmp_path):
    async with open_desk(tmp_path) as desk:
        assert "for admins" in (await desk.ask("/allow 5")).text
        assert (await desk.ask("/allow 5, fake:C1", user="9")).text == "Allowed: fake:5, fake:C1."
        await desk.ask("/deny 1", user="9")
        assert "always admitted" in (await desk.ask("/deny 9", user="9")).text
        assert "not an id" in (await desk.ask("/allow @someone", user="9")).text
    async with open_desk(tmp_path) as desk:
        assert (await desk.ask("/files", user="5")).ok
        assert (await desk.ask("/files", user="6", chat=CHANNEL)).ok
        assert not (await desk.ask("/files", user="1", chat=CHANNEL)).ok
        assert "Denied: fake:1" in (await desk.ask("/allow", user="9")).text


async def test_a_queued_job_runs_with_its_senders_current_rights(tmp_path):
    async with open_desk(tmp_path) as desk:
        message = desk.message("/analyze", desk.file("a.csv"))
        job = await desk.submit(message)
        await desk.ask("/deny 1", user="9")
        await desk.work(job)
        assert "not allowed" in desk.replies(message)[0].text and not desk.platform.fetched


async def test_commands_can_be_restricted_to_admins_people_or_chats(tmp_path):
    async with open_desk(tmp_path, SLASHSHEET_RESTRICT="Analyze=admin; report=fake:2,fake:C1") as desk:

        async def sees(user, chat=None):
            names = {command.name for command in await desk.host.commands(chat or desk.chat, User(user))}
            return names & {"analyze", "report"}

        assert await sees("1") == set()
        assert await sees("2") == await sees("1", CHANNEL) == {"report"}
        assert await sees("9") == {"analyze", "report"}
        assert "not open to you" in (await desk.ask("", desk.file("a.csv"))).text
        menus = {
            (menu.chat_id, menu.user_id): {c.name for c in menu.commands}
            for menu in await desk.host.menus("fake")
        }
        assert "report" in menus["C1", ""] - menus["", ""] and "allow" in menus["", "9"]


async def test_the_rate_limit_is_per_person_and_spares_stop(tmp_path):
    async with open_desk(tmp_path, SLASHSHEET_RATE_LIMIT=2) as desk:
        assert [(await desk.ask("/files")).ok for _ in range(3)] == [True, True, False]
        assert "2 commands a minute" in (await desk.ask("/files")).text
        assert (await desk.ask("/stop")).ok and (await desk.ask("/files", user="2")).ok
        stranger = [await desk.submit(desk.message("hi", user="5")) for _ in range(3)]
        assert stranger[1] and not stranger[2]


async def test_a_full_queue_refuses_politely_and_still_answers_help(tmp_path):
    async with open_desk(tmp_path, SLASHSHEET_QUEUE_LIMIT=1) as desk:
        waiting = await desk.submit(desk.message("/new"))
        assert "queue is full" in (await desk.ask("/new")).text
        assert (await desk.ask("/help")).ok
        await desk.work(waiting)
        assert (await desk.ask("/new")).ok


async def test_files_and_access_follow_a_chat_to_its_new_id(tmp_path, team_skills):
    async with open_desk(tmp_path, SLASHSHEET_ALLOW="fake:C1", SLASHSHEET_SKILL_PATHS=team_skills) as desk:
        await desk.ask("/append 4", desk.file("a.csv"), chat=CHANNEL)
        await desk.host.chat_moved(CHANNEL, desk.chat)
        assert (await desk.ask("/total")).text.startswith("a.csv: 7")
