"""Real Chromium against two sites on loopback: one that is listed and one that is not."""

import asyncio
import socket
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import pytest
import pytest_asyncio

from core.errors import UserError
from core.sheets import ReadOptions
from core.web import Browser, Guard, SearchPlan, engine_for, read_page_tables, search, typed_tables
from core.web._guard import RefusedError
from tests.standins.site import Site, as_json, needs_browser, redirect, script, table

pytestmark = [needs_browser, pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]
SECONDS = 90
PLAIN = table(["Item", "Price"], ["Tea", "3"], ["Jam", "4"])


@dataclass
class Web:
    browser: Browser
    site: Site
    private: Site
    lookups: list

    async def tables(self, html):
        return await read_page_tables(self.browser, self.site.add(html), SECONDS)

    async def refusal(self, url, seconds=SECONDS):
        with pytest.raises(UserError) as refusal:
            await read_page_tables(self.browser, url, seconds)
        return refusal.value


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def web():
    lookups = []

    async def resolve(name):
        lookups.append(name)
        return ["127.0.0.1"] if name.endswith(".test") else []

    with Site() as site, Site() as private:
        async with Browser({}, Guard([site.host, f"listed.test:{site.port}"], resolve)) as browser:
            yield Web(browser, site, private, lookups)


def values(page, index=0, **options):
    [typed] = typed_tables(page.tables[index], "Table", ReadOptions(**options))
    return [[column.name for column in typed.columns], *typed.rows]


async def test_redirects_to_a_private_host_are_refused(web):
    target = web.private.add(PLAIN)
    for page in (
        redirect(target),
        redirect(web.site.add(redirect(f"http://inner.test:{web.private.port}/"))),
        f"{PLAIN}<meta http-equiv=refresh content='0;url={target}'>",
        f"{PLAIN}<script>location = 'http://0x7f.1:{web.private.port}/'</script>",
    ):
        assert isinstance(await web.refusal(web.site.add(page)), RefusedError), page
    assert web.private.connections == 0


async def test_nothing_in_a_page_reaches_a_private_host(web):
    port = web.private.port
    web.site.pages["/worker.js"] = script(
        f"fetch('http://worker.test:{port}/').catch(() => postMessage('failed'))"
    )
    web.site.pages["/service.js"] = script(
        f"oninstall = (event) => event.waitUntil(fetch('http://service.test:{port}/').catch(() => {{}}))"
    )
    html = f"""{PLAIN}
        <img src="http://image.test:{port}/"><script src="http://script.test:{port}/"></script>
        <iframe src="http://frame.test:{port}/"></iframe><link rel=preconnect href="{web.private.url}">
        <img src="{web.site.add(redirect(f"http://bounced.test:{port}/"))}">
        <script>
        for (const host of ['fetch.test', 'localhost', '2130706433', '[::ffff:127.0.0.1]'])
            fetch(`http://${{host}}:{port}/`, {{mode: 'no-cors'}});
        fetch('https://secure.test:{port}/');
        new WebSocket('ws://socket.test:{port}/');
        new EventSource('http://events.test:{port}/');
        navigator.sendBeacon('http://beacon.test:{port}/');
        new Worker('/worker.js');
        navigator.serviceWorker.register('/service.js');
        open('http://popup.test:{port}/');
        </script>"""
    names = "image script frame bounced fetch secure socket events beacon worker service popup"
    hosts = [*(f"{name}.test" for name in names.split()), "localhost", "127.0.0.1", "[::ffff:7f00:1]"]
    async with web.browser.visit(web.site.add(html), SECONDS):
        while {f"{host}:{port}" for host in hosts} - set(web.browser.refused):
            await asyncio.sleep(0.05)
    assert web.private.connections == 0


async def test_a_page_sends_no_datagrams(web):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        attempts = """async (place) => {
            const peer = new RTCPeerConnection({iceServers: [{urls: `stun:${place}`}]});
            peer.createDataChannel('a');
            await peer.setLocalDescription();
            await new WebTransport(`https://${place}/`).ready.catch(() => {});
            while (peer.iceGatheringState !== 'complete') await new Promise((go) => setTimeout(go, 20));
        }"""
        async with web.browser.visit(web.site.add(PLAIN), SECONDS) as page:
            await page.evaluate(attempts, f"127.0.0.1:{listener.getsockname()[1]}")
        with pytest.raises(BlockingIOError):
            listener.recv(1)


