"""The viewer's routes, and its life as a server."""

import asyncio
import os
import secrets
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from aiohttp import web

from bot.viewer import _artifacts, _pages
from bot.viewer._access import add_headers, gate, root_of
from bot.viewer._previews import Previews, open_previews
from bot.viewer._rendering import HOME, ICON_PATH, STYLE_PATH, as_pages, style
from core.errors import UserError

_LOOPBACK = "127.0.0.1"
_SHUTDOWN_SECONDS = 1
_RUN = "{skill}/{run}"
_ARTIFACT = _RUN + "/{agent}/{name:.+}"


def make_app(home: Path, token: str, previews: Previews) -> web.Application:
    app = web.Application(middlewares=[as_pages, gate(token)])
    app[HOME], app[_artifacts.PREVIEWS] = home, previews
    app.on_response_prepare.append(add_headers)
    root = root_of(token)
    app.add_routes(
        [
            web.get(f"{root}/", _pages.runs),
            web.get(f"{root}/runs/{_RUN}", _pages.run),
            web.get(f"{root}/search", _pages.search),
            web.get(f"{root}/compare", _pages.compare),
            web.get(f"{root}/artifacts", _pages.artifacts),
            web.get(f"{root}/artifacts/{_ARTIFACT}", _artifacts.preview),
            web.get(f"{root}/raw/{_ARTIFACT}", _artifacts.raw),
            web.get(STYLE_PATH, style),
            web.get(ICON_PATH, _no_icon),
        ]
    )
    return app


async def _no_icon(_: web.Request) -> web.Response:
    return web.Response(status=web.HTTPNoContent.status_code)


@asynccontextmanager
async def listening(home: Path, port: int = 0, *, confine: bool = True) -> AsyncIterator[str]:
    """Yields the viewer's address, with a token that lasts as long as it does."""
    token = secrets.token_urlsafe(32)
    async with AsyncExitStack() as stack:
        previews = await stack.enter_async_context(open_previews(home, confine))
        # An access log would hold the token.
        runner = web.AppRunner(
            make_app(home, token, previews), access_log=None, shutdown_timeout=_SHUTDOWN_SECONDS
        )
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        try:
            await web.TCPSite(runner, _LOOPBACK, port).start()
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise UserError(f"Port {port} can't be used: {reason}. Choose another with --port.") from error
        yield f"http://{_LOOPBACK}:{runner.addresses[0][1]}/?token={token}"


async def serve(home: Path, port: int, announce: Callable[[str], None], *, confine: bool = True) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with listening(home, port, confine=confine) as url:
        announce(url)
        await stop.wait()
