"""Downloads a shared file."""

from pathlib import Path

import aiohttp
from yarl import URL

from adapters.kit import check_size, save_download
from adapters.slack._api import NETWORK_ERRORS, TRANSFER_TIMEOUT, Api, SlackError, refused, unreachable
from adapters.slack._files import file_ref, linked_advice
from core.chat import FileRef, UserError

_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 5
_CHUNK_BYTES = 2**20
_SNIFF_BYTES = 2**18
_SIGN_IN_MARKS = (b"slack-edge.com", b"slack.com/signin", b"sign in to", b"signin_form", b"| slack</title>")


async def download(api: Api, file: FileRef, target: Path, max_bytes: int) -> None:
    """Write the file to `target`, which is gone again if that fails."""
    if not file.locator:
        file = await _looked_up(api, file)
    check_size(file, file.size, max_bytes)
    try:
        async with await _open(api, file) as response:
            size = await save_download(response.content.iter_chunked(_CHUNK_BYTES), file, target, max_bytes)
        if size != file.size and _is_sign_in_page(target, response.content_type):
            raise _no_scope(file)
        if size < (file.size or 0):
            raise SlackError("download", f"{size} of {file.size} bytes arrived", permanent=False)
    except BaseException as error:
        target.unlink(missing_ok=True)
        if isinstance(error, NETWORK_ERRORS):
            raise unreachable("download", error) from None
        raise


async def _looked_up(api: Api, file: FileRef) -> FileRef:
    try:
        return file_ref((await api.call("files.info", file=file.id))["file"])
    except SlackError as error:
        if not error.permanent:
            raise
        raise (_no_scope(file) if error.code == "missing_scope" else _gone(file)) from None


async def _open(api: Api, file: FileRef) -> aiohttp.ClientResponse:
    url = URL(file.locator)
    if not api.is_slack(url):
        raise UserError(linked_advice(file.name))
    for _ in range(_MOST_REDIRECTS):
        headers = {"Authorization": f"Bearer {api.bot_token}"} if api.is_slack(url) else {}
        response = await api.session.get(
            url, headers=headers, allow_redirects=False, proxy=api.proxy, timeout=TRANSFER_TIMEOUT
        )
        if response.status == 200:
            return response
        response.release()
        if response.status in (401, 403):
            raise _no_scope(file)
        if response.status in (404, 410):
            raise _gone(file)
        if response.status not in _REDIRECTS:
            raise refused("download", response.status, response.headers)
        url = url.join(URL(response.headers.get("Location", "")))
        if url.scheme not in ("https", api.url.scheme):
            break
    raise UserError(f"Slack's address for {file.name} leads nowhere that I can follow. Share the file again.")


def _is_sign_in_page(path: Path, content_type: str) -> bool:
    """Many exports named .xls are HTML too; those hold a table and nothing of Slack's."""
    with path.open("rb") as saved:
        head = saved.read(_SNIFF_BYTES).lstrip().lower()
    is_page = head.startswith((b"<!doctype html", b"<html")) or (
        content_type == "text/html" and head[:1] == b"<"
    )
    return is_page and (b"<table" not in head or any(mark in head for mark in _SIGN_IN_MARKS))


def _no_scope(file: FileRef) -> UserError:
    return UserError(
        f"Slack asked me to sign in instead of sending {file.name}. The app is missing the files:read scope: "
        "ask an admin to add it and reinstall the app. If it has that scope, invite me to the file's channel."
    )


def _gone(file: FileRef) -> UserError:
    return UserError(f"{file.name} was deleted from Slack, or is somewhere I can't see. Share it here again.")
