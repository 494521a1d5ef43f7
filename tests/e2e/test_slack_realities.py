"""What real workspaces do to a bot, through `slashsheet serve` on Enterprise Grid."""

import asyncio

import pytest
import pytest_asyncio

from tests.standins.slack import MEMBER, SlackServer
from tests.standins.slack_api import NO_THREADS, THREAD_ONLY
from tests.support.host import eventually
from tests.support.serve import serving, slashsheet
from tests.support.timers import short_timers

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

OLD, NEW = {"old.csv": b"Item,Amount\nTea,111\nNut,222\n"}, {"new.csv": b"Item,Amount\nTea,444\nNut,333\n"}
OLD_TOTAL, NEW_TOTAL = "333", "777"
SUM = "/sql select sum(Amount) as total from data"
SHARE_SECONDS = 1.5


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def bot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grid")
    async with SlackServer() as slack:
        slack.courier.ack_timeout = slack.trigger_seconds = 30
        slack.enterprise, slack.sister_teams = "E0ORG", {"T0SISTER"}
        timers = short_timers(folder, slack={"share_seconds": SHARE_SECONDS})
        async with serving(folder / "home", **timers, **slack.env(), SLASHSHEET_PACE_SENDS="0") as started:
            await slack.connected()
            started.slack = slack
            yield started


@pytest.fixture
def slack(bot):
    yield bot.slack
    bot.slack.scan_seconds = 0
    assert not bot.slack.violations


@pytest_asyncio.fixture(loop_scope="module")
async def channel(slack):
    """With an older file in it."""
    await slack.share(channel := slack.channel(), OLD)
    return channel


async def answer(slack, asking, containing="", files=0):
    return await slack.wait_for_reply(await asking, containing, files)


async def test_an_upload_under_a_long_scan_arrives_once(slack, bot, channel):
    slack.scan_seconds = SHARE_SECONDS * 1.5
    request = await slack.mention(channel, "/chart Amount by Item")
    await slack.wait_for_reply(request, files=1)
    await eventually(bot.is_idle)
    await asyncio.sleep(slack.scan_seconds)
    shown = slack.answer(request)
    names = [name for name, _ in shown.files]
    assert len(names) == len(set(names)) and any(name.endswith(".png") for name in names)
    assert "couldn't attach" not in shown.text


async def test_a_colleague_of_a_sister_workspace_may_press_a_button_and_an_outsider_may_not(slack):
    slack.teams |= {"U0SISTER": "T0SISTER", "U0OUTSIDER": "T0ELSEWHERE"}
    channel = slack.channel(shared=True)
    button = (await answer(slack, slack.mention(channel, SUM), "Upload")).messages[0]
    await answer(slack, slack.press(channel, button, "Upload", user="U0OUTSIDER"), "not allowed")
    pressed = await slack.press(channel, button, "Upload", user="U0SISTER")
    await answer(slack, slack.submit_dialog(pressed, NEW, user="U0SISTER"), NEW_TOTAL)


@pytest.mark.parametrize("ask", ["slash", "mention"])
async def test_a_channel_without_threads_gets_the_answer_and_its_file(slack, ask):
    channel = slack.channel(rule=NO_THREADS)
    await slack.share(channel, OLD)
    await getattr(slack, ask)(channel, "/convert xlsx")
    await eventually(lambda: slack.seen(channel).files)
    shown = slack.seen(channel)
    assert "old" in shown.text and not any("thread_ts" in message for message in shown.messages)


@pytest.mark.parametrize(("rule", "ask"), [(THREAD_ONLY, "slash"), ("ekm_access_denied", "mention")])
async def test_where_posting_is_restricted_the_requester_still_gets_it_all(slack, rule, ask):
    channel, user = slack.channel(rule=rule), f"U0{ask.upper()}"
    await slack.share(channel, OLD)
    await getattr(slack, ask)(channel, "/convert xlsx", user=user)
    direct = slack.direct(user)
    await eventually(lambda: slack.seen(direct).files)
    assert rule in slack.seen(direct).text and slack.seen(channel).messages == []


async def test_a_forwarded_file_is_used_with_the_command_or_before_it(slack, channel):
    elsewhere = await slack.share(slack.channel(), NEW, user="U0OTHER")
    await answer(slack, slack.forward(elsewhere, channel, f"!{SUM[1:]}"), NEW_TOTAL)
    await slack.share(channel := slack.channel(), OLD)
    await slack.forward(elsewhere, channel, "the latest")
    await answer(slack, slack.slash(channel, SUM), NEW_TOTAL)


