"""Telegram's users and the real `slashsheet serve`. Each test has its own people, on one shared bot."""

import io
import itertools

import openpyxl
import pytest
import pytest_asyncio

from tests.standins.telegram import TelegramServer
from tests.support.host import eventually
from tests.support.office import holders_of
from tests.support.serve import serving

pytestmark = pytest.mark.asyncio(loop_scope="module")

ADMIN, STRANGER, GROUP = 7, 999, -100123
PEOPLE = range(100, 140)
SALES = b"Region,Product,Sales\nEast,Tea,1200\nWest,Tea,300\nEast,Coffee,55\n"
LONG_MENU = 45
ECHO = "def run(ctx):\n    return repr((ctx.args, [file.name for file in ctx.files]))\n"
_people = iter(PEOPLE)


def write_skills(root):
    """One that shows what it was given, and enough wordy ones to overflow Telegram's menu."""
    (root / "echo").mkdir(parents=True)
    manifest = '{"name": "echo", "entry": "main:run", "description": "Echo", "version": "1.0.0"}'
    (root / "echo/skill.json").write_text(manifest)
    (root / "echo/main.py").write_text(ECHO)
    for number in range(LONG_MENU):
        (root / f"team-{number}").mkdir()
        (root / f"team-{number}/SKILL.md").write_text(
            f"---\nname: team-{number}\ndescription: {'Closes the month. ' * 14}\n---\nClose it.\n"
        )


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def telegram():
    async with TelegramServer() as server:
        yield server


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest_asyncio.fixture(scope="module", loop_scope="module", autouse=True)
async def bot(telegram, home):
    write_skills(home / "skills")
    settings = {
        "SLASHSHEET_ADMINS": f"telegram:{ADMIN}",
        "SLASHSHEET_ALLOW": ",".join(f"telegram:{id_}" for id_ in (*PEOPLE, GROUP)),
        "SLASHSHEET_PACE_SENDS": "false",
    }
    async with serving(home, **telegram.env(), **settings) as bot:
        yield bot


@pytest.fixture
def user():
    return next(_people)


async def test_a_captioned_file_gets_findings_a_chart_and_a_workbook(telegram, user):
    asked = telegram.send_document("Q4 売上.csv", SALES, "/analyze", user=user)
    workbook = await telegram.wait_for_file(asked, ".xlsx")
    text, chart, _ = telegram.replies(asked)
    assert "Q4 売上.csv" in text.text
    assert "1,555" in text.text
    assert (chart.kind, text.previews) == ("photo", False)
    assert workbook.file_name.startswith("Q4 売上")
    assert "Summary" in openpyxl.load_workbook(io.BytesIO(workbook.data)).sheetnames


async def test_a_redelivered_bare_file_is_analysed_once(telegram, user):
    asked = telegram.send_document("sales.csv", SALES, user=user)
    telegram.redeliver()
    await telegram.wait_for_reply(telegram.send_text("/echo last", user=user), "'last'")
    assert sum(sent.file_name.endswith(".xlsx") for sent in telegram.replies(asked)) == 1


async def test_an_album_in_a_groups_topic_is_one_job(telegram, user):
    files = {"old.csv": SALES, "new.csv": SALES.replace(b"55", b"56")}
    first, captioned = telegram.send_album(files, "/echo@SheetBot", user=user, chat=GROUP, topic=44)
    sent = await telegram.wait_for_reply(first, "old.csv")
    assert "new.csv" in sent.text
    assert (sent.topic, sent.reply_to) == (44, captioned["message_id"])
    assert telegram.replies(first) == [sent]


async def test_under_privacy_mode_a_reply_to_the_file_works(telegram, user, monkeypatch):
    monkeypatch.setattr(telegram, "privacy_mode", True)
    shared = telegram.send_document("unseen.csv", SALES, user=user, chat=GROUP)
    asked = telegram.send_text("/echo@SheetBot", user=user, chat=GROUP, reply_to=shared)
    await telegram.wait_for_reply(asked, "unseen.csv")


async def test_a_command_after_an_overheard_file(telegram, user):
    shared = telegram.send_document("overheard.csv", SALES, user=user, chat=GROUP)
    telegram.send_text("thanks!", user=user, chat=GROUP)
    telegram.send_text("/echo", user=user, chat=GROUP)
    sent = await telegram.wait_for_reply(shared, "overheard.csv")
    assert telegram.replies(shared) == [sent]


