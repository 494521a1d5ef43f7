"""Which addresses may be reached: public ones, and the hosts that the operator lists."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from core.errors import UserError
from core.web._urls import canonical_host, place

Resolver = Callable[[str], Awaitable[Sequence[str]]]

HOSTS_SETTING = "SLASHSHEET_BROWSER_HOSTS"
_LOOPBACK = ("127.0.0.1", "::1")
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Some versions of Python call these global. The last is Azure's service address inside every machine.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "168.63.129.16/32")))


class RefusedError(UserError):
    def __init__(self, host: str, port: int, setting: str = HOSTS_SETTING) -> None:
        self.place = place(host, port)
        super().__init__(
            f"I don't open {self.place}: it is a private or local address. "
            f"An admin can allow it with {setting}."
        )


@dataclass(frozen=True)
class _Entry:
    host: str
    port: int | None
    subdomains: bool

    def covers(self, host: str, port: int) -> bool:
        named = host.endswith(f".{self.host}") if self.subdomains else host == self.host
        return named and self.port in (None, port)


async def system_resolver(name: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class Guard:
    """An allowed host is `name`, `name:port` or `*.domain`, where a name may be an address."""

    def __init__(
        self,
        allowed_hosts: Iterable[str] = (),
        resolve: Resolver = system_resolver,
        setting: str = HOSTS_SETTING,
    ) -> None:
        self._allowed = [_entry(text, setting) for text in allowed_hosts]
        self._resolve = resolve
        self._setting = setting

    def lists(self, host: str, port: int) -> bool:
        """`host` is in its canonical form."""
        return any(entry.covers(host, port) for entry in self._allowed)

    async def addresses(self, host: str, port: int) -> Sequence[str]:
        """Where `host` may be reached. Connect to these, never to the name, whose answer may change."""
        try:
            host = canonical_host(host)
        except ValueError:
            raise UserError(f"“{host}” isn't a site's name or address.") from None
        found = await self._look_up(host)
        if self.lists(host, port):
            return found
        if not all(is_public(ip_address(address)) for address in found):
            raise RefusedError(host, port, self._setting)
        return found

    async def _look_up(self, host: str) -> Sequence[str]:
        if ":" in host or host.replace(".", "").isdecimal():
            return [host]
        # These two domains are reserved, and no resolver has a say in them.
        domain = host.rpartition(".")[2]
        if domain == "localhost":
            return _LOOPBACK
        try:
            found = [] if domain == "invalid" else await self._resolve(host)
        except OSError:
            found = []
        if not found:
            raise UserError(f"I can't find the site {host}. Check its spelling.")
        return found


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _SPECIAL)


def _entry(text: str, setting: str) -> _Entry:
    name = text.strip().removeprefix("*.")
    bare_ipv6 = name.count(":") > 1 and "[" not in name
    try:
        parts = urlsplit(f"//[{name}]" if bare_ipv6 else f"//{name}")
        if parts.path or "@" in name:
            raise ValueError("more than a host")
        return _Entry(canonical_host(parts.hostname or ""), parts.port, name != text.strip())
    except ValueError:
        raise UserError(
            f"{setting} has “{text}”, which isn't a host. "
            "An admin should write it like wiki.internal, 10.0.0.5:8080 or *.corp.example."
        ) from None
