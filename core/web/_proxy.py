"""A SOCKS5 proxy through which the browser makes every connection, whatever in a page asked for it.

The browser hands over names unresolved, so the address that was checked is the one that is connected to.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import ip_address

from core.errors import UserError
from core.web._guard import Guard
from core.web._urls import place

_CONNECT_SECONDS = 5
_CHUNK_BYTES = 2**16
_VERSION, _CONNECT, _DOMAIN = 5, 1, 3
_ADDRESS_BYTES = {1: 4, 4: 16}
_NO_AUTHENTICATION = b"\5\0"
_GRANTED, _DENIED = (bytes([_VERSION, code, 0, 1]) + bytes(6) for code in (0, 2))

_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Proxy:
    """With no guard, it connects to nothing."""

    def __init__(self, guard: Guard | None) -> None:
        self._guard = guard
        self._server: asyncio.Server | None = None
        self._tunnels: set[asyncio.Task[None]] = set()
        self.faults: dict[tuple[str, int], UserError] = {}
        """Why a host and port could not be reached. SOCKS can't tell the browser."""

    async def start(self) -> str:
        """Listen on loopback, and return the proxy's address."""
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    async def close(self) -> None:
        if self._server:
            self._server.close()
        for tunnel in self._tunnels:
            tunnel.cancel()
        await asyncio.gather(*self._tunnels, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        tunnel = asyncio.create_task(self._serve(reader, writer))
        self._tunnels.add(tunnel)
        tunnel.add_done_callback(self._tunnels.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, EOFError, ValueError):
                upstream = await self._connect(*await _read_request(reader, writer))
                writer.write(_GRANTED if upstream else _DENIED)
                if upstream:
                    await asyncio.gather(_pipe(reader, upstream[1]), _pipe(upstream[0], writer))
        finally:
            writer.close()

    async def _connect(self, host: str, port: int) -> _Streams | None:
        if self._guard is None:
            return None
        try:
            return await _open(await self._guard.addresses(host, port), host, port)
        except UserError as error:
            self.faults[host.removesuffix("."), port] = error
            return None


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    version, methods = await reader.readexactly(2)
    if version != _VERSION:
        raise ValueError("not SOCKS5")
    await reader.readexactly(methods)
    writer.write(_NO_AUTHENTICATION)
    _, command, _, kind = await reader.readexactly(4)
    if command != _CONNECT or kind not in (_DOMAIN, *_ADDRESS_BYTES):
        raise ValueError("not a TCP connection")
    if kind == _DOMAIN:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode()
    else:
        host = str(ip_address(await reader.readexactly(_ADDRESS_BYTES[kind])))
    return host, int.from_bytes(await reader.readexactly(2))


async def _open(addresses: Sequence[str], host: str, port: int) -> _Streams:
    for address in addresses:
        with suppress(OSError):
            async with asyncio.timeout(_CONNECT_SECONDS):
                return await asyncio.open_connection(address, port)
    raise no_answer(host, port)


def no_answer(host: str, port: int) -> UserError:
    return UserError(f"{place(host, port)} doesn't answer. Check the address, or try again later.")


async def _pipe(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    try:
        with suppress(OSError):
            while chunk := await source.read(_CHUNK_BYTES):
                target.write(chunk)
                await target.drain()
    finally:
        target.close()
