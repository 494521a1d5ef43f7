"""The JSON that callers get."""

import hashlib
import json

from adapters.http._config import PREFIX
from adapters.http._exchanges import Json
from core.chat import Chat, Command, File, Image, Reply


def message_view(chat: Chat, state: Json) -> Json:
    url = f"{PREFIX}/chats/{chat.id}/messages/{state['id']}"
    replies = map(Reply.from_json, state["replies"])
    return {
        "id": state["id"],
        "url": url,
        "status": state["status"],
        "progress": state["progress"],
        "version": version(state),
        "replies": [_reply_view(reply, f"{url}/replies/{number}") for number, reply in enumerate(replies)],
    }


def version(state: Json) -> str:
    content = [state["status"], state["progress"], len(state["replies"])]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12]


def command_view(command: Command) -> Json:
    names = ("name", "description", "argument_hint", "group", "example", "unavailable")
    return {name: getattr(command, name) for name in names}


def _reply_view(reply: Reply, url: str) -> Json:
    return {
        "ok": reply.ok,
        "text": reply.text,
        "data": dict(reply.data),
        "parts": _parts(reply),
        "attachments": [
            {"name": attachment.name, "url": f"{url}/attachments/{index}"}
            for index, attachment in enumerate(reply.attachments)
        ],
    }


def _parts(reply: Reply) -> list[Json]:
    """Attachments are listed apart, by address: their paths on this machine are nobody's business."""
    shown = Reply([part for part in reply.parts if not isinstance(part, Image | File)])
    return list(shown.to_json()["parts"])
