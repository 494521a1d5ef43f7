"""The part of the Teams stand-in that is Microsoft Graph, OneDrive and SharePoint."""

import base64
import json
import re
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime

from aiohttp import web

_SITE = "site-drive"


def refusal(kind, code, **options):
    return kind(text=json.dumps({"error": {"code": code}}), content_type="application/json", **options)


@dataclass
class Item:
    name: str
    drive: str
    parent: str
    content: bytes = b""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    modified: str = "2001-09-09T01:46:40Z"

    @property
    def url(self):
        return f"https://files.invalid/{self.drive}/{self.id}"

    def to_json(self):
        parent = {"driveId": self.drive, **({"id": self.parent} if self.parent else {})}
        return {
            "id": self.id,
            "name": self.name,
            "size": len(self.content),
            "lastModifiedDateTime": self.modified,
            "webUrl": self.url,
            "parentReference": parent,
        }


class Graph:
    def __init__(self, teams):
        self._teams = teams
        self.roles = {"Files.ReadWrite.All"}
        self.reads_messages = True
        self.is_down = False
        self.items, self.messages, self.downloads = {}, {}, []

    def routes(self):
        root, channel = "/graph/v1.0", "/graph/v1.0/teams/group/channels/{chat}"
        return [
            web.get(f"{root}/chats/{{chat}}/messages", self._list),
            web.get(f"{root}/chats/{{chat}}/messages/{{id}}", self._message),
            web.get(f"{channel}/messages", self._list),
            web.get(f"{channel}/messages/{{id}}", self._message),
            web.get(f"{channel}/messages/{{thread}}/replies/{{id}}", self._message),
            web.get(f"{channel}/filesFolder", self._folder),
            web.get(f"{root}/shares/{{share}}/driveItem", self._item),
            web.get(f"{root}/drives/{{drive}}/items/{{id}}", self._item),
            web.get(f"{root}/drives/{{drive}}/items/{{id}}/content", self._content),
            web.put(f"{root}/drives/{{drive}}/items/{{id}}:/{{name}}:/content", self._put),
            web.get(f"{root}/users/{{id}}/drive", self._drive),
            web.get("/storage/{id}", self._download),
            web.put("/storage/{id}", self._upload),
        ]

    def add(self, name, drive, parent, content=b"", **fields):
        item = Item(name, drive, parent, content, **fields)
        self.items[item.id] = item
        return item

    def folder(self, chat):
        self.add("root", _SITE, "", id="root")
        return self.add("General", _SITE, "root", id=f"folder{uuid.uuid5(uuid.NAMESPACE_URL, chat).hex}")

    def record(self, person, chat, thread, message_id, files):
        in_channel = self._teams.kinds[chat] == "channel"
        place = (_SITE, self.folder(chat).id) if in_channel else (person.id, "chat-files")
        items = [
            each if isinstance(each, Item) else self.add(name, *place, each) for name, each in files.items()
        ]
        self.messages[message_id] = {
            "id": message_id,
            "chatId": chat,
            "replyToId": thread or None,
            "createdDateTime": datetime.now(UTC).isoformat().replace("+00:00", "Z"),
            "deletedDateTime": None,
            "from": {"user": {"id": person.id, "displayName": person.name, "userIdentityType": "aadUser"}},
            "attachments": [
                {"contentType": "reference", "contentUrl": each.url, "name": each.name} for each in items
            ],
        }

    def download_info(self, person, name, content):
        item = self.add(name, person.id, "chat-files", content)
        info = {"downloadUrl": self._address(item), "uniqueId": item.id, "fileType": name.rpartition(".")[2]}
        kind = "application/vnd.microsoft.teams.file.download.info"
        return {"contentType": kind, "contentUrl": item.url, "name": name, "content": info}

    def upload_session(self, person, name):
        item = self.add(name, person.id, "apps")
        return {"name": name, "uploadUrl": self._address(item), "contentUrl": item.url, "uniqueId": item.id}

    def _address(self, item):
        return f"{self._teams.url}/storage/{item.id}?tempauth=short-lived-grant"

    def _permit(self, request, granted):
        self._teams.authorize(request, f"{self._teams.url}/graph/.default")
        if self.is_down:
            raise refusal(web.HTTPServiceUnavailable, "serviceNotAvailable")
        if not granted:
            raise refusal(web.HTTPForbidden if self.roles else web.HTTPUnauthorized, "accessDenied")

    async def _list(self, request):
        self._permit(request, self.reads_messages)
        here = [each for each in self.messages.values() if each["chatId"] == request.match_info["chat"]][::-1]
        expand = request.query.get("$expand") == "replies"
        self._teams.require(not (expand and "/chats/" in request.path), "a chat has no replies")
        roots = [
            {**root, "replies": [each for each in here if expand and each["replyToId"] == root["id"]]}
            for root in here
            if not root["replyToId"]
        ]
        return web.json_response({"value": roots[: int(request.query["$top"])]})

    async def _message(self, request):
        self._permit(request, self.reads_messages)
        found, asked = self.messages.get(request.match_info["id"]), request.match_info
        if not found or (found["chatId"], found["replyToId"]) != (asked["chat"], asked.get("thread")):
            raise refusal(web.HTTPNotFound, "NotFound")
        return web.json_response(found)

    async def _folder(self, request):
        self._permit(request, self.roles)
        return web.json_response(self.folder(request.match_info["chat"]).to_json())

    async def _item(self, request):
        self._permit(request, self.roles)
        share = request.match_info.get("share", "u!").removeprefix("u!")
        item_id = (
            request.match_info.get("id") or base64.urlsafe_b64decode(share + "==").decode().rpartition("/")[2]
        )
        if item_id not in self.items:
            raise refusal(web.HTTPNotFound, "itemNotFound")
        return web.json_response(self.items[item_id].to_json())

    async def _content(self, request):
        self._permit(request, self.roles)
        raise web.HTTPFound(self._address(self.items[request.match_info["id"]]))

    async def _put(self, request):
        self._permit(request, "Files.ReadWrite.All" in self.roles)
        drive, folder, name = (request.match_info[key] for key in ("drive", "id", "name"))
        if any((each.parent, each.name) == (folder, name) for each in self.items.values()):
            renames = request.query.get("@microsoft.graph.conflictBehavior") == "rename"
            self._teams.require(renames, "it would replace a colleague's file")
            name = name.replace(".", " 1.", 1)
        return web.json_response(self.add(name, drive, folder, await request.read()).to_json(), status=201)

    async def _drive(self, request):
        self._permit(request, self.roles)
        return web.json_response({"id": request.match_info["id"]})

    def _stored(self, request):
        self._teams.require("Authorization" not in request.headers, "a token was sent to storage")
        if request.match_info["id"] not in self.items:
            raise web.HTTPUnauthorized
        return self.items[request.match_info["id"]]

    async def _download(self, request):
        self.downloads.append(item := self._stored(request))
        return web.Response(body=item.content)

    async def _upload(self, request):
        item, fragment = self._stored(request), await request.read()
        first, last, size = map(
            int, re.fullmatch(r"bytes (\d+)-(\d+)/(\d+)", request.headers["Content-Range"]).groups()
        )
        self._teams.require((first, last + 1) == (len(item.content), first + len(fragment)), "a wrong range")
        self._teams.require(last + 1 == size or not len(fragment) % (320 * 1024), "an odd fragment")
        item.content += fragment
        return web.json_response({}, status=201 if last + 1 == size else 202)
