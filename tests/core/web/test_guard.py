"""The address check, with a resolver of the test's own. Nothing here opens a socket."""

from ipaddress import IPv4Address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import UserError
from core.web import Guard, checked_url
from core.web._guard import RefusedError
from core.web._urls import canonical_host, endpoint

PUBLIC = "93.184.216.34"
NAMES = {
    "shop.example": [PUBLIC, "2606:2800:220:1::1"],
    "wiki.corp.example": ["10.0.0.5"],
    "notcorp.example": ["10.0.0.6"],
    "half.example": [PUBLIC, "192.168.1.1"],
    "mapped.example": ["::ffff:10.0.0.5"],
    "scoped.example": ["fe80::1%eth0"],
}


async def resolve(name):
    if name not in NAMES:
        raise OSError("no such name")
    return NAMES[name]


async def check(url, *allowed):
    return await Guard(allowed, resolve).addresses(*endpoint(url))


PRIVATE = """
    127.0.0.1 127.8.9.1 0.0.0.0 0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 169.254.169.254 100.64.0.1
    100.100.100.200 192.0.0.192 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 168.63.129.16
    127.1 127.0.1 2130706433 0x7f000001 0X7F.0.0.1 0177.0.0.1 017700000001 127.0.0.1. 0xa9.254.43518
    %31%32%37.0.0.1 １２７．０．０．１ 127。0。0。1 ①②⑦.0.0.1
    [::1] [::] [0:0:0:0:0:0:0:1] [::ffff:127.0.0.1] [::ffff:7f00:1] [::127.0.0.1] [::ffff:0:a00:1] [fe80::1]
    [fe80::1%25eth0] [fd00:ec2::254] [fec0::1] [ff02::1] [64:ff9b::a00:1] [64:ff9b:1::1] [2002:7f00:1::]
    [2001:0:1::1] localhost LOCALHOST. app.localhost
    wiki.corp.example WIKI.corp.example. half.example mapped.example scoped.example
"""


@pytest.mark.parametrize("host", PRIVATE.split())
async def test_private_addresses_are_refused_however_they_are_spelt(host):
    with pytest.raises(RefusedError, match="SLASHSHEET_BROWSER_HOSTS"):
        await check(f"http://{host}/")


@pytest.mark.parametrize(
    ("host", "addresses"),
    [
        ("shop.example", NAMES["shop.example"]),
        ("172.32.0.1", ["172.32.0.1"]),
        ("1572395042", [PUBLIC]),
        ("[2606:2800:220:1::1]", ["2606:2800:220:1::1"]),
        ("[64:ff9b::5db8:d822]", ["64:ff9b::5db8:d822"]),
    ],
)
async def test_public_hosts_give_the_addresses_to_connect_to(host, addresses):
    assert await check(f"https://{host}/") == addresses


@settings(max_examples=50)
@given(st.ip_addresses(v=4))
def test_every_spelling_of_an_address_is_that_address(address: IPv4Address):
    a, b, c, d = address.packed
    spellings = [str(int(address)), hex(int(address)), f"0{a:o}.{hex(b)}.{c * 256 + d}"]
    assert {canonical_host(spelling) for spelling in spellings} == {str(address)}


@pytest.mark.parametrize(
    ("entry", "allowed", "refused"),
    [
        ("Wiki.Corp.example", "http://wiki.corp.example:81", "http://10.0.0.5"),
        ("10.0.0.5", "http://10.0.0.5", "http://wiki.corp.example"),
        ("10.0.0.5:443", "https://10.0.0.5", "http://10.0.0.5"),
        ("*.corp.example", "http://wiki.corp.example", "http://notcorp.example"),
        ("[::1]:81", "http://[0::1]:81", "http://[::1]:82"),
        ("::1", "http://[::1]:82", "http://127.0.0.1"),
        ("localhost", "http://localhost:3000", "http://127.0.0.1:3000"),
    ],
)
async def test_an_entry_allows_only_the_host_that_it_names(entry, allowed, refused):
    assert await check(allowed, entry)
    with pytest.raises(RefusedError):
        await check(refused, entry)


@pytest.mark.parametrize("entry", ["http://wiki", "10.0.0.0/8", "wiki:http", "*", "a@b"])
def test_a_malformed_entry_is_named(entry):
    with pytest.raises(UserError, match="isn't a host"):
        Guard([entry])


async def test_a_refusal_keeps_the_inner_address_to_itself_and_an_unknown_name_is_named():
    with pytest.raises(RefusedError) as refusal:
        await check("http://wiki.corp.example")
    assert "10.0.0.5" not in str(refusal.value)
    with pytest.raises(UserError, match=r"can't find the site nowhere\.example"):
        await check("nowhere.example")


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("shop.example/a?b=c", "https://shop.example/a?b=c"),
        ("shop.example:8443", "https://shop.example:8443/"),
        (" HTTP://Bücher.example./ä ", "http://xn--bcher-kva.example/ä"),
    ],
)
def test_addresses_are_completed(typed, url):
    assert checked_url(typed) == url


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        *((url, "only http and https") for url in ("file:///a", "ftp://a.example", "javascript:alert(1)")),
        *((url, "only http and https") for url in ("data:text/html,a", "view-source:http://a.example")),
        ("http://shop.example@10.0.0.5/", "sign in"),
        *(
            (url, "isn't a web address")
            for url in ("", "http://", "http://a b", "http://[::1", "http://a..b")
        ),
        *(
            (f"http://{host}", "isn't a web address")
            for host in ("1.2.3.4.5", "256.1.1.1", "09.1", "a:99999")
        ),
        *((f"http://{host}", "isn't a web address") for host in ("10.0.0.5\\.shop.example", "4294967296")),
    ],
)
def test_other_addresses_are_refused_with_the_cause(typed, cause):
    with pytest.raises(UserError, match=cause):
        checked_url(typed)
