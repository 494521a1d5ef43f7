"""The run viewer over HTTP, and in real Chromium."""

import asyncio
import re
import shutil
import signal
import socket
from dataclasses import dataclass
from html import unescape
from pathlib import Path

import aiohttp
import pytest
import pytest_asyncio
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from yarl import URL

from bot.viewer._server import listening
from core.chat import File, Reply, Table, Text
from core.errors import UserError
from core.runs import Request, Run
from core.runs.records._preview import _figure
from core.sheets.writing import Field, Sheet
from core.web._launch import QUIET_FLAGS
from tests.standins.site import CHROMIUM, needs_browser
from tests.support.serve import SLASHSHEET, environment

in_module_loop = pytest.mark.asyncio(loop_scope="module")
HOSTILE = '"><script>document.title="hacked"</script><img src=x class=hacked>'
HOSTILE_NAME = '"><img src=x class=hacked> #1?.html'
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d4948445200000001000000010802000000907753de"
    "0000000c49444154789c63606060000000040001f61738550000000049454e44ae426082"
)
PAGES = (
    "/", "/runs/ask/june", "/runs/close/shared", "/runs/odd/hostile", "/runs/odd/damaged", "/artifacts",
    "/search?text=script", "/artifacts/ask/june/main/regions.xlsx", "/artifacts/ask/june/main/chart.png",
    "/artifacts/odd/hostile/main/cells.csv", "/artifacts/odd/hostile/main/drawing.svg", "/compare",
    "/compare?run=ask/june&run=odd/hostile", "/compare?run=odd/damaged&run=close/shared",
)  # fmt: skip


def begun(home, skill, run_id, text, agent="main", **request):
    run = Run.open(home, skill, run_id, agent)
    run.begin(Request(text, **request), None)
    return run


def make_runs(home):
    for month, profit in (("may", "900"), ("june", "1,200")):
        run = begun(home, "ask", month, f"Profit in {month}?", user="U7")
        run.events.emit("model_call", input_tokens=1500, output_tokens=20)
        run.events.emit("query", sql=f"SELECT sum(Profit) FROM {month}", ranges=["sales.xlsx A1:B9"])
        run.events.emit("model_call", input_tokens=700, output_tokens=5)
        run.artifacts.write_bytes("chart.png", PNG)
        sheets = [
            Sheet("Regions", [Field("Region"), Field("Profit", "decimal", "$#,##0.00")], [["North", 1200.5]]),
            Sheet("Rows", [Field("N", "integer")], [[n] for n in range(500)]),
        ]
        path = run.artifacts.write_workbook("regions.xlsx", sheets)
        run.finish(Reply([Table(["Region", "Profit"], [["North", profit]]), File(path)]))

    east, west = (begun(home, "close", "shared", "/close", agent) for agent in ("east", "west"))
    east.memory.append("rate", currency="EUR")
    east.finish(Reply.of("Closed."))
    west.events.emit("error", message="No EUR rate", traceback="Traceback:\n  KeyError: 'EUR'")
    west.finish(Reply.of("Failed.", ok=False), "No EUR rate")

    run = begun(home, "odd", "hostile", HOSTILE, user=HOSTILE, overrides={HOSTILE: HOSTILE})
    run.events.emit(HOSTILE, sql=HOSTILE, half="\ud83d", items=[1, None], **{HOSTILE: {"a": HOSTILE * 40}})
    run.events.emit("model_call", input_tokens="many")
    for name in (HOSTILE_NAME, "drawing.svg", "fake.png", "broken.xlsx"):
        run.artifacts.write_text(name, HOSTILE)
    run.artifacts.write_text("cells.csv", "Note,N\n<img src=x class=hacked>,1\nb,2\n")
    run.finish(Reply([Text(HOSTILE), Text(HOSTILE, "code"), Table([HOSTILE], [[HOSTILE]])], {"a": HOSTILE}))
    (home / "secret.txt").write_text("canary")
    (run.artifacts.folder / "link.txt").symlink_to(home / "secret.txt")

    run = Run.open(home, "odd", "damaged")
    (run.agent_dir / "events.jsonl").write_text('{"type": "query", "data": 5, "time": "?"}\n{"half')
    (run.agent_dir / "result.json").write_text("{")


