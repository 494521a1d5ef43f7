"""Who gets in, and what a browser may do with the pages."""

import hashlib
import re
from base64 import b64encode
from hmac import compare_digest

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from bot.viewer._rendering import ICON_PATH, ROOT, SCRIPT, STYLE_PATH

# Any port, since an SSH tunnel may use another. Any other name is a site that has pointed itself at loopback.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_ANY_ROOT = re.compile(r"^/~\w+")
_COOKIE = "slashsheet"
_SCRIPT_HASH = b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; "
        f"script-src 'sha256-{_SCRIPT_HASH}'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def root_of(token: str) -> str:
    """Where the pages are. A cookie goes to every port of its host, but only to its own path.

    Another server on this machine can't guess that path, and so is never sent the token.
    """
    return f"/~{hashlib.sha256(token.encode()).hexdigest()[:32]}"


def gate(token: str) -> Middleware:
    root = root_of(token)

    def is_token(offered: str) -> bool:
        return compare_digest(offered.encode(errors="replace"), token.encode())

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        if not _OWN_HOST.fullmatch(request.headers.get("Host", "")):
            raise web.HTTPForbidden(text="The viewer answers only at 127.0.0.1 or localhost.")
        if is_token(request.query.get("token", "")):
            target = root + _ANY_ROOT.sub("", str(request.rel_url.without_query_params("token")))
            response = web.Response(status=web.HTTPSeeOther.status_code, headers={"Location": target})
            # A strict cookie is withheld, even after this redirect, when the link was on another site.
            response.set_cookie(_COOKIE, token, path=f"{root}/", httponly=True, samesite="Lax")
            return response
        if is_token(request.cookies.get(_COOKIE, "")):
            request[ROOT] = root
        elif request.path not in (STYLE_PATH, ICON_PATH):
            raise web.HTTPUnauthorized(
                text="Open the link that “slashsheet web” printed. Each start has a new token."
            )
        return await handler(request)

    return check


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
