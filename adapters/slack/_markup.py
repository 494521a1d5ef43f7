"""Slack's text to plain text, and back."""

import re

from adapters.kit import with_narrow_command
from adapters.slack._api import Json

_TAG = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_ENTITY = re.compile("&(amp|lt|gt);")
_CHARACTERS = {"amp": "&", "lt": "<", "gt": ">"}
_ANY_MENTION = re.compile(r"<(?:@[A-Z0-9]+|!(?:here|channel|everyone|subteam\^\w+))(?:\|[^<>]*)?>")
_LINK = re.compile(r"[a-z][a-z0-9+.-]*:\S", re.IGNORECASE)
_FENCED = re.compile(r"(?P<fence>```|`)(?P<code>[^`]+)(?P=fence)")
# These commands take people, groups and channels by id, which nobody should have to look up.
_TAKES_IDS = re.compile(r"\s*[/!](?:sheet\s+/?)?(?:allow|deny|person)\b", re.IGNORECASE)
_PING = re.compile(r"<(?=[!@#])|@(?=(?:here|channel|everyone)\b)")
_WORD_JOINER = "\u2060"


def without_mention(text: str, user_id: str) -> tuple[str, bool]:
    """The text less each mention of this user, and whether there was one."""
    rest, count = re.subn(rf"<@{re.escape(user_id)}(?:\|[^<>]*)?>[:,]?[ \xa0]?", "", text)
    return rest, count > 0


def mentions_anyone(text: str) -> bool:
    return _ANY_MENTION.search(text) is not None


def plain_text(text: str) -> str:
    """What the person typed: links and mentions unwrapped, entities undone, code fences taken off."""
    text = with_narrow_command(text.strip())
    by_id = _TAKES_IDS.match(text) is not None
    unwrapped = _TAG.sub(lambda tag: _unwrap(tag, by_id), text)
    plain = _unfenced(_ENTITY.sub(lambda entity: _CHARACTERS[entity[1]], unwrapped).strip())
    if plain.startswith(("/", "!")) and len(words := plain.split(maxsplit=1)) == 2:
        return f"{words[0]} {_unfenced(words[1])}"
    return plain


def escape(text: str) -> str:
    """For a field that Slack parses."""
    return inert(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def inert(text: str) -> str:
    """For a field that Slack shows literally: an invisible break in a mention guards it a second time."""
    return _PING.sub(rf"\g<0>{_WORD_JOINER}", text)


def _unfenced(text: str) -> str:
    fenced = _FENCED.fullmatch(text)
    return fenced["code"].strip() if fenced else text


def _unwrap(tag: re.Match[str], by_id: bool) -> str:
    target, label = tag[1], tag[2]
    if re.fullmatch("[@#][A-Z0-9]+", target):
        return f"slack:{target[1:]}" if by_id else target[0] + (label or target[1:])
    if by_id and target.startswith("!subteam^"):
        return f"slack:{target.partition('^')[2]}"
    if target.startswith("!"):
        return label or "@" + target[1:]
    if not _LINK.match(target):
        return tag[0]
    # Slack links whatever looks like a domain, such as `data.zip`. A real link keeps its address.
    guessed = label and (target in (f"http://{label}", f"mailto:{label}") or target.startswith("tel:"))
    return label if guessed else target


def pasted_cells(message: Json) -> str:
    """Cells pasted into Slack arrive as table blocks, and not in the text. Here they are lines with tabs."""
    holders = (message, *(message.get("attachments") or ()))
    tables = [
        block for holder in holders for block in holder.get("blocks") or () if block.get("type") == "table"
    ]
    return "\n\n".join(
        "\n".join(
            "\t".join(" ".join(_words(cell).split()) for cell in row) for row in table.get("rows") or ()
        )
        for table in tables
    )


def _words(element: Json | None) -> str:
    if not element:
        return ""
    shown = (element[key] for key in ("text", "value", "url") if element.get(key) not in (None, ""))
    return str(next(shown, "")) + "".join(map(_words, element.get("elements") or ()))
