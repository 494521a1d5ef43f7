"""Posting, replacing and deleting one message."""

from dataclasses import dataclass

from microsoft_teams.api.activities.message import MessageActivityInput
from microsoft_teams.api.models.account import Account
from microsoft_teams.api.models.attachment import Attachment

from adapters.kit import Pacer
from adapters.teams._cards import bodies, card
from adapters.teams._directory import Directory
from adapters.teams._microsoft import Json, Microsoft
from core.chat import Chat, Text

# Teams allows a bot 8 sends in 2 s and 60 in 30 s, in one conversation.
_SECONDS_BETWEEN_SENDS, _BURST = 0.6, 4


@dataclass(frozen=True)
class Spot:
    chat: Chat
    thread: str = ""
    only_for: str = ""
    """The one person who is to see the message."""

    @property
    def conversation(self) -> str:
        return f"{self.chat.id};messageid={self.thread}" if self.thread else self.chat.id


class Poster:
    def __init__(self, microsoft: Microsoft, directory: Directory) -> None:
        self._microsoft, self._directory = microsoft, directory
        self._pacer = Pacer(_SECONDS_BETWEEN_SENDS if microsoft.config.pace else 0, _BURST)

    def delay(self, spot: Spot) -> float:
        return self._pacer.delay(spot.conversation)

    async def post(self, spot: Spot, attachment: Json, instead_of: str = "") -> str:
        activity = MessageActivityInput(attachments=[Attachment.model_validate(attachment)])
        place = await self._directory.place(spot.chat)
        conversations = self._microsoft.connector(place.service_url).conversations
        await self._pacer.wait(spot.conversation)
        with self._microsoft.errors():
            if instead_of:
                await conversations.update_activity(spot.conversation, instead_of, activity)
                return instead_of
            if spot.only_for:
                activity.recipient = Account(
                    id=await self._directory.address(spot.only_for), is_targeted=True
                )
                return (await conversations.create_targeted_activity(spot.conversation, activity)).id
            return (await conversations.create_activity(spot.conversation, activity)).id

    async def say(self, spot: Spot, text: str) -> str:
        return await self.post(spot, card(bodies([Text(text)])[0]))

    async def delete(self, spot: Spot, message_id: str) -> None:
        place = await self._directory.place(spot.chat)
        with self._microsoft.errors():
            conversations = self._microsoft.connector(place.service_url).conversations
            await conversations.delete_activity(spot.conversation, message_id)
