"""Finding and downloading what people shared."""

from dataclasses import replace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from yarl import URL

from adapters.kit.testing import FakeNotes
from adapters.slack._api import Api
from core.chat import Chat, DeliveryError, File, Reply, UserError
from tests.standins.slack_api import TEAM
from tests.support.drivers.slack import config_for

HTML_EXPORT = b"<html><body><table><tr><td>Sign in to count</td><td>5</td></tr></table></body></html>"


@pytest.fixture
def fetch(slack, host, adapter, tmp_path):
    async def share_and_fetch(content=b"a,b\n1,2\n", limit=10**6, sized=True, **fields):
        await slack.dm("", {"sales.xls": content}, **fields)
        file = host.messages[-1].files[0]
        await adapter.fetch(file if sized else replace(file, size=None), tmp_path / "file", limit)
        return (tmp_path / "file").read_bytes()

    return share_and_fetch


@pytest.fixture
async def elsewhere():
    """A server that is not Slack's, and the Authorization header of each request to it."""
    headers = []

    async def serve(request):
        headers.append(request.headers.get("Authorization"))
        return web.Response(body=b"a,b\n1,2\n")

    app = web.Application()
    app.router.add_get("/file", serve)
    async with TestServer(app) as server:
        yield str(server.make_url("/file")), headers


async def test_a_large_file_arrives_whole(fetch):
    content = bytes(range(256)) * 20_000
    assert await fetch(content, limit=len(content)) == content


async def test_a_stub_is_looked_up(fetch):
    assert await fetch(b"a\n1\n", stub=True) == b"a\n1\n"


@pytest.mark.parametrize("how", [{}, {"sized": False}, {"stub": True}])
async def test_the_sign_in_page_names_the_missing_scope(slack, fetch, tmp_path, how):
    slack.scopes.remove("files:read")
    with pytest.raises(UserError, match="files:read"):
        await fetch(**how)
    assert not (tmp_path / "file").exists()


async def test_html_that_is_really_the_file_passes(fetch):
    assert await fetch(HTML_EXPORT, mimetype="text/html") == HTML_EXPORT
    plain = HTML_EXPORT.replace(b"Sign in to", b"Stock")
    assert await fetch(plain, mimetype="text/html", sized=False) == plain


@pytest.mark.parametrize("sized", [True, False])
async def test_a_file_over_the_limit_is_refused(slack, fetch, sized):
    with pytest.raises(UserError, match=r"sales.xls is too large: the limit is 1 MB"):
        await fetch(b"x" * (2**20 + 1), limit=2**20, sized=sized)
    assert len(slack.called("download")) == (0 if sized else 1)


async def test_a_short_or_failed_download_is_tried_again_later(slack, fetch):
    with pytest.raises(DeliveryError, match="8 of 99 bytes"):
        await fetch(size=99)
    slack.fail("download", status=503)
    with pytest.raises(DeliveryError) as caught:
        await fetch()
    assert not caught.value.permanent


async def test_a_deleted_file_says_so(slack, fetch):
    slack.fail("download", status=404)
    with pytest.raises(UserError, match="deleted"):
        await fetch()


async def test_a_file_on_another_host_is_never_requested(fetch, elsewhere):
    url, headers = elsewhere
    for external in (True, False):
        with pytest.raises(UserError, match="Export it"):
            await fetch(url_private_download=url, is_external=external)
    assert headers == []


async def test_the_token_does_not_follow_a_redirect(fetch, elsewhere):
    url, headers = elsewhere
    assert await fetch(redirect=url) == b"a,b\n1,2\n"
    assert headers == [None]


async def test_which_addresses_count_as_slacks(slack):
    api = Api(config_for(slack))
    await api.aclose()
    trusted = ["https://files.slack.com/x", "https://files.slack-gov.com/x", f"{slack.url}/x"]
    others = ["http://files.slack.com/x", "https://slack.com.example/x", "https://notslack.com/x", "/x"]
    assert [url for url in trusted + others if api.is_slack(URL(url))] == trusted


async def test_a_token_in_a_files_address_is_not_stored(slack, host, adapter):
    await slack.dm("", {"a.csv": b"a"}, url_private_download=f"{slack.url}/a?t=xoxe-123&v=2")
    assert host.messages[0].files[0].locator == f"{slack.url}/a?v=2"


async def test_recent_files_are_peoples_newest_first_threads_included(slack, host, adapter, tmp_path):
    channel = slack.channel()
    first = await slack.share(channel, {"old.csv": b"a"}, events=[])
    await slack.share(channel, {"new.csv": b"a"}, events=[], user="U0OTHER")
    await slack.share(channel, {"threaded.csv": b"a"}, events=[], thread=first.ts)
    await slack.share(channel, {"deleted.csv": b"a"}, events=[], mode="tombstone")
    await slack.mention(channel, "/analyze", thread=first.ts)
    (tmp_path / "analysis.xlsx").write_bytes(b"x")
    await adapter.send(host.messages[0], Reply([File(tmp_path / "analysis.xlsx")]), FakeNotes(), None)
    files = await adapter.recent_files(Chat("slack", channel, TEAM))
    assert [(file.name, file.shared_by.name) for file in files] == [
        ("threaded.csv", "Member"),
        ("new.csv", "Other"),
        ("old.csv", "Member"),
    ]


async def test_a_thread_is_read_again_only_when_it_has_grown(slack, adapter):
    chat = Chat("slack", slack.channel(), TEAM)
    root = await slack.say(chat.id, "figures?")
    for count in (1, 2):
        await slack.share(chat.id, {"a.csv": b"a"}, events=[], thread=root.ts)
        assert len(await adapter.recent_files(chat)) == len(await adapter.recent_files(chat)) == count
    assert len(slack.called("conversations.replies")) == 2


@pytest.mark.parametrize("may_look_up", [True, False])
async def test_an_earlier_file_says_whether_a_member_shared_it(slack, adapter, may_look_up):
    slack.teams["U0GUEST"] = "T0ELSEWHERE"
    chat = Chat("slack", slack.channel(shared=True), TEAM)
    named_team = {} if may_look_up else {"user_team": "T0ELSEWHERE"}
    if not may_look_up:
        slack.scopes.remove("users:read")
    await slack.share(chat.id, {"ours.csv": b"a"}, events=[])
    await slack.share(chat.id, {"theirs.csv": b"a"}, events=[], user="U0GUEST", **named_team)
    assert [file.shared_by.member for file in await adapter.recent_files(chat)] == [False, True]


async def test_without_history_there_are_no_recent_files(slack, adapter):
    assert await adapter.recent_files(Chat("slack", slack.channel("group", member=False), TEAM)) == ()
