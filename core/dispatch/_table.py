"""The one command table: control commands and skills, resolved for a chat and a role."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import TYPE_CHECKING

from core.chat import Command, Part, Reply, UserError
from core.dispatch._access import Caller
from core.dispatch._config import DispatchConfig
from core.dispatch._results import Answered
from core.dispatch.saved._shelf import SAVED_GROUP, Shelf
from core.sheets.language.phrases import commands_meaning
from core.skillpacks import SkillLoader, Skillpack, canonical_name

if TYPE_CHECKING:
    from core.dispatch._work import Work

FILES_GROUP = "Files and this chat"
ADMIN_GROUP = "Admin"
_FIRST_GROUPS = ("Analyse", "Month-end", "Reshape", "Check and edit", "Ask")
_LAST_GROUPS = (SAVED_GROUP, FILES_GROUP, ADMIN_GROUP)
_SUGGESTIONS = 3
_OTHER_SPELLINGS = {"ageing": "aging"}


@dataclass(frozen=True)
class Control:
    """A command that acts on the bot's own state."""

    name: str
    description: str
    handle: Callable[["Work", str], Awaitable[Reply | Answered]]
    argument_hint: str = ""
    example: str = ""
    group: str = FILES_GROUP
    admin: bool = False
    skips_queue: bool = False
    reads_arguments: bool = False
    """Though it has no hint. Otherwise a command with no hint refuses any."""

    async def run(self, work: "Work", arguments: str) -> Reply | Answered:
        if arguments and not (self.argument_hint or self.reads_arguments):
            raise not_understood(work, arguments)
        return await self.handle(work, arguments)


def not_understood(work: "Work", words: str) -> UserError:
    """Doing the rest of a command could be the very thing that these words were meant to prevent."""
    hint = work.route.control.argument_hint if work.route.control else ""
    usage = f"{work.adapter.spell(work.route.name)} {hint}".strip()
    return UserError(f"I don't understand “{words[:80]}”, so I did nothing. Usage: {usage}")


Entry = Control | Skillpack


def announcement(*parts: Part | str) -> Reply:
    return replace(Reply.of(*parts), announce=True)


class CommandTable:
    def __init__(
        self, controls: Iterable[Control], loader: SkillLoader, shelf: Shelf, config: DispatchConfig
    ) -> None:
        self._controls = {control.name: control for control in controls}
        self._loader = loader
        self.shelf = shelf
        self._restrictions = config.restrictions

    def refresh(self) -> bool:
        """Take in changes on disk. True if there were any."""
        return self._loader.refresh()

    def is_taken(self, name: str) -> bool:
        return canonical_name(name) in self._controls or self._loader.get(name) is not None

    def find(self, name: str, chat: str = "") -> Entry | None:
        """Whatever bears this name, whoever may use it. A control command wins, and a saved one loses."""
        entry = self._controls.get(canonical_name(name)) or self._loader.get(name)
        if entry is None and chat:
            entry = self.shelf.get(chat, name)
        if entry is None and canonical_name(name) in _OTHER_SPELLINGS:
            return self.find(_OTHER_SPELLINGS[canonical_name(name)])
        return None if isinstance(entry, Skillpack) and not entry.user_invocable else entry

    def name_of(self, typed: str, spell: Callable[[str], str]) -> str:
        """For a command named among another's arguments, where no adapter has taken its prefix off."""
        names = (*self._controls, *(skill.name for skill in self._loader.list_skills()))
        bare = typed.lstrip("/!").partition("@")[0]
        return next((name for name in names if spell(name) == f"/{bare.lower()}"), bare)

    def load_faults(self) -> dict[str, str]:
        """Why skill folders gave no command, by name."""
        return {canonical_name(problem.path.name): problem.message for problem in self._loader.problems}

    def load_fault(self, name: str) -> str:
        return self.load_faults().get(canonical_name(name), "")

    def permits(self, entry: Entry, caller: Caller | None) -> bool:
        if caller and caller.admin:
            return True
        if isinstance(entry, Control) and entry.admin:
            return False
        allowed = self._restrictions.get(canonical_name(entry.name))
        return allowed is None or bool(caller and allowed & caller.entries)

    def skills(self, caller: Caller | None) -> list[Skillpack]:
        saved = self.shelf.of_chat(caller.chat.key) if caller else []
        skills = [*self._loader.list_skills(), *(skill for skill in saved if not self.is_taken(skill.name))]
        return [skill for skill in skills if self.permits(skill, caller)]

    def commands(self, caller: Caller | None = None, *, with_unavailable: bool = False) -> list[Command]:
        """Grouped, common ones first."""
        skills = sorted(self.skills(caller), key=lambda skill: skill.order)
        entries: list[Entry] = [
            skill
            for skill in skills
            if skill.user_invocable and canonical_name(skill.name) not in self._controls
        ]
        entries += [control for control in self._controls.values() if self.permits(control, caller)]
        commands = [self.describe(entry) for entry in entries]
        shown = [command for command in commands if with_unavailable or not command.unavailable]
        return sorted(shown, key=lambda command: _rank(command.group))

    def describe(self, entry: Entry) -> Command:
        common = (entry.name, entry.description, entry.argument_hint, entry.group, entry.example)
        if isinstance(entry, Skillpack):
            return Command(*common, builtin=entry.source == "builtin", unavailable=entry.unavailable_reason)
        return Command(*common, control=True, admin=entry.admin)

    def nearest(self, name: str, caller: Caller) -> Sequence[str]:
        names = {canonical_name(command.name): command.name for command in self.commands(caller)}
        typed = canonical_name(name)
        completions = [known for known in names if len(typed) > 1 and known.startswith(typed)]
        meant = [known for known in commands_meaning(name) if known in names]
        found = dict.fromkeys(
            [*(meant or get_close_matches(typed, names, _SUGGESTIONS, cutoff=0.65)), *completions]
        )
        return [names[known] for known in found][:_SUGGESTIONS]


def _rank(group: str) -> tuple[int, str]:
    if group in _FIRST_GROUPS:
        return _FIRST_GROUPS.index(group) - len(_FIRST_GROUPS), group
    return (_LAST_GROUPS.index(group) + 1 if group in _LAST_GROUPS else 0), group
