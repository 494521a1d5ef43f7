"""A strict Slack on loopback, with the things that people do in it.

async with SlackServer() as slack:            # start the bot with slack.env()
    channel = slack.channel()
    await slack.share(channel, {"sales.csv": b"..."})
    answer = await slack.wait_for_reply(await slack.slash(channel, "/analyze"), files=2)

To deliver by signed HTTP, use `env(http=True)` and set `slack.courier.events_url`. `fail` injects faults,
and `violations` lists the requests that broke one of Slack's limits.
"""

import copy
import time
from dataclasses import dataclass, field

from tests.standins import slack_api as api
from tests.standins.slack_api import BOT_USER, TEAM, Channel
from tests.standins.slack_delivery import Envelope
from tests.standins.slack_http import SlackHttp
from tests.standins.slack_rules import on_screen, walk
from tests.support.host import eventually

MEMBER = "U0MEMBER"


@dataclass
class Request:
    """Something that a person did."""

    channel: str
    after: int
    """How many messages the channel held before."""
    ts: str = ""
    thread: str = ""
    response_url: str = ""
    envelopes: list = field(default_factory=list)

    @property
    def ack_seconds(self):
        """None until every envelope is acknowledged."""
        times = [envelope.ack_seconds for envelope in self.envelopes]
        return None if None in times else max(times, default=None)


@dataclass
class Answer:
    """What the bot has said so far, as a person sees it now."""

    messages: list
    private: list
    """Ephemeral messages."""
    files: list
    """Pairs of name and content."""

    @property
    def text(self):
        return "\n".join(filter(None, map(on_screen, [*self.messages, *self.private])))

    @property
    def thread(self):
        return self.messages[0].get("thread_ts", self.messages[0]["ts"])

    @property
    def in_progress(self):
        """Nothing but a progress line is there: small print, perhaps under the echo of a slash command."""
        blocks = [block for message in (*self.messages, *self.private) for block in message.get("blocks", ())]
        return all(b["type"] == "context" or any(n.get("type") == "user" for n in walk(b)) for b in blocks)


