"""What a message asks for."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from core.chat import Message, Reply, holds_sheet
from core.dispatch._access import Caller
from core.dispatch._table import CommandTable, Control
from core.skillpacks import Skillpack, has_placeholder, substitute_arguments

_COMMAND = re.compile(r"/(?P<name>[^\s/@]+)(?:@\w+)?(?:\s+(?P<arguments>.*))?", re.DOTALL)
_BARE_FILE_COMMAND = "analyze"
_MODEL_SETTINGS = "OPENAI_API_KEY and SLASHSHEET_MODEL (and OPENAI_BASE_URL for another vendor)"

Spell = Callable[[str], str]


@dataclass(frozen=True)
class Route:
    """A control command, a skill, a ready answer, or else plain language for the agent."""

    name: str
    arguments: str = ""
    control: Control | None = None
    skill: Skillpack | None = None
    answer: Reply | None = None

    @property
    def runs(self) -> bool:
        """Whether a skill or the agent has work to do."""
        return self.control is None and self.answer is None

    @property
    def replays(self) -> bool:
        return bool(self.skill and is_saved(self.skill))

    @property
    def instructions(self) -> str:
        return substitute_arguments(self.skill.instructions, self.arguments) if self.skill else ""

    @property
    def user_message(self) -> str:
        """What the agent is told that the user said."""
        if self.skill and (not self.arguments or has_placeholder(self.skill.instructions)):
            return f"/{self.skill.name} {self.arguments}".strip()
        return self.arguments


def parse_command(message: Message) -> tuple[str, str] | None:
    """The command's name as typed and its argument text, or None for plain language."""
    text = message.text.strip()
    if match := _COMMAND.fullmatch(text):
        return match["name"], match["arguments"] or ""
    if not text:
        return (_BARE_FILE_COMMAND if message.files else "help"), ""
    return ("help", "") if text.lower().rstrip("?!. ") in ("help", "", "/") else None


def route(message: Message, caller: Caller, table: CommandTable, spell: Spell, has_model: bool) -> Route:
    command = parse_command(message)
    if command is None:
        if has_model:
            return Route("agent", message.text.strip())
        if not (message.files or holds_sheet(message.text)):
            return Route("agent", answer=_pointer(spell))
        command = _BARE_FILE_COMMAND, message.text.strip()
    name, arguments = command
    entry = table.find(name, message.chat.key)
    if entry is None and (fault := table.load_fault(name)):
        cause = fault if caller.admin else "An admin can see why with `slashsheet skills validate`."
        return _refused("unknown", f"The skill {name} could not be loaded. {cause}")
    if entry is None:
        return Route("unknown", answer=unknown_command(name, caller, table, spell))
    if not table.permits(entry, caller):
        scope = "for admins" if isinstance(entry, Control) and entry.admin else "not open to you in this chat"
        return _refused(entry.name, f"{spell(entry.name)} is {scope}. An admin can help.")
    if isinstance(entry, Control):
        return Route(entry.name, arguments, control=entry)
    if not entry.available:
        return _refused(entry.name, f"{spell(entry.name)} is unavailable: it {entry.unavailable_reason}.")
    if needs_model(entry) and not has_model:
        needs = f"{spell(entry.name)} needs a language model. An admin can set {_MODEL_SETTINGS}."
        return Route(entry.name, arguments, skill=entry, answer=Reply.of(needs, ok=False))
    return Route(entry.name, arguments, skill=entry)


def needs_model(skill: Skillpack) -> bool:
    return not (skill.entry or skill.replays)


def is_saved(skill: Skillpack) -> bool:
    return skill.replays and not skill.entry


def unknown_command(name: str, caller: Caller, table: CommandTable, spell: Spell) -> Reply:
    nearest = [spell(known) for known in table.nearest(name, caller)]
    guess = f" Did you mean {' or '.join(nearest)}?" if nearest else ""
    return Reply.of(f"Unknown command /{name[:40]}.{guess}", f"{spell('help')} lists them all.", ok=False)


def _refused(name: str, reason: str) -> Route:
    return Route(name, answer=Reply.of(reason, ok=False))


def _pointer(spell: Spell) -> Reply:
    return Reply.of(
        "I have no language model, so I answer commands only.",
        f"Share a spreadsheet and send {spell('analyze')}, or see {spell('help')} for the rest.",
    )
