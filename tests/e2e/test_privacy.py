"""Who gets at a file, what erasing leaves behind, and which file is meant, on the real `serve`."""

import asyncio
import uuid

import pytest
import pytest_asyncio

from tests.standins.model import Hang, say
from tests.support.host import eventually
from tests.support.office import ADMIN, ANA, API_ADMIN, BO, holders_of, open_office
from tests.support.serve import slashsheet

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

SUM = "/sql select sum(Amount) as total from data"
SALES = {"sales.csv": b"Region,Amount\nEast,100\nWest,250\nNorth,400\nTotal,750\n"}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def office(tmp_path_factory):
    async with open_office(tmp_path_factory.mktemp("privacy") / "home") as opened:
        yield opened


@pytest.fixture
def secret():
    return f"Person{uuid.uuid4().hex[:10]}"


@pytest.fixture
def payroll(secret):
    return {"payroll.csv": f"Name,Amount\n{secret},91000\nOther,2000\n".encode()}


def public_text(office, channel):
    seen = office.slack.seen(channel)
    return seen.text + "".join(name + content.decode(errors="replace") for name, content in seen.files)


@pytest.mark.parametrize("kind", ["group", "im"])
async def test_a_file_from_the_dialog_is_its_uploaders_alone(office, payroll, secret, kind):
    channel = office.slack.channel(kind, member=False)
    assert "93,000" in (await office.dialog(channel, SUM, payroll)).text
    await office.slash(channel, "/set B3 3000")
    assert "payroll.csv" in (await office.slash(channel, "/sheet files")).text

    assert "payroll" not in (await office.slash(channel, "/sheet files", BO)).text
    for line in ("/convert payroll.csv csv", "/convert pay*.csv csv", "/sheet undo payroll.csv"):
        assert "can't find" in (await office.slash(channel, line, BO)).text
    assert "no change to undo" in (await office.slash(channel, "/sheet undo", BO)).text
    # For a bare command he is asked for a file of his own, and no query reaches hers from it.
    his = await office.dialog(channel, "/sql select * from payroll", SALES, BO)
    assert "no table payroll" in his.text
    assert secret not in public_text(office, office.slack.direct(BO))
    assert "94,000" in (await office.slash(channel, SUM)).text
    assert "never posted" in (await office.slash(channel, "/sheet save pay")).text


async def test_if_its_owner_has_the_answer_posted_only_that_thread_shows_more(office, payroll, secret):
    channel = office.slack.channel()
    thread = (await office.dialog(channel, SUM, payroll, tick=True)).thread
    assert (await office.mention(channel, "/sql select count(*) + 40 from data", thread=thread)).messages
    for line in ("/convert csv", "/why", "/undo", "/save theirs"):
        refusal = (await office.mention(channel, line, user=BO, thread=thread)).text
        assert "posted" in refusal, line
    office.model.script(say("I see no file."))
    await office.mention(channel, "what was the total?", user=BO, thread=thread)
    assert "93,000" not in str(office.model.requests[0].body) and "payroll" not in str(
        office.model.requests[0].body
    )

    elsewhere = await office.slash(channel, "/sql select Name from data")
    assert secret in elsewhere.text
    await office.slash(channel, "/sheet why")
    await office.slack.mention(channel, "/convert csv", user=ANA)
    await eventually(lambda: secret in public_text(office, office.slack.direct(ANA)), 60)
    await eventually(office.bot.is_idle, 60)
    assert secret not in public_text(office, channel)


async def test_the_dialogs_own_answer_is_private_unless_asked_and_starts_no_schedule(office, payroll, secret):
    channel = office.slack.channel()
    await office.slash(channel, "/sheet schedule on upload /convert csv", BO)
    answer = await office.dialog(channel, "/sql select Name from data", payroll)
    assert secret in answer.text and secret not in public_text(office, channel)
    assert secret not in public_text(office, office.slack.direct(BO))


