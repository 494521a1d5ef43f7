"""Uploads files, and makes sure that they appeared."""

import asyncio
import json
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from adapters.slack._api import Api, Json, SlackError
from adapters.slack._markup import inert
from adapters.slack._shares import Shares
from core.chat import File, Image, Notes

Attachment = File | Image

_FILES_PER_MESSAGE = 10
_ATTEMPTS = 2
_SHARED = "shared"
_UNSEEN = (
    "Slack accepted it, but has not shown it yet. It may still be scanning it. "
    "If it doesn't appear here, run the command again."
)
_OF_THE_PLACE = (
    "restricted_action",
    "ekm_access_denied",
    "posting_to_",
    "not_in_channel",
    "channel_not_found",
)
"""How the errors start that refuse this channel or thread, and not the file."""
_CAUSES = {
    "file_uploads_disabled": "this workspace has turned off file uploads.",
    "file_uploads_except_images_disabled": "this workspace allows only images to be uploaded.",
    "file_type_not_allowed": "this workspace does not allow that type of file.",
    "missing_scope": "the app lacks the files:write scope. Ask an admin to add it and reinstall the app.",
    "storage_limit_reached": "this workspace is out of storage.",
    "empty": "it is empty, and Slack takes no empty files.",
}


@dataclass(frozen=True)
class Uploader:
    """Sends one reply's files.

    The receipt `upload:N` settles attachment N as shared or as a fault. `upload:N:ATTEMPT` holds its file id
    from before the share, so that a send which is cut short can ask Slack what became of it.
    """

    api: Api
    shares: Shares
    channel: str
    thread: str
    receipts: Notes
    share_seconds: float

    async def send(self, attachments: Sequence[Attachment]) -> list[tuple[str, str]]:
        """Returns the name of each file that could not be delivered, and why."""
        numbered = list(enumerate(attachments))
        for start in range(0, len(numbered), _FILES_PER_MESSAGE):
            batch = dict(numbered[start : start + _FILES_PER_MESSAGE])
            for attempt in range(_ATTEMPTS):
                if waiting := {n: batch[n] for n in await self._unsettled(batch)}:
                    await self._attempt(waiting, attempt)
            for n in await self._unsettled(batch):
                await self.receipts.put(f"upload:{n}", _UNSEEN)
        outcomes = [(part.name, await self.receipts.get(f"upload:{n}") or _UNSEEN) for n, part in numbered]
        return [(name, outcome) for name, outcome in outcomes if outcome != _SHARED]

    async def _unsettled(self, numbers: Iterable[int]) -> list[int]:
        return [n for n in numbers if await self.receipts.get(f"upload:{n}") is None]

    async def _attempt(self, parts: dict[int, Attachment], attempt: int) -> None:
        earlier = {n: found for n in parts if (found := await self.receipts.get(f"upload:{n}:{attempt}"))}
        new = [n for n in parts if n not in earlier]
        staged = await asyncio.gather(
            *(self._stage(n, parts[n], attempt) for n in new), return_exceptions=True
        )
        shown = await self.shares.look(earlier.values(), completed=False)
        ids = {n: file_id for n, file_id in earlier.items() if file_id not in shown}
        for n, result in zip(new, staged, strict=True):
            if isinstance(result, BaseException):
                raise result
            if result:
                ids[n] = result
        try:
            await self._share(dict(sorted(ids.items())), parts)
        except SlackError as error:
            if not error.permanent or error.code.startswith(_OF_THE_PLACE):
                raise
            # Slack refuses to complete a file twice, so after an earlier try only looking can tell.
            if not earlier:
                for n in ids:
                    await self._give_up(n, error.code)
        await self._confirm(parts, self.share_seconds * (attempt + 1))

    async def _confirm(self, numbers: Iterable[int], seconds: float) -> None:
        """Slack scans an upload for as long as it likes, so a copy is deleted only once its twin is shown."""
        deadline = time.monotonic() + seconds
        copies = {n: await self._copies(n) for n in await self._unsettled(numbers)}
        while copies:
            ids = [file_id for twins in copies.values() for file_id in twins]
            shown = await self.shares.wait(ids, deadline) or await self._in_thread() & set(ids)
            if not shown:
                return
            for n in [n for n, twins in copies.items() if shown & twins]:
                for file_id in copies.pop(n) - shown:
                    with suppress(SlackError):
                        await self.api.call("files.delete", file=file_id)
                await self.receipts.put(f"upload:{n}", _SHARED)

    async def _copies(self, n: int) -> set[str]:
        ids = [await self.receipts.get(f"upload:{n}:{attempt}") for attempt in range(_ATTEMPTS)]
        return {file_id for file_id in ids if file_id}

    async def _stage(self, n: int, part: Attachment, attempt: int) -> str | None:
        length = part.path.stat().st_size
        if not length:
            await self._give_up(n, "empty")
            return None
        try:
            # No `alt_txt`: with it, uploads have been accepted and never shown.
            slot = await self.api.call("files.getUploadURLExternal", filename=part.name, length=length)
            with part.path.open("rb") as content:
                await self.api.post_to("upload", slot["upload_url"], data=content)
        except SlackError as error:
            if not error.permanent:
                raise
            await self._give_up(n, error.code)
            return None
        await self.receipts.put(f"upload:{n}:{attempt}", slot["file_id"])
        return str(slot["file_id"])

    async def _share(self, ids: dict[int, str], parts: dict[int, Attachment]) -> None:
        if not ids:
            return
        files = json.dumps([{"id": file_id, "title": inert(parts[n].name)} for n, file_id in ids.items()])
        where: Json = {"channel_id": self.channel, "thread_ts": self.thread or None}
        try:
            await self.api.call("files.completeUploadExternal", files=files, **where)
        except SlackError as error:
            # With `chat:write.public` the text got through without joining; files need a member.
            if error.code != "not_in_channel" or not await self.api.join(self.channel):
                raise
            await self.api.call("files.completeUploadExternal", files=files, **where)

    async def _in_thread(self) -> set[str]:
        """A second opinion, before a file is sent again."""
        if not self.thread:
            return set()
        try:
            thread = await self.api.call(
                "conversations.replies", channel=self.channel, ts=self.thread, patience=0
            )
        except SlackError:
            return set()
        return {file.get("id") for message in thread.get("messages", ()) for file in message.get("files", ())}

    async def _give_up(self, n: int, code: str) -> None:
        await self.receipts.put(f"upload:{n}", _CAUSES.get(code, f"Slack refused it ({code})."))