async def test_only_the_guard_looks_names_up_and_only_those_of_the_page(web):
    form = "<form><input name=email><input type=password><input name=address></form>"
    url = web.site.add(PLAIN + form).replace("127.0.0.1", "listed.test")
    assert (await read_page_tables(web.browser, url, SECONDS)).tables
    assert "listed.test" in web.lookups and all(name.endswith(".test") for name in web.lookups)


async def test_tables_are_read_as_a_person_sees_them(web):
    web.site.pages["/rows"] = as_json([["2024-03-01", "$1,200.50"], ["2024-03-02", "($300.00)"]])
    page = await web.tables(f"""
        <title>Results</title><table role=presentation><tr><td>Menu<td>Help<tr><td>a<td>b</table>
        <h2>Fetched</h2><table id=late><tr><th>Day<th>Amount</table>
        <table><caption>Cities</caption><tr><th>City<th hidden>Key<th>People<th>Area km<sup>2</sup>
          <tr><td>New<br>York<td hidden>1<td><span hidden>009</span>8,804<sup><a href=#n>1</a></sup><td>778
          <tr hidden><td>Gone<td>2<td>1<td>1
          <tr><td><img alt=Oslo><td hidden>3<td><input value=709><td>=1+1</table>
        <table><tr><th colspan=3>Plan<tr><th rowspan=2>Item<th colspan=2>2024<tr><th>H1<th>H2
          <tr><th colspan=3>Income<tr><td>Sales<td>10<td>20<tr><td>Fees<td>1<td>n/a
          <tr><th colspan=3>Costs<tr><td>Rent<td>3<td>4<tr><td>Pay<td>5<td>7</table>
        <div role=grid aria-label=Grid aria-rowcount=50>
          <div role=row><b role=columnheader>Part</b><b role=columnheader>Mass</b></div>
          <div role=row><i role=gridcell>Bolt</i><i role=gridcell>5 kg</i></div>
          <div role=row><i role=gridcell>Nut</i><i role=gridcell>6 kg</i></div></div>
        <table><thead><tr><th>Shop<th>Paid</table><table><tr><td>A<td>$5<tr><td>B<td>€6</table>
        <table><tr><th>Founded<td>1901<tr><th>Seat<td>Bonn</table>
        <div id=host></div><div hidden>{PLAIN}</div><iframe src="{web.site.add(PLAIN)}"></iframe>
        <a href=/2 rel=next>2</a>
        <script>
        host.attachShadow({{mode: 'open'}}).innerHTML = '{table(["Code", "Share"], ["007", "12.5%"])}';
        fetch('/rows').then((got) => got.json()).then((rows) => {{
            for (const [day, amount] of rows) late.insertRow().innerHTML = `<td>${{day}}<td>${{amount}}`;
        }});
        </script>""")

    assert [found.name for found in page.tables[:4]] == ["Fetched", "Cities", "Plan", "Grid"]
    assert [values(page, index) for index in range(len(page.tables))] == [
        [["Day", "Amount"], [date(2024, 3, 1), Decimal("1200.50")], [date(2024, 3, 2), -300]],
        [["City", "People", "Area km²"], ["New York", 8804, "778"], ["Oslo", 709, "=1+1"]],
        [
            ["Item", "2024 H1", "2024 H2", "Section"],
            *(["Sales", 10, 20, "Income"], ["Fees", 1, "n/a", "Income"]),
            *(["Rent", 3, 4, "Costs"], ["Pay", 5, 7, "Costs"]),
        ],
        [["Part", "Mass (kg)"], ["Bolt", 5], ["Nut", 6]],
        [["Shop", "Paid"], ["A", "$5"], ["B", "€6"]],
        [["Column A", "Column B"], ["Founded", "1901"], ["Seat", "Bonn"]],
        [["Code", "Share"], ["007", Decimal("0.125")]],
        [["Item", "Price"], ["Tea", 3], ["Jam", 4]],
    ]
    assert [found.unseen_rows for found in page.tables[:4]] == [0, 1, 0, 47]
    assert (page.title, page.hidden_tables, page.has_next) == ("Results", 1, True)
    [plan] = typed_tables(page.tables[2], "Plan", ReadOptions())
    assert any("“n/a” (C3)" in plan.worded(note) for note in plan.notes)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((404, {}, PLAIN), "error 404"),
        ((403, {}, ""), "needs a sign-in"),
        ((200, {"Content-Disposition": "attachment"}, "a,b"), "a file, not a page"),
        (redirect("file:///no-such-file"), "isn't http or https"),
        (f"{PLAIN}<script>JSON.stringify = () => '[]'</script>", "kept me from reading"),
    ],
)
async def test_a_page_that_cannot_be_read_gets_the_cause(web, page, cause):
    assert cause in str(await web.refusal(web.site.add(page)))