class SlackServer(SlackHttp):
    def env(self, http=False):
        receive = {"SLACK_SIGNING_SECRET": api.SIGNING_SECRET} if http else {"SLACK_APP_TOKEN": api.APP_TOKEN}
        return {"SLACK_BOT_TOKEN": api.BOT_TOKEN, "SLACK_API_URL": f"{self.url}/api/", **receive}

    async def connected(self):
        await eventually(lambda: self.courier.sockets, timeout=60)

    def channel(self, kind="channel", member=True, shared=False, rule=""):
        """A new public "channel", private "group", or "im" between two other people; returns its id."""
        channel = Channel(self.new_id("D" if kind == "im" else "C"), kind, member, shared, rule)
        self.channels[channel.id] = channel
        return channel.id

    async def say(
        self,
        channel,
        text="",
        files=None,
        *,
        user=MEMBER,
        thread="",
        events=None,
        wait=True,
        missed=0,
        attachments=None,
        **file,
    ):
        """Post a message. `files` maps names to bytes; `file` overrides fields of each.

        `events` lists what Slack delivers, in order: "message", "app_mention" (without its files, as
        happens), both or neither. With `wait`, it returns once they are acknowledged. `missed` counts
        earlier tries that the bot never saw.
        """
        request = Request(channel, len(self.channels[channel].messages))
        shared = [self.add_file(name, content, user, **file) for name, content in (files or {}).items()]
        team = self.teams.get(user, TEAM)
        fields = {"subtype": "file_share", "files": shared} if shared else {"team": team, "user_team": team}
        message = self.add_message(channel, user=user, thread_ts=thread, attachments=attachments, **fields)
        message["text"] = text
        for each in shared:
            each.update(is_public=True, shares={"public": {channel: [{"ts": message["ts"]}]}})
        request.ts = message["ts"]
        request.thread = thread or ("" if self.channels[channel].kind == "im" else message["ts"])
        if events is None:
            mentioned = f"<@{BOT_USER}>" in text and self.channels[channel].kind != "im"
            events = ("message", "app_mention")[: 1 + mentioned] if self.channels[channel].member else ()
        for kind in events:
            request.envelopes.append(await self.event(channel, _as_event(kind, message), wait, missed))
        return request

    async def share(self, channel, files, **options):
        return await self.say(channel, "", files, **options)

    async def mention(self, channel, text, files=None, **options):
        return await self.say(channel, f"<@{BOT_USER}> {text}", files, **options)

    async def dm(self, text, files=None, *, user=MEMBER, **options):
        return await self.say(self.direct(user), text, files, user=user, **options)

    async def forward(self, request, channel, text="", **options):
        """Forward the message that `request` posted. Its files travel inside an attachment."""
        first = self.find(request.channel, request.ts)
        held = {"is_share": True, "is_msg_unfurl": True, "channel_id": request.channel, "ts": first["ts"]}
        held |= {"author_id": first["user"], "text": first["text"], "files": first.get("files", [])}
        return await self.say(channel, text, attachments=[held], **options)

    async def paste(self, channel, text, rows, **options):
        """Cells pasted from a spreadsheet become a table block, which is not in the message's text."""
        table = {"type": "table", "rows": [list(map(_cell, row)) for row in rows]}
        held = {"id": 1, "fallback": "[no preview available]", "blocks": [table]}
        return await self.say(channel, text, attachments=[held], **options)

    async def share_google_sheet(self, channel, title, url, text="", **options):
        link = {
            "mode": "external",
            "is_external": True,
            "external_type": "gdrive",
            "url_private": url,
            "external_url": url,
        }
        link |= {"filetype": "gsheet", "mimetype": "application/vnd.google-apps.spreadsheet"}
        return await self.say(channel, text, {title: b""}, url_private_download=None, **link, **options)

    async def delete_file(self, name, *, heard=True):
        """Delete the newest file of this name. Unless `heard`, the app misses the event."""
        file_id = next(id_ for id_, file in reversed(self.files.items()) if file["name"] == name)
        self._files_delete(file_id)
        if heard:
            await self.courier.deliver(self._envelope(None, {"type": "file_deleted", "file_id": file_id}))

    async def delete_message(self, request, *, heard=True):
        message = self.find(request.channel, request.ts)
        self.channels[request.channel].messages.remove(message)
        for file in message.get("files", ()):
            file["shares"] = {}
        if not heard:
            return
        event = {"type": "message", "subtype": "message_deleted", "hidden": True, "ts": request.ts}
        await self.event(request.channel, {**event, "deleted_ts": request.ts, "previous_message": message})

    def announce(self, channel_id, event):
        self.courier.post(self._envelope(self.channels[channel_id], event))

    async def event(self, channel, event, wait=True, missed=0):
        envelope = self._envelope(self.channels[channel], {**event, "channel": channel}, missed)
        return await self.courier.deliver(envelope, wait)

    def _envelope(self, place, event, missed=0):
        if event["type"] == "message":
            event["channel_type"] = place.kind
        payload = {"type": "event_callback", "team_id": TEAM, "api_app_id": api.APP_ID, "event": event}
        payload.update(event_id=self.new_id("Ev"), is_ext_shared_channel=bool(place and place.shared))
        return Envelope("events_api", payload, attempts=missed)

    async def redeliver(self, request):
        for envelope in request.envelopes:
            await self.courier.deliver(envelope)

    async def slash(self, channel, line, *, user=MEMBER, wait=True):
        command, _, text = line.partition(" ")
        payload = {"command": command, "text": text, "channel_id": channel, "api_app_id": api.APP_ID}
        payload.update(user_id=user, user_name=user.lower(), team_id=self.teams.get(user, TEAM))
        return await self._trigger("slash_commands", channel, payload, wait=wait)

    async def press(self, channel, message, label, *, user=MEMBER):
        """Press a button on one of an Answer's messages."""
        button = next(n for n in walk(message) if n.get("type") == "button" and label in n["text"]["text"])
        payload = {
            "type": "block_actions",
            "actions": [{**button, "block_id": "b"}],
            **self._actor(user, channel),
        }
        payload["container"] = {"type": "message", "channel_id": channel, "is_ephemeral": "ts" not in message}
        if "ts" in message:
            payload["message"] = copy.deepcopy(message)
        return await self._trigger("interactive", channel, payload)

    async def shortcut(self, request, *, user=MEMBER, callback_id="slashsheet_analyze"):
        """Use the message shortcut on the message that `request` posted."""
        payload = {"type": "message_action", "callback_id": callback_id, **self._actor(user, request.channel)}
        payload["message"] = copy.deepcopy(self.find(request.channel, request.ts))
        return await self._trigger("interactive", request.channel, payload)

    async def submit_dialog(self, request, files, *, user=MEMBER, tick=False):
        """Choose files in the latest dialog, which `request` opened. With `tick`, tick its boxes too."""
        view = self.views[-1]
        block = next(block for block in view["blocks"] if block["type"] == "input")
        chosen = {"type": "file_input", "files": [self.add_file(*file, user) for file in files.items()]}
        state = {"values": {block["block_id"]: {block["element"]["action_id"]: chosen}}}
        for boxes in (node for node in walk(view) if node.get("type") == "checkboxes"):
            ticked = {"type": "checkboxes", "selected_options": boxes["options"] if tick else []}
            state["values"][boxes["action_id"]] = {boxes["action_id"]: ticked}
        payload = {"type": "view_submission", "view": {**view, "state": state}, **self._actor(user)}
        request.envelopes.append(await self.courier.deliver(Envelope("interactive", payload)))
        return request

    def seen(self, channel, after=0, thread="", response_url=""):
        messages = [
            message
            for message in self.channels[channel].messages[after:]
            if message["user"] == BOT_USER and thread in ("", message.get("thread_ts"))
        ]
        shown = [file for m in messages for file in m.get("files", ()) if file["mode"] != "tombstone"]
        files = [(file["name"], self.contents[file["id"]]) for file in shown]
        return Answer(messages, list(self.responses.get(response_url, ())), files)

    def answer(self, request):
        """All that the bot has said since. Slash commands that overlap need a channel each."""
        return self.seen(request.channel, request.after, request.thread, request.response_url)

    async def wait_for_reply(self, request, containing="", files=0, timeout=60):
        """Wait for more than a progress line, with these words and at least so many files."""

        def complete():
            answer = self.answer(request)
            worded = containing in answer.text if containing else not answer.in_progress
            return worded and len(answer.files) >= files and answer

        try:
            return await eventually(complete, timeout)
        except TimeoutError:
            answer = self.answer(request)
            raise TimeoutError(f"so far {len(answer.files)} file(s) and: {answer.text!r}") from None

    def _actor(self, user, channel=None):
        who = {"id": user, "username": user.lower(), "team_id": self.teams.get(user, TEAM)}
        who = {"id": user} if self.terse_actors else who
        return {"user": who, "team": {"id": TEAM}, **({"channel": {"id": channel}} if channel else {})}

    async def _trigger(self, kind, channel, payload, wait=True):
        request = Request(channel, len(self.channels[channel].messages))
        request.response_url = f"{self.url}/respond/{self.new_id('R')}"
        self.responses[request.response_url] = []
        self.triggers[trigger_id := self.new_id("trigger")] = time.monotonic()
        envelope = Envelope(kind, {**payload, "response_url": request.response_url, "trigger_id": trigger_id})
        request.envelopes.append(await self.courier.deliver(envelope, wait))
        return request


def _cell(value):
    if not isinstance(value, str):
        return None if value is None else {"type": "raw_number", "value": value}
    section = {"type": "rich_text_section", "elements": [{"type": "text", "text": value}]}
    return {"type": "rich_text", "elements": [section]}


def _as_event(kind, message):
    event = {**copy.deepcopy(message), "type": kind}
    if kind == "app_mention":
        return {key: value for key, value in event.items() if key not in ("files", "subtype")}
    for index, file in enumerate(event.get("files", ())):
        if file.get("stub"):
            event["files"][index] = {"id": file["id"], "file_access": "check_file_info"}
    return event
