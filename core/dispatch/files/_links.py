"""Fetching a linked file afresh, and the private Google Sheets that an admin has approved for a chat."""

import asyncio
import hashlib
from dataclasses import replace
from typing import TYPE_CHECKING

from core.chat import Reply, UserError, links_in
from core.dispatch._names import safe_name
from core.dispatch._work import Work
from core.dispatch.files._erasing import discard_contents
from core.store import ChatFile, FileErased

if TYPE_CHECKING:
    from core.web import Links

_APPROVED = "approved_sheets"


def is_link(file: ChatFile) -> bool:
    return file.reference.get("origin") == "link"


async def fetch_link(work: Work, file: ChatFile, whole: bool = False) -> tuple[ChatFile, str]:
    """The file as it is now, and what to say of it. An edited copy is kept, beside the new one."""
    from core.web import share_of  # aiohttp is slow to import

    store, chat, link = work.store, work.chat_key, file.reference["locator"]
    while len(file.versions) > 1:
        successor = {**file.reference, "id": f"{file.reference['id']}+", "shared_at": work.job.created_at}
        (file,) = await store.files.note(chat, [(successor, work.job.created_at)])
    approved = _fingerprint(share_of(link).google_id) in (await store.preferences.get(chat)).get(
        _APPROVED, ()
    )
    with store.blobs.staging(chat) as staged:
        found = await _links(work).download(
            link, staged, work.services.config.max_file_bytes, whole, approved
        )
        sha256 = await asyncio.to_thread(store.blobs.keep, chat, staged)
    try:
        fresh = await store.files.record_fetch(chat, file.id, safe_name(found.name), sha256)
    except FileErased:
        await discard_contents(store, chat, [sha256])
        raise
    return replace(fresh, options=file.options or fresh.options), found.notice


async def set_approval(work: Work, text: str, approved: bool) -> Reply:
    """The service account reads whatever anyone shared with it, so each sheet is opened to a chat by name."""
    from core.web import share_of

    ids = [share_of(link).google_id for link in links_in(text)]
    if len(ids) != 1 or not ids[0]:
        raise UserError("Give the link of one Google Sheet or Drive file. Other links need no approval.")
    mark, account = _fingerprint(ids[0]), _links(work).account if approved else ""
    await work.store.preferences.change(
        work.chat_key,
        _APPROVED,
        lambda marks: sorted({*(marks or ())} - {mark} | ({mark} if approved else set())),
    )
    if approved:
        return Reply.of(f"Anyone in this chat may now use that sheet, while it is shared with {account}.")
    return Reply.of(
        "This chat may no longer fetch that sheet through my service account. "
        f"To erase a copy that I hold: {work.adapter.spell('files')} remove NAME"
    )


def _links(work: Work) -> "Links":
    from core.web import Links

    config = work.services.config
    return Links(config.link_hosts, config.google_key_file, config.google_api_url)


def _fingerprint(google_id: str) -> str:
    """Preferences reach skills and run records, and a sheet's id is the secret in its link."""
    return hashlib.sha256(google_id.encode()).hexdigest()