async def test_a_stranger_is_told_their_id_and_nothing_is_downloaded(telegram):
    asked = telegram.send_document("sales.csv", SALES, "/analyze", user=STRANGER)
    sent = await telegram.wait_for_reply(asked, f"telegram:{STRANGER}")
    assert "admin" in sent.text
    assert {"file_id": asked["document"]["file_id"]} not in telegram.calls_of("getFile")


async def test_only_an_admin_sees_admin_commands_in_help_and_in_the_menu(telegram, user):
    await telegram.wait_for_reply(telegram.send_text("/help", user=ADMIN), "/allow")
    assert "allow" in await telegram.until(lambda: telegram.menus.get(("chat", ADMIN)))
    asked = telegram.send_text("/help", user=user)
    await telegram.wait_for_reply(asked, "/files")
    shown = "".join(sent.text for sent in telegram.replies(asked))
    assert "/analyze" in shown
    assert "/allow" not in shown
    assert "allow" not in telegram.menus["default",]


async def test_a_long_menu_is_shortened_and_keeps_every_command(telegram):
    menu = await telegram.until(lambda: telegram.menus.get(("default",)))
    assert {"analyze", "help", *(f"team_{number}" for number in range(LONG_MENU))} <= set(menu)
    assert menu["team_0"].endswith("…")


async def test_the_welcomes_button_runs_its_command(telegram, user):
    asked = telegram.send_text("/start", user=user)
    welcome = await telegram.wait_for_reply(asked)
    telegram.press(welcome, next(iter(welcome.buttons)), user=user)
    await telegram.wait_for_file(asked)


async def test_bad_files_are_told_why_and_the_next_message_is_served(telegram, user):
    bad = {
        "huge.csv": (b"a,b\n" * (6 * 2**20), "20 MB"),
        "nothing.csv": (b"", "empty"),
        "cut.xlsx": (b"PK\x03\x04" + bytes(200), "damaged"),
        "scan.xlsx": (b"%PDF-1.7\n" + bytes(200), "PDF"),
    }
    for name, (data, cause) in bad.items():
        sent = await telegram.wait_for_reply(telegram.send_document(name, data, user=user), cause)
        assert name in sent.text
    await telegram.wait_for_reply(telegram.send_document("good.csv", SALES, "/echo", user=user), "good.csv")


async def test_a_dash_that_the_client_made_is_a_flag_again(telegram, user):
    await telegram.wait_for_reply(
        telegram.send_text("/echo —flag --other", user=user), "['--flag', '--other']"
    )


async def test_a_table_is_aligned_and_its_cells_stay_text(telegram, user):
    data = b"Name,Sales\n<b>x</b>,1200\n@boss,30\n"
    asked = telegram.send_document("names.csv", data, "/sql select * from data", user=user)
    sent = await telegram.wait_for_reply(asked, "<b>x</b>")
    assert "<pre>" in sent.html
    assert "|" not in sent.text
    assert sent.mentions == []


async def test_one_chats_files_never_reach_another(telegram, user):
    await telegram.wait_for_reply(telegram.send_document("pay.csv", SALES, "/echo", user=user), "pay.csv")
    other = next(_people)
    await telegram.wait_for_reply(telegram.send_text("/analyze", user=other), "needs a spreadsheet")
    assert "pay.csv" not in (await telegram.wait_for_reply(telegram.send_text("/files", user=other))).text


async def test_a_429_and_an_outage_only_delay_the_answer(telegram, user):
    telegram.fail("editMessageText", 429, "Too Many Requests", retry_after=1)
    telegram.fail("editMessageText", 502, "Bad Gateway")
    asked = telegram.send_text("/echo late", user=user)
    sent = await telegram.wait_for_reply(asked, "'late'")
    assert telegram.replies(asked) == [sent]


async def test_the_token_is_in_no_log_reply_or_stored_file(telegram, bot, home, user):
    telegram.fail("download", 502, "Bad Gateway")
    await telegram.wait_for_reply(telegram.send_document("last.csv", SALES, "/echo", user=user), "'last.csv'")
    secret = telegram.token.partition(":")[2]
    assert secret not in bot.log()
    assert not any(secret in sent.text for sent in itertools.chain(*telegram.messages.values()))
    assert not holders_of(home, secret)


NEWER = b"Region,Sales\nEast,4000\nWest,321\n"
SUM = "/sql select sum(Sales) as total from data"


