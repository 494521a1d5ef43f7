"""Fetching a document without a browser, under the same guard."""

import socket
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from urllib.parse import urljoin

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from core.errors import UserError
from core.web._guard import Guard
from core.web._proxy import no_answer
from core.web._urls import checked_url, endpoint, site_of

_MAX_REDIRECTS = 8
_MAX_BYTES = 10 * 2**20
_REDIRECTS = (301, 302, 303, 307, 308)


class _Pinned(AbstractResolver):
    """Answers with the addresses that the guard has checked."""

    def __init__(self, addresses: Sequence[str]) -> None:
        self._addresses = addresses

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in self._addresses
        ]

    async def close(self) -> None:
        """It holds nothing."""


async def fetch(guard: Guard, url: str, seconds: float) -> tuple[int, bytes]:
    async with opened(guard, url, seconds) as response:
        return response.status, await body_of(response)


@asynccontextmanager
async def opened(
    guard: Guard,
    url: str,
    seconds: float,
    check: Callable[[str], None] = lambda _url: None,
    credentials: Mapping[str, str] | None = None,
    form: Mapping[str, str] | None = None,
) -> AsyncIterator[aiohttp.ClientResponse]:
    """The answer at the end of any redirects, each of which is checked anew.

    The headers in `credentials`, and a `form` to post, go to the first address only.
    """
    cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
    for _ in range(_MAX_REDIRECTS + 1):
        url = checked_url(url)
        check(url)
        host, port = endpoint(url)
        connector = aiohttp.TCPConnector(resolver=_Pinned(await guard.addresses(host, port)))
        timeout = aiohttp.ClientTimeout(seconds)
        # A signed address holds only as it was spelled.
        address = URL(url, encoded=url.isascii() and " " not in url)
        try:
            async with (
                aiohttp.ClientSession(connector=connector, timeout=timeout, cookie_jar=cookies) as session,
                session.request(
                    "POST" if form else "GET", address, headers=credentials, data=form, allow_redirects=False
                ) as response,
            ):
                if response.status not in _REDIRECTS or "Location" not in response.headers:
                    yield response
                    return
                url, credentials, form = urljoin(url, response.headers["Location"]), None, None
        except aiohttp.ClientSSLError as error:
            raise UserError(f"{host} has no valid certificate, so I didn't read it.") from error
        except aiohttp.ClientPayloadError as error:
            raise UserError(f"{host} broke off before it had sent everything. Try again later.") from error
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise no_answer(host, port) from error
    raise UserError(f"{site_of(url)} redirects in a loop.")


async def body_of(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > _MAX_BYTES:
            raise UserError(
                f"{response.url.host} sent more than {_MAX_BYTES // 2**20} MB, so I stopped reading."
            )
    return bytes(body)
