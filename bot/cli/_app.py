"""The commands, put together. Each imports what it needs only when it runs."""

from typing import Annotated

import typer

from bot.cli import _backup, _chat, _doctor, _init, _mcp, _run, _runs, _serve, _skills, _slack, _teams, _web

# Typer's tracebacks would show local variables, and so the settings.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for command in (
    _run.run,
    _chat.chat,
    _serve.serve,
    _mcp.mcp,
    _web.web,
    _init.init,
    _doctor.doctor,
    _backup.backup,
    _backup.restore,
):
    app.command()(command)
app.add_typer(_slack.app, name="slack")
app.add_typer(_teams.app, name="teams")
app.add_typer(_skills.app, name="skills")
app.add_typer(_runs.app, name="runs")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"slashsheet {version('slashsheet')}")
        raise typer.Exit


@app.callback()
def _root(
    _version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """A spreadsheet analyst for Slack, Teams, Telegram, Matrix and the terminal."""
