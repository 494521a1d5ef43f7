"""Teams on loopback: Entra's tokens and keys, the connector, and people who write to the bot.

It follows Microsoft's documentation and its SDK, and refuses what they say that the service refuses.
"""

import base64
import functools
import itertools
import json
import re
import time
import uuid
from dataclasses import dataclass, field, replace

import aiohttp
import jwt
from aiohttp import web
from aiohttp.test_utils import TestServer
from cryptography.hazmat.primitives.asymmetric import rsa
from microsoft_teams.api.auth.cloud_environment import PUBLIC
from microsoft_teams.cards import AdaptiveCard

from tests.standins.teams_graph import Graph, refusal
from tests.support.host import eventually

CLIENT_ID, TENANT, OTHER_TENANT = (str(uuid.UUID(int=number << 100)) for number in (1, 2, 3))
SECRET = "teams~stand-in-secret"
BOT = {"id": f"28:{CLIENT_ID}", "name": "Slashsheet"}
CARD, CONSENT, FILE = (
    f"application/vnd.microsoft.{kind}"
    for kind in ("card.adaptive", "teams.card.file.consent", "teams.card.file.info")
)
_MESSAGE_BYTES = 80_000
_DATA_URL = re.compile(r"data:image/\w+;base64,([\w+/=]+)")


@functools.cache
def signing_key(_name):
    return rsa.generate_private_key(65537, 2048)


def config_fields(url):
    """What no setting can do: has `TeamsConfig` trust the stand-in at this address."""
    cloud = replace(
        PUBLIC,
        login_endpoint=f"{url}/login",
        openid_metadata_url=f"{url}/openidconfiguration",
        graph_scope=f"{url}/graph/.default",
    )
    return {"cloud": cloud, "storage": re.compile(re.escape(f"{url}/storage/"))}


@dataclass(frozen=True)
class Person:
    name: str
    tenant: str = TENANT
    id: str = field(default_factory=lambda: str(uuid.uuid4()))

    @property
    def account(self):
        return {"id": f"29:{self.id[::-1]}", "name": self.name, "aadObjectId": self.id}


@dataclass
class Sent:
    id: str
    chat: str
    thread: str
    attachment: dict
    only_for: str = ""

    def nodes(self, kind):
        def walk(node):
            if isinstance(node, dict) and node.get("type") == kind:
                yield node
            for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
                yield from walk(child)

        return list(walk(self.attachment["content"]))

    @property
    def text(self):
        return "\n".join(run["text"] for run in self.nodes("TextRun"))


