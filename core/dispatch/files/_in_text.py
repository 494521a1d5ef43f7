"""Turning the links and pasted cells in a request into its attachments.

From then on they are files like any other, and no run's record, model or reply is given the link.
"""

import re
from dataclasses import replace

from core.chat import FileRef, Message, linked_file, links_in, links_to_sheet, pasted_file, pasted_in
from core.dispatch._arguments import read_arguments
from core.dispatch._routing import Route, parse_command
from core.dispatch.files._reach import SQL_COMMAND
from core.skillpacks import Skillpack


def with_sheets_attached(message: Message, route: Route) -> Message:
    command, skill = parse_command(message), route.skill
    # A skill that reaches the web may open a link itself.
    if command and (skill is None or skill.files == "none" or skill.capabilities):
        return message
    skill = skill if command else None
    takes_several = bool(skill and skill.files == "many")
    if message.files and not takes_several:
        return message
    text, files = message.text, list[FileRef]()
    pasted = pasted_in(text)
    # Raw arguments are the skill's own business.
    if pasted and (not (skill and skill.raw_arguments) or (_is_sql(skill) and pasted.is_certain)):
        tables = re.split(r"\n{2,}", pasted.cells) if takes_several else [pasted.cells]
        text, files = pasted.rest, [pasted_file(message, t, pasted.fault, n) for n, t in enumerate(tables)]
    for link in _links(replace(message, text=text), skill):
        text = re.sub(rf"[ \t]*[<(\"“]?{re.escape(link)}[>)\"”]?[.,;:!]*(?!\w)", "", text).strip()
        files.append(linked_file(message, link, len(files)))
    # A slash command is never posted, so what it holds is its sender's.
    private = not message.chat.private and (message.opens_thread or message.confidential)
    own = (replace(file, private=private) for file in files)
    return replace(message, text=text, files=(*own, *message.files))


def _is_sql(skill: Skillpack | None) -> bool:
    return bool(skill and skill.name == SQL_COMMAND and skill.source == "builtin")


def _links(message: Message, skill: Skillpack | None) -> list[str]:
    _, arguments = parse_command(message) or ("", message.text)
    found = read_arguments(arguments, skill, ()).links
    if _is_sql(skill):
        found += [word for word in arguments.split()[-1:] if word.startswith("http") and links_to_sheet(word)]
    return list(dict.fromkeys(links_in(" ".join(found))))
