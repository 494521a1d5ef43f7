"""Finding and starting the system's browser. None is ever downloaded."""

import shutil
from collections.abc import Mapping
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any

from core.errors import UserError

if TYPE_CHECKING:
    from playwright.async_api import Browser, ProxySettings

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
_CHANNELS = ("chrome", "msedge")
_ADVICE = (
    "An admin can install Chromium, or name a browser with SLASHSHEET_BROWSER_CHANNEL "
    "or SLASHSHEET_BROWSER_EXECUTABLE_PATH."
)
QUIET_FLAGS = (
    "--autofill-server-url=https://autofill.invalid/",  # Or it describes each page's forms to Google.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-gpu",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
)
# A SOCKS proxy carries only TCP, so nothing may use UDP. WebRTC's flag has two names.
_ONLY_THROUGH_THE_PROXY = (
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


class NoBrowserError(UserError):
    """No page can be opened, whatever its address."""


def proxy_settings(server: str) -> "ProxySettings":
    # Without this rule, Chromium goes to loopback and link-local addresses directly.
    return {"server": server, "bypass": "<-loopback>"}


def chosen_browser(operator: Mapping[str, Any]) -> dict[str, Any]:
    """Playwright's launch options for the operator's program, else their channel, else one on PATH."""
    if path := operator.get("executablePath"):
        if program := shutil.which(path):
            return {"executable_path": program}
        raise NoBrowserError(
            "SLASHSHEET_BROWSER_EXECUTABLE_PATH names no program. An admin should correct it."
        )
    if channel := operator.get("channel"):
        if channel.partition("-")[0] not in _CHANNELS:
            raise NoBrowserError(f"SLASHSHEET_BROWSER_CHANNEL is “{channel}”. It must be chrome or msedge.")
        return {"channel": channel}
    for program in filter(None, map(shutil.which, _PROGRAMS)):
        return {"executable_path": program}
    raise NoBrowserError(f"There is no browser on the bot's machine. {_ADVICE}")


async def launch(stack: AsyncExitStack, operator: Mapping[str, Any], proxy: str) -> "Browser":
    try:
        from playwright.async_api import Error, async_playwright
    except ImportError:
        raise NoBrowserError(
            'Opening pages needs Playwright. An admin can add it with pip install ".[browser]" '
            "in Slashsheet's folder."
        ) from None
    choice = chosen_browser(operator)
    playwright = await stack.enter_async_context(async_playwright())
    try:
        browser = await playwright.chromium.launch(
            **choice, args=[*QUIET_FLAGS, *_ONLY_THROUGH_THE_PROXY], proxy=proxy_settings(proxy)
        )
    except Error as error:
        print(error.message)  # Kept in the run's record, for the admin.
        name = choice.get("channel") or choice["executable_path"].rpartition("/")[2]
        raise NoBrowserError(f"The browser ({name}) is missing or didn't start. {_ADVICE}") from error
    stack.push_async_callback(browser.close)
    return browser
