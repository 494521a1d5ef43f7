"""Who gets in, and what a browser may do with the pages."""

import hashlib
import re
from hmac import compare_digest

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from bot.viewer._rendering import STYLE_PATH

# Any port, since an SSH tunnel may use another. Any other name is a site that has pointed itself at loopback.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def gate(token: str) -> Middleware:
    # Cookies ignore ports, so each viewer needs a name of its own.
    cookie = f"slashsheet-{hashlib.sha256(token.encode()).hexdigest()[:8]}"

    def is_token(offered: str) -> bool:
        return compare_digest(offered.encode(errors="replace"), token.encode())

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not _OWN_HOST.fullmatch(request.headers.get("Host", "")):
            raise web.HTTPForbidden(text="The viewer answers only at 127.0.0.1 or localhost.")
        if is_token(request.query.get("token", "")):
            # Out of the address bar. A second leading slash would name another site.
            target = "/" + str(request.rel_url.without_query_params("token")).lstrip("/\\")
            response = web.Response(status=web.HTTPSeeOther.status_code, headers={"Location": target})
            # A strict cookie is withheld, even after this redirect, when the link was on another site.
            response.set_cookie(cookie, token, httponly=True, samesite="Lax")
            return response
        if request.path != STYLE_PATH and not is_token(request.cookies.get(cookie, "")):
            raise web.HTTPUnauthorized(
                text="Open the link that “slashsheet web” printed. Each start has a new token."
            )
        return await handler(request)

    return check


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