@pytest.mark.parametrize("events", [None, ()], ids=["heard", "found in history"])
async def test_a_google_sheet_is_not_passed_over_for_an_older_file(slack, channel, events):
    await slack.share_google_sheet(channel, "Budget 2027", "https://files.invalid/1AbC", events=events)
    text = (await answer(slack, slack.slash(channel, SUM))).text
    assert "don't fetch files from files.invalid" in text and OLD_TOTAL not in text


@pytest.mark.parametrize("events", [None, ()], ids=["heard", "found in history"])
async def test_pasted_cells_are_not_passed_over_for_an_older_file(slack, channel, events):
    await slack.paste(channel, "", [["Item", "Amount"], ["Tea", 5], ["Nut", None], ["Fig", 0]], events=events)
    text = (await answer(slack, slack.slash(channel, SUM))).text
    assert "pasted" in text and OLD_TOTAL not in text


async def test_cells_pasted_with_the_command_are_not_passed_over(slack, channel):
    asked = slack.paste(channel, "!analyze", [["Item", "Amount"], ["Tea", 5], ["Fig", 7]])
    text = (await answer(slack, asked)).text
    assert "pasted" in text and OLD_TOTAL not in text


@pytest.mark.parametrize("how", ["event", "missed event", "message"])
async def test_a_deleted_file_is_not_served(slack, how):
    shared = await slack.share(channel := slack.channel(), NEW)
    await answer(slack, slack.mention(channel, SUM), NEW_TOTAL)
    await (
        slack.delete_message(shared)
        if how == "message"
        else slack.delete_file("new.csv", heard=how == "event")
    )
    text = (await answer(slack, slack.mention(channel, SUM, user="U0OTHER"))).text
    assert NEW_TOTAL not in text and ("needs a spreadsheet" in text or "deleted" in text)


async def test_a_file_from_the_dialog_stays_its_uploaders(slack):
    channel = slack.channel()
    asked = slack.submit_dialog(await slack.slash(channel, SUM), NEW)
    assert (await answer(slack, asked, NEW_TOTAL)).messages == []
    await answer(slack, slack.mention(channel, SUM, user="U0OTHER"), "needs a spreadsheet")
    await slack.mention(channel, "/convert xlsx")
    await eventually(lambda: slack.seen(slack.direct(MEMBER)).files)
    public = slack.seen(channel)
    assert public.files == [] and NEW_TOTAL not in public.text and "new." not in public.text


async def test_a_private_answer_in_a_public_thread_keeps_its_follow_ups_private(slack):
    channel, user = slack.channel(), "U0SHY"
    asked = await slack.mention(channel, SUM, user=user)
    button = (await slack.wait_for_reply(asked, "Upload")).messages[0]
    pressed = await slack.press(channel, button, "Upload", user=user)
    await answer(slack, slack.submit_dialog(pressed, NEW, user=user), NEW_TOTAL)
    await slack.mention(channel, SUM, user=user, thread=asked.thread)
    await eventually(lambda: NEW_TOTAL in slack.seen(channel).text + slack.seen(slack.direct(user)).text)
    assert NEW_TOTAL not in slack.seen(channel).text


async def test_a_full_width_slash_is_a_slash(slack):
    await answer(slack, slack.dm(f"／{SUM[1:]}", NEW, user="U0WIDE"), NEW_TOTAL)


async def test_the_doctor_names_the_guests(slack, tmp_path):
    slack.guests.add("U0AUDITOR")
    done = await asyncio.to_thread(slashsheet, tmp_path, "doctor", **slack.env())
    assert "guests count as members" in done.stdout and "slack:U0AUDITOR" in done.stdout


async def test_forty_team_skills_leave_the_common_commands_their_slots(tmp_path):
    for number in range(40):
        (skill := tmp_path / "home" / "skills" / f"team-{number}").mkdir(parents=True)
        (skill / "SKILL.md").write_text(f"---\nname: team-{number}\ndescription: Ours\n---\nClose it.\n")
    printed = (await asyncio.to_thread(slashsheet, tmp_path, "slack", "manifest")).stdout
    assert all(f'"/{name}"' in printed for name in ("analyze", "pivot", "chart", "sql", "team-0"))
    assert "/webtable" not in printed
