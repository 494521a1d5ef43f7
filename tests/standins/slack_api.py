"""The workspace behind the Slack stand-in, and its Web API methods."""

import asyncio
import itertools
import json
import time
from dataclasses import dataclass, field

from tests.standins import slack_rules as rules
from tests.standins.slack_rules import require

TEAM, APP_ID, BOT_USER, BOT_ID = "T0HOME", "A0SHEET", "U0BOT", "B0BOT"
BOT_TOKEN, APP_TOKEN = "xoxb-1111-2222-standinbot", "xapp-1-A0SHEET-3333-standinapp"
CONFIG_TOKEN, REFRESH_TOKEN = "xoxe.xoxp-1-standinconfig", "xoxe-1-standinrefresh"
SIGNING_SECRET = "5ca1ab1e5ca1ab1e5ca1ab1e5ca1ab1e"
SCOPES = (
    *("commands", "chat:write", "files:read", "files:write", "app_mentions:read", "im:history", "im:write"),
    *("channels:history", "groups:history", "mpim:history", "channels:join", "users:read", "usergroups:read"),
)
HISTORY_SCOPES = {"channel": "channels:history", "group": "groups:history", "im": "im:history"}
TRIGGER_SECONDS = 3
THREAD_ONLY = "restricted_action_thread_only_channel"
NO_THREADS = "restricted_action_non_threadable_channel"


@dataclass
class Channel:
    id: str
    kind: str = "channel"
    member: bool = True
    shared: bool = False
    rule: str = ""
    """An error code of Slack's that an admin's setting causes here, such as `ekm_access_denied`."""
    messages: list = field(default_factory=list)


def method(scope=None, token="bot"):
    def mark(function):
        function.scope, function.token = scope, token
        return function

    return mark


def _parsed(value):
    return json.loads(value) if isinstance(value, str) else value


