"""`slashsheet teams`: the Teams app's package."""

from pathlib import Path
from typing import Annotated

import typer

from core.errors import UserError

app = typer.Typer(help="Set up the Microsoft Teams app.", no_args_is_help=True)


@app.command()
def manifest(
    out: Annotated[Path, typer.Option(help="The package to write.")] = Path("slashsheet-teams.zip"),
) -> None:
    """Write the app package to upload in Teams. Needs TEAMS_CLIENT_ID and SLASHSHEET_PUBLIC_URL."""
    from adapters.teams.package import build_package, listed_commands
    from bot._settings import load_settings
    from bot._wiring import public_commands

    settings = load_settings()
    commands = public_commands(settings)
    package = build_package(commands, settings.declared["TEAMS_CLIENT_ID"], settings.public_url)
    try:
        out.write_bytes(package)
    except OSError as error:
        raise UserError(f"{out} can't be written: {error.strerror}.") from None
    typer.echo(f"Wrote {out}. Its menu has: {', '.join(each.name for each in listed_commands(commands))}.")
    typer.echo("Teams has room for no more. The other commands work when they are typed.")
