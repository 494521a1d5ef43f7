"""Completing commands, columns and paths, and showing a command's hint while it is typed."""

from collections.abc import Iterator, Sequence

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from core.chat import Command

_MOST_WORDS = 5


class ChatCompleter(Completer):
    def __init__(self) -> None:
        self.commands: Sequence[Command] = ()
        self.columns: Sequence[str] = ()
        self._paths = PathCompleter(expanduser=True)

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        typed = document.text_before_cursor
        name, space, arguments = typed.partition(" ")
        if typed.startswith("/") and not space:
            yield from self._commands(name[1:], "/")
        elif name == "/help":
            yield from self._commands(arguments, "")
        elif complete_event.completion_requested:
            yield from self._columns(typed)
            # Inside an open quote, the path may hold spaces.
            word = typed.rpartition('"' if typed.count('"') % 2 else " ")[2]
            yield from self._paths.get_completions(Document(word), complete_event)

    def _commands(self, typed: str, slash: str) -> Iterator[Completion]:
        for command in self.commands:
            if not command.unavailable and command.name.lower().startswith(typed.lower().replace("_", "-")):
                shown = f"{slash}{command.name} {command.argument_hint}".strip()
                yield Completion(slash + command.name, -len(slash + typed), shown, command.description)

    def _columns(self, typed: str) -> Iterator[Completion]:
        """A name may have spaces, so any of the last few words may be its start."""
        tails = [typed[at:] for at, char in enumerate(f" {typed}") if char in " ,("][-_MOST_WORDS:]
        for tail in tails:
            if names := [name for name in self.columns if name.casefold().startswith(tail.casefold())]:
                yield from (Completion(name, -len(tail), display_meta="column") for name in names)
                return

    def hint(self, text: str) -> str:
        name = text.partition(" ")[0].lower()
        for command in self.commands:
            if name == f"/{command.name}":
                return f"{name} {command.argument_hint}  {command.description}"
        return "Tab completes commands, columns and paths. Ctrl-C stops a run. Ctrl-D leaves."
