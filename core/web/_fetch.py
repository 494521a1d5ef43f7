"""Fetching a document without a browser, under the same guard."""

import socket
from collections.abc import Sequence
from urllib.parse import urljoin

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult

from core.errors import UserError
from core.web._guard import Guard
from core.web._proxy import no_answer
from core.web._urls import checked_url, endpoint, site_of

_MAX_REDIRECTS = 5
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
    """The status and body at the end of any redirects, each of which is checked anew."""
    for _ in range(_MAX_REDIRECTS + 1):
        url = checked_url(url)
        host, port = endpoint(url)
        connector = aiohttp.TCPConnector(resolver=_Pinned(await guard.addresses(host, port)))
        try:
            async with (
                aiohttp.ClientSession(connector=connector, timeout=aiohttp.ClientTimeout(seconds)) as session,
                session.get(url, allow_redirects=False) as response,
            ):
                if response.status not in _REDIRECTS or "Location" not in response.headers:
                    return response.status, await _body(response, host)
                url = urljoin(url, response.headers["Location"])
        except aiohttp.ClientSSLError as error:
            raise UserError(f"{host} has no valid certificate, so I didn't read it.") from error
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise no_answer(host, port) from error
    raise UserError(f"{site_of(url)} redirects in a loop.")


async def _body(response: aiohttp.ClientResponse, host: str) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > _MAX_BYTES:
            raise UserError(f"{host} sent more than {_MAX_BYTES // 2**20} MB, so I stopped reading.")
    return bytes(body)
