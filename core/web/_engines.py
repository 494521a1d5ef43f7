"""Search engines: SearXNG's JSON API, or any results page that CSS selectors describe."""

import json
from collections.abc import AsyncGenerator, Callable, Mapping
from functools import partial
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit, urlunsplit

from core.errors import UserError
from core.web._browser import PAGE_SECONDS, Browser, page_script
from core.web._urls import checked_url, site_of

Pages = AsyncGenerator[list[Any], None]
"""Each page's results, with SearXNG's keys: title, url and content."""
Engine = Callable[[str], Pages]

_SETTING = "SLASHSHEET_SEARCH_URL"
_OK, _FORBIDDEN = 200, 403


def engine_for(browser: Browser, url: str, selectors: Mapping[str, Any]) -> Engine:
    """With a `result` selector, `url` is a results page; otherwise it is a SearXNG server."""
    if not url:
        raise UserError(f"No search engine is set. An admin can name a SearXNG server with {_SETTING}.")
    try:
        url = checked_url(url)
    except UserError:
        raise UserError(f"{_SETTING} must be an http or https address with no password in it.") from None
    if not selectors.get("result"):
        return partial(_searxng, browser, url)
    if "{query}" not in url:
        raise UserError(f"{_SETTING} must hold {{query}} where the search words go.")
    return partial(_results_page, browser, url, selectors)


async def _searxng(browser: Browser, url: str, query: str) -> Pages:
    from core.web._fetch import fetch  # aiohttp is slow to import, and pages don't need it.

    parts = urlsplit(url)
    path = parts.path.rstrip("/").removesuffix("/search") + "/search"
    for number in count(1):
        fields = {**dict(parse_qsl(parts.query)), "q": query, "format": "json", "pageno": number}
        address = urlunsplit(parts._replace(path=path, query=urlencode(fields)))
        yield _searxng_results(*await fetch(browser.guard, address, PAGE_SECONDS), site_of(url))


def _searxng_results(status: int, body: bytes, site: str) -> list[Any]:
    if status == _FORBIDDEN:
        raise UserError(f"{site} refused the search. An admin should add json to search.formats in SearXNG.")
    if status != _OK:
        raise UserError(f"The search engine {site} answered with error {status}. Try again later.")
    try:
        answer = json.loads(body)
        results = list(answer["results"])
    except (ValueError, TypeError, KeyError, RecursionError):
        raise UserError(
            f"{site} didn't answer as SearXNG does. An admin should check {_SETTING}, "
            "or describe its results page in the skill's config.yaml."
        ) from None
    if not results and answer.get("unresponsive_engines"):
        raise UserError(f"{site} found nothing, but some of its sources didn't answer. Try again later.")
    return results


async def _results_page(browser: Browser, template: str, selectors: Mapping[str, Any], query: str) -> Pages:
    template = template.replace("{query}", quote(query, safe=""))
    url = template.replace("{page}", "1")
    for following in count(2):
        async with browser.visit(url) as page:
            found = await page.evaluate(page_script("results"), dict(selectors))
        if "badSelector" in found:
            raise UserError(f"A selector in the skill's config.yaml is wrong: {found['badSelector']}")
        yield found["results"]
        if selectors.get("next"):
            url = found["next"]
        else:
            url = template.replace("{page}", str(following)) if "{page}" in template else ""
        if not url:
            return