@dataclass
class Viewer:
    home: Path
    link: URL
    start: str
    session: aiohttp.ClientSession

    async def get(self, path, **options):
        async with self.session.get(URL(f"{self.start}{path}", encoded=True), **options) as response:
            await response.read()
            return response

    async def text(self, path):
        """The words in a page's main part."""
        html = (await (await self.get(path)).text()).partition("<main>")[2]
        return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())

    async def listed(self, query):
        return re.findall(r'href="/~\w+/runs/\w+/([\w-]+)', await (await self.get(query)).text())


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def viewer(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    make_runs(home)
    cookies = aiohttp.CookieJar(unsafe=True)
    async with listening(home) as link, aiohttp.ClientSession(cookie_jar=cookies) as session:
        start = (await session.get(link)).url
        yield Viewer(home, URL(link), str(start).rstrip("/"), session)


@in_module_loop
async def test_every_page_needs_the_token_which_moves_to_a_cookie(viewer):
    origin, token, root = viewer.link.origin(), viewer.link.query["token"], URL(viewer.start).path
    async with aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar()) as stranger:
        for path in (*PAGES, "/raw/ask/june/main/chart.png", "/?token=wrong", "/?token=é", "/nowhere"):
            for start in (origin, viewer.start):
                async with stranger.get(f"{start}{path}") as response:
                    page = await response.text()
                    assert response.status == 401 and "june" not in page and root not in page, path
        response = await stranger.get(f"{origin}/~old/search?a=1&token={token}", allow_redirects=False)
    assert (response.status, response.headers["Location"]) == (303, f"{root}/search?a=1")
    assert re.search(f"HttpOnly; Path={root}/; SameSite=Lax", response.headers["Set-Cookie"])


@in_module_loop
async def test_other_hosts_and_methods_are_refused(viewer):
    for host, status in (("rebound.test", 403), ("localhost.rebound.test:80", 403), ("localhost:9", 200)):
        assert (await viewer.get("/", headers={"Host": host})).status == status
    assert (await viewer.session.post(f"{viewer.start}/")).status == 405


@in_module_loop
async def test_runs_are_filtered(viewer):
    assert sorted(await viewer.listed("/?skill=ask")) == ["june", "may"]
    assert await viewer.listed("/?status=error") == ["shared"]
    assert await viewer.listed("/?status=unfinished") == ["damaged"]
    assert await viewer.listed("/?text=IN+MAY&from=2001-01-01") == ["may"]
    assert await viewer.listed("/?to=2001-01-01") == []
    assert "isn't a date" in await viewer.text("/?from=soon")
    assert "There is no page" in await viewer.text("/?page=0")


@in_module_loop
async def test_a_long_list_comes_in_pages(viewer):
    for number in range(60):
        (viewer.home / "outputs" / "many" / f"r{number}").mkdir(parents=True)
    try:
        first, second = await viewer.listed("/?skill=many"), await viewer.listed("/?skill=many&page=2")
        assert (len(first), len({*first, *second})) == (50, 60)
        assert '/?skill=many&amp;page=2"' in await (await viewer.get("/?skill=many")).text()
    finally:
        shutil.rmtree(viewer.home / "outputs" / "many")


@in_module_loop
async def test_a_run_shows_queries_tokens_and_each_agents_errors(viewer):
    text = await viewer.text("/runs/ask/june")
    assert "Queries 1 Model calls 2 Tokens in 2,200 Tokens out 25 Errors 0" in text
    assert "SELECT sum(Profit) FROM june ranges sales.xlsx A1:B9" in text
    east, west = (await viewer.text("/runs/close/shared")).split("Agent west error")
    assert "Errors 1" in east and "memory: rate currency EUR" in east and "KeyError" not in east
    assert "KeyError: 'EUR'" in west
    assert (await viewer.get("/runs/ask/july")).status == 404


@in_module_loop
async def test_events_and_memory_are_searched(viewer):
    assert await viewer.listed("/search?text=from+may") == ["may"]
    assert len(await viewer.listed("/search?type=model_call&skill=ask")) == 4
    in_memory, in_events = [
        await viewer.text(f"/search?text=eur&in={where}") for where in ("memory", "events")
    ]
    assert "memory: rate" in in_memory and "KeyError" not in in_memory
    assert "KeyError" in in_events and "memory: rate" not in in_events


@in_module_loop
async def test_two_runs_are_compared(viewer):
    text = await viewer.text("/compare?run=ask/may&run=ask/june")
    assert "queries[0] SELECT sum(Profit) FROM may SELECT sum(Profit) FROM june" in text
    assert "0 differences" in await viewer.text("/compare?run=ask/may&run=ask/may")
    assert "You ticked 3 runs" in await viewer.text("/compare?run=may&run=june&run=shared")


@in_module_loop
async def test_sheets_are_previewed_by_a_child_and_nothing_is_written(viewer, monkeypatch):
    for parser in ("openpyxl.load_workbook", "duckdb.connect"):
        monkeypatch.setattr(parser, None)
    before = sorted(viewer.home.rglob("*"))
    workbook = "/artifacts/ask/may/main/regions.xlsx"
    assert "Regions Rows A B 1 Region Profit 2 North $1,200.50" in await viewer.text(workbook)
    assert "The first 100 of 501 rows" in await viewer.text(f"{workbook}?sheet=Rows")
    assert "2 <img src=x class=hacked> 1 3 b 2" in await viewer.text("/artifacts/odd/hostile/main/cells.csv")
    assert "broken.xlsx is damaged" in await viewer.text("/artifacts/odd/hostile/main/broken.xlsx")
    assert sorted(viewer.home.rglob("*")) == before


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (-1234.565, '"$"#,##0.00;[Red]-"$"#,##0.00', "-$1,234.57"),
        (0.3185, "0.0%", "31.9%"),
        (1200, "#,##0.00\\ [$€-407]", "1,200.00 €"),
        (7, "000", "007"),
        (1234567, '0.0,,"M"', "1234567"),
        (0.1 + 0.2, "General", "0.3"),
    ],
)
def test_figures_follow_their_format(value, number_format, text):
    assert _figure(value, number_format) == text


