"""Checking the reply that a child sent. Nothing in it is trusted."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from core.chat import Reply
from core.runs._files import is_own_file

_CHOICES = {"style": ("plain", "bold", "note", "code"), "role": ("attachment", "current", "version")}
_TEXT_FIELDS = ("text", "alt", "note", "label", "command")


def checked_reply(value: Any, folder: Path) -> Reply:
    """Raises ValueError, with words that can follow the skill's name."""
    try:
        reply = Reply.from_json(value)
    except (TypeError, KeyError, ValueError, AttributeError) as error:
        raise ValueError(f"returned a malformed reply ({error})") from error
    if not isinstance(reply.data, Mapping):
        raise ValueError("returned a reply whose data is not an object")
    for part in reply.parts:
        for name, field in vars(part).items():
            wrong_choice = name in _CHOICES and field not in _CHOICES[name]
            if wrong_choice or (name in _TEXT_FIELDS and not isinstance(field, str)):
                raise ValueError(f"returned a {type(part).__name__} whose {name} is {field!r:.40}")
    for attachment in reply.attachments:
        if not is_own_file(attachment.path, folder):
            raise ValueError(
                f"attached {attachment.name!r}, which is not a regular file in its artifacts folder"
            )
    return Reply(reply.parts, reply.data, bool(reply.ok), bool(reply.ask_agent))
