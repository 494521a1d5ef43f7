"""What one event says."""

import html
import re
from dataclasses import dataclass
from urllib.parse import unquote

from adapters.kit import field, storable, with_narrow_command
from adapters.matrix._homeserver import Json
from core.chat import FileRef, User

_MEDIA_TYPES = ("m.file", "m.image", "m.video", "m.audio")
_RELATION = ("content", "m.relates_to")
_EVENT_ID = re.compile(r"\$[!-~]{1,254}")
_QUOTE = re.compile(r"\A(?:>[^\n]*\n)+\n")
_PILL = re.compile(r"""<a href=["']https://matrix\.to/#/((?:@|%40)[^"'?]+)[^>]*>([^<]+)</a>""")
_MARKDOWN_PILL = re.compile(r"\[[^\]\n]{1,300}\]\(https://matrix\.to/#/((?:@|%40)[^)?\s]+)\)")


@dataclass(frozen=True)
class Words:
    text: str
    names_us: bool
    names_others: bool


def event_id(event: Json, *path: str) -> str:
    """One that is not an id could make every lookup of it fail, and so block all later messages."""
    return found[0] if (found := _EVENT_ID.fullmatch(field(event, *path))) else ""


def thread_of(event: Json) -> str:
    is_threaded = field(event, *_RELATION, "rel_type") == "m.thread"
    return event_id(event, *_RELATION, "event_id") if is_threaded else ""


def replied_id(event: Json) -> str:
    """In a thread, clients add a reply to the latest message, which nobody chose."""
    is_added = field(event, *_RELATION, "is_falling_back", kind=bool)
    return "" if is_added else event_id(event, *_RELATION, "m.in_reply_to", "event_id")


def files_of(event: Json, sharer: User) -> tuple[FileRef, ...]:
    content = field(event, "content", kind=dict)
    if content.get("msgtype") not in _MEDIA_TYPES:
        return ()
    name = storable(field(content, "filename") or field(content, "body") or "file")
    size, locator = field(content, "info", "size", kind=int) or None, storable(field(content, "url"))
    return (FileRef(event["event_id"], name, size, locator, sharer, event["origin_server_ts"] / 1000),)


def read_words(event: Json, me: str, my_name: str) -> Words:
    """The text or caption, without the bot's name, and with `!` read as `/`."""
    content = field(event, "content", kind=dict)
    text = storable(field(content, "body"))
    if content.get("msgtype") in _MEDIA_TYPES and field(content, "filename") in ("", text):
        text = ""
    if replied_id(event):
        text = _QUOTE.sub("", text)
    text = _MARKDOWN_PILL.sub(lambda pill: unquote(pill[1]), text).strip()
    markup = field(content, "formatted_body").rpartition("</mx-reply>")[2]
    pills = {unquote(user): html.unescape(label) for user, label in _PILL.findall(markup)}
    named = [*field(content, "m.mentions", "user_ids", kind=list), *pills]
    names = [re.escape(name or me) for name in (me, pills.get(me), my_name, me[1:].partition(":")[0])]
    # A bare name is a call only with a colon or a comma after it, or when the client marked it as one.
    after = r"(?:[:,](?!\w)|\s|$)" if me in named or text.startswith("@") else r"[:,](?!\w)"
    text, called = re.subn(rf"(?i)^(?:{'|@?'.join(names)}){after}", "", text)
    names_us = bool(called or me in named or me in text)
    if names_us and not called:
        text = re.sub(rf"(?<!\S)@?(?:{'|'.join(names[:2])})(?!\S)", "", text, count=1)
    text = re.sub(r"^!(?=\w)", "/", with_narrow_command(text.strip()))
    for user, label in pills.items() if text.startswith("/") else ():
        if user != me and user not in text:
            text = text.replace(f" {label}", f" {user}", 1)
    return Words(text, names_us, any(user != me for user in named))
