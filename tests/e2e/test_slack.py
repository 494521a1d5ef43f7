"""The real `slashsheet serve` and Slack's own SDKs, against the stand-in."""

import asyncio
import io
import json

import openpyxl
import pytest
import pytest_asyncio

from tests.standins.slack import MEMBER, SlackServer
from tests.standins.slack_api import APP_TOKEN, BOT_TOKEN, CONFIG_TOKEN, REFRESH_TOKEN, SIGNING_SECRET
from tests.standins.slack_rules import manifest_errors, pings, walk
from tests.support.host import eventually
from tests.support.serve import serving, slashsheet
from tests.support.timers import short_timers

pytestmark = pytest.mark.asyncio(loop_scope="module")

ADMIN = "U0ADMIN"
SALES = {
    "sales.csv": b"Date,Region,Amount\n"
    + b"".join(b"2025-%02d-15,%s,%d\n" % (n, (b"West", b"East")[n % 2], n * 10) for n in range(1, 13))
}
TOTAL = "780"
SUM = "/sql select sum(Amount) as total from data"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def server():
    async with SlackServer() as slack:
        slack.courier.ack_timeout = slack.trigger_seconds = 30
        yield slack


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """With a team skill whose name Slack reserves."""
    home = tmp_path_factory.mktemp("slack") / "home"
    skill = home / "skills" / "remind"
    skill.mkdir(parents=True)
    manifest = {
        "name": "remind",
        "version": "1",
        "entry": "main:run",
        "description": "Close",
        "files": "none",
    }
    (skill / "skill.json").write_text(json.dumps(manifest))
    (skill / "main.py").write_text("def run(ctx):\n    return 'The books are closed.'\n")
    return home


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def bot(server, home):
    settings = {"SLASHSHEET_ADMINS": f"slack:{ADMIN}", "SLASHSHEET_PACE_SENDS": "0"}
    timers = short_timers(home.parent, slack={"share_seconds": 1})
    async with serving(
        home, **timers, **server.env(), **settings, SLACK_SIGNING_SECRET=SIGNING_SECRET
    ) as started:
        await server.connected()
        yield started


@pytest.fixture
def slack(server, bot):
    yield server
    server.faults.clear()
    assert not server.violations
    assert BOT_TOKEN not in bot.log() and APP_TOKEN not in bot.log()


