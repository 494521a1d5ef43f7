"""`slashsheet chat`: the interactive terminal."""

from collections.abc import Awaitable
from pathlib import Path
from typing import Annotated

import typer

_LEAVING = ("/exit", "/quit", "exit", "quit")
_GREETING = "Type /analyze and a file's path, /sample for a file to try, or /help for everything else."


def chat(
    name: Annotated[
        str, typer.Option("--chat", help="Go on in a named chat, with its files and history.")
    ] = "",
    out: Annotated[Path, typer.Option(help="Where attachments go. Nothing is overwritten.")] = Path(),
) -> None:
    """Talk to the bot in this terminal."""
    import asyncio

    asyncio.run(_converse(name, out))


async def _converse(name: str, out: Path) -> None:
    from adapters.terminal import TerminalAdapter
    from adapters.terminal.screen import Screen
    from bot._local import local_bot
    from bot._logging import configure_logging
    from bot._settings import load_settings
    from core.chat import Reply, Text

    settings = load_settings()
    configure_logging(settings, quiet=True)
    screen = Screen(settings.home / "terminal-history")
    async with local_bot(
        settings, TerminalAdapter(out, screen.show, screen.show_status, name), {}, warm=True
    ) as bot:
        screen.show(Reply.of(Text("Slashsheet", "bold"), _GREETING))
        while (line := await screen.read(await bot.commands())) is not None and line.strip() not in _LEAVING:
            if line.strip():
                with screen.busy():
                    if not await _until_interrupted(bot.handle(line)):
                        screen.show(Reply.of("Stopped.", ok=False))


async def _until_interrupted(work: Awaitable[object]) -> bool:
    """Ctrl-C ends the run and not the chat. True if the run finished."""
    import asyncio
    import signal

    loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work)
    loop.add_signal_handler(signal.SIGINT, task.cancel)
    try:
        await asyncio.wait([task])
    finally:
        loop.remove_signal_handler(signal.SIGINT)
    if not task.cancelled():
        task.result()
    return not task.cancelled()
