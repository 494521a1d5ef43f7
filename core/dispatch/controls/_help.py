"""`/help` and `/start`."""

import re
import textwrap
from itertools import groupby

from core.chat import Button, Command, Part, Reply, Text
from core.dispatch._routing import Spell, needs_model, unknown_command
from core.dispatch._table import Control, not_understood
from core.dispatch._work import Work
from core.skillpacks import Skillpack

_SUMMARY_CHARACTERS = 80
_READ_OPTIONS = "If I misread a file, add sheet=Name, range=A1:F99, header=3, decimal=comma or dates=dmy."


async def _help(work: Work, arguments: str) -> Reply:
    # On Slack, a command may be spelled in two words.
    if words := re.sub(r"^[/!]?sheet\s+(?=\S)", "", arguments, flags=re.IGNORECASE).split():
        if words[1:]:
            raise not_understood(work, arguments)
        return _explain(work, work.services.table.name_of(words[0], work.adapter.spell))
    spell = work.adapter.spell
    commands = work.services.table.commands(work.caller, with_unavailable=work.caller.admin)
    parts: list[Part | str] = []
    usable = (command for command in commands if not command.unavailable)
    for group, members in groupby(usable, key=lambda command: command.group):
        parts += [Text(group, "bold"), *(_line(work, command) for command in members), ""]
    if unavailable := [command for command in commands if command.unavailable]:
        lines = (f"{_usage(command, spell)} — {command.unavailable}" for command in unavailable)
        parts += [Text("Unavailable", "bold"), *lines, ""]
    return Reply.of(*parts, Text(f"{spell('help')} NAME explains one command, with an example.", "note"))


def _line(work: Work, command: Command) -> str:
    entry = work.services.table.find(command.name, work.chat_key)
    lacks_model = isinstance(entry, Skillpack) and needs_model(entry) and work.services.agent is None
    line = " — ".join(filter(None, (_usage(command, work.adapter.spell), _summary(command))))
    return f"{line} (needs a model)" if lacks_model else line


def _usage(command: Command, spell: Spell) -> str:
    return " ".join([spell(command.name), *command.argument_hint.split()])


def _summary(command: Command) -> str:
    first_sentence = re.split(r"(?<=\w\w)\.\s", " ".join(command.description.split()), maxsplit=1)[0]
    return textwrap.shorten(first_sentence.removesuffix("."), _SUMMARY_CHARACTERS, placeholder="…")


def _explain(work: Work, name: str) -> Reply:
    table, spell = work.services.table, work.adapter.spell
    entry = table.find(name, work.chat_key)
    if entry is None or not table.permits(entry, work.caller):
        return unknown_command(name, work.caller, table, spell)
    command = table.describe(entry)
    example = command.example.removeprefix(f"/{command.name}").strip()
    parts: list[Part | str] = [Text(_usage(command, spell), "bold"), command.description]
    parts.append(f"Example: {spell(command.name)} {example}".strip())
    if command.unavailable:
        parts.append(f"It is unavailable here: it {command.unavailable}.")
    if isinstance(entry, Skillpack) and entry.options:
        defaults = (f"{option}={_default(entry.config.get(option))}" for option in entry.options)
        parts.append(Text(f"Options: {', '.join(defaults)}", "note"))
    if isinstance(entry, Skillpack) and entry.files in ("one", "many") and entry.reads_tables:
        parts.append(Text(_READ_OPTIONS, "note"))
    return Reply.of(*parts)


def _default(value: object) -> str:
    if value is None or value == "":
        return "…"
    return str(value).lower() if isinstance(value, bool) else str(value)


async def _start(work: Work, arguments: str) -> Reply:
    spell = work.adapter.spell
    # A link that starts the bot can add a word of its own, and its reader still needs the welcome.
    unread = [Text(f"I don't know what “{arguments[:80]}” means here.", "note")] if arguments else []
    questions = " You can also ask about it in your own words." if work.services.agent else ""
    return Reply.of(
        Text("Welcome. I am Slashsheet, and I analyse spreadsheets.", "bold"),
        f"Share an Excel or CSV file and send {spell('analyze')}: you get its key figures, "
        f"any problems in it, a chart and a workbook.{questions}",
        f"No file to hand? {spell('sample')} gives you a sample. {spell('help')} lists everything I do.",
        *unread,
        Button("Get a sample file", "/sample"),
    )


CONTROLS = (
    Control(
        "help", "List the commands, or explain one.", _help, "[command]", "/help pivot", skips_queue=True
    ),
    Control(
        "start", "Say what I do, and offer a sample file.", _start, skips_queue=True, reads_arguments=True
    ),
)
