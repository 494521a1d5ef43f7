"""How a person or a chat is written in a list of who may do what."""

import re

# Each platform declares the shape of its ids. Here one is any word but a mention or a command.
_ENTRY = re.compile(r"(?:(?P<platform>[A-Za-z][\w-]+):)?(?P<id>(?![@#][^:]*$|/)(?=.*\w)[^\s,;<>\"'“”]+)")


def read_entry(text: str, platform: str = "") -> str | None:
    """`platform:id`, from that or, given a platform, from an id alone. None if it is neither."""
    match = _ENTRY.fullmatch(text)
    if match is None or not (match["platform"] or platform) or match["id"].endswith(":"):
        return None
    return f"{(match['platform'] or platform).lower()}:{match['id']}"
