"""File names: making them safe, and matching what people type."""

import re
import unicodedata
from fnmatch import fnmatchcase

_LONGEST_NAME_BYTES = 200


def safe_name(name: str) -> str:
    """A name that stays in its folder and on its line."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    clean = "".join(char if char.isprintable() else " " for char in last).strip().lstrip(".") or "file"
    stem, dot, suffix = clean.rpartition(".")
    if not dot or len(suffix.encode()) > _LONGEST_NAME_BYTES // 2:
        stem, dot, suffix = clean, "", ""
    room = _LONGEST_NAME_BYTES - len(suffix.encode())
    return stem.encode()[:room].decode(errors="ignore") + dot + suffix


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def same_name(typed: str, name: str) -> bool:
    return _fold(typed) == _fold(name)


def matches(typed: str, name: str) -> bool:
    """The same name, or one that fits a pattern such as `sales*.xlsx`."""
    return fnmatchcase(_fold(name), _fold(typed).replace("[", "[[]"))


def _fold(name: str) -> str:
    # Platforms turn a name's spaces into underscores, and phones curl its apostrophes.
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name).casefold().replace("’", "'"))
