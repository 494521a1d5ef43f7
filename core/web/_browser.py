"""Opening pages in a headless browser whose every connection passes the guard."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from importlib.resources import files
from typing import TYPE_CHECKING, Any, Self

from core.errors import UserError
from core.web._guard import Guard, RefusedError
from core.web._launch import launch, proxy_settings
from core.web._proxy import Proxy
from core.web._urls import checked_url, endpoint, site_of

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext, Page, Request, Response

PAGE_SECONDS = 30
_SETTLE_SECONDS = 8
_QUIET_SECONDS = 0.5
_POLL_SECONDS = 0.05
_BRINGS_CONTENT = ("document", "script", "stylesheet", "xhr", "fetch")
_FIRST_BAD_STATUS = 400
_SIGN_IN_STATUSES = (401, 403)
_CAUSES = (
    ("Download is starting", "sent a file, not a page. Download it and share it here."),
    ("ERR_CERT|ERR_SSL", "has no valid certificate, so I didn't read it."),
    ("ERR_TOO_MANY_REDIRECTS", "redirects in a loop."),
    ("ERR_UNSAFE_REDIRECT|ERR_UNKNOWN_URL_SCHEME", "redirects to an address that isn't http or https."),
    ("ERR_UNSAFE_PORT", "is on a port that browsers don't open."),
    ("ERR_INVALID_AUTH", "needs a sign-in, which I can't do."),
    ("crashed", "crashed the browser. The page may be too large."),
)


def page_script(name: str) -> str:
    return files(__package__).joinpath(f"{name}.js").read_text(encoding="utf-8")


async def _navigate(page: "Page", url: str) -> None:
    from playwright.async_api import Error

    try:
        await page.goto(url, wait_until="domcontentloaded", timeout=0)
    except Error as error:
        # A script that sends the page elsewhere cuts its loading short. Where it ends up is what counts.
        if not re.search("ERR_ABORTED|interrupted by another navigation", error.message):
            raise


class _Traffic:
    """What a page is still waiting for, and where its main frame has got to."""

    def __init__(self, page: "Page", url: str) -> None:
        self.url, self.status, self.failure = url, 0, ""
        self._page = page
        self._pending: set[Request] = set()
        self._active_at = time.monotonic()
        page.on("request", self._began)
        page.on("response", self._answered)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)

    async def settle(self, seconds: float) -> bool:
        """Wait for a pause in the requests. False if none came."""
        self._active_at = time.monotonic()
        deadline = self._active_at + seconds
        while self._pending or time.monotonic() - self._active_at < _QUIET_SECONDS:
            if time.monotonic() > deadline:
                return False
            await asyncio.sleep(_POLL_SECONDS)
        return True

    def _is_main(self, request: "Request") -> bool:
        return request.is_navigation_request() and request.frame == self._page.main_frame

    def _began(self, request: "Request") -> None:
        if request.resource_type in _BRINGS_CONTENT:
            self._pending.add(request)
        if self._is_main(request):
            self.url = request.url

    def _answered(self, response: "Response") -> None:
        if self._is_main(response.request):
            self.status = response.status

    def _ended(self, request: "Request") -> None:
        if request in self._pending:
            self._pending.remove(request)
            self._active_at = time.monotonic()
        if self._is_main(request) and request.url == self.url:
            self.failure = request.failure or ""


class Browser:
    """Starts when the first page is opened. `operator` is a skill's `ctx.operator`."""

    def __init__(self, operator: Mapping[str, Any], guard: Guard | None = None) -> None:
        self.guard = guard or Guard(operator.get("allowed_hosts", ()))
        self.settled = True
        """Whether the last page had finished loading when it was handed over."""
        self._operator = operator
        self._proxy = Proxy(self.guard)
        self._stack = AsyncExitStack()
        self._context: BrowserContext | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    @property
    def refused(self) -> list[str]:
        """The private hosts that pages have asked for."""
        return [fault.place for fault in self._proxy.faults.values() if isinstance(fault, RefusedError)]

    @asynccontextmanager
    async def visit(self, url: str, seconds: float = PAGE_SECONDS) -> AsyncIterator["Page"]:
        """The page, once it has loaded and gone quiet. `seconds` also covers what is done with it."""
        url = checked_url(url)
        # The proxy checks again. This only saves starting a browser in order to say no.
        await self.guard.addresses(*endpoint(url))
        page = await (await self._started()).new_page()
        from playwright.async_api import Error

        traffic = _Traffic(page, url)
        try:
            async with asyncio.timeout(seconds):
                await _navigate(page, url)
                self.settled = await traffic.settle(min(_SETTLE_SECONDS, seconds / 2))
                if traffic.status >= _FIRST_BAD_STATUS or not page.url.startswith(("http:", "https:")):
                    raise self._explained(traffic, traffic.failure)
                yield page
        except TimeoutError:
            raise UserError(f"{site_of(url)} took more than {seconds:g} seconds, so I gave up.") from None
        except Error as error:
            raise self._explained(traffic, error.message) from error
        finally:
            with suppress(Error):
                await page.close()

    async def _started(self) -> "BrowserContext":
        if self._context is None:
            # What the browser asks for on its own account, outside our pages' context, goes nowhere.
            dead_end = Proxy(None)
            for proxy in (dead_end, self._proxy):
                self._stack.push_async_callback(proxy.close)
            browser = await launch(self._stack, self._operator, await dead_end.start())
            self._context = await browser.new_context(
                proxy=proxy_settings(await self._proxy.start()),
                accept_downloads=False,
                # Wide, because narrow layouts drop columns.
                viewport={"width": 1920, "height": 1200},
            )
        return self._context

    def _explained(self, traffic: _Traffic, message: str) -> UserError:
        site = site_of(traffic.url)
        stopped_early = re.search("ERR_SOCKS|ERR_ABORTED", message)
        if stopped_early and (fault := self._proxy.faults.get(endpoint(traffic.url))):
            return fault
        if traffic.status in _SIGN_IN_STATUSES:
            return UserError(f"{site} answered {traffic.status}: it needs a sign-in, or keeps robots out.")
        if traffic.status >= _FIRST_BAD_STATUS:
            return UserError(f"{site} answered with error {traffic.status}. Check the address, or try later.")
        for pattern, cause in _CAUSES:
            if re.search(pattern, message):
                return UserError(f"{site} {cause}")
        code = re.search(r"ERR_\w+", message)
        return UserError(f"I couldn't read the page at {site}{f' ({code[0]})' if code else ''}.")
