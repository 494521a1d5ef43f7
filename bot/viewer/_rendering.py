"""From values to escaped pages."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import wraps
from importlib.resources import files
from pathlib import Path
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from bot.viewer._display import FILTERS, FUNCTIONS
from core.errors import UserError

HOME = web.AppKey("home", Path)
ROOT = web.RequestKey("root", str)
"""The secret start of every page's path. Only a request that was let in has it."""
STYLE_PATH, ICON_PATH = "/viewer.css", "/favicon.ico"
# Takes a bookmark, which has no root or an old one, to today's. Unlike a cookie, storage is kept by port.
SCRIPT = Markup(r"""
const root = document.documentElement.dataset.root, known = localStorage.root;
if (root) localStorage.root = root;
else if (known && !location.pathname.startsWith(known))
  location.replace(known + location.pathname.replace(/^\/~\w+/, "") + location.search + location.hash);
""")

_PLAIN_ERRORS = {404: "There is no such page.", 405: "The viewer only reads."}
_templates = Environment(
    loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_templates.filters.update(FILTERS)
_templates.globals.update(FUNCTIONS, script=SCRIPT)


def render(request: web.Request, template: str, http_status: int = 200, /, **values: Any) -> web.Response:
    html = _templates.get_template(f"{template}.html").render(
        here=request.rel_url, root=request.get(ROOT, ""), **values
    )
    # Records may hold half an emoji.
    body = html.encode(errors="replace")
    return web.Response(body=body, status=http_status, content_type="text/html", charset="utf-8")


def in_thread(
    page: Callable[[web.Request], web.Response],
) -> Callable[[web.Request], Awaitable[web.Response]]:
    """For a page that reads run folders, which blocks."""

    @wraps(page)
    async def handler(request: web.Request) -> web.Response:
        return await asyncio.to_thread(page, request)

    return handler


@web.middleware
async def as_pages(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Refusals as pages."""
    try:
        return await handler(request)
    except UserError as error:
        return render(request, "error", 404, heading="Not found", message=str(error))
    except web.HTTPClientError as error:
        message = _PLAIN_ERRORS.get(error.status, error.text)
        return render(request, "error", error.status, heading=error.reason.capitalize(), message=message)


@in_thread
def style(_: web.Request) -> web.Response:
    return web.Response(body=files(__package__).joinpath("viewer.css").read_bytes(), content_type="text/css")
