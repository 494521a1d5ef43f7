"""The files of channels and group chats, which Teams leaves out of what it sends a bot."""

import asyncio
import base64
import json
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from adapters.kit import field, storable
from adapters.teams._directory import Directory
from adapters.teams._microsoft import Json, Microsoft, TeamsError
from core.chat import Chat, FileRef, User, UserError

NO_CONSENT = (
    "I can't see files in channels or group chats until an admin grants me Microsoft Graph. "
    "Share the file in your own chat with me."
)
FILES_ON_A_MESSAGE = 10
_RECENT_MESSAGES = 30
_DEEPEST_FOLDER = 8
_UPLOAD_SECONDS = 300
_REFUSALS = (401, 403)


def file_id(message_id: str, index: int) -> str:
    return f"{message_id}:{index}"


def is_refusal(error: Exception) -> bool:
    """Graph answers 401 to a token that has no permission at all."""
    return isinstance(error, TeamsError) and error.status in _REFUSALS


class Graph:
    def __init__(self, microsoft: Microsoft, directory: Directory) -> None:
        self._microsoft, self._directory = microsoft, directory
        self._groups: dict[str, str] = {}

    async def files_on(self, chat: Chat, thread: str, message_id: str) -> tuple[FileRef, ...]:
        reply = f"/replies/{quote(message_id)}" if thread not in ("", message_id) else ""
        path = f"{await self._path(chat)}/messages/{quote(thread or message_id)}{reply}"
        return _files(chat, await self._microsoft.graph(path), path)

    async def recent_files(self, chat: Chat) -> list[FileRef]:
        path = f"{await self._path(chat)}/messages"
        query = {"$expand": "replies"} if path.startswith("/teams") else {"$orderby": "createdDateTime desc"}
        files: list[FileRef] = []
        for root in (await self._microsoft.graph(path, params={"$top": _RECENT_MESSAGES, **query}))["value"]:
            files += _files(chat, root, f"{path}/{root['id']}")
            for reply in root.get("replies") or ():
                files += _files(chat, reply, f"{path}/{root['id']}/replies/{reply['id']}")
        return sorted(files, key=lambda file: file.shared_at or 0, reverse=True)

    async def still_shared(self, file: FileRef) -> bool:
        """A refusal says nothing, and is raised."""
        where = json.loads(file.locator)
        try:
            message = await self._microsoft.graph(where["message"])
            if not any(each.id == file.id for each in _files(Chat.from_key(where["chat"]), message, "")):
                return False
            await self._microsoft.graph(_shared_item(where["url"]))
        except TeamsError as error:
            if error.status != 404:
                raise
            return False
        return True

    async def edited_at(self, file: FileRef) -> float:
        item = await self._microsoft.graph(_shared_item(json.loads(file.locator)["url"]))
        return datetime.fromisoformat(item["lastModifiedDateTime"]).timestamp()

    async def content_url(self, file: FileRef) -> tuple[str, int | None]:
        """The bot may be able to read the whole organisation's files, and a message can point at any."""
        where = json.loads(file.locator)
        try:
            item = await self._microsoft.graph(_shared_item(where["url"]))
            belongs = await self._is_in_channel(item, Chat.from_key(where["chat"]))
            if not (belongs or await self._is_own(item, file.shared_by)):
                raise UserError(
                    f"{file.name} is kept outside this conversation, so I won't open it here. "
                    "Download it, and attach the copy."
                )
        except TeamsError as error:
            if is_refusal(error):
                raise UserError(NO_CONSENT) from None
            if error.permanent:
                raise UserError(f"{file.name} is no longer there. Share it again.") from None
            raise
        drive = field(item, "parentReference", "driveId")
        return f"{self._microsoft.config.graph_url}/drives/{drive}/items/{item['id']}/content", item.get(
            "size"
        )

    async def upload(self, chat: Chat, path: Path) -> tuple[str, str]:
        """To a channel's folder, under another name if this one is taken. Gives that name and its address."""
        drive, folder = await self._folder(chat)
        item = await self._microsoft.graph(
            f"/drives/{drive}/items/{folder}:/{quote(sharepoint_name(path.name))}:/content",
            "PUT",
            params={"@microsoft.graph.conflictBehavior": "rename"},
            content=await asyncio.to_thread(path.read_bytes),
            timeout=_UPLOAD_SECONDS,
        )
        return item["name"], item["webUrl"]

    async def _is_in_channel(self, item: Json, chat: Chat) -> bool:
        if (await self._directory.place(chat)).kind != "channel":
            return False
        drive, folder = await self._folder(chat)
        for _ in range(_DEEPEST_FOLDER):
            parent = field(item, "parentReference", "id")
            if field(item, "parentReference", "driveId") != drive or not parent:
                break
            if folder in (parent, item["id"]):
                return True
            item = await self._microsoft.graph(f"/drives/{drive}/items/{parent}")
        return False

    async def _is_own(self, item: Json, sharer: User | None) -> bool:
        """A file that is attached in a group chat goes to its sender's OneDrive."""
        try:
            own = await self._microsoft.graph(f"/users/{quote(sharer.id)}/drive") if sharer else {}
        except TeamsError as error:
            if error.status != 404:
                raise
            return False
        return bool(own) and own["id"] == field(item, "parentReference", "driveId")

    async def _folder(self, chat: Chat) -> tuple[str, str]:
        folder = await self._microsoft.graph(f"{await self._path(chat)}/filesFolder")
        return folder["parentReference"]["driveId"], folder["id"]

    async def _path(self, chat: Chat) -> str:
        place = await self._directory.place(chat)
        if place.kind != "channel":
            return f"/chats/{chat.id}"
        if place.team not in self._groups:
            with self._microsoft.errors():
                team = await self._microsoft.connector(place.service_url).teams.get_by_id(place.team)
            self._groups[place.team] = team.aad_group_id or ""
        return f"/teams/{self._groups[place.team]}/channels/{chat.id}"


def sharepoint_name(name: str) -> str:
    """SharePoint refuses these characters."""
    return name.translate(dict.fromkeys(map(ord, '"*:<>?/\\|'), "_"))


def _shared_item(url: str) -> str:
    return f"/shares/u!{base64.urlsafe_b64encode(url.encode()).decode().rstrip('=')}/driveItem"


def _files(chat: Chat, message: Json, path: str) -> tuple[FileRef, ...]:
    author = field(message, "from", "user", kind=dict)
    if not author or message.get("deletedDateTime"):
        return ()
    is_ours = field(author, "userIdentityType") in ("aadUser", "")
    sharer = User(field(author, "id").lower(), storable(field(author, "displayName")), member=is_ours)
    shared_at = datetime.fromisoformat(message["createdDateTime"]).timestamp()
    attached: Sequence[Json] = field(message, "attachments", kind=list)
    references = [
        each for each in attached if each.get("contentType") == "reference" and each.get("contentUrl")
    ]
    return tuple(
        FileRef(
            file_id(message["id"], index),
            storable(field(each, "name") or "file"),
            locator=json.dumps({"url": each["contentUrl"], "chat": chat.key, "message": path}),
            shared_by=sharer,
            shared_at=shared_at,
        )
        for index, each in enumerate(references[:FILES_ON_A_MESSAGE])
    )