class TeamsServer:
    def __init__(self):
        self.bot_url = ""
        self.kinds, self.people, self.sent, self.violations = {}, {}, [], []
        self.faults = []  # Each is a test of a posted attachment, and the response if it holds.
        self.has_targeted = True
        self.unreachable = set()  # People whom the bot may not write to.
        self.tokens = {}
        self.graph = Graph(self)
        self._serial = itertools.count(1_700_000_000_000)

    async def __aenter__(self):
        app, root = web.Application(client_max_size=2**25), "/connector/v3"
        activities = f"{root}/conversations/{{conversation}}/activities"
        app.add_routes(
            [
                web.get("/keys", self._keys),
                web.post("/login/{tenant}/oauth2/v2.0/token", self._token),
                web.post(f"{root}/conversations", self._open_chat),
                web.post(activities, self._post),
                web.put(f"{activities}/{{id}}", self._post),
                web.delete(f"{activities}/{{id}}", self._delete),
                web.get(f"{root}/conversations/{{conversation}}/members/{{id}}", self._member),
                web.get(f"{root}/teams/{{id}}", self._team),
                *self.graph.routes(),
            ]
        )
        self._server = await TestServer(app).__aenter__()
        self.url = f"http://127.0.0.1:{self._server.port}"
        self.service_url = f"{self.url}/connector/"
        return self

    async def __aexit__(self, *_):
        await self._server.close()
        assert not self.violations

    def env(self):
        return {"TEAMS_CLIENT_ID": CLIENT_ID, "TEAMS_CLIENT_SECRET": SECRET, "TEAMS_TENANT_ID": TENANT}

    def next_id(self):
        return str(next(self._serial))

    # What people do.

    def person(self, name, **fields):
        person = Person(name, **fields)
        self.people[person.account["id"]] = person
        return person

    def own_chat(self, person):
        self.kinds[f"a:{person.id}"] = "personal"
        return f"a:{person.id}"

    def chat(self, kind="channel"):
        chat = f"19:{uuid.uuid4().hex}@thread.{'tacv2' if kind == 'channel' else 'v2'}"
        self.kinds[chat] = kind
        return chat

    def token(self, key="microsoft", **claims):
        now = int(time.time())
        usual = {
            "iss": PUBLIC.token_issuer,
            "aud": CLIENT_ID,
            "serviceurl": self.service_url,
            "exp": now + 3600,
        }
        return jwt.encode({**usual, **claims}, signing_key(key), "RS256", {"kid": "one"})

    def activity(self, person, chat, thread="", **fields):
        kind, message_id = self.kinds[chat], fields.pop("id", None) or self.next_id()
        root = f";messageid={thread or message_id}" if kind == "channel" else ""
        team = {"team": {"id": "19:team@thread.tacv2"}} if kind == "channel" else {}
        return {
            "type": "message",
            "id": message_id,
            "channelId": "msteams",
            "serviceUrl": self.service_url,
            "from": person.account,
            "recipient": BOT,
            "conversation": {"id": chat + root, "conversationType": kind, "tenantId": TENANT},
            "channelData": {"tenant": {"id": TENANT}, **team},
            "localTimezone": "Europe/Berlin",
            **fields,
        }

    async def deliver(self, activity, token=None):
        headers = {"Authorization": f"Bearer {token or self.token()}"} if token != "" else {}
        url = f"{self.bot_url}/api/messages"
        async with aiohttp.request("POST", url, json=activity, headers=headers) as response:
            return response.status

    async def say(self, person, chat, text, files=None, thread="", mention=True, targeted=False):
        """Outside a person's own chat, the activity omits its files. Each is bytes, or a stored item."""
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        activity = self.activity(person, chat, thread, text=text, attachments=[])
        if self.kinds[chat] == "personal":
            activity["attachments"] = [
                self.graph.download_info(person, *file) for file in (files or {}).items()
            ]
        elif targeted:
            activity["recipient"] = {**BOT, "isTargeted": True}
        else:
            self.graph.record(person, chat, thread, activity["id"], files or {})
            if mention:
                entity = {"type": "mention", "mentioned": BOT, "text": "<at>Slashsheet</at>"}
                activity |= {"text": f"<at>Slashsheet</at>&nbsp;{text}\n", "entities": [entity]}
            elif not self.graph.reads_messages:
                return activity
        assert await self.deliver(activity) == 200
        return activity

    async def press(self, person, sent, title):
        (action,) = (each for each in sent.nodes("Action.Submit") if each["title"] == title)
        activity = self.activity(
            person, sent.chat, sent.thread, id=f"f:{self.next_id()}", value=action["data"]
        )
        assert await self.deliver(activity) == 200

    async def consent(self, person, sent, action="accept", wait=True, **upload):
        value = {
            "type": "fileUpload",
            "action": action,
            "context": sent.attachment["content"][f"{action}Context"],
        }
        if action == "accept":
            value["uploadInfo"] = {**self.graph.upload_session(person, sent.attachment["name"]), **upload}
        invoke = {"type": "invoke", "name": "fileConsent/invoke", "replyToId": sent.id, "value": value}
        assert await self.deliver(self.activity(person, self.own_chat(person), **invoke)) == 200
        await eventually(lambda: not wait or sent not in self.sent)

    def messages(self, chat, thread=None, kind=None):
        return [
            each
            for each in self.sent
            if each.chat == chat
            and thread in (None, each.thread)
            and kind in (None, each.attachment["contentType"])
        ]

    def text(self, chat, thread=None):
        return "\n".join(each.text for each in self.messages(chat, thread, CARD))

    async def wait_for(self, chat, words, thread=None):
        try:
            await eventually(lambda: words in self.text(chat, thread), 60)
        except TimeoutError:
            raise AssertionError(f"no “{words}” in: {self.text(chat, thread)}") from None
        return next(each for each in self.messages(chat, thread, CARD) if words in each.text)

    async def files(self, person):
        """The pictures in their own chat, and the files, once they have allowed each."""
        chat = self.own_chat(person)
        for offer in self.messages(chat, kind=CONSENT):
            await self.consent(person, offer)
        pictures = [image for each in self.messages(chat) for image in each.nodes("Image")]
        saved = [
            self.graph.items[each.attachment["content"]["uniqueId"]]
            for each in self.messages(chat, kind=FILE)
        ]
        found = [(image["id"], base64.b64decode(_DATA_URL.fullmatch(image["url"])[1])) for image in pictures]
        return found + [(item.name, item.content) for item in saved]

    # What the bot calls.

    async def _keys(self, _request):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(signing_key("microsoft").public_key(), as_dict=True)
        return web.json_response({"keys": [{**key, "kid": "one", "use": "sig"}]})

    async def _token(self, request):
        form = await request.post()
        given = request.match_info["tenant"], form["grant_type"], form["client_id"], form["client_secret"]
        if given != (TENANT, "client_credentials", CLIENT_ID, SECRET):
            cause = "AADSTS7000215: Invalid client secret provided. Trace ID: 1"
            return web.json_response({"error": "invalid_client", "error_description": cause}, status=401)
        token = jwt.encode({"roles": sorted(self.graph.roles), "jti": self.next_id()}, "k" * 32)
        self.tokens[token] = form["scope"]
        return web.json_response({"access_token": token, "expires_in": 3599, "token_type": "Bearer"})

    def authorize(self, request, scope=PUBLIC.bot_scope):
        if self.tokens.get(request.headers.get("Authorization", "").removeprefix("Bearer ")) != scope:
            raise refusal(web.HTTPUnauthorized, "InvalidAuthenticationToken")

    def require(self, condition, rule):
        if not condition:
            self.violations.append(rule)
            raise refusal(web.HTTPBadRequest, "BadArgument")

    async def _post(self, request):
        self.authorize(request)
        chat, _, thread = request.match_info["conversation"].partition(";messageid=")
        activity, targeted = await request.json(), request.query.get("isTargetedActivity") == "true"
        self.require(
            chat in self.kinds and (not thread or self.kinds[chat] == "channel"), "no such conversation"
        )
        self.require(len(activity["attachments"]) == 1 and not activity.get("text"), "it would be split")
        (attachment,) = activity["attachments"]
        for applies, response in self.faults:
            if applies(attachment):
                raise response()
        if len(_DATA_URL.sub("", json.dumps(activity, ensure_ascii=False)).encode("utf-16")) > _MESSAGE_BYTES:
            self.require(False, "MessageSizeTooBig")
        if targeted and not self.has_targeted:
            raise refusal(web.HTTPForbidden, "Forbidden")
        reader = self.people[activity["recipient"]["id"]].id if targeted else ""
        sent = Sent(request.match_info.get("id") or self.next_id(), chat, thread, attachment, reader)
        self._check(sent)
        if "id" not in request.match_info:
            sent.thread = thread or (sent.id if self.kinds[chat] == "channel" else "")
            self.sent.append(sent)
        else:
            self._find(request).attachment = attachment
        return web.json_response({"id": sent.id}, status=201)

    def _check(self, sent):
        content = sent.attachment["content"]
        if sent.attachment["contentType"] != CARD:
            self.require(self.kinds[sent.chat] == "personal", "files go only to personal chats")
            self.require(sent.attachment["contentType"] in (CONSENT, FILE), "unknown attachment")
            return
        AdaptiveCard.model_validate(content)
        self.require(content["body"] and not sent.nodes("TextBlock"), "a text block is read as Markdown")
        self.require("{{" not in sent.text, "a date function is evaluated")
        primary = [each for each in content.get("actions", ()) if each.get("mode") != "secondary"]
        self.require(len(primary) <= 6, "too many actions")
        for table in sent.nodes("Table"):
            self.require(
                {len(row["cells"]) for row in table["rows"]} == {len(table["columns"])}, "ragged table"
            )

    def _find(self, request):
        if found := next((each for each in self.sent if each.id == request.match_info["id"]), None):
            return found
        raise refusal(web.HTTPNotFound, "ActivityNotFoundInConversation")

    async def _delete(self, request):
        self.authorize(request)
        self.sent.remove(self._find(request))
        return web.Response()

    async def _open_chat(self, request):
        self.authorize(request)
        asked = await request.json()
        self.require(asked["channelData"]["tenant"]["id"] == TENANT, "a chat needs its tenant")
        (member,) = asked["members"]
        person = next((each for key, each in self.people.items() if member["id"] in (key, each.id)), None)
        if person is None or person in self.unreachable:
            raise refusal(web.HTTPForbidden, "ForbiddenOperationException")
        return web.json_response({"id": self.own_chat(person)}, status=201)

    async def _member(self, request):
        self.authorize(request)
        person = self.people[request.match_info["id"]]
        return web.json_response({**person.account, "tenantId": person.tenant, "userRole": "user"})

    async def _team(self, request):
        self.authorize(request)
        return web.json_response({"id": request.match_info["id"], "aadGroupId": "group"})
