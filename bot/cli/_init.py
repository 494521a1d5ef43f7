"""`slashsheet init`."""

from typing import Annotated

import typer


def init(
    only: Annotated[
        str, typer.Argument(help="One platform, such as matrix, or model.", metavar="[PART]")
    ] = "",
) -> None:
    """Ask for tokens, check them and write .env. Piped in, each line is one answer."""
    from bot._setup import set_up

    raise typer.Exit(0 if set_up(only) else 1)