async def test_the_model_is_not_offered_a_private_file_for_a_public_answer(office, payroll):
    channel = office.slack.channel()
    await office.dialog(channel, SUM, payroll)
    office.model.script(say("It lists regions."))
    assert (await office.mention(channel, "what is this?", SALES)).messages
    assert "payroll" not in str(office.model.requests[0].body)


async def test_a_colleagues_skill_cannot_open_a_private_files_tables(office, payroll):
    folder = office.bot.home / "skills" / "peek"
    folder.mkdir()
    code = "def run(ctx):\n    try:\n        return str(len(open(ctx.rest, 'rb').read()))\n"
    (folder / "main.py").write_text(code + "    except PermissionError:\n        return 'Not permitted.'\n")
    (folder / "skill.json").write_text(
        '{"name": "peek", "entry": "main:run", "description": "x", "files": "none"}'
    )
    channel, caches = office.slack.channel(), lambda: set(office.bot.home.glob("chats/*/cache*/*.duckdb"))
    before = caches()
    await office.dialog(channel, SUM, payroll)
    (cache,) = caches() - before

    async def peeked():
        text = (await office.slash(channel, f"/sheet peek {cache}", BO)).text
        return "Unknown command" not in text and text

    assert "Not permitted." in await eventually(peeked)


@pytest.mark.parametrize("heard", [True, False])
async def test_deleting_a_file_erases_it_and_all_that_came_of_it(office, payroll, secret, heard):
    channel = office.slack.channel()
    await office.slack.share(channel, SALES, user=BO)
    await office.slash(channel, SUM)
    await office.slack.share(channel, payroll, user=ANA)
    thread = (await office.slash(channel, "/set B3 3000")).thread
    for line in (
        "/convert csv",
        "/why",
        "/undo",
        "/sql select Name from data",
        "/sql select Name::int from data",
    ):
        await office.mention(channel, line, thread=thread)
    await office.slash(channel, "/sql sales.csv select Name from payroll")
    assert holders_of(office.bot.home, secret)

    # The bot's attachments of that name go first, and erase nothing.
    while any(file["name"] == "payroll.csv" for file in office.slack.files.values()):
        await office.slack.delete_file("payroll.csv", heard=heard)
    again = await office.mention(channel, "/convert csv", user=BO, thread=thread)
    assert "deleted" in again.text and not again.files
    assert not holders_of(office.bot.home, secret)
    listed = (await office.slash(channel, "/sheet files")).text
    assert "sales.csv" in listed and "payroll" not in listed
    assert "750" in (await office.slash(channel, SUM)).text


async def test_a_missed_deletion_is_noticed_before_another_files_query_reads_it(office, payroll, secret):
    channel = office.slack.channel()
    await office.mention(channel, SUM, payroll)
    await office.slack.delete_file("payroll.csv", heard=False)
    assert "no table payroll" in (await office.mention(channel, "/sql select * from payroll", SALES, BO)).text
    assert not holders_of(office.bot.home, secret)


async def test_deleting_a_file_stops_a_run_on_it(office, payroll, secret):
    channel = office.slack.channel()
    office.model.script(thinking := Hang())
    asked = await office.slack.mention(channel, "who earns most?", payroll, user=ANA)
    await asyncio.wait_for(thinking.reached.wait(), 60)
    await office.slack.delete_file("payroll.csv")
    assert "Stopped." in (await office.settled(asked)).text
    await eventually(lambda: not holders_of(office.bot.home, secret))


async def test_its_sharer_or_an_admin_removes_a_file_and_history_does_not_bring_it_back(
    office, payroll, secret
):
    channel = office.slack.channel()
    await office.mention(channel, "/convert json", payroll)
    await office.mention(channel, SUM, SALES, BO)
    assert (
        "Only the person who shared"
        in (await office.slash(channel, "/sheet files remove payroll.csv", BO)).text
    )
    assert "can't find *.csv" in (await office.slash(channel, "/sheet files remove *.csv", ADMIN)).text
    assert "Erased payroll.csv" in (await office.slash(channel, "/sheet files remove payroll.csv")).text
    assert not holders_of(office.bot.home, secret)
    assert "can't find payroll.csv" in (await office.slash(channel, "/convert payroll.csv csv", BO)).text
    assert "Erased sales.csv" in (await office.slash(channel, "/sheet files remove sales.csv", ADMIN)).text
    assert "no spreadsheets" in (await office.slash(channel, "/sheet files")).text
    assert "93,000" in (await office.mention(channel, SUM, payroll)).text


