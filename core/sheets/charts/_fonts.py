"""Finds a font for Chinese, Japanese and Korean labels, as matplotlib ships none."""

import os
from functools import cache

_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/.local/share/fonts",
    "~/.fonts",
)
# How the files' names start, best coverage first.
_FILE_NAMES = (
    "notosanscjk-regular",
    "notosanscjk",
    "sourcehansans",
    "wqy-microhei",
    "wqy-zenhei",
    "arial unicode",
    "pingfang",
    "hiragino sans gb",
    "droidsansfallback",
)


@cache
def cjk_font() -> str | None:
    """The path of an installed CJK font, if there is one."""
    installed = sorted(
        (name.lower(), os.path.join(parent, name))
        for folder in _FOLDERS
        for parent, _, names in os.walk(os.path.expanduser(folder))
        for name in names
        if name.lower().endswith((".ttf", ".ttc", ".otf"))
    )
    return next((path for wanted in _FILE_NAMES for name, path in installed if name.startswith(wanted)), None)
