"""Checking the reply that a child sent. Nothing in it is trusted."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from core.chat import Reply
from core.runs._files import is_own_file
from core.runs._types import SkillError

_CHOICES = {"style": ("plain", "bold", "note", "code"), "role": ("attachment", "current", "version")}
_TEXT_FIELDS = ("text", "alt", "note", "label", "command")
_MOST_REMEMBERED = 64_000


def checked_reply(value: Any, folder: Path, subject: str) -> Reply:
    # Half of an emoji, which JavaScript's `slice` leaves readily, can't be sent to any platform.
    value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    try:
        reply = Reply.from_json(value)
    except (TypeError, KeyError, ValueError, AttributeError) as error:
        raise SkillError(f"{subject} returned a malformed reply ({error}).") from error
    if not isinstance(reply.data, Mapping):
        raise SkillError(f"{subject} returned a reply whose data is not an object.")
    if not isinstance(reply.remember, Mapping) or len(json.dumps(reply.remember)) > _MOST_REMEMBERED:
        raise SkillError(f"{subject} must remember an object of at most {_MOST_REMEMBERED:,} characters.")
    for part in reply.parts:
        for name, field in vars(part).items():
            wrong_choice = name in _CHOICES and field not in _CHOICES[name]
            wrong_choice |= name == "read_options" and not _are_read_options(field)
            if wrong_choice or (name in _TEXT_FIELDS and not isinstance(field, str)):
                raise SkillError(f"{subject} returned a {type(part).__name__} whose {name} is {field!r:.40}.")
    for attachment in reply.attachments:
        check_attachment(attachment.path, folder, subject)
    return Reply(
        reply.parts,
        reply.data,
        bool(reply.ok),
        bool(reply.ask_agent),
        # A private reply becomes public only to say what has changed for the whole chat.
        announce=bool(reply.announce and reply.remember),
        remember=reply.remember,
        defer=bool(reply.defer),
    )


def _are_read_options(options: Any) -> bool:
    keys = ("sheet", "range", "header")
    return isinstance(options, Mapping) and all(
        key in keys and isinstance(options[key], str) for key in options
    )


def check_attachment(path: Path, folder: Path, subject: str) -> None:
    if not is_own_file(path, folder):
        raise SkillError(
            f"{subject} attached {path.name!r}, which is not a regular file in its artifacts folder."
        )
