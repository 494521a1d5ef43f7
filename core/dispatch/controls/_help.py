"""`/help` and `/start`."""

import re
from itertools import groupby

from core.chat import Button, Command, Part, Reply, Text
from core.dispatch._conversing import askable_here
from core.dispatch._routing import Spell, needs_model, unknown_command
from core.dispatch._table import Control, not_understood
from core.dispatch._work import Work
from core.skillpacks import Skillpack

_SUMMARY_CHARACTERS = 80
_SHARE = "Share a spreadsheet, then ask me about it in plain words, such as:"
_EXAMPLES = ("sales by month", "top 5 customers", "this year vs last year")
_READ_OPTIONS = "If I misread a file, add sheet=Name, range=A1:F99, header=3, decimal=comma or dates=dmy."


async def _help(work: Work, arguments: str) -> Reply:
    # On Slack, a command may be spelled in two words.
    if words := re.sub(r"^[/!]?sheet\s+(?=\S)", "", arguments, flags=re.IGNORECASE).split():
        if words[1:]:
            raise not_understood(work, arguments)
        return _explain(work, work.services.table.name_of(words[0], work.adapter.spell))
    spell, admin = work.adapter.spell, work.caller.admin
    commands = work.services.table.commands(work.caller, with_unavailable=admin)
    usable = [command for command in commands if not command.unavailable]
    parts: list[Part | str] = [*await _opening(work), ""]
    for group, members in groupby(usable, key=lambda command: command.group):
        if lines := [line for command in members if (line := _line(work, command))]:
            parts += [Text(group, "bold"), *lines, ""]
    if folded := [spell(command.name) for command in usable if command.control and not admin]:
        parts.append(f"Also: {', '.join(folded)}")
    if unavailable := [command for command in commands if command.unavailable]:
        lines = [f"{_usage(command, spell)} — {command.unavailable}" for command in unavailable]
        parts += [Text("Unavailable", "bold"), *lines, ""]
    return Reply.of(*parts, Text(f"{spell('help')} NAME explains one command, with an example.", "note"))


async def _opening(work: Work) -> list[Part | str]:
    askable = await askable_here(work)
    sentence = f"Ask me about {askable['file']} in plain words, such as:" if askable else _SHARE
    examples = Text("\n".join(askable.get("examples", _EXAMPLES)), "code")
    return [sentence, examples, *filter(None, [work.adapter.capabilities.how_to_ask])]


def _line(work: Work, command: Command) -> str:
    """An admin sees everything. Others see the skills that they can use, with what to type."""
    entry = work.services.table.find(command.name, work.chat_key)
    lacks_model = isinstance(entry, Skillpack) and needs_model(entry) and work.services.agent is None
    usage = _usage(command, work.adapter.spell)
    if not work.caller.admin and (lacks_model or command.control):
        return ""
    described = work.caller.admin or not (command.argument_hint and command.builtin)
    line = " — ".join(filter(None, (usage, _summary(command) if described else "")))
    return f"{line} (needs a model)" if lacks_model else line


def _usage(command: Command, spell: Spell) -> str:
    return " ".join([spell(command.name), *command.argument_hint.split()])


def _summary(command: Command) -> str:
    """The first sentence, or as many of its clauses as fit, so that no line is cut off."""
    sentence = re.split(r"(?<=\w\w)\.\s", " ".join(command.description.split()), maxsplit=1)[0].removesuffix(
        "."
    )
    ends = [match.start() for match in re.finditer(r"[:;,] | [—(]|$", sentence)]
    return sentence[: max((end for end in ends if end <= _SUMMARY_CHARACTERS), default=0)]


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
    return Reply.of(
        Text("Welcome. I am Slashsheet, and I analyse spreadsheets.", "bold"),
        f"Share an Excel or CSV file and send {spell('analyze')}: you get its key figures, "
        "any problems in it, a chart and a workbook. You can also ask about it in your own words.",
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
