"""What a message says, and to whom."""

import re
from dataclasses import dataclass

from adapters.kit import storable, with_narrow_command

# Telegram's own command entity ends at a hyphen, which would turn /analyze-x into /analyze.
_COMMAND = re.compile(r"/(?P<name>\w[\w-]*)(?:@(?P<bot>\w+))?")
# Clients turn "--flag" into "—flag". Quoted text is matched only so that it is left alone.
_QUOTED_OR_DASH = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*'|“[^”]*”|‘[^’]*’)|(?<=\s)([—–])(?=[A-Za-z])""")


@dataclass(frozen=True)
class Words:
    text: str
    command: str = ""
    names_us: bool = False
    names_another_bot: bool = False


def read_words(text: str, username: str) -> Words:
    """Read a text or a caption, taking the bot's name out of it."""
    name = rf"@{re.escape(username)}\b"
    text = with_narrow_command(storable(text).strip())
    names_us = bool(re.search(rf"(?i)(?:(?<!\w)|/[\w-]+){name}", text))
    text = re.sub(rf"(?i)^{name}[\s,:]*|(?<=\s){name}$", "", text).strip()
    text = with_narrow_command(text)
    command = _COMMAND.match(text)
    if command is None:
        return Words(re.sub(rf"(?i)(/[\w-]+){name}|,? ?(?<!\w){name}", r"\1", text), names_us=names_us)
    if command["bot"] and command["bot"].lower() != username.lower():
        return Words(text, names_another_bot=True)
    arguments = _QUOTED_OR_DASH.sub(lambda match: "--" if match[1] else match[0], text[command.end() :])
    return Words(f"/{command['name']}{arguments}", command["name"], names_us)


def menu_name(command: str) -> str:
    """Telegram's spelling of a command's name."""
    return command.lower().replace("-", "_")
