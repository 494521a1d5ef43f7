"""Web addresses and hosts, each brought to one spelling so that it can be judged."""

import re
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address
from urllib.parse import unquote, urlsplit, urlunsplit

from core.errors import UserError

DEFAULT_PORTS = {"http": 80, "https": 443}
_SHOWN_CHARS = 80
# `example.com:8080` has a port, not a scheme.
_SCHEME = re.compile(r"([a-z][a-z\d+.-]*):(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_NAME = re.compile(r"[a-z\d_-]+(\.[a-z\d_-]+)*")
_NUMBER = re.compile(r"0x[\da-f]*|\d+")


def checked_url(typed: str) -> str:
    """An http or https address with its host in canonical form. Without a scheme, it is https."""
    text = typed.strip()
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower() not in DEFAULT_PORTS:
        raise UserError(
            f"I open only http and https addresses, not {scheme[1][:_SHOWN_CHARS].lower()}: ones."
        )
    try:
        parts = urlsplit(text if scheme else f"https://{text}")
        if "@" in parts.netloc:
            raise UserError("I don't sign in to sites. Send an address without a name or password in it.")
        host, port = canonical_host(parts.hostname or ""), parts.port
        if port == 0:
            raise ValueError("port 0")
    except ValueError:
        raise UserError(
            f"“{text[:_SHOWN_CHARS]}” isn't a web address. Write it like https://example.com/prices."
        ) from None
    return urlunsplit(parts._replace(netloc=place(host, port), path=parts.path or "/"))


def endpoint(url: str) -> tuple[str, int]:
    parts = urlsplit(checked_url(url))
    return parts.hostname or "", parts.port or DEFAULT_PORTS[parts.scheme]


def place(host: str, port: int | None) -> str:
    bracketed = f"[{host}]" if ":" in host else host
    return bracketed if port is None else f"{bracketed}:{port}"


def site_of(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def canonical_host(host: str) -> str:
    """A lower-case ASCII name or the usual form of an address. Raises ValueError if it is neither."""
    if ":" in host:
        address = IPv6Address(host.strip("[]").partition("%")[0])
        return address.compressed
    # IDNA also folds full-width digits and dots, as browsers do.
    name = unquote(host).encode("idna").decode().lower().removesuffix(".")
    if not _NAME.fullmatch(name):
        raise ValueError(f"{host!r} is not a host")
    labels = name.split(".")
    return str(_ipv4(labels)) if _NUMBER.fullmatch(labels[-1]) else name


def _ipv4(labels: list[str]) -> IPv4Address:
    """Browsers and resolvers take 127.1, 0x7f.0.0.1, 0177.0.0.1 and 2130706433 for one address."""
    *leading, last = map(_number, labels)
    with suppress(OverflowError):
        if len(leading) < 4:
            return IPv4Address(bytes(leading) + last.to_bytes(4 - len(leading)))
    raise ValueError("not an IPv4 address")


def _number(label: str) -> int:
    if label.startswith("0x"):
        return int(label[2:] or "0", 16)
    return int(label, 8 if label.startswith("0") else 10)
