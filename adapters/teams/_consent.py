"""Giving a file to one person. Teams asks them first, and then takes it into their OneDrive."""

import logging
from contextlib import suppress
from pathlib import Path

from adapters.kit import field
from adapters.teams._graph import sharepoint_name
from adapters.teams._microsoft import Json, Microsoft
from adapters.teams._posting import Poster, Spot
from adapters.teams._transfers import upload
from core.chat import Chat, DeliveryError, Notes

_log = logging.getLogger(__name__)


class Consents:
    def __init__(self, microsoft: Microsoft, poster: Poster, state: Notes) -> None:
        self._microsoft, self._poster, self._state = microsoft, poster, state

    async def offer(self, chat: Chat, path: Path, offer_id: str) -> str:
        """The card holds only an id, which means nothing outside this chat."""
        await self._state.put(_key(chat, offer_id), str(path))
        context, name = {"offer": offer_id}, sharepoint_name(path.name)
        content = {
            "description": "Allow it, and I save it in your OneDrive.",
            "sizeInBytes": path.stat().st_size,
            "acceptContext": context,
            "declineContext": context,
        }
        consent = {"contentType": "application/vnd.microsoft.teams.card.file.consent", "name": name}
        return await self._poster.post(Spot(chat), {**consent, "content": content})

    async def answer(self, chat: Chat, activity: Json) -> None:
        """The card stays until the file is there, so after a failure or a crash it can be pressed again."""
        spot, value = Spot(chat), field(activity, "value", kind=dict)
        try:
            if value.get("action") == "accept":
                await self._hand_over(spot, value)
        except DeliveryError as error:
            _log.warning("Could not upload a file to OneDrive: %s", error)
            await self._poster.say(spot, f"I couldn't save the file ({error}). Press Allow to try again.")
            return
        with suppress(DeliveryError):
            await self._poster.delete(spot, field(activity, "replyToId"))

    async def _hand_over(self, spot: Spot, value: Json) -> None:
        offer_id, info = field(value, "context", "offer"), field(value, "uploadInfo", kind=dict)
        stored = await self._state.get(_key(spot.chat, offer_id)) if offer_id.isalnum() else None
        if not (stored and Path(stored).is_file()):
            await self._poster.say(spot, "That file is no longer stored. Run the command again.")
            return
        await upload(self._microsoft, Path(stored), field(info, "uploadUrl"))
        saved = {
            "contentType": "application/vnd.microsoft.teams.card.file.info",
            "name": field(info, "name"),
            "contentUrl": field(info, "contentUrl"),
            "content": {"uniqueId": field(info, "uniqueId"), "fileType": field(info, "fileType")},
        }
        await self._poster.post(spot, saved)


def _key(chat: Chat, offer_id: str) -> str:
    return f"chat/{chat.key}/offer/{offer_id}"
