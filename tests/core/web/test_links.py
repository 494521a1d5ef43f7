"""Providers' addresses are only ever rewritten and judged here. All that is fetched is on loopback."""

import asyncio

import pytest
from aiohttp import web

from core.errors import UserError
from core.web import Links, share_of
from tests.standins.drive import ACCOUNT, SIGN_IN, Drive, attachment, to_loopback

SHEETS = "https://docs.google.com/spreadsheets"
DRIVE = "https://drive.usercontent.google.com/download?id=F1&export=download&confirm=t"


@pytest.mark.parametrize(
    ("link", "address"),
    [
        (f"{SHEETS}/d/A-1/edit?usp=sharing", f"{SHEETS}/d/A-1/export?format=xlsx"),
        (f"{SHEETS}/u/1/d/A/edit?gid=0#gid=0", f"{SHEETS}/d/A/export?format=xlsx"),
        (f"{SHEETS}/d/A/edit?gid=5#gid=77", f"{SHEETS}/d/A/export?format=csv&gid=77"),
        (f"{SHEETS}/d/e/2PACX/pubhtml", f"{SHEETS}/d/e/2PACX/pub?output=xlsx"),
        ("https://drive.google.com/file/d/F1/view?resourcekey=0-k", f"{DRIVE}&resourcekey=0-k"),
        ("https://drive.google.com/open?id=F1", DRIVE),
        ("https://a.sharepoint.com/:x:/g/E1?e=Zz", "https://a.sharepoint.com/:x:/g/E1?e=Zz&download=1"),
        (
            "https://www.dropbox.com/scl/fi/x/a.csv?rlkey=k&dl=0",
            "https://www.dropbox.com/scl/fi/x/a.csv?rlkey=k&dl=1",
        ),
    ],
)
def test_a_share_link_becomes_its_download(link, address):
    assert share_of(link).url == address
    Links().check(address)


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("https://drive.google.com/drive/folders/1", "a Drive folder"),
        ("https://docs.google.com/document/d/1/edit", "no sheet or file"),
        ("https://1drv.ms/x/s!A", "personal OneDrive"),
        ("https://files.invalid/a.csv", "SLASHSHEET_LINK_HOSTS"),
        ("https://docs.google.com.files.invalid/a.csv", "don't fetch"),
        ("https://notsharepoint.com/a.csv", "don't fetch"),
        ("http://www.dropbox.com/s/a.csv", "over https"),
        ("https://www.dropbox.com:8443/s/a.csv", "don't fetch"),
    ],
)
def test_any_other_is_refused_before_it_is_looked_up(link, cause):
    with pytest.raises(UserError, match=cause):
        Links().check(share_of(link).url)


@pytest.fixture
async def drive():
    async with Drive() as opened:
        yield opened


def redirect(url, **headers):
    return lambda _: web.Response(status=302, headers={"Location": url, **headers})


async def test_cookies_last_for_one_downloads_redirects(drive, tmp_path):
    file = drive.add(lambda r: attachment("Q3.csv", b"a,1") if r.cookies else web.Response(status=403))
    links = Links([drive.host])
    found = await links.download(
        drive.add(redirect(file, **{"Set-Cookie": "Auth=1; Path=/"})), tmp_path / "f", 9
    )
    assert (found.name, (tmp_path / "f").read_bytes()) == ("Q3.csv", b"a,1")
    with pytest.raises(UserError, match="not shared"):
        await links.download(file, tmp_path / "f", 9)


async def test_a_redirect_to_a_host_that_is_not_listed_is_not_followed(drive, tmp_path):
    async with Drive() as other:
        with pytest.raises(UserError, match="don't fetch"):
            await Links([drive.host]).download(
                drive.add(redirect(other.share("a.csv", b"a"))), tmp_path / "f", 9
            )
        assert not other.requests


def streamed(chunks, pause=0.0, length=None):
    async def answer(request):
        response = web.StreamResponse(headers={"Content-Length": str(length)} if length else {})
        await response.prepare(request)
        for chunk in chunks:
            await response.write(chunk)
            await asyncio.sleep(pause)
        if length:
            request.transport.close()
        return response

    return answer


FAILURES = {
    "leads to a sign-in page": lambda _: web.Response(text=SIGN_IN, content_type="text/html"),
    "not shared: it leads": redirect("/login?next=1"),
    "deleted, or is not shared": lambda _: web.Response(status=404),
    "error 503": lambda _: web.Response(status=503),
    "too large": lambda _: attachment("a.csv", bytes(2000)),
    "too large: the limit": streamed([bytes(600)] * 3),
    "broke off": streamed([b"a,1\n"], length=99),
    "in a loop": lambda request: redirect(request.path)(request),
}


@pytest.mark.parametrize("cause", FAILURES)
async def test_a_failure_names_its_cause_and_not_the_link(drive, tmp_path, cause):
    link = drive.add(FAILURES[cause])
    with pytest.raises(UserError, match=cause) as failure:
        await Links([drive.host]).download(link, tmp_path / "f", 1000)
    assert link.split("/")[-2] not in str(failure.value)


async def test_a_trickle_is_given_up(drive, tmp_path):
    with pytest.raises(UserError, match=r"took over 0\.2 seconds"):
        await Links([drive.host], seconds=0.2).download(
            drive.add(streamed([b"a"] * 999, 0.05)), tmp_path / "f", 999
        )


async def test_the_service_account_is_used_only_for_an_approved_sheet(drive, tmp_path):
    google = f"docs.google.com:{drive.port}"
    links = Links([drive.host, google], drive.key_file(tmp_path / "key.json"), drive.url, to_loopback)
    drive.answers["/spreadsheets/d/P1/export"] = lambda _: web.Response(status=401)
    link, target = f"http://{google}/spreadsheets/d/P1/edit", tmp_path / "f"
    with pytest.raises(UserError, match=f"Anyone with the link.*{ACCOUNT}.*/allow"):
        await links.download(link, target, 99)
    assert "/token" not in drive.requests
    with pytest.raises(UserError, match=f"Share it with {ACCOUNT}"):
        await links.download(link, target, 99, approved=True)
    drive.private["P1"] = "Payroll", b"workbook"
    assert (await links.download(link, target, 99, approved=True)).name == "Payroll.xlsx"
    assert target.read_bytes() == b"workbook"
