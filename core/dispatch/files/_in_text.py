"""Turning the links and pasted cells in a request into its attachments.

From then on they are files like any other, and no run's record, model or reply is given the link.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from core.chat import FileRef, Message, linked_file, links_in, pasted_file, pasted_in
from core.dispatch._arguments import read_arguments
from core.dispatch._routing import Route, parse_command
from core.dispatch.files._reach import SQL_COMMAND
from core.skillpacks import Skillpack


def with_sheets_attached(message: Message, route: Route, link_hosts: Sequence[str]) -> Message:
    command, skill = parse_command(message), route.skill
    # A skill that reaches the web may open a link itself.
    if command and (skill is None or skill.files == "none" or skill.capabilities):
        return message
    skill = skill if command else None
    takes_several = bool(skill and skill.files == "many")
    text, files, attached = message.text, list[FileRef](), list(message.files)
    pasted = pasted_in(text) if takes_several or not attached else None
    # Raw arguments are the skill's own business.
    if pasted and (not (skill and skill.raw_arguments) or (_is_sql(skill) and pasted.is_certain)):
        tables = re.split(r"\n{2,}", pasted.cells) if takes_several else [pasted.cells]
        text, files = pasted.rest, [pasted_file(message, t, pasted.fault, n) for n, t in enumerate(tables)]
    for link in _links(replace(message, text=text), skill, link_hosts):
        text = re.sub(rf"[ \t]*[<(\"“]?{re.escape(link)}[>)\"”]?[.,;:!]*(?!\w)", "", text).strip()
        if twin := next((file for file in attached if _is_file_of(file, link)), None):
            attached[attached.index(twin)] = replace(twin, locator=link)
        else:
            files.append(linked_file(message, link, len(files)))
    # A slash command is never posted, so what it holds is its sender's.
    private = not message.chat.private and (message.opens_thread or message.confidential)
    own = (replace(file, private=private) for file in files)
    return replace(message, text=text, files=(*own, *attached))


def _is_sql(skill: Skillpack | None) -> bool:
    return bool(skill and skill.name == SQL_COMMAND and skill.source == "builtin")


def _is_file_of(file: FileRef, link: str) -> bool:
    """Slack attaches a link as a file too, though without the tab that it points at."""
    ours, theirs = (re.split(r"[?#]|/(?:edit|view)\b", each)[0] for each in (file.locator, link))
    return file.origin == "link" and ours == theirs


def _links(message: Message, skill: Skillpack | None, hosts: Sequence[str]) -> list[str]:
    _, arguments = parse_command(message) or ("", message.text)
    if not links_in(arguments):
        return []
    from core.web import Links  # aiohttp is slow to import

    found = read_arguments(arguments, skill, (), Links(hosts).is_listed).links
    if _is_sql(skill):
        found += [word for word in arguments.split()[-1:] if word.lower().startswith("http")]
    return list(dict.fromkeys(links_in(" ".join(found))))
