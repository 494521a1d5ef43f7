"""What a message asks for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from core.chat import Message, Reply
from core.dispatch._access import Caller
from core.dispatch._table import CommandTable, Control
from core.sheets.language.phrases import chatter_reply, command_for, opens_a_question
from core.skillpacks import Skillpack, has_placeholder, substitute_arguments

_COMMAND = re.compile(r"/(?P<name>[^\s/@]+)(?:@\w+)?(?:\s+(?P<arguments>.*))?", re.DOTALL)
ASK = "ask"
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
        if not message.files and (small_talk := chatter_reply(message.text)):
            return Route("agent", answer=Reply.of(small_talk))
        command = _in_words(message, table)
    name, arguments = command
    by_code = not has_model
    if (
        table.find(name, message.chat.key) is None
        and arguments
        and opens_a_question(name)
        and not table.load_fault(name)
    ):
        name, arguments, by_code = ASK, f"{name} {arguments}", True  # /top 10 customers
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
    if entry.name == ASK and entry.source == "builtin" and not by_code:
        return Route(ASK, arguments, skill=replace(entry, entry=""))
    if needs_model(entry) and not has_model:
        needs = f"{spell(entry.name)} needs a language model. An admin can set {_MODEL_SETTINGS}."
        return Route(entry.name, arguments, skill=entry, answer=Reply.of(needs, ok=False))
    return Route(entry.name, arguments, skill=entry)


def _in_words(message: Message, table: CommandTable) -> tuple[str, str]:
    """With no model, plain words are work for some command, or else a question."""
    text = message.text.strip()
    if (request := command_for(text)) and table.find(request[0], message.chat.key):
        return request
    if message.files:
        return _BARE_FILE_COMMAND, "" if chatter_reply(text) else text
    return ASK, text


def without_the_model(failed: Route, caller: Caller, table: CommandTable) -> Route | None:
    """What can still answer a question that the model didn't."""
    ask, skill = table.find(ASK), failed.skill
    is_question = skill is None or (skill.source == "builtin" and skill.name in (ASK, _BARE_FILE_COMMAND))
    if not (is_question and failed.arguments and isinstance(ask, Skillpack) and ask.entry):
        return None
    return replace(failed, skill=ask) if table.permits(ask, caller) else None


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
