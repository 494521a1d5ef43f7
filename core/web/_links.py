"""Downloading the file behind a share link. No error of this module quotes the link, which is a secret."""

import asyncio
import json
import mimetypes
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import aiohttp

from core.errors import UserError
from core.formats import format_named
from core.web._fetch import body_of, opened
from core.web._guard import Guard, Resolver, system_resolver
from core.web._shares import PROVIDER_HOSTS, Share, is_sign_in, share_of
from core.web._urls import endpoint, site_of

LINK_SECONDS = 60
_HOSTS_SETTING = "SLASHSHEET_LINK_HOSTS"
_SCOPE = "https://www.googleapis.com/auth/drive.readonly"
_GOOGLE_SHEET = "application/vnd.google-apps.spreadsheet"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_TOKEN_SECONDS = 600
_MEGABYTE = 2**20


class NotShared(UserError):
    """The provider wants a sign-in."""


@dataclass(frozen=True)
class Download:
    name: str
    notice: str = ""


class Links:
    def __init__(
        self,
        hosts: Sequence[str] = (),
        google_key: Path | None = None,
        google_api: str = "",
        resolve: Resolver = system_resolver,
        seconds: float = LINK_SECONDS,
    ) -> None:
        self._guard = Guard(hosts, resolve, _HOSTS_SETTING)
        self._providers = Guard(PROVIDER_HOSTS)
        self._key = google_key
        self._files_api = f"{(google_api or 'https://www.googleapis.com').rstrip('/')}/drive/v3/files"
        self._seconds = seconds

    def is_listed(self, url: str) -> bool:
        try:
            return self._guard.lists(*endpoint(url))
        except UserError:
            return False

    def check(self, url: str) -> None:
        """Raise unless this address may be asked. The guard then judges where its name leads."""
        host, port = endpoint(url)
        if self._guard.lists(host, port):
            return
        if not (self._providers.lists(host, port) and port == 443 and url.lower().startswith("https:")):
            raise UserError(
                f"I don't fetch files from {host}: only from Google Sheets and Drive, SharePoint and "
                f"Dropbox, over https. Download the file and share it here, or have an admin add the host to "
                f"{_HOSTS_SETTING}."
            )

    async def download(
        self, link: str, target: Path, max_bytes: int, whole: bool = False, approved: bool = False
    ) -> Download:
        """Only for an `approved` sheet is the service account used."""
        share = share_of(link, whole)
        try:
            async with asyncio.timeout(self._seconds):
                try:
                    name = await self._save(share, share.url, {}, target, max_bytes)
                except NotShared as error:
                    if not (self._key and share.google_id):
                        raise
                    if approved:
                        return await self._as_service_account(share, target, max_bytes)
                    raise NotShared(
                        f"{error} To keep it private, share it with {self.account} instead, and have an "
                        "admin send /allow with its link in this chat."
                    ) from None
        except TimeoutError:
            raise UserError(
                f"{site_of(share.url)} took over {self._seconds:g} seconds to send the file. Try again."
            ) from None
        notice = (
            "Only the tab that the link points at was fetched. For another, send the link with sheet=NAME."
        )
        return Download(name, notice * share.one_tab)

    @property
    def account(self) -> str:
        """The address that a private sheet has to be shared with."""
        return str(self._credentials()["client_email"])

    @asynccontextmanager
    async def _open(
        self, share: Share, url: str, headers: Mapping[str, str], form: Mapping[str, str] | None = None
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        def check(hop: str) -> None:
            if hop != url and is_sign_in(hop):
                raise _not_shared(share)
            self.check(hop)

        async with opened(self._guard, url, self._seconds + 1, check, headers, form) as response:
            yield response

    async def _save(
        self, share: Share, url: str, headers: Mapping[str, str], target: Path, max_bytes: int
    ) -> str:
        site = site_of(url)
        async with self._open(share, url, headers) as response:
            named = response.content_disposition and response.content_disposition.filename
            is_page = response.content_type in ("text/html", "application/xhtml+xml") and not named
            if response.status == 403 and headers and b"exportSizeLimit" in await body_of(response):
                raise UserError(
                    "Google exports a private sheet only up to 10 MB. Download it and share it here."
                )
            if response.status in (401, 403) or (response.status == 200 and is_page):
                raise _not_shared(share)
            if response.status in (404, 410):
                raise NotShared(
                    f"{site} has no file at that link: it was deleted, or is not shared. {share.how_to_share}"
                )
            if response.status != 200:
                raise UserError(f"{site} answered that link with error {response.status}. Try again later.")
            too_large = UserError(
                f"The file at that link is too large: the limit is {max_bytes / _MEGABYTE:,g} MB. "
                "Send a part of it."
            )
            if (response.content_length or 0) > max_bytes:
                raise too_large
            with target.open("wb") as content:
                async for chunk in response.content.iter_chunked(_MEGABYTE):
                    if content.tell() + len(chunk) > max_bytes:
                        raise too_large
                    await asyncio.to_thread(content.write, chunk)
            return named or _name_of(response)

    async def _as_service_account(self, share: Share, target: Path, max_bytes: int) -> Download:
        share = Share(share.url, f"Share it with {self.account}.", share.google_id, share.one_tab)
        headers = {"Authorization": f"Bearer {await self._token(share)}"}
        file = f"{self._files_api}/{share.google_id}"
        async with self._open(
            share, f"{file}?fields=name,mimeType&supportsAllDrives=true", headers
        ) as answer:
            if answer.status == 404:
                raise _not_shared(share)
            about = await _json(answer, "Google Drive would not describe that file")
        name = str(about.get("name") or "linked").replace("/", " ")
        if about.get("mimeType") != _GOOGLE_SHEET:
            await self._save(share, f"{file}?alt=media&supportsAllDrives=true", headers, target, max_bytes)
            return Download(name)
        await self._save(share, f"{file}/export?{urlencode({'mimeType': _XLSX})}", headers, target, max_bytes)
        notice = "A private sheet comes whole, whichever tab its link points at. Choose one with sheet=NAME."
        return Download(f"{name}.xlsx", notice * share.one_tab)

    async def _token(self, share: Share) -> str:
        try:
            from google.auth import crypt, jwt
        except ImportError:
            raise UserError(
                "Private Google Sheets need an extra. An admin can install slashsheet[google]."
            ) from None
        key, now = self._credentials(), int(time.time())
        claims = {"iss": key["client_email"], "scope": _SCOPE, "aud": key["token_uri"]}
        try:
            signer = crypt.RSASigner.from_service_account_info(key)
        except ValueError:
            raise _bad_key() from None
        assertion = jwt.encode(signer, claims | {"iat": now, "exp": now + _TOKEN_SECONDS}).decode()
        form = {"grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": assertion}
        async with self._open(share, key["token_uri"], {}, form) as answer:
            return str((await _json(answer, "Google refused my service account's key")).get("access_token"))

    def _credentials(self) -> dict[str, Any]:
        if self._key is None:
            raise UserError("Private Google Sheets need a service account: set SLASHSHEET_GOOGLE_KEY_FILE.")
        try:
            key = json.loads(self._key.read_bytes())
            return {**key, **{name: str(key[name]) for name in ("client_email", "token_uri", "private_key")}}
        except (OSError, ValueError, KeyError, TypeError):
            raise _bad_key() from None


def _bad_key() -> UserError:
    return UserError(
        "SLASHSHEET_GOOGLE_KEY_FILE names no service account's JSON key. An admin can mend that."
    )


def _not_shared(share: Share) -> NotShared:
    return NotShared(f"That link is not shared: it leads to a sign-in page, not a file. {share.how_to_share}")


async def _json(answer: aiohttp.ClientResponse, failure: str) -> dict[str, Any]:
    if answer.status != 200 or answer.content_type != "application/json":
        raise UserError(f"{failure} (error {answer.status}). An admin can check the service account.")
    return dict(json.loads(await body_of(answer)))


def _name_of(response: aiohttp.ClientResponse) -> str:
    """The end of the address only if it is a file's name, as anything else there may be the secret."""
    if format_named(last := urlsplit(response.url.path).path.rpartition("/")[2]):
        return last
    suffix = ".xlsx" if response.content_type == _XLSX else mimetypes.guess_extension(response.content_type)
    return f"linked{suffix if format_named(f'linked{suffix}') else '.csv'}"
