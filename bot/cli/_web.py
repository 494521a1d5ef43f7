"""`slashsheet web`."""

from typing import Annotated

import typer


def web(
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="The port on 127.0.0.1; by default, a free one.")
    ] = 0,
) -> None:
    """Browse past runs, read-only, at the address that this prints."""
    import asyncio

    from bot._settings import load_settings
    from bot.viewer import serve

    def announce(url: str) -> None:
        typer.echo(f"Run viewer: {url}")
        typer.echo("Whoever has this link sees every chat's runs. Ctrl-C stops it.", err=True)

    settings = load_settings()
    asyncio.run(serve(settings.home, port, announce, confine=settings.confine))