async def test_a_page_that_never_comes_is_given_up(web):
    with ExitStack() as stack:
        ours, theirs = map(stack.enter_context, socket.socketpair())
        url = web.site.add(lambda _: ours.recv(1).decode())
        assert "took more than 0.5 seconds" in str(await web.refusal(url, 0.5))
        theirs.send(b" ")


async def test_a_page_that_is_still_loading_is_read_and_said_to_be(web, monkeypatch):
    monkeypatch.setattr("core.web._browser._SETTLE_SECONDS", 0.3)
    page = await web.tables(f"{PLAIN}<script>setInterval(() => fetch('/more'), 50)</script>")
    assert page.tables and page.still_loading


async def test_a_results_page_is_read_by_selectors_and_results_are_opened(web):
    article = web.site.add("<nav>Steel</nav><main><p>Welcome.</p><p>Steel prices rose in May.</p></main>")
    links = {"1": [article, web.private.add("Steel prices"), "javascript:void(0)"], "2": [f"{article}?2"]}

    def results(query):
        items = (f"<li><h3><a href='{url}'>News</a></h3><p>On {query['p']}</li>" for url in links[query["p"]])
        return "".join(items) + ("<a id=more href='?q=x&p=2'>More</a>" if query["p"] == "1" else "")

    template = web.site.add(results) + "?q={query}&p=1"
    engine = engine_for(
        web.browser, template, {"result": "li", "title": "h3", "snippet": "p", "next": "#more"}
    )
    found = await search(web.browser, engine, SearchPlan("steel & prices", pages=5, details=2), print)

    assert {"q": "steel & prices", "p": "1"} in [query for _, query in web.site.requests]
    assert [(hit.snippet, hit.matches, hit.excerpt) for hit in found.hits] == [
        ("On 1", True, "Steel prices rose in May."),
        ("On 1", False, ""),
        ("On 2", False, ""),
    ]
    assert "private or local" in found.hits[1].problem and web.private.connections == 0

    plan = SearchPlan("steel prices", details=1, adaptive=True, enough=2)
    assert [hit.matches for hit in (await search(web.browser, engine, plan, print)).hits] == [
        True,
        False,
        True,
    ]
    with pytest.raises(UserError, match=r"selector in the skill's config\.yaml is wrong"):
        await search(web.browser, engine_for(web.browser, template, {"result": "li["}), plan, print)


@pytest.mark.parametrize(
    ("operator", "missing", "cause"),
    [
        ({}, "playwright", "needs Playwright"),
        ({}, "programs", "There is no browser"),
        ({"executablePath": "/no/such/browser"}, "", "names no program"),
        ({"channel": "safari"}, "", "must be chrome or msedge"),
        ({"executablePath": "false"}, "", "is missing or didn't start"),
    ],
)
async def test_a_missing_part_is_named(web, monkeypatch, tmp_path, operator, missing, cause):
    if missing == "playwright":
        monkeypatch.setitem(sys.modules, "playwright.async_api", None)
    if missing == "programs":
        monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match=cause):
        async with Browser({**operator, "allowed_hosts": [web.site.host]}) as browser:
            await read_page_tables(browser, web.site.url, SECONDS)
