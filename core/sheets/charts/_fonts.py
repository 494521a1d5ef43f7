"""Finds the fonts: the one that matplotlib ships, and the system's for Chinese, Japanese and Korean."""

import os
import re
from functools import cache
from importlib.util import find_spec

CJK = re.compile("([\u2e80-\ud7ff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff]+)")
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


def has_cjk(text: str) -> bool:
    """Such text can't be bold, as its fonts often come in one weight."""
    return bool(CJK.search(text))


@cache
def usual_font(bold: bool) -> str:
    spec = find_spec("matplotlib")  # which does not import it
    assert spec and spec.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return os.path.join(os.path.dirname(spec.origin), "mpl-data", "fonts", "ttf", name)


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
