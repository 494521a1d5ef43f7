"""A search: collecting pages of results, opening some, and going on until enough match."""

import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urldefrag

from core.errors import UserError
from core.web._browser import Browser
from core.web._engines import Engine, Pages
from core.web._launch import NoBrowserError
from core.web._relevance import excerpt, matches, terms_of
from core.web._text import one_line
from core.web._urls import checked_url, site_of

_DETAIL_SECONDS = 15
_PAGE_TEXT = "(document.querySelector('main, article') ?? document.body)?.innerText.slice(0, 200000) ?? ''"


@dataclass(frozen=True)
class SearchPlan:
    query: str
    pages: int = 1
    details: int = 0
    """How many of the first results to open."""
    adaptive: bool = False
    enough: int = 10
    max_pages: int = 10
    max_details: int = 10
    seconds: float = 120
    """No further page is begun after this long."""


@dataclass
class Hit:
    title: str
    url: str
    snippet: str
    page: int
    matches: bool
    opened: bool = False
    excerpt: str = ""
    problem: str = ""
    """Why it couldn't be opened."""

    @property
    def site(self) -> str:
        return site_of(self.url)


@dataclass
class Findings:
    hits: list[Hit] = field(default_factory=list)
    pages: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def matching(self) -> int:
        return sum(hit.matches for hit in self.hits)

    @property
    def opened(self) -> int:
        return sum(hit.opened for hit in self.hits)


async def search(
    browser: Browser, engine: Engine, plan: SearchPlan, progress: Callable[[str], None]
) -> Findings:
    async with aclosing(engine(plan.query)) as pages:
        return await _Search(browser, pages, plan, progress).run()


class _Search:
    def __init__(
        self, browser: Browser, pages: Pages, plan: SearchPlan, progress: Callable[[str], None]
    ) -> None:
        self._browser, self._pages, self._plan, self._progress = browser, pages, plan, progress
        self._terms = terms_of(plan.query)
        self._found = Findings()
        self._has_more = True
        self._can_open = plan.details > 0

    async def run(self) -> Findings:
        deadline = time.monotonic() + self._plan.seconds
        while (hit := self._next_to_open()) or self._wants_a_page():
            if self._found.pages and time.monotonic() > deadline:
                self._found.warnings.append(f"I stopped after {self._plan.seconds:g} seconds.")
                break
            await (self._open(hit) if hit else self._turn_page())
        return self._found

    def _wants_more(self) -> bool:
        return self._plan.adaptive and self._found.matching < self._plan.enough

    def _wants_a_page(self) -> bool:
        limit = self._plan.max_pages if self._wants_more() else self._plan.pages
        return self._has_more and self._found.pages < limit

    def _next_to_open(self) -> Hit | None:
        found, plan = self._found, self._plan
        if not self._can_open:
            return None
        wanted = found.hits[: plan.details]
        if self._wants_more() and found.opened < plan.max_details:
            # A page may be about the query although its snippet doesn't show it.
            wanted += [hit for hit in found.hits if not hit.matches]
        return next((hit for hit in wanted if not hit.opened), None)

    async def _turn_page(self) -> None:
        found = self._found
        self._progress(f"Searching, page {found.pages + 1}")
        try:
            results: list[Any] = await anext(self._pages, [])
        except UserError as error:
            if not found.pages:
                raise
            found.warnings.append(f"Page {found.pages + 1} failed. {error}")
            results = []
        seen, before = {urldefrag(hit.url).url for hit in found.hits}, len(found.hits)
        for hit in filter(None, map(self._hit, results)):
            if (address := urldefrag(hit.url).url) not in seen:
                seen.add(address)
                found.hits.append(hit)
        # Past their last page, some engines repeat it.
        self._has_more = len(found.hits) > before
        found.pages += self._has_more

    def _hit(self, result: Any) -> Hit | None:
        if not isinstance(result, dict) or "://" not in str(result.get("url")):
            return None
        try:
            url = checked_url(one_line(result["url"]))
        except UserError:
            return None
        title, snippet = one_line(result.get("title")) or site_of(url), one_line(result.get("content"))
        return Hit(title, url, snippet, self._found.pages + 1, matches(self._terms, f"{title} {snippet}"))

    async def _open(self, hit: Hit) -> None:
        self._progress(f"Reading {hit.site}")
        try:
            async with self._browser.visit(hit.url, _DETAIL_SECONDS) as page:
                text = str(await page.evaluate(_PAGE_TEXT))
            hit.excerpt = one_line(excerpt(self._terms, text))
            hit.matches = matches(self._terms, f"{hit.title} {hit.snippet} {hit.excerpt}")
        except NoBrowserError as error:
            self._can_open = False
            self._found.warnings.append(f"I opened no result. {error}")
            return
        except UserError as error:
            hit.problem = str(error)
        hit.opened = True
