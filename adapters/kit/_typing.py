"""Mending text as people typed it."""

import re
import unicodedata

_WIDE_COMMAND = re.compile(r"[/／!！][^\s/／]+")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_WIDE_ASCII = re.compile("[！-～]")


def with_narrow_command(text: str) -> str:
    """A Chinese or Japanese keyboard types `／ａｎａｌｙｚｅ`. Arguments stay, since cells may be as wide."""
    command = _WIDE_COMMAND.match(text)
    if command is None:
        return text
    name = _WIDE_ASCII.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), command[0])
    return name + re.sub("^\u3000+", " ", text[command.end() :])


def storable(text: str) -> str:
    """Databases refuse NULs and lone surrogates."""
    return _UNSTORABLE.sub("\ufffd", text)
