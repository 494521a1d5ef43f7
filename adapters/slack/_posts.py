"""Posts and edits messages so that a repeated send repeats nothing."""

import time
import uuid

from adapters.kit import Pacer, once
from adapters.slack._api import Api, Json, SlackError
from adapters.slack._render import Page
from core.chat import Notes

_POST_INTERVAL = 1.0
_POST_BURST = 5
_CLOCK_SKEW_SECONDS = 300
_SEARCH_MESSAGES = 200
_BAD_BLOCKS = ("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long")
_LITERAL = {"parse": "none", "link_names": False}
_NO_PREVIEWS = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


class Poster:
    def __init__(self, api: Api, pace: bool) -> None:
        self._api = api
        self._pacer = Pacer(_POST_INTERVAL if pace else 0, _POST_BURST)

    def is_busy(self, channel: str) -> bool:
        return self._pacer.delay(channel) > 0

    async def post(
        self, channel: str, thread: str, page: Page, receipts: Notes, key: str, *, patience: float = 30
    ) -> str:
        """Post once, and return the message's timestamp."""

        async def find_or_post() -> str:
            # Slack has no idempotency key, so an attempt is recorded first and its marker looked for later.
            marker = await receipts.get(f"{key}:marker")
            if marker is None:
                marker = f"slashsheet-{int(time.time())}-{uuid.uuid4().hex}"
                await receipts.put(f"{key}:marker", marker)
            elif found := await self._find(channel, thread, marker, patience):
                return found
            await self._pacer.wait(channel)
            marked = Page(page.text, ({**page.blocks[0], "block_id": marker}, *page.blocks[1:]))
            metadata = {"event_type": "slashsheet_message", "event_payload": {"marker": marker}}
            extras = {"thread_ts": thread or None, "metadata": metadata, "patience": patience, **_NO_PREVIEWS}
            return str((await self._write("chat.postMessage", channel, marked, extras))["ts"])

        return await once(receipts, key, find_or_post)

    async def edit(self, channel: str, ts: str, page: Page, *, patience: float = 30) -> None:
        await self._write("chat.update", channel, page, {"ts": ts, "patience": patience})

    async def respond(self, url: str, page: Page, receipts: Notes, key: str) -> None:
        """Show a message to the requester alone, which works where the bot is not a member."""

        async def respond_now() -> str:
            private = {"response_type": "ephemeral", "replace_original": False}
            body = {"text": page.text, "blocks": page.blocks, **private, **_LITERAL, **_NO_PREVIEWS}
            await self._api.post_to("response", url, json=body)
            return "sent"

        await once(receipts, key, respond_now)

    async def _write(self, method: str, channel: str, page: Page, extras: Json) -> Json:
        arguments = {"text": page.text, **_LITERAL, **extras}
        try:
            return await self._api.call_in_channel(method, channel, blocks=page.blocks, **arguments)
        except SlackError as error:
            if error.code not in _BAD_BLOCKS:
                raise
        # The text holds the whole answer too.
        return await self._api.call_in_channel(method, channel, blocks=[], **arguments)

    async def _find(self, channel: str, thread: str, marker: str, patience: float) -> str | None:
        since = int(marker.split("-")[1]) - _CLOCK_SKEW_SECONDS
        method = "conversations.replies" if thread else "conversations.history"
        window: Json = {"ts": thread or None, "oldest": since, "limit": _SEARCH_MESSAGES}
        try:
            answer = await self._api.call(
                method, channel=channel, include_all_metadata="1", patience=patience, **window
            )
        except SlackError as error:
            if not error.permanent:
                raise
            return None
        return next(
            (message["ts"] for message in answer.get("messages", ()) if _bears(message, marker)), None
        )


def _bears(message: Json, marker: str) -> bool:
    """Slack may drop metadata, so the first block carries the marker as well."""
    payload = (message.get("metadata") or {}).get("event_payload") or {}
    return marker in (
        payload.get("marker"),
        *(block.get("block_id") for block in message.get("blocks") or ()),
    )
