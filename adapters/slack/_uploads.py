"""Uploads files, and makes sure that they appeared."""

import asyncio
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from adapters._splitting import shorten
from adapters.slack._api import Api, Json, SlackError
from adapters.slack._markup import inert
from core.chat import File, Image, Notes

Attachment = File | Image

_FILES_PER_MESSAGE = 10
_ATTEMPTS = 2
_FIRST_PAUSE = 0.2
_ALT_TEXT_LIMIT = 1000
_SHARED = "shared"
_UNSEEN = "Slack accepted it, but it never appeared. Please run the command again."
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
    channel: str
    thread: str
    receipts: Notes
    share_seconds: float

    async def send(self, attachments: Sequence[Attachment]) -> list[str]:
        """Returns a line for each file that could not be delivered."""
        numbered = list(enumerate(attachments))
        for start in range(0, len(numbered), _FILES_PER_MESSAGE):
            for attempt in range(_ATTEMPTS):
                batch = numbered[start : start + _FILES_PER_MESSAGE]
                waiting = {n: part for n, part in batch if await self.receipts.get(f"upload:{n}") is None}
                if not waiting or await self._attempt(waiting, attempt):
                    break
        outcomes = [(part.name, await self.receipts.get(f"upload:{n}") or _UNSEEN) for n, part in numbered]
        return [f"I couldn't attach {name}: {outcome}" for name, outcome in outcomes if outcome != _SHARED]

    async def _attempt(self, parts: dict[int, Attachment], attempt: int) -> bool:
        earlier = {n: found for n in parts if (found := await self.receipts.get(f"upload:{n}:{attempt}"))}
        new = [n for n in parts if n not in earlier]
        staged = await asyncio.gather(
            *(self._stage(n, parts[n], attempt) for n in new), return_exceptions=True
        )
        ids = await self._unshared(earlier, seconds=0)
        for n, result in zip(new, staged, strict=True):
            if isinstance(result, BaseException):
                raise result
            if result:
                ids[n] = result
        try:
            await self._share(dict(sorted(ids.items())), parts)
        except SlackError as error:
            if not error.permanent:
                raise
            # Slack refuses to complete a file twice, so after an earlier try only looking can tell.
            if not earlier:
                for n in ids:
                    await self._give_up(n, error.code)
                return True
        missing = await self._unshared(ids, self.share_seconds)
        for n in await self._in_thread(missing):
            await self.receipts.put(f"upload:{n}", _SHARED)
            del missing[n]
        for file_id in missing.values():
            # Or it might still turn up, beside the second copy.
            with suppress(SlackError):
                await self.api.call("files.delete", file=file_id)
        return not missing

    async def _stage(self, n: int, part: Attachment, attempt: int) -> str | None:
        length = part.path.stat().st_size
        if not length:
            await self._give_up(n, "empty")
            return None
        alt = shorten(part.alt, _ALT_TEXT_LIMIT) if isinstance(part, Image) else ""
        try:
            slot = await self.api.call(
                "files.getUploadURLExternal", filename=part.name, length=length, alt_txt=alt or None
            )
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

    async def _unshared(self, ids: dict[int, str], seconds: float) -> dict[int, str]:
        """Record the files that appear within `seconds`, and return the others."""
        deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE
        missing = dict(ids)
        while True:
            seen = await asyncio.gather(
                *(self._is_shared(file_id, seconds > 0) for file_id in missing.values())
            )
            for n in [n for n, shared in zip(missing, seen, strict=True) if shared]:
                await self.receipts.put(f"upload:{n}", _SHARED)
                del missing[n]
            left = deadline - time.monotonic()
            if not missing or left <= 0:
                return missing
            await asyncio.sleep(min(pause, left))
            pause *= 2

    async def _is_shared(self, file_id: str, completed: bool) -> bool:
        """Where Slack won't tell, a completed upload is taken at its word."""
        try:
            file = (await self.api.call("files.info", file=file_id)).get("file") or {}
        except SlackError as error:
            if not error.permanent:
                raise
            return completed and error.code not in ("file_not_found", "file_deleted")
        places = [file[key] for key in ("channels", "groups", "ims") if key in file]
        if "shares" not in file and not places:
            return completed
        return any((*places, *(file.get("shares") or {}).values()))

    async def _in_thread(self, ids: dict[int, str]) -> list[int]:
        """A second opinion, before a file is deleted and sent again."""
        if not ids:
            return []
        try:
            thread = await self.api.call("conversations.replies", channel=self.channel, ts=self.thread)
        except SlackError:
            return []
        shown = {
            file.get("id") for message in thread.get("messages", ()) for file in message.get("files", ())
        }
        return [n for n, file_id in ids.items() if file_id in shown]

    async def _give_up(self, n: int, code: str) -> None:
        await self.receipts.put(f"upload:{n}", _CAUSES.get(code, f"Slack refused it ({code})."))