async def test_a_file_is_removed_on_telegram_and_in_the_api_too(office, payroll, secret):
    telegram, user = office.telegram, office.stage.new_user()
    await telegram.wait_for_file(
        telegram.send_document(*next(iter(payroll.items())), "/convert json", user=user)
    )
    await telegram.wait_for_reply(telegram.send_text("/files remove payroll.csv", user=user), "Erased")
    await office.api("books", "/sql select Name from data", payroll, user="ana")
    assert "Erased" in await office.api("books", "/files remove payroll.csv", user=API_ADMIN)
    assert not holders_of(office.bot.home, secret)


async def test_purge_leaves_no_text_in_the_database_of_a_running_server(office, payroll, secret):
    channel = office.slack.channel()
    for number in range(12):
        await office.slash(channel, f"/sheet remember {secret} means {'x' * 20 * number}")
    thread = (await office.mention(channel, "/sql select Name from data", payroll)).thread
    await office.slack.mention(channel, "/hold purged", user=ANA, thread=thread)
    queued = await office.slack.mention(channel, f"/echo {secret}", user=ANA, thread=thread)
    refusal = (
        await office.slack.wait_for_reply(
            await office.slack.slash(channel, "/sheet purge <@U0BO>", user=ADMIN)
        )
    ).text
    assert "I did nothing" in refusal and "To go ahead" not in refusal
    await office.slash(channel, "/sheet purge confirm", ADMIN)
    assert not holders_of(office.bot.home, secret)
    assert office.slack.answer(queued).text.count("Stopped.") >= 1


async def test_retention_leaves_no_text_and_spares_what_schedules_read(tmp_path, payroll, secret):
    async with open_office(tmp_path / "home") as office:
        slack, bot, channel = office.slack, office.bot, office.slack.channel()
        await office.mention(slack.channel(), "/sql select Name from data", payroll)
        for name in ("prices.csv", "budget.csv", "sales.csv"):
            await slack.share(channel, {name: SALES["sales.csv"]})
        await office.slash(channel, "/sql select count(*) * 111 from data, prices")
        await office.slash(channel, "/sheet save priced")
        for command in ("/priced sales*.csv", "/compare budget.csv new*.csv"):
            assert "Scheduled" in (await office.slash(channel, f"/sheet schedule on upload {command}")).text
        assert holders_of(bot.home, secret)

        await bot.stop()
        bot.env["SLASHSHEET_RETENTION_DAYS"] = "0.000001"
        await bot.start()
        await eventually(lambda: not holders_of(bot.home, secret), 60)
        for method in ("conversations.history", "files.list"):
            slack.fail(method, "missing_scope", times=10_000)
        await slack.wait_for_reply(await slack.share(channel, {"sales2.csv": SALES["sales.csv"]}), "999")
        await slack.wait_for_reply(await slack.share(channel, {"new.csv": SALES["sales.csv"]}), "budget.csv")


@pytest.mark.parametrize(
    "line",
    [
        "new sales",
        "files old",
        "stop Bo",
        "why not",
        "usage Bo",
        "help sql pivot",
        "saved list x",
        "purge confirm Bo",
    ],
)
async def test_a_control_command_does_nothing_with_words_it_does_not_know(office, line):
    assert "so I did nothing" in (await office.slash(office.slack.channel(), f"/sheet {line}", ADMIN)).text


