"""Slash commands, buttons, the message shortcut and the upload dialog."""

import asyncio
import hashlib
import json
import logging
import time
from dataclasses import replace

from adapters.kit import shorten
from adapters.slack._api import Api, Json, SlackError
from adapters.slack._config import SlackConfig
from adapters.slack._events import in_its_conversation
from adapters.slack._files import Library, files_on
from adapters.slack._markup import inert, plain_text
from adapters.slack._render import UPLOAD_ACTION, plain
from adapters.slack._route import Route
from adapters.slack._workspace import Workspace
from adapters.slack.slash._commands import typed_command
from core.chat import Host, Message, User

_log = logging.getLogger(__name__)

DIALOG_ID = "slashsheet_upload"
_METADATA_LIMIT = 3000
# A trigger, and the acknowledgement, are good for three seconds.
_SEARCH_SECONDS = 1.2
_DIALOG_SECONDS = 1.0


class Interactions:
    """Each method returns once the request is stored or a dialog has taken it over."""

    def __init__(
        self, api: Api, workspace: Workspace, library: Library, host: Host, config: SlackConfig
    ) -> None:
        self._api = api
        self._workspace = workspace
        self._library = library
        self._host = host
        self._config = config

    async def slash_command(self, body: Json) -> None:
        me = await self._workspace.identity()
        user = await self._workspace.sender(
            body["user_id"], body.get("team_id"), name=body.get("user_name", "")
        )
        message = Message(
            id=_request_id(body),
            chat=me.chat(body["channel_id"]),
            user=user,
            text=plain_text(typed_command(body["command"], body.get("text") or "", self._config)),
            opens_thread=True,
            route=Route(response_url=body.get("response_url") or "").encode(),
        )
        if not (await self._has_no_file(message) and await self._open_dialog(message, body)):
            await self._host.submit(message)

    async def button(self, body: Json) -> None:
        action = body["actions"][0]
        message = await self._beside_message(body, action["value"])
        wants_file = action["action_id"].startswith(UPLOAD_ACTION)
        if wants_file and await self._host.admits(message.chat, message.user):
            if not await self._open_dialog(message, body):
                await self._tell(body, "The upload dialog didn't open. Press again, or share the file here.")
            return
        await self._host.submit(message)

    async def shortcut(self, body: Json) -> None:
        files = files_on(body["message"], await self._workspace.identity(), own=True)
        if not files:
            await self._tell(body, "That message has no file. Use this on one with a spreadsheet.")
            return
        await self._host.submit(replace(await self._beside_message(body, "/analyze"), files=files))

    async def dialog(self, body: Json) -> None:
        me = await self._workspace.identity()
        view = body["view"]
        asked = json.loads(view["private_metadata"])
        # Only the person for whom a dialog was opened can submit it.
        user = await self._actor(body, me.team_id if asked.get("member") else "")
        inputs = [field for block in view["state"]["values"].values() for field in block.values()]
        uploads = [file for field in inputs for file in field.get("files") or ()]
        files = files_on({"user": user.id, "ts": time.time(), "files": uploads}, me)
        chat, to_post = me.chat(asked["channel"]), any(field.get("selected_options") for field in inputs)
        message = Message(
            id=_request_id({"view": view["id"]}),
            chat=chat,
            user=user,
            text=asked["text"],
            thread=asked["thread"],
            files=tuple(replace(file, private=True) for file in files),
            opens_thread=asked["opens_thread"],
            route=asked["route"],
            confidential=not (to_post or chat.private),
        )
        await self._host.submit(message)

    async def _beside_message(self, body: Json, text: str) -> Message:
        """A request made from one of the chat's messages, which is answered in that message's thread."""
        me = await self._workspace.identity()
        chat, source = me.chat(body["channel"]["id"]), body.get("message") or {}
        if body.get("container", {}).get("is_ephemeral"):
            source = {}
        thread = source.get("thread_ts") or source.get("ts") or ""
        root_author = source.get("parent_user_id") or source.get("user")
        route = Route(response_url=body.get("response_url") or "", own_root=root_author == me.user_id)
        # Slack offers an app's shortcuts, unlike its buttons, only to the workspace that installed it.
        is_shortcut = body.get("type") == "message_action"
        message = Message(
            id=_request_id(body),
            chat=chat,
            user=await self._actor(body, me.team_id if is_shortcut else ""),
            text=text,
            thread=thread,
            opens_thread=not source,
            route=route.encode(),
        )
        return await in_its_conversation(message, self._host)

    async def _actor(self, body: Json, likely_team: str = "") -> User:
        # The payload's `team` is where the app is installed, even when an external user acts.
        user = body["user"]
        name = user.get("username", "")
        return await self._workspace.sender(
            user["id"], user.get("team_id"), name=name, shared=True, likely_team=likely_team
        )

    async def _has_no_file(self, message: Message) -> bool:
        """In doubt it says no: the job then looks again, and offers an Upload button."""
        if not await self._host.lacks_file(message):
            return False
        try:
            async with asyncio.timeout(_SEARCH_SECONDS):
                recent = await self._library.recent_files(message.chat)
        except TimeoutError:
            return False
        return not any(file.may_hold_tables for file in recent)

    async def _open_dialog(self, message: Message, body: Json) -> bool:
        view = _dialog(message)
        if len(view["private_metadata"]) > _METADATA_LIMIT:
            return False
        try:
            async with asyncio.timeout(_DIALOG_SECONDS):
                await self._api.call("views.open", trigger_id=body.get("trigger_id"), view=view, patience=0)
        except (SlackError, TimeoutError) as error:
            _log.info("The upload dialog did not open: %r", error)
            return False
        return True

    async def _tell(self, body: Json, text: str) -> None:
        answer = {"text": text, "response_type": "ephemeral", "replace_original": False}
        await self._api.post_to("response", body["response_url"], json=answer)


def _request_id(body: Json) -> str:
    """These requests have no timestamp; the trigger in each payload makes it unique."""
    return "request-" + hashlib.sha256(json.dumps(body, sort_keys=True).encode()).hexdigest()[:24]


def _dialog(message: Message) -> Json:
    asked = {
        "format": 1,
        "channel": message.chat.id,
        "thread": message.thread,
        "opens_thread": message.opens_thread,
        "member": message.user.member,
        "text": message.text,
        "route": message.route,
    }
    picker = {
        "type": "input",
        "block_id": "files",
        "label": plain(shorten(inert(f"Spreadsheet for {message.text}"), 150)),
        "hint": plain(
            "Excel, OpenDocument or CSV. For a file over 10 MB, share it in the conversation instead."
        ),
        "element": {"type": "file_input", "action_id": "files", "max_files": 10},
    }
    for_everyone = {"text": plain("Post the answer in this channel"), "value": "post"}
    audience = {
        "type": "input",
        "block_id": "audience",
        "optional": True,
        "label": plain("Who sees the answer"),
        "hint": plain("Otherwise only you see the answer and its files. Your upload stays yours either way."),
        "element": {"type": "checkboxes", "action_id": "audience", "options": [for_everyone]},
    }
    return {
        "type": "modal",
        "callback_id": DIALOG_ID,
        "title": plain("Choose a file"),
        "submit": plain("Run"),
        "close": plain("Cancel"),
        "private_metadata": json.dumps(asked, ensure_ascii=False),
        "blocks": [picker] if message.chat.private else [picker, audience],
    }
