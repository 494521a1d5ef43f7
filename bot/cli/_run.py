"""`slashsheet run`: one message, answered in this process."""

import json
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer

from core.chat import Reply, UserError

if TYPE_CHECKING:
    from core.dispatch import Finished

_FAILED, _BAD_USAGE = 1, 2
_SWITCH_SECONDS = 0.0005


def run(
    text: Annotated[str, typer.Argument(help='The message, such as "/analyze sales.xlsx".')],
    file: Annotated[list[Path] | None, typer.Option("--file", "-f", help="Attach a file.")] = None,
    out: Annotated[Path, typer.Option(help="Where attachments go. Nothing is overwritten.")] = Path(),
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")] = False,
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override the skill's config.")
    ] = None,
    chat: Annotated[str, typer.Option(help="Go on in a named chat, with its files and history.")] = "",
    run_id: Annotated[str, typer.Option(help="Work in this run's folder.")] = "",
    agent: Annotated[str, typer.Option(help="This agent's name in the run.")] = "main",
) -> None:
    """Handle one message, and exit with 0, with 1 if it failed, or with 2 on bad usage."""
    import asyncio

    try:
        options = _checked_options(file or [], out, overrides or [], run_id, agent)
    except UserError as error:
        _fail(error, as_json, _BAD_USAGE)
    try:
        replies, finished = asyncio.run(_answer(text, file or [], out, chat, options, show=not as_json))
    except UserError as error:
        _fail(error, as_json, _FAILED)
    ok = bool(finished and finished.ok and finished.delivered)
    if as_json:
        _print_json(replies, ok, finished)
    raise typer.Exit(0 if ok else _FAILED)


def _checked_options(
    files: Sequence[Path], out: Path, overrides: Sequence[str], run_id: str, agent: str
) -> dict[str, Any]:
    from core.runs import checked_name
    from core.skillpacks import parse_override

    for path in files:
        if not path.is_file():
            raise UserError(
                f"{path} is a folder, not a file." if path.is_dir() else f"{path} does not exist."
            )
    if out.exists() and not out.is_dir():
        raise UserError(f"--out {out} is not a folder.")
    return {
        "overrides": dict(map(parse_override, overrides)),
        "run_id": run_id and checked_name(run_id, "a run id"),
        "agent_id": checked_name(agent, "an agent id"),
    }


async def _answer(
    text: str, files: Sequence[Path], out: Path, chat: str, options: dict[str, Any], show: bool
) -> "tuple[list[Reply], Finished | None]":
    import asyncio

    from adapters.terminal import TerminalAdapter, printable
    from bot._reading_ahead import reading_ahead
    from bot._settings import load_settings

    replies: list[Reply] = []

    def receive(reply: Reply) -> None:
        replies.append(reply)
        if show:
            saved = (f"Saved {attachment.path}" for attachment in reply.attachments)
            typer.echo(printable("\n".join([_text(reply), *saved])))

    settings = load_settings()
    terminal = TerminalAdapter(out, receive, chat=chat)
    async with reading_ahead(settings, terminal.chat, text, files) as runner:
        # In a thread, so that the loop can start the reader meanwhile, without long waits for its turn.
        sys.setswitchinterval(_SWITCH_SECONDS)
        await asyncio.to_thread(import_module, "bot._local")
        from bot._local import local_bot
        from bot._logging import configure_logging

        configure_logging(settings, quiet=True)
        async with local_bot(settings, terminal, options, runner=runner) as bot:
            return replies, await bot.handle(text, files)


def _text(reply: Reply) -> str:
    """There is nothing to press here, so a button becomes what to type."""
    buttons = (button for button in reply.buttons if not button.upload)
    offers = (
        f"• {each.label}" + (f": {each.command}" if each.command != each.label else "") for each in buttons
    )
    return "\n".join([reply.text, *offers])


def _print_json(replies: Sequence[Reply], ok: bool, finished: "Finished | None") -> None:
    result = {
        "status": "ok" if ok else "error",
        "text": "\n\n".join(map(_text, replies)),
        "attachments": [str(part.path) for reply in replies for part in reply.attachments],
        "run_id": finished.run_id if finished else "",
        "run_dir": str(finished.run_dir or "") if finished else "",
        "data": {key: value for reply in replies for key, value in reply.data.items()},
    }
    typer.echo(json.dumps(result, indent=2))


def _fail(error: UserError, as_json: bool, exit_code: int) -> NoReturn:
    if as_json:
        _print_json([Reply.of(str(error))], False, None)
    else:
        typer.echo(error, err=True)
    raise typer.Exit(exit_code)
