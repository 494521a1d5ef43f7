"""How a person or a chat is written in a list of who may do what."""

import re

# An id is the platform's own, such as 7, U024, ana@corp.example, @ana:example.org, !room or 19:x@thread.v2.
_ENTRY = re.compile(
    r"(?:(?P<platform>[A-Za-z][\w-]+):)?(?P<id>(?:(?:!-*|[-+]?)\w|[@#](?=\S+:))[^\s,;<>\"'“”]*)"
)


def read_entry(text: str, platform: str = "") -> str | None:
    """`platform:id`, from that or, given a platform, from an id alone. None if it is neither."""
    match = _ENTRY.fullmatch(text)
    if match is None or not (match["platform"] or platform) or match["id"].endswith(":"):
        return None
    return f"{(match['platform'] or platform).lower()}:{match['id']}"
