"""`slashsheet init`."""

import typer


def init() -> None:
    """Ask for tokens, check them and write .env. Piped in, each line is one answer."""
    from bot._setup import set_up

    raise typer.Exit(0 if set_up() else 1)
