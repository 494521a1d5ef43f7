"""Changing some values in `.env`, and leaving every other line as it is."""

import io
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream

from bot._sources import _read
from core.errors import UserError


def update_dotenv(path: Path, values: Mapping[str, str]) -> None:
    """The file is replaced in one move, and only its owner can read it at any moment."""
    text, replaced = "", set()
    for binding in parse_stream(io.StringIO(_read(path), newline=None)):
        original, name = binding.original.string, (binding.key or "").upper()
        if name in values:
            replaced.add(name)
            original = original[: len(original) - len(original.lstrip())] + _line(name, values[name])
        text += original
    if text and not text.endswith("\n"):
        text += "\n"
    text += "".join(_line(name, value) for name, value in values.items() if name not in replaced)
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            draft = Path(scratch) / target.name
            draft.touch(mode=0o600)
            draft.write_text(text, encoding="utf-8")
            if target.exists() and os.geteuid() == 0:
                os.chown(draft, target.stat().st_uid, target.stat().st_gid)
            draft.replace(target)
    except OSError as error:
        raise UserError(f"{path} can't be written: {error.strerror}.") from None


def _line(name: str, value: str) -> str:
    if not re.fullmatch(r"[\w.,:/@+=-]*", value):
        value = "'" + re.sub(r"(['\\])", r"\\\1", value) + "'"
    return f"{name}={value}\n"
