"""What a message activity says."""

import html
import re
from dataclasses import dataclass

from adapters.kit import field, storable, with_narrow_command
from adapters.teams._microsoft import Json

_ENTITY = re.compile(r"&#?\w+;")
_QUOTED = re.compile(r"<quoted [^<>]*>|<attachment [^<>]*>(?:</attachment>)?")
_MENTION = re.compile(r"</?at\b[^<>]*>")
_TAKES_IDS = re.compile(r"\s*[/!](?:allow|deny|person)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Words:
    text: str
    names_us: bool
    names_others: bool


def read_words(activity: Json) -> Words:
    """Without the bot's name. In a command that takes ids, a mention stands for its person's."""
    me = field(activity, "recipient", "id")
    mentions = [each for each in field(activity, "entities", kind=list) if field(each, "type") == "mention"]
    ours = [each for each in mentions if field(each, "mentioned", "id") == me]
    others = [each for each in mentions if each not in ours]
    text = _with_cells(activity) or _QUOTED.sub("", field(activity, "text"))
    for mention in ours:
        text = re.sub(rf"{re.escape(field(mention, 'text'))}[:,]?", "", text, count=1)
    text = text.replace("&nbsp;", " ").replace("\xa0", " ").replace("\r\n", "\n")
    for mention in others if _TAKES_IDS.match(text) else ():
        if person := field(mention, "mentioned", "aadObjectId"):
            text = text.replace(field(mention, "text"), person, 1)
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _MENTION.sub("", text))
    return Words(
        re.sub(r"^!(?=\w)", "/", with_narrow_command(storable(text).strip())), bool(ours), bool(others)
    )


def _with_cells(activity: Json) -> str:
    """Pasted cells keep their rows and columns only in the message's HTML. Here they are lines with tabs."""
    attachments = field(activity, "attachments", kind=list)
    markup = "".join(
        field(each, "content") for each in attachments if field(each, "contentType") == "text/html"
    )
    if "<table" not in markup:
        return ""
    markup = re.sub(r"<span [^<>]*schema\.skype\.com/Mention[^<>]*>([^<]*)</span>", r"<at>\1</at>", markup)
    lines, in_cell = [""], False
    for index, piece in enumerate(re.split(r"<(?!/?at>)(/?\w+)[^<>]*>", markup)):
        if index % 2 == 0:
            lines[-1] += re.sub(r"\s+", " ", piece) if piece.strip() else ""
        elif piece in ("td", "th", "/td", "/th"):
            in_cell = not piece.startswith("/")
            lines[-1] += "" if in_cell else "\t"
        elif piece in ("br", "/p", "/div", "table", "/tr"):
            lines[-1:] = [f"{lines[-1]} "] if in_cell else [lines[-1].removesuffix("\t"), ""]
    return "\n".join(re.sub(" *\t", "\t", line).rstrip(" ") for line in lines if line.strip())