async def command_line(home, *arguments, **settings):
    done = await asyncio.to_thread(slashsheet, home.parent, *arguments, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout, done.stderr


async def settled(slack, request):
    """A conversation's jobs run in order, so anything still to come is there before this answer."""
    last = await slack.mention(request.channel, "/sql select 'last' as marker", thread=request.thread)
    await slack.wait_for_reply(last, "marker")
    return slack.answer(request)


async def test_analyze_in_a_channel(slack):
    channel = slack.channel()
    await slack.share(channel, SALES, user="U0OTHER")
    answer = await slack.wait_for_reply(await slack.slash(channel, "/analyze"), files=2)
    root, attachments = answer.messages
    assert all(words in answer.text for words in ("sales.csv", "A1:C13", TOTAL, "shared by Other"))
    assert TOTAL in root["text"] and attachments["thread_ts"] == root["ts"]
    by_kind = {name.rpartition(".")[2]: content for name, content in answer.files}
    assert by_kind["png"].startswith(b"\x89PNG")
    assert "Summary" in openpyxl.load_workbook(io.BytesIO(by_kind["xlsx"])).sheetnames

    follow_up = await slack.say(channel, f" {SUM}", thread=answer.thread)
    await slack.wait_for_reply(follow_up, TOTAL)
    await slack.wait_for_reply(await slack.say(channel, "and now?", thread=answer.thread), "which figure")
    again = await slack.wait_for_reply(await slack.slash(channel, SUM), TOTAL)
    assert "Using sales.csv" in again.text


async def test_help_shows_admin_commands_only_to_an_admin(slack):
    channel = slack.channel("group", member=False)
    admins = await slack.wait_for_reply(await slack.slash(channel, "/help", user=ADMIN))
    members = await slack.wait_for_reply(await slack.slash(channel, "/sheet help"))
    assert "/analyze" in admins.text and "/sheet allow" in admins.text and admins.messages == []
    assert "/analyze" in members.text and "/sheet allow" not in members.text
    await slack.wait_for_reply(await slack.dm("help"), "/analyze")
    await slack.wait_for_reply(await slack.mention(slack.channel(), "help"), "/analyze")


async def test_the_sample_leads_to_a_first_analysis(slack):
    channel = slack.channel(member=False)
    await slack.wait_for_reply(await slack.slash(channel, "/sheet sample"), files=1)
    await slack.wait_for_reply(await slack.slash(channel, "/analyze"), files=2)


async def test_typed_text_survives_slacks_markup_and_curly_quotes(slack):
    typed = "/sql ```select sum(Amount) as t from data where Region = ‘West’ and Amount &gt; 20```"
    await slack.wait_for_reply(await slack.mention(slack.channel(), typed, SALES), "400")


async def test_a_file_shared_without_text_is_accepted(slack):
    await slack.wait_for_reply(await slack.dm("", SALES, user="U0SILENT"), TOTAL, files=2)


async def test_a_file_from_before_the_bot_was_there_is_found(slack):
    channel = slack.channel(member=False)
    await slack.share(channel, SALES)
    await slack.wait_for_reply(await slack.slash(channel, SUM), TOTAL)


async def test_with_no_file_a_dialog_asks_and_a_button_stands_in_for_it(slack):
    channel = slack.channel()
    asking = await slack.wait_for_reply(await slack.mention(channel, SUM), "Upload")
    pressed = await slack.press(channel, asking.messages[0], "Upload")
    await slack.wait_for_reply(await slack.submit_dialog(pressed, SALES), TOTAL)


async def test_the_sign_in_page_is_not_analysed(slack):
    slack.scopes.remove("files:read")
    try:
        await slack.wait_for_reply(await slack.mention(slack.channel(), "/analyze", SALES), "files:read")
    finally:
        slack.scopes.add("files:read")


@pytest.mark.parametrize("events", [("message", "app_mention"), ("app_mention", "message"), ("app_mention",)])
async def test_a_mention_runs_once_with_its_file_in_any_order(slack, events):
    request = await slack.mention(slack.channel(), SUM, SALES, events=events)
    await slack.wait_for_reply(request, TOTAL)
    assert (await settled(slack, request)).text.count(TOTAL) == 1


async def test_a_retry_is_processed_and_a_repeat_is_not(slack):
    channel = slack.channel()
    request = await slack.mention(channel, SUM, SALES, events=["message"], missed=1)
    await slack.wait_for_reply(request, TOTAL)
    await slack.redeliver(request)
    assert (await settled(slack, request)).text.count(TOTAL) == 1


async def test_an_upload_that_never_appears_is_sent_again(slack):
    slack.lose_shares = 1
    request = await slack.mention(slack.channel(), "/convert xlsx", SALES)
    assert len((await slack.wait_for_reply(request, files=1)).files) == 1 and slack.lose_shares == 0


async def test_in_other_peoples_dm_it_responds_privately_and_sends_files_directly(slack):
    user = "U0DIRECT"
    request = await slack.slash(slack.channel("im", member=False), "/analyze", user=user)
    await slack.submit_dialog(request, SALES, user=user)
    assert (await slack.wait_for_reply(request, TOTAL)).messages == []
    await eventually(lambda: len(slack.seen(slack.direct(user)).files) == 2)


async def test_a_reserved_name_is_left_out_of_the_manifest_and_still_runs(slack, home):
    out, err = await command_line(home, "slack", "manifest")
    manifest = json.loads(out)
    names = [entry["command"] for entry in manifest["features"]["slash_commands"]]
    assert manifest_errors(manifest) == [] and "/analyze" in names and "/remind" not in names
    assert "/sheet remind" in err
    await slack.wait_for_reply(await slack.slash(slack.channel(), "/sheet remind"), "The books are closed.")


async def test_sync_keeps_its_rotated_token_between_runs(server, home):
    tokens = {"SLACK_CONFIG_TOKEN": CONFIG_TOKEN, "SLACK_CONFIG_REFRESH_TOKEN": REFRESH_TOKEN}
    for outcome in ("Registered", "up to date"):
        out, err = await command_line(home, "slack", "sync", **server.env(), **tokens)
        assert outcome in out and "xoxe" not in out + err
    assert "/help" in [entry["command"] for entry in server.manifest["features"]["slash_commands"]]


async def test_an_oversized_file_is_told_the_limit_and_the_next_is_served(slack):
    channel = slack.channel()
    await slack.wait_for_reply(await slack.mention(channel, "/analyze", SALES, size=10**10), "limit")
    await slack.wait_for_reply(await slack.mention(channel, SUM, SALES), TOTAL)


async def test_a_table_is_laid_out_and_its_cells_stay_text(slack):
    files = {"<!here>.csv": b"Name,Amount\n<!channel>,1\n*bold*,2\n"}
    request = await slack.mention(slack.channel(), "/sql select * from data", files)
    answer = await slack.wait_for_reply(request, "<!channel>")
    assert "*bold*" in answer.text and "|" not in answer.text and pings(answer.messages) == []
    assert any(node.get("type") == "rich_text_preformatted" for node in walk(answer.messages))


async def test_one_chats_file_never_reaches_another(slack):
    await slack.wait_for_reply(await slack.dm(SUM, SALES, user="U0FIRST"), TOTAL)
    answer = await slack.wait_for_reply(await slack.dm("/analyze sales.csv", user="U0SECOND"))
    assert "can't find sales.csv" in answer.text and answer.files == []


async def test_an_external_user_is_refused_and_nothing_of_theirs_is_read(slack):
    slack.teams["U0GUEST"] = "T0ELSEWHERE"
    channel, downloads = slack.channel(shared=True), len(slack.called("download"))
    await slack.wait_for_reply(await slack.mention(channel, SUM, SALES, user="U0GUEST"), "not allowed")
    await slack.wait_for_reply(await slack.mention(channel, SUM, user=MEMBER), "needs a spreadsheet")
    assert len(slack.called("download")) == downloads


async def test_signed_http_reaches_the_same_server(slack, bot):
    slack.courier.events_url = f"{bot.url}/slack/events"
    try:
        await slack.wait_for_reply(await slack.mention(slack.channel(), SUM, SALES), TOTAL)
    finally:
        slack.courier.events_url = ""