class Workspace:
    def __init__(self):
        self.url = ""
        self.scopes = set(SCOPES)
        self.channels = {}
        self.terse_actors = False  # Name only the id of whoever presses or submits something.
        self.teams = {}  # User id to team id, for external users.
        self.enterprise = ""  # Set it, before the bot starts, for Enterprise Grid.
        self.sister_teams = set()  # The organisation's other workspaces.
        self.guests = set()
        self.groups = {}  # User group id to its members' ids.
        self.zones = {}  # User id to time zone.
        self.files = {}
        self.deleted = set()
        self.contents = {}
        self.triggers = {}
        self.trigger_seconds = TRIGGER_SECONDS
        self.views = []
        self.lose_shares = 0  # So many completed uploads answer ok and never appear.
        self.scan_seconds = 0  # An upload appears only after Slack's malware scan.
        self.announces_shares = True  # The app subscribes to `file_shared`.
        self.keeps_metadata = False
        self.manifest = {"display_information": {"name": "Slashsheet"}}
        self.reserved = set(rules.RESERVED)
        self.tokens = {"bot": {BOT_TOKEN}, "app": {APP_TOKEN}, "config": {CONFIG_TOKEN}}
        self.refresh_token = REFRESH_TOKEN
        self.tickets = set()
        self._serial = itertools.count(1)
        self._last_ts = 0

    def new_id(self, prefix):
        return f"{prefix}{next(self._serial):07d}"

    def add_message(self, channel, **fields):
        self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
        ts = f"{self._last_ts // 10**6}.{self._last_ts % 10**6:06d}"
        message = {"type": "message", "ts": ts, **{key: value for key, value in fields.items() if value}}
        if root := self.find(channel, fields.get("thread_ts")):
            message["parent_user_id"] = root["user"]
            users = list(dict.fromkeys([*root.get("reply_users", ()), message["user"]]))
            root.update(thread_ts=root["ts"], latest_reply=ts, reply_users=users)
        self.channels[channel].messages.append(message)
        return message

    def find(self, channel, ts):
        return next((message for message in self.channels[channel].messages if message["ts"] == ts), None)

    def add_file(self, name, content, user, **fields):
        file_id = self.new_id("F")
        url = f"{self.url}/files-pri/{TEAM}-{file_id}/download"
        self.contents[file_id] = content
        self.files[file_id] = {
            "id": file_id,
            "name": name,
            "title": name,
            "user": user,
            "size": len(content or b""),
            "mode": "hosted",
            "url_private": url,
            "url_private_download": url,
            "shares": {},
            **fields,
        }
        return self.files[file_id]

    def direct(self, user):
        """The id of this person's conversation with the bot."""
        return self.channels.setdefault(f"D{user[1:]}", Channel(f"D{user[1:]}", "im")).id

    def invoke(self, name, token, arguments):
        handler = getattr(self, "_" + name.replace(".", "_"), None)
        require(hasattr(handler, "scope"), "unknown_method")
        if handler.token:
            require(token, "not_authed")
            require(any(token in tokens for tokens in self.tokens.values()), "invalid_auth")
            require(token in self.tokens[handler.token], "not_allowed_token_type")
        self._need(handler.scope)
        return {"ok": True, **handler(**arguments)}

    def _need(self, scope):
        require(scope is None or scope in self.scopes, "missing_scope", needed=scope)

    def _joined(self, channel_id):
        channel = self.channels.get(channel_id)
        require(channel and (channel.member or channel.kind == "channel"), "channel_not_found")
        require(channel.member, "not_in_channel")
        return channel

    def _writable(self, channel_id, thread_ts):
        rule = self._joined(channel_id).rule
        exempt = {THREAD_ONLY: bool(thread_ts), NO_THREADS: not thread_ts}.get(rule, not rule)
        require(exempt, rule)

    def announce(self, channel_id, event):
        """Send the app an event."""

    @method()
    def _auth_test(self, **_):
        grid = {"enterprise_id": self.enterprise} if self.enterprise else {}
        return {"team": "Stand-in", "team_id": TEAM, "user_id": BOT_USER, "bot_id": BOT_ID, **grid}

    @method("users:read")
    def _bots_info(self, **_):
        return {"bot": {"id": BOT_ID, "app_id": APP_ID}}

    @method("users:read")
    def _users_info(self, user, **_):
        name, team = user.removeprefix("U0").capitalize(), self.teams.get(user, TEAM)
        found = {
            "id": user,
            "name": name.lower(),
            "team_id": team,
            "tz": self.zones.get(user),
            "profile": {"display_name": name},
        }
        if self.enterprise:
            ours = team in (TEAM, *self.sister_teams)
            found["enterprise_user"] = {
                "id": user,
                "enterprise_id": self.enterprise if ours else "E0ELSEWHERE",
            }
        return {"user": {**found, "is_restricted": user in self.guests}}

    @method("users:read")
    def _users_list(self, **_):
        return {"members": [self._users_info(user)["user"] for user in ("U0MEMBER", *sorted(self.guests))]}

    @method("usergroups:read")
    def _usergroups_users_list(self, usergroup, **_):
        require(usergroup in self.groups, "no_such_subteam")
        return {"users": sorted(self.groups[usergroup])}

    @method(token="app")
    def _apps_connections_open(self, **_):
        self.tickets.add(ticket := self.new_id("ticket"))
        return {"url": f"{self.url.replace('http', 'ws', 1)}/link/{ticket}"}

    @method("chat:write")
    def _chat_postMessage(self, channel, text="", blocks=(), thread_ts=None, metadata=None, **_):
        self._writable(channel, thread_ts)
        rules.check_message(text, blocks := _parsed(blocks), 40_000)
        kept = {"text": text, "blocks": blocks, "metadata": self.keeps_metadata and _parsed(metadata)}
        message = self.add_message(channel, user=BOT_USER, bot_id=BOT_ID, thread_ts=thread_ts, **kept)
        return {"channel": channel, "ts": message["ts"], "message": message}

    @method("chat:write")
    def _chat_update(self, channel, ts, text="", blocks=None, **_):
        self._joined(channel)
        require(message := self.find(channel, ts), "message_not_found")
        require(message["user"] == BOT_USER, "cant_update_message")
        blocks = message.get("blocks", []) if blocks is None else _parsed(blocks)
        rules.check_message(text, blocks, 4000)
        message.update(text=text, blocks=blocks)
        return {"channel": channel, "ts": ts}

    @method("chat:write")
    def _chat_delete(self, channel, ts, **_):
        require(message := self.find(self._joined(channel).id, ts), "message_not_found")
        require(message["user"] == BOT_USER, "cant_delete_message")
        self.channels[channel].messages.remove(message)
        return {"channel": channel, "ts": ts}

    @method("channels:join")
    def _conversations_join(self, channel, **_):
        require(channel in self.channels and self.channels[channel].kind == "channel", "channel_not_found")
        self.channels[channel].member = True
        return {"channel": {"id": channel}}

    @method("im:write")
    def _conversations_open(self, users, **_):
        return {"channel": {"id": self.direct(users)}}

    @method()
    def _conversations_history(self, channel, limit=100, **window):
        found = [m for m in self._history(channel, **window) if m.get("thread_ts", m["ts"]) == m["ts"]]
        return {"messages": found[::-1][: int(limit)]}

    @method()
    def _conversations_replies(self, channel, ts, limit=1000, **window):
        replies = [m for m in self._history(channel, **window) if m.get("thread_ts") == ts != m["ts"]]
        require(root := self.find(channel, ts), "thread_not_found")
        return {"messages": [root, *replies][: int(limit)]}

    def _history(self, channel_id, oldest=0, latest="inf", inclusive=None, **_):
        channel = self._joined(channel_id)
        self._need(HISTORY_SCOPES[channel.kind])
        low, high = float(oldest), float(latest)
        edges = (low, high) if inclusive in ("1", "true") else ()
        return [m for m in channel.messages if low < float(m["ts"]) < high or float(m["ts"]) in edges]

    @method("files:read")
    def _files_info(self, file, **_):
        require(file in self.files, "file_deleted" if file in self.deleted else "file_not_found")
        return {"file": self.files[file]}

    @method("files:write")
    def _files_delete(self, file, **_):
        require(self.files.pop(file, None), "file_not_found")
        self.deleted.add(file)
        for message in (message for channel in self.channels.values() for message in channel.messages):
            if "files" in message:
                tombstone = {"id": file, "mode": "tombstone"}
                message["files"] = [tombstone if held["id"] == file else held for held in message["files"]]
        return {}

    @method("files:write")
    def _files_getUploadURLExternal(self, filename, length, alt_txt=None, **_):
        require(int(length) > 0, "invalid_arguments")
        file = self.add_file(filename, None, BOT_USER, size=int(length), alt_txt=alt_txt)
        return {"file_id": file["id"], "upload_url": f"{self.url}/upload/{file['id']}"}

    @method("files:write")
    def _files_completeUploadExternal(self, files, channel_id, thread_ts=None, initial_comment="", **_):
        self._writable(channel_id, thread_ts)
        ids = [file["id"] for file in _parsed(files)]
        require(0 < len(ids) <= 10, "invalid_arguments")
        require(all(self.contents.get(id_) and id_ in self.files for id_ in ids), "file_not_found")
        require(not any(self.files[id_].get("completed") for id_ in ids), "file_update_failed")
        shared = [self.files[id_] for id_ in ids]
        for file in shared:
            file["completed"] = True
        if self.lose_shares:
            self.lose_shares -= 1
        elif self.scan_seconds:
            later = asyncio.get_running_loop().call_later
            later(self.scan_seconds, self._share, ids, channel_id, thread_ts, initial_comment)
        else:
            self._share(ids, channel_id, thread_ts, initial_comment)
        return {"files": [{"id": id_} for id_ in ids]}

    def _share(self, ids, channel_id, thread_ts, comment):
        """Slack has been seen to drop an upload that has `alt_txt`."""
        shared = [self.files[id_] for id_ in ids if id_ in self.files and not self.files[id_]["alt_txt"]]
        if not shared:
            return
        fields = {"text": comment, "files": shared, "thread_ts": thread_ts}
        message = self.add_message(channel_id, user=BOT_USER, subtype="file_share", **fields)
        for file in shared:
            file["shares"] = {"public": {channel_id: [{"ts": message["ts"]}]}}
            if self.announces_shares:
                event = {"type": "file_shared", "file_id": file["id"], "file": {"id": file["id"]}}
                self.announce(channel_id, {**event, "user_id": BOT_USER, "channel_id": channel_id})

    @method()
    def _views_open(self, trigger_id, view, **_):
        require(trigger_id in self.triggers, "invalid_trigger_id")
        require(time.monotonic() - self.triggers.pop(trigger_id) < self.trigger_seconds, "expired_trigger_id")
        rules.check_view(view := _parsed(view))
        if any(node.get("type") == "file_input" for node in rules.walk(view)):
            self._need("files:read")
        self.views.append({**view, "id": self.new_id("V")})
        return {"view": self.views[-1]}

    @method(token=None)
    def _tooling_tokens_rotate(self, refresh_token, **_):
        require(refresh_token == self.refresh_token, "invalid_refresh_token")
        self.refresh_token, token = self.new_id("xoxe-1-"), self.new_id("xoxe.xoxp-1-")
        self.tokens["config"] = {token}
        return {"token": token, "refresh_token": self.refresh_token, "exp": int(time.time()) + 12 * 3600}

    @method(token="config")
    def _apps_manifest_export(self, app_id, **_):
        require(app_id == APP_ID, "app_not_found")
        return {"manifest": self.manifest}

    @method(token="config")
    def _apps_manifest_validate(self, manifest, **_):
        errors = rules.manifest_errors(_parsed(manifest), self.reserved)
        require(not errors, "invalid_manifest", errors=errors)
        return {}

    @method(token="config")
    def _apps_manifest_update(self, app_id, manifest, **_):
        require(app_id == APP_ID, "app_not_found")
        self._apps_manifest_validate(manifest)
        before, self.manifest = self.manifest, _parsed(manifest)
        return {"permissions_updated": before.get("oauth_config") != self.manifest.get("oauth_config")}
