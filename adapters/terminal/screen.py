"""The interactive prompt. It stands apart because `slashsheet run` must not wait for these imports."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.history import FileHistory
from rich import box
from rich.console import Console
from rich.status import Status
from rich.table import Table as RichTable
from rich.text import Text as RichText

from adapters.terminal._adapter import printable
from adapters.terminal._completion import ChatCompleter
from core.chat import Button, Command, Reply, Table, Text

__all__ = ["Screen"]

_STYLES = {"plain": "", "bold": "bold", "note": "dim", "code": "cyan"}


class Screen:
    def __init__(self, history: Path) -> None:
        self._console = Console(highlight=False)
        self._completer = completer = ChatCompleter()
        self._spinner = Status("", console=self._console)
        self._session: PromptSession[str] = PromptSession(
            "› ",
            history=FileHistory(history),
            completer=completer,
            bottom_toolbar=lambda: completer.hint(get_app().current_buffer.text),
        )

    async def read(self, commands: Sequence[Command]) -> str | None:
        """The next line, or None when the person leaves."""
        self._completer.commands = commands
        try:
            return await self._session.prompt_async()
        except KeyboardInterrupt:
            return ""
        except EOFError:
            return None

    @contextmanager
    def busy(self) -> Iterator[None]:
        self.show_status("Working…")
        with self._spinner:
            yield

    def show_status(self, text: str) -> None:
        self._spinner.update(RichText(text))

    def show(self, reply: Reply) -> None:
        if askable := reply.data.get("askable"):
            self._completer.columns = list(map(printable, askable["columns"]))
        for part in reply.parts:
            if isinstance(part, Text):
                style = _STYLES[part.style] or ("" if reply.ok else "red")
                self._console.print(RichText(printable(part.text), style))
            elif isinstance(part, Table):
                self._console.print(_table(part))
            elif isinstance(part, Button):
                if not part.upload:
                    self._console.print(RichText(printable(f"{part.label}: {part.command}"), "dim"))
            else:
                self._console.print(RichText(printable(f"Saved {part.path}"), "green"), soft_wrap=True)
        self._console.print()


def _table(table: Table) -> RichTable:
    header, *rows = (RichText(printable(line), no_wrap=True) for line in table.lines())
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    grid.add_column(header)
    for row in rows:
        grid.add_row(row)
    return grid