async def with_an_older_file(telegram, **where):
    await telegram.wait_for_reply(telegram.send_document("older.csv", SALES, "/echo", **where), "older.csv")


async def test_a_forward_and_its_comment_are_one_request(telegram, bot, user):
    await with_an_older_file(telegram, user=user)
    comment = telegram.send_text(SUM, user=user)
    telegram.forward_document("newer.csv", NEWER, "FYI", user=user)
    sent = await telegram.wait_for_reply(comment, "4,321")
    await eventually(bot.is_idle)
    assert telegram.replies(comment) == [sent]


async def test_a_forward_that_comes_late_still_gets_its_comments_answer(telegram, user):
    await with_an_older_file(telegram, user=user)
    comment = telegram.send_text(SUM, user=user)
    await telegram.wait_for_reply(comment, "older.csv")
    telegram.forward_document("newer.csv", NEWER, user=user, date=comment["date"] + 1)
    await telegram.wait_for_reply(comment, "4,321")


async def test_a_reply_to_a_file_in_another_topic_uses_it_and_one_in_another_chat_says_why_not(
    telegram, user
):
    shared = telegram.send_document("newer.csv", NEWER, user=user, chat=GROUP, topic=51)
    here = {"user": user, "chat": GROUP, "topic": 52}
    await with_an_older_file(telegram, **here)
    await telegram.wait_for_reply(telegram.reply_from_elsewhere(shared, SUM, **here), "4,321")
    foreign = {**shared, "chat": {**shared["chat"], "id": -100999}}
    await telegram.wait_for_reply(telegram.reply_from_elsewhere(foreign, SUM, **here), "Forward it here")
    await telegram.wait_for_reply(telegram.reply_from_elsewhere(foreign, SUM, user=user), "4,321")


async def test_sql_survives_the_apps_formatting_and_a_full_width_slash(telegram, user):
    await with_an_older_file(telegram, user=user)
    typed = "／sql select Region || '+' || Product as k, 2**3 + 3**2 as n from data where Sales = 55"
    assert "17" in (await telegram.wait_for_reply(telegram.type_text(typed, user=user), "East+Coffee")).text


async def test_a_rich_message_is_answered_and_its_table_is_not_passed_over(telegram, user):
    await with_an_older_file(telegram, user=user)
    command = {"type": "paragraph", "text": SUM}
    await telegram.wait_for_reply(telegram.send(rich_message={"blocks": [command]}, user=user), "1,555")
    cells = [
        [{"text": cell} for cell in row] for row in (("Region", "Sales"), ("North", "5"), ("South", "6"))
    ]
    blocks = [{**command, "text": "/analyze"}, {"type": "table", "cells": cells}]
    await telegram.wait_for_reply(telegram.send(rich_message={"blocks": blocks}, user=user), "pasted")


async def test_a_link_in_a_group_is_not_passed_over(telegram, user):
    here = {"user": user, "chat": GROUP, "topic": 53}
    await with_an_older_file(telegram, **here)
    telegram.send_text("new numbers: https://files.invalid/new.xlsx", **here)
    await telegram.wait_for_reply(telegram.send_text(SUM, **here), "don't fetch files from files.invalid")


async def test_joining_a_group_explains_privacy_mode_only_where_it_hides_files(telegram, monkeypatch):
    seen_anyway = [telegram.add_bot(-201)]
    await telegram.wait_for_reply(telegram.send_text("/help", user=ADMIN))
    monkeypatch.setattr(telegram, "privacy_mode", True)
    seen_anyway.append(telegram.add_bot(-202, status="administrator"))
    telegram.add_bot(-203)
    [advice] = await telegram.until(lambda: telegram.replies(-203))
    assert "privacy mode" in advice.text and "/analyze@" in advice.text
    assert [telegram.replies(joined["chat"]["id"]) for joined in seen_anyway] == [[], []]


async def test_a_request_that_waits_for_a_forward_keeps_its_place_and_its_file(telegram, user):
    await with_an_older_file(telegram, user=user)
    first = telegram.send_text("/echo first", user=user)
    telegram.send_document("later.csv", NEWER, "/echo second", user=user)
    await telegram.wait_for_reply(first, "'second'")
    answers = sorted(telegram.replies(first), key=lambda sent: sent.at)
    assert "'first'" in answers[0].text and "older.csv" in answers[0].text
