"""Which commands get a slash command of their own, and how typed ones map back."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from adapters.slack._config import SlackConfig
from core.chat import Command

UMBRELLA = "sheet"
HELP = "help"
SLOTS = 25
"""Slack's schema allows 50, but apps have been refused at 25."""
_HELP_COMMAND = Command(HELP, "List Slashsheet's commands", "[command]", control=True)
_FLAGSHIP = "analyze"
_BUILT_IN_SLOTS = 12
"""So many of the commonest built-in commands come before the team's own skills, and the rest after."""

_VALID_NAME = re.compile(r"[a-z0-9_-]{1,31}")
# Slack publishes no list, and one reserved name voids a manifest, so doubtful names are here too.
_RESERVED = frozenset(
    {
        *(
            "active",
            "apps",
            "archive",
            "away",
            "call",
            "collapse",
            "commands",
            "darkmode",
            "debug",
            "dm",
            "dnd",
        ),
        *("expand", "feed", "feedback", "help", "huddle", "invite", "join", "kick", "kill", "leave", "me"),
        *("msg", "mute", "open", "prefs", "pro", "remind", "remove", "rename", "search", "send", "shortcuts"),
        *("shrug", "status", "topic", "who"),
    }
)


@dataclass(frozen=True)
class Plan:
    native: dict[str, Command]
    """By registered name, without the slash. The umbrella is not among them."""
    notes: tuple[str, ...]


def canonical(name: str) -> str:
    return name.strip().lstrip("/").lower().replace("_", "-")


def slash_name(name: str, config: SlackConfig) -> str:
    return name if name == HELP else (config.prefix.lstrip("/") + name).lower()


def plan_commands(
    commands: Sequence[Command],
    config: SlackConfig,
    *,
    with_help: bool,
    slots: int = SLOTS,
    refused: Collection[str] = (),
) -> Plan:
    """Give out the slots. `refused` holds names that Slack's own validation turned down."""
    wanted, notes = _wanted(commands, config)
    if with_help and HELP not in refused:
        wanted.insert(0, _HELP_COMMAND)
    native: dict[str, Command] = {}
    common = [] if config.commands else [command for command in wanted if command.builtin][:_BUILT_IN_SLOTS]
    for command in sorted(wanted, key=lambda command: (command.name != _FLAGSHIP, command not in common)):
        name = slash_name(command.name, config)
        if (name in _RESERVED and command is not _HELP_COMMAND) or name in refused or name == UMBRELLA:
            reason = "the name is reserved"
        elif not _VALID_NAME.fullmatch(name):
            reason = "Slack takes up to 31 letters, digits, - and _"
        elif len(native) + 1 >= slots:
            reason = f"an app has {SLOTS} slash commands"
        else:
            native[name] = command
            continue
        notes.append(f"Left out /{name}: {reason}. Type /{UMBRELLA} {command.name} instead.")
    return Plan(dict(sorted(native.items(), key=lambda entry: wanted.index(entry[1]))), tuple(notes))


def typed_command(name: str, arguments: str, config: SlackConfig) -> str:
    """The core's text for a slash command as Slack delivered it."""
    name = name.lstrip("/").lower()
    if name == UMBRELLA:
        return "/" + (arguments.strip().lstrip("/!") or HELP)
    return f"/{name.removeprefix(config.prefix.lstrip('/').lower()) or name} {arguments}".strip()


def _wanted(commands: Sequence[Command], config: SlackConfig) -> tuple[list[Command], list[str]]:
    if not config.commands:
        skills = [command for command in commands if not command.control and not command.admin]
        off = [
            f"Left out /{slash_name(skill.name, config)}: it {skill.unavailable}."
            for skill in skills
            if skill.unavailable
        ]
        return sorted(
            (skill for skill in skills if not skill.unavailable), key=lambda skill: skill.builtin
        ), off
    table = {canonical(command.name): command for command in commands}
    chosen = [name for name in dict.fromkeys(map(canonical, config.commands)) if name not in (HELP, UMBRELLA)]
    notes = [
        f"SLASHSHEET_SLACK_COMMANDS names {name}, which is not a command here."
        for name in chosen
        if name not in table
    ]
    return [table[name] for name in chosen if name in table], notes