@in_module_loop
async def test_only_true_images_are_served_inline_and_only_from_the_artifacts(viewer):
    chart = await viewer.get("/raw/ask/june/main/chart.png")
    assert (chart.content_type, chart._body) == ("image/png", PNG)
    for name in ("drawing.svg", "fake.png"):
        headers = (await viewer.get(f"/raw/odd/hostile/main/{name}")).headers
        assert headers["Content-Type"] == "application/octet-stream"
        assert headers["Content-Disposition"].startswith("attachment")
        assert (
            "sandbox" in headers["Content-Security-Policy"] and headers["X-Content-Type-Options"] == "nosniff"
        )
    outside = str(viewer.home / "secret.txt").replace("/", "%2F")
    for name in ("link.txt", "..%2Fresult.json", "../result.json", outside, "a%00b"):
        for kind in ("raw", "artifacts"):
            assert (await viewer.get(f"/{kind}/odd/hostile/main/{name}")).status == 404, name


@in_module_loop
async def test_a_busy_port_is_named(viewer):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="already in use"):
        async with listening(viewer.home, taken.getsockname()[1]):
            pass


@needs_browser
@pytest.mark.slow
@in_module_loop
async def test_the_command_serves_pages_that_fit_a_phone_and_run_and_leak_nothing(viewer):
    from playwright.async_api import async_playwright

    process = await asyncio.create_subprocess_exec(
        *SLASHSHEET, "web", cwd=viewer.home, env=environment(viewer.home), stdout=asyncio.subprocess.PIPE
    )
    try:
        link = URL((await process.stdout.readline()).decode().split()[-1])
        async with async_playwright() as playwright:
            flags = [*QUIET_FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
            browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
            await browse(await browser.new_page(viewport={"width": 360, "height": 740}), link)
            await visit_a_neighbour(await browser.new_page(), link)
    finally:
        process.send_signal(signal.SIGINT)
        exit_code = await process.wait()
    assert exit_code == 0


async def browse(page, link):
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    await page.goto(str(link))
    assert "token" not in page.url and await page.evaluate("document.cookie") == ""
    start = page.url.rstrip("/")

    await page.select_option("[name=skill]", "ask")
    await page.click("text=Filter")
    await page.wait_for_url("**skill=ask**")
    for month in ("may", "june"):
        await page.check(f"[value='ask/{month}']")
    await page.click("text=Compare two ticked runs")
    await page.click("text=chart.png")
    await page.wait_for_url("**/chart.png")
    assert await page.eval_on_selector(".picture img", "image => image.naturalWidth") == 1

    for path in PAGES:
        response = await page.goto(f"{start}{path}")
        assert response.status == 200 and "default-src 'none'" in response.headers["content-security-policy"]
        assert await page.locator("body script, .hacked").count() == 0, path
        assert await page.evaluate("document.documentElement.scrollWidth") <= 360, path
    await page.goto(f"{start}/artifacts?text=.html")
    await page.click(".artifact")
    assert (await page.inner_text("pre"), await page.inner_text("h1")) == (HOSTILE, HOSTILE_NAME)

    light = await page.evaluate("getComputedStyle(document.body).backgroundColor")
    await page.emulate_media(color_scheme="dark")
    assert await page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    assert complaints == []


async def visit_a_neighbour(page, link):
    """Another server on 127.0.0.1 learns neither the token nor the path that it would be sent to."""
    heard = []

    async def neighbour(request):
        heard.append(f"{request.raw_path} {request.raw_headers}")
        return web.Response(text="Hello", content_type="text/html")

    await page.goto(str(link))
    root = URL(page.url).path.rstrip("/")
    async with RawTestServer(neighbour) as server:
        await page.evaluate("address => location.assign(address)", str(server.make_url("/")))
        await page.wait_for_url(str(server.make_url("/")))
        for path in ("/search", "/~/", "/~old/"):
            await page.goto(str(server.make_url(path)))
        assert await page.evaluate("localStorage.length") == 0
    assert len(heard) >= 4 and not [each for each in heard if link.query["token"] in each or root in each]

    for bookmark in ("/?status=error", "/~old/?status=error"):
        await page.goto(f"{link.origin()}{bookmark}", wait_until="commit")
        await page.wait_for_url(f"{link.origin()}{root}/?status=error")
        assert await page.locator("a[href*='/runs/']").all_inner_texts() == ["/close"]
    await page.context.clear_cookies()
    assert (await page.reload()).status == 401
