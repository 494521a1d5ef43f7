"""`slashsheet serve`."""

from typing import Annotated, Literal

import typer


def serve(
    role: Annotated[
        Literal["all", "gateway", "worker"],
        typer.Option(
            help="A gateway receives messages and a worker answers them. Apart, they need PostgreSQL."
        ),
    ] = "all",
) -> None:
    """Start every platform that has credentials."""
    import asyncio

    from bot import _server
    from bot._logging import configure_logging
    from bot._settings import load_settings

    settings = load_settings()
    configure_logging(settings)
    asyncio.run(_server.serve(settings, role))
