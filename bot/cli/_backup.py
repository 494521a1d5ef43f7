"""`slashsheet backup` and `restore`."""

import time
from pathlib import Path
from typing import Annotated

import typer


def backup(
    target: Annotated[
        Path, typer.Argument(help="The file to write, or a folder to write slashsheet-DATE.tar.gz in.")
    ] = Path(),
) -> None:
    """Save the database, files, runs and skills in one file. The bot may keep serving."""
    from bot._archive import write_backup
    from bot._settings import load_settings

    if target.is_dir():
        target /= time.strftime("slashsheet-%Y%m%d-%H%M%S.tar.gz")
    count = write_backup(load_settings(), target)
    megabytes = target.stat().st_size / 10**6
    typer.echo(f"Wrote {target}: the database and {count:,} files, {megabytes:,.1f} MB. It has no settings.")


def restore(
    source: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A file made by `backup`.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Set existing data aside, in a folder in the home folder.")
    ] = False,
) -> None:
    """Load a backup into the home folder and the database, SQLite or PostgreSQL. Stop the bot first."""
    from bot._archive import restore_backup
    from bot._settings import load_settings

    settings = load_settings()
    aside = restore_backup(settings, source, replace)
    typer.echo(f"Restored {source} to {settings.home}.")
    if aside:
        typer.echo(f"What was there is in {aside}. Delete it when you are sure: retention does not.")
