"""Searching through a stand-in for SearXNG, which needs no browser."""

import asyncio

import pytest

from core.errors import UserError
from core.web import Browser, Guard, SearchPlan, engine_for, search
from core.web._fetch import fetch
from core.web._guard import RefusedError
from core.web._proxy import Proxy
from core.web._relevance import excerpt, matches, terms_of
from tests.standins.site import Site, as_json, redirect


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def private():
    with Site() as site:
        yield site


def searxng(site, *pages):
    """Each page is a list of titles, or a raw answer. Past the last page, the last is repeated."""

    def answer(query):
        page = pages[min(int(query["pageno"]), len(pages)) - 1]
        if not isinstance(page, list):
            return page
        return as_json({"results": [{"title": title, "url": f"{site.url}/{title}"} for title in page]})

    site.pages["/search"] = answer


async def find(site, query="steel", url=None, operator=None, **plan):
    async with Browser({"allowed_hosts": [site.host], **(operator or {})}) as browser:
        return await search(
            browser, engine_for(browser, url or site.url, {}), SearchPlan(query, **plan), print
        )


def titles(found):
    return [hit.title for hit in found.hits]


async def test_pages_are_joined_without_repeats_and_end_with_the_engines(site):
    searxng(site, ["a", "b"], ["b", "c"], ["d"])
    assert titles(await find(site)) == ["a", "b"]
    assert titles(await find(site, pages=2)) == ["a", "b", "c"]
    found = await find(site, "a&b=ü", url=f"{site.url}/search?language=de", pages=9)
    assert (titles(found), found.pages) == (["a", "b", "c", "d"], 3)
    assert site.requests[-1] == ("/search", {"language": "de", "q": "a&b=ü", "format": "json", "pageno": "4"})


async def test_an_adaptive_search_stops_at_enough_matches_or_at_its_limits(site):
    searxng(site, ["wood", "steel-1"], ["glass"], ["steel-2"], ["steel-3"])
    found = await find(site, adaptive=True, enough=2)
    assert (found.pages, found.matching) == (3, 2)
    assert (await find(site, adaptive=True, max_pages=2)).pages == 2
    late = await find(site, adaptive=True, seconds=0)
    assert (late.pages, late.warnings) == (1, ["I stopped after 0 seconds."])


async def test_results_survive_a_later_page_failing_and_a_missing_browser(site):
    searxng(site, ["a"], (429, {}, ""))
    found = await find(site, pages=2, details=1, operator={"executablePath": "/no/such/browser"})
    assert titles(found) == ["a"]
    assert "opened no result" in found.warnings[0] and "error 429" in found.warnings[1]


async def test_results_that_are_no_web_links_are_dropped(site):
    odd = [None, {"url": "file:///a"}, {"url": 5}, {"title": "No link"}, {"url": site.url, "title": "\ud83d"}]
    searxng(site, as_json({"results": odd}))
    assert titles(await find(site)) == ["?"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((403, {}, ""), "add json to search.formats"),
        ("<p>Hello", "didn't answer as SearXNG does"),
        (as_json([]), "didn't answer as SearXNG does"),
        (as_json({"results": [], "unresponsive_engines": [["a", "timeout"]]}), "sources didn't answer"),
        (redirect("/search?pageno=1"), "redirects in a loop"),
        (redirect("file:///no-such-file"), "only http and https"),
    ],
)
async def test_an_engine_that_fails_gets_the_cause(site, answer, cause):
    searxng(site, answer)
    with pytest.raises(UserError, match=cause):
        await find(site)


async def test_the_engine_and_its_redirects_must_be_listed(site, private):
    with pytest.raises(RefusedError):
        await find(site, url=private.url)
    for host in ("127.0.0.1", "localhost", "2130706433"):
        searxng(site, redirect(f"http://{host}:{private.port}/search"))
        with pytest.raises(RefusedError):
            await find(site)
    assert private.connections == 0


async def through_fetch(guard, port):
    return (await fetch(guard, f"http://moving.test:{port}/", 60))[1]


async def through_the_proxy(guard, port):
    proxy = Proxy(guard)
    reader, writer = await asyncio.open_connection("127.0.0.1", (await proxy.start()).rpartition(":")[2])
    writer.write(b"\5\1\0\5\1\0\3\x0bmoving.test" + port.to_bytes(2) + b"GET / HTTP/1.0\r\n\r\n")
    try:
        return await reader.read()
    finally:
        writer.close()
        await proxy.close()


@pytest.mark.parametrize("get", [through_fetch, through_the_proxy])
async def test_a_name_is_looked_up_once_for_each_connection(site, get):
    """So a second, different answer can't take the place of the one that was checked."""
    answers = [["127.0.0.1"]]

    async def resolve(_):
        return answers.pop()

    site.pages["/"] = "Reached"
    assert (await get(Guard([f"moving.test:{site.port}"], resolve), site.port)).endswith(b"Reached")


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ("the price of steel", "Steel prices rise", True),
        ("steel prices", "Price of Steel", True),
        ("steel prices", "Wood prices", False),
        ("tin 2024", "Meeting in 2024", False),
        ("zurich rent site:a.example -office", "Rents in Zürich", True),
        ("钢材 价格", "今日钢材价格", True),
    ],
)
def test_matching(query, text, expected):
    assert matches(terms_of(query), text) is expected


def test_an_excerpt_prefers_sentences_about_the_query():
    filler = " ".join(f"Filler number {n}." for n in range(200))
    assert excerpt(terms_of("steel price"), f"{filler} Steel is up. {filler}") == "Steel is up."
    assert excerpt(terms_of("steel"), filler).startswith("Filler number 0.")
