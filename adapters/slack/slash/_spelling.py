"""Tells people how to type the commands that a reply mentions.

A skill writes `/pivot` whatever the platform. Its words are never rewritten, since a cell may hold the same
ones; a note follows them instead.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from core.chat import Reply, Text

_MENTIONED = re.compile(r"(?<![^\s(“])/[^\W\d][\w-]*(?![\w/-])")
_MOST_EXPLAINED = 3


def with_typing_advice(reply: Reply, spellings: Mapping[str, str], *, in_thread: bool) -> Reply:
    """`spellings` gives, for each command's own `/name`, what people type here."""
    words = "\n".join(part.text for part in reply.parts if isinstance(part, Text))
    mentioned = dict.fromkeys(_MENTIONED.findall(words))
    slashes = {*spellings, *(typed.split()[0] for typed in spellings.values())}
    misspelt = [name for name in mentioned if spellings.get(name, name) != name]
    if in_thread and slashes.intersection(mentioned):
        advice = "In a thread, type ! in place of a command's /."
    elif misspelt:
        pairs = (f"{name} as {spellings[name]}" for name in misspelt[:_MOST_EXPLAINED])
        advice = f"Here, type {', '.join(pairs)}."
    else:
        return reply
    return replace(reply, parts=[*reply.parts, Text(advice, "note")])
