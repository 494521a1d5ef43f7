"""Undoes what a keyboard did to a command."""

import re
import unicodedata

_WIDE_COMMAND = re.compile(r"[/／!！][^\s/／]+")
_WIDE_ASCII = re.compile("[！-～]")


def with_narrow_command(text: str) -> str:
    """A Chinese or Japanese keyboard types `／ａｎａｌｙｚｅ`. Arguments stay, since cells may be as wide."""
    command = _WIDE_COMMAND.match(text)
    if command is None:
        return text
    name = _WIDE_ASCII.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), command[0])
    return name + re.sub("^\u3000+", " ", text[command.end() :])
