"""Where each chat is and who each person is. Teams says so only on their messages, so it is kept."""

import json
from dataclasses import asdict, dataclass
from zoneinfo import ZoneInfo

from microsoft_teams.api.clients.conversation import CreateConversationParams
from microsoft_teams.api.models.account import Account

from adapters.kit import field, storable
from adapters.teams._config import PLATFORM
from adapters.teams._microsoft import Json, Microsoft
from core.chat import Chat, DeliveryError, Notes, User

_ANY_SERVICE = f"{PLATFORM}:service-url"


@dataclass(frozen=True)
class Place:
    service_url: str
    kind: str
    """`personal`, `groupChat` or `channel`."""
    team: str = ""


class Directory:
    def __init__(self, microsoft: Microsoft, state: Notes) -> None:
        self._microsoft, self._state = microsoft, state
        self._known: dict[str, str] = {}

    async def chat_of(self, activity: Json) -> Chat:
        kind = field(activity, "conversation", "conversationType")
        place = Place(activity["serviceUrl"], kind, field(activity, "channelData", "team", "id"))
        chat = Chat(
            PLATFORM, field(activity, "conversation", "id").partition(";")[0], private=kind == "personal"
        )
        await self._keep(_ANY_SERVICE, place.service_url)
        await self._keep(f"{PLATFORM}:place:{chat.id}", json.dumps(asdict(place)))
        return chat

    async def place(self, chat: Chat) -> Place:
        if not (stored := await self._state.get(f"{PLATFORM}:place:{chat.id}")):
            raise DeliveryError("I have had no message from that chat", permanent=True)
        return Place(**json.loads(stored))

    async def sender_of(self, activity: Json, chat: Chat) -> User:
        """People of other organisations come into groups and shared channels under our tenant's name."""
        address = field(activity, "from", "id")
        user_id = field(activity, "from", "aadObjectId").lower() or address
        await self._keep(f"{PLATFORM}:address:{user_id}", address)
        tenant = await self._state.get(key := f"{PLATFORM}:tenant:{user_id}")
        if tenant is None:
            try:
                with self._microsoft.errors():
                    connector = self._microsoft.connector(activity["serviceUrl"])
                    tenant = (await connector.conversations.get_member_by_id(chat.id, address)).tenant_id
                await self._keep(key, tenant or "")
            except DeliveryError:
                tenant = self._microsoft.config.tenant_id if chat.private else ""
        member = user_id != address and (tenant or "").lower() == self._microsoft.config.tenant_id
        return User(user_id, storable(field(activity, "from", "name")), member, _zone_of(activity))

    async def address(self, user_id: str) -> str:
        """The id by which the connector knows them."""
        return await self._state.get(f"{PLATFORM}:address:{user_id}") or user_id

    async def direct_chat(self, user_id: str) -> Chat | None:
        service_url = await self._state.get(_ANY_SERVICE)
        if not service_url or user_id.startswith(("19:", "a:")):
            return None
        tenant = self._microsoft.config.tenant_id
        members, data = [Account(id=await self.address(user_id))], {"tenant": {"id": tenant}}
        with self._microsoft.errors():
            made = await self._microsoft.connector(service_url).conversations.create(
                CreateConversationParams(members=members, tenant_id=tenant, channel_data=data)
            )
        await self._keep(f"{PLATFORM}:place:{made.id}", json.dumps(asdict(Place(service_url, "personal"))))
        return Chat(PLATFORM, made.id, private=True)

    async def _keep(self, key: str, value: str) -> None:
        if self._known.get(key) != value:
            await self._state.put(key, value)
            self._known[key] = value


def _zone_of(activity: Json) -> str:
    try:
        return ZoneInfo(field(activity, "localTimezone")).key
    except (ValueError, LookupError, OSError):
        return ""