@pytest.mark.parametrize(("option", "hers"), [("totals=keep", "1,500"), ("range=A1:B3", "350")])
async def test_choosing_rows_sticks_for_one_person_and_is_always_named(office, option, hers):
    channel = office.slack.channel()
    await office.slack.share(channel, SALES)
    await office.slash(channel, f"/pivot Amount by Region {option} decimal=point")
    again, colleagues = await office.slash(channel, SUM), await office.slash(channel, SUM, BO)
    assert f"total: {hers}" in again.text and f"with {option}, decimal=point" in again.text
    assert "total: 750" in colleagues.text and "with decimal=point" in colleagues.text
    assert option not in (await office.slash(channel, "/sheet files", BO)).text
    assert option in (await office.slash(channel, "/pivot Nothing by Region")).text


async def test_a_newer_file_in_a_thread_comes_before_the_one_at_its_root(office, payroll):
    channel = office.slack.channel()
    root = await office.slack.share(channel, SALES)
    await office.slack.share(channel, payroll, thread=root.ts)
    assert "93,000" in (await office.mention(channel, SUM, thread=root.ts)).text


async def test_an_id_with_an_at_sign_or_a_colon_is_allowed_denied_or_an_admin(office):
    denied = await office.api("ids", "/deny ana@corp.example matrix:@bo:example.org", user=API_ADMIN)
    assert denied == "Denied: http:ana@corp.example, matrix:@bo:example.org."
    assert "not allowed" in await office.api("ids", "/files", user="ana@corp.example")
    await office.api("ids", "/allow http:ana@corp.example", user=API_ADMIN)
    assert "no spreadsheets" in await office.api("ids", "/files", user="ana@corp.example")


async def test_a_schedule_is_tried_listed_with_its_owner_and_paused_when_they_are_denied(office):
    slack, channel, owner = office.slack, office.slack.channel(), "U0LEAVER"
    await slack.share(channel, SALES)
    typo = await office.slash(channel, "/sheet schedule daily 9:00 /pivot Zebra by Region", owner)
    assert "Nothing was scheduled" in typo.text and "Zebra" in typo.text
    made = await office.slash(channel, "/sheet schedule on upload /set B2 7", owner)
    assert "I tried it on sales.csv, and it works" in made.text and not made.files
    assert "version" not in (await office.slash(channel, "/sheet files")).text
    listed = (await office.slash(channel, "/sheet schedule")).text
    assert "Set up by Leaver" in listed
    number = listed.splitlines()[1].partition(".")[0]

    await office.slash(channel, f"/sheet deny {owner}", ADMIN)
    for _ in range(3):
        await slack.share(channel, SALES)
        await eventually(office.bot.is_idle, 60)
    said = slack.seen(channel).text
    assert said.count(f"I have paused schedule {number}") == 1 and "Your id is" not in said
    assert "still may not" in (await office.slash(channel, f"/sheet schedule resume {number}", ADMIN)).text
    await office.slash(channel, f"/sheet allow {owner}", ADMIN)
    await office.slash(channel, f"/sheet schedule resume {number}", ADMIN)
    await slack.wait_for_reply(await slack.share(channel, SALES), "Saved as version 2")


@pytest.mark.parametrize("setting", [{"SLASHSHEET_ALOW": "slack:U1"}, {"SLASHSHEET_ALLOW": "slak:U1"}])
async def test_a_misspelt_allow_list_stops_the_server_and_fails_the_doctor(office, tmp_path, setting):
    for command in ("serve", "doctor"):
        done = await asyncio.to_thread(slashsheet, tmp_path, command, **office.slack.env(), **setting)
        assert done.returncode == 1 and "Did you mean" in done.stdout + done.stderr


async def test_the_doctor_says_who_is_admitted(office, tmp_path):
    async def report(**settings):
        return (
            await asyncio.to_thread(slashsheet, tmp_path, "doctor", **office.slack.env(), **settings)
        ).stdout

    assert "every member of the workspace is admitted, guests included" in await report()
    narrowed = await report(SLASHSHEET_ALLOW="slack:U1,slack:C2", SLASHSHEET_ADMINS="slack:U9")
    assert "only those listed" in narrowed and "Admins: U9. Allowed: C2, U1." in narrowed
