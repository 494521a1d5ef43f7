"""`slashsheet mcp`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from core.errors import UserError


def mcp(
    folders: Annotated[
        list[Path],
        typer.Argument(help="The folders whose files a client may use.", exists=True, file_okay=False),
    ],
    out: Annotated[
        Path | None,
        typer.Option(help="Where results go; by default slashsheet-out in the first.", file_okay=False),
    ] = None,
) -> None:
    """Offer the skills as tools to an MCP client, on standard input and output."""
    import asyncio

    from bot._logging import configure_logging
    from bot._platforms import missing_extra
    from bot._settings import load_settings

    if find_spec("mcp") is None:
        raise UserError(missing_extra("MCP", "mcp"))
    from bot.mcp.server import serve_mcp

    settings = load_settings()
    configure_logging(settings, quiet=True)
    asyncio.run(serve_mcp(settings, folders, out or folders[0] / "slashsheet-out"))
