"""Turns message events into messages."""

import re
from dataclasses import replace

from adapters.slack._api import Json
from adapters.slack._config import SlackConfig
from adapters.slack._files import files_on, sheets_on
from adapters.slack._markup import mentions_anyone, pasted_cells, plain_text, without_mention
from adapters.slack._route import Route
from adapters.slack._workspace import PLATFORM, Workspace
from adapters.slack.slash._commands import UMBRELLA, typed_command
from core.chat import Host, Message, holds_sheet

_TWIN_SECONDS = 1.0
"""How long a mention that has no files waits for its `message` twin, which may have them."""
_WRITTEN = (None, "file_share", "thread_broadcast", "bot_message")
_COMMAND = re.compile(r"[/!]([^\W\d][\w-]*|\d[\w-]+)(?:\s+(.*))?", re.DOTALL)
_ONE_WORD = re.compile(r"[\w-]+")
_SLACKBOT = "USLACKBOT"


async def message_from_event(
    body: Json, workspace: Workspace, host: Host, config: SlackConfig
) -> Message | None:
    """None for whatever is neither addressed to the bot nor carries a file."""
    event = body["event"]
    me = await workspace.identity()
    author = event.get("user") or event.get("bot_id")
    if event.get("subtype") not in _WRITTEN or event.get("edited") or author in (None, me.user_id, me.bot_id):
        return None
    markup, mentioned = without_mention(event.get("text") or "", me.user_id)
    team = event.get("user_team") or event.get("team")
    user = await workspace.sender(author, team, shared=bool(body.get("is_ext_shared_channel")))
    chat = me.chat(event["channel"])
    if event.get("channel_type"):
        chat = replace(chat, private=event["channel_type"] == "im")
    files = tuple(replace(file, shared_by=user) for file in files_on(event, me))
    partial = event["type"] == "app_mention" and not files
    route = Route(partial=partial, own_root=event.get("parent_user_id") == me.user_id)
    thread = event.get("thread_ts") or ("" if chat.private else event["ts"])
    message = Message(
        id=event["ts"],
        chat=chat,
        user=user,
        text=_with_slash(plain_text(markup), config),
        thread=thread,
        files=files,
        settle=_TWIN_SECONDS if partial else 0.0,
        route=route.encode(),
    )
    from_person = not event.get("bot_id") and author != _SLACKBOT
    if mentioned and _ONE_WORD.fullmatch(message.text):
        # Nobody who writes `@bot stop` means it as a question.
        as_command = replace(message, text=f"/{message.text}")
        message = as_command if await _is_command(as_command, host) else message
    direct = mentioned or chat.private or event["type"] == "app_mention"
    if from_person and (
        direct or await _is_command(message, host) or await _follows_up(message, event, host)
    ):
        return await in_its_conversation(_with_cells(message, event), host)
    words = _with_cells(message, event).text
    words = words if from_person and holds_sheet(words) else ""
    return replace(message, text=words, addressed=False) if files or words else None


async def report_deletions(event: Json, workspace: Workspace, host: Host) -> None:
    """Tell the core of the files that an event takes out of Slack, or out of one conversation."""
    me = await workspace.identity()
    if event["type"] == "file_deleted":
        await host.file_deleted(PLATFORM, event["file_id"])
    elif event["type"] == "file_unshared" and event.get("channel_id"):
        await host.file_deleted(PLATFORM, event["file_id"], me.chat(event["channel_id"]))
    elif event.get("subtype") in ("message_deleted", "message_changed"):
        # A deleted message that has replies, or one whose file is deleted, is changed into a tombstone.
        kept = {file.id for file in sheets_on(event.get("message") or {}, me, requests=True)}
        before = event.get("previous_message") or {}
        # A file that was forwarded within one conversation is still on its first message there.
        forwards = [
            held for held in before.get("attachments") or () if held.get("channel_id") != event["channel"]
        ]
        for file in sheets_on({**before, "attachments": forwards}, me, requests=True):
            if file.id not in kept:
                await host.file_deleted(PLATFORM, file.id, me.chat(event["channel"]))


def _with_cells(message: Message, event: Json) -> Message:
    return replace(message, text="\n".join(filter(None, (message.text, pasted_cells(event)))))


async def in_its_conversation(message: Message, host: Host) -> Message:
    """The thread under an answer in a direct conversation holds its files, and is still that conversation."""
    route = Route.decode(message.route)
    if message.chat.private and route.own_root and await host.requester(message.chat, message.thread) is None:
        return replace(message, thread="", route=replace(route, thread=message.thread).encode())
    return message


def _with_slash(text: str, config: SlackConfig) -> str:
    """Slack keeps a leading slash for itself, so `!analyze` stands for `/analyze`."""
    command = _COMMAND.fullmatch(text)
    if command is None:
        return text
    name, arguments = command[1], command[2] or ""
    if name.lower() == UMBRELLA or (config.prefix and name.lower().startswith(config.prefix.lower())):
        return typed_command(name, arguments, config)
    return "/" + text[1:]


async def _is_command(message: Message, host: Host) -> bool:
    """Only a known name counts: `!deploy` is some other bot's."""
    command = _COMMAND.fullmatch(message.text)
    return command is not None and await host.is_command(message.chat, command[1])


async def _follows_up(message: Message, event: Json, host: Host) -> bool:
    """Whether the requester goes on in a thread that exists for their request."""
    if message.thread == message.id or mentions_anyone(event.get("text") or ""):
        return False
    started_here = Route.decode(message.route).own_root or event.get("parent_user_id") in (
        None,
        message.user.id,
    )
    return started_here and await host.requester(message.chat, message.thread) == message.user.id
